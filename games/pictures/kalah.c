/* Kalah, with player 0's pits below and their store on the right. */
#include "games/kalah.h"

#include "games/pictures/pictures.h"

#include <math.h>

enum { SHOWN_SEEDS = 24 };

static sim_mark hollow(const sim_picture *p, int pits, int player, int pit) {
  sim_mark mark = {pit < pits ? 1.8f + (float)pit : 1.9f + (float)pits,
                   pit < pits ? 2.05f : 1.5f,
                   0.9f,
                   pit < pits ? 0.9f : 2,
                   0x7d5630,
                   .rounding = 0.45f};
  if (player) mark.x = p->width - mark.x, mark.y = p->height - mark.y;
  return mark;
}

/* Seeds lie in a spiral, as a sunflower's do. */
static void draw_seeds(sim_picture *p, sim_mark pit, int seeds) {
  static const uint32_t colours[] = {0x7fd0e8, 0xf6e3a1, 0x9ad98b, 0xf2998a};
  for (int i = 0; i < seeds && i < SHOWN_SEEDS; i++) {
    float reach = (seeds > 10 ? 0.07f : 0.108f) * sqrtf((float)i + 0.3f), angle = 2.4f * (float)i;
    sim_picture_add(p,
                    (sim_mark){pit.x + reach * cosf(angle), pit.y + reach * sinf(angle) * (pit.height > 1 ? 2.0f : 1),
                               0.19f, 0.19f, colours[i % 4], 0x4a3218, "stone"});
  }
}

void sim_kalah_picture(const sim_fields *position, sim_picture *p) {
  int pits = position->option[PITS];
  const uint16_t *board = position->field[BOARD];
  if (sim_picture_backdrop(p, (float)pits + 2.6f, 3, 0xc8955a))
    for (int i = 0; i < 2 * (pits + 1); i++) {
      int player = i > pits, pit = i % (pits + 1);
      sim_mark mark = hollow(p, pits, player, pit);
      sim_picture_add(p, mark);
      if (pit < pits && player == *position->to_play) sim_picture_spot(p, mark.x, mark.y, 0.95f, 0.95f, "%d", pit + 1);
    }
  sim_picture_pieces(p);
  for (int i = 0; i < 2 * (pits + 1); i++) {
    int player = (i > pits) != (*position->to_play != 0);
    sim_mark mark = hollow(p, pits, player, i % (pits + 1));
    draw_seeds(p, mark, board[i]);
    sim_picture_text(p, mark.x, player ? 0.27f : 2.73f, 0.26f, 0x3d2b18, "%d", board[i]);
  }
}
