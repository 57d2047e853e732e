/* What a search needs to know of a game, found from its rules and from a few random games that are always the same. */
#include "agents/agent.h"
#include "tensor/emit/prelude/scalar.h"
#include "tensor/graph/graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GAMES = 256, PLIES = 128, WATCHED_PLIES = 16 };

/* ---- Random games ---- */

/* What the mover saw of a position, and what everybody did. */
typedef struct sighting {
  uint64_t mover, all;
} sighting;

typedef struct probe {
  sim_batch *batch;
  sim_pool pool;
  sim_outputs out;
  int32_t *actions, *observers;
  int64_t *widths; /* how often there were so many legal actions */
  sighting *sightings;
  char *observation;
  size_t observation_bytes, seen;
} probe;

static tn_status watch(probe *p, const sim_game_info *info, tn_error *error) {
  sighting *next = p->sightings + p->seen;
  for (int player = 0; player < info->players; player++) {
    for (int slot = 0; slot < GAMES; slot++) p->observers[slot] = player;
    TN_TRY(sim_batch_observe(p->batch, p->observers, &(sim_outputs){p->observation, p->out.format}, error));
    for (int slot = 0; slot < GAMES; slot++) {
      tn_digest digest = tn_digest_of(p->observation + (size_t)slot * p->observation_bytes, p->observation_bytes);
      const int32_t moment[] = {player, p->out.ply[slot]};
      uint64_t seen;
      digest = tn_digest_add(digest, moment, sizeof moment);
      memcpy(&seen, &digest, sizeof seen);
      next[slot].all += seen;
      if (player == p->out.to_play[slot]) next[slot].mover = seen;
    }
  }
  p->seen += GAMES;
  return TN_OK;
}

static int by_mover(const void *a, const void *b) { return memcmp(a, b, sizeof(uint64_t)); }

/* Something is hidden if two positions look the same to the mover, and not to another player. */
static bool shows_secrets(probe *p) {
  qsort(p->sightings, p->seen, sizeof *p->sightings, by_mover);
  for (size_t i = 1; i < p->seen; i++)
    if (p->sightings[i].mover == p->sightings[i - 1].mover && p->sightings[i].all != p->sightings[i - 1].all)
      return true;
  return false;
}

static tn_status play(probe *p, const sim_facts *facts, sim_traits *traits, tn_error *error) {
  const sim_game_info *info = &facts->info;
  bool watching = facts->setup.information == SIM_UNDECLARED && !facts->shipped && info->players > 1;
  int words = (info->actions + 63) / 64;
  p->out.format = info->observation_type == TN_BOOL ? TN_AS_BITS : TN_AS_F32;
  p->observation_bytes = tn_format_bytes((int)p->out.format, tn_cells(info->observation_shape));
  p->observation = sim_pool_device(&p->pool, watching ? GAMES * p->observation_bytes : 1);
  p->out.legal = SIM_ON_DEVICE(&p->pool, uint64_t, GAMES *words);
  p->out.legal_format = TN_AS_BITS;
  int32_t **lists[] = {&p->out.to_play, &p->out.ply, &p->actions, &p->observers};
  for (int i = 0; i < 4; i++) *lists[i] = SIM_ON_DEVICE(&p->pool, int32_t, GAMES);
  p->widths = SIM_ON_HOST(&p->pool, int64_t, info->actions + 1);
  p->sightings = SIM_ON_HOST(&p->pool, sighting, GAMES * WATCHED_PLIES);
  TN_TRY(sim_pool_status(&p->pool, error));
  for (int ply = 0; ply < PLIES; ply++) {
    TN_TRY(sim_batch_observe(p->batch, NULL, &p->out, error));
    if (watching && ply < WATCHED_PLIES) TN_TRY(watch(p, info, error));
    for (int slot = 0; slot < GAMES; slot++) {
      int width = 0;
      for (int word = 0; word < words; word++) width += (int)s_count(((uint64_t *)p->out.legal)[slot * words + word]);
      p->widths[width]++;
    }
    TN_TRY(sim_batch_sample(p->batch, p->actions, error));
    TN_TRY(sim_batch_step(p->batch, p->actions, NULL, error));
  }
  for (int width = 0, below = 0; width <= info->actions; below += (int)p->widths[width++]) {
    if (below < GAMES * PLIES * 9 / 10) traits->usual_width = width;
    if (p->widths[width]) traits->widest = width;
  }
  traits->hides = facts->setup.information == SIM_HIDDEN || shows_secrets(p);
  return TN_OK;
}

/* ---- Bounding the payoff ---- */

typedef struct range {
  float low, high;
} range;

static range either(range a, range b) { return (range){fminf(a.low, b.low), fmaxf(a.high, b.high)}; }
static range only(float number) { return (range){number, number}; }

static range range_of(const tn_node *node, const range *known) {
  const range any = {-INFINITY, INFINITY};
  range a = node->operand_count ? known[node->operands[0]] : any,
        b = node->operand_count > 1 ? known[node->operands[1]] : any;
  if (node->type == TN_BOOL) return (range){0, 1};
  if (node->type != TN_F32) return any;
  switch (node->op) {
  case TN_OP_CONSTANT:
    a = only(as_float(*node->data));
    for (int i = 1; i < node->data_count; i++) a = either(a, only(as_float(node->data[i])));
    return a;
  case TN_OP_WHERE: return either(b, known[node->operands[2]]);
  case TN_OP_CONCAT:
  case TN_OP_MIN:
  case TN_OP_MAX: return either(a, b);
  case TN_OP_CAST:
  case TN_OP_RESHAPE:
  case TN_OP_VIEW:
  case TN_OP_TAKE: return either(a, only(0));
  case TN_OP_ADD: return (range){a.low + b.low, a.high + b.high};
  case TN_OP_SUB: return (range){a.low - b.high, a.high - b.low};
  case TN_OP_MUL:
    if (!isfinite(a.low + a.high + b.low + b.high)) return any;
    return either(either(only(a.low * b.low), only(a.low * b.high)),
                  either(only(a.high * b.low), only(a.high * b.high)));
  default: return any;
  }
}

/* A game that is cut short pays nothing. */
static tn_status bound_payoff(const sim_game *game, float *best, tn_error *error) {
  const tn_graph *graph = game->functions[SIM_PAYOFF];
  range *known = calloc((size_t)graph->count, sizeof *known);
  if (!known) return tn_fail(error, TN_NO_MEMORY, "out of memory while probing a game");
  for (int id = 1; id < graph->count; id++) known[id] = range_of(&graph->nodes[id], known);
  *best = fmaxf(known[*graph->nodes[graph->ports[SIM_OUT_RESULT]].operands].high, 0);
  free(known);
  return TN_OK;
}

tn_status sim_probe(const sim_game *game, sim_traits *traits, tn_error *error) {
  TN_TRY(bound_payoff(game, &traits->best_payoff, error));
  probe p = {sim_batch_create(game, &(sim_batch_options){GAMES, .machine.threads = 1, .forfeit = true}, error)};
  if (!p.batch) return error->status;
  p.pool.device = sim_batch_device(p.batch);
  tn_status status = play(&p, &game->facts, traits, error);
  sim_pool_free(&p.pool);
  sim_batch_free(p.batch);
  return status;
}

tn_status sim_game_hides(const sim_game *game, bool *hides, tn_error *error) {
  sim_traits traits = {};
  tn_status status = sim_probe(game, &traits, error ? error : &(tn_error){});
  *hides = traits.hides;
  return status;
}
