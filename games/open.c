/* Opens games with the kernels that the build compiled for them. */
#include "engine/game/game.h"
#include "games/registry.h"

/* Written by the build, and ends with NULL. */
extern const tn_prebuilt *const sim_prebuilt_tables[];

sim_game *sim_game_open(const char *spec, tn_error *error) { return sim_resolve(spec, sim_prebuilt_tables, error); }

sim_game *sim_game_import(const void *bytes, size_t size, tn_error *error) {
  return sim_game_read(bytes, size, sim_prebuilt_tables, error);
}
