/* Operations that only rearrange cells. Most are one VIEW node, which maps each axis of its source to a line. */
#include "tensor/graph/build.h"

#include <stdlib.h>

typedef struct view {
  tn_shape shape;
  tn_view_axis axes[TN_MAX_RANK];
} view;

bool tn_check_axis(tn_site site, const char *operation, tn_value x, int *axis) {
  tn_shape shape = tn_shape_of(x);
  if (!TN_GRAPH_OF(x)) return false;
  if (*axis < -shape.rank || *axis >= shape.rank)
    tn_reject(x.graph, site, "%s: %s has no axis %d", operation, TN_LABEL(x), *axis);
  if (*axis < 0) *axis += shape.rank;
  return tn_is_sound(x.graph);
}

bool tn_check_fixed_axis(tn_site site, const char *operation, tn_value x, int *axis) {
  if (tn_check_axis(site, operation, x, axis) && tn_shape_of(x).extent[*axis] < 0)
    tn_reject(x.graph, site, "%s needs an axis of fixed length, unlike the first of %s", operation, TN_LABEL(x));
  return tn_is_sound(x.graph);
}

static view whole(tn_value x) {
  view all = {.shape = tn_shape_of(x)};
  for (int axis = 0; axis < all.shape.rank; axis++) all.axes[axis] = (tn_view_axis){axis, 0, 1};
  return all;
}

static tn_value remember(tn_value made, tn_viewing viewing) {
  tn_graph *graph = made.graph;
  if (!tn_is_sound(graph)) return made;
  tn_viewing *all = tn_arena_grow(&graph->arena, graph->viewings, graph->viewing_count, sizeof *all);
  if (!all) return tn_handle(graph, tn_run_out_of_memory(graph));
  graph->viewings = all;
  all[graph->viewing_count] = viewing;
  made.view = ++graph->viewing_count;
  return made;
}

tn_value tn_look(tn_site site, tn_value x, tn_shape shape, const tn_view_axis *axes) {
  tn_viewing viewing = {x};
  for (int axis = 0; axis < tn_shape_of(x).rank; axis++) viewing.axes[axis] = axes[axis];
  return remember(
      tn_make(x.graph, (tn_node){TN_OP_VIEW, tn_type_of(x), shape, TN_OPERANDS(x.node), .data = (const uint64_t *)axes,
                                 .data_count = 3 * tn_shape_of(x).rank, .site = site}),
      viewing);
}

static tn_value look(tn_site site, tn_value x, const view *through) {
  return tn_look(site, x, through->shape, through->axes);
}

/* A run-time length stays where it is. */
tn_value tn_reshape_at(tn_site site, tn_value x, tn_shape shape) {
  if (!tn_check_shape(TN_GRAPH_OF(x), site, shape)) return tn_nothing(x.graph);
  tn_shape from = tn_shape_of(x);
  if (tn_cells(shape) != tn_cells(from) || (tn_has_any_length(shape) && shape.extent[0] != from.extent[0]))
    return tn_reject(x.graph, site, "cannot reshape %s to %s", TN_LABEL(x), tn_label_of(tn_type_of(x), shape).text);
  return remember(tn_make(x.graph, (tn_node){TN_OP_RESHAPE, tn_type_of(x), shape, TN_OPERANDS(x.node), .site = site}),
                  (tn_viewing){x, true});
}

tn_value tn_flatten_at(tn_site site, tn_value x) {
  tn_shape shape = tn_shape_of(x);
  if (shape.rank > 1 && !tn_check_fixed_shape(x.graph, site, shape)) return tn_nothing(x.graph);
  return tn_reshape(x, TN_SHAPE((int)tn_cells(shape)));
}

tn_value tn_broadcast_at(tn_site site, tn_value x, tn_shape shape) {
  tn_shape from = tn_shape_of(x), merged = shape;
  if (!TN_GRAPH_OF(x)) return tn_nothing(x.graph);
  if (tn_same_shape(from, shape)) return x;
  if (!tn_check_unstored_shape(x.graph, site, shape)) return tn_nothing(x.graph);
  if (!tn_merge_shapes(&merged, from) || !tn_same_shape(merged, shape))
    return tn_reject(x.graph, site, "cannot broadcast %s to %s", TN_LABEL(x), tn_label_of(tn_type_of(x), shape).text);
  view spread = {.shape = shape};
  for (int axis = 0; axis < from.rank; axis++)
    spread.axes[axis] = (tn_view_axis){from.extent[axis] == 1 ? -1 : shape.rank - from.rank + axis, 0, 1};
  return look(site, x, &spread);
}

tn_value tn_slice_at(tn_site site, tn_value x, int axis, int start, int length) {
  if (!tn_check_axis(site, "slice", x, &axis)) return tn_nothing(x.graph);
  if (!length || length < TN_BATCH || start < -TN_MAX_CELLS || start > TN_MAX_CELLS)
    return tn_reject(x.graph, site, "cannot slice %d entries from %d of %s", length, start, TN_LABEL(x));
  view part = whole(x);
  part.shape.extent[axis] = length;
  part.axes[axis].start = start;
  return look(site, x, &part);
}

tn_value tn_chip_at(tn_site site, tn_value x, int axis, int index) {
  if (!tn_check_axis(site, "chip", x, &axis)) return tn_nothing(x.graph);
  view part = whole(x);
  if (index < 0 || index >= (part.shape.extent[axis] < 0 ? TN_MAX_CELLS : part.shape.extent[axis]))
    return tn_reject(x.graph, site, "chip: axis %d of %s has no entry %d", axis, TN_LABEL(x), index);
  for (int later = axis + 1; later < part.shape.rank; later++) part.axes[later].from--;
  part.axes[axis] = (tn_view_axis){-1, index, 1};
  part.shape = tn_without_axis(part.shape, axis);
  return look(site, x, &part);
}

tn_value tn_flip_at(tn_site site, tn_value x, int axis) {
  if (!tn_check_fixed_axis(site, "flip", x, &axis)) return tn_nothing(x.graph);
  view mirror = whole(x);
  mirror.axes[axis] = (tn_view_axis){axis, mirror.shape.extent[axis] - 1, -1};
  return look(site, x, &mirror);
}

tn_value tn_transpose_at(tn_site site, tn_value x, int axis, int other) {
  if (!tn_check_fixed_axis(site, "transpose", x, &axis) || !tn_check_fixed_axis(site, "transpose", x, &other))
    return tn_nothing(x.graph);
  view turned = whole(x);
  turned.axes[axis].from = other;
  turned.axes[other].from = axis;
  turned.shape.extent[axis] = tn_shape_of(x).extent[other];
  turned.shape.extent[other] = tn_shape_of(x).extent[axis];
  return look(site, x, &turned);
}

tn_value tn_shift_at(tn_site site, tn_value x, tn_offset step) {
  int rows = -2;
  if (!tn_check_fixed_axis(site, "shift", x, &rows)) return tn_nothing(x.graph);
  view moved = whole(x);
  if (llabs(step.rows) >= moved.shape.extent[rows] || llabs(step.columns) >= moved.shape.extent[rows + 1])
    return tn_zeros_like(x);
  moved.axes[rows].start = -step.rows;
  moved.axes[rows + 1].start = -step.columns;
  return look(site, x, &moved);
}

tn_value tn_expand_at(tn_site site, tn_value x, int axis, int length) {
  if (!TN_GRAPH_OF(x)) return tn_nothing(x.graph);
  view wider = whole(x);
  int rank = wider.shape.rank++;
  if (axis < -rank - 1 || axis > rank || rank == TN_MAX_RANK)
    return tn_reject(x.graph, site, "cannot expand %s at axis %d", TN_LABEL(x), axis);
  if (axis < 0) axis += rank + 1;
  for (int later = rank; later > axis; later--) {
    wider.shape.extent[later] = wider.shape.extent[later - 1];
    wider.axes[later - 1].from = later;
  }
  wider.shape.extent[axis] = length;
  return look(site, x, &wider);
}

tn_value tn_along(tn_site site, tn_value row, tn_shape shape, int axis) {
  return tn_look(site, row, shape, &(tn_view_axis){axis, 0, 1});
}

tn_value tn_places(tn_graph *graph, tn_site site, tn_shape shape, int axis) {
  tn_shape row = TN_SHAPE(shape.extent[axis]);
  if (!tn_is_large(&(tn_node){.type = TN_I32, .shape = shape})) return tn_along(site, tn_iota(graph, row), shape, axis);
  return tn_along(site, tn_make(graph, (tn_node){TN_OP_IOTA, TN_I32, row, .site = site}), shape, axis);
}

tn_value tn_across_at(tn_site site, tn_value x) {
  if (!TN_GRAPH_OF(x)) return tn_nothing(x.graph);
  tn_value all = tn_expand(x, 0, TN_BATCH);
  if (!tn_node_of(x)->per_item) return all;
  return tn_make(x.graph, (tn_node){TN_OP_ACROSS, tn_type_of(x), tn_shape_of(all), TN_OPERANDS(x.node), .site = site});
}

tn_value tn_keep_at(tn_site site, tn_value x) {
  return tn_make(TN_GRAPH_OF(x),
                 (tn_node){TN_OP_KEEP, tn_type_of(x), tn_shape_of(x), TN_OPERANDS(x.node), .site = site});
}

/* Halving keeps the chain short, and the cells that lowering visits near n log n. */
static tn_value join(tn_graph *graph, tn_site site, int axis, const tn_value *parts, int count) {
  if (count == 1) return parts[0];
  tn_value a = join(graph, site, axis, parts, count / 2),
           b = join(graph, site, axis, parts + count / 2, count - count / 2);
  tn_shape shape = tn_shape_of(a), other = tn_shape_of(b);
  if (tn_type_of(a) != tn_type_of(b) || shape.rank != other.rank || other.extent[axis] < 0 ||
      !tn_same_shape(tn_without_axis(shape, axis), tn_without_axis(other, axis)))
    return tn_reject(graph, site, "cannot concat %s and %s along axis %d", TN_LABEL(a), TN_LABEL(b), axis);
  shape.extent[axis] += other.extent[axis];
  return tn_make(graph, (tn_node){TN_OP_CONCAT, tn_type_of(a), shape, TN_OPERANDS(a.node, b.node),
                                  TN_DATA((uint64_t)axis), .site = site});
}

tn_value tn_concat_at(tn_site site, int axis, const tn_value *parts, int count) {
  tn_graph *graph = tn_common_graph(site, parts, count);
  if (!graph || !tn_check_fixed_axis(site, "concat", parts[0], &axis)) return tn_nothing(graph);
  return join(graph, site, axis, parts, count);
}

tn_value tn_stack_at(tn_site site, const tn_value *parts, int count) {
  tn_graph *graph = tn_common_graph(site, parts, count);
  tn_shape shape = TN_SCALAR;
  for (int i = 0; i < count; i++)
    if (!tn_merge_shapes(&shape, tn_shape_of(parts[i])) || tn_shape_of(parts[i]).rank == TN_MAX_RANK)
      return tn_reject(graph, site, "cannot stack %s with %s", TN_LABEL(parts[0]), TN_LABEL(parts[i]));
  tn_value *layers = graph ? tn_scratch(graph, (size_t)count, sizeof *layers) : NULL;
  if (!layers) return tn_nothing(graph);
  tn_shape layer = {shape.rank + 1, {1}};
  for (int axis = 0; axis < shape.rank; axis++) layer.extent[axis + 1] = shape.extent[axis];
  for (int i = 0; i < count; i++) layers[i] = tn_broadcast(parts[i], layer);
  tn_value stack = tn_concat_at(site, 0, layers, count);
  free(layers);
  return stack;
}

bool tn_stays_inside(const tn_graph *graph, const tn_node *node, int axis) {
  tn_view_axis along = tn_view_axes(node)[axis];
  int64_t own = along.from < 0 ? 1 : node->shape.extent[along.from], last = along.start + along.step * (own - 1);
  int64_t extent = tn_operand(graph, node, 0)->shape.extent[axis];
  if (own < 0 || extent < 0) return own == extent && !along.start && along.step == 1;
  return along.start >= 0 && last >= 0 && along.start < extent && last < extent;
}

int64_t tn_source_cell(const tn_graph *graph, const tn_node *node, int64_t cell, int *which) {
  tn_shape shape = node->shape, source = tn_operand(graph, node, 0)->shape;
  *which = 0;
  if (node->op == TN_OP_RESHAPE) return cell;
  if (node->op == TN_OP_CONCAT) {
    int axis = (int)node->data[0];
    int64_t both = tn_span(shape, axis, shape.rank), first = tn_span(source, axis, shape.rank), within = cell % both;
    *which = within >= first;
    return *which ? cell / both * (both - first) + within - first : cell / both * first + within;
  }
  int coordinates[TN_MAX_RANK];
  for (int axis = shape.rank - 1, rest = (int)cell; axis >= 0; axis--) {
    coordinates[axis] = rest % shape.extent[axis];
    rest /= shape.extent[axis];
  }
  int64_t shown = 0;
  for (int axis = 0; axis < source.rank; axis++) {
    tn_view_axis along = tn_view_axes(node)[axis];
    int64_t at = along.start + (along.from < 0 ? 0 : along.step * coordinates[along.from]);
    if (at < 0 || at >= source.extent[axis]) return -1;
    shown = shown * source.extent[axis] + at;
  }
  return shown;
}

/* Whether a node shows each cell of its operand exactly once. */
static bool only_rearranges(const tn_graph *graph, const tn_node *node) {
  if (node->op != TN_OP_VIEW) return node->op == TN_OP_RESHAPE;
  tn_shape source = tn_operand(graph, node, 0)->shape;
  for (int axis = 0; axis < source.rank; axis++) {
    tn_view_axis along = tn_view_axes(node)[axis];
    int extent = along.from < 0 ? 1 : node->shape.extent[along.from];
    if (extent != source.extent[axis] || along.start != (along.step < 0 ? extent - 1 : 0)) return false;
  }
  return tn_cells(source) == tn_cells(node->shape);
}

tn_value tn_unviewed(tn_value x) {
  while (tn_is_sound(x.graph) && x.node > 0 && only_rearranges(x.graph, tn_node_of(x)))
    x = tn_handle(x.graph, tn_node_of(x)->operands[0]);
  return x;
}

tn_value tn_view_like_at(tn_site site, tn_value other, tn_value x) {
  if (!TN_GRAPH_OF(other) || !TN_GRAPH_OF(x)) return tn_nothing(other.graph);
  tn_node node = *tn_node_of(x);
  if (!only_rearranges(x.graph, &node))
    return tn_same_shape(tn_shape_of(other), node.shape)
               ? other
               : tn_reject(other.graph, site, "cannot view %s like %s", TN_LABEL(other), TN_LABEL(x));
  other = tn_view_like(other, tn_handle(x.graph, node.operands[0]));
  return tn_make(other.graph, (tn_node){node.op, tn_type_of(other), node.shape, TN_OPERANDS(other.node),
                                        .data = node.data, .data_count = node.data_count, .site = site});
}
