/* The games that a loader has, and a shuffled stream of them. */
#ifndef ENGINE_LOADER_LIBRARY_H
#define ENGINE_LOADER_LIBRARY_H

#include "engine/folder/folder.h"

/* A shard, or records that were given in memory. */
typedef struct sim_volume {
  char *folder; /* NULL for the latter */
  sim_shard shard;
  sim_records *records; /* while they are in memory */
  int64_t dropped;      /* its oldest games, which are outside the window */
  int64_t positions;    /* of the rest */
} sim_volume;

typedef struct sim_pick {
  int32_t volume, game, length;
} sim_pick;

typedef struct sim_library {
  const sim_game *game;
  int64_t window;
  uint64_t memory; /* for the shards that are shuffled together */
  int threads;
  sim_volume *volumes;
  int64_t count, games, positions, longest;

  /* The stream */
  uint64_t key; /* 0 to keep the order */
  int32_t *volume_order;
  int64_t next_volume;
  sim_pick *picks; /* the games of the volumes that are being read */
  int64_t pick_count, next_pick;
  uint64_t ordinal; /* the games before the next pick */
  int64_t taken;    /* of the next pick's positions */
} sim_library;

void sim_library_free(sim_library *library);
tn_status sim_library_add_folder(sim_library *library, const char *path, tn_error *error);
tn_status sim_library_add_records(sim_library *library, const sim_records *records, tn_error *error);

/* The games that hold some positions of the stream. Dealing them is quick and goes in order. Fetching them is slow, and
 * chunks may do that side by side, but all must have done so before the next group is read. */
typedef struct sim_chunk {
  sim_records *records;
  int32_t *volumes; /* of each game */
  int64_t room;
  int64_t skipped;              /* of the first game's positions, which belong to the chunk before */
  uint64_t ordinal;             /* of the first game */
  int64_t first_pick, end_pick; /* that are dealt and not yet fetched */
} sim_chunk;

/* Goes to a position of the stream that a key gives. */
tn_status sim_library_seek(sim_library *library, uint64_t key, int64_t position, tn_error *error);
void sim_library_begin_chunk(const sim_library *library, sim_chunk *chunk);
/* Gives the positions that are still wanted where the group runs out. */
int64_t sim_library_deal(sim_library *library, int64_t positions, sim_chunk *chunk);
tn_status sim_library_fetch(const sim_library *library, sim_chunk *chunk, tn_error *error);
tn_status sim_library_read_group(sim_library *library, tn_error *error);
/* Names the file of a chunk's game in a message. */
tn_status sim_library_blame(const sim_library *library, int32_t volume, tn_status status, tn_error *error);

/* The numbers below `count`, in the order that a key gives; as they are for the key 0. */
void sim_shuffle(int32_t *order, int64_t count, uint64_t key);

#endif
