/* Compiles a graph as far as lane code, and reports what running it would take. */
#include "tensor/costs/estimate.h"
#include "tensor/runtime/arguments.h"
#include "tensor/runtime/device.h"

#include <simul/ragged.h>

typedef struct job {
  tn_arena arena;
  const tn_device *device;
  const tn_graph *graph;
  tn_question question;
  tn_report *report;
} job;

static void count_instructions(tn_report *report, const tn_code *code) {
  for (const tn_instruction *x = code->at + 1; x < code->at + code->count; x++) {
    if (!x->live) continue;
    report->operations += tn_lane_ops[x->op].flags & TN_LANE_PURE || x->op >= TN_LANE_LOAD;
    report->loops += x->op == TN_LANE_LOOP;
    report->regions += x->op == TN_LANE_REGION;
  }
  report->array_copies += code->array_copies;
  report->lanes = code->lanes * code->copies;
}

static void describe_kernel(const job *j, const tn_schedule *schedule, const tn_kernel *kernel, tn_demand demand,
                            double seconds) {
  FILE *text = j->question.text;
  const tn_node *root = kernel->root;
  char target[32] = "outputs";
  if (tn_verdict_at(schedule, kernel->target)) snprintf(target, sizeof target, "a check");
  else if (kernel->target >= TN_MAX_PORTS)
    snprintf(target, sizeof target, "temporary %d", kernel->target - TN_MAX_PORTS);
  else if (kernel->target != TN_NO_BUFFER) snprintf(target, sizeof target, "port %d", kernel->target);
  fprintf(text, "%016llx  %-13s %13.0f %14.0f %14.0f", (unsigned long long)kernel->key.half[0], target,
          demand.operations, demand.read, demand.written);
  if (j->question.timed) fprintf(text, " %11.3f", 1e3 * seconds);
  fprintf(text, "  %s %s, %s:%d\n", tn_ops[root->op].name, tn_label_of(root->type, root->shape).text, root->site.file,
          root->site.line);
  if (kernel->watching) fprintf(text, "%16s  checks its indices as it goes\n", "");
  if (kernel->copied) fprintf(text, "%16s  is a copy, because %s\n", "", kernel->copied);
}

static void describe_choice(FILE *text, const tn_node *remark) {
  static const char *const names[] = {[TN_DENSE] = "dense", [TN_CSR] = "CSR", [TN_GATHERED] = "gathered"};
  const uint64_t *costs = remark->data;
  fprintf(text, "%s:%d: the sparse product is %s, %s. In the model:", remark->site.file, remark->site.line,
          names[costs[0]], costs[TN_GATHERED + 1] ? "as asked" : "which is cheapest");
  for (int form = TN_DENSE; form <= TN_GATHERED; form++)
    fprintf(text, costs[form] ? "%s %s %.3g ms" : "%s %s cannot be used", form > TN_DENSE ? "," : "", names[form],
            (double)costs[form] / 1e9);
  fputs(".\n", text);
}

static void explain_kernel(job *j, const tn_schedule *schedule, const tn_kernel *kernel, tn_lengths lengths,
                           double footprint) {
  const tn_device *device = j->device;
  tn_report *report = j->report;
  const tn_code *code = tn_lower_kernel(&j->arena, kernel, device->target, lengths);
  tn_demand demand = tn_demand_of(kernel, code, lengths);
  double seconds = j->question.timed ? tn_seconds_for(demand, j->question.rates, device->threads, footprint) : 0;
  count_instructions(report, code);
  report->copies += kernel->copied != NULL;
  report->bytes_read += (uint64_t)demand.read;
  report->bytes_written += (uint64_t)demand.written;
  report->work += demand.operations;
  report->seconds += seconds;
  report->prebuilt &= tn_find_prebuilt(device, kernel) != NULL;
  tn_error error;
  if (device->backend.measure && device->backend.measure(device, kernel, report, &error))
    tn_arena_escape(&j->arena, error.status, (tn_site){}, "%s", error.message);
  if (j->question.text) describe_kernel(j, schedule, kernel, demand, seconds);
  if (!j->question.source) return;
  tn_emit_prelude(j->question.source, device->target, tn_frame_of(code));
  tn_emit_kernel(j->question.source, code, TN_KERNEL_NAME);
}

static void explain(void *context) {
  job *j = context;
  FILE *text = j->question.text;
  const tn_schedule *schedule = tn_make_schedule(&j->arena, j->graph, &j->device->target->machine);
  tn_lengths lengths = {j->question.length, j->question.batch ? j->question.batch : 1};
  tn_signature *signature = TN_NEW(&j->arena, tn_signature, 1);
  tn_find_signature(&j->arena, schedule->graph, signature);
  if (lengths.any < 0 || lengths.batch < 0 || lengths.any > signature->longest.any ||
      lengths.batch > signature->longest.batch)
    tn_arena_escape(&j->arena, TN_INVALID, (tn_site){},
                    "this graph takes a batch of up to %lld and a length of up to %lld, not %lld and %lld",
                    (long long)signature->longest.batch, (long long)signature->longest.any, (long long)lengths.batch,
                    (long long)lengths.any);
  tn_layout_plan layout = tn_new_layout_plan(&j->arena, schedule);
  tn_lay_out(schedule, lengths, NULL, &layout);
  *j->report = (tn_report){schedule->kernel_count, .peak_bytes = layout.bytes + layout.verdicts, .prebuilt = true};
  double footprint = (double)layout.bytes;
  for (int port = 0; port < TN_MAX_PORTS; port++)
    footprint += (double)tn_buffer_bytes(&schedule->buffers[port], lengths);
  if (text)
    fprintf(text, "%-16s  %-13s %13s %14s %14s%s  computes\n", "kernel", "writes", "operations", "bytes read",
            "bytes written", j->question.timed ? "          ms" : "");
  for (int i = 0; i < schedule->kernel_count; i++)
    if (layout.runs[i] == TN_AFTER_ALARM) j->report->kernels--;
    else explain_kernel(j, schedule, &schedule->kernels[i], lengths, footprint);
  for (int i = 0; text && i < schedule->remark_count; i++) describe_choice(text, &schedule->remarks[i]);
  if (text) fprintf(text, "Temporaries take %llu bytes at their peak.\n", (unsigned long long)j->report->peak_bytes);
}

tn_status tn_explain(tn_device *device, const tn_graph *graph, const tn_question *question, tn_report *report,
                     tn_error *error) {
  job j = {.device = device, .graph = graph, .question = question ? *question : (tn_question){}, .report = report};
  tn_rates rates;
  if (!device->target)
    return tn_fail(error, TN_INVALID, "the interpreter has no kernels to explain; choose another device");
  TN_TRY(tn_graph_status(graph, error));
  if (j.question.timed && !j.question.rates) {
    TN_TRY(tn_measure_rates(device, &rates, error));
    j.question.rates = &rates;
  }
  tn_status status = tn_arena_attempt(&j.arena, explain, &j, error);
  tn_arena_free(&j.arena);
  return status;
}
