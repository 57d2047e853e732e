/* Records as one safetensors file. Actions take a byte where they fit, and numbers that just count on are left out. */
#include "engine/folder/folder.h"
#include "engine/folder/safetensors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static sim_path name_of(int64_t first, int64_t end) {
  return sim_path_of("games-%012" PRId64 "-%012" PRId64 ".safetensors", first, end);
}

bool sim_shard_range(const char *name, int64_t *first, int64_t *end) {
  char *rest;
  if (strncmp(name, "games-", strlen("games-")) != 0) return false;
  *first = strtoll(name + strlen("games-"), &rest, 10);
  *end = *rest ? strtoll(rest + 1, NULL, 10) : 0;
  sim_path own = name_of(*first, *end);
  return !strncmp(name, own.text, strlen(own.text));
}

sim_path sim_shard_path(const char *folder, const sim_shard *shard) {
  sim_path name = name_of(shard->first, sim_shard_end(shard));
  return folder ? sim_path_of("%s/%s", folder, name.text) : name;
}

static bool is_narrowed(const sim_records *records, sim_column column) {
  return column == SIM_COLUMN_ACTIONS && records->game->facts.info.actions <= UINT8_MAX + 1;
}

/* ---- Writing ---- */

sim_shard sim_shard_describe(const sim_records *records, int64_t first, int threads) {
  sim_shard shard = {first};
  sim_summarize_with(records, threads, &shard.summary);
  for (int64_t game = 0; game < sim_records_games(records); game++)
    shard.longest = SIM_MOST(shard.longest, sim_game_length(records, game));
  return shard;
}

static bool is_needed(const sim_records *r, sim_column column, int64_t first) {
  bool needed = false;
  for (int64_t game = 0; column == SIM_COLUMN_NUMBERS && game < sim_records_games(r); game++)
    needed |= r->numbers[game] != (uint64_t)(first + game);
  for (int64_t game = 0; column == SIM_COLUMN_JUDGING && r->judging && game < sim_records_games(r); game++)
    needed |= r->judging[game];
  if (column == SIM_COLUMN_NUMBERS || column == SIM_COLUMN_JUDGING) return needed;
  unsigned group = sim_column_rows[column].group;
  return r->columns[column] &&
         (group == SIM_ALWAYS || r->count[group == SIM_WITH_STARTS ? SIM_PER_START : SIM_PER_ENTRY]);
}

static void copy_column(uint8_t *restrict to, const sim_records *r, sim_column column, int threads) {
  enum { PIECE = 1 << 20 };
  const int16_t *actions = is_narrowed(r, column) ? r->actions : NULL;
  size_t bytes = actions ? (size_t)sim_records_steps(r) : sim_column_bytes(r, column);
#pragma omp parallel for num_threads(threads) if (bytes > PIECE) schedule(dynamic)
  for (size_t first = 0; first < bytes; first += PIECE) {
    size_t end = SIM_LEAST(first + PIECE, bytes);
    if (!actions) memcpy(to + first, (const char *)r->columns[column] + first, end - first);
    else
      for (size_t i = first; i < end; i++) to[i] = (uint8_t)actions[i];
  }
}

tn_status sim_shard_encode(const sim_records *r, int64_t first, int threads, tn_bytes *bytes, tn_error *error) {
  const sim_game_info *info = &r->game->facts.info;
  sim_safetensors file = sim_safetensors_begin(json_pack("{s:s, s:o, s:s, s:o}", "format", "simul shard", "version",
                                                         json_sprintf("%d", SIM_DATA_VERSION), "game", info->spec,
                                                         "rules_version", json_sprintf("%d", info->version)));
  size_t places[SIM_COLUMNS_OF_RECORDS];
  for (sim_column c = 0; c < SIM_COLUMNS_OF_RECORDS; c++) {
    tn_array column = sim_records_column(r, c);
    places[c] =
        !is_needed(r, c, first)
            ? SIZE_MAX
            : sim_safetensors_add(&file, sim_column_name(c), is_narrowed(r, c) ? TN_U8 : column.type,
                                  column.shape.extent[0], (tn_shape){column.shape.rank - 1, {column.shape.extent[1]}});
  }
  TN_TRY(sim_safetensors_finish(&file, file.size, bytes, error));
  for (sim_column c = 0; c < SIM_COLUMNS_OF_RECORDS; c++)
    if (places[c] != SIZE_MAX) copy_column((uint8_t *)bytes->data + bytes->size + places[c], r, c, threads);
  bytes->size += file.size;
  return TN_OK;
}

void *sim_records_save(const sim_records *records, size_t *size, tn_error *error) {
  tn_bytes bytes = {};
  tn_status status = sim_shard_encode(records, 0, 1, &bytes, error);
  *size = bytes.size;
  return status ? NULL : bytes.data;
}

/* ---- Reading ---- */

static bool are_bounds(const int32_t *bounds, int64_t count, int64_t total, int longest) {
  bool are = !*bounds && bounds[count] == total;
  for (int64_t i = 0; i < count; i++) are &= (uint64_t)((int64_t)bounds[i + 1] - bounds[i]) <= (uint64_t)longest;
  return are;
}

static bool are_actions(const int16_t *actions, int64_t count, int limit) {
  uint16_t most = 0;
  for (int64_t i = 0; i < count; i++) most = SIM_MOST(most, (uint16_t)actions[i]);
  return most < limit;
}

/* The name of a column with a value out of range, or NULL. */
static const char *unsound_column(const sim_records *r) {
  const sim_game_info *info = &r->game->facts.info;
  int64_t games = sim_records_games(r), steps = sim_records_steps(r), entries = r->count[SIM_PER_ENTRY];
  if (!are_bounds(r->offsets, games, steps, SIM_MAX_PLIES)) return "offsets";
  if (!are_actions(r->actions, steps, info->actions)) return "actions";
  if (r->policy_offsets && !are_bounds(r->policy_offsets, steps, entries, info->actions)) return "policy_offsets";
  if (!are_actions(r->policy_actions, entries, info->actions)) return "policy_actions";
  for (int64_t game = 0; game < games; game++) {
    int reason = r->reasons[game];
    if (!reason || (reason >= info->reason_count && reason < SIM_RECORDED) || reason >= SIM_ALL_REASONS)
      return "reasons";
    if (r->judging && r->judging[game] >= SIM_JUDGINGS) return "judging";
    if (r->start_index && (uint32_t)r->start_index[game] > r->count[SIM_PER_START]) return "start_index";
  }
  return NULL;
}

static tn_status check_notes(const sim_safetensors *file, const sim_game_info *info, tn_error *error) {
  const char *spec = sim_safetensors_note(file, "game"), *version = sim_safetensors_note(file, "version");
  const char *rules = sim_safetensors_note(file, "rules_version");
  if (!spec || !version || !rules || strtol(version, NULL, 10) != SIM_DATA_VERSION)
    return tn_fail(error, TN_BAD_FILE, "it is no shard of version %d", SIM_DATA_VERSION);
  if (sim_same_rules(info->spec, spec) && strtol(rules, NULL, 10) == info->version) return TN_OK;
  return tn_fail(error, TN_BAD_FILE, "it was made under other rules: %.300s, version %.12s", spec, rules);
}

static tn_status decode(const sim_safetensors *file, int64_t first, sim_records *r, tn_error *error) {
  tn_array found[SIM_COLUMNS_OF_RECORDS];
  int64_t counts[SIM_UNITS] = {};
  unsigned groups = 0;
  for (sim_column c = 0; c < SIM_COLUMNS_OF_RECORDS; c++) {
    const sim_column_row *row = &sim_column_rows[c];
    TN_TRY(sim_safetensors_find(file, row->name, &found[c], error));
    if (!found[c].data || !r->row_bytes[c]) continue;
    groups |= row->group;
    /* An array with an extent of zero may claim any number of rows. */
    size_t most = file->size / (is_narrowed(r, c) ? 1 : r->row_bytes[c]);
    if (!row->bounds) counts[row->unit] = SIM_LEAST(found[c].shape.extent[0], (int64_t)most);
  }
  TN_TRY(sim_records_reserve(r, counts, groups, error));
  memcpy(r->count, counts, sizeof counts);
  for (int64_t game = 0; game < counts[SIM_PER_GAME]; game++) r->numbers[game] = (uint64_t)first + (uint64_t)game;
  for (sim_column c = 0; c < SIM_COLUMNS_OF_RECORDS; c++) {
    tn_array own = sim_records_column(r, c);
    if (!own.data || (c == SIM_COLUMN_NUMBERS && !found[c].data)) continue;
    if (!found[c].data || found[c].type != (is_narrowed(r, c) ? TN_U8 : own.type) ||
        !tn_same_shape(found[c].shape, own.shape))
      return tn_fail(error, TN_BAD_FILE, "its array '%s' is missing, or has the wrong type or shape",
                     sim_column_name(c));
    if (!is_narrowed(r, c)) memcpy(own.data, found[c].data, sim_column_bytes(r, c));
    for (int64_t i = 0; is_narrowed(r, c) && i < counts[SIM_PER_STEP]; i++)
      r->actions[i] = ((const uint8_t *)found[c].data)[i];
  }
  const char *unsound = unsound_column(r);
  return unsound ? tn_fail(error, TN_BAD_FILE, "its array '%s' holds a value out of range", unsound) : TN_OK;
}

/* Whatever the bytes are, what this accepts is safe to replay. */
static tn_status parse(const void *bytes, size_t size, int64_t first, sim_records *records, tn_error *error) {
  sim_safetensors file;
  tn_status status = sim_safetensors_parse(bytes, size, &file, error);
  if (!status) status = check_notes(&file, &records->game->facts.info, error);
  if (!status) status = decode(&file, first, records, error);
  json_decref(file.header);
  return status;
}

sim_records *sim_records_load(const sim_game *game, const void *bytes, size_t size, tn_error *error) {
  sim_records *records = sim_records_create(game, error);
  if (!records || !sim_blame_file(parse(bytes, size, 0, records, error), "the saved records", error)) return records;
  sim_records_free(records);
  return NULL;
}

static tn_status parse_listed(tn_bytes bytes, const sim_shard *shard, sim_records *records, tn_error *error) {
  if (strcmp(sim_checksum_text(tn_digest_of(bytes.data, bytes.size)).text, shard->checksum.text) != 0)
    return tn_fail(error, TN_BAD_FILE,
                   "it is damaged or belongs elsewhere, as its checksum is not the manifest's; "
                   "delete it, and the command that made the data set will make it again");
  TN_TRY(parse(bytes.data, bytes.size, shard->first, records, error));
  if ((uint64_t)sim_records_games(records) == shard->summary.games &&
      (uint64_t)sim_records_steps(records) == shard->summary.steps)
    return TN_OK;
  return tn_fail(error, TN_BAD_FILE, "it does not hold as many games and steps as the manifest says");
}

/* A file that has grown a little is read, so that its checksum names the damage. */
sim_records *sim_shard_read(const char *folder, const sim_shard *shard, const sim_game *game, tn_error *error) {
  enum { SLACK = 1 << 20 };
  sim_path path = sim_shard_path(folder, shard);
  tn_bytes bytes;
  if (sim_file_read(path.text, (size_t)shard->bytes + SLACK, &bytes, error)) return NULL;
  sim_records *records = sim_records_create(game, error);
  if (records && sim_blame_file(parse_listed(bytes, shard, records, error), path.text, error)) {
    sim_records_free(records);
    records = NULL;
  }
  free(bytes.data);
  return records;
}
