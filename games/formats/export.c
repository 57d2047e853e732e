/* Replays records a thousand games at a time, names each move in its position, and prints the games. */
#include "engine/folder/folder.h"
#include "engine/records/replay.h"
#include "games/formats/formats.h"

#include <unistd.h>

enum { TOLD_AT_ONCE = 1024 };

typedef struct exporter {
  const sim_format *format;
  sim_replay replay;
  sim_records *part;
  sim_pool pool;
  sim_twins legal, scores;
  float *last_scores;
  char *positions, *starts;
  sim_name *moves;
} exporter;

static tn_status name_moves(void *context, sim_replay *replay, int64_t playing, int64_t held, tn_error *error) {
  exporter *e = context;
  const sim_records *r = e->part;
  const sim_game_info *info = &r->game->facts.info;
  sim_call call = sim_runner_call(&replay->runner, &replay->store);
  call.ports[SIM_PORT_LEGAL] = (tn_argument){e->legal.device, TN_AS_BITS};
  if (held > playing && info->has_score) call.ports[SIM_PORT_SCORE].data = e->scores.device;
  TN_TRY(sim_runner_launch(&replay->runner, SIM_VIEW, held, &call, error));
  TN_TRY(sim_pool_fetch(&e->pool, e->scores, error));
  TN_TRY(sim_pool_fetch(&e->pool, e->legal, error));
  TN_TRY(sim_store_get_positions(&replay->runner, &replay->store, held, e->positions, error));
#pragma omp parallel for num_threads(sim_host_threads(replay->runner.device)) if (held > 64)
  for (int64_t slot = 0; slot < held; slot++) {
    int32_t game = replay->games[slot], step = r->offsets[game] + replay->job.ply,
            legal[SIM_MAX_ACTIONS + SIM_LISTED_TOGETHER];
    const char *position = e->positions + (size_t)slot * info->position_bytes;
    if (!replay->job.ply) memcpy(e->starts + (size_t)game * info->position_bytes, position, info->position_bytes);
    else if (e->format->mark_move)
      e->format->mark_move(r->game, position, slot < playing ? 0 : r->reasons[game], &e->moves[step - 1]);
    if (slot >= playing) {
      memcpy(e->last_scores + (size_t)game * (size_t)info->players, (float *)e->scores.host + slot * info->players,
             (size_t)info->players * sizeof(float));
      continue;
    }
    int count =
        sim_list_bits((const uint64_t *)e->legal.host + slot * ((info->actions + 63) / 64), info->actions, legal);
    e->moves[step] = e->format->name_move(r->game, position, legal, count, r->actions[step]);
  }
  return TN_OK;
}

static tn_status tell_part(exporter *e, FILE *file, tn_error *error) {
  const sim_records *r = e->part;
  const sim_game_info *info = &r->game->facts.info;
  size_t games = (size_t)sim_records_games(r);
  sim_pool_free(&e->pool);
  e->legal = sim_pool_twins(&e->pool, games * tn_format_bytes(TN_AS_BITS, info->actions));
  e->scores = sim_pool_twins(&e->pool, games * (size_t)info->players * sizeof(float));
  e->last_scores = sim_pool_host(&e->pool, e->scores.bytes);
  e->positions = sim_pool_host(&e->pool, games * info->position_bytes);
  e->starts = sim_pool_host(&e->pool, games * info->position_bytes);
  e->moves = SIM_ON_HOST(&e->pool, sim_name, sim_records_steps(r));
  TN_TRY(sim_pool_status(&e->pool, error));
  TN_TRY(sim_replay_load(&e->replay, r, error));
  TN_TRY(sim_replay_run(&e->replay, (sim_visitor){name_moves, e}, error));
  for (int64_t game = 0; game < sim_records_games(r); game++)
    e->format->print(&(sim_telling){r, game, e->starts + (size_t)game * info->position_bytes,
                                    e->moves + r->offsets[game], r->rewards + game * info->players,
                                    e->last_scores + game * info->players, r->start_index && r->start_index[game],
                                    r->reasons[game] != SIM_UNFINISHED && r->reasons[game] != info->truncation_reason},
                     file);
  return ferror(file) ? sim_file_failure("write", "the games", error) : TN_OK;
}

static tn_status find_format(const sim_game *game, const char *name, const sim_format **found, tn_error *error) {
  const sim_format *const formats[] = {&sim_pgn, &sim_sgf, &sim_move_list};
  for (int i = 0; i < 3; i++) {
    if (!sim_text_is(sim_text_of(name), (*found = formats[i])->name)) continue;
    if (formats[i]->suits(game)) return TN_OK;
    return tn_fail(error, TN_INVALID, "%s holds %s, not %s; choose the format moves", formats[i]->name,
                   formats[i]->games, game->facts.info.name);
  }
  return tn_fail(error, TN_INVALID, "there is no format '%.80s'; games are written as pgn, sgf or moves", name);
}

static tn_status tell(const sim_records *records, const char *format, const sim_machine *machine, sim_progress progress,
                      FILE *file, tn_error *error) {
  exporter e = {};
  TN_TRY(find_format(records->game, format, &e.format, error));
  tn_status status = sim_replay_open(&e.replay, records->game, machine ? machine : &(sim_machine){}, error);
  e.pool.device = e.replay.runner.device;
  if (!status && !(e.part = sim_records_create(records->game, error))) status = TN_NO_MEMORY;
  for (int64_t first = 0, games = sim_records_games(records); !status && first < games; first += TOLD_AT_ONCE) {
    sim_records_clear(e.part);
    status = sim_records_append(e.part, records, first, SIM_LEAST(TOLD_AT_ONCE, games - first), error);
    if (!status) status = tell_part(&e, file, error);
    if (!status)
      status = sim_report(progress, (uint64_t)first, (uint64_t)games, (uint64_t)records->offsets[first], error);
  }
  sim_records_free(e.part);
  sim_pool_free(&e.pool);
  sim_replay_close(&e.replay);
  return status;
}

tn_status sim_records_export(const sim_records *records, const char *format, const sim_machine *machine, FILE *file,
                             tn_error *error) {
  return tell(records, format, machine, (sim_progress){}, file, error);
}

static tn_status tell_shards(const sim_dataset *dataset, const char *format, const sim_machine *machine,
                             sim_progress progress, FILE *file, tn_error *error) {
  sim_stage stage = {progress, dataset->info.summary.games};
  for (int64_t i = 0; i < dataset->info.shards; i++) {
    sim_records *records = sim_dataset_read(dataset, i, error);
    if (!records) return error->status;
    tn_status status =
        tell(records, format, machine, sim_stage_begin(&stage, (uint64_t)sim_records_games(records)), file, error);
    stage.steps += (uint64_t)sim_records_steps(records);
    sim_records_free(records);
    if (status)
      return sim_blame_file(status, sim_shard_path(dataset->path.text, &dataset->manifest.shards[i]).text, error);
  }
  return TN_OK;
}

tn_status sim_dataset_export(const sim_dataset *dataset, const char *format, const sim_machine *machine,
                             sim_progress progress, const char *path, tn_error *error) {
  if (!error) return sim_dataset_export(dataset, format, machine, progress, path, &(tn_error){});
  TN_TRY(find_format(dataset->game, format, &(const sim_format *){}, error));
  if (!path) return tell_shards(dataset, format, machine, progress, stdout, error);
  sim_new_file made;
  TN_TRY(sim_file_begin(&made, path, error));
  FILE *file = fdopen(dup(made.descriptor), "w");
  tn_status status =
      file ? tell_shards(dataset, format, machine, progress, file, error) : sim_file_failure("write", path, error);
  if (file && fclose(file) && !status) status = sim_file_failure("write", path, error);
  return sim_file_end(&made, status, error);
}
