/* Batches and games as bytes. */
#include "tests/engine/race.h"

Test(saving, a_restored_batch_repeats_its_steps_and_playouts) {
  table t = table_open("go_9x9", (sim_batch_options){63, 3, 500}), copy = table_open("go_9x9", (sim_batch_options){63});
  int32_t plies[2][63];
  size_t size;
  table_step_at_random(&t, 70);
  assert_ok(sim_batch_playout(t.batch, NULL, plies[0], &last_error));
  void *bytes = sim_batch_save(t.batch, &size, &last_error);
  assert_ok(sim_batch_restore(copy.batch, bytes, size, &last_error));
  assert_ok(sim_batch_playout(t.batch, NULL, plies[0], &last_error));
  assert_ok(sim_batch_playout(copy.batch, NULL, plies[1], &last_error));
  cr_assert_arr_eq(plies[0], plies[1], sizeof plies[0]);
  table_step_at_random(&t, 200);
  table_step_at_random(&copy, 200);
  cr_assert_eq(table_digest(&t), table_digest(&copy));
  free(bytes);
  table_close(&t);
  table_close(&copy);
}

Test(saving, a_batch_restores_on_another_device) {
  table t = table_open("connect_four", (sim_batch_options){37, 3});
  table copy = table_open("connect_four", (sim_batch_options){37, .machine.device = "interpreter"});
  size_t size;
  table_step_at_random(&t, 15);
  void *bytes = sim_batch_save(t.batch, &size, &last_error);
  assert_ok(sim_batch_restore(copy.batch, bytes, size, &last_error));
  table_step_at_random(&t, 15);
  table_step_at_random(&copy, 15);
  cr_assert_eq(table_digest(&t), table_digest(&copy));
  free(bytes);
  table_close(&t);
  table_close(&copy);
}

Test(saving, damage_anywhere_is_refused_and_changes_nothing) {
  table t = table_open("tic_tac_toe", (sim_batch_options){3});
  size_t size;
  unsigned char *bytes = sim_batch_save(t.batch, &size, &last_error);
  table_step_at_random(&t, 2);
  uint64_t before = table_digest(&t);
  for (size_t at = 0; at < size; at++) {
    assert_refused(sim_batch_restore(t.batch, bytes, at, &last_error), TN_INVALID, "simul batch");
    bytes[at] ^= 1;
    assert_refused(sim_batch_restore(t.batch, bytes, size, &last_error), TN_INVALID, "simul batch");
    bytes[at] ^= 1;
  }
  assert_refused(sim_batch_restore(t.batch, NULL, size, &last_error), TN_INVALID, "not a simul batch");
  table_look(&t);
  cr_assert_eq(table_digest(&t), before);
  free(bytes);
  table_close(&t);
}

Test(saving, another_game_option_or_size_is_refused) {
  table t = table_single("tic_tac_toe");
  table others[] = {table_single("connect_four"), table_single("tic_tac_toe:max_plies=4"),
                    table_open("tic_tac_toe", (sim_batch_options){2})};
  size_t size;
  void *bytes = sim_batch_save(t.batch, &size, &last_error);
  for (int i = 0; i < COUNT_OF(others); i++) {
    assert_refused(sim_batch_restore(others[i].batch, bytes, size, &last_error), TN_INVALID, "1 games of tic_tac_toe");
    table_close(&others[i]);
  }
  free(bytes);
  table_close(&t);
}

/* The file holds two slots, with seed 7 and first game 100, after the actions 4 0 8. It must never be made again. */
Test(saving, a_batch_saved_in_version_1_restores) {
  table t = table_open("tic_tac_toe", (sim_batch_options){2}),
        same = table_open("tic_tac_toe", (sim_batch_options){2, 7, 100});
  char bytes[4096];
  FILE *file = fopen(FIXTURES "/tic_tac_toe_v1.batch", "rb");
  cr_assert(file);
  size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  assert_ok(sim_batch_restore(t.batch, bytes, size, &last_error));
  assert_text(table_position(&t, 1), "o../.x./..x o");
  table_play_numbers(&same, "4 0 8");
  table_step_at_random(&same, 30);
  table_step_at_random(&t, 30);
  cr_assert_eq(table_digest(&t), table_digest(&same));
  table_close(&t);
  table_close(&same);
}

static void assert_imports(sim_game *game) {
  size_t size;
  unsigned char *bytes = sim_game_export(game, &size, &last_error);
  sim_game *imported = sim_game_import(bytes, size, &last_error);
  cr_assert(imported, "%s", last_error.message);
  assert_refused(!sim_game_import(bytes, size - 1, &last_error), TN_INVALID, "damaged");
  bytes[size / 2] ^= 1;
  assert_refused(!sim_game_import(bytes, size, &last_error), TN_INVALID, "damaged");
  free(bytes);
  table t = table_for(game, (sim_batch_options){20}), copy = table_for(imported, (sim_batch_options){20});
  table_step_at_random(&t, 100);
  table_step_at_random(&copy, 100);
  cr_assert_str_eq(copy.info->spec, t.info->spec);
  cr_assert_eq(table_digest(&t), table_digest(&copy));
  assert_text(table_moves(&copy, 0), table_moves(&t, 0).letters);
  assert_text(table_position(&copy, 0), table_position(&t, 0).letters);
  table_close(&t);
  table_close(&copy);
}

Test(saving, an_imported_game_plays_and_reads_the_same) {
  assert_imports(open_game("go_9x9:komi=3"));
  assert_imports(open_race(NULL));
}
