/* Kalah. The seeds that are left at the end stay in their pits, and count for the owner of that side. */
#include "games/kalah.h"
#include "games/registry.h"

#include <simul/board.h>

enum { EMPTY_SIDE = 1 };
enum { TOO_MANY = 1 };
enum { MINE, THEIRS };

static int all_seeds(const int *option) { return 2 * option[PITS] * option[SEEDS]; }

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  int holes = option[PITS] + 1;
  *setup = (sim_setup){
      .players = 2,
      .actions = option[PITS],
      /* No game is longer: a move that stores no seed brings some nearer to a store. */
      .max_plies = all_seeds(option) * holes * holes,
      .fields = {[BOARD] = {"seeds", TN_U16, TN_SHAPE(2, holes)}},
      .reasons = {[EMPTY_SIDE] = {"empty_side"}},
      .flaws = {[TOO_MANY] = "it has more seeds than the game starts with"},
      .zero_sum = true,
  };
  return NULL;
}

static tn_value pits(const sim_state *s, int side) {
  return tn_slice(tn_chip(s->field[BOARD], 0, side), 0, 0, s->option[PITS]);
}

static void start(sim_state *s) {
  tn_value full = tn_full(s->graph, TN_U16, TN_SHAPE(2, s->option[PITS]), s->option[SEEDS]);
  s->field[BOARD] = tn_slice(full, 1, 0, s->option[PITS] + 1);
}

static tn_value legal(const sim_state *s) { return tn_ne(pits(s, MINE), 0); }

static void play(sim_state *s, tn_value action) {
  /* Seeds go round the mover's pits, the mover's store and the opponent's pits. */
  int count = s->option[PITS], lap = 2 * count + 1;
  tn_value board = tn_flatten(s->field[BOARD]), place = tn_cast(tn_iota(s->graph, TN_SHAPE(lap)), TN_U16);
  tn_value first = tn_cast(action, TN_U16), own_place = tn_slice(place, 0, 0, count);
  tn_value reach = tn_add(first, tn_take(pits(s, MINE), action)), last = tn_mod(reach, lap);

  /* Sow as if from the start of the lap, and take back what fell up to the emptied pit. */
  tn_value sown = tn_add(tn_div(reach, lap), tn_cast(tn_le(place, last), TN_U16));
  tn_value ring = tn_add(tn_slice(board, 0, 0, lap), sown), theirs = tn_slice(ring, 0, count + 1, count);
  tn_value mine = tn_where(tn_eq(own_place, first), tn_slice(sown, 0, 0, count), tn_slice(ring, 0, 0, count));
  mine = tn_sub(mine, tn_cast(tn_le(own_place, first), TN_U16));

  /* A last seed in an empty pit of the mover's goes to the store with those opposite, if there are any. */
  tn_value opposite = tn_flip(theirs, 0);
  tn_value captures = tn_and(tn_eq(own_place, last), tn_and(tn_eq(mine, 1), tn_ne(opposite, 0)));
  tn_value store = tn_add(tn_slice(ring, 0, count, 1), tn_sum(tn_where(captures, tn_add(opposite, 1), 0)));
  board = tn_stack(tn_concat(0, tn_where(captures, 0, mine), store),
                   tn_concat(0, tn_where(tn_flip(captures, 0), 0, theirs), tn_slice(board, 0, lap, 1)));

  /* A last seed in the store earns another move. */
  tn_value passes = tn_ne(last, count);
  s->field[BOARD] = sim_swap_if(passes, board);
  s->to_play = tn_xor(s->to_play, tn_cast(passes, TN_I32));
}

static tn_value ending(const sim_state *s) {
  return tn_where(tn_and(tn_any(s->legal), tn_ne(tn_reduce(TN_ADD, pits(s, THEIRS), 0), 0)), 0, EMPTY_SIDE);
}

static tn_value side_totals(const sim_state *s) { return tn_reduce(TN_ADD, s->field[BOARD], 1); }

static tn_value payoff(const sim_state *s, tn_value reason) {
  return sim_higher_wins(sim_by_player(s, side_totals(s)));
}

/* The stores, and at the end the pits too. */
static tn_value score(const sim_state *s) {
  tn_value stores = tn_chip(s->field[BOARD], 1, s->option[PITS]), totals = side_totals(s);
  return tn_cast(sim_by_player(s, tn_where(tn_any(tn_eq(totals, stores)), totals, stores)), TN_F32);
}

static tn_value observe(const sim_state *s, tn_value player) {
  return tn_cast(sim_swap_if(tn_ne(player, s->to_play), s->field[BOARD]),
                 all_seeds(s->option) <= UINT8_MAX ? TN_U8 : TN_U16);
}

static tn_value settle(sim_state *s) {
  return tn_where(tn_gt(tn_sum(tn_cast(s->field[BOARD], TN_I32)), all_seeds(s->option)), TOO_MANY, 0);
}

static void name_pit(const int *option, int action, char name[SIM_NAME_BYTES]) {
  snprintf(name, SIM_NAME_BYTES, "%d", action + 1);
}

const sim_rules sim_kalah = {
    "kalah",
    "Sow seeds round the board, and store the most",
    {[PITS] = {"pits", SIM_INTEGER, 6, 1, 15}, [SEEDS] = {"seeds", SIM_INTEGER, 4, 1, 100}},
    .declare = declare,
    .start = start,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .settle = settle,
    .score = score,
    .name_action = name_pit,
    .notation = &sim_kalah_notation,
};
