/* AVX-512 with its population counts and funnel shifts: Intel since Ice Lake, and AMD since Zen 4.
 * A mask is a mask register, not a vector. */
#ifndef VECTOR_BYTES
#define VECTOR_BYTES 64
#endif
#include "vector.h"

#include <immintrin.h>

#define MASK_TYPE BY_WIDTH(__mmask16, __mmask8)
#define Z(a) ((__m512i)(a))

#define m_splat(truth) ((MASK_TYPE)(-(int)(truth)))
#define m_any(m) ((m) != 0)
#define m_bits(m) (m)
#define m_all(m) ((m) == m_splat(1))
#define m_lane(m, i) ((m) >> (i) & 1)
#define m_and BY_WIDTH(_kand_mask16, _kand_mask8)
#define m_or BY_WIDTH(_kor_mask16, _kor_mask8)
#define m_xor BY_WIDTH(_kxor_mask16, _kxor_mask8)
#define m_without(a, b) BY_WIDTH(_kandn_mask16, _kandn_mask8)(b, a)

#define v_eq(a, b) BY_WIDTH(_mm512_cmpeq_epi32_mask, _mm512_cmpeq_epi64_mask)(Z(a), Z(b))
#define v_ne(a, b) BY_WIDTH(_mm512_cmpneq_epi32_mask, _mm512_cmpneq_epi64_mask)(Z(a), Z(b))
#define v_lt(a, b) BY_WIDTH(_mm512_cmplt_epu32_mask, _mm512_cmplt_epu64_mask)(Z(a), Z(b))
#define v_lt_small v_lt
#define v_select(m, a, b) ((word)BY_WIDTH(_mm512_mask_mov_epi32, _mm512_mask_mov_epi64)(Z(b), m, Z(a)))

#define v_min(a, b) ((word)_mm512_min_epu32(Z(a), Z(b)))
#define v_max(a, b) ((word)_mm512_max_epu32(Z(a), Z(b)))
#define v_keep(m, a) ((word)BY_WIDTH(_mm512_maskz_mov_epi32, _mm512_maskz_mov_epi64)(m, Z(a)))
#define v_drop(m, a) v_select(m, v_splat(0), a)

/* In 64-bit lanes, every other float is a lane's. */
#define COMPARE_FLOATS(a, relation, b)                             \
  BY_WIDTH(_mm512_cmp_ps_mask((__m512)(a), (__m512)(b), relation), \
           _mm256_cmp_ps_mask((__m256)_mm512_cvtepi64_epi32(Z(a)), (__m256)_mm512_cvtepi64_epi32(Z(b)), relation))
#define v_feq(a, b) COMPARE_FLOATS(a, _CMP_EQ_OQ, b)
#define v_flt(a, b) COMPARE_FLOATS(a, _CMP_LT_OQ, b)
#define v_fle(a, b) COMPARE_FLOATS(a, _CMP_LE_OQ, b)
#define v_fmin(a, b) ((word)_mm512_min_ps((__m512)(a), (__m512)(b)))
#define v_fmax(a, b) ((word)_mm512_max_ps((__m512)(a), (__m512)(b)))
#define v_fma(a, b, c) ((word)_mm512_fmadd_ps((__m512)(a), (__m512)(b), (__m512)(c)))
#define v_fsqrt(a) ((word)_mm512_sqrt_ps((__m512)(a)))
#define v_fround(a) ((word)_mm512_roundscale_ps((__m512)(a), _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC))

#define v_mul32(a, b) ((word)_mm512_mul_epu32(Z(a), Z(b)))
#define v_shl(a, by) ((word)BY_WIDTH(_mm512_sllv_epi32, _mm512_sllv_epi64)(Z(a), Z(by)))
#define v_shr(a, by) ((word)BY_WIDTH(_mm512_srlv_epi32, _mm512_srlv_epi64)(Z(a), Z(by)))
#define v_funnel(high, low, by) ((word)_mm512_shldi_epi64(Z(high), Z(low), by))
#define v_count(a) ((word)BY_WIDTH(_mm512_popcnt_epi32, _mm512_popcnt_epi64)(Z(a)))
#define v_count_flags v_count
#define v_count_in_byte v_count
#define v_mul_narrow v_mul
#define v_count_bytes(a) ((word)_mm512_popcnt_epi8(Z(a)))
#define v_spread_byte(a) ((word)_mm512_multishift_epi64_epi8(_mm512_set1_epi64(BY_WIDTH(0x2020202000000000, 0)), Z(a)))
#define v_running_bytes(a) ((a) * (lane)0x0101010101010101)

#define SHUFFLE(from, indices) ((word)_mm512_shuffle_epi8(Z(from), Z(indices)))
#define TABLE(low, high) ((longs){low, high, low, high, low, high, low, high})

#define GATHER BY_WIDTH(_mm512_mask_i32gather_epi32, _mm512_mask_i64gather_epi64)
#define v_gather(from, size, m, index)                                                        \
  ((size) == LANE_BYTES ? (word)GATHER(_mm512_setzero_si512(), m, Z(index), from, LANE_BYTES) \
                        : load_each(from, size, m, index))

#define MASKS_SIZE(size) 1
#define v_load_adjacent v_load_adjacent
INLINE word v_load_adjacent(const u8 *from, int size, MASK_TYPE m) {
  if (size == 1) return (word)BY_WIDTH(_mm512_cvtepu8_epi32, _mm512_cvtepu8_epi64)(_mm_maskz_loadu_epi8(m, from));
#if LANE_BITS == 64
  if (size == 2) return (word)_mm512_cvtepu16_epi64(_mm_maskz_loadu_epi16(m, from));
  return (word)(size == 4 ? _mm512_cvtepu32_epi64(_mm256_maskz_loadu_epi32(m, from))
                          : _mm512_maskz_loadu_epi64(m, from));
#else
  return (word)(size == 2 ? _mm512_cvtepu16_epi32(_mm256_maskz_loadu_epi16(m, from))
                          : _mm512_maskz_loadu_epi32(m, from));
#endif
}

#define v_store_adjacent v_store_adjacent
INLINE void v_store_adjacent(u8 *to, int size, MASK_TYPE m, word value) {
  if (size == LANE_BYTES) BY_WIDTH(_mm512_mask_storeu_epi32, _mm512_mask_storeu_epi64)(to, m, Z(value));
  else if (size == 1) BY_WIDTH(_mm512_mask_cvtepi32_storeu_epi8, _mm512_mask_cvtepi64_storeu_epi8)(to, m, Z(value));
  else if (size == 2) BY_WIDTH(_mm512_mask_cvtepi32_storeu_epi16, _mm512_mask_cvtepi64_storeu_epi16)(to, m, Z(value));
  else _mm512_mask_cvtepi64_storeu_epi32(to, (__mmask8)m, Z(value));
}

#define v_store_some(to, size, stride, m, value) \
  ((stride) == (size) ? v_store_adjacent(to, size, m, value) : v_store(to, size, stride, m, value))
#define v_load_first(from, size, count, m) v_load_adjacent(from, size, m)
#define v_store_first(to, size, count, m, value) v_store_adjacent(to, size, m, value)

#define expand_to_bytes(bits) ((bytes)_mm512_maskz_mov_epi8(bits, _mm512_set1_epi8(1)))
#define expand_to_halves(bits, one) ((bytes)_mm512_maskz_mov_epi16((__mmask32)(bits), _mm512_set1_epi16((short)(one))))
#define expand_to_floats(bits, one) ((bytes)_mm512_maskz_mov_epi32((__mmask16)(bits), _mm512_set1_epi32((int)(one))))
