/* Games that people and programs really played. Each test is skipped where its records are absent. */
#include "tests/support/table.h"

#include <glob.h>

typedef int (*replayer)(table *t, char *contents);

/* Gives `replay` each file that matches, and returns the sum of the games that it counts. */
static int replay_files(const char *spec, const char *pattern, replayer replay) {
  enum { LARGEST_FILE = 1 << 20 };
  glob_t found;
  if (glob(pattern, 0, NULL, &found)) cr_skip_test("there is no %s", pattern);
  table t = table_single(spec);
  char *contents = zeroed(1, LARGEST_FILE);
  int games = 0;
  for (size_t i = 0; i < found.gl_pathc; i++) {
    FILE *file = fopen(found.gl_pathv[i], "rb");
    cr_assert(file, "cannot read %s", found.gl_pathv[i]);
    contents[fread(contents, 1, LARGEST_FILE, file)] = 0;
    fclose(file);
    games += replay(&t, contents);
  }
  free(contents);
  table_close(&t);
  globfree(&found);
  return games;
}

static void new_game(table *t) { assert_ok(sim_batch_reset(t->batch, NULL, &t->out, &last_error)); }

static void play_action(table *t, int action) {
  cr_assert_not(table_finished(t, 0), "the record goes on after %s", table_position(t, 0).letters);
  t->actions[0] = action;
  table_step(t);
}

static float sign_of(float x) { return (float)((x > 0) - (x < 0)); }

static int replay_go(table *t, char *sgf) {
  const char *result = strstr(sgf, "RE[") + 3;
  float lead = *result == 'D' ? 0 : strtof(result + 2, NULL) * (*result == 'B' ? 1.0F : -1.0F);
  new_game(t);
  for (const char *node = strchr(result, ';'); node; node = strchr(node + 1, ';')) {
    cr_assert_eq(t->out.to_play[0], node[1] == 'W');
    play_action(t, node[3] == ']' ? 81 : (node[4] - 'a') * 9 + node[3] - 'a');
  }
  cr_assert(t->out.terminated[0] && table_paid(t, 0, sign_of(lead), -sign_of(lead)));
  cr_assert_eq(t->out.score[0] - t->out.score[1] - 7, lead, "%.30s", result);
  return 1;
}

Test(records, cgos_games_score_as_recorded) {
  cr_assert_eq(replay_files("go_9x9:komi=7,max_plies=400", TEST_DATA "/go/9x9_cgos_scored/*.sgf", replay_go), 200);
}

/* Passes are not written, and the result gives the empty cells to the winner. */
static int replay_othello(table *t, char *pgn) {
  int games = 0;
  for (char *at = strstr(pgn, "[Result \""); at; at = strstr(at, "[Result \""), games++) {
    float black = strtof(at + strlen("[Result \""), &at);
    new_game(t);
    for (; *at && *at != '['; at++) {
      if (*at < 'A' || *at > 'H') continue;
      if (t->legal[64]) play_action(t, 64);
      play_action(t, (at[1] - '1') * 8 + *at - 'A');
    }
    float lead = sign_of(t->out.score[0] - t->out.score[1]), empty = 64 - t->out.score[0] - t->out.score[1];
    cr_assert(t->out.terminated[0] && table_paid(t, 0, lead, -lead), "game %d", games);
    cr_assert_eq(t->out.score[0] + empty * (lead + 1) / 2, black, "game %d", games);
  }
  return games;
}

Test(records, wthor_games_reach_their_results) {
  cr_assert_eq(replay_files("othello", TEST_DATA "/othello/WTH_*.pgn", replay_othello), 172);
}

/* The value of stack[ply] for its mover under perfect play, searched in the tables after it. */
static int solve(table *stack, int32_t ply, int least, int most) {
  for (int action = 0; action < 7 && least < most; action++) {
    if (!stack[ply].legal[action]) continue;
    table *child = &stack[ply + 1];
    assert_ok(sim_batch_fork(child->batch, NULL, stack[ply].batch, NULL, 1, &last_error));
    child->actions[0] = action;
    table_step(child);
    int value = table_finished(child, 0) ? (int)child->out.rewards[stack[ply].out.to_play[0]]
                                         : -solve(stack, ply + 1, -most, -least);
    if (value > least) least = value;
  }
  return least;
}

/* Every line is an unfinished game. Those near the end are also solved, and must have the sign of their score. */
static int replay_connect_four(table *t, char *lines) {
  enum { SOLVED_FROM = 34, DEPTH = 42 - SOLVED_FROM };
  table stack[DEPTH + 1] = {*t};
  for (int ply = 1; ply <= DEPTH; ply++) stack[ply] = table_single("connect_four");
  int games = 0;
  for (char *at = lines; *at; at += strspn(at, "\r\n"), games++) {
    new_game(t);
    for (; *at != ' '; at++) play_action(t, *at - '1');
    cr_assert_not(table_finished(t, 0));
    float score = strtof(at, &at);
    if (t->out.ply[0] >= SOLVED_FROM) cr_assert_eq(solve(stack, 0, -1, 1), (int)sign_of(score), "line %d", games + 1);
  }
  for (int ply = 1; ply <= DEPTH; ply++) table_close(&stack[ply]);
  return games;
}

Test(records, connect_four_lines_replay_and_endings_solve_as_recorded) {
  cr_assert_eq(replay_files("connect_four", TEST_DATA "/connect_four/Test_*", replay_connect_four), 2000);
}
