/* A batch of one game, in which typed moves are played. */
#ifndef TOOLS_CLI_BOARD_H
#define TOOLS_CLI_BOARD_H

#include "tools/cli/output.h"
#include "tools/cli/request.h"

enum { CLI_ALIGNMENT = 64 };

/* The batch's arrays, together so that one transfer fetches them all. */
typedef struct cli_arrays {
  alignas(CLI_ALIGNMENT) float rewards[SIM_MAX_PLAYERS];
  alignas(CLI_ALIGNMENT) float score[SIM_MAX_PLAYERS];
  alignas(CLI_ALIGNMENT) int32_t action;
  alignas(CLI_ALIGNMENT) int32_t to_play;
  alignas(CLI_ALIGNMENT) int32_t ply;
  alignas(CLI_ALIGNMENT) bool terminated;
  alignas(CLI_ALIGNMENT) bool truncated;
  alignas(CLI_ALIGNMENT) uint8_t reason;
  alignas(CLI_ALIGNMENT) bool legal[SIM_MAX_ACTIONS];
} cli_arrays;

typedef struct cli_board {
  cli_arrays seen; /* the host's copy of `written` */
  cli_arrays *written;
  const sim_game *game;
  const sim_game_info *info;
  sim_batch *batch;
  void *position;
  json_t *played; /* the actions */
  float total_rewards[SIM_MAX_PLAYERS];
} cli_board;

/* At --position, after --moves or --actions. Close it even if this fails. */
tn_status cli_board_open(cli_board *b, const cli_request *request, tn_error *error);
void cli_board_close(cli_board *b);
/* Starts again, from a position or from a list of moves. */
tn_status cli_board_read(cli_board *b, const char *text, uint64_t seed, tn_error *error);
bool cli_board_is_over(const cli_board *b);

#endif
