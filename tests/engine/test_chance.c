/* Chance, hidden information and turn order, in the race. */
#include "tests/engine/race.h"

#include <math.h>

static int outcome(const table *t, int slot, int site) { return t->out.chance[slot * RACE_SITES + site]; }

static void assert_spread(const table *t, int site, const double *shares) {
  int counts[5] = {};
  for (int slot = 0; slot < t->size; slot++) counts[1 + outcome(t, slot, site)]++;
  cr_assert_eq(counts[0], 0);
  for (int i = 0; i < 4; i++)
    cr_assert_leq(fabs(counts[1 + i] - shares[i] * t->size), 4 * sqrt(shares[i] * (1 - shares[i]) * t->size));
}

static race_position position_of(table *t, int32_t slot) {
  race_position position;
  cr_assert_eq(t->info->position_bytes, sizeof position);
  assert_ok(sim_batch_get_positions(t->batch, &slot, 1, &position, &last_error));
  return position;
}

Test(chance, outcomes_follow_their_weights) {
  table t = race_table((sim_batch_options){100000});
  cr_assert(!strcmp(t.info->chance_sites[SECRET_SITE], "secret") && !strcmp(t.info->chance_sites[DIE_SITE], "die"));
  assert_ok(sim_batch_reset(t.batch, NULL, &t.out, &last_error));
  assert_spread(&t, SECRET_SITE, (double[]){0.25, 0.25, 0.25, 0.25});
  for (int roll = 0; roll < 3; roll++) {
    table_play_numbers(&t, "1");
    assert_spread(&t, DIE_SITE, (double[]){0.125, 0.25, 0, 0.625});
  }
  table_close(&t);
}

Test(chance, recorded_outcomes_explain_every_reward_and_turn) {
  enum { SIZE = 63 };
  table t = race_table((sim_batch_options){SIZE});
  race_position model[SIZE];
  assert_ok(sim_batch_get_positions(t.batch, NULL, SIZE, model, &last_error));
  for (int step = 0; step < 100; step++) {
    table_step_at_random(&t, 1);
    for (int slot = 0; slot < SIZE; slot++) {
      race_position *m = &model[slot];
      int die = outcome(&t, slot, DIE_SITE), gained = t.actions[slot] == ROLL ? die : 1;
      float rewards[RACE_PLAYERS] = {};
      rewards[m->to_play] = (float)gained;
      m->points[m->to_play] += gained;
      bool over = m->points[m->to_play] >= 10;
      rewards[0] += over ? (float)*m->secret : 0;
      m->to_play = die == 1 ? m->to_play : (m->to_play + 1) % RACE_PLAYERS;
      if (over) *m = (race_position){.secret = {(uint8_t)outcome(&t, slot, SECRET_SITE)}};
      cr_assert((die < 0) == (t.actions[slot] == WALK) && (outcome(&t, slot, SECRET_SITE) >= 0) == over);
      cr_assert(t.out.terminated[slot] == over && t.out.to_play[slot] == m->to_play);
      cr_assert_arr_eq(t.out.rewards + slot * RACE_PLAYERS, rewards, sizeof rewards);
    }
  }
  race_position reached[SIZE];
  assert_ok(sim_batch_get_positions(t.batch, NULL, SIZE, reached, &last_error));
  cr_assert_arr_eq(reached, model, sizeof model);
  table_close(&t);
}

Test(chance, forcing_a_record_replays_it_under_another_seed) {
  table t = race_table((sim_batch_options){63, 1}), replay = race_table((sim_batch_options){63});
  assert_ok(sim_batch_restart(t.batch, 1, &t.out, &last_error));
  sim_batch_force_chance(replay.batch, t.out.chance);
  assert_ok(sim_batch_restart(replay.batch, 2, NULL, &last_error));
  for (int step = 0; step < 60; step++) {
    table_step_at_random(&t, 1);
    sim_batch_force_chance(replay.batch, t.out.chance);
    assert_ok(sim_batch_step(replay.batch, t.actions, &replay.out, &last_error));
    cr_assert_eq(table_digest(&replay), table_digest(&t));
  }
  table_play_numbers(&t, "1");
  table_play_numbers(&replay, "1");
  cr_assert_neq(table_digest(&replay), table_digest(&t), "forcing lasts for one call");
  table_close(&t);
  table_close(&replay);
}

Test(chance, an_impossible_outcome_is_refused_and_changes_nothing) {
  for (int forfeit = 0; forfeit < 2; forfeit++) {
    table t = race_table((sim_batch_options){2, .forfeit = forfeit});
    uint64_t before = table_digest(&t);
    for (int32_t die = 2; die <= 4; die += 2) {
      int32_t forced[] = {-1, 3, -1, die};
      sim_batch_force_chance(t.batch, forced);
      assert_refused(sim_batch_step(t.batch, (int32_t[]){ROLL, ROLL}, NULL, &last_error), TN_ILLEGAL,
                     "slot 1: the outcome forced at the chance site 'die'");
    }
    int32_t forced[] = {4, -1, 0, -1};
    sim_batch_force_chance(t.batch, forced);
    assert_refused(sim_batch_reset(t.batch, NULL, NULL, &last_error), TN_ILLEGAL, "site 'secret'");
    table_look(&t);
    cr_assert_eq(table_digest(&t), before);
    table_close(&t);
  }
}

/* The share of slots whose next rolls agree. Independent rolls agree 30 times in 64. */
static double agreement(table *a, table *b) {
  int same = 0;
  table_play_numbers(a, "1");
  table_play_numbers(b, "1");
  for (int slot = 0; slot < a->size; slot++) same += outcome(a, slot, DIE_SITE) == outcome(b, slot, DIE_SITE);
  return (double)same / a->size;
}

Test(chance, a_fork_cannot_foresee_the_dice_even_with_the_same_seed_and_number) {
  enum { SIZE = 10000 };
  table t = race_table((sim_batch_options){SIZE, .first_game = SIZE}), forks = race_table((sim_batch_options){SIZE});
  assert_ok(sim_batch_fork(forks.batch, NULL, t.batch, NULL, SIZE, &last_error));
  table_look(&forks);
  cr_assert_eq(table_digest(&forks), table_digest(&t));
  cr_assert_float_eq(agreement(&t, &forks), 30.0 / 64, 0.02);
  table_close(&t);
  table_close(&forks);
}

Test(chance, a_restore_repeats_the_dice) {
  table t = race_table((sim_batch_options){1000, 5}), copy = race_table((sim_batch_options){1000, 6, 77});
  table_step_at_random(&t, 20);
  size_t size;
  void *bytes = sim_batch_save(t.batch, &size, &last_error);
  assert_ok(sim_batch_restore(copy.batch, bytes, size, &last_error));
  for (int roll = 0; roll < 20; roll++) cr_assert_eq(agreement(&t, &copy), 1);
  free(bytes);
  table_close(&t);
  table_close(&copy);
}

Test(chance, only_its_owner_observes_the_secret) {
  table t = race_table((sim_batch_options){RACE_PLAYERS});
  for (int slot = 0; slot < RACE_PLAYERS; slot++) table_set(&t, slot, "points=4,5,6 secret=2 to_play=1");
  assert_ok(sim_batch_observe(t.batch, (int32_t[]){0, 1, 2}, &t.out, &last_error));
  bool expected[RACE_PLAYERS][2][RACE_ROW] = {{{[4] = true}, {[2] = true}}, {{[5] = true}}, {{[6] = true}}};
  cr_assert_arr_eq(t.observation, expected, sizeof expected);
  table_close(&t);
}

Test(chance, a_forfeit_pays_every_other_player) {
  table t = race_table((sim_batch_options){1, .forfeit = true});
  table_play_numbers(&t, "0 2");
  cr_assert_arr_eq(t.out.rewards, ((float[]){1, -1, 1}), RACE_PLAYERS * sizeof(float));
  table_close(&t);
}

Test(chance, a_playout_sums_the_rewards_from_here_on) {
  table t = race_table((sim_batch_options){1});
  table_set(&t, 0, "points=9,9,9 secret=3 to_play=2");
  for (int i = 0; i < 50; i++) {
    assert_ok(sim_batch_playout(t.batch, t.out.rewards, NULL, &last_error));
    float gained = t.out.rewards[0] + t.out.rewards[1] + t.out.rewards[2] - 3;
    cr_assert(t.out.rewards[0] >= 3 && (gained == 1 || gained == 3));
  }
  table_close(&t);
}

Test(default_notation, names_actions_by_number_and_positions_by_field) {
  static const char *const wrong[][2] = {{"pints=1,2,3", "no field 'pints'"},
                                         {"points=1,2", "u8[3]"},
                                         {"points=1,2,3,4", "u8[3]"},
                                         {"secret=256", "secret"},
                                         {"secret=-1", "secret"},
                                         {"secret=1.5", "secret"},
                                         {"secret", "secret"},
                                         {"to_play=3", "to_play"}};
  table t = race_table((sim_batch_options){1});
  assert_text(table_moves(&t, 0), "0 1");
  table_set(&t, 0, " TO_PLAY=2\npoints=1,2,3 ");
  cr_assert_eq(position_of(&t, 0).points[2], 3);
  for (int i = 0; i < COUNT_OF(wrong); i++)
    assert_refused(table_try_position(&t, 0, wrong[i][0]), TN_INVALID, wrong[i][1]);
  assert_text(table_position(&t, 0), "points=1,2,3 secret=0 to_play=2");
  table_close(&t);
}
