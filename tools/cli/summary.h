/* The report of `run`, which the commands on data sets share. */
#ifndef TOOLS_CLI_SUMMARY_H
#define TOOLS_CLI_SUMMARY_H

#include "tools/cli/command.h"
#include "tools/cli/output.h"

json_t *cli_summary_json(const cli_request *request, const sim_summary *summary);
void cli_print_summary(const cli_request *request, const sim_summary *summary);
/* Says on standard error that the rules were copied into a data set, if they were. */
void cli_tell_of_rules(const cli_request *request);

#endif
