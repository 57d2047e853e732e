/* Assignment through a view. The result is a concatenation of the new cells with the old ones round them, so each part
 * is written straight to its place and no cell is computed twice. */
#include "tensor/graph/build.h"

/* The cells of a tensor from `start`, for `shape`. */
typedef struct box {
  int start[TN_MAX_RANK];
  tn_shape shape;
} box;

/* A slice that takes the parts of a concatenation whole, so that a loop of assignments leaves a list of its values. */
static tn_value cut(tn_site site, tn_value x, int axis, int start, int end) {
  const tn_node node = *tn_node_of(x);
  if (end - start == node.shape.extent[axis]) return x;
  if (node.op != TN_OP_CONCAT || (int)node.data[0] != axis) return tn_slice(x, axis, start, end - start);
  tn_value a = tn_handle(x.graph, node.operands[0]), b = tn_handle(x.graph, node.operands[1]);
  int split = tn_shape_of(a).extent[axis];
  if (end <= split) return cut(site, a, axis, start, end);
  if (start >= split) return cut(site, b, axis, start - split, end - split);
  return tn_concat(axis, cut(site, a, axis, start, split), cut(site, b, axis, 0, end - split));
}

static tn_value splice(tn_site site, tn_value x, const box *where, tn_value value, int axis) {
  tn_shape shape = tn_shape_of(x);
  while (axis < shape.rank && where->shape.extent[axis] == shape.extent[axis]) axis++;
  if (axis == shape.rank || !tn_is_sound(x.graph)) return value;
  int start = where->start[axis], end = start + where->shape.extent[axis];
  tn_value joined = splice(site, cut(site, x, axis, start, end), where, value, axis + 1);
  if (start) joined = tn_concat(axis, cut(site, x, axis, 0, start), joined);
  return end < shape.extent[axis] ? tn_concat(axis, joined, cut(site, x, axis, end, shape.extent[axis])) : joined;
}

/* Where a broadcast shows one cell many times, the last value wins. */
static tn_value assign_once(tn_site site, const tn_viewing *viewing, tn_value value) {
  tn_value x = viewing->source;
  tn_shape shown = tn_shape_of(value);
  box where = {.shape = tn_shape_of(x)};
  tn_view_axis back[TN_MAX_RANK] = {};
  bool fixed = true;
  for (int axis = 0; axis < shown.rank; axis++) back[axis] = (tn_view_axis){-1, shown.extent[axis] - 1, 1};
  for (int axis = 0; axis < where.shape.rank; axis++) {
    tn_view_axis along = viewing->axes[axis];
    int64_t count = along.from < 0 ? 1 : shown.extent[along.from], extent = where.shape.extent[axis];
    int64_t start = along.step > 0 ? along.start : along.start - count + 1, end = start + count;
    if (count < 0 || extent < 0) {
      fixed &= count == extent && !along.start;
    } else {
      start = start < 0 ? 0 : start;
      end = end < extent ? end : extent;
      if (start >= end) return x;
      where.start[axis] = (int)start;
      where.shape.extent[axis] = (int)(end - start);
    }
    if (along.from >= 0) back[along.from] = (tn_view_axis){axis, (start - along.start) * along.step, along.step};
  }
  if (!fixed || (tn_has_any_length(shown) && back[0].from < 0))
    return tn_reject(x.graph, site, "assign takes an axis of run-time length whole or not at all, unlike %s in %s",
                     TN_LABEL(value), TN_LABEL(x));
  return splice(site, x, &where, tn_look(site, value, where.shape, back), 0);
}

tn_value tn_assign_at(tn_site site, tn_value x, tn_value view, tn_value value) {
  tn_graph *graph = TN_GRAPH_OF(x, view, value);
  if (!graph) return tn_nothing(graph);
  value = tn_settle(graph, site, value, tn_type_of(x));
  if (tn_type_of(value) != tn_type_of(x))
    return tn_reject(graph, site, "cannot assign %s to part of %s", TN_LABEL(value), TN_LABEL(x));
  value = tn_broadcast(value, tn_shape_of(view));
  while (tn_is_sound(graph) && (view.node != x.node || view.view != x.view)) {
    if (!view.view) return tn_reject(graph, site, "assign needs a view that was made from this very %s", TN_LABEL(x));
    const tn_viewing viewing = graph->viewings[view.view - 1];
    view = viewing.source;
    value = viewing.reshapes ? tn_reshape(value, tn_shape_of(view)) : assign_once(site, &viewing, value);
  }
  return tn_is_sound(graph) ? value : tn_nothing(graph);
}
