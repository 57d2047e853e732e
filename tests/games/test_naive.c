/* Random games agree with the naive rules, on boards that fill part of a word, one word and several. */
#include "tests/games/naive.h"

static int compare_go(int size, bool repeat_loses, int games) {
  char spec[SIM_SPEC_BYTES];
  snprintf(spec, sizeof spec, "go:size=%d,komi=1,superko=%s,history=%d", size, repeat_loses ? "lose" : "forbid",
           size < 9 ? 1 : 8);
  return compare_with_naive(spec, &naive_go, (naive){size, size, .repeat_loses = repeat_loses, .komi = 1}, games);
}

static void compare_superko(int size, int games) {
  cr_assert_gt(compare_go(size, false, games), 0, "no repeat beyond simple ko arose under superko=forbid");
  cr_assert_gt(compare_go(size, true, games), 0, "no repeat beyond simple ko arose under superko=lose");
}

Test(naive, go_2x2_agrees_on_superko) { compare_superko(2, 3000); }
Test(naive, go_3x3_agrees_on_superko) { compare_superko(3, 6000); }
Test(naive, go_4x4_agrees_on_superko) { compare_superko(4, 4000); }
Test(naive, go_5x5_agrees_on_superko) { compare_superko(5, 2000); }
Test(naive, go_7x7_agrees_on_superko) { compare_superko(7, 600); }
Test(naive, go_9x9_agrees_on_superko) { compare_superko(9, 300); }
Test(naive, go_19x19_agrees) { compare_go(19, false, 6); }

Test(naive, gomoku_agrees) {
  compare_with_naive("tic_tac_toe", &naive_gomoku, (naive){3, 3, 3}, 500);
  compare_with_naive("gomoku", &naive_gomoku, (naive){15, 15, 5}, 200);
  compare_with_naive("gomoku:size=9,k=7", &naive_gomoku, (naive){9, 9, 7}, 500);
}

Test(naive, connect_four_agrees) {
  compare_with_naive("connect_four", &naive_connect_four, (naive){6, 7, 4}, 1000);
  compare_with_naive("connect_four:rows=7,columns=11", &naive_connect_four, (naive){7, 11, 4}, 1000);
  compare_with_naive("connect_four:rows=5,columns=3", &naive_connect_four, (naive){5, 3, 4}, 500);
}

Test(naive, othello_agrees) {
  compare_with_naive("othello", &naive_othello, (naive){8, 8}, 300);
  compare_with_naive("othello:size=4", &naive_othello, (naive){4, 4}, 1000);
  compare_with_naive("othello:size=10", &naive_othello, (naive){10, 10}, 200);
}

Test(naive, hex_agrees) {
  compare_with_naive("hex", &naive_hex, (naive){11, 11, .swap = true}, 200);
  compare_with_naive("hex:size=3", &naive_hex, (naive){3, 3, .swap = true}, 1000);
  compare_with_naive("hex:size=7,swap=false", &naive_hex, (naive){7, 7}, 300);
}
