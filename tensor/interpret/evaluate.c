/* Whole tensors, one operation at a time. */
#include "tensor/interpret/evaluate.h"

#include <math.h>
#include <string.h>

typedef struct operation {
  const tn_graph *graph;
  const tn_node *node, *source; /* `source` is the first operand */
  const uint64_t *const *operands;
  int64_t cells, source_cells;
} operation;

static uint64_t cellwise(const operation *o, int64_t cell) {
  uint64_t values[3] = {};
  for (int i = 0; i < o->node->operand_count; i++) values[i] = o->operands[i][cell];
  return tn_evaluate_cell(o->graph, o->node, values);
}

static uint64_t pick(const operation *o, int64_t cell) {
  int axis = (int)o->node->data[0];
  int64_t inner = tn_span(o->node->shape, axis + 1, o->node->shape.rank), extent = o->source->shape.extent[axis];
  int64_t outer = cell / inner / o->node->shape.extent[axis], index = (int64_t)o->operands[1][cell];
  return index < extent ? o->operands[0][(outer * extent + index) * inner + cell % inner] : 0;
}

static uint64_t nth(const operation *o, uint64_t skip) {
  int64_t cell = 0;
  while (cell < o->source_cells && !(o->operands[0][cell] && skip-- == 0)) cell++;
  return (uint64_t)cell;
}

static uint64_t pack(const operation *o, int64_t cell) {
  int64_t bits = o->source_cells / o->cells;
  uint64_t word = 0;
  for (int64_t bit = 0; bit < bits; bit++) word |= o->operands[0][cell * bits + bit] << bit;
  return word;
}

static uint64_t cell_of(const operation *o, int64_t cell) {
  const uint64_t *x = o->operands[0];
  int64_t row = tn_span(o->source->shape, 1, o->source->shape.rank), from;
  int which;
  switch (o->node->op) {
  case TN_OP_VIEW:
  case TN_OP_RESHAPE:
  case TN_OP_CONCAT:
    from = tn_source_cell(o->graph, o->node, cell, &which);
    return from < 0 ? 0 : o->operands[which][from];
  case TN_OP_KEEP: return x[cell];
  case TN_OP_RESCUE: return o->operands[!isfinite(tn_bits_float(x[cell]))][cell];
  case TN_OP_PICK: return pick(o, cell);
  case TN_OP_TAKE:
    from = (int64_t)o->operands[1][cell / row] * row + cell % row;
    return from < o->source_cells ? x[from] : 0;
  case TN_OP_PUT: return (uint64_t)(cell / row) == o->operands[1][0] ? o->operands[2][cell % row] : x[cell];
  case TN_OP_ONE_HOT: return (uint64_t)cell == x[0];
  case TN_OP_NTH: return nth(o, o->operands[1][0]);
  case TN_OP_PACK: return pack(o, cell);
  case TN_OP_UNPACK: row = o->node->shape.extent[o->node->shape.rank - 1]; return x[cell / row] >> cell % row & 1;
  default: return cellwise(o, cell);
  }
}

void tn_evaluate(const tn_graph *graph, const tn_node *node, const uint64_t *const operands[TN_MAX_OPERANDS],
                 uint64_t *result) {
  const tn_node *source = tn_operand(graph, node, 0);
  const operation o = {graph, node, source, operands, tn_cells(node->shape), tn_cells(source->shape)};
  if (tn_evaluate_rows(graph, node, operands, result)) return;
  if (node->op == TN_OP_FIRST) {
    int64_t first = (int64_t)nth(&o, 0);
    for (int64_t cell = 0; cell < o.cells; cell++) result[cell] = cell == first;
  } else if (node->op == TN_OP_PLACE) {
    memset(result, 0, (size_t)o.cells * sizeof *result);
    for (int64_t i = 0; i < o.source_cells; i++)
      if (operands[1][i] < (uint64_t)o.cells) result[operands[1][i]] = operands[0][i];
  } else {
    for (int64_t cell = 0; cell < o.cells; cell++) result[cell] = cell_of(&o, cell);
  }
}
