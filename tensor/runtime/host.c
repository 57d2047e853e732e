/* The host's memory, as the CPU and the interpreter use it. */
#include "tensor/runtime/device.h"

#include "tensor/support/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { CACHE_LINE = 64 };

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
      posix_memalign(&memory, bytes >= TN_WORTH_HUGE_PAGES ? TN_HUGE_PAGE : CACHE_LINE, bytes)) {
    tn_describe(error, TN_NO_MEMORY, "cannot allocate %zu bytes", bytes);
    return NULL;
  }
  return tn_zeroed(tn_in_huge_pages(memory, bytes), bytes);
}

static void release(tn_device *device, void *memory) {
  (void)device;
  free(memory);
}

static tn_status transfer(tn_device *device, void *to, const void *from, size_t bytes, bool upward, tn_error *error) {
  (void)device, (void)upward, (void)error;
  if (to != from) memcpy(to, from, bytes);
  return TN_OK;
}

void tn_use_host_memory(tn_device *device) {
  device->capacity = capacity();
  device->backend = (tn_backend){.allocate = allocate, .release = release, .transfer = transfer};
}
