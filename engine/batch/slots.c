/* Calls on chosen slots of a batch. They work on a copy of those slots, which is put back only if all went well. */
#include "engine/batch/runner.h"

#include <stdlib.h>
#include <string.h>

/* Chosen slots, and borrowed memory for them. */
typedef struct selection {
  sim_batch *batch;
  int64_t count;
  int32_t *index; /* on the device, or NULL */
  sim_store copy;
} selection;

static tn_status check_distinct(const int32_t *slots, int64_t count, int64_t size, tn_error *error) {
  uint64_t *seen = calloc((size_t)size / 64 + 1, sizeof *seen);
  if (!seen) return tn_fail(error, TN_NO_MEMORY, "out of memory for %lld slots", (long long)count);
  int64_t i = 0;
  for (; i < count && !(seen[slots[i] / 64] >> slots[i] % 64 & 1); i++) seen[slots[i] / 64] |= 1ULL << slots[i] % 64;
  free(seen);
  return i == count ? TN_OK : tn_fail(error, TN_INVALID, "slot %d would be written twice", slots[i]);
}

static tn_status choose(selection *s, sim_batch *batch, const int32_t *slots, int64_t count, bool writing,
                        tn_error *error) {
  long long size = batch->store.size;
  *s = (selection){batch, count};
  if (count < 0 || (!slots && count > size))
    return tn_fail(error, TN_INVALID, "a batch of %lld has no %lld slots", size, (long long)count);
  if (!slots) return TN_OK;
  for (int64_t i = 0; i < count; i++)
    if (slots[i] < 0 || slots[i] >= size)
      return tn_fail(error, TN_INVALID, "a batch of %lld has no slot %d", size, slots[i]);
  if (writing) TN_TRY(check_distinct(slots, count, size, error));
  s->index = tn_allocate(batch->runner.device, (size_t)count * sizeof *slots, error);
  return s->index ? tn_upload(batch->runner.device, s->index, slots, (size_t)count * sizeof *slots, error)
                  : TN_NO_MEMORY;
}

/* Copies the regions up to `end` out of the batch. */
static tn_status borrow(selection *s, int end, tn_error *error) {
  sim_runner *runner = &s->batch->runner;
  TN_TRY(sim_runner_admit(runner, s->count, sim_batch_bytes(runner->game, s->batch->store.size), error));
  TN_TRY(sim_store_open(runner, &s->copy, s->count, error));
  return sim_store_copy(runner, &s->copy, NULL, &s->batch->store, s->index, s->count, SIM_NUMBER_REGION, end, error);
}

static bool is_whole(const selection *s) { return !s->index && s->count == s->batch->store.size; }

/* A copy of the whole batch simply takes its place. */
static tn_status put_back(selection *s, tn_error *error) {
  if (is_whole(s)) {
    sim_store old = s->batch->store;
    s->batch->store = s->copy;
    s->copy = old;
    return TN_OK;
  }
  return sim_store_copy(&s->batch->runner, &s->batch->store, s->index, &s->copy, NULL, s->count, SIM_NUMBER_REGION,
                        SIM_MAX_REGIONS, error);
}

static tn_status finish(selection *s, tn_status status) {
  if (!s->batch) return status;
  tn_release(s->batch->runner.device, s->index);
  sim_store_close(&s->batch->runner, &s->copy);
  return status;
}

tn_status sim_batch_set_positions(sim_batch *batch, const int32_t *slots, int64_t count, const void *positions,
                                  tn_error *error) {
  selection s;
  tn_status status = choose(&s, batch, slots, count, true, error);
  if (!status) status = borrow(&s, SIM_PACKED_REGION, error);
  if (!status) status = sim_store_set_positions(&batch->runner, &s.copy, count, positions, error);
  if (!status) status = put_back(&s, error);
  if (!status && batch->watcher) status = batch->watcher->placed(batch->watcher, slots, count, positions, error);
  return finish(&s, status);
}

tn_status sim_batch_get_positions(sim_batch *batch, const int32_t *slots, int64_t count, void *positions,
                                  tn_error *error) {
  selection s;
  tn_status status = choose(&s, batch, slots, count, false, error);
  if (!status && slots) status = borrow(&s, SIM_MAX_REGIONS, error);
  if (!status)
    status = sim_store_get_positions(&batch->runner, slots ? &s.copy : &batch->store, count, positions, error);
  return finish(&s, status);
}

/* A whole batch that is filled from another needs no copy in between. */
static tn_status fork_selected(selection *to, const selection *from, tn_error *error) {
  sim_runner *runner = &to->batch->runner;
  bool direct = to->batch != from->batch && is_whole(to);
  if (!direct) TN_TRY(borrow(to, SIM_PACKED_REGION, error));
  const sim_store *store = direct ? &to->batch->store : &to->copy;
  TN_TRY(sim_store_copy(runner, store, NULL, &from->batch->store, from->index, to->count, SIM_PACKED_REGION,
                        SIM_MAX_REGIONS, error));
  sim_call call = sim_runner_call(runner, store);
  call.ports[SIM_PORT_MODE].value = SIM_FROM_FORK;
  TN_TRY(sim_runner_launch(runner, SIM_BEGIN, to->count, &call, error));
  return direct ? TN_OK : put_back(to, error);
}

tn_status sim_batch_admit_copies(const sim_batch *batch, tn_error *error) {
  if (!batch->watcher) return TN_OK;
  return tn_fail(error, TN_INVALID,
                 "a batch that is being recorded cannot take copies of other games; set positions instead");
}

tn_status sim_batch_fork(sim_batch *to, const int32_t *slots, sim_batch *from, const int32_t *sources, int64_t count,
                         tn_error *error) {
  const sim_facts *here = &to->runner.game->facts, *there = &from->runner.game->facts;
  if (strcmp(here->info.spec, there->info.spec) != 0 || memcmp(here->places, there->places, sizeof here->places) != 0)
    return tn_fail(error, TN_INVALID, "cannot fork %s into a batch of %s", there->info.spec, here->info.spec);
  if (!tn_devices_share_memory(to->runner.device, from->runner.device))
    return tn_fail(error, TN_INVALID, "cannot fork from %s to %s; save and restore instead",
                   tn_device_name(from->runner.device), tn_device_name(to->runner.device));
  TN_TRY(sim_batch_admit_copies(to, error));
  selection target, source = {};
  tn_status status = choose(&target, to, slots, count, true, error);
  if (!status) status = choose(&source, from, sources, count, false, error);
  /* Work on two streams has no order, except by waiting. */
  bool apart = to->options.machine.stream != from->options.machine.stream;
  if (!status && apart) status = tn_synchronize(from->runner.device, error);
  if (!status) status = fork_selected(&target, &source, error);
  if (!status && apart) status = tn_synchronize(to->runner.device, error);
  return finish(&target, finish(&source, status));
}
