/* Watches a batch that a caller drives, and keeps a draft of the game in each slot. */
#include "engine/records/records.h"

#include <stdlib.h>
#include <string.h>

enum { ACTIONS, MASK, REWARDS, REASON, DIGEST, CHANCE, NUMBER, OVER, WATCHED };
static const int ports[WATCHED] = {SIM_PORT_ACTIONS, SIM_PORT_MASK,   SIM_PORT_REWARDS, SIM_PORT_REASON,
                                   SIM_PORT_DIGEST,  SIM_PORT_CHANCE, SIM_PORT_NUMBER,  SIM_PORT_TERMINATED};

typedef struct seat {
  sim_draft draft;
  bool playing; /* a game whose start was seen */
  sim_target target;
  float *noted; /* what the target points into */
  size_t noted_room;
} seat;

typedef struct recorder {
  sim_watcher watcher;
  sim_batch *batch;
  sim_pool pool;
  sim_twins own[WATCHED];
  const void *seen[WATCHED]; /* of the latest launch, on the host */
  seat *seats;
  sim_records *ended;
} recorder;

static const sim_game *game_of(const recorder *r) { return r->batch->runner.game; }

static void bind(sim_watcher *self, sim_call *call) {
  for (int i = REWARDS; i <= CHANCE; i++)
    if (!call->ports[ports[i]].data) call->ports[ports[i]].data = ((recorder *)self)->own[i].device;
}

static tn_status see(recorder *r, const sim_call *call, int first, int last, tn_error *error) {
  for (int i = first; i <= last; i++) {
    void *given = call->ports[ports[i]].data;
    r->seen[i] = given && r->own[i].host != r->own[i].device ? r->own[i].host : given;
    if (given) TN_TRY(tn_download(r->pool.device, (void *)r->seen[i], given, r->own[i].bytes, error));
  }
  return TN_OK;
}

static tn_status see_starts(recorder *r, tn_error *error) {
  sim_call call = sim_runner_call(&r->batch->runner, &r->batch->store);
  call.ports[SIM_PORT_NUMBER].data = r->own[NUMBER].device;
  call.ports[SIM_PORT_TERMINATED].data = r->own[OVER].device;
  TN_TRY(sim_runner_launch(&r->batch->runner, SIM_VIEW, r->batch->store.size, &call, error));
  TN_TRY(sim_pool_fetch(&r->pool, r->own[NUMBER], error));
  return sim_pool_fetch(&r->pool, r->own[OVER], error);
}

static bool is_chosen(const recorder *r, int64_t slot) { return !r->seen[MASK] || ((const bool *)r->seen[MASK])[slot]; }

static const int32_t *chance_of(const recorder *r, int64_t slot) {
  return (const int32_t *)r->seen[CHANCE] + slot * game_of(r)->facts.info.chance_site_count;
}

static tn_status end_game(recorder *r, seat *s, int reason, tn_error *error) {
  s->playing = false;
  return sim_draft_finish(&s->draft, reason, r->batch->options.skip_adjudication, r->ended, error);
}

static tn_status begin_game(recorder *r, int64_t slot, const void *position, tn_error *error) {
  seat *s = &r->seats[slot];
  if (s->playing && s->draft.steps) TN_TRY(end_game(r, s, SIM_UNFINISHED, error));
  s->target.count = 0;
  TN_TRY(sim_draft_begin(&s->draft, game_of(r), ((const uint64_t *)r->own[NUMBER].host)[slot], position,
                         position ? NULL : chance_of(r, slot), error));
  s->playing = !((const bool *)r->own[OVER].host)[slot];
  return TN_OK;
}

/* The action of a forfeit is left out, because it would not replay. */
static tn_status note_step(recorder *r, int64_t slot, tn_error *error) {
  const sim_facts *facts = &game_of(r)->facts;
  seat *s = &r->seats[slot];
  int reason = ((const uint8_t *)r->seen[REASON])[slot];
  if (!s->playing || !is_chosen(r, slot)) return TN_OK;
  if (reason != facts->forfeit_reason)
    TN_TRY(sim_draft_add(&s->draft, game_of(r), ((const int32_t *)r->seen[ACTIONS])[slot], chance_of(r, slot),
                         s->target, error));
  s->target.count = 0;
  s->draft.digest = ((const uint32_t *)r->seen[DIGEST])[slot];
  for (int player = 0; player < facts->info.players; player++)
    s->draft.rewards[player] += ((const float *)r->seen[REWARDS])[slot * facts->info.players + player];
  return reason ? end_game(r, s, reason, error) : TN_OK;
}

static tn_status stepped(recorder *r, const sim_call *call, tn_error *error) {
  uint64_t latch;
  TN_TRY(tn_download(r->pool.device, &latch, r->batch->runner.faults + SIM_FAULTS, sizeof latch, error));
  if (!latch) return TN_OK;
  TN_TRY(see(r, call, ACTIONS, CHANCE, error));
  for (int64_t slot = 0; slot < r->batch->store.size; slot++) TN_TRY(note_step(r, slot, error));
  if (!call->ports[SIM_PORT_AUTO_RESET].value) return TN_OK;
  TN_TRY(see_starts(r, error));
  for (int64_t slot = 0; slot < r->batch->store.size; slot++)
    if (((const uint8_t *)r->seen[REASON])[slot]) TN_TRY(begin_game(r, slot, NULL, error));
  return TN_OK;
}

static tn_status launched(sim_watcher *self, sim_kernel kernel, const sim_call *call, tn_error *error) {
  recorder *r = (recorder *)self;
  if (kernel == SIM_STEP) return stepped(r, call, error);
  TN_TRY(see(r, call, MASK, MASK, error));
  TN_TRY(see(r, call, CHANCE, CHANCE, error));
  TN_TRY(see_starts(r, error));
  for (int64_t slot = 0; slot < r->batch->store.size; slot++)
    if (is_chosen(r, slot)) TN_TRY(begin_game(r, slot, NULL, error));
  return TN_OK;
}

static tn_status placed(sim_watcher *self, const int32_t *slots, int64_t count, const void *positions,
                        tn_error *error) {
  recorder *r = (recorder *)self;
  TN_TRY(see_starts(r, error));
  for (int64_t i = 0; i < count; i++)
    TN_TRY(begin_game(r, slots ? slots[i] : i,
                      (const char *)positions + (size_t)i * game_of(r)->facts.info.position_bytes, error));
  return TN_OK;
}

static void free_recorder(sim_watcher *self) {
  recorder *r = (recorder *)self;
  for (int64_t slot = 0; r->seats && slot < r->batch->store.size; slot++) {
    free(r->seats[slot].draft.bytes);
    free(r->seats[slot].noted);
  }
  sim_records_free(r->ended);
  sim_pool_free(&r->pool);
  free(r);
}

tn_status sim_batch_record(sim_batch *batch, tn_error *error) {
  const sim_game_info *info = &batch->runner.game->facts.info;
  if (batch->watcher) return TN_OK;
  TN_TRY(sim_runner_compile(&batch->runner, SIM_VIEW, error));
  recorder *r = calloc(1, sizeof *r);
  if (!r) return tn_fail(error, TN_NO_MEMORY, "out of memory for a recorder");
  *r = (recorder){{bind, launched, placed, free_recorder}, batch, {batch->runner.device}};
  const int bytes[WATCHED] = {4, 1, 4 * info->players, 1, 4, 4 * info->chance_site_count, 8, 1};
  for (int i = 0; i < WATCHED; i++) r->own[i] = sim_pool_twins(&r->pool, (size_t)(batch->store.size * bytes[i]));
  r->seats = SIM_ON_HOST(&r->pool, seat, batch->store.size);
  if (r->seats) r->ended = sim_records_create(batch->runner.game, &r->pool.failure);
  tn_status status = sim_pool_status(&r->pool, error);
  if (status) free_recorder(&r->watcher);
  else batch->watcher = &r->watcher;
  return status;
}

static tn_status need_recorder(const sim_batch *batch, tn_error *error) {
  return batch->watcher ? TN_OK : tn_fail(error, TN_INVALID, "this batch is not being recorded");
}

static tn_status note_target(sim_batch *batch, int64_t slot, sim_target target, tn_error *error) {
  seat *s = &((recorder *)batch->watcher)->seats[slot];
  size_t count = (size_t)target.count, players = (size_t)batch->runner.game->facts.info.players;
  if (players + 2 * count > s->noted_room) {
    float *noted = realloc(s->noted, (players + 2 * count) * sizeof *noted);
    if (!noted) return tn_fail(error, TN_NO_MEMORY, "out of memory while recording a game");
    s->noted = noted;
    s->noted_room = players + 2 * count;
  }
  s->target = (sim_target){target.count, memcpy(s->noted + players + count, target.actions, count * sizeof(int32_t)),
                           memcpy(s->noted + players, target.weights, count * sizeof(float)),
                           memcpy(s->noted, target.values, players * sizeof(float))};
  return TN_OK;
}

tn_status sim_batch_note_policy(sim_batch *batch, int64_t slot, const float *policy, const float *values,
                                tn_error *error) {
  int32_t actions[SIM_MAX_ACTIONS];
  float weights[SIM_MAX_ACTIONS];
  sim_target target = {0, actions, weights, values};
  for (int action = 0; action < batch->runner.game->facts.info.actions; action++)
    if (policy[action] > 0) actions[target.count] = action, weights[target.count++] = policy[action];
  return note_target(batch, slot, target, error);
}

tn_status sim_batch_note_targets(sim_batch *batch, const float *policy, const float *values, tn_error *error) {
  const sim_game_info *info = &batch->runner.game->facts.info;
  TN_TRY(need_recorder(batch, error));
  if (!policy || !values) return tn_fail(error, TN_INVALID, "targets need both a policy and values");
  for (int64_t slot = 0; slot < batch->store.size; slot++)
    TN_TRY(sim_batch_note_policy(batch, slot, policy + slot * info->actions, values + slot * info->players, error));
  return TN_OK;
}

sim_records *sim_batch_take_records(sim_batch *batch, tn_error *error) {
  recorder *r = (recorder *)batch->watcher;
  sim_records *fresh = need_recorder(batch, error) ? NULL : sim_records_create(batch->runner.game, error);
  if (!fresh) return NULL;
  sim_records *ended = r->ended;
  r->ended = fresh;
  return ended;
}
