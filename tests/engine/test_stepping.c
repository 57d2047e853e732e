/* Steps, resets and illegal actions. */
#include "tests/support/table.h"

static int count_true(const bool *cells, int count) {
  int total = 0;
  for (int i = 0; i < count; i++) total += cells[i];
  return total;
}

Test(stepping, automatic_reset_reports_the_old_game_and_shows_the_new) {
  table t = table_open("tic_tac_toe", (sim_batch_options){1});
  table_play_numbers(&t, "0 3 1 4 2");
  cr_assert(t.out.terminated[0] && !t.out.truncated[0] && table_paid(&t, 0, 1, -1));
  cr_assert_str_eq(table_reason(&t, 0), "line");
  cr_assert(count_true(t.observation, 18) == 0 && count_true(t.legal, 9) == 9);
  cr_assert(t.out.to_play[0] == 0 && t.out.ply[0] == 0 && t.out.game_number[0] == 1);
  cr_assert_arr_eq(t.final_observation, ((bool[18]){[3] = 1, 1, [9] = 1, 1, 1}), 18);
  table_play_numbers(&t, "4");
  assert_text(table_position(&t, 0), ".../.x./... o");
  cr_assert(!table_finished(&t, 0) && table_paid(&t, 0, 0, 0));
  table_close(&t);
}

Test(stepping, with_manual_reset_a_finished_slot_ignores_its_action) {
  table t = table_single("tic_tac_toe");
  table_play_numbers(&t, "0 3 1 4 2");
  cr_assert(table_paid(&t, 0, 1, -1));
  table_play_numbers(&t, "8 0 -5 99");
  cr_assert(t.out.terminated[0] && table_paid(&t, 0, 0, 0) && t.out.ply[0] == 5 && !count_true(t.legal, 9));
  assert_text(table_position(&t, 0), "xxx/oo./... o");
  assert_ok(sim_batch_sample(t.batch, t.actions, &last_error));
  cr_assert_eq(t.actions[0], -1);
  table_look(&t);
  cr_assert(table_paid(&t, 0, 1, -1), "a view gives the payoff");
  assert_ok(sim_batch_reset(t.batch, NULL, &t.out, &last_error));
  cr_assert(!table_finished(&t, 0) && count_true(t.legal, 9) == 9);
  table_close(&t);
}

Test(stepping, the_ply_limit_truncates) {
  table t = table_open("tic_tac_toe:max_plies=3", (sim_batch_options){1});
  table_play_numbers(&t, "0 3");
  cr_assert_not(table_finished(&t, 0));
  table_play_numbers(&t, "1");
  cr_assert(t.out.truncated[0] && !t.out.terminated[0] && table_paid(&t, 0, 0, 0) && t.out.ply[0] == 0);
  cr_assert_str_eq(table_reason(&t, 0), "max_plies");
  table_close(&t);
}

Test(stepping, a_win_at_the_ply_limit_is_a_win) {
  table t = table_single("tic_tac_toe:max_plies=5");
  table_play_numbers(&t, "0 3 1 4 2");
  cr_assert(t.out.terminated[0] && !t.out.truncated[0] && table_paid(&t, 0, 1, -1));
  table_close(&t);
}

Test(stepping, without_adjudication_only_the_rules_end_a_game) {
  table t = table_open("go_9x9:max_plies=2", (sim_batch_options){1, .manual_reset = true, .skip_adjudication = true});
  table_play(&t, "A1 B2 C3 D4 pass");
  cr_assert(!table_finished(&t, 0) && t.out.ply[0] == 5);
  table_play(&t, "pass");
  cr_assert_str_eq(table_reason(&t, 0), "two_passes");
  table_close(&t);
}

Test(stepping, an_illegal_action_names_its_slot_and_moves_nothing) {
  static const struct {
    int32_t action;
    const char *message;
  } cases[] = {{4, "slot 777: action 4 (b2) is not legal"}, {9, "slot 777: action 9 is not from 0 to 8"},
               {-1, "slot 777: action -1 is not"},          {INT32_MIN, "slot 777: action -2147483648 is not"},
               {64, "slot 777: action 64 is not"},          {65536, "slot 777: action 65536 is not"}};
  table t = table_open("tic_tac_toe", (sim_batch_options){1000, .machine.threads = 2});
  table_play_numbers(&t, "4");
  uint64_t before = table_digest(&t);
  memset(t.actions, 0, 1000 * sizeof *t.actions);
  for (int i = 0; i < COUNT_OF(cases); i++) {
    t.actions[777] = t.actions[999] = cases[i].action;
    assert_refused(sim_batch_step(t.batch, t.actions, &t.out, &last_error), TN_ILLEGAL, cases[i].message);
    table_look(&t);
    cr_assert_eq(table_digest(&t), before);
  }
  table_play_numbers(&t, "0");
  assert_text(table_position(&t, 777), "o../.x./... x");
  table_close(&t);
}

Test(stepping, a_forfeit_loses_that_game_alone) {
  table t = table_open("tic_tac_toe", (sim_batch_options){3, .forfeit = true});
  table_play_numbers(&t, "4");
  memcpy(t.actions, (int32_t[]){4, 0, -1}, 3 * sizeof *t.actions);
  table_step(&t);
  for (int slot = 0; slot < 3; slot += 2) {
    cr_assert(t.out.terminated[slot] && table_paid(&t, slot, 1, -1) && t.out.ply[slot] == 0);
    cr_assert_str_eq(table_reason(&t, slot), "forfeit");
  }
  cr_assert(!table_finished(&t, 1) && t.out.ply[1] == 2);
  table_close(&t);
}

Test(stepping, a_deferred_error_freezes_the_batch_until_it_is_read) {
  table t = table_open("tic_tac_toe", (sim_batch_options){40, .defer_errors = true});
  table_play_numbers(&t, "4");
  assert_ok(sim_batch_check(t.batch, &last_error));
  uint64_t before = table_digest(&t);
  for (int slot = 0; slot < t.size; slot++) t.actions[slot] = slot == 33 ? 4 : 0;
  table_step(&t);
  table_play_numbers(&t, "0 99");
  cr_assert_eq(table_digest(&t), before);
  assert_refused(sim_batch_check(t.batch, &last_error), TN_ILLEGAL, "slot 33: action 4");
  assert_ok(sim_batch_check(t.batch, &last_error));
  table_play_numbers(&t, "0");
  assert_text(table_position(&t, 33), "o../.x./... x");
  table_close(&t);
}

Test(stepping, a_slots_games_are_numbered_a_batch_apart) {
  const uint64_t first = (1ULL << 40) - 20;
  table t = table_open("tic_tac_toe", (sim_batch_options){7, .first_game = first});
  uint64_t finished[7] = {};
  for (int step = 0; step < 100; step++) {
    table_step_at_random(&t, 1);
    for (int slot = 0; slot < 7; slot++) {
      finished[slot] += table_finished(&t, slot);
      cr_assert_eq(t.out.game_number[slot], first + finished[slot] * 7 + (uint64_t)slot);
    }
  }
  cr_assert_geq(finished[0], 100 / 9);
  table_close(&t);
}

Test(stepping, a_reset_touches_only_the_slots_in_its_mask) {
  table t = table_open("connect_four", (sim_batch_options){63});
  bool mask[63];
  table_play(&t, "4 4");
  for (int slot = 0; slot < 63; slot++) mask[slot] = slot % 5 == 2;
  assert_ok(sim_batch_reset(t.batch, mask, &t.out, &last_error));
  for (int slot = 0; slot < 63; slot++) {
    cr_assert_eq(count_true(t.observation + slot * t.cells, t.cells), mask[slot] ? 0 : 2);
    cr_assert_eq(t.out.ply[slot], mask[slot] ? 0 : 2);
    cr_assert_eq(t.out.game_number[slot], (uint64_t)(slot + 63 * mask[slot]));
  }
  table_close(&t);
}

Test(stepping, a_restart_is_a_new_batch_with_that_seed) {
  table t = table_open("connect_four", (sim_batch_options){63, 1});
  table fresh = table_open("connect_four", (sim_batch_options){63, 2});
  table_step_at_random(&t, 50);
  table_step_at_random(&fresh, 50);
  cr_assert_neq(table_digest(&t), table_digest(&fresh));
  assert_ok(sim_batch_restart(t.batch, 2, NULL, &last_error));
  table_step_at_random(&t, 50);
  cr_assert_eq(table_digest(&t), table_digest(&fresh));
  table_close(&t);
  table_close(&fresh);
}
