/* Finds where rows end, from each value's row in order. A unit is a stretch of places, and writes the rows that end in
 * it. Each place is written to the row before it, whether or not that ends there, so nothing is guessed. */
#include "tensor/wide/wide.h"

enum { BLOCK = 64, AT_ONCE = 8 };

typedef struct finder {
  const tn_point *unit;
  int ids;
  tn_lane length, rows;
  tn_lane row;   /* a variable: that of the value before this place */
  tn_lane limit; /* the first row that ends after this unit */
} finder;

static tn_lane least(tn_puller *w, tn_lane a, tn_lane b) { return tn_lower_binary(w->code, TN_OP_MIN, TN_U64, a, b); }

static tn_lane row_at(tn_puller *w, const finder *f, tn_lane place) {
  return tn_pull_entry(w, f->ids, f->unit, tn_at_value(w, place, 1));
}

static tn_lane row_or(tn_puller *w, const finder *f, tn_lane place, tn_lane otherwise) {
  tn_point guarded = *f->unit;
  tn_require(w, &guarded, OP(LT, place, f->length));
  return SELECT(guarded.inside, tn_pull_entry(w, f->ids, &guarded, tn_at_value(w, place, 1)), otherwise);
}

static void pass_place(tn_puller *w, const finder *f, tn_lane place, tn_lane before, tn_lane after) {
  tn_code_region(w->code, OP(LT, before, f->limit));
  tn_store_entry(w, *f->unit, before, place);
  tn_lane first_empty = BY(ADD, before, 1), outer;
  tn_code_region(w->code, OP(LT, first_empty, after));
  tn_code_expect(w->code, 0);
  tn_coordinate empty = tn_begin_run(w, (tn_stretch){first_empty, least(w, after, f->limit), 1}, 1, &outer);
  tn_store_entry(w, *f->unit, tn_at_lane_value(w, empty), place);
  tn_end_run(w, outer);
  tn_code_close(w->code);
  tn_code_close(w->code);
}

/* A block that lies within one row is passed over. */
static void pass_block(tn_puller *w, const finder *f, tn_lane begin, double rows_expected) {
  tn_code_region(w->code, OP(NE, tn_code_read(w->code, f->row), row_at(w, f, BY(ADD, begin, BLOCK - 1))));
  tn_code_expect(w->code, rows_expected < 1 ? rows_expected : 1);
  tn_lane outer, rows[AT_ONCE + 1];
  tn_lane first =
      tn_at_lane_value(w, tn_begin_run(w, (tn_stretch){begin, BY(ADD, begin, BLOCK), BLOCK}, AT_ONCE, &outer));
  rows[0] = tn_code_read(w->code, f->row);
  for (uint64_t i = 0; i < AT_ONCE; i++) {
    w->reading_ahead = !i;
    rows[i + 1] = row_at(w, f, BY(ADD, first, i));
    pass_place(w, f, BY(ADD, first, i), rows[i], rows[i + 1]);
  }
  tn_code_assign(w->code, f->row, rows[AT_ONCE]);
  tn_end_run(w, outer);
  tn_code_close(w->code);
}

void tn_write_ends(tn_puller *w, tn_points *points) {
  const tn_node *node = tn_wide_node(w, tn_root_of(w));
  tn_stretch values = tn_whole_run(w, w->geometry->extent[1]), rows = tn_whole_run(w, node->shape.extent[0]);
  double step = w->geometry->step[1], expected = values.expected < step ? values.expected : step;
  tn_lane begin = tn_at_lane_value(w, points->at->at[0]), end = BY(ADD, begin, (uint64_t)step), outer;
  finder f = {points->at, node->operands[0], values.end, rows.end};
  f.limit = least(w, row_or(w, &f, BY(SUB, end, 1), f.rows), f.rows);
  f.row = tn_code_variable(w->code, row_or(w, &f, BY(SUB, begin, 1), WORD(0)), false, UINT64_MAX);

  tn_stretch blocks = {begin, least(w, end, BY(AND, f.length, -(uint64_t)BLOCK)), expected};
  tn_lane place = tn_at_lane_value(w, tn_begin_run(w, blocks, BLOCK, &outer));
  pass_block(w, &f, place, BLOCK * rows.expected / (values.expected + 1));
  tn_end_run(w, outer);

  place =
      tn_at_lane_value(w, tn_begin_run(w, (tn_stretch){blocks.end, least(w, end, BY(ADD, f.length, 1))}, 1, &outer));
  tn_lane after = row_or(w, &f, place, f.rows);
  pass_place(w, &f, place, tn_code_read(w->code, f.row), after);
  tn_code_assign(w->code, f.row, after);
  tn_end_run(w, outer);
}
