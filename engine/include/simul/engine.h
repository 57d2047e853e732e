/* Playing games: batches that a caller steps, whole runs of random games, and perft. See docs/engine.md.
 *
 * A call that fails changes nothing. Separate batches work from separate threads. Arrays have one entry a slot unless
 * they say otherwise, and are memory on the batch's device unless they say "host". */
#ifndef SIMUL_ENGINE_H
#define SIMUL_ENGINE_H

#include <simul/costs.h>
#include <simul/game.h>

/* Where work runs. Zero is the default throughout. */
typedef struct sim_machine {
  const char *device; /* as tn_device_options.name */
  int threads;
  uint64_t memory; /* the most bytes to take; by default, all that the device has */
  void *stream;    /* as tn_device_options.stream */
} sim_machine;

/* ---- Batches ---- */

typedef struct sim_batch sim_batch;

enum { SIM_MAX_BATCH = INT32_MAX };

typedef struct sim_batch_options {
  int64_t size;
  uint64_t seed;
  uint64_t first_game; /* slot i's n-th game is number first_game + n * size + i */
  sim_machine machine;
  bool manual_reset;      /* a finished slot stays finished until sim_batch_reset() */
  bool forfeit;           /* an illegal action loses the game, instead of being an error */
  bool defer_errors;      /* an illegal action freezes the batch, and sim_batch_check() reports it */
  bool skip_adjudication; /* no ply limit, and no ending by repetition, move count or material */
} sim_batch_options;

/* Where to write. Whatever is NULL is not computed. */
typedef struct sim_outputs {
  /* These describe the slot as it is now, which after an automatic reset is the new game. */
  void *observation; /* [size, observation_shape...], seen by the player to move */
  tn_format format;  /* of both observations */
  void *legal;       /* [size, actions] */
  tn_format legal_format;
  int64_t *legal_offsets; /* [size + 1]: slot i's legal actions are legal_actions[offsets[i] .. offsets[i + 1]) */
  int32_t *legal_actions; /* room for size * actions; needs legal_offsets */
  int32_t *to_play, *ply;
  uint64_t *game_number;
  uint64_t *hash; /* of the position's fields */
  float *score;   /* [size, players], if the game has one */

  /* After a step these describe the game that was stepped. Otherwise `rewards` is a finished slot's payoff. */
  float *rewards; /* [size, players] */
  bool *terminated, *truncated;
  uint8_t *reason;         /* an index into sim_game_info.reasons */
  void *final_observation; /* a step only: the observation before any reset */
  int32_t *chance;         /* a step or reset only, [size, chance_site_count]: each outcome, or -1 if not drawn */
} sim_outputs;

/* The most memory that a batch of `size` holds. Calls that copy slots borrow as much again for those slots. */
uint64_t sim_batch_bytes(const sim_game *game, int64_t size);

/* Every slot starts its first game. A batch that cannot fit is refused, with the size that would. */
sim_batch *sim_batch_create(const sim_game *game, const sim_batch_options *options, tn_error *error);
void sim_batch_free(sim_batch *batch);
int64_t sim_batch_size(const sim_batch *batch);
/* For allocating the arrays that the batch reads and writes. */
tn_device *sim_batch_device(const sim_batch *batch);

/* In these, `outputs` may be NULL. */

/* Goes back to every slot's first game, under a new seed. */
tn_status sim_batch_restart(sim_batch *batch, uint64_t seed, const sim_outputs *outputs, tn_error *error);
/* The slots in `mask`, or all if it is NULL, start their next game. */
tn_status sim_batch_reset(sim_batch *batch, const bool *mask, const sim_outputs *outputs, tn_error *error);
/* A finished slot ignores its action. An illegal action in any other gives TN_ILLEGAL, and no slot advances. */
tn_status sim_batch_step(sim_batch *batch, const int32_t *actions, const sim_outputs *outputs, tn_error *error);
/* The same for the slots in `mask`. The others ignore their actions, stay as they are, and are paid nothing. */
tn_status sim_batch_step_some(sim_batch *batch, const bool *mask, const int32_t *actions, const sim_outputs *outputs,
                              tn_error *error);
/* Changes nothing. `players` chooses who observes in each slot; NULL means the player to move. */
tn_status sim_batch_observe(sim_batch *batch, const int32_t *players, const sim_outputs *outputs, tn_error *error);

/* Fixes the chance of the next step, reset or restart: [size, chance_site_count], with -1 to draw as usual. */
void sim_batch_force_chance(sim_batch *batch, const int32_t *outcomes);
/* With defer_errors: reports the action that froze the batch, if any, and thaws it. */
tn_status sim_batch_check(sim_batch *batch, tn_error *error);

/* The uniformly random legal action that sim_run() would take in each slot; -1 for a finished one. */
tn_status sim_batch_sample(sim_batch *batch, int32_t *actions, tn_error *error);
/* A legal action for each slot, drawn by the softmax of its logits, [size, actions], among the legal ones. The draw
 * depends on the seed, the game's number and the ply. It is -1 if no legal logit is above -infinity, or one is NaN. */
tn_status sim_batch_sample_logits(sim_batch *batch, const float *logits, int32_t *actions, tn_error *error);
/* Plays a copy of each slot to its end at random, differently on every call. Gives the rewards gained from here on,
 * [size, players], and the plies that it took; either may be NULL. */
tn_status sim_batch_playout(sim_batch *batch, float *rewards, int32_t *plies, tn_error *error);

/* ---- Slots. `slots` is a host array of `count` slot numbers, or NULL for the first `count`. ---- */

/* `positions` is host memory. Each slot that is set starts its next game there, at ply 0. */
tn_status sim_batch_set_positions(sim_batch *batch, const int32_t *slots, int64_t count, const void *positions,
                                  tn_error *error);
tn_status sim_batch_get_positions(sim_batch *batch, const int32_t *slots, int64_t count, void *positions,
                                  tn_error *error);
/* Slot slots[i] of `to` becomes a copy of slot sources[i] of `from`, with its history but with chance of its own.
 * `sources` is like `slots`. The batches are of one game on one kind of device, and may be the same. */
tn_status sim_batch_fork(sim_batch *to, const int32_t *slots, sim_batch *from, const int32_t *sources, int64_t count,
                         tn_error *error);

/* Everything needed to repeat what the batch would do next, as bytes that the caller frees. */
void *sim_batch_save(sim_batch *batch, size_t *size, tn_error *error);
/* Into a batch of the same game, options and size, on any device. */
tn_status sim_batch_restore(sim_batch *batch, const void *bytes, size_t size, tn_error *error);

/* ---- Whole jobs ---- */

/* Called several times a second with the share of the work that is done. Returning false stops it with TN_STOPPED. */
typedef struct sim_progress {
  bool (*report)(void *context, double done, uint64_t steps);
  void *context;
} sim_progress;

typedef struct sim_run_options {
  uint64_t games, first_game, seed;
  int64_t batch; /* the games in flight; it changes the speed only */
  sim_machine machine;
  sim_progress progress;
} sim_run_options;

typedef struct sim_summary {
  uint64_t games, steps;
  uint64_t wins[SIM_MAX_PLAYERS]; /* terminated with the sole highest total reward; alone, with a positive one */
  uint64_t draws, truncated;
  uint64_t reasons[SIM_ALL_REASONS];
  double total_rewards[SIM_MAX_PLAYERS];
  uint64_t checksum; /* a sum over the games, so those of separate runs add up */
  double seconds;    /* of play, without compiling */
} sim_summary;

/* Plays `games` games from number `first_game` to their ends, choosing uniformly among the legal actions. */
tn_status sim_run(const sim_game *game, const sim_run_options *options, sim_summary *summary, tn_error *error);

enum { SIM_MAX_PERFT_DEPTH = 256 };

typedef struct sim_perft_options {
  int depth;
  bool turns;           /* count whole turns, which end when the player to move changes or the game ends */
  const void *position; /* host; NULL for the start */
  uint64_t *by_action;  /* host, [actions], may be NULL: receives the count under each first action */
  int64_t batch;        /* the positions held for each ply */
  sim_machine machine;
  sim_progress progress;
} sim_perft_options;

/* Counts the sequences of `depth` actions, without adjudication. */
tn_status sim_perft(const sim_game *game, const sim_perft_options *options, uint64_t *nodes, tn_error *error);

/* ---- Kernels ---- */

enum { SIM_KERNELS = 11 };

const char *sim_kernel_name(int kernel);
/* The caller frees it. Any mistake is in tn_graph_status(). */
tn_graph *sim_kernel_graph(const sim_game *game, int kernel, bool for_gpu);
/* As tn_explain(), for one game on a machine. */
tn_status sim_kernel_explain(const sim_game *game, const sim_machine *machine, int kernel, tn_report *report,
                             FILE *source, tn_error *error);

#endif
