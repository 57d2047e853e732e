/* The vector types, and the operations that C's own operators express well everywhere. The emitter sets VECTOR_BYTES
 * and LANE_BITS. An instruction set's file comes next, and portable.h then supplies whatever that left undefined. */
#ifndef TENSOR_EMIT_PRELUDE_VECTOR_H
#define TENSOR_EMIT_PRELUDE_VECTOR_H

#include "scalar.h"

#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#endif
#ifndef LANE_BITS
#define LANE_BITS 64
#endif

#define VECTOR(type, count) type __attribute__((vector_size(sizeof(type) * (count))))
#define EACH_LANE(i) for (int i = 0; (i) < LANES; (i)++)
enum { LANES = VECTOR_BYTES * 8 / LANE_BITS, LANE_BYTES = LANE_BITS / 8 };

#if LANE_BITS == 64
typedef u64 lane;
typedef VECTOR(i64, LANES) signed_word;
#define BY_WIDTH(narrow, wide) wide
#else
typedef u32 lane;
typedef VECTOR(int, LANES) signed_word;
#define BY_WIDTH(narrow, wide) narrow
#endif

typedef VECTOR(lane, LANES) word;
typedef VECTOR(u64, VECTOR_BYTES / 8) longs;
typedef VECTOR(u8, VECTOR_BYTES) bytes;
typedef VECTOR(float, VECTOR_BYTES / 4) floats;
typedef VECTOR(int, VECTOR_BYTES / 4) integers;

#ifdef __clang__
#define v_shuffle __builtin_shufflevector
#else
#define v_shuffle(a, b, ...) __builtin_shuffle(a, b, (word){__VA_ARGS__})
#endif
typedef floats real;
#define v_as_real(a) ((floats)(a))
#define v_as_word(a) ((word)(a))
#define v_lead(a) ((u64)(a)[0])
#define v_splat(number) ((word){0} + (lane)(number))
#define v_add s_add
#define v_sub s_sub
#define v_mul s_mul
#define v_and s_and
#define v_or s_or
#define v_xor s_xor
#define v_without(a, b) ((a) & ~(b))
#define v_shl_by(a, by) ((a) << (by))
#define v_shr_by(a, by) ((a) >> (by))

/* In 64-bit lanes the upper halves are zero, and stay so. */
#define v_fadd(a, b) ((word)((floats)(a) + (floats)(b)))
#define v_fsub(a, b) ((word)((floats)(a) - (floats)(b)))
#define v_fmul(a, b) ((word)((floats)(a) * (floats)(b)))
#define v_fdiv(a, b) ((word)((floats)(a) / (floats)(b)) & 0xffffffff)
#define v_to_i32(a) ((word) __builtin_convertvector((floats)(a), integers))
#define v_from_i32(a) ((word) __builtin_convertvector((integers)(a), floats))

#endif
