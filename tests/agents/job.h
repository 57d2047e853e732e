/* A small job that uses every layer, on one thread. */
#ifndef TESTS_AGENTS_JOB_H
#define TESTS_AGENTS_JOB_H

#include <simul/error.h>
#include <stdint.h>

/* The result is a sum of what each layer found, and is the same every time for one game. */
tn_status do_job(const char *game, uint64_t *result, tn_error *error);

#endif
