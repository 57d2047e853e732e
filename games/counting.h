/* Reading the counts in a position's text. */
#ifndef GAMES_COUNTING_H
#define GAMES_COUNTING_H

#include "engine/game/text.h"

/* The number that the text gives in decimal digits, if it is from 0 to `most`, and otherwise -1. */
int sim_read_count(sim_text text, int most);
/* One more than the times that `separator` occurs, so that an empty last part counts. */
int sim_count_parts(sim_text text, char separator);

#endif
