/* Adds shards to a folder, beside any other writers.
 *
 * Bytes of the file .lock are locked: the first for the manifest, and one after it for each game. The system lifts a
 * lock when its holder dies. A shard is published before the manifest lists it, and counts only once it is listed. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for locks that belong to a descriptor */
#include "engine/folder/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REPLAYED_GAMES = 256, LARGEST_RULES = 16 << 20 };
#define LOCK ".lock"

struct sim_writer {
  const sim_game *game;
  sim_claim claim;
  int lock;
  sim_manifest found;
  tn_bytes rules;
  /* The shard that is being written */
  pthread_t thread;
  bool busy;
  sim_shard shard;
  tn_bytes bytes;
  tn_error failure;
};

static bool lock(const sim_writer *w, int command, short type, int64_t first, int64_t count) {
  struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = first, .l_len = count};
  return !fcntl(w->lock, command, &range);
}

static tn_status with_manifest(sim_writer *w, tn_status (*work)(sim_writer *, sim_manifest *, const void *, tn_error *),
                               const void *argument, tn_error *error) {
  sim_manifest manifest = {};
  if (!lock(w, F_OFD_SETLKW, F_WRLCK, 0, 1)) return sim_file_failure("lock", w->claim.path, error);
  tn_status status = work(w, &manifest, argument, error);
  lock(w, F_OFD_SETLK, F_UNLCK, 0, 1);
  free(manifest.shards);
  return status;
}

static sim_path inside(const sim_writer *w, const char *name) { return sim_path_of("%s/%s", w->claim.path, name); }
static bool overlaps(const sim_writer *w, int64_t first, int64_t end) {
  return first < w->claim.end && end > w->claim.first;
}

/* ---- Opening ---- */

static tn_status make_folders(const char *path, tn_error *error) {
  sim_path part = sim_path_of("%s", path);
  for (char *slash = part.text; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = 0;
    mkdir(part.text, 0777);
  }
  return mkdir(path, 0777) && errno != EEXIST ? sim_file_failure("create", path, error) : TN_OK;
}

/* Nothing is added to a stranger's folder, not even the lock. Another writer may be starting there just now. */
static tn_status check_folder(const sim_writer *w, tn_error *error) {
  DIR *folder = opendir(w->claim.path);
  if (!folder) return sim_file_failure("write into", w->claim.path, error);
  bool empty = true;
  for (const struct dirent *entry; (entry = readdir(folder));)
    empty &= *entry->d_name == '.' || !strcmp(entry->d_name, SIM_MANIFEST SIM_PARTIAL) ||
             !strcmp(entry->d_name, "lost+found");
  closedir(folder);
  if (empty || !access(inside(w, SIM_MANIFEST).text, F_OK)) return TN_OK;
  return tn_fail(error, TN_BAD_FILE, "'%.800s' holds files, but no data set; choose a new or empty folder",
                 w->claim.path);
}

static tn_status describe_work(sim_writer *w, sim_work *work, tn_error *error) {
  const sim_facts *facts = &w->game->facts;
  *work = (sim_work){.rules_version = facts->info.version,
                     facts->shipped,
                     .seed = w->claim.seed,
                     w->claim.games,
                     w->claim.shard_games};
  memcpy(work->spec, facts->info.spec, sizeof work->spec);
  if ((size_t)snprintf(work->agents, sizeof work->agents, "%s", w->claim.agents) >= sizeof work->agents)
    return tn_fail(error, TN_INVALID, "the agents' names take over %zu bytes", sizeof work->agents);
  if (!*facts->source) return TN_OK;
  TN_TRY(sim_file_read(facts->source, LARGEST_RULES, &w->rules, error));
  snprintf(work->rules_file, sizeof work->rules_file, "%s", strrchr(facts->source, '/') + 1);
  work->rules_checksum = sim_checksum_text(tn_digest_of(w->rules.data, w->rules.size));
  return TN_OK;
}

static tn_status check_work(const sim_writer *w, const sim_manifest *found, const sim_work *own, tn_error *error) {
  const sim_work *old = &found->work;
  TN_TRY(sim_manifest_admit(w->claim.path, found, w->game, error));
  sim_path difference = {""};
  if (strcmp(old->agents, own->agents) != 0) difference = sim_path_of("it is by %s, not %s", old->agents, own->agents);
  else if (old->seed != own->seed)
    difference = sim_path_of("its seed is %" PRIu64 ", not %" PRIu64, old->seed, own->seed);
  else if (own->games != SIM_UNKNOWN_GAMES && old->games != own->games)
    difference = sim_path_of("it is for %" PRId64 " games, not %" PRId64, old->games, own->games);
  else if (strcmp(old->rules_checksum.text, own->rules_checksum.text) != 0)
    difference = sim_path_of("its rules file, which it keeps in its folder rules, is another");
  if (!*difference.text) return TN_OK;
  return tn_fail(error, TN_BAD_FILE, "'%.300s' holds other work: %.600s; choose another folder", w->claim.path,
                 difference.text);
}

static tn_status keep_rules(const sim_writer *w, const sim_work *work, tn_error *error) {
  sim_path path = sim_path_of("%s/rules/%s", w->claim.path, work->rules_file);
  if (!w->rules.data || !access(path.text, F_OK)) return TN_OK;
  TN_TRY(make_folders(inside(w, "rules").text, error));
  return sim_file_publish(path.text, w->rules.data, w->rules.size, error);
}

static tn_status join(sim_writer *w, sim_manifest *m, const void *own, tn_error *error) {
  if (access(inside(w, SIM_MANIFEST).text, F_OK))
    TN_TRY(sim_manifest_write(w->claim.path, &(sim_manifest){*(const sim_work *)own}, w->game, error));
  TN_TRY(sim_manifest_read(w->claim.path, m, error));
  TN_TRY(check_work(w, m, own, error));
  return keep_rules(w, &m->work, error);
}

static bool is_listed(const sim_manifest *m, int64_t first, int64_t end) {
  for (int64_t i = 0; i < m->count; i++)
    if (m->shards[i].first == first) return sim_shard_end(&m->shards[i]) == end;
  return false;
}

/* Forgets the shards in the range whose files were deleted, and deletes what a killed writer left there. */
static tn_status tidy(sim_writer *w, sim_manifest *m, const void *unused, tn_error *error) {
  TN_TRY(sim_manifest_read(w->claim.path, m, error));
  int64_t listed = m->count, first, end;
  m->count = 0;
  for (const sim_shard *shard = m->shards; shard < m->shards + listed; shard++) {
    sim_path path = sim_shard_path(w->claim.path, shard);
    if (w->claim.waits || !overlaps(w, shard->first, sim_shard_end(shard)) || !access(path.text, F_OK) ||
        errno != ENOENT)
      m->shards[m->count++] = *shard;
  }
  if (m->count < listed) TN_TRY(sim_manifest_write(w->claim.path, m, w->game, error));
  DIR *folder = opendir(w->claim.path);
  for (const struct dirent *entry; folder && (entry = readdir(folder));)
    if (sim_shard_range(entry->d_name, &first, &end) && overlaps(w, first, end) && !is_listed(m, first, end))
      unlink(inside(w, entry->d_name).text);
  if (folder) closedir(folder);
  w->found = *m;
  m->shards = NULL;
  return TN_OK;
}

/* A few games show whether the rules have changed without saying so. */
static tn_status check_shard(const sim_writer *w, const sim_shard *shard, bool replaying, tn_error *error) {
  sim_records *all = sim_shard_read(w->claim.path, shard, w->game, error);
  sim_records *some = all ? sim_records_create(w->game, error) : NULL;
  tn_status status = !some ? error->status
                           : sim_records_append(some, all, 0, SIM_LEAST(sim_records_games(all), REPLAYED_GAMES), error);
  if (!status && replaying)
    status = sim_blame_file(sim_records_verify(some, NULL, error), sim_shard_path(w->claim.path, shard).text, error);
  sim_records_free(all);
  sim_records_free(some);
  return status;
}

static tn_status open_writer(sim_writer *w, tn_error *error) {
  const sim_claim *claim = &w->claim;
  sim_work work;
  TN_TRY(describe_work(w, &work, error));
  TN_TRY(make_folders(claim->path, error));
  TN_TRY(check_folder(w, error));
  w->lock = open(inside(w, LOCK).text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (w->lock < 0) return sim_file_failure("write into", claim->path, error);
  TN_TRY(with_manifest(w, join, &work, error));
  if (claim->end > claim->first &&
      !lock(w, claim->waits ? F_OFD_SETLKW : F_OFD_SETLK, F_WRLCK, 1 + claim->first, claim->end - claim->first))
    return errno == EAGAIN || errno == EACCES
               ? tn_fail(error, TN_BAD_FILE, "another process is writing some of these games into '%.800s'",
                         claim->path)
               : sim_file_failure("lock", claim->path, error);
  TN_TRY(with_manifest(w, tidy, NULL, error));
  for (int64_t i = 0; !claim->waits && i < w->found.count; i++)
    if (!i || overlaps(w, w->found.shards[i].first, sim_shard_end(&w->found.shards[i])))
      TN_TRY(check_shard(w, &w->found.shards[i], !i, error));
  return TN_OK;
}

sim_writer *sim_writer_open(const sim_game *game, const sim_claim *claim, tn_error *error) {
  sim_writer *w = calloc(1, sizeof *w);
  tn_error cause = {TN_NO_MEMORY, "out of memory while opening a data set"};
  if (w) *w = (sim_writer){game, *claim, -1};
  if (w && !open_writer(w, &cause)) return w;
  if (w) sim_writer_close(w, cause.status, SIM_UNKNOWN_GAMES, NULL, NULL);
  if (error) *error = cause;
  return NULL;
}

const sim_manifest *sim_writer_found(const sim_writer *writer) { return &writer->found; }

/* ---- Writing ---- */

/* A manifest that was read has room for one more shard. */
static tn_status list_shard(sim_writer *w, sim_manifest *m, const void *shard, tn_error *error) {
  TN_TRY(sim_manifest_read(w->claim.path, m, error));
  int64_t place = m->count++;
  for (; place && m->shards[place - 1].first > w->shard.first; place--) m->shards[place] = m->shards[place - 1];
  m->shards[place] = *(const sim_shard *)shard;
  if (w->claim.waits) m->work.games = sim_shard_end(shard);
  return sim_manifest_write(w->claim.path, m, w->game, error);
}

static void *write_shard(void *context) {
  sim_writer *w = context;
  w->shard.bytes = (int64_t)w->bytes.size;
  w->shard.checksum = sim_checksum_text(tn_digest_of(w->bytes.data, w->bytes.size));
  if (!sim_file_publish(sim_shard_path(w->claim.path, &w->shard).text, w->bytes.data, w->bytes.size, &w->failure))
    with_manifest(w, list_shard, &w->shard, &w->failure);
  return NULL;
}

static tn_status wait_for_shard(sim_writer *w, tn_error *error) {
  if (w->busy) pthread_join(w->thread, NULL);
  w->busy = false;
  if (w->failure.status && error) *error = w->failure;
  return w->failure.status;
}

/* The background has little to compute, because it would stall the threads that play at each of their barriers. */
tn_status sim_writer_put(sim_writer *w, int64_t first, const sim_records *records, tn_error *error) {
  int threads = w->claim.threads ? w->claim.threads : omp_get_max_threads();
  sim_shard shard = sim_shard_describe(records, first, threads);
  tn_bytes next;
  TN_TRY(sim_shard_encode(records, first, threads, &next, error));
  tn_status status = wait_for_shard(w, error);
  free(w->bytes.data);
  w->bytes = next;
  if (status) return status;
  w->shard = shard;
  w->busy = !pthread_create(&w->thread, NULL, write_shard, w);
  return w->busy ? TN_OK : tn_fail(error, TN_NO_MEMORY, "cannot start a thread to write with");
}

typedef struct ending {
  int64_t games;
  sim_summary *summary;
} ending;

/* A shard from a run that was split otherwise may reach beyond the range. */
static tn_status add_part(const sim_writer *w, const sim_shard *shard, sim_summary *summary, tn_error *error) {
  int64_t first = SIM_MOST(shard->first, w->claim.first), count = SIM_LEAST(sim_shard_end(shard), w->claim.end) - first;
  if (count == (int64_t)shard->summary.games) sim_summary_add(summary, &shard->summary);
  if (count <= 0 || count == (int64_t)shard->summary.games) return TN_OK;
  sim_records *all = sim_shard_read(w->claim.path, shard, w->game, error);
  sim_records *part = all ? sim_records_create(w->game, error) : NULL;
  tn_status status = part ? sim_records_append(part, all, first - shard->first, count, error) : TN_BAD_FILE;
  if (!status) sim_records_summarize(part, summary);
  sim_records_free(all);
  sim_records_free(part);
  return status;
}

static tn_status conclude(sim_writer *w, sim_manifest *m, const void *argument, tn_error *error) {
  const ending *end = argument;
  TN_TRY(sim_manifest_read(w->claim.path, m, error));
  for (int64_t i = 0; end->summary && i < m->count; i++) TN_TRY(add_part(w, &m->shards[i], end->summary, error));
  if (end->games == SIM_UNKNOWN_GAMES) return TN_OK;
  m->work.games = end->games;
  return sim_manifest_write(w->claim.path, m, w->game, error);
}

tn_status sim_writer_close(sim_writer *w, tn_status status, int64_t games, sim_summary *summary, tn_error *error) {
  tn_status written = wait_for_shard(w, status ? NULL : error);
  if (!status) status = written ? written : with_manifest(w, conclude, &(ending){games, summary}, error);
  if (w->lock >= 0) close(w->lock);
  free(w->bytes.data);
  free(w->found.shards);
  free(w->rules.data);
  free(w);
  return status;
}
