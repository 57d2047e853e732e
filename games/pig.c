/* Pig. Each roll adds to the turn's total, but a one loses it and ends the turn. Holding banks it and ends the turn. */
#include "games/pig.h"
#include "games/registry.h"

enum { ROLL, HOLD };
enum { REACHED = 1 };
enum { TWO_WINNERS = 1, PAST_TARGET };
enum { FACES = 6, HIGHEST_TARGET = UINT8_MAX - (FACES - 1) };

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  *setup = (sim_setup){
      .players = option[PLAYERS],
      .actions = 2,
      .max_plies = 10000, /* players who only hold would never finish */
      .fields = {[SCORES] = {"scores", TN_U8, TN_SHAPE(option[PLAYERS])}, [TURN_TOTAL] = {"turn_total", TN_U8}},
      .reasons = {[REACHED] = {"target"}},
      .flaws = {[TWO_WINNERS] = "more than one player has reached the target",
                [PAST_TARGET] = "a player has rolled again after reaching the target"},
      .zero_sum = true,
  };
  return NULL;
}

static tn_value seats(const sim_state *s) { return tn_iota(s->graph, TN_SHAPE(s->option[PLAYERS])); }
static tn_value winners(const sim_state *s) { return tn_ge(s->field[SCORES], s->option[TARGET]); }
static tn_value at_stake(const sim_state *s) { return tn_where(tn_eq(seats(s), s->to_play), s->field[TURN_TOTAL], 0); }

/* A player who can win by holding must. */
static tn_value legal(const sim_state *s) {
  tn_value if_held = tn_add(tn_take(s->field[SCORES], s->to_play), s->field[TURN_TOTAL]);
  return tn_stack(tn_lt(if_held, s->option[TARGET]), tn_number(s->graph, TN_BOOL, true));
}

static void play(sim_state *s, tn_value action) {
  tn_value die = tn_add(sim_chance(s, "die", tn_broadcast(tn_eq(action, ROLL), TN_SHAPE(FACES))), 1);
  tn_value again = tn_gt(die, 1);
  s->field[SCORES] = tn_add(s->field[SCORES], tn_where(tn_eq(action, HOLD), at_stake(s), 0));
  s->field[TURN_TOTAL] = tn_where(again, tn_add(s->field[TURN_TOTAL], tn_cast(die, TN_U8)), 0);
  s->to_play = tn_where(again, s->to_play, tn_mod(tn_add(s->to_play, 1), s->option[PLAYERS]));
}

static tn_value ending(const sim_state *s) { return tn_where(tn_any(winners(s)), REACHED, 0); }

static tn_value payoff(const sim_state *s, tn_value reason) {
  return tn_where(winners(s), 1.0, -1.0 / (s->option[PLAYERS] - 1));
}

/* The scores, the turn's total, and a flag for each player that marks the mover. Players count from the observer. */
static tn_value observe(const sim_state *s, tn_value player) {
  tn_value order = tn_mod(tn_add(seats(s), player), s->option[PLAYERS]);
  return tn_concat(0, tn_take(s->field[SCORES], order), tn_stack(s->field[TURN_TOTAL]),
                   tn_cast(tn_eq(order, s->to_play), TN_U8));
}

static tn_value settle(sim_state *s) {
  tn_value if_held = tn_add(tn_cast(s->field[SCORES], TN_I32), tn_cast(at_stake(s), TN_I32));
  tn_value past = tn_any(tn_ge(if_held, s->option[TARGET] + FACES));
  return tn_where(tn_gt(tn_sum(winners(s)), 1), TWO_WINNERS, tn_where(past, PAST_TARGET, 0));
}

static tn_value score(const sim_state *s) { return tn_cast(s->field[SCORES], TN_F32); }

static void name_action(const int *option, int action, char name[SIM_NAME_BYTES]) {
  snprintf(name, SIM_NAME_BYTES, "%s", action == ROLL ? "roll" : "hold");
}

const sim_rules sim_pig = {
    "pig",
    "Roll a die for points, and hold before a one comes up",
    {[PLAYERS] = {"players", SIM_INTEGER, 2, 2, SIM_MAX_PLAYERS},
     [TARGET] = {"target", SIM_INTEGER, 100, 1, HIGHEST_TARGET}},
    .declare = declare,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .settle = settle,
    .score = score,
    .name_action = name_action,
    .notation = &sim_pig_notation,
};
