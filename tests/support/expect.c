/* Checks that the tests of several games make. */
#include "tests/support/expect.h"

void expect_perft_from(const char *spec, const char *position, bool turns, const uint64_t *counts) {
  sim_game *game = open_game(spec);
  void *fields = position ? zeroed(1, sim_game_about(game)->position_bytes) : NULL;
  if (position) assert_ok(sim_position_parse(game, position, fields, &last_error));
  for (int depth = 1; counts[depth - 1]; depth++) {
    uint64_t nodes;
    assert_ok(sim_perft(game, &(sim_perft_options){depth, turns, fields, .machine.threads = 1}, &nodes, &last_error));
    cr_assert_eq(nodes, counts[depth - 1], "depth %d gives %llu", depth, (unsigned long long)nodes);
  }
  free(fields);
  sim_game_free(game);
}

void expect_perft(const char *spec, bool turns, const uint64_t *counts) {
  expect_perft_from(spec, NULL, turns, counts);
}

static bool is_offered(const table *t, const char *move) {
  for (int action = 0; action < t->info->actions; action++)
    if (t->legal[action] && !strcmp(table_name(t, 0, action).text, move)) return true;
  return false;
}

void expect_offers(table *t, const char *allowed, const char *forbidden) {
  char move[SIM_NAME_BYTES];
  for (int offered = 0; offered < 2; offered++) {
    const char *list = offered ? allowed : forbidden;
    for (int length; sscanf(list, "%31s%n", move, &length) == 1; list += length)
      cr_assert_eq(is_offered(t, move), offered, "%s in %s", move, table_position(t, 0).letters);
  }
}

int table_count_legal(const table *t) {
  int count = 0;
  for (int action = 0; action < t->info->actions; action++) count += t->legal[action];
  return count;
}

void expect_refusals(const char *spec, const char *const cases[][2], int count) {
  table t = table_single(spec);
  for (int i = 0; i < count; i++) assert_refused(table_try_position(&t, 0, cases[i][0]), TN_INVALID, cases[i][1]);
  table_close(&t);
}

void expect_diagram(const char *spec, const char *position, const char *diagram) {
  sim_game *game = open_game(spec);
  void *fields = zeroed(1, sim_game_about(game)->position_bytes);
  assert_ok(sim_position_parse(game, position, fields, &last_error));
  text drawn = {""};
  FILE *file = fmemopen(drawn.letters, sizeof drawn.letters, "w");
  sim_position_draw(game, fields, file);
  fclose(file);
  assert_text(drawn, diagram);
  free(fields);
  sim_game_free(game);
}

void expect_after(table *t, const char *before, const char *moves, const char *after) {
  table_set(t, 0, before);
  table_play(t, moves);
  assert_text(table_position(t, 0), after);
}

void expect_end(const table *t, const char *reason, float first, float second) {
  cr_assert_str_eq(table_reason(t, 0), reason);
  cr_assert(t->out.terminated[0] && table_paid(t, 0, first, second), "paid %g and %g", t->out.rewards[0],
            t->out.rewards[1]);
}

void table_look_as(table *t, int32_t player) {
  int32_t *players = zeroed((size_t)t->size, sizeof *players);
  for (int slot = 0; slot < t->size; slot++) players[slot] = player;
  assert_ok(sim_batch_observe(t->batch, players, &t->out, &last_error));
  free(players);
}
