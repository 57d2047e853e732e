/* Pictures of boards: on lines, in cells, of hexagons, and of columns that discs drop into. */
#include "engine/picture/picture.h"

constexpr float LINE = 0.04f;
constexpr float HEXAGON_RISE = 0.8660254f;
constexpr float HEXAGON = 1.1547f;

static sim_name cell_name(int rows, int columns, int style, int cell) {
  sim_name name = {};
  sim_grid_name_of(style, rows, columns, cell, name.text);
  return name;
}

static void label(sim_picture *p, float x, float y, float size, uint32_t colour, sim_name name, bool letter) {
  sim_picture_text(p, x, y, size, colour, letter ? "%.1s" : "%s", name.text + !letter);
}

static void draw_lines(sim_picture *p, int rows, int columns, sim_board_look look) {
  int fences = look.cells == SIM_IN_CELLS;
  float across = (float)(columns - 1 + fences) + LINE, down = (float)(rows - 1 + fences) + LINE,
        first = fences ? 0.5f : 1;
  for (int row = 0; row < rows + fences; row++)
    sim_picture_add(p, (sim_mark){p->width / 2, first + (float)row, across, LINE, look.lines});
  for (int column = 0; column < columns + fences; column++)
    sim_picture_add(p, (sim_mark){first + (float)column, p->height / 2, LINE, down, look.lines});
  if (fences || rows != columns || rows < 9 || rows % 2 == 0) return;
  float edge = rows < 13 ? 3 : 4, stars[] = {edge, p->height / 2, p->height - edge};
  for (int i = 0; i < 9; i++)
    if (rows > 15 || i % 2 == 0)
      sim_picture_add(p, (sim_mark){stars[i % 3], stars[i / 3], 0.22f, 0.22f, look.lines, .rounding = 0.11f});
}

void sim_picture_board(sim_picture *p, int rows, int columns, int style, sim_board_look look) {
  bool chequered = look.cells == SIM_CHEQUERED;
  if (!sim_picture_backdrop(p, (float)columns + 1, (float)rows + 1, chequered ? SIM_DARK_WOOD : look.ground)) return;
  if (chequered) sim_picture_add(p, (sim_mark){p->width / 2, p->height / 2, (float)columns, (float)rows, look.ground});
  else draw_lines(p, rows, columns, look);
  float size = (float)(rows > columns ? rows : columns) / 110 + 0.15f;
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++) {
      float x = (float)column + 1, y = (float)row + 1;
      if (chequered && (rows - row + column) % 2) sim_picture_add(p, (sim_mark){x, y, 1, 1, look.lines});
      if (!style) continue;
      sim_name name = cell_name(rows, columns, style, row * columns + column);
      sim_picture_spot(p, x, y, 1, 1, "%s", name.text);
      if (!column) label(p, 0.27f, y, size, look.labels, name, false);
      if (row == rows - 1) label(p, x, y + 0.74f, size, look.labels, name, true);
    }
}

/* Cell (row, column) is at (column + origin.x + row * slant, origin.y + row * rise). */
static void draw_stones(sim_picture *p, const sim_fields *position, const sim_mark *stones, sim_mark origin,
                        float slant, float rise) {
  const int *extent = position->setup->fields[0].shape.extent;
  const bool *cell = position->field[0];
  sim_picture_pieces(p);
  for (int side = 0; side < 2; side++) {
    sim_mark stone = stones[side != (*position->to_play != 0)];
    for (int row = 0; row < extent[1]; row++)
      for (int column = 0; column < extent[2]; column++) {
        if (!*cell++) continue;
        stone.x = origin.x + (float)column + (float)row * slant;
        stone.y = origin.y + (float)row * rise;
        sim_picture_add(p, stone);
      }
  }
}

void sim_picture_grid(sim_picture *p, const sim_fields *position, sim_board_look look, const sim_mark *stones) {
  static const sim_mark usual[] = {{0, 0, 1, 1, SIM_INK, SIM_INK, "stone"}, {0, 0, 1, 1, SIM_IVORY, 0x8d8777, "stone"}};
  const int *extent = position->setup->fields[0].shape.extent;
  sim_picture_board(p, extent[1], extent[2], position->setup->grid.style, look);
  draw_stones(p, position, stones ? stones : usual, (sim_mark){1, 1}, 0, 1);
}

/* A ring of cells round the board shows whose sides they are. */
static void draw_hexagons(sim_picture *p, const sim_fields *position, int rows, int columns) {
  static const sim_mark stones[] = {{0, 0, 0.84f, 0.84f, SIM_RED, 0x9c2a24, "stone"},
                                    {0, 0, 0.84f, 0.84f, SIM_BLUE, 0x1f4a8c, "stone"}};
  const sim_mark origin = {1.9f, 1.8f};
  if (sim_picture_backdrop(p, (float)columns + (float)rows / 2 + 2.3f, (float)(rows - 1) * HEXAGON_RISE + 3.6f,
                           0x343a46))
    for (int row = -1; row <= rows; row++)
      for (int column = -1; column <= columns; column++) {
        bool end = row < 0 || row == rows, side = column < 0 || column == columns;
        float x = origin.x + (float)column + (float)row / 2, y = origin.y + (float)row * HEXAGON_RISE;
        if (end && side) continue;
        sim_picture_add(p, (sim_mark){x, y, HEXAGON, HEXAGON,
                                      end    ? SIM_RED
                                      : side ? SIM_BLUE
                                             : 0xefe6d2,
                                      end    ? SIM_RED
                                      : side ? SIM_BLUE
                                             : 0xa89d86,
                                      "hexagon"});
        sim_name name = cell_name(rows, columns, SIM_HEXAGONS, (end ? 0 : row) * columns + (side ? 0 : column));
        if (row < 0 || column < 0) label(p, x, y, 0.42f, SIM_IVORY, name, end);
        if (!end && !side) sim_picture_spot(p, x, y, 1, HEXAGON_RISE, "%s", name.text);
      }
  draw_stones(p, position, stones, origin, 0.5f, HEXAGON_RISE);
}

static void draw_columns(sim_picture *p, const sim_fields *position, int rows, int columns) {
  static const sim_mark discs[] = {{0, 0, 0.86f, 0.86f, 0xe5483d, 0xb02f28, "disc"},
                                   {0, 0, 0.86f, 0.86f, 0xf7c843, 0xc99a1c, "disc"}};
  const sim_mark origin = {0.7f, 0.7f};
  if (sim_picture_backdrop(p, (float)columns + 0.4f, (float)rows + 0.7f, SIM_BLUE))
    for (int column = 0; column < columns; column++) {
      float x = origin.x + (float)column;
      for (int row = 0; row < rows; row++)
        sim_picture_add(p, (sim_mark){x, origin.y + (float)row, 0.8f, 0.8f, 0x173a70, .rounding = 0.4f});
      sim_picture_text(p, x, (float)rows + 0.41f, 0.28f, 0xcfe0fa, "%d", column + 1);
      sim_picture_spot(p, x, (float)rows / 2 + 0.2f, 1, (float)rows, "%d", column + 1);
    }
  draw_stones(p, position, discs, origin, 0, 1);
}

void sim_grid_picture(const sim_fields *position, sim_picture *p) {
  const int *extent = position->setup->fields[0].shape.extent;
  int style = position->setup->grid.style;
  if (style == SIM_HEXAGONS) draw_hexagons(p, position, extent[1], extent[2]);
  else if (style == SIM_COLUMNS) draw_columns(p, position, extent[1], extent[2]);
  else
    sim_picture_grid(
        p, position,
        (sim_board_look){style == SIM_GO_LINES ? SIM_ON_LINES : SIM_IN_CELLS, SIM_WOOD, SIM_DARK_WOOD, SIM_DARK_WOOD},
        NULL);
}
