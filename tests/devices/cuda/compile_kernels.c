/* Compiles every kernel of one shipped game, or of all, with NVRTC, and some random graphs, and prints what each
 * needs. It also compiles the routines.
 *
 *   compile-kernels cuda:sm_90 [GAME]
 *
 * It fails if a kernel spills registers that docs/cuda.md does not list, and exits with 77 if there is no NVRTC. */
#include "games/registry.h"
#include "tensor/runtime/cuda/gpu.h"
#include "tests/devices/random_graph.h"

#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77, GRAPHS = 4 };

static bool compiles(tn_device *device, tn_graph *graph, const char *name, const char *part, bool may_spill) {
  tn_error error;
  tn_report report;
  tn_status status = tn_explain(device, graph, NULL, &report, &error);
  tn_graph_free(graph);
  if (status) printf("%s %s: %s\n", name, part, error.message);
  else printf("%s %s: %d registers, %d bytes spilled\n", name, part, report.registers, report.spilled_bytes);
  return !status && report.registers && (may_spill || !report.spilled_bytes);
}

#define TEXT(name) tn_text_##name##_routines
extern const char TEXT(tiles)[], TEXT(log)[], TEXT(mix)[], TEXT(replay)[], TEXT(sample)[], TEXT(rows)[], TEXT(float)[],
    TEXT(tree)[], TEXT(rule)[], TEXT(search)[], TEXT(root)[];
#define LOADING {TEXT(tiles), TEXT(mix), TEXT(replay), TEXT(sample)}
#define SEARCHING {TEXT(mix), TEXT(float), TEXT(tree), TEXT(rule), TEXT(search), TEXT(root)}

/* Every file of routines is among these. */
static const tn_routine routines[] = {
    {"read_log", "log_job", .texts = {TEXT(tiles), TEXT(log)}},
    {"copy_flag", "flags_job", .texts = {TEXT(rows)}},
    {"go_on", "replay_job", .texts = LOADING},
    {"keep_words", "keep_job", .texts = LOADING},
    {"draw_policy", "draw_job", .texts = LOADING},
    {"plant", "root_job", .texts = SEARCHING},
    {"descend", "search_job", .texts = SEARCHING},
    {"settle", "search_job", .texts = SEARCHING},
    {"conclude", "root_job", .texts = SEARCHING},
};

static bool routine_compiles(tn_device *device, const tn_routine *routine) {
  tn_error error;
  char *source = NULL;
  tn_bytes cubin = {};
  tn_status status = tn_routine_source(device, routine, &source, &error);
  if (!status) status = tn_compile_cubin(device->gpu, source, &cubin, &error);
  if (status) printf("%s: %s\n", routine->name, error.message);
  free(source);
  free(cubin.data);
  return !status;
}

int main(int count, char **arguments) {
  tn_error error;
  tn_device *device = count >= 2 ? tn_device_open(&(tn_device_options){arguments[1]}, &error) : NULL;
  if (count < 2) return fputs("usage: compile-kernels DEVICE [GAME]\n", stderr), 2;
  if (!device) return puts(error.message), error.status == TN_UNAVAILABLE ? SKIPPED : 1;
  int failures = 0;
  for (size_t i = 0; i < sizeof routines / sizeof *routines; i++) failures += !routine_compiles(device, &routines[i]);
  for (int seed = 0; seed < GRAPHS; seed++)
    failures += !compiles(device, make_random_graph((uint64_t)seed, 20).graph, "random", "graph", true);
  for (int i = 0; sim_prebuilt_spec(i); i++) {
    if (count > 2 && strcmp(arguments[2], sim_prebuilt_spec(i)) != 0) continue;
    bool is_gardner = !strcmp(sim_prebuilt_spec(i), "gardner_chess");
    sim_game *game = sim_game_open(sim_prebuilt_spec(i), &error);
    bool may_spill = !strcmp(sim_prebuilt_spec(i), "chess") || !strcmp(sim_prebuilt_spec(i), "shogi");
    failures += !game;
    for (int kernel = 0; game && kernel < SIM_KERNELS; kernel++)
      failures += !compiles(device, sim_kernel_graph(game, kernel, true), sim_prebuilt_spec(i), sim_kernel_name(kernel),
                            may_spill || (is_gardner && !strcmp(sim_kernel_name(kernel), "turn")));
    sim_game_free(game);
  }
  tn_device_close(device);
  return failures > 0;
}
