/* A game from a user's own rules file. */
#ifndef GAMES_USER_FILE_H
#define GAMES_USER_FILE_H

#include "engine/game/text.h"

#include <simul/game.h>

sim_game *sim_open_file(sim_text path, const char *options, tn_error *error);

#endif
