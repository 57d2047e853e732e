/* Reads a data set. */
#include "engine/folder/folder.h"
#include "engine/records/replay.h"

#include <stdlib.h>
#include <unistd.h>

static sim_path path_of(const sim_dataset *dataset, int64_t index) {
  return sim_shard_path(dataset->path.text, &dataset->manifest.shards[index]);
}

static tn_status open_dataset(sim_dataset *dataset, tn_error *error) {
  const sim_manifest *manifest = &dataset->manifest;
  TN_TRY(sim_manifest_read(dataset->path.text, &dataset->manifest, error));
  TN_TRY(sim_manifest_admit(dataset->path.text, manifest, dataset->game, error));
  for (int64_t i = 0; i < manifest->count; i++) {
    if (access(path_of(dataset, i).text, R_OK))
      return sim_file_failure("read the shard", path_of(dataset, i).text, error);
    sim_summary_add(&dataset->info.summary, &manifest->shards[i].summary);
  }
  dataset->info.shards = manifest->count;
  dataset->info.complete = (int64_t)dataset->info.summary.games == manifest->work.games;
  return TN_OK;
}

sim_dataset *sim_dataset_open(const char *path, const sim_game *game, tn_error *error) {
  sim_dataset *dataset = calloc(1, sizeof *dataset);
  if (!dataset) {
    tn_describe(error, TN_NO_MEMORY, "out of memory while opening a data set");
    return NULL;
  }
  dataset->game = game;
  dataset->path = sim_path_of("%s", path);
  if (!open_dataset(dataset, error)) return dataset;
  sim_dataset_close(dataset);
  return NULL;
}

void sim_dataset_close(sim_dataset *dataset) {
  if (dataset) free(dataset->manifest.shards);
  free(dataset);
}

const sim_dataset_info *sim_dataset_about(const sim_dataset *dataset) { return &dataset->info; }

sim_records *sim_dataset_read(const sim_dataset *dataset, int64_t shard, tn_error *error) {
  if (shard >= 0 && shard < dataset->manifest.count)
    return sim_shard_read(dataset->path.text, &dataset->manifest.shards[shard], dataset->game, error);
  tn_describe(error, TN_INVALID, "a data set of %lld shards has no shard %lld", (long long)dataset->manifest.count,
              (long long)shard);
  return NULL;
}

static tn_status verify_records(const sim_records *records, const sim_shard *shard, sim_replay *replay,
                                tn_error *error) {
  if (sim_shard_describe(records, shard->first, sim_host_threads(replay->runner.device)).summary.checksum !=
      shard->summary.checksum)
    return tn_fail(error, TN_BAD_FILE, "its games do not have the checksum that the manifest gives");
  TN_TRY(sim_replay_load(replay, records, error));
  return sim_replay_run(replay, (sim_visitor){}, error);
}

tn_status sim_dataset_verify(const sim_dataset *dataset, const sim_machine *machine, sim_progress progress,
                             tn_error *error) {
  sim_replay replay;
  sim_summary done = {};
  tn_error cause;
  tn_status status = sim_replay_open(&replay, dataset->game, machine ? machine : &(sim_machine){}, &cause);
  for (int64_t i = 0; !status && i < dataset->manifest.count; i++) {
    const sim_shard *shard = &dataset->manifest.shards[i];
    sim_records *records = sim_dataset_read(dataset, i, &cause);
    status = records ? sim_blame_file(verify_records(records, shard, &replay, &cause), path_of(dataset, i).text, &cause)
                     : cause.status;
    sim_records_free(records);
    sim_summary_add(&done, &shard->summary);
    if (!status) status = sim_report(progress, done.games, dataset->info.summary.games, done.steps, &cause);
  }
  sim_replay_close(&replay);
  if (status && error) *error = cause;
  return status;
}
