/* Records random games with the kernel that keeps them in registers. A launch is sized so that its logs are likely to
 * fit. Where one does not, the same games are played again for the rest of it. */
#include "engine/batch/shift.h"
#include "engine/records/log_routines.h"
#include "engine/records/records.h"
#include "tensor/runtime/routine.h"

#include <pthread.h>

enum { HOST_ITEMS = 64, GPU_ITEMS_PER_THREAD = 512, TRAYS_EACH = 4 };
static const double log_filling = 0.5;

extern const char tn_text_tiles_routines[], tn_text_log_routines[];
TN_ROUTINE_MOSTLY(read_heads, log_job, job.players == 2 && !job.start_sites, 64, tn_text_tiles_routines,
                  tn_text_log_routines);
TN_ROUTINE_MOSTLY(read_log, log_job, !job.play_sites, 64, tn_text_tiles_routines, tn_text_log_routines);

/* What one thread plays with. */
typedef struct sim_player {
  sim_runner runner;
  sim_pool pool;
  int64_t items;
  double words; /* of the log, that a game takes on average */
  void *log, *heads, *checksum;
  sim_twins used;
} sim_player;

/* The games of a part wait on a tray until those before them are done, so that a thread need not. */
typedef struct sim_tray {
  sim_records *records;
  bool full;
} sim_tray;

static tn_status open_player(sim_player *s, const sim_game *game, const sim_machine *machine, int64_t batch,
                             tn_error *error) {
  TN_TRY(sim_runner_open(&s->runner, game, machine, true, error));
  tn_device *device = s->pool.device = s->runner.device;
  int64_t head_words = SIM_HEADS * sim_head_words(&game->facts.info);
  int64_t fitting = (int64_t)(s->runner.memory / 4 / tn_tiles_bytes(32, SIM_LOG_WORDS + head_words) + 1) * 32;
  s->items =
      SIM_LEAST(tn_device_is_host(device) ? HOST_ITEMS : GPU_ITEMS_PER_THREAD * tn_device_threads(device), fitting);
  if (batch > 0) s->items = SIM_LEAST(s->items, batch);
  s->words = SIM_LOG_WORDS;
  s->log = sim_pool_device(&s->pool, tn_tiles_bytes(s->items, SIM_LOG_WORDS));
  s->heads = sim_pool_device(&s->pool, tn_tiles_bytes(s->items, head_words));
  s->checksum = sim_pool_device(&s->pool, sizeof(uint64_t));
  s->used = sim_pool_twins(&s->pool, (size_t)s->items * sizeof(uint32_t));
  return sim_pool_status(&s->pool, error);
}

static tn_status open_source(sim_random_source *s, const sim_game *game, const sim_run_options *options,
                             tn_error *error) {
  TN_TRY(sim_runner_open(&s->whole, game, &options->machine, true, error));
  int workers = sim_workers_of(s->whole.device);
  sim_machine machine = sim_worker_machine(s->whole.device, options->machine);
  machine.memory = s->whole.memory / (uint64_t)workers;
  s->players = SIM_ON_HOST(&s->pool, sim_player, workers);
  s->trays = SIM_ON_HOST(&s->pool, sim_tray, 1 + TRAYS_EACH * (workers - 1));
  TN_TRY(sim_pool_status(&s->pool, error));
  while (s->count < workers) TN_TRY(open_player(&s->players[s->count++], game, &machine, options->batch, error));
  while (s->tray_count <= TRAYS_EACH * (workers - 1))
    if (!(s->trays[s->tray_count++].records = sim_records_create(game, error))) return TN_NO_MEMORY;
  return TN_OK;
}

void sim_random_source_close(sim_random_source *source) {
  for (int i = 0; i < source->tray_count; i++) sim_records_free(source->trays[i].records);
  for (int i = 0; i < source->count; i++) {
    sim_pool_free(&source->players[i].pool);
    sim_runner_close(&source->players[i].runner);
  }
  sim_pool_free(&source->pool);
  if (source->whole.game) sim_runner_close(&source->whole);
}

static tn_status launch(sim_player *s, const log_job *job, tn_error *error) {
  sim_call call = sim_runner_call(&s->runner, NULL);
  call.ports[SIM_PORT_FIRST_GAME].value = job->first_number;
  call.ports[SIM_PORT_GAMES].value = job->games;
  call.ports[SIM_PORT_STRIDE].value = job->items;
  call.ports[SIM_PORT_WINDOW].value = job->window;
  call.ports[SIM_PORT_LOG].data = s->log;
  call.ports[SIM_PORT_HEADS].data = s->heads;
  call.ports[SIM_PORT_TOTALS].data = job->window ? NULL : s->checksum;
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

static tn_status play_launch(sim_player *s, log_job job, sim_records *r, additions *a, tn_error *error) {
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

static tn_status play_range(sim_player *s, uint64_t first, uint64_t end, sim_records *records, tn_error *error) {
  const sim_game_info *info = &s->runner.game->facts.info;
  log_job job = {s->log,
                 s->heads,
                 .log_words = SIM_LOG_WORDS,
                 (u64)sim_head_words(info),
                 SIM_HEADS,
                 (u64)info->players,
                 (u64)info->start_site_count,
                 (u64)sim_play_sites(info),
                 .first_number = first,
                 .used = s->used.device};
  sim_records_clear(records);
  TN_TRY(tn_clear(s->pool.device, s->checksum, sizeof records->checksum, error));
  for (; job.first_number != end; job.first_number += job.games) {
    double each = SIM_LEAST(SIM_HEADS, log_filling * SIM_LOG_WORDS / (s->words + 1));
    job.games = SIM_LEAST(end - job.first_number, (u64)s->items * SIM_MOST((u64)each, 1));
    job.items = SIM_LEAST(job.games, (u64)s->items);
    additions a = {{s->runner.device}};
    tn_status status = play_launch(s, job, records, &a, error);
    sim_pool_free(&a.pool);
    if (status) return status;
  }
  records->summed = sim_records_games(records);
  return tn_download(s->pool.device, &records->checksum, s->checksum, sizeof records->checksum, error);
}

typedef struct order {
  sim_random_source *source;
  const sim_run_options *options;
  sim_records *records;
  uint64_t each;                /* the games of a part */
  _Atomic uint64_t done, steps; /* what the records have gained */
  pthread_mutex_t lock;         /* of the records, and of which trays are full */
} order;

static tn_status empty_trays(sim_shift *shift, tn_error *error) {
  order *o = shift->context;
  for (sim_tray *tray; (tray = &o->source->trays[shift->turn % o->source->tray_count])->full; shift->turn++) {
    TN_TRY(sim_records_append(o->records, tray->records, 0, sim_records_games(tray->records), error));
    o->records->summed += tray->records->summed;
    o->records->checksum += tray->records->checksum;
    o->done += (uint64_t)sim_records_games(tray->records);
    o->steps += (uint64_t)sim_records_steps(tray->records);
    tray->full = false;
  }
  return TN_OK;
}

static tn_status play_part(sim_shift *shift, int worker, int64_t part, tn_error *error) {
  order *o = shift->context;
  const sim_run_options *options = o->options;
  sim_player *player = &o->source->players[worker];
  sim_tray *tray = &o->source->trays[part % o->source->tray_count];
  uint64_t first = o->each * (uint64_t)part, end = SIM_LEAST(first + o->each, options->games);
  if (!worker && o->done) TN_TRY(sim_report(options->progress, o->done, options->games, o->steps, error));
  if (!sim_shift_await(shift, part + 1 - o->source->tray_count)) return TN_OK;
  player->runner.standing[SIM_PORT_SEED].value = options->seed;
  TN_TRY(play_range(player, options->first_game + first, options->first_game + end, tray->records, error));
  pthread_mutex_lock(&o->lock);
  tray->full = true;
  tn_status status = empty_trays(shift, error);
  pthread_mutex_unlock(&o->lock);
  return status;
}

tn_status sim_random_games(void *context, const sim_run_options *options, sim_records *records, tn_error *error) {
  sim_random_source *s = context;
  if (!options->games) return TN_OK;
  if (!s->whole.game) TN_TRY(open_source(s, records->game, options, error));
  uint64_t workers = (uint64_t)s->count, items = (uint64_t)s->players->items;
  order o = {s, options, records, items * SIM_LEAST(SIM_HEADS, (options->games - 1) / (items * workers) + 1),
             .lock = PTHREAD_MUTEX_INITIALIZER};
  TN_TRY(sim_shift_run(
      &(sim_shift){play_part, &o, s->count, (int64_t)((options->games - 1) / o.each + 1), .eager = true}, error));
  return sim_report(options->progress, o.done, options->games, o.steps, error);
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
