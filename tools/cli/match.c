/* `simul match`: plays agents against each other, and rates them. */
#include "tools/cli/agents.h"
#include "tools/cli/output.h"

#include <string.h>

static json_t *match_json(const cli_request *request, const sim_match_result *result) {
  json_t *rows = json_array();
  for (int i = 1; i < request->operand_count; i++) {
    const sim_standing *s = &result->standings[i - 1];
    json_array_append_new(rows,
                          json_pack("{s:o?, s:f, s:f, s:f, s:f, s:o, s:o, s:o}", "agent",
                                    json_string(request->operands[i]), "score", s->score, "elo", s->elo, "elo_low",
                                    s->elo_low, "elo_high", s->elo_high, "wins", cli_json_count(s->wins), "draws",
                                    cli_json_count(s->draws), "losses", cli_json_count(s->losses)));
  }
  return json_pack("{s:s, s:o, s:o, s:i, s:o}", "game", sim_game_about(request->game)->spec, "games",
                   cli_json_count(result->games), "openings", cli_json_count(result->openings), "opening_plies",
                   result->opening_plies, "results", rows);
}

static void print_match(const cli_request *request, const sim_match_result *result) {
  int width = (int)strlen("agent");
  for (int i = 1; i < request->operand_count; i++)
    if ((int)strlen(request->operands[i]) > width) width = (int)strlen(request->operands[i]);
  printf("%s games for each pair of agents, from %s openings of %d plies\n\n", cli_grouped(result->games).text,
         cli_grouped(result->openings).text, result->opening_plies);
  printf("%-*s %8s %8s %8s %7s %6s  %s\n", width, "agent", "wins", "draws", "losses", "score", "Elo", "95% interval");
  for (int i = 1; i < request->operand_count; i++) {
    const sim_standing *s = &result->standings[i - 1];
    printf("%-*s %8s %8s %8s %6.1f%% %+6.0f  %+.0f to %+.0f\n", width, request->operands[i], cli_grouped(s->wins).text,
           cli_grouped(s->draws).text, cli_grouped(s->losses).text, 100 * s->score, s->elo, s->elo_low, s->elo_high);
  }
}

static tn_status play(const cli_request *request, cli_agents *agents, sim_match_result *result, tn_error *error) {
  if (!request->text[CLI_GAMES])
    return tn_fail(error, TN_INVALID, "match needs the number of games, such as --games 400");
  for (int i = 1; i < request->operand_count; i++)
    TN_TRY(cli_agents_add(agents, request->game, request->operands[i], error));
  cli_progress progress = cli_progress_start();
  sim_run_options options = cli_run_options(request, &progress);
  sim_lineup lineup = cli_lineup(agents);
  tn_status status = sim_match(&lineup, &options, result, error);
  cli_progress_end(&progress);
  return status;
}

tn_status cli_match(const cli_request *request, tn_error *error) {
  cli_agents agents = {};
  sim_match_result result;
  tn_status status = play(request, &agents, &result, error);
  cli_agents_free(&agents);
  if (status) return status;
  if (request->text[CLI_JSON]) return cli_print_json(match_json(request, &result), error);
  print_match(request, &result);
  return TN_OK;
}
