/* What the rules of 2048 share with its notation. */
#ifndef GAMES_2048_H
#define GAMES_2048_H

#include <simul/rules.h>

enum { EXPONENTS }; /* of each tile, and 0 for an empty cell */
enum { SIDE = 4, LARGEST_EXPONENT = 17 };

extern const sim_notation sim_2048_notation;

#endif
