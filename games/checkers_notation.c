/* Checkers as text. Squares are numbered 1 to 32 from the top left, where player 0 starts. A position is its rows from
 * the top with capitals for kings, the side to move, and then perhaps "jumping=15" or "quiet=12". */
#include "engine/game/text.h"
#include "games/checkers.h"
#include "games/pictures/pictures.h"

#include <string.h>

enum { SQUARES = CELLS / 2 };

static const char marks[] = "xoXO";

/* Takes a cell of the written board to the fields' board, or back again. */
static int turned(const sim_fields *position, int cell) { return *position->to_play ? cell : CELLS - 1 - cell; }

static int square_of(int cell) { return cell / 2 + 1; }
static int cell_of(int square) { return 2 * (square - 1) + ((square - 1) / (SIDE / 2) % 2 == 0); }
static bool is_dark(int cell) { return (cell + cell / SIDE) % 2; }

static bool holds(const sim_fields *position, int field, int cell) {
  return ((const uint8_t *)position->field[field])[cell];
}

static void name_move(const sim_fields *position, int action, char name[SIM_NAME_BYTES]) {
  tn_offset step = sim_checkers_diagonals[action / CELLS];
  int from = action % CELLS, stride = step.rows * SIDE + step.columns, next = from + stride;
  if (next < 0 || next >= CELLS) return;
  bool jump = holds(position, PIECES, CELLS + next);
  snprintf(name, SIM_NAME_BYTES, "%d%c%d", square_of(turned(position, from)), jump ? 'x' : '-',
           square_of(turned(position, jump ? next + stride : next)));
}

/* Many books write a jump with a hyphen too. */
static bool means(const sim_fields *position, int action, const char *typed) {
  char name[SIM_NAME_BYTES] = "";
  name_move(position, action, name);
  char *cross = strchr(name, 'x');
  if (cross) *cross = '-';
  return !strcmp(name, typed);
}

static tn_status parse_row(const sim_fields *position, int row, sim_text text, tn_error *error) {
  if (text.length != SIDE)
    return tn_fail(error, TN_INVALID, "row %d of the position, '%.*s', has %d cells, but this board has %d columns",
                   row + 1, SIM_SHOWN(text), text.length, SIDE);
  bool *pieces = position->field[PIECES], *kings = position->field[KINGS];
  for (int column = 0; column < SIDE; column++) {
    if (text.start[column] == '.') continue;
    const char *mark = strchr(marks, text.start[column]);
    if (!mark)
      return tn_fail(error, TN_INVALID,
                     "row %d of the position, '%.*s', may hold only x, o, the kings X and O, and '.'", row + 1,
                     SIM_SHOWN(text));
    int cell = turned(position, row * SIDE + column);
    pieces[((mark - marks) % 2 != *position->to_play) * CELLS + cell] = true;
    kings[cell] = mark - marks >= 2;
  }
  return TN_OK;
}

static tn_status parse_progress(const sim_fields *position, sim_text text, tn_error *error) {
  sim_text value = text, name = sim_text_next(&value, "=");
  double number;
  bool whole = sim_text_number(value, &number) && number >= 0 && number <= UINT8_MAX && number == (int)number;
  if (whole && sim_text_is(name, "quiet")) *(uint8_t *)position->field[QUIET] = (uint8_t)number;
  else if (whole && sim_text_is(name, "jumping") && number >= 1 && number <= SQUARES)
    ((bool *)position->field[JUMPING])[turned(position, cell_of((int)number))] = true;
  else
    return tn_fail(error, TN_INVALID,
                   "after the side to move may come jumping=SQUARE (1 to 32) or quiet=PLIES (0 to 255), not '%.*s'",
                   SIM_SHOWN(text));
  return TN_OK;
}

static tn_status parse(const sim_fields *position, const char *text, tn_error *error) {
  sim_text rest = sim_text_of(text), rows = sim_text_next(&rest, " \t"), mover = sim_text_next(&rest, " \t");
  if (!sim_text_is(mover, "x") && !sim_text_is(mover, "o"))
    return tn_fail(error, TN_INVALID, "the position's rows must be followed by a space and the side to move, x or o");
  *position->to_play = sim_text_is(mover, "o");
  int count = 1;
  for (int i = 0; i < rows.length; i++) count += rows.start[i] == '/';
  if (count != SIDE)
    return tn_fail(error, TN_INVALID, "the position has %d rows, joined by '/', but this board has %d", count, SIDE);
  for (int row = 0; row < SIDE; row++) TN_TRY(parse_row(position, row, sim_text_next(&rows, "/"), error));
  return rest.length ? parse_progress(position, rest, error) : TN_OK;
}

static char mark_at(const sim_fields *position, int written) {
  int cell = turned(position, written), theirs = holds(position, PIECES, CELLS + cell);
  if (!theirs && !holds(position, PIECES, cell)) return '.';
  return marks[2 * holds(position, KINGS, cell) + (theirs == !*position->to_play)];
}

static void print(const sim_fields *position, FILE *file) {
  for (int cell = 0; cell < CELLS; cell++)
    fprintf(file, "%s%c", cell && cell % SIDE == 0 ? "/" : "", mark_at(position, cell));
  fprintf(file, " %c", marks[*position->to_play != 0]);
  for (int cell = 0; cell < CELLS; cell++)
    if (holds(position, JUMPING, turned(position, cell))) fprintf(file, " jumping=%d", square_of(cell));
  int quiet = *(const uint8_t *)position->field[QUIET];
  if (quiet) fprintf(file, " quiet=%d", quiet);
}

/* The numbers of the squares stand beside the board. */
static void draw(const sim_fields *position, FILE *file) {
  for (int first = 0; first < CELLS; first += SIDE) {
    for (int cell = first; cell < first + SIDE; cell++)
      fprintf(file, " %c", is_dark(cell) ? mark_at(position, cell) : ' ');
    fputs(is_dark(first) ? "  " : "    ", file);
    for (int cell = first; cell < first + SIDE; cell += 2) fprintf(file, "%4d", square_of(cell));
    fputc('\n', file);
  }
}

const sim_notation sim_checkers_notation = {name_move, means, parse, print, draw, .picture = sim_checkers_picture};
