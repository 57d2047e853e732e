/* The host's memory, as the CPU and the interpreter use it. */
#include "tensor/runtime/device.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, PARALLEL_WORDS = 1 << 15 };

/* The least of the physical memory and the limits of the process and its container. */
static uint64_t capacity(void) {
  uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
  struct rlimit limit;
  if (!getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur < bytes) bytes = limit.rlim_cur;
  FILE *container = fopen("/sys/fs/cgroup/memory.max", "re");
  char line[32];
  uint64_t allowed = container && fgets(line, sizeof line, container) ? strtoull(line, NULL, 10) : 0;
  if (container) fclose(container);
  return allowed && allowed < bytes ? allowed : bytes;
}

static void *allocate(tn_device *device, size_t bytes, tn_error *error) {
  void *memory;
  if (bytes > device->capacity ||
      posix_memalign(&memory, bytes >= 2 * (size_t)HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, bytes)) {
    tn_describe(error, TN_NO_MEMORY, "cannot allocate %zu bytes", bytes);
    return NULL;
  }
#ifdef MADV_HUGEPAGE
  if (bytes >= 2 * (size_t)HUGE_PAGE) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memset(memory, 0, bytes);
}

static void release(tn_device *device, void *memory) {
  (void)device;
  free(memory);
}

static tn_status transfer(tn_device *device, void *to, const void *from, size_t bytes, bool upward, tn_error *error) {
  (void)device, (void)upward, (void)error;
  memcpy(to, from, bytes);
  return TN_OK;
}

static uint64_t first_word(bool rows, const int32_t *index, int64_t i, int64_t words) {
  uint64_t item = (uint64_t)(index ? index[i] : i), within = rows ? 0 : item % TN_CPU_TILE;
  return (item - within) * (uint64_t)words + within;
}

static tn_status copy_tiles(tn_device *device, const tn_tiles_copy *copy, tn_error *error) {
  (void)error;
  const tn_tiles_copy c = *copy;
  int64_t to_step = c.to_rows ? 1 : TN_CPU_TILE, from_step = c.from_rows ? 1 : TN_CPU_TILE;
#pragma omp parallel for num_threads(device->threads) if (c.items * c.words >= PARALLEL_WORDS)
  for (int64_t i = 0; i < c.items; i++) {
    uint64_t *to = (uint64_t *)c.to + first_word(c.to_rows, c.to_index, i, c.words);
    const uint64_t *from = (const uint64_t *)c.from + first_word(c.from_rows, c.from_index, i, c.words);
    for (int64_t word = 0; word < c.words; word++) to[word * to_step] = from[word * from_step];
  }
  return TN_OK;
}

void tn_use_host_memory(tn_device *device) {
  device->capacity = capacity();
  device->backend =
      (tn_backend){.allocate = allocate, .release = release, .transfer = transfer, .copy_tiles = copy_tiles};
}
