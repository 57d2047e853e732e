/* Checkers, as its positions are written: player 0 starts at the top, and the dark squares are numbered. */
#include "games/checkers.h"

#include "games/pictures/pictures.h"

void sim_checkers_picture(const sim_fields *position, sim_picture *p) {
  const bool *pieces = position->field[PIECES], *kings = position->field[KINGS];
  sim_picture_board(p, SIDE, SIDE, SIM_NO_GRID, (sim_board_look){SIM_CHEQUERED, 0xf0e4c4, 0x4d7f5b});
  for (int cell = 0; !p->pieces_only && cell < CELLS; cell++) {
    int row = cell / SIDE + 1, column = cell % SIDE + 1;
    if ((row + column) % 2 == 0) continue;
    sim_picture_text(p, (float)column - 0.38f, (float)row - 0.39f, 0.16f, 0xd7e8da, "%d", cell / 2 + 1);
    sim_picture_spot(p, (float)column, (float)row, 1, 1, "%d", cell / 2 + 1);
  }
  sim_picture_pieces(p);
  for (int i = 0; i < 2 * CELLS; i++) {
    int cell = *position->to_play ? i % CELLS : CELLS - 1 - i % CELLS, row = cell / SIDE + 1;
    bool light = (i >= CELLS) != (*position->to_play != 0);
    sim_mark man = {(float)(cell % SIDE + 1),    (float)row, 0.8f, 0.8f, light ? SIM_IVORY : 0xc23b33,
                    light ? 0xb5ad99 : 0x86231e, "disc"};
    if (pieces[i]) sim_picture_add(p, man);
    if (pieces[i] && kings[i % CELLS])
      sim_picture_add(p, (sim_mark){man.x, man.y, 0.48f, 0.48f, 0xf2c037, 0x8a6510, "crown"});
  }
}
