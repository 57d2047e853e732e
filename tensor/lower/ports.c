/* Reads an item kernel's inputs and writes its outputs, in each layout. */
#include "tensor/interpret/evaluate.h"
#include "tensor/lower/items.h"

#include <simul/runtime.h>

/* Tiles are always there and padded, so they need no mask. Rows end with the batch, and an input's may be absent. */
static tn_item_array *port_array(tn_lowering *l, const tn_node *port) {
  tn_layout layout = tn_layout_of(port);
  tn_lane first = tn_code_given(l->code, TN_LANE_FIRST, 0);
  tn_item_array *array = NEW(tn_item_array, 1);
  uint64_t bytes = tn_item_bytes(port), tile = (uint64_t)l->machine->tile;
  *array = (tn_item_array){{.memory = tn_code_port(l->code, tn_port_of(port))}, 1, port->type, false};
  if (port->type == TN_BOOL) array->type = layout == TN_PACKED ? TN_U64 : TN_U8;
  array->first.size = tn_type_bytes(array->type);
  if (layout == TN_TILES) {
    tn_lane within = BY(MUL, BY(AND, first, tile - 1), 8);
    array->first.offset = OP(ADD, within, BY(MUL, BY(AND, first, ~(tile - 1)), bytes));
    array->first.stride = 8;
    array->step = tile;
    l->code->memories[array->first.memory].tile_bytes = tile * bytes;
    array->writable = tn_node_at(l, l->graph->ports[tn_port_of(port)])->op == TN_OP_OUTPUT;
  } else if (layout != TN_SHARED) {
    array->first.offset = BY(MUL, first, bytes);
    array->first.stride = bytes;
    array->first.mask =
        port->op == TN_OP_INPUT ? OP(AND, l->valid, tn_code_given(l->code, TN_LANE_BOUND, tn_port_of(port))) : l->valid;
  }
  return array;
}

tn_lowered tn_lower_input(tn_lowering *l, const tn_node *node) {
  const tn_item_array *array = tn_layout_of(node) == TN_UNIFORM ? NULL : port_array(l, node);
  if (tn_is_array(node) || tn_is_large(node)) return (tn_lowered){.array = node->type == TN_BOOL ? NULL : array};
  int count = tn_count(node), step = tn_layout_of(node) == TN_PACKED ? 64 : 1;
  tn_cell *cells = NEW(tn_cell, count);
  for (int cell = 0; cell < count; cell += step) {
    tn_lane bits = array ? tn_array_load(l, array, WORD((uint64_t)(cell / step)), 0) : 0;
    if (step == 64) tn_spread_word(l, bits, cells + cell, count - cell < 64 ? count - cell : 64);
    else
      cells[cell] =
          (tn_cell){array ? tn_lower_loaded(l->code, node->type, bits) : tn_lower_uniform(l->code, node), TN_WHOLE};
  }
  return (tn_lowered){.cells = cells};
}

/* Neighbouring cells are joined into the widest stores that stay aligned, so that a short row is one vector. A GPU
 * would fault on those, unless the caller had aligned the whole buffer as well. */
static void write_numbers(tn_lowering *l, const tn_node *node, const tn_cell *cells) {
  tn_address address = port_array(l, node)->first;
  int count = tn_count(node), size = address.size;
  int joined = !l->code->vectors ? 1 : (count & -count) < 8 / size ? count & -count : 8 / size;
  for (int cell = 0; cell < count; cell += joined) {
    tn_lane word = WORD(0);
    for (int i = 0; i < joined; i++)
      word = OP(OR, word,
                BY(SHL_BY, tn_lower_stored(l->code, node->type, tn_cell_value(l, cells[cell + i])),
                   (uint64_t)(8 * size * i)));
    address.size = joined * size;
    tn_code_store(l->code, address, word);
    address.offset = BY(ADD, address.offset, (uint64_t)address.size);
  }
}

/* Lists, after an output's words, the levels that are not simply one. Returns how many. */
static int list_levels(tn_lowering *l, const tn_node *node, tn_lane *entries) {
  int count = 0;
  const tn_cell *levels = node->operand_count == 2 ? tn_cells_of(l, node->operands[1]) : NULL;
  for (uint64_t plane = 0; levels && plane < (uint64_t)node->shape.extent[0]; plane++)
    if (!tn_code_is(l->code, levels[plane].value, tn_float_bits(1)))
      entries[count++] = BY(OR, tn_lower_stored(l->code, TN_F32, levels[plane].value), plane << 32);
  return count;
}

/* The prelude turns the packed words into the format asked for, while they are in the cache. It can also move the first
 * axis last, so a row that was made in that way is handed over as it was before. */
static void write_bools(tn_lowering *l, const tn_node *node) {
  int count = tn_count(node), port = tn_port_of(node), used = 0;
  tn_columns columns = node->operand_count == 1 ? tn_find_columns(l, node->operands[0]) : (tn_columns){};
  const tn_cell *cells = columns.count ? columns.cells : tn_cells_of(l, node->operands[0]);
  tn_lane *entries = NEW(tn_lane, count + node->shape.extent[0]);
  for (int start = 0; start < count; start += 64)
    entries[used++] = tn_gather_word(l, cells + start, count - start < 64 ? count - start : 64);
  int levels = list_levels(l, node, entries + used);
  const tn_item_array *words = tn_local_array(l, node, used + levels);
  for (int i = 0; i < used + levels; i++) tn_array_store(l, words, WORD((uint64_t)i), 0, entries[i]);

  tn_lane format = tn_layout_of(node) == TN_PACKED ? WORD(TN_AS_BITS) : tn_code_given(l->code, TN_LANE_ARGUMENT, port);
  tn_instruction write = {TN_LANE_WRITE_BITS, .number = (uint64_t)levels, .varying = true,
                          .memory = words->first.memory};
  write.operands[0] = columns.count ? BY(OR, format, TN_CHANNELS_LAST) : format;
  write.operands[1] = WORD((uint64_t)(columns.count ? columns.count : node->shape.extent[0]));
  write.operands[2] = WORD((uint64_t)count);
  write.operands[3] = WORD((uint64_t)port);
  tn_code_add(l->code, write);
}

/* The least value is most often none at all, so that case is skipped. */
static void write_totals(tn_lowering *l, const tn_node *node, const tn_cell *cells) {
  bool least = tn_layout_of(node) == TN_LEAST;
  for (int cell = 0; cell < tn_count(node); cell++) {
    if (least) tn_code_region(l->code, tn_code_any(l->code, BY(NE, cells[cell].value, UINT64_MAX)));
    tn_lane value = SELECT(l->valid, cells[cell].value, WORD(least ? UINT64_MAX : 0));
    tn_code_add(l->code, (tn_instruction){least ? TN_LANE_LEAST : TN_LANE_TOTAL,
                                          {value},
                                          (uint64_t)cell,
                                          .varying = true,
                                          .memory = tn_code_port(l->code, tn_port_of(node))});
    if (least) tn_code_close(l->code);
  }
}

void tn_lower_output(tn_lowering *l, int id) {
  const tn_node *node = tn_node_at(l, id);
  int value = node->operands[0];
  tn_layout layout = tn_layout_of(node);
  if (tn_is_update(node)) return;
  tn_code_region(l->code, tn_code_given(l->code, TN_LANE_BOUND, tn_port_of(node)));
  tn_lower_scope(l, id, 0, id);
  if (layout == TN_TOTAL || layout == TN_LEAST) write_totals(l, node, tn_cells_of(l, value));
  else if (layout == TN_TILES || (tn_is_array(node) && !l->values[value].cells))
    tn_array_assign(l, port_array(l, node), value, 0);
  else if (node->type == TN_BOOL && node->shape.rank) write_bools(l, node);
  else write_numbers(l, node, tn_cells_of(l, value));
  tn_code_close(l->code);
}

void tn_lower_updates(tn_lowering *l) {
  int outputs[TN_MAX_PORTS], values[TN_MAX_PORTS], count = 0;
  const tn_item_array *arrays[TN_MAX_PORTS];
  for (int i = 0, all = tn_list_outputs(l->graph, outputs); i < all; i++) {
    const tn_node *node = tn_node_at(l, outputs[i]);
    if (!tn_is_update(node) || node->operands[0] == node->operands[1]) continue;
    const tn_item_array *array = l->values[node->operands[1]].array;
    arrays[count] = array ? array : port_array(l, node);
    values[count++] = node->operands[0];
  }
  tn_arrays_assign(l, arrays, values, count, 0);
}
