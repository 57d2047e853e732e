/* Reads files into scripts, has those performed a thousand at a time, and keeps the games that result. */
#include "engine/folder/folder.h"
#include "games/formats/formats.h"

#include <fcntl.h>
#include <omp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_CUES = 1 << 20, SHARD_GAMES = 1 << 16, SNIFFED_BYTES = 4096 };

/* ---- Files ---- */

static tn_status map_file(const char *path, sim_reading *reading, tn_error *error) {
  struct stat facts;
  *reading = (sim_reading){path, "", .line = 1};
  reading->end = reading->at;
  if (stat(path, &facts)) return sim_file_failure("read", path, error);
  if (!S_ISREG(facts.st_mode))
    return tn_fail(error, TN_BAD_FILE, "'%.800s' is not a plain file; name the files themselves", path);
  if (!facts.st_size) return TN_OK;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  void *bytes = descriptor < 0 ? MAP_FAILED : mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  tn_status status = bytes == MAP_FAILED ? sim_file_failure("read", path, error) : TN_OK;
  if (descriptor >= 0) close(descriptor);
  if (!status) *reading = (sim_reading){path, bytes, (char *)bytes + facts.st_size, 1};
  return status;
}

static size_t bytes_left(sim_reading reading) { return (size_t)(reading.end - reading.at); }

static void unmap_file(sim_reading reading) {
  if (bytes_left(reading)) munmap((void *)reading.at, bytes_left(reading));
}

const sim_format *sim_format_of(sim_reading r) {
  const char *ending = strrchr(r.file, '.');
  if (ending && !strcasecmp(ending, ".pgn")) return &sim_pgn;
  if (ending && !strcasecmp(ending, ".sgf")) return &sim_sgf;
  if (!sim_skip_blanks(&r)) return &sim_move_list;
  const char *line = r.at;
  while (r.at < r.end && !sim_is_line_end(*r.at) && *r.at != '"') r.at++;
  return *line == '(' ? &sim_sgf : *line == '[' && r.at < r.end && *r.at == '"' ? &sim_pgn : &sim_move_list;
}

static sim_game *game_of_folder(const char *path, tn_error *error) {
  sim_manifest manifest;
  tn_status status = sim_manifest_read(path, &manifest, error);
  free(manifest.shards);
  if (status) return NULL;
  const sim_work *work = &manifest.work;
  size_t length = strcspn(work->spec, ":");
  /* A spec could name a rules file, and so is never simply opened. */
  for (int i = 0; work->shipped && sim_shipped_rules(i) && !strstr(work->spec, ".c"); i++)
    if (sim_text_is((sim_text){work->spec, (int)length}, sim_shipped_rules(i)->name))
      return sim_game_open(work->spec, error);
  tn_describe(error, TN_INVALID, "'%.300s' holds a user's game, %.300s; name it too, as with --game%s%.255s", path,
              work->spec, *work->rules_file ? ". Its rules are copied in the folder, as rules/" : "", work->rules_file);
  return NULL;
}

sim_game *sim_game_of_records(const char *path, tn_error *error) {
  struct stat facts;
  sim_reading reading;
  if (stat(path, &facts) || S_ISDIR(facts.st_mode)) return game_of_folder(path, error);
  if (map_file(path, &reading, error)) return NULL;
  const sim_format *format = sim_format_of(reading);
  sim_name spec = format == &sim_sgf   ? sim_sgf_game(reading)
                  : format == &sim_pgn ? sim_pgn_game(reading)
                                       : (sim_name){""};
  unmap_file(reading);
  if (*spec.text) return sim_game_open(spec.text, error);
  tn_describe(error, TN_INVALID, "'%.800s' does not say which game it holds; name that too, as with --game", path);
  return NULL;
}

/* ---- Importing ---- */

typedef struct importer {
  const sim_import_options *options;
  sim_performer *performer;
  sim_scripts scripts;
  sim_records *records;
  sim_writer *writer; /* or NULL */
  int64_t first;      /* the number of the records' first game */
  uint64_t bytes, bytes_done, steps;
} importer;

static tn_status write_shard(importer *m, tn_error *error) {
  const sim_manifest *found = sim_writer_found(m->writer);
  int64_t first = m->first;
  bool there = !sim_records_games(m->records);
  m->first += sim_records_games(m->records);
  for (int64_t i = 0; i < found->count; i++) there |= found->shards[i].first == first;
  if (!there) TN_TRY(sim_writer_put(m->writer, first, m->records, error));
  sim_records_clear(m->records);
  return TN_OK;
}

static tn_status keep(importer *m, sim_script *script, tn_error *error) {
  const sim_import_options *options = m->options;
  if (*script->why && !options->skipped)
    return tn_fail(error, TN_BAD_FILE, "%.700s:%lld: %s", script->file, (long long)script->line, script->why);
  if (*script->why) return options->skipped(options->context, script->file, script->line, script->why), TN_OK;
  script->draft.number = (uint64_t)(m->first + sim_records_games(m->records));
  m->steps += (uint64_t)script->draft.steps;
  TN_TRY(sim_draft_finish(&script->draft, script->reason, script->judging, m->records, error));
  return m->writer && sim_records_games(m->records) == SHARD_GAMES ? write_shard(m, error) : TN_OK;
}

static tn_status flush(importer *m, uint64_t bytes_done, tn_error *error) {
  if (m->scripts.failure.status) return tn_fail(error, m->scripts.failure.status, "%s", m->scripts.failure.message);
  TN_TRY(sim_perform(m->performer, &m->scripts, error));
  for (int64_t i = 0; i < m->scripts.count; i++) TN_TRY(keep(m, &m->scripts.all[i], error));
  sim_scripts_clear(&m->scripts);
  return sim_report(m->options->progress, bytes_done, m->bytes, m->steps, NULL) ? tn_fail(error, TN_STOPPED, "stopped")
                                                                                : TN_OK;
}

static void refuse_file(importer *m, const char *file, const char *why, const sim_format *format) {
  sim_script *script = sim_script_begin(&m->scripts, file, 1);
  if (script && format)
    sim_script_refuse(script, 1, "it is %s, which holds %s, not %s", format->name, format->games,
                      m->scripts.game->facts.info.name);
  else if (script) sim_script_refuse(script, 1, "%s", why);
}

static tn_status read_text(importer *m, sim_reading r, tn_error *error) {
  const sim_format *format = sim_format_of(r);
  uint64_t games = 0;
  m->bytes_done += bytes_left(r);
  bool is_text = !memchr(r.at, 0, SIM_LEAST(bytes_left(r), SNIFFED_BYTES)), has_text = sim_skip_blanks(&r);
  for (; is_text && format->suits(m->scripts.game) && format->read(&r, &m->scripts); games++)
    if (m->scripts.count == SIM_PERFORMED_AT_ONCE || m->scripts.cue_count > MOST_CUES)
      TN_TRY(flush(m, m->bytes_done - bytes_left(r), error));
  if (!is_text) refuse_file(m, r.file, "it is compressed, or saved as UTF-16; unpack it, or save it as UTF-8", NULL);
  else if (!format->suits(m->scripts.game)) refuse_file(m, r.file, NULL, format);
  else if (!has_text) refuse_file(m, r.file, "it is empty", NULL);
  else if (!games && format == &sim_sgf) refuse_file(m, r.file, "it holds no game, which starts with \"(;\"", NULL);
  return m->scripts.count == SIM_PERFORMED_AT_ONCE ? flush(m, m->bytes_done, error) : TN_OK;
}

/* Also shows that every file can be read, before anything is written. */
static tn_status measure(importer *m, tn_digest *digest, tn_error *error) {
  for (int i = 0; i < m->options->file_count; i++) {
    sim_reading reading;
    TN_TRY(map_file(m->options->files[i], &reading, error));
    if (digest) *digest = tn_digest_add(*digest, reading.at, bytes_left(reading));
    m->bytes += bytes_left(reading);
    unmap_file(reading);
  }
  return TN_OK;
}

/* Reads `text` if there is one, and then the files. */
static tn_status import(importer *m, const sim_reading *text, tn_error *error) {
  m->scripts.game = m->records->game;
  m->performer = sim_performer_create(&m->options->machine, error);
  tn_status status = !m->performer ? error->status : text ? read_text(m, *text, error) : TN_OK;
  for (int i = 0; !status && i < m->options->file_count; i++) {
    sim_reading reading;
    status = map_file(m->options->files[i], &reading, error);
    if (!status) status = read_text(m, reading, error);
    unmap_file(reading);
  }
  if (!status) status = flush(m, m->bytes, error);
  sim_scripts_free(&m->scripts);
  sim_performer_free(m->performer);
  return status;
}

tn_status sim_import_text(sim_records *records, sim_reading reading, const sim_import_options *options,
                          tn_error *error) {
  return import(&(importer){options, .records = records}, &reading, error);
}

tn_status sim_records_import(sim_records *records, const sim_import_options *options, tn_error *error) {
  importer m = {options, .records = records};
  sim_records before = *records;
  TN_TRY(measure(&m, NULL, error));
  tn_status status = import(&m, NULL, error ? error : &(tn_error){});
  if (status) memcpy(records->count, before.count, sizeof before.count);
  return status;
}

tn_status sim_dataset_import(const sim_game *game, const char *path, const sim_import_options *options,
                             sim_summary *summary, tn_error *error) {
  if (!error) return sim_dataset_import(game, path, options, summary, &(tn_error){});
  importer m = {options};
  tn_digest digest = {};
  double start = omp_get_wtime();
  *summary = (sim_summary){};
  TN_TRY(measure(&m, &digest, error));
  sim_path source = sim_path_of("importing files with the checksum %s", sim_checksum_text(digest).text);
  m.writer = sim_writer_open(
      game,
      &(sim_claim){path, source.text, 0, SIM_UNKNOWN_GAMES, SHARD_GAMES, 0, INT64_MAX - 1, options->machine.threads},
      error);
  if (!m.writer) return error->status;
  m.records = sim_records_create(game, error);
  tn_status status = m.records ? import(&m, NULL, error) : TN_NO_MEMORY;
  if (!status) status = write_shard(&m, error);
  sim_records_free(m.records);
  status = sim_writer_close(m.writer, status, m.first, summary, error);
  summary->seconds = omp_get_wtime() - start;
  return status;
}
