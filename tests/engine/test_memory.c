/* Memory is known before it is taken. */
#include "tests/support/table.h"

static sim_batch *create_within(const sim_game *game, int64_t size, uint64_t memory) {
  return sim_batch_create(game, &(sim_batch_options){size, .machine = {.threads = 1, .memory = memory}}, &last_error);
}

Test(memory, a_refusal_names_the_largest_size_that_fits) {
  sim_game *game = open_game("go");
  assert_refused(!create_within(game, 100000, 10000000), TN_NO_MEMORY, "would fit");
  const char *advice = strstr(last_error.message, "; a batch of ");
  int64_t fits = advice ? strtoll(advice + strlen("; a batch of "), NULL, 10) : 0;
  sim_batch *batch = create_within(game, fits, 10000000);
  cr_assert(fits > 0 && batch && sim_batch_size(batch) == fits);
  assert_refused(!create_within(game, fits + 1, 10000000), TN_NO_MEMORY, "would fit");
  assert_refused(sim_batch_fork(batch, NULL, batch, NULL, fits, &last_error), TN_NO_MEMORY, "would fit");
  sim_batch_free(batch);
  sim_game_free(game);
}

Test(memory, a_size_beyond_any_machine_is_refused) {
  sim_game *game = open_game("go");
  assert_refused(!create_within(game, SIM_MAX_BATCH, 0), TN_NO_MEMORY, "would fit");
  assert_refused(!create_within(game, INT64_MAX, 0), TN_NO_MEMORY, "would fit");
  assert_refused(!create_within(game, -1, 0), TN_INVALID, "-1 slots");
  sim_game_free(game);
}

Test(memory, a_million_connect_four_games_play_within_64_mb) {
  enum { SIZE = 1000000 };
  sim_game *game = open_game("connect_four");
  cr_assert_leq(sim_batch_bytes(game, SIZE), 64000000);
  sim_batch *batch = create_within(game, SIZE, 64000000);
  cr_assert(batch, "%s", last_error.message);
  int32_t *actions = zeroed(SIZE, sizeof *actions);
  assert_ok(sim_batch_step(batch, actions, NULL, &last_error));
  assert_ok(sim_batch_observe(batch, NULL, &(sim_outputs){.ply = actions}, &last_error));
  cr_assert(actions[0] == 1 && actions[SIZE - 1] == 1);
  free(actions);
  sim_batch_free(batch);
  sim_game_free(game);
}
