/* Ragged lists of legal actions, and a choice among them by logits. These graphs see only masks, so they are much the
 * same for every game. */
#include "engine/kernels/kernels.h"

#include <simul/ragged.h>

void sim_build_list(sim_slot *slot) {
  int words = (slot->game->facts.info.actions + 63) / 64;
  tn_ragged legal =
      tn_ragged_from_bits(tn_input(slot->graph, SIM_LIST_MASKS, TN_SHARED, TN_U64, TN_SHAPE(TN_BATCH, words)), TN_ANY);
  tn_output(SIM_LIST_ZERO, TN_SHARED, tn_number(slot->graph, TN_I64, 0));
  tn_output(SIM_LIST_ENDS, TN_SHARED, tn_cast(legal.ends, TN_I64));
  tn_output_ragged(SIM_LIST_ACTIONS, legal);
}

void sim_build_choose(sim_slot *slot) {
  tn_graph *graph = slot->graph;
  tn_value ends = tn_keep(tn_cast(tn_input(graph, SIM_LIST_ENDS, TN_SHARED, TN_I64, TN_SHAPE(TN_BATCH)), TN_I32));
  tn_ragged legal = {tn_input(graph, SIM_LIST_ACTIONS, TN_SHARED, TN_I32, TN_SHAPE(TN_ANY)), ends};
  tn_value starts =
      tn_mul(tn_iota(graph, TN_SHAPE(TN_BATCH)), tn_input(graph, SIM_LIST_WIDTH, TN_UNIFORM, TN_I32, TN_SCALAR));
  tn_value all = tn_input(graph, SIM_LIST_LOGITS, TN_SHARED, TN_F32, TN_SHAPE(TN_ANY));
  tn_ragged logits = {tn_take(all, tn_add(tn_ragged_spread(legal, starts), legal.values)), ends};
  tn_value place = tn_ragged_sample(logits, tn_input(graph, SIM_LIST_KEYS, TN_SHARED, TN_U64, TN_SHAPE(TN_BATCH)));
  tn_value chosen = tn_take(legal.values, tn_add(tn_slice(ends, 0, -1, TN_BATCH), place));
  tn_output(SIM_LIST_CHOSEN, TN_SHARED, tn_where(tn_lt(place, 0), -1, chosen));
}
