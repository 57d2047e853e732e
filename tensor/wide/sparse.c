/* A sparse product in CSR form. Gathering each row's inputs would be slow, so a block of rows is turned on its side, in
 * the cache. Each weight then meets the same input of many rows in one vector, and the sums are turned back. */
#include "tensor/wide/wide.h"

/* Local memory with `vectors` for each column. */
typedef struct columns {
  int memory, vectors;
} columns;

static columns new_columns(tn_puller *w, int count, int vectors) {
  return (columns){tn_new_vectors(w, count * vectors), vectors};
}

static tn_address in_column(tn_puller *w, columns all, tn_lane column, int vector) {
  return tn_vector_at(w, all.memory, BY(ADD, BY(MUL, column, (uint64_t)all.vectors), (uint64_t)vector));
}

/* One vector along the last axis, for each row of a square. */
static tn_points square(tn_puller *w, const tn_points *rows, int which, tn_stretch run, tn_coordinate first) {
  int lanes = w->code->lanes, last = tn_output_of(w)->shape.rank - 1;
  tn_points points = tn_new_points(w, lanes);
  EACH_POINT (i, &points) points.at[i] = *tn_lanes_along(w, &rows->at[which * lanes + i], last, run, first, lanes).at;
  return points;
}

static columns turn_inputs(tn_puller *w, int x, const tn_points *rows, int inputs) {
  int lanes = w->code->lanes;
  columns turned = new_columns(w, (inputs + lanes - 1) / lanes * lanes, rows->count / lanes);
  tn_stretch run = tn_whole_run(w, inputs);
  for (int which = 0; which < turned.vectors; which++) {
    tn_lane outer;
    tn_coordinate first = tn_begin_run(w, run, lanes, &outer);
    tn_points points = square(w, rows, which, run, first);
    tn_lanes cells = tn_pull(w, x, &points);
    tn_transpose_lanes(w, &cells);
    for (int i = 0; i < lanes; i++)
      tn_code_store(w->code, in_column(w, turned, BY(ADD, tn_at_lane_value(w, first), (uint64_t)i), which),
                    cells.at[i]);
    tn_end_run(w, outer);
  }
  return turned;
}

/* Leaves in `sums` as many outputs as there are lanes, from `first`. */
static void sum_outputs(tn_puller *w, const tn_node *node, const tn_point *base, columns turned, columns sums,
                        tn_coordinate first) {
  int last = node->shape.rank - 1, inputs = tn_operand(w->graph, node, 1)->shape.extent[last];
  tn_lane outer, inner, zero = WORD(0);
  tn_coordinate within = tn_begin_run(w, tn_whole_run(w, w->code->lanes), 1, &outer),
                output = tn_at_sum(w, first, within, 1);
  tn_lanes totals;
  for (int i = 0; i < sums.vectors; i++) totals.at[i] = tn_new_total(w, TN_F32, zero, true);
  tn_code_region(w->code, tn_at_below(w, output, node->shape.extent[last]));
  tn_stretch run =
      tn_row_run(w, node->operands[0], base, output, tn_operand(w->graph, node, 2)->shape.extent[0], false);
  tn_coordinate term = tn_begin_run(w, run, 1, &inner);
  tn_lane column = tn_pull_entry(w, node->operands[2], base, term),
          weight = tn_pull_entry(w, node->operands[3], base, term);
  column = tn_lower_binary(w->code, TN_OP_MIN, TN_U32, column, WORD(inputs - 1));
  for (int i = 0; i < sums.vectors; i++) {
    tn_lane input = tn_code_load(w->code, in_column(w, turned, column, i));
    tn_code_assign(w->code, totals.at[i],
                   tn_code_ternary(w->code, TN_LANE_FMA, input, weight, tn_code_read(w->code, totals.at[i])));
  }
  tn_end_run(w, inner);
  tn_code_close(w->code);
  for (int i = 0; i < sums.vectors; i++) {
    tn_address address = in_column(w, sums, tn_at_lane_value(w, within), i);
    tn_code_store(w->code, address, tn_code_read(w->code, totals.at[i]));
  }
  tn_end_run(w, outer);
}

void tn_write_turned(tn_puller *w, tn_points *rows) {
  const tn_node *node = tn_wide_node(w, w->geometry->rows_of);
  int lanes = w->code->lanes, last = node->shape.rank - 1;
  columns turned = turn_inputs(w, node->operands[1], rows, tn_operand(w->graph, node, 1)->shape.extent[last]);
  columns sums = new_columns(w, lanes, turned.vectors);
  tn_stretch run = tn_whole_run(w, node->shape.extent[last]);
  tn_lane outer;
  tn_coordinate first = tn_begin_run(w, run, lanes, &outer);
  sum_outputs(w, node, rows->at, turned, sums, first);
  for (int which = 0; which < sums.vectors; which++) {
    tn_points points = square(w, rows, which, run, first);
    tn_lanes cells = {};
    for (int i = 0; i < lanes; i++) cells.at[i] = tn_code_load(w->code, in_column(w, sums, WORD(i), which));
    tn_transpose_lanes(w, &cells);
    tn_remember(w, w->geometry->rows_of, &points, &cells);
    cells = tn_pull(w, tn_root_of(w), &points);
    tn_store_cells(w, &points, &cells);
  }
  tn_end_run(w, outer);
}
