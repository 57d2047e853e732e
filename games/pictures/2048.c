/* 2048, whose tiles grow warmer as they grow. */
#include "games/2048.h"

#include "games/pictures/pictures.h"

void sim_2048_picture(const sim_fields *position, sim_picture *p) {
  static const uint32_t colours[] = {0xcfc5b8, 0xf3ebe0, 0xf0e0bf, 0xf3b57c, 0xf0975f, 0xee7c5c, 0xe85d3d,
                                     0xe9cb6e, 0xe6c255, 0xe0b63d, 0xd9a925, 0xcf9a0c, 0x44403a};
  bool whole = sim_picture_backdrop(p, SIDE + 0.14f, SIDE + 0.14f, 0xb3a595);
  for (int layer = !whole; layer < 2; layer++) {
    if (layer) sim_picture_pieces(p);
    for (int cell = 0; cell < CELLS; cell++) {
      unsigned tile = layer ? sim_2048_tile(position, cell) : 1;
      int exponent = __builtin_ctz(tile | 1 << 12), row = cell / SIDE;
      float x = (float)(cell % SIDE) + 0.57f, y = (float)row + 0.57f;
      if (tile) sim_picture_add(p, (sim_mark){x, y, 0.88f, 0.88f, colours[exponent], .rounding = 0.08f});
      if (tile > 1)
        sim_picture_text(p, x, y,
                         tile < 100     ? 0.46f
                         : tile < 1000  ? 0.37f
                         : tile < 10000 ? 0.29f
                                        : 0.2f,
                         tile < 8 ? 0x6b6157 : 0xffffff, "%u", tile);
    }
  }
}
