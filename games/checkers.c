/* Checkers (English draughts). An action is one step or one jump, so a player moves again while a capture goes on. */
#include "games/checkers.h"
#include "games/registry.h"

#include <simul/board.h>

enum { NO_MOVES = 1, REPETITION, FORTY_MOVES };
enum { OVERLAP = 1, LIGHT_SQUARE, BARE_CROWN, UNCROWNED, TOO_MANY, ALREADY_WON, NO_JUMP };
enum { MEN = 12, QUIET_LIMIT = 2 * 40, SOONEST_REPETITION = 8 };

const tn_offset sim_checkers_diagonals[DIAGONALS] = {{-1, -1}, {-1, 1}, {1, -1}, {1, 1}};

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  *setup = (sim_setup){
      .players = 2,
      .actions = DIAGONALS * CELLS,
      .max_plies = 1000,
      .fields = {[PIECES] = {"pieces", TN_BOOL, TN_SHAPE(2, SIDE, SIDE)},
                 [KINGS] = {"kings", TN_BOOL, TN_SHAPE(SIDE, SIDE)},
                 [JUMPING] = {"jumping", TN_BOOL, TN_SHAPE(SIDE, SIDE)},
                 [QUIET] = {"quiet", TN_U8},
                 [KEYS] = {"keys", TN_U64, TN_SHAPE(QUIET_LIMIT), .derived = true}},
      .reasons = {[NO_MOVES] = {"no_moves"},
                  [REPETITION] = {"repetition", true},
                  [FORTY_MOVES] = {"forty_moves", true}},
      .flaws = {[OVERLAP] = SIM_OVERLAP_FLAW,
                [LIGHT_SQUARE] = "a piece stands on a light square",
                [BARE_CROWN] = "a king's square holds no piece",
                [UNCROWNED] = "a man stands uncrowned on the far row",
                [TOO_MANY] = "a side has more than 12 pieces",
                [ALREADY_WON] = "the side to move has already won",
                [NO_JUMP] =
                    "a jump in progress needs one piece of the side to move that can capture, and no quiet plies"},
      .chain = 'x',
      .zero_sum = true,
  };
  return NULL;
}

static tn_value row(const sim_state *s, int index) { return sim_row(s->graph, sim_board_shape(s), index); }

static tn_value dark_squares(const sim_state *s) {
  tn_value cell = tn_iota(s->graph, sim_board_shape(s));
  return tn_eq(tn_mod(tn_add(cell, tn_div(cell, SIDE)), 2), 1);
}

static tn_value turned(tn_value board) { return tn_flip(tn_flip(board, -1), -2); }

static void start(sim_state *s) {
  tn_value theirs = tn_and(dark_squares(s), tn_or(row(s, 0), tn_or(row(s, 1), row(s, 2))));
  s->field[PIECES] = tn_stack(turned(theirs), theirs);
}

/* Moves each of four planes along its own diagonal, backward if `steps` is negative. One board stands for four. */
static tn_value along(tn_value planes, int steps) {
  tn_value moved[DIAGONALS];
  planes = tn_broadcast(planes, TN_SHAPE(DIAGONALS, SIDE, SIDE));
  for (int i = 0; i < DIAGONALS; i++) {
    tn_offset step = sim_checkers_diagonals[i];
    moved[i] = tn_shift(tn_chip(planes, 0, i), (tn_offset){steps * step.rows, steps * step.columns});
  }
  return tn_stack(moved[0], moved[1], moved[2], moved[3]);
}

static tn_value merged(tn_value planes) { return tn_reduce(TN_MAX, planes, 0); }

/* For each diagonal, those of `pieces` that may go that way: only kings go backward. */
static tn_value facing(const sim_state *s, tn_value pieces) {
  tn_value kings = tn_and(pieces, s->field[KINGS]);
  return tn_stack(pieces, pieces, kings, kings);
}

static tn_value jumps(const sim_state *s, tn_value pieces) {
  return tn_and(facing(s, pieces), along(tn_and(sim_theirs(s), along(sim_empty(s), -1)), -1));
}

/* Capturing is compulsory, but any capture will do. */
static tn_value legal(const sim_state *s) {
  tn_value captures = jumps(s, tn_where(tn_any(s->field[JUMPING]), s->field[JUMPING], sim_mine(s)));
  return tn_where(tn_any(captures), captures, tn_and(facing(s, sim_mine(s)), along(sim_empty(s), -1)));
}

static tn_value key(const sim_state *s) {
  return tn_hash(tn_stack(sim_mine(s), sim_theirs(s), s->field[KINGS]), s->to_play);
}

static void play(sim_state *s, tn_value action) {
  tn_value *field = s->field, move = tn_one_hot(action, TN_SHAPE(DIAGONALS, SIDE, SIDE));
  tn_value from = merged(move), next = merged(along(move, 1)), captured = tn_and(next, sim_theirs(s));
  tn_value jumped = tn_any(captured), to = tn_where(jumped, merged(along(move, 2)), next);
  tn_value was_king = tn_any(tn_and(from, field[KINGS])), quiet = tn_without(was_king, jumped);

  TN_IF (quiet, &field[KEYS]) field[KEYS] = tn_put(field[KEYS], field[QUIET], key(s));
  field[QUIET] = tn_where(quiet, tn_add(tn_min(field[QUIET], UINT8_MAX - 1), 1), 0);
  field[PIECES] = tn_stack(tn_or(tn_without(sim_mine(s), from), to), tn_without(sim_theirs(s), captured));
  field[KINGS] = tn_or(tn_without(field[KINGS], tn_or(from, captured)), tn_and(to, was_king));

  /* A man is crowned only after this test, so reaching the far row ends its turn. */
  tn_value goes_on = tn_and(jumped, tn_any(jumps(s, to)));
  field[KINGS] = tn_or(field[KINGS], tn_and(to, row(s, 0)));
  field[JUMPING] = tn_and(to, goes_on);
  field[PIECES] = tn_where(goes_on, field[PIECES], turned(tn_flip(field[PIECES], 0)));
  field[KINGS] = tn_where(goes_on, field[KINGS], turned(field[KINGS]));
  s->to_play = tn_where(goes_on, s->to_play, tn_xor(s->to_play, 1));
}

/* No position from before a capture or a man's move can return, so the keys that are left from then do no harm. */
static tn_value ending(const sim_state *s) {
  tn_value draw = tn_number(s->graph, TN_I32, 0);
  TN_IF (tn_ge(s->field[QUIET], SOONEST_REPETITION), &draw) {
    tn_value third_time = tn_ge(tn_sum(tn_eq(s->field[KEYS], key(s))), 2);
    draw = tn_where(third_time, REPETITION, tn_where(tn_ge(s->field[QUIET], QUIET_LIMIT), FORTY_MOVES, 0));
  }
  return tn_where(tn_any(s->legal), draw, NO_MOVES);
}

static tn_value payoff(const sim_state *s, tn_value reason) { return sim_last_mover_wins(s, tn_eq(reason, NO_MOVES)); }

static tn_value observe(const sim_state *s, tn_value player) {
  tn_value pieces = sim_stones_seen_by(s, player), kings = s->field[KINGS];
  tn_value planes = tn_concat(0, tn_without(pieces, kings), tn_and(pieces, kings), tn_stack(s->field[JUMPING]));
  return tn_where(tn_eq(player, s->to_play), planes, turned(planes));
}

static tn_value settle(sim_state *s) {
  tn_value mine = sim_mine(s), theirs = sim_theirs(s), kings = s->field[KINGS], jumping = s->field[JUMPING];
  tn_value may_jump = tn_and(tn_any(jumps(s, tn_and(jumping, mine))), tn_eq(s->field[QUIET], 0));
  tn_value found[] = {
      [OVERLAP] = sim_stones_overlap(s),
      [LIGHT_SQUARE] = tn_any(tn_without(s->field[PIECES], dark_squares(s))),
      [BARE_CROWN] = tn_any(tn_and(kings, sim_empty(s))),
      [UNCROWNED] = tn_any(tn_without(tn_or(tn_and(mine, row(s, 0)), tn_and(theirs, row(s, SIDE - 1))), kings)),
      [TOO_MANY] = tn_gt(tn_max(tn_sum(mine), tn_sum(theirs)), MEN),
      [ALREADY_WON] = tn_not(tn_any(theirs)),
      [NO_JUMP] = tn_gt(tn_sum(jumping), tn_cast(may_jump, TN_I32)),
  };
  tn_value flaw = tn_number(s->graph, TN_I32, 0);
  for (int i = NO_JUMP; i; i--) flaw = tn_where(found[i], i, flaw);
  return flaw;
}

const sim_rules sim_checkers = {
    "checkers",
    "English draughts, with forced captures",
    .declare = declare,
    .start = start,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .settle = settle,
    .notation = &sim_checkers_notation,
};
