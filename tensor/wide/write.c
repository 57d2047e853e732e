/* Lowers a wide kernel: turns each unit of its geometry into points, and hands them to the writer for its form. */
#include "tensor/wide/wide.h"

#include <math.h>

/* A store that passes the caches by is slow unless its neighbours follow at once and do the same. */
static bool streams(const tn_puller *w, tn_address address) {
  const tn_geometry *g = w->geometry;
  if (!w->code->vectors || g->form != TN_BY_CELLS || g->rows > 1 || tn_strides_of(tn_output_of(w)) ||
      g->lanes == TN_NO_DIMENSION)
    return false;
  bool outermost = true;
  for (int d = 0; d < g->lanes; d++) outermost &= g->extent[d] == 1;
  return (outermost || g->extent[g->lanes] % g->step[g->lanes] == 0) && tn_code_is(w->code, address.mask, true) &&
         address.size * 8 == w->code->lane_bits && address.stride == (uint64_t)address.size;
}

void tn_store_cells(tn_puller *w, const tn_points *points, const tn_lanes *cells) {
  const tn_node *output = tn_output_of(w);
  EACH_POINT (i, points) {
    tn_lane value = tn_lower_stored(w->code, output->type, cells->at[i]);
    tn_address address = tn_address_of(w, output, &points->at[i]);
    w->needs_64_bits |= address.size == 8 && (address.stride || address.index);
    if (streams(w, address))
      tn_code_add(w->code,
                  (tn_instruction){TN_LANE_STREAM,
                                   {address.offset, tn_code_given(w->code, TN_LANE_ARGUMENT, TN_TARGET_PORT), value},
                                   .varying = true,
                                   .memory = address.memory,
                                   .size = address.size});
    else tn_code_store(w->code, address, value);
  }
}

void tn_store_entry(tn_puller *w, tn_point point, tn_lane place, tn_lane value) {
  point.at[0] = tn_at_value(w, place, 1);
  tn_store_cells(w, &(tn_points){1, &point}, &(tn_lanes){{value}});
}

static tn_address alarm_of(tn_puller *w) {
  int memory = tn_code_port(w->code, TN_ALARM_PORT);
  w->code->memories[memory].changes = true;
  return (tn_address){memory, sizeof(int32_t)};
}

void tn_raise_alarm(tn_puller *w, int id, tn_lane fault) {
  if (id != w->watching) return;
  tn_code_region(w->code, tn_code_any(w->code, fault));
  tn_code_expect(w->code, 0);
  tn_code_store(w->code, alarm_of(w), WORD(1));
  tn_code_close(w->code);
}

tn_lane tn_all_is_well(tn_puller *w) {
  return w->watching ? BY(EQ, tn_code_load(w->code, alarm_of(w)), 0) : tn_code_truth(w->code, true);
}

static void write_cells(tn_puller *w, tn_points *points) {
  w->reading_ahead = true;
  tn_lanes cells = tn_pull(w, tn_root_of(w), points);
  tn_store_cells(w, points, &cells);
}

static void write_places(tn_puller *w, tn_points *points) {
  const tn_node *output = tn_output_of(w), *node = tn_wide_node(w, tn_root_of(w));
  tn_shape shape = node->shape;
  tn_lane limit = BY(MUL, tn_extent(w, shape.extent[0]), (uint64_t)tn_span(shape, 1, shape.rank));
  w->reading_ahead = true;
  tn_lanes cells = tn_pull(w, node->operands[1], points), values = tn_pull(w, node->operands[0], points);
  w->needs_64_bits |= tn_type_bits(node->type) == 64;
  EACH_POINT (i, points) {
    tn_point p = points->at[i];
    tn_require(w, &p, OP(LT, cells.at[i], limit));
    tn_address address = tn_element_of(w, output, &p, tn_at_value(w, cells.at[i], 1));
    address.mask = OP(AND, p.inside, p.lanes);
    tn_code_store(w->code, address, tn_lower_stored(w->code, node->type, values.at[i]));
  }
}

static void (*const writers[])(tn_puller *w, tn_points *points) = {
    [TN_BY_CELLS] = write_cells,    [TN_BY_RUNS] = tn_write_runs,         [TN_BY_TURNING] = tn_write_turned,
    [TN_BY_PLACING] = write_places, [TN_BY_SEGMENTS] = tn_write_segments, [TN_BY_ENDS] = tn_write_ends,
};

static int cells_after_lanes(const tn_geometry *g) {
  int cells = 1;
  for (int d = g->lanes + 1; d < g->rank; d++) cells *= g->extent[d];
  return cells;
}

/* Moves a point to its vector of a block. `remaining` is how many of the block's cells exist, unless all do. */
static void spread_lanes(tn_puller *w, tn_point *p, int vector, tn_lane remaining) {
  const tn_geometry *g = w->geometry;
  tn_coordinate cell = tn_at_lanes(w, (tn_coordinate){}, (int64_t)vector * w->code->lanes), place = cell;
  for (int d = g->rank - 1; d > g->lanes; d--) *tn_along_dimension(p, d) = tn_at_divide(w, &place, g->extent[d]);
  *tn_along_dimension(p, g->lanes) = tn_at_sum(w, *tn_along_dimension(p, g->lanes), place, 1);
  if (!remaining || (tn_code_is_constant(w->code, remaining) &&
                     w->code->at[remaining].number > (uint64_t)cell.fixed[w->code->lanes - 1]))
    return;
  tn_require(w, p,
             tn_code_is_constant(w->code, remaining)
                 ? OP(LT_SMALL, tn_code_given(w->code, TN_LANE_INDEX, 0), BY(SUB, remaining, (uint64_t)cell.fixed[0]))
                 : OP(LT_SMALL, tn_at_lane_value(w, cell), remaining));
  if (!tn_at_varies(w, place)) tn_require(w, p, OP(LT, WORD(cell.fixed[0]), remaining));
}

/* A last block that would overhang is moved back, or else repeats the last row. Either way it does some rows again. */
static tn_coordinate row_of_block(tn_puller *w, tn_coordinate first, int row) {
  const tn_geometry *g = w->geometry;
  int extent = g->extent[g->row];
  bool moved = extent >= g->rows;
  if (!moved) first = tn_at_sum(w, first, tn_at_constant(w, row), 1);
  if (!moved || extent % g->rows) {
    tn_lane last = BY(SUB, tn_extent(w, extent), moved ? (uint64_t)g->rows : 1);
    first = tn_at_value(w, tn_lower_binary(w->code, TN_OP_MIN, TN_U64, tn_at_lane_value(w, first), last), 1);
  }
  return moved ? tn_at_sum(w, first, tn_at_constant(w, row), 1) : first;
}

/* A row's vectors are neighbours, so that what they share is in a register only briefly. */
static void write_block(tn_puller *w, tn_point base, int vectors, tn_lane remaining) {
  const tn_geometry *g = w->geometry;
  tn_points points = tn_new_points(w, g->rows * vectors);
  EACH_POINT (i, &points) {
    tn_point *p = &points.at[i];
    *p = base;
    if (g->rows > 1) *tn_along_dimension(p, g->row) = row_of_block(w, *tn_along_dimension(&base, g->row), i / vectors);
    if (g->lanes != TN_NO_DIMENSION) spread_lanes(w, p, i % vectors, remaining);
  }
  writers[g->form](w, &points);
}

static void write_rows(tn_puller *w, tn_point base, int cells, tn_lane remaining) {
  const tn_geometry *g = w->geometry;
  tn_lane outer = w->code->scope;
  if (g->row != TN_NO_DIMENSION && g->step[g->row] > g->rows) {
    tn_stretch all = tn_whole_run(w, g->extent[g->row]);
    tn_lane first = tn_at_lane_value(w, *tn_along_dimension(&base, g->row));
    tn_lane end = tn_lower_binary(w->code, TN_OP_MIN, TN_U64, BY(ADD, first, (uint64_t)g->step[g->row]), all.end);
    *tn_along_dimension(&base, g->row) =
        tn_begin_run(w, (tn_stretch){first, end, all.expected / ceil(all.expected / g->step[g->row])}, g->rows, &outer);
  }
  write_block(w, base, (cells + w->code->lanes - 1) / w->code->lanes, remaining);
  tn_end_run(w, outer);
}

/* The last block along the lanes has code of its own, with masks, if it may be short. */
static void write_unit(tn_puller *w, tn_point base) {
  const tn_geometry *g = w->geometry;
  if (g->lanes == TN_NO_DIMENSION) {
    write_rows(w, base, 1, 0);
    return;
  }
  int extent = g->extent[g->lanes], step = g->step[g->lanes], inner = cells_after_lanes(g);
  tn_lane left = OP(SUB, tn_extent(w, extent), tn_at_lane_value(w, *tn_along_dimension(&base, g->lanes)));
  tn_lane is_short = extent > 0 && extent % step == 0 ? tn_code_truth(w->code, false) : BY(LT, left, (uint64_t)step);
  double blocks = (double)tn_resolve(w->expected, extent) / step, whole = blocks ? floor(blocks) / ceil(blocks) : 0;
  if (!tn_code_is(w->code, is_short, true)) {
    tn_code_region(w->code, tn_code_not(w->code, is_short));
    tn_code_expect(w->code, whole);
    write_rows(w, base, step * inner, 0);
    tn_code_close(w->code);
  }
  if (tn_code_is(w->code, is_short, false)) return;
  tn_code_region(w->code, is_short);
  tn_code_expect(w->code, 1 - whole);
  if (extent > 0) write_rows(w, base, extent % step * inner, WORD(extent % step * inner));
  else write_rows(w, base, step * inner, BY(MUL, left, (uint64_t)inner));
  tn_code_close(w->code);
}

static tn_point first_point_of(tn_puller *w, tn_lane unit) {
  const tn_geometry *g = w->geometry;
  tn_lane always = tn_code_truth(w->code, true);
  tn_point point = {.inside = always, .lanes = always};
  for (int d = g->rank - 1; d >= 0; d--) {
    tn_lane extent = BY(ADD, tn_extent(w, g->extent[d]), (uint64_t)(g->tail && d == g->run) + (uint64_t)g->step[d] - 1);
    tn_lane count = tn_lower_binary(w->code, TN_OP_DIV, TN_U64, extent, WORD(g->step[d]));
    if (tn_code_is(w->code, count, 1)) continue;
    bool outermost = true;
    for (int before = 0; before < d; before++) outermost &= g->extent[before] == 1 && before != g->run;
    tn_lane above = outermost ? WORD(0) : tn_lower_binary(w->code, TN_OP_DIV, TN_U64, unit, count);
    *tn_along_dimension(&point, d) =
        tn_at_value(w, BY(MUL, OP(SUB, unit, OP(MUL, above, count)), (uint64_t)g->step[d]), g->step[d]);
    unit = above;
  }
  return point;
}

static tn_code *lower(tn_arena *arena, const tn_kernel *kernel, const tn_machine *machine, tn_lengths expected,
                      int lane_bits) {
  tn_code *code = tn_code_create(arena, machine, lane_bits);
  tn_puller w = {code,
                 kernel->graph,
                 &kernel->geometry,
                 expected,
                 TN_NEW(arena, struct tn_memo *, kernel->graph->count),
                 kernel->watching};
  code->wide = true;
  code->items = 1;
  if (!code->vectors) code->lanes = TN_PARTS;
  tn_lane unit = tn_code_given(code, TN_LANE_FIRST, 0);
  if (code->vectors) {
    unit = tn_code_for(code, unit, tn_code_given(code, TN_LANE_END, 0), 1);
    tn_code_expect(code, 1);
  }
  write_unit(&w, first_point_of(&w, unit));
  if (code->vectors) tn_code_close(code);
  if (w.needs_64_bits && lane_bits < 64) return lower(arena, kernel, machine, expected, 64);
  tn_code_finish(code, machine);
  return code;
}

tn_code *tn_lower_wide(tn_arena *arena, const tn_kernel *kernel, const tn_machine *machine, tn_lengths expected) {
  tn_code *code = lower(arena, kernel, machine, expected, machine->vector_bytes ? 32 : 64);
  bool varies = code->vectors;
  for (const tn_instruction *x = code->at; x < code->at + code->count; x++) varies |= x->live && x->varying;
  if (!varies) code->lanes = 1;
  return code;
}
