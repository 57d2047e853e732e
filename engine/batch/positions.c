/* Positions in and out of a store. The host converts between fields and words; the rules derive the rest. */
#include "engine/batch/runner.h"

#include "tensor/runtime/routine.h"

#include <stdlib.h>
#include <string.h>

enum { SHARED_POSITIONS = 128 };

/* Slots on the host, region after region. */
typedef struct mirror {
  const sim_facts *facts;
  int64_t count;
  uint64_t *words;
} mirror;

static tn_status open_mirror(mirror *m, const sim_runner *runner, int64_t count, tn_error *error) {
  *m = (mirror){&runner->game->facts, count, malloc(((size_t)count + 1) * runner->game->facts.info.state_bytes)};
  return m->words ? TN_OK : tn_fail(error, TN_NO_MEMORY, "out of memory for %lld positions", (long long)count);
}

static void locate(const mirror *m, int64_t slot, uint64_t *regions[SIM_MAX_REGIONS]) {
  uint64_t *start = m->words;
  for (int region = 0; region < m->facts->region_count; region++) {
    regions[region] = start + slot * m->facts->region_words[region];
    start += m->count * m->facts->region_words[region];
  }
}

/* Any other region is a history, which a position starts without. */
static bool holds_a_field(const sim_facts *facts, int region) {
  for (int i = 0; i < facts->info.field_count; i++)
    if (facts->places[facts->field_variables[i]].region == region) return true;
  return false;
}

static tn_status transfer(sim_runner *runner, const sim_store *store, const mirror *m, bool upward, tn_error *error) {
  uint64_t *regions[SIM_MAX_REGIONS];
  locate(m, 0, regions);
  for (int region = SIM_PACKED_REGION; region < m->facts->region_count; region++)
    if (holds_a_field(m->facts, region))
      TN_TRY(sim_store_transfer(runner, store, region, m->count, regions[region], upward, error));
    else if (upward)
      TN_TRY(tn_clear(runner->device, store->regions[region], tn_tiles_bytes(m->count, m->facts->region_words[region]),
                      error));
  return TN_OK;
}

static tn_status refuse(const mirror *m, int64_t index, const char *why, tn_error *error) {
  if (m->count == 1) return tn_fail(error, TN_INVALID, "that is not a position of %s: %s", m->facts->info.name, why);
  return tn_fail(error, TN_INVALID, "position %lld is not a position of %s: %s", (long long)index, m->facts->info.name,
                 why);
}

static tn_status encode(const mirror *m, const char *positions, int threads, tn_error *error) {
  const sim_facts *facts = m->facts;
  for (int64_t slot = 0; slot < m->count; slot++) {
    int32_t mover;
    memcpy(&mover, positions + (size_t)slot * facts->info.position_bytes + sim_to_play_offset(facts), sizeof mover);
    if (mover < 0 || mover >= facts->info.players) return refuse(m, slot, "to_play is not one of its players", error);
  }
#pragma omp parallel for num_threads(threads) if (m->count > SHARED_POSITIONS)
  for (int64_t slot = 0; slot < m->count; slot++) {
    uint64_t *regions[SIM_MAX_REGIONS];
    locate(m, slot, regions);
    for (int region = SIM_PACKED_REGION; region < facts->region_count; region++)
      if (holds_a_field(facts, region)) memset(regions[region], 0, 8 * (size_t)facts->region_words[region]);
    sim_encode_position(facts, positions + (size_t)slot * facts->info.position_bytes, regions);
  }
  return TN_OK;
}

/* The mirror has served its purpose by now, and receives the flaws. */
static tn_status settle(sim_runner *runner, const sim_store *store, const mirror *m, void *flaws, tn_error *error) {
  sim_call call = sim_runner_call(runner, store);
  call.ports[SIM_PORT_MODE].value = SIM_FROM_POSITION;
  call.ports[SIM_PORT_FLAW].data = flaws;
  TN_TRY(sim_runner_launch(runner, SIM_BEGIN, m->count, &call, error));
  TN_TRY(tn_download(runner->device, m->words, flaws, (size_t)m->count, error));
  for (int64_t slot = 0; slot < m->count; slot++) {
    int flaw = ((const uint8_t *)m->words)[slot];
    if (flaw) return refuse(m, slot, flaw < SIM_MAX_FLAWS ? m->facts->setup.flaws[flaw] : "the rules reject it", error);
  }
  return TN_OK;
}

tn_status sim_store_set_positions(sim_runner *runner, const sim_store *store, int64_t count, const void *positions,
                                  tn_error *error) {
  mirror m;
  TN_TRY(open_mirror(&m, runner, count, error));
  void *flaws = tn_allocate(runner->device, (size_t)count, error);
  tn_status status = flaws ? encode(&m, positions, sim_host_threads(runner->device), error) : TN_NO_MEMORY;
  if (!status) status = transfer(runner, store, &m, true, error);
  if (!status) status = settle(runner, store, &m, flaws, error);
  tn_release(runner->device, flaws);
  free(m.words);
  return status;
}

tn_status sim_store_get_positions(sim_runner *runner, const sim_store *store, int64_t count, void *positions,
                                  tn_error *error) {
  mirror m;
  TN_TRY(open_mirror(&m, runner, count, error));
  tn_status status = transfer(runner, store, &m, false, error);
  int64_t decoded = status ? 0 : count;
#pragma omp parallel for num_threads(sim_host_threads(runner->device)) if (count > SHARED_POSITIONS)
  for (int64_t slot = 0; slot < decoded; slot++) {
    uint64_t *regions[SIM_MAX_REGIONS];
    locate(&m, slot, regions);
    sim_decode_position(m.facts, regions, (char *)positions + (size_t)slot * m.facts->info.position_bytes);
  }
  free(m.words);
  return status;
}
