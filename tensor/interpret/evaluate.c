/* Whole tensors, one operation at a time. */
#include "tensor/interpret/evaluate.h"

#include <string.h>

typedef struct operation {
  const tn_graph *graph;
  const tn_node *node, *source; /* `source` is the first operand */
  const uint64_t *const *operands;
  int64_t cells, source_cells;
} operation;

static uint64_t cellwise(const operation *o, int64_t cell) {
  uint64_t values[3] = {0};
  for (int i = 0; i < o->node->operand_count; i++) values[i] = o->operands[i][cell];
  return tn_evaluate_cell(o->graph, o->node, values);
}

/* Entries are folded in order, from the first. */
static uint64_t reduce(const operation *o, int64_t cell) {
  tn_shape shape = o->source->shape;
  int axis = (int)o->node->data[1];
  int64_t inner = tn_span(shape, axis + 1, shape.rank);
  const uint64_t *entries = o->operands[0] + cell / inner * inner * shape.extent[axis] + cell % inner;
  uint64_t total = entries[0];
  for (int i = 1; i < shape.extent[axis]; i++)
    total = tn_binary_cell((tn_op)o->node->data[0], o->node->type, total, entries[i * inner]);
  return total;
}

/* The row's n-th value goes to partial sum n % 16, and the upper half of those is then added to the lower, repeatedly.
 */
static uint64_t ragged_sum(const operation *o) {
  int64_t begin = (int64_t)o->operands[1][0], end = (int64_t)o->operands[2][0];
  float parts[TN_RAGGED_PARTS] = {0};
  if (begin < 0) begin = 0;
  for (int64_t i = begin; i < end && i < o->source_cells; i++)
    parts[(i - begin) % TN_RAGGED_PARTS] += tn_bits_float(o->operands[0][i]);
  for (int half = TN_RAGGED_PARTS / 2; half; half /= 2)
    for (int i = 0; i < half; i++) parts[i] += parts[i + half];
  return tn_float_bits(parts[0]);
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
  case TN_OP_REDUCE: return reduce(o, cell);
  case TN_OP_RAGGED_SUM: return ragged_sum(o);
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

void tn_evaluate(const tn_graph *graph, const tn_node *node, const uint64_t *const operands[3], int64_t any_length,
                 uint64_t *result) {
  operation o = {graph, node, tn_operand(graph, node, 0), operands, 0, 0};
  o.cells = tn_has_any_length(node->shape) ? any_length : tn_cells(node->shape);
  o.source_cells = tn_has_any_length(o.source->shape) ? any_length : tn_cells(o.source->shape);
  if (node->op == TN_OP_FIRST) {
    int64_t first = (int64_t)nth(&o, 0);
    for (int64_t cell = 0; cell < o.cells; cell++) result[cell] = cell == first;
  } else {
    for (int64_t cell = 0; cell < o.cells; cell++) result[cell] = cell_of(&o, cell);
  }
}
