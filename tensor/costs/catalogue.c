/* The table of operations: what each costs, and an example to measure it by. docs/costs.md is printed from it. */
#include "tensor/costs/example.h"

typedef const tn_example *given;

static tn_value square(given e) { return tn_slice(e->matrix, 0, 0, TN_EXAMPLE_WIDTH); }
static tn_value one_for_each_row(given e) { return tn_slice(e->x, 0, 0, e->rows); }
static tn_value signs(given e) { return tn_lt(e->item, 0); }
static tn_value first_id(given e) { return tn_and(tn_bitcast(tn_chip(e->item, 0, 0), TN_I32), 15); }
static tn_value some_ids(given e, int count) { return tn_slice(e->ids, 0, 0, count); }

static tn_value arithmetic(given e) { return tn_where(tn_lt(e->x, 0), tn_mul(e->x, 3), tn_add(e->x, 1)); }
static tn_value cast(given e) { return tn_cast(tn_mul(e->x, 100), TN_I32); }
static tn_value division(given e) { return tn_div(e->ids, tn_add(e->sorted, 1)); }
static tn_value function(given e) { return tn_exp(e->x); }
static tn_value constant(given e) { return tn_iota(e->graph, tn_shape_of(e->x)); }
static tn_value view(given e) { return tn_slice(e->matrix, 1, 1, TN_EXAMPLE_WIDTH); }
static tn_value transpose(given e) { return tn_transpose(e->matrix, 0, 1); }
static tn_value concat(given e) {
  return tn_concat(1, tn_neg(tn_slice(e->matrix, 1, 64, 64)), tn_abs(tn_slice(e->matrix, 1, 0, 64)));
}
static tn_value assign(given e) { return tn_assign(e->matrix, tn_slice(e->matrix, 1, 0, 64), 1); }
static tn_value keep(given e) { return tn_abs(tn_keep(tn_neg(e->x))); }
static tn_value reduce(given e) { return tn_reduce(TN_ADD, e->matrix, 1); }
static tn_value argmax(given e) { return tn_argmax(e->matrix, 1); }
static tn_value scan(given e) { return tn_scan(TN_ADD, e->x, 0); }
static tn_value softmax(given e) { return tn_softmax(e->matrix, true, 1); }
static tn_value sample(given e) { return tn_sample(e->matrix, true, 1, 0); }
static tn_value take(given e) { return tn_take(one_for_each_row(e), e->ids); }
static tn_value gather(given e) { return tn_gather(one_for_each_row(e), e->ids, 0); }
static tn_value scatter(given e) { return tn_scatter(one_for_each_row(e), e->ids, e->x, 0); }
static tn_value segments(given e) { return tn_segment_reduce(TN_ADD, e->x, e->ids, e->rows); }
static tn_value from_offsets(given e) { return tn_ragged_lengths(e->ragged); }
static tn_value from_ids(given e) { return tn_sorted_segment_reduce(TN_ADD, e->x, e->sorted, e->rows); }
static tn_value from_mask(given e) {
  return tn_ragged_from_mask(tn_lt(e->matrix, 0), tn_shape_of(e->x).extent[0]).values;
}
static tn_value to_mask(given e) { return tn_ragged_to_mask(((tn_ragged){tn_and(e->ids, 63), e->ragged.ends}), 64); }
static tn_value ragged_reduce(given e) { return tn_ragged_sum(e->ragged); }
static tn_value ragged_choice(given e) { return tn_ragged_argmax(e->ragged); }
static tn_value ragged_values(given e) { return tn_ragged_softmax(e->ragged); }
static tn_value matmul(given e) { return tn_matmul(e->matrix, square(e)); }

static tn_value sparse(given e) {
  tn_value columns =
      tn_reshape(tn_and(some_ids(e, 8 * TN_EXAMPLE_WIDTH), TN_EXAMPLE_WIDTH - 1), TN_SHAPE(TN_EXAMPLE_WIDTH, 8));
  return tn_gather_matmul(e->matrix, tn_slice(square(e), 1, 0, 8), columns, TN_CHEAPEST);
}

static tn_value bits(given e) { return tn_nth(signs(e), first_id(e)); }
static tn_value put(given e) { return tn_sum(tn_put(e->item, first_id(e), 0)); }
static tn_value hash(given e) { return tn_hash(signs(e), 0); }

/* Each has its name and its public operations, and then time and space on a CPU and on a GPU. */
#define ALIKE(time, space) time, space, time, space
static const struct {
  tn_operation about;
  tn_value (*example)(given e);
} table[] = {
    {{"arithmetic",
      "apply add sub mul min max and or xor shl shr eq ne lt le gt ge not without where neg abs clamp popcount fma "
      "round floor ceil sqrt",
      ALIKE("n", "0"),
      "A 64-bit type halves the lanes of its whole kernel on a CPU. SSE2 has no instruction for tn_fma, and calls the "
      "C library for each cell."},
     arithmetic},
    {{"cast", "cast bitcast", ALIKE("n", "0"), "On a CPU, casts between f32 and u32 or a 64-bit type go lane by lane."},
     cast},
    {{"division", "div mod", ALIKE("n", "0"),
      "On a CPU, integers are divided lane by lane, unless the divisor is a constant and they are below 2^31."},
     division},
    {{"function", "exp log tanh", ALIKE("n", "0"), "Each is 20 to 40 operations."}, function},
    {{"constant", "constant full number zeros_like iota length item bound", ALIKE("n", "0"),
      "The cells of tn_constant are compiled into the kernel, so large weights belong in an input."},
     constant},
    {{"view", "reshape flatten broadcast expand slice chip shift across view_like", ALIKE("0", "0"),
      "Only the reader pays. A reshape that merges axes costs a division for each cell where it meets another view."},
     view},
    {{"transpose", "transpose flip", ALIKE("0", "0"),
      "A CPU transposes squares in registers where the reader works cell by cell, and otherwise gathers. A GPU loses "
      "coalescing. Use tn_keep before reading it many times."},
     transpose},
    {{"concat", "concat stack", ALIKE("n", "0"), "Each part of a stored concatenation is a kernel."}, concat},
    {{"assign", "assign", ALIKE("n", "0"),
      "However many assignments lead to a tensor, each of its cells is written once."},
     assign},
    {{"keep", "keep", ALIKE("n", "n"), ""}, keep},
    {{"reduce", "reduce reduce_all sum any all mean", ALIKE("n", "n / 1024"),
      "A row gets one thread on a CPU and 16 on a GPU. An axis of over 8,192 is cut into as many as 1,024 rows."},
     reduce},
    {{"argmax", "argmax argmin", ALIKE("n", "r"),
      "Two passes, the second from the cache if the axis is the last and at most 16,384 long."},
     argmax},
    {{"scan", "scan", ALIKE("n", "n"),
      "A long axis is read twice. In a tensor small enough to unroll, the time is n log n and the space 0."},
     scan},
    {{"softmax", "softmax", ALIKE("n", "n"),
      "Along a last axis of at most 16,384, it is one kernel and takes no space."},
     softmax},
    {{"sample", "sample", ALIKE("n", "n"), "The weights and their running totals are stored."}, sample},
    {{"take", "take", ALIKE("k", "0"),
      "On a CPU, each index waits for its cache line once the source outgrows the caches."},
     take},
    {{"gather", "gather gather_along", ALIKE("k", "k / 1024"),
      "As take. A CPU checks the indices as it goes; a GPU does so first, and is waited for."},
     gather},
    {{"scatter", "scatter", "n + k", "n + k", "n + k log n", "n + k", "As segment_reduce."}, scatter},
    {{"segment_reduce", "segment_reduce scatter_reduce", "n + r", "r + n / 4", "r + n log r", "r + n",
      "A CPU gives each of up to 64 stretches of the values a table of its own, and has one stretch, and so one "
      "thread, unless n is at least 8r. A GPU sorts the ids a bit at a time, since atomic additions would not repeat: "
      "sort them once and use the sorted form."},
     segments},
    {{"ragged_from_offsets", "ragged_from_offsets ragged_from_ends ragged_lengths", ALIKE("r", "r"),
      "Contiguous i32 offsets are used where they lie, after a pass that checks them. A GPU is waited for."},
     from_offsets},
    {{"ragged_from_ids", "ragged_from_ids sorted_segment_reduce", ALIKE("n + r", "r"),
      "On a CPU, one pass over the ids checks them and finds the ends. The reduction is then the very kernel of "
      "ragged_reduce."},
     from_ids},
    {{"ragged_from_mask", "ragged_from_mask ragged_from_bits", ALIKE("n + r", "n"),
      "A row is listed by one thread, 64 cells at a time. From bits, the space is r."},
     from_mask},
    {{"ragged_to_mask", "ragged_to_mask", ALIKE("n + k", "n + k"), ""}, to_mask},
    {{"ragged_reduce", "ragged_reduce ragged_sum ragged_mean", ALIKE("n + r", "0"),
      "A row gets one thread on a CPU and 16 on a GPU, so the longest row bounds the time, and far sooner on a GPU."},
     ragged_reduce},
    {{"ragged_argmax", "ragged_argmax ragged_argmin", ALIKE("n + r", "0"),
      "As ragged_reduce, with two passes over each row while it is cached."},
     ragged_choice},
    {{"ragged_softmax", "ragged_softmax ragged_sample ragged_spread ragged_scan", ALIKE("n + r", "n"),
      "As ragged_argmax. Only a scan, sampling, or a use outside the rows, takes space."},
     ragged_values},
    {{"matmul", "matmul", ALIKE("B K N", "K N"),
      "Large or strided weights are first copied into panels. On a GPU it uses neither shared memory nor tensor "
      "cores."},
     matmul},
    {{"sparse_matmul", "sparse_matmul gather_matmul", "B (z + K + N)", "z", "B (z + N)", "z",
      "That is the CSR form, which on a CPU turns rows in the cache, and on a GPU gives each output a thread. The "
      "gathered form is B (z + N), with a far larger constant on a CPU. The dense form costs as matmul."},
     sparse},
    {{"bits", "one_hot nth first pack unpack", ALIKE("n / 64", "0"), "For tensors small enough to unroll."}, bits},
    {{"put", "put", ALIKE("n", "0"),
      "For tensors small enough to unroll, and state. With over 32 numbers, the time is that of one entry if the old "
      "value is not used again."},
     put},
    {{"hash", "hash philox", ALIKE("n", "0"), "AVX2 and SSE2 build a 64-bit product from three of 32 bits."}, hash},
};

const tn_operation *tn_operation_at(int index) {
  return index >= 0 && index < (int)(sizeof table / sizeof *table) ? &table[index].about : NULL;
}

tn_value tn_build_example(int operation, const tn_example *example) { return table[operation].example(example); }
