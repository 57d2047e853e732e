/* A program: a schedule whose kernels are loaded on a device, and the memory that passes between them. */
#include "tensor/interpret/evaluate.h"
#include "tensor/runtime/arguments.h"
#include "tensor/runtime/device.h"

#include <stdlib.h>
#include <string.h>

/* Kept between runs, since fresh pages cost more than most kernels. */
typedef struct reserve {
  char *memory;
  uint64_t bytes;
} reserve;

struct tn_program {
  tn_arena arena;
  tn_device *device;
  const tn_graph *graph; /* while compiling */
  tn_schedule *schedule;
  tn_loaded *loaded; /* kernels that are alike are loaded once */
  int loaded_count, *loaded_as;
  tn_signature signature;
  tn_layout_plan layout;
  reserve temporaries, zeros, verdicts;
  bool watches; /* some kernel does */
};

static void list_kernels(tn_program *program) {
  const tn_schedule *schedule = program->schedule;
  program->loaded = TN_NEW(&program->arena, tn_loaded, schedule->kernel_count);
  program->loaded_as = TN_NEW(&program->arena, int, schedule->kernel_count);
  for (int i = 0; i < schedule->kernel_count; i++) {
    const tn_kernel *kernel = &schedule->kernels[i];
    int *as = &program->loaded_as[i];
    program->watches |= kernel->watching != 0;
    while (*as < program->loaded_count &&
           memcmp(&program->loaded[*as].kernel->key, &kernel->key, sizeof kernel->key) != 0)
      ++*as;
    if (*as == program->loaded_count) program->loaded[program->loaded_count++].kernel = kernel;
  }
}

static void plan(void *context) {
  tn_program *program = context;
  const tn_target *target = program->device->target;
  program->schedule = tn_make_schedule(&program->arena, program->graph, target ? &target->machine : NULL);
  list_kernels(program);
  program->layout = tn_new_layout_plan(&program->arena, program->schedule);
  tn_find_signature(&program->arena, program->schedule->graph, &program->signature);
}

static tn_status load(tn_program *program, tn_error *error) {
  TN_TRY(tn_graph_status(program->graph, error));
  TN_TRY(tn_arena_attempt(&program->arena, plan, program, error));
  return program->loaded_count
             ? program->device->backend.load(program->device, program->loaded, program->loaded_count, error)
             : TN_OK;
}

tn_program *tn_compile(tn_device *device, const tn_graph *graph, tn_error *error) {
  tn_program *program = calloc(1, sizeof *program);
  if (!program) {
    tn_describe(error, TN_NO_MEMORY, "out of memory while compiling");
    return NULL;
  }
  program->device = device;
  program->graph = graph;
  if (load(program, error) == TN_OK) return program;
  tn_program_free(program);
  return NULL;
}

void tn_program_free(tn_program *program) {
  if (!program) return;
  for (int i = 0; i < program->loaded_count; i++) program->device->backend.unload(program->device, &program->loaded[i]);
  tn_release(program->device, program->temporaries.memory);
  tn_release(program->device, program->zeros.memory);
  tn_release(program->device, program->verdicts.memory);
  tn_arena_free(&program->arena);
  free(program);
}

uint64_t tn_program_bytes(const tn_program *program) {
  return program->temporaries.bytes + program->zeros.bytes + program->verdicts.bytes;
}

static tn_status grow(tn_program *program, reserve *kept, uint64_t bytes, tn_error *error) {
  if (bytes <= kept->bytes) return TN_OK;
  tn_release(program->device, kept->memory);
  kept->memory = tn_allocate(program->device, bytes, error);
  kept->bytes = kept->memory ? bytes : 0;
  return kept->memory ? TN_OK : TN_NO_MEMORY;
}

static uint64_t lay_out(tn_program *program, tn_lengths lengths, const tn_argument *arguments) {
  tn_lay_out(program->schedule, lengths, arguments, &program->layout);
  return program->layout.bytes + program->layout.zeros;
}

static tn_status reserve_memory(tn_program *program, tn_lengths lengths, const tn_argument *arguments,
                                tn_error *error) {
  uint64_t capacity = program->device->capacity, needed = lay_out(program, lengths, arguments);
  if (needed > capacity) {
    int64_t fits = 0;
    for (int64_t step = TN_MAX_BATCH; step; step /= 2)
      if (lay_out(program, (tn_lengths){lengths.any, fits + step}, arguments) <= capacity) fits += step;
    return tn_fail(
        error, TN_NO_MEMORY,
        "the temporaries of a batch of %lld need %.6g MB, but there are only %.6g MB; a batch of %lld would fit",
        (long long)lengths.batch, (double)needed / 1e6, (double)capacity / 1e6, (long long)fits);
  }
  TN_TRY(grow(program, &program->temporaries, program->layout.bytes, error));
  TN_TRY(grow(program, &program->zeros, program->layout.zeros, error));
  return grow(program, &program->verdicts, program->layout.verdicts, error);
}

static char *memory_of(const tn_program *program, int buffer, const tn_argument *arguments) {
  if (tn_verdict_at(program->schedule, buffer)) return program->verdicts.memory;
  if (buffer < TN_MAX_PORTS && arguments[buffer].data) return arguments[buffer].data;
  if (buffer < TN_MAX_PORTS && !program->schedule->buffers[buffer].is_output) return program->zeros.memory;
  return program->temporaries.memory ? program->temporaries.memory + program->layout.lodgings[buffer].offset : NULL;
}

static tn_argument bound_to(const tn_program *program, tn_binding binding, tn_lengths lengths,
                            const tn_argument *arguments) {
  tn_argument argument = binding.as_given ? arguments[binding.buffer] : (tn_argument){};
  char *memory =
      binding.as_given || binding.buffer == TN_NO_BUFFER ? NULL : memory_of(program, binding.buffer, arguments);
  if (memory) argument.data = memory + binding.offset;
  if (binding.length) argument.value = (uint64_t)tn_resolve(lengths, binding.length);
  return argument;
}

static tn_status hear_verdict(tn_program *program, int buffer, tn_error *error) {
  const tn_node *verdict = tn_verdict_at(program->schedule, buffer);
  int32_t entry;
  if (!verdict) return TN_OK;
  TN_TRY(tn_download(program->device, &entry, program->verdicts.memory, sizeof entry, error));
  return entry < 0 ? TN_OK : tn_report_fault(verdict, entry, error);
}

static tn_status launch(tn_program *program, int index, tn_lengths lengths, const tn_argument *arguments,
                        tn_error *error) {
  const tn_kernel *kernel = &program->schedule->kernels[index];
  tn_argument own[TN_MAX_PORTS];
  for (int port = 0; kernel->bindings && port < kernel->binding_count; port++)
    own[port] = bound_to(program, kernel->bindings[port], lengths, arguments);
  if (kernel->wide)
    own[TN_TARGET_PORT].value = tn_buffer_bytes(&program->schedule->buffers[kernel->target], lengths) > TN_CACHE_BYTES;
  if (kernel->watching) *(int32_t *)program->verdicts.memory = 0;
  if (tn_units_of(kernel, lengths))
    TN_TRY(program->device->backend.launch(program->device, &program->loaded[program->loaded_as[index]], lengths,
                                           kernel->bindings ? own : arguments, error));
  return hear_verdict(program, kernel->target, error);
}

/* Leaves out the checks that later kernels watch for, and says whether all went well. Kernels watch only on a CPU. */
static bool run_watched(tn_program *program, tn_lengths lengths, const tn_argument *arguments) {
  const tn_schedule *schedule = program->schedule;
  const int32_t *alarm = (const int32_t *)program->verdicts.memory;
  for (int i = 0; i < schedule->kernel_count; i++) {
    if (program->layout.runs[i] != TN_ALWAYS) continue;
    if (launch(program, i, lengths, arguments, NULL) || (schedule->kernels[i].watching && *alarm)) return false;
  }
  return true;
}

tn_status tn_run(tn_program *program, int64_t batch, const tn_argument *arguments, tn_error *error) {
  const tn_schedule *schedule = program->schedule;
  tn_lengths lengths = {.batch = batch};
  if (!batch && !program->signature.writes_shared) return TN_OK;
  TN_TRY(tn_check_arguments(&program->signature, arguments, &lengths, error));
  if (!program->device->target) return tn_interpret(schedule->graph, TN_CPU_TILE, lengths, arguments, error);
  if (schedule->kernel_count == 1 && !schedule->kernels->bindings) return launch(program, 0, lengths, arguments, error);
  TN_TRY(reserve_memory(program, lengths, arguments, error));
  if (program->watches && run_watched(program, lengths, arguments)) return TN_OK;
  for (int i = 0; i < schedule->kernel_count; i++)
    if (program->layout.runs[i]) TN_TRY(launch(program, i, lengths, arguments, error));
  return TN_OK;
}
