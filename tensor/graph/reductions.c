/* Folds and scans. A long axis is cut into chunks, by its length alone, so that threads can share it and yet the result
 * does not depend on how many they are. */
#include "tensor/graph/rows.h"

#include <stdlib.h>

enum { LONG_AXIS = 8192, SHORTEST_CHUNK = 1024, MOST_CHUNKS = 1024, MOST_PARTIAL_CELLS = 1 << 16 };

bool tn_check_fold(tn_graph *graph, tn_site site, const char *operation, tn_binary op) {
  if (op != TN_ADD && op != TN_MIN && op != TN_MAX)
    tn_reject(graph, site, "%s takes TN_ADD, TN_MIN or TN_MAX", operation);
  return tn_is_sound(graph);
}

tn_value tn_foldable(tn_site site, tn_binary op, tn_value x) {
  return tn_type_of(x) == TN_BOOL ? tn_cast(x, op == TN_ADD ? TN_I32 : TN_U8) : x;
}

tn_value tn_unfoldable(tn_site site, tn_binary op, tn_value total, tn_value x) {
  return op == TN_ADD ? total : tn_cast(total, tn_type_of(x));
}

tn_value tn_identity_like(tn_site site, tn_binary op, tn_value x, tn_shape shape) {
  uint64_t cell = tn_identity((tn_op)op, tn_type_of(x));
  return tn_broadcast(tn_from_cells(x.graph, site, tn_type_of(x), TN_SCALAR, &cell), shape);
}

/* A sum of float products takes the two factors, and rounds once for each. */
static tn_value make_fold(tn_site site, tn_node node, tn_binary op, int ends, tn_value x, int axis) {
  if (!tn_is_sound(x.graph)) return tn_nothing(x.graph);
  const tn_node *term = tn_node_of(x);
  bool fused = op == TN_ADD && term->op == TN_OP_MUL && term->type == TN_F32;
  const int operands[] = {ends, fused ? term->operands[0] : x.node, fused ? term->operands[1] : 0};
  const uint64_t data[] = {op, (uint64_t)axis};
  return tn_make(x.graph,
                 (tn_node){node.op, node.type, node.shape, 1 + fused + !!ends, 2, operands + !ends, data, site});
}

tn_value tn_fold_rows(tn_site site, tn_binary op, tn_value ends, tn_value x, int axis) {
  tn_value numbers = tn_foldable(site, op, x);
  tn_node node = {TN_OP_RAGGED, tn_type_of(numbers), tn_with_extent(tn_shape_of(x), axis, tn_shape_of(ends).extent[0])};
  return tn_unfoldable(site, op, make_fold(site, node, op, ends.node, numbers, axis), x);
}

tn_value tn_scan_rows(tn_site site, tn_binary op, tn_value ends, tn_value x, const tn_value *start, int axis) {
  tn_shape shape = tn_shape_of(x);
  tn_value first =
      start ? *start : tn_identity_like(site, op, x, tn_with_extent(shape, axis, tn_shape_of(ends).extent[0]));
  return tn_make(x.graph, (tn_node){TN_OP_SCAN, tn_type_of(x), shape, TN_OPERANDS(ends.node, x.node, first.node),
                                    TN_DATA(op, (uint64_t)axis), .site = site});
}

/* Where the chunks of an axis end. There is only one unless the axis is long and has few cells beside it. */
static tn_value chunk_ends(tn_site site, tn_value x, int axis) {
  tn_shape shape = tn_shape_of(x);
  int64_t extent = shape.extent[axis], beside = llabs(tn_cells(tn_without_axis(shape, axis)));
  int64_t chunks = extent < 0 ? MOST_CHUNKS : extent > LONG_AXIS ? extent / SHORTEST_CHUNK : 1;
  while (chunks > 1 && (chunks > MOST_CHUNKS || chunks * beside > MOST_PARTIAL_CELLS)) chunks /= 2;
  tn_value length = tn_length(x.graph, (int)extent);
  if (chunks == 1) return tn_broadcast(length, TN_SHAPE(1));
  tn_value size = tn_max(tn_and(tn_add(tn_div(length, chunks), TN_PARTS), -TN_PARTS), SHORTEST_CHUNK);
  tn_value places = tn_make(x.graph, (tn_node){TN_OP_IOTA, TN_I32, TN_SHAPE((int)chunks), .site = site});
  return tn_cast(tn_min(tn_cast(tn_mul(tn_add(places, 1), size), TN_U32), tn_cast(length, TN_U32)), TN_I32);
}

tn_value tn_reduce_at(tn_site site, tn_binary op, tn_value x, int axis) {
  if (!tn_check_axis(site, "reduce", x, &axis) || !tn_check_fold(x.graph, site, "reduce", op))
    return tn_nothing(x.graph);
  tn_shape shape = tn_shape_of(x);
  if (tn_is_large(tn_node_of(x)) && (shape.extent[axis] < 0 || shape.extent[axis] > LONG_AXIS)) {
    tn_value ends = chunk_ends(site, x, axis);
    if (shape.extent[axis] < 0 || tn_cells(tn_shape_of(ends)) > 1) x = tn_fold_rows(site, op, ends, x, axis);
  }
  tn_type type = op == TN_ADD && tn_type_of(x) == TN_BOOL ? TN_I32 : tn_type_of(x);
  return make_fold(site, (tn_node){TN_OP_REDUCE, type, tn_without_axis(shape, axis)}, op, 0, x, axis);
}

/* Whole rows are folded first where that keeps their loads side by side. */
tn_value tn_reduce_all_at(tn_site site, tn_binary op, tn_value x) {
  tn_shape shape = tn_shape_of(x);
  if (!x.graph || !TN_GRAPH_OF(x)) return tn_nothing(x.graph);
  if (shape.rank > 1 && tn_is_large(tn_node_of(x)) &&
      (tn_has_any_length(shape) || shape.extent[shape.rank - 1] >= 4 * TN_PARTS))
    return tn_reduce_all(op, tn_reduce(op, x, -1));
  return tn_reduce(op, tn_flatten(x), 0);
}

tn_value tn_mean_at(tn_site site, tn_value x, int axis) {
  if (!tn_check_axis(site, "mean", x, &axis)) return tn_nothing(x.graph);
  tn_value total = tn_reduce(TN_ADD, tn_cast(x, TN_F32), axis);
  return tn_div(total, tn_cast(tn_length(x.graph, tn_shape_of(x).extent[axis]), TN_F32));
}

/* x moved on along an axis, with the identity coming in. */
static tn_value earlier(tn_site site, tn_binary op, tn_value x, int axis, int by) {
  tn_shape shape = tn_shape_of(x);
  tn_value moved = tn_slice(x, axis, -by, shape.extent[axis]), there = tn_ge(tn_places(x.graph, site, shape, axis), by);
  return op == TN_ADD ? moved : tn_where(there, moved, tn_identity_like(site, op, x, shape));
}

/* A small tensor doubles its reach in each round, so that an item kernel can hold it. */
static tn_value scan_numbers(tn_site site, tn_binary op, tn_value x, int axis) {
  if (!tn_is_large(tn_node_of(x))) {
    for (int reach = 1; reach < tn_shape_of(x).extent[axis]; reach *= 2)
      x = tn_apply(op, earlier(site, op, x, axis, reach), x);
    return x;
  }
  tn_value ends = chunk_ends(site, x, axis);
  int chunks = tn_shape_of(ends).extent[0];
  if (chunks == 1) return tn_scan_rows(site, op, ends, x, NULL, axis);
  tn_value totals = tn_fold_rows(site, op, ends, x, axis), whole = tn_full(x.graph, TN_I32, TN_SHAPE(1), chunks);
  tn_value start = earlier(site, op, tn_scan_rows(site, op, whole, totals, NULL, axis), axis, 1);
  return tn_scan_rows(site, op, ends, x, &start, axis);
}

tn_value tn_scan_at(tn_site site, tn_binary op, tn_value x, int axis) {
  if (!tn_check_axis(site, "scan", x, &axis) || !tn_check_fold(x.graph, site, "scan", op)) return tn_nothing(x.graph);
  return tn_unfoldable(site, op, scan_numbers(site, op, tn_foldable(site, op, x), axis), x);
}
