/* `simul run`: plays a range of games to their ends, and summarises them. */
#include "tools/cli/numbers.h"
#include "tools/cli/progress.h"
#include "tools/cli/summary.h"
#include "tools/cli/words.h"

#include <simul/data.h>
#include <string.h>
#include <strings.h>

static tn_status check_agents(const char *list, const sim_game_info *info, tn_error *error) {
  int count = 0;
  for (cli_text agent; cli_next_word(&list, &agent); count++)
    if (strcasecmp(agent.text, "random") != 0)
      return tn_fail(error, TN_INVALID, "there is no agent '%s'; the only agent is 'random'", agent.text);
  if (count == 1 || count == info->players) return TN_OK;
  return tn_fail(error, TN_INVALID, "--agents names %d agents; give one for all of %s's %d seats, or one for each",
                 count, info->name, info->players);
}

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

tn_status cli_run(const cli_request *request, tn_error *error) {
  cli_progress progress = cli_progress_start();
  sim_run_options options = {.games = request->number[CLI_GAMES],
                             .seed = request->number[CLI_SEED],
                             .batch = (int64_t)request->number[CLI_BATCH],
                             .machine = request->machine,
                             .progress = {cli_progress_report, &progress}};
  if (!request->text[CLI_GAMES])
    return tn_fail(error, TN_INVALID, "run needs the number of games, such as --games 100k");
  if (request->text[CLI_AGENTS]) TN_TRY(check_agents(request->text[CLI_AGENTS], sim_game_about(request->game), error));
  if (request->text[CLI_SHARD]) TN_TRY(narrow_to_shard(request->text[CLI_SHARD], &options, error));
  sim_summary summary;
  sim_dataset_plan plan = {request->text[CLI_OUT], request->number[CLI_GAMES], request->number[CLI_SHARD_GAMES]};
  tn_status status = plan.path ? sim_dataset_write(request->game, &plan, &options, &summary, error)
                               : sim_run(request->game, &options, &summary, error);
  cli_progress_end(&progress);
  if (status) return status;
  if (plan.path) cli_tell_of_rules(request);
  if (request->text[CLI_JSON]) return cli_print_json(cli_summary_json(request, &summary), error);
  cli_print_summary(request, &summary);
  return TN_OK;
}
