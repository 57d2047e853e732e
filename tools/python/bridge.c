/* Lets Python be a game's rules. A ctypes callback cannot return a structure, so these functions stand between. */
#include <simul/games.h>

/* `function` is a member of sim_rules, and `value` holds its argument and receives its result. */
typedef void sim_bridge_tracer(const char *function, const sim_state *state, tn_value *value);

sim_game *sim_bridge_create(const sim_rules *given, sim_bridge_tracer *tracer, bool scores, bool has_levels,
                            const char *options, tn_error *error);

static thread_local sim_bridge_tracer *current;

static tn_value trace(const char *function, const sim_state *state, tn_value value) {
  current(function, state, &value);
  return value;
}

static void start(sim_state *state) { trace(__func__, state, (tn_value){}); }
static void play(sim_state *state, tn_value action) { trace(__func__, state, action); }
static tn_value legal(const sim_state *state) { return trace(__func__, state, (tn_value){}); }
static tn_value ending(const sim_state *state) { return trace(__func__, state, (tn_value){}); }
static tn_value payoff(const sim_state *state, tn_value reason) { return trace(__func__, state, reason); }
static tn_value observe(const sim_state *state, tn_value player) { return trace(__func__, state, player); }
static tn_value settle(sim_state *state) { return trace(__func__, state, (tn_value){}); }
static tn_value score(const sim_state *state) { return trace(__func__, state, (tn_value){}); }
static tn_value levels(const sim_state *state, tn_value player) { return trace(__func__, state, player); }

/* `given` has the name, and the functions that build no tensors. */
sim_game *sim_bridge_create(const sim_rules *given, sim_bridge_tracer *tracer, bool scores, bool has_levels,
                            const char *options, tn_error *error) {
  sim_rules rules = *given;
  rules.start = start;
  rules.play = play;
  rules.legal = legal;
  rules.ending = ending;
  rules.payoff = payoff;
  rules.observe = observe;
  rules.settle = settle;
  rules.score = scores ? score : NULL;
  rules.levels = has_levels ? levels : NULL;
  sim_bridge_tracer *outer = current;
  current = tracer;
  sim_game *game = sim_game_create(&rules, options, NULL, error);
  current = outer;
  return game;
}
