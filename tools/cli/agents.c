/* Creates agents from their names. */
#include "tools/cli/agents.h"

#include "tools/cli/output.h"

#include <stdlib.h>
#include <string.h>

tn_status cli_agents_add(cli_agents *agents, const sim_game *game, const char *spec, tn_error *error) {
  if (agents->count == SIM_MAX_MATCH_AGENTS)
    return tn_fail(error, TN_INVALID, "there are over %d agents", SIM_MAX_MATCH_AGENTS);
  return (agents->all[agents->count++] = sim_agent_create(game, spec, NULL, error)) ? TN_OK : error->status;
}

char *cli_next_agent(const char **list) {
  size_t length = sim_agent_spec_length(*list);
  char *spec = memcpy(cli_allocate(length + 1), *list, length);
  *list += length + ((*list)[length] == ',');
  return spec;
}

tn_status cli_agents_add_list(cli_agents *agents, const sim_game *game, const char *list, tn_error *error) {
  while (*list) {
    char *spec = cli_next_agent(&list);
    tn_status status = cli_agents_add(agents, game, spec, error);
    free(spec);
    if (status) return status;
  }
  return TN_OK;
}

void cli_agents_free(cli_agents *agents) {
  for (int i = 0; i < agents->count; i++) sim_agent_free(agents->all[i]);
}

sim_lineup cli_lineup(const cli_agents *agents) {
  return (sim_lineup){(const sim_agent *const *)agents->all, agents->count};
}

sim_run_options cli_run_options(const cli_request *request, cli_progress *progress) {
  return (sim_run_options){.games = request->number[CLI_GAMES],
                           .seed = request->number[CLI_SEED],
                           .batch = (int64_t)request->number[CLI_BATCH],
                           .machine = request->machine,
                           .progress = {cli_progress_report, progress}};
}
