/* Finds where rows end, from each value's row in order. A unit is a stretch of places, and writes the rows that end
 * just after one of them. Ids that fall could make every unit write every row, so the work stops at an alarm. */
#include "tensor/wide/wide.h"

enum { BLOCK = 64 };

typedef struct finder {
  const tn_point *unit;
  int ids;
  tn_lane length, rows;
} finder;

static tn_lane least(tn_puller *w, tn_lane a, tn_lane b) { return tn_lower_binary(w->code, TN_OP_MIN, TN_U64, a, b); }

static tn_lane row_at(tn_puller *w, const finder *f, tn_coordinate place) {
  return tn_pull_entry(w, f->ids, f->unit, place);
}

static tn_lane row_or_last(tn_puller *w, const finder *f, tn_lane place) {
  tn_point guarded = *f->unit;
  tn_require(w, &guarded, OP(LT, place, f->length));
  return SELECT(guarded.inside, tn_pull_entry(w, f->ids, &guarded, tn_at_value(w, place, 1)), f->rows);
}

static void end_rows(tn_puller *w, const finder *f, tn_lane first, tn_lane end, tn_lane place) {
  tn_lane outer;
  tn_coordinate row = tn_begin_run(w, (tn_stretch){first, least(w, end, f->rows), 1}, 1, &outer);
  tn_store_entry(w, *f->unit, tn_at_lane_value(w, row), place);
  tn_end_run(w, outer);
}

/* Leaves the loop if there is a fault. */
static void go_on_unless(tn_puller *w, tn_lane fault) {
  tn_raise_alarm(w, tn_root_of(w), fault);
  tn_code_continue_if(w->code, tn_code_not(w->code, fault));
}

/* A bit for each place of a block whose successor is in another row. */
static tn_lane find_changes(tn_puller *w, const finder *f, tn_coordinate begin) {
  tn_lane changes = WORD(0), fault = tn_code_truth(w->code, false);
  for (int i = 0; i < BLOCK; i += w->code->lanes) {
    w->reading_ahead = i % TN_PARTS == 0;
    tn_lane own = row_at(w, f, tn_at_lanes(w, begin, i));
    w->reading_ahead = false;
    tn_lane next = row_at(w, f, tn_at_lanes(w, begin, i + 1));
    changes = OP(OR, changes, BY(SHL_BY, tn_bits_of(w, OP(EQ, own, next)), (uint64_t)i));
    fault = OP(OR, fault, OP(LT, next, own));
  }
  tn_lane last = row_at(w, f, tn_at_sum(w, begin, tn_at_constant(w, BLOCK), 1));
  go_on_unless(w, OP(OR, tn_code_any(w->code, fault), tn_code_not(w->code, OP(LT, last, f->rows))));
  return BY(XOR, changes, UINT64_MAX);
}

static void pass_block(tn_puller *w, const finder *f, tn_coordinate begin, double rows_expected) {
  tn_lane changes = find_changes(w, f, begin), after = BY(ADD, tn_at_lane_value(w, begin), 1);
  tn_lane latest = tn_code_variable(w->code, row_at(w, f, begin), false, UINT32_MAX);
  tn_lane place = OP(ADD, after, tn_each_bit(w, changes, rows_expected)), row = tn_code_read(w->code, latest);
  tn_lane next = row_at(w, f, tn_at_value(w, place, 1));
  tn_store_entry(w, *f->unit, row, place);
  tn_code_region(w->code, OP(NE, BY(ADD, row, 1), next));
  tn_code_expect(w->code, 0);
  end_rows(w, f, BY(ADD, row, 1), next, place);
  tn_code_close(w->code);
  tn_code_assign(w->code, latest, next);
  tn_code_close(w->code);
}

void tn_write_ends(tn_puller *w, tn_points *points) {
  const tn_node *node = tn_wide_node(w, tn_root_of(w));
  tn_stretch values = tn_whole_run(w, w->geometry->extent[1]), rows = tn_whole_run(w, node->shape.extent[0]);
  double step = w->geometry->step[1], expected = values.expected < step ? values.expected : step;
  tn_lane begin = tn_at_lane_value(w, points->at->at[0]), outer;
  tn_lane end = least(w, BY(ADD, begin, (uint64_t)step), values.end);
  finder f = {points->at, node->operands[0], values.end, rows.end};
  tn_code_region(w->code, tn_all_is_well(w));
  tn_code_region(w->code, BY(EQ, begin, 0));
  tn_code_expect(w->code, 0);
  end_rows(w, &f, WORD(0), row_or_last(w, &f, WORD(0)), WORD(0));
  tn_code_close(w->code);

  /* The last place has no successor, so it is in no block. */
  tn_lane whole = SELECT(BY(EQ, f.length, 0), WORD(0), BY(AND, BY(SUB, f.length, 1), -(uint64_t)BLOCK));
  tn_lane block = tn_code_for(w->code, begin, least(w, end, whole), BLOCK);
  tn_code_expect(w->code, expected / BLOCK);
  pass_block(w, &f, tn_at_value(w, block, BLOCK), BLOCK * rows.expected / (values.expected + 1));
  tn_code_close(w->code);

  tn_lane rest = tn_lower_binary(w->code, TN_OP_MAX, TN_U64, begin, whole);
  tn_coordinate place = tn_begin_run(w, (tn_stretch){rest, end}, 1, &outer);
  tn_lane after = BY(ADD, tn_at_lane_value(w, place), 1), row = row_at(w, &f, place), next = row_or_last(w, &f, after);
  tn_lane fault = OP(OR, OP(LT, next, row), tn_code_not(w->code, OP(LT, row, f.rows)));
  tn_raise_alarm(w, tn_root_of(w), fault);
  end_rows(w, &f, row, next, after);
  tn_end_run(w, outer);
  tn_code_close(w->code);
}
