/* Reads a row of bools through a transposition, such as chess's actions: planes of squares, numbered square by square.
 * Gathering that row into words would take an operation for every cell. Each plane is a word already, though, and is
 * one column of the row folded into a matrix, so indexing and searching work on the planes as they lie. */
#include "tensor/lower/items.h"

enum { COLUMN_COST = 12, LEAST_SAVING = 200 };

tn_columns tn_find_columns(tn_lowering *l, int id) {
  const tn_node *row = tn_node_at(l, id);
  if (row->op != TN_OP_RESHAPE || row->type != TN_BOOL || row->shape.rank != 1) return (tn_columns){};
  tn_shape folded = tn_operand(l->graph, row, 0)->shape;
  int cells = tn_count(row), count = folded.rank ? folded.extent[folded.rank - 1] : 1, rows = cells / count, saving = 0;
  if (rows > 64) return (tn_columns){};
  const tn_cell *from = tn_cells_of(l, id);
  tn_cell *planes = NEW(tn_cell, cells);
  for (int cell = 0; cell < cells; cell++) planes[cell % count * rows + cell / count] = from[cell];
  for (int start = 0; start < cells; start += 64)
    saving += tn_gather_cost(from + start, cells - start < 64 ? cells - start : 64);
  for (int start = 0; start < cells; start += rows) saving -= tn_gather_cost(planes + start, rows) + COLUMN_COST;
  return saving > LEAST_SAVING ? (tn_columns){count, rows, planes} : (tn_columns){};
}

static tn_lane column_word(tn_lowering *l, tn_columns columns, int column) {
  return tn_gather_word(l, columns.cells + column * columns.rows, columns.rows);
}

tn_cell tn_columns_take(tn_lowering *l, tn_columns columns, tn_lane index) {
  tn_lane count = WORD((uint64_t)columns.count), word = WORD(0), small = BY(AND, index, INT32_MAX);
  tn_lane row = tn_lower_binary(l->code, TN_OP_DIV, TN_U32, small, count), column = OP(SUB, index, OP(MUL, row, count));
  for (int i = 0; i < columns.count; i++) {
    tn_lane here = BY(EQ, column, (uint64_t)i);
    word = SELECT(here, column_word(l, columns, i), word);
  }
  return (tn_cell){OP(SHR, word, row), 0};
}

/* Finds the row by halving, and then searches its cells. Past the last true cell, it ends in a row with too few. */
tn_lane tn_columns_nth(tn_lowering *l, tn_columns columns, tn_lane n) {
  tn_lane *sums = NEW(tn_lane, columns.count), zero = WORD(0), row = zero;
  for (int i = 0; i < columns.count; i++) sums[i] = column_word(l, columns, i);
  int weights = tn_add_words(l, sums, columns.count);
  for (int half = 32; half; half /= 2) {
    if (half >= columns.rows) continue;
    tn_lane below = zero;
    for (int weight = 0; weight < weights; weight++) {
      tn_lane bits = BY(AND, OP(SHR, sums[weight], row), tn_low_bits(half));
      below = OP(ADD, below, BY(SHL_BY, OP(COUNT, bits, 0), (uint64_t)weight));
    }
    tn_lane inside = OP(LT, n, below), skipped = SELECT(inside, zero, below);
    n = BY(AND, OP(SUB, n, skipped), UINT32_MAX);
    row = OP(OR, row, SELECT(inside, zero, WORD((uint64_t)half)));
  }
  tn_cell *cells = NEW(tn_cell, columns.count);
  for (int i = 0; i < columns.count; i++) cells[i] = (tn_cell){OP(SHR, column_word(l, columns, i), row), 0};
  tn_lane column = tn_find_nth(l, cells, columns.count, n), found = BY(LT, column, (uint64_t)columns.count);
  tn_lane index = OP(ADD, BY(MUL, row, (uint64_t)columns.count), column);
  return SELECT(found, index, WORD((uint64_t)(columns.count * columns.rows)));
}
