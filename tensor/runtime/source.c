/* Lowers and prints kernels into memory, for a backend to compile. */
#include "tensor/runtime/device.h"

#include <stdlib.h>

typedef struct printing {
  tn_arena arena;
  const tn_target *target;
  tn_loaded *kernels;
  int count;
  const tn_routine *routine;
  FILE *files[TN_LANE_WIDTHS];
} printing;

static void print_kernel(printing *p, tn_loaded *loaded, const char *name, bool by_width) {
  const tn_code *code = tn_lower_kernel(&p->arena, loaded->kernel, p->target, (tn_lengths){});
  FILE *file = p->files[by_width && code->lane_bits == 64];
  loaded->cost = tn_code_cost(code);
  loaded->lanes = code->lanes;
  loaded->lane_bits = code->lane_bits;
  if (!ftell(file)) tn_emit_prelude(file, p->target, tn_frame_of(code));
  tn_emit_kernel(file, code, name);
}

static void print_one(void *context) {
  printing *p = context;
  print_kernel(p, p->kernels, TN_KERNEL_NAME, false);
}

static void print_all(void *context) {
  printing *p = context;
  for (int i = 0; i < p->count; i++) {
    char name[32];
    snprintf(name, sizeof name, TN_KERNEL_NAME "%d", i);
    if (!p->kernels[i].run) print_kernel(p, &p->kernels[i], name, true);
  }
}

/* The job takes the place of the ports' arguments. */
static void print_routine(void *context) {
  printing *p = context;
  const tn_routine *routine = p->routine;
  tn_emit_prelude(p->files[0], p->target, (tn_frame){64, 1, (int)(routine->job_bytes / sizeof(tn_argument)) + 1});
  for (size_t i = 0; i < sizeof routine->texts / sizeof *routine->texts && routine->texts[i]; i++)
    fputs(routine->texts[i], p->files[0]);
  fprintf(p->files[0],
          "#define ROUTINE\nKERNEL(" TN_KERNEL_NAME ") {\n  %s job;\n  memcpy(&job, &arguments, sizeof job);\n"
          "  if (THREAD < end) %s(&job, THREAD);\n}\n",
          routine->job_type, routine->name);
}

static tn_status print(printing p, void (*work)(void *), char **sources, int count, tn_error *error) {
  size_t sizes[TN_LANE_WIDTHS];
  bool whole = true;
  for (int i = 0; i < count; i++) whole &= (p.files[i] = open_memstream(&sources[i], &sizes[i])) != NULL;
  tn_status status = whole ? tn_arena_attempt(&p.arena, work, &p, error) : TN_OK;
  tn_arena_free(&p.arena);
  for (int i = 0; i < count; i++)
    if (p.files[i]) whole &= !ferror(p.files[i]), whole &= !fclose(p.files[i]);
  return status || whole ? status : tn_fail(error, TN_NO_MEMORY, "out of memory while writing a kernel");
}

tn_status tn_kernel_source(const tn_device *device, tn_loaded *loaded, char **source, tn_error *error) {
  return print((printing){.target = device->target, .kernels = loaded}, print_one, source, 1, error);
}

tn_status tn_joint_sources(const tn_device *device, tn_loaded *kernels, int count, char *sources[TN_LANE_WIDTHS],
                           tn_error *error) {
  return print((printing){.target = device->target, .kernels = kernels, .count = count}, print_all, sources,
               TN_LANE_WIDTHS, error);
}

tn_status tn_routine_source(const tn_device *device, const tn_routine *routine, char **source, tn_error *error) {
  return print((printing){.target = device->target, .routine = routine}, print_routine, source, 1, error);
}
