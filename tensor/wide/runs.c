/* Loops along an axis, and the reductions made of them. Each keeps to the interpreter's order. */
#include "tensor/wide/wide.h"

#include <math.h>

enum { LONG_RUN = 4 * TN_PARTS, FEW_ROWS = 1024 };

tn_stretch tn_whole_run(tn_puller *w, int extent) {
  tn_lane zero = WORD(0);
  return (tn_stretch){zero, tn_extent(w, extent), (double)tn_resolve(w->expected, extent),
                      extent < 0 || extent > LONG_RUN};
}

tn_stretch tn_row_run(tn_puller *w, int ends, const tn_point *point, tn_coordinate row, int extent, bool tail) {
  int rows = tn_wide_node(w, ends)->shape.extent[0];
  tn_lane length = tn_extent(w, extent), bounds[2];
  for (int side = 0; side < 2; side++) {
    tn_coordinate entry = tn_at_sum(w, row, tn_at_constant(w, side - 1), 1);
    tn_lane exists = side && !tail ? tn_code_truth(w->code, true) : tn_at_below(w, entry, rows);
    tn_point guarded = *point;
    tn_require(w, &guarded, exists);
    tn_lane bound = tn_lower_binary(w->code, TN_OP_MIN, TN_U32, tn_pull_entry(w, ends, &guarded, entry), length);
    bounds[side] = SELECT(exists, bound, side ? length : WORD(0));
  }
  double count = (double)tn_resolve(w->expected, rows) + tail;
  return (tn_stretch){bounds[0], bounds[1], (double)tn_resolve(w->expected, extent) / (count ? count : 1),
                      rows > 0 && (extent < 0 ? rows <= FEW_ROWS : extent / rows > LONG_RUN)};
}

static bool is_fixed(const tn_puller *w, tn_stretch run) {
  return tn_code_is(w->code, run.begin, 0) && tn_code_is_constant(w->code, run.end);
}

int tn_split_run(tn_puller *w, tn_stretch run, tn_stretch parts[2]) {
  parts[0] = parts[1] = run;
  if (!run.is_long || !w->code->vectors) return 1;
  tn_lane end = tn_lower_binary(w->code, TN_OP_MAX, TN_U64, run.begin, run.end);
  parts[0].end = parts[1].begin = OP(ADD, run.begin, BY(AND, OP(SUB, end, run.begin), -(uint64_t)TN_PARTS));
  parts[0].is_whole = true;
  parts[1].expected = 1;
  return parts[0].end == run.end ? 1 : 2;
}

tn_coordinate tn_begin_run(tn_puller *w, tn_stretch run, int step, tn_lane *outer) {
  *outer = w->code->scope;
  if (is_fixed(w, run) && w->code->at[run.end].number - 1 < (uint64_t)step) return (tn_coordinate){};
  tn_lane counter = tn_code_for(w->code, run.begin, run.end, (uint64_t)step);
  tn_code_expect(w->code, is_fixed(w, run) ? ceil(run.expected / step) : (run.expected + (step - 1) / 2.0) / step);
  const tn_instruction *begin = &w->code->at[run.begin];
  return tn_at_value(w, counter, begin->op == TN_LANE_CONSTANT && begin->number % (uint64_t)step == 0 ? step : 1);
}

void tn_end_run(tn_puller *w, tn_lane outer) {
  if (w->code->scope != outer) tn_code_close(w->code);
}

tn_lane tn_each_bit(tn_puller *w, tn_lane word, double expected) {
  tn_lane rest = tn_code_variable(w->code, word, false, UINT64_MAX);
  tn_code_loop(w->code);
  tn_code_expect(w->code, expected < 64 ? expected : 64);
  tn_lane bits = tn_code_read(w->code, rest);
  tn_code_continue_if(w->code, BY(NE, bits, 0));
  tn_code_assign(w->code, rest, OP(AND, bits, BY(SUB, bits, 1)));
  return tn_code_add(w->code, (tn_instruction){TN_LANE_LOWEST, {bits}, .maybe = 63});
}

tn_points tn_lanes_along(tn_puller *w, const tn_point *base, int axis, tn_stretch run, tn_coordinate first, int count) {
  int lanes = w->code->lanes, length = is_fixed(w, run) ? (int)w->code->at[run.end].number : -1;
  tn_points points = tn_new_points(w, ((length > 0 && length < count ? length : count) + lanes - 1) / lanes);
  EACH_POINT (i, &points) {
    tn_point *p = &points.at[i];
    *p = *base;
    p->at[axis] = tn_at_lanes(w, first, (int64_t)i * lanes);
    if (run.is_whole) continue;
    if (length > 0 && (length % count == 0 || length % count >= (i + 1) * lanes)) continue;
    tn_lane within = tn_at_lane_value(w, tn_at_lanes(w, (tn_coordinate){}, (int64_t)i * lanes));
    tn_require(w, p, OP(LT_SMALL, within, OP(SUB, run.end, tn_at_lane_value(w, first))));
  }
  return points;
}

tn_lane tn_new_total(tn_puller *w, tn_type type, tn_lane start, bool varying) {
  tn_lane variable = tn_code_variable(w->code, start, varying, tn_type_mask(type));
  w->code->at[variable].real = varying && type == TN_F32;
  w->needs_64_bits |= varying && tn_type_bits(type) == 64;
  return variable;
}

/* A reduction's running totals. Bools are held as bytes. */
typedef struct totals {
  const tn_node *node;
  tn_op op;
  tn_type type;
  int first; /* the first operand that holds terms */
  tn_lanes variables;
} totals;

static totals start_totals(tn_puller *w, const tn_node *node) {
  return (totals){node, (tn_op)node->data[0], node->type == TN_BOOL ? TN_U8 : node->type, node->op == TN_OP_RAGGED};
}

static tn_lane new_total(tn_puller *w, const totals *t, bool varying) {
  return tn_new_total(w, t->type, WORD(tn_identity(t->op, t->type)), varying);
}

static void hoist_terms(tn_puller *w, const totals *t, tn_points *points) {
  for (int i = t->first; i < t->node->operand_count; i++)
    tn_hoist(w, t->node->operands[i], points, tn_axis_of(t->node));
}

static bool has_factors(const totals *t) { return t->node->operand_count > t->first + 1; }

static tn_lanes pull_terms(tn_puller *w, const totals *t, tn_points *points, tn_lanes *factors) {
  tn_lanes terms = tn_pull(w, t->node->operands[t->first], points);
  if (has_factors(t)) *factors = tn_pull(w, t->node->operands[t->first + 1], points);
  EACH_POINT (i, points)
    terms.at[i] = tn_lower_cast(w->code, terms.at[i], tn_operand(w->graph, t->node, t->first)->type, t->type);
  return terms;
}

/* `counted` says which lanes take their term, or is NULL if all may. */
static void add_terms(tn_puller *w, const totals *t, tn_points *points, const tn_lanes *counted) {
  tn_lanes factors = {}, terms = pull_terms(w, t, points, &factors);
  EACH_POINT (i, points) {
    tn_lane before = tn_code_read(w->code, t->variables.at[i]);
    tn_lane after = has_factors(t) ? tn_code_ternary(w->code, TN_LANE_FMA, terms.at[i], factors.at[i], before)
                                   : tn_lower_binary(w->code, t->op, t->type, before, terms.at[i]);
    tn_code_assign(w->code, t->variables.at[i], counted ? SELECT(counted->at[i], after, before) : after);
  }
}

/* The point of the operand at which a cell's run starts, and that run. */
static tn_stretch locate(tn_puller *w, const tn_node *node, tn_point *p) {
  int axis = tn_axis_of(node);
  tn_shape source = tn_operand(w->graph, node, node->op == TN_OP_RAGGED)->shape;
  tn_coordinate row = p->at[axis];
  for (int later = source.rank - 1; node->op == TN_OP_REDUCE && later > axis; later--) p->at[later] = p->at[later - 1];
  p->at[axis] = (tn_coordinate){};
  if (node->op == TN_OP_REDUCE) return tn_whole_run(w, source.extent[axis]);
  tn_stretch run = tn_row_run(w, node->operands[0], p, row, source.extent[axis], false);
  p->row = row;
  p->ends = node->operands[0];
  p->real = tn_code_truth(w->code, true);
  return run;
}

/* One cell's parts, folded as far as one vector. */
static tn_lane fold_to_vector(tn_puller *w, totals t, tn_point base, tn_stretch run) {
  int vectors = TN_PARTS / w->code->lanes;
  tn_lanes parts = {}, counted = {};
  tn_lane outer;
  hoist_terms(w, &t, &(tn_points){1, &base});
  for (int i = 0; i < vectors; i++) t.variables.at[i] = new_total(w, &t, true);
  tn_stretch pieces[2];
  for (int piece = 0, count = tn_split_run(w, run, pieces); piece < count; piece++) {
    tn_coordinate first = tn_begin_run(w, pieces[piece], TN_PARTS, &outer);
    tn_points points = tn_lanes_along(w, &base, tn_axis_of(t.node), pieces[piece], first, TN_PARTS);
    EACH_POINT (i, &points) counted.at[i] = points.at[i].lanes;
    w->reading_ahead = !piece;
    add_terms(w, &t, &points, &counted);
    w->reading_ahead = false;
    tn_end_run(w, outer);
  }
  for (int i = 0; i < vectors; i++) parts.at[i] = tn_code_read(w->code, t.variables.at[i]);
  for (int half = vectors / 2; half; half /= 2)
    for (int i = 0; i < half; i++)
      parts.at[i] = tn_lower_binary(w->code, t.op, t.type, parts.at[i], parts.at[i + half]);
  return parts.at[0];
}

static tn_lane fold_one_cell(tn_puller *w, totals t, const tn_point *point) {
  tn_point base = *point;
  tn_stretch run = locate(w, t.node, &base);
  tn_lane total = fold_to_vector(w, t, base, run);
  for (int half = w->code->lanes / 2; half; half /= 2)
    total = tn_lower_binary(w->code, t.op, t.type, total, tn_shuffle(w, total, total, -1, half, 0));
  return tn_code_add(w->code, (tn_instruction){TN_LANE_LEAD, {total}, .maybe = tn_type_mask(t.type)});
}

/* Folding vectors in pairs takes a quarter of the work of folding each alone. Lane i of the result is all of vector i.
 */
static tn_lane fold_in_pairs(tn_puller *w, const totals *t, tn_lanes all) {
  for (int half = w->code->lanes / 2; half; half /= 2)
    for (int i = 0; i < half; i++) {
      tn_lane lower = tn_shuffle(w, all.at[i], all.at[i + half], ~half, 0, half);
      tn_lane upper = tn_shuffle(w, all.at[i], all.at[i + half], ~half, half, half);
      all.at[i] = tn_lower_binary(w->code, t->op, t->type, lower, upper);
    }
  return all.at[0];
}

static tn_lane fold_lanes_in_turn(tn_puller *w, totals t, const tn_lanes_apart *cells) {
  int folded = tn_new_vectors(w, w->code->lanes);
  tn_lane outer;
  tn_coordinate lane = tn_begin_run(w, tn_whole_run(w, w->code->lanes), 1, &outer);
  tn_lane_turn turn = tn_one_lane(w, cells, lane);
  tn_address place = tn_vector_at(w, folded, tn_at_lane_value(w, lane));
  locate(w, t.node, &turn.point);
  if (!tn_code_is(w->code, turn.exists, true)) tn_code_store(w->code, place, WORD(0));
  tn_code_region(w->code, turn.exists);
  tn_code_store(w->code, place, fold_to_vector(w, t, turn.point, turn.run));
  tn_code_close(w->code);
  tn_end_run(w, outer);
  tn_lanes all = {};
  for (int i = 0; i < w->code->lanes; i++)
    all.at[i] = BY(AND, tn_code_load(w->code, tn_vector_at(w, folded, WORD(i))), tn_type_mask(t.type));
  return fold_in_pairs(w, &t, all);
}

/* Rows that each fit in one vector need no loops. */
static tn_lane fold_short_rows(tn_puller *w, totals t, const tn_lanes_apart *cells) {
  tn_lanes all = {};
  for (int i = 0; i < w->code->lanes; i++) {
    tn_lane_turn turn = tn_one_lane(w, cells, tn_at_constant(w, i));
    locate(w, t.node, &turn.point);
    tn_points points =
        tn_lanes_along(w, &turn.point, tn_axis_of(t.node), turn.run, tn_at_value(w, turn.run.begin, 1), w->code->lanes);
    t.variables.at[0] = new_total(w, &t, true);
    w->reading_ahead = !i;
    add_terms(w, &t, &points, &(tn_lanes){{points.at->lanes}});
    all.at[i] = tn_code_read(w->code, t.variables.at[0]);
  }
  return fold_in_pairs(w, &t, all);
}

/* Rows of a very few entries are read along with whatever follows them, and turned so that each has a lane. The
 * parts that they leave empty matter only to a sum of negative zeros. */
static tn_lane fold_tiny_rows(tn_puller *w, totals t, const tn_lanes_apart *cells, int most) {
  tn_lanes all = {}, factors = {};
  for (int i = 0; i < w->code->lanes; i++) {
    tn_lane_turn turn = tn_one_lane(w, cells, tn_at_constant(w, i));
    locate(w, t.node, &turn.point);
    turn.point.at[tn_axis_of(t.node)] = tn_at_lanes(w, tn_at_value(w, turn.run.begin, 1), 0);
    w->reading_ahead = !i;
    all.at[i] = pull_terms(w, &t, &(tn_points){1, &turn.point}, &factors).at[0];
    if (has_factors(&t)) all.at[i] = OP(FMUL, all.at[i], factors.at[0]);
  }
  tn_transpose_lanes(w, &all);
  tn_lane length = OP(SUB, cells->run.end, cells->run.begin), nothing = WORD(tn_identity(t.op, t.type));
  for (int i = 0; i < most; i++) all.at[i] = SELECT(OP(LT_SMALL, WORD(i), length), all.at[i], nothing);
  for (int half = most / 2; half; half /= 2)
    for (int i = 0; i < half; i++) all.at[i] = tn_lower_binary(w->code, t.op, t.type, all.at[i], all.at[i + half]);
  return t.op == TN_OP_ADD ? tn_lower_binary(w->code, t.op, t.type, all.at[0], nothing) : all.at[0];
}

static void open_case(tn_puller *w, tn_lane condition, bool expected) {
  tn_code_region(w->code, condition);
  tn_code_expect(w->code, expected);
}

static void close_case(tn_puller *w, tn_lane total, tn_lane value) {
  tn_code_assign(w->code, total, value);
  tn_code_close(w->code);
}

/* Each lane has a cell of its own. The code for short rows is repeated for each, so only a small kernel has it. */
static tn_lane fold_each_lane(tn_puller *w, totals t, const tn_point *point) {
  enum { TINY = 4 };
  tn_point base = *point;
  tn_stretch run = locate(w, t.node, &base);
  tn_lanes_apart cells = tn_take_lanes_apart(w, point, run);
  if (!cells.end.size || cells.mask.size || w->graph->count > TN_FEW_NODES) return fold_lanes_in_turn(w, t, &cells);
  int lanes = w->code->lanes, tiny = lanes < TINY ? lanes : TINY;
  tn_lane total = new_total(w, &t, true), length = BY(AND, OP(SUB, run.end, run.begin), UINT32_MAX);
  tn_lane extent = tn_extent(w, tn_operand(w->graph, t.node, t.first)->shape.extent[tn_axis_of(t.node)]);
  tn_lane overruns = OP(LT, extent, BY(ADD, run.begin, (uint64_t)lanes));
  tn_lane larger = tn_code_any(w->code, OP(OR, OP(LT, WORD(tiny), length), overruns));
  open_case(w, tn_code_not(w->code, larger), run.expected < tiny - 1);
  close_case(w, total, fold_tiny_rows(w, t, &cells, tiny));
  open_case(w, larger, run.expected >= tiny - 1);
  tn_lane any_long = tn_code_any(w->code, OP(LT, WORD(lanes), length));
  open_case(w, tn_code_not(w->code, any_long), 2 * run.expected <= lanes);
  close_case(w, total, fold_short_rows(w, t, &cells));
  open_case(w, any_long, 2 * run.expected > lanes);
  close_case(w, total, fold_lanes_in_turn(w, t, &cells));
  tn_code_close(w->code);
  return tn_code_read(w->code, total);
}

/* Runs that differ go side by side, for as long as any of them lasts. */
static void add_uneven_runs(tn_puller *w, const totals *t, tn_points *points, const tn_stretch *runs) {
  tn_lane counter = tn_code_for(w->code, WORD(0), WORD(INT32_MAX), 1), going = tn_code_truth(w->code, false);
  tn_lanes counted = {};
  tn_code_expect(w->code, runs->expected);
  EACH_POINT (i, points) {
    tn_point *p = &points->at[i];
    tn_lane place = OP(ADD, runs[i].begin, counter);
    p->at[tn_axis_of(t->node)] = tn_at_value(w, place, 1);
    counted.at[i] = OP(AND, OP(LT, place, runs[i].end), OP(AND, p->inside, p->lanes));
    if (!w->code->at[t->variables.at[i]].varying) counted.at[i] = OP(LT, place, runs[i].end);
    tn_require(w, p, OP(LT, place, runs[i].end));
    going = OP(OR, going, counted.at[i]);
  }
  tn_code_continue_if(w->code, tn_code_any(w->code, going));
  add_terms(w, t, points, &counted);
  tn_code_close(w->code);
}

static tn_lanes fold_in_order(tn_puller *w, const tn_node *node, const tn_points *cells) {
  totals t = start_totals(w, node);
  w->reading_ahead = node->op == TN_OP_RAGGED && !tn_axis_of(node);
  tn_points points = tn_copy_points(w, cells);
  tn_stretch runs[TN_MAX_POINTS] = {};
  bool even = true;
  EACH_POINT (i, cells) {
    t.variables.at[i] = new_total(w, &t, tn_point_varies(w, &cells->at[i]));
    runs[i] = locate(w, node, &points.at[i]);
    even &= runs[i].begin == runs->begin && runs[i].end == runs->end && !w->code->at[runs->begin].varying &&
            !w->code->at[runs->end].varying;
  }
  if (node->op == TN_OP_RAGGED) hoist_terms(w, &t, &points);
  points.digests = NULL;
  if (even) {
    tn_lane outer;
    tn_coordinate place = tn_begin_run(w, *runs, 1, &outer);
    EACH_POINT (i, cells) points.at[i].at[tn_axis_of(node)] = place;
    add_terms(w, &t, &points, NULL);
    tn_end_run(w, outer);
  } else {
    add_uneven_runs(w, &t, &points, runs);
  }
  EACH_POINT (i, cells) t.variables.at[i] = tn_code_read(w->code, t.variables.at[i]);
  return t.variables;
}

tn_lanes tn_pull_fold(tn_puller *w, const tn_node *node, tn_points *points) {
  tn_points bases = tn_copy_points(w, points);
  tn_lanes result = tn_is_along_last(node) ? (tn_lanes){} : fold_in_order(w, node, points);
  EACH_POINT (i, points) {
    if (tn_is_along_last(node))
      result.at[i] =
          (tn_point_varies(w, &bases.at[i]) ? fold_each_lane : fold_one_cell)(w, start_totals(w, node), &bases.at[i]);
    if (node->type == TN_BOOL) result.at[i] = BY(NE, result.at[i], 0);
  }
  return result;
}
