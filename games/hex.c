/* Hex. Player 0 joins top and bottom, and player 1 left and right. With the swap rule, player 1 may answer the first
 * stone by taking it over, mirrored in the long diagonal. */
#include "games/registry.h"

#include <simul/board.h>

enum { SIZE, SWAP };
enum { STONES, ANCHORED }; /* the stones that are joined to their owner's first edge, the mover's first */
enum { CONNECTION = 1 };
enum { OVERLAP = 1, ALREADY_WON };

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  int size = option[SIZE];
  *setup = (sim_setup){
      .players = 2,
      .actions = size * size + 1,
      .max_plies = size * size + 1,
      .fields = {[STONES] = {"stones", TN_BOOL, TN_SHAPE(2, size, size)},
                 [ANCHORED] = {"anchored", TN_BOOL, TN_SHAPE(2, size, size), .derived = true}},
      .reasons = {[CONNECTION] = {"connection"}},
      .flaws = {[OVERLAP] = SIM_OVERLAP_FLAW, [ALREADY_WON] = "the side to move has already joined its edges"},
      .grid = {SIM_HEXAGONS, "swap"},
      .zero_sum = true,
      .symmetries = {SIM_FLIP_ROWS + SIM_FLIP_COLUMNS},
  };
  return NULL;
}

/* Each player's row or column `line`, the mover's first. */
static tn_value edges(const sim_state *s, int line) {
  return sim_by_player(
      s, tn_stack(sim_row(s->graph, sim_board_shape(s), line), sim_column(s->graph, sim_board_shape(s), line)));
}

static tn_value has_joined(const sim_state *s, int side) {
  return tn_any(tn_chip(tn_and(s->field[ANCHORED], edges(s, s->option[SIZE] - 1)), 0, side));
}

static tn_value may_swap(const sim_state *s) {
  if (!s->option[SWAP]) return tn_number(s->graph, TN_BOOL, false);
  return tn_and(tn_without(tn_eq(s->to_play, 1), tn_any(sim_mine(s))), tn_eq(tn_sum(sim_theirs(s)), 1));
}

static tn_value legal(const sim_state *s) { return sim_cells_and(sim_empty(s), may_swap(s)); }

static void play(sim_state *s, tn_value action) {
  int size = s->option[SIZE];
  tn_value theirs = sim_theirs(s), anchored = tn_chip(s->field[ANCHORED], 0, 0),
           their_anchored = tn_chip(s->field[ANCHORED], 0, 1);
  TN_IF (tn_eq(action, size * size), &action, &theirs, &their_anchored) {
    tn_value cell = tn_nth(theirs, 0);
    action = tn_add(tn_mul(tn_mod(cell, size), size), tn_div(cell, size));
    theirs = their_anchored = tn_zeros_like(theirs);
  }
  tn_value stone = tn_one_hot(action, sim_board_shape(s)), mine = tn_or(sim_mine(s), stone);
  tn_value touching = tn_and(stone, tn_or(tn_chip(edges(s, 0), 0, 0), sim_neighbours(anchored, &sim_hexagonal)));
  s->field[ANCHORED] =
      tn_stack(their_anchored, tn_or(anchored, sim_flood(touching, tn_without(mine, anchored), &sim_hexagonal)));
  sim_end_turn(s, mine, theirs);
}

static tn_value ending(const sim_state *s) { return tn_where(has_joined(s, 1), CONNECTION, 0); }

static tn_value payoff(const sim_state *s, tn_value reason) {
  return sim_last_mover_wins(s, tn_eq(reason, CONNECTION));
}

static tn_value observe(const sim_state *s, tn_value player) {
  tn_value notes = tn_reshape(tn_stack(tn_eq(player, 1), may_swap(s)), TN_SHAPE(2, 1, 1));
  return tn_concat(0, sim_stones_seen_by(s, player), tn_broadcast(notes, tn_shape_of(s->field[STONES])));
}

static tn_value settle(sim_state *s) {
  s->field[ANCHORED] = sim_flood(edges(s, 0), s->field[STONES], &sim_hexagonal);
  return tn_where(sim_stones_overlap(s), OVERLAP, tn_where(has_joined(s, 0), ALREADY_WON, 0));
}

const sim_rules sim_hex = {
    "hex",
    "Join your two sides of a rhombus of hexagons",
    {[SIZE] = {"size", SIM_INTEGER, 11, 1, 26}, [SWAP] = {"swap", SIM_FLAG, true}},
    .declare = declare,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .settle = settle,
};
