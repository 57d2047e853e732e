/* Agents by name, with their options. */
#include "agents/agent.h"
#include "agents/networks/networks.h"
#include "engine/game/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

enum { MOST_SIMULATIONS = 10'000'000, BY_PURPOSE = -1 };

static const char *const names[SIM_KINDS] = {"rollout", "mcts", "policy", "puct", "gumbel", "random", "function"};

#define SIMULATIONS(name, standard) [SIM_SIMULATIONS] = {name, SIM_INTEGER, standard, 1, MOST_SIMULATIONS}
#define EXPLORATION(standard) [SIM_C] = {"c", SIM_REAL, standard, 0, 1000}
#define NOISE [SIM_NOISE] = {"noise", SIM_REAL, BY_PURPOSE, 0, 1}
#define TREE [SIM_REUSE] = {"reuse", SIM_FLAG, true}, [SIM_OPENING] = {"opening", SIM_INTEGER, 0, 0, SIM_MAX_PLIES}
#define TEMPERATURE(standard, plies)                                                                                   \
  [SIM_TEMPERATURE] = {"temperature", SIM_REAL, standard, 0, 100}, [SIM_WARM_PLIES] = {"plies", SIM_INTEGER, plies, 0, \
                                                                                       SIM_MAX_PLIES}

static const sim_option options[SIM_KINDS][SIM_SETTINGS] = {
    [SIM_ROLLOUT] = {[SIM_SIMULATIONS] = {"playouts", SIM_INTEGER, 64, 1, 100'000}},
    [SIM_MCTS] = {SIMULATIONS("simulations", 800), EXPLORATION(1.4), TEMPERATURE(0, 30), TREE},
    [SIM_POLICY] = {TEMPERATURE(BY_PURPOSE, SIM_MAX_PLIES)},
    [SIM_PUCT] = {SIMULATIONS("simulations", 200), EXPLORATION(1.25), NOISE,
                  [SIM_ALPHA] = {"alpha", SIM_REAL, 0.3, 0.01, 1}, TEMPERATURE(BY_PURPOSE, 30), TREE},
    [SIM_GUMBEL] = {SIMULATIONS("simulations", 32), EXPLORATION(0.1), NOISE,
                    [SIM_CONSIDERED] = {"considered", SIM_INTEGER, 16, 1, 1024}, TREE},
};

static bool takes_network(sim_kind kind) { return kind >= SIM_POLICY && kind <= SIM_GUMBEL; }

/* A comma goes on with the same agent if an option follows it, which has an equals sign before any colon. */
size_t sim_agent_spec_length(const char *list) {
  size_t length = strcspn(list, ",");
  while (list[length] && list[length + 1 + strcspn(list + length + 1, "=:,")] == '=')
    length += 1 + strcspn(list + length + 1, ",");
  return length;
}

/* Parts the path of a network, which is no number, from the other options. */
static tn_status take_network(sim_text rest, char others[SIM_SPEC_BYTES], sim_path *path, tn_error *error) {
  for (size_t used = 0; rest.length;) {
    sim_text option = sim_text_next(&rest, ","), value = option;
    if (!sim_text_is(sim_text_next(&value, "="), "net"))
      used += (size_t)snprintf(others + used, SIM_SPEC_BYTES - used, "%.*s,", option.length, option.start);
    else if (*path->text || !value.length) return tn_fail(error, TN_INVALID, "net must name one file");
    else *path = sim_path_of("%.*s", value.length, value.start);
    if (used >= SIM_SPEC_BYTES)
      return tn_fail(error, TN_INVALID, "an agent's options are at most %d bytes long", SIM_SPEC_BYTES);
  }
  return TN_OK;
}

static tn_status read_settings(sim_agent *agent, const char *text, tn_error *error) {
  sim_option own[SIM_SETTINGS];
  double values[SIM_SETTINGS];
  char spec[SIM_SPEC_BYTES];
  int count = 0;
  for (int i = 0; i < SIM_SETTINGS; i++)
    if (options[agent->kind][i].name) own[count++] = options[agent->kind][i];
  TN_TRY(sim_read_values(names[agent->kind], own, count, text, values, error));
  for (int i = 0, next = 0; i < SIM_SETTINGS; i++)
    if (options[agent->kind][i].name) agent->settings[i] = values[next++];
  snprintf(spec, sizeof spec, "%s", names[agent->kind]);
  sim_write_values(own, count, values, spec);
  snprintf(agent->identity, sizeof agent->identity, "%.180s", spec);
  return TN_OK;
}

static void identify_network(sim_agent *agent, tn_digest digest) {
  size_t used = strlen(agent->identity);
  snprintf(agent->identity + used, sizeof agent->identity - used, " %s", sim_checksum_text(digest).text);
}

static tn_status adopt_callbacks(sim_agent *agent, const sim_callbacks *callbacks, tn_error *error) {
  tn_digest digest;
  agent->callbacks = *callbacks;
  if (callbacks->name) digest = tn_digest_of(callbacks->name, strlen(callbacks->name));
  else if (getentropy(&digest, sizeof digest)) return tn_fail(error, TN_UNAVAILABLE, "the system gave no random bytes");
  identify_network(agent, digest);
  return sim_observation_format(agent->game, callbacks->format, &(uint64_t){}, error);
}

static tn_status read_spec(sim_agent *agent, const char *spec, const sim_callbacks *callbacks, tn_error *error) {
  sim_text rest = sim_text_of(spec), name = sim_text_next(&rest, ":");
  while (agent->kind < SIM_KINDS && !sim_text_is(name, names[agent->kind])) agent->kind++;
  if (agent->kind == SIM_KINDS)
    return tn_fail(error, TN_INVALID,
                   "there is no agent '%.*s' (there are random, rollout, mcts, policy, puct and gumbel)%s",
                   SIM_SHOWN(name), sim_text_hint(name, names, SIM_FUNCTION).text);
  char others[SIM_SPEC_BYTES] = "";
  sim_path path = {};
  TN_TRY(take_network(rest, others, &path, error));
  TN_TRY(read_settings(agent, others, error));
  bool called = callbacks && callbacks->answer, from_file = *path.text;
  if (called && from_file)
    return tn_fail(error, TN_INVALID, "an agent has a network from a file or a callback, not both");
  if (agent->kind == SIM_FUNCTION ? !called : agent->kind == SIM_POLICY && !called && !from_file)
    return tn_fail(error, TN_INVALID, "%s needs %s", names[agent->kind],
                   agent->kind == SIM_POLICY ? "a network, as in policy:net=FILE" : "a callback");
  if ((called || from_file) && !takes_network(agent->kind) && agent->kind != SIM_FUNCTION)
    return tn_fail(error, TN_INVALID, "%s takes no network; policy, puct and gumbel do", names[agent->kind]);
  if (called) return adopt_callbacks(agent, callbacks, error);
  tn_digest digest;
  if (from_file) TN_TRY(sim_network_read(agent, path.text, &digest, error));
  if (from_file) identify_network(agent, digest);
  return TN_OK;
}

static tn_status open_agent(sim_agent *agent, const char *spec, const sim_callbacks *callbacks, tn_error *error) {
  TN_TRY(read_spec(agent, spec, callbacks, error));
  if (agent->kind >= SIM_RANDOM) return TN_OK;
  TN_TRY(sim_probe(agent->game, &agent->traits, error));
  if (!agent->traits.hides || !sim_looks_ahead(agent)) return TN_OK;
  return tn_fail(error, TN_INVALID,
                 "%s cannot play %s: the game has hidden information, which a search would see; random and policy can",
                 names[agent->kind], agent->game->facts.info.name);
}

sim_agent *sim_agent_create(const sim_game *game, const char *spec, const sim_callbacks *callbacks, tn_error *error) {
  sim_agent *agent = calloc(1, sizeof *agent);
  if (!agent) {
    tn_describe(error, TN_NO_MEMORY, "out of memory while creating an agent");
    return NULL;
  }
  agent->game = game;
  if (!open_agent(agent, spec, callbacks, error ? error : &(tn_error){})) return agent;
  sim_agent_free(agent);
  return NULL;
}

void sim_agent_free(sim_agent *agent) {
  if (agent) sim_layers_free(agent->layers);
  free(agent);
}
