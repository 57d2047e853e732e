/* Ragged lists of legal actions, and a choice among them by logits. These graphs see only masks, so they are much the
 * same for every game. */
#include "engine/kernels/kernels.h"

#include "tensor/graph/graph.h"

#include <simul/functions.h>
#include <simul/ragged.h>

enum { MOST_UNROLLED = 96, MOST_UNROLLED_ON_GPU = 72 };

/* Listing pays where few of the actions are legal, as when there are more of them than cells to play on. The two ways
 * round differently, so the choice cannot depend on the positions. */
bool sim_chooses_from_list(const sim_facts *facts) {
  return facts->info.actions > MOST_UNROLLED && facts->info.actions > sim_observed_cells(facts) + 1;
}

void sim_build_list(sim_slot *slot) {
  int words = (slot->game->facts.info.actions + 63) / 64;
  tn_ragged legal =
      tn_ragged_from_bits(tn_input(slot->graph, SIM_LIST_MASKS, TN_SHARED, TN_U64, TN_SHAPE(TN_BATCH, words)), TN_ANY);
  tn_output(SIM_LIST_ZERO, TN_SHARED, tn_number(slot->graph, TN_I64, 0));
  tn_output(SIM_LIST_ENDS, TN_SHARED, tn_cast(legal.ends, TN_I64));
  tn_output_ragged(SIM_LIST_ACTIONS, legal);
}

/* Few actions are unrolled, with a game in each lane. More lie along the lanes, as the rows of one tensor, which gives
 * the same bits. A GPU's thread takes about three registers for each action. */
static void choose_by_mask(tn_graph *graph, int actions, int most_unrolled) {
  tn_value logits = tn_input(graph, SIM_LIST_LOGITS, TN_ROWS, TN_F32, TN_SHAPE(actions));
  tn_value legal = tn_input(graph, SIM_LIST_MASKS, TN_PACKED, TN_BOOL, TN_SHAPE(actions));
  tn_value key = tn_input(graph, SIM_LIST_KEYS, TN_ROWS, TN_U64, TN_SCALAR);
  if (actions <= most_unrolled) tn_output(SIM_LIST_CHOSEN, TN_ROWS, tn_sample(logits, legal, 0, key));
  else tn_output(SIM_LIST_CHOSEN, TN_SHARED, tn_sample(tn_across(logits), tn_across(legal), 1, tn_across(key)));
}

static void choose_from_list(tn_graph *graph, int actions) {
  tn_value ends = tn_keep(tn_cast(tn_input(graph, SIM_LIST_ENDS, TN_SHARED, TN_I64, TN_SHAPE(TN_BATCH)), TN_I32));
  tn_ragged legal = {tn_input(graph, SIM_LIST_ACTIONS, TN_SHARED, TN_I32, TN_SHAPE(TN_ANY)), ends};
  tn_value all = tn_input(graph, SIM_LIST_LOGITS, TN_SHARED, TN_F32, TN_SHAPE(TN_BATCH, actions));
  tn_value rows = tn_take(all, tn_ragged_spread(legal, tn_iota(graph, TN_SHAPE(TN_BATCH))));
  tn_ragged logits = {
      tn_keep(tn_chip(tn_pick_cells(TN_HERE, rows, tn_expand(tn_cast(legal.values, TN_U32), 1, 1), 1), 1, 0)), ends};
  tn_value place = tn_ragged_sample(logits, tn_input(graph, SIM_LIST_KEYS, TN_SHARED, TN_U64, TN_SHAPE(TN_BATCH)));
  tn_value chosen = tn_take(legal.values, tn_add(tn_slice(ends, 0, -1, TN_BATCH), place));
  tn_output(SIM_LIST_CHOSEN, TN_SHARED, tn_where(tn_lt(place, 0), -1, chosen));
}

void sim_build_choose(sim_slot *slot) {
  const sim_game_info *info = &slot->game->facts.info;
  if (sim_chooses_from_list(&slot->game->facts)) choose_from_list(slot->graph, info->actions);
  else choose_by_mask(slot->graph, info->actions, slot->for_gpu ? MOST_UNROLLED_ON_GPU : MOST_UNROLLED);
}
