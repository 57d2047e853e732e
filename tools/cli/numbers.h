/* Numbers as people type them. `what` names the value in the message. */
#ifndef TOOLS_CLI_NUMBERS_H
#define TOOLS_CLI_NUMBERS_H

#include <simul/error.h>
#include <stdint.h>

typedef struct cli_range {
  uint64_t least, most;
} cli_range;

/* A whole number, such as 100000, 100_000, 100k, 0.1M or 1e5. */
tn_status cli_read_count(const char *what, const char *text, cli_range range, uint64_t *number, tn_error *error);
/* Bytes, such as 64M, 2GB or 1.5GiB, rounded down. */
tn_status cli_read_size(const char *what, const char *text, cli_range range, uint64_t *number, tn_error *error);

#endif
