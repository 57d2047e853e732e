/* What the parts of a check share. Games are played side by side from their first ply, so that the first problem of a
 * kind to turn up is also the one with the shortest list of moves. */
#ifndef ENGINE_CHECK_CHECK_H
#define ENGINE_CHECK_CHECK_H

#include "engine/batch/runner.h"

#include <simul/check.h>

/* A game with no ply limit is taken to be endless after the horizon. */
enum { SIM_CHECK_SLOTS = 64, SIM_CHECK_HORIZON = 20000 };

/* ---- A batch whose inputs and outputs are mirrored on the host (table.c) ---- */

typedef struct sim_arrays {
  int32_t *actions, *observers;
  sim_outputs out;
} sim_arrays;

typedef struct sim_table {
  const sim_game_info *info;
  sim_batch *batch;
  int size;
  size_t cell_bytes, observation_bytes; /* of one slot */
  size_t brief_bytes, bytes;            /* of the block: without the mask and the observation, and with them */
  char *device_block, *host_block;
  sim_arrays device, host;
  char *positions; /* host */
} sim_table;

/* Slots stay finished, and an illegal action forfeits. Close a table even if opening it failed. */
tn_status sim_table_open(sim_table *table, const sim_game *game, sim_batch_options options, tn_error *error);
void sim_table_close(sim_table *table);
/* Fetches every output, as seen by host.observers or else by the player to move. */
tn_status sim_table_look(sim_table *table, bool by_observers, tn_error *error);
/* Fills host.actions at random. A live slot with no legal action gets one that is out of range. */
tn_status sim_table_sample(sim_table *table, tn_error *error);
/* Plays host.actions. */
tn_status sim_table_step(sim_table *table, bool in_full, tn_error *error);
/* Between the batch and `positions`. */
tn_status sim_table_get(sim_table *table, tn_error *error);
tn_status sim_table_set(sim_table *table, tn_error *error);

static inline char *sim_table_position(const sim_table *table, int slot) {
  return table->positions + (size_t)slot * table->info->position_bytes;
}
static inline const bool *sim_table_legal(const sim_table *table, int slot) {
  return (const bool *)table->host.out.legal + (size_t)slot * (size_t)table->info->actions;
}
static inline const char *sim_table_observation(const sim_table *table, int slot) {
  return (const char *)table->host.out.observation + (size_t)slot * table->observation_bytes;
}
static inline const float *sim_table_rewards(const sim_table *table, int slot) {
  return table->host.out.rewards + slot * table->info->players;
}

/* ---- The check ---- */

typedef struct sim_checker {
  const sim_game *game;
  const sim_game_info *info;
  const sim_check_options *options;
  sim_findings *findings; /* indexed by kind until the end; a problem that has `actions` was found */
  bool out_of_memory;

  sim_table play;             /* the games */
  sim_table plain, turned;    /* their positions once set, which drops history; and variants of those */
  sim_table interpreter;      /* of one slot */
  uint64_t round;             /* slot i plays game round * SIM_CHECK_SLOTS + i */
  int ply;                    /* of every game that goes on */
  int plies[SIM_CHECK_SLOTS]; /* of each game */
  int32_t (*history)[SIM_CHECK_SLOTS];
  uint64_t (*hashes)[SIM_CHECK_SLOTS];
  unsigned visits; /* moves each slot on to another symmetry and observer */
  int32_t *action_images[SIM_MAX_SYMMETRIES], *cell_images[SIM_MAX_SYMMETRIES];
} sim_checker;

/* Whether a problem in a slot's game as it stands would be shorter than any of its kind so far (problems.c). */
bool sim_check_wants(const sim_checker *checker, sim_problem_kind kind, int slot);
[[gnu::format(printf, 4, 5)]]
void sim_check_note(sim_checker *checker, sim_problem_kind kind, int slot, const char *format, ...);
/* Closes up the list of problems, and names their moves. */
tn_status sim_check_conclude(sim_checker *checker, tn_error *error);

/* A check's games (games.c). */
tn_status sim_check_begin_round(sim_checker *checker, uint64_t round, tn_error *error);
bool sim_check_round_goes_on(const sim_checker *checker);
/* Plays the actions that were sampled, and checks what they pay and how they end games. */
tn_status sim_check_advance(sim_checker *checker, bool in_full, tn_error *error);
/* Whether a game is over, other than by reaching the ply limit. */
bool sim_check_has_ended(const sim_checker *checker, int slot);
/* Takes a game that has not ended, once its round is over, to be endless. */
void sim_check_endless(sim_checker *checker);

/* These take `play` with its outputs and positions fetched (notation.c, positions.c). */
void sim_check_names(sim_checker *checker, int slot);
/* Leaves the positions set and looked at in `plain`, unless one is refused. */
tn_status sim_check_settling(sim_checker *checker, bool *accepted, tn_error *error);
/* Sets a table's positions. If one is refused, gives its slot and the cause; otherwise -1. */
tn_status sim_check_set(sim_table *table, int *refused, tn_error *cause, tn_error *error);
/* These take `plain` as that leaves it; the second uses it up (notation.c, symmetries.c). */
tn_status sim_check_text(sim_checker *checker, tn_error *error);
tn_status sim_check_symmetries(sim_checker *checker, tn_error *error);

/* kernels.c. The first is for the start of round 0, and the second takes the place of sim_check_advance(). */
tn_status sim_check_start_kernel(sim_checker *checker, tn_error *error);
tn_status sim_check_step_kernels(sim_checker *checker, int slot, tn_error *error);
/* For the end of a round in which every game finished. */
tn_status sim_check_run_kernel(sim_checker *checker, tn_error *error);

#endif
