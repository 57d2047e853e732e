/* A position as a picture: a list of marks, which the viewer draws and which becomes SVG. See docs/viewer.md.
 * Lengths are in the picture's own unit, which is about one cell of the board. The origin is at the top left. */
#ifndef SIMUL_PICTURE_H
#define SIMUL_PICTURE_H

#include <simul/rules.h>

enum { SIM_MAX_MARKS = 4096, SIM_MAX_SPOTS = 1024, SIM_MARK_TEXT = 32, SIM_EVERYBODY = -1 };

/* A colour is 0xTTRRGGBB, where TT is its transparency. Zero is no colour at all. */
enum {
  SIM_INK = 0x1f2126,
  SIM_IVORY = 0xf7f3ea,
  SIM_WOOD = 0xe3b871,
  SIM_DARK_WOOD = 0x5b4227,
  SIM_FELT = 0x27734f,
  SIM_RED = 0xd5453c,
  SIM_BLUE = 0x2f6bc4
};

/* A piece of art, or else text, or else a box. */
typedef struct sim_mark {
  float x, y; /* of its centre */
  float width, height;
  uint32_t fill, stroke;
  const char *art; /* an id in assets/art.svg */
  float rounding;  /* of a box's corners */
  bool turned;     /* art, by half a turn */
  char text[SIM_MARK_TEXT];
} sim_mark;

/* A move is clicked on the spots that its name starts with: "e2" and then "e4" for e2e4. */
typedef struct sim_spot {
  float x, y, width, height;
  char name[SIM_NAME_BYTES];
} sim_spot;

typedef struct sim_picture {
  /* What is asked for */
  int viewer;       /* the player who looks, or SIM_EVERYBODY for one who may see all */
  bool pieces_only; /* no backdrop and no spots */

  float width, height;
  int mark_count, backdrop_count, spot_count; /* the marks start with those of the backdrop */
  sim_mark marks[SIM_MAX_MARKS];
  sim_spot spots[SIM_MAX_SPOTS];
} sim_picture;

/* Fills all but the first two members. A game without a picture of its own gets one of its grid, diagram or fields. */
void sim_position_picture(const sim_game *game, const void *position, sim_picture *picture);
/* `title` may be NULL. */
void sim_picture_svg(const sim_picture *picture, const char *title, FILE *file);
/* Some marks alone, without text, as an SVG image of the box that `frame` covers. */
void sim_marks_svg(const sim_mark *marks, int count, const sim_mark *frame, FILE *file);

/* ---- For sim_notation.picture. Whatever does not fit is left out. ---- */

/* Sets the size, and returns whether the backdrop and the spots are wanted. The backdrop is what every position shares,
 * and any labels. It is all that is added until sim_picture_pieces(). */
bool sim_picture_backdrop(sim_picture *picture, float width, float height, uint32_t colour);
void sim_picture_pieces(sim_picture *picture);

void sim_picture_add(sim_picture *picture, sim_mark mark);
[[gnu::format(printf, 6, 7)]]
void sim_picture_text(sim_picture *picture, float x, float y, float height, uint32_t colour, const char *format, ...);
[[gnu::format(printf, 6, 7)]]
void sim_picture_spot(sim_picture *picture, float x, float y, float width, float height, const char *format, ...);

/* Cell (row, column) of these boards has its centre at (column + 1, row + 1). */
typedef struct sim_board_look {
  enum { SIM_ON_LINES, SIM_IN_CELLS, SIM_CHEQUERED } cells;
  uint32_t ground, lines, labels; /* a chequered board's dark squares have the colour of the lines */
} sim_board_look;

/* The backdrop of a board, with the coordinates and spots of a style of sim_grid, if one is given. */
void sim_picture_board(sim_picture *picture, int rows, int columns, int style, sim_board_look look);
/* A whole picture of a game with a sim_grid. Each player's stones are like one of two marks. */
void sim_picture_grid(sim_picture *picture, const sim_fields *position, sim_board_look look, const sim_mark *stones);

#endif
