/* Sampling from logits over the legal actions. */
#include "tests/support/table.h"

#include <math.h>

Test(logits, legal_actions_are_drawn_by_their_softmax) {
  enum { GAMES = 40000, COLUMNS = 7 };
  static const float row[COLUMNS] = {50, 0, 1, -INFINITY, 2, -1, 0.5F};
  static float logits[GAMES][COLUMNS];
  table t = table_open("connect_four", (sim_batch_options){GAMES});
  table_play_numbers(&t, "0 0 0 0 0 0");
  for (int slot = 0; slot < GAMES; slot++) memcpy(logits[slot], row, sizeof row);
  assert_ok(sim_batch_sample_logits(t.batch, *logits, t.actions, &last_error));
  double total = 0, counts[COLUMNS] = {};
  for (int column = 1; column < COLUMNS; column++) total += exp((double)row[column]);
  for (int slot = 0; slot < GAMES; slot++) counts[t.actions[slot]]++;
  cr_assert(counts[0] == 0 && counts[3] == 0);
  for (int column = 1; column < COLUMNS; column++)
    cr_assert_float_eq(counts[column] / GAMES, exp((double)row[column]) / total, 0.01);
  table_close(&t);
}

/* Go's actions are masked, and those of checkers are listed. */
Test(logits, games_with_many_actions_draw_by_the_softmax_too) {
  enum { GAMES = 8000 };
  for (const char *const *spec = (const char *const[]){"go", "checkers", NULL}; *spec; spec++) {
    table t = table_open(*spec, (sim_batch_options){GAMES});
    int actions = t.info->actions, favourite = 0, others = -1, drawn = 0;
    for (int action = 0; action < actions; action++)
      if (t.legal[action]) favourite = action, others++;
    float *logits = zeroed((size_t)GAMES * (size_t)actions, sizeof(float));
    for (int slot = 0; slot < GAMES; slot++) logits[slot * actions + favourite] = logf(3.0F * (float)others);
    assert_ok(sim_batch_sample_logits(t.batch, logits, t.actions, &last_error));
    for (int slot = 0; slot < GAMES; slot++) {
      cr_assert(t.actions[slot] >= 0 && t.legal[t.actions[slot]]);
      drawn += t.actions[slot] == favourite;
    }
    cr_assert_float_eq((double)drawn / GAMES, 0.75, 0.02, "in %s", *spec);
    free(logits);
    table_close(&t);
  }
}

/* Chess has so many actions that the larger batch is sampled in parts. */
Test(logits, a_game_draws_the_same_in_any_batch) {
  enum { GAMES = 3700, FIRST = 3580, ACTIONS = 4672 };
  float *logits = zeroed((size_t)GAMES * ACTIONS, sizeof(float));
  for (int i = 0; i < GAMES * ACTIONS; i++) logits[i] = (float)(i % 13) / 9;
  sim_game *game = open_game("chess");
  sim_batch *all = sim_batch_create(game, &(sim_batch_options){GAMES}, &last_error);
  sim_batch *some = sim_batch_create(game, &(sim_batch_options){GAMES - FIRST, .first_game = FIRST}, &last_error);
  static int32_t actions[GAMES], others[GAMES - FIRST];
  for (int ply = 0; ply < 3; ply++) {
    assert_ok(sim_batch_sample_logits(all, logits, actions, &last_error));
    assert_ok(sim_batch_sample_logits(some, logits + FIRST * ACTIONS, others, &last_error));
    cr_assert_arr_eq(actions + FIRST, others, sizeof others);
    assert_ok(sim_batch_step(all, actions, NULL, &last_error));
    assert_ok(sim_batch_step(some, others, NULL, &last_error));
  }
  sim_batch_free(all);
  sim_batch_free(some);
  sim_game_free(game);
  free(logits);
}

Test(logits, there_is_no_action_once_finished_or_without_a_usable_logit) {
  const float usable[9] = {}, unusable[9] = {NAN};
  table t = table_single("tic_tac_toe");
  assert_ok(sim_batch_sample_logits(t.batch, unusable, t.actions, &last_error));
  cr_assert_eq(*t.actions, -1);
  table_play_numbers(&t, "0 3 1 4");
  assert_ok(sim_batch_sample_logits(t.batch, unusable, t.actions, &last_error));
  cr_assert_geq(*t.actions, 2);
  table_play_numbers(&t, "2");
  assert_ok(sim_batch_sample_logits(t.batch, usable, t.actions, &last_error));
  cr_assert_eq(*t.actions, -1);
  assert_refused(sim_batch_sample_logits(t.batch, NULL, t.actions, &last_error), TN_INVALID, "needs logits");
  table_close(&t);
}
