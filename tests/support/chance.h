/* Checks that the tests of games with chance share. */
#ifndef TESTS_SUPPORT_CHANCE_H
#define TESTS_SUPPORT_CHANCE_H

#include "tests/support/table.h"

/* Fixes one site's outcome for the next step or reset of a table with one slot. */
void table_force(table *t, const char *site, int32_t outcome);
/* What a site gave in a slot's last step or reset, or -1. */
int32_t table_drawn(const table *t, int slot, const char *site);
/* Whether a count is within four standard errors of its expected share of the trials. */
bool is_likely(int count, int trials, double share);

#endif
