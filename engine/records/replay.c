/* Games are sorted by how they start and are judged, and then by falling length. So a group of slots has one kind of
 * game, and those still playing are always its first. */
#include "engine/records/replay.h"

#include "tensor/runtime/routine.h"

#include <string.h>

enum { KINDS = 2 * SIM_JUDGINGS, HOST_SLOTS_PER_THREAD = 4096, GPU_SLOTS = 1 << 17, BYTES_PER_THREAD = 4 << 20 };

extern const char tn_text_replay_routines[];
TN_ROUTINE(begin_replay, replay_job, 1024, tn_text_replay_routines);
TN_ROUTINE_MOSTLY(go_on, replay_job, !job.pays && !job.records.play_sites, 512, tn_text_replay_routines);

tn_status sim_replay_open(sim_replay *replay, const sim_game *game, const sim_machine *machine, tn_error *error) {
  *replay = (sim_replay){};
  TN_TRY(sim_runner_open(&replay->runner, game, machine, true, error));
  replay->pool.device = replay->columns.device = replay->runner.device;
  replay->job.pays = game->facts.rewards_in_play;
  replay->runner.standing[SIM_PORT_FORFEIT].value = true;
  return TN_OK;
}

void sim_replay_close(sim_replay *replay) {
  sim_pool_free(&replay->columns);
  sim_pool_free(&replay->pool);
  sim_store_close(&replay->runner, &replay->store);
  sim_runner_close(&replay->runner);
}

int64_t sim_replay_width(const sim_replay *replay) {
  const sim_runner *runner = &replay->runner;
  int64_t bytes = (int64_t)runner->game->facts.info.state_bytes;
  int64_t slots = tn_device_is_host(runner->device)
                      ? tn_device_threads(runner->device) * SIM_LEAST(HOST_SLOTS_PER_THREAD, BYTES_PER_THREAD / bytes)
                      : GPU_SLOTS;
  return SIM_LEAST(slots, (int64_t)(runner->memory / 8) / bytes) / 32 * 32 + 32;
}

static tn_status provide_slots(sim_replay *replay, int64_t slots, tn_error *error) {
  const sim_game_info *info = &replay->runner.game->facts.info;
  if (slots <= replay->store.size) return TN_OK;
  sim_pool *pool = &replay->pool;
  replay_job *job = &replay->job;
  sim_pool_free(pool);
  sim_store_close(&replay->runner, &replay->store);
  job->step = SIM_ON_DEVICE(pool, int, slots);
  job->action = SIM_ON_DEVICE(pool, int, slots);
  job->forced = SIM_ON_DEVICE(pool, int, slots * info->chance_site_count);
  job->paid = SIM_ON_DEVICE(pool, float, slots * info->players);
  job->step_rewards = SIM_ON_DEVICE(pool, float, slots * info->players);
  job->step_reason = SIM_ON_DEVICE(pool, u8, slots);
  job->step_digest = SIM_ON_DEVICE(pool, u32, slots);
  job->step_chance = SIM_ON_DEVICE(pool, int, slots * info->chance_site_count);
  replay->faults = sim_pool_twins(pool, (size_t)slots * sizeof(int));
  job->faults = replay->faults.device;
  tn_status status = sim_pool_status(pool, error);
  if (!status) status = sim_store_open(&replay->runner, &replay->store, slots, error);
  if (status) sim_store_close(&replay->runner, &replay->store);
  return status;
}

static int kind_of(const sim_records *r, int64_t game) {
  return 2 * (r->judging ? r->judging[game] : 0) + (r->start_index && r->start_index[game]);
}

static const int32_t *sort_games(sim_pool *pool, const sim_records *r) {
  int64_t games = r->count[SIM_PER_GAME];
  int lengths = 1;
  for (int64_t game = 0; game < games; game++) lengths = SIM_MOST(lengths, sim_game_length(r, game) + 1);
  int32_t *order = SIM_ON_HOST(pool, int32_t, games), *places = SIM_ON_HOST(pool, int32_t, KINDS *lengths + 1);
  if (!places) return NULL;
#define KEY(game) ((kind_of(r, game) + 1) * lengths - 1 - sim_game_length(r, game))
  for (int64_t game = 0; game < games; game++) places[KEY(game) + 1]++;
  for (int key = 0; key < KINDS * lengths; key++) places[key + 1] += places[key];
  for (int64_t game = 0; game < games; game++) order[places[KEY(game)]++] = (int32_t)game;
  return order;
}

tn_status sim_replay_load(sim_replay *replay, const sim_records *r, tn_error *error) {
  const sim_facts *facts = &replay->runner.game->facts;
  sim_pool *pool = &replay->columns;
  sim_pool_free(pool);
  TN_TRY(provide_slots(replay, SIM_LEAST(r->count[SIM_PER_GAME], sim_replay_width(replay)), error));
#define COLUMN(name) sim_pool_upload(pool, r->columns[SIM_COLUMN_##name], sim_column_bytes(r, SIM_COLUMN_##name))
  replay->job.records = (device_records){COLUMN(NUMBERS),
                                         COLUMN(OFFSETS),
                                         COLUMN(POLICY_OFFSETS),
                                         COLUMN(REWARDS),
                                         COLUMN(POLICY_WEIGHTS),
                                         COLUMN(VALUES),
                                         COLUMN(DIGESTS),
                                         COLUMN(POLICY_ACTIONS),
                                         COLUMN(START_CHANCE),
                                         COLUMN(CHANCE),
                                         COLUMN(ACTIONS),
                                         COLUMN(REASONS),
                                         facts->info.players,
                                         facts->info.start_site_count,
                                         sim_play_sites(&facts->info),
                                         facts->forfeit_reason};
  replay->records = r;
  replay->order = sort_games(pool, r);
  replay->device_order = sim_pool_upload(pool, replay->order, (size_t)r->count[SIM_PER_GAME] * sizeof(int32_t));
  return sim_pool_status(pool, error);
}

static tn_status blame(sim_replay *replay, int64_t slot, int fault, tn_error *error) {
  static const char *const causes[] = {[REPLAY_ILLEGAL] = "the move is not legal",
                                       [REPLAY_OVER] = "the game ends before its record does",
                                       [REPLAY_CHANCE] = "the outcome of chance cannot happen",
                                       [REPLAY_POSITION] = "the last position is another",
                                       [REPLAY_RESULT] = "the result is another"};
  replay->culprit = replay->games[slot];
  return tn_fail(error, TN_BAD_FILE, "game %llu does not replay: at move %d, %s; it was played under other rules",
                 (unsigned long long)replay->records->numbers[replay->culprit], fault >> 8, causes[fault & 0xff]);
}

static tn_status check_chance(sim_replay *replay, int64_t slots, const sim_call *call, tn_error *error) {
  uint64_t faults[SIM_FAULTS];
  if (!call->ports[SIM_PORT_FORCED].data) return TN_OK;
  TN_TRY(sim_runner_launch(&replay->runner, SIM_CHECK, slots, call, error));
  TN_TRY(tn_download(replay->runner.device, faults, replay->runner.faults, sizeof faults, error));
  if (faults[SIM_FAULT_CHANCE] == UINT64_MAX) return TN_OK;
  TN_TRY(sim_runner_clear_faults(&replay->runner, error));
  return blame(replay, (int64_t)(faults[SIM_FAULT_CHANCE] >> 32), REPLAY_CHANCE | (replay->job.ply + 1) << 8, error);
}

static tn_status place_games(sim_replay *replay, int64_t slots, tn_error *error) {
  const sim_records *r = replay->records;
  size_t bytes = r->row_bytes[SIM_COLUMN_STARTS];
  sim_pool pool = {};
  char *positions = sim_pool_host(&pool, (size_t)slots * bytes);
  for (int64_t slot = 0; positions && slot < slots; slot++)
    memcpy(positions + (size_t)slot * bytes, r->starts + (size_t)(r->start_index[replay->games[slot]] - 1) * bytes,
           bytes);
  tn_status status = positions ? sim_store_set_positions(&replay->runner, &replay->store, slots, positions, error)
                               : sim_pool_status(&pool, error);
  sim_pool_free(&pool);
  if (status == TN_INVALID && error) error->status = TN_BAD_FILE;
  return status == TN_INVALID ? TN_BAD_FILE : status;
}

static tn_status play_group(sim_replay *replay, int64_t slots, sim_visitor visitor, tn_error *error) {
  sim_runner *runner = &replay->runner;
  replay_job *job = &replay->job;
  int kind = kind_of(replay->records, replay->culprit = *replay->games);
  sim_runner_judge(runner, kind / 2 == SIM_ADJUDICATED, kind / 2 == SIM_LENIENT);
  sim_call call = sim_runner_call(runner, &replay->store);
  if (runner->game->facts.info.chance_site_count) call.ports[SIM_PORT_FORCED].data = job->forced;
  job->ply = 0;
  TN_TRY(tn_routine_run(runner->device, &begin_replay_routine, job, slots, error));
  TN_TRY(check_chance(replay, slots, &call, error));
  TN_TRY(kind % 2 ? place_games(replay, slots, error) : sim_runner_launch(runner, SIM_BEGIN, slots, &call, error));
  call.ports[SIM_PORT_ACTIONS].data = job->action;
  call.ports[SIM_PORT_REWARDS].data = (void *)job->step_rewards;
  call.ports[SIM_PORT_REASON].data = (void *)job->step_reason;
  call.ports[SIM_PORT_CHANCE].data = (void *)job->step_chance;
  for (int64_t playing = slots;; job->ply++) {
    int64_t held = playing;
    while (playing && sim_game_length(replay->records, replay->games[playing - 1]) == job->ply) playing--;
    job->playing = (int)playing;
    TN_TRY(tn_routine_run(runner->device, &go_on_routine, job, held, error));
    if (visitor.visit) TN_TRY(visitor.visit(visitor.context, replay, playing, held, error));
    if (!playing) break;
    bool some_end = sim_game_length(replay->records, replay->games[playing - 1]) == job->ply + 1;
    call.ports[SIM_PORT_DIGEST].data = some_end ? (void *)job->step_digest : NULL;
    TN_TRY(check_chance(replay, playing, &call, error));
    TN_TRY(sim_runner_launch(runner, SIM_STEP, playing, &call, error));
  }
  TN_TRY(sim_pool_fetch(&replay->pool, replay->faults, error));
  for (int64_t slot = 0; slot < slots; slot++)
    if (((const int *)replay->faults.host)[slot])
      return blame(replay, slot, ((const int *)replay->faults.host)[slot], error);
  return TN_OK;
}

tn_status sim_replay_run(sim_replay *replay, sim_visitor visitor, tn_error *error) {
  const sim_records *r = replay->records;
  for (int64_t first = 0, end = 0, games = r->count[SIM_PER_GAME]; first < games; first = end) {
    while (end < games && end - first < replay->store.size &&
           kind_of(r, replay->order[end]) == kind_of(r, replay->order[first]))
      end++;
    replay->games = replay->order + first;
    replay->job.game = replay->device_order + first;
    TN_TRY(play_group(replay, end - first, visitor, error));
  }
  return TN_OK;
}

tn_status sim_records_verify(const sim_records *records, const sim_machine *machine, tn_error *error) {
  sim_replay replay;
  tn_status status = sim_replay_open(&replay, records->game, machine ? machine : &(sim_machine){}, error);
  if (!status) status = sim_replay_load(&replay, records, error);
  if (!status) status = sim_replay_run(&replay, (sim_visitor){}, error);
  sim_replay_close(&replay);
  return status;
}
