/* NEON, which every 64-bit Arm processor has. */
#include "vector.h"

#ifdef __aarch64__
#include <arm_neon.h>

#define m_any(m) (vmaxvq_u32((uint32x4_t)(m)) != 0)
#define v_mul32(a, b) ((word)vmull_u32(vmovn_u64((uint64x2_t)(a)), vmovn_u64((uint64x2_t)(b))))
#define v_count_bytes(a) ((word)vcntq_u8((uint8x16_t)(a)))
#define v_sum_bytes(a) ((word)vpaddlq_u32(vpaddlq_u16(vpaddlq_u8((uint8x16_t)(a)))))
#define v_reverse_bytes(a) ((word)vrev64q_u8((uint8x16_t)(a)))
#define v_mirror_bytes(a) ((word)vrbitq_u8((uint8x16_t)(a)))
#define v_spread_byte(a) \
  ((word)vqtbl1q_u8((uint8x16_t)(a), (uint8x16_t){0, 0, 0, 0, 0, 0, 0, 0, 8, 8, 8, 8, 8, 8, 8, 8}))
#endif
