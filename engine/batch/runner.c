/* Opens a device for a game, and launches the game's kernels on it. */
#include "engine/batch/runner.h"

#include "tensor/runtime/routine.h"

#include <omp.h>
#include <string.h>

static tn_device *open_device(const sim_game *game, const sim_machine *machine, bool explaining, tn_error *error) {
  return tn_device_open(
      &(tn_device_options){machine->device, machine->threads, game->prebuilt, machine->stream, explaining}, error);
}

tn_status sim_runner_clear_faults(sim_runner *runner, tn_error *error) {
  uint64_t clear[SIM_FAULTS + 1];
  return tn_upload(runner->device, runner->faults, memset(clear, 0xff, sizeof clear), sizeof clear, error);
}

void sim_runner_judge(sim_runner *runner, bool adjudicate, bool lenient) {
  runner->standing[SIM_PORT_ADJUDICATE].value = adjudicate;
  runner->standing[SIM_PORT_LENIENT].value = lenient;
  runner->standing[SIM_PORT_MAX_PLIES].value =
      (uint64_t)(adjudicate ? runner->game->facts.info.max_plies : SIM_MAX_PLIES);
}

tn_status sim_runner_open(sim_runner *runner, const sim_game *game, const sim_machine *machine, bool adjudicate,
                          tn_error *error) {
  tn_error cause;
  *runner = (sim_runner){game, open_device(game, machine, false, &cause)};
  if (runner->device) runner->faults = tn_allocate(runner->device, (SIM_FAULTS + 1) * sizeof(uint64_t), &cause);
  if (!runner->faults) return tn_fail(error, cause.status, "%s", cause.message);
  runner->memory = tn_device_capacity(runner->device);
  if (machine->memory && machine->memory < runner->memory) runner->memory = machine->memory;
  runner->standing[SIM_PORT_FAULTS].data = runner->faults;
  runner->standing[SIM_PORT_LATCH].data = runner->faults + SIM_FAULTS;
  sim_runner_judge(runner, adjudicate, false);
  for (int i = 0; i < SIM_MAX_FIELDS; i++)
    memcpy(&runner->standing[SIM_PORT_INITIAL + i].value, &game->facts.initial[i], sizeof(float));
  return sim_runner_clear_faults(runner, error);
}

void sim_runner_close(sim_runner *runner) {
  for (int i = 0; i < SIM_KERNELS; i++) tn_program_free(runner->programs[i]);
  tn_release(runner->device, runner->faults);
  tn_device_close(runner->device);
}

int sim_host_threads(const tn_device *device) {
  return tn_device_is_host(device) ? tn_device_threads(device) : omp_get_max_threads();
}

uint64_t sim_batch_bytes(const sim_game *game, int64_t size) {
  const sim_game_info *info = &game->facts.info;
  if (size < 0 || size > SIM_MAX_BATCH) return UINT64_MAX;
  return tn_tiles_bytes(size, (int64_t)(info->state_bytes + tn_format_bytes(TN_AS_BITS, info->actions)) / 8);
}

tn_status sim_runner_admit(const sim_runner *runner, int64_t size, uint64_t held, tn_error *error) {
  const sim_game *game = runner->game;
  uint64_t room = runner->memory > held ? runner->memory - held : 0;
  if (size < 0) return tn_fail(error, TN_INVALID, "a batch cannot have %lld slots", (long long)size);
  if (sim_batch_bytes(game, size) <= room) return TN_OK;
  int64_t fits = 0;
  for (int64_t step = (int64_t)1 << 30; step; step /= 2)
    if (sim_batch_bytes(game, fits + step) <= room) fits += step;
  double needed = (double)sim_batch_bytes(game, 1 << 10) / (1 << 10) * (double)size;
  return tn_fail(
      error, TN_NO_MEMORY,
      "a batch of %lld games of %s needs %.6g MB of memory, but only %.6g MB may be used; a batch of %lld would fit",
      (long long)size, game->facts.info.name, needed / 1e6, (double)room / 1e6, (long long)fits);
}

tn_status sim_runner_compile(sim_runner *runner, sim_kernel kernel, tn_error *error) {
  if (runner->programs[kernel]) return TN_OK;
  tn_error cause;
  tn_graph *graph = sim_kernel_graph(runner->game, (int)kernel, !tn_device_is_host(runner->device));
  runner->programs[kernel] = tn_compile(runner->device, graph, &cause);
  tn_graph_free(graph);
  return runner->programs[kernel] ? TN_OK : tn_fail(error, cause.status, "%s", cause.message);
}

sim_call sim_runner_call(const sim_runner *runner, const sim_store *store) {
  sim_call call;
  memcpy(call.ports, runner->standing, sizeof call.ports);
  for (int region = 0; store && region < SIM_MAX_REGIONS; region++) call.ports[region].data = store->regions[region];
  return call;
}

tn_status sim_runner_launch(sim_runner *runner, sim_kernel kernel, int64_t items, const sim_call *call,
                            tn_error *error) {
  TN_TRY(sim_runner_compile(runner, kernel, error));
  return tn_run(runner->programs[kernel], items, call->ports, error);
}

tn_status sim_kernel_explain(const sim_game *game, const sim_machine *machine, int kernel, tn_report *report,
                             FILE *source, tn_error *error) {
  tn_error cause;
  tn_device *device = open_device(game, machine, true, &cause);
  if (!device) return tn_fail(error, cause.status, "%s", cause.message);
  tn_graph *graph = sim_kernel_graph(game, kernel, !tn_device_is_host(device));
  tn_status status =
      tn_explain(device, graph, &(tn_question){1, game->facts.info.actions, .source = source}, report, error);
  tn_graph_free(graph);
  tn_device_close(device);
  return status;
}
