/* Replays written games of two players, for the comparisons of notation with other engines:
 *
 *   replay-moves SPEC < GAMES
 *
 * Each line of input is a game's moves, joined by spaces. For its start and after each move, a line is written:
 * POSITION;LEGAL MOVES;REASON;REWARDS. */
#include <simul/games.h>
#include <stdlib.h>
#include <string.h>

enum { POSITION_WORDS = 256 };

typedef struct view {
  uint64_t position[POSITION_WORDS];
  bool legal[SIM_MAX_ACTIONS];
  float rewards[2];
  uint8_t reason;
} view;

static void describe(const sim_game *game, const view *now) {
  const sim_game_info *info = sim_game_about(game);
  sim_position_print(game, now->position, stdout);
  putchar(';');
  for (int action = 0; action < info->actions; action++)
    if (now->legal[action]) printf("%s ", sim_action_name(game, now->position, action).text);
  printf(";%s;%g %g\n", info->reasons[now->reason], now->rewards[0], now->rewards[1]);
}

static tn_status replay(const sim_game *game, sim_batch *batch, char *moves, tn_error *error) {
  view now;
  sim_outputs out = {.legal = now.legal, .rewards = now.rewards, .reason = &now.reason};
  TN_TRY(sim_batch_reset(batch, NULL, &out, error));
  for (const char *move = strtok(moves, " \n");; move = strtok(NULL, " \n")) {
    int32_t action;
    TN_TRY(sim_batch_get_positions(batch, NULL, 1, now.position, error));
    describe(game, &now);
    if (!move) return TN_OK;
    TN_TRY(sim_action_parse(game, now.position, now.legal, move, &action, error));
    TN_TRY(sim_batch_step(batch, &action, &out, error));
  }
}

static tn_status replay_all(const sim_game *game, sim_batch *batch, tn_error *error) {
  if (sim_game_about(game)->players != 2 || sim_game_about(game)->position_bytes > sizeof(uint64_t[POSITION_WORDS]))
    return tn_fail(error, TN_INVALID, "the game is too large, or not for two players");
  char *line = NULL;
  size_t room = 0;
  tn_status status = TN_OK;
  while (!status && getline(&line, &room, stdin) > 0) status = replay(game, batch, line, error);
  free(line);
  return status;
}

int main(int count, char **arguments) {
  tn_error error = {TN_INVALID, "usage: replay-moves SPEC < GAMES"};
  sim_game *game = count == 2 ? sim_game_open(arguments[1], &error) : NULL;
  sim_batch_options options = {1, .machine.threads = 1, .manual_reset = true};
  sim_batch *batch = game ? sim_batch_create(game, &options, &error) : NULL;
  tn_status status = batch ? replay_all(game, batch, &error) : error.status;
  if (status) fprintf(stderr, "replay-moves: %s\n", error.message);
  sim_batch_free(batch);
  sim_game_free(game);
  return status != TN_OK;
}
