/* Forcing and reading chance by the names of its sites. */
#include "tests/support/chance.h"

#include <math.h>

static int site_named(const table *t, const char *site) {
  int index = 0;
  while (index < t->info->chance_site_count && strcmp(t->info->chance_sites[index], site) != 0) index++;
  cr_assert_lt(index, t->info->chance_site_count, "there is no chance site '%s'", site);
  return index;
}

/* The batch keeps the pointer until it steps. */
void table_force(table *t, const char *site, int32_t outcome) {
  static int32_t outcomes[SIM_MAX_CHANCE_SITES];
  cr_assert_eq(t->size, 1);
  memset(outcomes, -1, sizeof outcomes);
  outcomes[site_named(t, site)] = outcome;
  sim_batch_force_chance(t->batch, outcomes);
}

int32_t table_drawn(const table *t, int slot, const char *site) {
  return t->out.chance[slot * t->info->chance_site_count + site_named(t, site)];
}

bool is_likely(int count, int trials, double share) {
  return fabs(count - trials * share) <= 4 * sqrt(trials * share * (1 - share));
}
