/* The CPU backend: chooses an instruction set, finds or compiles each kernel, and shares a batch among threads. */
#include "tensor/runtime/device.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
  LEAST_SHARE = 20000,   /* the instructions that make waking a thread worth while */
  LEAST_WORK = 1 << 18,  /* and the cells times the nodes */
  SHARES_IF_UNEVEN = 32, /* for each thread */
  MOST_BYTES_IF_UNEVEN = 40,
  LONG_LOOP = 1 << 20,
};

static bool runs_here(const tn_target *target) {
#if defined(__x86_64__)
#define HAS(feature) __builtin_cpu_supports(feature)
  bool avx2 = HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2");
  if (!strcmp(target->name, "cpu:avx512"))
    return avx2 && HAS("avx512f") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl") && HAS("avx512vbmi") &&
           HAS("avx512vbmi2") && HAS("avx512bitalg") && HAS("avx512vpopcntdq");
  return !strcmp(target->name, "cpu:sse2") || (avx2 && !strcmp(target->name, "cpu:avx2"));
#elif defined(__aarch64__)
  return !strcmp(target->name, "cpu:neon");
#else
#error "Simul runs on x86-64 and 64-bit Arm"
#endif
}

/* Dealing work out as threads come free moves items between their caches, so it pays only where little is written, or
 * where a loop may go on for very long. */
static bool is_uneven(const tn_kernel *kernel) {
  const tn_graph *graph = kernel->graph;
  bool loops = false;
  uint64_t written = 0;
  for (const tn_node *node = graph->nodes + 1; node < graph->nodes + graph->count; node++) {
    loops |= kernel->wide ? node->op == TN_OP_RAGGED || node->op == TN_OP_REDUCE : node->op == TN_OP_LOOP;
    if (node->op == TN_OP_HEAD && node->data[0] > LONG_LOOP) return true;
    if (!kernel->wide && node->op == TN_OP_OUTPUT && tn_layout_of(node) < TN_TOTAL) written += tn_item_bytes(node);
  }
  return (loops && written <= MOST_BYTES_IF_UNEVEN) || kernel->geometry.form == TN_BY_RUNS;
}

/* A wide kernel's work is judged by the largest tensor that it goes through, and the size of its graph. */
static uint64_t worthwhile_shares(const tn_loaded *loaded, tn_lengths lengths, uint64_t units) {
  const tn_graph *graph = loaded->kernel->graph;
  if (!loaded->kernel->wide) return units / (LEAST_SHARE / loaded->cost + 1);
  bool reads_all = loaded->uneven || tn_is_scalar_form(loaded->kernel->geometry.form);
  double most = 0;
  for (const tn_node *node = graph->nodes + 1; node < graph->nodes + graph->count; node++) {
    double cells = (double)tn_resolved_cells(lengths, node->shape) * (node->per_item ? (double)lengths.batch : 1);
    if (node->op != TN_OP_INPUT || reads_all) most = cells > most ? cells : most;
  }
  return (uint64_t)fmin(most * graph->count / LEAST_WORK, UINT32_MAX);
}

/* The first kernel in a module owns it. */
static tn_status load_source(tn_device *device, const char *source, int lane_bits, tn_loaded *kernels, int count,
                             tn_error *error) {
  void *module = NULL;
  for (int i = 0; i < count; i++) {
    if (kernels[i].lane_bits != lane_bits) continue;
    char name[32];
    snprintf(name, sizeof name, TN_KERNEL_NAME "%d", i);
    if (!module) {
      TN_TRY(tn_load_source(source, device->target->flags, &kernels[i].module, error));
      module = kernels[i].module;
    }
    *(void **)&kernels[i].run = dlsym(module, name);
    if (!kernels[i].run) return tn_fail(error, TN_UNAVAILABLE, "the C compiler's output holds no kernel");
  }
  return TN_OK;
}

static tn_status load(tn_device *device, tn_loaded *kernels, int count, tn_error *error) {
  for (tn_loaded *loaded = kernels; loaded < kernels + count; loaded++) {
    const tn_prebuilt *prebuilt = tn_find_prebuilt(device, loaded->kernel);
    loaded->uneven = is_uneven(loaded->kernel);
    if (!prebuilt) continue;
    loaded->run = prebuilt->run;
    loaded->cost = prebuilt->cost;
  }
  char *sources[TN_LANE_WIDTHS] = {};
  tn_status status = tn_joint_sources(device, kernels, count, sources, error);
  for (int i = 0; i < TN_LANE_WIDTHS; i++) {
    if (!status) status = load_source(device, sources[i], 32 << i, kernels, count, error);
    free(sources[i]);
  }
  return status;
}

static void unload(tn_device *device, tn_loaded *loaded) {
  (void)device;
  if (loaded->module) dlclose(loaded->module);
}

/* Even work is split once, so that each thread meets the same items, already in its cache, on every launch. */
static tn_status launch(tn_device *device, const tn_loaded *loaded, tn_lengths lengths, const tn_argument *arguments,
                        tn_error *error) {
  (void)error;
  uint64_t items = tn_units_of(loaded->kernel, lengths), grain = loaded->kernel->wide ? 1 : TN_ITEM_ALIGNMENT;
  uint64_t units = (items + grain - 1) / grain;
  uint64_t threads = (uint64_t)device->threads, shares = threads * (loaded->uneven ? SHARES_IF_UNEVEN : 1);
  uint64_t worthwhile = worthwhile_shares(loaded, lengths, items);
  if (shares > units) shares = units;
  if (shares > worthwhile) shares = worthwhile;
  if (threads == 1 || shares < 2) {
    loaded->run(arguments, 0, items);
    return TN_OK;
  }
#define RUN_SHARES                                      \
  for (uint64_t share = 0; share < shares; share++)     \
  loaded->run(arguments, units *share / shares * grain, \
              share + 1 < shares ? units * (share + 1) / shares * grain : items)
  if (shares > threads) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic)
    RUN_SHARES;
    return TN_OK;
  }
#pragma omp parallel for num_threads(device->threads) schedule(static)
  RUN_SHARES;
  return TN_OK;
}

tn_status tn_open_cpu(tn_device *device, const char *name, tn_error *error) {
  bool best = !strcasecmp(name, "cpu");
  const tn_target *target = tn_targets;
  while (target->name && !(best ? runs_here(target) : !strcasecmp(target->name, name))) target++;
  if (!target->name)
    return tn_fail(error, TN_INVALID, "there is no device '%s'; choose cpu, cpu:avx512, cpu:avx2, cpu:sse2 or cpu:neon",
                   name);
  if (!runs_here(target))
    return tn_fail(error, TN_UNAVAILABLE, "this processor cannot run %s; choose cpu for its best", name);
  tn_use_host_memory(device);
  device->target = target;
  device->backend.load = load;
  device->backend.unload = unload;
  device->backend.launch = launch;
  snprintf(device->name, sizeof device->name, "%s", target->name);
  return TN_OK;
}
