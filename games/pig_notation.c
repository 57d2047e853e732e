/* A position of pig is every player's score, with the turn's total added to the mover's: "12,40+7". */
#include "games/counting.h"
#include "games/pictures/pictures.h"
#include "games/pig.h"

static tn_status read_points(sim_text text, uint8_t *points, tn_error *error) {
  int count = sim_read_count(text, UINT8_MAX);
  if (count < 0)
    return tn_fail(error, TN_INVALID, "'%.*s' is not a number of points from 0 to %d", SIM_SHOWN(text), UINT8_MAX);
  *points = (uint8_t)count;
  return TN_OK;
}

static tn_status parse(const sim_fields *position, const char *text, tn_error *error) {
  sim_text rest = sim_text_of(text);
  int players = position->option[PLAYERS];
  if (sim_count_parts(rest, ',') != players)
    return tn_fail(error, TN_INVALID, "the position needs %d scores, joined by commas, and has %d", players,
                   sim_count_parts(rest, ','));
  if (sim_count_parts(rest, '+') != 2)
    return tn_fail(error, TN_INVALID, "the mover's score, and no other, needs + and the turn's total, as in 12+0,40");
  for (int player = 0; player < players; player++) {
    sim_text entry = sim_text_next(&rest, ",");
    bool moving = sim_count_parts(entry, '+') == 2;
    TN_TRY(read_points(sim_text_next(&entry, "+"), (uint8_t *)position->field[SCORES] + player, error));
    if (!moving) continue;
    TN_TRY(read_points(entry, position->field[TURN_TOTAL], error));
    *position->to_play = player;
  }
  return TN_OK;
}

static void print(const sim_fields *position, FILE *file) {
  const uint8_t *scores = position->field[SCORES], *turn_total = position->field[TURN_TOTAL];
  for (int player = 0; player < position->option[PLAYERS]; player++) {
    fprintf(file, "%s%d", player ? "," : "", scores[player]);
    if (player == *position->to_play) fprintf(file, "+%d", *turn_total);
  }
}

static void draw(const sim_fields *position, FILE *file) {
  const uint8_t *scores = position->field[SCORES], *turn_total = position->field[TURN_TOTAL];
  for (int player = 0; player < position->option[PLAYERS]; player++) {
    fprintf(file, " player %d %4d", player, scores[player]);
    if (player == *position->to_play) fprintf(file, " + %d", *turn_total);
    fputc('\n', file);
  }
}

const sim_notation sim_pig_notation = {.parse = parse, .print = print, .draw = draw, .picture = sim_pig_picture};
