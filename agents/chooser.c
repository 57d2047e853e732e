/* An agent at a batch: finds the slots that need a move, and has them searched, sampled or shown to a function. */
#include "agents/search/search.h"
#include "tensor/runtime/routine.h"

#include <stdlib.h>
#include <string.h>

enum { SHOWN_AT_ONCE = 1024, USUAL_MEMORY = 1 << 30, SLOTS_PER_MULTIPROCESSOR = 256 };

TN_ROUTINE(dictate, dictate_job, 1024, SIM_SEARCH_TEXTS);

struct sim_chooser {
  const sim_agent *agent;
  sim_batch *batch;
  sim_evaluator evaluator;
  sim_search search;
  sim_pool pool;
  sim_twins wanted, reasons;
  int32_t *sampled;
};

uint64_t sim_agent_bytes(const sim_agent *agent, int64_t size) {
  return 6 * (uint64_t)size + sim_evaluator_bytes(agent, size) +
         (agent->kind < SIM_RANDOM ? sim_search_bytes(agent, size) : 0);
}

static uint64_t all_bytes(const sim_agent *agent, int64_t size) {
  return sim_batch_bytes(agent->game, size) + sim_agent_bytes(agent, size);
}

int64_t sim_agent_most_slots(const sim_agent *agent, uint64_t memory) {
  int64_t fits = 0;
  for (int64_t step = 1 << 24; step; step /= 2)
    if (all_bytes(agent, fits + step) <= memory) fits += step;
  return fits;
}

int64_t sim_agent_batch(const sim_agent *agent, const sim_machine *machine) {
  tn_device *device = tn_device_open(&(tn_device_options){machine->device, machine->threads}, NULL);
  if (!device) return 1;
  bool on_host = tn_device_is_host(device);
  int64_t size = (int64_t)tn_device_threads(device) * (on_host ? SIM_TREES_PER_THREAD : SLOTS_PER_MULTIPROCESSOR);
  uint64_t memory = tn_device_capacity(device) / 2;
  tn_device_close(device);
  if (agent->callbacks.answer && on_host) size = SHOWN_AT_ONCE;
  memory = machine->memory ? SIM_LEAST(memory, machine->memory) : on_host ? SIM_LEAST(memory, USUAL_MEMORY) : memory;
  return SIM_MOST(SIM_LEAST(size, sim_agent_most_slots(agent, memory)), 1);
}

static tn_status open_chooser(sim_chooser *c, sim_purpose purpose, tn_error *error) {
  sim_runner *runner = &c->batch->runner;
  int64_t size = c->batch->store.size;
  if (c->agent->game != runner->game)
    return tn_fail(error, TN_INVALID, "the agent was made for another game than the batch's");
  if ((unsigned)purpose > SIM_TO_ANALYZE) return tn_fail(error, TN_INVALID, "there is no purpose %d", (int)purpose);
  if (size > sim_agent_most_slots(c->agent, runner->memory))
    return tn_fail(
        error, TN_NO_MEMORY,
        "this agent needs %.6g MB for a batch of %lld, but only %.6g MB may be used; a batch of %lld would fit",
        (double)all_bytes(c->agent, 1024) / 1024e6 * (double)size, (long long)size, (double)runner->memory / 1e6,
        (long long)sim_agent_most_slots(c->agent, runner->memory));
  c->wanted = sim_pool_twins(&c->pool, (size_t)size);
  c->reasons = sim_pool_twins(&c->pool, (size_t)size);
  c->sampled = SIM_ON_DEVICE(&c->pool, int32_t, size);
  TN_TRY(sim_pool_status(&c->pool, error));
  return c->agent->kind < SIM_RANDOM ? sim_search_open(&c->search, c->agent, c->batch, purpose, error)
                                     : sim_evaluator_open(&c->evaluator, c->agent, runner, size, error);
}

sim_chooser *sim_chooser_create(const sim_agent *agent, sim_batch *batch, sim_purpose purpose, tn_error *error) {
  sim_chooser *chooser = malloc(sizeof *chooser);
  if (!chooser) {
    tn_describe(error, TN_NO_MEMORY, "out of memory while seating an agent");
    return NULL;
  }
  *chooser = (sim_chooser){agent, batch, .pool = {batch->runner.device}};
  if (!open_chooser(chooser, purpose, error ? error : &(tn_error){})) return chooser;
  sim_chooser_free(chooser);
  return NULL;
}

void sim_chooser_free(sim_chooser *chooser) {
  if (!chooser) return;
  sim_search_close(&chooser->search);
  sim_evaluator_close(&chooser->evaluator);
  sim_pool_free(&chooser->pool);
  free(chooser);
}

static tn_status find_wanted(sim_chooser *c, const bool *mask, tn_error *error) {
  uint8_t *wanted = c->wanted.host;
  if (c->batch->options.defer_errors) TN_TRY(sim_batch_check(c->batch, error));
  TN_TRY(sim_batch_observe(c->batch, NULL, &(sim_outputs){.reason = c->reasons.device}, error));
  TN_TRY(sim_pool_fetch(&c->pool, c->reasons, error));
  if (mask) TN_TRY(tn_download(c->pool.device, wanted, mask, c->wanted.bytes, error));
  for (size_t slot = 0; slot < c->wanted.bytes; slot++)
    wanted[slot] = (!mask || wanted[slot]) && !((uint8_t *)c->reasons.host)[slot];
  return sim_pool_send(&c->pool, c->wanted, error);
}

tn_status sim_choose(sim_chooser *c, const bool *mask, const sim_decision *decision, tn_error *error) {
  if (!error) return sim_choose(c, mask, decision, &(tn_error){});
  if (!decision->actions) return tn_fail(error, TN_INVALID, "a decision needs room for the actions");
  const sim_game_info *info = &c->agent->game->facts.info;
  int64_t size = c->batch->store.size;
  dictate_job job = {
      {decision->actions, decision->policy, decision->visits, decision->values, decision->proven, decision->noise},
      mask,
      c->wanted.device,
      NULL,
      (u32)info->players,
      (u32)info->actions};
  TN_TRY(find_wanted(c, mask, error));
  if (c->agent->kind == SIM_RANDOM) {
    TN_TRY(sim_batch_sample(c->batch, c->sampled, error));
    job.given = c->sampled;
  } else if (c->agent->kind == SIM_FUNCTION && memchr(c->wanted.host, true, (size_t)size)) {
    TN_TRY(sim_evaluate(&c->evaluator, &c->batch->store, size, c->wanted.device, error));
    job.given = c->evaluator.query.actions;
  }
  TN_TRY(tn_routine_run(c->pool.device, &dictate_routine, &job, size, error));
  return c->search.batch ? sim_search_run(&c->search, c->wanted.host, job.out, decision->progress, error) : TN_OK;
}

tn_status sim_chooser_measure(sim_chooser *chooser, sim_tree_size *size, tn_error *error) {
  *size = (sim_tree_size){};
  return chooser->search.batch ? sim_search_measure(&chooser->search, size, error) : TN_OK;
}
