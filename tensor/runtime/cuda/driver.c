/* Opens an NVIDIA GPU through its driver, and manages its memory. All work goes on the caller's stream, in the card's
 * primary context, which is the one that PyTorch, JAX and the CUDA runtime use too. */
#include "tensor/runtime/cuda/gpu.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { OLDEST_DRIVER = 12000, STANDARD_ARCHITECTURE = 90 };

static tn_status check(const tn_gpu *gpu, const char *call, unsigned result, tn_error *error) {
  const char *cause = NULL;
  if (!result) return TN_OK;
  if (result == TN_CUDA_ERROR_OUT_OF_MEMORY)
    return tn_fail(error, TN_NO_MEMORY,
                   "the GPU ran out of memory in %s; use a smaller batch, or end other programs that use it", call);
  gpu->cuGetErrorString(result, &cause);
  return tn_fail(error, TN_UNAVAILABLE, "CUDA failed in %s: %s (error %u)", call, cause ? cause : "no cause given",
                 result);
}
#define CALL(call, ...) TN_TRY(check(gpu, #call, gpu->call(__VA_ARGS__), error))

tn_status tn_enter(const tn_device *device, tn_error *error) {
  const tn_gpu *gpu = device->gpu;
  if (!gpu->context)
    return tn_fail(error, TN_UNAVAILABLE, "%s only explains kernels; choose cuda or cuda:N to run them", device->name);
  return check(gpu, "cuCtxPushCurrent", gpu->cuCtxPushCurrent(gpu->context), error);
}

tn_status tn_leave(const tn_device *device, const char *call, unsigned result, tn_error *error) {
  CUcontext left;
  device->gpu->cuCtxPopCurrent(&left);
  return check(device->gpu, call, result, error);
}

/* ---- Memory ---- */

static tn_status synchronize(tn_device *device, tn_error *error) {
  return TN_DRIVE(device, error, cuStreamSynchronize, device->gpu->stream);
}

/* Queued kernels may still be using it. */
static void release(tn_device *device, void *memory) {
  synchronize(device, NULL);
  (void)TN_DRIVE(device, NULL, cuMemFree, (CUdeviceptr)memory);
}

static void *allocate(tn_device *device, size_t bytes, tn_error *error) {
  CUdeviceptr address = 0;
  size_t free_bytes = 0, total;
  tn_status status = TN_DRIVE(device, error, cuMemAlloc, &address, bytes);
  if (status == TN_NO_MEMORY && !TN_DRIVE(device, NULL, cuMemGetInfo, &free_bytes, &total))
    tn_describe(
        error, status,
        "cannot allocate %.6g MB on %s, which has %.6g MB free; use a smaller batch, or end other programs that use it",
        (double)bytes / 1e6, device->name, (double)free_bytes / 1e6);
  if (status) return NULL;
  void *memory = (void *)address; /* NOLINT(performance-no-int-to-ptr) */
  if (!TN_DRIVE(device, error, cuMemsetD8Async, address, 0, bytes, device->gpu->stream)) return memory;
  release(device, memory);
  return NULL;
}

/* An upload waits too, because the caller may change its memory afterwards, and that may be pinned. */
static tn_status transfer(tn_device *device, void *to, const void *from, size_t bytes, bool upward, tn_error *error) {
  CUstream stream = device->gpu->stream;
  if (upward) TN_TRY(TN_DRIVE(device, error, cuMemcpyHtoDAsync, (CUdeviceptr)to, from, bytes, stream));
  else TN_TRY(TN_DRIVE(device, error, cuMemcpyDtoHAsync, to, (CUdeviceptr)from, bytes, stream));
  return synchronize(device, error);
}

/* ---- Opening ---- */

static void close_gpu(tn_device *device) {
  tn_gpu *gpu = device->gpu;
  for (int i = 0; i < TN_MAX_ROUTINES; i++) device->backend.unload(device, &gpu->routines[i].loaded);
  if (gpu->context) gpu->cuDevicePrimaryCtxRelease(gpu->card);
  if (gpu->nvrtc) dlclose(gpu->nvrtc);
  if (gpu->driver) dlclose(gpu->driver);
  free(gpu);
}

/* The driver keeps threads of its own, so it is never unloaded. */
static tn_status open_driver(tn_gpu *gpu, tn_error *error) {
  void *library = gpu->driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NODELETE);
  const char *missing = NULL;
  if (!library)
    return tn_fail(error, TN_UNAVAILABLE,
                   "cuda needs NVIDIA's driver, which is not there (%s); install it, or choose cpu", dlerror());
  TN_DRIVER_CALLS(TN_FIND_CALL)
  if (gpu->cuDriverGetVersion) gpu->cuDriverGetVersion(&gpu->driver_version);
  if (missing || gpu->driver_version < OLDEST_DRIVER)
    return tn_fail(error, TN_UNAVAILABLE,
                   "NVIDIA's driver here supports CUDA %d.%d, and Simul needs 12.0; update it to release 525 or later",
                   gpu->driver_version / 1000, gpu->driver_version % 1000 / 10);
  unsigned result = gpu->cuInit(0);
  if (result == TN_CUDA_ERROR_NO_DEVICE)
    return tn_fail(error, TN_UNAVAILABLE,
                   "NVIDIA's driver finds no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES, or choose cpu");
  return check(gpu, "cuInit", result, error);
}

static tn_status open_card(tn_device *device, tn_error *error) {
  tn_gpu *gpu = device->gpu;
  int count = 0, major = 0, minor = 0;
  size_t free_bytes = 0, total;
  CALL(cuDeviceGetCount, &count);
  if (device->number >= count)
    return tn_fail(error, TN_INVALID,
                   "there is no cuda:%d, as the driver finds %d GPU%s; choose from cuda:0 to cuda:%d", device->number,
                   count, count == 1 ? "" : "s", count - 1);
  CALL(cuDeviceGet, &gpu->card, device->number);
  CALL(cuDeviceGetAttribute, &major, TN_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu->card);
  CALL(cuDeviceGetAttribute, &minor, TN_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu->card);
  CALL(cuDeviceGetAttribute, &device->threads, TN_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu->card);
  CALL(cuDevicePrimaryCtxRetain, &gpu->context, gpu->card);
  gpu->architecture = 10 * major + minor;
  snprintf(device->name, sizeof device->name, "cuda:%d", device->number);
  TN_TRY(TN_DRIVE(device, error, cuMemGetInfo, &free_bytes, &total));
  device->capacity = free_bytes;
  return TN_OK;
}

/* Whether `text` is `prefix` and then a number of a few digits. */
static bool is_numbered(const char *text, const char *prefix, int *number) {
  if (strncasecmp(text, prefix, strlen(prefix)) != 0) return false;
  text += strlen(prefix);
  if (!*text || strlen(text) > 6 || text[strspn(text, "0123456789")]) return false;
  *number = (int)strtol(text, NULL, 10);
  return true;
}

tn_status tn_open_cuda(tn_device *device, const tn_device_options *options, tn_error *error) {
  const char *name = options->name;
  int architecture = STANDARD_ARCHITECTURE;
  bool any = !strcasecmp(name, "cuda"), cardless = is_numbered(name, "cuda:sm_", &architecture);
  if (!any && !cardless && !is_numbered(name, "cuda:", &device->number))
    return tn_fail(error, TN_INVALID, "there is no device '%s'; choose cuda, or one GPU such as cuda:0", name);
  tn_gpu *gpu = device->gpu = calloc(1, sizeof *gpu);
  if (!gpu) return tn_fail(error, TN_NO_MEMORY, "out of memory while opening a device");
  device->target = &tn_cuda_target;
  device->backend = (tn_backend){
      .allocate = allocate, .release = release, .transfer = transfer, .synchronize = synchronize, .close = close_gpu};
  tn_use_gpu_kernels(&device->backend);
  gpu->stream = options->stream;
  tn_status status = cardless ? TN_OK : open_driver(gpu, error);
  if (cardless || (status && any && options->only_to_explain)) {
    gpu->architecture = architecture;
    gpu->driver_version = INT_MAX;
    device->capacity = UINT64_MAX;
    snprintf(device->name, sizeof device->name, "cuda:sm_%d", architecture);
  } else {
    TN_TRY(status ? status : open_card(device, error));
  }
  return tn_open_nvrtc(gpu, error);
}
