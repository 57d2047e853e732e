/* What the rules of backgammon share with its notation.
 *
 * The track is seen from the mover's side: place 0 is the mover's bar, places 1 to 24 are the mover's points 24 to 1,
 * and place 25 is the opponent's bar. The mover's checkers count as positive, and the opponent's as negative. */
#ifndef GAMES_BACKGAMMON_H
#define GAMES_BACKGAMMON_H

#include <simul/rules.h>

enum {
  TRACK,
  DICE, /* those still to be played, the largest first, and then zeros */
  OFF,  /* the checkers borne off by the mover and by the opponent */
};
enum { BAR = 0, POINTS = 24, THEIR_BAR, PLACES, CHECKERS = 15, FACES = 6, MOST_DICE = 4 };

/* An action is FACES * (place + 1) + die - 1, so that the first FACES actions, from no place, are passes. */
void sim_backgammon_name_action(const int *option, int action, char name[SIM_NAME_BYTES]);
extern const sim_notation sim_backgammon_notation;

#endif
