/* The manifest as JSON. It holds nothing of the machine or the time, so the same work gives the same bytes. */
#include "engine/folder/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char format_name[] = "simul data set";
constexpr json_int_t MOST_COUNT = (json_int_t)1 << 53;

/* ---- Writing ---- */

static json_t *counts_json(const uint64_t *counts, int length) {
  json_t *array = json_array();
  for (int i = 0; array && i < length; i++)
    if (json_array_append_new(array, json_integer((json_int_t)counts[i]))) json_decref(array), array = NULL;
  return array;
}

static json_t *shard_json(const sim_shard *shard, int players) {
  const sim_summary *s = &shard->summary;
  json_t *rewards = json_array();
  for (int i = 0; i < players; i++)
    json_array_append_new(rewards, isfinite(s->total_rewards[i]) ? json_real(s->total_rewards[i]) : json_null());
  return json_pack("{s:s, s:s, s:I, s:I, s:I, s:I, s:I, s:o, s:I, s:I, s:o, s:o, s:o}", "file",
                   sim_shard_path(NULL, shard).text, "xxh128", shard->checksum.text, "bytes", (json_int_t)shard->bytes,
                   "first_game", (json_int_t)shard->first, "games", (json_int_t)s->games, "steps", (json_int_t)s->steps,
                   "longest", (json_int_t)shard->longest, "wins", counts_json(s->wins, players), "draws",
                   (json_int_t)s->draws, "truncated", (json_int_t)s->truncated, "reasons",
                   counts_json(s->reasons, SIM_ALL_REASONS), "total_rewards", rewards, "checksum",
                   json_sprintf("%016" PRIx64, s->checksum));
}

static json_t *work_json(const sim_work *w, const sim_game *game) {
  json_t *reasons = json_array();
  for (int reason = 0; reason < SIM_ALL_REASONS; reason++)
    json_array_append_new(reasons, json_string(sim_reason_name(game, reason)));
  return json_pack("{s:s, s:i, s:s, s:b, s:i, s:s, s:s, s:s, s:o, s:o, s:I, s:o}", "format", format_name, "version",
                   SIM_DATA_VERSION, "game", w->spec, "shipped", w->shipped, "rules_version", w->rules_version,
                   "rules_file", w->rules_file, "rules_xxh128", w->rules_checksum.text, "agents", w->agents, "seed",
                   json_sprintf("%" PRIu64, w->seed), "games",
                   w->games == SIM_UNKNOWN_GAMES ? json_null() : json_integer(w->games), "shard_games",
                   (json_int_t)w->shard_games, "reasons", reasons);
}

/* Each shard has a line of its own. */
static bool print_manifest(FILE *file, const sim_manifest *manifest, const sim_game *game) {
  json_t *work = work_json(&manifest->work, game);
  bool whole = work && fputc('{', file) && !json_dumpf(work, file, JSON_EMBED);
  json_decref(work);
  fputs(",\n\"shards\": [", file);
  for (int64_t i = 0; whole && i < manifest->count; i++) {
    json_t *shard = shard_json(&manifest->shards[i], game->facts.info.players);
    fputs(i ? ",\n" : "\n", file);
    whole = shard && !json_dumpf(shard, file, 0);
    json_decref(shard);
  }
  return fputs("\n]}\n", file) >= 0 && whole && !ferror(file);
}

tn_status sim_manifest_write(const char *folder, const sim_manifest *manifest, const sim_game *game, tn_error *error) {
  tn_bytes text = {};
  FILE *file = open_memstream(&text.data, &text.size);
  bool whole = file && print_manifest(file, manifest, game);
  if (file) whole &= !fclose(file);
  tn_status status =
      whole ? sim_file_publish(sim_path_of("%s/" SIM_MANIFEST, folder).text, text.data, text.size, error)
            : tn_fail(error, TN_BAD_FILE, "cannot write a manifest: a name is not UTF-8, or memory ran out");
  free(text.data);
  return status;
}

/* ---- Reading ---- */

static bool copy_text(char *to, size_t room, const char *from) { return (size_t)snprintf(to, room, "%s", from) < room; }
#define COPY_TEXT(to, from) copy_text(to, sizeof(to), from)

static bool read_shard(json_t *entry, int64_t after, sim_shard *shard) {
  const char *sum, *checksum;
  json_t *wins, *reasons, *rewards;
  json_int_t n[7];
  if (json_unpack(entry, "{s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:o, s:o, s:o, s:s}", "xxh128", &sum, "first_game",
                  &n[0], "bytes", &n[1], "longest", &n[2], "games", &n[3], "steps", &n[4], "draws", &n[5], "truncated",
                  &n[6], "wins", &wins, "reasons", &reasons, "total_rewards", &rewards, "checksum", &checksum))
    return false;
  for (int i = 0; i < 7; i++)
    if (n[i] < 0 || n[i] > (i < 2 ? MOST_COUNT : INT32_MAX)) return false;
  *shard = (sim_shard){n[0], n[1], n[2],
                       .summary = {(uint64_t)n[3], (uint64_t)n[4], .draws = (uint64_t)n[5], (uint64_t)n[6],
                                   .checksum = strtoull(checksum, NULL, 16)}};
  for (size_t i = 0; i < SIM_MAX_PLAYERS; i++) {
    shard->summary.wins[i] = (uint64_t)json_integer_value(json_array_get(wins, i));
    shard->summary.total_rewards[i] = json_number_value(json_array_get(rewards, i));
  }
  for (size_t i = 0; i < SIM_ALL_REASONS; i++)
    shard->summary.reasons[i] = (uint64_t)json_integer_value(json_array_get(reasons, i));
  return shard->first >= after && COPY_TEXT(shard->checksum.text, sum);
}

static tn_status read_json(json_t *root, sim_manifest *m, tn_error *error) {
  const char *format, *spec, *rules, *sum, *agents, *seed;
  json_t *games, *shards;
  json_int_t shard_games;
  json_error_t problem;
  int version, shipped;
  sim_work *w = &m->work;
  if (json_unpack(root, "{s:s, s:i}", "format", &format, "version", &version) || strcmp(format, format_name) != 0)
    return tn_fail(error, TN_BAD_FILE, "it is not the manifest of a data set");
  if (version != SIM_DATA_VERSION)
    return tn_fail(error, TN_BAD_FILE, "its format has version %d, and this release reads %d; upgrade Simul", version,
                   SIM_DATA_VERSION);
  if (json_unpack_ex(root, &problem, 0, "{s:s, s:b, s:i, s:s, s:s, s:s, s:s, s:o, s:I, s:o}", "game", &spec, "shipped",
                     &shipped, "rules_version", &w->rules_version, "rules_file", &rules, "rules_xxh128", &sum, "agents",
                     &agents, "seed", &seed, "games", &games, "shard_games", &shard_games, "shards", &shards))
    return tn_fail(error, TN_BAD_FILE, "it is damaged: %s", problem.text);
  w->shipped = shipped;
  w->seed = strtoull(seed, NULL, 10);
  w->games = json_is_integer(games) ? json_integer_value(games) : SIM_UNKNOWN_GAMES;
  w->shard_games = shard_games;
  if (!COPY_TEXT(w->spec, spec) || !COPY_TEXT(w->rules_file, rules) || strchr(rules, '/') ||
      !COPY_TEXT(w->rules_checksum.text, sum) || !COPY_TEXT(w->agents, agents) || shard_games < 1 ||
      shard_games > INT32_MAX || !json_is_array(shards))
    return tn_fail(error, TN_BAD_FILE, "it is damaged: a value is out of range");
  m->shards = calloc(json_array_size(shards) + 1, sizeof *m->shards);
  if (!m->shards) return tn_fail(error, TN_NO_MEMORY, "out of memory for a manifest");
  for (int64_t after = 0; m->count < (int64_t)json_array_size(shards); after = sim_shard_end(&m->shards[m->count++]))
    if (!read_shard(json_array_get(shards, (size_t)m->count), after, &m->shards[m->count]))
      return tn_fail(error, TN_BAD_FILE, "it is damaged at its shard %" PRId64, m->count);
  return TN_OK;
}

tn_status sim_manifest_parse(const char *text, size_t size, sim_manifest *manifest, tn_error *error) {
  json_error_t problem;
  size_t mark = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
  json_t *root = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &problem);
  *manifest = (sim_manifest){};
  tn_status status = root ? read_json(root, manifest, error)
                          : tn_fail(error, TN_BAD_FILE, "it is not JSON: line %d: %s", problem.line, problem.text);
  json_decref(root);
  return status;
}

tn_status sim_manifest_read(const char *folder, sim_manifest *manifest, tn_error *error) {
  enum { LARGEST_MANIFEST = 256 << 20 };
  sim_path path = sim_path_of("%s/" SIM_MANIFEST, folder);
  tn_bytes text;
  *manifest = (sim_manifest){};
  if (access(path.text, F_OK) && (errno == ENOENT || errno == ENOTDIR))
    return tn_fail(error, TN_BAD_FILE, "'%.800s' is not a data set: there is no " SIM_MANIFEST " in it", folder);
  TN_TRY(sim_file_read(path.text, LARGEST_MANIFEST, &text, error));
  tn_status status = sim_manifest_parse(text.data, text.size, manifest, error);
  free(text.data);
  return sim_blame_file(status, path.text, error);
}

tn_status sim_manifest_admit(const char *folder, const sim_manifest *manifest, const sim_game *game, tn_error *error) {
  const sim_game_info *info = &game->facts.info;
  if (!sim_same_rules(info->spec, manifest->work.spec))
    return tn_fail(error, TN_BAD_FILE, "'%.300s' holds games of %.300s, not of %.300s", folder, manifest->work.spec,
                   info->spec);
  if (info->version == manifest->work.rules_version) return TN_OK;
  return tn_fail(error, TN_BAD_FILE, "'%.800s' was made under version %d of %s's rules, and these are version %d",
                 folder, manifest->work.rules_version, info->name, info->version);
}
