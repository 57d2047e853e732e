/* Random uses of the operations that only wide kernels have. Their indices and offsets are sound. */
#include "tensor/graph/graph.h"
#include "tests/devices/grower.h"

#include <simul/ragged.h>

static tn_binary any_fold(grower *g) { return below(g, 2) ? TN_ADD : below(g, 2) ? TN_MIN : TN_MAX; }

static tn_value sound_index(grower *g, int range, tn_shape shape) { return tn_mod(some(g, TN_I32, shape), range); }

/* Rows of up to 30 values, which may stop short of the last value. */
static tn_ragged cut_into_rows(grower *g, tn_value x, int rows) {
  tn_value length = tn_length(x.graph, tn_shape_of(x).extent[0]);
  tn_value steps =
      tn_mod(below(g, 3) ? constant(g, TN_I32, TN_SHAPE(rows)) : some(g, TN_I32, TN_SHAPE(rows)), 1 + below(g, 30));
  return tn_ragged_from_ends(x, tn_min(tn_scan(TN_ADD, steps, 0), length));
}

static tn_value ragged(grower *g, tn_value x, int kind) {
  int count = 1 + below(g, 20);
  bool open = !below(g, 3);
  tn_ragged rows = cut_into_rows(g, open ? tn_mul(g->table, 0.5) : tn_shape_of(x).rank ? x : tn_flatten(x), count);
  if (open && x.graph->nodes[rows.ends.node].per_item) return tn_ragged_reduce(any_fold(g), rows);
  tn_ragged logits = {tn_cast(rows.values, TN_F32), rows.ends};
  switch (kind) {
  case 0: return tn_ragged_argmax(rows);
  case 1: return tn_ragged_sample(logits, 7);
  case 2: rows.values = tn_ragged_softmax(logits); break;
  case 3: rows.values = tn_ragged_scan(any_fold(g), rows); break;
  default: return tn_ragged_reduce(any_fold(g), rows);
  }
  return open ? tn_slice(rows.values, 0, below(g, 3) - 1, 70) : rows.values;
}

static tn_value multiplied(grower *g, tn_value x, int kind) {
  int inputs = 1 + below(g, 60), outputs = 1 + below(g, 90), terms = 1 + below(g, 400);
  tn_shape shape = kind != TN_CSR && below(g, 2) ? TN_SHAPE(inputs) : TN_SHAPE(2 + below(g, 40), inputs);
  x = reform(g, x, below(g, 2) ? TN_BOOL : TN_F32, shape);
  if (kind == TN_CHEAPEST)
    return tn_matmul(x, below(g, 2) ? constant(g, TN_F32, TN_SHAPE(inputs, outputs))
                                    : some(g, TN_F32, TN_SHAPE(inputs, outputs)));
  tn_value ends = tn_min(tn_scan(TN_ADD, tn_mod(constant(g, TN_I32, TN_SHAPE(outputs)), 9), 0), terms);

  return tn_sparse_matmul(x, tn_ragged_from_ends(constant(g, TN_F32, TN_SHAPE(terms)), ends),
                          tn_mod(constant(g, TN_I32, TN_SHAPE(terms)), inputs), (tn_sparse_form)kind);
}

static tn_value scattered(grower *g, tn_value x, int kind) {
  if (!tn_shape_of(x).rank) x = tn_flatten(x);
  tn_shape shape = tn_shape_of(x), other = shape;
  int axis = below(g, shape.rank), count = other.extent[axis] = 1 + below(g, 12);
  tn_value index = sound_index(g, shape.extent[axis], TN_SHAPE(count));
  switch (kind) {
  case 0: return tn_gather(x, index, axis);
  case 1: return tn_gather_along(x, sound_index(g, shape.extent[axis], other), axis);
  case 2: return tn_scatter(x, index, some(g, tn_type_of(x), other), axis);
  case 3: return tn_segment_reduce(any_fold(g), x, sound_index(g, count, TN_SHAPE(shape.extent[0])), count);
  case 4:
    return tn_sorted_segment_reduce(any_fold(g), x,
                                    tn_scan(TN_MAX, sound_index(g, count, TN_SHAPE(shape.extent[0])), 0), count);
  case 5: return tn_sample(tn_cast(x, TN_F32), partner(g, TN_BOOL, shape), axis, some(g, TN_U64, TN_SCALAR));
  default: break;
  }
  int width = 1 + below(g, 140);
  tn_ragged places = tn_ragged_from_mask(some(g, TN_BOOL, TN_SHAPE(count, width)), count * width);
  return kind == 6 ? places.values : tn_ragged_to_mask(places, width);
}

static tn_value across_items(grower *g, tn_value x, int kind) {
  if (tn_shape_of(x).rank > 3) return tn_keep(x);
  if (kind) return tn_cast(tn_mean(tn_across(x), 0), tn_type_of(x));
  return tn_take(tn_scan(any_fold(g), tn_across(x), 0), tn_item(x.graph));
}

tn_value grow_wide(grower *g, tn_value x, int kind) {
  if (kind < 6) return ragged(g, x, kind);
  if (kind < 10) return multiplied(g, x, kind - 6);
  return kind < 18 ? scattered(g, x, kind - 10) : across_items(g, x, kind - 18);
}
