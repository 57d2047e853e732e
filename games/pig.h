/* What the rules of pig share with its notation. */
#ifndef GAMES_PIG_H
#define GAMES_PIG_H

#include <simul/rules.h>

enum { PLAYERS, TARGET };
enum { SCORES, TURN_TOTAL };

extern const sim_notation sim_pig_notation;

#endif
