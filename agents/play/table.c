/* The loop of a schedule: deal games to the free slots, let each agent move where it is to play, and step.
 * On the CPU each thread has a table of its own, and never waits for another, unless a callback needs whole batches. */
#include "agents/play/table.h"

#include "engine/batch/shift.h"
#include "engine/records/records.h"
#include "tensor/runtime/routine.h"

#include <omp.h>
#include <stdatomic.h>

enum { OPENER = SIM_MAX_PLAYERS, NOBODY };
enum { MASK, ACTIONS, TO_PLAY, REASON, REWARDS, POLICY, VALUES, ARRAYS };

typedef struct seat {
  uint64_t game;
  int ply, mover; /* an index into the lineup, or one of the two above */
  bool busy;
  float rewards[SIM_MAX_PLAYERS];
} seat;

/* What the tables share. The lock guards the schedule's callbacks and the failure. */
typedef struct hall {
  _Atomic uint64_t dealt, finished, steps;
  omp_lock_t lock;
  tn_error failure;
} hall;

typedef struct table {
  const sim_schedule *schedule;
  hall *hall;
  sim_machine machine;
  int64_t size, busy;
  const sim_game_info *info;
  sim_batch *batch;
  sim_agent opener;
  sim_chooser *choosers[NOBODY];
  sim_pool pool;
  sim_twins arrays[ARRAYS];
  seat *seats;
  uint64_t *numbers;
} table;

#define HOST(type, name) ((type *)t->arrays[name].host)

tn_status sim_lineup_check(const sim_lineup *lineup, tn_error *error) {
  if (lineup->count < 1) return tn_fail(error, TN_INVALID, "there must be an agent");
  for (int i = 1; i < lineup->count; i++)
    if (lineup->agents[i]->game != lineup->agents[0]->game)
      return tn_fail(error, TN_INVALID, "the agents were made for different games");
  return TN_OK;
}

/* The agents share the memory. A batch that was asked for shrinks only to fit a budget. */
static int64_t batch_size(const sim_schedule *s) {
  sim_machine share = s->options.machine;
  share.memory = (share.memory + (uint64_t)s->lineup.count - 1) / (uint64_t)s->lineup.count;
  int64_t size = s->options.batch ? s->options.batch : INT64_MAX;
  for (int i = 0; i < s->lineup.count; i++) {
    const sim_agent *agent = s->lineup.agents[i];
    if (!s->options.batch) size = SIM_LEAST(size, sim_agent_batch(agent, &share));
    size = (int64_t)SIM_LEAST((uint64_t)size, SIM_LEAST(s->options.games, 1 << 24));
    if (share.memory) size = SIM_LEAST(size, SIM_MOST(sim_agent_most_slots(agent, share.memory), 1));
  }
  return size;
}

static tn_status open_table(table *t, tn_error *error) {
  const sim_schedule *s = t->schedule;
  const sim_game *game = s->lineup.agents[0]->game;
  t->info = &game->facts.info;
  t->batch->runner.standing[SIM_PORT_STRIDE].value = 0;
  t->pool.device = sim_batch_device(t->batch);
  const int bytes[ARRAYS] = {1, 4, 4, 1, 4 * t->info->players, 4 * t->info->actions, 4 * t->info->players};
  for (int i = 0; i < (s->targets ? ARRAYS : POLICY); i++)
    t->arrays[i] = sim_pool_twins(&t->pool, (size_t)(t->size * bytes[i]));
  t->seats = SIM_ON_HOST(&t->pool, seat, t->size);
  t->numbers = SIM_ON_HOST(&t->pool, uint64_t, t->size);
  TN_TRY(sim_pool_status(&t->pool, error));
  t->opener = (sim_agent){game, SIM_RANDOM};
  for (int i = 0; i < NOBODY; i++) {
    const sim_agent *agent = i == OPENER ? &t->opener : i < s->lineup.count ? s->lineup.agents[i] : NULL;
    if (agent && !(t->choosers[i] = sim_chooser_create(agent, t->batch, s->purpose, error))) return error->status;
  }
  return s->take_records ? sim_batch_record(t->batch, error) : TN_OK;
}

/* With a stride of zero, a slot that is reset plays the number that it has been given. */
static tn_status deal(table *t, tn_error *error) {
  const sim_schedule *s = t->schedule;
  if (t->busy == t->size || t->hall->dealt >= s->options.games) return TN_OK;
  uint64_t next = atomic_fetch_add(&t->hall->dealt, (uint64_t)(t->size - t->busy));
  for (int64_t slot = 0; slot < t->size; slot++) {
    if (!(HOST(bool, MASK)[slot] = !t->seats[slot].busy && next < s->options.games)) continue;
    t->numbers[slot] = s->openings ? s->openings[next / 2] : s->options.first_game + next;
    t->seats[slot] = (seat){next++, .busy = true};
    t->busy++;
  }
  TN_TRY(tn_upload(t->pool.device, t->batch->store.regions[SIM_NUMBER_REGION], t->numbers,
                   (size_t)t->size * sizeof *t->numbers, error));
  TN_TRY(sim_pool_send(&t->pool, t->arrays[MASK], error));
  return sim_batch_reset(t->batch, t->arrays[MASK].device, &(sim_outputs){.to_play = t->arrays[TO_PLAY].device}, error);
}

static bool goes_on(void *context, double done, uint64_t steps) {
  const table *t = context;
  hall *h = t->hall;
  omp_set_lock(&h->lock);
  bool going = !h->failure.status && !sim_report(t->schedule->options.progress, h->finished, t->schedule->options.games,
                                                 h->steps, &h->failure);
  omp_unset_lock(&h->lock);
  return going;
}

static tn_status note_targets(table *t, tn_error *error) {
  TN_TRY(sim_pool_fetch(&t->pool, t->arrays[POLICY], error));
  TN_TRY(sim_pool_fetch(&t->pool, t->arrays[VALUES], error));
  for (int64_t slot = 0; slot < t->size; slot++)
    if (HOST(bool, MASK)[slot])
      TN_TRY(sim_batch_note_policy(t->batch, slot, HOST(float, POLICY) + slot * t->info->actions,
                                   HOST(float, VALUES) + slot * t->info->players, error));
  return TN_OK;
}

static tn_status let_move(table *t, int mover, tn_error *error) {
  const sim_schedule *s = t->schedule;
  bool any = false, noting = s->targets && mover < s->lineup.count && sim_looks_ahead(s->lineup.agents[mover]);
  for (int64_t slot = 0; slot < t->size; slot++) any |= HOST(bool, MASK)[slot] = t->seats[slot].mover == mover;
  if (!any) return TN_OK;
  sim_decision decision = {t->arrays[ACTIONS].device, .progress = {goes_on, t}};
  if (noting) decision.policy = t->arrays[POLICY].device, decision.values = t->arrays[VALUES].device;
  TN_TRY(sim_pool_send(&t->pool, t->arrays[MASK], error));
  TN_TRY(sim_choose(t->choosers[mover], t->arrays[MASK].device, &decision, error));
  return noting ? note_targets(t, error) : TN_OK;
}

static tn_status decide(table *t, tn_error *error) {
  const sim_schedule *s = t->schedule;
  TN_TRY(sim_pool_fetch(&t->pool, t->arrays[TO_PLAY], error));
  for (int64_t slot = 0; slot < t->size; slot++) {
    seat *own = &t->seats[slot];
    int turn = HOST(int32_t, TO_PLAY)[slot] + (s->openings ? (int)(own->game % 2) : 0);
    own->mover = !own->busy ? NOBODY : own->ply < s->opening_plies ? OPENER : turn % s->lineup.count;
  }
  for (int mover = 0; mover < NOBODY; mover++)
    if (t->choosers[mover]) TN_TRY(let_move(t, mover, error));
  return TN_OK;
}

static tn_status step(table *t, tn_error *error) {
  const sim_schedule *s = t->schedule;
  sim_outputs out = {
      .to_play = t->arrays[TO_PLAY].device, .rewards = t->arrays[REWARDS].device, .reason = t->arrays[REASON].device};
  for (int64_t slot = 0; slot < t->size; slot++) HOST(bool, MASK)[slot] = t->seats[slot].busy;
  TN_TRY(sim_pool_send(&t->pool, t->arrays[MASK], error));
  TN_TRY(sim_batch_step_some(t->batch, t->arrays[MASK].device, t->arrays[ACTIONS].device, &out, error));
  t->hall->steps += (uint64_t)t->busy;
  TN_TRY(sim_pool_fetch(&t->pool, t->arrays[REASON], error));
  TN_TRY(sim_pool_fetch(&t->pool, t->arrays[REWARDS], error));
  for (int64_t slot = 0; slot < t->size; slot++) {
    seat *own = &t->seats[slot];
    if (!own->busy) continue;
    own->ply++;
    for (int player = 0; player < t->info->players; player++)
      own->rewards[player] += HOST(float, REWARDS)[slot * t->info->players + player];
    if ((own->busy = !HOST(uint8_t, REASON)[slot])) continue;
    t->busy--;
    t->hall->finished++;
    if (s->take_rewards) s->take_rewards(s->context, own->game, own->rewards);
  }
  return TN_OK;
}

static tn_status hand_over(table *t, tn_error *error) {
  sim_records *records = sim_batch_take_records(t->batch, error);
  if (!records) return error->status;
  omp_set_lock(&t->hall->lock);
  tn_status status = t->schedule->take_records(t->schedule->context, records, error);
  omp_unset_lock(&t->hall->lock);
  sim_records_free(records);
  return status;
}

static tn_status play(table *t, tn_error *error) {
  const sim_schedule *s = t->schedule;
  const sim_batch_options options = {t->size, s->options.seed, .machine = t->machine, .manual_reset = true};
  if (!(t->batch = sim_batch_create(s->lineup.agents[0]->game, &options, error))) return error->status;
  TN_TRY(open_table(t, error));
  while (goes_on(t, 0, 0)) {
    TN_TRY(deal(t, error));
    int64_t before = t->busy;
    if (!before) break;
    TN_TRY(decide(t, error));
    TN_TRY(step(t, error));
    if (s->take_records && t->busy < before) TN_TRY(hand_over(t, error));
  }
  return TN_OK;
}

static void sit(table t) {
  tn_error error;
  tn_status status = play(&t, &error);
  omp_set_lock(&t.hall->lock);
  if (status && !t.hall->failure.status) t.hall->failure = error;
  omp_unset_lock(&t.hall->lock);
  for (int i = 0; i < NOBODY; i++) sim_chooser_free(t.choosers[i]);
  sim_pool_free(&t.pool);
  sim_batch_free(t.batch);
}

static tn_status count_tables(const sim_schedule *s, int64_t size, int *tables, tn_error *error) {
  tn_device *device =
      tn_device_open(&(tn_device_options){s->options.machine.device, s->options.machine.threads}, error);
  if (!device) return error->status;
  *tables = (int)SIM_LEAST(sim_workers_of(device), size);
  for (int i = 0; i < s->lineup.count; i++)
    if (s->lineup.agents[i]->callbacks.answer) *tables = 1;
  tn_device_close(device);
  return TN_OK;
}

tn_status sim_play_schedule(const sim_schedule *s, tn_error *error) {
  if (!error) return sim_play_schedule(s, &(tn_error){});
  if (s->options.batch < 0)
    return tn_fail(error, TN_INVALID, "a batch cannot have %lld slots", (long long)s->options.batch);
  if (!s->options.games) return TN_OK;
  hall h = {};
  table t = {s, &h, s->options.machine, batch_size(s)};
  int tables = 1;
  TN_TRY(count_tables(s, t.size, &tables, error));
  t.size /= tables;
  if (tables > 1) t.machine.threads = 1;
  omp_init_lock(&h.lock);
  if (tables == 1) sit(t);
  else {
#pragma omp parallel num_threads(tables)
    sit(t);
  }
  omp_destroy_lock(&h.lock);
  return (*error = h.failure).status;
}
