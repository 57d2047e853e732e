/* Memory for slots, and copying them within the device and to and from the host. */
#include "engine/batch/runner.h"

#include "tensor/runtime/routine.h"

enum { STAGING_BYTES = 4 << 20, STAGED_MULTIPLE = 32 };

tn_status sim_store_open(sim_runner *runner, sim_store *store, int64_t size, tn_error *error) {
  const sim_facts *facts = &runner->game->facts;
  *store = (sim_store){size};
  for (int region = 0; region < facts->region_count; region++) {
    store->regions[region] = tn_allocate(runner->device, tn_tiles_bytes(size, facts->region_words[region]), error);
    if (!store->regions[region]) return TN_NO_MEMORY;
  }
  return TN_OK;
}

void sim_store_close(sim_runner *runner, sim_store *store) {
  for (int region = 0; region < SIM_MAX_REGIONS; region++) tn_release(runner->device, store->regions[region]);
  *store = (sim_store){};
}

tn_status sim_store_copy(sim_runner *runner, const sim_store *to, const int32_t *to_index, const sim_store *from,
                         const int32_t *from_index, int64_t count, int first, int end, tn_error *error) {
  const sim_facts *facts = &runner->game->facts;
  for (int region = first; region < end && region < facts->region_count; region++) {
    tn_tiles_copy copy = {to->regions[region],        from->regions[region], false, false, to_index, from_index, count,
                          facts->region_words[region]};
    TN_TRY(tn_copy_tiles(runner->device, &copy, error));
  }
  return TN_OK;
}

static tn_status stage(tn_device *device, char *tiles, void *staging, char *host, int64_t items, int64_t words,
                       bool upward, tn_error *error) {
  size_t bytes = (size_t)(items * words) * 8;
  if (upward) {
    TN_TRY(tn_upload(device, staging, host, bytes, error));
    return tn_copy_tiles(device, &(tn_tiles_copy){tiles, staging, .from_rows = true, .items = items, .words = words},
                         error);
  }
  TN_TRY(
      tn_copy_tiles(device, &(tn_tiles_copy){staging, tiles, .to_rows = true, .items = items, .words = words}, error));
  return tn_download(device, host, staging, bytes, error);
}

/* A GPU goes a few megabytes at a time, so that it takes no memory to speak of. Each part starts on a whole tile. */
tn_status sim_store_transfer(sim_runner *runner, const sim_store *store, int region, int64_t count, void *host,
                             bool upward, tn_error *error) {
  int64_t words = runner->game->facts.region_words[region],
          part = (STAGING_BYTES / 8 / words / STAGED_MULTIPLE + 1) * STAGED_MULTIPLE;
  if (tn_device_is_host(runner->device))
    return stage(runner->device, store->regions[region], host, host, count, words, upward, error);
  void *staging = tn_allocate(runner->device, tn_tiles_bytes(part < count ? part : count, words), error);
  tn_status status = staging ? TN_OK : TN_NO_MEMORY;
  for (int64_t first = 0; !status && first < count; first += part) {
    int64_t offset = first * words * 8;
    status = stage(runner->device, (char *)store->regions[region] + offset, staging, (char *)host + offset,
                   count - first < part ? count - first : part, words, upward, error);
  }
  tn_release(runner->device, staging);
  return status;
}
