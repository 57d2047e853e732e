/* Pig as a race: a bar for each player's score, with the turn's total at stake on the end of the mover's. */
#include "games/pig.h"

#include "games/pictures/pictures.h"

#include <math.h>

enum { STEPS = 100 };
constexpr float START = 0.5f;
constexpr float LENGTH = 6;

/* Lengths come in steps, so that the viewer has few shapes to remember. */
static void draw_bar(sim_picture *p, float y, float share, uint32_t colour) {
  float length = LENGTH * roundf(STEPS * fminf(share, 1)) / STEPS;
  if (length > 0)
    sim_picture_add(p, (sim_mark){START + length / 2, y, length, 0.6f, colour, .rounding = fminf(0.12f, length / 2)});
}

void sim_pig_picture(const sim_fields *position, sim_picture *p) {
  static const uint32_t colours[] = {SIM_RED, SIM_BLUE, 0x3a9d6a, 0xe0a024, 0x8a5bc2, 0x2aa5b5, 0xd9699f, 0x77808c};
  const uint8_t *scores = position->field[SCORES], at_stake = *(const uint8_t *)position->field[TURN_TOTAL];
  int players = position->option[PLAYERS];
  float target = (float)position->option[TARGET];
  if (sim_picture_backdrop(p, 7, 1.3f * (float)players + 1.9f, 0xfbe9e4)) {
    sim_picture_add(p, (sim_mark){1.05f, 0.9f, 1.2f, 1.2f, 0xf4a9b4, 0xb05a6a, "pig"});
    sim_picture_text(p, 5.5f, 0.95f, 0.34f, 0xb05a6a, "first to %d", position->option[TARGET]);
    for (int player = 0; player < players; player++) {
      draw_bar(p, 2.5f + 1.3f * (float)player, 1, 0xecd3cc);
      sim_picture_text(p, 1.05f, 1.95f + 1.3f * (float)player, 0.26f, SIM_INK, "player %d", player);
    }
  }
  sim_picture_pieces(p);
  for (int player = 0; player < players; player++) {
    float y = 2.5f + 1.3f * (float)player;
    bool moving = player == *position->to_play;
    if (moving) draw_bar(p, y, (float)(scores[player] + at_stake) / target, colours[player] | 0x90000000);
    draw_bar(p, y, (float)scores[player] / target, colours[player]);
    if (moving) sim_picture_text(p, 5.85f, y - 0.55f, 0.3f, colours[player], "%d + %d", scores[player], at_stake);
    else sim_picture_text(p, 6.2f, y - 0.55f, 0.3f, SIM_INK, "%d", scores[player]);
  }
}
