/* Per-item arrays in memory. An update yields a new value, which takes over the memory of the old one if that is never
 * used again. Stores touch the active lanes only, so a skipped or finished item keeps its old contents. */
#include "tensor/lower/items.h"

enum { MAX_LOCAL_WORDS = 1 << 14 }; /* a megabyte of stack, at most */

const tn_item_array *tn_local_array(tn_lowering *l, const tn_node *like, int64_t words) {
  l->local_words += words;
  if (l->local_words > MAX_LOCAL_WORDS)
    tn_arena_escape(l->code->arena, TN_INVALID, like->site, "a kernel's own arrays hold at most %d numbers an item",
                    MAX_LOCAL_WORDS);
  tn_item_array *array = NEW(tn_item_array, 1);
  int memory = tn_code_memory(l->code, (tn_memory){TN_MEMORY_LOCAL, .count = words});
  *array = (tn_item_array){{memory, 8, .stride = 8}, (uint64_t)l->code->lanes, like->type, true};
  return array;
}

const tn_item_array *tn_table_array(tn_lowering *l, const tn_node *constant) {
  tn_item_array *array = NEW(tn_item_array, 1);
  *array = (tn_item_array){{tn_lower_table(l->code, constant), tn_type_bytes(constant->type)},
                           !tn_is_splat(constant),
                           constant->type,
                           false};
  return array;
}

/* Cells at fixed distances from one place share its index. */
static tn_address locate(tn_lowering *l, const tn_item_array *array, tn_lane index, tn_lane mask) {
  tn_address address = array->first;
  tn_instruction sum = l->code->at[index], first = l->code->at[sum.operands[0]], further = l->code->at[sum.operands[1]];
  if (sum.op == TN_LANE_ADD && sum.varying && further.op == TN_LANE_CONSTANT &&
      (first.most | further.number) <= UINT16_MAX) {
    address.offset =
        BY(ADD, address.offset ? address.offset : WORD(0), further.number * array->step * (uint64_t)address.size);
    index = sum.operands[0];
  }
  address.index = BY(MUL, index, array->step);
  if (mask) address.mask = address.mask ? OP(AND, address.mask, mask) : mask;
  return address;
}

tn_lane tn_array_load(tn_lowering *l, const tn_item_array *array, tn_lane index, tn_lane mask) {
  return BY(AND, tn_code_load(l->code, locate(l, array, index, mask)), tn_type_mask(array->type));
}

void tn_array_store(tn_lowering *l, const tn_item_array *array, tn_lane index, tn_lane mask, tn_lane value) {
  /* Writable memory is padded to whole tiles, so the lanes that hold no item need not be left out. */
  tn_code_store(l->code, locate(l, array, index, array->writable && mask == l->valid ? 0 : mask), value);
}

static void copy_array(tn_lowering *l, const tn_item_array *to, const tn_node *node, tn_lowered from, tn_lane mask) {
  if (from.array == to) return;
  if (from.cells && !tn_is_splat(node)) {
    for (int cell = 0; cell < tn_count(node); cell++)
      tn_array_store(l, to, WORD((uint64_t)cell), mask, tn_lower_stored(l->code, node->type, from.cells[cell].value));
    return;
  }
  if (!from.array && !tn_is_splat(node)) from.array = tn_table_array(l, node);
  tn_lane zero = WORD(0), index = tn_code_for(l->code, zero, WORD((uint64_t)tn_count(node)), 1);
  tn_lane value = from.array ? tn_array_load(l, from.array, index, 0) : WORD(node->data[0]);
  tn_array_store(l, to, index, mask, tn_lower_stored(l->code, node->type, value));
  tn_code_close(l->code);
}

void tn_array_assign(tn_lowering *l, const tn_item_array *to, int id, tn_lane mask) {
  copy_array(l, to, tn_node_at(l, id), l->values[id], mask);
}

static const tn_item_array *duplicate(tn_lowering *l, int id) {
  const tn_node *node = tn_node_at(l, id);
  const tn_item_array *copy = tn_local_array(l, node, tn_count(node));
  l->code->array_copies += l->values[id].array && l->values[id].array->writable;
  tn_array_assign(l, copy, id, 0);
  return copy;
}

void tn_arrays_assign(tn_lowering *l, const tn_item_array *const *to, const int *ids, int count, tn_lane mask) {
  tn_lowered *sources = NEW(tn_lowered, count);
  for (int i = 0; i < count; i++) {
    sources[i] = l->values[ids[i]];
    for (int earlier = 0; earlier < i; earlier++)
      if (to[earlier] && to[earlier] == sources[i].array) sources[i].array = duplicate(l, ids[i]);
  }
  for (int i = 0; i < count; i++)
    if (to[i]) copy_array(l, to[i], tn_node_at(l, ids[i]), sources[i], mask);
}

const tn_item_array *tn_array_claim(tn_lowering *l, int id, int deadline) {
  const tn_item_array *own = l->values[id].array;
  return own && own->writable && l->places[id].last_use <= deadline ? own : duplicate(l, id);
}

const tn_item_array *tn_array_put(tn_lowering *l, int id) {
  const tn_node *node = tn_node_at(l, id);
  const tn_cell *values = tn_cells_of(l, node->operands[2]);
  tn_lane row = tn_scalar_of(l, node->operands[1]);
  const tn_item_array *array = tn_array_claim(l, node->operands[0], l->places[id].begin);
  int rows = node->shape.extent[0], width = tn_count(node) / rows;
  tn_lane mask = OP(AND, l->active, BY(LT, row, (uint64_t)rows)), first = BY(MUL, row, (uint64_t)width);
  for (int cell = 0; cell < width; cell++)
    tn_array_store(l, array, BY(ADD, first, (uint64_t)cell), mask, values[cell].value);
  return array;
}
