/* What shogi and animal shogi share: a board, pieces in hand, moves and drops, and their notation.
 *
 * Everything is seen from the side of the player to move, whose half of any pair comes first. The board is kept twice,
 * because turning it would cost more than moving on both: a position and an observation lay it out as a diagram does,
 * while actions number it file by file from the right. */
#ifndef GAMES_SHOGI_FAMILY_H
#define GAMES_SHOGI_FAMILY_H

#include <simul/board.h>

/* A kind of piece is a number. Those that can be held come first, then the king, then the promoted forms. */
typedef struct sim_shogi_set {
  int files, ranks;
  int digits, kinds;    /* a kind has this many binary digits, and the last is set by promotion */
  const char *letters;  /* up to the king's */
  const char *in_hand;  /* the order in which SFEN lists them */
  uint8_t supply[7];    /* how many there are of each kind that can be held */
  const char *standard; /* the starting position */
} sim_shogi_set;

static inline int sim_shogi_promotion(const sim_shogi_set *set) { return (1 << set->digits) / 2; }
static inline int sim_shogi_king(const sim_shogi_set *set) { return sim_shogi_promotion(set) - 1; }

/* The fields and flaws that both games begin with. */
enum {
  SIM_SHOGI_OWNERS,  /* bool[2, ranks, files] */
  SIM_SHOGI_KINDS,   /* bool[digits, ranks, files], the lowest digit first */
  SIM_SHOGI_HANDS,   /* u8: how many of each kind the mover holds, and then the opponent */
  SIM_SHOGI_BY_FILE, /* the owners and kinds again, as bool[2 + digits, files, ranks] */
  SIM_SHOGI_KEY,     /* of this position, to tell it from the others of its game */
  SIM_SHOGI_KEYS,
  SIM_SHOGI_FIELDS
};
enum { SIM_SHOGI_OVERLAP = 1, SIM_SHOGI_NO_PIECE, SIM_SHOGI_SURPLUS, SIM_SHOGI_FLAWS };

/* Adds those to a setup that has its default max_plies, with the players and the symmetry. */
void sim_shogi_declare(sim_setup *setup, const sim_shogi_set *set, int max_plies);

/* ---- Boards (shogi_family.c) ---- */

/* A step as the mover sees it. */
typedef struct sim_shogi_step {
  int forward, left;
} sim_shogi_step;

typedef struct sim_shogi_board {
  tn_value planes; /* the owners, then the kinds */
  tn_value mine, theirs, empty;
  bool by_file;
} sim_shogi_board;

sim_shogi_board sim_shogi_by_file(const sim_state *state);
sim_shogi_board sim_shogi_diagram(const sim_state *state);
/* The diagram, from the side of an i32 player. */
sim_shogi_board sim_shogi_seen_by(const sim_state *state, tn_value player);
/* As the opponent sees it. */
sim_shogi_board sim_shogi_turned(sim_shogi_board board);
/* With the mover's piece of an i32 kind on `square`, whatever was there. */
sim_shogi_board sim_shogi_placed(sim_shogi_board board, tn_value square, tn_value kind);
/* Those of `pieces` whose kind has its bit set in `kinds`. */
tn_value sim_shogi_among(sim_shogi_board board, tn_value pieces, unsigned kinds);
/* A step over the axes of this board, or with a `sign` of -1 the opposite step. */
tn_offset sim_shogi_offset(sim_shogi_board board, sim_shogi_step step, int sign);
/* The furthest `count` ranks of a board by file. */
tn_value sim_shogi_far_ranks(sim_shogi_board board, int count);
/* Each of a row of bools, as a whole plane of a diagram. */
tn_value sim_shogi_planes(const sim_shogi_set *set, tn_value flags);

/* ---- Play ---- */

/* Squares are numbered by file. All but the flags are i32. */
typedef struct sim_shogi_move {
  tn_value from, to, promotes;
  tn_value drops, dropped; /* whether it is a drop, which ignores `from`, and of which kind */
} sim_shogi_move;

void sim_shogi_start(sim_state *state, const sim_shogi_set *set);
/* Gives one of the flaws above, or 0. */
tn_value sim_shogi_settle(sim_state *state, const sim_shogi_set *set);
/* Makes a move, and ends the turn. */
void sim_shogi_play(sim_state *state, const sim_shogi_set *set, sim_shogi_move move);
/* The earlier times that this position, at `ply`, has stood. */
sim_repeats sim_shogi_repeats(const sim_state *state, tn_value ply);
/* The action that has this plane, and the mirror image of this square. */
int sim_shogi_mirror(const sim_shogi_set *set, int plane, int square);

/* ---- Notation (shogi_notation.c) ---- */

/* The kind of piece on a square of Black's diagram, or on one that is numbered by file; -1 if it is empty. */
int sim_shogi_kind_in(const sim_shogi_set *set, const sim_fields *position, int square);
int sim_shogi_kind_on(const sim_shogi_set *set, const sim_fields *position, int square);
void sim_shogi_name_move(const sim_shogi_set *set, const sim_fields *position, int from, int to, bool promotes,
                         char name[SIM_NAME_BYTES]);
void sim_shogi_name_drop(const sim_shogi_set *set, const sim_fields *position, int kind, int to,
                         char name[SIM_NAME_BYTES]);
tn_status sim_shogi_parse(const sim_shogi_set *set, const sim_fields *position, const char *text, tn_error *error);
void sim_shogi_print(const sim_shogi_set *set, const sim_fields *position, FILE *file);
void sim_shogi_draw(const sim_shogi_set *set, const sim_fields *position, FILE *file);
/* pictures/shogi.c */
void sim_shogi_picture(const sim_shogi_set *set, const sim_fields *position, struct sim_picture *picture);

#endif
