/* Backgammon, with player 0's home at the bottom right. The points carry the mover's numbers. */
#include "games/backgammon.h"

#include "games/pictures/pictures.h"

#include <stdlib.h>

enum { STACKED = 5 };
constexpr float WIDTH = 15.6f;
constexpr float HEIGHT = 12.6f;
constexpr float EDGE = 0.7f;
constexpr float BAR_X = 7;
constexpr float TRAY_X = 14.6f;

/* By player 0's numbers. */
static float point_x(int point) {
  int column = point > 12 ? point - 13 : 12 - point;
  return (float)(column + 1 + (column >= 6));
}
static float from_edge(bool top, float distance) { return top ? EDGE + distance : HEIGHT - EDGE - distance; }

static void draw_backdrop(sim_picture *p, int mover) {
  for (int half = 0; half < 2; half++)
    sim_picture_add(p, (sim_mark){3.5f + 7 * (float)half, HEIGHT / 2, 6, HEIGHT - 2 * EDGE, SIM_FELT});
  for (int point = 1; point <= POINTS; point++) {
    bool top = point > 12;
    int number = mover ? POINTS + 1 - point : point;
    sim_picture_add(p, (sim_mark){point_x(point), from_edge(top, 2.4f), 1, 4.8f, point % 2 ? 0xe8d5a9 : 0xb8503f, 0,
                                  "spike", .turned = top});
    sim_picture_text(p, point_x(point), from_edge(top, -0.35f), 0.34f, 0xe9d5b0, "%d", number);
    sim_picture_spot(p, point_x(point), from_edge(top, 2.5f), 1, 5, "%d", number);
  }
  for (int top = 0; top < 2; top++)
    sim_picture_add(p, (sim_mark){TRAY_X, from_edge(top, 2.5f), 1.1f, 5, 0x3d2b18, .rounding = 0.1f});
  sim_picture_spot(p, BAR_X, HEIGHT / 2, 1, HEIGHT - 2 * EDGE, "bar");
  sim_picture_spot(p, TRAY_X, from_edge(mover, 2.5f), 1.1f, 5, "off");
}

static void draw_stack(sim_picture *p, int player, int count, float x, float y, float step) {
  int shown = count < STACKED ? count : STACKED;
  for (int i = 0; i < shown; i++)
    sim_picture_add(p, (sim_mark){x, y + step * (float)i, 0.98f, 0.98f, player ? 0x33363e : SIM_IVORY,
                                  player ? 0x111215 : 0xb5ad99, "disc"});
  if (count > STACKED)
    sim_picture_text(p, x, y + step * (STACKED - 1), 0.42f, player ? SIM_IVORY : SIM_INK, "%d", count);
}

void sim_backgammon_picture(const sim_fields *position, sim_picture *p) {
  static const char *const pips[FACES] = {"one", "two", "three", "four", "five", "six"};
  const int8_t *track = position->field[TRACK];
  const uint8_t *dice = position->field[DICE];
  int mover = *position->to_play != 0, off[2] = {CHECKERS, CHECKERS};
  if (sim_picture_backdrop(p, WIDTH, HEIGHT, SIM_DARK_WOOD)) draw_backdrop(p, mover);
  sim_picture_pieces(p);
  for (int place = 0; place < PLACES; place++) {
    int player = (track[place] < 0) != mover, count = abs(track[place]), point = mover ? place : THEIR_BAR - place;
    off[player] -= count;
    if (place == BAR || place == THEIR_BAR)
      draw_stack(p, player, count, BAR_X, HEIGHT / 2 + (player ? 0.8f : -0.8f), player ? 0.95f : -0.95f);
    else draw_stack(p, player, count, point_x(point), from_edge(point > 12, 0.5f), point > 12 ? 0.95f : -0.95f);
  }
  for (int player = 0; player < 2; player++)
    for (int i = 0; i < off[player]; i++)
      sim_picture_add(p, (sim_mark){TRAY_X, from_edge(player, 0.25f + 0.32f * (float)i), 0.95f, 0.26f,
                                    player ? 0x6a6e79 : SIM_IVORY, .rounding = 0.08f});
  for (int i = 0; i < MOST_DICE && dice[i]; i++) {
    float x = (mover ? 3.5f : 10.5f) + 1.15f * ((float)i - (dice[2] ? 1.5f : 0.5f));
    sim_picture_add(p, (sim_mark){x, HEIGHT / 2, 1, 1, mover ? 0x33363e : SIM_IVORY, .rounding = 0.18f});
    sim_picture_add(p, (sim_mark){x, HEIGHT / 2, 1, 1, mover ? SIM_IVORY : SIM_INK, 0, pips[(dice[i] - 1) % FACES]});
  }
}
