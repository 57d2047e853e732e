/* The notation that rules bring with them: names that take the position, other spellings, chains and position text. */
#include "tests/engine/race.h"

#include <ctype.h>

static const char *declare_chain(sim_setup *setup, const int *option, int max_plies) {
  race_rules.declare(setup, option, max_plies);
  setup->chain = 'x';
  return NULL;
}

static void name(const sim_fields *position, int action, char written[SIM_NAME_BYTES]) {
  int points = ((const uint8_t *)position->field[0])[*position->to_play];
  snprintf(written, SIM_NAME_BYTES, "%s%d", action == WALK ? "walk" : "roll", points);
}

/* An initial stands for its action, and "go" and "walk3" for both. */
static bool means(const sim_fields *position, int action, const char *typed) {
  return !strcmp(typed, "go") || !strcmp(typed, "walk3") || (!typed[1] && tolower(*typed) == "wr"[action]);
}

static tn_status parse(const sim_fields *position, const char *written, tn_error *error) {
  uint8_t *points = position->field[0];
  points[0] = (uint8_t)(*written - '0');
  if (strlen(written) != 3 || written[1] != '@') return tn_fail(error, TN_INVALID, "'%s' is not POINTS@MOVER", written);
  *position->to_play = written[2] - '0';
  return TN_OK;
}

static void print(const sim_fields *position, FILE *file) {
  fprintf(file, "%d@%d", *(const uint8_t *)position->field[0], *position->to_play);
}

static void draw(const sim_fields *position, FILE *file) { fprintf(file, "to %d\n", position->option[0]); }

static sim_game *game;
static const race_position three_points = {{3, 5}};
static const bool both[] = {true, true}, only_roll[] = {false, true};

static void open_with_notation(void) {
  sim_rules rules = race_rules;
  rules.declare = declare_chain;
  rules.notation = &(sim_notation){name, means, parse, print, draw};
  game = sim_game_create(&rules, "target=7", NULL, &last_error);
  cr_assert(game, "%s", last_error.message);
}

static void close_game(void) { sim_game_free(game); }

TestSuite(own_notation, .init = open_with_notation, .fini = close_game);

static int32_t action_of(const char *typed, const bool *legal) {
  int32_t action = -1;
  return sim_action_parse(game, &three_points, legal, typed, &action, &last_error) ? -1 : action;
}

Test(own_notation, names_take_the_position) {
  cr_assert(!strcmp(sim_action_name(game, &three_points, ROLL).text, "roll3"));
  cr_assert(!strcmp(sim_action_name(game, &(race_position){{3, 5}, .to_play = 1}, WALK).text, "walk5"));
  cr_assert(!strcmp(sim_action_name(game, NULL, ROLL).text, "1"));
  cr_assert(!*sim_action_name(game, &three_points, 2).text);
  cr_assert_eq(action_of(" ROLL3\r\n", both), ROLL);
  assert_refused(action_of("roll5", both) < 0, TN_ILLEGAL, "'roll5' is not legal here");
  assert_refused(action_of("roll3", NULL) < 0, TN_INVALID, "takes the position and its legal actions");
}

Test(own_notation, another_spelling_must_mean_one_legal_action) {
  cr_assert_eq(action_of("W", both), WALK);
  cr_assert_eq(action_of("go", only_roll), ROLL);
  cr_assert_eq(action_of("walk3", both), WALK, "a name outranks other spellings");
  assert_refused(action_of("go", both) < 0, TN_INVALID, "'go' could be walk3 or roll3");
  assert_refused(action_of("w", only_roll) < 0, TN_ILLEGAL, "not legal here");
}

Test(own_notation, position_text_is_trimmed_and_a_refusal_changes_nothing) {
  race_position position = {{9, 9}, {9}};
  assert_ok(sim_position_parse(game, "\xef\xbb\xbf 4@2\r\n", &position, &last_error));
  cr_assert(position.points[0] == 4 && !position.points[1] && !position.secret[0] && position.to_play == 2);
  assert_refused(sim_position_parse(game, "6-1", &position, &last_error), TN_INVALID, "'6-1' is not POINTS@MOVER");
  text written = {""};
  FILE *file = fmemopen(written.letters, sizeof written.letters, "w");
  sim_position_draw(game, &position, file);
  sim_position_print(game, &position, file);
  fclose(file);
  assert_text(written, "to 7\n4@2");
}

static text parts_of(const sim_game *of, const char *move) {
  text all = {""};
  sim_name part;
  for (int i = 0, used = 0; i < 9 && sim_move_part(of, move, i, &part); i++)
    used += sprintf(all.letters + used, "[%s]", part.text);
  return all;
}

Test(own_notation, a_chain_is_split_only_where_the_game_declares_one) {
  assert_text(parts_of(game, "11-15"), "[11-15]");
  assert_text(parts_of(game, "22x15"), "[22x15]");
  assert_text(parts_of(game, " 22x15X8x3 "), "[22x15][15X8][8x3]");
  assert_text(parts_of(game, "1x2x"), "[1x2][2x]");
  assert_text(parts_of(game, ""), "[]");
  cr_assert_not(sim_move_part(game, "22x15", -1, &(sim_name){""}));
  sim_game *plain = open_race(NULL);
  assert_text(parts_of(plain, "22x15x8"), "[22x15x8]");
  sim_game_free(plain);
}

/* Each game's first move and first position are written alike after an import. */
Test(own_notation, a_shipped_game_keeps_it_through_an_export) {
  for (int i = 0; sim_shipped_rules(i); i++) {
    size_t size;
    sim_batch_options options = {1, .machine = {"interpreter"}};
    if (!sim_shipped_rules(i)->notation) continue;
    table original = table_open(sim_shipped_rules(i)->name, options);
    void *bytes = sim_game_export(original.game, &size, &last_error);
    table copy = table_for(sim_game_import(bytes, size, &last_error), options);
    assert_text(table_moves(&copy, 0), table_moves(&original, 0).letters);
    assert_text(table_position(&copy, 0), table_position(&original, 0).letters);
    free(bytes);
    table_close(&original);
    table_close(&copy);
  }
}
