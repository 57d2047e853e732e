/* Fails each of the library's allocations in turn, in a job that uses every layer. Each must end in an error that says
 * so, or in the right result. It runs in the sanitized build, which shows that nothing leaks. */
#include <errno.h>
#include <simul/agents.h>
#include <simul/formats.h>
#include <stdlib.h>

static long countdown;
static bool fails(void) { return !--countdown && (errno = ENOMEM); }

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses, misc-use-internal-linkage): the linker's names
 */
#define WRAP(type, name, failure, parameters, arguments) \
  type __real_##name parameters;                         \
  type __wrap_##name parameters { return fails() ? failure : __real_##name arguments; }
WRAP(void *, malloc, NULL, (size_t bytes), (bytes))
WRAP(void *, calloc, NULL, (size_t count, size_t bytes), (count, bytes))
WRAP(void *, realloc, NULL, (void *old, size_t bytes), (old, bytes))
WRAP(int, posix_memalign, ENOMEM, (void **memory, size_t alignment, size_t bytes), (memory, alignment, bytes))
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses, misc-use-internal-linkage) */

typedef struct job {
  sim_game *game;
  sim_agent *agent;
  sim_records *records, *copy;
  sim_loader *loader;
  void *saved;
  uint64_t result;
} job;

static tn_status work(job *j, tn_error *error) {
  const sim_run_options options = {3, .machine.threads = 1};
  size_t size;
  sim_summary summary = {};
  int32_t actions[64];
  int64_t count;
  if (!(j->game = sim_game_open("tic_tac_toe", error)) ||
      !(j->agent = sim_agent_create(j->game, "mcts:simulations=4", NULL, error)) ||
      !(j->records = sim_records_create(j->game, error)))
    return error->status;
  TN_TRY(sim_records_play(j->records, &options, error));
  TN_TRY(sim_lineup_record(&(sim_lineup){(const sim_agent *[]){j->agent}, 1}, &options, j->records, error));
  if (!(j->saved = sim_records_save(j->records, &size, error)) ||
      !(j->copy = sim_records_load(j->game, j->saved, size, error)) ||
      !(j->loader = sim_loader_create(j->game, &(sim_loader_options){64, .machine = options.machine}, error)))
    return error->status;
  TN_TRY(sim_loader_add_records(j->loader, j->copy, error));
  TN_TRY(sim_loader_start(j->loader, 0, 0, 1, error));
  TN_TRY(sim_loader_next(j->loader, &(sim_minibatch){.action = actions}, &count, error));
  sim_records_summarize(j->copy, &summary);
  j->result = summary.checksum + (uint64_t)count + (uint64_t)*actions;
  return TN_OK;
}

int main(void) {
  uint64_t expected = 0;
  for (long failing = 0;; failing++) {
    job j = {};
    tn_error error = {};
    countdown = failing;
    tn_status status = work(&j, &error);
    bool all_given = countdown > 0;
    sim_loader_free(j.loader);
    sim_records_free(j.copy);
    free(j.saved);
    sim_records_free(j.records);
    sim_agent_free(j.agent);
    sim_game_free(j.game);
    if (!failing) expected = j.result;
    if (status ? !failing || status != TN_NO_MEMORY : j.result != expected || !expected)
      return printf("allocation %ld: status %d, '%s'\n", failing, status, error.message), 1;
    if (all_given) return printf("%ld allocations\n", failing - 1), failing < 2;
  }
}
