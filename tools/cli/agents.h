/* The agents that a command line names. */
#ifndef TOOLS_CLI_AGENTS_H
#define TOOLS_CLI_AGENTS_H

#include "tools/cli/command.h"
#include "tools/cli/progress.h"

#include <simul/agents.h>

typedef struct cli_agents {
  sim_agent *all[SIM_MAX_MATCH_AGENTS];
  int count;
} cli_agents;

tn_status cli_agents_add(cli_agents *agents, const sim_game *game, const char *spec, tn_error *error);
/* Takes the first agent off a list. The caller frees it. */
char *cli_next_agent(const char **list);
/* Such as "random,mcts:simulations=9,c=2". */
tn_status cli_agents_add_list(cli_agents *agents, const sim_game *game, const char *list, tn_error *error);
void cli_agents_free(cli_agents *agents);
sim_lineup cli_lineup(const cli_agents *agents);

/* --games, --seed, --batch and the machine. */
sim_run_options cli_run_options(const cli_request *request, cli_progress *progress);

#endif
