/* Positions that invite mistakes. The expected values are model-labelled, from the rule books. */
#include "tests/support/table.h"

static bool is_legal_after(const char *spec, const char *numbers, int action) {
  table t = table_single(spec);
  table_play_numbers(&t, numbers);
  bool legal = t.legal[action];
  table_close(&t);
  return legal;
}

Test(cases, go_snapback_is_no_ko) { cr_assert(is_legal_after("go:size=3,history=1", "6 4 5 2 7 3 0 1", 0)); }

Test(cases, go_ko_is_retaken_only_after_a_move_elsewhere) {
  cr_assert_not(is_legal_after("go:size=5,history=1", "1 2 5 8 11 12 24 6 7", 6));
  cr_assert(is_legal_after("go:size=5,history=1", "1 2 5 8 11 12 24 6 7 25 23", 6));
}

Test(cases, go_superko_depends_on_how_a_board_was_reached) {
  cr_assert_not(is_legal_after("go:size=5,history=1", "1 5 3 6 7 24 0 2", 1));
  cr_assert(is_legal_after("go:size=5,history=1", "0 5 1 6 3 24 7 2", 1));
}

Test(cases, go_repeat_loses_when_it_is_not_forbidden) {
  table t = table_single("go:size=5,history=1,superko=lose,komi=-100");
  table_play_numbers(&t, "1 5 3 6 7 24 0 2 1");
  cr_assert_str_eq(table_reason(&t, 0), "repetition");
  cr_assert(table_paid(&t, 0, -1, 1));
  table_close(&t);
}

Test(cases, go_tie_is_a_draw) {
  table t = table_single("go:size=3,history=1,komi=0");
  table_set(&t, 0, "x../.../..o x");
  table_play(&t, "pass pass");
  cr_assert(t.out.terminated[0] && t.out.score[0] == 1 && t.out.score[1] == 1 && table_paid(&t, 0, 0, 0));
  table_close(&t);
}

Test(cases, go_is_scored_at_the_ply_limit) {
  table t = table_single("go_9x9:max_plies=1");
  table_play(&t, "E5");
  cr_assert_str_eq(table_reason(&t, 0), "move_limit");
  cr_assert(t.out.terminated[0] && !t.out.truncated[0] && t.out.score[0] == 81 && table_paid(&t, 0, 1, -1));
  table_close(&t);
}

Test(cases, connect_four_is_won_on_the_edge) {
  table t = table_single("connect_four");
  table_play(&t, "4 4 5 5 6 6 7");
  cr_assert(t.out.terminated[0] && table_paid(&t, 0, 1, -1));
  table_close(&t);
}

Test(cases, othello_passes_only_when_forced) {
  table t = table_single("othello");
  table_play(&t, "d3 c3 b3 b2 f5 a3 a1 c1");
  assert_text(table_moves(&t, 0), "pass");
  table_play(&t, "pass");
  assert_text(table_moves(&t, 0), "e3 f6");
  table_close(&t);
}

Test(cases, othello_with_equal_discs_is_a_draw) {
  table t = table_single("othello");
  table_set(&t, 0, "xxxxxxxx/xxxxxxxx/xxxxxxxx/xxxxxxxx/oooooooo/oooooooo/oooooooo/oooooooo x");
  cr_assert(t.out.terminated[0] && t.out.score[0] == 32 && t.out.score[1] == 32 && table_paid(&t, 0, 0, 0));
  table_close(&t);
}

Test(cases, hex_swap_mirrors_the_stone_and_is_offered_once) {
  table t = table_single("hex");
  cr_assert_not(t.legal[121]);
  table_play_numbers(&t, "1 121");
  for (int cell = 0; cell < 121; cell++) cr_assert(!t.observation[cell] && t.observation[121 + cell] == (cell == 11));
  cr_assert(t.out.to_play[0] == 0 && !t.legal[121]);
  table_play_numbers(&t, "1");
  cr_assert_not(t.legal[121]);
  table_close(&t);
}
