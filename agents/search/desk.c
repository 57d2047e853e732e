/* Every tree runs one simulation at a time, all together: the roots are copied, a step is played for each level of the
 * deepest descent, and the leaves are evaluated as one batch. */
#include "agents/search/search.h"

#include "tensor/runtime/routine.h"

#include <string.h>

enum { BETWEEN_REPORTS = 32 };

TN_ROUTINE(plant, root_job, 32, SIM_SEARCH_TEXTS);
TN_ROUTINE_MOSTLY(descend, search_job, job.players == 2 && !job.pays, 64, SIM_SEARCH_TEXTS);
TN_ROUTINE_MOSTLY(settle, search_job, job.players == 2, 64, SIM_SEARCH_TEXTS);
TN_ROUTINE(conclude, root_job, 32, SIM_SEARCH_TEXTS);

tn_status sim_desk_open(sim_desk *d, const sim_agent *agent, sim_runner *runner, int64_t slots, root_job given,
                        tn_error *error) {
  const sim_game_info *info = &agent->game->facts.info;
  *d = (sim_desk){runner, .pool = {runner->device}, .job = given};
  size_t size = (size_t)slots;
  search_job *job = &d->job.search;
  sim_pool *pool = &d->pool;
  TN_TRY(sim_evaluator_open(&d->evaluator, agent, runner, slots, error));
  TN_TRY(sim_store_open(runner, &d->roots, slots, error));
  TN_TRY(sim_store_open(runner, &d->scratch, slots, error));
  job->order = (d->order = sim_pool_twins(pool, size * sizeof(int))).device;
  job->moving = (d->moving = sim_pool_twins(pool, size)).device;
  job->arrived = (d->arrived = sim_pool_twins(pool, size)).device;
  d->job.faults = (d->faults = sim_pool_twins(pool, size)).device;
  job->chance_key = d->scratch.regions[SIM_NUMBER_REGION];
  job->action = SIM_ON_DEVICE(pool, int, size);
  job->rewards = SIM_ON_DEVICE(pool, float, size * job->players);
  job->reason = SIM_ON_DEVICE(pool, u8, size);
  if (sim_play_sites(info)) job->digest = SIM_ON_DEVICE(pool, u32, size);
  job->legal = sim_pool_device(pool, size * tn_format_bytes(TN_AS_BITS, info->actions));
  if (job->digest || d->job.reuses || d->job.by_position) job->hash = SIM_ON_DEVICE(pool, u64, size);
  job->to_play = SIM_ON_DEVICE(pool, int, size);
  d->job.number = d->roots.regions[SIM_NUMBER_REGION];
  d->job.ply = SIM_ON_DEVICE(pool, int, size);
  if (agent->kind <= SIM_MCTS) d->playouts = SIM_ON_DEVICE(pool, float, size * job->players);
  return sim_pool_status(pool, error);
}

void sim_desk_close(sim_desk *d) {
  if (!d->runner) return;
  sim_evaluator_close(&d->evaluator);
  sim_store_close(d->runner, &d->roots);
  sim_store_close(d->runner, &d->scratch);
  sim_pool_free(&d->pool);
}

static tn_status gather_roots(sim_desk *d, const sim_store *store, int64_t count, tn_error *error) {
  TN_TRY(sim_pool_send(&d->pool, d->order, error));
  return sim_store_copy(d->runner, &d->roots, NULL, store, d->order.device, count, SIM_NUMBER_REGION, SIM_MAX_REGIONS,
                        error);
}

/* Finds what the routines need to know of the positions in a store. */
static tn_status appraise(sim_desk *d, const sim_store *store, int64_t count, tn_error *error) {
  search_job *job = &d->job.search;
  sim_runner *runner = d->runner;
  sim_call call = sim_runner_call(runner, store);
  call.ports[SIM_PORT_LEGAL] = (tn_argument){(void *)job->legal, TN_AS_BITS};
  call.ports[SIM_PORT_TO_PLAY].data = (void *)job->to_play;
  call.ports[SIM_PORT_HASH].data = (void *)job->hash;
  if (store == &d->roots) call.ports[SIM_PORT_PLY].data = (void *)d->job.ply;
  TN_TRY(sim_runner_launch(runner, SIM_VIEW, count, &call, error));
  if (d->playouts) {
    job->values = store == &d->roots ? NULL : d->playouts;
    job->value_width = job->players;
    call = sim_runner_call(runner, store);
    call.ports[SIM_PORT_REWARDS].data = d->playouts;
    return job->values ? sim_runner_launch(runner, SIM_PLAYOUT, count, &call, error) : TN_OK;
  }
  TN_TRY(sim_evaluate(&d->evaluator, store, count, job->arrived, error));
  job->logits = d->evaluator.query.logits;
  job->values = d->evaluator.query.values;
  job->value_width = (u32)d->evaluator.query.value_width;
  return TN_OK;
}

static tn_status simulate(sim_desk *d, int64_t count, tn_error *error) {
  search_job *job = &d->job.search;
  sim_runner *runner = d->runner;
  TN_TRY(sim_store_copy(runner, &d->scratch, NULL, &d->roots, NULL, count, SIM_PACKED_REGION, SIM_MAX_REGIONS, error));
  sim_call call = sim_runner_call(runner, &d->scratch);
  call.ports[SIM_PORT_AUTO_RESET].value = false;
  call.ports[SIM_PORT_MASK].data = job->moving;
  call.ports[SIM_PORT_ACTIONS].data = job->action;
  call.ports[SIM_PORT_REWARDS].data = (void *)job->rewards;
  call.ports[SIM_PORT_REASON].data = (void *)job->reason;
  call.ports[SIM_PORT_DIGEST].data = (void *)job->digest;
  for (job->level = 0;; job->level++) {
    TN_TRY(tn_routine_run(runner->device, &descend_routine, job, count, error));
    if (job->level) TN_TRY(sim_pool_fetch(&d->pool, d->moving, error));
    if (job->level && !memchr(d->moving.host, true, (size_t)count)) break;
    TN_TRY(sim_runner_launch(runner, SIM_STEP, count, &call, error));
  }
  TN_TRY(appraise(d, &d->scratch, count, error));
  return tn_routine_run(runner->device, &settle_routine, job, count, error);
}

/* Drops the trees that are done from the scratch batch, once that is worth the copying. */
static tn_status narrow(sim_desk *d, const sim_store *store, int64_t *count, tn_error *error) {
  TN_TRY(sim_pool_fetch(&d->pool, d->moving, error));
  bool *moving = d->moving.host;
  int *order = d->order.host;
  int64_t left = 0;
  for (int64_t i = 0; i < *count; i++) left += moving[i];
  if (left > *count - (*count + 7) / 8) return TN_OK;
  for (int64_t i = 0, next = 0; i < *count; i++)
    if (moving[i]) order[next++] = order[i];
  memset(moving, true, (size_t)(*count = left));
  TN_TRY(sim_pool_send(&d->pool, d->moving, error));
  return gather_roots(d, store, left, error);
}

static tn_status report_faults(sim_desk *d, int64_t count, tn_error *error) {
  TN_TRY(sim_pool_fetch(&d->pool, d->faults, error));
  if (memchr(d->faults.host, SEARCH_GOT_NAN, (size_t)count))
    return tn_fail(error, TN_UNAVAILABLE,
                   "the network returned NaN for a legal action, or a value that is NaN or infinite");
  if (memchr(d->faults.host, SEARCH_TOO_WIDE, (size_t)count))
    return tn_fail(error, TN_UNAVAILABLE, "a game that goes on has no legal action, or over %d and far more than usual",
                   SIM_WIDEST_ROOT);
  return TN_OK;
}

tn_status sim_desk_search(sim_desk *d, const sim_store *store, const int *slots, int64_t all, sim_progress progress,
                          tn_error *error) {
  search_job *job = &d->job.search;
  tn_device *device = d->pool.device;
  int64_t count = all;
  memcpy(d->order.host, slots, (size_t)all * sizeof *slots);
  memset(memset(d->arrived.host, false, d->arrived.bytes), true, (size_t)all);
  TN_TRY(sim_pool_send(&d->pool, d->arrived, error));
  TN_TRY(gather_roots(d, store, all, error));
  TN_TRY(appraise(d, &d->roots, all, error));
  TN_TRY(tn_routine_run(device, &plant_routine, &d->job, all, error));
  for (job->simulation = 0;; job->simulation++) {
    TN_TRY(narrow(d, store, &count, error));
    if (!count) break;
    if (job->simulation % BETWEEN_REPORTS == BETWEEN_REPORTS - 1)
      TN_TRY(sim_report(progress, SIM_LEAST(job->simulation, job->simulations), job->simulations, 0, error));
    TN_TRY(simulate(d, count, error));
  }
  memcpy(d->order.host, slots, (size_t)all * sizeof *slots);
  TN_TRY(sim_pool_send(&d->pool, d->order, error));
  TN_TRY(tn_routine_run(device, &conclude_routine, &d->job, all, error));
  return report_faults(d, all, error);
}
