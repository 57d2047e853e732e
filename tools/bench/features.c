/* Times each call on a batch through the C API, and a memset of as many bytes as it must move. features.py runs it:
 *
 *   simul-features GAME BATCH SECONDS
 *
 * Each line is a feature, its seconds, and those of the memset, with tabs between. */
#include <math.h>
#include <omp.h>
#include <simul/engine.h>
#include <simul/games.h>
#include <stdlib.h>
#include <string.h>

enum { OPENING = 9, FILLER = 0x5a, SHARED_BYTES = 1 << 17 };

typedef struct rig {
  sim_batch *batch;
  int64_t size;
  tn_format format;
  char *rows; /* observations, positions or a list of actions */
  float *logits;
  bool *legal;
  int32_t *actions, *sources;
  int64_t *offsets;
  size_t filled;
  tn_error error;
} rig;

static tn_status observe(rig *r) {
  return sim_batch_observe(r->batch, NULL, &(sim_outputs){r->rows, r->format, r->legal}, &r->error);
}
static tn_status reset(rig *r) {
  return sim_batch_reset(r->batch, NULL, &(sim_outputs){r->rows, r->format, r->legal}, &r->error);
}
static tn_status sample(rig *r) { return sim_batch_sample(r->batch, r->actions, &r->error); }
static tn_status step(rig *r) {
  TN_TRY(sample(r));
  return sim_batch_step(r->batch, r->actions, &(sim_outputs){r->rows, r->format, r->legal}, &r->error);
}
static tn_status list(rig *r) {
  sim_outputs lists = {.legal_offsets = r->offsets, .legal_actions = (int32_t *)r->rows};
  return sim_batch_observe(r->batch, NULL, &lists, &r->error);
}
static tn_status choose(rig *r) { return sim_batch_sample_logits(r->batch, r->logits, r->actions, &r->error); }
static tn_status fork_slots(rig *r) { return sim_batch_fork(r->batch, NULL, r->batch, r->sources, r->size, &r->error); }
static tn_status get(rig *r) { return sim_batch_get_positions(r->batch, NULL, r->size, r->rows, &r->error); }
static tn_status set(rig *r) { return sim_batch_set_positions(r->batch, NULL, r->size, r->rows, &r->error); }

static tn_status fill(rig *r) {
  size_t threads = r->filled < SHARED_BYTES ? 1 : (size_t)omp_get_max_threads(), each = r->filled / threads;
  if (threads == 1) return memset(r->logits, FILLER, each), TN_OK;
#pragma omp parallel for
  for (size_t part = 0; part < threads; part++) memset((char *)r->logits + part * each, FILLER, each);
  return TN_OK;
}

/* The least mean of a few rounds, after a call that compiles and touches pages. */
static double seconds_of(tn_status (*work)(rig *), rig *r, double patience) {
  double best = INFINITY;
  if (work(r)) return NAN;
  for (double end = omp_get_wtime() + patience, start; (start = omp_get_wtime()) < end;) {
    int calls = 1 + (int)(64 / r->size);
    for (int i = 0; i < calls; i++)
      if (work(r)) return NAN;
    best = fmin(best, (omp_get_wtime() - start) / calls);
  }
  return best;
}

static void report(const char *name, tn_status (*work)(rig *), rig *r, size_t bytes_each, double patience) {
  double seconds = seconds_of(work, r, patience);
  r->filled = bytes_each * (size_t)r->size;
  if (!isnan(seconds)) printf("%s\t%g\t%g\n", name, seconds, seconds_of(fill, r, patience / 2));
  memset(r->logits, 0, r->filled);
}

static void report_all(rig *r, const sim_game_info *info, double patience) {
  static const char *const formats[] = {"observe uint8", "observe float16", "observe bfloat16", "observe float32",
                                        "observe bits"};
  size_t cells = (size_t)tn_cells(info->observation_shape), actions = (size_t)info->actions;
  size_t mask = tn_format_bytes(TN_AS_BITS, info->actions);
  for (r->format = TN_AS_BYTES; r->format <= TN_AS_BITS; r->format++)
    report(formats[r->format], observe, r, tn_format_bytes((int)r->format, (int64_t)cells) + actions, patience);
  r->format = info->observation_type == TN_F32 ? TN_AS_F32 : TN_AS_BYTES;
  size_t seen = tn_format_bytes((int)r->format, (int64_t)cells) + actions;
  size_t listed = list(r) ? 0 : sizeof(int32_t) * (size_t)(r->offsets[r->size] / r->size);
  report("legal lists", list, r, mask + listed + sizeof(int64_t), patience);
  report("sample", sample, r, mask + sizeof(int32_t), patience);
  report("sample logits", choose, r, mask + listed + sizeof(int32_t), patience);
  report("sample and step", step, r, seen + 2 * mask, patience);
  report("fork", fork_slots, r, 2 * info->state_bytes, patience);
  report("get positions", get, r, info->position_bytes, patience);
  report("set positions", set, r, info->position_bytes + info->state_bytes, patience);
  report("reset", reset, r, seen + info->state_bytes, patience);
}

static tn_status measure(rig *r, const sim_game_info *info, double patience) {
  tn_device *device = sim_batch_device(r->batch);
  size_t size = (size_t)r->size, actions = (size_t)info->actions;
  size_t widest =
      4 * (size_t)tn_cells(info->observation_shape) + 4 * actions + 2 * info->state_bytes + info->position_bytes + 64;
  void *arrays[] = {r->rows = tn_allocate(device, size * widest, &r->error),
                    r->logits = tn_allocate(device, size * widest, &r->error),
                    r->legal = tn_allocate(device, size * actions, &r->error),
                    r->actions = tn_allocate(device, size * sizeof *r->actions, &r->error),
                    r->sources = tn_allocate(device, size * sizeof *r->sources, &r->error),
                    r->offsets = tn_allocate(device, (size + 1) * sizeof *r->offsets, &r->error)};
  tn_status status = r->error.status;
  for (size_t slot = 0; !status && slot < size; slot++) r->sources[slot] = (int32_t)(slot * 7919 % size);
  r->format = TN_AS_F32;
  for (int ply = 0; !status && ply < OPENING; ply++) status = step(r);
  if (!status) report_all(r, info, patience);
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) tn_release(device, arrays[i]);
  return status;
}

int main(int count, char **arguments) {
  if (count != 4) return fputs("usage: simul-features GAME BATCH SECONDS\n", stderr), 2;
  rig r = {.size = strtoll(arguments[2], NULL, 10)};
  sim_game *game = sim_game_open(arguments[1], &r.error);
  if (game) r.batch = sim_batch_create(game, &(sim_batch_options){r.size}, &r.error);
  bool failed = !r.batch || measure(&r, sim_game_about(game), strtod(arguments[3], NULL));
  if (failed) fprintf(stderr, "%s\n", r.error.message);
  sim_batch_free(r.batch);
  sim_game_free(game);
  return failed;
}
