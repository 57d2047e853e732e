/* A game as bytes, for another process of the same release: its facts, its actions and its graphs. */
#include "engine/game/game.h"
#include "engine/game/seal.h"

#include <stdlib.h>

/* The contents follow the engine's own structures, so the version is the release. */
static const sim_seal seal = {"simul game", SIM_RELEASE};

static tn_status write_game(const void *context, FILE *file, tn_error *error) {
  const sim_game *game = context;
  fwrite(&game->facts, sizeof game->facts, 1, file);
  fwrite(game->actions, sizeof *game->actions, (size_t)game->facts.info.actions, file);
  for (int i = 0; i < SIM_FUNCTIONS; i++) TN_TRY(tn_graph_write(game->functions[i], file, error));
  return TN_OK;
}

void *sim_game_export(const sim_game *game, size_t *size, tn_error *error) {
  return sim_seal_bytes(seal, write_game, game, size, error);
}

static bool read_game(sim_game *game, FILE *file, tn_error *error) {
  if (fread(&game->facts, sizeof game->facts, 1, file) != 1) return false;
  size_t actions = (size_t)game->facts.info.actions;
  game->actions = actions <= SIM_MAX_ACTIONS ? calloc(actions, sizeof *game->actions) : NULL;
  bool whole = game->actions && fread(game->actions, sizeof *game->actions, actions, file) == actions;
  for (int i = 0; whole && i < SIM_FUNCTIONS; i++) whole = (game->functions[i] = tn_graph_read(file, error));
  return whole;
}

sim_game *sim_game_read(const void *bytes, size_t size, const tn_prebuilt *const *prebuilt, tn_error *error) {
  if (sim_unseal(seal, &bytes, &size, error)) return NULL;
  sim_game *game = calloc(1, sizeof *game);
  FILE *file = fmemopen((void *)bytes, size, "rb");
  tn_error cause = {TN_NO_MEMORY, "out of memory while importing a game"};
  bool whole = game && file && read_game(game, file, &cause);
  if (file) fclose(file);
  if (whole) {
    game->prebuilt = prebuilt;
    return game;
  }
  if (error) *error = cause;
  sim_game_free(game);
  return NULL;
}
