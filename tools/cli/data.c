/* `simul import`, `export` and `inspect`. */
#include "tools/cli/progress.h"
#include "tools/cli/summary.h"

#include <simul/formats.h>
#include <strings.h>
#include <sys/stat.h>

enum { EXPORTED_AT_ONCE = 1024 };

typedef struct skips {
  cli_progress *progress;
  json_t *list; /* NULL to print them instead */
  uint64_t count;
} skips;

static void note_skip(void *context, const char *file, int64_t line, const char *why) {
  skips *s = context;
  s->count++;
  cli_progress_end(s->progress);
  if (s->list)
    json_array_append_new(
        s->list, json_pack("{s:o?, s:I, s:s}", "file", json_string(file), "line", (json_int_t)line, "why", why));
  else fprintf(stderr, "%s:%lld: %s\n", file, (long long)line, why);
}

tn_status cli_import(const cli_request *request, tn_error *error) {
  if (!request->text[CLI_OUT])
    return tn_fail(error, TN_INVALID, "import needs a folder for the data set, such as --out data");
  cli_progress progress = cli_progress_start();
  skips s = {&progress, request->text[CLI_JSON] ? json_array() : NULL};
  sim_import_options options = {request->operands + 1, request->operand_count - 1,      note_skip, &s,
                                request->machine,      {cli_progress_report, &progress}};
  sim_summary summary;
  tn_status status = sim_dataset_import(request->game, request->text[CLI_OUT], &options, &summary, error);
  cli_progress_end(&progress);
  if (status) return json_decref(s.list), status;
  cli_tell_of_rules(request);
  if (s.list) {
    json_t *report = cli_summary_json(request, &summary);
    json_object_set_new(report, "skipped", s.list);
    TN_TRY(cli_print_json(report, error));
  } else {
    cli_print_summary(request, &summary);
  }
  if (!s.count) return TN_OK;
  return tn_fail(error, TN_BAD_FILE, "%s game%s could not be read; the other %s are in '%.800s'",
                 cli_grouped(s.count).text, s.count == 1 ? "" : "s", cli_grouped(summary.games).text,
                 request->text[CLI_OUT]);
}

static tn_status export_arrays(const cli_request *request, sim_progress progress, tn_error *error) {
  if (!request->text[CLI_OUT])
    return tn_fail(error, TN_INVALID, "arrays go to a file, such as --out arrays.safetensors");
  sim_loader_options options = {EXPORTED_AT_ONCE, .in_order = true, .unturned = true, .machine = request->machine};
  sim_loader *loader = sim_loader_create(request->game, &options, error);
  tn_status status = loader ? sim_loader_add_folder(loader, *request->operands, error) : error->status;
  if (!status) status = sim_loader_export(loader, request->text[CLI_OUT], progress, error);
  sim_loader_free(loader);
  return status;
}

tn_status cli_export(const cli_request *request, tn_error *error) {
  const char *format = request->text[CLI_FORMAT], *out = request->text[CLI_OUT];
  struct stat facts;
  if (!format) return tn_fail(error, TN_INVALID, "export needs --format pgn, sgf, moves or arrays");
  if (out && !lstat(out, &facts))
    return tn_fail(error, TN_BAD_FILE, "'%.800s' is there already; remove it, or choose another name", out);
  sim_dataset *dataset = sim_dataset_open(*request->operands, request->game, error);
  if (!dataset) return error->status;
  cli_progress progress = cli_progress_start();
  progress.on_terminal &= out != NULL;
  sim_progress reporting = {cli_progress_report, &progress};
  tn_status status = !strcasecmp(format, "arrays")
                         ? export_arrays(request, reporting, error)
                         : sim_dataset_export(dataset, format, &request->machine, reporting, out, error);
  cli_progress_end(&progress);
  sim_dataset_close(dataset);
  return status;
}

tn_status cli_inspect(const cli_request *request, tn_error *error) {
  sim_dataset *dataset = sim_dataset_open(*request->operands, request->game, error);
  if (!dataset) return error->status;
  cli_progress progress = cli_progress_start();
  sim_dataset_info info = *sim_dataset_about(dataset);
  tn_status status = TN_OK;
  if (request->text[CLI_VERIFY]) {
    status = sim_dataset_verify(dataset, &request->machine, (sim_progress){cli_progress_report, &progress}, error);
    info.summary.seconds = cli_now() - progress.started;
  }
  cli_progress_end(&progress);
  sim_dataset_close(dataset);
  if (status) return status;
  if (request->text[CLI_JSON]) {
    json_t *report = cli_summary_json(request, &info.summary);
    json_object_update_new(report,
                           json_pack("{s:b, s:I}", "complete", info.complete, "shards", (json_int_t)info.shards));
    return cli_print_json(report, error);
  }
  cli_print_summary(request, &info.summary);
  cli_print_row("shards", "%s%s", cli_grouped((uint64_t)info.shards).text,
                request->text[CLI_VERIFY] ? ", all verified" : "");
  cli_print_row("complete", "%s", info.complete ? "yes" : "no; the command that began it will finish it");
  return TN_OK;
}
