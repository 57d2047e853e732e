/* Operations between cells and their indices. Every index is made a u32 here, in which any value that is out of range
 * stays so; later stages then need one unsigned comparison. */
#include "tensor/graph/rows.h"

tn_value tn_as_index(tn_graph *graph, tn_site site, const char *operation, tn_value index, bool scalar) {
  index = tn_settle(graph, site, index, TN_I64);
  tn_type type = tn_type_of(index);
  if (!tn_is_integer(type) || (scalar && tn_shape_of(index).rank))
    return tn_reject(graph, site, "%s needs an integer %s, not %s", operation, scalar ? "scalar" : "index",
                     TN_LABEL(index));
  if (tn_type_bits(type) == 64) index = tn_min(tn_cast(index, TN_U64), UINT32_MAX);
  return tn_cast(index, TN_U32);
}

static bool check_bools(tn_site site, const char *operation, tn_value x) {
  if (tn_type_of(x) != TN_BOOL || tn_has_any_length(tn_shape_of(x)))
    tn_reject(x.graph, site, "%s needs a fixed number of bools, not %s", operation, TN_LABEL(x));
  return TN_GRAPH_OF(x);
}

tn_value tn_take_at(tn_site site, tn_value x, tn_value index) {
  tn_graph *graph = TN_GRAPH_OF(x, index);
  tn_shape from = tn_shape_of(x), shape = tn_shape_of(index);
  if (!from.rank || shape.rank + from.rank - 1 > TN_MAX_RANK)
    return tn_reject(graph, site, "cannot take from %s by %s", TN_LABEL(x), TN_LABEL(index));
  for (int axis = 1; axis < from.rank; axis++) shape.extent[shape.rank++] = from.extent[axis];
  index = tn_as_index(graph, site, "take", index, false);
  return tn_make(graph, (tn_node){TN_OP_TAKE, tn_type_of(x), shape, TN_OPERANDS(x.node, index.node), .site = site});
}

tn_value tn_put_at(tn_site site, tn_value x, tn_value index, tn_value value) {
  tn_graph *graph = TN_GRAPH_OF(x, index, value);
  int axis = 0;
  if (!graph || !tn_check_fixed_axis(site, "put", x, &axis)) return tn_nothing(graph);
  value = tn_settle(graph, site, value, tn_type_of(x));
  if (tn_type_of(value) != tn_type_of(x))
    return tn_reject(graph, site, "cannot put %s into %s", TN_LABEL(value), TN_LABEL(x));
  value = tn_broadcast(value, tn_without_axis(tn_shape_of(x), 0));
  index = tn_as_index(graph, site, "put", index, true);
  return tn_make(graph, (tn_node){TN_OP_PUT, tn_type_of(x), tn_shape_of(x), TN_OPERANDS(x.node, index.node, value.node),
                                  .site = site});
}

tn_value tn_one_hot_at(tn_site site, tn_value index, tn_shape shape) {
  tn_graph *graph = TN_GRAPH_OF(index);
  if (!tn_check_fixed_shape(graph, site, shape)) return tn_nothing(graph);
  index = tn_as_index(graph, site, "one_hot", index, true);
  tn_shape flat = TN_SHAPE((int)tn_cells(shape));
  return tn_reshape(tn_make(graph, (tn_node){TN_OP_ONE_HOT, TN_BOOL, flat, TN_OPERANDS(index.node), .site = site}),
                    shape);
}

tn_value tn_nth_at(tn_site site, tn_value x, tn_value n) {
  tn_graph *graph = TN_GRAPH_OF(x, n);
  if (!graph || !check_bools(site, "nth", x)) return tn_nothing(graph);
  x = tn_flatten(x);
  n = tn_as_index(graph, site, "nth", n, true);
  return tn_make(graph, (tn_node){TN_OP_NTH, TN_I32, TN_OPERANDS(x.node, n.node), .site = site});
}

tn_value tn_first_at(tn_site site, tn_value x) {
  if (!check_bools(site, "first", x)) return tn_nothing(x.graph);
  return tn_make(x.graph, (tn_node){TN_OP_FIRST, TN_BOOL, tn_shape_of(x), TN_OPERANDS(x.node), .site = site});
}

tn_value tn_pack_at(tn_site site, tn_value x) {
  int last = -1;
  if (!check_bools(site, "pack", x) || !tn_check_axis(site, "pack", x, &last)) return tn_nothing(x.graph);
  if (tn_shape_of(x).extent[last] > 64)
    return tn_reject(x.graph, site, "pack takes 64 bools at most, not %s", TN_LABEL(x));
  return tn_make(
      x.graph, (tn_node){TN_OP_PACK, TN_U64, tn_without_axis(tn_shape_of(x), last), TN_OPERANDS(x.node), .site = site});
}

tn_value tn_unpack_at(tn_site site, tn_value x, int bits) {
  tn_graph *graph = TN_GRAPH_OF(x);
  tn_shape shape = tn_shape_of(x);
  if (tn_type_of(x) != TN_U64 || bits < 1 || bits > 64 || shape.rank == TN_MAX_RANK)
    return tn_reject(graph, site, "cannot unpack %d bits from %s; it takes 1 to 64 from u64", bits, TN_LABEL(x));
  shape.extent[shape.rank++] = bits;
  return tn_make(graph, (tn_node){TN_OP_UNPACK, TN_BOOL, shape, TN_OPERANDS(x.node), .site = site});
}
