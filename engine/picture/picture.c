/* Chooses a game's picture, and makes one of its diagram or its fields where there is no better. */
#include "engine/picture/picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_ROW = 32, PAPER = 0xf3eddf, EMPTY = 0xdfd6c0 };
constexpr float LETTER = 0.6f;
constexpr float GAP = 0.6f;

static void draw_diagram(const sim_game *game, const void *position, sim_picture *p) {
  char *text = NULL;
  size_t size = 0;
  FILE *file = open_memstream(&text, &size);
  if (file) sim_position_draw(game, position, file), fclose(file);
  int lines = 0, widest = 1;
  for (size_t at = 0, length; at < size; at += length + 1, lines++)
    if ((int)(length = strcspn(text + at, "\n")) > widest) widest = (int)length;
  sim_picture_backdrop(p, LETTER * (float)widest + 1, (float)lines + 1, PAPER);
  sim_picture_pieces(p);
  for (size_t at = 0, row = 0, column = 0; at < size; at++, column++) {
    if (text[at] == '\n') row++, column = SIZE_MAX;
    else if (text[at] != ' ')
      sim_picture_text(p, 0.5f + LETTER * ((float)column + 0.5f), 1 + (float)row, 0.8f, SIM_INK, "%c", text[at]);
  }
  free(text);
}

static double cell_of(tn_type type, const char *cells, int64_t index) {
  const void *at = cells + index * tn_type_bytes(type);
  switch (type) {
  case TN_I8: return *(const int8_t *)at;
  case TN_U16: return *(const uint16_t *)at;
  case TN_I16: return *(const int16_t *)at;
  case TN_U32: return *(const uint32_t *)at;
  case TN_I32: return *(const int32_t *)at;
  case TN_U64: return (double)*(const uint64_t *)at;
  case TN_I64: return (double)*(const int64_t *)at;
  case TN_F32: return *(const float *)at;
  default: return *(const uint8_t *)at;
  }
}

/* The last two axes are a plane, and planes go side by side. Without a position this only measures. */
static void draw_field(const sim_position_field *field, const char *position, sim_picture *p, sim_mark *used) {
  tn_shape shape = field->shape;
  int columns = shape.rank ? shape.extent[shape.rank - 1] : 1, rows = shape.rank > 1 ? shape.extent[shape.rank - 2] : 1;
  int64_t cells = tn_cells(shape);
  if (columns > LONGEST_ROW) columns = LONGEST_ROW, rows = (int)((cells + LONGEST_ROW - 1) / LONGEST_ROW);
  int abreast = LONGEST_ROW / columns;
  float top = used->height + 0.8f;
  if (position)
    sim_picture_text(p, GAP + 0.14f * (float)strlen(field->name), top - 0.35f, 0.45f, SIM_DARK_WOOD, "%s", field->name);
  used->width = fmaxf(used->width, 0.28f * (float)strlen(field->name));
  for (int64_t i = 0; i < cells && i < SIM_MAX_MARKS; i++) {
    int64_t plane = i / (rows * columns), down = plane / abreast, row = i / columns % rows;
    float x = (float)(plane % abreast) * ((float)columns + GAP) + (float)(i % columns) + 1;
    float y = top + (float)down * ((float)rows + GAP) + (float)row + 1;
    used->width = fmaxf(used->width, x);
    used->height = fmaxf(used->height, y);
    if (!position) continue;
    double value = cell_of(field->type, position + field->offset, i);
    bool set = field->type == TN_BOOL && value != 0;
    sim_picture_add(p, (sim_mark){GAP + x - 0.5f, y - 0.5f, 0.9f, 0.9f, set ? SIM_BLUE : EMPTY, .rounding = 0.15f});
    if (field->type != TN_BOOL)
      sim_picture_text(p, GAP + x - 0.5f, y - 0.5f, fabs(value) < 100 && value == floor(value) ? 0.5f : 0.25f, SIM_INK,
                       "%.4g", value);
  }
}

static void draw_fields(const sim_game_info *info, const void *position, sim_picture *p) {
  sim_mark used = {};
  for (int i = 0; i < info->field_count; i++) draw_field(&info->fields[i], NULL, p, &used);
  sim_picture_backdrop(p, used.width + 2 * GAP, used.height + GAP, PAPER);
  sim_picture_pieces(p);
  used = (sim_mark){};
  for (int i = 0; i < info->field_count; i++) draw_field(&info->fields[i], position, p, &used);
}

void sim_position_picture(const sim_game *game, const void *position, sim_picture *picture) {
  sim_fields fields = sim_fields_of(&game->facts, position);
  picture->mark_count = picture->backdrop_count = picture->spot_count = 0;
  picture->width = picture->height = 1;
  if (game->notation.picture) game->notation.picture(&fields, picture);
  else if (game->notation.draw) draw_diagram(game, position, picture);
  else if (game->facts.setup.grid.style) sim_grid_picture(&fields, picture);
  else draw_fields(&game->facts.info, position, picture);
}
