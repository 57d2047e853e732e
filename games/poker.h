/* What the rules of the pokers share with their notation. Player 0 opens each round, which is perhaps a check, some
 * raises, and the call or fold that closes it. So these few fields hold the whole history of a hand. */
#ifndef GAMES_POKER_H
#define GAMES_POKER_H

#include <simul/rules.h>

enum {
  HANDS,   /* u8[2]: each player's rank */
  CHECKED, /* bool[rounds]: whether the round opened with a check */
  RAISES,  /* u8[rounds] */
  RESULT,  /* u8: the reason that the hand ended, or 0 */
  BOARD,   /* u8: the public card's rank, or NO_CARD; only where there are two rounds */
};
enum { FOLDED = 1, SHOWDOWN };
enum { RANKS = 3, NO_CARD = RANKS };

/* The actions of Kuhn poker, and those of Leduc hold'em. */
enum { BET, PASS };
enum { CALL, RAISE, FOLD };

extern const sim_notation sim_poker_notation;

#endif
