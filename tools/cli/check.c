/* `simul check`: tests a game's rules, and gives a command that shows each problem. */
#include "tools/cli/output.h"
#include "tools/cli/progress.h"
#include "tools/cli/request.h"

#include <inttypes.h>
#include <string.h>

/* As a shell reads it back. */
static void print_word(FILE *file, const char *word) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/";
  bool quoted = !*word || word[strspn(word, plain)];
  fputs(quoted ? " '" : " ", file);
  for (; *word; word++) {
    if (*word == '\'') fputs("'\\'", file);
    fputc(*word, file);
  }
  if (quoted) fputc('\'', file);
}

static void print_command(FILE *file, const cli_request *request, const sim_problem *problem) {
  fputs("simul show", file);
  print_word(file, request->operands[0]);
  if (sim_game_about(request->game)->chance_site_count)
    fprintf(file, " --seed %" PRIu64 " --game-number %" PRIu64, request->number[CLI_SEED], problem->game_number);
  if (!problem->action_count) return;
  fputs(problem->moves ? " --moves" : " --actions ", file);
  if (problem->moves) print_word(file, problem->moves);
  for (int i = 0; !problem->moves && i < problem->action_count; i++)
    fprintf(file, "%s%d", i ? "," : "", problem->actions[i]);
}

static json_t *problem_json(const cli_request *request, const sim_problem *problem) {
  json_t *actions = json_array();
  for (int i = 0; i < problem->action_count; i++) json_array_append_new(actions, json_integer(problem->actions[i]));
  cli_capture command;
  print_command(cli_capture_open(&command), request, problem);
  return json_pack("{s:s, s:o?, s:s?, s:o, s:o, s:o?}", "kind", sim_problem_name(problem->kind), "message",
                   json_string(problem->message), "moves", problem->moves, "actions", actions, "game_number",
                   cli_json_count(problem->game_number), "command", cli_capture_close(&command));
}

static json_t *findings_json(const cli_request *request, const sim_findings *findings) {
  json_t *problems = json_array();
  for (int i = 0; i < findings->problem_count; i++)
    json_array_append_new(problems, problem_json(request, &findings->problems[i]));
  return json_pack("{s:s, s:b, s:o, s:o, s:o, s:o, s:o}", "game", sim_game_about(request->game)->spec, "ok",
                   !findings->problem_count, "problems", problems, "games", cli_json_count(findings->games), "steps",
                   cli_json_count(findings->steps), "positions", cli_json_count(findings->positions), "interpreted",
                   cli_json_count(findings->interpreted));
}

static void print_findings(const cli_request *request, const sim_findings *findings) {
  cli_print_label("game");
  puts(sim_game_about(request->game)->spec);
  cli_print_row("played", "%s games, %s steps", cli_grouped(findings->games).text, cli_grouped(findings->steps).text);
  cli_print_row("inspected", "%s positions", cli_grouped(findings->positions).text);
  cli_print_row("interpreted", "%s steps", cli_grouped(findings->interpreted).text);
  if (!findings->problem_count) cli_print_row("problems", "none");
  for (const sim_problem *problem = findings->problems; problem < findings->problems + findings->problem_count;
       problem++) {
    printf("\n%s: %s\n  ", sim_problem_name(problem->kind), problem->message);
    print_command(stdout, request, problem);
    putchar('\n');
  }
}

tn_status cli_check(const cli_request *request, tn_error *error) {
  cli_progress progress = cli_progress_start();
  sim_check_options options = {
      .seed = request->number[CLI_SEED], .machine = request->machine, .progress = {cli_progress_report, &progress}};
  sim_findings findings;
  TN_TRY(cli_request_seconds(request, &options.seconds, error));
  tn_status status = sim_check(request->game, &options, &findings, error);
  cli_progress_end(&progress);
  if (status) return status;
  if (request->text[CLI_JSON]) status = cli_print_json(findings_json(request, &findings), error);
  else print_findings(request, &findings);
  int count = findings.problem_count;
  sim_findings_free(&findings);
  fflush(stdout);
  if (status || !count) return status;
  return tn_fail(error, TN_UNAVAILABLE, "%s has %d problem%s", sim_game_about(request->game)->name, count,
                 count == 1 ? "" : "s");
}
