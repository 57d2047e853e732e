/* Records are columns, each with a row for every game, step, start position or entry of a policy. */
#ifndef ENGINE_RECORDS_RECORDS_H
#define ENGINE_RECORDS_RECORDS_H

#include "engine/batch/runner.h"

#include <simul/data.h>

typedef enum sim_unit { SIM_PER_GAME, SIM_PER_STEP, SIM_PER_START, SIM_PER_ENTRY, SIM_UNITS } sim_unit;

/* How a game was played, and so how it replays. */
typedef enum sim_judging { SIM_ADJUDICATED, SIM_UNADJUDICATED, SIM_LENIENT, SIM_JUDGINGS } sim_judging;

/* Columns come and go in these groups. One that is absent stands for zeros. */
enum { SIM_ALWAYS = 1, SIM_WITH_STARTS = 2, SIM_WITH_TARGETS = 4, SIM_WITH_JUDGING = 8 };

typedef struct sim_column_row {
  const char *name;
  tn_type type;
  sim_unit unit;
  unsigned group;
  bool bounds; /* it has one more row than its unit */
} sim_column_row;
extern const sim_column_row sim_column_rows[SIM_COLUMNS_OF_RECORDS];

struct sim_records {
  const sim_game *game;
  unsigned groups;
  int64_t count[SIM_UNITS], room[SIM_UNITS];
  size_t row_bytes[SIM_COLUMNS_OF_RECORDS];
  int64_t summed; /* the first games, if the kernel that played them gave their checksum */
  uint64_t checksum;
  union {
    void *columns[SIM_COLUMNS_OF_RECORDS];
    struct {
      uint64_t *numbers;
      int32_t *offsets;
      float *rewards;
      uint32_t *digests;
      int32_t *start_index, *policy_offsets;
      float *policy_weights, *values;
      int16_t *policy_actions, *start_chance, *chance, *actions;
      uint8_t *starts, *reasons, *judging;
    };
  };
};

/* ---- records.c ---- */

/* Makes room for `more` of each unit, with the columns of `groups`. The caller fills the rows, and then counts them.
 * The columns of a unit that has room already stay where they are. */
tn_status sim_records_reserve(sim_records *records, const int64_t more[SIM_UNITS], unsigned groups, tn_error *error);
void sim_records_clear(sim_records *records);
size_t sim_column_bytes(const sim_records *records, sim_column column);
size_t sim_records_bytes(const sim_records *records);
static inline int sim_game_length(const sim_records *records, int64_t game) {
  return records->offsets[game + 1] - records->offsets[game];
}
/* Whether records of one game replay in the other. */
bool sim_same_rules(const char *spec, const char *other);
/* Adds the games of `from` in order of their numbers. */
tn_status sim_records_append_sorted(sim_records *records, const sim_records *from, tn_error *error);

/* ---- summary.c ---- */

/* As sim_records_summarize(), with the same result for any number of threads. */
void sim_summarize_with(const sim_records *records, int threads, sim_summary *summary);
void sim_summary_add(sim_summary *sum, const sim_summary *part);

/* ---- draft.c: one game that is still being played ---- */

typedef struct sim_draft {
  unsigned char *bytes;
  size_t size, room;
  int64_t steps, entries;
  uint64_t number;
  float rewards[SIM_MAX_PLAYERS];
  uint32_t digest;
  bool placed; /* its bytes begin with a position */
  int16_t start_chance[SIM_MAX_CHANCE_SITES];
} sim_draft;

/* What a search made of a position. It is none without entries. */
typedef struct sim_target {
  int count;
  const int32_t *actions;
  const float *weights, *values;
} sim_target;

/* `position` and `chance`, which has every site, may be NULL. */
tn_status sim_draft_begin(sim_draft *draft, const sim_game *game, uint64_t number, const void *position,
                          const int32_t *chance, tn_error *error);
tn_status sim_draft_add(sim_draft *draft, const sim_game *game, int action, const int32_t *chance, sim_target target,
                        tn_error *error);
tn_status sim_draft_finish(const sim_draft *draft, int reason, sim_judging judging, sim_records *records,
                           tn_error *error);

/* ---- recorder.c ---- */

/* As sim_batch_note_targets(), for one slot. */
tn_status sim_batch_note_policy(sim_batch *batch, int64_t slot, const float *policy, const float *values,
                                tn_error *error);

/* ---- random.c: plays random games into records, and keeps its kernel and memory between calls ---- */

typedef struct sim_random_source {
  sim_runner whole;
  sim_pool pool;
  struct sim_player *players;
  struct sim_tray *trays;
  int count, tray_count;
} sim_random_source;

/* A sim_source, whose context starts as zeros. The records must be empty. */
tn_status sim_random_games(void *context, const sim_run_options *options, sim_records *records, tn_error *error);
void sim_random_source_close(sim_random_source *source);

#endif
