/* The lane operations on one number: uniform values on the CPU, every value on a GPU, and constants in the compiler.
 * A float is its bits in the low half of a word, and a mask is 0 or 1.
 *
 * The files in this folder open the source of every kernel. The build embeds them without their quoted includes. */
#ifndef TENSOR_EMIT_PRELUDE_SCALAR_H
#define TENSOR_EMIT_PRELUDE_SCALAR_H

#ifdef __CUDACC_RTC__
#define INLINE static __device__ __forceinline__
#define OUTLINE INLINE
#define PREFETCH(address) (void)(address)
#define s_count(a) ((u64)__popcll(a))
#define s_lowest(a) ((u64)__popcll(((a) - 1) & ~(a)))
#else
#define INLINE static inline __attribute__((always_inline, unused))
#define OUTLINE static __attribute__((noinline, unused))
#define PREFETCH __builtin_prefetch
#define s_count(a) ((u64)__builtin_popcountll(a))
#define s_lowest(a) ((u64)__builtin_ctzll(a))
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
enum { AS_BYTES, AS_F16, AS_BF16, AS_F32, AS_BITS, CHANNELS_LAST = 8, UNCACHED = 16 };

#define s_add(a, b) ((a) + (b))
#define s_sub(a, b) ((a) - (b))
#define s_mul(a, b) ((a) * (b))
#define s_mul32(a, b) ((u64)(u32)(a) * (u32)(b))
#define s_mul_narrow(a, b) ((u64)(u32)(a) * (b))
#define s_mul_high(a, b) (s_mul32(a, b) >> 32)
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

/* A word as a board of 8 by 8: flipping its rows or its columns, and transposing it. The macros serve vectors too. */
#define TRADE(a, low, by) (((a) >> (by) & (low)) | ((a) & (low)) << (by))
#define EXCHANGE(a, low, by) ((a) ^ (((a) >> (by) ^ (a)) & (low)) ^ (((a) >> (by) ^ (a)) & (low)) << (by))
#define REVERSE_BYTES(a) \
  (a) = TRADE(a, 0xffffffff, 32), (a) = TRADE(a, 0xffff0000ffff, 16), TRADE(a, 0xff00ff00ff00ff, 8)
#define MIRROR_BYTES(a) \
  (a) = TRADE(a, 0x0f0f0f0f0f0f0f0f, 4), (a) = TRADE(a, 0x3333333333333333, 2), TRADE(a, 0x5555555555555555, 1)
#define TRANSPOSE(a) \
  (a) = EXCHANGE(a, 0x00aa00aa00aa00aa, 7), (a) = EXCHANGE(a, 0x0000cccc0000cccc, 14), EXCHANGE(a, 0xf0f0f0f0, 28)

INLINE u64 s_reverse_bytes(u64 a) { return REVERSE_BYTES(a); }
INLINE u64 s_mirror_bytes(u64 a) { return MIRROR_BYTES(a); }
INLINE u64 s_transpose(u64 a) { return TRANSPOSE(a); }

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

/* For an integer that has just become a float. Where that was 0 or 1, the assembler of CUDA 13.0 can drop the
 * conversion if its bits are widened in the usual way. */
INLINE u64 converted_bits(float number) {
  u64 bits = as_bits(number);
#ifdef __CUDA_ARCH__
  asm("mov.b64 %0, {%1, 0};" : "=l"(bits) : "r"((u32)bits));
#endif
  return bits;
}

#define s_fadd(a, b) as_bits(as_float(a) + as_float(b))
#define s_fsub(a, b) as_bits(as_float(a) - as_float(b))
#define s_fmul(a, b) as_bits(as_float(a) * as_float(b))
#define s_fdiv(a, b) as_bits(as_float(a) / as_float(b))
#define s_feq(a, b) (as_float(a) == as_float(b))
#define s_flt(a, b) (as_float(a) < as_float(b))
#define s_fle(a, b) (as_float(a) <= as_float(b))
/* Either gives b if the two are equal or unordered. */
#define s_fmin(a, b) ((u64)(u32)(s_flt(a, b) ? (a) : (b)))
#define s_fmax(a, b) ((u64)(u32)(s_flt(b, a) ? (a) : (b)))
#define s_from_i32(a) converted_bits((float)(int)(u32)(a))
/* Only for a float that fits. */
#define s_to_i32(a) ((u64)(u32)(int)as_float(a))

/* A float of 2^23 or more is whole already, and adding that much to a smaller one rounds it. */
INLINE u64 s_fround(u64 a) {
  const u64 size = a & 0x7fffffff;
  return size < 0x4b000000 ? as_bits(as_float(size) + 8388608.0f - 8388608.0f) | (a & 0x80000000) : a;
}

#if defined(__CUDACC_RTC__)
#define s_fsqrt(a) as_bits(__fsqrt_rn(as_float(a)))
#define s_fma(a, b, c) as_bits(__fmaf_rn(as_float(a), as_float(b), as_float(c)))
#else
#define s_fsqrt(a) as_bits(__builtin_sqrtf(as_float(a)))
#define s_fma(a, b, c) as_bits(__builtin_fmaf(as_float(a), as_float(b), as_float(c)))
#endif

/* `type` is an integer type's width, plus 128 if it is signed. */
INLINE i64 extend_sign(u64 a, u64 type) { return (i64)(a << (192 - type)) >> (192 - type); }

INLINE u64 s_to_float(u64 a, u64 unused, u64 type) {
  (void)unused;
  return converted_bits(type > 128 ? (float)extend_sign(a, type) : (float)a);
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

/* ---- Formats of bools ---- */

/* The bits of the number one, and the bytes that it takes. */
INLINE u32 one_as(u64 format) {
  return format == AS_F32 ? 0x3f800000 : format == AS_BF16 ? 0x3f80 : format == AS_F16 ? 0x3c00 : 1;
}
INLINE int size_as(u64 format) { return format == AS_F32 ? 4 : format == AS_BYTES ? 1 : 2; }

/* Any float, rounded to nearest even, or as a byte cast. Adding a half does the rounding of a subnormal f16. */
INLINE u32 level_as(u64 format, u32 bits) {
  u32 sign = bits >> 16 & 0x8000, size = bits & 0x7fffffff;
  if (format == AS_BYTES) return (u32)(int)as_float(bits < 0x437f0000 ? bits : 0x437f0000) & -(bits <= 0x7f800000);
  if (format == AS_F32) return bits;
  if (format == AS_BF16) return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  u32 normal = (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13, tiny = -(size < 0x38800000);
  if (size >= 0x477ff000) normal = size > 0x7f800000 ? 0x7e00 : 0x7c00;
  return sign | (normal & ~tiny) | (((u32)as_bits(as_float(size) + 0.5f) - 0x3f000000) & tiny);
}

/* Rewrites the true cells of the channels that have a level, in the rows of some items. Each item's words are `apart`
 * from each other, and beside those of the next: its cells, and then for each level the channel << 32 with the float.
 */
INLINE void write_levels(u8 *to, u64 format, const u64 *words, u64 apart, u64 rows, u64 channels, u64 cells, u64 levels,
                         u64 item) {
  const u64 kind = format % CHANNELS_LAST, places = cells / channels, size = (u64)size_as(kind);
  const u64 *entries = words + (cells + 63) / 64 * apart;
  for (u64 i = 0; i < levels && kind != AS_BITS; i++, entries += apart) {
    const u64 channel = *entries >> 32;
    u8 *first = to + (item * cells + (format & CHANNELS_LAST ? channel : channel * places)) * size;
    for (u64 row = 0; row < rows; row++) {
      const u64 level = level_as(kind, (u32)entries[row]);
      for (u64 place = 0, cell = channel * places; place < places; place++, cell++)
        s_store(first + (row * cells + (format & CHANNELS_LAST ? place * channels : place)) * size, (int)size,
                words[cell / 64 * apart + row] >> cell % 64 & 1, level);
    }
  }
}

#endif
