/* Notation for stones on a grid. A position is its rows from the top, joined by '/', and then the side to move:
 * "x../.o./... x". Player 0 is x. */
#include "engine/game/game.h"
#include "engine/game/text.h"

#include <ctype.h>
#include <string.h>

static const char marks[] = "xo";

typedef struct grid {
  int style, rows, columns;
} grid;

static grid grid_of(const sim_setup *setup) {
  return (grid){setup->grid.style, setup->fields[0].shape.extent[1], setup->fields[0].shape.extent[2]};
}

static int row_number(grid g, int row) {
  return g.style == SIM_ROWS_UP || g.style == SIM_GO_LINES ? g.rows - row : row + 1;
}

/* Go leaves out the letter I. */
static char column_letter(grid g, int column) {
  return (char)(g.style == SIM_GO_LINES ? 'A' + column + (column >= 8) : 'a' + column);
}

void sim_grid_name_of(int style, int rows, int columns, int cell, char name[SIM_NAME_BYTES]) {
  grid g = {style, rows, columns};
  snprintf(name, SIM_NAME_BYTES, "%c%d", column_letter(g, cell % columns), row_number(g, cell / columns));
}

void sim_grid_name(const sim_setup *setup, int action, char name[SIM_NAME_BYTES]) {
  grid g = grid_of(setup);
  if (g.style == SIM_COLUMNS) snprintf(name, SIM_NAME_BYTES, "%d", action + 1);
  else if (action < g.rows * g.columns) sim_grid_name_of(g.style, g.rows, g.columns, action, name);
  else if (action == g.rows * g.columns) memcpy(name, setup->grid.last_action, SIM_NAME_BYTES - 1);
}

static tn_status parse_row(grid g, int row, sim_text text, int mover, bool *stones, tn_error *error) {
  for (int column = 0; column < text.length; column++) {
    const char *mark = strchr(marks, tolower((unsigned char)text.start[column]));
    if (!mark && text.start[column] != '.')
      return tn_fail(error, TN_INVALID, "row %d of the position, '%.*s', may hold only x, o and '.'", row + 1,
                     SIM_SHOWN(text));
    if (mark && column < g.columns) stones[((mark - marks != mover) * g.rows + row) * g.columns + column] = true;
  }
  if (text.length == g.columns) return TN_OK;
  return tn_fail(error, TN_INVALID, "row %d of the position, '%.*s', has %d cells, but this board has %d columns",
                 row + 1, SIM_SHOWN(text), text.length, g.columns);
}

tn_status sim_grid_parse(const sim_facts *facts, const char *text, void *position, tn_error *error) {
  grid g = grid_of(&facts->setup);
  sim_text rows = sim_text_of(text), whole = rows;
  int32_t mover = rows.length > 1 && isspace((unsigned char)rows.start[rows.length - 2])
                      ? tolower((unsigned char)rows.start[--rows.length])
                      : 0;
  if (mover != 'x' && mover != 'o')
    return tn_fail(error, TN_INVALID, "the position '%.*s' must end with a space and the side to move, x or o",
                   SIM_SHOWN(whole));
  mover = mover == 'o';
  memcpy((char *)position + sim_to_play_offset(facts), &mover, sizeof mover);
  int count = 1;
  for (int i = 0; i < rows.length; i++) count += rows.start[i] == '/';
  if (count != g.rows)
    return tn_fail(error, TN_INVALID, "the position has %d rows, joined by '/', but this board has %d", count, g.rows);
  for (int row = 0; row < g.rows; row++) TN_TRY(parse_row(g, row, sim_text_next(&rows, "/"), mover, position, error));
  return TN_OK;
}

static int mover_of(const sim_facts *facts, const void *position) {
  int32_t mover;
  memcpy(&mover, (const char *)position + sim_to_play_offset(facts), sizeof mover);
  return mover != 0;
}

static char mark_at(grid g, const unsigned char *stones, int mover, int row, int column) {
  int cell = row * g.columns + column;
  if (stones[cell]) return marks[mover];
  return (char)(stones[g.rows * g.columns + cell] ? marks[!mover] : '.');
}

void sim_grid_print(const sim_facts *facts, const void *position, FILE *file) {
  grid g = grid_of(&facts->setup);
  int mover = mover_of(facts, position);
  for (int row = 0; row < g.rows; row++) {
    for (int column = 0; column < g.columns; column++) fputc(mark_at(g, position, mover, row, column), file);
    fputc(row + 1 < g.rows ? '/' : ' ', file);
  }
  fputc(marks[mover], file);
}

void sim_grid_draw(const sim_facts *facts, const void *position, FILE *file) {
  grid g = grid_of(&facts->setup);
  bool numbered = g.style == SIM_COLUMNS;
  int width = numbered && g.columns > 9 ? 3 : 2;
  fputs(numbered ? "" : "  ", file);
  for (int column = 0; column < g.columns; column++) {
    if (numbered) fprintf(file, "%*d", width, column + 1);
    else fprintf(file, " %c", column_letter(g, column));
  }
  for (int row = 0; row < g.rows; row++) {
    fputc('\n', file);
    if (!numbered) fprintf(file, "%*d", g.style == SIM_HEXAGONS ? row + 2 : 2, row_number(g, row));
    for (int column = 0; column < g.columns; column++)
      fprintf(file, "%*c", width, mark_at(g, position, mover_of(facts, position), row, column));
  }
  fputc('\n', file);
}
