/* Fills and serves one strip. */
#include "engine/loader/strip.h"

#include "tensor/runtime/routine.h"

#include <string.h>

extern const char tn_text_tiles_routines[], tn_text_mix_routines[], tn_text_replay_routines[],
    tn_text_sample_routines[];
#define TEXTS tn_text_tiles_routines, tn_text_mix_routines, tn_text_replay_routines, tn_text_sample_routines
TN_ROUTINE(choose_entry, keep_job, 512, TEXTS);
TN_ROUTINE(keep_position, keep_job, 128, TEXTS);
TN_ROUTINE(draw_sample, draw_job, 64, TEXTS);

tn_status sim_clerk_open(sim_clerk *clerk, const sim_game *game, const sim_machine *machine, int64_t columns,
                         tn_error *error) {
  TN_TRY(sim_replay_open(&clerk->replay, game, machine, error));
  TN_TRY(sim_store_open(&clerk->replay.runner, &clerk->samples, columns, error));
  int64_t width = sim_replay_width(&clerk->replay);
  clerk->pool.device = clerk->replay.runner.device;
  clerk->keep.place = SIM_ON_DEVICE(&clerk->pool, u32, width);
  clerk->keep.stride = SIM_ON_DEVICE(&clerk->pool, u32, width);
  clerk->keep.entries = SIM_ON_DEVICE(&clerk->pool, u64 *, width + AHEAD);
  clerk->symmetries = SIM_ON_DEVICE(&clerk->pool, int32_t, columns);
  return sim_pool_status(&clerk->pool, error);
}

void sim_clerk_close(sim_clerk *clerk) {
  sim_pool_free(&clerk->pool);
  sim_store_close(&clerk->replay.runner, &clerk->samples);
  sim_replay_close(&clerk->replay);
}

static tn_status keep_positions(void *context, sim_replay *replay, int64_t slots, int64_t held, tn_error *error) {
  keep_job *job = context;
  job->replay = replay->job;
  memcpy(job->regions, replay->store.regions, sizeof job->regions);
  TN_TRY(tn_routine_run(replay->runner.device, &choose_entry_routine, job, slots, error));
  return tn_routine_run(replay->runner.device, &keep_position_routine, job, slots, error);
}

tn_status sim_strip_fill(sim_strip *strip, sim_clerk *clerk, tn_error *error) {
  keep_job *job = &clerk->keep;
  job->kept = strip->kept;
  job->key = strip->key;
  job->skipped = (u32)strip->chunk.skipped;
  clerk->replay.culprit = -1;
  TN_TRY(sim_replay_load(&clerk->replay, strip->chunk.records, error));
  strip->records = clerk->replay.job.records;
  return sim_replay_run(&clerk->replay, (sim_visitor){keep_positions, job}, error);
}

static void *row_of(void *rows, int64_t row, size_t bytes) { return rows ? (char *)rows + (size_t)row * bytes : NULL; }

tn_status sim_strip_serve(const sim_strip *strip, sim_clerk *clerk, draw_job job, int64_t count,
                          const sim_minibatch *out, tn_error *error) {
  sim_runner *runner = &clerk->replay.runner;
  const sim_game_info *info = &runner->game->facts.info;
  int64_t first = SIM_MOST(strip->first_column, job.first_column), skipped = first - job.first_column;
  count = SIM_LEAST(strip->first_column + strip->kept.columns, job.first_column + count) - first;
  if (count <= 0) return TN_OK;
  job.records = strip->records;
  job.kept = strip->kept;
  job.first_column = (u32)(first - strip->first_column);
  job.first_sample = (u32)skipped;
  job.symmetry = out->symmetry ? out->symmetry + skipped : clerk->symmetries;
  memcpy(job.regions, clerk->samples.regions, sizeof job.regions);
  if (out->policy)
    TN_TRY(tn_clear(runner->device, out->policy + skipped * job.actions, sizeof(float) * (uint64_t)count * job.actions,
                    error));
  TN_TRY(tn_routine_run(runner->device, &draw_sample_routine, &job, count, error));

  sim_call call = sim_runner_call(runner, &clerk->samples);
  tn_argument *seen = &call.ports[SIM_PORT_OBSERVATION];
  if (out->observation) {
    TN_TRY(sim_observation_format(runner->game, out->format, &seen->value, error));
    seen->data =
        row_of(out->observation, skipped, tn_format_bytes((int)out->format, tn_cells(info->observation_shape)));
  }
  call.ports[SIM_PORT_LEGAL] = (tn_argument){
      row_of(out->legal, skipped, tn_format_bytes((int)out->legal_format, info->actions)), out->legal_format};
  call.ports[SIM_PORT_TO_PLAY].data = row_of(out->to_play, skipped, sizeof *out->to_play);
  if (job.symmetries > 1) call.ports[SIM_PORT_OBSERVER].data = job.symmetry;
  return sim_runner_launch(runner, job.symmetries > 1 ? SIM_TURN : SIM_VIEW, count, &call, error);
}
