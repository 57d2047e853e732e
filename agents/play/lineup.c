/* Self-play: a run of games between agents, as a summary, as records or as a data set. */
#include "agents/play/table.h"
#include "engine/folder/folder.h"

#include <omp.h>
#include <string.h>

enum { SHARD_GAMES = 1 << 13 };
static_assert(SIM_MAX_PLAYERS * (SIM_IDENTITY_BYTES + 2) <= SIM_AGENTS_BYTES);

static const sim_game *game_of(const sim_lineup *lineup) { return lineup->agents[0]->game; }

tn_status sim_check_seat_count(const sim_game *game, int count, tn_error *error) {
  const sim_game_info *info = &game->facts.info;
  if (count == 1 || count == info->players) return TN_OK;
  return tn_fail(error, TN_INVALID, "there are %d agents; give one for all of %s's %d seats, or one for each", count,
                 info->name, info->players);
}

static tn_status check_seats(const sim_lineup *lineup, tn_error *error) {
  TN_TRY(sim_lineup_check(lineup, error));
  return sim_check_seat_count(game_of(lineup), lineup->count, error);
}

/* The engine plays the very same games in one kernel. */
static bool is_random(const sim_lineup *lineup) {
  bool all = true;
  for (int i = 0; i < lineup->count; i++) all &= lineup->agents[i]->kind == SIM_RANDOM;
  return all;
}

static tn_status add_up(void *summary, const sim_records *records, tn_error *error) {
  sim_records_summarize(records, summary);
  return TN_OK;
}

tn_status sim_lineup_run(const sim_lineup *lineup, const sim_run_options *options, sim_summary *summary,
                         tn_error *error) {
  TN_TRY(check_seats(lineup, error));
  if (is_random(lineup)) return sim_run(game_of(lineup), options, summary, error);
  double start = omp_get_wtime();
  *summary = (sim_summary){};
  TN_TRY(sim_play_schedule(
      &(sim_schedule){*lineup, SIM_TO_EXPLORE, *options, .take_records = add_up, .context = summary}, error));
  summary->seconds = omp_get_wtime() - start;
  return TN_OK;
}

static tn_status gather(void *all, const sim_records *records, tn_error *error) {
  return sim_records_append(all, records, 0, sim_records_games(records), error);
}

static tn_status source(void *lineup, const sim_run_options *options, sim_records *records, tn_error *error) {
  sim_records *unsorted = sim_records_create(game_of(lineup), error);
  if (!unsorted) return TN_NO_MEMORY;
  tn_status status = sim_play_schedule(&(sim_schedule){*(sim_lineup *)lineup, SIM_TO_EXPLORE, *options, .targets = true,
                                                       .take_records = gather, .context = unsorted},
                                       error);
  if (!status) status = sim_records_append_sorted(records, unsorted, error);
  sim_records_free(unsorted);
  return status;
}

tn_status sim_lineup_record(const sim_lineup *lineup, const sim_run_options *options, sim_records *records,
                            tn_error *error) {
  TN_TRY(check_seats(lineup, error));
  return is_random(lineup) ? sim_records_play(records, options, error)
                           : source((void *)lineup, options, records, error);
}

tn_status sim_lineup_write(const sim_lineup *lineup, const sim_dataset_plan *plan, const sim_run_options *options,
                           sim_summary *summary, tn_error *error) {
  TN_TRY(check_seats(lineup, error));
  char agents[SIM_AGENTS_BYTES];
  sim_dataset_plan own = {plan->path, plan->games, plan->shard_games};
  for (int i = 0, used = 0; i < lineup->count; i++)
    used += snprintf(agents + used, sizeof agents - (size_t)used, "%s%s", i ? "; " : "", lineup->agents[i]->identity);
  if (!is_random(lineup))
    own = (sim_dataset_plan){own.path, own.games,      own.shard_games ? own.shard_games : SHARD_GAMES,
                             source,   (void *)lineup, agents};
  return sim_dataset_write(game_of(lineup), &own, options, summary, error);
}
