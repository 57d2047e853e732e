/* Opens a device by name, and passes the public calls on to its backend. */
#include "tensor/runtime/device.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static tn_status complete(tn_device *device, const tn_device_options *options, tn_error *error) {
  const char *name = options->name ? options->name : "cpu";
  if (device->threads < 1 || device->threads > TN_MAX_THREADS)
    return tn_fail(error, TN_INVALID, "cannot use %d threads; choose from 1 to %d", device->threads, TN_MAX_THREADS);
  if (!strncasecmp(name, "cpu", 3)) return tn_open_cpu(device, name, error);
  if (!strncasecmp(name, "cuda", 4)) return tn_open_cuda(device, options, error);
  if (strcasecmp(name, "interpreter") != 0)
    return tn_fail(error, TN_INVALID, "there is no device '%s'; choose cpu, cuda or interpreter", name);
  tn_use_host_memory(device);
  snprintf(device->name, sizeof device->name, "interpreter");
  return TN_OK;
}

tn_device *tn_device_open(const tn_device_options *options, tn_error *error) {
  tn_device_options given = options ? *options : (tn_device_options){};
  tn_device *device = calloc(1, sizeof *device);
  if (!device) {
    tn_describe(error, TN_NO_MEMORY, "out of memory while opening a device");
    return NULL;
  }
  device->threads = given.threads ? given.threads : omp_get_max_threads();
  device->prebuilt = given.prebuilt;
  if (complete(device, &given, error) == TN_OK) return device;
  tn_device_close(device);
  return NULL;
}

void tn_device_close(tn_device *device) {
  if (device && device->backend.close) device->backend.close(device);
  free(device);
}

tn_status tn_synchronize(tn_device *device, tn_error *error) {
  return device->backend.synchronize ? device->backend.synchronize(device, error) : TN_OK;
}

const char *tn_device_name(const tn_device *device) { return device->name; }
int tn_device_threads(const tn_device *device) { return device->threads; }
uint64_t tn_device_capacity(const tn_device *device) { return device->capacity; }
bool tn_devices_share_memory(const tn_device *a, const tn_device *b) {
  return a->backend.allocate == b->backend.allocate && a->number == b->number;
}

void *tn_allocate(tn_device *device, size_t bytes, tn_error *error) {
  return device->backend.allocate(device, bytes ? bytes : 1, error);
}

void tn_release(tn_device *device, void *memory) {
  if (memory) device->backend.release(device, memory);
}

tn_status tn_upload(tn_device *device, void *to, const void *host, size_t bytes, tn_error *error) {
  return bytes ? device->backend.transfer(device, to, host, bytes, true, error) : TN_OK;
}

tn_status tn_download(tn_device *device, void *host, const void *from, size_t bytes, tn_error *error) {
  return bytes ? device->backend.transfer(device, host, from, bytes, false, error) : TN_OK;
}

uint64_t tn_tiles_bytes(int64_t items, int64_t words) {
  return ((uint64_t)items + TN_ITEM_ALIGNMENT - 1) / TN_ITEM_ALIGNMENT * TN_ITEM_ALIGNMENT * (uint64_t)words * 8;
}

const tn_prebuilt *tn_find_prebuilt(const tn_device *device, const tn_kernel *kernel) {
  for (const tn_prebuilt *const *table = device->prebuilt; table && *table; table++)
    for (const tn_prebuilt *entry = *table; entry->run; entry++)
      if (!memcmp(entry->key, kernel->key.half, sizeof entry->key) && !strcmp(entry->target, device->target->name))
        return entry;
  return NULL;
}
