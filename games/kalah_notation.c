/* Kalah as text. A position is player 0's pits and store, player 1's, and the side to move:
 * "4,4,0,5,5,5:1/4,4,4,4,4,4:0 x". */
#include "engine/game/text.h"
#include "games/kalah.h"
#include "games/pictures/pictures.h"

static uint16_t *side_of(const sim_fields *position, int player) {
  uint16_t *board = position->field[BOARD];
  return player == *position->to_play ? board : board + position->option[PITS] + 1;
}

static bool parse_seeds(sim_text text, uint16_t *seeds) {
  double number;
  if (!sim_text_number(text, &number) || !(number >= 0 && number <= UINT16_MAX)) return false;
  *seeds = (uint16_t)number;
  return *seeds == number;
}

static tn_status parse_side(const sim_fields *position, int player, sim_text text, tn_error *error) {
  int count = position->option[PITS];
  uint16_t *side = side_of(position, player);
  sim_text store = text, pits = sim_text_next(&store, ":");
  bool valid = parse_seeds(store, &side[count]);
  for (int pit = 0; pit < count; pit++)
    valid &= parse_seeds(sim_text_next(&pits, pit + 1 < count ? "," : ""), &side[pit]);
  if (valid) return TN_OK;
  return tn_fail(error, TN_INVALID,
                 "player %d's side, '%.*s', must be the seeds in %d pits, joined by commas, and then ':' and the store",
                 player, SIM_SHOWN(text), count);
}

static tn_status parse(const sim_fields *position, const char *text, tn_error *error) {
  sim_text mover = sim_text_of(text), sides = sim_text_next(&mover, " \t");
  if (!sim_text_is(mover, "x") && !sim_text_is(mover, "o"))
    return tn_fail(error, TN_INVALID,
                   "a position of kalah is two sides, joined by '/', and then a space and the side to move, x or o");
  *position->to_play = sim_text_is(mover, "o");
  TN_TRY(parse_side(position, 0, sim_text_next(&sides, "/"), error));
  return parse_side(position, 1, sides, error);
}

static void print(const sim_fields *position, FILE *file) {
  int count = position->option[PITS];
  for (int player = 0; player < 2; player++) {
    const uint16_t *side = side_of(position, player);
    for (int pit = 0; pit < count; pit++) fprintf(file, "%d%c", side[pit], pit + 1 < count ? ',' : ':');
    fprintf(file, "%d%c", side[count], player ? ' ' : '/');
  }
  fputc(*position->to_play ? 'o' : 'x', file);
}

/* Player 1's row runs from right to left, so that seeds travel anticlockwise. */
static void draw_row(const sim_fields *position, int player, bool names, FILE *file) {
  int count = position->option[PITS];
  fprintf(file, "%5s", !names ? "" : player ? "o" : "x");
  for (int i = 0; i < count; i++) {
    int pit = player ? count - 1 - i : i;
    if (names) fprintf(file, "%4d", pit + 1);
    else fprintf(file, "%s[%2d]", i ? "" : " ", side_of(position, player)[pit]);
  }
  fputc('\n', file);
}

static void draw(const sim_fields *position, FILE *file) {
  int count = position->option[PITS];
  draw_row(position, 1, true, file);
  draw_row(position, 1, false, file);
  fprintf(file, "  [%2d]%*s[%2d]\n", side_of(position, 1)[count], 4 * count, "", side_of(position, 0)[count]);
  draw_row(position, 0, false, file);
  draw_row(position, 0, true, file);
}

const sim_notation sim_kalah_notation = {.parse = parse, .print = print, .draw = draw, .picture = sim_kalah_picture};
