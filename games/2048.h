/* What the rules of 2048 share with its notation. A board has a plane for each binary digit of the tiles' exponents,
 * the lowest first. An empty cell's exponent is 0. */
#ifndef GAMES_2048_H
#define GAMES_2048_H

#include <simul/rules.h>

enum { BOARD };
enum { SIDE = 4, CELLS = SIDE * SIDE, DIGITS = 5, LARGEST_EXPONENT = 17 };

/* Its number, or 0 for an empty cell. */
unsigned sim_2048_tile(const sim_fields *position, int cell);
extern const sim_notation sim_2048_notation;

#endif
