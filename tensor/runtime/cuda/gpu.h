/* What the files of the CUDA backend share. */
#ifndef TENSOR_RUNTIME_CUDA_GPU_H
#define TENSOR_RUNTIME_CUDA_GPU_H

#include "tensor/runtime/cache.h"
#include "tensor/runtime/cuda/api.h"
#include "tensor/runtime/device.h"

enum { TN_MAX_ROUTINES = 48 };

typedef struct tn_gpu_routine {
  const tn_routine *routine;
  tn_loaded loaded;
} tn_gpu_routine;

typedef struct tn_gpu {
#define X(name, suffix, parameters) unsigned(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
  TN_DRIVER_CALLS(X)
  TN_NVRTC_CALLS(X)
#undef X
  void *driver, *nvrtc;
  int driver_version, nvrtc_version; /* each 1000 * major + 10 * minor */
  int architecture;                  /* 90 for sm_90 */
  CUdevice card;
  CUcontext context; /* NULL where there is no card, and kernels can only be explained */
  CUstream stream;
  tn_gpu_routine routines[TN_MAX_ROUTINES]; /* each loaded when first needed */
} tn_gpu;

/* Looks up the calls of a table in `library`, and sets `missing` to the name of one that is not there. */
#define TN_FIND_CALL(name, suffix, parameters) \
  if (!(*(void **)&gpu->name = dlsym(library, #name suffix))) missing = #name;

/* ---- driver.c ---- */

/* Makes a driver call with the card's primary context current, and leaves the thread's own context as it was. */
#define TN_DRIVE(device, error, call, ...) \
  (tn_enter(device, error) ? TN_UNAVAILABLE : tn_leave(device, #call, (device)->gpu->call(__VA_ARGS__), error))
tn_status tn_enter(const tn_device *device, tn_error *error);
tn_status tn_leave(const tn_device *device, const char *call, unsigned result, tn_error *error);

/* ---- nvrtc.c ---- */

/* What starts a compiled kernel, before its CUBIN. */
typedef struct tn_cubin_facts {
  alignas(16) int registers;
  int spilled_bytes, stack_bytes, shared_bytes;
} tn_cubin_facts;

tn_status tn_open_nvrtc(tn_gpu *gpu, tn_error *error);
/* Through the cache. The caller frees the bytes. */
tn_status tn_compile_cubin(const tn_gpu *gpu, const char *source, tn_bytes *cubin, tn_error *error);

/* ---- launch.c ---- */

void tn_use_gpu_kernels(tn_backend *backend);

#endif
