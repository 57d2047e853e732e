/* Times playouts, and steps as a learning loop takes them: an action from the caller in, every usual output out.
 *
 * Steps are timed in passes. A pass restarts the batch and takes enough steps to cover late positions and resets. The
 * same seed gives the same games, so the actions that one pass samples and records are legal in every later one. */
#include "tools/cli/measure.h"

#include "tools/cli/output.h"
#include "tools/cli/progress.h"
#include "tools/cli/request.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
  GAMES_FOR_THE_LENGTH = 256,
  GAME_LENGTHS_IN_A_PASS = 2,
  SLOT_MULTIPLE = 64,
  FILLER = 0x5a, /* not zero, which processors write twice as fast */
};

/* Batch sizes to try, as the bytes that a step writes: for each thread of a CPU, and for the whole of a GPU. */
enum { CANDIDATES = 4 };
static const double thread_candidates[CANDIDATES] = {128e3, 512e3, 2e6, 8e6};
static const double gpu_candidates[CANDIDATES] = {8e6, 64e6, 512e6, 4e9};

/* The trial's time falls into stages of about equal length, for the progress bar. */
typedef enum stage { PLAYOUTS, CHOOSING, SAMPLED, OBSERVED, MEMSET, STAGES } stage;

static tn_status report(const cli_trial *trial, stage at, uint64_t steps, tn_error *error) {
  if (trial->progress.report(trial->progress.context, (double)at / STAGES, steps)) return TN_OK;
  return tn_fail(error, TN_STOPPED, "bench was stopped");
}

/* ---- Playouts ---- */

/* Timing starts at the first report, by when the kernel is compiled and the threads are running. */
typedef struct stopwatch {
  const cli_trial *trial;
  double started, seconds;
  uint64_t first_steps, steps;
  bool finished;
} stopwatch;

static bool watch_playouts(void *context, double done, uint64_t steps) {
  stopwatch *watch = context;
  if (report(watch->trial, PLAYOUTS, steps - watch->steps, NULL)) return false;
  if (!watch->steps) *watch = (stopwatch){watch->trial, cli_now(), .first_steps = steps};
  watch->seconds = cli_now() - watch->started;
  watch->steps = steps;
  watch->finished = steps > watch->first_steps && watch->seconds >= watch->trial->seconds;
  return !watch->finished;
}

static tn_status play(const cli_trial *trial, uint64_t games, sim_progress progress, sim_summary *summary,
                      tn_error *error) {
  sim_run_options options = {.games = games,
                             .seed = trial->request->number[CLI_SEED],
                             .machine = trial->request->machine,
                             .progress = progress};
  return sim_run(trial->game, &options, summary, error);
}

static tn_status time_playouts(const cli_trial *trial, double *rate, tn_error *error) {
  stopwatch watch = {trial};
  sim_summary summary;
  tn_status status = play(trial, INT64_MAX, (sim_progress){watch_playouts, &watch}, &summary, error);
  *rate = cli_ratio((double)(watch.steps - watch.first_steps), watch.seconds);
  return watch.finished ? TN_OK : status;
}

/* ---- A batch with its arrays ---- */

typedef enum array { OBSERVATION, LEGAL, REWARDS, TO_PLAY, TERMINATED, TRUNCATED, ARRAYS } array;

typedef struct workload {
  const cli_trial *trial;
  size_t widths[ARRAYS], bytes_per_step; /* for one slot */
  int64_t pass_steps;
  tn_format format;
} workload;

typedef struct rig {
  const workload *work;
  int64_t size;
  sim_batch *batch;
  tn_device *device;
  char *block; /* every output */
  sim_outputs outputs;
  int32_t *actions; /* [pass_steps, size] */
} rig;

static tn_status plan(const cli_trial *trial, workload *work, tn_error *error) {
  const sim_game_info *info = sim_game_about(trial->game);
  sim_summary summary;
  TN_TRY(play(trial, GAMES_FOR_THE_LENGTH, (sim_progress){}, &summary, error));
  tn_format format = info->observation_type == TN_F32 ? TN_AS_F32 : TN_AS_BYTES;
  *work = (workload){trial,
                     {[OBSERVATION] = tn_format_bytes(format, tn_cells(info->observation_shape)),
                      [LEGAL] = tn_format_bytes(TN_AS_BYTES, info->actions),
                      [REWARDS] = (size_t)info->players * sizeof(float),
                      [TO_PLAY] = sizeof(int32_t),
                      [TERMINATED] = sizeof(bool),
                      [TRUNCATED] = sizeof(bool)},
                     .pass_steps = (int64_t)(GAME_LENGTHS_IN_A_PASS * summary.steps / GAMES_FOR_THE_LENGTH) + 1,
                     .format = format};
  for (int i = 0; i < ARRAYS; i++) work->bytes_per_step += work->widths[i];
  return TN_OK;
}

/* Arrays have room for a round number of slots, which keeps each of them aligned. */
static uint64_t padded(int64_t size) { return ((uint64_t)size + SLOT_MULTIPLE - 1) / SLOT_MULTIPLE * SLOT_MULTIPLE; }

static double bytes_needed(const workload *work, int64_t size) {
  const sim_game *game = work->trial->game;
  double state = size <= SIM_MAX_BATCH ? (double)sim_batch_bytes(game, size)
                                       : (double)sim_batch_bytes(game, SIM_MAX_BATCH) / SIM_MAX_BATCH * (double)size;
  return state + (double)padded(size) * (double)(work->bytes_per_step + (size_t)work->pass_steps * sizeof(int32_t));
}

static int64_t largest_batch(const workload *work) {
  int64_t fits = 0;
  for (int64_t step = (int64_t)1 << 30; step; step /= 2)
    if (bytes_needed(work, fits + step) <= (double)cli_request_memory(work->trial->request)) fits += step;
  return fits;
}

static tn_status admit(const workload *work, int64_t size, tn_error *error) {
  int64_t fits = largest_batch(work);
  if (size <= fits) return TN_OK;
  return tn_fail(error, TN_NO_MEMORY,
                 "a batch of %" PRId64 " games of %s needs %sB of memory with its outputs and recorded actions, "
                 "but only %sB may be used; %s",
                 size, sim_game_about(work->trial->game)->name, cli_scaled(bytes_needed(work, size)).text,
                 cli_scaled((double)cli_request_memory(work->trial->request)).text,
                 fits ? cli_format("a batch of %" PRId64 " would fit", fits).text : "no batch would fit");
}

static tn_status open_rig(rig *r, tn_error *error) {
  const workload *work = r->work;
  const cli_request *request = work->trial->request;
  sim_batch_options options = {.size = r->size, .seed = request->number[CLI_SEED], .machine = request->machine};
  r->batch = sim_batch_create(work->trial->game, &options, error);
  if (!r->batch) return error->status;
  r->device = sim_batch_device(r->batch);
  r->block = tn_allocate(r->device, padded(r->size) * work->bytes_per_step, error);
  if (r->block)
    r->actions = tn_allocate(r->device, padded(r->size) * (size_t)work->pass_steps * sizeof(int32_t), error);
  if (!r->actions) return error->status;
  void *arrays[ARRAYS] = {r->block};
  for (int i = 1; i < ARRAYS; i++) arrays[i] = (char *)arrays[i - 1] + padded(r->size) * work->widths[i - 1];
  r->outputs = (sim_outputs){.observation = arrays[OBSERVATION],
                             .format = work->format,
                             .legal = arrays[LEGAL],
                             .rewards = arrays[REWARDS],
                             .to_play = arrays[TO_PLAY],
                             .terminated = arrays[TERMINATED],
                             .truncated = arrays[TRUNCATED]};
  /* An untimed step compiles the kernels and touches the outputs' pages. */
  TN_TRY(sim_batch_sample(r->batch, r->actions, error));
  return sim_batch_step(r->batch, r->actions, &r->outputs, error);
}

static void close_rig(rig *r) {
  tn_release(r->device, r->actions);
  tn_release(r->device, r->block);
  sim_batch_free(r->batch);
}

/* ---- Steps ---- */

/* A download waits for the work that the device has queued. */
static tn_status read_clock(const rig *r, double *now, tn_error *error) {
  char byte;
  TN_TRY(tn_download(r->device, &byte, r->block, sizeof byte, error));
  *now = cli_now();
  return TN_OK;
}

static tn_status time_pass(const rig *r, bool sampling, double *seconds, tn_error *error) {
  double start, end;
  TN_TRY(sim_batch_restart(r->batch, r->work->trial->request->number[CLI_SEED], NULL, error));
  TN_TRY(read_clock(r, &start, error));
  for (int64_t step = 0; step < r->work->pass_steps && !cli_interrupted(); step++) {
    int32_t *actions = r->actions + (uint64_t)step * padded(r->size);
    if (sampling) TN_TRY(sim_batch_sample(r->batch, actions, error));
    TN_TRY(sim_batch_step(r->batch, actions, &r->outputs, error));
  }
  TN_TRY(read_clock(r, &end, error));
  *seconds += end - start;
  return TN_OK;
}

static tn_status time_passes(const rig *r, bool sampling, stage at, double seconds, double *rate, tn_error *error) {
  uint64_t steps = (uint64_t)(r->size * r->work->pass_steps), passes = 0;
  double spent = 0;
  for (; !passes || spent < seconds; passes++) {
    TN_TRY(time_pass(r, sampling, &spent, error));
    TN_TRY(report(r->work->trial, at, steps, error));
  }
  *rate = cli_ratio((double)(steps * passes), spent);
  return TN_OK;
}

/* Each thread fills its own part, as it does in a step. The CPU's device memory is the host's. */
static tn_status time_memset(const rig *r, double *rate, tn_error *error) {
  const cli_trial *trial = r->work->trial;
  size_t bytes = (size_t)r->size * r->work->bytes_per_step, threads = (size_t)tn_device_threads(r->device);
  double start = cli_now(), spent, fills = 0;
  do {
#pragma omp parallel for num_threads((int)threads) schedule(static)
    for (size_t part = 0; part < threads; part++) {
      size_t first = bytes * part / threads;
      memset(r->block + first, FILLER, bytes * (part + 1) / threads - first);
    }
    fills++;
    TN_TRY(report(trial, MEMSET, 0, error));
    spent = cli_now() - start;
  } while (spent < trial->seconds);
  *rate = cli_ratio(fills * (double)bytes, spent);
  return TN_OK;
}

/* Just enough to rank a batch size: one recording, and a short replay. */
static tn_status time_briefly(const rig *r, cli_speeds *speeds, tn_error *error) {
  TN_TRY(time_passes(r, true, CHOOSING, 0, &speeds->sampled_steps, error));
  return time_passes(r, false, CHOOSING, r->work->trial->seconds / CANDIDATES, &speeds->observed_steps, error);
}

static tn_status time_fully(const rig *r, cli_speeds *speeds, tn_error *error) {
  TN_TRY(time_passes(r, true, SAMPLED, r->work->trial->seconds, &speeds->sampled_steps, error));
  TN_TRY(time_passes(r, false, OBSERVED, r->work->trial->seconds, &speeds->observed_steps, error));
  return cli_is_cpu(r->device) ? time_memset(r, &speeds->memset_bytes, error) : TN_OK;
}

static tn_status with_rig(const workload *work, tn_status (*time)(const rig *, cli_speeds *, tn_error *),
                          cli_speeds *speeds, tn_error *error) {
  rig r = {work, speeds->batch};
  tn_status status = open_rig(&r, error);
  if (!status) status = time(&r, speeds, error);
  close_rig(&r);
  return status;
}

static int64_t candidate_batch(const workload *work, int candidate) {
  const tn_device *device = work->trial->request->device;
  bool on_gpu = !strncmp(tn_device_name(device), "cuda", strlen("cuda"));
  double slots = ceil((on_gpu ? gpu_candidates : thread_candidates)[candidate] / (double)work->bytes_per_step);
  int64_t size = (int64_t)padded((int64_t)slots) * (on_gpu ? 1 : tn_device_threads(device)), fits = largest_batch(work);
  return size < fits ? size : fits;
}

static tn_status choose_batch(const workload *work, int64_t *batch, tn_error *error) {
  cli_speeds best = {}, tried = {};
  for (int candidate = 0; candidate < CANDIDATES; candidate++) {
    int64_t size = candidate_batch(work, candidate);
    if (size == tried.batch) continue;
    tried.batch = size;
    TN_TRY(with_rig(work, time_briefly, &tried, error));
    if (tried.observed_steps >= best.observed_steps) best = tried;
  }
  *batch = best.batch;
  return TN_OK;
}

tn_status cli_measure(const cli_trial *trial, cli_speeds *speeds, tn_error *error) {
  workload work;
  TN_TRY(plan(trial, &work, error));
  *speeds = (cli_speeds){
      .memset_bytes = NAN, .batch = (int64_t)trial->request->number[CLI_BATCH], .bytes_per_step = work.bytes_per_step};
  TN_TRY(admit(&work, speeds->batch ? speeds->batch : 1, error));
  TN_TRY(time_playouts(trial, &speeds->playout_steps, error));
  if (!speeds->batch) TN_TRY(choose_batch(&work, &speeds->batch, error));
  return with_rig(&work, time_fully, speeds, error);
}
