/* Opens games with the kernels that the build compiled for them. */
#include "engine/game/game.h"
#include "games/registry.h"

#include <string.h>

/* Written by the build, and ends with NULL. */
extern const tn_prebuilt *const sim_prebuilt_tables[];

sim_game *sim_game_open(const char *spec, tn_error *error) { return sim_resolve(spec, sim_prebuilt_tables, error); }

/* Notation is code, which bytes cannot carry, so only a shipped game gets it back. */
sim_game *sim_game_import(const void *bytes, size_t size, tn_error *error) {
  sim_game *game = sim_game_read(bytes, size, sim_prebuilt_tables, error);
  for (int i = 0; game && game->facts.shipped && sim_shipped_rules(i); i++)
    if (sim_shipped_rules(i)->notation && !strcmp(sim_shipped_rules(i)->name, game->facts.info.name))
      game->notation = *sim_shipped_rules(i)->notation;
  return game;
}
