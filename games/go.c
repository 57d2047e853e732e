/* Go, with Tromp-Taylor area scoring, no suicide and positional superko.
 *
 * Legality needs only to know which stones are in atari, and a move can change that only for the chains that it
 * touches. Superko is explained at fresh_moves(). In every pair of planes, the mover's comes first. */
#include "games/registry.h"

#include <simul/board.h>

enum { SIZE, KOMI, SUPERKO, HISTORY };
enum { FORBID, LOSE };
enum {
  STONES,
  PASSES, /* in a row */
  KOMI_FIELD,
  ATARI,    /* the stones whose chain has one liberty */
  LOST,     /* the points where each side has ever had a stone captured */
  KEY,      /* of this position */
  KEYS,     /* of the position before each move */
  REPEATED, /* under superko=lose: the last move repeated a position */
  EARLIER,  /* the boards before this one */
};
enum { TWO_PASSES = 1, MOVE_LIMIT, REPETITION };
enum { OVERLAP = 1, NO_LIBERTY };
enum { TALLY_BITS = 9, TALLY_MASK = (1 << TALLY_BITS) - 1, LONGEST_GAME = 5000 };

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  int size = option[SIZE], standard = 2 * size * size;
  *setup = (sim_setup){
      .players = 2,
      .actions = size * size + 1,
      .max_plies = standard,
      .fields = {[STONES] = {"stones", TN_BOOL, TN_SHAPE(2, size, size)},
                 [PASSES] = {"passes", TN_U8},
                 [KOMI_FIELD] = {"komi", TN_F32, .option = "komi"},
                 [ATARI] = {"atari", TN_BOOL, TN_SHAPE(size, size), .derived = true},
                 [LOST] = {"lost", TN_BOOL, TN_SHAPE(2, size, size), .derived = true},
                 [KEY] = {"key", TN_U64, .derived = true},
                 [KEYS] = {"keys", TN_U64, TN_SHAPE(max_plies > standard ? max_plies : standard), .derived = true},
                 [REPEATED] = {"repeated", TN_BOOL, .derived = true}},
      .reasons = {[TWO_PASSES] = {"two_passes"},
                  [MOVE_LIMIT] = {"move_limit", .adjudicated = true},
                  [REPETITION] = {"repetition", .adjudicated = true}},
      .flaws = {[OVERLAP] = SIM_OVERLAP_FLAW, [NO_LIBERTY] = "a chain has no liberty"},
      .grid = {SIM_GO_LINES, "pass"},
      .zero_sum = true,
      .symmetries = SIM_EVERY_TURN,
  };
  if (option[HISTORY] > 1)
    setup->fields[EARLIER] = sim_history_field("earlier", TN_SHAPE(2, size, size), option[HISTORY] - 1);
  return max_plies > LONGEST_GAME ? "max_plies is at most 5000, because every position is remembered for superko"
                                  : NULL;
}

static tn_value around(tn_value cells) { return sim_neighbours(cells, &sim_orthogonal); }
static tn_value chains(tn_value seeds, tn_value stones) { return sim_flood(seeds, stones, &sim_orthogonal); }

/* ---- Keys. A position's key is a hash of its stones, whose low bits are replaced by a tally for each colour: the
 * exclusive or of point + 1 over its stones. Two tallies that differ by one stone thus name that stone. ---- */

static tn_value tally_shift(tn_value colour) { return tn_mul(tn_cast(tn_cast(colour, TN_U8), TN_U64), TALLY_BITS); }

static tn_value tally_in(tn_value key, tn_value colour) {
  return tn_cast(tn_and(tn_shr(key, tally_shift(colour)), TALLY_MASK), TN_I32);
}

static tn_value tally_of(tn_value stones, tn_value colour) {
  tn_value names = tn_add(tn_iota(stones.graph, tn_shape_of(stones)), 1), tally = tn_number(stones.graph, TN_I32, 0);
  for (int bit = 0; bit < TALLY_BITS; bit++)
    tally = tn_or(tally, tn_shl(tn_and(tn_sum(tn_and(stones, tn_ne(tn_and(names, 1 << bit), 0))), 1), bit));
  return tn_shl(tn_cast(tally, TN_U64), tally_shift(colour));
}

static tn_value key_of(const sim_state *s, tn_value mine, tn_value theirs, tn_value tallies) {
  tn_value hash = tn_hash(sim_by_player(s, tn_stack(mine, theirs)), 0);
  return tn_or(tn_shl(hash, 2 * TALLY_BITS), tn_and(tallies, (1 << 2 * TALLY_BITS) - 1));
}

/* ---- Moves ---- */

typedef struct move {
  tn_value stone, captured, mine, theirs, key; /* the last three as they are afterwards */
} move;

static move try_move(const sim_state *s, tn_value point) {
  move m = {.stone = tn_one_hot(point, sim_board_shape(s))};
  m.captured = chains(around(m.stone), tn_and(sim_theirs(s), s->field[ATARI]));
  m.mine = tn_or(sim_mine(s), m.stone);
  m.theirs = tn_without(sim_theirs(s), m.captured);
  tn_value name = tn_where(tn_any(m.stone), tn_add(tn_cast(tn_cast(point, TN_U16), TN_U64), 1), 0);
  tn_value tallies = tn_xor(s->field[KEY], tn_shl(name, tally_shift(s->to_play)));
  TN_IF (tn_any(m.captured), &tallies) tallies = tn_xor(tallies, tally_of(m.captured, tn_xor(s->to_play, 1)));
  m.key = key_of(s, m.mine, m.theirs, tallies);
  return m;
}

/* Those of `points` that would not repeat one of the last `window` positions, or only the last in a lenient replay.
 *
 * A move adds one stone to the mover's and removes none, so for each earlier position the tallies name the only move
 * that could lead back to it. And the search can stop at the move that placed an anchor: a stone that outlasts any move
 * now, on a point where its colour had never been. Every position before that lacks it. */
static tn_value fresh_moves(const sim_state *s, tn_value points, int window) {
  tn_value weak = tn_and(sim_theirs(s), s->field[ATARI]), retaken = tn_chip(s->field[LOST], 0, 0);
  tn_value anchors = tn_without(tn_reduce(TN_MAX, tn_without(s->field[STONES], s->field[LOST]), 0), weak);
  tn_value capturing = tn_and(retaken, around(weak)), opponent = tn_xor(s->to_play, 1);
  tn_value searching = tn_any(tn_and(points, retaken)), ply = s->ply, later = s->field[KEY], colour = opponent;
  TN_WHILE (tn_and(searching, tn_ne(ply, 0)), window, &searching, &ply, &later, &colour, &points) {
    ply = tn_sub(ply, 1);
    tn_value key = tn_take(s->field[KEYS], ply), change = tn_xor(key, s->field[KEY]);
    searching = tn_not(tn_take(tn_flatten(anchors), tn_sub(tally_in(tn_xor(key, later), colour), 1)));
    tn_value point = tn_sub(tally_in(change, s->to_play), 1);
    tn_value possible = tn_and(points, tn_where(tn_eq(tally_in(change, opponent), 0), retaken, capturing));
    TN_IF (tn_and(searching, tn_take(tn_flatten(possible), point)), &points) {
      move m = try_move(s, point);
      points = tn_without(points, tn_and(m.stone, tn_eq(m.key, key)));
    }
    searching = tn_without(searching, s->lenient);
    later = key;
    colour = tn_xor(colour, 1);
  }
  return points;
}

/* A stone may go where it has a liberty, joins a chain that keeps one, or captures. Simple ko is a window of one. */
static tn_value legal(const sim_state *s) {
  tn_value empty = sim_empty(s), atari = s->field[ATARI];
  tn_value breath = tn_or(empty, tn_or(tn_without(sim_mine(s), atari), tn_and(sim_theirs(s), atari)));
  tn_value points = tn_and(empty, around(breath));
  points = fresh_moves(s, points, s->option[SUPERKO] == FORBID ? LONGEST_GAME : 1);
  return sim_cells_and(points, tn_number(s->graph, TN_BOOL, true));
}

/* Those chains through `seeds` that have fewer than two liberties. Each is followed only until it shows two. */
static tn_value short_of_liberties(tn_value seeds, tn_value mine, tn_value theirs) {
  int points = (int)tn_cells(tn_shape_of(seeds));
  tn_value empty = tn_not(tn_or(mine, theirs)), found = tn_zeros_like(seeds);
  TN_WHILE (tn_any(seeds), points, &seeds, &found) {
    tn_value chain = tn_first(seeds), friends = tn_where(tn_any(tn_and(chain, mine)), mine, theirs);
    tn_value growing = tn_number(seeds.graph, TN_BOOL, true), few = growing;
    TN_WHILE (tn_and(growing, few), points, &chain, &growing, &few) {
      tn_value near = around(chain), more = tn_without(tn_and(near, friends), chain);
      few = tn_lt(tn_sum(tn_and(near, empty)), 2);
      growing = tn_any(more);
      chain = tn_or(chain, more);
    }
    found = tn_where(few, tn_or(found, chain), found);
    seeds = tn_without(seeds, chain);
  }
  return found;
}

static void play(sim_state *s, tn_value action) {
  s->field[KEYS] = tn_put(s->field[KEYS], s->ply, s->field[KEY]);
  move m = try_move(s, action);
  if (s->option[SUPERKO] == LOSE)
    s->field[REPEATED] = tn_any(tn_without(m.stone, fresh_moves(s, m.stone, LONGEST_GAME)));

  /* The mover's chains beside a capture gain a liberty, and those beside the new stone are looked at again with it. */
  tn_value changed = tn_or(m.stone, m.captured), atari = s->field[ATARI];
  atari = tn_without(atari, tn_or(m.captured, chains(around(changed), tn_and(sim_mine(s), atari))));
  tn_value touched = tn_or(m.stone, tn_and(around(m.stone), m.theirs));
  s->field[ATARI] = tn_or(atari, short_of_liberties(touched, m.mine, m.theirs));

  s->field[LOST] = tn_stack(tn_or(tn_chip(s->field[LOST], 0, 1), m.captured), tn_chip(s->field[LOST], 0, 0));
  s->field[KEY] = m.key;
  s->field[PASSES] = tn_where(tn_any(m.stone), 0, tn_add(s->field[PASSES], 1));
  if (s->option[HISTORY] > 1) s->field[EARLIER] = sim_record_board(s->field[EARLIER], s->ply, s->field[STONES]);
  sim_end_turn(s, m.mine, m.theirs);
}

/* ---- The end ---- */

static tn_value ending(const sim_state *s) {
  tn_value reason = tn_where(tn_ge(s->field[PASSES], 2), TWO_PASSES, tn_where(s->at_limit, MOVE_LIMIT, 0));
  return s->option[SUPERKO] == LOSE ? tn_where(s->field[REPEATED], REPETITION, reason) : reason;
}

/* A side's area is its stones, and the empty points that reach its stones alone. */
static tn_value score(const sim_state *s) {
  tn_value stones = s->field[STONES], reach = tn_or(stones, chains(around(stones), sim_empty(s)));
  tn_value area = tn_without(reach, tn_flip(reach, 0));
  return sim_by_player(s, tn_cast(tn_stack(tn_sum(tn_chip(area, 0, 0)), tn_sum(tn_chip(area, 0, 1))), TN_F32));
}

static tn_value payoff(const sim_state *s, tn_value reason) {
  tn_value totals = tn_add(score(s), tn_stack(tn_number(s->graph, TN_F32, 0), s->field[KOMI_FIELD]));
  tn_value mover_wins = sim_by_player(s, tn_constant(s->graph, TN_F32, TN_SHAPE(2), (float[]){1, -1}));
  return tn_where(tn_eq(reason, REPETITION), mover_wins, sim_higher_wins(totals));
}

static tn_value observe(const sim_state *s, tn_value player) {
  tn_value planes = sim_stones_seen_by(s, player), moves = tn_eq(player, s->to_play);
  for (int back = 1; back < s->option[HISTORY]; back++) {
    tn_value stones = sim_recall_board(s->field[EARLIER], s->ply, back, tn_shape_of(s->field[STONES]));
    planes = tn_concat(0, planes, sim_swap_if(back % 2 ? moves : tn_not(moves), stones));
  }
  return tn_concat(0, planes, tn_stack(tn_broadcast(tn_eq(player, 1), sim_board_shape(s))));
}

/* ---- Starting, from an empty board or any other ---- */

static void start(sim_state *s) {
  tn_value tallies = tn_xor(tally_of(sim_mine(s), s->to_play), tally_of(sim_theirs(s), tn_xor(s->to_play, 1)));
  s->field[KEY] = key_of(s, sim_mine(s), sim_theirs(s), tallies);
}

static tn_value settle(sim_state *s) {
  tn_value stones = s->field[STONES], empty = sim_empty(s);
  start(s);
  s->field[ATARI] = short_of_liberties(tn_not(empty), sim_mine(s), sim_theirs(s));
  tn_value smothered = tn_without(stones, chains(around(empty), stones));
  return tn_where(sim_stones_overlap(s), OVERLAP, tn_where(tn_any(smothered), NO_LIBERTY, 0));
}

const sim_rules sim_go = {
    "go",
    "Surround territory and capture stones",
    {[SIZE] = {"size", SIM_INTEGER, 19, 2, 19},
     [KOMI] = {"komi", SIM_REAL, 7.5, -1000, 1000},
     [SUPERKO] = {"superko", SIM_CHOICE, FORBID, .choices = {"forbid", "lose"}},
     [HISTORY] = {"history", SIM_INTEGER, 8, 1, 24}},
    .declare = declare,
    .start = start,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .settle = settle,
    .score = score,
};
