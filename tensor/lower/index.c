/* Run-time indices into a tensor of an item kernel: variable shifts for bits, selections for a few numbers, and loads
 * for arrays and tables. */
#include "tensor/lower/items.h"

enum { LONGEST_SELECTED_TABLE = 4 };

/* A shift by more than a word yields zero, so the words that do not hold the index drop out unaided. */
static tn_lane place_in_word(tn_lowering *l, tn_lane index, int start) { return BY(SUB, index, (uint64_t)start); }

void tn_lower_one_hot(tn_lowering *l, const tn_node *node, tn_cell *cells) {
  tn_lane index = tn_scalar_of(l, node->operands[0]), one = WORD(1);
  for (int start = 0, count = tn_count(node); start < count; start += 64)
    tn_spread_word(l, OP(SHL, one, place_in_word(l, index, start)), cells + start,
                   count - start < 64 ? count - start : 64);
}

static tn_cell take_bit(tn_lowering *l, const tn_cell *from, int count, tn_lane index) {
  tn_lane bits = WORD(0);
  for (int start = 0; start < count; start += 64) {
    tn_lane word = tn_gather_word(l, from + start, count - start < 64 ? count - start : 64);
    bits = OP(OR, bits, OP(SHR, word, place_in_word(l, index, start)));
  }
  return (tn_cell){bits, 0};
}

static tn_parts row_parts(const tn_node *node) {
  tn_shape row = {node->shape.rank - 1, {0}};
  for (int axis = 0; axis < row.rank; axis++) row.extent[axis] = node->shape.extent[axis + 1];
  return tn_parts_of(node->type, row);
}

static void take_row(tn_lowering *l, const tn_node *source, const tn_cell *from, tn_lane index, tn_cell *cells) {
  int rows = source->shape.extent[0], width = tn_count(source) / rows;
  tn_parts parts = row_parts(source);
  if (tn_code_is_constant(l->code, index) && l->code->at[index].number < (uint64_t)rows) {
    for (int cell = 0; cell < width; cell++)
      cells[cell] = from[l->code->at[index].number * (uint64_t)width + (uint64_t)cell];
  } else if (source->type == TN_BOOL && width == 1) {
    *cells = take_bit(l, from, rows, index);
  } else {
    for (int part = 0; part < parts.count; part++) {
      /* Where the index cannot be out of range, row 0 needs no test. */
      bool inside = l->code->at[index].most < (uint64_t)rows;
      tn_lane value = inside ? tn_get_part(l, parts, from, part) : WORD(0);
      for (ptrdiff_t row = inside; row < rows; row++) {
        tn_lane here = BY(EQ, index, (uint64_t)row);
        value = SELECT(here, tn_get_part(l, parts, from + row * width, part), value);
      }
      tn_set_part(l, parts, cells, part, value);
    }
  }
}

void tn_lower_take(tn_lowering *l, const tn_node *node, tn_cell *cells) {
  const tn_node *source = tn_operand(l->graph, node, 0);
  const tn_cell *indices = tn_cells_of(l, node->operands[1]);
  const tn_item_array *array = l->values[node->operands[0]].array;
  int count = tn_count(tn_operand(l->graph, node, 1)), width = tn_count(node) / count;
  if (source->op == TN_OP_CONSTANT && source->type != TN_BOOL &&
      (tn_is_large(source) || source->shape.extent[0] > LONGEST_SELECTED_TABLE))
    array = tn_table_array(l, source);
  const tn_cell *from = array ? NULL : tn_cells_of(l, node->operands[0]);
  tn_columns columns = array ? (tn_columns){} : tn_find_columns(l, node->operands[0]);
  for (int i = 0; i < count; i++, cells += width) {
    if (!array) {
      if (columns.count) *cells = tn_columns_take(l, columns, indices[i].value);
      else take_row(l, source, from, indices[i].value, cells);
      continue;
    }
    tn_lane inside = OP(LT, indices[i].value, tn_lower_length(l->code, source));
    tn_lane first = BY(MUL, indices[i].value, (uint64_t)width);
    for (int cell = 0; cell < width; cell++)
      cells[cell] = (tn_cell){tn_array_load(l, array, BY(ADD, first, (uint64_t)cell), inside), TN_WHOLE};
  }
}

static void put_bit(tn_lowering *l, const tn_cell *from, int count, tn_lane index, tn_lane value, tn_cell *cells) {
  tn_lane one = WORD(1);
  for (int start = 0; start < count; start += 64) {
    int here = count - start < 64 ? count - start : 64;
    tn_lane word = tn_gather_word(l, from + start, here), bit = OP(SHL, one, place_in_word(l, index, start)),
            set = OP(OR, word, bit);
    tn_spread_word(l, SELECT(value, set, OP(WITHOUT, word, bit)), cells + start, here);
  }
}

void tn_lower_put(tn_lowering *l, const tn_node *node, tn_cell *cells) {
  const tn_cell *from = tn_cells_of(l, node->operands[0]), *value = tn_cells_of(l, node->operands[2]);
  tn_lane index = tn_scalar_of(l, node->operands[1]);
  int rows = node->shape.extent[0], width = tn_count(node) / rows;
  if (node->type == TN_BOOL && width == 1) {
    put_bit(l, from, rows, index, tn_cell_value(l, *value), cells);
    return;
  }
  tn_parts parts = row_parts(node);
  for (ptrdiff_t row = 0; row < rows; row++)
    for (int part = 0; part < parts.count; part++) {
      tn_lane here = BY(EQ, index, (uint64_t)row), old = tn_get_part(l, parts, from + row * width, part);
      tn_set_part(l, parts, cells + row * width, part, SELECT(here, tn_get_part(l, parts, value, part), old));
    }
}
