/* Work that is no graph, because it chases pointers: a C function of one item, for the host and for a GPU alike.
 *
 * The function is `INLINE void NAME(const JOB *job, u64 item)`, in a file that is named *_routines.h and includes no
 * system header. The host compiles that file as usual, and the build also embeds its text, for NVRTC. */
#ifndef TENSOR_RUNTIME_ROUTINE_H
#define TENSOR_RUNTIME_ROUTINE_H

#include <simul/runtime.h>

typedef struct tn_routine {
  const char *name, *job_type;
  size_t job_bytes;
  void (*run)(const void *job, uint64_t first, uint64_t end);
  int64_t grain;        /* the items that are worth handing to a thread */
  const char *texts[6]; /* of its file, after those that it includes */
} tn_routine;

/* The baseline of x86-64 cannot even count bits. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define TN_FOR_EACH_PROCESSOR [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define TN_FOR_EACH_PROCESSOR
#endif

/* Defines NAME_routine. The last arguments are the embedded texts, such as tn_text_tiles_routines. */
#define TN_ROUTINE(name, job_type, grain, ...) TN_ROUTINE_MOSTLY(name, job_type, false, grain, __VA_ARGS__)

/* The same, compiled once more for the host where a condition on `job` holds, so that what that fixes is constant. */
#define TN_ROUTINE_MOSTLY(name, job_type, usual, grain, ...)                                      \
  TN_FOR_EACH_PROCESSOR static void name##_run(const void *given, uint64_t first, uint64_t end) { \
    const job_type job = *(const job_type *)given;                                                \
    if (usual) /* NOLINT(bugprone-branch-clone) */                                                \
      for (uint64_t item = first; item < end; item++) name(&job, item);                           \
    else                                                                                          \
      for (uint64_t item = first; item < end; item++) name(&job, item);                           \
  }                                                                                               \
  static const tn_routine name##_routine = {#name, #job_type, sizeof(job_type), name##_run, grain, {__VA_ARGS__}}

enum { TN_MAX_JOB_BYTES = 1024 };

/* The job is copied, and its pointers are memory on the device. Items must not depend on each other. */
tn_status tn_routine_run(tn_device *device, const tn_routine *routine, const void *job, int64_t items, tn_error *error);

/* Zeroes memory on the device, which is aligned to 4 bytes and a multiple of that. */
tn_status tn_clear(tn_device *device, void *memory, uint64_t bytes, tn_error *error);

/* The items whose words are interleaved in a TN_TILES buffer. */
int tn_tile_items(const tn_device *device);
bool tn_device_is_host(const tn_device *device);

#endif
