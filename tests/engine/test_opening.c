/* Opening a game: its options, and mistakes in its rules. */
#include "tests/engine/race.h"

Test(opening, a_wrong_name_or_option_is_explained) {
  static const char *const cases[][2] = {
      {"", "there is no game"},
      {"conect_four", "did you mean 'connect_four'"},
      {"go:sise=9", "did you mean 'size'"},
      {"go:size=20", "whole number from 2 to 19"},
      {"go:size=9.5", "whole number"},
      {"go:size=9x", "cannot be '9x'"},
      {"go:size", "cannot be ''"},
      {"go:komi=nan", "cannot be 'nan'"},
      {"go:superko=allow", "choose from forbid, lose"},
      {"go_9x9:size=13", "given twice"},
      {"go:max_plies=5001", "at most 5000"},
      {"hex:swap=maybe", "choose from false, true"},
      {"othello:size=7", "must be even"},
      {"gomoku:size=4", "does not fit"},
      {"tic_tac_toe:max_plies=0", "from 1 to 1000000"},
      {"tic_tac_toe:layout=nhwc", "choose from chw, hwc"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++) {
    assert_refused(!sim_game_open(cases[i][0], &last_error), TN_INVALID, cases[i][1]);
    cr_assert_null(sim_game_open(cases[i][0], NULL));
  }
}

Test(opening, the_spec_lists_every_option_and_opens_the_same_game) {
  sim_game *game = open_game(" GO_9x9 : Komi = -0.5 , layout=HWC ");
  const char *spec = sim_game_about(game)->spec;
  cr_assert_str_eq(spec, "go:size=9,komi=-0.5,superko=forbid,history=8,max_plies=162,layout=hwc");
  sim_game *again = open_game(spec);
  cr_assert_str_eq(sim_game_about(again)->spec, spec);
  sim_game_free(game);
  sim_game_free(again);
}

static void assert_rules_refused(sim_rules rules, const char *words) {
  assert_refused(!sim_game_create(&rules, NULL, NULL, &last_error), TN_INVALID, words);
}

static void assert_blames_line(sim_rules rules, int line) {
  char place[64];
  snprintf(place, sizeof place, "test_opening.c:%d", line);
  assert_rules_refused(rules, place);
}

enum { MISMATCH_LINE = __LINE__ + 1 };
static tn_value mismatched(const sim_state *s) { return tn_eq(s->field[0], tn_full(s->graph, TN_U8, TN_SHAPE(2), 0)); }

enum { DRAW_LINE = __LINE__ + 1 };
static tn_value drawing(const sim_state *s) { return sim_chance((sim_state *)s, "late", s->field[0]); }

enum { REPEAT_LINE = __LINE__ + 1 };
static void drawing_again(sim_state *s, tn_value action) { s->to_play = sim_chance(s, "secret", s->field[0]); }

Test(opening, a_mistake_in_the_rules_names_its_file_and_line) {
  sim_rules rules = race_rules;
  rules.legal = mismatched;
  assert_blames_line(rules, MISMATCH_LINE);
  rules = race_rules;
  rules.ending = drawing;
  assert_blames_line(rules, DRAW_LINE);
  rules = race_rules;
  rules.play = drawing_again;
  assert_blames_line(rules, REPEAT_LINE);
}

static tn_value three_actions(const sim_state *s) { return tn_eq(s->field[0], 0); }
static tn_value nothing(const sim_state *s) { return (tn_value){}; }
static void retyping(sim_state *s, tn_value action) { s->field[1] = action; }

static const char *nine_players(sim_setup *setup, const int *option, int max_plies) {
  *setup = (sim_setup){9, 2};
  return NULL;
}

Test(opening, a_wrong_result_names_its_function) {
  sim_rules rules = race_rules;
  rules.legal = three_actions;
  assert_rules_refused(rules, "in legal(), the flattened result must be bool[2], not bool[3]");
  rules = race_rules;
  rules.ending = nothing;
  assert_rules_refused(rules, "in ending()");
  rules.play = retyping;
  assert_rules_refused(rules, "in play(), secret must be u8");
  rules.declare = nine_players;
  assert_rules_refused(rules, "9 players");
  rules.observe = NULL;
  assert_rules_refused(rules, "rules need");
}

static tn_value no_actions_later(const sim_state *s) { return tn_broadcast(tn_lt(s->ply, 2), TN_SHAPE(2)); }

Test(opening, rules_that_leave_no_action_still_end_a_run) {
  sim_rules rules = race_rules;
  rules.legal = no_actions_later;
  sim_game *game = sim_game_create(&rules, "max_plies=5", NULL, &last_error);
  sim_summary summary;
  assert_ok(sim_run(game, &(sim_run_options){3, .machine = {"interpreter", 1}}, &summary, &last_error));
  cr_assert_eq(summary.truncated, 3);
  sim_game_free(game);
}
