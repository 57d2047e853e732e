/* The board library. */
#include <simul/board.h>

const sim_directions sim_orthogonal = {4, {{-1, 0}, {0, -1}, {0, 1}, {1, 0}}};
const sim_directions sim_hexagonal = {6, {{-1, 0}, {-1, 1}, {0, -1}, {0, 1}, {1, -1}, {1, 0}}};
const sim_directions sim_eight_ways = {8, {{0, 1}, {1, -1}, {1, 0}, {1, 1}, {0, -1}, {-1, 1}, {-1, 0}, {-1, -1}}};

tn_value sim_mine(const sim_state *state) { return tn_chip(state->field[0], 0, 0); }
tn_value sim_theirs(const sim_state *state) { return tn_chip(state->field[0], 0, 1); }
tn_value sim_empty(const sim_state *state) { return tn_not(tn_or(sim_mine(state), sim_theirs(state))); }
tn_shape sim_board_shape(const sim_state *state) { return tn_shape_of(sim_mine(state)); }

tn_value sim_stones_seen_by(const sim_state *state, tn_value player) {
  return sim_swap_if(tn_ne(player, state->to_play), state->field[0]);
}

tn_value sim_stones_overlap(const sim_state *state) { return tn_any(tn_and(sim_mine(state), sim_theirs(state))); }

/* The rest take tensors from their caller, whose line they blame for any mistake. */
#undef TN_HERE
#define TN_HERE site

/* Steps are grouped by the way that they move sideways, since only that part can cross an edge and needs a mask. */
tn_value sim_neighbours_at(tn_site site, tn_value cells, const sim_directions *directions) {
  tn_value near = tn_zeros_like(cells);
  for (int i = 0; i < directions->count; i++) {
    tn_value column = tn_zeros_like(cells);
    for (int j = 0; j < directions->count; j++)
      if (directions->steps[j].columns == directions->steps[i].columns)
        column = tn_or(column, tn_shift(cells, (tn_offset){directions->steps[j].rows, 0}));
    bool first = true;
    for (int j = 0; j < i; j++) first &= directions->steps[j].columns != directions->steps[i].columns;
    if (first) near = tn_or(near, tn_shift(column, (tn_offset){0, directions->steps[i].columns}));
  }
  return near;
}

tn_value sim_flood_at(tn_site site, tn_value seeds, tn_value within, const sim_directions *directions) {
  tn_value reached = tn_and(seeds, within);
  TN_IF (tn_any(reached), &reached) {
    TN_UNTIL_STABLE (tn_cells(tn_shape_of(within)), &reached)
      reached = tn_or(reached, tn_and(within, sim_neighbours(reached, directions)));
  }
  return reached;
}

/* Each round leaps over `leap` cells at once, and the leap doubles for as long as that is of use. */
tn_value sim_run_from_at(tn_site site, tn_value from, tn_value through, tn_offset step, int longest) {
  tn_value run = tn_and(through, tn_shift(from, step));
  for (int reach = 1, leap = 1; reach < longest; reach += leap) {
    if (2 * leap <= reach && reach + leap < longest) {
      through = tn_and(through, tn_shift(through, sim_times(leap, step)));
      leap *= 2;
    }
    run = tn_or(run, tn_and(through, tn_shift(run, sim_times(leap, step))));
  }
  return run;
}

tn_value sim_ray_at(tn_site site, tn_value from, tn_value empty, tn_offset step) {
  tn_shape shape = tn_shape_of(empty);
  int rows = shape.extent[shape.rank - 2], columns = shape.extent[shape.rank - 1];
  int side = !step.rows ? columns : !step.columns || rows < columns ? rows : columns;
  empty = tn_and(empty, tn_shift(tn_full(empty.graph, TN_BOOL, shape, true), step));
  for (int leap = 1; leap < side - 1; leap *= 2) {
    from = tn_or(from, tn_and(empty, tn_shift(from, sim_times(leap, step))));
    empty = tn_and(empty, tn_shift(empty, sim_times(leap, step)));
  }
  return tn_shift(from, step);
}

/* Each plane is taken as one long row, and lines that wrap round an edge are masked off once, at the end. */
tn_value sim_has_line_at(tn_site site, tn_value cells, int length) {
  tn_shape shape = tn_shape_of(cells), row = shape;
  tn_value ends = tn_zeros_like(cells), all = tn_not(ends);
  /* This shift refuses what is no board, and leaves nothing of one that is too small. */
  if (shape.rank < 2 || length > tn_cells(shape)) return tn_any(tn_shift(cells, (tn_offset){length, 0}));
  row.extent[row.rank - 1] *= row.extent[row.rank - 2];
  row.extent[row.rank - 2] = 1;
  for (const tn_offset *step = sim_eight_ways.steps; step < sim_eight_ways.steps + 4; step++) {
    tn_value lines = tn_reshape(cells, row);
    for (int found = 1, more; found < length; found += more) {
      more = 2 * found < length ? found : length - found;
      lines = tn_and(
          lines, tn_shift(lines, (tn_offset){0, more * (step->rows * shape.extent[shape.rank - 1] + step->columns)}));
    }
    ends = tn_or(ends, tn_and(tn_reshape(lines, shape), tn_shift(all, sim_times(length > 1 ? length - 1 : 0, *step))));
  }
  return tn_any(ends);
}

tn_value sim_row_at(tn_site site, tn_graph *graph, tn_shape board, int row) {
  return tn_eq(tn_div(tn_iota(graph, board), board.extent[1]), row);
}

tn_value sim_column_at(tn_site site, tn_graph *graph, tn_shape board, int column) {
  return tn_eq(tn_mod(tn_iota(graph, board), board.extent[1]), column);
}

tn_value sim_cells_and_at(tn_site site, tn_value cells, tn_value last_action) {
  return tn_concat(0, tn_flatten(cells), tn_flatten(last_action));
}

void sim_end_turn_at(tn_site site, sim_state *state, tn_value mine, tn_value theirs) {
  state->field[0] = tn_stack(theirs, mine);
  state->to_play = tn_xor(state->to_play, 1);
}

tn_value sim_swap_if_at(tn_site site, tn_value condition, tn_value pair) {
  return tn_where(condition, tn_flip(pair, 0), pair);
}

tn_value sim_by_player_at(tn_site site, const sim_state *state, tn_value pair) {
  return sim_swap_if(tn_ne(state->to_play, 0), pair);
}

tn_value sim_last_mover_wins_at(tn_site site, const sim_state *state, tn_value won) {
  return tn_where(won, sim_by_player(state, tn_constant(state->graph, TN_F32, TN_SHAPE(2), (float[]){-1, 1})), 0.0);
}

tn_value sim_higher_wins_at(tn_site site, tn_value scores) {
  tn_value others = tn_flip(scores, 0);
  return tn_where(tn_gt(scores, others), 1.0, tn_where(tn_lt(scores, others), -1.0, 0.0));
}
