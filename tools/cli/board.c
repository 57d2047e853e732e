/* Sets the board up, and plays moves by name or by number. */
#include "tools/cli/board.h"

#include "tools/cli/numbers.h"
#include "tools/cli/words.h"

#include <stdlib.h>

enum { MOVES_IN_A_HINT = 12 };

static sim_outputs outputs_of(const cli_board *b) {
  cli_arrays *to = b->written;
  return (sim_outputs){.legal = to->legal,
                       .to_play = &to->to_play,
                       .ply = &to->ply,
                       .score = b->info->has_score ? to->score : NULL,
                       .rewards = to->rewards,
                       .terminated = &to->terminated,
                       .truncated = &to->truncated,
                       .reason = &to->reason};
}

static tn_status fetch(cli_board *b, tn_error *error) {
  TN_TRY(tn_download(sim_batch_device(b->batch), &b->seen, b->written, sizeof b->seen, error));
  for (int player = 0; player < b->info->players; player++) b->total_rewards[player] += b->seen.rewards[player];
  return sim_batch_get_positions(b->batch, NULL, 1, b->position, error);
}

static tn_status look(cli_board *b, tn_error *error) {
  sim_outputs outputs = outputs_of(b);
  TN_TRY(sim_batch_observe(b->batch, NULL, &outputs, error));
  return fetch(b, error);
}

static tn_status set_up(cli_board *b, const cli_request *request, tn_error *error) {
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
  return look(b, error);
}

/* ---- Moves ---- */

bool cli_board_is_over(const cli_board *b) { return b->seen.terminated || b->seen.truncated; }

static tn_status read_move(const cli_board *b, const char *word, bool numbered, int32_t *action, tn_error *error) {
  if (!numbered) return sim_action_parse(b->game, b->position, b->seen.legal, word, action, error);
  uint64_t number;
  TN_TRY(cli_read_count("an action", word, (cli_range){0, (uint64_t)b->info->actions - 1}, &number, error));
  *action = (int32_t)number;
  return b->seen.legal[number] ? TN_OK : TN_ILLEGAL;
}

/* The legal moves are given as the list gave its own: by name or by number. */
static tn_status refuse_move(const cli_board *b, const char *word, bool numbered, tn_error *error) {
  char hint[MOVES_IN_A_HINT * (SIM_NAME_BYTES + 1) + 1] = "";
  int count = 0, used = 0;
  for (int action = 0; action < b->info->actions; action++)
    if (b->seen.legal[action] && count++ < MOVES_IN_A_HINT)
      used += snprintf(hint + used, sizeof hint - (size_t)used, " %s",
                       numbered ? cli_format("%d", action).text : sim_action_name(b->game, b->position, action).text);
  return tn_fail(error, TN_ILLEGAL, "'%s' is not legal here; player %d can play%s%s", word, b->seen.to_play, hint,
                 count > MOVES_IN_A_HINT ? cli_format(" and %d more", count - MOVES_IN_A_HINT).text : "");
}

static tn_status play_action(cli_board *b, const char *word, bool numbered, tn_error *error) {
  int32_t action;
  tn_status status = read_move(b, word, numbered, &action, error);
  if (status && status != TN_ILLEGAL) return status;
  if (cli_board_is_over(b))
    return tn_fail(error, TN_ILLEGAL, "'%s' comes after the end of the game (%s)", word,
                   b->info->reasons[b->seen.reason]);
  if (status) return refuse_move(b, word, numbered, error);
  sim_outputs outputs = outputs_of(b);
  json_array_append_new(b->played, json_integer(action));
  TN_TRY(tn_upload(sim_batch_device(b->batch), &b->written->action, &action, sizeof action, error));
  TN_TRY(sim_batch_step(b->batch, &b->written->action, &outputs, error));
  return fetch(b, error);
}

static tn_status play_move(cli_board *b, const char *word, bool numbered, tn_error *error) {
  sim_name part;
  if (numbered || !sim_move_part(b->game, word, 1, &part)) return play_action(b, word, numbered, error);
  for (int i = 0; sim_move_part(b->game, word, i, &part); i++) TN_TRY(play_action(b, part.text, false, error));
  return TN_OK;
}

static tn_status play_moves(cli_board *b, const char *list, bool numbered, const char *what, tn_error *error) {
  cli_text word;
  for (int place = 1; list && cli_next_word(&list, &word); place++) {
    tn_error cause;
    tn_status status = play_move(b, word.text, numbered, &cause);
    if (status) return tn_fail(error, status, "move %d of %s: %s", place, what, cause.message);
  }
  return TN_OK;
}

tn_status cli_board_open(cli_board *b, const cli_request *request, tn_error *error) {
  bool numbered = request->text[CLI_ACTIONS] != NULL;
  *b = (cli_board){.game = request->game, .info = sim_game_about(request->game), .played = json_array()};
  if (numbered && request->text[CLI_MOVES]) return tn_fail(error, TN_INVALID, "give --moves or --actions, not both");
  TN_TRY(set_up(b, request, error));
  return play_moves(b, request->text[numbered ? CLI_ACTIONS : CLI_MOVES], numbered, numbered ? "--actions" : "--moves",
                    error);
}

tn_status cli_board_read(cli_board *b, const char *text, uint64_t seed, tn_error *error) {
  tn_error as_position, as_moves;
  json_array_clear(b->played);
  if (!sim_position_parse(b->game, text, b->position, &as_position)) {
    TN_TRY(sim_batch_set_positions(b->batch, NULL, 1, b->position, error));
    return look(b, error);
  }
  TN_TRY(sim_batch_restart(b->batch, seed, NULL, error));
  TN_TRY(look(b, error));
  if (!play_moves(b, text, false, "the line", &as_moves)) return TN_OK;
  return tn_fail(error, TN_INVALID, "it is neither a position (%.400s) nor moves (%.400s)", as_position.message,
                 as_moves.message);
}

void cli_board_close(cli_board *b) {
  if (b->batch) tn_release(sim_batch_device(b->batch), b->written);
  sim_batch_free(b->batch);
  free(b->position);
  json_decref(b->played);
}
