/* Plays, searches, records, loads and steps. */
#include "tests/agents/job.h"

#include <simul/agents.h>
#include <simul/formats.h>
#include <stdlib.h>

typedef struct job {
  sim_game *game;
  sim_agent *agent;
  sim_records *records, *copy;
  sim_loader *loader;
  sim_batch *batch;
  void *saved;
  uint64_t result;
} job;

static tn_status use_batch(job *j, tn_error *error) {
  enum { SLOTS = 3, MOST_ACTIONS = 64, MOST_POSITION_WORDS = 32 };
  static const float logits[SLOTS * MOST_ACTIONS];
  int32_t actions[SLOTS];
  uint64_t hashes[SLOTS], positions[SLOTS * MOST_POSITION_WORDS];
  if (!(j->batch = sim_batch_create(j->game, &(sim_batch_options){SLOTS, .machine.threads = 1}, error)))
    return error->status;
  TN_TRY(sim_batch_sample_logits(j->batch, logits, actions, error));
  TN_TRY(sim_batch_step(j->batch, actions, NULL, error));
  TN_TRY(sim_batch_fork(j->batch, (int32_t[]){2}, j->batch, (int32_t[]){0}, 1, error));
  TN_TRY(sim_batch_get_positions(j->batch, NULL, SLOTS, positions, error));
  TN_TRY(sim_batch_set_positions(j->batch, NULL, SLOTS, positions, error));
  TN_TRY(sim_batch_observe(j->batch, NULL, &(sim_outputs){.hash = hashes}, error));
  j->result += hashes[1] + hashes[2];
  return TN_OK;
}

static tn_status work(job *j, const char *game, tn_error *error) {
  const sim_run_options options = {3, .machine.threads = 1};
  size_t size;
  sim_summary summary = {};
  int32_t actions[64];
  int64_t count;
  if (!(j->game = sim_game_open(game, error)) ||
      !(j->agent = sim_agent_create(j->game, "mcts:simulations=4", NULL, error)) ||
      !(j->records = sim_records_create(j->game, error)))
    return error->status;
  TN_TRY(sim_records_play(j->records, &options, error));
  TN_TRY(sim_lineup_record(&(sim_lineup){(const sim_agent *[]){j->agent}, 1}, &options, j->records, error));
  if (!(j->saved = sim_records_save(j->records, &size, error)) ||
      !(j->copy = sim_records_load(j->game, j->saved, size, error)) ||
      !(j->loader = sim_loader_create(j->game, &(sim_loader_options){64, .machine = options.machine}, error)))
    return error->status;
  TN_TRY(sim_loader_add_records(j->loader, j->copy, error));
  TN_TRY(sim_loader_start(j->loader, 0, 0, 1, error));
  TN_TRY(sim_loader_next(j->loader, &(sim_minibatch){.action = actions}, &count, error));
  sim_records_summarize(j->copy, &summary);
  j->result = summary.checksum + (uint64_t)count + (uint64_t)*actions;
  return use_batch(j, error);
}

tn_status do_job(const char *game, uint64_t *result, tn_error *error) {
  job j = {};
  tn_status status = work(&j, game, error);
  sim_batch_free(j.batch);
  sim_loader_free(j.loader);
  sim_records_free(j.copy);
  free(j.saved);
  sim_records_free(j.records);
  sim_agent_free(j.agent);
  sim_game_free(j.game);
  *result = j.result;
  return status;
}
