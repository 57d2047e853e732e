/* Chess and Gardner chess, from White's side. */
#include "games/chess.h"

#include "games/pictures/pictures.h"

void sim_chess_picture(const sim_fields *position, sim_picture *p) {
  static const char *const art[KINDS] = {"pawn", "knight", "bishop", "rook", "queen", "king"};
  int size = position->setup->fields[PIECES].shape.extent[2];
  const bool *cell = position->field[PIECES];
  sim_picture_board(p, size, size, SIM_ROWS_UP, SIM_CHESSBOARD);
  sim_picture_pieces(p);
  for (int plane = 0; plane < 2 * KINDS; plane++)
    for (int row = 1; row <= size; row++)
      for (int file = 1; file <= size; file++)
        if (*cell++)
          sim_picture_add(p, (sim_mark){(float)file, (float)row, 1, 1, plane < KINDS ? SIM_IVORY : 0x41444d, 0x16171a,
                                        art[plane % KINDS]});
}
