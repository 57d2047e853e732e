/* Records random games with the kernel that keeps them in registers. A launch is sized so that its logs are likely to
 * fit. Where one does not, the same games are played again for the rest of it. */
#include "engine/records/log_routines.h"
#include "engine/records/records.h"
#include "tensor/runtime/routine.h"

enum { ITEMS_PER_THREAD = 512 };
static const double log_filling = 0.5;

extern const char tn_text_tiles_routines[], tn_text_log_routines[];
TN_ROUTINE(read_heads, log_job, 64, tn_text_tiles_routines, tn_text_log_routines);
TN_ROUTINE(read_log, log_job, 64, tn_text_tiles_routines, tn_text_log_routines);

static tn_status open_source(sim_random_source *s, const sim_game *game, const sim_run_options *options,
                             tn_error *error) {
  TN_TRY(sim_runner_open(&s->runner, game, &options->machine, true, error));
  int64_t head_words = SIM_HEADS * sim_head_words(&game->facts.info);
  int64_t fitting = (int64_t)(s->runner.memory / 4 / tn_tiles_bytes(32, SIM_LOG_WORDS + head_words) + 1) * 32;
  s->pool.device = s->runner.device;
  s->items = SIM_LEAST(ITEMS_PER_THREAD * tn_device_threads(s->runner.device), fitting);
  if (options->batch > 0) s->items = SIM_LEAST(s->items, options->batch);
  s->words = SIM_LOG_WORDS;
  s->log = sim_pool_device(&s->pool, tn_tiles_bytes(s->items, SIM_LOG_WORDS));
  s->heads = sim_pool_device(&s->pool, tn_tiles_bytes(s->items, head_words));
  s->used = sim_pool_twins(&s->pool, (size_t)s->items * sizeof(uint32_t));
  return sim_pool_status(&s->pool, error);
}

void sim_random_source_close(sim_random_source *source) {
  sim_pool_free(&source->pool);
  if (source->runner.game) sim_runner_close(&source->runner);
}

static tn_status launch(sim_random_source *s, const log_job *job, tn_error *error) {
  sim_call call = sim_runner_call(&s->runner, NULL);
  call.ports[SIM_PORT_FIRST_GAME].value = job->first_number;
  call.ports[SIM_PORT_GAMES].value = job->games;
  call.ports[SIM_PORT_STRIDE].value = job->items;
  call.ports[SIM_PORT_WINDOW].value = job->window;
  call.ports[SIM_PORT_LOG].data = s->log;
  call.ports[SIM_PORT_HEADS].data = s->heads;
  return sim_runner_launch(&s->runner, SIM_RECORD, (int64_t)job->items, &call, error);
}

/* The rows that a launch adds to each column of one unit, and where the device writes them. */
typedef struct additions {
  sim_pool pool;
  sim_twins columns[SIM_COLUMNS_OF_RECORDS];
} additions;

static tn_status make_room(sim_records *r, sim_unit unit, int64_t count, additions *a, tn_error *error) {
  int64_t more[SIM_UNITS] = {};
  more[unit] = count;
  TN_TRY(sim_records_reserve(r, more, 0, error));
  for (sim_column c = 0; c < SIM_COLUMNS_OF_RECORDS; c++) {
    if (sim_column_rows[c].unit != unit || !r->columns[c]) continue;
    sim_twins *rows = &a->columns[c];
    rows->host = (char *)r->columns[c] + (size_t)r->count[unit] * r->row_bytes[c];
    rows->bytes = (size_t)(count + sim_column_rows[c].bounds) * r->row_bytes[c];
    rows->device = sim_pool_device_twin(&a->pool, rows->host, rows->bytes);
  }
  return sim_pool_status(&a->pool, error);
}

static tn_status fetch(const additions *a, sim_unit unit, tn_error *error) {
  for (sim_column c = 0; c < SIM_COLUMNS_OF_RECORDS; c++)
    if (sim_column_rows[c].unit == unit) TN_TRY(sim_pool_fetch(&a->pool, a->columns[c], error));
  return TN_OK;
}

static tn_status play_launch(sim_random_source *s, log_job job, sim_records *r, additions *a, tn_error *error) {
  TN_TRY(launch(s, &job, error));
  TN_TRY(make_room(r, SIM_PER_GAME, (int64_t)job.games, a, error));
  job.numbers = a->columns[SIM_COLUMN_NUMBERS].device;
  job.offsets = a->columns[SIM_COLUMN_OFFSETS].device;
  job.rewards = a->columns[SIM_COLUMN_REWARDS].device;
  job.digests = a->columns[SIM_COLUMN_DIGESTS].device;
  job.reasons = a->columns[SIM_COLUMN_REASONS].device;
  job.start_chance = a->columns[SIM_COLUMN_START_CHANCE].device;
  TN_TRY(tn_routine_run(s->pool.device, &read_heads_routine, &job, (int64_t)job.items, error));
  TN_TRY(fetch(a, SIM_PER_GAME, error));
  TN_TRY(sim_pool_fetch(&s->pool, s->used, error));

  int32_t *offsets = r->offsets + r->count[SIM_PER_GAME];
  int64_t steps = 0, words = 0, longest = 0;
  *offsets = (int32_t)r->count[SIM_PER_STEP];
  for (u64 game = 1; game <= job.games; game++) offsets[game] = (int32_t)(*offsets + (steps += offsets[game]));
  for (const uint32_t *used = s->used.host, *end = used + job.items; used < end; words += *used++)
    longest = SIM_MOST(longest, *used);
  s->words = (double)words / (double)job.games;

  TN_TRY(make_room(r, SIM_PER_STEP, steps, a, error));
  TN_TRY(sim_pool_send(&a->pool, (sim_twins){job.offsets, r->offsets + r->count[SIM_PER_GAME], (job.games + 1) * 4},
                       error));
  job.actions = a->columns[SIM_COLUMN_ACTIONS].device;
  job.chance = a->columns[SIM_COLUMN_CHANCE].device;
  for (; job.window < (u64)longest; job.window += SIM_LOG_WORDS) {
    if (job.window) TN_TRY(launch(s, &job, error));
    TN_TRY(tn_routine_run(s->pool.device, &read_log_routine, &job, (int64_t)job.items, error));
  }
  TN_TRY(fetch(a, SIM_PER_STEP, error));
  r->count[SIM_PER_GAME] += (int64_t)job.games;
  r->count[SIM_PER_STEP] += steps;
  return TN_OK;
}

/* The records have no optional columns. */
tn_status sim_random_games(void *context, const sim_run_options *options, sim_records *records, tn_error *error) {
  sim_random_source *s = context;
  const sim_game_info *info = &records->game->facts.info;
  if (!s->runner.game) TN_TRY(open_source(s, records->game, options, error));
  s->runner.standing[SIM_PORT_SEED].value = options->seed;
  log_job job = {s->log,
                 s->heads,
                 (u64)tn_tile_items(s->runner.device),
                 .log_words = SIM_LOG_WORDS,
                 (u64)sim_head_words(info),
                 SIM_HEADS,
                 (u64)info->players,
                 (u64)info->start_site_count,
                 (u64)sim_play_sites(info),
                 .used = s->used.device};
  for (uint64_t done = 0, steps = (uint64_t)sim_records_steps(records); done < options->games; done += job.games) {
    double each = SIM_LEAST(SIM_HEADS, log_filling * SIM_LOG_WORDS / (s->words + 1));
    job.games = SIM_LEAST(options->games - done, (u64)s->items * SIM_MOST((u64)each, 1));
    job.items = SIM_LEAST(job.games, (u64)s->items);
    job.first_number = options->first_game + done;
    additions a = {{s->runner.device}};
    tn_status status = play_launch(s, job, records, &a, error);
    sim_pool_free(&a.pool);
    if (status) return status;
    TN_TRY(sim_report(options->progress, done + job.games, options->games, (uint64_t)sim_records_steps(records) - steps,
                      error));
  }
  return TN_OK;
}

tn_status sim_records_play(sim_records *records, const sim_run_options *options, tn_error *error) {
  sim_random_source source = {};
  sim_records *played = sim_records_create(records->game, error);
  tn_status status = played ? sim_random_games(&source, options, played, error) : TN_NO_MEMORY;
  if (!status) status = sim_records_append(records, played, 0, sim_records_games(played), error);
  sim_records_free(played);
  sim_random_source_close(&source);
  return status;
}
