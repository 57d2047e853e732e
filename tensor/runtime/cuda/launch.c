/* Loads and launches kernels on a GPU. A launch only queues work on the stream. */
#include "tensor/runtime/cuda/gpu.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_THREADS = 128 }; /* as in prelude/cuda.h */

static tn_status load_source(tn_device *device, const char *source, tn_loaded *loaded, tn_error *error) {
  tn_bytes cubin;
  CUmodule module = NULL;
  CUfunction function = NULL;
  TN_TRY(tn_compile_cubin(device->gpu, source, &cubin, error));
  tn_status status = TN_DRIVE(device, error, cuModuleLoadData, &module, cubin.data + sizeof(tn_cubin_facts));
  free(cubin.data);
  if (status) return status;
  loaded->module = module;
  status = TN_DRIVE(device, error, cuModuleGetFunction, &function, module, TN_KERNEL_NAME);
  loaded->function = function;
  return status;
}

static tn_status load(tn_device *device, tn_loaded *kernels, int count, tn_error *error) {
  tn_status status = TN_OK;
  for (tn_loaded *loaded = kernels; !status && loaded < kernels + count; loaded++) {
    char *source = NULL;
    status = tn_kernel_source(device, loaded, &source, error);
    if (!status) status = load_source(device, source, loaded, error);
    free(source);
  }
  return status;
}

static void unload(tn_device *device, tn_loaded *loaded) {
  if (!loaded->module) return;
  tn_synchronize(device, NULL);
  (void)TN_DRIVE(device, NULL, cuModuleUnload, loaded->module);
}

static tn_status measure(const tn_device *device, const tn_kernel *kernel, tn_report *report, tn_error *error) {
  char *source = NULL;
  tn_bytes cubin = {};
  tn_cubin_facts facts = {};
  tn_status status = tn_kernel_source(device, &(tn_loaded){kernel}, &source, error);
  if (!status) status = tn_compile_cubin(device->gpu, source, &cubin, error);
  if (!status) memcpy(&facts, cubin.data, sizeof facts);
  free(source);
  free(cubin.data);
  if (facts.registers > report->registers) report->registers = facts.registers;
  if (facts.stack_bytes > report->stack_bytes) report->stack_bytes = facts.stack_bytes;
  if (facts.shared_bytes > report->shared_bytes) report->shared_bytes = facts.shared_bytes;
  report->spilled_bytes += facts.spilled_bytes;
  return status;
}

/* The driver copies as many of the arguments as the kernel declares, which are those up to its last port. */
static tn_status queue(tn_device *device, const tn_loaded *loaded, uint64_t threads, uint64_t end,
                       const tn_argument *arguments, tn_error *error) {
  uint64_t blocks = (threads + BLOCK_THREADS - 1) / BLOCK_THREADS;
  void *parameters[] = {(void *)arguments, &end};
  if (blocks > INT32_MAX)
    return tn_fail(error, TN_INVALID, "a batch of %llu is too large for one launch on a GPU", (unsigned long long)end);
  return TN_DRIVE(device, error, cuLaunchKernel, loaded->function, (unsigned)blocks, 1, 1, BLOCK_THREADS, 1, 1, 0,
                  device->gpu->stream, parameters, NULL);
}

static tn_status launch(tn_device *device, const tn_loaded *loaded, tn_lengths lengths, const tn_argument *arguments,
                        tn_error *error) {
  uint64_t units = tn_units_of(loaded->kernel, lengths);
  return queue(device, loaded, units * (uint64_t)loaded->lanes, units, arguments, error);
}

static tn_status run_routine(tn_device *device, const tn_routine *routine, const void *job, uint64_t items,
                             tn_error *error) {
  tn_gpu_routine *known = device->gpu->routines, *end = known + TN_MAX_ROUTINES;
  while (known < end && known->routine && known->routine != routine) known++;
  if (known == end || routine->job_bytes >= TN_MAX_JOB_BYTES)
    return tn_fail(error, TN_INVALID, "the routine %s is one too many, or its job is too large", routine->name);
  if (!known->routine) {
    char *source = NULL;
    tn_status status = tn_routine_source(device, routine, &source, error);
    if (!status) status = load_source(device, source, &known->loaded, error);
    free(source);
    if (status) return status;
    known->routine = routine;
  }
  tn_argument arguments[TN_MAX_JOB_BYTES / sizeof(tn_argument)] = {};
  return queue(device, &known->loaded, items, items, memcpy(arguments, job, routine->job_bytes), error);
}

void tn_use_gpu_kernels(tn_backend *backend) {
  backend->load = load;
  backend->unload = unload;
  backend->measure = measure;
  backend->launch = launch;
  backend->run_routine = run_routine;
}
