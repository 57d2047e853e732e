/* A program: a schedule whose kernels are loaded on a device, and the checks on what each run is given. */
#include "tensor/runtime/device.h"

#include <stdlib.h>
#include <string.h>

static const int64_t max_batch = (int64_t)1 << 40;

/* What is kept of an INPUT or OUTPUT. */
typedef struct port {
  int number;
  bool required, any_length, formatted, bytes_only;
} port;

struct tn_program {
  tn_arena arena;
  tn_device *device;
  const tn_graph *graph; /* while compiling */
  tn_schedule *schedule;
  tn_loaded *kernels;
  port ports[TN_MAX_PORTS];
  int port_count, argument_count;
  void *temporaries[TN_MAX_PORTS];
  int64_t temporary_items;
};

size_t tn_format_bytes(int format, int64_t cells) {
  format &= ~TN_CHANNELS_LAST;
  if (format == TN_AS_BITS) return (size_t)(cells + 63) / 64 * 8;
  return (size_t)cells * (format == TN_AS_BYTES ? 1 : format == TN_AS_F32 ? 4 : 2);
}

/* The interpreter takes the graph whole, so that it is a check on the schedule too. */
static void plan(void *context) {
  tn_program *program = context;
  tn_graph *needed = tn_canonical(&program->arena, program->graph);
  if (program->device->target) {
    program->schedule = tn_make_schedule(&program->arena, program->graph);
  } else {
    program->schedule = TN_NEW(&program->arena, tn_schedule, 1);
    program->schedule->kernels[program->schedule->kernel_count++].graph = needed;
  }
  program->kernels = TN_NEW(&program->arena, tn_loaded, program->schedule->kernel_count);
  for (const tn_node *node = needed->nodes + 1; node < needed->nodes + needed->count; node++)
    if (tn_names_port(node) && tn_port_of(node) >= program->argument_count)
      program->argument_count = tn_port_of(node) + 1;
  for (int number = 0; number < TN_MAX_PORTS; number++) {
    if (!needed->ports[number]) continue;
    const tn_node *node = &needed->nodes[needed->ports[number]];
    tn_layout layout = tn_layout_of(node);
    bool read = node->op == TN_OP_INPUT || tn_is_update(node);
    program->ports[program->port_count++] =
        (port){number, read && (layout == TN_TILES || layout == TN_SHARED), tn_has_any_length(node->shape),
               !read && layout == TN_ROWS && node->type == TN_BOOL, !node->shape.rank || tn_is_large(node)};
  }
}

static tn_status load(tn_program *program, tn_error *error) {
  TN_TRY(tn_graph_status(program->graph, error));
  TN_TRY(tn_arena_attempt(&program->arena, plan, program, error));
  for (int i = 0; i < program->schedule->kernel_count; i++) {
    program->kernels[i].kernel = &program->schedule->kernels[i];
    if (program->device->backend.load)
      TN_TRY(program->device->backend.load(program->device, &program->kernels[i], error));
  }
  return TN_OK;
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

static void release_temporaries(tn_program *program) {
  for (int i = 0; i < TN_MAX_PORTS; i++) tn_release(program->device, program->temporaries[i]);
  memset(program->temporaries, 0, sizeof program->temporaries);
  program->temporary_items = 0;
}

void tn_program_free(tn_program *program) {
  if (!program) return;
  for (int i = 0; program->kernels && program->device->backend.unload && i < program->schedule->kernel_count; i++)
    program->device->backend.unload(program->device, &program->kernels[i]);
  release_temporaries(program);
  tn_arena_free(&program->arena);
  free(program);
}

uint64_t tn_program_peak_bytes(const tn_program *program, int64_t batch) {
  uint64_t item = 0, all;
  for (int i = 0; i < program->schedule->temporary_count; i++) item += program->schedule->temporaries[i].item_bytes;
  return __builtin_mul_overflow(item, (uint64_t)batch, &all) ? UINT64_MAX : all;
}

/* Temporaries are kept between runs, since fresh pages cost more than most kernels. */
static tn_status reserve_temporaries(tn_program *program, int64_t batch, tn_error *error) {
  if (batch <= program->temporary_items) return TN_OK;
  uint64_t capacity = program->device->capacity;
  if (tn_program_peak_bytes(program, batch) > capacity)
    return tn_fail(error, TN_NO_MEMORY, "the temporaries of a batch of %lld do not fit; a batch of %llu would",
                   (long long)batch, (unsigned long long)(capacity / tn_program_peak_bytes(program, 1)));
  release_temporaries(program);
  for (int i = 0; i < program->schedule->temporary_count; i++) {
    program->temporaries[i] =
        tn_allocate(program->device, program->schedule->temporaries[i].item_bytes * (uint64_t)batch, error);
    if (!program->temporaries[i]) return TN_NO_MEMORY;
  }
  program->temporary_items = batch;
  return TN_OK;
}

static tn_status check_arguments(const tn_program *program, const tn_argument *arguments, tn_error *error) {
  const tn_argument *length = NULL;
  for (const port *p = program->ports; p < program->ports + program->port_count; p++) {
    const tn_argument *given = &arguments[p->number];
    if (p->required && !given->data && !(p->any_length && !given->value))
      return tn_fail(error, TN_INVALID, "port %d needs memory", p->number);
    if (p->any_length && (given->value > INT32_MAX || (length && length->value != given->value)))
      return tn_fail(error, TN_INVALID, "port %d has the length %llu; all TN_ANY inputs need one length, of at most %d",
                     p->number, (unsigned long long)given->value, INT32_MAX);
    if (p->any_length) length = given;
    if (p->formatted && given->data && (given->value & ~(uint64_t)TN_CHANNELS_LAST) > TN_AS_BITS)
      return tn_fail(error, TN_INVALID, "port %d: %llu is not a tn_format", p->number,
                     (unsigned long long)given->value);
    if (p->formatted && given->data && p->bytes_only && given->value != TN_AS_BYTES)
      return tn_fail(error, TN_INVALID, "port %d: one bool, or over %d, can only be written as bytes", p->number,
                     TN_UNROLLED_BOOLS);
  }
  return TN_OK;
}

tn_status tn_run(tn_program *program, int64_t batch, const tn_argument *arguments, tn_error *error) {
  const tn_schedule *schedule = program->schedule;
  tn_argument extended[TN_MAX_PORTS];
  if (batch < 0 || batch > max_batch) return tn_fail(error, TN_INVALID, "cannot run a batch of %lld", (long long)batch);
  if (!batch) return TN_OK;
  TN_TRY(check_arguments(program, arguments, error));
  if (schedule->temporary_count) {
    TN_TRY(reserve_temporaries(program, batch, error));
    memset(extended, 0, sizeof extended);
    memcpy(extended, arguments, (size_t)program->argument_count * sizeof *arguments);
    for (int i = 0; i < schedule->temporary_count; i++)
      extended[schedule->temporaries[i].port] = (tn_argument){program->temporaries[i], 0};
    arguments = extended;
  }
  for (int i = 0; i < schedule->kernel_count; i++)
    TN_TRY(program->device->backend.launch(program->device, &program->kernels[i], batch, arguments, error));
  return TN_OK;
}
