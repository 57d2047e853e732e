/* `simul run`: plays a range of games to their ends, and summarises them. */
#include "tools/cli/agents.h"
#include "tools/cli/numbers.h"
#include "tools/cli/summary.h"

#include <string.h>

/* Shards are consecutive ranges whose sizes differ by at most one. */
static tn_status narrow_to_shard(const char *text, sim_run_options *options, tn_error *error) {
  const char *slash = strchr(text, '/');
  uint64_t part, parts;
  if (!slash)
    return tn_fail(error, TN_INVALID, "--shard cannot be '%s'; it is K/M, such as 0/4 for the first of four", text);
  TN_TRY(cli_read_count("M in --shard K/M", slash + 1, (cli_range){1, UINT64_MAX}, &parts, error));
  TN_TRY(cli_read_count("K in --shard K/M", cli_format("%.*s", (int)(slash - text), text).text,
                        (cli_range){0, parts - 1}, &part, error));
  unsigned __int128 games = options->games;
  options->first_game = (uint64_t)(games * part / parts);
  options->games = (uint64_t)(games * (part + 1) / parts) - options->first_game;
  return TN_OK;
}

static tn_status run(const cli_request *request, cli_agents *agents, tn_error *error) {
  cli_progress progress = cli_progress_start();
  sim_run_options options = cli_run_options(request, &progress);
  if (!request->text[CLI_GAMES])
    return tn_fail(error, TN_INVALID, "run needs the number of games, such as --games 100k");
  if (request->text[CLI_SHARD]) TN_TRY(narrow_to_shard(request->text[CLI_SHARD], &options, error));
  TN_TRY(cli_agents_add_list(agents, request->game, request->text[CLI_AGENTS] ? request->text[CLI_AGENTS] : "random",
                             error));
  sim_summary summary;
  sim_lineup lineup = cli_lineup(agents);
  sim_dataset_plan plan = {request->text[CLI_OUT], request->number[CLI_GAMES], request->number[CLI_SHARD_GAMES]};
  tn_status status = plan.path ? sim_lineup_write(&lineup, &plan, &options, &summary, error)
                               : sim_lineup_run(&lineup, &options, &summary, error);
  cli_progress_end(&progress);
  if (status) return status;
  if (plan.path) cli_tell_of_rules(request);
  if (request->text[CLI_JSON]) return cli_print_json(cli_summary_json(request, &summary), error);
  cli_print_summary(request, &summary);
  return TN_OK;
}

tn_status cli_run(const cli_request *request, tn_error *error) {
  cli_agents agents = {};
  tn_status status = run(request, &agents, error);
  cli_agents_free(&agents);
  return status;
}
