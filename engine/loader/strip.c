/* Fills and serves one strip. */
#include "engine/loader/strip.h"

#include "tensor/graph/graph.h"
#include "tensor/runtime/routine.h"

enum { CACHED_BYTES = 16 << 20 };

extern const char tn_text_tiles_routines[], tn_text_mix_routines[], tn_text_replay_routines[],
    tn_text_sample_routines[];
#define TEXTS tn_text_tiles_routines, tn_text_mix_routines, tn_text_replay_routines, tn_text_sample_routines
TN_ROUTINE(choose_entry, keep_job, 512, TEXTS);
TN_ROUTINE(keep_words, keep_job, 128, TEXTS);
TN_ROUTINE(keep_payments, keep_job, 1024, TEXTS);
TN_ROUTINE(draw_words, draw_job, 128, TEXTS);
TN_ROUTINE(draw_action, draw_job, 1024, TEXTS);
TN_ROUTINE(draw_policy, draw_job, 256, TEXTS);
TN_ROUTINE_MOSTLY(draw_outcome, draw_job, job.records.players == 2, 1024, TEXTS);
TN_ROUTINE(draw_origin, draw_job, 1024, TEXTS);

static bool is_observed(const sim_game *game, int region) {
  const tn_graph *graph = game->functions[SIM_OBSERVE];
  for (int id = 1; id < graph->count; id++)
    for (int i = 0; i < graph->nodes[id].operand_count; i++) {
      const tn_node *operand = &graph->nodes[graph->nodes[id].operands[i]];
      if (operand->op == TN_OP_INPUT && *operand->data < SIM_VARIABLES &&
          game->facts.places[*operand->data].region == region)
        return true;
    }
  return region == SIM_PACKED_REGION;
}

static void lay_out_entry(sim_clerk *clerk, const sim_game *game) {
  shelf *kept = &clerk->keep.kept;
  kept->paid_words = game->facts.rewards_in_play ? (u32)(game->facts.info.players + 1) / 2 : 0;
  kept->entry_words = 1 + kept->paid_words;
  for (int i = SIM_PACKED_REGION; i < game->facts.region_count; i++) {
    clerk->regions[i] =
        (kept_region){NULL, is_observed(game, i) ? (u32)game->facts.region_words[i] : 0, kept->entry_words};
    kept->entry_words += clerk->regions[i].words;
  }
}

static tn_status for_each_region(const sim_clerk *clerk, const sim_store *store, const tn_routine *routine, void *job,
                                 kept_region *region, int64_t count, tn_error *error) {
  for (int i = 0; i < SIM_MAX_REGIONS; i++) {
    *region = (kept_region){store->regions[i], clerk->regions[i].words, clerk->regions[i].first};
    if (region->words) TN_TRY(tn_routine_run(clerk->pool.device, routine, job, count, error));
  }
  return TN_OK;
}

tn_status sim_clerk_open(sim_clerk *clerk, const sim_game *game, const sim_machine *machine, int64_t columns,
                         tn_error *error) {
  TN_TRY(sim_replay_open(&clerk->replay, game, machine, error));
  TN_TRY(sim_store_open(&clerk->replay.runner, &clerk->samples, columns, error));
  lay_out_entry(clerk, game);
  int64_t width = sim_replay_width(&clerk->replay);
  clerk->pool.device = clerk->replay.runner.device;
  clerk->keep.place = SIM_ON_DEVICE(&clerk->pool, u32, width);
  clerk->keep.stride = SIM_ON_DEVICE(&clerk->pool, u32, width);
  clerk->keep.entries = SIM_ON_DEVICE(&clerk->pool, u64 *, width + AHEAD);
  clerk->symmetries = SIM_ON_DEVICE(&clerk->pool, int32_t, columns);
  clerk->actions = SIM_ON_DEVICE(&clerk->pool, int32_t, columns);
  return sim_pool_status(&clerk->pool, error);
}

void sim_clerk_close(sim_clerk *clerk) {
  sim_pool_free(&clerk->pool);
  sim_store_close(&clerk->replay.runner, &clerk->samples);
  sim_replay_close(&clerk->replay);
}

static tn_status keep_positions(void *context, sim_replay *replay, int64_t slots, int64_t held, tn_error *error) {
  sim_clerk *clerk = context;
  keep_job *job = &clerk->keep;
  job->replay = replay->job;
  TN_TRY(tn_routine_run(replay->runner.device, &choose_entry_routine, job, slots, error));
  if (job->kept.paid_words) TN_TRY(tn_routine_run(replay->runner.device, &keep_payments_routine, job, slots, error));
  return for_each_region(clerk, &replay->store, &keep_words_routine, job, &job->region, slots, error);
}

tn_status sim_strip_fill(sim_strip *strip, sim_clerk *clerk, tn_error *error) {
  keep_job *job = &clerk->keep;
  job->kept = strip->kept;
  job->key = strip->key;
  job->skipped = (u32)strip->chunk.skipped;
  clerk->replay.culprit = -1;
  TN_TRY(sim_replay_load(&clerk->replay, strip->chunk.records, error));
  strip->records = clerk->replay.job.records;
  return sim_replay_run(&clerk->replay, (sim_visitor){keep_positions, clerk}, error);
}

static void *row_of(void *rows, int64_t row, size_t bytes) { return rows ? (char *)rows + (size_t)row * bytes : NULL; }

static tn_status draw(const sim_clerk *clerk, draw_job *job, int64_t count, tn_error *error) {
  tn_device *device = clerk->pool.device;
  TN_TRY(for_each_region(clerk, &clerk->samples, &draw_words_routine, job, &job->region, count, error));
  TN_TRY(tn_routine_run(device, &draw_action_routine, job, count, error));
  if (job->policy) {
    size_t bytes = sizeof(float) * job->actions;
    TN_TRY(tn_clear(device, row_of(job->policy, job->first_sample, bytes), (uint64_t)count * bytes, error));
    TN_TRY(tn_routine_run(device, &draw_policy_routine, job, count, error));
  }
  if (job->returns || job->value || job->truncated)
    TN_TRY(tn_routine_run(device, &draw_outcome_routine, job, count, error));
  return job->searched || job->ply || job->game_number ? tn_routine_run(device, &draw_origin_routine, job, count, error)
                                                       : TN_OK;
}

tn_status sim_strip_serve(const sim_strip *strip, sim_clerk *clerk, draw_job job, int64_t count,
                          const sim_minibatch *out, tn_error *error) {
  sim_runner *runner = &clerk->replay.runner;
  const sim_game_info *info = &runner->game->facts.info;
  int64_t first = SIM_MOST(strip->first_column, job.first_column), skipped = first - job.first_column;
  size_t seen_bytes = tn_format_bytes((int)out->format, tn_cells(info->observation_shape));
  uint64_t uncached = (size_t)count * seen_bytes > CACHED_BYTES ? TN_UNCACHED : 0;
  count = SIM_LEAST(strip->first_column + strip->kept.columns, job.first_column + count) - first;
  if (count <= 0) return TN_OK;
  job.records = strip->records;
  job.kept = strip->kept;
  job.first_column = (u32)(first - strip->first_column);
  job.first_sample = (u32)skipped;
  job.symmetry = out->symmetry ? out->symmetry + skipped : clerk->symmetries;
  job.action = out->action ? out->action + skipped : clerk->actions;
  TN_TRY(draw(clerk, &job, count, error));

  sim_call call = sim_runner_call(runner, &clerk->samples);
  tn_argument *seen = &call.ports[SIM_PORT_OBSERVATION];
  if (out->observation) {
    TN_TRY(sim_observation_format(runner->game, out->format, &seen->value, error));
    *seen = (tn_argument){row_of(out->observation, skipped, seen_bytes), seen->value + uncached};
  }
  call.ports[SIM_PORT_LEGAL] =
      (tn_argument){row_of(out->legal, skipped, tn_format_bytes((int)out->legal_format, info->actions)),
                    out->legal_format + uncached};
  call.ports[SIM_PORT_TO_PLAY].data = row_of(out->to_play, skipped, sizeof *out->to_play);
  if (job.symmetries > 1) call.ports[SIM_PORT_OBSERVER].data = job.symmetry;
  return sim_runner_launch(runner, job.symmetries > 1 ? SIM_TURN : SIM_VIEW, count, &call, error);
}
