/* Where values enter and leave a graph: literals, constants and ports. */
#include "tensor/graph/build.h"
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
  return tn_from_cells(graph, site, type, TN_SCALAR, &cell);
}

tn_value tn_from_cells(tn_graph *graph, tn_site site, tn_type type, tn_shape shape, const uint64_t *cells) {
  int count = (int)tn_cells(shape), same = 1;
  while (same < count && cells[same] == cells[0]) same++;
  return tn_make(graph, (tn_node){TN_OP_CONSTANT, type, shape, .data = cells, .data_count = same == count ? 1 : count,
                                  .site = site});
}

/* With no data, each cell holds its own index. */
static tn_value tabulate(tn_graph *graph, tn_site site, tn_type type, tn_shape shape, const void *data) {
  if (!check_type(graph, site, type) || !tn_check_shape(graph, site, shape)) return tn_nothing(graph);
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

tn_value tn_iota_at(tn_site site, tn_graph *graph, tn_shape shape) {
  return tabulate(graph, site, TN_I32, shape, NULL);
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
  if (tn_has_any_length(shape) && layout != TN_SHARED) return "only a TN_SHARED input may have the length TN_ANY";
  switch (layout) {
  case TN_ROWS: return NULL;
  case TN_PACKED: return type == TN_BOOL ? NULL : "TN_PACKED holds bools";
  case TN_TILES: return type == TN_U64 ? NULL : "TN_TILES holds u64";
  case TN_SHARED: return op == TN_OP_INPUT ? NULL : "TN_SHARED is for inputs";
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
