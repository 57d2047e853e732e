/* `simul bench`: measures each game in turn, and reports them together. */
#include "tools/cli/measure.h"
#include "tools/cli/output.h"
#include "tools/cli/progress.h"
#include "tools/cli/request.h"

#include <math.h>
#include <stdlib.h>

static const double standard_seconds = 0.5;
/* Measured after the shipped games when none are named, because it is the usual size for learning. */
static const char extra_game[] = "go_9x9";

typedef struct entry {
  const char *name;
  sim_game *game;
  cli_speeds speeds;
} entry;

typedef struct bench {
  entry *entries;
  int count, finished;
  uint64_t steps;
  cli_progress progress;
} bench;

/* All are opened before any is timed, so that a mistyped name is reported at once. */
static tn_status open_games(bench *b, const cli_request *request, tn_error *error) {
  int shipped = 0;
  while (sim_shipped_rules(shipped)) shipped++;
  b->count = request->operand_count ? request->operand_count : shipped + 1;
  b->entries = cli_allocate((size_t)b->count * sizeof *b->entries);
  for (int i = 0; i < b->count; i++) {
    entry *e = &b->entries[i];
    if (request->operand_count) e->name = request->operands[i];
    else e->name = i < shipped ? sim_shipped_rules(i)->name : extra_game;
    e->game = request->open_game(e->name, error);
    if (!e->game) return error->status;
  }
  return TN_OK;
}

static bool report_trial(void *context, double done, uint64_t steps) {
  bench *b = context;
  b->steps += steps;
  return cli_progress_report(&b->progress, (b->finished + done) / b->count, b->steps);
}

static tn_status measure_games(bench *b, const cli_request *request, tn_error *error) {
  cli_trial trial = {request, .seconds = standard_seconds, .progress = {report_trial, b}};
  TN_TRY(cli_request_seconds(request, &trial.seconds, error));
  TN_TRY(open_games(b, request, error));
  for (; b->finished < b->count; b->finished++) {
    trial.game = b->entries[b->finished].game;
    TN_TRY(cli_measure(&trial, &b->entries[b->finished].speeds, error));
  }
  return TN_OK;
}

static json_t *entry_json(const entry *e) {
  const cli_speeds *speeds = &e->speeds;
  return json_pack("{s:s, s:f, s:f, s:f, s:I, s:o, s:o}", "game", e->name, "playout_steps_per_second",
                   speeds->playout_steps, "observed_steps_per_second", speeds->observed_steps,
                   "sampled_steps_per_second", speeds->sampled_steps, "batch", (json_int_t)speeds->batch,
                   "bytes_per_step", cli_json_count(speeds->bytes_per_step), "memset_bytes_per_second",
                   cli_json_real(speeds->memset_bytes));
}

static json_t *bench_json(const bench *b, const tn_device *device) {
  json_t *results = json_array();
  for (int i = 0; i < b->count; i++) json_array_append_new(results, entry_json(&b->entries[i]));
  return json_pack("{s:s, s:i, s:o}", "device", tn_device_name(device), "threads", tn_device_threads(device), "results",
                   results);
}

static void print_bench(const bench *b, const tn_device *device) {
  static const char row_format[] = "%-15s %10s %10s %14s %11s %11s %11s %11s\n";
  cli_print_device(device);
  puts("\nSteps a second, and the speed at which observed steps write their outputs:");
  printf(row_format, "game", "playouts", "observed", "with sampling", "batch", "bytes/step", "written", "memset");
  for (const entry *e = b->entries; e < b->entries + b->count; e++) {
    const cli_speeds *speeds = &e->speeds;
    printf(row_format, e->name, cli_scaled(speeds->playout_steps).text, cli_scaled(speeds->observed_steps).text,
           cli_scaled(speeds->sampled_steps).text, cli_grouped((uint64_t)speeds->batch).text,
           cli_grouped(speeds->bytes_per_step).text,
           cli_format("%sB/s", cli_scaled(speeds->observed_steps * (double)speeds->bytes_per_step).text).text,
           isnan(speeds->memset_bytes) ? "-" : cli_format("%sB/s", cli_scaled(speeds->memset_bytes).text).text);
  }
}

tn_status cli_bench(const cli_request *request, tn_error *error) {
  bench b = {.progress = cli_progress_start()};
  tn_status status = measure_games(&b, request, error);
  cli_progress_end(&b.progress);
  if (!status && request->text[CLI_JSON]) status = cli_print_json(bench_json(&b, request->device), error);
  else if (!status) print_bench(&b, request->device);
  for (int i = 0; i < b.count; i++) sim_game_free(b.entries[i].game);
  free(b.entries);
  return status;
}
