/* AVX2 with FMA and BMI2: Intel since Haswell, and AMD since Excavator. */
#ifndef VECTOR_BYTES
#define VECTOR_BYTES 32
#endif
#include "vector.h"

#include <immintrin.h>

#if LANE_BITS == 64
#define REPEAT(n) {n, n, n, n}
#else
#define REPEAT(n) {(lane)(n), (lane)(n), (lane)(n), (lane)(n), (lane)(n), (lane)(n), (lane)(n), (lane)(n)}
#endif

#define m_any(m) (_mm256_movemask_epi8((__m256i)(m)) != 0)
#define v_select(m, a, b) ((word)_mm256_blendv_ps((__m256)(b), (__m256)(a), (__m256)(m)))
#define m_bits(m) ((u32)BY_WIDTH(_mm256_movemask_ps((__m256)(m)), _mm256_movemask_pd((__m256d)(m))))
#define v_fmin(a, b) ((word)_mm256_min_ps((__m256)(a), (__m256)(b)))
#define v_fmax(a, b) ((word)_mm256_max_ps((__m256)(a), (__m256)(b)))
#define v_fma(a, b, c) ((word)_mm256_fmadd_ps((__m256)(a), (__m256)(b), (__m256)(c)))
#define v_fsqrt(a) ((word)_mm256_sqrt_ps((__m256)(a)))
#define v_fround(a) ((word)_mm256_round_ps((__m256)(a), _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC))
#define v_mul32(a, b) ((word)_mm256_mul_epu32((__m256i)(a), (__m256i)(b)))
#define v_shl(a, by) ((word)BY_WIDTH(_mm256_sllv_epi32, _mm256_sllv_epi64)((__m256i)(a), (__m256i)(by)))
#define v_shr(a, by) ((word)BY_WIDTH(_mm256_srlv_epi32, _mm256_srlv_epi64)((__m256i)(a), (__m256i)(by)))

#define SHUFFLE(from, indices) ((word)_mm256_shuffle_epi8((__m256i)(from), (__m256i)(indices)))
#define TABLE(low, high) ((longs){low, high, low, high})
#define v_spread_byte(a) \
  SHUFFLE(a, BY_WIDTH(TABLE(0x0404040400000000, 0x0c0c0c0c08080808), TABLE(0, 0x0808080808080808)))

#define v_load_adjacent(from, size, m)                                                                    \
  ((size) == LANE_BYTES                                                                                   \
       ? (word)BY_WIDTH(_mm256_maskload_epi32, _mm256_maskload_epi64)((const void *)(from), (__m256i)(m)) \
       : load_each(from, size, m, v_index()))

#define v_store_adjacent(to, size, m, value)                                                                    \
  ((size) == LANE_BYTES                                                                                         \
       ? BY_WIDTH(_mm256_maskstore_epi32, _mm256_maskstore_epi64)((void *)(to), (__m256i)(m), (__m256i)(value)) \
       : store_each(to, size, m, v_index(), size, value))
#define MASKS_SIZE(size) ((size) == LANE_BYTES)

#if LANE_BITS == 64
#define v_sum_bytes(a) ((word)_mm256_sad_epu8((__m256i)(a), _mm256_setzero_si256()))

/* Four scalar deposits beat a search in the vector, and use ports that would be idle. */
#define NTH_OF(bits, n, i) _tzcnt_u64(_pdep_u64(1ULL << (n)[i] % 64, (bits)[i]))
#define v_nth(bits, n) ((word){NTH_OF(bits, n, 0), NTH_OF(bits, n, 1), NTH_OF(bits, n, 2), NTH_OF(bits, n, 3)})

#define v_gather(from, size, m, index)                                                                            \
  ((size) == 8 ? (word)_mm256_mask_i64gather_epi64(_mm256_setzero_si256(), (const i64 *)(from), (__m256i)(index), \
                                                   (__m256i)(m), 8)                                               \
               : load_each(from, size, m, index))

/* Compilers convert these lane by lane. */
#define v_load_narrow v_load_narrow
INLINE word v_load_narrow(const u8 *from, int size) {
  if (size == 4) return (word)_mm256_cvtepu32_epi64(_mm_loadu_si128((const __m128i *)from));
  return (word)(size == 2 ? _mm256_cvtepu16_epi64(_mm_loadl_epi64((const __m128i *)from))
                          : _mm256_cvtepu8_epi64(_mm_cvtsi32_si128(*(const int *)from)));
}

INLINE void v_store_narrow(u8 *to, int size, word value) {
  __m128i narrow = (__m128i)_mm_shuffle_ps(_mm256_castps256_ps128((__m256)value),
                                           _mm256_extractf128_ps((__m256)value, 1), _MM_SHUFFLE(2, 0, 2, 0));
  if (size < 4) narrow = _mm_shuffle_epi8(narrow, _mm_set1_epi64x(size == 2 ? 0x0d0c090805040100 : 0x0c080400));
  __builtin_memcpy(to, &narrow, 4 * (unsigned long)size);
}
#else
#define v_min(a, b) ((word)_mm256_min_epu32((__m256i)(a), (__m256i)(b)))
#define v_max(a, b) ((word)_mm256_max_epu32((__m256i)(a), (__m256i)(b)))
/* Both halves of a doubled word share the two steps that cross the middle of a vector. */
#define HALVES(a, b, which) _mm256_permute2f128_ps((__m256)(a), (__m256)(b), which)
#define every_other(a, b, first) \
  ((word)_mm256_shuffle_ps(HALVES(a, b, 0x20), HALVES(a, b, 0x31), (first) ? 0xdd : 0x88))
#define v_sum_bytes(a) \
  ((word)_mm256_madd_epi16(_mm256_maddubs_epi16((__m256i)(a), _mm256_set1_epi8(1)), _mm256_set1_epi16(1)))

#define v_gather(from, size, m, index)                                                                            \
  ((size) == 4 ? (word)_mm256_mask_i32gather_epi32(_mm256_setzero_si256(), (const int *)(from), (__m256i)(index), \
                                                   (__m256i)(m), 4)                                               \
               : load_each(from, size, m, index))

#define v_load_narrow v_load_narrow
INLINE word v_load_narrow(const u8 *from, int size) {
  return (word)(size == 2 ? _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from))
                          : _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from)));
}

INLINE void v_store_narrow(u8 *to, int size, word value) {
  __m256i packed = (__m256i)SHUFFLE(value, TABLE(size == 2 ? 0x0d0c090805040100 : 0x0c080400, 0));
  __m128i low = _mm256_castsi256_si128(packed), high = _mm256_extracti128_si256(packed, 1);
  __m128i narrow = size == 2 ? _mm_unpacklo_epi64(low, high) : _mm_unpacklo_epi32(low, high);
  __builtin_memcpy(to, &narrow, 8 * (unsigned long)size);
}
#endif

/* Plain loads take half the time of the instruction on AMD's processors, and more of them can wait for memory at once.
 */
#define v_gather_most(from, size, m, index)                                                           \
  ((size) == LANE_BYTES && __builtin_expect(m_bits(m) == (1 << LANES) - 1, 1) ? load_all(from, index) \
                                                                              : v_gather(from, size, m, index))
#define BLEND(a, b, which) _mm256_blend_ps((__m256)(a), (__m256)(b), which)
INLINE word load_all(const u8 *from, word index) {
#if LANE_BITS == 64
#define ONE(i) _mm256_broadcast_sd((const double *)(from + 8 * (i64)index[i]))
  return (word)BLEND(BLEND(ONE(0), ONE(1), 0xcc), BLEND(ONE(2), ONE(3), 0xcc), 0xf0);
#else
  const int *at = (const int *)&index;
  __asm__("" : "+r"(at));
#define ONE(i) _mm256_broadcast_ss((const float *)from + at[i])
#define PAIR(i) BLEND(ONE(i), ONE((i) + 1), 0xaa)
  return (word)BLEND(BLEND(PAIR(0), PAIR(2), 0xcc), BLEND(PAIR(4), PAIR(6), 0xcc), 0xf0);
#endif
}

#define expand_to_bytes expand_to_bytes
INLINE bytes expand_to_bytes(u64 bits) {
  const __m256i source = _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
  __m256i spread = _mm256_shuffle_epi8(_mm256_set1_epi32((int)bits), source);
  return (bytes)_mm256_min_epu8(spread & _mm256_set1_epi64x((i64)0x8040201008040201), _mm256_set1_epi8(1));
}
