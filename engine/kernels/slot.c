/* What happens to one slot, written once for every kernel: starting, playing, judging and drawing at random.
 *
 * Random words are Philox with the seed as its key. The counter's low half is the game number. Its high half is
 * ply / 4 for actions, or the ply for chance, plus a group << 32 (0 for actions, else 1 + site / 4) and the
 * stream << 40. An action takes word ply % 4, and a site word site % 4. */
#include "engine/kernels/kernels.h"

sim_carried sim_carried_of(sim_slot *slot, tn_value *const *more, int count) {
  sim_carried carried = {{&slot->number, &slot->outcomes}, 2};
  for (int i = 0; i < SIM_VARIABLES; i++)
    if (slot->game->facts.places[i].runs) carried.at[carried.count++] = &slot->variable[i];
  for (int i = 0; i < count; i++)
    if (more[i]) carried.at[carried.count++] = more[i];
  return carried;
}

sim_slot sim_slot_create(const sim_game *game) {
  sim_slot slot = {tn_graph_create(), game};
  slot.forced = slot.outcomes = tn_full(slot.graph, TN_I32, TN_SHAPE(SIM_MAX_CHANCE_SITES), -1);
  slot.impossible = tn_full(slot.graph, TN_BOOL, TN_SHAPE(SIM_MAX_CHANCE_SITES), false);
  slot.adjudicate = sim_uniform(&slot, SIM_PORT_ADJUDICATE, TN_BOOL);
  slot.lenient = sim_uniform(&slot, SIM_PORT_LENIENT, TN_BOOL);
  return slot;
}

void sim_slot_accept_forcing(sim_slot *slot) {
  int sites = slot->game->facts.info.chance_site_count;
  if (!sites) return;
  tn_value given = tn_input(slot->graph, SIM_PORT_FORCED, TN_ROWS, TN_I32, TN_SHAPE(sites));
  TN_IF (tn_bound(slot->graph, SIM_PORT_FORCED), &slot->forced)
    slot->forced = tn_slice(given, 0, 0, SIM_MAX_CHANCE_SITES);
}

tn_value sim_uniform(const sim_slot *slot, int port, tn_type type) {
  return tn_input(slot->graph, port, TN_UNIFORM, type, TN_SCALAR);
}

tn_value sim_no_rewards(const sim_slot *slot) {
  return tn_full(slot->graph, TN_F32, TN_SHAPE(slot->game->facts.info.players), 0);
}

static tn_value philox(const sim_slot *slot, tn_value place, int64_t group) {
  tn_value stream = tn_shl(tn_cast(slot->variable[SIM_STREAM], TN_U64), 40);
  tn_value high = tn_or(tn_cast(place, TN_U64), tn_or(stream, group << 32));
  return tn_philox(sim_uniform(slot, SIM_PORT_SEED, TN_U64), slot->number, high);
}

tn_value sim_slot_in_order(const sim_slot *slot, tn_value legal) {
  tn_value ports[TN_MAX_PORTS] = {[SIM_LEGAL] = legal};
  tn_call(slot->graph, slot->game->functions[SIM_ORDER], ports);
  return ports[SIM_OUT_RESULT];
}

static void call(sim_slot *slot, sim_function function, tn_value argument, tn_value ports[TN_MAX_PORTS]) {
  for (int i = 0; i < SIM_VARIABLES; i++) ports[i] = slot->variable[i];
  if (function == SIM_ENDING) ports[SIM_LEGAL] = sim_slot_in_order(slot, ports[SIM_LEGAL]);
  ports[SIM_IN_ARGUMENT] = argument.graph ? argument : tn_number(slot->graph, TN_I32, 0);
  ports[SIM_IN_FORCED] = slot->forced;
  ports[SIM_IN_LENIENT] = slot->lenient;
  if (slot->game->facts.info.chance_site_count) {
    tn_value ply = tn_cast(slot->variable[SIM_PLY], TN_U32);
    ports[SIM_IN_RANDOM] = tn_concat(0, philox(slot, ply, 1), philox(slot, ply, 2));
  }
  tn_call(slot->graph, slot->game->functions[function], ports);
  for (int i = 0; i < SIM_VARIABLES; i++)
    if (ports[SIM_OUT_VARIABLES + i].graph) slot->variable[i] = ports[SIM_OUT_VARIABLES + i];
  for (int site = 0; site < SIM_MAX_CHANCE_SITES; site++) {
    if (!ports[SIM_OUT_OUTCOMES + site].graph) continue;
    slot->outcomes = tn_put(slot->outcomes, site, ports[SIM_OUT_OUTCOMES + site]);
    slot->impossible = tn_put(slot->impossible, site, ports[SIM_OUT_IMPOSSIBLE + site]);
  }
}

tn_value sim_slot_call(sim_slot *slot, sim_function function, tn_value argument) {
  tn_value ports[TN_MAX_PORTS] = {};
  call(slot, function, argument, ports);
  return ports[SIM_OUT_RESULT];
}

sim_sight sim_slot_see(sim_slot *slot, tn_value player) {
  tn_value ports[TN_MAX_PORTS] = {};
  call(slot, SIM_OBSERVE, player, ports);
  return (sim_sight){ports[SIM_OUT_RESULT], ports[SIM_OUT_LEVELS]};
}

void sim_write_sight(int port, sim_sight sight) {
  if (sight.levels.graph) tn_output_levels(port, sight.planes, sight.levels);
  else tn_output(port, TN_ROWS, sight.planes);
}

tn_value sim_slot_hash(const sim_slot *slot) {
  const sim_facts *facts = &slot->game->facts;
  tn_value hash = tn_number(slot->graph, TN_U64, 0);
  for (int i = 0; i < facts->info.field_count; i++)
    hash = tn_add(hash, tn_hash(slot->variable[facts->field_variables[i]], i));
  return hash;
}

tn_value sim_slot_is_live(const sim_slot *slot) { return tn_eq(slot->variable[SIM_REASON], 0); }

/* Without adjudication, the limit given is the most that a slot can count. */
void sim_slot_judge(sim_slot *slot) {
  const sim_facts *facts = &slot->game->facts;
  slot->variable[SIM_LEGAL] = sim_slot_call(slot, SIM_FIND_LEGAL, (tn_value){});
  tn_value at_limit = tn_ge(tn_cast(slot->variable[SIM_PLY], TN_U32), sim_uniform(slot, SIM_PORT_MAX_PLIES, TN_U32));
  tn_value reason = sim_slot_call(slot, SIM_ENDING, tn_cast(at_limit, TN_I32));
  for (int i = 1; i < facts->info.truncation_reason; i++)
    if (facts->setup.reasons[i].adjudicated)
      reason = tn_where(tn_without(tn_eq(reason, i), slot->adjudicate), 0, reason);
  slot->variable[SIM_REASON] = tn_where(tn_and(at_limit, tn_eq(reason, 0)), facts->info.truncation_reason, reason);
}

void sim_slot_start(sim_slot *slot) {
  const sim_facts *facts = &slot->game->facts;
  for (int i = 0; i < SIM_VARIABLES; i++) {
    const sim_field *field = &facts->variables[i];
    if (*field->option) slot->variable[i] = sim_uniform(slot, SIM_PORT_INITIAL + i, TN_F32);
    else if (facts->places[i].runs) slot->variable[i] = tn_full(slot->graph, field->type, field->shape, 0);
  }
  sim_slot_call(slot, SIM_START, (tn_value){});
  sim_slot_judge(slot);
}

void sim_slot_play(sim_slot *slot, tn_value action, tn_value *rewards) {
  tn_value paid = sim_slot_call(slot, SIM_PLAY, action);
  if (slot->game->facts.rewards_in_play) *rewards = tn_add(*rewards, paid);
  slot->variable[SIM_PLY] = tn_add(slot->variable[SIM_PLY], 1);
  sim_slot_judge(slot);
}

/* Truncation pays nothing. A forfeit costs the player to move one, and pays every other player one. */
tn_value sim_slot_payoff(sim_slot *slot) {
  const sim_facts *facts = &slot->game->facts;
  tn_value reason = slot->variable[SIM_REASON], payoff = sim_slot_call(slot, SIM_PAYOFF, reason);
  tn_value mover = tn_eq(tn_iota(slot->graph, TN_SHAPE(facts->info.players)), slot->variable[SIM_TO_PLAY]);
  if (slot->may_forfeit) payoff = tn_where(tn_eq(reason, facts->forfeit_reason), tn_where(mover, -1.0, 1.0), payoff);
  return tn_where(tn_eq(reason, facts->info.truncation_reason), 0.0, payoff);
}

tn_value sim_slot_random(const sim_slot *slot, tn_value ply) {
  return philox(slot, tn_shr(tn_cast(ply, TN_U32), 2), 0);
}

tn_value sim_slot_pick(const sim_slot *slot, tn_value random) {
  tn_value legal = slot->variable[SIM_LEGAL], choices = tn_cast(tn_sum(legal), TN_U64);
  return tn_nth(sim_slot_in_order(slot, legal), tn_cast(tn_shr(tn_mul(tn_cast(random, TN_U64), choices), 32), TN_U32));
}
