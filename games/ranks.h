/* Boards of pieces as FEN and SFEN write them: ranks from the top, joined by '/', with a digit for empty squares. */
#ifndef GAMES_RANKS_H
#define GAMES_RANKS_H

#include "engine/game/text.h"

#include <simul/game.h>

enum { SIM_MOST_RANKS = 9 };

typedef struct sim_ranks {
  int rows, columns;
  char piece[SIM_MOST_RANKS][SIM_MOST_RANKS][3]; /* a letter, perhaps after a '+'; empty for none */
} sim_ranks;

/* Fills a board whose size is set. Which letters are pieces is for the caller to check. */
tn_status sim_ranks_parse(sim_ranks *board, sim_text text, tn_error *error);
void sim_ranks_print(const sim_ranks *board, FILE *file);
/* The labels have a character for each column from the left, and for each row from the top. */
void sim_ranks_draw(const sim_ranks *board, const char *column_labels, const char *row_labels, FILE *file);

#endif
