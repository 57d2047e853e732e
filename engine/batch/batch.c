/* A batch that a caller drives. Whatever can fail, compiling included, is done before the first slot changes. */
#include "engine/batch/runner.h"

#include <stdlib.h>

static const sim_outputs no_outputs;

static tn_status open_batch(sim_batch *batch, const sim_game *game, tn_error *error) {
  const sim_batch_options *options = &batch->options;
  sim_runner *runner = &batch->runner;
  TN_TRY(sim_runner_open(runner, game, &options->machine, !options->skip_adjudication, error));
  TN_TRY(sim_runner_admit(runner, options->size, 0, error));
  TN_TRY(sim_store_open(runner, &batch->store, options->size, error));
  runner->standing[SIM_PORT_FIRST_GAME].value = options->first_game;
  runner->standing[SIM_PORT_STRIDE].value = (uint64_t)options->size;
  runner->standing[SIM_PORT_AUTO_RESET].value = !options->manual_reset;
  runner->standing[SIM_PORT_FORFEIT].value = options->forfeit;
  return sim_batch_restart(batch, options->seed, NULL, error);
}

sim_batch *sim_batch_create(const sim_game *game, const sim_batch_options *options, tn_error *error) {
  sim_batch *batch = calloc(1, sizeof *batch);
  if (!batch) {
    tn_describe(error, TN_NO_MEMORY, "out of memory while creating a batch");
    return NULL;
  }
  batch->options = *options;
  if (open_batch(batch, game, error) == TN_OK) return batch;
  sim_batch_free(batch);
  return NULL;
}

void sim_batch_free(sim_batch *batch) {
  if (!batch) return;
  if (batch->watcher) batch->watcher->free(batch->watcher);
  tn_release(batch->runner.device, batch->packed_legal);
  tn_release(batch->runner.device, batch->sampling);
  sim_store_close(&batch->runner, &batch->store);
  sim_runner_close(&batch->runner);
  free(batch);
}

int64_t sim_batch_size(const sim_batch *batch) { return batch->store.size; }
tn_device *sim_batch_device(const sim_batch *batch) { return batch->runner.device; }
void sim_batch_force_chance(sim_batch *batch, const int32_t *outcomes) { batch->forced = outcomes; }

static tn_status launch(sim_batch *batch, sim_kernel kernel, const sim_call *call, tn_error *error) {
  return sim_runner_launch(&batch->runner, kernel, batch->store.size, call, error);
}

static tn_status launch_watched(sim_batch *batch, sim_kernel kernel, sim_call *call, tn_error *error) {
  if (batch->watcher) batch->watcher->bind(batch->watcher, call);
  TN_TRY(launch(batch, kernel, call, error));
  return batch->watcher ? batch->watcher->launched(batch->watcher, kernel, call, error) : TN_OK;
}

static sim_call new_call(const sim_batch *batch) { return sim_runner_call(&batch->runner, &batch->store); }

/* ---- Outputs ---- */

static bool wants_details(const sim_outputs *out) {
  return out->ply || out->game_number || out->hash || out->score || out->legal_offsets;
}

static uint64_t port_format(const sim_game *game, tn_format format) {
  return format + (game->facts.channels_last ? TN_CHANNELS_LAST : 0);
}

static tn_status check_format(tn_format format, tn_error *error) {
  if ((unsigned)format <= TN_AS_BITS) return TN_OK;
  return tn_fail(error, TN_INVALID,
                 "an output's format must be a TN_AS_ value; the game's option `layout` orders its axes");
}

tn_status sim_observation_format(const sim_game *game, tn_format format, uint64_t *value, tn_error *error) {
  const sim_game_info *info = &game->facts.info;
  TN_TRY(check_format(format, error));
  if (format == TN_AS_BITS ? info->observation_type != TN_BOOL
                           : format == TN_AS_BYTES && info->observation_type == TN_F32)
    return tn_fail(error, TN_INVALID,
                   "%s's observation holds numbers that %s cannot; choose TN_AS_F32, TN_AS_F16 or TN_AS_BF16",
                   info->name, format == TN_AS_BITS ? "bits" : "bytes");
  *value = port_format(game, format);
  return TN_OK;
}

static tn_status prepare_outputs(sim_batch *batch, const sim_outputs *out, bool viewing, tn_error *error) {
  const sim_game_info *info = &batch->runner.game->facts.info;
  TN_TRY(check_format(out->format, error));
  TN_TRY(check_format(out->legal_format, error));
  if (out->observation || out->final_observation)
    TN_TRY(sim_observation_format(batch->runner.game, out->format, &(uint64_t){}, error));
  if (out->legal_actions && !out->legal_offsets)
    return tn_fail(error, TN_INVALID, "legal_actions needs legal_offsets too");
  if (out->score && !info->has_score) return tn_fail(error, TN_INVALID, "%s has no score", info->name);
  if (out->legal_offsets) TN_TRY(sim_batch_prepare_lists(batch, error));
  return viewing ? sim_runner_compile(&batch->runner, SIM_VIEW, error) : TN_OK;
}

/* The outputs that both a step and a view can write. */
static void bind_outputs(const sim_batch *batch, sim_call *call, const sim_outputs *out) {
  uint64_t format = port_format(batch->runner.game, out->format);
  call->ports[SIM_PORT_OBSERVATION] = (tn_argument){out->observation, format};
  call->ports[SIM_PORT_FINAL_OBSERVATION] = (tn_argument){out->final_observation, format};
  call->ports[SIM_PORT_LEGAL] = (tn_argument){out->legal, out->legal_format};
  call->ports[SIM_PORT_TO_PLAY].data = out->to_play;
  call->ports[SIM_PORT_REWARDS].data = out->rewards;
  call->ports[SIM_PORT_TERMINATED].data = out->terminated;
  call->ports[SIM_PORT_TRUNCATED].data = out->truncated;
  call->ports[SIM_PORT_REASON].data = out->reason;
  call->ports[SIM_PORT_CHANCE].data = out->chance;
}

static tn_status write_details(sim_batch *batch, const sim_outputs *out, tn_error *error) {
  if (!wants_details(out)) return TN_OK;
  sim_call call = new_call(batch);
  call.ports[SIM_PORT_PLY].data = out->ply;
  call.ports[SIM_PORT_NUMBER].data = out->game_number;
  call.ports[SIM_PORT_HASH].data = out->hash;
  call.ports[SIM_PORT_SCORE].data = out->score;
  if (out->legal_offsets) call.ports[SIM_PORT_LEGAL] = (tn_argument){batch->packed_legal, TN_AS_BITS};
  TN_TRY(launch(batch, SIM_VIEW, &call, error));
  return out->legal_offsets ? sim_batch_list(batch, out->legal_offsets, out->legal_actions, error) : TN_OK;
}

/* Rules would take a player who does not exist for some other, whose view may hold secrets. */
static tn_status check_observers(const sim_batch *batch, const int32_t *players, tn_error *error) {
  enum { PART = 4096 };
  int32_t part[PART], limit = batch->runner.game->facts.info.players;
  for (int64_t first = 0; first < batch->store.size; first += PART) {
    int64_t count = batch->store.size - first < PART ? batch->store.size - first : PART;
    TN_TRY(tn_download(batch->runner.device, part, players + first, (size_t)count * sizeof *part, error));
    for (int i = 0; i < count; i++)
      if (part[i] < 0 || part[i] >= limit)
        return tn_fail(error, TN_INVALID, "slot %lld: the observer %d is not a player from 0 to %d",
                       (long long)first + i, part[i], limit - 1);
  }
  return TN_OK;
}

tn_status sim_batch_observe(sim_batch *batch, const int32_t *players, const sim_outputs *outputs, tn_error *error) {
  if (!outputs) return TN_OK;
  if (players) TN_TRY(check_observers(batch, players, error));
  TN_TRY(prepare_outputs(batch, outputs, true, error));
  sim_call call = new_call(batch);
  bind_outputs(batch, &call, outputs);
  call.ports[SIM_PORT_OBSERVER].data = (void *)players;
  TN_TRY(launch(batch, SIM_VIEW, &call, error));
  return write_details(batch, outputs, error);
}

/* ---- Advancing ---- */

tn_status sim_batch_check(sim_batch *batch, tn_error *error) {
  const sim_game *game = batch->runner.game;
  uint64_t faults[SIM_FAULTS];
  TN_TRY(tn_download(batch->runner.device, faults, batch->runner.faults, sizeof faults, error));
  bool action_is_bad = faults[SIM_FAULT_ACTION] != UINT64_MAX;
  uint64_t fault = faults[action_is_bad ? SIM_FAULT_ACTION : SIM_FAULT_CHANCE];
  if (fault == UINT64_MAX) return TN_OK;
  TN_TRY(sim_runner_clear_faults(&batch->runner, error));
  int slot = (int)(fault >> 32), detail = (int)(uint32_t)fault;
  if (!action_is_bad)
    return tn_fail(error, TN_ILLEGAL, "slot %d: the outcome forced at the chance site '%s' cannot happen", slot,
                   game->facts.info.chance_sites[detail]);
  sim_name name = sim_action_name(game, NULL, detail);
  if (*name.text && game->notation.name)
    return tn_fail(error, TN_ILLEGAL, "slot %d: action %d is not legal", slot, detail);
  if (*name.text) return tn_fail(error, TN_ILLEGAL, "slot %d: action %d (%s) is not legal", slot, detail, name.text);
  return tn_fail(error, TN_ILLEGAL, "slot %d: action %d is not from 0 to %d", slot, detail,
                 game->facts.info.actions - 1);
}

/* A call that uses up any forced chance, whether or not it then succeeds. */
static sim_call forced_call(sim_batch *batch) {
  sim_call call = new_call(batch);
  call.ports[SIM_PORT_FORCED].data = (void *)batch->forced;
  batch->forced = NULL;
  return call;
}

static tn_status begin(sim_batch *batch, sim_mode mode, uint64_t seed, const bool *mask, const sim_outputs *outputs,
                       tn_error *error) {
  sim_call call = forced_call(batch);
  call.ports[SIM_PORT_SEED].value = seed;
  call.ports[SIM_PORT_MODE].value = mode;
  call.ports[SIM_PORT_MASK].data = (void *)mask;
  call.ports[SIM_PORT_CHANCE].data = outputs ? outputs->chance : NULL;
  if (outputs) TN_TRY(prepare_outputs(batch, outputs, true, error));
  if (call.ports[SIM_PORT_FORCED].data) TN_TRY(launch(batch, SIM_CHECK, &call, error));
  if (call.ports[SIM_PORT_FORCED].data || batch->options.defer_errors) TN_TRY(sim_batch_check(batch, error));
  TN_TRY(launch_watched(batch, SIM_BEGIN, &call, error));
  batch->runner.standing[SIM_PORT_SEED].value = seed;
  if (mode == SIM_FIRST_GAME) batch->playouts = 0;
  return sim_batch_observe(batch, NULL, outputs, error);
}

tn_status sim_batch_restart(sim_batch *batch, uint64_t seed, const sim_outputs *outputs, tn_error *error) {
  return begin(batch, SIM_FIRST_GAME, seed, NULL, outputs, error);
}

tn_status sim_batch_reset(sim_batch *batch, const bool *mask, const sim_outputs *outputs, tn_error *error) {
  return begin(batch, SIM_NEXT_GAME, batch->runner.standing[SIM_PORT_SEED].value, mask, outputs, error);
}

tn_status sim_batch_step(sim_batch *batch, const int32_t *actions, const sim_outputs *outputs, tn_error *error) {
  return sim_batch_step_some(batch, NULL, actions, outputs, error);
}

tn_status sim_batch_step_some(sim_batch *batch, const bool *mask, const int32_t *actions, const sim_outputs *outputs,
                              tn_error *error) {
  sim_call call = forced_call(batch);
  call.ports[SIM_PORT_MASK].data = (void *)mask;
  if (!actions && batch->store.size) return tn_fail(error, TN_INVALID, "a step needs actions");
  if (!outputs) outputs = &no_outputs;
  TN_TRY(prepare_outputs(batch, outputs, wants_details(outputs), error));
  TN_TRY(sim_runner_compile(&batch->runner, SIM_STEP, error));
  call.ports[SIM_PORT_ACTIONS].data = (void *)actions;
  if (!batch->options.forfeit || call.ports[SIM_PORT_FORCED].data) {
    TN_TRY(launch(batch, SIM_CHECK, &call, error));
    if (!batch->options.defer_errors) TN_TRY(sim_batch_check(batch, error));
  }
  bind_outputs(batch, &call, outputs);
  TN_TRY(launch_watched(batch, SIM_STEP, &call, error));
  return write_details(batch, outputs, error);
}

tn_status sim_batch_sample(sim_batch *batch, int32_t *actions, tn_error *error) {
  sim_call call = new_call(batch);
  call.ports[SIM_PORT_ACTIONS].data = actions;
  return launch(batch, SIM_SAMPLE, &call, error);
}

/* Each call has a seed of its own, so a playout foresees neither the real game nor another playout. */
tn_status sim_batch_playout(sim_batch *batch, float *rewards, int32_t *plies, tn_error *error) {
  sim_call call = new_call(batch);
  call.ports[SIM_PORT_SEED].value += (batch->playouts + 1) * 0x9e3779b97f4a7c15;
  call.ports[SIM_PORT_REWARDS].data = rewards;
  call.ports[SIM_PORT_PLY].data = plies;
  TN_TRY(launch(batch, SIM_PLAYOUT, &call, error));
  batch->playouts++;
  return TN_OK;
}
