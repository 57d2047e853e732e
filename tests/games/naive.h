/* The games again, written cell by cell with no thought for speed, and a way to hold the engine to them. */
#ifndef TESTS_GAMES_NAIVE_H
#define TESTS_GAMES_NAIVE_H

#include "tests/support/table.h"

enum { MOST_CELLS = 19 * 19, EMPTY = '.', OUTSIDE = 0 };

typedef struct board {
  char cell[MOST_CELLS]; /* 'x', 'o' or EMPTY */
} board;

typedef struct naive {
  /* The variant. */
  int rows, columns, line;
  bool swap, repeat_loses;
  float komi;

  board now, *earlier; /* the board before each ply */
  int mover, ply, passes;
  const char *ending; /* NULL while the game goes on */
  float rewards[2], score[2];
  int long_repeats; /* the moves seen that would repeat a position, other than by a simple ko */
} naive;

typedef struct naive_rules {
  bool (*allows)(naive *game, int action);
  void (*play)(naive *game, int action); /* for `mover`; the caller then passes the turn and counts the ply */
  void (*start)(naive *game);            /* may be NULL */
} naive_rules;

extern const naive_rules naive_gomoku, naive_connect_four, naive_othello, naive_hex, naive_go;

static inline char mark_of(int player) { return player ? 'o' : 'x'; }
char mark_at(const naive *game, const board *b, int row, int column);
/* Ends the game. A positive `lead` is a win for player 0, and a negative one for player 1. */
void naive_end(naive *game, const char *reason, float lead);

/* Plays random games in both, comparing every mask, board, score and result. Every other game is set again from its own
 * position part of the way through, which forgets its history. Returns the sum of `long_repeats`. */
int compare_with_naive(const char *spec, const naive_rules *rules, naive variant, int games);

#endif
