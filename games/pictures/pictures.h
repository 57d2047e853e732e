/* The shipped games' pictures. The rest are those of their grids. */
#ifndef GAMES_PICTURES_PICTURES_H
#define GAMES_PICTURES_PICTURES_H

#include <simul/picture.h>

typedef void sim_painter(const sim_fields *position, sim_picture *picture);

/* boards.c */
sim_painter sim_tic_tac_toe_picture, sim_gomoku_picture, sim_othello_picture, sim_breakthrough_picture;
constexpr sim_board_look SIM_CHESSBOARD = {SIM_CHEQUERED, 0xf0dcb8, 0xb5875c, 0xe9d5b0};

/* Each of these has a file of its own. */
sim_painter sim_chess_picture, sim_checkers_picture, sim_backgammon_picture, sim_kalah_picture, sim_poker_picture,
    sim_pig_picture, sim_2048_picture;

#endif
