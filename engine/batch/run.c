/* Plays a range of games at random. Launches grow until each takes a moment, so that progress is reported and a
 * request to stop is heard promptly. Totals are sums over games, so how the range is cut changes nothing. */
#include "engine/batch/runner.h"

#include <omp.h>

enum { ITEMS_PER_THREAD = 1024, FIRST_GAMES_PER_THREAD = 64, GROWTH = 16 };
static const double launch_seconds = 0.08;

static void add_totals(const sim_game_info *info, const uint64_t *totals, uint64_t games, sim_summary *summary) {
  const uint64_t *wins = totals + SIM_TOTAL_PLAYERS, *rewards = wins + info->players,
                 *reasons = rewards + info->players;
  summary->games += games;
  summary->steps += totals[SIM_TOTAL_STEPS];
  summary->checksum += totals[SIM_TOTAL_CHECKSUM];
  for (int reason = 1; reason <= info->truncation_reason; reason++) summary->reasons[reason] += reasons[reason - 1];
  summary->truncated = summary->reasons[info->truncation_reason];
  summary->draws = summary->games - summary->truncated;
  for (int player = 0; player < info->players; player++) {
    summary->wins[player] += wins[player];
    summary->draws -= summary->wins[player];
    summary->total_rewards[player] += (double)(int64_t)rewards[player] / SIM_REWARD_SCALE;
  }
}

static tn_status play_games(sim_runner *runner, void *memory, uint64_t games, uint64_t batch, sim_summary *summary,
                            tn_error *error) {
  uint64_t totals[SIM_MAX_TOTALS] = {}, items = games < batch ? games : batch;
  sim_call call = sim_runner_call(runner, NULL);
  call.ports[SIM_PORT_FIRST_GAME].value += summary->games;
  call.ports[SIM_PORT_GAMES].value = games;
  call.ports[SIM_PORT_STRIDE].value = items;
  call.ports[SIM_PORT_TOTALS].data = memory;
  TN_TRY(tn_upload(runner->device, memory, totals, sizeof totals, error));
  TN_TRY(sim_runner_launch(runner, SIM_RUN, (int64_t)items, &call, error));
  TN_TRY(tn_download(runner->device, totals, memory, sizeof totals, error));
  add_totals(&runner->game->facts.info, totals, games, summary);
  return TN_OK;
}

static tn_status play_all(sim_runner *runner, void *memory, const sim_run_options *options, sim_summary *summary,
                          tn_error *error) {
  uint64_t threads = (uint64_t)tn_device_threads(runner->device), games = FIRST_GAMES_PER_THREAD * threads;
  uint64_t batch = options->batch ? (uint64_t)options->batch : ITEMS_PER_THREAD * threads;
  TN_TRY(sim_runner_admit(runner, options->batch, 0, error));
  TN_TRY(sim_runner_compile(runner, SIM_RUN, error));
  runner->standing[SIM_PORT_SEED].value = options->seed;
  runner->standing[SIM_PORT_FIRST_GAME].value = options->first_game;
  for (double start = omp_get_wtime(); summary->games < options->games;) {
    if (games > batch * SIM_MAX_GAMES_PER_ITEM) games = batch * SIM_MAX_GAMES_PER_ITEM;
    if (games > options->games - summary->games) games = options->games - summary->games;
    double before = omp_get_wtime();
    TN_TRY(play_games(runner, memory, games, batch, summary, error));
    double now = omp_get_wtime(), growth = launch_seconds / (now - before + 1e-9);
    summary->seconds = now - start;
    if (growth > 1.5)
      games = (uint64_t)((double)games * (growth < GROWTH ? growth : GROWTH)) / threads / FIRST_GAMES_PER_THREAD *
                  threads * FIRST_GAMES_PER_THREAD +
              FIRST_GAMES_PER_THREAD * threads;
    TN_TRY(sim_report(options->progress, summary->games, options->games, summary->steps, error));
  }
  return TN_OK;
}

tn_status sim_run(const sim_game *game, const sim_run_options *options, sim_summary *summary, tn_error *error) {
  sim_runner runner;
  *summary = (sim_summary){};
  tn_status status = sim_runner_open(&runner, game, &options->machine, true, error);
  void *memory = status ? NULL : tn_allocate(runner.device, SIM_MAX_TOTALS * sizeof(uint64_t), error);
  if (!status) status = memory ? play_all(&runner, memory, options, summary, error) : TN_NO_MEMORY;
  tn_release(runner.device, memory);
  sim_runner_close(&runner);
  return status;
}
