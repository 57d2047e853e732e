/* What batches, runs and perft share: a game's kernels on a device, and memory for slots. The engine touches device
 * memory only through the tensor runtime, so all of it works on any device. */
#ifndef ENGINE_BATCH_RUNNER_H
#define ENGINE_BATCH_RUNNER_H

#include "engine/batch/pool.h"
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
/* A lenient runner also lifts any ban on repetition, as records from elsewhere need. */
void sim_runner_judge(sim_runner *runner, bool adjudicate, bool lenient);
tn_status sim_runner_clear_faults(sim_runner *runner, tn_error *error);
/* Refuses `size` slots if they do not fit in the budget beside `held` bytes. */
tn_status sim_runner_admit(const sim_runner *runner, int64_t size, uint64_t held, tn_error *error);
tn_status sim_runner_compile(sim_runner *runner, sim_kernel kernel, tn_error *error);
/* `store` may be NULL. */
sim_call sim_runner_call(const sim_runner *runner, const sim_store *store);
/* The slots of a store that lie past `items` may be overwritten. */
tn_status sim_runner_launch(sim_runner *runner, sim_kernel kernel, int64_t items, const sim_call *call,
                            tn_error *error);

/* Tells any callback that `done` of `all` games are, and gives TN_STOPPED if it asks to stop. */
tn_status sim_report(sim_progress progress, uint64_t done, uint64_t all, uint64_t steps, tn_error *error);

/* Reports the progress of each part of a job as that of the whole. The caller adds up the steps. */
typedef struct sim_stage {
  sim_progress whole;
  uint64_t all, steps, done, current;
} sim_stage;
sim_progress sim_stage_begin(sim_stage *stage, uint64_t share);
/* For work that the host does on a device's behalf. */
int sim_host_threads(const tn_device *device);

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

/* Is told what happens to a batch's slots. */
typedef struct sim_watcher {
  /* Gives memory to the ports that it needs and the caller left out. */
  void (*bind)(struct sim_watcher *self, sim_call *call);
  /* After SIM_BEGIN or SIM_STEP. */
  tn_status (*launched)(struct sim_watcher *self, sim_kernel kernel, const sim_call *call, tn_error *error);
  /* After sim_batch_set_positions(), with its arguments. */
  tn_status (*placed)(struct sim_watcher *self, const int32_t *slots, int64_t count, const void *positions,
                      tn_error *error);
  void (*free)(struct sim_watcher *self);
} sim_watcher;

struct sim_batch {
  sim_runner runner;
  sim_store store;
  sim_batch_options options;
  const int32_t *forced;         /* for the next call */
  uint64_t playouts;             /* so far */
  void *packed_legal, *sampling; /* for ragged lists; each allocated when first needed */
  sim_watcher *watcher;          /* or NULL */
};

/* A record needs every move since the start, which a copied slot does not bring along (slots.c). */
tn_status sim_batch_admit_copies(const sim_batch *batch, tn_error *error);
/* Refuses a format that the observation does not fit, and gives the value for its port (batch.c). */
tn_status sim_observation_format(const sim_game *game, tn_format format, uint64_t *value, tn_error *error);

/* Ragged lists, from the masks in `packed_legal` (lists.c). Preparing them allocates and compiles. */
tn_status sim_batch_prepare_lists(sim_batch *batch, tn_error *error);
tn_status sim_batch_list(sim_batch *batch, int64_t *offsets, int32_t *actions, tn_error *error);

#endif
