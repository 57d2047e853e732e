/* Games won by making a line: tic-tac-toe, gomoku (free style, so a longer line wins too) and connect four. */
#include "games/pictures/pictures.h"
#include "games/registry.h"

#include <simul/board.h>

enum { STONES };
enum { LINE = 1, FULL_BOARD };
enum { OVERLAP = 1, ALREADY_WON, FLOATING };

static const tn_offset up = {-1, 0}, down = {1, 0};

static const char *declare_board(sim_setup *setup, int rows, int columns, int actions, sim_grid grid) {
  *setup = (sim_setup){
      .players = 2,
      .actions = actions,
      .max_plies = rows * columns,
      .fields = {[STONES] = {"stones", TN_BOOL, TN_SHAPE(2, rows, columns)}},
      .reasons = {[LINE] = {"line"}, [FULL_BOARD] = {"full_board"}},
      .flaws = {[OVERLAP] = SIM_OVERLAP_FLAW,
                [ALREADY_WON] = "the side to move already has a line",
                [FLOATING] = "a disc has an empty cell below it"},
      .grid = grid,
      .zero_sum = true,
      .symmetries = SIM_EVERY_TURN,
  };
  for (int i = 1; grid.style == SIM_COLUMNS && i < SIM_MAX_SYMMETRIES - 1; i++) setup->symmetries[i] = 0;
  return NULL;
}

static tn_value ending_by(const sim_state *s, int length) {
  return tn_where(sim_has_line(sim_theirs(s), length), LINE, tn_where(tn_any(s->legal), 0, FULL_BOARD));
}

static tn_value flaw_by(const sim_state *s, int length) {
  return tn_where(sim_stones_overlap(s), OVERLAP, tn_where(sim_has_line(sim_mine(s), length), ALREADY_WON, 0));
}

static tn_value payoff(const sim_state *s, tn_value reason) { return sim_last_mover_wins(s, tn_eq(reason, LINE)); }

static void place(sim_state *s, tn_value stone) { sim_end_turn(s, tn_or(sim_mine(s), stone), sim_theirs(s)); }

static void play_cell(sim_state *s, tn_value action) { place(s, tn_one_hot(action, sim_board_shape(s))); }

/* ---- Tic-tac-toe ---- */

static const char *declare_three(sim_setup *setup, const int *option, int max_plies) {
  return declare_board(setup, 3, 3, 9, (sim_grid){SIM_ROWS_UP});
}
static tn_value ending_three(const sim_state *s) { return ending_by(s, 3); }
static tn_value settle_three(sim_state *s) { return flaw_by(s, 3); }

const sim_rules sim_tic_tac_toe = {
    "tic_tac_toe",
    "Three in a row on a 3x3 board",
    .declare = declare_three,
    .legal = sim_empty,
    .play = play_cell,
    .ending = ending_three,
    .payoff = payoff,
    .observe = sim_stones_seen_by,
    .settle = settle_three,
    .notation = &(const sim_notation){.picture = sim_tic_tac_toe_picture},
};

/* ---- Gomoku ---- */

enum { SIZE, K };

static const char *declare_gomoku(sim_setup *setup, const int *option, int max_plies) {
  if (option[K] > option[SIZE]) return "a line of k stones does not fit on the board; make k at most size";
  return declare_board(setup, option[SIZE], option[SIZE], option[SIZE] * option[SIZE], (sim_grid){SIM_ROWS_UP});
}
static tn_value ending_gomoku(const sim_state *s) { return ending_by(s, s->option[K]); }
static tn_value settle_gomoku(sim_state *s) { return flaw_by(s, s->option[K]); }

const sim_rules sim_gomoku = {
    "gomoku",
    "Five or more in a row",
    {[SIZE] = {"size", SIM_INTEGER, 15, 2, 26}, [K] = {"k", SIM_INTEGER, 5, 2, 26}},
    .declare = declare_gomoku,
    .legal = sim_empty,
    .play = play_cell,
    .ending = ending_gomoku,
    .payoff = payoff,
    .observe = sim_stones_seen_by,
    .settle = settle_gomoku,
    .notation = &(const sim_notation){.picture = sim_gomoku_picture},
};

/* ---- Connect four ---- */

enum { ROWS, COLUMNS };

static const char *declare_four(sim_setup *setup, const int *option, int max_plies) {
  return declare_board(setup, option[ROWS], option[COLUMNS], option[COLUMNS], (sim_grid){SIM_COLUMNS});
}

static tn_value open_columns(const sim_state *s) { return tn_chip(sim_empty(s), 0, 0); }

static void drop(sim_state *s, tn_value action) {
  tn_value empty = sim_empty(s), lowest = tn_without(empty, tn_shift(empty, up));
  place(s, tn_and(lowest, tn_one_hot(action, TN_SHAPE(s->option[COLUMNS]))));
}

static tn_value ending_four(const sim_state *s) { return ending_by(s, 4); }

static tn_value settle_four(sim_state *s) {
  tn_value empty = sim_empty(s);
  return tn_where(tn_any(tn_and(empty, tn_shift(tn_not(empty), down))), FLOATING, flaw_by(s, 4));
}

const sim_rules sim_connect_four = {
    "connect_four",
    "Four in a row, with discs that fall",
    {[ROWS] = {"rows", SIM_INTEGER, 6, 1, 26}, [COLUMNS] = {"columns", SIM_INTEGER, 7, 1, 26}},
    .declare = declare_four,
    .legal = open_columns,
    .play = drop,
    .ending = ending_four,
    .payoff = payoff,
    .observe = sim_stones_seen_by,
    .settle = settle_four,
};
