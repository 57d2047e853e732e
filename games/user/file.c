/* Compiles a rules file, loads it, and opens the game that it defines. */
#include "games/user/file.h"

#include "engine/game/game.h"
#include "games/user/interface.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Rules run once, to build graphs, so optimising them would only delay the start. Nobody sees a warning, so one that
 * means a crash is an error. */
static const char flags[] = "-std=gnu23 -O0 -ffp-contract=off -Werror=return-type";

static tn_status load(const char *path, void **module, tn_error *error) {
  struct stat facts;
  if (stat(path, &facts) || access(path, R_OK))
    return tn_fail(error, TN_UNAVAILABLE, "cannot read the rules file '%s': %s", path, strerror(errno));
  if (!S_ISREG(facts.st_mode)) return tn_fail(error, TN_UNAVAILABLE, "'%s' is not a file of rules", path);
  char *links = sim_write_links();
  if (!links) return tn_fail(error, TN_NO_MEMORY, "out of memory while opening %s", path);
  tn_status status = tn_load_file(&(tn_file_build){path, flags, sim_headers, links}, module, error);
  free(links);
  if (!status) sim_fill_links(*module);
  return status;
}

static bool refuses_options(const sim_rules *rules, const char *options) {
  sim_choices choices;
  sim_setup setup = {};
  if (!rules->name || !rules->declare) return false;
  return sim_read_options(rules, options, &choices, NULL) ||
         rules->declare(&setup, choices.integers, choices.max_plies);
}

/* A mistake in the rules is the file's fault and not the caller's, so its message always names the file. */
static sim_game *create(const char *path, void *module, const char *options, tn_error *error) {
  const sim_rules *rules = dlsym(module, "sim_user_rules");
  tn_error cause = {TN_INVALID, "it defines no game; end it with `const sim_rules sim_user_rules = {...};`"};
  sim_game *game = rules ? sim_game_create(rules, options, NULL, &cause) : NULL;
  if (game) game->module = module;
  else if (cause.status != TN_INVALID || (rules && refuses_options(rules, options)))
    tn_describe(error, cause.status, "%s", cause.message);
  else if (strstr(cause.message, path)) tn_describe(error, TN_UNAVAILABLE, "%s", cause.message);
  else tn_describe(error, TN_UNAVAILABLE, "%s: %s", path, cause.message);
  return game;
}

sim_game *sim_open_file(sim_text path, const char *options, tn_error *error) {
  char *name = strndup(path.start, (size_t)path.length);
  void *module = NULL;
  if (!name) tn_describe(error, TN_NO_MEMORY, "out of memory while opening a rules file");
  sim_game *game = name && !load(name, &module, error) ? create(name, module, options, error) : NULL;
  if (game) sim_game_note_source(game, name, NULL);
  if (module && !game) dlclose(module);
  free(name);
  return game;
}
