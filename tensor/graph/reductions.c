/* Operations that fold an axis away. */
#include "tensor/graph/build.h"

tn_value tn_reduce_at(tn_site site, tn_binary op, tn_value x, int axis) {
  if (!tn_check_axis(site, "reduce", x, &axis)) return tn_nothing(x.graph);
  if (op != TN_ADD && op != TN_MIN && op != TN_MAX)
    return tn_reject(x.graph, site, "reduce takes TN_ADD, TN_MIN or TN_MAX");
  tn_type type = op == TN_ADD && tn_type_of(x) == TN_BOOL ? TN_I32 : tn_type_of(x);
  return tn_make(x.graph, (tn_node){TN_OP_REDUCE, type, tn_without_axis(tn_shape_of(x), axis), TN_OPERANDS(x.node),
                                    TN_DATA(op, (uint64_t)axis), .site = site});
}

tn_value tn_ragged_sum_at(tn_site site, tn_value values, tn_value begin, tn_value end) {
  tn_graph *graph = TN_GRAPH_OF(values, begin, end);
  if (tn_type_of(values) != TN_F32 || tn_shape_of(values).rank != 1 || !tn_is_integer(tn_type_of(begin)) ||
      !tn_is_integer(tn_type_of(end)) || tn_shape_of(begin).rank || tn_shape_of(end).rank)
    return tn_reject(graph, site, "ragged_sum needs a row of f32 and two integer scalars, not %s, %s and %s",
                     TN_LABEL(values), TN_LABEL(begin), TN_LABEL(end));
  begin = tn_cast(begin, TN_I64);
  end = tn_cast(end, TN_I64);
  return tn_make(graph,
                 (tn_node){TN_OP_RAGGED_SUM, TN_F32, TN_OPERANDS(values.node, begin.node, end.node), .site = site});
}

tn_value tn_matmul_at(tn_site site, tn_value x, tn_value weights) {
  tn_graph *graph = TN_GRAPH_OF(x, weights);
  tn_shape column = tn_shape_of(x), matrix = tn_shape_of(weights);
  if (matrix.rank != 2 || column.rank < 1 || column.rank == TN_MAX_RANK ||
      column.extent[column.rank - 1] != matrix.extent[0])
    return tn_reject(graph, site, "cannot matmul %s by %s", TN_LABEL(x), TN_LABEL(weights));
  column.extent[column.rank++] = 1;
  return tn_reduce(TN_ADD, tn_mul(tn_cast(tn_reshape(x, column), tn_type_of(weights)), weights), -2);
}
