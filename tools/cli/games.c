/* `simul games`: the shipped games, with their shapes under their default options. */
#include "tools/cli/command.h"
#include "tools/cli/output.h"

static const char row_format[] = "%-14s %7s %7s  %-12s %11s  %s\n";

static int option_count(const sim_rules *rules) {
  int count = 0;
  while (count < SIM_MAX_OPTIONS && rules->options[count].name) count++;
  return count;
}

static int choice_count(const sim_option *option) {
  int count = 0;
  while (count < (int)(sizeof option->choices / sizeof *option->choices) && option->choices[count]) count++;
  return count;
}

static json_t *option_json(const sim_option *option) {
  if (option->kind == SIM_FLAG) return json_pack("{s:s, s:b}", "name", option->name, "default", option->standard != 0);
  if (option->kind == SIM_INTEGER)
    return json_pack("{s:s, s:i, s:i, s:i}", "name", option->name, "default", (int)option->standard, "least",
                     (int)option->least, "most", (int)option->most);
  if (option->kind == SIM_REAL)
    return json_pack("{s:s, s:f, s:o, s:o}", "name", option->name, "default", option->standard, "least",
                     cli_json_real(option->least), "most", cli_json_real(option->most));
  json_t *choices = json_array();
  for (int i = 0; i < choice_count(option); i++) json_array_append_new(choices, json_string(option->choices[i]));
  return json_pack("{s:s, s:s, s:o}", "name", option->name, "default", option->choices[(int)option->standard],
                   "choices", choices);
}

static json_t *game_json(const sim_rules *rules, const sim_game_info *info) {
  json_t *shape = json_array(), *options = json_array();
  for (int axis = 0; axis < info->observation_shape.rank; axis++)
    json_array_append_new(shape, json_integer(info->observation_shape.extent[axis]));
  for (int i = 0; i < option_count(rules); i++) json_array_append_new(options, option_json(&rules->options[i]));
  return json_pack("{s:s, s:s?, s:i, s:i, s:o, s:o, s:o}", "name", info->name, "summary", rules->summary, "players",
                   info->players, "actions", info->actions, "observation_shape", shape, "state_bytes",
                   cli_json_count(info->state_bytes), "options", options);
}

static void print_game(const sim_rules *rules, const sim_game_info *info) {
  cli_text shape = {""};
  for (int axis = 0; axis < info->observation_shape.rank; axis++)
    shape = cli_format("%s%s%d", shape.text, axis ? "x" : "", info->observation_shape.extent[axis]);
  printf(row_format, info->name, cli_grouped((uint64_t)info->players).text, cli_grouped((uint64_t)info->actions).text,
         shape.text, cli_grouped(info->state_bytes).text, rules->summary ? rules->summary : "");
}

static void print_option(const sim_option *option) {
  printf("%s=", option->name);
  if (option->kind == SIM_FLAG) {
    fputs(option->standard != 0 ? "true (or false)" : "false (or true)", stdout);
  } else if (option->kind == SIM_CHOICE) {
    fputs(option->choices[(int)option->standard], stdout);
    for (int i = 0; i < choice_count(option); i++) printf("%s%s", i ? " or " : " (", option->choices[i]);
    putchar(')');
  } else {
    printf("%g (%g to %g)", option->standard, option->least, option->most);
  }
}

static void print_options(void) {
  puts("\nOptions, with their defaults, are typed like go:size=9,komi=7.");
  for (int index = 0; sim_shipped_rules(index); index++) {
    const sim_rules *rules = sim_shipped_rules(index);
    for (int i = 0, count = option_count(rules); i < count; i++) {
      if (!i) printf("%-14s ", rules->name);
      print_option(&rules->options[i]);
      fputs(i + 1 < count ? ", " : "\n", stdout);
    }
  }
  printf("%-14s max_plies, layout=chw (chw or hwc)\n", "every game");
}

/* Adds each game to `list`, or prints it if that is NULL. */
static tn_status list_games(json_t *list, tn_error *error) {
  for (int index = 0; sim_shipped_rules(index); index++) {
    const sim_rules *rules = sim_shipped_rules(index);
    sim_game *game = sim_game_open(rules->name, error);
    if (!game) return error->status;
    if (list) json_array_append_new(list, game_json(rules, sim_game_about(game)));
    else print_game(rules, sim_game_about(game));
    sim_game_free(game);
  }
  return TN_OK;
}

tn_status cli_games(const cli_request *request, tn_error *error) {
  if (request->text[CLI_JSON]) {
    json_t *list = json_array();
    tn_status status = list_games(list, error);
    if (!status) status = cli_print_json(json_pack("{s:O}", "games", list), error);
    json_decref(list);
    return status;
  }
  printf(row_format, "game", "players", "actions", "observation", "state bytes", "summary");
  TN_TRY(list_games(NULL, error));
  print_options();
  return TN_OK;
}
