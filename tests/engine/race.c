/* The rules of the race. */
#include "tests/engine/race.h"

enum { TARGET, DICE };
enum { POINTS, SECRET };
enum { FINISH = 1 };

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  *setup = (sim_setup){
      .players = RACE_PLAYERS,
      .actions = 2,
      .fields = {[POINTS] = {"points", TN_U8, TN_SHAPE(RACE_PLAYERS)}, [SECRET] = {"secret", TN_U8}},
      .reasons = {[FINISH] = {"finish"}},
  };
  return NULL;
}

static tn_value is_player(const sim_state *s, tn_value player) { return tn_one_hot(player, TN_SHAPE(RACE_PLAYERS)); }

static void start(sim_state *s) {
  if (s->option[DICE])
    s->field[SECRET] = tn_cast(sim_chance(s, "secret", tn_full(s->graph, TN_I32, TN_SHAPE(4), 1)), TN_U8);
}

static tn_value legal(const sim_state *s) { return tn_full(s->graph, TN_BOOL, TN_SHAPE(2), true); }

static void play(sim_state *s, tn_value action) {
  tn_value rolling = tn_eq(action, ROLL), die = tn_number(s->graph, TN_I32, 1);
  tn_value weights = tn_where(rolling, tn_constant(s->graph, TN_I32, TN_SHAPE(4), (int32_t[]){1, 2, 0, 5}), 0);
  if (s->option[DICE]) die = sim_chance(s, "die", weights);
  tn_value gained = tn_where(is_player(s, s->to_play), tn_where(rolling, die, 1), 0);
  s->field[POINTS] = tn_add(s->field[POINTS], tn_cast(gained, TN_U8));
  s->reward = tn_cast(gained, TN_F32);
  s->to_play = tn_where(tn_and(rolling, tn_eq(die, 1)), s->to_play, tn_mod(tn_add(s->to_play, 1), RACE_PLAYERS));
}

static tn_value ending(const sim_state *s) {
  return tn_where(tn_any(tn_ge(s->field[POINTS], s->option[TARGET])), FINISH, 0);
}

static tn_value payoff(const sim_state *s, tn_value reason) {
  return tn_where(is_player(s, tn_number(s->graph, TN_I32, 0)), tn_cast(s->field[SECRET], TN_F32), 0.0);
}

static tn_value observe(const sim_state *s, tn_value player) {
  tn_value points = tn_one_hot(tn_cast(tn_take(s->field[POINTS], player), TN_I32), TN_SHAPE(RACE_ROW));
  tn_value secret = tn_one_hot(tn_cast(s->field[SECRET], TN_I32), TN_SHAPE(RACE_ROW));
  return tn_stack(points, tn_and(secret, tn_eq(player, 0)));
}

const sim_rules race_rules = {
    "race",
    "Walk or roll to the target",
    {[TARGET] = {"target", SIM_INTEGER, 10, 1, 12}, [DICE] = {"dice", SIM_FLAG, true}},
    .declare = declare,
    .start = start,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
};

sim_game *open_race(const char *options) {
  sim_game *game = sim_game_create(&race_rules, options, NULL, &last_error);
  cr_assert(game, "%s", last_error.message);
  return game;
}

table race_table(sim_batch_options options) { return table_for(open_race(NULL), options); }
