/* A summary, for people and as JSON. */
#include "tools/cli/summary.h"

#include <inttypes.h>

static double per_game(const sim_summary *summary, double total) { return cli_ratio(total, (double)summary->games); }
static double steps_per_second(const sim_summary *summary) {
  return cli_ratio((double)summary->steps, summary->seconds);
}
static cli_text checksum_text(const sim_summary *summary) { return cli_format("%016" PRIx64, summary->checksum); }

json_t *cli_summary_json(const cli_request *request, const sim_summary *summary) {
  const sim_game_info *info = sim_game_about(request->game);
  json_t *wins = json_array(), *rewards = json_array(), *reasons = json_object();
  for (int player = 0; player < info->players; player++) {
    json_array_append_new(wins, cli_json_count(summary->wins[player]));
    json_array_append_new(rewards, cli_json_real(per_game(summary, summary->total_rewards[player])));
  }
  for (int reason = 1; reason < SIM_ALL_REASONS; reason++)
    if (summary->reasons[reason])
      json_object_set_new(reasons, sim_reason_name(request->game, reason), cli_json_count(summary->reasons[reason]));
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

void cli_print_summary(const cli_request *request, const sim_summary *summary) {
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
  for (int reason = 1; reason < SIM_ALL_REASONS; reason++) {
    if (!summary->reasons[reason]) continue;
    cli_print_row(label, "%s: %s", sim_reason_name(request->game, reason),
                  share(summary, summary->reasons[reason]).text);
    label = "";
  }
  if (summary->seconds > 0)
    cli_print_row("speed", "%ssteps/s for %.3f s", cli_scaled(steps_per_second(summary)).text, summary->seconds);
  if (summary->seconds > 0) cli_print_device(request->device);
  cli_print_row("checksum", "%s", checksum_text(summary).text);
}

void cli_tell_of_rules(const cli_request *request) {
  if (sim_game_source(request->game))
    fprintf(stderr, "simul: the rules file is copied into %s/rules; open the data set with --game\n",
            request->text[CLI_OUT]);
}
