/* Positions, hashes, forks and playouts of chosen slots. */
#include "tests/support/table.h"

#include <math.h>

static void *field_of(const table *t, void *positions, int index, const char *name) {
  int field = 0;
  while (field < t->info->field_count && strcmp(t->info->fields[field].name, name) != 0) field++;
  cr_assert_lt(field, t->info->field_count, "there is no field %s", name);
  return (char *)positions + (size_t)index * t->info->position_bytes + t->info->fields[field].offset;
}

Test(slots, komi_is_a_field_of_each_slot) {
  table t = table_open("go_9x9", (sim_batch_options){4});
  void *positions = zeroed(4, t.info->position_bytes);
  *(float *)field_of(&t, positions, 0, "komi") = -0.5F;
  assert_ok(sim_batch_set_positions(t.batch, (int32_t[]){3, 1}, 2, positions, &last_error));
  assert_ok(sim_batch_get_positions(t.batch, NULL, 4, positions, &last_error));
  for (int slot = 0; slot < 4; slot++)
    cr_assert_eq(*(float *)field_of(&t, positions, slot, "komi"), ((float[]){7.5F, 0, 7.5F, -0.5F})[slot]);
  table_play(&t, "pass pass");
  cr_assert(table_paid(&t, 0, -1, 1) && table_paid(&t, 1, 0, 0) && table_paid(&t, 3, 1, -1));
  table_play(&t, "pass pass");
  cr_assert(table_paid(&t, 3, -1, 1), "the next game has the option's komi");
  free(positions);
  table_close(&t);
}

Test(slots, a_position_starts_the_slots_next_game) {
  table t = table_open("tic_tac_toe", (sim_batch_options){3});
  table_play_numbers(&t, "8");
  table_set(&t, 1, "xx./oo./... o");
  cr_assert(t.out.ply[1] == 0 && t.out.game_number[1] == 4 && t.out.to_play[1] == 1 && t.out.ply[2] == 1);
  table_play_numbers(&t, "5");
  cr_assert(table_paid(&t, 1, -1, 1) && !table_finished(&t, 0) && !table_finished(&t, 2));
  table_close(&t);
}

Test(slots, positions_of_a_large_batch_read_back) {
  enum { SIZE = 150001 };
  table t = table_open("connect_four", (sim_batch_options){SIZE}),
        copy = table_open("connect_four", (sim_batch_options){SIZE});
  void *positions = zeroed(SIZE, t.info->position_bytes);
  table_step_at_random(&t, 12);
  assert_ok(sim_batch_get_positions(t.batch, NULL, SIZE, positions, &last_error));
  assert_ok(sim_batch_set_positions(copy.batch, NULL, SIZE, positions, &last_error));
  table_look(&copy);
  cr_assert(!memcmp(t.observation, copy.observation, (size_t)SIZE * (size_t)t.cells));
  cr_assert(!memcmp(t.out.hash, copy.out.hash, SIZE * sizeof *t.out.hash));
  free(positions);
  table_close(&t);
  table_close(&copy);
}

Test(slots, a_wrong_slot_or_position_changes_no_slot) {
  table t = table_open("tic_tac_toe", (sim_batch_options){3});
  void *positions = zeroed(4, t.info->position_bytes);
  table_play_numbers(&t, "4");
  uint64_t before = table_digest(&t);
  assert_refused(sim_batch_set_positions(t.batch, NULL, 4, positions, &last_error), TN_INVALID, "no 4 slots");
  assert_refused(sim_batch_set_positions(t.batch, NULL, -1, positions, &last_error), TN_INVALID, "no -1 slots");
  assert_refused(sim_batch_set_positions(t.batch, (int32_t[]){0, 3}, 2, positions, &last_error), TN_INVALID,
                 "no slot 3");
  assert_refused(sim_batch_get_positions(t.batch, (int32_t[]){-1}, 1, positions, &last_error), TN_INVALID,
                 "no slot -1");
  assert_refused(sim_batch_set_positions(t.batch, (int32_t[]){1, 1}, 2, positions, &last_error), TN_INVALID, "twice");
  *(int32_t *)field_of(&t, positions, 2, "to_play") = 2;
  assert_refused(sim_batch_set_positions(t.batch, NULL, 3, positions, &last_error), TN_INVALID, "position 2");
  memset(field_of(&t, positions, 1, "stones"), true, 3);
  assert_refused(sim_batch_set_positions(t.batch, NULL, 2, positions, &last_error), TN_INVALID, "position 1");
  assert_ok(sim_batch_set_positions(t.batch, NULL, 0, NULL, &last_error));
  table_look(&t);
  cr_assert_eq(table_digest(&t), before);
  free(positions);
  table_close(&t);
}

Test(slots, a_hash_depends_on_the_position_alone) {
  table t = table_open("tic_tac_toe", (sim_batch_options){4});
  table_play_numbers(&t, "0 4 8");
  table_set(&t, 1, "x../.o./..x o");
  table_set(&t, 2, "x../.o./..x x");
  table_set(&t, 3, "o../.x./..o x");
  cr_assert(t.out.hash[0] == t.out.hash[1] && t.out.hash[0] != t.out.hash[2] && t.out.hash[0] != t.out.hash[3]);
  table_close(&t);
}

Test(slots, a_fork_keeps_the_history) {
  table t = table_single("go_9x9"), forks = table_open("go_9x9", (sim_batch_options){3});
  table_play_numbers(&t, "1 2 9 12 19 20 80 10 11");
  assert_ok(sim_batch_fork(forks.batch, (int32_t[]){2, 0}, t.batch, (int32_t[]){0, 0}, 2, &last_error));
  table_look(&forks);
  for (int slot = 0; slot < 3; slot += 2) {
    cr_assert_arr_eq(forks.observation + slot * t.cells, t.observation, (size_t)t.cells);
    cr_assert(forks.out.ply[slot] == 9 && !forks.legal[slot * 82 + 10], "the ko still holds");
  }
  cr_assert(forks.out.ply[1] == 0 && forks.legal[82 + 10]);
  table_close(&t);
  table_close(&forks);
}

Test(slots, a_fork_within_a_batch_reads_every_source_first) {
  table t = table_open("othello", (sim_batch_options){63});
  int32_t sources[63];
  uint64_t before[63];
  table_step_at_random(&t, 20);
  memcpy(before, t.out.hash, sizeof before);
  for (int slot = 0; slot < 63; slot++) sources[slot] = 62 - slot;
  assert_ok(sim_batch_fork(t.batch, NULL, t.batch, sources, 63, &last_error));
  table_look(&t);
  for (int slot = 0; slot < 63; slot++) cr_assert_eq(t.out.hash[slot], before[62 - slot]);
  table_close(&t);
}

Test(slots, a_fork_needs_the_same_game_and_real_slots) {
  table t = table_single("othello"), other = table_single("hex");
  assert_refused(sim_batch_fork(t.batch, NULL, other.batch, NULL, 1, &last_error), TN_INVALID, "cannot fork hex");
  assert_refused(sim_batch_fork(t.batch, NULL, t.batch, (int32_t[]){1}, 1, &last_error), TN_INVALID, "no slot 1");
  table_close(&t);
  table_close(&other);
}

/* With two cells left, x wins at once on one of them; on the other, o fills the board for a draw. */
Test(slots, playouts_follow_the_odds_and_leave_the_batch_alone) {
  enum { SIZE = 4000 };
  table t = table_open("tic_tac_toe", (sim_batch_options){SIZE, .manual_reset = true});
  int32_t plies[SIZE], again[SIZE], first[SIZE] = {};
  table_set(&t, 0, "xx./oox/xo. x");
  assert_ok(sim_batch_fork(t.batch, NULL, t.batch, first, SIZE, &last_error));
  table_set(&t, 0, "xxx/oo./... o");
  uint64_t before = table_digest(&t);
  assert_ok(sim_batch_playout(t.batch, t.out.rewards, plies, &last_error));
  cr_assert(plies[0] == 0 && table_paid(&t, 0, 0, 0), "a finished slot gains nothing");
  int wins = 0;
  for (int slot = 1; slot < SIZE; slot++) {
    cr_assert(plies[slot] == 1 ? table_paid(&t, slot, 1, -1) : plies[slot] == 2 && table_paid(&t, slot, 0, 0));
    wins += plies[slot] == 1;
  }
  cr_assert_float_eq(wins, SIZE / 2.0, 2 * sqrt(SIZE));
  assert_ok(sim_batch_playout(t.batch, NULL, again, &last_error));
  cr_assert_arr_neq(plies, again, sizeof plies);
  table_look(&t);
  cr_assert_eq(table_digest(&t), before);
  table_close(&t);
}
