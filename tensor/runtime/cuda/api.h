/* The part of CUDA that Simul calls. It is declared here so that building needs no toolkit, and is opened only when a
 * GPU is asked for. tests/devices/cuda/check_headers.c holds every line to CUDA's own headers. */
#ifndef TENSOR_RUNTIME_CUDA_API_H
#define TENSOR_RUNTIME_CUDA_API_H

#include <stddef.h>

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct _nvrtcProgram *nvrtcProgram; /* NOLINT(bugprone-reserved-identifier): NVRTC's own name */

/* X(name, the suffix of its symbol, parameters). Each returns a status, and an enumeration is an unsigned. */
#define TN_DRIVER_CALLS(X)                                                   \
  X(cuInit, "", (unsigned))                                                  \
  X(cuDriverGetVersion, "", (int *))                                         \
  X(cuGetErrorString, "", (unsigned, const char **))                         \
  X(cuDeviceGetCount, "", (int *))                                           \
  X(cuDeviceGet, "", (CUdevice *, int))                                      \
  X(cuDeviceGetAttribute, "", (int *, unsigned, CUdevice))                   \
  X(cuDevicePrimaryCtxRetain, "", (CUcontext *, CUdevice))                   \
  X(cuDevicePrimaryCtxRelease, "_v2", (CUdevice))                            \
  X(cuCtxPushCurrent, "_v2", (CUcontext))                                    \
  X(cuCtxPopCurrent, "_v2", (CUcontext *))                                   \
  X(cuMemGetInfo, "_v2", (size_t *, size_t *))                               \
  X(cuMemAlloc, "_v2", (CUdeviceptr *, size_t))                              \
  X(cuMemFree, "_v2", (CUdeviceptr))                                         \
  X(cuMemsetD8Async, "", (CUdeviceptr, unsigned char, size_t, CUstream))     \
  X(cuMemcpyHtoDAsync, "_v2", (CUdeviceptr, const void *, size_t, CUstream)) \
  X(cuMemcpyDtoHAsync, "_v2", (void *, CUdeviceptr, size_t, CUstream))       \
  X(cuStreamSynchronize, "", (CUstream))                                     \
  X(cuModuleLoadData, "", (CUmodule *, const void *))                        \
  X(cuModuleGetFunction, "", (CUfunction *, CUmodule, const char *))         \
  X(cuModuleUnload, "", (CUmodule))                                          \
  X(cuLaunchKernel, "",                                                      \
    (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream, void **, void **))

#define TN_NVRTC_CALLS(X)                                                                        \
  X(nvrtcVersion, "", (int *, int *))                                                            \
  X(nvrtcGetNumSupportedArchs, "", (int *))                                                      \
  X(nvrtcGetSupportedArchs, "", (int *))                                                         \
  X(nvrtcCreateProgram, "",                                                                      \
    (nvrtcProgram *, const char *, const char *, int, const char *const *, const char *const *)) \
  X(nvrtcCompileProgram, "", (nvrtcProgram, int, const char *const *))                           \
  X(nvrtcGetProgramLogSize, "", (nvrtcProgram, size_t *))                                        \
  X(nvrtcGetProgramLog, "", (nvrtcProgram, char *))                                              \
  X(nvrtcGetCUBINSize, "", (nvrtcProgram, size_t *))                                             \
  X(nvrtcGetCUBIN, "", (nvrtcProgram, char *))                                                   \
  X(nvrtcDestroyProgram, "", (nvrtcProgram *))

/* X(name, value); each is known here as TN_name. */
#define TN_CUDA_CONSTANTS(X)                          \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2)                      \
  X(CUDA_ERROR_NO_DEVICE, 100)                        \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)     \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)

enum {
#define X(name, value) TN_##name = (value),
  TN_CUDA_CONSTANTS(X)
#undef X
};

#endif
