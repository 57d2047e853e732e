/* Backgammon. The expected values are model-labelled, from the rule book. In a position, o's point n is x's 25 - n. */
#include "tests/support/chance.h"
#include "tests/support/expect.h"

#define START "24:2,13:5,8:3,6:5 24:2,13:5,8:3,6:5"
#define PASSES "pass pass pass pass pass pass"
enum { ACTIONS = 156, BAR = 25 };

static int32_t roll_of(int one, int other) { return 6 * (one - 1) + other - 1; }

Test(backgammon, legal_moves_follow_the_rule_book) {
  static const char *const cases[][3] = {
      {"24:1,1:14 12:2 x 65", "24/18", "the larger die, when either can be played but not both"},
      {"12:2 24:1,1:14 o 65", "24/18", "the same for the other player"},
      {"24:1,1:14 12:2,7:2 x 65", "24/19", "the smaller die, when the larger cannot be played"},
      {"24:1,8:1,1:13 23:2,7:2 x 65", "24/19", "8/3 would waste the 6"},
      {"24:1,8:2,1:12 22:2,12:2,7:2 x 65", "24/19 8/2", "either order, with different checkers"},
      {"bar:1,13:2 1:2 x 65", "bar/20 bar/19", "the bar comes first"},
      {"bar:2,13:2 6:2 x 65", "bar/20", "one of two enters"},
      {"bar:1,13:2 6:2,5:2 x 65", PASSES, "neither die enters"},
      {"bar:1,8:1 23:2,11:2 x 65", "bar/19", "entering with the 5 would waste the 6"},
      {"7:1,2:1 1:1 x 21", "7/6 7/5 2/1", "no bearing off with a checker outside"},
      {"7:1,1:1 1:1 x 1", "7/6", "nor with one die"},
      {"5:1,3:1,2:1 1:1 x 3", "5/2 3/off", "the exact die bears off"},
      {"5:1,3:1 1:1 x 4", "5/1", "a larger die does not while a checker is further back"},
      {"5:1,3:1 24:2 x 4", PASSES, "even if that checker is blocked"},
      {"5:1,3:1 1:1 x 6", "5/off", "it bears off the rearmost"},
      {"3:1 1:1 x 61", "3/2", "the last checker must use both dice too"},
      {"1:1 1:1 x 65", "1/off", "unless it cannot"},
      {"7:1,6:1 24:2 x 61", "7/6", "coming home frees the 6"},
  };
  table t = table_single("backgammon");
  for (int i = 0; i < COUNT_OF(cases); i++) {
    table_set(&t, 0, cases[i][0]);
    text moves = table_moves(&t, 0);
    cr_expect_str_eq(moves.letters, cases[i][1], "%s: %s gives %s", cases[i][2], cases[i][0], moves.letters);
  }
  table_close(&t);
}

/* ---- Naive rules, which try every order of play. Both sides are counted by the mover's points. ---- */

typedef struct board {
  int mine[BAR + 1], theirs[BAR + 1];
} board;

static bool can_move(const board *b, int from, int die) {
  int rear = BAR;
  while (rear && !b->mine[rear]) rear--;
  if (!b->mine[from] || (rear == BAR && from != BAR)) return false;
  return from > die ? b->theirs[from - die] < 2 : rear <= 6 && (from == die || from == rear);
}

/* The most pips that can be used by a turn that starts with this move. More dice always use more pips. */
static int most_pips(board b, int from, int die, int next, int more) {
  if (!can_move(&b, from, die)) return 0;
  b.mine[from]--;
  if (from > die) b.mine[from - die]++;
  int most = 0;
  for (int point = 1; more && point <= BAR; point++) {
    int pips = most_pips(b, point, next, next, more - 1);
    if (pips > most) most = pips;
  }
  return die + most;
}

static void find_naively(const board *b, const int dice[2], int left, bool legal[ACTIONS]) {
  int pips[ACTIONS] = {}, most = 0;
  for (int from = 1; from <= BAR; from++)
    for (int i = 0; i < 2; i++) {
      int action = 6 * (BAR + 1 - from) + dice[i] - 1;
      pips[action] = most_pips(*b, from, dice[i], dice[!i], left - 1);
      if (pips[action] > most) most = pips[action];
    }
  for (int action = 0; action < ACTIONS; action++) legal[action] = most ? pips[action] == most : action < 6;
}

/* A few checkers, mostly near home, among many blocks: the kind of position in which the order of play matters. */
static board cramped_board(unsigned *seed) {
  board b = {};
  int reach = (int[]){6, 9, 13, BAR}[rand_r(seed) % 4];
  for (int i = rand_r(seed) % 5; i >= 0; i--) b.mine[1 + rand_r(seed) % reach]++;
  if (reach == BAR) b.mine[BAR] = b.mine[BAR] ? b.mine[BAR] : rand_r(seed) % 3;
  for (int i = 0; i < 7; i++) {
    int point = 1 + rand_r(seed) % (reach < BAR ? reach : 24);
    if (!b.mine[point] && rand_r(seed) % 4) b.theirs[point] = rand_r(seed) % 5 ? 2 : 1;
  }
  return b;
}

Test(backgammon, cramped_positions_have_the_moves_of_naive_rules) {
  enum { SLOTS = 1000, ROUNDS = 100 };
  table t = table_open("backgammon", (sim_batch_options){SLOTS});
  static bool expected[SLOTS][ACTIONS];
  char *positions = zeroed(SLOTS, t.info->position_bytes);
  unsigned seed = 1;
  for (int round = 0; round < ROUNDS; round++) {
    for (int slot = 0; slot < SLOTS; slot++) {
      board b = cramped_board(&seed);
      int dice[2] = {1 + rand_r(&seed) % 6, 1 + rand_r(&seed) % 6}, larger = dice[1] > dice[0];
      int left = dice[0] == dice[1] ? 1 + rand_r(&seed) % 4 : 2;
      find_naively(&b, dice, left, expected[slot]);
      char *position = positions + (size_t)slot * t.info->position_bytes;
      for (int point = 1; point <= BAR; point++) position[BAR - point] = (char)(b.mine[point] - b.theirs[point]);
      position[BAR] = (char)-1;
      for (int i = 0; i < 4; i++)
        position[t.info->fields[1].offset + (size_t)i] = (char)(i < left ? dice[(i + larger) % 2] : 0);
    }
    assert_ok(sim_batch_set_positions(t.batch, NULL, SLOTS, positions, &last_error));
    table_look(&t);
    for (int slot = 0; slot < SLOTS; slot++)
      if (memcmp(t.legal + slot * ACTIONS, expected[slot], ACTIONS) != 0)
        cr_assert_fail("%s gives %s", table_position(&t, slot).letters, table_moves(&t, slot).letters);
  }
  free(positions);
  table_close(&t);
}

/* ---- Turns and endings ---- */

Test(backgammon, a_turn_hits_passes_and_plays_a_double_four_times) {
  table t = table_single("backgammon");
  table_set(&t, 0, "24:1,6:2 12:1,7:1 x 65");
  table_play(&t, "24/18*");
  assert_text(table_position(&t, 0), "18:1,6:2 bar:1,12:1 x 5");
  cr_assert_eq(table_drawn(&t, 0, "roll"), -1);
  table_force(&t, "roll", roll_of(6, 6));
  table_play(&t, "18/13");
  assert_text(table_position(&t, 0), "13:1,6:2 bar:2 o 6666");
  table_force(&t, "roll", roll_of(2, 2));
  table_play(&t, "pass");
  table_play(&t, "13/11/9/7");
  assert_text(table_position(&t, 0), "7:1,6:2 bar:2 x 2");
  table_force(&t, "roll", roll_of(1, 4));
  table_play(&t, "6/4");
  table_play(&t, "BAR/21*");
  assert_text(table_position(&t, 0), "bar:1,7:1,6:1 bar:1,21:1 o 1");
  table_close(&t);
}

Test(backgammon, gammons_pay_double_and_backgammons_treble) {
  static const struct {
    const char *position, *reason;
    float paid;
  } cases[] = {
      {"1:1 bar:1,6:13 x 21", "single", 1},     {"1:1 6:15 x 21", "gammon", 2},
      {"1:1 18:1,6:14 x 21", "gammon", 2},      {"1:1 19:1,6:14 x 21", "backgammon", 3},
      {"1:1 bar:1,6:14 x 21", "backgammon", 3}, {"23:1,6:14 1:1 o 21", "backgammon", -3},
  };
  table t = table_single("backgammon");
  for (int i = 0; i < COUNT_OF(cases); i++) {
    table_set(&t, 0, cases[i].position);
    table_play(&t, "1/off");
    cr_assert_str_eq(table_reason(&t, 0), cases[i].reason, "%s", cases[i].position);
    cr_assert(table_paid(&t, 0, cases[i].paid, -cases[i].paid) && table_drawn(&t, 0, "roll") == -1);
    table_look(&t);
    cr_assert_eq(t.out.score[cases[i].paid < 0], 15);
  }
  table_close(&t);
}

Test(backgammon, rolls_are_fair_and_the_opening_is_never_a_double) {
  enum { SLOTS = 18000 };
  table t = table_open("backgammon", (sim_batch_options){SLOTS});
  int openings[36] = {}, rolls[36] = {};
  assert_ok(sim_batch_reset(t.batch, NULL, &t.out, &last_error));
  for (int slot = 0; slot < SLOTS; slot++) openings[table_drawn(&t, slot, "opening")]++;
  table_step_at_random(&t, 2);
  for (int slot = 0; slot < SLOTS; slot++) rolls[table_drawn(&t, slot, "roll")]++;
  for (int roll = 0; roll < 36; roll++)
    cr_assert(is_likely(openings[roll], SLOTS, roll % 7 ? 1.0 / 30 : 0) && is_likely(rolls[roll], SLOTS, 1.0 / 36));
  table_close(&t);
}

Test(backgammon, the_opening_can_be_forced_but_not_to_a_double) {
  table t = table_single("backgammon");
  table_force(&t, "opening", roll_of(3, 3));
  assert_refused(sim_batch_reset(t.batch, NULL, NULL, &last_error), TN_ILLEGAL, "opening");
  table_force(&t, "opening", roll_of(5, 6));
  assert_ok(sim_batch_reset(t.batch, NULL, &t.out, &last_error));
  assert_text(table_position(&t, 0), START " x 65");
  table_close(&t);
}

Test(backgammon, the_opponent_sees_the_movers_board_without_the_dice) {
  table t = table_single("backgammon");
  table_set(&t, 0, "bar:2,3:1 bar:1,24:3 o 444");
  float seen[34], expected[34] = {[0] = 3, [2] = -1, [24] = 1, -2, 11, -12, [31] = 3};
  cr_assert_arr_eq(t.observation, expected, sizeof expected);
  sim_outputs outputs = {.observation = seen, .format = TN_AS_F32};
  assert_ok(sim_batch_observe(t.batch, &(int32_t){}, &outputs, &last_error));
  expected[31] = 0;
  cr_assert_arr_eq(seen, expected, sizeof expected);
  table_close(&t);
}

/* ---- Notation ---- */

Test(backgammon, a_wrong_position_is_refused_with_its_fault) {
  static const char *const cases[][2] = {
      {"", "four parts"},
      {START " x", "four parts"},
      {START " x 6 5", "four parts"},
      {START " b 65", "x or o, not 'b'"},
      {START " x 70", "dice left to play"},
      {START " x 6-5", "dice left to play"},
      {START " x 33333", "dice left to play"},
      {START " x 654", "one to four alike"},
      {START " x 6655", "one to four alike"},
      {START " x none", "one to four alike"},
      {"25:1 1:1 x 65", "'25:1' should be a point"},
      {"0:1 1:1 x 65", "'0:1' should be a point"},
      {"6 1:1 x 65", "'6' should be a point"},
      {"6:16 1:1 x 65", "'6:16' should be a point"},
      {"6:1, 1:1 x 65", "'' should be a point"},
      {"6:1 bar:1,bar:1 x 65", "o's checkers on bar are given twice"},
      {"6:1 19:1 x 65", "x's point 6, which is o's point 19"},
      {"6:15,5:1 1:1 x 65", "more than 15"},
      {"6:1 bar:15,12:15,11:15,10:15,9:15,8:15,7:15,6:15,5:15 x 65", "more than 15"},
      {"6:1 none x 65", "its winner to move"},
  };
  expect_refusals("backgammon", cases, COUNT_OF(cases));
  table t = table_single("backgammon");
  int8_t *track = zeroed(1, t.info->position_bytes);
  track[0] = -1;
  assert_refused(sim_batch_set_positions(t.batch, NULL, 1, track, &last_error), TN_INVALID, "other player's bar");
  free(track);
  table_set(&t, 0, " 1:1,Bar:2  6:3\tO 56\n");
  assert_text(table_position(&t, 0), "bar:2,1:1 6:3 o 65");
  table_close(&t);
}

Test(backgammon, the_diagram_is_seen_from_the_movers_side) {
  expect_diagram("backgammon", "bar:1,12:2,1:1 6:7,1:5 o 65",
                 " 13 14 15 16 17 18 | 19 20 21 22 23 24\n"
                 "  x  .  .  .  .  . |  .  .  .  .  .  x\n"
                 "  x  .  .  .  .  . |  .  .  .  .  .  .\n"
                 "  .  .  .  .  .  . |  .  .  .  .  .  .\n"
                 "  .  .  .  .  .  . |  .  .  .  .  .  .\n"
                 "  .  .  .  .  .  . |  .  .  .  .  .  .\n"
                 "\n"
                 "  .  .  .  .  .  . |  7  .  .  .  .  o\n"
                 "  .  .  .  .  .  . |  o  .  .  .  .  o\n"
                 "  .  .  .  .  .  . |  o  .  .  .  .  o\n"
                 "  .  .  .  .  .  . |  o  .  .  .  .  o\n"
                 "  .  .  .  .  .  . |  o  .  .  .  .  o\n"
                 " 12 11 10  9  8  7 |  6  5  4  3  2  1\n"
                 " x: bar 1, off 11, pips 50\n"
                 " o: bar 0, off 3, pips 47, dice 65\n");
}
