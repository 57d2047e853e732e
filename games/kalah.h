/* What the rules of kalah share with its notation. */
#ifndef GAMES_KALAH_H
#define GAMES_KALAH_H

#include <simul/rules.h>

enum { PITS, SEEDS };
enum { BOARD }; /* u16[2, pits + 1]: each side's pits in the order of sowing and then its store, the mover's first */

extern const sim_notation sim_kalah_notation;

#endif
