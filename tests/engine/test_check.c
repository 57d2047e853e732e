/* sim_check() passes sound rules, and finds each mistake that is seeded in them. */
#include "tests/support/table.h"

#include <math.h>

/* Two players fill the cells of a 3x3 board, and whoever fills the last wins. With dice, chance fills one more after
 * each move. The mistake is a field, so that all of them share one set of kernels. */
enum { MISTAKE, DICE, LIMIT };
enum { CELLS, MISTAKE_FIELD, FREE };
enum { FULL = 1 };
enum { CROWDED = 1 };
typedef enum mistake {
  NONE,
  LAST_CELL_FORBIDDEN,
  TRAP,
  NO_ENDING,
  UNDECLARED_REASON,
  BOTH_WIN,
  INFINITE_PRIZE,
  SHARED_NAME,
  SPACED_NAME,
  MISREAD_CELL,
  MOVER_NOT_READ,
  CELLS_NOT_READ,
  UNREADABLE,
  REFUSED,
  NOT_SETTLED,
  CORNER_FORBIDDEN,
  CORNER_HIDDEN,
  CORNER_PAYS,
  CORNER_FILLS_CENTRE,
  CORNER_NEVER_DRAWN,
  SAME_MOVER,
} mistake;

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  *setup = (sim_setup){
      .players = 2,
      .actions = 9,
      .max_plies = option[LIMIT],
      .fields = {[CELLS] = {"cells", TN_BOOL, TN_SHAPE(3, 3)},
                 [MISTAKE_FIELD] = {"mistake", TN_F32, .option = "mistake"},
                 [FREE] = {"free", TN_BOOL, TN_SHAPE(3, 3), .derived = true}},
      .reasons = {[FULL] = {"full"}},
      .flaws = {[CROWDED] = "it is too crowded"},
      .zero_sum = true,
      .symmetries = SIM_EVERY_TURN,
  };
  return NULL;
}

static tn_value has(const sim_state *s, mistake m) { return tn_eq(s->field[MISTAKE_FIELD], (double)m); }
static tn_value cell(const sim_state *s, int index) { return tn_eq(tn_iota(s->graph, TN_SHAPE(3, 3)), index); }
static tn_value filled(const sim_state *s, int count) { return tn_eq(tn_sum(s->field[CELLS]), count); }
static tn_value without_corner(const sim_state *s, mistake m, tn_value cells) {
  return tn_without(cells, tn_and(cell(s, 0), has(s, m)));
}

static void start(sim_state *s) { s->field[FREE] = tn_not(s->field[CELLS]); }

static tn_value settle(sim_state *s) {
  s->field[FREE] = tn_without(tn_not(s->field[CELLS]), tn_and(has(s, NOT_SETTLED), filled(s, 2)));
  return tn_where(tn_and(has(s, REFUSED), filled(s, 5)), CROWDED, 0);
}

static tn_value legal(const sim_state *s) {
  tn_value cells = tn_without(s->field[FREE], tn_and(has(s, LAST_CELL_FORBIDDEN), filled(s, 8)));
  return tn_or(tn_where(filled(s, 3), without_corner(s, CORNER_FORBIDDEN, cells), cells),
               tn_and(has(s, NO_ENDING), filled(s, 9)));
}

static void play(sim_state *s, tn_value action) {
  tn_value corner = tn_eq(action, 0), added = tn_one_hot(action, TN_SHAPE(3, 3));
  added = tn_or(added, tn_and(cell(s, 4), tn_and(corner, has(s, CORNER_FILLS_CENTRE))));
  s->field[CELLS] = tn_or(s->field[CELLS], tn_without(added, tn_and(has(s, TRAP), filled(s, 4))));
  if (s->option[DICE]) {
    tn_value empty = tn_flatten(without_corner(s, CORNER_NEVER_DRAWN, tn_not(s->field[CELLS])));
    s->field[CELLS] = tn_or(s->field[CELLS], tn_one_hot(sim_chance(s, "cell", empty), TN_SHAPE(3, 3)));
  }
  s->reward = tn_where(tn_and(corner, has(s, CORNER_PAYS)),
                       tn_constant(s->graph, TN_F32, TN_SHAPE(2), (float[]){12345, -12345}), 0.0);
  s->to_play = tn_where(has(s, SAME_MOVER), s->to_play, tn_xor(s->to_play, 1));
  start(s);
}

static tn_value ending(const sim_state *s) {
  return tn_where(tn_without(filled(s, 9), has(s, NO_ENDING)), tn_where(has(s, UNDECLARED_REASON), FULL + 1, FULL), 0);
}

static tn_value payoff(const sim_state *s, tn_value reason) {
  tn_value loser = tn_without(tn_one_hot(s->to_play, TN_SHAPE(2)), has(s, BOTH_WIN));
  return tn_where(loser, -1.0, tn_where(has(s, INFINITE_PRIZE), INFINITY, 1.0));
}

/* Only a player who is not to move can see this mistake. */
static tn_value observe(const sim_state *s, tn_value player) {
  return tn_where(tn_eq(player, s->to_play), s->field[CELLS], without_corner(s, CORNER_HIDDEN, s->field[CELLS]));
}

static mistake mistake_in(const sim_fields *position) { return (mistake) * (float *)position->field[MISTAKE_FIELD]; }

static void name(const sim_fields *position, int action, char words[SIM_NAME_BYTES]) {
  const bool *cells = position->field[CELLS];
  if (mistake_in(position) == SHARED_NAME && action == 8 && cells[0]) action = 7;
  snprintf(words, SIM_NAME_BYTES, mistake_in(position) == SPACED_NAME ? "%c %d" : "%c%d", 'a' + action % 3, action / 3);
}

static void print(const sim_fields *position, FILE *file) {
  for (int i = 0; i < 9; i++) fputc(((const bool *)position->field[CELLS])[i] ? '#' : '.', file);
  fputc('0' + *position->to_play, file);
}

static tn_status parse(const sim_fields *position, const char *words, tn_error *error) {
  bool *cells = position->field[CELLS];
  if (mistake_in(position) == UNREADABLE && *words == '#') return tn_fail(error, TN_INVALID, "that is a comment");
  for (int i = 0; i < 9 && mistake_in(position) != CELLS_NOT_READ; i++) cells[i] = words[i] == '#';
  if (mistake_in(position) == MISREAD_CELL) cells[8] |= cells[7];
  if (mistake_in(position) != MOVER_NOT_READ) *position->to_play = words[9] - '0';
  return TN_OK;
}

static const sim_rules filling = {
    "filling",
    "Fill the last cell",
    {[MISTAKE] = {"mistake", SIM_REAL, 0, 0, 99},
     [DICE] = {"dice", SIM_FLAG},
     [LIMIT] = {"limit", SIM_INTEGER, 0, 0, 99}},
    .declare = declare,
    .start = start,
    .settle = settle,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .notation = &(sim_notation){name, .parse = parse, .print = print},
};

static sim_game *open_filling(mistake m, const char *more) {
  char options[64];
  snprintf(options, sizeof options, "mistake=%d,%s", m, more);
  sim_game *game = sim_game_create(&filling, options, NULL, &last_error);
  cr_assert(game, "%s", last_error.message);
  return game;
}

/* So short that only what a check always does is done, whatever the machine's speed. */
static const double an_instant = 1e-9;

static sim_findings check_and_free(sim_game *game, double seconds) {
  sim_findings findings;
  assert_ok(sim_check(game, &(sim_check_options){7, seconds, {.threads = 1}}, &findings, &last_error));
  sim_game_free(game);
  return findings;
}

static void assert_sound(sim_game *game, double seconds) {
  sim_game_info info = *sim_game_about(game);
  sim_findings findings = check_and_free(game, seconds);
  const sim_problem *first = findings.problems;
  cr_assert(!findings.problem_count, "%s, game %d, after '%s': %s", info.spec, (int)first->game_number,
            first->moves ? first->moves : "", first->message);
  cr_assert(findings.games && findings.steps && findings.positions && findings.interpreted);
}

Test(check, every_shipped_game_passes) {
  for (int i = 0; sim_shipped_rules(i); i++) assert_sound(open_game(sim_shipped_rules(i)->name), 0.25);
}

Test(check, sound_rules_pass) {
  static const char *const options[] = {"", "dice=true", "limit=9", "max_plies=3", "limit=20,max_plies=3"};
  for (int i = 0; i < COUNT_OF(options); i++) assert_sound(open_filling(NONE, options[i]), 0.05);
}

/* A game ends before this limit only if it fills the centre by way of the corner. */
Test(check, reaching_a_declared_limit_is_no_problem_if_some_games_end) {
  sim_findings findings = check_and_free(open_filling(CORNER_FILLS_CENTRE, "limit=8"), an_instant);
  cr_assert(findings.problem_count == 1 && findings.problems->kind == SIM_PROBLEM_SYMMETRY);
  sim_findings_free(&findings);
}

Test(check, finds_each_mistake_at_its_first_ply) {
  static const struct {
    mistake mistake;
    sim_problem_kind kind;
    int plies;
    const char *words, *options;
  } cases[] = {
      {LAST_CELL_FORBIDDEN, SIM_PROBLEM_STUCK, 8, "no action is legal", ""},
      {TRAP, SIM_PROBLEM_ENDLESS, 4, "after 20000 plies; one kept coming back", ""},
      {NO_ENDING, SIM_PROBLEM_ENDLESS, 9, "no game had ended after 30 plies", "limit=30"},
      {UNDECLARED_REASON, SIM_PROBLEM_REASON, 9, "not declared", ""},
      {BOTH_WIN, SIM_PROBLEM_REWARDS, 9, "add up to 2", ""},
      {INFINITE_PRIZE, SIM_PROBLEM_REWARDS, 9, "a reward of inf", ""},
      {SHARED_NAME, SIM_PROBLEM_NAMES, 1, "actions 7 and 8 are both legal and both named 'b2'", ""},
      {SPACED_NAME, SIM_PROBLEM_NAMES, 0, "'a 0', but spaces", ""},
      {MISREAD_CELL, SIM_PROBLEM_TEXT, 1, "'.......#.1' changes its field cells", ""},
      {MOVER_NOT_READ, SIM_PROBLEM_TEXT, 1, "changes its field to_play", ""},
      {CELLS_NOT_READ, SIM_PROBLEM_TEXT, 1, "is read as '.........1'", ""},
      {UNREADABLE, SIM_PROBLEM_TEXT, 1, "'#........1' cannot be read: that is a comment", ""},
      {REFUSED, SIM_PROBLEM_SETTLE, 5, "it is too crowded", ""},
      {NOT_SETTLED, SIM_PROBLEM_SETTLE, 2, "is legal here, but not once", ""},
      {CORNER_FORBIDDEN, SIM_PROBLEM_SYMMETRY, -1, "the legal actions", ""},
      {CORNER_HIDDEN, SIM_PROBLEM_SYMMETRY, 1, "the observation", ""},
      {CORNER_PAYS, SIM_PROBLEM_SYMMETRY, 0, "the rewards for", ""},
      {CORNER_FILLS_CENTRE, SIM_PROBLEM_SYMMETRY, 0, "the result of", ""},
      {CORNER_NEVER_DRAWN, SIM_PROBLEM_SYMMETRY, -1, "what chance can make of", "dice=true"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++) {
    sim_findings findings = check_and_free(open_filling(cases[i].mistake, cases[i].options), an_instant);
    const sim_problem *problem = findings.problems;
    cr_expect(findings.problem_count >= 1 && problem->kind == cases[i].kind &&
                  strstr(problem->message, cases[i].words) &&
                  (cases[i].plies < 0 || problem->action_count == cases[i].plies),
              "expected '%s', not %d problems, with '%s' at ply %d", cases[i].words, findings.problem_count,
              problem->message, problem->action_count);
    sim_findings_free(&findings);
  }
}

Test(check, its_moves_lead_to_the_problem_despite_chance) {
  sim_findings findings = check_and_free(open_filling(LAST_CELL_FORBIDDEN, "dice=true"), an_instant);
  const sim_problem *problem = findings.problems;
  cr_assert(problem->kind == SIM_PROBLEM_STUCK && problem->action_count == 4);
  table t = table_for(open_filling(LAST_CELL_FORBIDDEN, "dice=true"), (sim_batch_options){1, 7, problem->game_number});
  table_play(&t, problem->moves);
  assert_text(table_moves(&t, 0), "");
  cr_assert(!table_finished(&t, 0) && *t.out.ply == 4);
  table_close(&t);
  sim_findings_free(&findings);
}

Test(check, moves_are_not_named_when_names_are_wrong) {
  sim_findings findings = check_and_free(open_filling(SPACED_NAME, "limit=2"), an_instant);
  cr_assert(findings.problems->kind == SIM_PROBLEM_ENDLESS && findings.problems->action_count == 2);
  cr_assert_null(findings.problems->moves);
  sim_findings_free(&findings);
}

Test(check, finds_a_miscompiled_kernel) {
  static_assert(SAME_MOVER == 20, "the faulty compiler knows it by its number");
  cr_assert(!setenv("SIMUL_CC", FIXTURES "/faulty_cc", true));
  sim_findings findings = check_and_free(open_filling(NONE, ""), an_instant);
  cr_assert(findings.problem_count);
  const sim_problem *last = &findings.problems[findings.problem_count - 1];
  cr_assert(last->kind == SIM_PROBLEM_KERNELS && strstr(last->message, "the interpreter disagree"), "%s",
            last->message);
  sim_findings_free(&findings);
}

static bool refuse(void *context, double done, uint64_t steps) { return false; }

Test(check, can_be_stopped_and_refuses_bad_options) {
  sim_game *game = open_game("tic_tac_toe");
  sim_findings findings;
  assert_refused(sim_check(game, &(sim_check_options){.progress = {refuse}}, &findings, &last_error), TN_STOPPED,
                 "stopped");
  assert_refused(sim_check(game, &(sim_check_options){.seconds = -1}, &findings, &last_error), TN_INVALID,
                 "-1 seconds");
  assert_refused(sim_check(game, &(sim_check_options){.machine = {"cpu:z80"}}, &findings, &last_error), TN_INVALID,
                 "z80");
  sim_game_free(game);
}
