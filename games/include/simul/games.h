/* The shipped games, by name. This is the header that most programs include. */
#ifndef SIMUL_GAMES_H
#define SIMUL_GAMES_H

#include <simul/check.h>
#include <simul/engine.h>
#include <simul/rules.h>

/* Opens a name with options, such as "go:size=9,komi=7", or a rules file, such as "./my_game.c:size=5". That file is
 * compiled and run in this process. Whatever is wrong with it gives TN_UNAVAILABLE; wrong options give TN_INVALID. */
sim_game *sim_game_open(const char *spec, tn_error *error);
/* Reads what sim_game_export() wrote. Like a program, those bytes must come from a source that you trust. */
sim_game *sim_game_import(const void *bytes, size_t size, tn_error *error);

/* The rules of each shipped game in turn, and NULL after the last. */
const sim_rules *sim_shipped_rules(int index);

#endif
