/* Cell-by-cell operations in an item kernel: 64 bools at a time where they are bits, else one cell at a time. */
#include "tensor/lower/items.h"

static bool all_masks(const tn_cell *cells, int count) {
  for (int cell = 0; cell < count; cell++)
    if (cells[cell].bit != TN_WHOLE) return false;
  return true;
}

static bool all_alike(const tn_cell *cells, int count) {
  for (int cell = 1; cell < count; cell++)
    if (cells[cell].value != cells->value || cells[cell].bit != cells->bit) return false;
  return true;
}

static tn_lane combine_words(tn_lowering *l, const tn_node *node, const tn_cell *const operands[3], int count) {
  tn_lane words[3] = {};
  bool one_choice = node->op == TN_OP_WHERE && all_alike(operands[0], count);
  for (int i = one_choice; i < node->operand_count; i++) words[i] = tn_gather_word(l, operands[i], count);
  if (node->op != TN_OP_WHERE) return tn_lower_binary(l->code, node->op, TN_U64, words[0], words[1]);
  if (one_choice) return SELECT(tn_cell_value(l, *operands[0]), words[1], words[2]);
  tn_lane chosen = OP(AND, words[0], words[1]);
  return OP(OR, chosen, OP(WITHOUT, words[2], words[0]));
}

void tn_lower_cells(tn_lowering *l, const tn_node *node, tn_cell *cells) {
  const tn_cell *operands[3] = {};
  tn_parts parts = tn_parts_of(node->type, node->shape);
  bool bitwise = parts.packed;
  for (int i = 0; i < node->operand_count; i++) {
    operands[i] = tn_cells_of(l, node->operands[i]);
    bitwise &= tn_operand(l->graph, node, i)->type == TN_BOOL;
  }
  for (int part = 0; part < parts.count; part++) {
    int start = tn_part_start(parts, part), count = tn_part_cells(parts, part);
    const tn_cell *here[3] = {};
    bool masks = true;
    for (int i = 0; i < node->operand_count; i++) masks &= all_masks(here[i] = operands[i] + start, count);
    if (bitwise && !masks) {
      tn_set_part(l, parts, cells, part, combine_words(l, node, here, count));
      continue;
    }
    for (int cell = 0; cell < count; cell++) {
      tn_lane values[3] = {};
      for (int i = 0; i < node->operand_count; i++) values[i] = tn_cell_value(l, here[i][cell]);
      cells[start + cell] = (tn_cell){tn_lower_cellwise(l->code, l->graph, node, values), TN_WHOLE};
    }
  }
}
