/* NEON, which every 64-bit Arm processor has. */
#include "vector.h"

#ifdef __aarch64__
#include <arm_neon.h>

#define m_any(m) (vmaxvq_u32((uint32x4_t)(m)) != 0)
#define v_fma(a, b, c) ((word)vfmaq_f32((float32x4_t)(c), (float32x4_t)(a), (float32x4_t)(b)))
#define v_fsqrt(a) ((word)vsqrtq_f32((float32x4_t)(a)))
#define v_fround(a) ((word)vrndnq_f32((float32x4_t)(a)))
#define v_mul32(a, b) ((word)vmull_u32(vmovn_u64((uint64x2_t)(a)), vmovn_u64((uint64x2_t)(b))))
#define v_count_bytes(a) ((word)vcntq_u8((uint8x16_t)(a)))
#define v_sum_bytes(a) ((word)BY_WIDTH(, vpaddlq_u32)(vpaddlq_u16(vpaddlq_u8((uint8x16_t)(a)))))
#define v_reverse_bytes(a) ((word)vrev64q_u8((uint8x16_t)(a)))
#define v_mirror_bytes(a) ((word)vrbitq_u8((uint8x16_t)(a)))
#define FIRST_BYTES BY_WIDTH(((longs){0x0404040400000000, 0x0c0c0c0c08080808}), ((longs){0, 0x0808080808080808}))
#define v_spread_byte(a) ((word)vqtbl1q_u8((uint8x16_t)(a), (uint8x16_t)FIRST_BYTES))
#endif
