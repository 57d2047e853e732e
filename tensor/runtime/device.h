/* The seam between programs and machines. A new kind of device is one tn_backend. */
#ifndef TENSOR_RUNTIME_DEVICE_H
#define TENSOR_RUNTIME_DEVICE_H

#include "tensor/emit/emit.h"
#include "tensor/runtime/routine.h"

#include <simul/costs.h>

#define TN_KERNEL_NAME "kernel"

enum { TN_LANE_WIDTHS = 2 };

/* A kernel made ready to launch. */
typedef struct tn_loaded {
  const tn_kernel *kernel;
  void (*run)(const void *arguments, uint64_t first, uint64_t end);
  void *module, *function; /* the function is a GPU's */
  uint64_t cost;
  int lanes, lane_bits;
  bool uneven; /* items differ in how long they take */
} tn_loaded;

typedef struct tn_backend {
  tn_status (*load)(tn_device *device, tn_loaded *kernels, int count, tn_error *error);
  void (*unload)(tn_device *device, tn_loaded *loaded);
  tn_status (*launch)(tn_device *device, const tn_loaded *loaded, tn_lengths lengths, const tn_argument *arguments,
                      tn_error *error);
  void *(*allocate)(tn_device *device, size_t bytes, tn_error *error);
  void (*release)(tn_device *device, void *memory);
  tn_status (*transfer)(tn_device *device, void *to, const void *from, size_t bytes, bool upward, tn_error *error);
  /* These may be NULL. */
  tn_status (*run_routine)(tn_device *device, const tn_routine *routine, const void *job, uint64_t items,
                           tn_error *error);
  tn_status (*synchronize)(tn_device *device, tn_error *error);
  tn_status (*measure)(const tn_device *device, const tn_kernel *kernel, tn_report *report, tn_error *error);
  void (*close)(tn_device *device);
} tn_backend;

struct tn_device {
  tn_backend backend;
  char name[32];
  const tn_target *target; /* NULL for the interpreter */
  const tn_prebuilt *const *prebuilt;
  struct tn_gpu *gpu;
  int number; /* of a GPU */
  int threads;
  uint64_t capacity;
  tn_rates rates; /* once they have been measured */
};

const tn_prebuilt *tn_find_prebuilt(const tn_device *device, const tn_kernel *kernel);
/* Lowers and prints a kernel for the device, and notes its cost. The caller frees the source. */
tn_status tn_kernel_source(const tn_device *device, tn_loaded *loaded, char **source, tn_error *error);

/* The same for those of several that have nothing to run yet, as one source, maybe empty, for each width of lane. Their
 * names end with their place in the list. A C compiler takes longer over its own headers than over most kernels. */
tn_status tn_joint_sources(const tn_device *device, tn_loaded *kernels, int count, char *sources[TN_LANE_WIDTHS],
                           tn_error *error);
/* The same for a GPU's kernel that calls a routine. */
tn_status tn_routine_source(const tn_device *device, const tn_routine *routine, char **source, tn_error *error);

/* Each completes a device whose options are filled in. */
tn_status tn_open_cpu(tn_device *device, const char *name, tn_error *error);
tn_status tn_open_cuda(tn_device *device, const tn_device_options *options, tn_error *error);
void tn_use_host_memory(tn_device *device);

/* Compiles C to a shared object through the cache, and opens it (compile.c). */
tn_status tn_load_source(const char *source, const char *flags, void **module, tn_error *error);

#endif
