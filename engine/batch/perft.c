/* Counts move sequences on the batched kernels. The tree is walked depth first, a batch of positions at each level:
 * the children of one level fill the next, which is explored and emptied whenever it is full. */
#include "engine/batch/runner.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LEVELS = 4 * SIM_MAX_PERFT_DEPTH, LEVEL_BYTES = 1 << 20, LEAST_LEVEL = 1024 };

/* What the host knows of a position. */
typedef struct node {
  int32_t remaining; /* actions, or turns */
  int32_t first_action;
  int32_t mover;
} node;

typedef struct level {
  sim_store store;
  int64_t count;
  node *nodes;
  uint64_t *legal;            /* packed */
  int32_t *parents, *actions; /* from which the positions are made */
} level;

typedef struct counter {
  sim_runner runner;
  const sim_perft_options *options;
  int64_t capacity, legal_words;
  uint64_t nodes, steps;
  double done;
  int32_t *movers; /* host */
  level device;    /* only its arrays, as device memory, which all levels share */
  int32_t *device_movers;
  level levels[MAX_LEVELS];
} counter;

static tn_status open_level(counter *c, int depth, tn_error *error) {
  if (depth == MAX_LEVELS)
    return tn_fail(error, TN_INVALID, "perft cannot follow over %d actions; do the game's turns ever end?", MAX_LEVELS);
  level *l = &c->levels[depth];
  size_t capacity = (size_t)c->capacity;
  if (l->nodes) return TN_OK;
  TN_TRY(
      sim_runner_admit(&c->runner, c->capacity, (uint64_t)depth * sim_batch_bytes(c->runner.game, c->capacity), error));
  l->nodes = calloc(capacity, sizeof *l->nodes);
  l->legal = calloc(capacity, (size_t)c->legal_words * 8);
  l->parents = calloc(capacity, sizeof *l->parents);
  l->actions = calloc(capacity, sizeof *l->actions);
  if (!l->nodes || !l->legal || !l->parents || !l->actions)
    return tn_fail(error, TN_NO_MEMORY, "out of memory in perft");
  return sim_store_open(&c->runner, &l->store, c->capacity, error);
}

/* Runs a view or a step, and fetches each position's legal actions and, for turns, its player to move. */
static tn_status survey(counter *c, level *l, sim_kernel kernel, tn_error *error) {
  sim_call call = sim_runner_call(&c->runner, &l->store);
  call.ports[SIM_PORT_ACTIONS].data = c->device.actions;
  call.ports[SIM_PORT_LEGAL] = (tn_argument){c->device.legal, TN_AS_BITS};
  call.ports[SIM_PORT_TO_PLAY].data = c->options->turns ? c->device_movers : NULL;
  TN_TRY(sim_runner_launch(&c->runner, kernel, l->count, &call, error));
  if (c->options->turns)
    TN_TRY(tn_download(c->runner.device, c->movers, c->device_movers, (size_t)l->count * 4, error));
  return tn_download(c->runner.device, l->legal, c->device.legal, (size_t)(l->count * c->legal_words) * 8, error);
}

static uint64_t choices_at(const counter *c, const level *l, int64_t i) {
  uint64_t count = 0;
  for (int64_t word = 0; word < c->legal_words; word++)
    count += (uint64_t)__builtin_popcountll(l->legal[i * c->legal_words + word]);
  return count;
}

static void credit(counter *c, const node *n, uint64_t count) {
  c->nodes += count;
  if (c->options->by_action && n->first_action >= 0) c->options->by_action[n->first_action] += count;
}

static tn_status explore(counter *c, int depth, double share, tn_error *error);

/* Makes the positions queued at a level, and counts what lies below them. */
static tn_status flush(counter *c, int depth, double share, tn_error *error) {
  level *l = &c->levels[depth];
  size_t bytes = (size_t)l->count * 4;
  TN_TRY(tn_upload(c->runner.device, c->device.parents, l->parents, bytes, error));
  TN_TRY(tn_upload(c->runner.device, c->device.actions, l->actions, bytes, error));
  TN_TRY(sim_store_copy(&c->runner, &l->store, NULL, &l[-1].store, c->device.parents, l->count, SIM_PACKED_REGION,
                        SIM_MAX_REGIONS, error));
  TN_TRY(survey(c, l, SIM_STEP, error));
  for (int64_t i = 0; i < l->count; i++) {
    l->nodes[i].remaining -= !c->options->turns || c->movers[i] != l->nodes[i].mover || !choices_at(c, l, i);
    l->nodes[i].mover = c->movers[i];
  }
  c->steps += (uint64_t)l->count;
  const sim_progress *progress = &c->options->progress;
  if (progress->report && !progress->report(progress->context, c->done, c->steps))
    return tn_fail(error, TN_STOPPED, "perft was stopped");
  TN_TRY(explore(c, depth, share, error));
  l->count = 0;
  return TN_OK;
}

/* `share` is the part of the whole job that this level's positions are taken to stand for. */
static tn_status explore(counter *c, int depth, double share, tn_error *error) {
  level *l = &c->levels[depth], *next = NULL;
  double start = c->done, each = share / (double)l->count;
  for (int64_t i = 0; i < l->count; i++) {
    node n = l->nodes[i];
    if (!n.remaining || (n.remaining == 1 && !c->options->turns && depth)) {
      credit(c, &n, n.remaining ? choices_at(c, l, i) : 1);
      continue;
    }
    if (!next) TN_TRY(open_level(c, depth + 1, error));
    next = l + 1;
    for (int64_t word = 0; word < c->legal_words; word++)
      for (uint64_t bits = l->legal[i * c->legal_words + word]; bits; bits &= bits - 1) {
        if (next->count == c->capacity) TN_TRY(flush(c, depth + 1, start + each * (double)i - c->done, error));
        int32_t action = (int32_t)(64 * word) + __builtin_ctzll(bits);
        next->parents[next->count] = (int32_t)i;
        next->actions[next->count] = action;
        next->nodes[next->count++] = (node){n.remaining, depth ? n.first_action : action, n.mover};
      }
  }
  if (next && next->count) TN_TRY(flush(c, depth + 1, start + share - c->done, error));
  c->done = start + share;
  return TN_OK;
}

static tn_status count_all(counter *c, const sim_game *game, tn_error *error) {
  const sim_game_info *info = &game->facts.info;
  const sim_perft_options *options = c->options;
  if (options->depth < 0 || options->depth > SIM_MAX_PERFT_DEPTH)
    return tn_fail(error, TN_INVALID, "perft's depth is from 0 to %d, not %d", SIM_MAX_PERFT_DEPTH, options->depth);
  if (info->chance_site_count) return tn_fail(error, TN_INVALID, "perft cannot count %s, which has chance", info->name);
  TN_TRY(sim_runner_open(&c->runner, game, &options->machine, false, error));
  c->legal_words = (info->actions + 63) / 64;
  c->capacity = options->batch ? options->batch : LEVEL_BYTES / (int64_t)info->state_bytes + LEAST_LEVEL;
  TN_TRY(open_level(c, 0, error));
  size_t capacity = (size_t)c->capacity;
  tn_device *device = c->runner.device;
  c->movers = calloc(capacity, sizeof *c->movers);
  c->device_movers = tn_allocate(device, capacity * 4, error);
  c->device = (level){.parents = tn_allocate(device, capacity * 4, error),
                      .actions = tn_allocate(device, capacity * 4, error),
                      .legal = tn_allocate(device, capacity * (size_t)c->legal_words * 8, error)};
  if (!c->movers || !c->device_movers || !c->device.parents || !c->device.actions || !c->device.legal)
    return tn_fail(error, TN_NO_MEMORY, "out of memory in perft");

  level *root = c->levels;
  sim_call first_game = sim_runner_call(&c->runner, &root->store);
  root->count = 1;
  if (options->position) TN_TRY(sim_store_set_positions(&c->runner, &root->store, 1, options->position, error));
  else TN_TRY(sim_runner_launch(&c->runner, SIM_BEGIN, 1, &first_game, error));
  TN_TRY(survey(c, root, SIM_VIEW, error));
  *root->nodes = (node){options->depth, -1, *c->movers};
  if (options->by_action) memset(options->by_action, 0, (size_t)info->actions * sizeof *options->by_action);
  return explore(c, 0, 1, error);
}

tn_status sim_perft(const sim_game *game, const sim_perft_options *options, uint64_t *nodes, tn_error *error) {
  counter *c = calloc(1, sizeof *c);
  if (!c) return tn_fail(error, TN_NO_MEMORY, "out of memory in perft");
  c->options = options;
  tn_status status = count_all(c, game, error);
  *nodes = c->nodes;
  for (level *l = c->levels; l < c->levels + MAX_LEVELS; l++) {
    sim_store_close(&c->runner, &l->store);
    free(l->nodes);
    free(l->legal);
    free(l->parents);
    free(l->actions);
  }
  void *shared[] = {c->device_movers, c->device.parents, c->device.actions, c->device.legal};
  for (size_t i = 0; i < sizeof shared / sizeof *shared; i++) tn_release(c->runner.device, shared[i]);
  sim_runner_close(&c->runner);
  free(c->movers);
  free(c);
  return status;
}
