/* A draw inside the rules. The engine supplies each site's random word and forced outcome, and reads back the result.
 */
#include "engine/game/game.h"

#include <string.h>

#undef TN_HERE
#define TN_HERE site

static int add_site(sim_game_info *info, const char *name) {
  for (int i = 0; i < info->chance_site_count; i++)
    if (!strncmp(info->chance_sites[i], name, SIM_NAME_BYTES - 1)) return -1;
  if (info->chance_site_count == SIM_MAX_CHANCE_SITES) return -1;
  snprintf(info->chance_sites[info->chance_site_count], SIM_NAME_BYTES, "%s", name);
  return info->chance_site_count++;
}

static tn_value find_by_weight(tn_site site, tn_value weights, tn_value point) {
  tn_value below = tn_number(point.graph, TN_U64, 0), outcome = tn_number(point.graph, TN_I32, 0);
  for (int i = 0; i + 1 < tn_shape_of(weights).extent[0]; i++) {
    below = tn_add(below, tn_chip(weights, 0, i));
    outcome = tn_add(outcome, tn_cast(tn_le(below, point), TN_I32));
  }
  return outcome;
}

tn_value sim_chance_at(tn_site site, sim_state *state, const char *name, tn_value weights) {
  tn_graph *graph = state->graph;
  tn_shape shape = tn_shape_of(weights);
  if (!state->tracer->may_draw) return tn_reject(graph, site, "chance can be drawn in start() and play() only");
  if (shape.rank != 1 || tn_type_of(weights) == TN_F32 || shape.extent[0] > SIM_MAX_OUTCOMES)
    return tn_reject(graph, site, "chance needs a row of integer weights, not %s; it may have up to %d",
                     tn_label_of(tn_type_of(weights), shape).text, SIM_MAX_OUTCOMES);
  int index = add_site(state->tracer->info, name);
  if (index < 0)
    return tn_reject(graph, site, "the chance site '%s' repeats a name, or is past the limit of %d", name,
                     SIM_MAX_CHANCE_SITES);

  tn_value random = tn_chip(tn_input(graph, SIM_IN_RANDOM, TN_ROWS, TN_U32, TN_SHAPE(SIM_MAX_CHANCE_SITES)), 0, index);
  tn_value forced = tn_chip(tn_input(graph, SIM_IN_FORCED, TN_ROWS, TN_I32, TN_SHAPE(SIM_MAX_CHANCE_SITES)), 0, index);
  bool even = tn_type_of(weights) == TN_BOOL;
  if (!even) weights = tn_cast(tn_cast(weights, TN_U32), TN_U64);
  tn_value total = tn_and(tn_cast(tn_sum(weights), TN_U64), UINT32_MAX);
  tn_value point = tn_shr(tn_mul(tn_cast(random, TN_U64), total), 32);
  tn_value outcome = even ? tn_nth(weights, tn_cast(point, TN_U32)) : find_by_weight(site, weights, point);
  tn_value drawn = tn_ne(total, 0), is_forced = tn_and(drawn, tn_ge(forced, 0));
  outcome = tn_where(is_forced, forced, tn_where(drawn, outcome, -1));
  tn_output(SIM_OUT_OUTCOMES + index, TN_ROWS, outcome);
  tn_output(SIM_OUT_IMPOSSIBLE + index, TN_ROWS, tn_without(is_forced, tn_cast(tn_take(weights, forced), TN_BOOL)));
  return outcome;
}
