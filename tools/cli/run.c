/* `simul run`: plays a range of games to their ends, and summarises them. */
#include "tools/cli/command.h"
#include "tools/cli/numbers.h"
#include "tools/cli/progress.h"
#include "tools/cli/words.h"

#include <inttypes.h>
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

static double per_game(const sim_summary *summary, double total) { return cli_ratio(total, (double)summary->games); }
static double steps_per_second(const sim_summary *summary) {
  return cli_ratio((double)summary->steps, summary->seconds);
}
static cli_text checksum_text(const sim_summary *summary) { return cli_format("%016" PRIx64, summary->checksum); }

static json_t *summary_json(const cli_request *request, const sim_summary *summary) {
  const sim_game_info *info = sim_game_about(request->game);
  json_t *wins = json_array(), *rewards = json_array(), *reasons = json_object();
  for (int player = 0; player < info->players; player++) {
    json_array_append_new(wins, cli_json_count(summary->wins[player]));
    json_array_append_new(rewards, cli_json_real(per_game(summary, summary->total_rewards[player])));
  }
  for (int reason = 1; reason < info->reason_count; reason++)
    if (summary->reasons[reason])
      json_object_set_new(reasons, info->reasons[reason], cli_json_count(summary->reasons[reason]));
  return json_pack("{s:s, s:s, s:i, s:o, s:o, s:f, s:o, s:o, s:o, s:o, s:o, s:f, s:f, s:s}", "game", info->spec,
                   "device", tn_device_name(request->device), "threads", tn_device_threads(request->device), "games",
                   cli_json_count(summary->games), "steps", cli_json_count(summary->steps), "mean_length",
                   per_game(summary, (double)summary->steps), "wins", wins, "draws", cli_json_count(summary->draws),
                   "truncated", cli_json_count(summary->truncated), "mean_rewards", rewards, "reasons", reasons,
                   "seconds", summary->seconds, "steps_per_second", steps_per_second(summary), "checksum",
                   checksum_text(summary).text);
}

static cli_text share(const sim_summary *summary, uint64_t games) {
  return cli_format("%s (%.2f%%)", cli_grouped(games).text, 100 * per_game(summary, (double)games));
}

static void print_summary(const cli_request *request, const sim_summary *summary) {
  const sim_game_info *info = sim_game_about(request->game);
  cli_print_row("game", "%s", info->spec);
  cli_print_row("games", "%s", cli_grouped(summary->games).text);
  cli_print_row("steps", "%s (%.2f a game)", cli_grouped(summary->steps).text,
                per_game(summary, (double)summary->steps));
  for (int player = 0; player < info->players; player++)
    cli_print_row(cli_format("player %d wins", player).text, "%s, mean reward %+.4f",
                  share(summary, summary->wins[player]).text, per_game(summary, summary->total_rewards[player]));
  cli_print_row("draws", "%s", share(summary, summary->draws).text);
  cli_print_row("truncated", "%s", share(summary, summary->truncated).text);
  const char *label = "ended by";
  for (int reason = 1; reason < info->reason_count; reason++) {
    if (!summary->reasons[reason]) continue;
    cli_print_row(label, "%s: %s", info->reasons[reason], share(summary, summary->reasons[reason]).text);
    label = "";
  }
  cli_print_row("speed", "%ssteps/s for %.3f s", cli_scaled(steps_per_second(summary)).text, summary->seconds);
  cli_print_device(request->device);
  cli_print_row("checksum", "%s", checksum_text(summary).text);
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
  tn_status status = sim_run(request->game, &options, &summary, error);
  cli_progress_end(&progress);
  if (status) return status;
  if (request->text[CLI_JSON]) return cli_print_json(summary_json(request, &summary), error);
  print_summary(request, &summary);
  return TN_OK;
}
