/* Perft's options. The games' own counts are in tests/games. */
#include "tests/engine/race.h"

static uint64_t perft(const sim_game *game, sim_perft_options options) {
  uint64_t nodes;
  options.machine.threads = 1;
  assert_ok(sim_perft(game, &options, &nodes, &last_error));
  return nodes;
}

/* The race to 4 without dice, where both actions gain a point and a roll keeps the turn. */
static uint64_t count_race(race_position position, int depth, bool turns) {
  if (!depth) return 1;
  uint64_t nodes = 0;
  if (++position.points[position.to_play] == 4) return depth == 1 ? 2 : 0;
  nodes += count_race(position, turns ? depth : depth - 1, turns);
  position.to_play = (position.to_play + 1) % RACE_PLAYERS;
  return nodes + count_race(position, depth - 1, turns);
}

Test(perft, counts_turns_or_actions) {
  sim_game *game = open_race("dice=false,target=4");
  for (int turns = 0; turns < 2; turns++)
    for (int depth = 0; depth <= 11; depth++)
      cr_assert_eq(perft(game, (sim_perft_options){depth, turns, .batch = 5, .machine.device = "interpreter"}),
                   count_race((race_position){}, depth, turns), "depth %d, turns %d", depth, turns);
  sim_game_free(game);
}

Test(perft, the_count_under_an_action_is_that_of_its_position) {
  table t = table_single("tic_tac_toe");
  uint64_t position[8], child[8], by_action[9];
  assert_ok(sim_position_parse(t.game, "xx./o../o.. x", position, &last_error));
  for (int depth = 1; depth <= 5; depth++) {
    uint64_t total = perft(t.game, (sim_perft_options){depth, .position = position, .by_action = by_action});
    for (int32_t action = 0; action < 9; action++) {
      assert_ok(sim_batch_set_positions(t.batch, NULL, 1, position, &last_error));
      bool legal = !sim_batch_step(t.batch, &action, NULL, NULL);
      assert_ok(sim_batch_get_positions(t.batch, NULL, 1, child, &last_error));
      cr_assert_eq(by_action[action], legal ? perft(t.game, (sim_perft_options){depth - 1, .position = child}) : 0);
      total -= by_action[action];
    }
    cr_assert_eq(total, 0);
  }
  table_close(&t);
}

Test(perft, ignores_its_batch_size_and_the_ply_limit) {
  sim_game *game = open_game("othello:max_plies=2");
  for (int batch = 1; batch < 2000; batch *= 11)
    cr_assert_eq(perft(game, (sim_perft_options){6, .batch = batch}), 8200);
  sim_game_free(game);
}

Test(perft, refuses_chance_and_wrong_arguments) {
  sim_game *race = open_race(NULL), *game = open_game("tic_tac_toe");
  uint64_t nodes, position[8];
  assert_refused(sim_perft(race, &(sim_perft_options){1}, &nodes, &last_error), TN_INVALID, "has chance");
  assert_refused(sim_perft(game, &(sim_perft_options){-1}, &nodes, &last_error), TN_INVALID, "depth");
  assert_refused(sim_perft(game, &(sim_perft_options){SIM_MAX_PERFT_DEPTH + 1}, &nodes, &last_error), TN_INVALID,
                 "depth");
  assert_refused(sim_perft(game, &(sim_perft_options){1, .batch = -1}, &nodes, &last_error), TN_INVALID, "-1");
  assert_refused(sim_perft(game, &(sim_perft_options){5, .machine.memory = 1000}, &nodes, &last_error), TN_NO_MEMORY,
                 "would fit");
  assert_ok(sim_position_parse(game, "xxx/oo./... x", position, &last_error));
  assert_refused(sim_perft(game, &(sim_perft_options){1, .position = position}, &nodes, &last_error), TN_INVALID,
                 "has a line");
  sim_game_free(race);
  sim_game_free(game);
}
