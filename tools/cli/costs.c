/* `simul costs`: what each tensor operation costs, in the table and on this machine. */
#include "tools/cli/output.h"
#include "tools/cli/progress.h"
#include "tools/cli/request.h"

#include <string.h>
#include <strings.h>

enum { STANDARD_CELLS = 1 << 24, GROWTH = 10 };

static const char introduction[] =
    "# Costs\n\n"
    "This page is printed by `simul costs --markdown`. `simul costs` measures each row on your machine, and\n"
    "[`tn_explain`](tensors.md#costs) predicts a whole graph.\n\n"
    "Time is the total work, which threads share. Space is the most temporary memory that an operation adds, and it "
    "adds\n"
    "none where its result is an output. Both are in proportion to these:\n\n"
    "| Symbol | Counts |\n|---|---|\n"
    "| n | The cells of the largest operand or result, over the whole batch; beside k, those of the indexed tensor |\n"
    "| k | The cells that indices pick or place |\n"
    "| r | The cells of a result with one entry for each row or segment |\n"
    "| B, K, N, z | A product's rows, inputs, outputs and nonzero weights |\n\n"
    "On any device, a plane of bools in an unrolled tensor takes one operation for each 64 cells. `TN_IF` and "
    "`TN_WHILE` cost\n"
    "what the slowest of 2 to 32 neighbouring items needs.\n\n"
    "| Name | Operations, after `tn_` | CPU time | CPU space | GPU time | GPU space | Notes "
    "|\n|---|---|---|---|---|---|---|";

static void print_page(void) {
  puts(introduction);
  const tn_operation *o;
  for (int i = 0; (o = tn_operation_at(i)); i++)
    printf("| %s | `%s` | %s | %s | %s | %s | %s |\n", o->name, o->members, o->time, o->space, o->gpu_time,
           o->gpu_space, o->notes);
}

static bool is_wanted(const cli_request *request, const tn_operation *operation) {
  bool named = !request->operand_count;
  for (int i = 0; i < request->operand_count; i++) named |= !strcasecmp(request->operands[i], operation->name);
  return named;
}

static tn_status check_names(const cli_request *request, tn_error *error) {
  for (int i = 0; i < request->operand_count; i++) {
    int index = 0;
    while (tn_operation_at(index) && strcasecmp(request->operands[i], tn_operation_at(index)->name) != 0) index++;
    if (!tn_operation_at(index))
      return tn_fail(error, TN_INVALID, "there is no operation '%s'; `simul costs --markdown` lists them",
                     request->operands[i]);
  }
  return TN_OK;
}

static tn_status measure(const cli_request *request, int index, int cells, double patience, json_t *rows,
                         tn_error *error) {
  const tn_operation *operation = tn_operation_at(index);
  tn_measurement small, large;
  TN_TRY(tn_measure_operation(request->device, index, cells / GROWTH, patience, &small, error));
  TN_TRY(tn_measure_operation(request->device, index, cells, patience, &large, error));
  bool cpu = cli_is_cpu(request->device);
  const char *time = cpu ? operation->time : operation->gpu_time,
             *space = cpu ? operation->space : operation->gpu_space;
  double rate = cli_ratio((double)(large.predicted.bytes_read + large.predicted.bytes_written), large.seconds);
  double growth = cli_ratio(large.seconds, small.seconds);
  json_array_append_new(rows, json_pack("{s:s, s:s, s:s, s:f, s:f, s:f, s:f, s:o, s:o}", "name", operation->name,
                                        "time", time, "space", space, "bytes_per_second", rate, "seconds",
                                        large.seconds, "predicted_seconds", large.predicted.seconds, "growth", growth,
                                        "peak_bytes", cli_json_count(large.held_bytes), "predicted_peak_bytes",
                                        cli_json_count(large.predicted.peak_bytes)));
  if (request->text[CLI_JSON]) return TN_OK;
  printf("%-20s %-14s %-10s %8.3g %10.3g %7.1f %7.1f %10sB\n", operation->name, time, space, 1e3 * large.seconds,
         1e3 * large.predicted.seconds, rate / 1e9, growth, cli_scaled((double)large.held_bytes).text);
  fflush(stdout);
  return TN_OK;
}

tn_status cli_costs(const cli_request *request, tn_error *error) {
  int cells = request->text[CLI_CELLS] ? (int)request->number[CLI_CELLS] : STANDARD_CELLS;
  double patience = 0.1;
  TN_TRY(check_names(request, error));
  TN_TRY(cli_request_seconds(request, &patience, error));
  if (request->text[CLI_MARKDOWN]) return print_page(), TN_OK;
  if (!request->text[CLI_JSON]) {
    cli_print_device(request->device);
    cli_print_row("cells", "%s, and a tenth of that for the growth", cli_grouped((uint64_t)cells).text);
    printf("\n%-20s %-14s %-10s %8s %10s %7s %7s %11s\n", "operation", "time", "space", "ms", "predicted", "GB/s",
           "growth", "temporaries");
  }
  json_t *rows = json_array();
  tn_status status = TN_OK;
  for (int i = 0; !status && !cli_interrupted() && tn_operation_at(i); i++)
    if (is_wanted(request, tn_operation_at(i))) status = measure(request, i, cells, patience, rows, error);
  json_t *report = json_pack("{s:s, s:i, s:o}", "device", tn_device_name(request->device), "cells", cells, "ops", rows);
  if (!status && !cli_interrupted() && request->text[CLI_JSON]) return cli_print_json(report, error);
  json_decref(report);
  return status;
}
