/* Checkers. Apart from the published perft counts, the expected values are model-labelled, from the rules. */
#include "tests/support/expect.h"

/* A position from a list of pieces such as "x11 O32", and what follows the rows. */
static text placed(const char *pieces, const char *rest) {
  text position = {""};
  snprintf(position.letters, sizeof position.letters, "%s %s",
           "......../......../......../......../......../......../......../........", rest);
  for (char *end; *pieces; pieces = end + (*end == ' ')) {
    long index = strtol(pieces + 1, &end, 10) - 1, row = index / 4;
    position.letters[9 * row + 2 * (index % 4) + (row % 2 == 0)] = *pieces;
  }
  return position;
}

static table table_with(const char *pieces, const char *rest) {
  table t = table_single("checkers");
  table_set(&t, 0, placed(pieces, rest).letters);
  return t;
}

static void expect_position(table *t, const char *pieces, const char *rest) {
  text expected = placed(pieces, rest);
  assert_text(table_position(t, 0), expected.letters);
}

Test(checkers, perft_by_turns) {
  expect_perft("checkers", true, (uint64_t[]){7, 49, 302, 1469, 7361, 36768, 179740, 845931, 3963680, 18391564, 0});
}

Test(checkers, squares_have_their_standard_numbers) {
  table t = table_single("checkers");
  assert_text(table_moves(&t, 0), "11-16 10-15 9-14 12-16 11-15 10-14 9-13");
  table_play(&t, "11-15 22-18");
  assert_text(table_position(&t, 0), ".x.x.x.x/x.x.x.x./.x.x...x/....x.../...o..../o...o.o./.o.o.o.o/o.o.o.o. x");
  assert_text(table_moves(&t, 0), "15x22");
  table_play(&t, "15-22");
  assert_text(table_moves(&t, 0), "26x17 25x18");
  table_close(&t);
}

Test(checkers, men_go_forward_and_kings_one_step_either_way) {
  table t = table_with("x15 o10 o11", "x");
  assert_text(table_moves(&t, 0), "15-19 15-18");
  table_set(&t, 0, placed("X15 o29", "x").letters);
  assert_text(table_moves(&t, 0), "15-19 15-18 15-11 15-10");
  table_set(&t, 0, placed("X15 o10 O19", "x").letters);
  assert_text(table_moves(&t, 0), "15x24 15x6");
  table_close(&t);
}

Test(checkers, a_capture_must_be_finished_by_the_same_piece) {
  table t = table_with("x18 X11 x24 x1 o22 o28", "o");
  assert_text(table_moves(&t, 0), "28x19 22x15");
  table_play(&t, "22x15");
  expect_position(&t, "X11 x24 x1 o15 o28", "o jumping=15");
  assert_text(table_moves(&t, 0), "15x8");
  table_set(&t, 0, placed("X11 x24 x1 o15 o28", "o jumping=15").letters);
  assert_text(table_moves(&t, 0), "15x8");
  table_set(&t, 0, placed("x18 X11 x24 x1 o22 o28", "o").letters);
  table_play(&t, "22x15x8");
  expect_position(&t, "x24 x1 o8 o28", "x");
  table_close(&t);
}

Test(checkers, crowning_ends_the_turn_but_a_king_jumps_on) {
  table t = table_with("x22 o26 o27", "x");
  table_play(&t, "22x31");
  expect_position(&t, "X31 o27", "o");
  table_set(&t, 0, placed("X22 o26 o27", "x").letters);
  table_play(&t, "22x31x24");
  expect_end(&t, "no_moves", 1, -1);
  table_close(&t);
}

Test(checkers, a_king_may_jump_round_to_its_own_square) {
  table t = table_with("X10 o14 o15 o22 o23 o32", "x");
  table_play(&t, "10x19x26x17x10");
  expect_position(&t, "X10 o32", "o");
  table_close(&t);
}

Test(checkers, a_blocked_side_loses_even_on_the_fortieth_move) {
  table t = table_with("x21 O22 O30 o25", "o quiet=79");
  table_play(&t, "22-18");
  expect_end(&t, "no_moves", -1, 1);
  table_close(&t);
}

Test(checkers, forty_quiet_moves_each_draw) {
  table t = table_with("X1 x4 O32", "x quiet=78");
  table_play(&t, "1-5");
  cr_assert_not(table_finished(&t, 0));
  table_play(&t, "32-28");
  expect_end(&t, "forty_moves", 0, 0);
  table_set(&t, 0, placed("X1 x4 O32", "x quiet=79").letters);
  table_play(&t, "4-8");
  expect_position(&t, "X1 x8 O32", "o");
  table_set(&t, 0, placed("X1 O6 O32", "x quiet=79").letters);
  table_play(&t, "1x10");
  expect_position(&t, "X10 O32", "o");
  table_close(&t);
}

static const char there_and_back[] = "1-5 32-28 5-1 28-32";

Test(checkers, the_third_occurrence_draws) {
  table t = table_with("X1 x4 O32", "x");
  table_play(&t, there_and_back);
  table_play(&t, "1-5 32-28 5-1");
  cr_assert_not(table_finished(&t, 0));
  table_play(&t, "28-32");
  expect_end(&t, "repetition", 0, 0);
  table_close(&t);
}

Test(checkers, a_position_repeats_by_any_route_but_not_across_a_mans_move) {
  table t = table_with("X1 x4 O32 o29", "x");
  table_play(&t, "1-6 32-27 6-10 27-23 10-6 23-27 6-1 27-32 1-5 32-28 5-1 28-32");
  expect_end(&t, "repetition", 0, 0);
  table_set(&t, 0, placed("X1 x4 O32 o29", "x").letters);
  table_play(&t, "1-6 32-27 6-10 27-23 10-6 23-27 6-1 27-32 1-5 32-28 4-8 29-25");
  table_play(&t, "5-9 28-24 9-6 24-27 6-10 27-23 10-6 23-27 6-1 27-32");
  cr_assert_not(table_finished(&t, 0));
  table_close(&t);
}

Test(checkers, play_goes_on_without_adjudication) {
  table t = table_open("checkers", (sim_batch_options){1, .manual_reset = true, .skip_adjudication = true});
  table_set(&t, 0, placed("X1 O32", "x").letters);
  for (int i = 0; i < 70; i++) table_play(&t, there_and_back);
  expect_position(&t, "X1 O32", "x quiet=255");
  table_close(&t);
}

Test(checkers, the_waiting_player_sees_the_board_from_their_side) {
  table t = table_with("x1 X2 x18 o22 O32", "o jumping=22");
  table_look_as(&t, 0);
  const int cells[] = {62, 21, 60, 1, 21};
  for (int i = 0; i < t.cells; i++) cr_assert_eq(t.observation[i], i % 64 == cells[i / 64] || i == 28, "cell %d", i);
  table_close(&t);
}

Test(checkers, the_diagram_gives_the_numbers_of_the_squares) {
  expect_diagram("checkers", placed("x1 X5 O28 o32", "o").letters,
                 "   x   .   .   .       1   2   3   4\n"
                 " X   .   .   .       5   6   7   8\n"
                 "   .   .   .   .       9  10  11  12\n"
                 " .   .   .   .      13  14  15  16\n"
                 "   .   .   .   .      17  18  19  20\n"
                 " .   .   .   .      21  22  23  24\n"
                 "   .   .   .   O      25  26  27  28\n"
                 " .   .   .   o      29  30  31  32\n");
}

Test(checkers, a_wrong_position_is_refused) {
  static const char *const texts[][2] = {
      {"", "side to move"},
      {"......../........ x", "has 2 rows"},
      {".x/......../......../......../......../......../......../o....... x", "has 2 cells"},
      {".k....../......../......../......../......../......../......../o....... x", "may hold only"},
      {"x......./......../......../......../......../......../......../o....... x", "light square"},
  };
  expect_refusals("checkers", texts, COUNT_OF(texts));
  static const char *const cases[][3] = {
      {"x30 o20", "x", "uncrowned"},
      {"x10 o2", "x", "uncrowned"},
      {"x10", "x", "already won"},
      {"x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 o32", "o", "more than 12"},
      {"x10 o32", "x jumping=10", "jump in progress"},
      {"x10 o14", "x jumping=14", "jump in progress"},
      {"x10 o14", "x jumping=33", "not 'jumping=33'"},
      {"x10 o14", "x jumping=0", "not 'jumping=0'"},
      {"x10 o32", "x quiet=256", "not 'quiet=256'"},
      {"x10 o32", "x quiet=1.5", "not 'quiet=1.5'"},
      {"x10 o32", "x quiet=nan", "not 'quiet=nan'"},
      {"x10 o32", "x 3", "not '3'"},
  };
  table t = table_single("checkers");
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_refused(table_try_position(&t, 0, placed(cases[i][0], cases[i][1]).letters), TN_INVALID, cases[i][2]);
  bool *position = zeroed(1, t.info->position_bytes);
  position[t.info->fields[1].offset + 1] = true;
  assert_refused(sim_batch_set_positions(t.batch, NULL, 1, position, &last_error), TN_INVALID, "holds no piece");
  free(position);
  table_close(&t);
}
