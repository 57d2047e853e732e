/* The trees of a batch. On the CPU each thread searches a few of them at a time at a desk of its own, and never waits
 * for another. A GPU, a callback and ONNX Runtime want whole batches, and have one desk. */
#include "agents/search/search.h"

#include "engine/batch/shift.h"
#include "engine/records/records.h"
#include "tensor/runtime/routine.h"

#include <math.h>

enum { MOST_ROOM = 1 << 30, FEWEST_SHARED = 8 };
static_assert((int)MOST_PLAYERS == (int)SIM_MAX_PLAYERS && (int)RULE_GUMBEL == (int)SIM_GUMBEL &&
              sizeof(node) == 8 * NODE_WORDS);

/* The words of a tree: a node of the usual size for each simulation, and as much again for what is kept. It is an odd
 * number of cache lines, or else every root would compete for the same few places in the cache. */
static u32 room_of(const sim_agent *agent) {
  const sim_game_info *info = &agent->game->facts.info;
  u32 edge_words = edge_words_for((u32)info->players),
      widest = (u32)SIM_LEAST(info->actions, SIM_MOST(SIM_WIDEST_ROOT, 4 * agent->traits.widest));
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

static tn_status open_desks(sim_search *s, const sim_agent *agent, root_job job, tn_error *error) {
  sim_runner *runner = &s->batch->runner;
  int64_t size = s->batch->store.size;
  bool whole = !tn_device_is_host(runner->device) || agent->callbacks.answer || *agent->onnx.text;
  int count = whole ? 1 : (int)SIM_MOST(SIM_LEAST(sim_workers_of(runner->device), size / FEWEST_SHARED), 1);
  s->desks = SIM_ON_HOST(&s->pool, sim_desk, count);
  if (count > 1) s->runners = SIM_ON_HOST(&s->pool, sim_runner, count);
  TN_TRY(sim_pool_status(&s->pool, error));
  if (!whole) size = SIM_LEAST((size + count - 1) / count, SIM_TREES_PER_THREAD);
  const sim_machine alone = sim_worker_machine(runner->device, (sim_machine){});
  while (s->desk_count < count) {
    int i = s->desk_count++;
    if (s->runners) TN_TRY(sim_runner_open(runner = &s->runners[i], agent->game, &alone, true, error));
    TN_TRY(sim_desk_open(&s->desks[i], agent, runner, size, job, error));
  }
  return TN_OK;
}

tn_status sim_search_open(sim_search *s, const sim_agent *agent, sim_batch *batch, sim_purpose purpose,
                          tn_error *error) {
  *s = (sim_search){batch, {batch->runner.device}};
  size_t size = (size_t)batch->store.size;
  root_job job = job_for(agent, purpose);
  job.search.trees = s->trees = SIM_ON_DEVICE(&s->pool, tree, size);
  job.search.words = SIM_ON_DEVICE(&s->pool, u64, size * job.search.room);
  job.search.candidates = SIM_ON_DEVICE(&s->pool, candidate, size * job.search.most_considered);
  s->slots = SIM_ON_HOST(&s->pool, int, size);
  return open_desks(s, agent, job, error);
}

void sim_search_close(sim_search *s) {
  for (int i = 0; i < s->desk_count; i++) {
    sim_desk_close(&s->desks[i]);
    if (s->runners) sim_runner_close(&s->runners[i]);
  }
  sim_pool_free(&s->pool);
}

/* One run, whose slots are cut into parts of equal size. Only the calling thread reports. */
typedef struct sitting {
  sim_search *search;
  int64_t slots;
  sim_progress progress;
} sitting;

static bool goes_on(void *shift, double done, uint64_t steps) { return !((sim_shift *)shift)->failed; }

static tn_status search_part(sim_shift *shift, int desk, int64_t part, tn_error *error) {
  const sitting *all = shift->context;
  sim_search *s = all->search;
  int64_t first = all->slots * part / shift->parts, count = all->slots * (part + 1) / shift->parts - first;
  sim_stage stage = {all->progress, (uint64_t)shift->parts, .done = (uint64_t)part};
  sim_progress progress = desk ? (sim_progress){goes_on, shift} : sim_stage_begin(&stage, 1);
  return sim_desk_search(&s->desks[desk], &s->batch->store, s->slots + first, count, progress, error);
}

tn_status sim_search_run(sim_search *s, const bool *wanted, verdicts out, sim_progress progress, tn_error *error) {
  sitting all = {s, .progress = progress};
  for (int slot = 0; slot < s->batch->store.size; slot++)
    if (wanted[slot]) s->slots[all.slots++] = slot;
  if (!all.slots) return TN_OK;
  for (sim_desk *desk = s->desks; desk < s->desks + s->desk_count; desk++) {
    desk->job.out = out;
    desk->job.seed = s->batch->runner.standing[SIM_PORT_SEED].value;
    for (int port = 0; port < SIM_PORTS; port++)
      desk->runner->standing[port].value = s->batch->runner.standing[port].value;
  }
  int64_t rounds = (all.slots - 1) / (s->desks->roots.size * s->desk_count) + 1;
  return sim_shift_run(
      &(sim_shift){search_part, &all, s->desk_count, SIM_LEAST(rounds * s->desk_count, all.slots), .eager = true},
      error);
}

tn_status sim_search_measure(sim_search *s, sim_tree_size *size, tn_error *error) {
  for (int64_t slot = 0; slot < s->batch->store.size; slot++) {
    tree t;
    TN_TRY(tn_download(s->pool.device, &t, s->trees + slot, sizeof t, error));
    size->nodes += t.nodes;
    size->bytes += t.used * sizeof(u64);
  }
  return TN_OK;
}
