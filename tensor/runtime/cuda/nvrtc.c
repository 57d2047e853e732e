/* Compiles CUDA source with NVRTC. It makes a CUBIN, not PTX, which a driver older than the compiler would refuse. */
#include "tensor/runtime/cuda/gpu.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { NEWEST = 13, OLDEST = 12, MOST_ARCHITECTURES = 64, FIRST_WITH_A_CACHE = 12090 };

static bool knows_architecture(const tn_gpu *gpu) {
  int count = 0, known[MOST_ARCHITECTURES];
  if (gpu->nvrtcGetNumSupportedArchs(&count) || count > MOST_ARCHITECTURES || gpu->nvrtcGetSupportedArchs(known))
    return false;
  while (count && known[count - 1] != gpu->architecture) count--;
  return count;
}

/* A CUBIN needs a driver of the compiler's major version, or a later one. */
tn_status tn_open_nvrtc(tn_gpu *gpu, tn_error *error) {
  int newest = gpu->driver_version / 1000 < NEWEST ? gpu->driver_version / 1000 : NEWEST;
  for (int major = newest, minor = 0; major >= OLDEST; major--) {
    char name[32];
    snprintf(name, sizeof name, "libnvrtc.so.%d", major);
    void *library = dlopen(name, RTLD_NOW | RTLD_NODELETE);
    const char *missing = NULL;
    if (!library) continue;
    TN_NVRTC_CALLS(TN_FIND_CALL)
    if (!missing && !gpu->nvrtcVersion(&(int){}, &minor)) gpu->nvrtc_version = 1000 * major + 10 * minor;
    if (!missing && knows_architecture(gpu)) {
      gpu->nvrtc = library;
      return TN_OK;
    }
    dlclose(library);
  }
  if (gpu->nvrtc_version)
    return tn_fail(error, TN_UNAVAILABLE,
                   "NVRTC %d.%d cannot compile for sm_%d; install a CUDA toolkit that supports that GPU",
                   gpu->nvrtc_version / 1000, gpu->nvrtc_version % 1000 / 10, gpu->architecture);
  return tn_fail(
      error, TN_UNAVAILABLE,
      "cuda needs NVRTC, and there is no %s; install the CUDA toolkit or `pip install nvidia-cuda-nvrtc-cu12`, "
      "and add the library's folder to LD_LIBRARY_PATH",
      newest > OLDEST ? "libnvrtc.so.13 or libnvrtc.so.12" : "libnvrtc.so.12, which this driver needs");
}

/* The number that stands before `words` in the assembler's log, or 0. */
static int number_before(const char *log, const char *words) {
  const char *end = strstr(log, words);
  while (end && end > log && end[-1] != ' ') end--;
  return end ? (int)strtol(end, NULL, 10) : 0;
}

static tn_status collect(const tn_gpu *gpu, nvrtcProgram program, bool compiled, tn_bytes *cubin, tn_error *error) {
  size_t log_size = 0, size = 0;
  gpu->nvrtcGetProgramLogSize(program, &log_size);
  char *log = calloc(log_size + 1, 1);
  if (log) gpu->nvrtcGetProgramLog(program, log);
  compiled = compiled && !gpu->nvrtcGetCUBINSize(program, &size) && size;
  *cubin = (tn_bytes){log && compiled ? malloc(sizeof(tn_cubin_facts) + size) : NULL, sizeof(tn_cubin_facts) + size};
  tn_status status = TN_OK;
  if (log && cubin->data) {
    tn_cubin_facts facts = {number_before(log, " registers"), number_before(log, " bytes spill stores"),
                            number_before(log, " bytes stack frame"), number_before(log, " bytes smem")};
    memcpy(cubin->data, &facts, sizeof facts);
    gpu->nvrtcGetCUBIN(program, cubin->data + sizeof facts);
  } else if (log && !compiled) {
    status = tn_fail(error, TN_UNAVAILABLE, "NVRTC failed to compile a kernel: %s", log);
  } else {
    status = tn_fail(error, TN_NO_MEMORY, "out of memory while compiling a kernel");
  }
  free(log);
  return status;
}

/* A fused multiply-add would round differently from the CPU. NVRTC's own cache would leave the log out. */
tn_status tn_compile_cubin(const tn_gpu *gpu, const char *source, tn_bytes *cubin, tn_error *error) {
  char architecture[48], path[PATH_MAX];
  snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d", gpu->architecture);
  const char *options[] = {architecture, "--fmad=false", "--ptxas-options=-v", "--disable-warnings", "--no-cache"};
  int count = (int)(sizeof options / sizeof *options) - (gpu->nvrtc_version < FIRST_WITH_A_CACHE);
  tn_digest key = tn_digest_add(tn_digest_add((tn_digest){}, &gpu->nvrtc_version, sizeof(int)), source, strlen(source));
  for (int i = 0; i < count; i++) key = tn_digest_add(key, options[i], strlen(options[i]));
  *cubin = tn_cache_read(key, path);
  if (cubin->data) return TN_OK;

  nvrtcProgram program;
  if (gpu->nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL))
    return tn_fail(error, TN_NO_MEMORY, "out of memory while compiling a kernel");
  tn_status status = collect(gpu, program, !gpu->nvrtcCompileProgram(program, count, options), cubin, error);
  gpu->nvrtcDestroyProgram(&program);
  if (!status) tn_cache_write(key, *cubin, path);
  return status;
}
