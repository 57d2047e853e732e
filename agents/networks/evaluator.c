/* Shows positions to whichever evaluator an agent has. */
#include "agents/networks/networks.h"
#include "agents/networks/rows_routines.h"
#include "tensor/runtime/routine.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr size_t LARGEST_NETWORK = (size_t)2 << 30;

extern const char tn_text_rows_routines[];
TN_ROUTINE(copy_flag, flags_job, 1 << 16, tn_text_rows_routines);

/* PyTorch keeps an ONNX model's weights in a second file. */
static tn_status read_onnx(sim_agent *agent, const char *path, tn_digest *digest, tn_error *error) {
  sim_onnx *trial = sim_onnx_open(agent->game, path, 1, &(sim_onnx_facts){}, error);
  if (!trial) return error->status;
  sim_onnx_close(trial);
  if (!realpath(path, agent->onnx.text)) return sim_file_failure("find", path, error);
  tn_bytes weights = tn_read_file(sim_path_of("%s.data", path).text);
  if (weights.data) *digest = tn_digest_add(*digest, weights.data, weights.size);
  free(weights.data);
  return TN_OK;
}

tn_status sim_network_read(sim_agent *agent, const char *path, tn_digest *digest, tn_error *error) {
  tn_bytes bytes;
  TN_TRY(sim_file_read(path, LARGEST_NETWORK, &bytes, error));
  *digest = tn_digest_of(bytes.data, bytes.size);
  const char *ending = strrchr(path, '.');
  bool is_onnx = ending && !strcasecmp(ending, ".onnx");
  if (!is_onnx) agent->layers = sim_layers_read(agent->game, bytes.data, bytes.size, error);
  free(bytes.data);
  return sim_blame_file(is_onnx         ? read_onnx(agent, path, digest, error)
                        : agent->layers ? TN_OK
                                        : error->status,
                        path, error);
}

static size_t observation_bytes(const sim_game *game, tn_format format) {
  return tn_format_bytes((int)format, tn_cells(game->facts.info.observation_shape));
}

uint64_t sim_evaluator_bytes(const sim_agent *agent, int64_t size) {
  const sim_game_info *info = &agent->game->facts.info;
  uint64_t each = 0;
  if (agent->layers || *agent->onnx.text)
    each = sizeof(float) * (uint64_t)(info->actions + info->players) + observation_bytes(agent->game, TN_AS_F32);
  if (agent->callbacks.answer)
    each = observation_bytes(agent->game, agent->callbacks.format) + (uint64_t)info->actions + 5;
  return each * (uint64_t)size;
}

tn_status sim_evaluator_open(sim_evaluator *e, const sim_agent *agent, sim_runner *runner, int64_t size,
                             tn_error *error) {
  const sim_game_info *info = &agent->game->facts.info;
  *e = (sim_evaluator){agent, runner, {runner->device}, {size}, agent->callbacks.format};
  sim_query *query = &e->query;
  if (agent->layers) {
    query->value_width = sim_layers_value_width(agent->layers);
    TN_TRY(sim_layers_compile(agent->layers, &e->pool, &e->layers, error));
  } else if (*agent->onnx.text) {
    sim_onnx_facts facts;
    if (!(e->onnx = sim_onnx_open(agent->game, agent->onnx.text, sim_host_threads(runner->device), &facts, error)))
      return error->status;
    query->value_width = facts.value_width;
    e->observation = sim_pool_twins(&e->pool, (size_t)size * observation_bytes(agent->game, e->format = facts.format));
    query->observation = e->observation.device;
  } else if (agent->callbacks.answer && !agent->callbacks.provide) {
    query->observation = sim_pool_device(&e->pool, (size_t)size * observation_bytes(agent->game, e->format));
    query->legal = SIM_ON_DEVICE(&e->pool, bool, size * info->actions);
    query->to_play = SIM_ON_DEVICE(&e->pool, int32_t, size);
    query->needed = SIM_ON_DEVICE(&e->pool, bool, size);
  }
  if (agent->layers || e->onnx) {
    query->logits = (e->logits = sim_pool_twins(&e->pool, (size_t)(size * info->actions) * sizeof(float))).device;
    if (query->value_width)
      query->values =
          (e->values = sim_pool_twins(&e->pool, (size_t)(size * query->value_width) * sizeof(float))).device;
  }
  return sim_pool_status(&e->pool, error);
}

void sim_evaluator_close(sim_evaluator *e) {
  tn_program_free(e->layers.program);
  sim_onnx_close(e->onnx);
  sim_pool_free(&e->pool);
}

static tn_status show(sim_evaluator *e, sim_call *call, int64_t count, tn_error *error) {
  TN_TRY(sim_observation_format(e->agent->game, e->format, &call->ports[SIM_PORT_OBSERVATION].value, error));
  call->ports[SIM_PORT_OBSERVATION].data = e->query.observation;
  call->ports[SIM_PORT_LEGAL].data = e->query.legal;
  call->ports[SIM_PORT_TO_PLAY].data = e->query.to_play;
  return sim_runner_launch(e->runner, SIM_VIEW, count, call, error);
}

static tn_status ask_onnx(sim_evaluator *e, sim_call *call, int64_t count, tn_error *error) {
  TN_TRY(show(e, call, count, error));
  TN_TRY(sim_pool_fetch(&e->pool, e->observation, error));
  TN_TRY(sim_onnx_run(e->onnx, e->observation.host, count, e->logits.host, e->values.host, error));
  TN_TRY(sim_pool_send(&e->pool, e->logits, error));
  return e->values.bytes ? sim_pool_send(&e->pool, e->values, error) : TN_OK;
}

/* A callback may fail without saying why. */
static tn_status invoke(sim_callback *callback, sim_evaluator *e, tn_error *error) {
  tn_error cause = {.message = "an agent's callback failed"};
  tn_status status = callback(e->agent->callbacks.context, &e->query, &cause);
  return status ? tn_fail(error, status, "%s", cause.message) : TN_OK;
}

/* Every row is written, so that a callback never reads memory that nothing has set. */
static tn_status ask_callback(sim_evaluator *e, sim_call *call, const bool *needed, tn_error *error) {
  const sim_callbacks *callbacks = &e->agent->callbacks;
  sim_query *query = &e->query;
  int players = e->agent->game->facts.info.players;
  if (callbacks->provide) TN_TRY(invoke(callbacks->provide, e, error));
  TN_TRY(show(e, call, query->count, error));
  if (query->needed)
    TN_TRY(tn_routine_run(e->runner->device, &copy_flag_routine, &(flags_job){query->needed, needed}, query->count,
                          error));
  TN_TRY(invoke(callbacks->answer, e, error));
  if (e->agent->kind == SIM_FUNCTION)
    return query->actions ? TN_OK : tn_fail(error, TN_INVALID, "the agent's function gave no actions");
  if (!query->values || query->value_width == 1 || query->value_width == players) return TN_OK;
  return tn_fail(error, TN_INVALID,
                 "the network gave %d values for each position; give 1 for the player to move, or %d",
                 query->value_width, players);
}

tn_status sim_evaluate(sim_evaluator *e, const sim_store *store, int64_t count, const bool *needed, tn_error *error) {
  sim_call call = sim_runner_call(e->runner, store);
  if (e->agent->layers) return sim_layers_run(&e->layers, &call, count, e->logits.device, e->values.device, error);
  if (e->onnx) return ask_onnx(e, &call, count, error);
  return e->agent->callbacks.answer ? ask_callback(e, &call, needed, error) : TN_OK;
}
