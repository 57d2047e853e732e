/* Choosing moves: search, networks, self-play and matches. See docs/agents.md.
 * A game must outlive its agents, and an agent and a batch must outlive their choosers. */
#ifndef SIMUL_AGENTS_H
#define SIMUL_AGENTS_H

#include <simul/data.h>

/* ---- Agents ---- */

/* A way to choose, which never changes. Threads may share one, if its callbacks allow. */
typedef struct sim_agent sim_agent;

/* Positions for a callback, in memory on the batch's device. */
typedef struct sim_query {
  int64_t count; /* of rows: the batch's size, at every call */
  void *observation;
  bool *legal;
  int32_t *to_play;
  bool *needed; /* the rows whose answers count; any other may be stale or finished */

  /* The answer, in memory that stays valid until the next call. */
  const float *logits;    /* an evaluator's, [count, actions]; NULL for equal ones */
  const float *values;    /* an evaluator's, [count, value_width]; NULL for zeros */
  int value_width;        /* 1 for the player to move, or else one for each player */
  const int32_t *actions; /* a function's */
} sim_query;

typedef tn_status sim_callback(void *context, sim_query *query, tn_error *error);

typedef struct sim_callbacks {
  sim_callback *answer;  /* the network of policy, puct or gumbel, or the whole of the agent "function" */
  sim_callback *provide; /* may be NULL: points a query's four inputs at the caller's memory, before they are written */
  void *context;
  tn_format format; /* of the observation */
  const char *name; /* a data set that it began can be resumed only under the same name, and never without one */
} sim_callbacks;

/* From a name with options, such as "gumbel:simulations=32,net=my.onnx". `callbacks` may be NULL. */
sim_agent *sim_agent_create(const sim_game *game, const char *spec, const sim_callbacks *callbacks, tn_error *error);
void sim_agent_free(sim_agent *agent);
/* The first agent in a list such as "random,mcts:simulations=9,c=2,random" takes this many bytes. */
size_t sim_agent_spec_length(const char *list);
/* Whether the state holds what the player to move may not know, as declared or as random games show. */
tn_status sim_game_hides(const sim_game *game, bool *hides, tn_error *error);
/* What a chooser takes for a batch of `size`, besides a network's temporaries. */
uint64_t sim_agent_bytes(const sim_agent *agent, int64_t size);
/* A batch size that suits the agent, and with which the batch and a chooser fit in the machine's memory. */
int64_t sim_agent_batch(const sim_agent *agent, const sim_machine *machine);

/* ---- An agent at a batch ---- */

typedef struct sim_chooser sim_chooser;

typedef enum sim_purpose {
  SIM_TO_WIN,
  SIM_TO_EXPLORE, /* with noise and temperature, for self-play */
  SIM_TO_ANALYZE, /* each result depends only on the position and the seed */
} sim_purpose;

/* Where to write, on the batch's device. Any but `actions` may be NULL. */
typedef struct sim_decision {
  int32_t *actions;   /* -1 for a finished game */
  float *policy;      /* [size, actions]: the target to train on */
  int32_t *visits;    /* [size, actions] */
  float *values;      /* [size, players]: the rewards to come, after the best action */
  bool *proven;       /* the values are exact */
  const float *noise; /* read, [size, actions]: takes the place of the root's Dirichlet or Gumbel draws */
  sim_progress progress;
} sim_decision;

sim_chooser *sim_chooser_create(const sim_agent *agent, sim_batch *batch, sim_purpose purpose, tn_error *error);
void sim_chooser_free(sim_chooser *chooser);
/* Decides for the slots in `mask`, or all if it is NULL, and leaves the other rows and the batch as they are. */
tn_status sim_choose(sim_chooser *chooser, const bool *mask, const sim_decision *decision, tn_error *error);

typedef struct sim_tree_size {
  uint64_t nodes, bytes;
} sim_tree_size;
/* Of all its trees, as the last search left them. */
tn_status sim_chooser_measure(sim_chooser *chooser, sim_tree_size *size, tn_error *error);

/* ---- Whole games ---- */

/* One agent for every seat, or one for each. */
typedef struct sim_lineup {
  const sim_agent *const *agents;
  int count;
} sim_lineup;

/* As sim_run(), sim_records_play() and sim_dataset_write(). Records keep each search's policy and values.
 * Progress is reported by one thread at a time, which may not be the caller's. */
tn_status sim_lineup_run(const sim_lineup *lineup, const sim_run_options *options, sim_summary *summary,
                         tn_error *error);
tn_status sim_lineup_record(const sim_lineup *lineup, const sim_run_options *options, sim_records *records,
                            tn_error *error);
tn_status sim_lineup_write(const sim_lineup *lineup, const sim_dataset_plan *plan, const sim_run_options *options,
                           sim_summary *summary, tn_error *error);

enum { SIM_MAX_MATCH_AGENTS = 64, SIM_MAX_MATCH_GAMES = 1 << 24 };

typedef struct sim_standing {
  uint64_t wins, draws, losses;
  double score;                  /* from 0 to 1 */
  double elo, elo_low, elo_high; /* above its opponents, with a 95% interval */
} sim_standing;

typedef struct sim_match_result {
  uint64_t games, openings; /* of each pairing */
  int opening_plies;
  sim_standing standings[SIM_MAX_MATCH_AGENTS];
} sim_match_result;

/* Every two of the agents play options->games games, rounded up to an even number: each opening from both sides. */
tn_status sim_match(const sim_lineup *agents, const sim_run_options *options, sim_match_result *result,
                    tn_error *error);

#endif
