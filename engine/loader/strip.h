/* A strip is some neighbouring columns of a chunk, with the games that fill them. One thread fills and serves it, so
 * that it never moves between the caches of two cores. */
#ifndef ENGINE_LOADER_STRIP_H
#define ENGINE_LOADER_STRIP_H

#include "engine/loader/library.h"
#include "engine/loader/sample_routines.h"
#include "engine/records/replay.h"

/* What a thread works with. */
typedef struct sim_clerk {
  sim_replay replay;
  sim_store samples;
  sim_pool pool;
  keep_job keep;                        /* whose shelf, from the start, knows the size of an entry */
  kept_region regions[SIM_MAX_REGIONS]; /* of no words, where a sample does not need them */
  int32_t *symmetries, *actions;        /* of its samples */
} sim_clerk;

/* It serves strips of up to `columns`. Close it even if opening failed. */
tn_status sim_clerk_open(sim_clerk *clerk, const sim_game *game, const sim_machine *machine, int64_t columns,
                         tn_error *error);
void sim_clerk_close(sim_clerk *clerk);

typedef struct sim_strip {
  int64_t first_column;
  sim_chunk chunk;
  shelf kept;
  uint64_t key;           /* as in keep_job */
  device_records records; /* of the chunk, once it is filled */
} sim_strip;

/* Replays its games onto its shelf. After a failure, the clerk's replay knows the culprit. */
tn_status sim_strip_fill(sim_strip *strip, sim_clerk *clerk, tn_error *error);
/* Writes its share of a minibatch, which is `count` columns of the job's row from the job's first. */
tn_status sim_strip_serve(const sim_strip *strip, sim_clerk *clerk, draw_job job, int64_t count,
                          const sim_minibatch *out, tn_error *error);

#endif
