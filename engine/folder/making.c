/* Makes data sets: by playing the games that a folder lacks, or from records. */
#include "engine/folder/folder.h"

#include <omp.h>

enum { SHARD_STEPS = 1 << 24, PROBED_GAMES = 256, MOST_SHARD_GAMES = 1 << 24 };
constexpr uint64_t MOST_GAMES = (uint64_t)1 << 53;

static tn_status usual_shard_games(const sim_game *game, int64_t *games, tn_error *error) {
  sim_summary probe;
  TN_TRY(sim_run(game, &(sim_run_options){PROBED_GAMES, .machine = {.threads = 1}}, &probe, error));
  for (*games = 1;
       *games < 1 << 20 && (uint64_t)*games * probe.steps * 2 <= (uint64_t)SHARD_STEPS * PROBED_GAMES * 3 / 2;)
    *games *= 2;
  return TN_OK;
}

/* Moves `first` past the games that are there, and gives how many a new shard from there holds. */
static int64_t next_gap(const sim_manifest *found, int64_t *first, int64_t end) {
  int64_t i = 0, size = found->work.shard_games;
  for (; i < found->count && found->shards[i].first <= *first; i++)
    *first = SIM_MOST(*first, sim_shard_end(&found->shards[i]));
  if (i < found->count) end = SIM_LEAST(end, found->shards[i].first);
  return SIM_LEAST(end, (*first / size + 1) * size) - *first;
}

static tn_status fill_gaps(sim_writer *writer, const sim_dataset_plan *plan, sim_run_options options,
                           sim_records *records, tn_error *error) {
  const sim_manifest *found = sim_writer_found(writer);
  int64_t start = (int64_t)options.first_game, end = start + (int64_t)options.games;
  sim_stage stage = {options.progress, options.games};
  for (const sim_shard *shard = found->shards; shard < found->shards + found->count; shard++)
    stage.all -= (uint64_t)SIM_MOST(0, SIM_LEAST(end, sim_shard_end(shard)) - SIM_MOST(start, shard->first));
  for (int64_t first = start, count; (count = next_gap(found, &first, end)) > 0; first += count) {
    options.first_game = (uint64_t)first;
    options.games = (uint64_t)count;
    options.progress = sim_stage_begin(&stage, options.games);
    tn_status status = plan->source(plan->context, &options, records, error);
    if (status == TN_STOPPED)
      return tn_fail(error, status, "stopped; the same command goes on from game %lld", (long long)first);
    if (status) return status;
    if (sim_records_games(records) != count)
      return tn_fail(error, TN_INVALID, "the source gave %lld games instead of %lld",
                     (long long)sim_records_games(records), (long long)count);
    stage.steps += (uint64_t)sim_records_steps(records);
    TN_TRY(sim_writer_put(writer, first, records, error));
    sim_records_clear(records);
  }
  return TN_OK;
}

static tn_status write_planned(const sim_game *game, const sim_dataset_plan *plan, const sim_run_options *options,
                               sim_summary *summary, tn_error *error) {
  if (plan->games > MOST_GAMES || options->games > plan->games || options->first_game > plan->games - options->games)
    return tn_fail(error, TN_INVALID, "the run's games must be among those of the data set, which has at most 2^53");
  if (plan->shard_games > MOST_SHARD_GAMES)
    return tn_fail(error, TN_INVALID, "a shard has at most %d games", MOST_SHARD_GAMES);
  sim_claim claim = {plan->path,
                     plan->agents ? plan->agents : "",
                     options->seed,
                     (int64_t)plan->games,
                     (int64_t)plan->shard_games,
                     (int64_t)options->first_game,
                     (int64_t)(options->first_game + options->games),
                     options->machine.threads};
  if (!claim.shard_games) TN_TRY(usual_shard_games(game, &claim.shard_games, error));
  double start = omp_get_wtime();
  sim_writer *writer = sim_writer_open(game, &claim, error);
  if (!writer) return error->status;
  sim_records *records = sim_records_create(game, error);
  tn_status status = records ? fill_gaps(writer, plan, *options, records, error) : TN_NO_MEMORY;
  sim_records_free(records);
  status = sim_writer_close(writer, status, SIM_UNKNOWN_GAMES, summary, error);
  summary->seconds = omp_get_wtime() - start;
  return status;
}

tn_status sim_dataset_write(const sim_game *game, const sim_dataset_plan *plan, const sim_run_options *options,
                            sim_summary *summary, tn_error *error) {
  sim_random_source random = {};
  sim_dataset_plan own = *plan;
  if (!own.source) own = (sim_dataset_plan){own.path, own.games, own.shard_games, sim_random_games, &random, "random"};
  *summary = (sim_summary){};
  tn_status status = write_planned(game, &own, options, summary, error ? error : &(tn_error){});
  sim_random_source_close(&random);
  return status;
}

tn_status sim_dataset_append(const char *path, const sim_records *records, tn_error *error) {
  if (!error) return sim_dataset_append(path, records, &(tn_error){});
  sim_claim claim = {path, "appending", 0, SIM_UNKNOWN_GAMES, 1, 0, MOST_GAMES, .waits = true};
  sim_writer *writer = sim_writer_open(records->game, &claim, error);
  if (!writer) return error->status;
  const sim_manifest *found = sim_writer_found(writer);
  int64_t first = found->count ? sim_shard_end(&found->shards[found->count - 1]) : 0,
          games = sim_records_games(records);
  tn_status status = games ? sim_writer_put(writer, first, records, error) : TN_OK;
  return sim_writer_close(writer, status, first + games, NULL, error);
}
