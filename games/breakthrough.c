/* Breakthrough. Player 0 starts at the bottom. Actions and observations turn the board so that their player moves up.
 */
#include "games/pictures/pictures.h"
#include "games/registry.h"

#include <simul/board.h>

enum { ROWS, COLUMNS };
enum { STONES };
enum { FAR_ROW = 1, NO_PIECES };
enum { OVERLAP = 1, TOO_MANY, ALREADY_WON };
enum { LEFT, STRAIGHT, RIGHT, WAYS };

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  int cells = option[ROWS] * option[COLUMNS];
  *setup = (sim_setup){
      .players = 2,
      .actions = WAYS * cells,
      .max_plies = 4 * cells, /* beyond any game: four rows of pieces can make only so many steps */
      .fields = {[STONES] = {"stones", TN_BOOL, TN_SHAPE(2, option[ROWS], option[COLUMNS])}},
      .reasons = {[FAR_ROW] = {"far_row"}, [NO_PIECES] = {"no_pieces"}},
      .flaws = {[OVERLAP] = SIM_OVERLAP_FLAW,
                [TOO_MANY] = "a side has more pieces than it starts with",
                [ALREADY_WON] = "the side to move has already won"},
      .grid = {SIM_ROWS_UP},
      .zero_sum = true,
      .symmetries = {SIM_FLIP_COLUMNS},
  };
  return NULL;
}

static void start(sim_state *s) {
  tn_value top = tn_or(sim_row(s->graph, sim_board_shape(s), 0), sim_row(s->graph, sim_board_shape(s), 1));
  s->field[STONES] = tn_stack(tn_flip(top, 0), top);
}

/* Turns a board to face a player, or back again. */
static tn_value facing(tn_value player, tn_value board) {
  return tn_where(tn_ne(player, 0), tn_flip(board, -2), board);
}

static tn_value ahead(tn_value cells, int way) { return tn_shift(cells, (tn_offset){-1, way - STRAIGHT}); }
static tn_value behind(tn_value cells, int way) { return tn_shift(cells, (tn_offset){1, STRAIGHT - way}); }

/* A piece steps forward to an empty cell, and may capture on the diagonals only. */
static tn_value legal(const sim_state *s) {
  tn_value mine = facing(s->to_play, sim_mine(s)), empty = facing(s->to_play, sim_empty(s));
  return tn_and(mine, tn_stack(behind(tn_not(mine), LEFT), behind(empty, STRAIGHT), behind(tn_not(mine), RIGHT)));
}

static void play(sim_state *s, tn_value action) {
  tn_value move = tn_one_hot(action, TN_SHAPE(WAYS, s->option[ROWS], s->option[COLUMNS]));
  tn_value from = facing(s->to_play, tn_reduce(TN_MAX, move, 0)), to = tn_zeros_like(from);
  for (int way = LEFT; way < WAYS; way++) to = tn_or(to, ahead(tn_chip(move, 0, way), way));
  to = facing(s->to_play, to);
  sim_end_turn(s, tn_or(tn_without(sim_mine(s), from), to), tn_without(sim_theirs(s), to));
}

static tn_value has_crossed(tn_value player, tn_value pieces) { return tn_any(tn_chip(facing(player, pieces), 0, 0)); }

/* The foremost piece always has a diagonal move, so nobody is ever blocked. */
static tn_value ending(const sim_state *s) {
  return tn_where(has_crossed(tn_xor(s->to_play, 1), sim_theirs(s)), FAR_ROW,
                  tn_where(tn_any(sim_mine(s)), 0, NO_PIECES));
}

static tn_value payoff(const sim_state *s, tn_value reason) { return sim_last_mover_wins(s, tn_ne(reason, 0)); }

static tn_value observe(const sim_state *s, tn_value player) { return facing(player, sim_stones_seen_by(s, player)); }

static tn_value settle(sim_state *s) {
  tn_value won = tn_or(has_crossed(s->to_play, sim_mine(s)), tn_not(tn_any(sim_theirs(s))));
  tn_value too_many = tn_gt(tn_max(tn_sum(sim_mine(s)), tn_sum(sim_theirs(s))), 2 * s->option[COLUMNS]);
  return tn_where(sim_stones_overlap(s), OVERLAP, tn_where(too_many, TOO_MANY, tn_where(won, ALREADY_WON, 0)));
}

static int mirror(const int *option, int turn, int action) {
  int cells = option[ROWS] * option[COLUMNS];
  return (RIGHT - action / cells) * cells + sim_turn_cell(turn, option[ROWS], option[COLUMNS], action % cells);
}

static void name_move(const sim_fields *position, int action, char name[SIM_NAME_BYTES]) {
  int rows = position->option[ROWS], columns = position->option[COLUMNS];
  int way = action / (rows * columns), row = action / columns % rows, column = action % columns;
  int number = *position->to_play ? row + 1 : rows - row, forward = *position->to_play ? -1 : 1;
  snprintf(name, SIM_NAME_BYTES, "%c%d%c%d", 'a' + column, number, 'a' + column + way - STRAIGHT, number + forward);
}

const sim_rules sim_breakthrough = {
    "breakthrough",
    "Race a piece to the far row",
    {[ROWS] = {"rows", SIM_INTEGER, 8, 4, 26}, [COLUMNS] = {"columns", SIM_INTEGER, 8, 2, 26}},
    .declare = declare,
    .start = start,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .settle = settle,
    .turn_action = mirror,
    .notation = &(const sim_notation){.name = name_move, .picture = sim_breakthrough_picture},
};
