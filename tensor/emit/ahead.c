/* Writes the kernels of some graphs for a build to compile. */
#include "tensor/emit/emit.h"

#include <inttypes.h>
#include <string.h>

typedef struct job {
  tn_arena arena;
  const tn_target *target;
  const tn_graph *const *graphs;
  int count, lane_bits;
  const char *table;
  FILE *file;
} job;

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
    const tn_schedule *schedule = tn_make_schedule(&j->arena, j->graphs[i], &j->target->machine);
    for (const tn_kernel *kernel = schedule->kernels; kernel < schedule->kernels + schedule->kernel_count; kernel++) {
      bool repeated = false;
      for (int earlier = 0; earlier < count; earlier++)
        repeated |= !memcmp(&entries[earlier].key, &kernel->key, sizeof kernel->key);
      if (repeated) continue;
      const tn_code *code = tn_lower_kernel(&j->arena, kernel, j->target, (tn_lengths){});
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
  for (int i = 0; i < count; i++) TN_TRY(tn_graph_status(graphs[i], error));
  tn_status status = tn_arena_attempt(&j.arena, write_kernels, &j, error);
  tn_arena_free(&j.arena);
  return status;
}
