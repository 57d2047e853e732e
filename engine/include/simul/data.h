/* Games that were played: records in memory, data sets on disk, and a loader of training samples. See docs/data.md.
 * A game must outlive its records, data sets and loaders. */
#ifndef SIMUL_DATA_H
#define SIMUL_DATA_H

#include <simul/engine.h>

/* ---- Records ---- */

typedef struct sim_records sim_records;

/* docs/data-format.md defines each. */
typedef enum sim_column {
  SIM_COLUMN_NUMBERS,
  SIM_COLUMN_OFFSETS,
  SIM_COLUMN_REWARDS,
  SIM_COLUMN_DIGESTS,
  SIM_COLUMN_START_INDEX,
  SIM_COLUMN_POLICY_OFFSETS,
  SIM_COLUMN_POLICY_WEIGHTS,
  SIM_COLUMN_VALUES,
  SIM_COLUMN_POLICY_ACTIONS,
  SIM_COLUMN_START_CHANCE,
  SIM_COLUMN_CHANCE,
  SIM_COLUMN_ACTIONS,
  SIM_COLUMN_STARTS,
  SIM_COLUMN_REASONS,
  SIM_COLUMN_JUDGING,
  SIM_COLUMNS_OF_RECORDS,
} sim_column;

sim_records *sim_records_create(const sim_game *game, tn_error *error);
void sim_records_free(sim_records *records);
int64_t sim_records_games(const sim_records *records);
int64_t sim_records_steps(const sim_records *records);
const char *sim_column_name(sim_column column);
/* Host memory, until the records next change. Its `data` is NULL if no game needs that column. */
tn_array sim_records_column(const sim_records *records, sim_column column);

/* Adds `count` games of other records, from their game `first`. */
tn_status sim_records_append(sim_records *records, const sim_records *from, int64_t first, int64_t count,
                             tn_error *error);
/* Adds the very games that sim_run() plays. */
tn_status sim_records_play(sim_records *records, const sim_run_options *options, tn_error *error);
/* The player whom a summary counts as the winner, or -1. */
int sim_winner(const float *rewards, int players);
/* Adds them to the totals in `summary`. */
void sim_records_summarize(const sim_records *records, sim_summary *summary);
/* Replays every game. One that does not play out as recorded gives TN_BAD_FILE. */
tn_status sim_records_verify(const sim_records *records, const sim_machine *machine, tn_error *error);

/* The bytes of a shard, which the caller frees, and records from those. */
void *sim_records_save(const sim_records *records, size_t *size, tn_error *error);
sim_records *sim_records_load(const sim_game *game, const void *bytes, size_t size, tn_error *error);

/* Records each game that a slot starts from now on. A game that is cut short by a reset is kept as unfinished. */
tn_status sim_batch_record(sim_batch *batch, tn_error *error);
/* Host arrays to keep with the next step: `policy` is [size, actions], and `values` is [size, players]. */
tn_status sim_batch_note_targets(sim_batch *batch, const float *policy, const float *values, tn_error *error);
/* The games that have ended since the last call, in the order that they ended. The caller frees them. */
sim_records *sim_batch_take_records(sim_batch *batch, tn_error *error);

/* ---- Data sets ---- */

typedef struct sim_dataset sim_dataset;

typedef struct sim_dataset_info {
  int64_t shards;
  bool complete; /* it holds every game that was asked for */
  sim_summary summary;
} sim_dataset_info;

/* The game must be the one that made it, though its `layout` may differ. */
sim_dataset *sim_dataset_open(const char *path, const sim_game *game, tn_error *error);
void sim_dataset_close(sim_dataset *dataset);
const sim_dataset_info *sim_dataset_about(const sim_dataset *dataset);
/* One shard, checked against the manifest. The caller frees the records. */
sim_records *sim_dataset_read(const sim_dataset *dataset, int64_t shard, tn_error *error);
/* Reads and replays every shard. */
tn_status sim_dataset_verify(const sim_dataset *dataset, const sim_machine *machine, sim_progress progress,
                             tn_error *error);

/* Adds the games that `options` asks for to `records`, in order of their numbers. */
typedef tn_status sim_source(void *context, const sim_run_options *options, sim_records *records, tn_error *error);

typedef struct sim_dataset_plan {
  const char *path;
  uint64_t games;       /* of the whole data set, of which a run may make a part */
  uint64_t shard_games; /* by default, about sixteen million steps */
  sim_source *source;   /* NULL for random games */
  void *context;
  const char *agents; /* whatever tells this source's games from another's */
} sim_dataset_plan;

/* Makes those of the run's games that the folder lacks, and summarises all of the run's games. */
tn_status sim_dataset_write(const sim_game *game, const sim_dataset_plan *plan, const sim_run_options *options,
                            sim_summary *summary, tn_error *error);
/* Adds the records as one shard, to a folder that is new or was only ever appended to. */
tn_status sim_dataset_append(const char *path, const sim_records *records, tn_error *error);

/* ---- The loader ---- */

typedef struct sim_loader sim_loader;

typedef struct sim_loader_options {
  int64_t batch;
  uint64_t seed;
  int64_t window; /* keep only this many of the newest games; 0 for all */
  bool in_order;  /* game after game, and ply after ply */
  bool unturned;  /* no random symmetries */
  bool drop_last; /* leave out a last minibatch that is not full */
  sim_machine machine;
} sim_loader_options;

/* Where to write, on the loader's device, with room for a whole batch. Whatever is NULL is not computed. */
typedef struct sim_minibatch {
  void *observation;
  tn_format format;
  void *legal;
  tn_format legal_format;
  int32_t *action, *to_play;
  float *policy;  /* [batch, actions]: the search's target, or else all on the action */
  float *value;   /* [batch, players]: the search's, or else the return */
  float *returns; /* [batch, players]: the rewards from this position on */
  bool *truncated, *searched;
  uint64_t *game_number;
  int32_t *ply, *symmetry;
} sim_minibatch;

sim_loader *sim_loader_create(const sim_game *game, const sim_loader_options *options, tn_error *error);
void sim_loader_free(sim_loader *loader);
tn_device *sim_loader_device(const sim_loader *loader);
const sim_game *sim_loader_game(const sim_loader *loader);
int64_t sim_loader_batch(const sim_loader *loader);

/* Each adds the newest games, and ends any epoch. A folder that is added again brings only its new shards. */
tn_status sim_loader_add_folder(sim_loader *loader, const char *path, tn_error *error);
tn_status sim_loader_add_records(sim_loader *loader, const sim_records *records, tn_error *error);
int64_t sim_loader_games(const sim_loader *loader);
int64_t sim_loader_positions(const sim_loader *loader);
/* Of one part of an epoch. Every part has as many. */
int64_t sim_loader_minibatches(const sim_loader *loader, int parts);

/* Starts an epoch. Loaders with the same games and options that take each part of it share out every position. */
tn_status sim_loader_start(sim_loader *loader, uint64_t epoch, int part, int parts, tn_error *error);
/* Writes `count` samples, which is 0 once the epoch is over. */
tn_status sim_loader_next(sim_loader *loader, const sim_minibatch *minibatch, int64_t *count, tn_error *error);
/* Writes one epoch as a safetensors file of ready arrays. */
tn_status sim_loader_export(sim_loader *loader, const char *path, sim_progress progress, tn_error *error);

#endif
