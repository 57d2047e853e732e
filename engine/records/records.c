/* The table of columns, and growing and copying them. */
#include "engine/records/records.h"

#include "tensor/support/pages.h"

#include <stdlib.h>
#include <string.h>

/* Wider types come first, so that each column of a file is aligned. */
const sim_column_row sim_column_rows[SIM_COLUMNS_OF_RECORDS] = {
    [SIM_COLUMN_NUMBERS] = {"numbers", TN_U64, SIM_PER_GAME, SIM_ALWAYS},
    [SIM_COLUMN_OFFSETS] = {"offsets", TN_I32, SIM_PER_GAME, SIM_ALWAYS, true},
    [SIM_COLUMN_REWARDS] = {"rewards", TN_F32, SIM_PER_GAME, SIM_ALWAYS},
    [SIM_COLUMN_DIGESTS] = {"digests", TN_U32, SIM_PER_GAME, SIM_ALWAYS},
    [SIM_COLUMN_START_INDEX] = {"start_index", TN_I32, SIM_PER_GAME, SIM_WITH_STARTS},
    [SIM_COLUMN_POLICY_OFFSETS] = {"policy_offsets", TN_I32, SIM_PER_STEP, SIM_WITH_TARGETS, true},
    [SIM_COLUMN_POLICY_WEIGHTS] = {"policy_weights", TN_F32, SIM_PER_ENTRY, SIM_WITH_TARGETS},
    [SIM_COLUMN_VALUES] = {"values", TN_F32, SIM_PER_STEP, SIM_WITH_TARGETS},
    [SIM_COLUMN_POLICY_ACTIONS] = {"policy_actions", TN_I16, SIM_PER_ENTRY, SIM_WITH_TARGETS},
    [SIM_COLUMN_START_CHANCE] = {"start_chance", TN_I16, SIM_PER_GAME, SIM_ALWAYS},
    [SIM_COLUMN_CHANCE] = {"chance", TN_I16, SIM_PER_STEP, SIM_ALWAYS},
    [SIM_COLUMN_ACTIONS] = {"actions", TN_I16, SIM_PER_STEP, SIM_ALWAYS},
    [SIM_COLUMN_STARTS] = {"starts", TN_U8, SIM_PER_START, SIM_WITH_STARTS},
    [SIM_COLUMN_REASONS] = {"reasons", TN_U8, SIM_PER_GAME, SIM_ALWAYS},
    [SIM_COLUMN_JUDGING] = {"judging", TN_U8, SIM_PER_GAME, SIM_WITH_JUDGING},
};

/* The second extent of a column, or -1 if it has only one. */
static int width_of(const sim_game_info *info, sim_column column) {
  switch (column) {
  case SIM_COLUMN_REWARDS:
  case SIM_COLUMN_VALUES: return info->players;
  case SIM_COLUMN_START_CHANCE: return info->start_site_count;
  case SIM_COLUMN_CHANCE: return sim_play_sites(info);
  case SIM_COLUMN_STARTS: return (int)info->position_bytes;
  default: return -1;
  }
}

sim_records *sim_records_create(const sim_game *game, tn_error *error) {
  sim_records *records = calloc(1, sizeof *records);
  if (!records) {
    tn_describe(error, TN_NO_MEMORY, "out of memory for records");
    return NULL;
  }
  records->game = game;
  for (sim_column c = 0; c < SIM_COLUMNS_OF_RECORDS; c++)
    records->row_bytes[c] =
        (size_t)abs(width_of(&game->facts.info, c)) * (size_t)tn_type_bytes(sim_column_rows[c].type);
  if (!sim_records_reserve(records, (int64_t[SIM_UNITS]){}, SIM_ALWAYS, error)) return records;
  sim_records_free(records);
  return NULL;
}

void sim_records_free(sim_records *records) {
  for (int c = 0; records && c < SIM_COLUMNS_OF_RECORDS; c++) free(records->columns[c]);
  free(records);
}

void sim_records_clear(sim_records *records) {
  memset(records->count, 0, sizeof records->count);
  records->summed = 0;
  records->checksum = 0;
}

int64_t sim_records_games(const sim_records *records) { return records->count[SIM_PER_GAME]; }
int64_t sim_records_steps(const sim_records *records) { return records->count[SIM_PER_STEP]; }

const char *sim_column_name(sim_column column) {
  return (unsigned)column < SIM_COLUMNS_OF_RECORDS ? sim_column_rows[column].name : NULL;
}

static int64_t rows_of(const sim_records *records, sim_column column) {
  return records->count[sim_column_rows[column].unit] + sim_column_rows[column].bounds;
}

size_t sim_column_bytes(const sim_records *records, sim_column column) {
  return records->columns[column] ? (size_t)rows_of(records, column) * records->row_bytes[column] : 0;
}

size_t sim_records_bytes(const sim_records *records) {
  size_t bytes = 0;
  for (sim_column c = 0; c < SIM_COLUMNS_OF_RECORDS; c++) bytes += sim_column_bytes(records, c);
  return bytes;
}

tn_array sim_records_column(const sim_records *records, sim_column column) {
  if (!sim_column_name(column)) return (tn_array){};
  int rows = (int)rows_of(records, column), width = width_of(&records->game->facts.info, column);
  return tn_array_of(records->columns[column], sim_column_rows[column].type,
                     width < 0 ? TN_SHAPE(rows) : TN_SHAPE(rows, width));
}

static tn_status grow(sim_records *records, const int64_t *more, unsigned groups, tn_error *error) {
  int64_t room[SIM_UNITS];
  for (int unit = 0; unit < SIM_UNITS; unit++) {
    int64_t needed = records->count[unit] + more[unit];
    if (needed >= INT32_MAX)
      return tn_fail(error, TN_NO_MEMORY, "records hold fewer than %d steps; use several, or a data set", INT32_MAX);
    room[unit] = needed <= records->room[unit] ? records->room[unit] : SIM_MOST(needed, 2 * records->room[unit]);
  }
  void *made[SIM_COLUMNS_OF_RECORDS] = {};
  bool whole = true;
  for (sim_column c = 0; c < SIM_COLUMNS_OF_RECORDS; c++) {
    const sim_column_row *row = &sim_column_rows[c];
    size_t bytes = (size_t)(room[row->unit] + 1) * records->row_bytes[c];
    if (!(row->group & (groups | records->groups)) || !bytes) continue;
    if (records->columns[c] && room[row->unit] == records->room[row->unit]) continue;
    void *memory = records->columns[c] ? realloc(records->columns[c], bytes) : (made[c] = calloc(bytes, 1));
    if (memory) records->columns[c] = tn_in_huge_pages(memory, bytes);
    else whole = false;
  }
  for (sim_column c = 0; !whole && c < SIM_COLUMNS_OF_RECORDS; c++)
    if (made[c]) free(made[c]), records->columns[c] = NULL;
  if (!whole)
    return tn_fail(error, TN_NO_MEMORY, "out of memory for records of %lld steps", (long long)room[SIM_PER_STEP]);
  memcpy(records->room, room, sizeof room);
  records->groups |= groups;
  return TN_OK;
}

tn_status sim_records_reserve(sim_records *records, const int64_t more[SIM_UNITS], unsigned groups, tn_error *error) {
  bool fits = !(groups & ~records->groups);
  for (int unit = 0; unit < SIM_UNITS; unit++) fits &= records->count[unit] + more[unit] <= records->room[unit];
  return fits ? TN_OK : grow(records, more, groups, error);
}

bool sim_same_rules(const char *spec, const char *other) {
  const char *layout = strstr(spec, ",layout=");
  size_t before = layout ? (size_t)(layout - spec) + strlen(",layout=") : 0, after = before + strlen("chw");
  return layout && strlen(spec) >= after && strlen(spec) == strlen(other) && !strncmp(spec, other, before) &&
         !strcmp(spec + after, other + after);
}

/* Bounds go on from the last that is there. Without any to copy, they repeat it. */
static void continue_bounds(int32_t *to, const int32_t *from, int64_t count) {
  for (int64_t i = 1; i <= count; i++) to[i] = *to + (from ? from[i] - *from : 0);
}

static void copy_starts(sim_records *to, const sim_records *from, int64_t first, int64_t count) {
  size_t bytes = to->row_bytes[SIM_COLUMN_STARTS];
  for (int64_t i = 0; i < count; i++) {
    int32_t index = from->start_index ? from->start_index[first + i] : 0;
    if (index)
      memcpy(to->starts + (size_t)to->count[SIM_PER_START]++ * bytes, from->starts + (size_t)(index - 1) * bytes,
             bytes);
    to->start_index[to->count[SIM_PER_GAME] + i] = index ? (int32_t)to->count[SIM_PER_START] : 0;
  }
}

tn_status sim_records_append(sim_records *to, const sim_records *from, int64_t first, int64_t count, tn_error *error) {
  if (to->game != from->game && !sim_same_rules(to->game->facts.info.spec, from->game->facts.info.spec))
    return tn_fail(error, TN_INVALID, "cannot add records of %.400s to those of %.400s", from->game->facts.info.spec,
                   to->game->facts.info.spec);
  if (first < 0 || count < 0 || count > from->count[SIM_PER_GAME] - first)
    return tn_fail(error, TN_INVALID, "records of %lld games have no %lld from game %lld",
                   (long long)from->count[SIM_PER_GAME], (long long)count, (long long)first);
  int64_t step = from->offsets[first], end = from->offsets[first + count];
  int64_t at[SIM_UNITS] = {first, step}, more[SIM_UNITS] = {count, end - step, from->starts ? count : 0};
  if (from->policy_offsets) {
    at[SIM_PER_ENTRY] = from->policy_offsets[step];
    more[SIM_PER_ENTRY] = from->policy_offsets[end] - at[SIM_PER_ENTRY];
  }
  TN_TRY(sim_records_reserve(to, more, from->groups, error));
  if (to->starts) copy_starts(to, from, first, count);
  more[SIM_PER_START] = 0;
  for (sim_column c = 0; c < SIM_COLUMNS_OF_RECORDS; c++) {
    const sim_column_row *row = &sim_column_rows[c];
    if (!to->columns[c] || row->group == SIM_WITH_STARTS) continue;
    size_t bytes = to->row_bytes[c];
    void *target = (char *)to->columns[c] + (size_t)to->count[row->unit] * bytes;
    const void *source = from->columns[c] ? (const char *)from->columns[c] + (size_t)at[row->unit] * bytes : NULL;
    if (row->bounds) continue_bounds(target, source, more[row->unit]);
    else if (source) memcpy(target, source, (size_t)more[row->unit] * bytes);
    else memset(target, 0, (size_t)more[row->unit] * bytes);
  }
  for (int unit = 0; unit < SIM_UNITS; unit++) to->count[unit] += more[unit];
  return TN_OK;
}

static int by_number(const void *a, const void *b) {
  uint64_t x = **(const uint64_t *const *)a, y = **(const uint64_t *const *)b;
  return (x > y) - (x < y);
}

tn_status sim_records_append_sorted(sim_records *records, const sim_records *from, tn_error *error) {
  size_t games = (size_t)from->count[SIM_PER_GAME];
  const uint64_t **order = malloc((games + 1) * sizeof *order);
  if (!order) return tn_fail(error, TN_NO_MEMORY, "out of memory while sorting records");
  for (size_t i = 0; i < games; i++) order[i] = from->numbers + i;
  qsort((void *)order, games, sizeof *order, by_number);
  tn_status status = TN_OK;
  for (size_t i = 0; !status && i < games; i++)
    status = sim_records_append(records, from, order[i] - from->numbers, 1, error);
  free((void *)order);
  return status;
}
