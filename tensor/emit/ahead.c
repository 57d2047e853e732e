/* Uses the compiler without running anything: to explain a graph, or to write its kernels for a build to compile. */
#include "tensor/emit/emit.h"
#include "tensor/runtime/device.h"

#include <inttypes.h>

typedef struct job {
  tn_arena arena;
  const tn_target *target;
  const tn_device *device;
  const tn_graph *const *graphs;
  int count, lane_bits;
  const char *table;
  FILE *file;
  tn_report *report;
} job;

static tn_status perform(job *j, void (*work)(void *), tn_error *error) {
  for (int i = 0; i < j->count; i++) TN_TRY(tn_graph_status(j->graphs[i], error));
  tn_status status = tn_arena_attempt(&j->arena, work, j, error);
  tn_arena_free(&j->arena);
  return status;
}

static void count_costs(tn_report *report, const tn_kernel *kernel, const tn_code *code) {
  for (const tn_instruction *x = code->at + 1; x < code->at + code->count; x++) {
    if (!x->live) continue;
    report->operations += tn_lane_ops[x->op].flags & TN_LANE_PURE || x->op >= TN_LANE_LOAD;
    report->loops += x->op == TN_LANE_LOOP;
    report->regions += x->op == TN_LANE_REGION;
  }
  for (const tn_node *node = kernel->graph->nodes + 1; node < kernel->graph->nodes + kernel->graph->count; node++) {
    if (node->op == TN_OP_INPUT && tn_differs_by_item(node)) report->bytes_read += tn_item_bytes(node);
    if (node->op == TN_OP_OUTPUT && tn_layout_of(node) < TN_TOTAL) report->bytes_written += tn_item_bytes(node);
  }
  report->array_copies += code->array_copies;
  report->lanes = code->lanes * code->copies;
}

static void explain(void *context) {
  job *j = context;
  const tn_schedule *schedule = tn_make_schedule(&j->arena, j->graphs[0]);
  *j->report = (tn_report){.kernels = schedule->kernel_count, .prebuilt = true};
  for (const tn_kernel *kernel = schedule->kernels; kernel < schedule->kernels + schedule->kernel_count; kernel++) {
    const tn_code *code = tn_lower_kernel(&j->arena, kernel, j->target);
    count_costs(j->report, kernel, code);
    j->report->prebuilt &= tn_find_prebuilt(j->device, kernel) != NULL;
    tn_error error;
    if (j->device->backend.measure && j->device->backend.measure(j->device, kernel, j->report, &error))
      tn_arena_escape(&j->arena, error.status, (tn_site){0}, "%s", error.message);
    if (!j->file) continue;
    tn_emit_prelude(j->file, j->target, tn_frame_of(code));
    tn_emit_kernel(j->file, code, TN_KERNEL_NAME);
  }
}

tn_status tn_explain(tn_device *device, const tn_graph *graph, tn_report *report, FILE *source, tn_error *error) {
  if (!device->target)
    return tn_fail(error, TN_INVALID, "the interpreter has no kernels to explain; choose another device");
  job j = {.target = device->target, .device = device, .graphs = &graph, .count = 1, .file = source, .report = report};
  return perform(&j, explain, error);
}

typedef struct entry {
  tn_digest key;
  uint64_t cost;
} entry;

static void write_kernels(void *context) {
  job *j = context;
  entry *entries = NULL;
  int count = 0;
  tn_emit_prelude(j->file, j->target, (tn_frame){j->lane_bits});
  for (int i = 0; i < j->count; i++) {
    const tn_schedule *schedule = tn_make_schedule(&j->arena, j->graphs[i]);
    for (const tn_kernel *kernel = schedule->kernels; kernel < schedule->kernels + schedule->kernel_count; kernel++) {
      const tn_code *code = tn_lower_kernel(&j->arena, kernel, j->target);
      if (code->lane_bits != j->lane_bits) continue;
      char name[32];
      snprintf(name, sizeof name, "kernel%d", count);
      fputs("\nstatic", j->file);
      tn_emit_kernel(j->file, code, name);
      entries = tn_arena_grow(&j->arena, entries, count, sizeof *entries);
      entries[count++] = (entry){kernel->key, tn_code_cost(code)};
    }
  }
  fprintf(j->file, "\n#include <simul/runtime.h>\n\nconst tn_prebuilt %s[] = {\n", j->table);
  for (int i = 0; i < count; i++)
    fprintf(j->file, "  {{0x%" PRIx64 ", 0x%" PRIx64 "}, \"%s\", kernel%d, %" PRIu64 "},\n", entries[i].key.half[0],
            entries[i].key.half[1], j->target->name, i, entries[i].cost);
  fputs("  {{0}},\n};\n", j->file);
}

tn_status tn_write_kernels(FILE *file, const char *target, int lane_bits, const char *table, tn_graph *const *graphs,
                           int count, tn_error *error) {
  job j = {.target = tn_find_target(target),
           .graphs = (const tn_graph *const *)graphs,
           .count = count,
           .lane_bits = lane_bits,
           .table = table,
           .file = file};
  if (!j.target) return tn_fail(error, TN_INVALID, "there is no target '%s'", target);
  return perform(&j, write_kernels, error);
}
