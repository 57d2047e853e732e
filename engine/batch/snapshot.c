/* A saved batch: a header that says where every variable lies, and then each region, slot after slot. The format is
 * in docs/engine.md. It does not depend on the device. */
#include "engine/batch/runner.h"
#include "engine/game/seal.h"

#include <stdlib.h>
#include <string.h>

static const sim_seal seal = {"simul batch", 1};

typedef struct layout {
  struct {
    char name[SIM_NAME_BYTES];
    sim_place place;
  } variables[SIM_VARIABLES];
  int32_t region_words[SIM_MAX_REGIONS], unused;
} layout;

typedef struct header {
  char spec[SIM_SPEC_BYTES];
  uint64_t size, seed, first_game, playouts;
  layout layout;
} header;

static_assert(sizeof(header) == 2088, "a change to the header needs a new version, and a migration");

static header header_of(const sim_batch *batch) {
  const sim_facts *facts = &batch->runner.game->facts;
  header h = {"", (uint64_t)batch->store.size, batch->runner.standing[SIM_PORT_SEED].value,
              batch->runner.standing[SIM_PORT_FIRST_GAME].value, batch->playouts};
  memcpy(h.spec, facts->info.spec, sizeof h.spec);
  memcpy(h.layout.region_words, facts->region_words, sizeof h.layout.region_words);
  for (int i = 0; i < SIM_VARIABLES; i++) {
    memcpy(h.layout.variables[i].name, facts->variables[i].name, SIM_NAME_BYTES);
    h.layout.variables[i].place = facts->places[i];
  }
  return h;
}

static size_t region_bytes(const sim_batch *batch, int region) {
  return (size_t)batch->store.size * (size_t)batch->runner.game->facts.region_words[region] * 8;
}

static tn_status write_batch(const void *context, FILE *file, tn_error *error) {
  sim_batch *batch = (sim_batch *)context;
  header h = header_of(batch);
  fwrite(&h, sizeof h, 1, file);
  tn_status status = TN_OK;
  for (int region = 0; !status && region < batch->runner.game->facts.region_count; region++) {
    void *words = malloc(region_bytes(batch, region) + 1);
    if (!words) return tn_fail(error, TN_NO_MEMORY, "out of memory while saving a batch");
    status = sim_store_transfer(&batch->runner, &batch->store, region, batch->store.size, words, false, error);
    if (!status) fwrite(words, 1, region_bytes(batch, region), file);
    free(words);
  }
  return status;
}

void *sim_batch_save(sim_batch *batch, size_t *size, tn_error *error) {
  return sim_seal_bytes(seal, write_batch, batch, size, error);
}

tn_status sim_batch_restore(sim_batch *batch, const void *bytes, size_t size, tn_error *error) {
  const sim_facts *facts = &batch->runner.game->facts;
  header own = header_of(batch), saved = {};
  TN_TRY(sim_batch_admit_copies(batch, error));
  TN_TRY(sim_unseal(seal, &bytes, &size, error));
  if (size >= sizeof saved) memcpy(&saved, bytes, sizeof saved);
  if (strncmp(saved.spec, own.spec, sizeof own.spec) != 0 || saved.size != own.size)
    return tn_fail(error, TN_INVALID, "the saved batch holds %llu games of %.400s, but this one holds %llu of %.400s",
                   (unsigned long long)saved.size, saved.spec, (unsigned long long)own.size, own.spec);
  if (memcmp(&saved.layout, &own.layout, sizeof own.layout) != 0 ||
      size != sizeof saved + own.size * facts->info.state_bytes)
    return tn_fail(error, TN_INVALID, "the saved batch of %s was made under rules with other fields", facts->info.name);
  const char *words = (const char *)bytes + sizeof saved;
  for (int region = 0; region < facts->region_count; words += region_bytes(batch, region++))
    TN_TRY(sim_store_transfer(&batch->runner, &batch->store, region, batch->store.size, (void *)words, true, error));
  batch->runner.standing[SIM_PORT_SEED].value = saved.seed;
  batch->runner.standing[SIM_PORT_FIRST_GAME].value = saved.first_game;
  batch->playouts = saved.playouts;
  return sim_runner_clear_faults(&batch->runner, error);
}
