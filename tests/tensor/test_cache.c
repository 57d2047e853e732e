/* Compiling on first use. Each test has a cache of its own, and a compiler that leaves a mark each time that it runs.
 */
#include "tests/tensor/running.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/simul cache test XXXXXX";

static text inside(const char *name) {
  text path;
  snprintf(path.letters, sizeof path.letters, "%s/%s", folder, name);
  return path;
}

static void write_text(const char *path, const char *mode, const char *contents) {
  FILE *file = fopen(path, mode);
  cr_assert(file && fputs(contents, file) >= 0 && !fclose(file));
}

static void prepare(void) {
  cr_assert(mkdtemp(folder));
  write_text(inside("compiler").letters, "w", "#!/bin/sh\necho >> \"$XDG_CACHE_HOME/marks\"\nexec cc \"$@\"\n");
  chmod(inside("compiler").letters, 0700);
  setenv("XDG_CACHE_HOME", folder, true);
  setenv("SIMUL_CC", inside("compiler").letters, true);
}

static void clean_up(void) {
  glob_t found;
  glob(inside("simul/*").letters, 0, NULL, &found);
  glob(inside("*").letters, GLOB_APPEND, NULL, &found);
  for (size_t i = 0; i < found.gl_pathc; i++) remove(found.gl_pathv[i]);
  globfree(&found);
  remove(folder);
}

TestSuite(cache, .init = prepare, .fini = clean_up);

static tn_status triple(void) {
  int32_t given = 14, found = 0;
  tn_graph *graph = tn_graph_create();
  tn_output(1, TN_ROWS, tn_mul(tn_input(graph, 0, TN_ROWS, TN_I32, TN_SCALAR), 3));
  tn_status status = try_graph("cpu", graph, 1, (tn_argument[]){{&given}, {&found}});
  tn_graph_free(graph);
  cr_assert(status || found == 42);
  return status;
}

static off_t compilations_after_a_run(void) {
  struct stat marks;
  assert_ok(triple());
  cr_assert(!stat(inside("marks").letters, &marks));
  return marks.st_size;
}

Test(cache, a_kernel_compiles_once_into_a_private_folder) {
  cr_assert_eq(compilations_after_a_run(), 1);
  cr_assert_eq(compilations_after_a_run(), 1);
  struct stat facts;
  cr_assert(!stat(inside("simul").letters, &facts) && (facts.st_mode & 0777) == 0700);
}

Test(cache, a_damaged_entry_is_compiled_again_and_replaced) {
  glob_t entries;
  assert_ok(triple());
  cr_assert(!glob(inside("simul/*").letters, 0, NULL, &entries) && entries.gl_pathc == 1);
  write_text(entries.gl_pathv[0], "r+", "not a library");
  cr_assert_eq(compilations_after_a_run(), 2);
  cr_assert(!truncate(entries.gl_pathv[0], 100));
  cr_assert_eq(compilations_after_a_run(), 3);
  cr_assert_eq(compilations_after_a_run(), 3);
  globfree(&entries);
}

Test(cache, a_folder_that_others_can_write_to_is_not_trusted) {
  assert_ok(triple());
  cr_assert(!chmod(inside("simul").letters, 0777));
  cr_assert_eq(compilations_after_a_run(), 2);
}

Test(cache, a_cache_that_cannot_be_made_costs_only_time) {
  write_text(inside("simul").letters, "w", "a file where the folder should be");
  cr_assert_eq(compilations_after_a_run(), 1);
  cr_assert_eq(compilations_after_a_run(), 2);
}

Test(cache, a_missing_or_failing_compiler_is_named) {
  write_text(inside("compiler").letters, "w", "#!/bin/sh\necho out of ink >&2\nexit 1\n");
  assert_refused(triple(), TN_UNAVAILABLE, "out of ink");
  setenv("SIMUL_CC", "no-such-compiler", true);
  assert_refused(triple(), TN_UNAVAILABLE, "install GCC");
}

Test(cache, shipped_games_need_no_compiler) {
  sim_summary summary;
  setenv("SIMUL_CC", "no-such-compiler", true);
  sim_game *game = open_game("go_9x9:komi=6,layout=hwc");
  tn_status status = sim_run(game, &(sim_run_options){.games = 10}, &summary, &last_error);
  sim_game_free(game);
  cr_assert_eq(status, HAS_PREBUILT_KERNELS ? TN_OK : TN_UNAVAILABLE, "%s", last_error.message);
}
