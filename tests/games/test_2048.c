/* 2048. The expected positions are model-labelled, from the rules. */
#include "tests/support/chance.h"
#include "tests/support/expect.h"

#include <math.h>

#define EMPTY_ROWS "/0,0,0,0/0,0,0,0/0,0,0,0"
enum { LEFT, UP, RIGHT, DOWN, PLANES = 31, CELLS = 16 };

/* The new tile is a 2 in `cell`. */
static void slide(table *t, const char *way, int32_t cell) {
  int32_t outcomes[] = {-1, -1, -1, -1, cell, 0};
  sim_batch_force_chance(t->batch, outcomes);
  table_play(t, way);
}

static int exponent_at(const table *t, int slot, int cell) {
  int exponent = 0;
  while (exponent < PLANES && !t->observation[(slot * PLANES + exponent) * CELLS + cell]) exponent++;
  return exponent;
}

Test(game_2048, a_move_must_change_the_board) {
  table t = table_single("2048");
  table_set(&t, 0, "4,2,0,0" EMPTY_ROWS);
  assert_text(table_moves(&t, 0), "right down");
  table_set(&t, 0, "4,2,4,2/2,4,2,4/4,2,4,2/2,4,8,8");
  assert_text(table_moves(&t, 0), "left right");
  slide(&t, "left", 15);
  assert_text(table_moves(&t, 0), "up down");
  table_set(&t, 0, "4,2,4,2/2,4,2,4/4,2,4,8/2,4,8,8");
  slide(&t, "left", 15);
  cr_assert_str_eq(table_reason(&t, 0), "no_moves");
  cr_assert_eq(t.out.rewards[0], 16);
  table_close(&t);
}

Test(game_2048, a_tile_merges_once_in_a_move_and_scores_its_new_value) {
  static const struct {
    const char *before, *way, *after;
    float points;
  } cases[] = {
      {"2,2,2,2" EMPTY_ROWS, "left", "4,4,0,0/0,0,0,0/0,0,0,0/0,0,0,2", 8},
      {"2,2,4,0" EMPTY_ROWS, "left", "4,4,0,0/0,0,0,0/0,0,0,0/0,0,0,2", 4},
      {"2,2,2,0" EMPTY_ROWS, "right", "0,0,2,4/0,0,0,0/0,0,0,0/0,0,0,2", 4},
      {"32768,0,0,32768" EMPTY_ROWS, "left", "65536,0,0,0/0,0,0,0/0,0,0,0/0,0,0,2", 65536},
      {"65536,65536,2,2" EMPTY_ROWS, "left", "131072,4,0,0/0,0,0,0/0,0,0,0/0,0,0,2", 131076},
  };
  table t = table_single("2048");
  for (int i = 0; i < COUNT_OF(cases); i++) {
    table_set(&t, 0, cases[i].before);
    slide(&t, cases[i].way, 15);
    assert_text(table_position(&t, 0), cases[i].after);
    cr_assert_eq(t.out.rewards[0], cases[i].points);
  }
  table_close(&t);
}

/* The cell at a depth from the edge that the tiles slide to. */
static int cell_in(int way, int line, int depth) {
  if (way >= RIGHT) depth = 3 - depth;
  return way % 2 ? 4 * depth + line : 4 * line + depth;
}

static int slide_naively(const int *board, int way, int *after) {
  int points = 0;
  memset(after, 0, CELLS * sizeof *after);
  for (int line = 0; line < 4; line++)
    for (int depth = 0, filled = 0, unmerged = 0; depth < 4; depth++) {
      int exponent = board[cell_in(way, line, depth)];
      if (!exponent) continue;
      if (exponent == unmerged) {
        points += 1 << ++after[cell_in(way, line, filled - 1)];
        unmerged = 0;
      } else {
        unmerged = after[cell_in(way, line, filled++)] = exponent;
      }
    }
  return points;
}

static void set_crowded_board(table *t, int slot, unsigned *seed) {
  char position[256];
  int lowest = 1 + rand_r(seed) % 15;
  for (int cell = 0, used = 0; cell < CELLS; cell++) {
    int tile = cell == slot % CELLS || rand_r(seed) % 4 ? 1 << (lowest + rand_r(seed) % 3) : 0;
    used += snprintf(position + used, sizeof position - (size_t)used, "%s%d", cell % 4 ? "," : cell ? "/" : "", tile);
  }
  assert_ok(table_try_position(t, slot, position));
}

/* Random games from the start never make the large tiles, whose exponents carry into the highest digits. */
Test(game_2048, tiles_of_every_size_slide_as_in_naive_rules) {
  enum { SLOTS = 600 };
  table t = table_open("2048", (sim_batch_options){SLOTS, .manual_reset = true});
  static int slid[SLOTS][CELLS], points[SLOTS];
  unsigned seed = 1;
  for (int slot = 0; slot < SLOTS; slot++) set_crowded_board(&t, slot, &seed);
  table_look(&t);
  for (int ply = 0; ply < 20; ply++) {
    assert_ok(sim_batch_sample(t.batch, t.actions, &last_error));
    for (int slot = 0; slot < SLOTS; slot++) {
      int board[CELLS];
      for (int cell = 0; cell < CELLS; cell++) board[cell] = exponent_at(&t, slot, cell);
      for (int way = LEFT; way <= DOWN; way++) {
        slide_naively(board, way, slid[slot]);
        cr_assert_eq(t.legal[4 * slot + way], memcmp(board, slid[slot], sizeof board) != 0);
      }
      points[slot] = slide_naively(board, t.actions[slot] < 0 ? LEFT : t.actions[slot], slid[slot]);
    }
    table_step(&t);
    for (int slot = 0; slot < SLOTS; slot++) {
      int fresh = table_drawn(&t, slot, "cell"), wrong = 0;
      if (fresh >= 0) slid[slot][fresh] += 1 + table_drawn(&t, slot, "tile");
      for (int cell = 0; cell < CELLS; cell++) wrong += exponent_at(&t, slot, cell) != slid[slot][cell];
      cr_assert(!wrong && t.out.rewards[slot] == (float)points[slot], "%s", table_position(&t, slot).letters);
    }
  }
  table_close(&t);
}

Test(game_2048, new_tiles_can_be_forced_into_empty_cells_only) {
  table t = table_single("2048");
  sim_batch_force_chance(t.batch, (int32_t[]){1, 1, 14, 0, -1, -1});
  assert_ok(sim_batch_reset(t.batch, NULL, &t.out, &last_error));
  assert_text(table_position(&t, 0), "0,4,0,0/0,0,0,0/0,0,0,0/0,0,2,0");
  table_force(&t, "cell", 12);
  assert_refused(sim_batch_step(t.batch, &(int32_t){LEFT}, NULL, &last_error), TN_ILLEGAL, "cell");
  slide(&t, "left", 1);
  assert_text(table_position(&t, 0), "4,2,0,0/0,0,0,0/0,0,0,0/2,0,0,0");
  table_close(&t);
}

/* The published counts are of 5,000,000 games, from a Mathematics Stack Exchange answer. */
Test(game_2048, random_games_end_with_the_published_largest_tiles) {
  enum { SLOTS = 2000, ROUNDS = 50 };
  static const int published[] = {[4] = 13300, 338969, 1872573, 2382743, 391386, 951};
  table t = table_open("2048", (sim_batch_options){SLOTS, .manual_reset = true});
  int counts[PLANES + 1] = {};
  for (int round = 0; round < ROUNDS; round++) {
    assert_ok(sim_batch_reset(t.batch, NULL, &t.out, &last_error));
    while (!table_all_finished(&t)) {
      assert_ok(sim_batch_sample(t.batch, t.actions, &last_error));
      assert_ok(sim_batch_step(t.batch, t.actions, &(sim_outputs){.terminated = t.out.terminated}, &last_error));
    }
    table_look(&t);
    for (int slot = 0; slot < SLOTS; slot++) {
      int largest = 0;
      for (int cell = 0; cell < CELLS; cell++) largest = (int)fmax(largest, exponent_at(&t, slot, cell));
      counts[largest]++;
    }
  }
  for (int exponent = 4; exponent < COUNT_OF(published); exponent++)
    cr_assert(is_likely(counts[exponent], SLOTS * ROUNDS, published[exponent] / 5e6), "%d games ended with %d",
              counts[exponent], 1 << exponent);
  table_close(&t);
}

Test(game_2048, the_eight_symmetries_turn_the_ways) {
  static const int32_t expected[8][4] = {
      {LEFT, UP, RIGHT, DOWN}, {RIGHT, UP, LEFT, DOWN}, {LEFT, DOWN, RIGHT, UP}, {RIGHT, DOWN, LEFT, UP},
      {UP, LEFT, DOWN, RIGHT}, {UP, RIGHT, DOWN, LEFT}, {DOWN, LEFT, UP, RIGHT}, {DOWN, RIGHT, UP, LEFT},
  };
  sim_game *game = open_game("2048");
  for (int symmetry = 0; symmetry < 8; symmetry++) {
    int32_t ways[4];
    sim_symmetry_maps(game, symmetry, ways, NULL);
    cr_assert_arr_eq(ways, expected[symmetry], sizeof ways, "symmetry %d", symmetry);
  }
  sim_game_free(game);
}

Test(game_2048, a_wrong_position_is_refused_with_its_fault) {
  static const char *const cases[][2] = {
      {"", "needs 4 rows"},
      {"2,0,0,0" EMPTY_ROWS "/", "and has 5"},
      {"2,0,0" EMPTY_ROWS, "'2,0,0' needs 4 cells"},
      {"2,0,0,0," EMPTY_ROWS, "and has 5"},
      {"2,,0,0" EMPTY_ROWS, "'' is not a tile"},
      {"1,0,0,0" EMPTY_ROWS, "'1' is not a tile"},
      {"6,0,0,0" EMPTY_ROWS, "'6' is not a tile"},
      {"-2,0,0,0" EMPTY_ROWS, "'-2' is not a tile"},
      {"262144,0,0,0" EMPTY_ROWS, "to 131072"},
      {"18446744073709551618,0,0,0" EMPTY_ROWS, "is not a tile"},
      {"0,0,0,0" EMPTY_ROWS, "no tile"},
  };
  expect_refusals("2048", cases, COUNT_OF(cases));
  table t = table_single("2048");
  bool *digits = zeroed(1, t.info->position_bytes);
  digits[1 * CELLS] = digits[4 * CELLS] = true;
  assert_refused(sim_batch_set_positions(t.batch, NULL, 1, digits, &last_error), TN_INVALID, "larger than 131072");
  free(digits);
  table_close(&t);
}

Test(game_2048, the_diagram_has_room_for_the_largest_tile) {
  expect_diagram("2048", "2,0,131072,16/0,0,0,0/0,0,0,0/0,0,0,4",
                 "      2      . 131072     16\n"
                 "      .      .      .      .\n"
                 "      .      .      .      .\n"
                 "      .      .      .      4\n");
}
