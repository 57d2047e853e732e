/* Names of games and moves, and positions as text. */
#include "tests/support/table.h"

Test(notation, an_action_out_of_range_has_no_name) {
  sim_game *game = open_game("tic_tac_toe");
  cr_assert(!*sim_action_name(game, NULL, -1).text && !*sim_action_name(game, NULL, 9).text);
  sim_game_free(game);
}

Test(notation, moves_have_their_customary_names_in_any_case) {
  static const struct {
    const char *spec, *name;
    int32_t action;
  } moves[] = {{"tic_tac_toe", "a3", 0}, {"tic_tac_toe", " B2\n", 4}, {"connect_four", "7", 6},
               {"gomoku", "h8", 112},    {"othello", "d3", 19},       {"othello", "PASS", 64},
               {"hex", "f6", 60},        {"hex", "swap", 121},        {"go", "A19", 0},
               {"go", "t1", 360},        {"go_9x9", "J9", 8},         {"go_19x19", "pass", 361}};
  for (int i = 0; i < COUNT_OF(moves); i++) {
    sim_game *game = open_game(moves[i].spec);
    int32_t action;
    assert_ok(sim_action_parse(game, NULL, NULL, moves[i].name, &action, &last_error));
    cr_assert_eq(action, moves[i].action, "%s in %s", moves[i].name, moves[i].spec);
    sim_game_free(game);
  }
}

Test(notation, a_wrong_move_name_is_refused) {
  static const char *const names[] = {"", "I5", "K1", "A0", "A10", "A1 A2", "passs", "\xff", NULL};
  sim_game *game = open_game("go_9x9");
  int32_t action = -7;
  for (int i = 0; i < COUNT_OF(names); i++)
    assert_refused(sim_action_parse(game, NULL, NULL, names[i], &action, &last_error), TN_INVALID,
                   "is not a move of go");
  cr_assert_eq(action, -7);
  sim_game_free(game);
}

Test(notation, every_position_of_a_game_reads_back) {
  for (int index = 0; sim_shipped_rules(index); index++) {
    table t = table_single(sim_shipped_rules(index)->name), copy = table_single(t.info->spec);
    while (!table_finished(&t, 0)) {
      table_step_at_random(&t, 1);
      text position = table_position(&t, 0);
      table_set(&copy, 0, position.letters);
      assert_text(table_position(&copy, 0), position.letters);
      /* Go's text leaves out its passes and its history. */
      if (!strcmp(t.info->name, "go")) continue;
      cr_assert(copy.out.hash[0] == t.out.hash[0] && copy.out.reason[0] == t.out.reason[0]);
      cr_assert_arr_eq(copy.legal, t.legal, (size_t)t.info->actions);
    }
    table_close(&t);
    table_close(&copy);
  }
}

Test(notation, a_position_is_its_rows_from_the_top) {
  table t = table_single("tic_tac_toe");
  table_play(&t, "a3 b2 c1");
  assert_text(table_position(&t, 0), "x../.o./..x o");
  table_set(&t, 0, "  O../.X./...  X\n");
  assert_text(table_position(&t, 0), "o../.x./... x");
  table_close(&t);
}

Test(notation, a_diagram_labels_rows_and_columns) {
  sim_game *game = open_game("tic_tac_toe");
  uint64_t position[8];
  text diagram = {""};
  assert_ok(sim_position_parse(game, "x../.o./..x o", position, &last_error));
  FILE *file = fmemopen(diagram.letters, sizeof diagram.letters, "w");
  sim_position_draw(game, position, file);
  fclose(file);
  assert_text(diagram, "   a b c\n 3 x . .\n 2 . o .\n 1 . . x\n");
  sim_game_free(game);
}

Test(notation, a_wrong_position_is_refused_with_its_fault) {
  static const char *const cases[][3] = {
      {"tic_tac_toe", "", "side to move"},
      {"tic_tac_toe", ".../.../...", "side to move"},
      {"tic_tac_toe", ".../.../... z", "side to move"},
      {"tic_tac_toe", ".../... x", "has 2 rows"},
      {"tic_tac_toe", ".../.../.../ x", "has 4 rows"},
      {"tic_tac_toe", ".../.../xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx o", "has 40 cells"},
      {"tic_tac_toe", "...//... x", "has 0 cells"},
      {"tic_tac_toe", ".../.q./... x", "may hold only"},
      {"tic_tac_toe", "xxx/oo./... x", "already has a line"},
      {"connect_four", "......./......./......./......./x....../....... o", "empty cell below"},
      {"hex:size=3", "x../x../x.. x", "already joined"},
      {"go:size=3,history=1", "xo./o../... x", "no liberty"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++) {
    table t = table_single(cases[i][0]);
    text before = table_position(&t, 0);
    assert_refused(table_try_position(&t, 0, cases[i][1]), TN_INVALID, cases[i][2]);
    assert_text(table_position(&t, 0), before.letters);
    table_close(&t);
  }
}

Test(notation, no_game_accepts_two_stones_in_a_cell) {
  for (int index = 0; sim_shipped_rules(index); index++) {
    table t = table_single(sim_shipped_rules(index)->name);
    bool *position = zeroed(1, t.info->position_bytes);
    int64_t cells = tn_cells(t.info->fields[0].shape) / 2;
    if (t.info->fields[0].type == TN_BOOL && t.info->players == 2) {
      position[cells - 1] = position[2 * cells - 1] = true;
      assert_refused(sim_batch_set_positions(t.batch, NULL, 1, position, &last_error), TN_INVALID, "both players");
    }
    free(position);
    table_close(&t);
  }
}
