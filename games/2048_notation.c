/* A position of 2048 is its tiles' values, in rows from the top: "2,2,4,0/0,0,0,0/0,0,0,0/0,0,0,0". */
#include "games/2048.h"
#include "games/counting.h"
#include "games/pictures/pictures.h"

static tn_status parse_row(sim_text row, bool *digits, tn_error *error) {
  if (sim_count_parts(row, ',') != SIDE)
    return tn_fail(error, TN_INVALID, "the row '%.*s' needs %d cells, joined by commas, and has %d", SIM_SHOWN(row),
                   SIDE, sim_count_parts(row, ','));
  for (int column = 0; column < SIDE; column++) {
    sim_text cell = sim_text_next(&row, ",");
    int tile = sim_read_count(cell, 1 << LARGEST_EXPONENT);
    if (tile < 0 || tile == 1 || tile & (tile - 1))
      return tn_fail(error, TN_INVALID, "'%.*s' is not a tile; a cell holds 0, or a power of two from 2 to %d",
                     SIM_SHOWN(cell), 1 << LARGEST_EXPONENT);
    int exponent = 0;
    while (tile /= 2) exponent++;
    for (int i = 0; i < DIGITS; i++) digits[i * CELLS + column] = exponent >> i & 1;
  }
  return TN_OK;
}

static tn_status parse(const sim_fields *position, const char *text, tn_error *error) {
  sim_text rest = sim_text_of(text);
  if (sim_count_parts(rest, '/') != SIDE)
    return tn_fail(error, TN_INVALID, "the position needs %d rows, joined by /, and has %d", SIDE,
                   sim_count_parts(rest, '/'));
  for (int row = 0; row < SIDE; row++)
    TN_TRY(parse_row(sim_text_next(&rest, "/"), (bool *)position->field[BOARD] + row * SIDE, error));
  return TN_OK;
}

unsigned sim_2048_tile(const sim_fields *position, int cell) {
  int exponent = 0;
  for (int i = 0; i < DIGITS; i++) exponent |= (((const uint8_t *)position->field[BOARD])[i * CELLS + cell] != 0) << i;
  return exponent ? 1U << exponent : 0;
}

static void print(const sim_fields *position, FILE *file) {
  for (int cell = 0; cell < CELLS; cell++)
    fprintf(file, "%s%u", cell % SIDE ? "," : cell ? "/" : "", sim_2048_tile(position, cell));
}

static void draw(const sim_fields *position, FILE *file) {
  for (int cell = 0; cell < CELLS; cell++) {
    if (sim_2048_tile(position, cell)) fprintf(file, " %6u", sim_2048_tile(position, cell));
    else fprintf(file, " %6s", ".");
    if (cell % SIDE == SIDE - 1) fputc('\n', file);
  }
}

const sim_notation sim_2048_notation = {.parse = parse, .print = print, .draw = draw, .picture = sim_2048_picture};
