/* Games of stones on a grid that have a look of their own. */
#include "games/pictures/pictures.h"

void sim_tic_tac_toe_picture(const sim_fields *position, sim_picture *picture) {
  static const sim_mark marks[] = {{0, 0, 1, 1, 0, SIM_RED, "cross"}, {0, 0, 1, 1, 0, SIM_BLUE, "nought"}};
  sim_picture_grid(picture, position, (sim_board_look){SIM_IN_CELLS, SIM_IVORY, 0xb9b2a0, 0x8d8777}, marks);
}

void sim_gomoku_picture(const sim_fields *position, sim_picture *picture) {
  sim_picture_grid(picture, position, (sim_board_look){SIM_ON_LINES, 0xebc98f, SIM_DARK_WOOD, SIM_DARK_WOOD}, NULL);
}

void sim_othello_picture(const sim_fields *position, sim_picture *picture) {
  static const sim_mark discs[] = {{0, 0, 0.86f, 0.86f, SIM_INK, SIM_INK, "stone"},
                                   {0, 0, 0.86f, 0.86f, SIM_IVORY, 0xc9c4b6, "stone"}};
  sim_picture_grid(picture, position, (sim_board_look){SIM_IN_CELLS, 0x2e8b5a, 0x1a5236, 0xcfe8da}, discs);
}

void sim_breakthrough_picture(const sim_fields *position, sim_picture *picture) {
  static const sim_mark pawns[] = {{0, 0, 1, 1, SIM_IVORY, SIM_INK, "pawn"}, {0, 0, 1, 1, 0x3a3d45, SIM_INK, "pawn"}};
  sim_picture_grid(picture, position, (sim_board_look){SIM_CHEQUERED, 0xdfe5ea, 0x8ca2b3, 0xe9d5b0}, pawns);
}
