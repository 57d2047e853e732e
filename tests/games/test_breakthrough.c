/* Breakthrough. The perft counts are OpenSpiel's; the other expected values are model-labelled, from the rules. */
#include "tests/support/expect.h"

static const char small[] = "breakthrough:rows=5,columns=3";

Test(breakthrough, perft) { expect_perft("breakthrough", false, (uint64_t[]){22, 484, 11132, 256036, 6182818, 0}); }

Test(breakthrough, pieces_capture_on_the_diagonals_only) {
  table t = table_single(small);
  table_set(&t, 0, ".../oo./.x./.../... x");
  assert_text(table_moves(&t, 0), "b3a4 b3c4");
  expect_after(&t, ".../oo./.x./.../... x", "b3a4", ".../xo./.../.../... o");
  table_set(&t, 0, ".../o../xx./.../... o");
  assert_text(table_moves(&t, 0), "a4b3");
  table_close(&t);
}

Test(breakthrough, pieces_neither_take_their_own_nor_leave_the_board) {
  table t = table_single(small);
  assert_text(table_position(&t, 0), "ooo/ooo/.../xxx/xxx x");
  assert_text(table_moves(&t, 0), "b2a3 c2b3 a2a3 b2b3 c2c3 a2b3 b2c3");
  table_close(&t);
}

Test(breakthrough, the_far_row_wins_for_either_side) {
  table t = table_single(small);
  expect_after(&t, "o../.x./.../.o./x.. x", "b4a5", "x../.../.../.o./x.. o");
  expect_end(&t, "far_row", 1, -1);
  expect_after(&t, "o../.x./.../.o./x.. o", "b2b1", "o../.x./.../.../xo. x");
  expect_end(&t, "far_row", -1, 1);
  table_close(&t);
}

Test(breakthrough, taking_the_last_piece_wins) {
  table t = table_single(small);
  expect_after(&t, ".../o../.x./.../... o", "a4b3", ".../.../.o./.../... x");
  expect_end(&t, "no_pieces", -1, 1);
  table_close(&t);
}

Test(breakthrough, each_player_sees_their_own_pieces_move_up) {
  table t = table_single(small);
  table_set(&t, 0, ".../o../.../.../..x x");
  for (int cell = 0; cell < 30; cell++) cr_assert_eq(t.observation[cell], cell == 14 || cell == 15 + 3);
  table_look_as(&t, 1);
  for (int cell = 0; cell < 30; cell++) cr_assert_eq(t.observation[cell], cell == 9 || cell == 15 + 2);
  table_close(&t);
}

Test(breakthrough, the_mirror_exchanges_left_and_right) {
  table t = table_single(small);
  int32_t images[45], action;
  uint64_t position[8];
  cr_assert_eq(t.info->symmetry_count, 2);
  sim_symmetry_maps(t.game, 1, images, NULL);
  assert_ok(sim_batch_get_positions(t.batch, NULL, 1, position, &last_error));
  assert_ok(sim_action_parse(t.game, position, t.legal, "a2b3", &action, &last_error));
  cr_assert(!strcmp(table_name(&t, 0, images[action]).text, "c2b3"));
  table_close(&t);
}

Test(breakthrough, a_wrong_position_is_refused) {
  static const char *const cases[][2] = {
      {"x../.../.o./.../... x", "already won"}, {".../.../.x./.../o.. o", "already won"},
      {".../.../.x./.../... x", "already won"}, {"ooo/ooo/o../xxx/xxx x", "more pieces"},
      {"ooo/ooo/xxx/xxx x", "has 4 rows"},
  };
  expect_refusals(small, cases, COUNT_OF(cases));
}
