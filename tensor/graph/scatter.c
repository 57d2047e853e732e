/* Gathers and scatters, whose indices are checked. Every scatter is made from a reduction of segments. */
#include "tensor/graph/rows.h"

enum { VALUES_FOR_EACH_TABLE_ENTRY = 4, MOST_TABLES = 64, USUAL_LENGTH = 1 << 22 };

static int length_of(tn_value x) { return tn_shape_of(x).extent[0]; }

/* The entry is counted along the first axis of `bad`, or is the item where that differs by item. */
tn_value tn_checked(tn_site site, tn_value x, tn_value bad, tn_fault fault) {
  tn_graph *graph = TN_GRAPH_OF(x, bad);
  if (!graph) return tn_nothing(graph);
  if (tn_node_of(bad)->per_item) bad = tn_across(tn_any(bad));
  if (!tn_shape_of(bad).rank) bad = tn_flatten(bad);
  tn_value entries = tn_where(bad, tn_cast(tn_places(graph, site, tn_shape_of(bad), 0), TN_U32), UINT32_MAX);
  tn_value first = tn_cast(tn_reduce_all(TN_MIN, entries), TN_I32);
  if (tn_is_splat(tn_node_of(first)) && tn_node_of(first)->data[0] == UINT32_MAX) return x;
  return tn_make(graph, (tn_node){TN_OP_CHECK, tn_type_of(x), tn_shape_of(x), TN_OPERANDS(x.node, first.node),
                                  TN_DATA(fault), .site = site});
}

tn_status tn_report_fault(const tn_node *verdict, int entry, tn_error *error) {
  static const char *const faults[] = {
      [TN_BAD_INDEX] = "an index is out of range",
      [TN_BAD_OFFSET] = "offsets must start at 0, never fall and stay within the values, but do not",
      [TN_UNSORTED_ID] = "sorted ids must never fall and must be below the number of rows, but are not",
      [TN_TOO_MANY] = "the true cells no longer fit in the length given",
  };
  return tn_fail(error, TN_INVALID, "%s:%d: %s at entry %d", verdict->site.file, verdict->site.line,
                 faults[verdict->data[2]], entry);
}

tn_value tn_checked_index(tn_site site, const char *operation, tn_value index, int extent) {
  index = tn_as_index(index.graph, site, operation, index, false);
  return tn_checked(site, index, tn_ge(index, tn_cast(tn_length(index.graph, extent), TN_U32)), TN_BAD_INDEX);
}

tn_value tn_pick_cells(tn_site site, tn_value x, tn_value index, int axis) {
  return tn_make(x.graph, (tn_node){TN_OP_PICK, tn_type_of(x), tn_shape_of(index), TN_OPERANDS(x.node, index.node),
                                    TN_DATA((uint64_t)axis), .site = site});
}

tn_value tn_pick(tn_site site, tn_value x, tn_value row, int axis) {
  return tn_pick_cells(site, x, tn_along(site, row, tn_with_extent(tn_shape_of(x), axis, length_of(row)), axis), axis);
}

tn_value tn_gather_at(tn_site site, tn_value x, tn_value index, int axis) {
  tn_graph *graph = TN_GRAPH_OF(x, index);
  if (!graph || !tn_check_axis(site, "gather", x, &axis)) return tn_nothing(graph);
  tn_shape from = tn_shape_of(x), by = tn_shape_of(index), shape = {from.rank + by.rank - 1};
  if (shape.rank > TN_MAX_RANK)
    return tn_reject(graph, site, "cannot gather from %s by %s", TN_LABEL(x), TN_LABEL(index));
  index = tn_checked_index(site, "gather", index, from.extent[axis]);
  if (!axis) return tn_take(x, index);
  for (int i = 0; i < shape.rank; i++)
    shape.extent[i] = i < axis             ? from.extent[i]
                      : i < axis + by.rank ? by.extent[i - axis]
                                           : from.extent[i - by.rank + 1];
  return tn_reshape(tn_pick(site, x, tn_flatten(index), axis), shape);
}

tn_value tn_gather_along_at(tn_site site, tn_value x, tn_value index, int axis) {
  tn_graph *graph = TN_GRAPH_OF(x, index);
  if (!graph || !tn_check_axis(site, "gather_along", x, &axis)) return tn_nothing(graph);
  tn_shape from = tn_shape_of(x), shape = tn_shape_of(index);
  if (shape.rank != from.rank || !tn_merge_shapes(&shape, tn_with_extent(from, axis, 1)))
    return tn_reject(graph, site, "cannot gather from %s by %s along axis %d", TN_LABEL(x), TN_LABEL(index), axis);
  index = tn_broadcast(tn_checked_index(site, "gather_along", index, from.extent[axis]), shape);
  return tn_pick_cells(site, tn_broadcast(x, tn_with_extent(shape, axis, from.extent[axis])), index, axis);
}

tn_value tn_place_cells(tn_site site, tn_value values, tn_value cells, tn_shape shape) {
  return tn_make(values.graph,
                 (tn_node){TN_OP_PLACE, tn_type_of(values), shape, TN_OPERANDS(values.node, cells.node), .site = site});
}

/* Each stretch of the values is folded in order into a table of its own, so threads share nothing. The shapes alone
 * decide how many tables there are. */
tn_value tn_fold_segments(tn_site site, tn_binary op, tn_value values, tn_value ids, int segments) {
  tn_shape shape = tn_with_extent(tn_shape_of(values), 0, segments);
  if (!tn_check_shape(values.graph, site, shape)) return tn_nothing(values.graph);
  int64_t length = length_of(values) < 0 ? USUAL_LENGTH : length_of(values);
  int tables = segments < 0 || shape.rank == TN_MAX_RANK ? 1 : MOST_TABLES;
  while (tables > 1 &&
         ((int64_t)tables * segments * VALUES_FOR_EACH_TABLE_ENTRY > length || tables * tn_cells(shape) > TN_MAX_CELLS))
    tables /= 2;
  tn_value folded =
      tn_make(values.graph, (tn_node){TN_OP_SEGMENTS, tn_type_of(values), tn_with_extent(shape, 0, tables * segments),
                                      TN_OPERANDS(values.node, ids.node), TN_DATA(op, (uint64_t)tables), .site = site});
  if (tables == 1) return folded;
  tn_shape apart = TN_SHAPE(tables, (int)tn_cells(shape));
  return tn_reshape(tn_reduce(op, tn_reshape(folded, apart), 0), shape);
}

static bool check_ids(tn_site site, const char *operation, tn_value values, tn_value ids) {
  tn_graph *graph = TN_GRAPH_OF(values, ids);
  if (!tn_shape_of(values).rank || !tn_same_shape(tn_shape_of(ids), TN_SHAPE(length_of(values))))
    tn_reject(graph, site, "%s needs an id for each value, not %s for %s", operation, TN_LABEL(ids), TN_LABEL(values));
  return tn_is_sound(graph);
}

tn_value tn_segment_reduce_at(tn_site site, tn_binary op, tn_value values, tn_value ids, int segments) {
  if (!check_ids(site, "segment_reduce", values, ids) || !tn_check_fold(values.graph, site, "segment_reduce", op))
    return tn_nothing(values.graph);
  ids = tn_checked_index(site, "segment_reduce", ids, segments);
  return tn_unfoldable(site, op, tn_fold_segments(site, op, tn_foldable(site, op, values), ids, segments), values);
}

/* Gives the updates the type of x and its shape but for one axis, and checks the index. */
static bool prepare_scatter(tn_site site, tn_value x, tn_value *index, tn_value *updates, int *axis) {
  tn_graph *graph = TN_GRAPH_OF(x, *index, *updates);
  if (!graph || !tn_check_axis(site, "scatter", x, axis)) return false;
  *updates = tn_settle(graph, site, *updates, tn_type_of(x));
  if (tn_shape_of(*index).rank != 1 || tn_type_of(*updates) != tn_type_of(x))
    tn_reject(graph, site, "cannot scatter %s into %s by %s", TN_LABEL(*updates), TN_LABEL(x), TN_LABEL(*index));
  *updates = tn_broadcast(*updates, tn_with_extent(tn_shape_of(x), *axis, length_of(*index)));
  *index = tn_checked_index(site, "scatter", *index, tn_shape_of(x).extent[*axis]);
  return tn_is_sound(graph);
}

tn_value tn_scatter_at(tn_site site, tn_value x, tn_value index, tn_value updates, int axis) {
  if (!prepare_scatter(site, x, &index, &updates, &axis)) return tn_nothing(x.graph);
  tn_value counted = tn_cast(tn_add(tn_counting(x.graph, site, tn_shape_of(index)), 1), TN_U32);
  tn_value last = tn_fold_segments(site, TN_MAX, counted, index, tn_shape_of(x).extent[axis]);
  tn_value updated = tn_along(site, tn_ne(last, 0), tn_shape_of(x), axis);
  return tn_where(updated, tn_pick(site, updates, tn_sub(last, 1), axis), x);
}

tn_value tn_scatter_reduce_at(tn_site site, tn_binary op, tn_value x, tn_value index, tn_value updates, int axis) {
  if (!prepare_scatter(site, x, &index, &updates, &axis) || !tn_check_fold(x.graph, site, "scatter_reduce", op))
    return tn_nothing(x.graph);
  tn_value numbers = tn_foldable(site, op, axis ? tn_transpose(updates, 0, axis) : updates);
  tn_value folded = tn_unfoldable(site, op, tn_fold_segments(site, op, numbers, index, tn_shape_of(x).extent[axis]), x);
  return tn_apply(op, x, axis ? tn_transpose(folded, 0, axis) : folded);
}

/* One round of a stable sort by the lowest bit of the keys, which then drops out. Every round has the same kernels. */
static void split_by_bit(tn_site site, tn_value *keys, tn_value *order) {
  tn_shape shape = tn_shape_of(*keys);
  tn_value odd = tn_and(*keys, 1), ones = tn_scan(TN_ADD, odd, 0),
           place = tn_cast(tn_counting(keys->graph, site, shape), TN_U32);
  tn_value last = tn_cast(tn_sub(tn_length(keys->graph, shape.extent[0]), 1), TN_U32);
  tn_value to = tn_where(tn_eq(odd, 1), tn_add(tn_sub(last, tn_take(ones, last)), ones), tn_sub(place, ones));
  *order = tn_place_cells(site, *order, to, shape);
  *keys = tn_place_cells(site, tn_shr(*keys, 1), to, shape);
}

/* Atomic additions would come in no fixed order. Sorted, each segment's values lie together and keep theirs. */
tn_value tn_segments_by_sorting(tn_graph *graph, const tn_node *segments) {
  const tn_site site = segments->site;
  tn_value values = tn_handle(graph, segments->operands[0]), ids = tn_handle(graph, segments->operands[1]);
  int tables = (int)segments->data[1], entries = segments->shape.extent[0], each = entries / tables;
  tn_value places = tn_cast(tn_counting(graph, site, tn_shape_of(ids)), TN_U32),
           all = tn_cast(tn_length(graph, entries), TN_U32);
  tn_value stretch = tn_add(tn_div(tn_cast(tn_length(graph, length_of(ids)), TN_U32), tables), 1);
  tn_value inside = tn_lt(ids, tn_cast(tn_length(graph, each), TN_U32));
  tn_value cells = tables > 1 ? tn_add(tn_mul(tn_div(places, stretch), each), ids) : ids;
  tn_value unsorted = tn_keep(tn_where(inside, cells, all)), keys = unsorted, order = tn_keep(places);
  for (int reach = entries < 0 ? INT32_MAX : entries; reach; reach /= 2) split_by_bit(site, &keys, &order);
  tn_value ends = tn_ends_by_placing(site, tn_keep(tn_take(unsorted, order)), entries), sorted = tn_take(values, order);
  if (segments->shape.rank > 1) return tn_fold_rows(site, (tn_binary)segments->data[0], ends, sorted, 0);
  return tn_chip(tn_fold_rows(site, (tn_binary)segments->data[0], ends, tn_expand(sorted, 1, 1), 0), 1, 0);
}
