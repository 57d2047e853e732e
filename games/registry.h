/* The shipped games. A new one is a rules file, a declaration here and a row in registry.c. */
#ifndef GAMES_REGISTRY_H
#define GAMES_REGISTRY_H

#include <simul/games.h>

extern const sim_rules sim_tic_tac_toe, sim_gomoku, sim_connect_four, sim_othello, sim_hex, sim_go;
extern const sim_rules sim_breakthrough, sim_checkers, sim_kalah, sim_kuhn_poker, sim_leduc_holdem;
extern const sim_rules sim_shogi, sim_animal_shogi;
extern const sim_rules sim_backgammon, sim_2048, sim_pig;

extern const sim_rules sim_chess, sim_gardner_chess;

/* The specs whose kernels are compiled at build time, in turn, and NULL after the last. */
const char *sim_prebuilt_spec(int index);
/* As sim_game_open(), with the kernels given, so that the generator of those kernels can use it too. */
sim_game *sim_resolve(const char *spec, const tn_prebuilt *const *prebuilt, tn_error *error);

#endif
