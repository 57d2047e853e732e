/* Calls each function of a game's rules once, with placeholders for the state, and keeps the graph that it builds. */
#include "engine/game/game.h"
#include "tensor/graph/graph.h"

#include <string.h>

enum { MAX_OBSERVED_NUMBERS = 384 };

static const char *const function_names[] = {"start",  "legal",   "legal",  "play", "ending",
                                             "payoff", "observe", "settle", "score"};

/* The line of the rules that made a value, if any did. */
static tn_site origin_of(tn_value value) {
  for (int id = value.graph ? value.node : 0; id > 0;) {
    const tn_node *node = &value.graph->nodes[id];
    if (node->site.file && strcmp(node->site.file, __FILE__) != 0) return node->site;
    id = node->operand_count ? node->operands[0] : 0;
  }
  return (tn_site){};
}

/* Mistakes that only show in a function's result are reported under the names of the game and the function. */
static tn_status expect(const sim_game *game, sim_function function, const char *what, tn_value value, tn_type type,
                        tn_shape shape, tn_error *error) {
  TN_TRY(tn_graph_status(game->functions[function], error));
  if (value.graph == game->functions[function] && value.node > 0 && tn_type_of(value) == type &&
      tn_same_shape(tn_shape_of(value), shape))
    return TN_OK;
  char place[sizeof error->message] = "";
  tn_site site = value.graph == game->functions[function] ? origin_of(value) : (tn_site){};
  if (site.file) snprintf(place, sizeof place, ", as made at %s:%d", site.file, site.line);
  return tn_fail(error, TN_INVALID, "%s: in %s(), %s must be %s, not %s%s", game->facts.info.name,
                 function_names[function], what, tn_label_of(type, shape).text,
                 value.node > 0 ? tn_label_of(tn_type_of(value), tn_shape_of(value)).text : "left without a tensor",
                 place);
}

static tn_value placeholder(const sim_facts *facts, tn_graph *graph, int variable) {
  if (!*facts->variables[variable].name) return (tn_value){};
  return tn_input(graph, variable, TN_ROWS, facts->variables[variable].type, facts->variables[variable].shape);
}

static tn_status keep_state(const sim_game *game, sim_function function, const sim_state *state, tn_error *error) {
  for (int i = 0; i <= SIM_TO_PLAY; i++) {
    const sim_field *field = &game->facts.variables[i];
    tn_value value = i == SIM_TO_PLAY ? state->to_play : state->field[i];
    if (!*field->name) continue;
    TN_TRY(expect(game, function, field->name, value, field->type, field->shape, error));
    tn_output(SIM_OUT_VARIABLES + i, TN_ROWS, value);
  }
  return TN_OK;
}

static tn_value call(const sim_rules *rules, sim_function function, sim_state *state, tn_value argument) {
  switch (function) {
  case SIM_START:
    if (rules->start) rules->start(state);
    return tn_number(state->graph, TN_I32, 0);
  case SIM_FIND_LEGAL: return tn_flatten(rules->legal(state));
  case SIM_PLAY: rules->play(state, argument); return state->reward;
  case SIM_ENDING: state->at_limit = tn_ne(argument, 0); return rules->ending(state);
  case SIM_PAYOFF: return rules->payoff(state, argument);
  case SIM_OBSERVE: return rules->observe(state, argument);
  case SIM_SETTLE: return rules->settle ? rules->settle(state) : tn_number(state->graph, TN_I32, 0);
  default: return rules->score ? rules->score(state) : state->reward;
  }
}

static tn_status check_result(sim_game *game, sim_function function, tn_value result, tn_error *error) {
  sim_game_info *info = &game->facts.info;
  switch (function) {
  case SIM_FIND_LEGAL:
    return expect(game, function, "the flattened result", result, TN_BOOL, TN_SHAPE(info->actions), error);
  case SIM_PLAY: return expect(game, function, "the reward", result, TN_F32, TN_SHAPE(info->players), error);
  case SIM_PAYOFF:
  case SIM_SCORE: return expect(game, function, "the result", result, TN_F32, TN_SHAPE(info->players), error);
  case SIM_OBSERVE:
    info->observation_shape = tn_shape_of(result).rank ? tn_shape_of(result) : TN_SHAPE(1);
    return expect(game, function, "the result", result, tn_type_of(result), info->observation_shape, error);
  default: return expect(game, function, "the result", result, TN_I32, TN_SCALAR, error);
  }
}

/* Keeps the mask as the rules computed it, and the views that number its cells as a function of their own. */
static tn_status keep_legal(sim_game *game, tn_value mask, tn_error *error) {
  tn_value stored = tn_unviewed(mask);
  game->facts.variables[SIM_LEGAL] = (sim_field){"legal", TN_BOOL, tn_shape_of(stored)};
  tn_output(SIM_OUT_RESULT, TN_ROWS, stored);
  tn_graph *order = game->functions[SIM_ORDER] = tn_graph_create();
  tn_output(SIM_OUT_RESULT, TN_ROWS, tn_view_like(placeholder(&game->facts, order, SIM_LEGAL), mask));
  return tn_graph_status(order, error);
}

/* Numbers are observed as the levels of planes that have one cell each. */
static tn_status keep_observation(sim_game *game, tn_value seen, tn_value levels, tn_error *error) {
  sim_game_info *info = &game->facts.info;
  tn_shape *shape = &info->observation_shape;
  tn_type type = tn_type_of(seen);
  bool leveled = levels.graph || levels.node;
  if (leveled) TN_TRY(expect(game, SIM_OBSERVE, "given levels(), the result", seen, TN_BOOL, *shape, error));
  if (leveled)
    TN_TRY(expect(game, SIM_OBSERVE, "the result of levels()", levels, TN_F32, TN_SHAPE(shape->extent[0]), error));
  if (type != TN_BOOL && tn_cells(*shape) > MAX_OBSERVED_NUMBERS)
    return tn_fail(error, TN_INVALID, "%s: observe() may give at most %d numbers, not %s; give bools, with levels()",
                   info->name, MAX_OBSERVED_NUMBERS, tn_label_of(type, *shape).text);
  info->observation_type = leveled || type > TN_U8 ? TN_F32 : type;
  for (int axis = 1; game->facts.channels_last && axis < shape->rank; axis++) {
    int channels = shape->extent[axis - 1];
    shape->extent[axis - 1] = shape->extent[axis];
    shape->extent[axis] = channels;
    if (type != TN_BOOL) seen = tn_transpose(seen, axis - 1, axis);
  }
  game->facts.observes_numbers = type != TN_BOOL;
  if (type != TN_BOOL) {
    levels = tn_cast(tn_flatten(seen), TN_F32);
    seen = tn_full(seen.graph, TN_BOOL, tn_shape_of(levels), true);
  }
  if (levels.graph) tn_output(SIM_OUT_LEVELS, TN_ROWS, levels);
  tn_output(SIM_OUT_RESULT, TN_ROWS, seen);
  return TN_OK;
}

static tn_status trace_function(sim_game *game, const sim_rules *rules, sim_function function, tn_error *error) {
  sim_facts *facts = &game->facts;
  tn_graph *graph = game->functions[function] = tn_graph_create();
  struct sim_tracer tracer = {&facts->info, function == SIM_START || function == SIM_PLAY};
  sim_state state = {graph, facts->option, .tracer = &tracer};
  for (int i = 0; i < SIM_MAX_FIELDS; i++) state.field[i] = placeholder(facts, graph, i);
  state.to_play = placeholder(facts, graph, SIM_TO_PLAY);
  state.ply = placeholder(facts, graph, SIM_PLY);
  state.lenient = tn_input(graph, SIM_IN_LENIENT, TN_ROWS, TN_BOOL, TN_SCALAR);
  if (function == SIM_ENDING) state.legal = tn_input(graph, SIM_LEGAL, TN_ROWS, TN_BOOL, TN_SHAPE(facts->info.actions));
  tn_value no_reward = state.reward = tn_full(graph, TN_F32, TN_SHAPE(facts->info.players), 0);

  tn_value argument = tn_input(graph, SIM_IN_ARGUMENT, TN_ROWS, TN_I32, TN_SCALAR);
  tn_value result = call(rules, function, &state, argument);
  TN_TRY(check_result(game, function, result, error));
  if (function == SIM_FIND_LEGAL) TN_TRY(keep_legal(game, result, error));
  else if (function != SIM_OBSERVE) tn_output(SIM_OUT_RESULT, TN_ROWS, result);
  else TN_TRY(keep_observation(game, result, rules->levels ? rules->levels(&state, argument) : (tn_value){}, error));
  if (function == SIM_START) facts->info.start_site_count = facts->info.chance_site_count;
  if (function == SIM_PLAY) facts->rewards_in_play = result.node != no_reward.node;
  if (tracer.may_draw || function == SIM_SETTLE) TN_TRY(keep_state(game, function, &state, error));
  return tn_graph_status(graph, error);
}

tn_status sim_trace(sim_game *game, const sim_rules *rules, tn_error *error) {
  for (sim_function function = 0; function < SIM_FUNCTIONS; function++)
    if (function != SIM_ORDER) TN_TRY(trace_function(game, rules, function, error));
  return TN_OK;
}
