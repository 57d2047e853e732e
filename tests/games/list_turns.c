/* Lists where whole turns can lead, for the comparisons with engines whose action is a whole turn:
 *
 *   list-turns SPEC < POSITIONS
 *
 * For each line of input, it writes the position after each way of playing the turn, and then an empty line. */
#include <simul/games.h>

enum { MOST_ACTIONS = 256, POSITION_WORDS = 64, LONGEST_LINE = 1024 };

static tn_status list(const sim_game *game, sim_batch *batch, const void *position, tn_error *error) {
  bool legal[MOST_ACTIONS], terminated;
  int32_t mover, next;
  uint64_t after[POSITION_WORDS];
  TN_TRY(sim_batch_set_positions(batch, NULL, 1, position, error));
  TN_TRY(sim_batch_observe(batch, NULL, &(sim_outputs){.legal = legal, .to_play = &mover}, error));
  for (int32_t action = 0; action < sim_game_about(game)->actions; action++) {
    if (!legal[action]) continue;
    TN_TRY(sim_batch_set_positions(batch, NULL, 1, position, error));
    TN_TRY(sim_batch_step(batch, &action, &(sim_outputs){.to_play = &next, .terminated = &terminated}, error));
    TN_TRY(sim_batch_get_positions(batch, NULL, 1, after, error));
    if (next == mover && !terminated) {
      TN_TRY(list(game, batch, after, error));
    } else {
      sim_position_print(game, after, stdout);
      putchar('\n');
    }
  }
  return TN_OK;
}

static tn_status list_all(const sim_game *game, sim_batch *batch, tn_error *error) {
  char line[LONGEST_LINE];
  uint64_t position[POSITION_WORDS];
  if (sim_game_about(game)->actions > MOST_ACTIONS || sim_game_about(game)->position_bytes > sizeof position)
    return tn_fail(error, TN_INVALID, "the game is too large");
  while (fgets(line, sizeof line, stdin)) {
    TN_TRY(sim_position_parse(game, line, position, error));
    TN_TRY(list(game, batch, position, error));
    putchar('\n');
  }
  return TN_OK;
}

int main(int count, char **arguments) {
  tn_error error = {TN_INVALID, "usage: list-turns SPEC < POSITIONS"};
  sim_game *game = count == 2 ? sim_game_open(arguments[1], &error) : NULL;
  sim_batch_options options = {1, .machine.threads = 1, .manual_reset = true};
  sim_batch *batch = game ? sim_batch_create(game, &options, &error) : NULL;
  tn_status status = batch ? list_all(game, batch, &error) : error.status;
  if (status) fprintf(stderr, "list-turns: %s\n", error.message);
  sim_batch_free(batch);
  sim_game_free(game);
  return status != TN_OK;
}
