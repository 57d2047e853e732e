/* `simul explain`: what a game's kernels cost and what a batch holds, found without running anything. */
#include "tools/cli/output.h"
#include "tools/cli/request.h"

#include <inttypes.h>

enum { STANDARD_BATCH = 1024 };

typedef struct explanation {
  int64_t batch;
  uint64_t peak_bytes;
  bool fits;
  tn_report reports[SIM_KERNELS];
  json_t *sources[SIM_KERNELS]; /* NULL without --source */
} explanation;

static tn_status examine(const cli_request *request, explanation *e, tn_error *error) {
  e->batch = request->text[CLI_BATCH] ? (int64_t)request->number[CLI_BATCH] : STANDARD_BATCH;
  if (e->batch > SIM_MAX_BATCH)
    return tn_fail(error, TN_INVALID, "--batch cannot be '%s'; a batch holds at most %d games",
                   request->text[CLI_BATCH], SIM_MAX_BATCH);
  e->peak_bytes = sim_batch_bytes(request->game, e->batch);
  e->fits = e->peak_bytes <= cli_request_memory(request);
  for (int kernel = 0; kernel < SIM_KERNELS; kernel++) {
    cli_capture capture;
    FILE *source = request->text[CLI_SOURCE] ? cli_capture_open(&capture) : NULL;
    tn_status status = sim_kernel_explain(request->game, &request->machine, kernel, &e->reports[kernel], source, error);
    if (source) e->sources[kernel] = cli_capture_close(&capture);
    if (status) return status;
  }
  return TN_OK;
}

static json_t *kernel_json(const explanation *e, int kernel) {
  const tn_report *report = &e->reports[kernel];
  json_t *facts =
      json_pack("{s:s, s:i, s:i, s:i, s:i, s:i, s:i, s:o, s:o, s:b, s:O*}", "name", sim_kernel_name(kernel), "passes",
                report->kernels, "lanes", report->lanes, "operations", report->operations, "loops", report->loops,
                "regions", report->regions, "array_copies", report->array_copies, "bytes_read",
                cli_json_count(report->bytes_read), "bytes_written", cli_json_count(report->bytes_written), "prebuilt",
                report->prebuilt, "source", e->sources[kernel]);
  if (report->registers)
    json_object_update_new(facts, json_pack("{s:i, s:i, s:i, s:i}", "registers", report->registers, "spilled_bytes",
                                            report->spilled_bytes, "stack_bytes", report->stack_bytes, "shared_bytes",
                                            report->shared_bytes));
  return facts;
}

static json_t *explanation_json(const cli_request *request, const explanation *e) {
  const sim_game_info *info = sim_game_about(request->game);
  json_t *kernels = json_array();
  for (int kernel = 0; kernel < SIM_KERNELS; kernel++) json_array_append_new(kernels, kernel_json(e, kernel));
  return json_pack("{s:s, s:s, s:o, s:I, s:o, s:b, s:o}", "game", info->spec, "device", tn_device_name(request->device),
                   "state_bytes", cli_json_count(info->state_bytes), "batch", (json_int_t)e->batch, "peak_bytes",
                   cli_json_count(e->peak_bytes), "fits", e->fits, "kernels", kernels);
}

static void print_explanation(const cli_request *request, const explanation *e) {
  const sim_game_info *info = sim_game_about(request->game);
  cli_print_row("game", "%s", info->spec);
  cli_print_device(request->device);
  cli_print_row("state", "%s bytes a game", cli_grouped(info->state_bytes).text);
  cli_print_row("peak memory", "%sB for a batch of %s, outputs aside", cli_scaled((double)e->peak_bytes).text,
                cli_grouped((uint64_t)e->batch).text);
  if (!e->fits)
    cli_print_row("", "too much: only %sB may be used", cli_scaled((double)cli_request_memory(request)).text);
  puts("\nkernel   passes  lanes  operations  loops  regions  array copies  bytes read  bytes written  prebuilt");
  for (int kernel = 0; kernel < SIM_KERNELS; kernel++) {
    const tn_report *report = &e->reports[kernel];
    printf("%-8s %6d %6d %11d %6d %8d %13d %11" PRIu64 " %14" PRIu64 "  %s\n", sim_kernel_name(kernel), report->kernels,
           report->lanes, report->operations, report->loops, report->regions, report->array_copies, report->bytes_read,
           report->bytes_written, report->prebuilt ? "yes" : "no");
  }
  if (e->reports->registers) puts("\nkernel   registers  spilled bytes  stack bytes  shared bytes a block");
  for (const tn_report *report = e->reports; report < e->reports + SIM_KERNELS && report->registers; report++)
    printf("%-8s %9d %14d %12d %21d\n", sim_kernel_name((int)(report - e->reports)), report->registers,
           report->spilled_bytes, report->stack_bytes, report->shared_bytes);
  for (int kernel = 0; kernel < SIM_KERNELS; kernel++)
    if (e->sources[kernel])
      printf("\n/* ---- %s ---- */\n%s", sim_kernel_name(kernel), json_string_value(e->sources[kernel]));
}

tn_status cli_explain(const cli_request *request, tn_error *error) {
  explanation e = {};
  tn_status status = examine(request, &e, error);
  if (!status && request->text[CLI_JSON]) status = cli_print_json(explanation_json(request, &e), error);
  else if (!status) print_explanation(request, &e);
  for (int kernel = 0; kernel < SIM_KERNELS; kernel++) json_decref(e.sources[kernel]);
  return status;
}
