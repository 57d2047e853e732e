/* What batches, runs and perft share: a game's kernels on a device, and memory for slots. The engine touches device
 * memory only through the tensor runtime, so all of it works on any device. */
#ifndef ENGINE_BATCH_RUNNER_H
#define ENGINE_BATCH_RUNNER_H

#include "engine/kernels/kernels.h"

typedef struct sim_runner {
  const sim_game *game;
  tn_device *device;
  tn_program *programs[SIM_KERNELS]; /* each compiled when first needed */
  uint64_t memory;                   /* the budget */
  uint64_t *faults;                  /* SIM_FAULTS words, then the latch */
  tn_argument standing[SIM_PORTS];   /* the arguments that every launch starts from */
} sim_runner;

/* Some slots' state, in tiles. */
typedef struct sim_store {
  int64_t size;
  void *regions[SIM_MAX_REGIONS];
} sim_store;

/* The arguments of one launch. */
typedef struct sim_call {
  tn_argument ports[SIM_PORTS];
} sim_call;

/* Close a runner or store even if opening it failed. */
tn_status sim_runner_open(sim_runner *runner, const sim_game *game, const sim_machine *machine, bool adjudicate,
                          tn_error *error);
void sim_runner_close(sim_runner *runner);
tn_status sim_runner_clear_faults(sim_runner *runner, tn_error *error);
/* Refuses `size` slots if they do not fit in the budget beside `held` bytes. */
tn_status sim_runner_admit(const sim_runner *runner, int64_t size, uint64_t held, tn_error *error);
tn_status sim_runner_compile(sim_runner *runner, sim_kernel kernel, tn_error *error);
/* `store` may be NULL. */
sim_call sim_runner_call(const sim_runner *runner, const sim_store *store);
/* The slots of a store that lie past `items` may be overwritten. */
tn_status sim_runner_launch(sim_runner *runner, sim_kernel kernel, int64_t items, const sim_call *call,
                            tn_error *error);

tn_status sim_store_open(sim_runner *runner, sim_store *store, int64_t size, tn_error *error);
void sim_store_close(sim_runner *runner, sim_store *store);
/* Copies the regions from `first` up to `end`. The indices are device memory, or NULL. */
tn_status sim_store_copy(sim_runner *runner, const sim_store *to, const int32_t *to_index, const sim_store *from,
                         const int32_t *from_index, int64_t count, int first, int end, tn_error *error);
/* Moves one region of the first `count` slots to or from host memory, where each slot's words are together. */
tn_status sim_store_transfer(sim_runner *runner, const sim_store *store, int region, int64_t count, void *host,
                             bool upward, tn_error *error);

/* Sets the first `count` slots, whose game numbers must be there already, from host positions (positions.c). */
tn_status sim_store_set_positions(sim_runner *runner, const sim_store *store, int64_t count, const void *positions,
                                  tn_error *error);
tn_status sim_store_get_positions(sim_runner *runner, const sim_store *store, int64_t count, void *positions,
                                  tn_error *error);

struct sim_batch {
  sim_runner runner;
  sim_store store;
  sim_batch_options options;
  const int32_t *forced;         /* for the next call */
  uint64_t playouts;             /* so far */
  void *packed_legal, *sampling; /* for ragged lists; each allocated when first needed */
};

/* Ragged lists, from the masks in `packed_legal` (lists.c). Preparing them allocates and compiles. */
tn_status sim_batch_prepare_lists(sim_batch *batch, tn_error *error);
tn_status sim_batch_list(sim_batch *batch, int64_t *offsets, int32_t *actions, tn_error *error);

#endif
