/* Every vector operation that the instruction set's file left undefined, in plain GNU C. */
#ifndef TENSOR_EMIT_PRELUDE_PORTABLE_H
#define TENSOR_EMIT_PRELUDE_PORTABLE_H

#include "vector.h"

/* ---- Masks: all ones or all zeros in each lane ---- */

#ifndef MASK_TYPE
#define MASK_TYPE word
#define m_splat(truth) v_splat(-(u64)(truth))
#define m_all(m) (!m_any(~(m)))
#define m_lane(m, i) ((m)[i])
#define m_and s_and
#define m_or s_or
#define m_xor s_xor
#define m_without v_without
#define v_keep s_and
#define v_drop(m, a) v_without(a, m)
#define v_ne(a, b) (~v_eq(a, b))
#define v_lt(a, b) ((word)((a) < (b)))
#endif
typedef MASK_TYPE mask;

#ifndef v_select
#define v_select(m, a, b) (((m) & (a)) | (~(m) & (b)))
#endif
#ifndef m_any
#define m_any(m) (((m)[0] | (m)[LANES - 1] | (m)[1] | (m)[LANES - 2]) != 0)
#endif
#ifndef v_eq
#define v_eq(a, b) ((word)((a) == (b)))
#endif
#ifndef v_lt_small
#define v_lt_small(a, b) ((word)((signed_word)(a) < (signed_word)(b)))
#endif

#ifndef v_min
#define v_min(a, b) v_select(v_lt(a, b), a, b)
#define v_max(a, b) v_select(v_lt(b, a), a, b)
#endif

#ifndef v_feq
#define COMPARE_FLOATS(a, relation, b)             \
  BY_WIDTH((word)((floats)(a)relation(floats)(b)), \
           v_ne((word)((floats)(a)relation(floats)(b)) & 0xffffffff, v_splat(0)))
#define v_feq(a, b) COMPARE_FLOATS(a, ==, b)
#define v_flt(a, b) COMPARE_FLOATS(a, <, b)
#define v_fle(a, b) COMPARE_FLOATS(a, <=, b)
#endif

/* ---- Arithmetic ---- */

INLINE word v_index(void) {
  static const lane counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  word index;
  __builtin_memcpy(&index, counting, sizeof index);
  return index;
}

#ifndef v_shl
#define v_shl(a, by) ((a) << (by) % LANE_BITS & v_eq((by) / LANE_BITS, v_splat(0)))
#define v_shr(a, by) ((a) >> (by) % LANE_BITS & v_eq((by) / LANE_BITS, v_splat(0)))
#endif
#ifndef v_mul_narrow
#define v_mul_narrow(a, b) (v_mul32(a, b) + (v_mul32(a, (b) >> 32) << 32))
#endif
#define v_mul_high(a, b) \
  ((word)((longs)v_mul32(a, b) >> 32 | ((longs)v_mul32((longs)(a) >> 32, (longs)(b) >> 32) & 0xffffffff00000000)))
#ifndef v_funnel
#define v_funnel s_funnel
#endif

#define BY_LANE(name)                                      \
  OUTLINE word v_##name(word a, word b, word c) {          \
    EACH_LANE (i) a[i] = (lane)s_##name(a[i], b[i], c[i]); \
    return a;                                              \
  }
BY_LANE(to_float)
BY_LANE(from_float)
BY_LANE(divide)

#ifndef v_fmin
#define v_fmin(a, b) v_select(v_flt(a, b), a, b)
#define v_fmax(a, b) v_select(v_flt(b, a), a, b)
#endif
#ifndef v_fma
BY_LANE(fma)
#endif
#ifndef v_fround
INLINE word v_fround(word a) {
  const word size = a & 0x7fffffff, whole = v_splat(0x4b000000);
  return v_select(v_lt_small(size, whole), v_fsub(v_fadd(size, whole), whole) | (a ^ size), a);
}
#endif
#ifndef v_fsqrt
INLINE word v_fsqrt(word a) {
  EACH_LANE (i) a[i] = (lane)s_fsqrt(a[i]);
  return a;
}
#endif

/* ---- Counting, finding and turning bits, which only item kernels do ---- */

#define IN_EACH_BYTE(byte) ((lane)(0x0101010101010101ULL * (byte)))

#ifdef SHUFFLE
/* SHUFFLE(from, indices) picks bytes within each 16, and TABLE(low, high) repeats 16 bytes. */
#define BY_NIBBLES(a, table, shift) \
  ((SHUFFLE(table, (bytes)(a) & 15) << (shift)) + SHUFFLE(table, (bytes)((a) >> 4) & 15))
#define v_reverse_bytes(a) SHUFFLE(a, TABLE(0x0001020304050607, 0x08090a0b0c0d0e0f))
#define v_mirror_bytes(a) BY_NIBBLES(a, TABLE(0x0e060a020c040800, 0x0f070b030d050901), 4)
#ifndef v_count_bytes
#define v_count_bytes v_count_bytes
INLINE word v_count_bytes(word a) { return BY_NIBBLES(a, TABLE(0x0302020102010100, 0x0403030203020201), 0); }
#endif
#endif
#if LANE_BITS == 64
#ifndef v_reverse_bytes
INLINE word v_reverse_bytes(word a) { return REVERSE_BYTES(a); }
INLINE word v_mirror_bytes(word a) { return MIRROR_BYTES(a); }
#endif
INLINE word v_transpose(word a) { return TRANSPOSE(a); }
#endif

#ifndef v_count_bytes
INLINE word v_count_bytes(word a) {
  a -= a >> 1 & IN_EACH_BYTE(0x55);
  a = (a & IN_EACH_BYTE(0x33)) + (a >> 2 & IN_EACH_BYTE(0x33));
  return (a + (a >> 4)) & IN_EACH_BYTE(0x0f);
}
#endif
#ifndef v_running_bytes
INLINE word v_running_bytes(word a) {
  a += a << 8;
  a += a << 16;
  return BY_WIDTH(a, a + (a << 32));
}
#endif
#ifndef v_sum_bytes
#define v_sum_bytes(a) (v_running_bytes(a) >> (LANE_BITS - 8))
#endif
#ifndef v_spread_byte
#define v_spread_byte(a) v_running_bytes((a) & 0xff)
#endif
#ifndef v_count
#define v_count(a) v_sum_bytes(v_count_bytes(a))
#define v_count_flags(a) v_sum_bytes((a) >> 7)
#endif

/* How many of the bytes of `counts`, all below 128, are at most n. */
INLINE word bytes_at_most(word counts, word n) {
  return v_count_flags(((v_spread_byte(n) | IN_EACH_BYTE(0x80)) - counts) & IN_EACH_BYTE(0x80));
}

/* The n-th set bit's place is the number of prefixes that hold n set bits or fewer. A lane has a byte for each prefix,
 * or for half of them. */
#define PREFIX_COUNTS(bits, half) v_count_bytes(v_spread_byte(bits) & (lane)(0xff7f3f1f0f070301 >> 32 * (half)))
INLINE word v_nth_in_byte(word bits, word n) {
  return bytes_at_most(PREFIX_COUNTS(bits, 0), n) + BY_WIDTH(bytes_at_most(PREFIX_COUNTS(bits, 1), n), 0);
}

/* Sampling counts a mask and then searches it, and so gets this for one shift. */
#ifndef v_count_in_byte
#define v_count_in_byte(bits) (PREFIX_COUNTS(bits, BY_WIDTH(1, 0)) >> (LANE_BITS - 8))
#endif

#ifndef v_nth
INLINE word v_nth(word bits, word n) {
  word running = v_running_bytes(v_count_bytes(bits)), place = bytes_at_most(running, n) << 3;
  return place + v_nth_in_byte(v_shr(bits, place), n - v_shr(running << 8, place));
}
#endif

/* ---- Memory ---- */

/* Lane by lane. These are calls, because a kernel may hold hundreds and they would take most of its compile time. */
OUTLINE word load_each(const u8 *from, int size, mask m, word index) {
  word result = {0};
  EACH_LANE (i)
    if (m_lane(m, i)) result[i] = (lane)s_load(from + (i64)((signed_word)index)[i] * size, size, 1);
  return result;
}

#ifndef m_bits
INLINE u32 m_bits(mask m) {
  u32 bits = 0;
  EACH_LANE (i) bits |= (u32)m[i] & 1u << i;
  return bits;
}
#endif
/* A mask that is random costs one wrong guess this way, instead of one for each lane. */
#define EACH_LANE_OF(m, i) for (u32 rest = m_bits(m), i; rest && ((i) = (u32)__builtin_ctz(rest), 1); rest &= rest - 1)

INLINE void store_some(u8 *to, int size, mask m, word index, i64 stride, word value) {
  EACH_LANE_OF (m, i) s_store(to + ((signed_word)index)[i] * stride, size, 1, value[i]);
}

OUTLINE void store_each(u8 *to, int size, mask m, word index, i64 stride, word value) {
  if (!m_all(m)) store_some(to, size, m, index, stride, value);
  else
    EACH_LANE (i) s_store(to + ((signed_word)index)[i] * stride, size, 1, value[i]);
}

#ifndef v_gather
#define v_gather load_each
#endif
#ifndef v_gather_most
#define v_gather_most v_gather
#endif
#define v_scatter(to, size, m, index, value) store_each(to, size, m, index, size, value)
#define v_scatter_some(to, size, m, index, value) store_some(to, size, m, index, size, value)
#ifndef v_load_adjacent
#define v_load_adjacent(from, size, m) load_each(from, size, m, v_index())
#endif
#ifndef v_store_adjacent
#define v_store_adjacent(to, size, m, value) store_each(to, size, m, v_index(), size, value)
#endif

typedef VECTOR(u8, LANES) __attribute__((aligned(1), may_alias)) stored_u8;
typedef VECTOR(u16, LANES) __attribute__((aligned(1), may_alias)) stored_u16;
typedef VECTOR(u32, LANES) __attribute__((aligned(1), may_alias)) stored_u32;
typedef VECTOR(lane, LANES) __attribute__((aligned(1), may_alias)) stored_word;

#ifndef v_load_narrow
INLINE word v_load_narrow(const u8 *from, int size) {
  if (size == 4) return __builtin_convertvector(*(const stored_u32 *)from, word);
  return size == 2 ? __builtin_convertvector(*(const stored_u16 *)from, word)
                   : __builtin_convertvector(*(const stored_u8 *)from, word);
}

INLINE void v_store_narrow(u8 *to, int size, word value) {
  if (size == 4) *(stored_u32 *)to = __builtin_convertvector(value, stored_u32);
  else if (size == 2) *(stored_u16 *)to = __builtin_convertvector(value, stored_u16);
  else *(stored_u8 *)to = __builtin_convertvector(value, stored_u8);
}
#endif

/* `stride` and `size` are constants, so each use keeps one or two of these cases. A masked load from an input that
 * has no memory would be very slow. */
INLINE word v_load(const u8 *from, int size, u64 stride, mask m) {
  if (stride != (u64)size) return v_gather(from, size, m, v_index() * (lane)(stride / size));
  if (__builtin_expect(!m_all(m), 0)) return m_any(m) ? v_load_adjacent(from, size, m) : v_splat(0);
  if (size == LANE_BYTES) return *(const stored_word *)from;
  return v_load_narrow(from, size);
}

INLINE void v_store(u8 *to, int size, u64 stride, mask m, word value) {
  if (stride != (u64)size) store_each(to, size, m, v_index(), (i64)stride, value);
  else if (__builtin_expect(!m_all(m), 0)) v_store_adjacent(to, size, m, value);
  else if (size == LANE_BYTES) *(stored_word *)to = value;
  else v_store_narrow(to, size, value);
}

/* The same where the mask is often partial, so that testing it would cost more than a masked instruction. AMD's masked
 * stores are too slow for that without AVX-512. */
#ifndef MASKS_SIZE
#define MASKS_SIZE(size) 0
#endif
#define v_load_some(from, size, stride, m) \
  ((stride) == (size) && MASKS_SIZE(size) ? v_load_adjacent(from, size, m) : v_load(from, size, stride, m))
#ifndef v_store_some
#define v_store_some v_store
#endif

/* And where it is known to be the first few lanes. A masked load would wait for lines that it does not need. */
#ifndef v_store_first
INLINE word v_load_first(const u8 *from, int size, int count, mask m) {
  if (count * size > 16) return v_load_some(from, size, (u64)size, m);
  const u64 bytes = (u64)count * size;
  const u64 low = s_load(from, bytes < 8 ? 4 : 8, 1), high = s_load(from + 8, bytes < 16 ? 4 : 8, bytes > 8);
  return (word)(longs){low, high};
}

INLINE void v_store_first(u8 *to, int size, int count, mask m, word value) {
  if (count != 3) __builtin_memcpy(to, &value, (unsigned long)size * (unsigned long)count);
  else __builtin_memcpy(to, &value, 2 * (unsigned long)size), s_store(to + 2 * size, size, 1, value[2]);
}
#endif

/* An output too large for the caches need not be read into them first. Memory from malloc() suits only the narrowest
 * of the instructions that pass them by. */
INLINE void v_stream(u8 *to, int size, u64 passing, word value) {
#ifdef __SSE2__
  if (passing && (u64)to % 16 == 0) {
    _Pragma("GCC unroll 4") for (int i = 0; i < VECTOR_BYTES / 16; i++)
        _mm_stream_si128((__m128i *)to + i, (__m128i){(i64)((longs)value)[2 * i], (i64)((longs)value)[2 * i + 1]});
    return;
  }
#endif
  *(stored_word *)to = value;
}
#define s_prefetch(from, size) __builtin_prefetch(from)

/* ---- The frame of a kernel ---- */

#define KERNEL(name) void name(const void *arguments, unsigned long first, unsigned long end)
#define ARGUMENT(port) ((const argument *)arguments)[port]
#define EACH_PASS(items) WITH_UNITS for (; item < end; item += (items))
/* A wide kernel has its own loop from `item` to `end`. */
#ifdef __SSE2__
#define WITH_UNITS for (u64 item = first, once = 1; once; once = 0, _mm_sfence())
#else
#define WITH_UNITS for (u64 item = first, once = 1; once; once = 0)
#endif

/* A call gathers its totals in vectors, and hands them over once. */
INLINE longs lesser(longs a, longs b) {

  longs first = (longs)(a < b);
  return (a & first) | (b & ~first);
}
#define v_lesser lesser

OUTLINE void v_total(u8 *to, longs values) {
  u64 sum = 0;
  for (int i = 0; i < VECTOR_BYTES / 8; i++) sum += values[i];
  __atomic_fetch_add((u64 *)to, sum, __ATOMIC_RELAXED);
}

OUTLINE void v_least(u8 *to, longs values) {
  u64 seen = __atomic_load_n((u64 *)to, __ATOMIC_RELAXED);
  for (int i = 0; i < VECTOR_BYTES / 8; i++)
    while (values[i] < seen &&
           !__atomic_compare_exchange_n((u64 *)to, &seen, values[i], 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      continue;
}

#endif
