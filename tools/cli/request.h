/* From the words of a command line to a request. */
#ifndef TOOLS_CLI_REQUEST_H
#define TOOLS_CLI_REQUEST_H

#include "tools/cli/command.h"

/* `words` starts with the command's name. Reading ends at --help. Close the request even if this fails. */
tn_status cli_request_read(const cli_command *command, int count, char **words, cli_request *request, tn_error *error);
/* Opens the game and the device, if the command has them. */
tn_status cli_request_open(const cli_command *command, cli_request *request, tn_error *error);
void cli_request_close(cli_request *request);

void cli_print_usage(const cli_command *command);

/* --position in the game's own form, which the caller frees; NULL if the flag is absent. */
tn_status cli_request_position(const cli_request *request, void **position, tn_error *error);
/* --seconds; leaves `seconds` as it is if the flag is absent. */
tn_status cli_request_seconds(const cli_request *request, double *seconds, tn_error *error);
/* The bytes that the work may take on its device. */
uint64_t cli_request_memory(const cli_request *request);

#endif
