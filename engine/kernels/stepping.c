/* The kernels of a batch that a caller drives. A slot stores its legal actions, so that checking and sampling are
 * cheap. */
#include "engine/kernels/kernels.h"

static tn_value given_action(const sim_slot *slot) {
  return tn_input(slot->graph, SIM_PORT_ACTIONS, TN_ROWS, TN_I32, TN_SCALAR);
}

static tn_value is_legal(const sim_slot *slot, tn_value action) {
  return tn_take(sim_slot_in_order(slot, slot->variable[SIM_LEGAL]), action);
}

/* The slots that a reset or step applies to: all, if there is no mask. */
static tn_value is_chosen(const sim_slot *slot) {
  tn_value chosen = tn_number(slot->graph, TN_BOOL, true);
  TN_IF (tn_bound(slot->graph, SIM_PORT_MASK), &chosen)
    chosen = tn_input(slot->graph, SIM_PORT_MASK, TN_ROWS, TN_BOOL, TN_SCALAR);
  return chosen;
}

static tn_value next_number(const sim_slot *slot) {
  return tn_add(slot->number, sim_uniform(slot, SIM_PORT_STRIDE, TN_U64));
}

static void write_chance(const sim_slot *slot) {
  int sites = slot->game->facts.info.chance_site_count;
  if (sites) tn_output(SIM_PORT_CHANCE, TN_ROWS, tn_slice(slot->outcomes, 0, 0, sites));
}

/* A payoff without loops is usually a choice among constants, which costs less than branching round it. */
static tn_value add_payoff(sim_slot *slot, tn_value ended, tn_value rewards) {
  if (!tn_graph_has_loops(slot->game->functions[SIM_PAYOFF]))
    return tn_add(tn_where(ended, sim_slot_payoff(slot), 0.0), rewards);
  TN_IF (ended, &rewards) rewards = tn_add(rewards, sim_slot_payoff(slot));
  return rewards;
}

static void write_ending(const sim_slot *slot, tn_value rewards) {
  tn_value reason = slot->variable[SIM_REASON], truncated = tn_eq(reason, slot->game->facts.info.truncation_reason);
  tn_output(SIM_PORT_REWARDS, TN_ROWS, rewards);
  tn_output(SIM_PORT_TERMINATED, TN_ROWS, tn_without(tn_ne(reason, 0), truncated));
  tn_output(SIM_PORT_TRUNCATED, TN_ROWS, truncated);
  tn_output(SIM_PORT_REASON, TN_ROWS, tn_cast(reason, TN_U8));
}

static void write_turn(sim_slot *slot, tn_value observer) {
  sim_write_sight(SIM_PORT_OBSERVATION, sim_slot_see(slot, observer));
  tn_output(SIM_PORT_LEGAL, TN_ROWS,
            sim_slot_in_order(slot, tn_and(slot->variable[SIM_LEGAL], sim_slot_is_live(slot))));
  tn_output(SIM_PORT_TO_PLAY, TN_ROWS, slot->variable[SIM_TO_PLAY]);
}

void sim_build_begin(sim_slot *slot) {
  sim_slot_load(slot);
  sim_slot_accept_forcing(slot);
  tn_value mode = sim_uniform(slot, SIM_PORT_MODE, TN_I32), flaw = tn_number(slot->graph, TN_I32, 0),
           chosen = is_chosen(slot);
  tn_value first = tn_add(tn_item(slot->graph), sim_uniform(slot, SIM_PORT_FIRST_GAME, TN_U64));
  slot->number = tn_where(chosen, tn_where(tn_eq(mode, SIM_FIRST_GAME), first, next_number(slot)), slot->number);
  sim_carried all = SIM_CARRIED(slot, &flaw);
  TN_IF_EACH(tn_and(chosen, tn_le(mode, SIM_NEXT_GAME)), all.at, all.count) sim_slot_start(slot);
  TN_IF_EACH(tn_eq(mode, SIM_FROM_POSITION), all.at, all.count) {
    flaw = sim_slot_call(slot, SIM_SETTLE, (tn_value){});
    sim_slot_judge(slot);
  }
  tn_value *stream = &slot->variable[SIM_STREAM];
  *stream = tn_where(tn_eq(mode, SIM_FROM_FORK), tn_max(tn_add(*stream, 1), 1), *stream);
  tn_output(SIM_PORT_FLAW, TN_ROWS, tn_cast(flaw, TN_U8));
  write_chance(slot);
  sim_slot_store(slot);
}

static tn_value fault(const sim_slot *slot, tn_value happened, tn_value detail) {
  tn_value latch = tn_input(slot->graph, SIM_PORT_LATCH, TN_SHARED, TN_U64, TN_SCALAR);
  tn_value code = tn_or(tn_shl(tn_item(slot->graph), 32), tn_cast(tn_bitcast(detail, TN_U32), TN_U64));
  return tn_where(tn_and(happened, tn_ne(latch, 0)), code, -1);
}

/* Without actions it checks a reset's forced chance. With them it plays only as far as the weights of each site. */
void sim_build_check(sim_slot *slot) {
  sim_slot_load(slot);
  sim_slot_accept_forcing(slot);
  tn_value action = given_action(slot), allowed = is_legal(slot, action);
  tn_value moving = tn_and(tn_and(sim_slot_is_live(slot), is_chosen(slot)), tn_bound(slot->graph, SIM_PORT_ACTIONS));
  tn_value illegal = tn_without(tn_without(moving, allowed), sim_uniform(slot, SIM_PORT_FORFEIT, TN_BOOL));
  TN_IF (tn_bound(slot->graph, SIM_PORT_FORCED), &slot->impossible) {
    sim_slot_call(slot, SIM_PLAY, action);
    slot->impossible = tn_and(slot->impossible, tn_and(moving, allowed));
    sim_slot_start(slot);
  }
  tn_value impossible = tn_and(tn_any(slot->impossible), is_chosen(slot));
  tn_output(SIM_PORT_FAULTS, TN_LEAST,
            tn_stack(fault(slot, illegal, action), fault(slot, impossible, tn_nth(slot->impossible, 0))));
}

void sim_build_step(sim_slot *slot) {
  sim_slot_load(slot);
  sim_slot_accept_forcing(slot);
  tn_value thawed = tn_all(tn_eq(tn_input(slot->graph, SIM_PORT_FAULTS, TN_SHARED, TN_U64, TN_SHAPE(SIM_FAULTS)), -1));
  tn_output(SIM_PORT_LATCH, TN_LEAST, tn_where(thawed, tn_number(slot->graph, TN_U64, -1), 0));
  tn_value action = given_action(slot), rewards = sim_no_rewards(slot);
  tn_value moving = tn_and(tn_and(sim_slot_is_live(slot), is_chosen(slot)), thawed), allowed = is_legal(slot, action);
  tn_value *reason = &slot->variable[SIM_REASON];
  sim_carried all = SIM_CARRIED(slot, &rewards);

  TN_IF_EACH(tn_and(moving, allowed), all.at, all.count) sim_slot_play(slot, action, &rewards);
  *reason = tn_where(tn_without(moving, allowed), slot->game->facts.forfeit_reason, *reason);
  write_ending(slot, add_payoff(slot, tn_without(moving, sim_slot_is_live(slot)), rewards));
  tn_output(SIM_PORT_DIGEST, TN_ROWS, tn_cast(sim_slot_hash(slot), TN_U32));
  sim_write_sight(SIM_PORT_FINAL_OBSERVATION, sim_slot_see(slot, slot->variable[SIM_TO_PLAY]));

  tn_value resetting = tn_and(thawed, sim_uniform(slot, SIM_PORT_AUTO_RESET, TN_BOOL));
  TN_IF_EACH(tn_without(resetting, sim_slot_is_live(slot)), all.at, all.count) {
    slot->number = next_number(slot);
    sim_slot_start(slot);
  }
  write_turn(slot, slot->variable[SIM_TO_PLAY]);
  write_chance(slot);
  sim_slot_store(slot);
}

void sim_build_view(sim_slot *slot) {
  sim_slot_load(slot);
  tn_value observer = tn_input(slot->graph, SIM_PORT_OBSERVER, TN_ROWS, TN_I32, TN_SCALAR);
  write_turn(slot, tn_where(tn_bound(slot->graph, SIM_PORT_OBSERVER), observer, slot->variable[SIM_TO_PLAY]));
  write_ending(slot, add_payoff(slot, tn_not(sim_slot_is_live(slot)), sim_no_rewards(slot)));
  tn_output(SIM_PORT_HASH, TN_ROWS, sim_slot_hash(slot));
  tn_output(SIM_PORT_PLY, TN_ROWS, slot->variable[SIM_PLY]);
  tn_output(SIM_PORT_NUMBER, TN_ROWS, slot->number);
  tn_output(SIM_PORT_SCORE, TN_ROWS, sim_slot_call(slot, SIM_SCORE, (tn_value){}));
}

void sim_build_sample(sim_slot *slot) {
  sim_slot_load(slot);
  tn_value ply = slot->variable[SIM_PLY];
  tn_value random = tn_take(sim_slot_random(slot, ply), tn_and(ply, 3));
  tn_output(SIM_PORT_ACTIONS, TN_ROWS, tn_where(sim_slot_is_live(slot), sim_slot_pick(slot, random), -1));
  tn_output(SIM_PORT_HASH, TN_ROWS, tn_cast(random, TN_U64));
}
