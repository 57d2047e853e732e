/* Othello. A player with no move must pass, and the game ends as soon as neither can move. */
#include "games/pictures/pictures.h"
#include "games/registry.h"

#include <simul/board.h>

enum { SIZE };
enum { STONES };
enum { NO_MOVES = 1 };
enum { OVERLAP = 1 };

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  int size = option[SIZE];
  *setup = (sim_setup){
      .players = 2,
      .actions = size * size + 1,
      .max_plies = 2 * size * size,
      .fields = {[STONES] = {"stones", TN_BOOL, TN_SHAPE(2, size, size)}},
      .reasons = {[NO_MOVES] = {"no_moves"}},
      .flaws = {[OVERLAP] = SIM_OVERLAP_FLAW},
      .grid = {SIM_ROWS_DOWN, "pass"},
      .zero_sum = true,
      .symmetries = SIM_EVERY_TURN,
  };
  return size % 2 ? "size must be even, so that the first four discs have a centre" : NULL;
}

static tn_value disc_at(const sim_state *s, int row, int column) {
  return tn_and(sim_row(s->graph, sim_board_shape(s), row), sim_column(s->graph, sim_board_shape(s), column));
}

static void start(sim_state *s) {
  int low = s->option[SIZE] / 2 - 1, high = low + 1;
  s->field[STONES] = tn_stack(tn_or(disc_at(s, low, high), disc_at(s, high, low)),
                              tn_or(disc_at(s, low, low), disc_at(s, high, high)));
}

/* A run with a disc at each end is two shorter than the board, at most, and only a run along a side touches that side.
 */
static tn_value outflanked(tn_value from, tn_value theirs, tn_offset step) {
  tn_shape board = tn_shape_of(from);
  tn_value sides = tn_or(sim_column(from.graph, board, 0), sim_column(from.graph, board, board.extent[1] - 1));
  return sim_run_from(from, step.columns ? tn_without(theirs, sides) : theirs, step, board.extent[0] - 2);
}

/* The empty cells that end a run of `theirs` which begins beside one of `mine`. */
static tn_value moves(tn_value mine, tn_value theirs) {
  tn_value ends = tn_zeros_like(mine);
  for (const tn_offset *step = sim_eight_ways.steps; step < sim_eight_ways.steps + 8; step++)
    ends = tn_or(ends, tn_shift(outflanked(mine, theirs, *step), *step));
  return tn_without(ends, tn_or(mine, theirs));
}

static tn_value legal(const sim_state *s) {
  tn_value cells = moves(sim_mine(s), sim_theirs(s));
  return sim_cells_and(cells, tn_not(tn_any(cells)));
}

static void play(sim_state *s, tn_value action) {
  tn_value mine = sim_mine(s), theirs = sim_theirs(s), disc = tn_one_hot(action, sim_board_shape(s));
  tn_value flipped = tn_zeros_like(disc);
  for (const tn_offset *step = sim_eight_ways.steps; step < sim_eight_ways.steps + 8; step++) {
    tn_value run = outflanked(disc, theirs, *step);
    flipped = tn_or(flipped, tn_and(run, tn_any(tn_and(mine, tn_shift(run, *step)))));
  }
  sim_end_turn(s, tn_or(tn_or(mine, disc), flipped), tn_without(theirs, flipped));
}

static tn_value ending(const sim_state *s) {
  tn_value stuck = tn_chip(s->legal, 0, s->option[SIZE] * s->option[SIZE]);
  TN_IF (tn_and(stuck, tn_any(sim_empty(s))), &stuck) stuck = tn_not(tn_any(moves(sim_theirs(s), sim_mine(s))));
  return tn_where(stuck, NO_MOVES, 0);
}

static tn_value score(const sim_state *s) {
  return sim_by_player(s, tn_cast(tn_stack(tn_sum(sim_mine(s)), tn_sum(sim_theirs(s))), TN_F32));
}

static tn_value payoff(const sim_state *s, tn_value reason) { return sim_higher_wins(score(s)); }

static tn_value settle(sim_state *s) { return tn_where(sim_stones_overlap(s), OVERLAP, 0); }

const sim_rules sim_othello = {
    "othello",
    "Outflank and flip the opponent's discs",
    {[SIZE] = {"size", SIM_INTEGER, 8, 4, 16}},
    .declare = declare,
    .start = start,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = sim_stones_seen_by,
    .settle = settle,
    .score = score,
    .notation = &(const sim_notation){.picture = sim_othello_picture},
};
