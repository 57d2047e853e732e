/* What an agent is inside: its kind and options, what a probe found out about the game, and any network. */
#ifndef AGENTS_AGENT_H
#define AGENTS_AGENT_H

#include "engine/batch/runner.h"
#include "engine/folder/files.h"

#include <simul/agents.h>

/* The first five are the rules of search, in their order. */
typedef enum sim_kind {
  SIM_ROLLOUT,
  SIM_MCTS,
  SIM_POLICY,
  SIM_PUCT,
  SIM_GUMBEL,
  SIM_RANDOM,
  SIM_FUNCTION,
  SIM_KINDS
} sim_kind;

/* Any that a kind lacks is 0. Noise and temperature are negative until a purpose decides them. */
typedef enum sim_setting {
  SIM_SIMULATIONS,
  SIM_C,
  SIM_NOISE,
  SIM_ALPHA,
  SIM_TEMPERATURE,
  SIM_WARM_PLIES,
  SIM_CONSIDERED,
  SIM_REUSE,
  SIM_OPENING,
  SIM_SETTINGS
} sim_setting;

typedef struct sim_traits {
  int usual_width, widest; /* legal actions: nine positions in ten have no more than the first */
  float best_payoff;       /* no player is ever paid more at the end of a game; it may be infinite */
  bool hides;
} sim_traits;

enum { SIM_IDENTITY_BYTES = 240 };

struct sim_agent {
  const sim_game *game;
  sim_kind kind;
  double settings[SIM_SETTINGS];
  sim_traits traits;
  sim_callbacks callbacks;
  struct sim_layers *layers; /* of a safetensors network */
  sim_path onnx;             /* or empty */
  char identity[SIM_IDENTITY_BYTES];
};

static inline bool sim_looks_ahead(const sim_agent *agent) {
  return agent->kind < SIM_RANDOM && agent->kind != SIM_POLICY;
}

/* The largest batch that fits in some memory together with the agent (chooser.c). */
int64_t sim_agent_most_slots(const sim_agent *agent, uint64_t memory);

/* There is one agent for all of a game's seats, or one for each (play/lineup.c). */
tn_status sim_check_seat_count(const sim_game *game, int count, tn_error *error);

/* probe.c */
tn_status sim_probe(const sim_game *game, sim_traits *traits, tn_error *error);

#endif
