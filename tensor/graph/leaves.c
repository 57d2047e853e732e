/* Where values enter and leave a graph: literals, constants and ports. */
#include "tensor/graph/build.h"
#include "tensor/graph/rows.h"
#include "tensor/interpret/evaluate.h"

#include <stdlib.h>
#include <string.h>

tn_value tn_itself(tn_value x) { return x; }
tn_value tn_integer(int64_t number) { return (tn_value){.node = TN_INTEGER_LITERAL, .literal = (uint64_t)number}; }
tn_value tn_real(double number) { return (tn_value){.node = TN_REAL_LITERAL, .literal = tn_float_bits((float)number)}; }

static bool check_type(tn_graph *graph, tn_site site, tn_type type) {
  if ((unsigned)type > TN_F32) tn_reject(graph, site, "%d is not a tn_type", (int)type);
  return tn_is_sound(graph);
}

tn_value tn_settle(tn_graph *graph, tn_site site, tn_value x, tn_type type) {
  if (!tn_is_literal(x)) return x;
  tn_type from = x.node == TN_REAL_LITERAL ? TN_F32 : TN_I64;
  uint64_t cell = tn_cast_cell(x.literal, from, type);
  if (from == TN_F32 && type != TN_F32)
    return tn_reject(graph, site, "the float %g is used as %s", tn_bits_float(x.literal),
                     tn_label_of(type, TN_SCALAR).text);
  if (type != TN_F32 && tn_cast_cell(cell, type, TN_I64) != x.literal)
    return tn_reject(graph, site, "%lld does not fit in %s", (long long)x.literal, tn_label_of(type, TN_SCALAR).text);
  return tn_make(graph, (tn_node){TN_OP_CONSTANT, type, TN_SCALAR, TN_DATA(cell), .site = site});
}

tn_value tn_from_cells(tn_graph *graph, tn_site site, tn_type type, tn_shape shape, const uint64_t *cells) {
  int count = (int)tn_cells(shape), same = 1;
  while (same < count && cells[same] == cells[0]) same++;
  return tn_make(graph, (tn_node){TN_OP_CONSTANT, type, shape, .data = cells, .data_count = same == count ? 1 : count,
                                  .site = site});
}

/* With no data, each cell holds its own index. */
static tn_value tabulate(tn_graph *graph, tn_site site, tn_type type, tn_shape shape, const void *data) {
  if (!check_type(graph, site, type) || !tn_check_fixed_shape(graph, site, shape)) return tn_nothing(graph);
  int64_t count = tn_cells(shape);
  uint64_t *cells = tn_scratch(graph, (size_t)count, sizeof *cells);
  if (!cells) return tn_nothing(graph);
  for (int64_t cell = 0; cell < count; cell++) cells[cell] = data ? tn_read_cell(data, type, cell) : (uint64_t)cell;
  tn_value constant = tn_from_cells(graph, site, type, shape, cells);
  free(cells);
  return constant;
}

tn_value tn_constant_at(tn_site site, tn_graph *graph, tn_type type, tn_shape shape, const void *data) {
  return data ? tabulate(graph, site, type, shape, data) : tn_reject(graph, site, "a constant's data is NULL");
}

/* Rules make planes of bools from this, which must fold into constants. */
tn_value tn_iota_at(tn_site site, tn_graph *graph, tn_shape shape) {
  if (!tn_check_shape(graph, site, shape)) return tn_nothing(graph);
  if (!tn_is_large(&(tn_node){.type = TN_BOOL, .shape = shape})) return tabulate(graph, site, TN_I32, shape, NULL);
  return tn_counting(graph, site, shape);
}

tn_value tn_counting(tn_graph *graph, tn_site site, tn_shape shape) {
  if (!tn_is_large(&(tn_node){.type = TN_I32, .shape = shape})) return tabulate(graph, site, TN_I32, shape, NULL);
  return tn_make(graph, (tn_node){TN_OP_IOTA, TN_I32, shape, .site = site});
}

tn_value tn_length_at(tn_site site, tn_graph *graph, int extent) {
  if (!tn_check_shape(graph, site, TN_SHAPE(extent))) return tn_nothing(graph);
  if (extent > 0) return tn_number(graph, TN_I32, extent);
  return tn_make(graph, (tn_node){TN_OP_LENGTH, TN_I32, TN_DATA((uint64_t)extent), .site = site});
}

tn_value tn_full_at(tn_site site, tn_graph *graph, tn_type type, tn_shape shape, tn_value number) {
  if (!check_type(graph, site, type)) return tn_nothing(graph);
  return tn_broadcast(tn_cast(tn_settle(graph, site, number, type), type), shape);
}

tn_value tn_zeros_like_at(tn_site site, tn_value x) { return tn_full(x.graph, tn_type_of(x), tn_shape_of(x), 0); }

static bool check_port(tn_graph *graph, tn_site site, int port) {
  if (port < 0 || port >= TN_MAX_PORTS) tn_reject(graph, site, "port %d is not from 0 to %d", port, TN_MAX_PORTS - 1);
  return tn_is_sound(graph);
}

/* Why a layout cannot hold such a value, or NULL. */
static const char *misfit(tn_op op, tn_layout layout, tn_type type, tn_shape shape) {
  if (tn_has_any_length(shape) && layout != TN_SHARED) return "only TN_SHARED may have a run-time length";
  switch (layout) {
  case TN_ROWS:
  case TN_SHARED: return NULL;
  case TN_PACKED: return type == TN_BOOL ? NULL : "TN_PACKED holds bools";
  case TN_TILES: return type == TN_U64 ? NULL : "TN_TILES holds u64";
  case TN_UNIFORM: return op == TN_OP_INPUT && !shape.rank ? NULL : "TN_UNIFORM is for scalar inputs";
  case TN_TOTAL:
  case TN_LEAST: return op == TN_OP_OUTPUT && type == TN_U64 ? NULL : "TN_TOTAL and TN_LEAST are for u64 outputs";
  }
  return "that is not a tn_layout";
}

static tn_value add_port(tn_graph *graph, tn_node node) {
  int port = tn_port_of(&node);
  if (!check_type(graph, node.site, node.type) || !check_port(graph, node.site, port)) return tn_nothing(graph);
  const char *why = misfit(node.op, tn_layout_of(&node), node.type, node.shape);
  if (why)
    return tn_reject(graph, node.site, "port %d cannot be %s: %s", port, tn_label_of(node.type, node.shape).text, why);
  if (node.op == TN_OP_OUTPUT && graph->depth) return tn_reject(graph, node.site, "an output cannot be inside a loop");
  if (node.op == TN_OP_OUTPUT && tn_layout_of(&node) == TN_SHARED &&
      (tn_operand(graph, &node, 0)->per_item || tn_operand(graph, &node, node.operand_count - 1)->per_item))
    return tn_reject(graph, node.site, "port %d is TN_SHARED, but its value differs by item; use TN_ROWS or tn_across",
                     port);
  tn_value made = tn_make(graph, node);
  int taken = graph->ports[port], replaced = tn_is_update(&node) ? node.operands[1] : 0;
  if (taken && taken != made.node && taken != replaced)
    return tn_reject(graph, node.site, "port %d is used twice", port);
  graph->ports[port] = made.node;
  return made;
}

tn_value tn_input_at(tn_site site, tn_graph *graph, int port, tn_layout layout, tn_type type, tn_shape shape) {
  return add_port(graph, (tn_node){TN_OP_INPUT, type, shape, TN_DATA((uint64_t)port, layout), .site = site});
}

void tn_output_at(tn_site site, int port, tn_layout layout, tn_value value) {
  add_port(TN_GRAPH_OF(value), (tn_node){TN_OP_OUTPUT, tn_type_of(value), tn_shape_of(value), TN_OPERANDS(value.node),
                                         TN_DATA((uint64_t)port, layout), .site = site});
}

/* Taken from the shortest up, each stride must clear all that the shorter ones span. */
static bool overlaps_itself(tn_shape shape, const int64_t *strides) {
  for (int axis = 0; axis < shape.rank; axis++) {
    int64_t span = 0;
    for (int other = 0; other < shape.rank; other++)
      if (other != axis && llabs(strides[other]) <= llabs(strides[axis]))
        span += llabs(strides[other]) * ((shape.extent[other] < 0 ? INT32_MAX : shape.extent[other]) - 1);
    if (shape.extent[axis] != 1 && llabs(strides[axis]) <= span) return true;
  }
  return false;
}

static tn_value add_strided_port(tn_graph *graph, tn_node node, int port, const int64_t *strides) {
  if (!tn_check_shape(graph, node.site, node.shape)) return tn_nothing(graph);
  if (!strides) return tn_reject(graph, node.site, "the strides of port %d are NULL", port);
  uint64_t data[2 + TN_MAX_RANK] = {(uint64_t)port, TN_SHARED};
  int64_t span = 0;
  bool contiguous = true;
  for (int axis = 0; axis < node.shape.rank; axis++) {
    bool single = node.shape.extent[axis] == 1;
    int64_t stride = single ? 0 : strides[axis];
    if (stride < -INT32_MAX || stride > INT32_MAX) span = INT32_MAX;
    else span += llabs(stride) * (node.shape.extent[axis] < 0 ? 1 : node.shape.extent[axis] - 1);
    contiguous &= single || stride == tn_span(node.shape, axis + 1, node.shape.rank);
    data[2 + axis] = (uint64_t)stride;
  }
  if (span >= INT32_MAX)
    return tn_reject(graph, node.site, "the strides of port %d span over %d cells", port, INT32_MAX);
  if (node.op == TN_OP_OUTPUT && overlaps_itself(node.shape, (const int64_t *)data + 2))
    return tn_reject(graph, node.site, "the strides of port %d would make its cells overlap", port);
  node.data = data;
  node.data_count = contiguous ? 2 : 2 + node.shape.rank;
  return add_port(graph, node);
}

tn_value tn_strided_input_at(tn_site site, tn_graph *graph, int port, tn_type type, tn_shape shape,
                             const int64_t *strides) {
  return add_strided_port(graph, (tn_node){TN_OP_INPUT, type, shape, .site = site}, port, strides);
}

void tn_strided_output_at(tn_site site, int port, tn_value value, const int64_t *strides) {
  add_strided_port(
      TN_GRAPH_OF(value),
      (tn_node){TN_OP_OUTPUT, tn_type_of(value), tn_shape_of(value), TN_OPERANDS(value.node), .site = site}, port,
      strides);
}

void tn_output_ragged_at(tn_site site, int port, tn_ragged rows) {
  if (!tn_check_ragged(site, "output_ragged", rows)) return;
  add_port(rows.values.graph,
           (tn_node){TN_OP_OUTPUT, tn_type_of(rows.values), tn_shape_of(rows.values),
                     TN_OPERANDS(rows.values.node, rows.ends.node), TN_DATA((uint64_t)port, TN_SHARED), .site = site});
}

void tn_output_levels_at(tn_site site, int port, tn_value planes, tn_value levels) {
  tn_graph *graph = TN_GRAPH_OF(planes, levels);
  tn_shape shape = tn_shape_of(planes);
  if (tn_type_of(planes) != TN_BOOL || !shape.rank || tn_type_of(levels) != TN_F32 ||
      !tn_same_shape(tn_shape_of(levels), TN_SHAPE(shape.extent[0])))
    tn_reject(graph, site, "levels are an f32 for each plane of some bools, not %s for %s", TN_LABEL(levels),
              TN_LABEL(planes));
  add_port(graph, (tn_node){TN_OP_OUTPUT, TN_BOOL, shape, TN_OPERANDS(planes.node, levels.node),
                            TN_DATA((uint64_t)port, TN_ROWS), .site = site});
}

void tn_update_at(tn_site site, tn_value input, tn_value value) {
  tn_graph *graph = TN_GRAPH_OF(input, value);
  if (!graph) return;
  const tn_node *port = tn_node_of(input);
  if (port->op != TN_OP_INPUT || tn_layout_of(port) != TN_TILES)
    tn_reject(graph, site, "update needs a TN_TILES input");
  else if (port->type != tn_type_of(value) || !tn_same_shape(port->shape, tn_shape_of(value)))
    tn_reject(graph, site, "cannot update %s with %s", TN_LABEL(input), TN_LABEL(value));
  else
    add_port(graph, (tn_node){TN_OP_OUTPUT, port->type, port->shape, TN_OPERANDS(value.node, input.node),
                              TN_DATA(port->data[0], TN_TILES), .site = site});
}

tn_value tn_bound_at(tn_site site, tn_graph *graph, int port) {
  if (!check_port(graph, site, port)) return tn_nothing(graph);
  return tn_make(graph, (tn_node){TN_OP_BOUND, TN_BOOL, TN_DATA((uint64_t)port), .site = site});
}

tn_value tn_item_at(tn_site site, tn_graph *graph) {
  return tn_make(graph, (tn_node){TN_OP_ITEM, TN_U64, .site = site});
}
