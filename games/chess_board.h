/* The board that the rules of chess work on, and what their three files share.
 *
 * It is a copy of the position that is turned to the mover, with files as its rows. A step is thus
 * {files to the right, ranks forward}, and the cells lie in the order of the actions. */
#ifndef GAMES_CHESS_BOARD_H
#define GAMES_CHESS_BOARD_H

#include "games/chess.h"

#include <simul/board.h>

enum { FULL_SIZE = 8, FULL_PLIES = 512, GARDNER_SIZE = 5, GARDNER_PLIES = 256 };
enum { QUIET_LIMIT = 100, KEYS_KEPT = 128, MOST_PLANES = 73 };

/* The derived fields. */
enum {
  BOARD = POSITION_FIELDS, /* the planes below */
  KEY,                     /* of this position, to tell it from the others of its game */
  KEYS,
  REPEATS,  /* how often this position has stood before */
  REPEATED, /* for this position and the last few, whether it has stood twice */
  EARLIER,
};
enum { OVERLAP = 1, KING_COUNT, PAWN_ON_EDGE, KING_EXPOSED, NO_CASTLE, NO_PASSER };

/* A queen is in both DIAGONAL and STRAIGHT. The last two are the rooks that may castle, and the pawn that may be taken
 * en passant with those that may take it. */
enum { PAWNS, KNIGHTS, DIAGONAL, STRAIGHT, KINGS, MINE, THEIRS, UNMOVED, PASSING, PLANES };

typedef struct board {
  tn_value at[PLANES], empty, king; /* the mover's king */
  int size;
} board;

enum { ALONG_FILE, ALONG_RANK, RISING, FALLING };
static const tn_offset lines[LINES] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}}, ahead = {0, 1}, rightward = {1, 0};
static const tn_offset pawn_steps[] = {{0, 1}, {1, 1}, {-1, 1}};
static const sim_directions leaps = {LEAPS, {{-2, -1}, {-2, 1}, {-1, -2}, {-1, 2}, {2, -1}, {2, 1}, {1, -2}, {1, 2}}};

/* The plane of actions that go this far along a line; a negative distance is the other way. */
static inline int plane_of(int size, int line, int distance) {
  return UNDERPROMOTIONS + (2 * line + 1) * (size - 1) + distance - (distance > 0);
}

/* A plane's move. */
static inline tn_offset sim_chess_step(int size, int plane) {
  if (plane < UNDERPROMOTIONS) return pawn_steps[plane % 3];
  int line = (plane - UNDERPROMOTIONS) / (2 * size - 2), distance = plane - plane_of(size, line, 1);
  if (line >= LINES) return leaps.steps[plane - sim_chess_planes(size) + LEAPS];
  return sim_times(distance + (distance >= 0), lines[line]);
}

static inline int sim_chess_distance(int size, int plane) {
  return sim_chess_step(size, plane).rows * size + sim_chess_step(size, plane).columns;
}

/* Works out the rest of a board from `at`. */
static inline board complete(board b) {
  b.empty = tn_not(tn_or(b.at[MINE], b.at[THEIRS]));
  b.king = tn_and(b.at[KINGS], b.at[MINE]);
  b.size = tn_shape_of(b.empty).extent[0];
  for (int i = UNMOVED; i < PLANES && b.size != FULL_SIZE; i++) b.at[i] = tn_zeros_like(b.empty);
  return b;
}

static inline board board_of(const sim_state *s) {
  board b;
  for (int i = 0; i < PLANES; i++) b.at[i] = tn_chip(s->field[BOARD], 0, i);
  return complete(b);
}

/* As the opponent sees it. */
static inline board turned(board b) {
  board other;
  for (int i = 0; i < PLANES; i++) other.at[i] = tn_flip(b.at[i == MINE ? THEIRS : i == THEIRS ? MINE : i], 1);
  return complete(other);
}

static inline tn_value on_rank(board b, int rank) { return sim_column(b.king.graph, tn_shape_of(b.king), rank); }
/* The squares from which a step leads to one of `squares`. */
static inline tn_value before(tn_value squares, tn_offset step) { return tn_shift(squares, sim_times(-1, step)); }
static inline void add(tn_value *plane, tn_value pieces, tn_value squares) {
  *plane = tn_or(*plane, tn_and(pieces, squares));
}

/* ---- The rules of play (chess.c) ---- */

tn_value sim_chess_in_check(board b);
/* Given the opponent's pawn that has just made a double step: that pawn and its lawful takers, if there are any. */
tn_value sim_chess_passing(board b, tn_value passer);

/* ---- Positions (chess_position.c) ---- */

/* Keeps a board, and shows it in the fields of the position. */
void sim_chess_keep(sim_state *s, board b);
void sim_chess_start(sim_state *s);
tn_value sim_chess_settle(sim_state *s);

/* ---- Actions and observations (chess_encoding.c) ---- */

/* The number of the square that a plane's move leads to. */
tn_value sim_chess_destination(int size, tn_value square, tn_value plane);
int sim_gardner_mirror(const int *option, int turn, int action);
/* Adds a ply to the history that is observed: after the move has changed the keys, and before it changes PIECES. */
void sim_chess_record(sim_state *s);
tn_value sim_chess_observe(const sim_state *s, tn_value player);
tn_value sim_chess_levels(const sim_state *s, tn_value player);

#endif
