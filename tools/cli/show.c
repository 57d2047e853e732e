/* `simul show`: describes where some moves lead. */
#include "tools/cli/board.h"

enum { MOVES_IN_A_LINE = 16 };

static json_t *board_json(const cli_board *b) {
  json_t *names = json_array(), *actions = json_array();
  for (int action = 0; action < b->info->actions; action++) {
    if (!b->seen.legal[action]) continue;
    json_array_append_new(names, json_string(sim_action_name(b->game, b->position, action).text));
    json_array_append_new(actions, json_integer(action));
  }
  cli_capture position;
  sim_position_print(b->game, b->position, cli_capture_open(&position));
  return json_pack("{s:s, s:o, s:i, s:i, s:o, s:o, s:b, s:b, s:s?, s:o, s:o*}", "game", b->info->spec, "position",
                   cli_capture_close(&position), "ply", b->seen.ply, "to_play", b->seen.to_play, "legal", names,
                   "legal_actions", actions, "terminated", b->seen.terminated, "truncated", b->seen.truncated, "reason",
                   cli_board_is_over(b) ? b->info->reasons[b->seen.reason] : NULL, "rewards",
                   cli_json_reals(b->total_rewards, b->info->players), "score",
                   b->info->has_score ? cli_json_reals(b->seen.score, b->info->players) : NULL);
}

static void print_legal(const cli_board *b) {
  int count = 0;
  for (int action = 0; action < b->info->actions; action++) {
    if (!b->seen.legal[action]) continue;
    if (count % MOVES_IN_A_LINE) putchar(' ');
    else cli_print_label(count ? "" : "legal");
    fputs(sim_action_name(b->game, b->position, action).text, stdout);
    if (++count % MOVES_IN_A_LINE == 0) putchar('\n');
  }
  if (count % MOVES_IN_A_LINE) putchar('\n');
}

static void print_board(const cli_board *b) {
  sim_position_draw(b->game, b->position, stdout);
  putchar('\n');
  cli_print_label("position");
  sim_position_print(b->game, b->position, stdout);
  putchar('\n');
  cli_print_row("ply", "%d", b->seen.ply);
  if (cli_board_is_over(b))
    cli_print_row(b->seen.terminated ? "terminated" : "truncated", "%s", b->info->reasons[b->seen.reason]);
  else cli_print_row("to play", "player %d", b->seen.to_play);
  print_legal(b);
  cli_print_row("rewards", "%s", cli_reals(b->total_rewards, b->info->players).text);
  if (b->info->has_score) cli_print_row("score", "%s", cli_reals(b->seen.score, b->info->players).text);
}

tn_status cli_show(const cli_request *request, tn_error *error) {
  cli_board b;
  tn_status status = cli_board_open(&b, request, error);
  if (!status && request->text[CLI_JSON]) status = cli_print_json(board_json(&b), error);
  else if (!status) print_board(&b);
  cli_board_close(&b);
  return status;
}
