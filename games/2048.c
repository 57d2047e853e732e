/* 2048. Every tile slides one way, equal neighbours merge and score their sum, and then a new tile appears. */
#include "games/2048.h"
#include "games/registry.h"

enum { LEFT, UP, RIGHT, DOWN, WAYS };
enum { NO_MOVES = 1 };
enum { NO_TILE = 1, TOO_LARGE };
enum {
  PLANES = 31,
  COMMON_DIGITS = 3,                    /* enough for tiles up to 128, which most merges make */
  LARGEST_MERGE = LARGEST_EXPONENT + 5, /* a position that is set may hold sixteen of the largest tile */
};

static const tn_offset steps[WAYS] = {[LEFT] = {0, -1}, [UP] = {-1, 0}, [RIGHT] = {0, 1}, [DOWN] = {1, 0}};

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  *setup = (sim_setup){
      .players = 1,
      .actions = WAYS,
      .fields = {[BOARD] = {"exponents", TN_BOOL, TN_SHAPE(DIGITS, SIDE, SIDE)}},
      .reasons = {[NO_MOVES] = {"no_moves"}},
      .flaws = {[NO_TILE] = "the board has no tile", [TOO_LARGE] = "no tile can be larger than 131072"},
      .symmetries = SIM_EVERY_TURN,
  };
  return NULL;
}

static tn_value opposite(tn_value way) { return tn_xor(way, RIGHT - LEFT); }
static tn_value tiles_of(tn_value board) { return tn_reduce(TN_MAX, board, 0); }
static tn_value same_tiles(tn_value a, tn_value b) { return tn_without(tiles_of(a), tiles_of(tn_xor(a, b))); }

/* Plane n marks the cells whose exponent is n. */
static tn_value by_exponent(tn_value board) {
  tn_value planes = tn_full(board.graph, TN_BOOL, TN_SHAPE(1, SIDE, SIDE), true);
  for (int i = 0; i < tn_shape_of(board).extent[0]; i++)
    planes = tn_concat(0, tn_without(planes, tn_chip(board, 0, i)), tn_and(planes, tn_chip(board, 0, i)));
  return planes;
}

/* A new tile goes in any empty cell, and is a 4 one time in ten, or else a 2. */
static void add_tile(sim_state *s, const char *cell_site, const char *tile_site) {
  tn_value cell = sim_chance(s, cell_site, tn_flatten(tn_not(tiles_of(s->field[BOARD]))));
  tn_value digit = sim_chance(s, tile_site, tn_constant(s->graph, TN_U8, TN_SHAPE(2), (uint8_t[]){9, 1}));
  tn_value tile = tn_and(tn_one_hot(cell, TN_SHAPE(SIDE, SIDE)), tn_eq(tn_iota(s->graph, TN_SHAPE(2, 1, 1)), digit));
  s->field[BOARD] = tn_or(s->field[BOARD], tn_slice(tile, 0, 0, DIGITS));
}

static void start(sim_state *s) {
  add_tile(s, "first_cell", "first_tile");
  add_tile(s, "second_cell", "second_tile");
}

/* Some tile must have an empty cell or its equal in front of it. Equals that can merge one way can the other way. */
static tn_value legal(const sim_state *s) {
  tn_value board = s->field[BOARD], tiles = tiles_of(board), ways[WAYS];
  for (int way = 0; way < WAYS; way++)
    ways[way] = tn_any(
        tn_or(tn_without(tn_shift(tiles, steps[way]), tiles), same_tiles(board, tn_shift(board, steps[way % 2]))));
  return tn_stack(ways[LEFT], ways[UP], ways[RIGHT], ways[DOWN]);
}

/* As tn_shift(), by the step of a way that is chosen in play. The cells move as one row, in reading order. */
static tn_value forward(tn_value cells, tn_value way) {
  tn_value all = tn_full(cells.graph, TN_BOOL, TN_SHAPE(SIDE, SIDE), true), reached = tn_zeros_like(all);
  for (int i = 0; i < WAYS; i++) reached = tn_where(tn_eq(way, i), tn_shift(all, steps[i]), reached);
  tn_value earlier = tn_constant(cells.graph, TN_U64, TN_SHAPE(WAYS), (uint64_t[WAYS]){[LEFT] = 1, [UP] = SIDE});
  tn_value row = tn_pack(tn_reshape(cells, TN_SHAPE((int)tn_cells(tn_shape_of(cells)) / CELLS, CELLS)));
  row = tn_shr(tn_shl(row, tn_take(earlier, opposite(way))), tn_take(earlier, way));
  return tn_and(tn_reshape(tn_unpack(row, CELLS), tn_shape_of(cells)), reached);
}

static tn_value behind(tn_value cells, tn_value way) { return forward(cells, opposite(way)); }

static tn_value advance(tn_value board, tn_value movers, tn_value way) {
  return tn_or(tn_without(board, movers), forward(tn_and(board, movers), way));
}

static tn_value slide(tn_value board, tn_value way) {
  tn_value tiles = tiles_of(board);
  for (int i = 1; i < SIDE; i++) {
    tn_value movers = behind(tn_not(tiles), way);
    board = advance(board, movers, way);
    tiles = advance(tiles, movers, way);
  }
  return board;
}

/* Adds one to the exponents in `cells`, with a carry from digit to digit. */
static tn_value doubled(tn_value board, tn_value cells) {
  for (int i = 0; i < DIGITS; i++) {
    tn_value digit = tn_chip(board, 0, i);
    board = tn_put(board, i, tn_xor(digit, cells));
    cells = tn_and(cells, digit);
  }
  return board;
}

static tn_value worth(tn_value merged) {
  tn_value planes = by_exponent(merged), total = tn_number(merged.graph, TN_I32, 0);
  for (int n = 2; n < tn_shape_of(planes).extent[0] && n <= LARGEST_MERGE; n++)
    total = tn_add(total, tn_shl(tn_sum(tn_chip(planes, 0, n)), n));
  return total;
}

/* Equal neighbours pair off from the front: a tile absorbs the one behind it, unless the one ahead absorbs it first. */
static void play(sim_state *s, tn_value way) {
  tn_value board = slide(s->field[BOARD], way), pairs = same_tiles(board, forward(board, way));
  tn_value merging = tn_without(pairs, behind(tn_without(pairs, behind(pairs, way)), way));
  tn_value absorbed = behind(merging, way), following = behind(absorbed, way);
  board = doubled(tn_without(board, absorbed), merging);
  s->field[BOARD] = advance(board, tn_or(following, behind(following, way)), way);
  add_tile(s, "cell", "tile");

  tn_value merged = tn_and(board, merging), points = worth(tn_slice(merged, 0, 0, COMMON_DIGITS));
  TN_IF (tn_any(tn_slice(merged, 0, COMMON_DIGITS, DIGITS - COMMON_DIGITS)), &points) points = worth(merged);
  s->reward = tn_stack(tn_cast(points, TN_F32));
}

static tn_value ending(const sim_state *s) { return tn_where(tn_any(s->legal), 0, NO_MOVES); }
static tn_value payoff(const sim_state *s, tn_value reason) { return tn_full(s->graph, TN_F32, TN_SHAPE(1), 0); }
static tn_value observe(const sim_state *s, tn_value player) {
  return tn_slice(by_exponent(s->field[BOARD]), 0, 0, PLANES);
}

static tn_value settle(sim_state *s) {
  tn_value larger = tn_slice(by_exponent(s->field[BOARD]), 0, LARGEST_EXPONENT + 1, 1 << DIGITS);
  return tn_where(tn_any(larger), TOO_LARGE, tn_where(tn_any(s->field[BOARD]), 0, NO_TILE));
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
