/* Plays random games side by side, and writes them to standard output for the comparisons with other engines:
 *
 *   stream-games SPEC GAMES
 *
 * There is a frame for the start and one for each step, until every game is over. A frame holds, for all the games,
 * the i32 actions that led to it, the i32 players to move, the i32 chance outcomes, the f32 rewards and the
 * observations (f32 if they must be, else bytes), and then as bytes the terminated and truncated flags and the masks.
 */
#include <simul/games.h>
#include <stdlib.h>
#include <string.h>

static tn_status stream(sim_batch *batch, const sim_game_info *info, tn_error *error) {
  size_t games = (size_t)sim_batch_size(batch);
  tn_format format = info->observation_type == TN_F32 ? TN_AS_F32 : TN_AS_BYTES;
  size_t seen = games * tn_format_bytes(format, tn_cells(info->observation_shape));
  size_t bytes = seen + games * (size_t)(10 + 4 * (info->players + info->chance_site_count) + info->actions);
  int32_t *frame = calloc(bytes, 1);
  if (!frame) return tn_fail(error, TN_NO_MEMORY, "out of memory");
  sim_outputs out = {.format = format, .to_play = frame + games, .chance = frame + 2 * games};
  out.rewards = (void *)(out.chance + games * (size_t)info->chance_site_count);
  out.observation = out.rewards + games * (size_t)info->players;
  out.terminated = (bool *)out.observation + seen;
  out.truncated = out.terminated + games;
  out.legal = out.truncated + games;
  tn_status status = sim_batch_restart(batch, 0, &out, error);
  while (!status && fwrite(frame, bytes, 1, stdout) && memchr(out.legal, true, games * (size_t)info->actions)) {
    status = sim_batch_sample(batch, frame, error);
    if (!status) status = sim_batch_step(batch, frame, &out, error);
  }
  free(frame);
  return status;
}

int main(int count, char **arguments) {
  tn_error error = {TN_INVALID, "usage: stream-games SPEC GAMES"};
  sim_game *game = count == 3 ? sim_game_open(arguments[1], &error) : NULL;
  sim_batch_options options = {game ? strtol(arguments[2], NULL, 10) : 0, .machine.threads = 1, .manual_reset = true};
  sim_batch *batch = game ? sim_batch_create(game, &options, &error) : NULL;
  tn_status status = batch ? stream(batch, sim_game_about(game), &error) : error.status;
  if (status) fprintf(stderr, "stream-games: %s\n", error.message);
  sim_batch_free(batch);
  sim_game_free(game);
  return status != TN_OK;
}
