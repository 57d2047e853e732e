/* The lane operations on one number: uniform values on the CPU, every value on a GPU, and constants in the compiler.
 * A float is its bits in the low half of a word, and a mask is 0 or 1.
 *
 * The files in this folder open the source of every kernel. The build embeds them without their quoted includes. */
#ifndef TENSOR_EMIT_PRELUDE_SCALAR_H
#define TENSOR_EMIT_PRELUDE_SCALAR_H

#ifndef INLINE
#define INLINE static inline __attribute__((always_inline, unused))
#define OUTLINE static __attribute__((noinline, unused))
#define s_count(a) ((u64)__builtin_popcountll(a))
#endif

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

/* As tn_argument and tn_format. */
typedef struct argument {
  u8 *data;
  u64 value;
} argument;
enum { AS_BYTES, AS_F16, AS_BF16, AS_F32, AS_BITS, CHANNELS_LAST = 8 };

#define s_add(a, b) ((a) + (b))
#define s_sub(a, b) ((a) - (b))
#define s_mul(a, b) ((a) * (b))
#define s_mul32(a, b) ((u64)(u32)(a) * (u32)(b))
#define s_mul_narrow(a, b) ((u64)(u32)(a) * (b))
#define s_count_in_byte s_count
#define s_and(a, b) ((a) & (b))
#define s_or(a, b) ((a) | (b))
#define s_xor(a, b) ((a) ^ (b))
#define s_without(a, b) ((a) & ~(u64)(b))
#define s_shl(a, b) ((b) < 64 ? (a) << (b) % 64 : 0)
#define s_shr(a, b) ((b) < 64 ? (a) >> (b) % 64 : 0)
#define s_shl_by s_shl
#define s_shr_by s_shr
#define s_funnel(high, low, by) ((high) << (by) | (low) >> (64 - (by)))
#define s_eq(a, b) ((a) == (b))
#define s_ne(a, b) ((a) != (b))
#define s_lt(a, b) ((a) < (b))
#define s_lt_small s_lt
#define s_select(mask, a, b) ((mask) ? (a) : (b))

/* The place of the n-th set bit, from 0, among the low `width`. If there is none, the result has no meaning. */
INLINE u64 nth_among(u64 bits, u64 n, int width) {
  u32 place = 0, rank = (u32)n;
  for (int half = width / 2; half; half /= 2) {
    u32 below = (u32)s_count((u32)bits & (u32)((1ULL << half) - 1));
    if (rank >= below) {
      rank -= below;
      place += half;
      bits >>= half;
    }
  }
  return place;
}
#define s_nth(bits, n) nth_among(bits, n, 64)
#define s_nth_in_byte(bits, n) nth_among(bits, n, 8)

typedef union float_bits {
  float number;
  u32 bits;
} float_bits;

INLINE float as_float(u64 bits) {
  float_bits both;
  both.bits = (u32)bits;
  return both.number;
}

INLINE u64 as_bits(float number) {
  float_bits both;
  both.number = number;
  return both.bits;
}

#define s_fadd(a, b) as_bits(as_float(a) + as_float(b))
#define s_fsub(a, b) as_bits(as_float(a) - as_float(b))
#define s_fmul(a, b) as_bits(as_float(a) * as_float(b))
#define s_fdiv(a, b) as_bits(as_float(a) / as_float(b))
#define s_feq(a, b) (as_float(a) == as_float(b))
#define s_flt(a, b) (as_float(a) < as_float(b))
#define s_fle(a, b) (as_float(a) <= as_float(b))
#define s_from_i32(a) as_bits((float)(int)(u32)(a))

/* `type` is an integer type's width, plus 128 if it is signed. */
INLINE i64 extend_sign(u64 a, u64 type) { return (i64)(a << (192 - type)) >> (192 - type); }

INLINE u64 s_to_float(u64 a, u64 unused, u64 type) {
  (void)unused;
  return as_bits(type > 128 ? (float)extend_sign(a, type) : (float)a);
}

INLINE u64 s_from_float(u64 a, u64 unused, u64 type) {
  (void)unused;
  u64 width = type > 128 ? type - 129 : type, largest = ~0ULL >> (64 - width);
  float number = as_float(a), beyond = as_float((127 + width) << 23);
  if (number >= beyond) return largest;
  if (number >= 0) return (u64)number;
  if (type <= 128 || !(number < 0)) return 0;
  return number <= -beyond ? ~largest : (u64)(i64)number;
}

INLINE u64 s_divide(u64 a, u64 b, u64 type) {
  if (!b) return 0;
  if (type <= 128) return a / b;
  i64 x = extend_sign(a, type), y = extend_sign(b, type);
  return y == -1 ? -a : (u64)(x / y - (x % y != 0 && (x ^ y) < 0));
}

INLINE u64 s_load(const u8 *from, int size, u64 mask) {
  if (!mask) return 0;
  return size == 1 ? *from : size == 2 ? *(const u16 *)from : size == 4 ? *(const u32 *)from : *(const u64 *)from;
}

INLINE void s_store(u8 *to, int size, u64 mask, u64 value) {
  if (!mask) return;
  if (size == 1) *to = (u8)value;
  else if (size == 2) *(u16 *)to = (u16)value;
  else if (size == 4) *(u32 *)to = (u32)value;
  else *(u64 *)to = value;
}

/* The bits of the number one in a format of bools, and the bytes that it takes. */
INLINE u32 one_as(u64 format) {
  return format == AS_F32 ? 0x3f800000 : format == AS_BF16 ? 0x3f80 : format == AS_F16 ? 0x3c00 : 1;
}
INLINE int size_as(u64 format) { return format == AS_F32 ? 4 : format == AS_BYTES ? 1 : 2; }

#endif
