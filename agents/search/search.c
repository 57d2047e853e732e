/* Every tree runs one simulation at a time, all together: the roots are copied, a step is played for each level of the
 * deepest descent, and the leaves are evaluated as one batch. */
#include "agents/search/search.h"

#include "engine/records/records.h"
#include "tensor/runtime/routine.h"

#include <math.h>
#include <string.h>

enum { WIDEST_ROOT = 1024, MOST_ROOM = 1 << 30, BETWEEN_REPORTS = 32 };
static_assert((int)MOST_PLAYERS == (int)SIM_MAX_PLAYERS && (int)RULE_GUMBEL == (int)SIM_GUMBEL &&
              sizeof(node) == 8 * NODE_WORDS);

TN_ROUTINE(plant, root_job, 32, SIM_SEARCH_TEXTS);
TN_ROUTINE(descend, search_job, 64, SIM_SEARCH_TEXTS);
TN_ROUTINE(settle, search_job, 64, SIM_SEARCH_TEXTS);
TN_ROUTINE(conclude, root_job, 32, SIM_SEARCH_TEXTS);

/* The words of a tree: a node of the usual size for each simulation, and as much again for what is kept. It is an odd
 * number of cache lines, or else every root would compete for the same few places in the cache. */
static u32 room_of(const sim_agent *agent) {
  const sim_game_info *info = &agent->game->facts.info;
  u32 edge_words = edge_words_for((u32)info->players),
      widest = (u32)SIM_LEAST(info->actions, SIM_MOST(WIDEST_ROOT, 4 * agent->traits.widest));
  uint64_t nodes = agent->kind == SIM_ROLLOUT
                       ? 0
                       : (uint64_t)agent->settings[SIM_SIMULATIONS] * (agent->settings[SIM_REUSE] != 0 ? 2 : 1);
  uint64_t words = node_words(widest, edge_words) + nodes * node_words((u32)agent->traits.usual_width, edge_words);
  return ((u32)(SIM_LEAST(words, MOST_ROOM) + 7) / 8 | 1) * 8;
}

uint64_t sim_search_bytes(const sim_agent *agent, int64_t size) {
  enum { SMALL_ARRAYS = 48 };
  const sim_game_info *info = &agent->game->facts.info;
  uint64_t each =
      8 * (uint64_t)room_of(agent) + sizeof(tree) + sizeof(candidate) * (uint64_t)agent->settings[SIM_CONSIDERED] +
      tn_format_bytes(TN_AS_BITS, info->actions) + 2 * sizeof(float) * (uint64_t)info->players + SMALL_ARRAYS;
  return each * (uint64_t)size + 2 * sim_batch_bytes(agent->game, size);
}

static float by_purpose(double setting, sim_purpose purpose, float exploring) {
  return setting >= 0 ? (float)setting : purpose == SIM_TO_EXPLORE ? exploring : 0;
}

static root_job job_for(const sim_agent *agent, sim_purpose purpose) {
  const sim_facts *facts = &agent->game->facts;
  const double *set = agent->settings;
  search_job search = {.rule = agent->kind,
                       .players = (u32)facts->info.players,
                       .actions = (u32)facts->info.actions,
                       .room = room_of(agent),
                       .most_considered = (u32)set[SIM_CONSIDERED],
                       .simulations = (u32)set[SIM_SIMULATIONS],
                       .c = (float)set[SIM_C],
                       .best_payoff = facts->rewards_in_play ? INFINITY : agent->traits.best_payoff,
                       .pays = facts->rewards_in_play,
                       .proves = agent->kind == SIM_MCTS && !facts->rewards_in_play && !sim_play_sites(&facts->info),
                       .values_from_mover = agent->layers || *agent->onnx.text};
  return (root_job){search,
                    .noise = by_purpose(set[SIM_NOISE], purpose, agent->kind == SIM_PUCT ? 0.25f : 1),
                    .alpha = (float)set[SIM_ALPHA],
                    .temperature = by_purpose(set[SIM_TEMPERATURE], purpose, 1),
                    .warm_plies = (u32)set[SIM_WARM_PLIES],
                    .opening = purpose == SIM_TO_EXPLORE ? (u32)set[SIM_OPENING] : 0,
                    .reuses = set[SIM_REUSE] != 0 && purpose != SIM_TO_ANALYZE,
                    .by_position = purpose == SIM_TO_ANALYZE};
}

tn_status sim_search_open(sim_search *s, sim_evaluator *evaluator, sim_batch *batch, sim_purpose purpose,
                          tn_error *error) {
  const sim_agent *agent = evaluator->agent;
  const sim_game_info *info = &agent->game->facts.info;
  *s = (sim_search){agent, batch, evaluator, {batch->runner.device}, .job = job_for(agent, purpose)};
  size_t size = (size_t)batch->store.size;
  search_job *job = &s->job.search;
  sim_pool *pool = &s->pool;
  TN_TRY(sim_store_open(&batch->runner, &s->roots, batch->store.size, error));
  TN_TRY(sim_store_open(&batch->runner, &s->scratch, batch->store.size, error));
  job->trees = SIM_ON_DEVICE(pool, tree, size);
  job->words = SIM_ON_DEVICE(pool, u64, size * job->room);
  job->candidates = SIM_ON_DEVICE(pool, candidate, size * job->most_considered);
  job->order = (s->order = sim_pool_twins(pool, size * sizeof(int))).device;
  job->moving = (s->moving = sim_pool_twins(pool, size)).device;
  job->arrived = (s->arrived = sim_pool_twins(pool, size)).device;
  s->job.faults = (s->faults = sim_pool_twins(pool, size)).device;
  job->chance_key = s->scratch.regions[SIM_NUMBER_REGION];
  job->action = SIM_ON_DEVICE(pool, int, size);
  job->rewards = SIM_ON_DEVICE(pool, float, size * job->players);
  job->reason = SIM_ON_DEVICE(pool, u8, size);
  if (sim_play_sites(info)) job->digest = SIM_ON_DEVICE(pool, u32, size);
  job->legal = sim_pool_device(pool, size * tn_format_bytes(TN_AS_BITS, info->actions));
  if (job->digest || s->job.reuses || s->job.by_position) job->hash = SIM_ON_DEVICE(pool, u64, size);
  job->to_play = SIM_ON_DEVICE(pool, int, size);
  s->job.number = s->roots.regions[SIM_NUMBER_REGION];
  s->job.ply = SIM_ON_DEVICE(pool, int, size);
  if (agent->kind <= SIM_MCTS) s->playouts = SIM_ON_DEVICE(pool, float, size * job->players);
  return sim_pool_status(pool, error);
}

void sim_search_close(sim_search *s) {
  if (!s->batch) return;
  sim_store_close(&s->batch->runner, &s->roots);
  sim_store_close(&s->batch->runner, &s->scratch);
  sim_pool_free(&s->pool);
}

/* ---- Running ---- */

static tn_status gather_roots(sim_search *s, int64_t count, tn_error *error) {
  TN_TRY(sim_pool_send(&s->pool, s->order, error));
  return sim_store_copy(&s->batch->runner, &s->roots, NULL, &s->batch->store, s->order.device, count, SIM_NUMBER_REGION,
                        SIM_MAX_REGIONS, error);
}

static int64_t list_slots(sim_search *s, const bool *wanted) {
  int64_t count = 0;
  for (int slot = 0; slot < s->batch->store.size; slot++)
    if (wanted[slot]) ((int *)s->order.host)[count++] = slot;
  return count;
}

/* Finds what the routines need to know of the positions in a store. */
static tn_status appraise(sim_search *s, const sim_store *store, int64_t count, tn_error *error) {
  search_job *job = &s->job.search;
  sim_runner *runner = &s->batch->runner;
  sim_call call = sim_runner_call(runner, store);
  call.ports[SIM_PORT_LEGAL] = (tn_argument){(void *)job->legal, TN_AS_BITS};
  call.ports[SIM_PORT_TO_PLAY].data = (void *)job->to_play;
  call.ports[SIM_PORT_HASH].data = (void *)job->hash;
  if (store == &s->roots) call.ports[SIM_PORT_PLY].data = (void *)s->job.ply;
  TN_TRY(sim_runner_launch(runner, SIM_VIEW, count, &call, error));
  if (s->playouts) {
    job->values = store == &s->roots ? NULL : s->playouts;
    job->value_width = job->players;
    call = sim_runner_call(runner, store);
    call.ports[SIM_PORT_REWARDS].data = s->playouts;
    return job->values ? sim_runner_launch(runner, SIM_PLAYOUT, count, &call, error) : TN_OK;
  }
  TN_TRY(sim_evaluate(s->evaluator, store, count, job->arrived, error));
  job->logits = s->evaluator->query.logits;
  job->values = s->evaluator->query.values;
  job->value_width = (u32)s->evaluator->query.value_width;
  return TN_OK;
}

static tn_status simulate(sim_search *s, int64_t count, tn_error *error) {
  search_job *job = &s->job.search;
  sim_runner *runner = &s->batch->runner;
  TN_TRY(sim_store_copy(runner, &s->scratch, NULL, &s->roots, NULL, count, SIM_PACKED_REGION, SIM_MAX_REGIONS, error));
  sim_call call = sim_runner_call(runner, &s->scratch);
  call.ports[SIM_PORT_AUTO_RESET].value = false;
  call.ports[SIM_PORT_MASK].data = job->moving;
  call.ports[SIM_PORT_ACTIONS].data = job->action;
  call.ports[SIM_PORT_REWARDS].data = (void *)job->rewards;
  call.ports[SIM_PORT_REASON].data = (void *)job->reason;
  call.ports[SIM_PORT_DIGEST].data = (void *)job->digest;
  for (job->level = 0;; job->level++) {
    TN_TRY(tn_routine_run(runner->device, &descend_routine, job, count, error));
    if (job->level) TN_TRY(sim_pool_fetch(&s->pool, s->moving, error));
    if (job->level && !memchr(s->moving.host, true, (size_t)count)) break;
    TN_TRY(sim_runner_launch(runner, SIM_STEP, count, &call, error));
  }
  TN_TRY(appraise(s, &s->scratch, count, error));
  return tn_routine_run(runner->device, &settle_routine, job, count, error);
}

/* Drops the trees that are done from the scratch batch, once that is worth the copying. */
static tn_status narrow(sim_search *s, int64_t *count, tn_error *error) {
  TN_TRY(sim_pool_fetch(&s->pool, s->moving, error));
  bool *moving = s->moving.host;
  int *order = s->order.host;
  int64_t left = 0;
  for (int64_t i = 0; i < *count; i++) left += moving[i];
  if (left > *count - (*count + 7) / 8) return TN_OK;
  for (int64_t i = 0, next = 0; i < *count; i++)
    if (moving[i]) order[next++] = order[i];
  memset(moving, true, (size_t)(*count = left));
  TN_TRY(sim_pool_send(&s->pool, s->moving, error));
  return gather_roots(s, left, error);
}

static tn_status report_faults(sim_search *s, int64_t count, tn_error *error) {
  TN_TRY(sim_pool_fetch(&s->pool, s->faults, error));
  if (memchr(s->faults.host, SEARCH_GOT_NAN, (size_t)count))
    return tn_fail(error, TN_UNAVAILABLE,
                   "the network returned NaN for a legal action, or a value that is NaN or infinite");
  if (memchr(s->faults.host, SEARCH_TOO_WIDE, (size_t)count))
    return tn_fail(error, TN_UNAVAILABLE, "a game that goes on has no legal action, or over %d and far more than usual",
                   WIDEST_ROOT);
  return TN_OK;
}

tn_status sim_search_run(sim_search *s, const bool *wanted, verdicts out, sim_progress progress, tn_error *error) {
  search_job *job = &s->job.search;
  tn_device *device = s->pool.device;
  int64_t all = list_slots(s, wanted), count = all;
  if (!all) return TN_OK;
  s->job.out = out;
  s->job.seed = s->batch->runner.standing[SIM_PORT_SEED].value;
  memset(memset(s->arrived.host, false, s->arrived.bytes), true, (size_t)all);
  TN_TRY(sim_pool_send(&s->pool, s->arrived, error));
  TN_TRY(gather_roots(s, all, error));
  TN_TRY(appraise(s, &s->roots, all, error));
  TN_TRY(tn_routine_run(device, &plant_routine, &s->job, all, error));
  for (job->simulation = 0;; job->simulation++) {
    TN_TRY(narrow(s, &count, error));
    if (!count) break;
    if (job->simulation % BETWEEN_REPORTS == BETWEEN_REPORTS - 1)
      TN_TRY(sim_report(progress, SIM_LEAST(job->simulation, job->simulations), job->simulations, 0, error));
    TN_TRY(simulate(s, count, error));
  }
  list_slots(s, wanted);
  TN_TRY(sim_pool_send(&s->pool, s->order, error));
  TN_TRY(tn_routine_run(device, &conclude_routine, &s->job, all, error));
  return report_faults(s, all, error);
}

tn_status sim_search_measure(sim_search *s, sim_tree_size *size, tn_error *error) {
  for (int64_t slot = 0; slot < s->batch->store.size; slot++) {
    tree t;
    TN_TRY(tn_download(s->pool.device, &t, s->job.search.trees + slot, sizeof t, error));
    size->nodes += t.nodes;
    size->bytes += t.used * sizeof(u64);
  }
  return TN_OK;
}
