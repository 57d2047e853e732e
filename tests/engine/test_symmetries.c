/* Where symmetries take actions, observations and positions. That games obey theirs is for sim_check() to test. */
#include "tests/engine/race.h"

static text turned_text(const sim_game *game, int symmetry, const char *position) {
  text image = {""};
  uint64_t before[32], after[32];
  cr_assert_leq(sim_game_about(game)->position_bytes, sizeof before);
  assert_ok(sim_position_parse(game, position, before, &last_error));
  sim_symmetry_apply(game, symmetry, before, after);
  FILE *file = fmemopen(image.letters, sizeof image.letters, "w");
  sim_position_print(game, after, file);
  fclose(file);
  return image;
}

Test(symmetries, the_eight_turns_of_a_square) {
  static const char *const images[] = {"xo./.../... x", ".ox/.../... x", ".../.../xo. x", ".../.../.ox x",
                                       "x../o../... x", "..x/..o/... x", ".../o../x.. x", ".../..o/..x x"};
  static const int32_t first_two[][2] = {{0, 1}, {2, 1}, {6, 7}, {8, 7}, {0, 3}, {2, 5}, {6, 3}, {8, 5}};
  sim_game *game = open_game("tic_tac_toe");
  cr_assert_eq(sim_game_about(game)->symmetry_count, 8);
  for (int symmetry = 0; symmetry < 8; symmetry++) {
    int32_t actions[9], cells[18];
    sim_symmetry_maps(game, symmetry, actions, NULL);
    sim_symmetry_maps(game, symmetry, NULL, cells);
    assert_text(turned_text(game, symmetry, images[0]), images[symmetry]);
    cr_assert(actions[0] == first_two[symmetry][0] && actions[1] == first_two[symmetry][1] && actions[4] == 4);
    for (int cell = 0; cell < 18; cell++) cr_assert_eq(cells[cell], cell / 9 * 9 + actions[cell % 9]);
  }
  assert_text(turned_text(game, 8, images[0]), images[0]);
  assert_text(turned_text(game, -1, images[0]), images[0]);
  sim_game_free(game);
}

Test(symmetries, columns_mirror_with_planes_last_and_survive_an_export) {
  size_t size;
  sim_game *original = open_game("connect_four:rows=4,columns=5,layout=hwc");
  void *bytes = sim_game_export(original, &size, &last_error);
  sim_game *game = sim_game_import(bytes, size, &last_error);
  int32_t actions[5], cells[4][5][2];
  cr_assert(game && sim_game_about(game)->symmetry_count == 2);
  sim_symmetry_maps(game, 1, actions, &cells[0][0][0]);
  cr_assert_arr_eq(actions, ((int32_t[]){4, 3, 2, 1, 0}), sizeof actions);
  cr_assert(cells[0][0][0] == 8 && cells[0][0][1] == 9 && cells[3][1][1] == 37 && cells[2][2][0] == 24);
  assert_text(turned_text(game, 1, "...../...../...../xo.x. o"), "...../...../...../.x.ox o");
  free(bytes);
  sim_game_free(original);
  sim_game_free(game);
}

Test(symmetries, a_pass_stays_a_pass) {
  int32_t actions[17];
  sim_game *game = open_game("othello:size=4");
  sim_symmetry_maps(game, 3, actions, NULL);
  cr_assert(actions[0] == 15 && actions[16] == 16);
  sim_game_free(game);
}

static const char *declare_turn(sim_setup *setup, const int *option, int max_plies) {
  race_rules.declare(setup, option, max_plies);
  setup->symmetries[0] = option[0];
  return NULL;
}

static int exchange(const int *option, int turn, int action) { return 1 - action; }
static int collide(const int *option, int turn, int action) { return 0; }
static int overshoot(const int *option, int turn, int action) { return action + 1; }

Test(symmetries, rules_may_turn_their_own_actions_but_only_into_one_another) {
  sim_rules rules = race_rules;
  rules.declare = declare_turn;
  rules.turn_action = exchange;
  sim_game *game = sim_game_create(&rules, "target=1", NULL, &last_error);
  int32_t actions[2];
  sim_symmetry_maps(game, 1, actions, NULL);
  cr_assert(actions[0] == 1 && actions[1] == 0);
  sim_game_free(game);
  assert_refused(!sim_game_create(&rules, "target=4", NULL, &last_error), TN_INVALID, "transposes what is not square");
  assert_refused(!sim_game_create(&rules, "target=8", NULL, &last_error), TN_INVALID, "not a turn from 1 to 7");
  rules.turn_action = collide;
  assert_refused(!sim_game_create(&rules, "target=1", NULL, &last_error), TN_INVALID, "takes action 1 to 0");
  rules.turn_action = overshoot;
  assert_refused(!sim_game_create(&rules, "target=1", NULL, &last_error), TN_INVALID, "takes action 1 to 2");
}
