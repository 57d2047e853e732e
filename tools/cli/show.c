/* `simul show`: plays typed moves in a batch of one game, and describes where they lead. */
#include "tools/cli/numbers.h"
#include "tools/cli/request.h"
#include "tools/cli/words.h"

#include <stdalign.h>
#include <stdlib.h>

enum { ARRAY_ALIGNMENT = 64, MOVES_IN_A_HINT = 12, MOVES_IN_A_LINE = 16 };

/* The batch's arrays, together so that one transfer fetches them all. */
typedef struct arrays {
  alignas(ARRAY_ALIGNMENT) float rewards[SIM_MAX_PLAYERS];
  alignas(ARRAY_ALIGNMENT) float score[SIM_MAX_PLAYERS];
  alignas(ARRAY_ALIGNMENT) int32_t action;
  alignas(ARRAY_ALIGNMENT) int32_t to_play;
  alignas(ARRAY_ALIGNMENT) int32_t ply;
  alignas(ARRAY_ALIGNMENT) bool terminated;
  alignas(ARRAY_ALIGNMENT) bool truncated;
  alignas(ARRAY_ALIGNMENT) uint8_t reason;
  alignas(ARRAY_ALIGNMENT) bool legal[SIM_MAX_ACTIONS];
} arrays;

typedef struct board {
  arrays seen; /* the host's copy of `written` */
  arrays *written;
  const sim_game *game;
  const sim_game_info *info;
  sim_batch *batch;
  void *position;
  float total_rewards[SIM_MAX_PLAYERS];
} board;

static sim_outputs outputs_of(const board *b) {
  arrays *to = b->written;
  return (sim_outputs){.legal = to->legal,
                       .to_play = &to->to_play,
                       .ply = &to->ply,
                       .score = b->info->has_score ? to->score : NULL,
                       .rewards = to->rewards,
                       .terminated = &to->terminated,
                       .truncated = &to->truncated,
                       .reason = &to->reason};
}

static tn_status fetch(board *b, tn_error *error) {
  TN_TRY(tn_download(sim_batch_device(b->batch), &b->seen, b->written, sizeof b->seen, error));
  for (int player = 0; player < b->info->players; player++) b->total_rewards[player] += b->seen.rewards[player];
  return sim_batch_get_positions(b->batch, NULL, 1, b->position, error);
}

static tn_status set_up(board *b, const cli_request *request, tn_error *error) {
  sim_batch_options options = {.size = 1,
                               .seed = request->number[CLI_SEED],
                               .first_game = request->number[CLI_GAME_NUMBER],
                               .machine = request->machine,
                               .manual_reset = true};
  TN_TRY(cli_request_position(request, &b->position, error));
  b->batch = sim_batch_create(b->game, &options, error);
  if (!b->batch) return error->status;
  b->written = tn_allocate(sim_batch_device(b->batch), sizeof *b->written, error);
  if (!b->written) return error->status;
  if (b->position) TN_TRY(sim_batch_set_positions(b->batch, NULL, 1, b->position, error));
  else b->position = cli_allocate(b->info->position_bytes);
  sim_outputs outputs = outputs_of(b);
  TN_TRY(sim_batch_observe(b->batch, NULL, &outputs, error));
  return fetch(b, error);
}

/* ---- Moves ---- */

static bool is_over(const board *b) { return b->seen.terminated || b->seen.truncated; }

static tn_status read_move(const board *b, const char *word, bool numbered, int32_t *action, tn_error *error) {
  if (!numbered) return sim_action_parse(b->game, b->position, b->seen.legal, word, action, error);
  uint64_t number;
  TN_TRY(cli_read_count("an action", word, (cli_range){0, (uint64_t)b->info->actions - 1}, &number, error));
  *action = (int32_t)number;
  return b->seen.legal[number] ? TN_OK : TN_ILLEGAL;
}

/* The legal moves are given as the list gave its own: by name or by number. */
static tn_status refuse_move(const board *b, const char *word, bool numbered, tn_error *error) {
  char hint[MOVES_IN_A_HINT * (SIM_NAME_BYTES + 1) + 1] = "";
  int count = 0, used = 0;
  for (int action = 0; action < b->info->actions; action++)
    if (b->seen.legal[action] && count++ < MOVES_IN_A_HINT)
      used += snprintf(hint + used, sizeof hint - (size_t)used, " %s",
                       numbered ? cli_format("%d", action).text : sim_action_name(b->game, b->position, action).text);
  return tn_fail(error, TN_ILLEGAL, "'%s' is not legal here; player %d can play%s%s", word, b->seen.to_play, hint,
                 count > MOVES_IN_A_HINT ? cli_format(" and %d more", count - MOVES_IN_A_HINT).text : "");
}

static tn_status play_action(board *b, const char *word, bool numbered, tn_error *error) {
  int32_t action;
  tn_status status = read_move(b, word, numbered, &action, error);
  if (status && status != TN_ILLEGAL) return status;
  if (is_over(b))
    return tn_fail(error, TN_ILLEGAL, "'%s' comes after the end of the game (%s)", word,
                   b->info->reasons[b->seen.reason]);
  if (status) return refuse_move(b, word, numbered, error);
  sim_outputs outputs = outputs_of(b);
  TN_TRY(tn_upload(sim_batch_device(b->batch), &b->written->action, &action, sizeof action, error));
  TN_TRY(sim_batch_step(b->batch, &b->written->action, &outputs, error));
  return fetch(b, error);
}

static tn_status play_move(board *b, const char *word, bool numbered, tn_error *error) {
  sim_name part;
  if (numbered || !sim_move_part(b->game, word, 1, &part)) return play_action(b, word, numbered, error);
  for (int i = 0; sim_move_part(b->game, word, i, &part); i++) TN_TRY(play_action(b, part.text, false, error));
  return TN_OK;
}

static tn_status play_moves(board *b, const char *list, bool numbered, tn_error *error) {
  cli_text word;
  for (int place = 1; list && cli_next_word(&list, &word); place++) {
    tn_error cause;
    tn_status status = play_move(b, word.text, numbered, &cause);
    if (status)
      return tn_fail(error, status, "move %d of %s: %s", place, numbered ? "--actions" : "--moves", cause.message);
  }
  return TN_OK;
}

/* ---- Reports ---- */

static json_t *players_json(const board *b, const float *values) {
  json_t *list = json_array();
  for (int player = 0; player < b->info->players; player++) json_array_append_new(list, cli_json_real(values[player]));
  return list;
}

static json_t *board_json(const board *b) {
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
                   is_over(b) ? b->info->reasons[b->seen.reason] : NULL, "rewards", players_json(b, b->total_rewards),
                   "score", b->info->has_score ? players_json(b, b->seen.score) : NULL);
}

static void print_players(const board *b, const char *label, const float *values) {
  cli_text list = {""};
  for (int player = 0; player < b->info->players; player++)
    list = cli_format("%s%s%g", list.text, player ? ", " : "", values[player]);
  cli_print_row(label, "%s", list.text);
}

static void print_legal(const board *b) {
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

static void print_board(const board *b) {
  sim_position_draw(b->game, b->position, stdout);
  putchar('\n');
  cli_print_label("position");
  sim_position_print(b->game, b->position, stdout);
  putchar('\n');
  cli_print_row("ply", "%d", b->seen.ply);
  if (is_over(b))
    cli_print_row(b->seen.terminated ? "terminated" : "truncated", "%s", b->info->reasons[b->seen.reason]);
  else cli_print_row("to play", "player %d", b->seen.to_play);
  print_legal(b);
  print_players(b, "rewards", b->total_rewards);
  if (b->info->has_score) print_players(b, "score", b->seen.score);
}

static tn_status show(board *b, const cli_request *request, tn_error *error) {
  bool numbered = request->text[CLI_ACTIONS] != NULL;
  if (numbered && request->text[CLI_MOVES]) return tn_fail(error, TN_INVALID, "give --moves or --actions, not both");
  TN_TRY(set_up(b, request, error));
  TN_TRY(play_moves(b, request->text[numbered ? CLI_ACTIONS : CLI_MOVES], numbered, error));

  if (request->text[CLI_JSON]) return cli_print_json(board_json(b), error);
  print_board(b);
  return TN_OK;
}

tn_status cli_show(const cli_request *request, tn_error *error) {
  board b = {.game = request->game, .info = sim_game_about(request->game)};
  tn_status status = show(&b, request, error);
  if (b.batch) tn_release(sim_batch_device(b.batch), b.written);
  sim_batch_free(b.batch);
  free(b.position);
  return status;
}
