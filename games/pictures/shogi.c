/* Shogi and animal shogi, from Black's side, with Black's hand on the right and White's on the left. */
#include "games/pictures/pictures.h"
#include "games/shogi_family.h"

constexpr float STAND = 1.3f;

static void draw_piece(sim_picture *p, const sim_shogi_set *set, int kind, bool white, float x, float y) {
  static const char *const written[] = {"fu", "kyo", "kei",     "gin",     "kaku",    "hi",  "kin",
                                        "ou", "to",  "narikyo", "narikei", "narigin", "uma", "ryu"};
  static const char *const animals[] = {"chick", "elephant", "giraffe", "lion", "hen"};
  if (set->files < 9) {
    sim_picture_add(p, (sim_mark){x, y, 0.92f, 0.92f, white ? 0xcde6f7 : 0xfbdcd5, white ? SIM_BLUE : SIM_RED, "tile",
                                  .turned = white});
    sim_picture_add(p, (sim_mark){x, y, 0.92f, 0.92f, 0, SIM_DARK_WOOD, animals[kind % 5], .turned = white});
    return;
  }
  sim_picture_add(p, (sim_mark){x, y, 0.96f, 0.96f, 0xfbeccb, 0x8a6a3b, "wedge", .turned = white});
  sim_picture_add(p, (sim_mark){x, y + (white ? -0.06f : 0.06f), 0.58f, 0.62f, 0,
                                kind > sim_shogi_king(set) ? 0xc0261d : SIM_INK, written[kind % 14], .turned = white});
}

static float hand_x(const sim_picture *p, bool white) { return white ? STAND / 2 + 0.1f : p->width - STAND / 2 - 0.1f; }
static float hand_y(const sim_picture *p, bool white, int kind) {
  return white ? 1 + (float)kind : p->height - 1 - (float)kind;
}

static void draw_backdrop(sim_picture *p, const sim_shogi_set *set, bool white_moves) {
  float ranks = (float)set->ranks, files = (float)set->files, size = ranks / 70 + 0.13f;
  int kinds = sim_shogi_king(set);
  for (int rank = 0; rank <= set->ranks; rank++)
    sim_picture_add(p, (sim_mark){p->width / 2, (float)rank + 0.5f, files + 0.03f, 0.03f, SIM_DARK_WOOD});
  for (int file = 0; file <= set->files; file++)
    sim_picture_add(p, (sim_mark){STAND + (float)file + 0.5f, p->height / 2, 0.03f, ranks, SIM_DARK_WOOD});
  for (int rank = 0; rank < set->ranks; rank++)
    for (int file = 1; file <= set->files; file++) {
      float x = STAND + files + 1 - (float)file, y = (float)rank + 1;
      sim_picture_spot(p, x, y, 1, 1, "%d%c", file, 'a' + rank);
      if (!rank) sim_picture_text(p, x, 0.26f, size, SIM_DARK_WOOD, "%d", file);
      if (file == 1) sim_picture_text(p, x + 0.7f, y, size, SIM_DARK_WOOD, "%c", 'a' + rank);
    }
  for (int white = 0; white < 2; white++)
    sim_picture_add(p, (sim_mark){hand_x(p, white), (hand_y(p, white, 0) + hand_y(p, white, kinds - 1)) / 2, 1.1f,
                                  (float)kinds + 0.1f, 0xc99a55, .rounding = 0.12f});
  for (int kind = 0; kind < kinds; kind++)
    sim_picture_spot(p, hand_x(p, white_moves), hand_y(p, white_moves, kind), 1, 1, "%c*", set->letters[kind]);
}

void sim_shogi_picture(const sim_shogi_set *set, const sim_fields *position, sim_picture *p) {
  int squares = set->files * set->ranks, kinds = sim_shogi_king(set);
  bool white_moves = *position->to_play;
  if (sim_picture_backdrop(p, (float)set->files + 1 + 2 * STAND, (float)set->ranks + 1, SIM_WOOD))
    draw_backdrop(p, set, white_moves);
  sim_picture_pieces(p);
  for (int square = 0; square < squares; square++) {
    int kind = sim_shogi_kind_in(set, position, square), rank = square / set->files;
    bool movers = ((const bool *)position->field[SIM_SHOGI_OWNERS])[white_moves ? squares - 1 - square : square];
    if (kind >= 0)
      draw_piece(p, set, kind, movers == white_moves, STAND + (float)(square % set->files + 1), (float)rank + 1);
  }
  for (int i = 0; i < 2 * kinds; i++) {
    int held = ((const uint8_t *)position->field[SIM_SHOGI_HANDS])[i];
    bool white = (i >= kinds) != white_moves;
    float x = hand_x(p, white), y = hand_y(p, white, i % kinds);
    if (held) draw_piece(p, set, i % kinds, white, x, y);
    if (held < 2) continue;
    sim_picture_add(p, (sim_mark){x + 0.36f, y + 0.3f, 0.38f, 0.38f, SIM_DARK_WOOD, .rounding = 0.19f});
    sim_picture_text(p, x + 0.36f, y + 0.3f, 0.25f, SIM_IVORY, "%d", held);
  }
}
