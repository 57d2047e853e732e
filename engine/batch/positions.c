/* Positions in and out of a store. The host converts between fields and words; the rules derive the rest. */
#include "engine/batch/runner.h"

#include "tensor/runtime/routine.h"

#include <string.h>

enum { SHARED_POSITIONS = 512 };

/* The first slots of a store as the host sees them: where they lie, or copies of a GPU's. */
typedef struct mirror {
  const sim_facts *facts;
  int64_t count, width;
  sim_pool pool;
  sim_twins regions[SIM_MAX_REGIONS];
} mirror;

/* Any other region is a history, which a position starts without. */
static bool holds_a_field(const sim_facts *facts, int region) {
  for (int i = 0; i < facts->info.field_count; i++)
    if (facts->places[facts->field_variables[i]].region == region) return true;
  return false;
}

static tn_status open_mirror(mirror *m, const sim_runner *runner, const sim_store *store, int64_t count,
                             tn_error *error) {
  *m = (mirror){&runner->game->facts, count, tn_tile_items(runner->device), {runner->device}};
  for (int region = SIM_PACKED_REGION; region < m->facts->region_count; region++) {
    if (!holds_a_field(m->facts, region)) continue;
    size_t bytes = tn_tiles_bytes(count, m->facts->region_words[region]);
    void *own = store->regions[region];
    m->regions[region] = (sim_twins){own, sim_pool_host_twin(&m->pool, own, bytes), bytes};
  }
  return sim_pool_status(&m->pool, error);
}

static sim_tile tile_at(const mirror *m, int64_t first) {
  sim_tile tile = {.width = m->width, .slots = (int)SIM_LEAST(m->count - first, m->width)};
  for (int region = SIM_PACKED_REGION; region < m->facts->region_count; region++)
    if (m->regions[region].host)
      tile.regions[region] = (uint64_t *)m->regions[region].host + first * m->facts->region_words[region];
  return tile;
}

static tn_status refuse(const mirror *m, int64_t index, const char *why, tn_error *error) {
  if (m->count == 1) return tn_fail(error, TN_INVALID, "that is not a position of %s: %s", m->facts->info.name, why);
  return tn_fail(error, TN_INVALID, "position %lld is not a position of %s: %s", (long long)index, m->facts->info.name,
                 why);
}

static tn_status encode(const mirror *m, const char *positions, int threads, tn_error *error) {
  const sim_facts *facts = m->facts;
  size_t bytes = facts->info.position_bytes, to_play = sim_to_play_offset(facts);
  for (int64_t slot = 0; slot < m->count; slot++) {
    int32_t mover;
    memcpy(&mover, positions + (size_t)slot * bytes + to_play, sizeof mover);
    if (mover < 0 || mover >= facts->info.players) return refuse(m, slot, "to_play is not one of its players", error);
  }
#pragma omp parallel for num_threads(threads) if (m->count > SHARED_POSITIONS)
  for (int64_t first = 0; first < m->count; first += m->width) {
    sim_tile tile = tile_at(m, first);
    for (int region = SIM_PACKED_REGION; region < facts->region_count; region++)
      if (tile.regions[region]) memset(tile.regions[region], 0, 8 * (size_t)(m->width * facts->region_words[region]));
    sim_encode_positions(facts, &tile, positions + (size_t)first * bytes);
  }
  return TN_OK;
}

static tn_status settle(sim_runner *runner, const sim_store *store, mirror *m, tn_error *error) {
  for (int region = SIM_PACKED_REGION; region < m->facts->region_count; region++)
    TN_TRY(m->regions[region].host ? sim_pool_send(&m->pool, m->regions[region], error)
                                   : tn_clear(runner->device, store->regions[region],
                                              tn_tiles_bytes(m->count, m->facts->region_words[region]), error));
  sim_twins flaws = sim_pool_twins(&m->pool, (size_t)m->count);
  TN_TRY(sim_pool_status(&m->pool, error));
  sim_call call = sim_runner_call(runner, store);
  call.ports[SIM_PORT_MODE].value = SIM_FROM_POSITION;
  call.ports[SIM_PORT_FLAW].data = flaws.device;
  TN_TRY(sim_runner_launch(runner, SIM_BEGIN, m->count, &call, error));
  TN_TRY(sim_pool_fetch(&m->pool, flaws, error));
  for (int64_t slot = 0; slot < m->count; slot++) {
    int flaw = ((const uint8_t *)flaws.host)[slot];
    if (flaw) return refuse(m, slot, flaw < SIM_MAX_FLAWS ? m->facts->setup.flaws[flaw] : "the rules reject it", error);
  }
  return TN_OK;
}

tn_status sim_store_set_positions(sim_runner *runner, const sim_store *store, int64_t count, const void *positions,
                                  tn_error *error) {
  mirror m;
  tn_status status = open_mirror(&m, runner, store, count, error);
  if (!status) status = encode(&m, positions, sim_host_threads(runner->device), error);
  if (!status) status = settle(runner, store, &m, error);
  sim_pool_free(&m.pool);
  return status;
}

tn_status sim_store_get_positions(sim_runner *runner, const sim_store *store, int64_t count, void *positions,
                                  tn_error *error) {
  mirror m;
  tn_status status = open_mirror(&m, runner, store, count, error);
  for (int region = SIM_PACKED_REGION; !status && region < m.facts->region_count; region++)
    if (m.regions[region].host) status = sim_pool_fetch(&m.pool, m.regions[region], error);
  int64_t decoded = status ? 0 : count;
#pragma omp parallel for num_threads(sim_host_threads(runner->device)) if (count > SHARED_POSITIONS)
  for (int64_t first = 0; first < decoded; first += m.width) {
    sim_tile tile = tile_at(&m, first);
    sim_decode_positions(m.facts, &tile, (char *)positions + (size_t)first * m.facts->info.position_bytes);
  }
  sim_pool_free(&m.pool);
  return status;
}
