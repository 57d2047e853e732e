/* Published counts: perft and Hex from Regular Games, connect four positions from John Tromp (OEIS A212693), and Go
 * positions from Tromp and Farnebäck. */
#include "tests/support/expect.h"

#include <math.h>

Test(counts, tic_tac_toe_perft) {
  expect_perft("tic_tac_toe", false, (uint64_t[]){9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872, 0});
}

Test(counts, connect_four_perft) {
  expect_perft("connect_four", false,
               (uint64_t[]){7, 49, 343, 2401, 16807, 117649, 823536, 5673234, 39394572, 268031646, 0});
}

Test(counts, othello_perft) {
  expect_perft("othello", false, (uint64_t[]){4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288, 24571056, 0});
}

/* Lists the first slot that has each hash. */
static int64_t list_distinct(const uint64_t *hashes, int64_t count, int32_t *slots) {
  size_t room = 2 * (size_t)count + 1;
  int32_t *seen = zeroed(room, sizeof *seen); /* slot + 1 */
  int64_t distinct = 0;
  for (int32_t slot = 0; slot < count; slot++) {
    size_t at = hashes[slot] % room;
    while (seen[at] && hashes[seen[at] - 1] != hashes[slot]) at = (at + 1) % room;
    if (seen[at]) continue;
    seen[at] = slot + 1;
    slots[distinct++] = slot;
  }
  free(seen);
  return distinct;
}

static sim_batch *manual_batch(const sim_game *game, int64_t size) {
  sim_batch *batch =
      sim_batch_create(game, &(sim_batch_options){size, .machine.threads = 1, .manual_reset = true}, &last_error);
  cr_assert(batch, "%s", last_error.message);
  return batch;
}

/* Replaces `*level` by the positions that follow the `count` listed in `*slots`, and lists the distinct ones. */
static int64_t expand(const sim_game *game, sim_batch **level, int32_t **slots, int64_t count) {
  int actions = sim_game_about(game)->actions;
  bool *legal = zeroed((size_t)sim_batch_size(*level), (size_t)actions);
  int32_t *parents = zeroed((size_t)(count * actions), sizeof *parents);
  int32_t *moves = zeroed((size_t)(count * actions), sizeof *moves);
  assert_ok(sim_batch_observe(*level, NULL, &(sim_outputs){.legal = legal}, &last_error));
  int64_t children = 0;
  for (int64_t i = 0; i < count * actions; i++) {
    parents[children] = (*slots)[i / actions];
    moves[children] = (int32_t)(i % actions);
    children += legal[parents[children] * actions + moves[children]];
  }
  sim_batch *next = manual_batch(game, children);
  uint64_t *hashes = zeroed((size_t)children, sizeof *hashes);
  assert_ok(sim_batch_fork(next, NULL, *level, parents, children, &last_error));
  assert_ok(sim_batch_step(next, moves, &(sim_outputs){.hash = hashes}, &last_error));
  int64_t distinct = list_distinct(hashes, children, parents);
  sim_batch_free(*level);
  free(*slots);
  free(legal);
  free(moves);
  free(hashes);
  *level = next;
  *slots = parents;
  return distinct;
}

/* counts[ply] receives the number of distinct positions. */
static void count_positions(const char *spec, int64_t *counts, int deepest) {
  sim_game *game = open_game(spec);
  sim_batch *level = manual_batch(game, counts[0] = 1);
  int32_t *slots = zeroed(1, sizeof *slots);
  for (int ply = 1; ply <= deepest; ply++) counts[ply] = expand(game, &level, &slots, counts[ply - 1]);
  free(slots);
  sim_batch_free(level);
  sim_game_free(game);
}

Test(counts, tic_tac_toe_positions) {
  int64_t counts[10], total = 0;
  count_positions("tic_tac_toe", counts, 9);
  for (int ply = 0; ply <= 9; ply++) total += counts[ply];
  cr_assert_eq(total, 5478);
}

Test(counts, connect_four_positions) {
  int64_t counts[11], published[] = {1, 7, 49, 238, 1120, 4263, 16422, 54859, 184275, 558186, 1662623};
  count_positions("connect_four", counts, 10);
  for (int ply = 1; ply <= 10; ply++) cr_assert_eq(counts[ply], published[ply], "at ply %d", ply);
}

static sim_summary run(const char *spec, uint64_t games) {
  sim_game *game = open_game(spec);
  sim_summary summary;
  assert_ok(sim_run(game, &(sim_run_options){games, .machine.threads = 1}, &summary, &last_error));
  sim_game_free(game);
  return summary;
}

/* Within four standard errors, and the rounding of the published figure. */
static bool is_near_share(uint64_t count, uint64_t games, double share, double rounding) {
  return fabs((double)count / (double)games - share) < 4 * sqrt(share * (1 - share) / (double)games) + rounding;
}

Test(counts, tic_tac_toe_random_odds) {
  sim_summary s = run("tic_tac_toe", 4000000);
  cr_assert(is_near_share(s.wins[0], s.games, 737.0 / 1260, 0));
  cr_assert(is_near_share(s.wins[1], s.games, 363.0 / 1260, 0));
  cr_assert(is_near_share(s.draws, s.games, 160.0 / 1260, 0));
}

Test(counts, hex_random_length_and_odds) {
  sim_summary s = run("hex:swap=false", 400000);
  cr_assert_float_eq((double)s.steps / (double)s.games, 107.5, 0.12);
  cr_assert(is_near_share(s.wins[0], s.games, 0.523, 0.0005));
  cr_assert_eq(s.wins[0] + s.wins[1], s.games);
}

static int accepted_go_boards(const char *spec, int points, int boards) {
  table t = table_single(spec);
  bool *position = zeroed(1, t.info->position_bytes);
  int accepted = 0;
  for (int number = 0; number < boards; number++) {
    for (int point = 0, rest = number; point < points; point++, rest /= 3) {
      position[point] = rest % 3 == 1;
      position[points + point] = rest % 3 == 2;
    }
    accepted += sim_batch_set_positions(t.batch, NULL, 1, position, NULL) == TN_OK;
  }
  free(position);
  table_close(&t);
  return accepted;
}

Test(counts, go_2x2_legal_positions) { cr_assert_eq(accepted_go_boards("go:size=2,history=1", 4, 81), 57); }
Test(counts, go_3x3_legal_positions) { cr_assert_eq(accepted_go_boards("go:size=3,history=1", 9, 19683), 12675); }

/* Item n is the board whose points are the ternary digits of n. The output counts those without a flaw. */
static tn_graph *legal_board_counter(const sim_rules *go, int size) {
  int option[SIM_MAX_OPTIONS] = {size, 0, 0, 1};
  sim_setup setup;
  go->declare(&setup, option, 0);
  sim_state state = {tn_graph_create(), option};
  for (int i = 0; i < SIM_MAX_FIELDS; i++)
    if (*setup.fields[i].name) state.field[i] = tn_full(state.graph, setup.fields[i].type, setup.fields[i].shape, 0);
  state.to_play = state.ply = tn_number(state.graph, TN_I32, 0);
  tn_value rest = tn_item(state.graph), black = tn_zeros_like(rest), white = black;
  for (int point = 0; point < size * size; point++) {
    tn_value third = tn_shr(tn_mul(rest, 0xaaaaaaab), 33), digit = tn_sub(rest, tn_mul(third, 3));
    black = tn_or(black, tn_shl(tn_and(digit, 1), point));
    white = tn_or(white, tn_shl(tn_shr(digit, 1), point));
    rest = third;
  }
  state.field[0] = tn_reshape(tn_unpack(tn_stack(black, white), size * size), TN_SHAPE(2, size, size));
  tn_output(0, TN_TOTAL, tn_cast(tn_eq(go->settle(&state), 0), TN_U64));
  return state.graph;
}

Test(counts, go_4x4_legal_positions) {
  int index = 0;
  while (strcmp(sim_shipped_rules(index)->name, "go") != 0) index++;
  tn_graph *graph = legal_board_counter(sim_shipped_rules(index), 4);
  tn_device *device = tn_device_open(&(tn_device_options){.threads = 1}, &last_error);
  tn_program *program = device ? tn_compile(device, graph, &last_error) : NULL;
  cr_assert(program, "%s", last_error.message);
  uint64_t legal = 0;
  assert_ok(tn_run(program, 43046721 /* 3^16 */, &(tn_argument){&legal}, &last_error));
  cr_assert_eq(legal, 24318165);
  tn_program_free(program);
  tn_device_close(device);
  tn_graph_free(graph);
}
