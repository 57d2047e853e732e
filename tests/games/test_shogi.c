/* Shogi and animal shogi. The perft counts of shogi are published, by shogilib and shogiops. The other expected values
 * are model-labelled, from the rule books. */
#include "tests/support/expect.h"

#define START "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1"

typedef struct ruling {
  const char *sfen, *allowed, *forbidden; /* the moves are joined by spaces */
} ruling;

static void assert_rulings(const char *spec, const ruling *rulings, int count) {
  table t = table_single(spec);
  for (const ruling *r = rulings; r < rulings + count; r++) {
    table_set(&t, 0, r->sfen);
    expect_offers(&t, r->allowed, r->forbidden);
  }
  table_close(&t);
}

/* The game must last until the last of `times` rounds of the cycle, since no move can be played once it is over. */
static void assert_ending(const char *spec, const char *sfen, const char *opening, const char *cycle, int times,
                          const char *reason, float first_reward) {
  table t = table_single(spec);
  if (sfen) table_set(&t, 0, sfen);
  table_play(&t, opening);
  for (int i = 0; i < times; i++) table_play(&t, cycle);
  cr_assert_str_eq(table_reason(&t, 0), reason, "'%s' at %s", table_reason(&t, 0), table_position(&t, 0).letters);
  cr_assert(table_paid(&t, 0, first_reward, -first_reward));
  table_close(&t);
}

static FILE *open_records(const char *path) {
  FILE *file = fopen(path, "r");
  if (!file) cr_skip_test("there is no %s", path);
  return file;
}

/* ---- Counts and records ---- */

Test(shogi, perft) {
  expect_perft_from("shogi", NULL, false, (uint64_t[]){30, 900, 25470, 719731, 19861490, 0});
  /* These two are cshogi's counts: a crowded middle game, and the position with the most moves. */
  expect_perft_from("shogi", "l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1", false,
                    (uint64_t[]){207, 28684, 4809015, 0});
  expect_perft_from("shogi", "R8/2K1S1SSk/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP3g3n17p 1", false,
                    (uint64_t[]){593, 105677, 53393368, 0});
}

Test(shogi, recorded_positions_have_their_counts_and_read_back) {
  FILE *file = open_records(TEST_DATA "/shogi/perft_shogiops.txt");
  table t = table_single("shogi");
  int positions = 0;
  for (char line[256], *count; fgets(line, sizeof line, file) && (count = strstr(line, " ;D1 ")); positions++) {
    *count = 0;
    table_set(&t, 0, line);
    cr_assert_eq(table_count_legal(&t), strtol(count + 5, NULL, 10), "%s", line);
    memcpy(strrchr(line, ' '), " 1", 3);
    assert_text(table_position(&t, 0), line);
  }
  cr_assert_eq(positions, 292);
  table_close(&t);
  fclose(file);
}

Test(shogi, recorded_games_replay) {
  FILE *file = open_records(TEST_DATA "/shogi/games_lishogi.usi");
  table t = table_open("shogi", (sim_batch_options){1, .manual_reset = true, .skip_adjudication = true});
  int games = 0;
  for (char line[8192]; fgets(line, sizeof line, file); games++) {
    assert_ok(sim_batch_reset(t.batch, NULL, &t.out, &last_error));
    table_play(&t, line);
  }
  cr_assert_eq(games, 500);
  table_close(&t);
  fclose(file);
}

/* ---- Moves ---- */

Test(shogi, a_dropped_pawn_may_check_but_not_mate) {
  static const ruling rulings[] = {
      {"7nk/9/7G1/9/9/9/9/9/K8 b P 1", "P*1c", "P*1b"},
      {"8k/9/9/9/9/9/1g7/9/KN7 w p 1", "P*9g", "P*9h"},
      {"7+NS/8k/6+R2/9/9/9/1B7/9/K8 b P 1", "P*1d", "P*1c"},
      /* Any other piece may, and so may a pawn that moves. */
      {"7nk/9/7G1/9/9/9/9/9/K8 b LG 1", "L*1b G*1b", ""},
      {"7nk/9/7GP/9/9/9/9/9/K8 b - 1", "1c1b", ""},
      /* The king flees, or takes the pawn. */
      {"8k/9/7G1/9/9/9/9/9/K8 b P 1", "P*1b", ""},
      {"7nk/7p1/9/9/9/9/9/9/K8 b P 1", "P*1b", ""},
      /* Another piece takes it, unless that piece is pinned. */
      {"7sk/9/7G1/9/9/9/9/9/K8 b P 1", "P*1b", ""},
      {"4R2sk/9/7G1/9/9/9/9/9/K8 b P 1", "", "P*1b"},
      {"7nk/r8/7G1/9/9/9/9/9/1K7 b P 1", "P*1b", ""},
      /* The pawn itself ends a pin, or cuts off the guard of a way out. */
      {"7nk/7p1/7Gg/9/9/9/9/9/K7L b P 1", "P*1b", ""},
      {"6lkl/R8/7G1/9/9/9/9/9/K8 b P 1", "", "P*2b"},
      {"6lkl/R8/9/6N2/9/9/9/9/K8 b P 1", "P*2b", ""},
      /* A guard counts though it is pinned, and so does the king. */
      {"7lk/9/7G1/9/9/9/9/9/7K1 b P 1", "P*1c", "P*1b"},
      {"7lk/9/8K/9/9/9/9/9/9 b P 1", "P*1d", "P*1b"},
      /* A drop that leaves no move, but gives no check, is allowed. */
      {"8k/6G2/9/9/9/9/9/9/K8 b P 1", "P*1c", ""},
  };
  assert_rulings("shogi", rulings, COUNT_OF(rulings));
}

Test(shogi, drops_and_promotions_leave_every_piece_a_move) {
  static const ruling rulings[] = {
      {"k8/9/9/9/9/9/9/9/8K b PLNS 1", "P*5b L*5b N*5c S*5a", "P*5a L*5a N*5a N*5b G*5e"},
      {"k8/9/9/9/9/9/9/9/8K w pln 1", "P*5h L*5h N*5g", "P*5i L*5i N*5h"},
      {"k8/4P4/9/2N6/6N2/9/9/9/K7L b - 1", "5b5a+ 7d6b+ 3e2c 3e2c+ 1i1b 1i1a+ 1i1c+", "5b5a 7d6b 1i1a 1i1d+"},
      /* Leaving the zone promotes too, but golds and promoted pieces never do. */
      {"k8/9/2G1S3R/6+P2/9/9/9/9/K8 b - 1", "5c4d+ 5c4d 1c1i+ 1c2c+ 7c7b 3d3c", "7c7b+ 3d3c+"},
      {"8k/9/4+R4/9/4R4/9/9/9/K8 b - 1", "5c5d 5e5d 5c5a", "5c5d+ 5e5d+ 5c5a+"},
  };
  assert_rulings("shogi", rulings, COUNT_OF(rulings));
}

Test(shogi, only_an_unpromoted_pawn_of_ones_own_closes_a_file) {
  static const ruling rulings[] = {{"k8/7P1/5p3/6+P2/9/9/9/9/K3P4 b PL 1", "P*4e P*3e L*5e", "P*2i P*5b P*5e"}};
  assert_rulings("shogi", rulings, COUNT_OF(rulings));
}

Test(shogi, the_king_is_never_left_in_check) {
  static const ruling rulings[] = {
      {"k3l4/9/9/9/4R4/9/9/9/4K4 b - 1", "5e5a 5e5h", "5e4e"},
      {"k3l4/9/9/9/9/9/5G3/4K4/9 b S 1", "S*5b 4g5g 5h6h", "S*4b 4g4f 5h5i"},
      {"k3l4/9/9/9/9/5n3/5G3/4K4/9 b S 1", "5h6h", "S*5b 4g5g 4g4f"},
      {"4k4/9/9/9/9/9/9/9/9 b G 1", "G*5b", ""},
  };
  assert_rulings("shogi", rulings, COUNT_OF(rulings));
}

Test(shogi, a_captured_piece_loses_its_promotion) {
  table t = table_single("shogi");
  assert_text(table_position(&t, 0), START);
  table_play(&t, "7g7f 3c3d 8h2b+ 3a2b b*4e");
  assert_text(table_position(&t, 0), "lnsgkg1nl/1r5s1/pppppp1pp/6p2/5B3/2P6/PP1PPPPPP/7R1/LNSGKGSNL w b 1");
  table_close(&t);
}

/* ---- Endings ---- */

Test(shogi, a_player_with_no_move_loses) {
  assert_ending("shogi", "7nk/9/7G1/9/9/9/9/9/K8 b G 1", "G*1b", "", 0, "checkmate", 1);
  assert_ending("shogi", "8k/9/9/9/9/1g7/9/2g6/K8 w - 1", "8f8g", "", 0, "stalemate", -1);
}

Test(shogi, the_fourth_sighting_of_a_position_is_a_draw) {
  assert_ending("shogi", NULL, "", "2h3h 8b7b 3h2h 7b8b", 3, "repetition", 0);
  assert_ending("shogi", NULL, "7g7f", "8b7b 2h3h 7b8b 3h2h", 3, "repetition", 0);
  /* By different ways, and through captures and drops. */
  assert_ending("shogi", NULL, "2h3h 8b7b 3h2h 7b8b 5i5h 5a5b 5h4h 5b4b 4h5i 4b5a", "2h1h 8b9b 1h2h 9b8b", 1,
                "repetition", 0);
  assert_ending("shogi", "k8/9/4g4/9/9/9/4G4/9/8K b Pp 1", "", "P*5d 5c5d 1i2i P*5f 5g5f 5d5c 5f5g 9a8a 2i1i 8a9a", 3,
                "repetition", 0);
}

Test(shogi, the_hands_and_the_turn_are_part_of_a_position) {
  assert_ending("shogi", "k8/9/4g4/9/9/9/9/9/8K b 4P 1", "", "P*5d 5c5d 1i2i 5d5c 2i2h 9a8a 2h1i 8a9a", 4, "", 0);
  assert_ending("shogi", "k8/9/9/9/9/9/9/9/8K b - 1", "1i2i 9a8a 2i2h 8a9a 2h1i", "9a8a 1i2i 8a9a 2i1i", 2, "", 0);
}

Test(shogi, a_repeat_is_found_across_a_long_game) {
  table t = table_single("shogi:max_plies=700");
  table_set(&t, 0, "k8/9/9/9/9/9/9/9/8K b - 1");
  /* The kings circle their corners, 17 and 19 moves a lap, and so come home together every 646 plies. */
  static const char *const laps[] = {"1i2i3i4i5i6i7i8i8h7h6h5h4h3h2h2g1h1i",
                                     "9a8a7a6a5a4a3a2a1a1b2b3b4b5b6b7b8b8c9b9a"};
  table_play(&t, "1i1h 9a9b 1h1i 9b9a 1i1h 9a9b 1h1i 9b9a");
  for (int ply = 0; ply < 2 * 17 * 19; ply++) {
    char move[5] = "";
    memcpy(move, laps[ply % 2] + 2 * (ply / 2 % (ply % 2 ? 19 : 17)), 4);
    table_play(&t, move);
  }
  cr_assert_str_eq(table_reason(&t, 0), "repetition");
  table_close(&t);
}

Test(shogi, perpetual_check_loses) {
  /* The checker makes the last move, and then the king does; for each player. */
  assert_ending("shogi", "8k/9/9/9/9/9/9/9/K7R w - 1", "", "1a2a 1i2i 2a1a 2i1i", 3, "perpetual_check", -1);
  assert_ending("shogi", "8k/9/9/9/9/9/9/9/K6R1 b - 1", "", "2i1i 1a2a 1i2i 2a1a", 3, "perpetual_check", -1);
  assert_ending("shogi", "r7k/9/9/9/9/9/9/9/K8 b - 1", "", "9i8i 9a8a 8i9i 8a9a", 3, "perpetual_check", 1);
  assert_ending("shogi", "1r6k/9/9/9/9/9/9/9/K8 w - 1", "", "8a9a 9i8i 9a8a 8i9i", 3, "perpetual_check", 1);
}

Test(shogi, one_quiet_move_since_the_first_sighting_makes_it_a_draw) {
  assert_ending("shogi", "8k/9/9/9/9/9/9/9/K6R1 b - 1", "2i3i 1a2a 3i2i 2a1a", "2i1i 1a2a 1i2i 2a1a", 2, "repetition",
                0);
}

Test(shogi, repetition_is_adjudication) {
  table t = table_open("shogi", (sim_batch_options){1, .manual_reset = true, .skip_adjudication = true});
  for (int i = 0; i < 5; i++) table_play(&t, "2h3h 8b7b 3h2h 7b8b");
  cr_assert_not(table_finished(&t, 0));
  table_close(&t);
}

/* ---- Observations and positions ---- */

/* Only the check plane tells whose turn it is. */
Test(shogi, the_waiting_player_sees_what_they_would_on_their_turn) {
  table t = table_single("shogi"), other = table_single("shogi");
  table_set(&t, 0, "l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1");
  table_set(&other, 0, "l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL b RGgsn5p 1");
  cr_assert_arr_neq(t.observation, other.observation, (size_t)t.cells);
  assert_ok(sim_batch_observe(t.batch, (int32_t[]){0}, &t.out, &last_error));
  cr_assert_arr_eq(t.observation, other.observation, (size_t)t.cells);
  table_close(&t);
  table_close(&other);
}

Test(shogi, a_wrong_sfen_is_refused_with_its_fault) {
  static const char *const cases[][2] = {
      {"", "an SFEN is"},
      {"k8/9/9/9/9/9/9/9/8K b", "an SFEN is"},
      {START " 2", "an SFEN is"},
      {"k8/9/9/9/9/9/9/9/8K x - 1", "b or w"},
      {"k8/9/9/9/9/9/9/9/8K b - -1", "move number"},
      {"k8/9/9/9/9/9/9/8K b - 1", "has 8 rows"},
      {"k9/9/9/9/9/9/9/9/8K b - 1", "has 10 squares"},
      {"k8/9/9/9/8+/9/9/9/8K b - 1", "may hold only"},
      {"k8/9/9/9/8Q/9/9/9/8K b - 1", "'Q' is not a piece"},
      {"k8/9/9/9/8+G/9/9/9/8K b - 1", "G cannot promote"},
      {"+k8/9/9/9/9/9/9/9/8K b - 1", "k cannot promote"},
      {"k8/9/9/9/9/9/9/9/8K b K 1", "pieces in hand"},
      {"k8/9/9/9/9/9/9/9/8K b P2 1", "pieces in hand"},
      {"k8/9/9/9/9/9/9/9/8K b 0P 1", "pieces in hand"},
      {"k8/9/9/9/9/9/9/9/8K b +P 1", "pieces in hand"},
      {"k8/9/9/9/9/9/9/9/8K b 4294967297P 1", "more of P than the game's 18"},
      {"k8/9/9/9/8+r/9/9/9/8K b Rr 1", "more pieces of one kind"},
      {"kk7/9/9/9/9/9/9/9/8K b - 1", "two kings"},
      {"k7P/9/9/9/9/9/9/9/8K b - 1", "never move"},
      {"k8/9/9/9/9/9/9/n8/8K b - 1", "never move"},
      {"k8/9/9/9/9/9/9/9/l7K w - 1", "never move"},
      {"k3p4/9/9/9/4P4/9/9/4p4/8K b - 1", "two unpromoted pawns"},
      {"k8/9/9/9/9/9/9/9/L7K b - 1", "not to move is in check"},
      {"kK7/9/9/9/9/9/9/9/9 w - 1", "not to move is in check"},
  };
  expect_refusals("shogi", cases, COUNT_OF(cases));
}

Test(shogi, fields_that_name_no_piece_are_refused) {
  table t = table_single("shogi");
  for (int owned = 0; owned < 2; owned++) {
    bool *position = zeroed(1, t.info->position_bytes);
    position[40] = owned;
    for (int digit = owned ? 1 : 3; digit < 4; digit++) position[t.info->fields[1].offset + 81 * digit + 40] = true;
    assert_refused(sim_batch_set_positions(t.batch, NULL, 1, position, &last_error), TN_INVALID, "no piece");
    free(position);
  }
  table_close(&t);
}

/* ---- Animal shogi ---- */

Test(shogi, animal_moves) {
  static const ruling rulings[] = {
      {"rkb/1p1/1P1/BKR b - 1", "2c2b 1d1c 2d1c 2d3c", "3d2c 2c2b+"},
      /* A chick that walks to the far rank must promote. One may be dropped there, on any file, and to mate. */
      {"k2/2P/3/1K1 b P 1", "1b1a+ P*2a P*1c", "1b1a"},
      {"kb1/3/1K1/3 w - 1", "2a1b 2a3b", "3a2b 3a3b"},
      {"kp1/3/1K1/3 b P 1", "P*3b", ""},
      {"2k/3/1+P1/2K b - 1", "2c3b 2c2b 2c1b 2c3c 2c1c 2c2d", "2c3d"},
      {"2k/3/1p1/RKB b R 1", "1d2c 2d2c", "R*3a 3d3c"},
      {"2k/3/bp1/RKB b - 1", "2d2c", "1d2c 3d3c"},
  };
  assert_rulings("animal_shogi", rulings, COUNT_OF(rulings));
}

Test(shogi, animal_endings) {
  assert_ending("animal_shogi", "2k/K2/3/3 b - 1", "3b3a", "", 0, "try", 1);
  assert_ending("animal_shogi", "3/3/2k/K2 w - 1", "1c1d", "", 0, "try", -1);
  assert_ending("animal_shogi", "kp1/3/1K1/3 b P 1", "P*3b", "", 0, "checkmate", 1);
  assert_ending("animal_shogi", "k2/3/2K/3 b - 1", "1c1b", "", 0, "", 0);
  assert_ending("animal_shogi", "k2/3/R1K/3 b - 1", "1c1b", "", 0, "stalemate", 1);
  assert_ending("animal_shogi", NULL, "", "1d1c 3a3b 1c1d 3b3a", 2, "repetition", 0);
}

Test(shogi, animal_waiting_player_sees_the_history_from_their_side) {
  enum { CELLS = 12, POSITION = 24 * CELLS, COLOUR = 8 * POSITION };
  table t = table_single("animal_shogi");
  float before[7 * POSITION], *seen = (float *)t.observation;
  table_play(&t, "2c2b 1a2b");
  memcpy(before, seen, sizeof before);
  table_play(&t, "P*2c");
  cr_assert_eq(seen[COLOUR], 1);
  assert_ok(sim_batch_observe(t.batch, (int32_t[]){0}, &t.out, &last_error));
  cr_assert_arr_eq(seen + POSITION, before, sizeof before);
  cr_assert(seen[2 * 3 + 1] == 1 && seen[COLOUR] == 0 && seen[COLOUR + CELLS] == 3 / 256.0F);
  table_close(&t);
}

Test(shogi, a_wrong_animal_sfen_is_refused_with_its_fault) {
  static const char *const cases[][2] = {
      {START, "has 9 rows"},
      {"k2/3/2G/K2 b - 1", "the letters are PBRK"},
      {"k2/3/2+B/K2 b - 1", "B cannot promote"},
      {"k2/3/2+P/K2 b Pp 1", "more pieces of one kind"},
      {"3/3/3/K2 b - 1", "one lion"},
      {"k2/3/3/KK1 b - 1", "one lion"},
      {"k2/P2/3/K2 b - 1", "not to move is in check"},
      {"K2/3/2k/3 b - 1", "already reached"},
  };
  expect_refusals("animal_shogi", cases, COUNT_OF(cases));
}
