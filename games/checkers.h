/* What the rules of checkers share with its notation. Every board is turned so that the player to move advances up. */
#ifndef GAMES_CHECKERS_H
#define GAMES_CHECKERS_H

#include <simul/rules.h>

enum { SIDE = 8, CELLS = SIDE * SIDE, DIAGONALS = 4 };
enum {
  PIECES,  /* the mover's and the opponent's, men and kings alike */
  KINGS,   /* of both sides */
  JUMPING, /* the piece that has just captured and must go on, if there is one */
  QUIET,   /* the plies since a capture or a man's move */
  KEYS,    /* of the position before each of those plies */
};

/* An action is a diagonal and the cell that a piece leaves along it. */
extern const tn_offset sim_checkers_diagonals[DIAGONALS];
extern const sim_notation sim_checkers_notation;

#endif
