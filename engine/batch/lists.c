/* A batch's legal actions as ragged lists, and sampling from logits over them. */
#include "engine/batch/runner.h"

#include "tensor/runtime/routine.h"

/* Sampling goes through a large batch in parts, each with room for this many actions. On the CPU, the weights of a
 * masked part stay in each thread's cache. */
enum { LISTED_AT_ONCE = 1 << 24, CACHED_AT_ONCE = 1 << 16 };

static const sim_game_info *info_of(const sim_batch *batch) { return &batch->runner.game->facts.info; }
static size_t mask_bytes(const sim_batch *batch) { return tn_format_bytes(TN_AS_BITS, info_of(batch)->actions); }

static tn_status provide(const sim_batch *batch, void **memory, size_t bytes, tn_error *error) {
  if (!*memory) *memory = tn_allocate(batch->runner.device, bytes, error);
  return *memory ? TN_OK : TN_NO_MEMORY;
}

tn_status sim_batch_prepare_lists(sim_batch *batch, tn_error *error) {
  TN_TRY(provide(batch, &batch->packed_legal, (size_t)batch->store.size * mask_bytes(batch), error));
  return sim_runner_compile(&batch->runner, SIM_LIST, error);
}

static sim_call list_call(const sim_batch *batch, int64_t first, int64_t count, int64_t *offsets, int32_t *actions) {
  int64_t room = count * info_of(batch)->actions;
  return (sim_call){{[SIM_LIST_MASKS] = {(char *)batch->packed_legal + (size_t)first * mask_bytes(batch)},
                     [SIM_LIST_ZERO] = {offsets},
                     [SIM_LIST_ENDS] = {offsets + 1},
                     [SIM_LIST_ACTIONS] = {actions, (uint64_t)(room < INT32_MAX ? room : INT32_MAX)}}};
}

tn_status sim_batch_list(sim_batch *batch, int64_t *offsets, int32_t *actions, tn_error *error) {
  int64_t size = batch->store.size, total = 0;
  sim_call call = list_call(batch, 0, size, offsets, actions);
  TN_TRY(sim_runner_launch(&batch->runner, SIM_LIST, size, &call, error));
  if (call.ports[SIM_LIST_ACTIONS].value == INT32_MAX)
    TN_TRY(tn_download(batch->runner.device, &total, offsets + size, sizeof total, error));
  return total < INT32_MAX
             ? TN_OK
             : tn_fail(error, TN_INVALID, "a batch cannot list %d legal actions or more; use a smaller one", INT32_MAX);
}

/* The list is cut to its length, so that the room that it does not fill costs nothing. */
static tn_status list_for_choosing(sim_batch *batch, int64_t count, sim_call *call, tn_error *error) {
  TN_TRY(sim_runner_launch(&batch->runner, SIM_LIST, count, call, error));
  const int64_t *offsets = call->ports[SIM_LIST_ZERO].data;
  return tn_download(batch->runner.device, &call->ports[SIM_LIST_ACTIONS].value, offsets + count, sizeof *offsets,
                     error);
}

tn_status sim_batch_sample_logits(sim_batch *batch, const float *logits, int32_t *actions, tn_error *error) {
  int64_t size = batch->store.size, width = info_of(batch)->actions;
  bool listing = sim_chooses_from_list(&batch->runner.game->facts),
       cached = !listing && tn_device_is_host(batch->runner.device);
  int64_t part =
      SIM_LEAST(size, (cached ? CACHED_AT_ONCE * tn_device_threads(batch->runner.device) : LISTED_AT_ONCE) / width);
  if (size && (!logits || !actions))
    return tn_fail(error, TN_INVALID, "sampling needs logits, and memory for the actions");
  TN_TRY(provide(batch, &batch->packed_legal, (size_t)size * mask_bytes(batch), error));
  TN_TRY(provide(batch, &batch->sampling, (size_t)(8 * (size + 1) + (listing ? (8 + 4 * width) * part : 0)), error));
  int64_t *keys = batch->sampling, *offsets = keys + size;
  sim_call call = sim_runner_call(&batch->runner, &batch->store);
  call.ports[SIM_PORT_LEGAL] = (tn_argument){batch->packed_legal, TN_AS_BITS};
  TN_TRY(sim_runner_launch(&batch->runner, SIM_VIEW, size, &call, error));
  call.ports[SIM_PORT_HASH].data = keys;
  TN_TRY(sim_runner_launch(&batch->runner, SIM_SAMPLE, size, &call, error));
  for (int64_t first = 0; first < size; first += part) {
    int64_t count = SIM_LEAST(size - first, part);
    call = list_call(batch, first, count, offsets, listing ? (int32_t *)(offsets + part + 1) : NULL);
    if (listing) TN_TRY(list_for_choosing(batch, count, &call, error));
    call.ports[SIM_LIST_LOGITS].data = (void *)(logits + first * width);
    call.ports[SIM_LIST_KEYS].data = keys + first;
    call.ports[SIM_LIST_CHOSEN].data = actions + first;
    TN_TRY(sim_runner_launch(&batch->runner, SIM_CHOOSE, count, &call, error));
  }
  return TN_OK;
}
