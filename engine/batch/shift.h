/* Shares the parts of a job among threads that never wait for each other. Each has a runner of its own, with one
 * thread, and so few slots that they stay in its core's cache. */
#ifndef ENGINE_BATCH_SHIFT_H
#define ENGINE_BATCH_SHIFT_H

#include <simul/engine.h>

typedef struct sim_shift {
  /* The calling thread is worker 0. */
  tn_status (*work)(struct sim_shift *shift, int worker, int64_t part, tn_error *error);
  void *context;
  int workers;
  int64_t parts;
  bool eager; /* each part goes to the first worker that is free */
  _Atomic bool failed;
  _Atomic int64_t turn;
} sim_shift;

/* The first failure stands, and no part starts after it. */
tn_status sim_shift_run(sim_shift *shift, tn_error *error);
/* For what the parts must do in order: waits until `turn` has reached the part, and is false if another failed. Add 1
 * after. */
bool sim_shift_await(sim_shift *shift, int64_t part);

/* A GPU has one worker. */
int sim_workers_of(const tn_device *device);
/* The machine of one worker. It lasts as long as the device. */
sim_machine sim_worker_machine(const tn_device *device, sim_machine whole);

#endif
