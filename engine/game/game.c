/* Opens a game: reads its options, checks what it declares, traces its rules and names its actions. */
#include "engine/game/game.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static tn_status check_setup(const sim_rules *rules, const sim_setup *setup, tn_error *error) {
  if (setup->players < 1 || setup->players > SIM_MAX_PLAYERS || setup->actions < 1 ||
      setup->actions > SIM_MAX_ACTIONS || setup->max_plies < 0 || setup->max_plies > SIM_MAX_PLIES)
    return tn_fail(error, TN_INVALID, "%s declares %d players, %d actions and %d plies; the most are %d, %d and %d",
                   rules->name, setup->players, setup->actions, setup->max_plies, SIM_MAX_PLAYERS, SIM_MAX_ACTIONS,
                   SIM_MAX_PLIES);
  const sim_field *stones = &setup->fields[0];
  if (setup->grid.style &&
      (setup->players != 2 || stones->type != TN_BOOL || stones->derived || stones->shape.rank != 3 ||
       stones->shape.extent[0] != 2 || stones->shape.extent[2] > 26 - (setup->grid.style == SIM_GO_LINES)))
    return tn_fail(error, TN_INVALID,
                   "%s declares a grid, which needs two players and a first field of bool[2, rows, columns], "
                   "with a letter for each column",
                   rules->name);
  return TN_OK;
}

static void list_reasons(sim_facts *facts) {
  sim_game_info *info = &facts->info;
  for (info->reason_count = 1;
       info->reason_count < SIM_MAX_REASONS - 2 && *facts->setup.reasons[info->reason_count].name; info->reason_count++)
    memcpy(info->reasons[info->reason_count], facts->setup.reasons[info->reason_count].name, SIM_NAME_BYTES - 1);
  strcpy(info->reasons[info->truncation_reason = info->reason_count++], "max_plies");
  strcpy(info->reasons[facts->forfeit_reason = info->reason_count++], "forfeit");
}

static tn_status find_initial_values(sim_facts *facts, const sim_rules *rules, const sim_choices *choices,
                                     tn_error *error) {
  for (int i = 0; i < SIM_MAX_FIELDS; i++) {
    const sim_field *field = &facts->setup.fields[i];
    if (!*field->option) continue;
    int option = 0;
    while (option < SIM_MAX_OPTIONS &&
           !(rules->options[option].name && !strcmp(rules->options[option].name, field->option)))
      option++;
    if (option == SIM_MAX_OPTIONS || field->type != TN_F32 || field->shape.rank || field->derived)
      return tn_fail(error, TN_INVALID, "%s: the field %s must be an f32 scalar of the position, and '%s' an option",
                     rules->name, field->name, field->option);
    facts->initial[i] = (float)choices->values[option];
  }
  return TN_OK;
}

static tn_status name_actions(sim_game *game, const sim_rules *rules, tn_error *error) {
  const sim_setup *setup = &game->facts.setup;
  if (rules->notation) game->notation = *rules->notation;
  game->actions = calloc((size_t)setup->actions, sizeof *game->actions);
  if (!game->actions) return tn_fail(error, TN_NO_MEMORY, "out of memory while opening %s", rules->name);
  for (int action = 0; action < setup->actions; action++) {
    char *name = game->actions[action].name;
    if (rules->name_action) rules->name_action(game->facts.option, action, name);
    else if (setup->grid.style && !game->notation.name) sim_grid_name(setup, action, name);
    if (!*name) snprintf(name, SIM_NAME_BYTES, "%d", action);
  }
  return TN_OK;
}

static tn_status build(sim_game *game, const sim_rules *rules, const char *options, tn_error *error) {
  sim_facts *facts = &game->facts;
  sim_choices choices;
  if (!rules || !rules->name || !rules->declare || !rules->legal || !rules->play || !rules->ending || !rules->payoff ||
      !rules->observe)
    return tn_fail(error, TN_INVALID,
                   "rules need a name, and the functions declare, legal, play, ending, payoff and observe");
  TN_TRY(sim_read_options(rules, options, &choices, error));
  const char *objection = rules->declare(&facts->setup, choices.integers, choices.max_plies);
  if (objection) return tn_fail(error, TN_INVALID, "%s: %s", rules->name, objection);
  TN_TRY(check_setup(rules, &facts->setup, error));
  if (!choices.max_plies) choices.max_plies = facts->setup.max_plies ? facts->setup.max_plies : SIM_MAX_PLIES;

  facts->info = (sim_game_info){.version = rules->version,
                                .players = facts->setup.players,
                                .actions = facts->setup.actions,
                                .max_plies = choices.max_plies,
                                .has_score = rules->score};
  facts->channels_last = choices.channels_last;
  snprintf(facts->info.name, SIM_NAME_BYTES, "%s", rules->name);
  sim_write_spec(rules, &choices, facts->info.spec);
  list_reasons(facts);
  TN_TRY(find_initial_values(facts, rules, &choices, error));
  memcpy(facts->option, choices.integers, sizeof facts->option);
  TN_TRY(sim_list_variables(facts, error));
  TN_TRY(sim_trace(game, rules, error));
  TN_TRY(sim_lay_out(facts, error));
  TN_TRY(name_actions(game, rules, error));
  return sim_map_actions(game, rules, error);
}

sim_game *sim_game_create(const sim_rules *rules, const char *options, const tn_prebuilt *const *prebuilt,
                          tn_error *error) {
  sim_game *game = calloc(1, sizeof *game);
  if (!game) {
    tn_describe(error, TN_NO_MEMORY, "out of memory while opening a game");
    return NULL;
  }
  game->prebuilt = prebuilt;
  if (build(game, rules, options, error) == TN_OK) return game;
  sim_game_free(game);
  return NULL;
}

void sim_game_free(sim_game *game) {
  if (!game) return;
  for (int i = 0; i < SIM_FUNCTIONS; i++) tn_graph_free(game->functions[i]);
  free(game->actions);
  if (game->module) dlclose(game->module);
  free(game);
}

const sim_game_info *sim_game_about(const sim_game *game) { return &game->facts.info; }

const char *sim_reason_name(const sim_game *game, int reason) {
  if (reason == SIM_RECORDED || reason == SIM_UNFINISHED) return reason == SIM_RECORDED ? "recorded" : "unfinished";
  return game->facts.info.reasons[reason > 0 && reason < SIM_MAX_REASONS ? reason : 0];
}

const char *sim_game_source(const sim_game *game) { return *game->facts.source ? game->facts.source : NULL; }

void sim_game_note_source(sim_game *game, const char *path, const char *options) {
  char *spec = game->facts.info.spec;
  size_t used = strlen(spec);
  if (!path || !realpath(path, game->facts.source)) *game->facts.source = 0;
  if (options && *options) snprintf(spec + used, SIM_SPEC_BYTES - used, ",%s", options);
}
