/* Lazy tensor expressions. A graph describes the work for one item; running it repeats that work over a batch whose
 * size is chosen at run time. Building runs nothing and needs no error checks: the first mistake is kept, with its file
 * and line, and reported by tn_compile(). docs/tensors.md defines every operation and its edge cases.
 *
 * Operations are macros, so that they know their call site and so that a C number may stand for a scalar operand. */
#ifndef SIMUL_TENSOR_H
#define SIMUL_TENSOR_H

#include <simul/error.h>
#include <stddef.h>
#include <stdint.h>

enum {
  TN_MAX_RANK = 6,
  TN_MAX_PORTS = 128,
  TN_MAX_CARRIED = 64,
  /* A first axis may have one of these two lengths, which are known only at run time. */
  TN_ANY = -1,   /* given with the memory of each port that has it */
  TN_BATCH = -2, /* the number of items */
};

typedef enum tn_type { TN_BOOL, TN_U8, TN_I8, TN_U16, TN_I16, TN_U32, TN_I32, TN_U64, TN_I64, TN_F32 } tn_type;

/* The shape of one item; the batch axis is implicit. */
typedef struct tn_shape {
  int rank;
  int extent[TN_MAX_RANK];
} tn_shape;

#define TN_SHAPE(...) ((tn_shape){(int)(sizeof((int[]){__VA_ARGS__}) / sizeof(int)), {__VA_ARGS__}})
#define TN_SCALAR ((tn_shape){0, {0}})

/* A displacement over the last two axes. */
typedef struct tn_offset {
  int rows, columns;
} tn_offset;

typedef struct tn_graph tn_graph;

/* A handle, passed by value, that lives as long as its graph. A zeroed one is "no value". */
typedef struct tn_value {
  tn_graph *graph;
  int node;
  int view; /* how it was viewed, for tn_assign() */
  uint64_t literal;
} tn_value;

typedef struct tn_site {
  const char *file;
  int line;
} tn_site;

#define TN_HERE ((tn_site){__FILE__, __LINE__})

/* ---- Graphs ---- */

/* NULL when out of memory; every other call accepts that NULL and fails in its turn. */
tn_graph *tn_graph_create(void);
void tn_graph_free(tn_graph *graph);

/* The first mistake made while building, if any. */
tn_status tn_graph_status(const tn_graph *graph, tn_error *error);

/* Records a mistake on behalf of a function built from these operations. Returns no value. */
[[gnu::format(printf, 3, 4)]]
tn_value tn_reject(tn_graph *graph, tn_site site, const char *format, ...);

bool tn_graph_has_loops(const tn_graph *graph);

tn_type tn_type_of(tn_value x);
tn_shape tn_shape_of(tn_value x);
int64_t tn_cells(tn_shape shape);
bool tn_same_shape(tn_shape a, tn_shape b);
int tn_type_bytes(tn_type type);

/* A type and shape as messages show them, such as "bool[6,7]". */
typedef struct tn_label {
  char text[96];
} tn_label;
tn_label tn_label_of(tn_type type, tn_shape shape);

/* ---- Inputs and outputs ---- */

/* How the memory behind a port is arranged. Ports are numbered by the caller, from 0. */
typedef enum tn_layout {
  TN_ROWS,    /* [batch, shape...], row-major; a bool is a byte */
  TN_PACKED,  /* bools only: each item's cells as bits, lowest first, in whole 64-bit words */
  TN_TILES,   /* u64 only: the device's fastest arrangement, for state that only kernels read */
  TN_SHARED,  /* one row-major tensor for the whole batch */
  TN_UNIFORM, /* inputs only: one number for the whole batch, passed by value */
  TN_TOTAL,   /* u64 outputs only: the sum over the batch is added to the memory */
  TN_LEAST,   /* u64 outputs only: the memory is lowered to the least value in the batch */
} tn_layout;

#define tn_input(graph, port, layout, ...) tn_input_at(TN_HERE, graph, port, layout, __VA_ARGS__)
#define tn_output(port, layout, value) tn_output_at(TN_HERE, port, layout, value)
/* TN_SHARED ports whose memory has an int64_t stride for each axis, in elements, from the first cell. */
#define tn_strided_input(graph, port, type, ...) tn_strided_input_at(TN_HERE, graph, port, type, __VA_ARGS__)
#define tn_strided_output(port, value, ...) tn_strided_output_at(TN_HERE, port, value, __VA_ARGS__)
/* As a TN_ROWS output of bools, but the true cells of planes[i] are written as the f32 levels[i] instead of as one. */
#define tn_output_levels(port, planes, levels) tn_output_levels_at(TN_HERE, port, planes, levels)
/* Replaces a TN_TILES input with `value`, in place. */
#define tn_update(input, value) tn_update_at(TN_HERE, input, value)
/* Whether the run was given memory for a port. A TN_ROWS or TN_PACKED input without any reads as zeros. */
#define tn_bound(graph, port) tn_bound_at(TN_HERE, graph, port)
/* The item's index in the batch, as u64. */
#define tn_item(graph) tn_item_at(TN_HERE, graph)
/* Every item's x, along a new first axis of length TN_BATCH. tn_take(all, tn_item(graph)) is the way back. */
#define tn_across(x) tn_across_at(TN_HERE, x)
/* TN_ANY, TN_BATCH or a fixed extent, as an i32 scalar. */
#define tn_length(graph, extent) tn_length_at(TN_HERE, graph, extent)

/* ---- Constants ---- */

/* tn_constant(graph, type, shape, data) copies row-major data. tn_full(graph, type, shape, number) repeats a number. */
#define tn_constant(graph, type, ...) tn_constant_at(TN_HERE, graph, type, __VA_ARGS__)
#define tn_full(graph, type, shape, number) tn_full_at(TN_HERE, graph, type, shape, TN_OPERAND(number))
#define tn_number(graph, type, number) tn_full(graph, type, TN_SCALAR, number)
#define tn_zeros_like(x) tn_zeros_like_at(TN_HERE, x)
/* tn_iota(graph, shape): each cell's row-major index, as i32. */
#define tn_iota(graph, ...) tn_iota_at(TN_HERE, graph, __VA_ARGS__)

/* ---- Cell by cell. Operands have one type, and their shapes broadcast as in NumPy. ---- */

typedef enum tn_binary {
  TN_ADD,
  TN_SUB,
  TN_MUL,
  TN_DIV,
  TN_MOD,
  TN_MIN,
  TN_MAX,
  TN_AND,
  TN_OR,
  TN_XOR,
  TN_SHL,
  TN_SHR,
  TN_EQ,
  TN_LT,
  TN_LE,
} tn_binary;

#define tn_apply(op, a, b) tn_apply_at(TN_HERE, op, TN_OPERAND(a), TN_OPERAND(b))
#define tn_add(a, b) tn_apply(TN_ADD, a, b)
#define tn_sub(a, b) tn_apply(TN_SUB, a, b)
#define tn_mul(a, b) tn_apply(TN_MUL, a, b)
#define tn_div(a, b) tn_apply(TN_DIV, a, b)
#define tn_mod(a, b) tn_apply(TN_MOD, a, b)
#define tn_min(a, b) tn_apply(TN_MIN, a, b)
#define tn_max(a, b) tn_apply(TN_MAX, a, b)
#define tn_and(a, b) tn_apply(TN_AND, a, b)
#define tn_or(a, b) tn_apply(TN_OR, a, b)
#define tn_xor(a, b) tn_apply(TN_XOR, a, b)
#define tn_shl(a, b) tn_apply(TN_SHL, a, b)
#define tn_shr(a, b) tn_apply(TN_SHR, a, b)
#define tn_eq(a, b) tn_apply(TN_EQ, a, b)
#define tn_lt(a, b) tn_apply(TN_LT, a, b)
#define tn_le(a, b) tn_apply(TN_LE, a, b)
#define tn_gt(a, b) tn_lt(b, a)
#define tn_ge(a, b) tn_le(b, a)
#define tn_ne(a, b) tn_not(tn_eq(a, b))
#define tn_not(x) tn_not_at(TN_HERE, x)
#define tn_without(a, b) tn_and(a, tn_not(b))
#define tn_where(condition, a, b) tn_where_at(TN_HERE, condition, TN_OPERAND(a), TN_OPERAND(b))
#define tn_cast(x, type) tn_cast_at(TN_HERE, x, type)
/* The same bits as another type of the same size. */
#define tn_bitcast(x, type) tn_bitcast_at(TN_HERE, x, type)

/* ---- Views, which copy nothing. A negative axis counts from the last. ---- */

#define tn_reshape(x, ...) tn_reshape_at(TN_HERE, x, __VA_ARGS__)
#define tn_flatten(x) tn_flatten_at(TN_HERE, x)
#define tn_broadcast(x, ...) tn_broadcast_at(TN_HERE, x, __VA_ARGS__)
/* `length` entries from `start`. Entries beyond either end are zero, so this also pads. */
#define tn_slice(x, axis, start, length) tn_slice_at(TN_HERE, x, axis, start, length)
/* One entry of an axis, without that axis. */
#define tn_chip(x, axis, index) tn_chip_at(TN_HERE, x, axis, index)
#define tn_flip(x, axis) tn_flip_at(TN_HERE, x, axis)
#define tn_transpose(x, axis, other) tn_transpose_at(TN_HERE, x, axis, other)
/* Moves every cell by a tn_offset. Cells fall off the edge, and zeros come in. */
#define tn_shift(x, ...) tn_shift_at(TN_HERE, x, __VA_ARGS__)
#define tn_concat(axis, ...) tn_concat_at(TN_HERE, axis, TN_LIST(tn_value, __VA_ARGS__))
/* Joins values along a new first axis. Their shapes broadcast. */
#define tn_stack(...) tn_stack_at(TN_HERE, TN_LIST(tn_value, __VA_ARGS__))
/* Repeats x along a new axis, which becomes `axis` of the result. */
#define tn_expand(x, axis, length) tn_expand_at(TN_HERE, x, axis, length)
/* A copy of x in which the cells that `view` shows are those of `value`. `view` is made from x by the views above,
 * other than tn_concat() and tn_stack(). */
#define tn_assign(x, view, value) tn_assign_at(TN_HERE, x, view, TN_OPERAND(value))
/* The same value, which is stored once instead of being computed where it is used. */
#define tn_keep(x) tn_keep_at(TN_HERE, x)

/* What x shows, if it only reshapes, flips or transposes another value; otherwise x. That is the cheaper one to keep.
 */
tn_value tn_unviewed(tn_value x);
/* Applies to `other`, which may be of another graph, the views that lead from tn_unviewed(x) to x. */
#define tn_view_like(other, x) tn_view_like_at(TN_HERE, other, x)

/* ---- Reductions ---- */

/* Folds an axis with TN_ADD, TN_MIN or TN_MAX. The sum of bools is an i32. */
#define tn_reduce(op, x, axis) tn_reduce_at(TN_HERE, op, x, axis)
#define tn_reduce_all(op, x) tn_reduce_all_at(TN_HERE, op, x)
#define tn_sum(x) tn_reduce_all(TN_ADD, x)
#define tn_any(x) tn_reduce_all(TN_MAX, x)
#define tn_all(x) tn_reduce_all(TN_MIN, x)
/* x[..., K] times weights[K, N]. `x` is cast to the type of the weights. */
#define tn_matmul(x, weights) tn_matmul_at(TN_HERE, x, weights)

/* ---- Indexing. An index out of range reads zero and writes nothing. ---- */

/* x[index] along the first axis; `index` may have any shape. */
#define tn_take(x, index) tn_take_at(TN_HERE, x, TN_OPERAND(index))
/* A copy of x with x[index] replaced. It is stored in place when x is not used again. */
#define tn_put(x, index, value) tn_put_at(TN_HERE, x, TN_OPERAND(index), TN_OPERAND(value))
/* tn_one_hot(index, shape): true only in the cell with that row-major index. */
#define tn_one_hot(index, ...) tn_one_hot_at(TN_HERE, index, __VA_ARGS__)
/* The row-major index of the n-th true cell, from 0, as i32; the number of cells if there are too few. */
#define tn_nth(x, n) tn_nth_at(TN_HERE, x, TN_OPERAND(n))
/* Keeps the first true cell only. */
#define tn_first(x) tn_first_at(TN_HERE, x)
/* Turns a last axis of at most 64 bools into a u64, lowest bit first, and back. */
#define tn_pack(x) tn_pack_at(TN_HERE, x)
#define tn_unpack(x, bits) tn_unpack_at(TN_HERE, x, bits)

/* ---- Random numbers and hashes ---- */

/* Philox4x32-10 as u32[4], from three u64 scalars: the key, and the low and high halves of the counter. */
#define tn_philox(key, low, high) tn_philox_at(TN_HERE, key, low, high)
/* A u64 hash of all the cells of x, which also depends on the integer scalar `salt`. */
#define tn_hash(x, salt) tn_hash_at(TN_HERE, x, TN_OPERAND(salt))

/* ---- Control. Each macro heads a C block, which is traced once, and lists the addresses of the variables that the
 * block assigns. No item's result depends on another's. Do not leave a block by break, goto or return. ---- */

/* The block applies to the items whose scalar bool `condition` holds, and is skipped when none nearby needs it. */
#define TN_IF(condition, ...) TN_IF_EACH(condition, TN_LIST(tn_value *, __VA_ARGS__))
/* Repeats the block while `condition` holds, at most `limit` times. */
#define TN_WHILE(condition, limit, ...) TN_WHILE_EACH(condition, limit, TN_LIST(tn_value *, __VA_ARGS__))
/* Repeats the block until it changes none of the variables, at most `limit` times. */
#define TN_UNTIL_STABLE(limit, ...) \
  for (tn_block TN_BLOCK = tn_loop_at(TN_HERE, limit, TN_LIST(tn_value *, __VA_ARGS__)); tn_until_stable(&TN_BLOCK);)

/* The same, given an array of addresses and its length. */
#define TN_IF_EACH(condition, ...) \
  for (tn_block TN_BLOCK = tn_branch_at(TN_HERE, condition, __VA_ARGS__); tn_branch_step(&TN_BLOCK);)
#define TN_WHILE_EACH(condition, limit, ...)                        \
  for (tn_block TN_BLOCK = tn_loop_at(TN_HERE, limit, __VA_ARGS__); \
       tn_loop_step(&TN_BLOCK, TN_BLOCK.traced ? TN_BLOCK.test : (condition));)

/* Copies `function` into `graph`. ports[p] gives the value of its input p, and receives the value of its output p. */
#define tn_call(graph, function, ports) tn_call_at(TN_HERE, graph, function, ports)

/* ---- What the macros expand to ---- */

#define TN_LIST(type, ...) (type const[]){__VA_ARGS__}, (int)(sizeof((type const[]){__VA_ARGS__}) / sizeof(type))
#define TN_JOIN(a, b) a##b
#define TN_NAME(a, b) TN_JOIN(a, b)
#define TN_BLOCK TN_NAME(tn_block_, __LINE__)
#define TN_OPERAND(x) _Generic((x), tn_value: tn_itself, float: tn_real, double: tn_real, default: tn_integer)(x)

typedef struct tn_block {
  tn_site site;
  tn_graph *graph;
  tn_value test;
  bool traced;
  int count, head;
  tn_value *variables[TN_MAX_CARRIED];
  int entry[TN_MAX_CARRIED];
} tn_block;

tn_value tn_itself(tn_value x);
tn_value tn_integer(int64_t number);
tn_value tn_real(double number);
tn_value tn_input_at(tn_site site, tn_graph *graph, int port, tn_layout layout, tn_type type, tn_shape shape);
void tn_output_at(tn_site site, int port, tn_layout layout, tn_value value);
tn_value tn_strided_input_at(tn_site site, tn_graph *graph, int port, tn_type type, tn_shape shape,
                             const int64_t *strides);
void tn_strided_output_at(tn_site site, int port, tn_value value, const int64_t *strides);
void tn_output_levels_at(tn_site site, int port, tn_value planes, tn_value levels);
void tn_update_at(tn_site site, tn_value input, tn_value value);
tn_value tn_bound_at(tn_site site, tn_graph *graph, int port);
tn_value tn_item_at(tn_site site, tn_graph *graph);
tn_value tn_across_at(tn_site site, tn_value x);
tn_value tn_length_at(tn_site site, tn_graph *graph, int extent);
tn_value tn_constant_at(tn_site site, tn_graph *graph, tn_type type, tn_shape shape, const void *data);
tn_value tn_full_at(tn_site site, tn_graph *graph, tn_type type, tn_shape shape, tn_value number);
tn_value tn_zeros_like_at(tn_site site, tn_value x);
tn_value tn_iota_at(tn_site site, tn_graph *graph, tn_shape shape);
tn_value tn_apply_at(tn_site site, tn_binary op, tn_value a, tn_value b);
tn_value tn_not_at(tn_site site, tn_value x);
tn_value tn_where_at(tn_site site, tn_value condition, tn_value a, tn_value b);
tn_value tn_cast_at(tn_site site, tn_value x, tn_type type);
tn_value tn_bitcast_at(tn_site site, tn_value x, tn_type type);
tn_value tn_reshape_at(tn_site site, tn_value x, tn_shape shape);
tn_value tn_flatten_at(tn_site site, tn_value x);
tn_value tn_broadcast_at(tn_site site, tn_value x, tn_shape shape);
tn_value tn_slice_at(tn_site site, tn_value x, int axis, int start, int length);
tn_value tn_chip_at(tn_site site, tn_value x, int axis, int index);
tn_value tn_flip_at(tn_site site, tn_value x, int axis);
tn_value tn_transpose_at(tn_site site, tn_value x, int axis, int other);
tn_value tn_shift_at(tn_site site, tn_value x, tn_offset step);
tn_value tn_concat_at(tn_site site, int axis, const tn_value *parts, int count);
tn_value tn_stack_at(tn_site site, const tn_value *parts, int count);
tn_value tn_expand_at(tn_site site, tn_value x, int axis, int length);
tn_value tn_assign_at(tn_site site, tn_value x, tn_value view, tn_value value);
tn_value tn_keep_at(tn_site site, tn_value x);
tn_value tn_view_like_at(tn_site site, tn_value other, tn_value x);
tn_value tn_reduce_at(tn_site site, tn_binary op, tn_value x, int axis);
tn_value tn_reduce_all_at(tn_site site, tn_binary op, tn_value x);
tn_value tn_matmul_at(tn_site site, tn_value x, tn_value weights);
tn_value tn_take_at(tn_site site, tn_value x, tn_value index);
tn_value tn_put_at(tn_site site, tn_value x, tn_value index, tn_value value);
tn_value tn_one_hot_at(tn_site site, tn_value index, tn_shape shape);
tn_value tn_nth_at(tn_site site, tn_value x, tn_value n);
tn_value tn_first_at(tn_site site, tn_value x);
tn_value tn_pack_at(tn_site site, tn_value x);
tn_value tn_unpack_at(tn_site site, tn_value x, int bits);
tn_value tn_philox_at(tn_site site, tn_value key, tn_value low, tn_value high);
tn_value tn_hash_at(tn_site site, tn_value x, tn_value salt);
tn_block tn_branch_at(tn_site site, tn_value condition, tn_value *const *variables, int count);
bool tn_branch_step(tn_block *block);
tn_block tn_loop_at(tn_site site, int64_t limit, tn_value *const *variables, int count);
bool tn_loop_step(tn_block *block, tn_value condition);
bool tn_until_stable(tn_block *block);
void tn_call_at(tn_site site, tn_graph *graph, const tn_graph *function, tn_value *ports);

#endif
