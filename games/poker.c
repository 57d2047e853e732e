/* Kuhn poker and Leduc hold'em: limit poker for two, with an ante of one chip and one private card each. */
#include "games/poker.h"
#include "games/registry.h"

#include <simul/board.h>

enum { BAD_CARDS = 1, TOO_MANY_RAISES, MISTIMED_BOARD, BAD_RESULT, WRONG_TURN };
enum { ANTE = 1, LEDUC_MOST_CHIPS = 13 };

typedef struct variant {
  int actions, suits, rounds, most_raises;
  uint8_t raise[2]; /* the chips, in each round */
} variant;

static const variant kuhn = {2, 1, 1, 1, {1}}, leduc = {3, 2, 2, 2, {2, 4}};

static const char *declare(sim_setup *setup, const variant *v) {
  *setup = (sim_setup){
      .players = 2,
      .actions = v->actions,
      .max_plies = v->rounds * (v->most_raises + 2),
      .fields = {[HANDS] = {"hands", TN_U8, TN_SHAPE(2)},
                 [CHECKED] = {"checked", TN_BOOL, TN_SHAPE(v->rounds)},
                 [RAISES] = {"raises", TN_U8, TN_SHAPE(v->rounds)},
                 [RESULT] = {"result", TN_U8}},
      .reasons = {[FOLDED] = {"fold"}, [SHOWDOWN] = {"showdown"}},
      .flaws = {[BAD_CARDS] = "the deck does not hold those cards",
                [TOO_MANY_RAISES] = "a round has more raises than the limit",
                [MISTIMED_BOARD] = "the public card must come after the first round of betting, and before the second",
                [BAD_RESULT] = "the betting cannot have ended that way",
                [WRONG_TURN] = "the betting does not lead to that player's turn"},
      .zero_sum = true,
      .information = SIM_HIDDEN,
  };
  if (v->rounds > 1) setup->fields[BOARD] = (sim_field){"board", TN_U8};
  return NULL;
}

static const variant *variant_of(const sim_state *s) { return s->field[BOARD].graph ? &leduc : &kuhn; }

static tn_value board(const sim_state *s) {
  return variant_of(s)->rounds > 1 ? s->field[BOARD] : tn_number(s->graph, TN_U8, NO_CARD);
}

static tn_value is_last_round(const sim_state *s) {
  return tn_or(tn_ne(board(s), NO_CARD), variant_of(s)->rounds == 1);
}

/* A row that is true for the round in progress. */
static tn_value this_round(const sim_state *s) {
  tn_value last = is_last_round(s);
  return variant_of(s)->rounds > 1 ? tn_stack(tn_not(last), last) : tn_stack(last);
}

/* The entry of a row that belongs to the round in progress. */
static tn_value now(const sim_state *s, tn_value row) {
  return tn_where(is_last_round(s), tn_chip(row, 0, variant_of(s)->rounds - 1), tn_chip(row, 0, 0));
}

static tn_value faces_raise(const sim_state *s) { return tn_ne(now(s, s->field[RAISES]), 0); }

/* Whether it falls to player 1 to answer the last check or raise. */
static tn_value second_answers(const sim_state *s) {
  return tn_xor(now(s, s->field[CHECKED]), tn_eq(tn_mod(now(s, s->field[RAISES]), 2), 1));
}

/* What each player has put in the pot. */
static tn_value chips(const sim_state *s) {
  tn_value sizes = tn_constant(s->graph, TN_U8, tn_shape_of(s->field[RAISES]), variant_of(s)->raise);
  tn_value stake = tn_add(tn_sum(tn_mul(s->field[RAISES], sizes)), ANTE);
  tn_value unmatched = tn_where(tn_and(faces_raise(s), tn_ne(s->field[RESULT], SHOWDOWN)), now(s, sizes), 0);
  return sim_swap_if(second_answers(s), tn_stack(tn_sub(stake, unmatched), stake));
}

/* The cards of each rank that are left of `deck` without `card`. */
static tn_value without_card(tn_value deck, tn_value card) {
  return tn_sub(deck, tn_cast(tn_eq(tn_iota(deck.graph, TN_SHAPE(RANKS)), tn_cast(card, TN_I32)), TN_I32));
}

static tn_value full_deck(const sim_state *s) {
  return tn_full(s->graph, TN_I32, TN_SHAPE(RANKS), variant_of(s)->suits);
}

static tn_value undealt(const sim_state *s) {
  return without_card(without_card(full_deck(s), tn_chip(s->field[HANDS], 0, 0)), tn_chip(s->field[HANDS], 0, 1));
}

static void deal(sim_state *s) {
  tn_value first = sim_chance(s, "hand_0", full_deck(s));
  tn_value second = sim_chance(s, "hand_1", without_card(full_deck(s), first));
  s->field[HANDS] = tn_cast(tn_stack(first, second), TN_U8);
  if (variant_of(s)->rounds > 1) s->field[BOARD] = tn_number(s->graph, TN_U8, NO_CARD);
}

/* A player who neither raises nor folds calls. That closes the round, unless it is the opening check. */
static void act(sim_state *s, tn_value raises, tn_value folds) {
  tn_value *field = s->field, calls = tn_not(tn_or(raises, folds)), last_round = is_last_round(s);
  tn_value checks = tn_without(tn_and(calls, tn_eq(s->to_play, 0)), faces_raise(s)), closes = tn_without(calls, checks);
  field[CHECKED] = tn_or(field[CHECKED], tn_and(this_round(s), checks));
  field[RAISES] = tn_add(field[RAISES], tn_cast(tn_and(this_round(s), raises), TN_U8));
  field[RESULT] = tn_cast(tn_where(folds, FOLDED, tn_where(tn_and(closes, last_round), SHOWDOWN, 0)), TN_U8);
  s->to_play = tn_xor(s->to_play, 1);
  if (variant_of(s)->rounds == 1) return;

  /* The public card is drawn only now, so that no copy of the game can foresee it. */
  tn_value deals = tn_without(closes, last_round), card = sim_chance(s, "board", tn_where(deals, undealt(s), 0));
  field[BOARD] = tn_where(deals, tn_cast(card, TN_U8), field[BOARD]);
  s->to_play = tn_where(deals, 0, s->to_play);
}

static tn_value ending(const sim_state *s) { return tn_cast(s->field[RESULT], TN_I32); }

/* A pair beats a high card, and whoever folds has put in less. The winner gains the loser's chips. */
static tn_value payoff(const sim_state *s, tn_value reason) {
  tn_value strength = tn_where(tn_eq(s->field[HANDS], board(s)), RANKS, s->field[HANDS]), staked = chips(s);
  tn_value signs = sim_higher_wins(tn_where(tn_eq(reason, FOLDED), staked, strength));
  return tn_mul(signs, tn_cast(tn_reduce(TN_MIN, staked, 0), TN_F32));
}

static tn_value own_card(const sim_state *s, tn_value player) {
  return tn_one_hot(tn_chip(sim_swap_if(tn_ne(player, 0), s->field[HANDS]), 0, 0), TN_SHAPE(RANKS));
}

/* The observer's chips and then the opponent's, each as one true cell in a row that runs from `least` to `most`. */
static tn_value chips_seen_by(const sim_state *s, tn_value player, int least, int most) {
  tn_value seen = tn_sub(sim_swap_if(tn_ne(player, 0), chips(s)), least);
  tn_shape row = TN_SHAPE(most - least + 1);
  return tn_concat(0, tn_one_hot(tn_chip(seen, 0, 0), row), tn_one_hot(tn_chip(seen, 0, 1), row));
}

static tn_value settle(sim_state *s) {
  tn_value *field = s->field, over = tn_ne(field[RESULT], 0), raised = tn_ne(field[RAISES], 0);
  tn_value opened = tn_or(field[CHECKED], raised), last_round = is_last_round(s);
  tn_value may_end = tn_where(tn_eq(field[RESULT], FOLDED), faces_raise(s),
                              tn_and(tn_eq(field[RESULT], SHOWDOWN), tn_and(last_round, now(s, opened))));
  tn_value unknown = tn_or(tn_any(tn_ge(field[HANDS], RANKS)), tn_gt(board(s), NO_CARD));
  tn_value found[] = {
      [BAD_CARDS] = tn_or(unknown, tn_any(tn_lt(without_card(undealt(s), board(s)), 0))),
      [TOO_MANY_RAISES] = tn_any(tn_gt(field[RAISES], variant_of(s)->most_raises)),
      [MISTIMED_BOARD] = tn_where(last_round, tn_without(tn_ne(board(s), NO_CARD), tn_chip(opened, 0, 0)),
                                  tn_chip(opened, 0, variant_of(s)->rounds - 1)),
      [BAD_RESULT] = tn_without(over, may_end),
      [WRONG_TURN] = tn_xor(tn_ne(s->to_play, 0), tn_xor(second_answers(s), over)),
  };
  tn_value flaw = tn_number(s->graph, TN_I32, 0);
  for (int i = WRONG_TURN; i; i--) flaw = tn_where(found[i], i, flaw);
  return flaw;
}

/* ---- Kuhn poker. Facing a bet, to bet is to call and to pass is to fold. ---- */

static const char *declare_kuhn(sim_setup *setup, const int *option, int max_plies) { return declare(setup, &kuhn); }

static tn_value legal_kuhn(const sim_state *s) { return tn_full(s->graph, TN_BOOL, TN_SHAPE(2), true); }

static void play_kuhn(sim_state *s, tn_value action) {
  act(s, tn_without(tn_eq(action, BET), faces_raise(s)), tn_and(tn_eq(action, PASS), faces_raise(s)));
}

static tn_value observe_kuhn(const sim_state *s, tn_value player) {
  return tn_concat(0, own_card(s, player), chips_seen_by(s, player, ANTE, ANTE + 1));
}

static void name_kuhn(const int *option, int action, char name[SIM_NAME_BYTES]) {
  snprintf(name, SIM_NAME_BYTES, "%s", action == BET ? "bet" : "pass");
}

const sim_rules sim_kuhn_poker = {
    "kuhn_poker",
    "Poker with three cards and one bet",
    .declare = declare_kuhn,
    .start = deal,
    .legal = legal_kuhn,
    .play = play_kuhn,
    .ending = ending,
    .payoff = payoff,
    .observe = observe_kuhn,
    .settle = settle,
    .name_action = name_kuhn,
    .notation = &sim_poker_notation,
};

/* ---- Leduc hold'em ---- */

static const char *declare_leduc(sim_setup *setup, const int *option, int max_plies) { return declare(setup, &leduc); }

static tn_value legal_leduc(const sim_state *s) {
  return tn_stack(tn_number(s->graph, TN_BOOL, true), tn_lt(now(s, s->field[RAISES]), leduc.most_raises),
                  faces_raise(s));
}

static void play_leduc(sim_state *s, tn_value action) { act(s, tn_eq(action, RAISE), tn_eq(action, FOLD)); }

static tn_value observe_leduc(const sim_state *s, tn_value player) {
  return tn_concat(0, own_card(s, player), tn_one_hot(board(s), TN_SHAPE(RANKS)),
                   chips_seen_by(s, player, 0, LEDUC_MOST_CHIPS));
}

static void name_leduc(const int *option, int action, char name[SIM_NAME_BYTES]) {
  snprintf(name, SIM_NAME_BYTES, "%s", action == CALL ? "call" : action == RAISE ? "raise" : "fold");
}

const sim_rules sim_leduc_holdem = {
    "leduc_holdem",
    "Poker with six cards, two rounds and a public card",
    .declare = declare_leduc,
    .start = deal,
    .legal = legal_leduc,
    .play = play_leduc,
    .ending = ending,
    .payoff = payoff,
    .observe = observe_leduc,
    .settle = settle,
    .name_action = name_leduc,
    .notation = &sim_poker_notation,
};
