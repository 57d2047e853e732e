/* The part of ONNX Runtime's C API that Simul calls. It is declared here so that building needs none of it. The API is
 * a table of functions that only ever grows, and tests/agents/check_onnx_api.c holds these places to its header. */
#ifndef AGENTS_NETWORKS_ONNX_API_H
#define AGENTS_NETWORKS_ONNX_API_H

#include <stddef.h>
#include <stdint.h>

enum { SIM_ORT_VERSION = 17, SIM_ORT_LOG_FATAL = 4 };
enum { SIM_ORT_F32 = 1, SIM_ORT_U8 = 2, SIM_ORT_BOOL = 9, SIM_ORT_F16 = 10 };

/* X(place, name, result, parameters). A pointer that is returned is a status, which is NULL on success. */
#define SIM_ORT_CALLS(X)                                                                                   \
  X(2, GetErrorMessage, const char *, (void *))                                                            \
  X(3, CreateEnv, void *, (int, const char *, void **))                                                    \
  X(6, DisableTelemetryEvents, void *, (void *))                                                           \
  X(7, CreateSession, void *, (void *, const char *, void *, void **))                                     \
  X(9, Run, void *, (void *, void *, char **, void **, size_t, char **, size_t, void **))                  \
  X(10, CreateSessionOptions, void *, (void **))                                                           \
  X(24, SetIntraOpNumThreads, void *, (void *, int))                                                       \
  X(30, SessionGetInputCount, void *, (void *, size_t *))                                                  \
  X(31, SessionGetOutputCount, void *, (void *, size_t *))                                                 \
  X(33, SessionGetInputTypeInfo, void *, (void *, size_t, void **))                                        \
  X(36, SessionGetInputName, void *, (void *, size_t, void *, char **))                                    \
  X(37, SessionGetOutputName, void *, (void *, size_t, void *, char **))                                   \
  X(49, CreateTensorWithDataAsOrtValue, void *, (void *, void *, size_t, int64_t *, size_t, int, void **)) \
  X(51, GetTensorMutableData, void *, (void *, void **))                                                   \
  X(55, CastTypeInfoToTensorInfo, void *, (void *, void **))                                               \
  X(60, GetTensorElementType, void *, (void *, int *))                                                     \
  X(61, GetDimensionsCount, void *, (void *, size_t *))                                                    \
  X(62, GetDimensions, void *, (void *, int64_t *, size_t))                                                \
  X(64, GetTensorShapeElementCount, void *, (void *, size_t *))                                            \
  X(65, GetTensorTypeAndShape, void *, (void *, void **))                                                  \
  X(69, CreateCpuMemoryInfo, void *, (int, int, void **))                                                  \
  X(76, AllocatorFree, void *, (void *, void *))                                                           \
  X(78, GetAllocatorWithDefaultOptions, void *, (void **))                                                 \
  X(92, ReleaseEnv, void, (void *))                                                                        \
  X(93, ReleaseStatus, void, (void *))                                                                     \
  X(94, ReleaseMemoryInfo, void, (void *))                                                                 \
  X(95, ReleaseSession, void, (void *))                                                                    \
  X(96, ReleaseValue, void, (void *))                                                                      \
  X(98, ReleaseTypeInfo, void, (void *))                                                                   \
  X(99, ReleaseTensorTypeAndShapeInfo, void, (void *))                                                     \
  X(100, ReleaseSessionOptions, void, (void *))                                                            \
  X(130, AddSessionConfigEntry, void *, (void *, const char *, const char *))

#endif
