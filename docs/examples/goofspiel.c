/* Goofspiel. Each player holds the cards 1 to N. Each round turns up a prize from a third such suit, and both players
 * bid a card at once. The higher bid takes the prize, a tie discards it, and the higher total of prizes wins. */
#include <simul/board.h>

enum { CARDS };                           /* the option */
enum { HANDS, DECK, PRIZE, BID, POINTS }; /* the fields; a set of cards is a row of bools, from the 1 up */
enum { NO_CARDS = 1 };                    /* the reason for ending */

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  int cards = option[CARDS];
  *setup = (sim_setup){
      .players = 2,
      .actions = cards,
      .fields = {[HANDS] = {"hands", TN_BOOL, TN_SHAPE(2, cards)},
                 [DECK] = {"deck", TN_BOOL, TN_SHAPE(cards)},
                 [PRIZE] = {"prize", TN_BOOL, TN_SHAPE(cards)},
                 [BID] = {"bid", TN_BOOL, TN_SHAPE(cards)},
                 [POINTS] = {"points", TN_I32, TN_SHAPE(2)}},
      .reasons = {[NO_CARDS] = {"no_cards"}},
      .zero_sum = true,
  };
  return NULL;
}

static tn_value card(const sim_state *s, tn_value index) { return tn_one_hot(index, TN_SHAPE(s->option[CARDS])); }
static tn_value worth(tn_value one_card) { return tn_add(tn_nth(one_card, 0), 1); }

static void start(sim_state *s) {
  s->field[HANDS] = tn_not(s->field[HANDS]);
  s->field[PRIZE] = card(s, sim_chance(s, "first_prize", tn_not(s->field[DECK])));
  s->field[DECK] = tn_not(s->field[PRIZE]);
}

static tn_value legal(const sim_state *s) { return tn_take(s->field[HANDS], s->to_play); }

/* Player 0's bid lies face down until player 1 has bid too. Only then does anything change that both can see. */
static void play(sim_state *s, tn_value action) {
  tn_value *field = s->field, bid = card(s, action), showdown = tn_eq(s->to_play, 1);
  tn_value bids = tn_stack(worth(field[BID]), worth(bid));
  tn_value takes = tn_and(showdown, tn_gt(bids, tn_flip(bids, 0)));
  field[POINTS] = tn_add(field[POINTS], tn_where(takes, worth(field[PRIZE]), 0));
  field[HANDS] = tn_without(field[HANDS], tn_and(showdown, tn_stack(field[BID], bid)));
  field[BID] = tn_without(bid, showdown);
  tn_value next = card(s, sim_chance(s, "prize", tn_and(showdown, field[DECK])));
  field[PRIZE] = tn_where(showdown, next, field[PRIZE]);
  field[DECK] = tn_without(field[DECK], next);
  s->to_play = tn_xor(s->to_play, 1);
}

static tn_value ending(const sim_state *s) { return tn_where(tn_any(s->legal), 0, NO_CARDS); }
static tn_value score(const sim_state *s) { return tn_cast(s->field[POINTS], TN_F32); }
static tn_value payoff(const sim_state *s, tn_value reason) { return sim_higher_wins(score(s)); }

/* Rows of numbers: your hand, the other hand, the deck, the prize, your bid if it is face down, and the two totals. */
static tn_value observe(const sim_state *s, tn_value player) {
  tn_value second = tn_eq(player, 1), own_bid = tn_without(s->field[BID], second);
  tn_value cards =
      tn_concat(0, sim_swap_if(second, s->field[HANDS]), tn_stack(s->field[DECK], s->field[PRIZE], own_bid));
  tn_value totals = tn_slice(sim_swap_if(second, s->field[POINTS]), 0, 0, s->option[CARDS]);
  return tn_cast(tn_concat(0, tn_cast(cards, TN_I32), tn_stack(totals)), TN_U8);
}

static void name_action(const int *option, int action, char name[SIM_NAME_BYTES]) { sprintf(name, "%d", action + 1); }

const sim_rules sim_user_rules = {
    .name = "goofspiel",
    .options = {[CARDS] = {"cards", SIM_INTEGER, .standard = 13, .least = 2, .most = 20}},
    .declare = declare,
    .start = start,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .score = score,
    .name_action = name_action,
};
