/* Pig. The expected values are model-labelled, from the rules. */
#include "tests/support/chance.h"
#include "tests/support/expect.h"

static void roll(table *t, int face) {
  table_force(t, "die", face - 1);
  table_play(t, "roll");
}

Test(pig, rolls_add_up_until_a_hold_banks_them_or_a_one_loses_them) {
  table t = table_single("pig");
  assert_text(table_position(&t, 0), "0+0,0");
  roll(&t, 6);
  roll(&t, 2);
  assert_text(table_position(&t, 0), "0+8,0");
  table_play(&t, "hold");
  assert_text(table_position(&t, 0), "8,0+0");
  cr_assert_eq(table_drawn(&t, 0, "die"), -1);
  roll(&t, 5);
  roll(&t, 1);
  assert_text(table_position(&t, 0), "8+0,0");
  cr_assert(t.out.score[0] == 8 && t.out.score[1] == 0);
  table_close(&t);
}

Test(pig, the_target_is_reached_only_by_holding_which_is_then_the_only_move) {
  table t = table_single("pig");
  table_set(&t, 0, "99,90+9");
  assert_text(table_moves(&t, 0), "roll hold");
  table_set(&t, 0, "99,90+8");
  roll(&t, 2);
  assert_text(table_moves(&t, 0), "hold");
  table_play(&t, "hold");
  cr_assert_str_eq(table_reason(&t, 0), "target");
  cr_assert(table_paid(&t, 0, -1, 1));
  table_close(&t);
}

Test(pig, eight_players_take_turns_and_share_the_loss) {
  table t = table_single("pig:players=8,target=250");
  table_set(&t, 0, "249,2,3,4,5,6,7,8+9");
  uint8_t seen[17];
  assert_ok(sim_batch_observe(t.batch, &(int32_t){5}, &(sim_outputs){.observation = seen}, &last_error));
  cr_assert_arr_eq(seen, ((uint8_t[]){6, 7, 8, 249, 2, 3, 4, 5, 9, 0, 0, 1, 0, 0, 0, 0, 0}), sizeof seen);
  table_play(&t, "hold");
  roll(&t, 6);
  table_play(&t, "hold");
  assert_text(table_position(&t, 0), "255,2+0,3,4,5,6,7,17");
  for (int player = 0; player < 8; player++) cr_assert_eq(t.out.rewards[player], player ? -1.0F / 7 : 1);
  table_close(&t);
}

Test(pig, the_die_is_fair_and_a_fork_cannot_foresee_it) {
  enum { SLOTS = 6000 };
  table real = table_open("pig", (sim_batch_options){SLOTS}), search = table_open("pig", (sim_batch_options){SLOTS});
  assert_ok(sim_batch_fork(search.batch, NULL, real.batch, NULL, SLOTS, &last_error));
  table_play(&real, "roll");
  table_play(&search, "roll");
  int faces[6] = {}, foreseen = 0;
  for (int slot = 0; slot < SLOTS; slot++) {
    faces[table_drawn(&real, slot, "die")]++;
    foreseen += table_drawn(&real, slot, "die") == table_drawn(&search, slot, "die");
  }
  for (int face = 0; face < 6; face++) cr_assert(is_likely(faces[face], SLOTS, 1.0 / 6));
  cr_assert(is_likely(foreseen, SLOTS, 1.0 / 6));
  table_close(&real);
  table_close(&search);
}

Test(pig, a_wrong_position_is_refused_with_its_fault) {
  static const char *const cases[][2] = {
      {"", "needs 2 scores"},       {"0+0,0,", "and has 3"},        {"0,0", "needs + and the turn's total"},
      {"0+0,0+0", "and no other"},  {"0+,0", "'' is not a number"}, {"-1+0,0", "'-1' is not a number"},
      {"0+0,256", "from 0 to 255"}, {"0+0,1e1", "'1e1' is not"},    {"100+0,100", "more than one player"},
      {"99+7,0", "rolled again"},   {"0+0,106", "rolled again"},    {"90+200,0", "rolled again"},
  };
  expect_refusals("pig", cases, COUNT_OF(cases));
  table t = table_single("pig");
  table_set(&t, 0, " 99 + 6 , 0 ");
  assert_text(table_position(&t, 0), "99+6,0");
  table_close(&t);
}

Test(pig, the_diagram_has_a_line_for_each_player) {
  expect_diagram("pig", "12,40+7", " player 0   12\n player 1   40 + 7\n");
}
