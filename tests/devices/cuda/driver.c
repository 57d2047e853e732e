/* The stand-in's libcuda.so.1, defined against CUDA's own header. A device address is a host address with a high bit
 * set, so that the host faults on one, and a kernel is refused any other. */
#include "tests/devices/cuda/stand_in.h"

#include <cuda.h>
#include <dlfcn.h>
#include <simul/runtime.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ALIGNMENT = 256, MULTIPROCESSORS = 2, FRESH = 0xcd, PARAMETER_BYTES = 4096 };
static const CUdeviceptr on_device = 0x5a3cULL << 48;

stand_in_state stand_in = {.version = 13000, .cards = 1, .memory = 1 << 30};

static struct CUctx_st {
  bool started;
} primary;
static thread_local int pushed;

#define REQUIRE(condition, failure) \
  if (!(condition)) return CUDA_ERROR_##failure
#define IN_CONTEXT REQUIRE(pushed &&stand_in.contexts, INVALID_CONTEXT)

/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
static bool is_on_device(CUdeviceptr address) { return address >> 48 == on_device >> 48; }
/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
static char *on_host(CUdeviceptr address) { return (char *)(address ^ on_device); }

static CUresult use(CUstream stream) {
  stand_in.streams += stream != stand_in.stream;
  stand_in.stream = stream;
  return CUDA_SUCCESS;
}

/* ---- Cards and contexts ---- */

CUresult cuDriverGetVersion(int *version) { return *version = stand_in.version, CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult result, const char **text) {
  return *text = "refused by the stand-in", CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  REQUIRE(!flags, INVALID_VALUE);
  REQUIRE(stand_in.cards, NO_DEVICE);
  primary.started = true;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  REQUIRE(primary.started, NOT_INITIALIZED);
  *count = stand_in.cards;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *card, int number) {
  REQUIRE(number >= 0 && number < stand_in.cards, INVALID_DEVICE);
  *card = number;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice card) {
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR   ? 7
           : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 5
           : attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT     ? MULTIPROCESSORS
                                                                       : 0;
  return *value ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice card) {
  *context = &primary;
  stand_in.contexts++;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice card) {
  REQUIRE(stand_in.contexts && !pushed, INVALID_CONTEXT);
  stand_in.contexts--;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  REQUIRE(context == &primary && !pushed, INVALID_CONTEXT);
  pushed++;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  IN_CONTEXT;
  *context = &primary;
  pushed--;
  return CUDA_SUCCESS;
}

/* ---- Memory. Each allocation follows its own size. ---- */

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total) {
  IN_CONTEXT;
  *free_bytes = (*total = stand_in.memory) - stand_in.allocated;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  void *block;
  IN_CONTEXT;
  REQUIRE(bytes, INVALID_VALUE);
  REQUIRE(--stand_in.failing_allocation && bytes <= stand_in.memory - stand_in.allocated, OUT_OF_MEMORY);
  REQUIRE(!posix_memalign(&block, ALIGNMENT, ALIGNMENT + bytes), OUT_OF_MEMORY);
  *(size_t *)memset(block, FRESH, ALIGNMENT + bytes) = bytes;
  stand_in.allocated += bytes;
  *address = ((CUdeviceptr)block + ALIGNMENT) | on_device;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  IN_CONTEXT;
  REQUIRE(is_on_device(address), INVALID_VALUE);
  void *block = on_host(address) - ALIGNMENT;
  stand_in.allocated -= *(size_t *)block;
  stand_in.waits++;
  free(block);
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  IN_CONTEXT;
  memset(on_host(to), value, bytes);
  return use(stream);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  IN_CONTEXT;
  memcpy(on_host(to), from, bytes);
  return use(stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  IN_CONTEXT;
  memcpy(to, on_host(from), bytes);
  return use(stream);
}

CUresult cuStreamSynchronize(CUstream stream) {
  IN_CONTEXT;
  stand_in.waits++;
  return use(stream);
}

/* ---- Kernels. An image is its size, and then a shared object. ---- */

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  char path[] = "/tmp/stand-in-XXXXXX";
  IN_CONTEXT;
  size_t size = *(const size_t *)image;
  int file = mkstemp(path);
  REQUIRE(file >= 0, OPERATING_SYSTEM);
  bool written = write(file, (const size_t *)image + 1, size) == (ssize_t)size;
  *module = !close(file) && written ? dlopen(path, RTLD_NOW) : NULL;
  unlink(path);
  REQUIRE(*module, INVALID_IMAGE);
  stand_in.modules++;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  IN_CONTEXT;
  REQUIRE(dlsym(module, name), NOT_FOUND);
  *function = dlsym(module, "stand_in_of_kernel");
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  IN_CONTEXT;
  dlclose(module);
  stand_in.modules--;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_rows, unsigned grid_layers,
                        unsigned threads, unsigned block_rows, unsigned block_layers, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra) {
  const stand_in_kernel *kernel = (const stand_in_kernel *)function;
  tn_argument arguments[TN_MAX_PORTS];
  IN_CONTEXT;
  REQUIRE(blocks && grid_rows * grid_layers * block_rows * block_layers == 1 && threads == kernel->block_threads &&
              !shared_bytes && !extra && kernel->argument_bytes + sizeof(uint64_t) <= PARAMETER_BYTES,
          INVALID_VALUE);
  memcpy(arguments, parameters[0], kernel->argument_bytes);
  for (size_t i = 0; i < kernel->argument_bytes / sizeof(CUdeviceptr); i += kernel->is_routine ? 1 : 2) {
    CUdeviceptr word;
    memcpy(&word, (CUdeviceptr *)arguments + i, sizeof word);
    REQUIRE(kernel->is_routine || !word || is_on_device(word), ILLEGAL_ADDRESS);
    if (is_on_device(word)) memcpy((CUdeviceptr *)arguments + i, &(char *){on_host(word)}, sizeof word);
  }
  stand_in.launches++;
  REQUIRE(stand_in_run_grid(kernel, blocks, arguments, *(const uint64_t *)parameters[1]), LAUNCH_TIMEOUT);
  return use(stream);
}
