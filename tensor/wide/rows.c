/* Kernels that write a run at a time: rows with totals of their own, scans, lists of bits, and tables of segments. */
#include "tensor/wide/wide.h"

enum { SEGMENTS_AT_ONCE = 8 };

static tn_lane combine(tn_puller *w, const tn_node *node, tn_lane a, tn_lane b) {
  return tn_lower_binary(w->code, (tn_op)node->data[0], node->type, a, b);
}

static tn_lane last_lane(tn_puller *w, tn_lane vector) {
  return tn_shuffle(w, vector, vector, 0, w->code->lanes - 1, 0);
}

/* Sklansky's scan of TN_PARTS entries, within each vector and then across them. */
static void scan_parts(tn_puller *w, const tn_node *node, tn_lanes *parts, int vectors) {
  tn_lane index = tn_code_given(w->code, TN_LANE_INDEX, 0);
  for (int half = 1; half < w->code->lanes; half *= 2)
    for (tn_lane *part = parts->at; part < parts->at + vectors; part++) {
      tn_lane joined = combine(w, node, tn_shuffle(w, *part, *part, -half, 2 * half - 1, 0), *part);
      *part = SELECT(BY(NE, BY(AND, index, (uint64_t)half), 0), joined, *part);
    }
  for (int half = 1; half < vectors; half *= 2)
    for (int i = half; i < vectors; i++)
      if (i & half) parts->at[i] = combine(w, node, last_lane(w, parts->at[(i ^ half) | (half - 1)]), parts->at[i]);
}

/* The variables that carry a scan along, each holding its row's start. */
static tn_lanes start_scan(tn_puller *w, const tn_node *node, const tn_points *points) {
  tn_points rows = tn_copy_points(w, points);
  EACH_POINT (i, points) {
    rows.at[i].at[tn_axis_of(node)] = points->at[i].row;
    tn_require(w, &rows.at[i], points->at[i].real);
  }
  tn_lanes starts = tn_pull(w, node->operands[2], &rows);
  EACH_POINT (i, points) {
    tn_lane start = SELECT(points->at[i].real, starts.at[i], WORD(tn_identity((tn_op)node->data[0], node->type)));
    starts.at[i] = tn_new_total(w, node->type, start, true);
  }
  return starts;
}

static void write_blocks(tn_puller *w, const tn_node *scan, tn_lane carried, int values, const tn_points *base,
                         tn_stretch run) {
  int axis = w->geometry->run - 1;
  tn_lane outer;
  tn_points points = tn_lanes_along(w, base->at, axis, run, tn_begin_run(w, run, TN_PARTS, &outer), TN_PARTS);
  w->reading_ahead = true;
  tn_lanes cells = tn_pull(w, values, &points);
  w->reading_ahead = false;
  if (scan) {
    tn_lane before = tn_code_read(w->code, carried);
    scan_parts(w, scan, &cells, points.count);
    EACH_POINT (i, &points) cells.at[i] = combine(w, scan, before, cells.at[i]);
    tn_code_assign(w->code, carried, last_lane(w, cells.at[points.count - 1]));
  }
  tn_store_cells(w, &points, &cells);
  tn_end_run(w, outer);
}

static void write_along_lanes(tn_puller *w, const tn_node *scan, int values, tn_points *base, tn_stretch run) {
  tn_lane carried = scan ? start_scan(w, scan, base).at[0] : 0;
  tn_stretch parts[2];
  for (int i = 0, count = tn_split_run(w, run, parts); i < count; i++)
    write_blocks(w, scan, carried, values, base, parts[i]);
}

static void write_in_order(tn_puller *w, const tn_node *scan, int values, tn_points *points, tn_stretch run) {
  tn_lanes carried = scan ? start_scan(w, scan, points) : (tn_lanes){};
  tn_lane outer;
  tn_coordinate place = tn_begin_run(w, run, 1, &outer);
  points->digests = NULL;
  EACH_POINT (i, points) points->at[i].at[w->geometry->run - 1] = place;
  tn_lanes cells = tn_pull(w, values, points);
  for (int i = 0; scan && i < points->count; i++) {
    cells.at[i] = combine(w, scan, tn_code_read(w->code, carried.at[i]), cells.at[i]);
    tn_code_assign(w->code, carried.at[i], cells.at[i]);
  }
  tn_store_cells(w, points, &cells);
  tn_end_run(w, outer);
}

/* Whatever remains of the row is zeros. */
static void write_list(tn_puller *w, const tn_node *node, const tn_point *base, tn_stretch run) {
  int words = tn_operand(w->graph, node, 1)->shape.extent[1];
  tn_lane next = tn_code_variable(w->code, run.begin, false, UINT64_MAX), outer;
  tn_point source = {base->item,
                     {base->row, tn_begin_run(w, tn_whole_run(w, words), 1, &outer)},
                     .inside = base->real,
                     .lanes = base->lanes};
  tn_lane word = SELECT(base->real, tn_pull_one(w, node->operands[1], source), WORD(0));
  tn_lane first = BY(MUL, tn_at_lane_value(w, source.at[1]), 64), bit = tn_each_bit(w, word, run.expected / words);
  tn_lane place = tn_code_read(w->code, next);
  tn_code_continue_if(w->code, OP(LT, place, run.end));
  tn_store_entry(w, *base, place, OP(ADD, first, bit));
  tn_code_assign(w->code, next, BY(ADD, place, 1));
  tn_code_close(w->code);
  tn_end_run(w, outer);
  tn_stretch unused = {tn_code_read(w->code, next), run.end, 0};
  place = tn_at_lane_value(w, tn_begin_run(w, unused, 1, &outer));
  tn_store_entry(w, *base, place, WORD(0));
  tn_end_run(w, outer);
}

void tn_write_runs(tn_puller *w, tn_points *points) {
  const tn_geometry *g = w->geometry;
  const tn_node *root = tn_wide_node(w, tn_root_of(w)), *scan = root->op == TN_OP_SCAN ? root : NULL;
  int axis = g->run - 1, extent = root->shape.extent[axis], values = scan ? root->operands[1] : tn_root_of(w);
  tn_coordinate row = points->at->at[axis];
  tn_stretch run =
      g->rows_of > 0 ? tn_row_run(w, g->rows_of, points->at, row, extent, g->tail) : tn_whole_run(w, extent);
  EACH_POINT (i, points) {
    tn_point *p = &points->at[i];
    p->at[axis] = (tn_coordinate){};
    if (g->rows_of < 0) continue;
    p->row = row;
    p->ends = g->rows_of;
    p->real = g->tail ? tn_at_below(w, row, g->extent[g->run]) : tn_code_truth(w->code, true);
  }
  tn_hoist(w, values, points, axis);
  if (root->op == TN_OP_LIST) write_list(w, root, points->at, run);
  else (g->lanes == TN_NO_DIMENSION ? write_along_lanes : write_in_order)(w, scan, values, points, run);
}

static void prefetch_entry(tn_puller *w, const tn_node *node, tn_point point, tn_coordinate place) {
  enum { AHEAD = 32 };
  tn_coordinate later = tn_at_sum(w, place, tn_at_constant(w, AHEAD), 1);
  tn_require(w, &point, tn_at_below(w, later, tn_operand(w->graph, node, 1)->shape.extent[0]));
  tn_lane id = tn_pull_entry(w, node->operands[1], &point, later);
  point.at[0] = tn_at_sum(w, tn_at_value(w, id, 1), point.at[0], node->shape.extent[0] / (int)node->data[1]);
  tn_prefetch(w, tn_address_of(w, tn_output_of(w), &point), 0);
}

/* Folds `count` values into the table that the points name. Their ids are all read first, ahead of any store. */
static void fold_into_table(tn_puller *w, const tn_node *node, const tn_points *table, tn_coordinate first, int count) {
  int tables = (int)node->data[1], each = node->shape.extent[0] / tables;
  tn_coordinate places[SEGMENTS_AT_ONCE];
  tn_lane ids[SEGMENTS_AT_ONCE];
  for (int k = 0; k < count; k++) {
    places[k] = tn_at_sum(w, first, tn_at_constant(w, k), 1);
    w->reading_ahead = !k && count > 1;
    ids[k] = tn_pull_entry(w, node->operands[1], table->at, places[k]);
  }
  for (int k = 0; k < count; k++) {
    if (each < 0 || tn_item_bytes(tn_output_of(w)) / (uint64_t)tables > TN_NEAR_BYTES)
      prefetch_entry(w, node, *table->at, places[k]);
    tn_raise_alarm(w, tn_root_of(w), tn_code_not(w->code, OP(LT, ids[k], tn_extent(w, each))));
    tn_code_region(w->code, OP(LT, ids[k], tn_extent(w, each)));
    tn_points points = tn_copy_points(w, table);
    EACH_POINT (i, table) points.at[i].at[0] = places[k];
    w->reading_ahead = !k && count > 1;
    tn_lanes values = tn_pull(w, node->operands[0], &points);
    w->reading_ahead = false;
    EACH_POINT (i, table) {
      points.at[i].at[0] = tn_at_sum(w, tn_at_value(w, ids[k], 1), table->at->at[0], each);
      tn_address address = tn_address_of(w, tn_output_of(w), &points.at[i]);
      w->code->memories[address.memory].changes = true;
      tn_code_store(w->code, address, combine(w, node, tn_code_load(w->code, address), values.at[i]));
    }
    tn_code_close(w->code);
  }
}

void tn_write_segments(tn_puller *w, tn_points *points) {
  const tn_node *node = tn_wide_node(w, tn_root_of(w));
  int tables = (int)node->data[1];
  tn_stretch all = tn_whole_run(w, tn_operand(w->graph, node, 1)->shape.extent[0]);
  tn_lane length = BY(ADD, tn_lower_binary(w->code, TN_OP_DIV, TN_U64, all.end, WORD(tables)), 1), outer;
  tn_lane begin =
      tn_lower_binary(w->code, TN_OP_MIN, TN_U64, OP(MUL, tn_at_lane_value(w, points->at->at[0]), length), all.end);
  tn_stretch own = {begin, tn_lower_binary(w->code, TN_OP_MIN, TN_U64, OP(ADD, begin, length), all.end),
                    all.expected / tables};
  w->needs_64_bits |= tn_type_bits(node->type) == 64;
  if (w->geometry->lanes == TN_NO_DIMENSION && w->graph->count <= TN_FEW_NODES) {
    tn_lane end = OP(SUB, own.end, BY(AND, OP(SUB, own.end, begin), SEGMENTS_AT_ONCE - 1));
    tn_coordinate first = tn_begin_run(w, (tn_stretch){begin, end, own.expected}, SEGMENTS_AT_ONCE, &outer);
    fold_into_table(w, node, points, first, SEGMENTS_AT_ONCE);
    tn_end_run(w, outer);
    own = (tn_stretch){end, own.end, SEGMENTS_AT_ONCE / 2.0};
  }
  fold_into_table(w, node, points, tn_begin_run(w, own, 1, &outer), 1);
  tn_end_run(w, outer);
}
