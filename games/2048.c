/* 2048. Every tile slides one way, equal neighbours merge and score their sum, and then a new tile appears. */
#include "games/2048.h"
#include "games/registry.h"

enum { LEFT, UP, RIGHT, DOWN, WAYS };
enum { NO_MOVES = 1 };
enum { NO_TILE = 1, TOO_LARGE };
enum { PLANES = 31, DIGITS = 5 };

static const tn_offset steps[WAYS] = {[LEFT] = {0, -1}, [UP] = {-1, 0}, [RIGHT] = {0, 1}, [DOWN] = {1, 0}};

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  *setup = (sim_setup){
      .players = 1,
      .actions = WAYS,
      .fields = {[EXPONENTS] = {"exponents", TN_U8, TN_SHAPE(SIDE, SIDE)}},
      .reasons = {[NO_MOVES] = {"no_moves"}},
      .flaws = {[NO_TILE] = "the board has no tile", [TOO_LARGE] = "no tile can be larger than 131072"},
      .symmetries = SIM_EVERY_TURN,
  };
  return NULL;
}

/* A new tile goes in any empty cell, and is a 4 one time in ten, or else a 2. */
static void add_tile(sim_state *s, const char *cell_site, const char *tile_site) {
  tn_value board = tn_flatten(s->field[EXPONENTS]), cell = sim_chance(s, cell_site, tn_eq(board, 0));
  tn_value four = sim_chance(s, tile_site, tn_constant(s->graph, TN_U8, TN_SHAPE(2), (uint8_t[]){9, 1}));
  s->field[EXPONENTS] = tn_reshape(tn_put(board, cell, tn_cast(tn_add(four, 1), TN_U8)), TN_SHAPE(SIDE, SIDE));
}

static void start(sim_state *s) {
  add_tile(s, "first_cell", "first_tile");
  add_tile(s, "second_cell", "second_tile");
}

/* Some tile must have an empty cell or its equal in front of it. */
static tn_value legal(const sim_state *s) {
  tn_value board = s->field[EXPONENTS], tiles = tn_ne(board, 0), ways[WAYS];
  for (int way = 0; way < WAYS; way++) {
    tn_value equal = tn_eq(board, tn_shift(board, steps[way % 2]));
    ways[way] = tn_or(tn_any(tn_without(tn_shift(tiles, steps[way]), tiles)), tn_any(tn_and(tiles, equal)));
  }
  return tn_stack(ways[LEFT], ways[UP], ways[RIGHT], ways[DOWN]);
}

/* Takes one column's cell out of some rows, whose later cells move left. */
static tn_value close_up(tn_value board, tn_value rows, int column) {
  tn_value moving = tn_and(rows, tn_ge(tn_iota(board.graph, TN_SHAPE(SIDE)), column));
  return tn_where(moving, tn_shift(board, steps[LEFT]), board);
}

static tn_value slide_left(tn_value board, tn_value *points) {
  for (int column = SIDE - 2; column >= 0; column--)
    board = close_up(board, tn_eq(tn_slice(board, 1, column, 1), 0), column);
  for (int column = 0; column < SIDE - 1; column++) {
    tn_value tile = tn_slice(board, 1, column, 1), here = tn_eq(tn_iota(board.graph, TN_SHAPE(SIDE)), column);
    tn_value merging = tn_and(tn_ne(tile, 0), tn_eq(tile, tn_slice(board, 1, column + 1, 1)));
    board = tn_where(here, tn_add(tile, tn_cast(merging, TN_U8)), close_up(board, merging, column));
    *points = tn_add(*points, tn_sum(tn_where(merging, tn_shl(2, tn_cast(tile, TN_U64)), 0)));
  }
  return board;
}

/* Every move is a move to the left, on a board that is turned to suit and then turned back. */
static void play(sim_state *s, tn_value action) {
  tn_value upright = tn_or(tn_eq(action, UP), tn_eq(action, DOWN)), reversed = tn_ge(action, RIGHT);
  tn_value board = s->field[EXPONENTS], points = tn_number(s->graph, TN_U64, 0);
  board = tn_where(upright, tn_transpose(board, 0, 1), board);
  board = slide_left(tn_where(reversed, tn_flip(board, 1), board), &points);
  board = tn_where(reversed, tn_flip(board, 1), board);
  s->field[EXPONENTS] = tn_where(upright, tn_transpose(board, 0, 1), board);
  s->reward = tn_stack(tn_cast(tn_cast(points, TN_I32), TN_F32));
  add_tile(s, "cell", "tile");
}

static tn_value ending(const sim_state *s) { return tn_where(tn_any(s->legal), 0, NO_MOVES); }
static tn_value payoff(const sim_state *s, tn_value reason) { return tn_full(s->graph, TN_F32, TN_SHAPE(1), 0); }

/* Plane n marks the exponent n. Splitting the planes by one binary digit at a time spares comparing each cell with
 * every exponent. */
static tn_value observe(const sim_state *s, tn_value player) {
  tn_value digits = tn_unpack(tn_cast(s->field[EXPONENTS], TN_U64), DIGITS);
  tn_value planes = tn_full(s->graph, TN_BOOL, TN_SHAPE(1, SIDE, SIDE), true);
  for (int i = 0; i < DIGITS; i++)
    planes = tn_concat(0, tn_without(planes, tn_chip(digits, -1, i)), tn_and(planes, tn_chip(digits, -1, i)));
  return tn_slice(planes, 0, 0, PLANES);
}

static tn_value settle(sim_state *s) {
  tn_value largest = tn_reduce(TN_MAX, tn_flatten(s->field[EXPONENTS]), 0);
  return tn_where(tn_eq(largest, 0), NO_TILE, tn_where(tn_gt(largest, LARGEST_EXPONENT), TOO_LARGE, 0));
}

static void name_action(const int *option, int action, char name[SIM_NAME_BYTES]) {
  snprintf(name, SIM_NAME_BYTES, "%s", (const char *[WAYS]){"left", "up", "right", "down"}[action]);
}

/* The ways turn as the neighbours of the centre do on a board of 3 by 3. */
static int turn_action(const int *option, int turn, int action) {
  static const int neighbours[WAYS] = {[LEFT] = 3, [UP] = 1, [RIGHT] = 5, [DOWN] = 7};
  int way = 0;
  while (way < DOWN && neighbours[way] != sim_turn_cell(turn, 3, 3, neighbours[action])) way++;
  return way;
}

const sim_rules sim_2048 = {
    "2048",
    "Slide tiles and merge equal ones",
    .declare = declare,
    .start = start,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .settle = settle,
    .name_action = name_action,
    .turn_action = turn_action,
    .notation = &sim_2048_notation,
};
