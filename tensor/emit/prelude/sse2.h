/* SSE2, which every x86-64 processor has. */
#include "vector.h"

#include <emmintrin.h>

#define m_any(m) (_mm_movemask_epi8((__m128i)(m)) != 0)
#define v_fsqrt(a) ((word)_mm_sqrt_ps((__m128)(a)))
#define v_mul32(a, b) ((word)_mm_mul_epu32((__m128i)(a), (__m128i)(b)))

#if LANE_BITS == 64
#define v_sum_bytes(a) ((word)_mm_sad_epu8((__m128i)(a), _mm_setzero_si128()))

/* There are no comparisons of 64 bits, and a shift moves both lanes alike. */
#define v_eq v_eq
INLINE word v_eq(word a, word b) {
  __m128i halves = _mm_cmpeq_epi32((__m128i)a, (__m128i)b);
  return (word)halves & (word)_mm_shuffle_epi32(halves, _MM_SHUFFLE(2, 3, 0, 1));
}
#define v_lt_small(a, b) ((word)_mm_shuffle_epi32(_mm_srai_epi32((__m128i)((a) - (b)), 31), _MM_SHUFFLE(3, 3, 1, 1)))
#define EACH_SHIFTED(shift, a, by)                       \
  ((word){((word)shift((__m128i)(a), (__m128i)(by)))[0], \
          ((word)shift((__m128i)(a), _mm_srli_si128((__m128i)(by), 8)))[1]})
#define v_shl(a, by) EACH_SHIFTED(_mm_sll_epi64, a, by)
#define v_shr(a, by) EACH_SHIFTED(_mm_srl_epi64, a, by)
#endif
