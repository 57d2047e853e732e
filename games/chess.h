/* What the rules of chess and Gardner chess share with their notation. */
#ifndef GAMES_CHESS_H
#define GAMES_CHESS_H

#include <simul/rules.h>

enum { PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, KINDS };

/* The fields of a position. Gardner chess lacks the last two. */
enum {
  PIECES,      /* bool[colour, kind, row, column], as White sees the board */
  QUIET_PLIES, /* since a capture or a pawn's move */
  MOVE_NUMBER,
  CASTLING,   /* bool[4], in the order KQkq */
  EN_PASSANT, /* 1 + the file where that capture is legal, or 0 */
  POSITION_FIELDS,
};

/* An action is square * planes + plane. Squares go up each file in turn, and ranks count from the mover's side.
 * The planes are nine underpromotions, then the distances along four lines, and then eight knight's moves. */
enum { UNDERPROMOTIONS = 9, LINES = 4, LEAPS = 8 };
static inline int sim_chess_planes(int size) { return UNDERPROMOTIONS + LINES * 2 * (size - 1) + LEAPS; }
/* What a pawn becomes by a plane's move. */
int sim_chess_promotion(int plane);

extern const sim_notation sim_chess_notation;

#endif
