/* Plays records again, many games in step, and checks them on the way. */
#ifndef ENGINE_RECORDS_REPLAY_H
#define ENGINE_RECORDS_REPLAY_H

#include "engine/records/records.h"
#include "engine/records/replay_routines.h"

typedef struct sim_replay {
  sim_runner runner;
  sim_store store;
  sim_pool pool;    /* for the slots */
  sim_pool columns; /* for the records that are loaded */
  const sim_records *records;
  replay_job job;
  sim_twins faults;
  const int32_t *order;        /* the games, as they are dealt to slots */
  const int32_t *device_order; /* the same */
  const int32_t *games;        /* of the slots now, on the host */
  int64_t culprit;             /* the game that failed */
} sim_replay;

/* Is called before each ply and after the last. The first `playing` slots hold the positions from which that ply is
 * played, and the rest of the first `held` hold games that have just ended. */
typedef struct sim_visitor {
  tn_status (*visit)(void *context, sim_replay *replay, int64_t playing, int64_t held, tn_error *error);
  void *context;
} sim_visitor;

/* Close it even if opening failed. */
tn_status sim_replay_open(sim_replay *replay, const sim_game *game, const sim_machine *machine, tn_error *error);
void sim_replay_close(sim_replay *replay);
/* The games that it plays at once, if there are enough. */
int64_t sim_replay_width(const sim_replay *replay);
/* The records must not change while they are loaded. */
tn_status sim_replay_load(sim_replay *replay, const sim_records *records, tn_error *error);
tn_status sim_replay_run(sim_replay *replay, sim_visitor visitor, tn_error *error);

#endif
