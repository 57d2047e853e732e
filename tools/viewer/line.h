/* One game as a line of moves, and a board that shows any point along it. */
#ifndef TOOLS_VIEWER_LINE_H
#define TOOLS_VIEWER_LINE_H

#include <simul/agents.h>

typedef struct view_move {
  int32_t action, mover;
  int32_t chance[SIM_MAX_CHANCE_SITES]; /* -1 until it has been drawn */
  sim_name name;
} view_move;

/* What decides a game besides its moves. */
typedef struct view_origin {
  uint64_t seed, number;
  int32_t chance[SIM_MAX_CHANCE_SITES];
  int judging; /* a sim_judging */
} view_origin;

typedef struct view_line {
  view_origin origin;
  void *start; /* a position, or NULL for the usual one */
  view_move *moves;
  int count;
} view_line;

view_line view_line_new(uint64_t seed, uint64_t number);
/* Of the first `count` moves. */
view_line view_line_copy(const view_line *line, const sim_game *game, int count);
/* Drops the moves from `ply` on, and adds this one. */
void view_line_branch(view_line *line, int ply, int action);
void view_line_free(view_line *line);

/* It is on the CPU, whatever device the wall is on. */
typedef struct view_board {
  const sim_game *game;
  const sim_game_info *info;
  sim_batch *batch;
  void *position, *previous;
  float *observation;
  int ply;
  int32_t to_play;
  uint8_t reason;
  float rewards[SIM_MAX_PLAYERS]; /* so far */
  bool legal[SIM_MAX_ACTIONS];
} view_board;

/* Close it even if opening failed. */
tn_status view_board_open(view_board *board, const sim_game *game, tn_error *error);
void view_board_close(view_board *board);
tn_status view_board_restart(view_board *board, const view_line *line, tn_error *error);
/* Goes to a ply of the line that it was last restarted on, and fills in the names and chance of the moves on the way.
 */
tn_status view_board_go(view_board *board, view_line *line, int ply, tn_error *error);
tn_status view_board_observe(view_board *board, int player, tn_error *error);

#endif
