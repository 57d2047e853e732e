/* In lanes of 32 bits: a word of 64 for each lane, as two vectors that lie as they do in memory. */
#ifndef TENSOR_EMIT_PRELUDE_DOUBLED_H
#define TENSOR_EMIT_PRELUDE_DOUBLED_H

#include "portable.h"

#if LANE_BITS == 32
typedef struct doubled {
  longs first, second;
} doubled;

/* PICK(a, b, f, k) is the vector whose lane i is lane f(i, k) of a and then b. */
#define FOUR(f, i, k) f(i, k), f((i) + 1, k), f((i) + 2, k), f((i) + 3, k)
#if VECTOR_BYTES == 16
#define INDICES(f, k) FOUR(f, 0, k)
#elif VECTOR_BYTES == 32
#define INDICES(f, k) FOUR(f, 0, k), FOUR(f, 4, k)
#else
#define INDICES(f, k) FOUR(f, 0, k), FOUR(f, 4, k), FOUR(f, 8, k), FOUR(f, 12, k)
#endif
#ifdef __clang__
#define PICK(a, b, f, k) __builtin_shufflevector((word)(a), (word)(b), INDICES(f, k))
#else
#define PICK(a, b, f, k) __builtin_shuffle((word)(a), (word)(b), (word){INDICES(f, k)})
#endif
#define ALTERNATE(i, first) (2 * (i) + (first))
#define ZIPPED(i, first) ((i) % 2 * LANES + (i) / 2 + (first))

#ifndef every_other
#define every_other(a, b, first) PICK(a, b, ALTERNATE, first)
#endif
INLINE word v_low(doubled a) { return every_other(a.first, a.second, 0); }
INLINE word v_high(doubled a) { return every_other(a.first, a.second, 1); }
INLINE doubled v_join(word low, word high) {
  return (doubled){(longs)PICK(low, high, ZIPPED, 0), (longs)PICK(low, high, ZIPPED, LANES / 2)};
}

OUTLINE doubled d_gather(const u8 *from, int size, mask m, word index) {
  u64 values[LANES];
  doubled result;
  EACH_LANE (i) values[i] = s_load(from + (u64)index[i] * 8, size, m_lane(m, i));
  __builtin_memcpy(&result, values, sizeof result);
  return result;
}

OUTLINE void scatter_halves(u8 *to, mask m, word index, longs first, longs second) {
  const union {
    longs halves[2];
    u64 each[LANES];
  } values = {{first, second}};
  EACH_LANE_OF (m, i) s_store(to + (u64)index[i] * 8, 8, 1, values.each[i]);
}
#define d_scatter(to, size, m, index, value) scatter_halves(to, m, index, (value).first, (value).second)

INLINE doubled d_load(const u8 *from, int size, u64 stride, mask m) {
  if (stride != 8 || __builtin_expect(!m_all(m), 0)) return d_gather(from, size, m, v_index() * (lane)(stride / 8));
  return (doubled){(longs)((const stored_word *)from)[0], (longs)((const stored_word *)from)[1]};
}

INLINE void d_store(u8 *to, int size, u64 stride, mask m, doubled value) {
  if (stride != 8 || __builtin_expect(!m_all(m), 0)) {
    d_scatter(to, size, m, v_index() * (lane)(stride / 8), value);
    return;
  }
  ((stored_word *)to)[0] = (word)value.first;
  ((stored_word *)to)[1] = (word)value.second;
}

#define d_splat(number) ((doubled){(longs){0} + (number), (longs){0} + (number)})
#define d_add(a, b) ((doubled){(a).first + (b).first, (a).second + (b).second})
#define d_lesser(a, b) ((doubled){lesser((a).first, (b).first), lesser((a).second, (b).second)})
#define d_total(to, a) v_total(to, (a).first + (a).second)
#define d_least(to, a) v_least(to, lesser((a).first, (a).second))
#endif

#endif
