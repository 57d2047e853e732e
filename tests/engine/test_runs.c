/* Game k is the same game however it is played. */
#include "tests/engine/race.h"

#include <pthread.h>

static sim_summary run(const sim_game *game, sim_run_options options) {
  sim_summary summary;
  if (!options.machine.threads) options.machine.threads = 1;
  assert_ok(sim_run(game, &options, &summary, &last_error));
  cr_assert_eq(summary.games, options.games);
  return summary;
}

static void assert_same_totals(const sim_summary *a, const sim_summary *b) {
  cr_assert(a->steps == b->steps && a->draws == b->draws && a->truncated == b->truncated);
  cr_assert_arr_eq(a->wins, b->wins, sizeof a->wins);
  cr_assert_arr_eq(a->reasons, b->reasons, sizeof a->reasons);
  for (int player = 0; player < SIM_MAX_PLAYERS; player++)
    cr_assert_eq(a->total_rewards[player], b->total_rewards[player]);
}

static void assert_same_games(const sim_game *game, uint64_t games, int64_t batch, sim_machine machine) {
  sim_summary usual = run(game, (sim_run_options){games, .seed = 9});
  sim_summary other = run(game, (sim_run_options){games, .seed = 9, .batch = batch, .machine = machine});
  cr_assert_eq(usual.checksum, other.checksum, "%s, batch %lld", sim_game_about(game)->spec, (long long)batch);
  assert_same_totals(&usual, &other);
}

/* Each shipped game, and then the race. */
static sim_game *open_each(int index) {
  if (sim_shipped_rules(index)) return open_game(sim_shipped_rules(index)->name);
  return sim_shipped_rules(index - 1) ? open_race(NULL) : NULL;
}

static uint64_t few_games(const sim_game *game) { return sim_game_about(game)->actions > 300 ? 70 : 1001; }

Test(runs, any_batch_size_and_thread_count_give_one_checksum) {
  static const int batches[] = {1, 63, 1000, 100003};
  sim_game *game;
  for (int index = 0; (game = open_each(index)); index++) {
    for (int i = 0; i < COUNT_OF(batches); i++)
      assert_same_games(game, few_games(game), batches[i], (sim_machine){.threads = i + 1});
    sim_game_free(game);
  }
}

static void assert_same_on(const char *name) {
  tn_device *device = tn_device_open(&(tn_device_options){name}, &last_error);
  if (!device) cr_skip_test("%s", last_error.message);
  tn_device_close(device);
  sim_game *game;
  for (int index = 0; (game = open_each(index)); index++) {
    assert_same_games(game, few_games(game), 0, (sim_machine){name});
    sim_game_free(game);
  }
}

Test(runs, sse2_gives_the_same_checksum) { assert_same_on("cpu:sse2"); }
Test(runs, avx2_gives_the_same_checksum) { assert_same_on("cpu:avx2"); }
Test(runs, avx512_gives_the_same_checksum) { assert_same_on("cpu:avx512"); }

Test(runs, the_interpreter_gives_the_same_checksum) {
  sim_game *games[] = {open_game("tic_tac_toe"), open_game("connect_four"), open_game("othello"),
                       open_game("hex"),         open_game("go_9x9"),       open_race(NULL)};
  for (int i = 0; i < COUNT_OF(games); i++) { /* NOLINT(bugprone-sizeof-expression) */
    assert_same_games(games[i], sim_game_about(games[i])->actions > 9 ? 3 : 50, 0, (sim_machine){"interpreter"});
    sim_game_free(games[i]);
  }
}

Test(runs, shards_add_up_and_seeds_differ) {
  sim_game *game = open_game("connect_four");
  uint64_t whole = run(game, (sim_run_options){1000}).checksum;
  cr_assert_eq(run(game, (sim_run_options){300}).checksum + run(game, (sim_run_options){700, 300}).checksum, whole);
  cr_assert_neq(run(game, (sim_run_options){1000, .seed = 1ULL << 40}).checksum, whole);
  cr_assert_neq(run(game, (sim_run_options){1000, 1ULL << 40}).checksum, whole);
  cr_assert_eq(run(game, (sim_run_options){}).steps, 0);
  sim_game_free(game);
}

static void count_result(const table *t, int slot, const float *gained, sim_summary *summary) {
  int best = 0, sharing = 0;
  for (int player = 0; player < t->info->players; player++) {
    summary->total_rewards[player] += gained[player];
    if (gained[player] > gained[best]) best = player;
  }
  for (int player = 0; player < t->info->players; player++) sharing += gained[player] == gained[best];
  if (t->out.truncated[slot]) summary->truncated++;
  else if (sharing > 1) summary->draws++;
  else summary->wins[best]++;
  summary->reasons[t->out.reason[slot]]++;
  summary->games++;
}

static void assert_stepping_matches_run(sim_game *game) {
  enum { SIZE = 13, FIRST = 1000, GAMES = 40 };
  table t = table_for(game, (sim_batch_options){SIZE, 4, FIRST});
  sim_summary stepped = {}, expected = run(game, (sim_run_options){GAMES, FIRST, 4});
  float gained[GAMES][SIM_MAX_PLAYERS] = {};
  while (stepped.games < GAMES) {
    uint64_t numbers[SIZE];
    memcpy(numbers, t.out.game_number, sizeof numbers);
    table_step_at_random(&t, 1);
    for (int slot = 0; slot < SIZE; slot++) {
      if (numbers[slot] >= FIRST + GAMES) continue;
      float *sums = gained[numbers[slot] - FIRST];
      for (int player = 0; player < t.info->players; player++)
        sums[player] += t.out.rewards[slot * t.info->players + player];
      stepped.steps++;
      if (table_finished(&t, slot)) count_result(&t, slot, sums, &stepped);
    }
  }
  assert_same_totals(&stepped, &expected);
  table_close(&t);
}

Test(runs, stepping_with_samples_plays_the_same_games) {
  sim_game *game;
  for (int index = 0; (game = open_each(index)); index++) assert_stepping_matches_run(game);
  assert_stepping_matches_run(open_game("connect_four:max_plies=21"));
  assert_stepping_matches_run(open_race("max_plies=13"));
}

static bool stop_at_second_report(void *reports, double done, uint64_t steps) {
  cr_assert(done >= 0 && done < 1 && steps > 0);
  return ++*(int *)reports < 2;
}

Test(runs, progress_can_stop_a_run_and_a_perft) {
  sim_game *game = open_game("connect_four");
  int reports = 0;
  sim_progress progress = {stop_at_second_report, &reports};
  sim_summary summary;
  assert_refused(sim_run(game, &(sim_run_options){1ULL << 60, .progress = progress}, &summary, &last_error), TN_STOPPED,
                 "stopped");
  cr_assert_eq(reports, 2);
  cr_assert_eq(summary.checksum, run(game, (sim_run_options){summary.games}).checksum, "the totals so far are whole");
  reports = 0;
  uint64_t nodes;
  assert_refused(sim_perft(game, &(sim_perft_options){40, .progress = progress}, &nodes, &last_error), TN_STOPPED,
                 "stopped");
  cr_assert_eq(reports, 2);
  sim_game_free(game);
}

Test(runs, a_wrong_machine_is_refused) {
  sim_game *game = open_game("tic_tac_toe");
  sim_summary summary;
  assert_refused(sim_run(game, &(sim_run_options){1, .machine.device = "abacus"}, &summary, &last_error), TN_INVALID,
                 "abacus");
  assert_refused(!sim_batch_create(game, &(sim_batch_options){1, .machine.threads = -1}, &last_error), TN_INVALID,
                 "thread");
  assert_refused(sim_run(game, &(sim_run_options){1, .batch = -1}, &summary, &last_error), TN_INVALID, "-1");
  sim_game_free(game);
}

typedef struct worker {
  const sim_game *game;
  tn_error error;
  uint64_t hashes[100];
} worker;

static void *step_own_batch(void *context) {
  worker *w = context;
  int32_t actions[COUNT_OF(w->hashes)];
  sim_batch *batch =
      sim_batch_create(w->game, &(sim_batch_options){COUNT_OF(actions), .machine.threads = 1}, &w->error);
  for (int step = 0; step < 500 && !w->error.status; step++)
    if (!sim_batch_sample(batch, actions, &w->error))
      sim_batch_step(batch, actions, &(sim_outputs){.hash = w->hashes}, &w->error);
  sim_batch_free(batch);
  return NULL;
}

Test(runs, batches_of_one_game_work_from_separate_threads) {
  table t = race_table((sim_batch_options){100});
  worker workers[3] = {{t.game}, {t.game}, {t.game}};
  pthread_t threads[COUNT_OF(workers)];
  for (int i = 0; i < COUNT_OF(workers); i++)
    cr_assert_eq(pthread_create(&threads[i], NULL, step_own_batch, &workers[i]), 0);
  table_step_at_random(&t, 500);
  for (int i = 0; i < COUNT_OF(workers); i++) {
    pthread_join(threads[i], NULL);
    cr_assert_eq(workers[i].error.status, TN_OK, "%s", workers[i].error.message);
    cr_assert_arr_eq(workers[i].hashes, t.out.hash, sizeof workers[i].hashes);
  }
  table_close(&t);
}
