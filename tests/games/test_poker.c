/* Kuhn poker and Leduc hold'em. The counts are OpenSpiel's; the other expected values are model-labelled, from the
 * rules. */
#include "tests/support/expect.h"

#include <math.h>

enum { BET, PASS };
enum { RANKS = 3, MOST_SETS = 512 };

/* What a walk over every deal and every line of betting has found. */
typedef struct census {
  table t;
  int terminals, set_count;
  char sets[MOST_SETS][80]; /* the observation of the player to move, and the betting */
} census;

static void note_information_set(census *c, const char *position) {
  char set[sizeof *c->sets];
  uint64_t seen = 0;
  for (int cell = 0; cell < c->t.cells; cell++) seen = 2 * seen + c->t.observation[cell];
  snprintf(set, sizeof set, "%llx%.60s", (unsigned long long)seen, position + strlen("K,Q"));
  for (int i = 0; i < c->set_count; i++)
    if (!strcmp(c->sets[i], set)) return;
  cr_assert_lt(c->set_count, MOST_SETS);
  memcpy(c->sets[c->set_count++], set, sizeof set);
}

/* Takes an action, and forces the public card if one is dealt. Returns false if the deck has no such card left. */
static bool try_step(table *t, int action, int32_t card) {
  t->actions[0] = action;
  sim_batch_force_chance(t->batch, (int32_t[]){-1, -1, card});
  return sim_batch_step(t->batch, t->actions, &t->out, NULL) == TN_OK;
}

static void walk(census *c, const char *position) {
  table *t = &c->t;
  table_set(t, 0, position);
  c->terminals += table_finished(t, 0);
  if (table_finished(t, 0)) return;
  note_information_set(c, position);
  for (int action = 0; action < t->info->actions; action++)
    for (int card = 0, deals = true; card < RANKS && deals; card++) {
      table_set(t, 0, position);
      if (!try_step(t, action, card)) continue;
      deals = t->info->chance_site_count == 3 && t->out.chance[2] >= 0;
      walk(c, table_position(t, 0).letters);
    }
}

static void expect_census(const char *spec, bool pairs, int sets, int terminals) {
  static census c;
  c = (census){table_single(spec)};
  for (const char *first = "JQK"; *first; first++)
    for (const char *second = "JQK"; *second; second++)
      if (pairs || *first != *second) walk(&c, (char[]){*first, ',', *second, 0});
  cr_assert(c.set_count == sets && c.terminals == terminals, "%d sets and %d ends", c.set_count, c.terminals);
  table_close(&c.t);
}

Test(poker, kuhn_has_12_information_sets_and_30_terminal_histories) { expect_census("kuhn_poker", false, 12, 30); }

Test(poker, leduc_without_suits_has_288_information_sets_and_1116_terminal_histories) {
  expect_census("leduc_holdem", true, 288, 1116);
}

/* Kuhn's equilibrium in which player 0 never opens: the chance of a bet, from what the mover observes. */
static double chance_of_a_bet(const bool *seen, int player) {
  enum { FACING_A_BET = 6 };
  static const double chances[2][2][RANKS] = {{{0, 0, 0}, {0, 1.0 / 3, 1}}, {{1.0 / 3, 0, 1}, {0, 1.0 / 3, 1}}};
  return chances[player][seen[FACING_A_BET]][seen[1] + 2 * seen[2]];
}

/* Player 0's expected reward, when `deviator` instead bets at just the information sets whose bits are in `plan`. */
static double value_of(table *t, const char *position, int deviator, int plan) {
  table_set(t, 0, position);
  if (table_finished(t, 0)) return t->out.rewards[0];
  int player = t->out.to_play[0], set = RANKS * t->observation[6] + t->observation[1] + 2 * t->observation[2];
  double bet = player == deviator ? plan >> set & 1 : chance_of_a_bet(t->observation, player), value = 0;
  for (int action = BET; action <= PASS; action++) {
    double chance = action == BET ? bet : 1 - bet;
    if (chance == 0) continue;
    table_set(t, 0, position);
    t->actions[0] = action;
    table_step(t);
    value += chance * value_of(t, table_position(t, 0).letters, deviator, plan);
  }
  return value;
}

/* The best that each player can do against the other's strategy bounds the value from both sides. */
Test(poker, kuhn_is_worth_minus_one_eighteenth_to_the_first_player) {
  static const char *const deals[] = {"J,Q", "J,K", "Q,J", "Q,K", "K,J", "K,Q"};
  table t = table_single("kuhn_poker");
  for (int deviator = 0; deviator < 2; deviator++) {
    double best = -INFINITY, sign = deviator ? -1 : 1;
    for (int plan = 0; plan < 1 << 2 * RANKS; plan++) {
      double value = 0;
      for (int i = 0; i < COUNT_OF(deals); i++) value += value_of(&t, deals[i], deviator, plan) / COUNT_OF(deals);
      best = fmax(best, sign * value);
    }
    cr_assert_float_eq(sign * best, -1.0 / 18, 1e-12);
  }
  table_close(&t);
}

/* Every order of the first two or three ranks must turn up as often as a shuffled deck gives it. */
static void expect_fair_deals(const char *spec, int suits) {
  enum { GAMES = 60000 };
  table t = table_open(spec, (sim_batch_options){GAMES, .manual_reset = true});
  int sites = t.info->chance_site_count, *deals = zeroed(GAMES, sizeof *deals), counts[27] = {};
  assert_ok(sim_batch_reset(t.batch, NULL, &t.out, &last_error));
  const int32_t *cards = t.out.chance;
  for (int i = 0; i < GAMES; i++, cards += sites) deals[i] = cards[0] + 3 * cards[1];
  if (sites == 3) table_play(&t, "check check");
  for (int i = 0; i < GAMES; i++) counts[deals[i] + (sites == 3 ? 9 * t.out.chance[3 * i + 2] : 0)]++;
  for (int deal = 0; deal < (sites == 3 ? 27 : 9); deal++) {
    int left[] = {suits, suits, suits};
    double expected = GAMES;
    for (int i = 0, rest = deal; i < sites; i++, rest /= 3) expected *= (double)left[rest % 3]-- / (3 * suits - i);
    cr_assert(fabs(counts[deal] - expected) <= 4.5 * sqrt(fabs(expected)), "deal %d came %d times", deal, counts[deal]);
  }
  free(deals);
  table_close(&t);
}

Test(poker, cards_are_dealt_fairly) {
  expect_fair_deals("kuhn_poker", 1);
  expect_fair_deals("leduc_holdem", 2);
}

static bool look_alike(table *t, int player, const char *one, const char *other) {
  bool seen[64];
  table_set(t, 0, one);
  table_look_as(t, player);
  memcpy(seen, t->observation, (size_t)t->cells);
  table_set(t, 0, other);
  table_look_as(t, player);
  return !memcmp(seen, t->observation, (size_t)t->cells);
}

Test(poker, a_player_sees_their_own_card_and_never_the_other) {
  static const char *const cases[][2] = {{"kuhn_poker", ""},
                                         {"kuhn_poker", "bet"},
                                         {"kuhn_poker", "check bet call"},
                                         {"leduc_holdem", "bet fold"},
                                         {"leduc_holdem", "check check K"},
                                         {"leduc_holdem", "bet call Q bet raise call"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    table t = table_single(cases[i][0]);
    char base[64], other[2][64];
    snprintf(base, sizeof base, "J,Q %s", cases[i][1]);
    snprintf(other[0], sizeof base, "K,Q %s", cases[i][1]);
    snprintf(other[1], sizeof base, "J,K %s", cases[i][1]);
    for (int player = 0; player < 2; player++)
      cr_assert(look_alike(&t, player, base, other[!player]) && !look_alike(&t, player, base, other[player]));
    table_close(&t);
  }
}

Test(poker, leduc_allows_two_raises_a_round_and_folds_only_to_one) {
  table t = table_single("leduc_holdem");
  static const char *const cases[][2] = {{"K,Q", "call raise"},
                                         {"K,Q check", "call raise"},
                                         {"K,Q bet", "call raise fold"},
                                         {"K,Q bet raise", "call fold"},
                                         {"K,Q bet raise call J", "call raise"},
                                         {"K,Q bet call J bet raise", "call fold"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    table_set(&t, 0, cases[i][0]);
    assert_text(table_moves(&t, 0), cases[i][1]);
  }
  table_close(&t);
}

Test(poker, leduc_pays_a_pair_before_a_high_card_and_splits_a_tie) {
  table t = table_single("leduc_holdem");
  expect_after(&t, "J,K bet raise call J", "check bet raise call", "J,K bet raise call J check bet raise call");
  expect_end(&t, "showdown", 13, -13);
  expect_after(&t, "J,K check check Q", "call call", "J,K check check Q check check");
  expect_end(&t, "showdown", -1, 1);
  expect_after(&t, "Q,Q bet call K", "raise call", "Q,Q bet call K bet call");
  expect_end(&t, "showdown", 0, 0);
  expect_after(&t, "K,J bet call K", "bet raise fold", "K,J bet call K bet raise fold");
  expect_end(&t, "fold", -7, 7);
  table_close(&t);
}

Test(poker, kuhn_reads_the_words_of_the_card_table_where_they_fit) {
  table t = table_single("kuhn_poker");
  expect_after(&t, "k,j pass", "bet bet", "K,J check bet call");
  expect_after(&t, "K,J", "check bet call", "K,J check bet call");
  expect_end(&t, "showdown", 2, -2);
  expect_after(&t, "J,K", "bet fold", "J,K bet fold");
  expect_end(&t, "fold", 1, -1);
  uint64_t position[8];
  int32_t action;
  assert_ok(sim_position_parse(t.game, "K,J bet", position, &last_error));
  assert_refused(sim_action_parse(t.game, position, (bool[]){true, true}, "check", &action, &last_error), TN_INVALID,
                 "'check'");
  table_close(&t);
}

Test(poker, the_diagram_tells_each_round) {
  expect_diagram("leduc_holdem", "K,Q check bet call J bet",
                 "player 0: K\nplayer 1: Q\nround 1:  check bet call\npublic:   J\nround 2:  bet\n");
}

Test(poker, a_wrong_position_is_refused) {
  static const char *const kuhn[][2] = {
      {"", "begins with two"},           {"K", "begins with two"},         {"K,A", "not 'K,A'"},
      {"K,Q,J", "begins with two"},      {"K,K", "deck does not hold"},    {"K,Q fold", "may check or bet"},
      {"K,Q bet check", "call or fold"}, {"K,Q bet raise", "more raises"}, {"K,Q pass pass bet", "after the end"}};
  static const char *const leduc[][2] = {{"K,K check check K", "deck does not hold"},
                                         {"K,Q bet raise raise", "more raises"},
                                         {"K,Q bet call", "public card"},
                                         {"K,Q bet call bet", "public card"},
                                         {"K,Q J", "not 'J'"},
                                         {"K,Q bet fold J", "after the end"}};
  expect_refusals("kuhn_poker", kuhn, COUNT_OF(kuhn));
  expect_refusals("leduc_holdem", leduc, COUNT_OF(leduc));
}

Test(poker, fields_that_no_betting_leads_to_are_refused) {
  enum { HANDS, CHECKED, RAISES, RESULT, BOARD, TO_PLAY };
  static const struct {
    const char *position;
    int field, cell, value;
    const char *words;
  } cases[] = {
      {"K,Q", HANDS, 1, 3, "deck"},         {"K,Q", BOARD, 0, 4, "deck"},         {"K,Q", BOARD, 0, 0, "public card"},
      {"K,Q", RAISES, 1, 1, "public card"}, {"K,Q check", RESULT, 0, 1, "ended"}, {"K,Q bet", RESULT, 0, 2, "ended"},
      {"K,Q bet", RESULT, 0, 3, "ended"},   {"K,Q bet", TO_PLAY, 0, 0, "turn"},
  };
  table t = table_single("leduc_holdem");
  for (int i = 0; i < COUNT_OF(cases); i++) {
    uint64_t position[8];
    assert_ok(sim_position_parse(t.game, cases[i].position, position, &last_error));
    ((uint8_t *)position + t.info->fields[cases[i].field].offset)[cases[i].cell] = (uint8_t)cases[i].value;
    assert_refused(sim_batch_set_positions(t.batch, NULL, 1, position, &last_error), TN_INVALID, cases[i].words);
  }
  table_close(&t);
}
