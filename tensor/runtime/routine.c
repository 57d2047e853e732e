/* Runs routines, such as those that copy tiles and clear memory. */
#include "tensor/runtime/device.h"
#include "tensor/runtime/tiles_routines.h"

#include <string.h>

enum { SHARES_PER_THREAD = 4, SHARED_WORDS = 1 << 14, COPIED_WORDS = 1 << 16 };

extern const char tn_text_tiles_routines[];
TN_ROUTINE(copy_item, copy_job, 1, tn_text_tiles_routines);
TN_ROUTINE(clear_cell, clear_job, 1 << 14, tn_text_tiles_routines);

static_assert((int)TILE_ITEMS == (int)TN_CPU_TILE);
int tn_tile_items(const tn_device *device) { return device->gpu ? TN_ITEM_ALIGNMENT : TN_CPU_TILE; }
bool tn_device_is_host(const tn_device *device) { return !device->gpu; }

static tn_status run(tn_device *device, const tn_routine *routine, const void *job, int64_t items, int64_t grain,
                     tn_error *error) {
  if (items <= 0) return TN_OK;
  if (device->backend.run_routine) return device->backend.run_routine(device, routine, job, (uint64_t)items, error);
  int64_t shares = items / grain, most = device->threads > 1 ? SHARES_PER_THREAD * device->threads : 1;
  if (shares > most) shares = most;
  if (shares < 2) {
    routine->run(job, 0, (uint64_t)items);
    return TN_OK;
  }
#pragma omp parallel for num_threads(device->threads) schedule(static)
  for (int64_t share = 0; share < shares; share++)
    routine->run(job, (uint64_t)(items * share / shares), (uint64_t)(items * (share + 1) / shares));
  return TN_OK;
}

tn_status tn_routine_run(tn_device *device, const tn_routine *routine, const void *job, int64_t items,
                         tn_error *error) {
  return run(device, routine, job, items, routine->grain, error);
}

tn_status tn_clear(tn_device *device, void *memory, uint64_t bytes, tn_error *error) {
  return tn_routine_run(device, &clear_cell_routine, &(clear_job){memory}, (int64_t)(bytes / sizeof(u32)), error);
}

static void copy_run(const tn_device *device, u64 *to, const u64 *from, int64_t words) {
#pragma omp parallel for num_threads(device->threads) if (words > COPIED_WORDS)
  for (int64_t first = 0; first < words; first += COPIED_WORDS)
    memcpy(to + first, from + first,
           sizeof *to * (size_t)(words - first < COPIED_WORDS ? words - first : COPIED_WORDS));
}

/* On the host, whole tiles that keep their order are one run of memory. */
tn_status tn_copy_tiles(tn_device *device, const tn_tiles_copy *copy, tn_error *error) {
  u64 tile = (u64)tn_tile_items(device);
  copy_job job = {copy->to,
                  copy->from,
                  copy->to_index,
                  copy->from_index,
                  (u64)copy->words,
                  copy->to_rows ? 1 : tile,
                  copy->from_rows ? 1 : tile};
  int64_t items = copy->items;
  if (items <= 0 || copy->words <= 0) return TN_OK;
  if (!device->gpu && !job.to_index && !job.from_index && job.to_tile == job.from_tile) {
    int64_t words = (items - items % (int64_t)tile) * copy->words;
    copy_run(device, job.to, job.from, words);
    job.to += words;
    job.from += words;
    items %= (int64_t)tile;
  }
  return run(device, &copy_item_routine, &job, items, SHARED_WORDS / copy->words + 1, error);
}
