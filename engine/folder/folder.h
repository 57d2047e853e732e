/* A data set on disk: a manifest, and the shards that it lists. docs/data-format.md is the format. */
#ifndef ENGINE_FOLDER_FOLDER_H
#define ENGINE_FOLDER_FOLDER_H

#include "engine/folder/files.h"
#include "engine/records/records.h"

enum { SIM_DATA_VERSION = 1, SIM_AGENTS_BYTES = 2048 };
#define SIM_MANIFEST "manifest.json"
constexpr int64_t SIM_UNKNOWN_GAMES = -1;

/* ---- shard.c ---- */

/* The games from `first`, as the manifest knows them. */
typedef struct sim_shard {
  int64_t first, bytes, longest;
  sim_checksum checksum;
  sim_summary summary;
} sim_shard;

static inline int64_t sim_shard_end(const sim_shard *shard) { return shard->first + (int64_t)shard->summary.games; }
/* The folder may be NULL, for the name alone. */
sim_path sim_shard_path(const char *folder, const sim_shard *shard);
/* Whether a name starts as a shard's does, and if so its range. */
bool sim_shard_range(const char *name, int64_t *first, int64_t *end);

/* Fills all but the checksum and the bytes. */
sim_shard sim_shard_describe(const sim_records *records, int64_t first, int threads);
/* Gives the file's bytes, in memory that grows as it must. */
tn_status sim_shard_encode(const sim_records *records, int64_t first, int threads, tn_bytes *bytes, tn_error *error);
sim_records *sim_shard_read(const char *folder, const sim_shard *shard, const sim_game *game, tn_error *error);

/* ---- manifest.c ---- */

/* What tells one data set from another. */
typedef struct sim_work {
  char spec[SIM_SPEC_BYTES], agents[SIM_AGENTS_BYTES];
  int rules_version;
  bool shipped;
  char rules_file[NAME_MAX + 1]; /* in the folder rules, if a copy is kept */
  sim_checksum rules_checksum;
  uint64_t seed;
  int64_t games, shard_games;
} sim_work;

typedef struct sim_manifest {
  sim_work work;
  sim_shard *shards; /* from malloc, in order */
  int64_t count;
} sim_manifest;

/* Free the shards even after a failure. */
tn_status sim_manifest_parse(const char *text, size_t size, sim_manifest *manifest, tn_error *error);
tn_status sim_manifest_read(const char *folder, sim_manifest *manifest, tn_error *error);
tn_status sim_manifest_write(const char *folder, const sim_manifest *manifest, const sim_game *game, tn_error *error);
/* Refuses a game that did not make the data set. */
tn_status sim_manifest_admit(const char *folder, const sim_manifest *manifest, const sim_game *game, tn_error *error);

/* ---- dataset.c ---- */

struct sim_dataset {
  const sim_game *game;
  sim_path path;
  sim_manifest manifest;
  sim_dataset_info info;
};

/* ---- writer.c ---- */

typedef struct sim_writer sim_writer;

typedef struct sim_claim {
  const char *path, *agents;
  uint64_t seed;
  int64_t games, shard_games; /* those of a folder that is there already count instead, unless it knows other games */
  int64_t first, end;         /* the games that nobody else may write meanwhile */
  int threads;
  bool waits; /* for another writer, instead of refusing */
} sim_claim;

/* Creates the folder, or checks that it holds the same work and that its shards in the range are sound. */
sim_writer *sim_writer_open(const sim_game *game, const sim_claim *claim, tn_error *error);
/* As it was when the writer opened. */
const sim_manifest *sim_writer_found(const sim_writer *writer);
/* Writes the records in the background, as the games from `first`. They may change at once. */
tn_status sim_writer_put(sim_writer *writer, int64_t first, const sim_records *records, tn_error *error);
/* Waits for the writing. Unless `games` is unknown, the data set then has that many. Adds up the shards in the range,
 * if given a summary, and yields `status` if that is a failure. */
tn_status sim_writer_close(sim_writer *writer, tn_status status, int64_t games, sim_summary *summary, tn_error *error);

#endif
