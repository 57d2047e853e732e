/* Kalah. The perft counts are OpenSpiel's; the other expected values are model-labelled, from the rules. */
#include "tests/support/expect.h"

Test(kalah, perft) {
  expect_perft("kalah", false, (uint64_t[]){6, 35, 185, 942, 4690, 23233, 114430, 563055, 2763490, 0});
}

Test(kalah, a_last_seed_in_the_store_earns_another_move) {
  table t = table_single("kalah");
  table_play(&t, "3");
  assert_text(table_position(&t, 0), "4,4,0,5,5,5:1/4,4,4,4,4,4:0 x");
  assert_text(table_moves(&t, 0), "1 2 4 5 6");
  table_play(&t, "6 2");
  assert_text(table_position(&t, 0), "4,4,0,5,5,0:2/5,0,6,6,5,5:1 o");
  table_close(&t);
}

Test(kalah, a_capture_needs_an_own_empty_pit_and_seeds_opposite) {
  table t = table_single("kalah");
  expect_after(&t, "1,0,0,0,0,2:0/3,0,0,0,7,0:0 x", "1", "0,0,0,0,0,2:8/3,0,0,0,0,0:0 o");
  expect_after(&t, "1,0,0,0,0,2:0/3,0,0,7,0,0:0 x", "1", "0,1,0,0,0,2:0/3,0,0,7,0,0:0 o");
  expect_after(&t, "1,1,0,0,0,2:0/3,0,0,0,7,0:0 x", "1", "0,2,0,0,0,2:0/3,0,0,0,7,0:0 o");
  expect_after(&t, "0,0,0,0,4,3:0/3,0,0,0,0,0:0 x", "6", "0,0,0,0,4,0:1/4,1,0,0,0,0:0 o");
  table_close(&t);
}

Test(kalah, laps_skip_the_opponents_store_but_not_the_emptied_pit) {
  table t = table_single("kalah");
  expect_after(&t, "1,0,0,0,0,0:5/0,13,0,0,0,0:0 o", "2", "2,1,1,1,0,1:5/1,0,1,1,1,1:3 x");
  expect_after(&t, "0,0,0,0,0,40:0/1,0,0,0,0,0:5 x", "6", "3,3,3,3,3,3:4/4,3,3,3,3,3:5 x");
  table_close(&t);
}

Test(kalah, the_game_ends_when_either_side_is_empty) {
  table t = table_single("kalah");
  expect_after(&t, "0,0,0,0,0,1:20/2,0,0,0,6,0:19 x", "6", "0,0,0,0,0,0:21/2,0,0,0,6,0:19 x");
  expect_end(&t, "empty_side", -1, 1);
  cr_assert(t.out.score[0] == 21 && t.out.score[1] == 27);
  table_set(&t, 0, "1,0,0,0,0,3:19/0,0,0,0,1,0:24 x");
  cr_assert(t.out.score[0] == 19 && t.out.score[1] == 24);
  table_play(&t, "1");
  expect_end(&t, "empty_side", 0, 0);
  table_close(&t);
}

Test(kalah, an_observer_sees_their_own_side_first) {
  table t = table_single("kalah");
  table_set(&t, 0, "1,2,3,4,5,6:7/0,0,1,0,0,0:19 x");
  table_look_as(&t, 1);
  cr_assert_eq(t.info->observation_type, TN_U8);
  cr_assert_arr_eq(t.observation, ((uint8_t[]){0, 0, 1, 0, 0, 0, 19, 1, 2, 3, 4, 5, 6, 7}), 14);
  table_close(&t);
}

enum { PITS = 3, HOLES = 2 * PITS + 2 };

/* Sows one seed at a time, on a board with player 0's side first. Returns the player who is next. */
static int sow_by_hand(float holes[HOLES], int player, int pit) {
  int own = player * (PITS + 1), at = own + pit, seeds = (int)holes[at];
  for (holes[at] = 0; seeds; seeds--) {
    at = (at + 1) % HOLES;
    if ((at + 1) % HOLES == own) at = own;
    holes[at]++;
  }
  if (at >= own && at < own + PITS && holes[at] == 1 && holes[2 * PITS - at] > 0) {
    holes[own + PITS] += 1 + holes[2 * PITS - at];
    holes[at] = holes[2 * PITS - at] = 0;
  }
  return at == own + PITS ? player : !player;
}

Test(kalah, many_seeds_are_sown_as_by_hand) {
  table t = table_single("kalah:pits=3,seeds=100");
  cr_assert_eq(t.info->observation_type, TN_F32);
  for (int game = 0; game < 50; game++) {
    float holes[HOLES] = {100, 100, 100, 0, 100, 100, 100, 0};
    assert_ok(sim_batch_reset(t.batch, NULL, &t.out, &last_error));
    for (int player = 0; !table_finished(&t, 0);) {
      table_step_at_random(&t, 1);
      player = sow_by_hand(holes, player, t.actions[0]);
      table_look_as(&t, 0);
      cr_assert_arr_eq(t.observation, holes, sizeof holes);
      cr_assert_eq(t.out.to_play[0], player);
    }
    cr_assert(t.out.terminated[0] && t.out.score[0] + t.out.score[1] == 600);
  }
  table_close(&t);
}

Test(kalah, the_diagram_runs_anticlockwise) {
  expect_diagram("kalah:pits=2", "1,2:3/4,0:6 o",
                 "    o   2   1\n"
                 "      [ 0][ 4]\n"
                 "  [ 6]        [ 3]\n"
                 "      [ 1][ 2]\n"
                 "    x   1   2\n");
}

Test(kalah, a_wrong_position_is_refused) {
  static const char *const cases[][2] = {
      {"", "side to move"},
      {"4,4,4,4,4,4:0/4,4,4,4,4,4:0", "side to move"},
      {"4,4,4,4,4,4:0 x", "player 1's side"},
      {"4,4,4,4,4:0/4,4,4,4,4,4:0 x", "player 0's side"},
      {"4,4,4,4,4,4,:0/4,4,4,4,4,4:0 x", "in 6 pits"},
      {"4,4,4,4,4,4/4,4,4,4,4,4:0 x", "player 0's side"},
      {"4,4,4,4,4,4:0/4,4,4,4,4,4:0/ x", "player 1's side"},
      {"4,4,4,4,4,-1:0/4,4,4,4,4,4:0 x", "player 0's side"},
      {"4,4,4,4,4,1.5:0/4,4,4,4,4,4:0 x", "player 0's side"},
      {"4,4,4,4,4,65540:0/4,4,4,4,4,4:0 x", "player 0's side"},
      {"4,4,4,4,4,4:1/4,4,4,4,4,4:0 x", "more seeds"},
      {"65535,1,4,4,4,4:0/4,4,4,4,4,4:0 x", "more seeds"},
  };
  expect_refusals("kalah", cases, COUNT_OF(cases));
}
