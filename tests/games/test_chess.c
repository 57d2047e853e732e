/* Chess and Gardner chess. The perft counts of chess are published, and those of Gardner chess are Pgx's. The other
 * expected values are model-labelled, from the FIDE Laws. */
#include "tests/support/expect.h"

#define START "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
#define CORNERS "r3k2r/8/8/8/8/8/8/R3K2R"
#define KINGS "4k3/8/8/8/8/8/8/4K3"

/* Moves are joined by spaces. */
typedef struct ruling {
  const char *fen, *opening, *allowed, *forbidden;
} ruling;

static void expect_rulings(const char *spec, const ruling *rulings, int count) {
  table t = table_single(spec);
  for (const ruling *r = rulings; r < rulings + count; r++) {
    table_set(&t, 0, r->fen);
    table_play(&t, r->opening);
    cr_assert_not(table_finished(&t, 0), "%s", r->fen);
    expect_offers(&t, r->allowed, r->forbidden);
  }
  table_close(&t);
}

/* The game must last until its last move, since none can be played once it is over. */
typedef struct outcome {
  const char *fen, *moves, *reason;
  float white;
} outcome;

static void expect_outcomes(const char *spec, const outcome *outcomes, int count) {
  table t = table_single(spec);
  for (const outcome *o = outcomes; o < outcomes + count; o++) {
    table_set(&t, 0, o->fen);
    table_play(&t, o->moves);
    cr_assert_str_eq(table_reason(&t, 0), o->reason, "'%s' in %s after '%s'", table_reason(&t, 0), o->fen, o->moves);
    cr_assert(table_paid(&t, 0, o->white, -o->white), "%s after '%s'", o->fen, o->moves);
  }
  table_close(&t);
}

/* ---- Counts ---- */

Test(chess, perft) { expect_perft("chess", false, (uint64_t[]){20, 400, 8902, 197281, 4865609, 119060324, 0}); }

Test(chess, recorded_positions_have_their_counts_and_read_back) {
  FILE *file = fopen(TEST_DATA "/chess/perft.epd", "r");
  if (!file) cr_skip_test("there is no " TEST_DATA "/chess/perft.epd");
  table t = table_single("chess");
  void *position = zeroed(1, t.info->position_bytes);
  int positions = 0;
  for (char line[256], *counts; fgets(line, sizeof line, file) && (counts = strstr(line, " ;D")); positions++) {
    *counts++ = 0;
    table_set(&t, 0, line);
    assert_text(table_position(&t, 0), line);
    assert_ok(sim_position_parse(t.game, line, position, &last_error));
    /* Each count takes a while to set up, so the shallower ones are left to depth 4, which passes through them. */
    char *count = strstr(counts, ";D4") ? strstr(counts, ";D4") : counts;
    sim_perft_options options = {(int)strtol(count + 2, &count, 10), .position = position, .machine.threads = 1};
    uint64_t nodes;
    assert_ok(sim_perft(t.game, &options, &nodes, &last_error));
    cr_assert_eq(nodes, strtoull(count, NULL, 10), "%s", line);
    if (counts[2] == '1') cr_assert_eq(table_count_legal(&t), strtol(counts + 3, NULL, 10), "%s", line);
  }
  cr_assert_eq(positions, 128);
  free(position);
  table_close(&t);
  fclose(file);
}

Test(chess, a_position_may_have_218_moves) {
  table t = table_single("chess");
  table_set(&t, 0, "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1");
  cr_assert_eq(table_count_legal(&t), 218);
  table_set(&t, 0, "Kbnn1kb1/PP1q4/q4q2/2q4q/4q3/1q4q1/3q4/r6r b - - 0 1");
  cr_assert_eq(table_count_legal(&t), 218);
  table_close(&t);
}

/* ---- Moves ---- */

Test(chess, the_king_is_never_left_in_check) {
  static const ruling rulings[] = {
      /* A pinned piece keeps to its line. */
      {"k3r3/8/8/8/4R3/8/8/4K3 w", "", "e4e8 e4e2", "e4d4"},
      {"k3r3/8/8/8/8/3p4/4P3/4K3 w", "", "e2e3 e2e4", "e2d3"},
      {"k7/8/8/8/8/2b5/3P4/4K3 w", "", "d2c3", "d2d3 d2d4"},
      {"k7/8/8/8/8/8/8/r1N1K3 w", "", "e1d1", "c1b3 c1d3"},
      {"k3r3/8/8/4N3/4R3/8/8/4K3 w", "", "e4d4 e5g6", ""},
      /* A check is answered by a capture, a block or flight, but not along its line, and a double one by flight. */
      {"7k/8/8/8/r6K/1P6/4P3/6R1 w", "", "b3a4 e2e4 g1g4 h4h3", "e2e3 g1g3 h4g4"},
      {"k3r3/8/8/8/8/8/4K3/8 w", "", "e2d1", "e2e1"},
      {"k3r3/8/8/8/8/5n2/6B1/3QK3 w", "", "e1f1 e1f2", "g2f3 d1f3 d1e2 e1d2"},
      {"k3r3/8/8/b7/8/8/3R4/4K3 w", "", "e1d1", "d2e2"},
      {"8/8/8/8/8/4k3/3p4/4K3 w", "", "e1d1 e1f1", "e1d2 e1e2 e1f2"},
  };
  expect_rulings("chess", rulings, COUNT_OF(rulings));
}

Test(chess, en_passant_may_not_expose_the_king) {
  static const ruling rulings[] = {
      /* Both pawns leave a rank, unless a third stays. */
      {"8/8/8/8/k2Pp2R/8/8/4K3 b - d3", "", "e4e3", "e4d3"},
      {"8/8/8/8/k3p2R/8/3P4/4K3 w", "d2d4", "e4e3", "e4d3"},
      {"4k3/3p4/8/K3P2r/8/8/8/8 b", "d7d5", "e5e6", "e5d6"},
      {"4k3/3p4/8/K1P1P2r/8/8/8/8 b", "d7d5", "c5d6 e5d6", ""},
      /* One taker is pinned, across the capture or along it. */
      {"k3r3/3p4/8/2P1P3/8/8/8/4K3 b", "d7d5", "c5d6", "e5d6"},
      {"k1r5/3p4/8/2P1P3/8/8/8/2K5 b", "d7d5", "e5d6", "c5d6"},
      {"kb6/3p4/8/4P3/8/8/7K/8 b", "d7d5", "e5d6", "e5e6"},
      /* The pawn that is taken was a shield. */
      {"k5b1/8/8/3pP3/8/8/K7/8 w - d6", "", "e5e6", "e5d6"},
      /* It answers the pawn's own check, but not one that the pawn uncovered. */
      {"k7/3p4/8/4P3/4K3/8/8/8 b", "d7d5", "e5d6", "e5e6"},
      {"k1b5/3p4/8/4P3/8/7K/8/8 b", "d7d5", "e5e6", "e5d6"},
  };
  expect_rulings("chess", rulings, COUNT_OF(rulings));
  table t = table_single("chess");
  table_set(&t, 0, rulings[0].fen);
  cr_assert_eq(table_count_legal(&t), 6);
  table_close(&t);
}

Test(chess, en_passant_follows_a_double_step_at_once) {
  static const ruling rulings[] = {
      {"4k3/p6p/8/1P4P1/8/8/8/4K3 b", "a7a5", "b5a6", "g5h6"},
      {"4k3/p6p/8/1P4P1/8/8/8/4K3 b", "a7a5 e1e2 h7h5", "g5h6", "b5a6"},
      {"4k3/8/p7/1P6/8/8/8/4K3 b", "a6a5", "b5b6", "b5a6"},
      {"4k3/r7/8/1P6/8/8/8/4K3 b", "a7a5", "b5b6", "b5a6"},
  };
  expect_rulings("chess", rulings, COUNT_OF(rulings));
}

Test(chess, castling_needs_the_right_a_clear_way_and_no_check) {
  static const ruling rulings[] = {
      {CORNERS " w KQkq", "", "e1g1 e1c1", ""},
      {CORNERS " w Qk", "", "e1c1", "e1g1"},
      {CORNERS " b Qk", "", "e8g8", "e8c8"},
      {"4k3/8/8/8/8/8/8/RN2K1nR w KQ", "", "", "e1g1 e1c1"},
      {"1k2r3/8/8/8/8/8/8/R3K2R w KQ", "", "", "e1g1 e1c1"},
      {"1k1r1r2/8/8/8/8/8/8/R3K2R w KQ", "", "", "e1g1 e1c1"},
      {"1kr3r1/8/8/8/8/8/8/R3K2R w KQ", "", "", "e1g1 e1c1"},
      {"1k6/8/8/8/8/8/4p3/R3K2R w KQ", "", "", "e1g1 e1c1"},
      /* The rook may be attacked, or cross a square that is. */
      {"rr2k2r/8/8/8/8/8/8/R3K2R w KQ", "", "e1g1 e1c1", ""},
      /* A right does not come back, nor pass to a rook that recaptures. */
      {CORNERS " w KQkq", "e1e2 a8b8 e2e1 b8a8", "", "e1g1 e1c1"},
      {CORNERS " w KQkq", "e1e2 a8b8 e2e1 b8a8 a1b1", "e8g8", "e8c8"},
      {"4k3/1b6/8/8/8/8/7R/R3K2R b KQ", "b7h1 h2h1 e8e7", "e1c1", "e1g1"},
  };
  expect_rulings("chess", rulings, COUNT_OF(rulings));
}

Test(chess, a_position_hashes_alike_whether_played_or_loaded) {
  static const char *const cases[][3] = {
      {"4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1", "e5d6", "4k3/8/3P4/8/8/8/8/4K3 b - - 0 1"},
      {"4k3/8/8/3pP3/8/8/4N3/4K2B w - d6 0 1", "e2d4", "4k3/8/8/3pP3/3N4/8/8/4K2B b - - 1 1"},
      {"4k3/8/8/3pP3/4N3/8/8/4K3 w - d6 0 1", "e4d6", "4k3/8/3N4/3pP3/8/8/8/4K3 b - - 1 1"},
      {START, "e2e4", "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1"},
      {"4k3/8/8/8/3p4/8/4P3/4K3 w - - 7 9", "e2e4", "4k3/8/8/8/3pP3/8/8/4K3 b - e3 0 9"},
      {CORNERS " w KQkq - 0 1", "e1g1 e8c8", "2kr3r/8/8/8/8/8/8/R4RK1 w - - 2 2"},
      {CORNERS " w KQkq - 0 1", "e1c1 e8g8", "r4rk1/8/8/8/8/8/8/2KR3R w - - 2 2"},
      {CORNERS " w KQkq - 5 1", "a1a8", "R3k2r/8/8/8/8/8/8/4K2R b Kk - 0 1"},
      {"r3k2r/6P1/8/8/8/8/1p6/4K3 w kq - 0 1", "g7h8n b2b1r", "r3k2N/8/8/8/8/8/8/1r2K3 w q - 0 2"},
      {"8/6P1/k7/8/8/7K/1p6/8 w - - 0 1", "g7g8q b2b1b", "6Q1/8/k7/8/8/7K/8/1b6 w - - 0 2"},
  };
  table t = table_single("chess");
  for (int i = 0; i < COUNT_OF(cases); i++) {
    expect_after(&t, cases[i][0], cases[i][1], cases[i][2]);
    uint64_t hash = t.out.hash[0];
    text moves = table_moves(&t, 0);
    table_set(&t, 0, cases[i][2]);
    cr_assert_eq(t.out.hash[0], hash, "%s", cases[i][2]);
    assert_text(table_moves(&t, 0), moves.letters);
  }
  table_close(&t);
}

/* ---- Endings ---- */

Test(chess, mate_outranks_every_draw) {
  static const outcome outcomes[] = {
      {START, "f3 e5 g4 Qh4#", "checkmate", -1},
      {"7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a8", "checkmate", 1},
      {"7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a7", "fifty_moves"},
      {"R6k/8/6K1/8/8/8/8/8 b - - 120 80", "", "checkmate", 1},
      {"7k/8/6K1/8/8/8/8/5Q2 w - - 99 80", "f1f7", "stalemate"},
  };
  expect_outcomes("chess", outcomes, COUNT_OF(outcomes));
  static const outcome limits[] = {{START, "f3 e5 g4 Qh4#", "checkmate", -1}, {START, "f3 e5 g4 Qg5", "max_plies"}};
  expect_outcomes("chess:max_plies=4", limits, COUNT_OF(limits));
}

Test(chess, only_a_capture_or_a_pawns_move_restarts_the_fifty) {
  static const outcome outcomes[] = {
      {"r3k3/8/8/8/8/8/7P/R3K3 w Q - 98 80", "a1a2", ""},
      {"r3k3/8/8/8/8/8/7P/R3K3 w Q - 98 80", "e1c1 a8a7", "fifty_moves"},
      {"r3k3/8/8/8/8/8/7P/R3K3 w Q - 99 80", "h2h3", ""},
      {"r3k3/8/8/8/8/8/7P/R3K3 w Q - 99 80", "a1a8", ""},
      {"r3k3/8/8/8/8/8/7P/R3K3 w Q - 100 80", "", "fifty_moves"},
  };
  expect_outcomes("chess", outcomes, COUNT_OF(outcomes));
}

#define TWICE(moves) moves " " moves

Test(chess, the_third_sighting_of_a_position_is_a_draw) {
  static const outcome outcomes[] = {
      {START, TWICE("g1f3 g8f6 f3g1 f6g8"), "repetition"},
      {START, "g1f3 g8f6 f3g1 f6g8 b1c3 b8c6 c3e4 c6e5 e4c3 e5c6 c3b1 c6b8", "repetition"},
      /* Castling rights are part of a position. */
      {"4k3/8/8/8/8/8/8/4K2R w K", TWICE("h1h2 e8e7 h2h1 e7e8") " h1h2", "repetition"},
      {"r3k3/8/8/8/8/8/8/4K3 w q", TWICE("e1e2 e8e7 e2e1 e7e8") " e1e2 e8e7", "repetition"},
      /* So is a capture en passant, but only a legal one. */
      {START, "e2e4 " TWICE("g8f6 g1f3 f6g8 f3g1"), "repetition"},
      {"8/8/8/8/k3p2R/8/3P4/4K3 w", "d2d4 " TWICE("a4a5 e1f1 a5a4 f1e1"), "repetition"},
      {"8/8/8/8/k2Pp2R/8/8/4K3 b - d3", TWICE("a4a5 e1f1 a5a4 f1e1"), "repetition"},
      {"8/8/8/8/k3p3/8/3P4/4K3 w", "d2d4 " TWICE("a4a5 e1f1 a5a4 f1e1") " a4a5", "repetition"},
      {"8/8/8/8/k2Pp3/8/8/4K3 b - d3", TWICE("a4a5 e1f1 a5a4 f1e1") " a4a5", "repetition"},
      /* So is the turn. */
      {"r6k/8/8/8/8/8/8/1R5K w", "b1b2 a8a7 b2b3 a7a8 b3b1 a8a7 b1b2 a7a8 b2b1", ""},
      /* Pieces that change places make the same position only if they are alike. */
      {"4k3/8/8/8/8/8/8/RR4K1 w", TWICE("a1a2 e8e7 b1a1 e7d7 a2b2 d7d8 b2b1 d8e8"), "repetition"},
      {"4k3/8/8/8/8/8/8/RQ4K1 w", TWICE("a1a2 e8e7 b1a1 e7d7 a2b2 d7d8 b2b1 d8e8"), ""},
  };
  expect_outcomes("chess", outcomes, COUNT_OF(outcomes));
}

Test(chess, a_repeat_is_found_as_far_back_as_the_fifty_moves_allow) {
  table t = table_single("chess");
  table_set(&t, 0, "k7/8/8/p7/P7/8/8/7K w");
  /* The kings go round, 6 and 8 moves a lap, and so come home together every 48 plies. */
  static const char *const laps[] = {"h1g1f1f2g2h2h1", "a8b8c8d8d7c7b7a7a8"};
  for (int ply = 0; ply < 96; ply++) {
    char move[5] = "";
    memcpy(move, laps[ply % 2] + 2 * (ply / 2 % (ply % 2 ? 8 : 6)), 4);
    table_play(&t, move);
  }
  expect_end(&t, "repetition", 0, 0);
  table_close(&t);
}

Test(chess, material_is_insufficient_only_where_no_mate_could_be_set_up) {
  static const char *const draw = "insufficient_material";
  const outcome outcomes[] = {
      {KINGS " w", "", draw},
      {"4k3/8/8/8/8/8/8/1N2K3 w", "", draw},
      {"2b1k3/8/8/8/8/8/8/4K3 w", "", draw},
      {"4kb2/8/8/8/8/8/8/2B1K3 w", "", draw},
      {"2b1k3/8/8/8/8/8/8/1B1BK3 w", "", draw},
      {"4k3/8/8/8/8/8/4q3/4K3 w", "e1e2", draw},
      {"4k3/P7/8/8/8/8/8/4K3 w", "a7a8n", draw},
      {"1n2k3/8/8/8/8/8/8/1N2K3 w", "", ""},
      {"4k3/8/8/8/8/8/8/1N2K1N1 w", "", ""},
      {"2b1k3/8/8/8/8/8/8/1N2K3 w", "", ""},
      {"2b1k3/8/8/8/8/8/8/2B1K3 w", "", ""},
      {"4k3/8/8/8/8/8/8/2B1KB2 w", "", ""},
      {"4k3/p7/8/8/8/8/8/4K3 w", "", ""},
      {"4k3/8/8/8/8/8/8/R3K3 w", "", ""},
      {"4k3/8/8/8/8/8/8/3QK3 w", "", ""},
  };
  expect_outcomes("chess", outcomes, COUNT_OF(outcomes));
}

Test(chess, without_adjudication_play_goes_on_and_the_counters_stop_at_their_limit) {
  table t = table_open("chess", (sim_batch_options){1, .manual_reset = true, .skip_adjudication = true});
  expect_after(&t, KINGS " w - - 65533 65534", TWICE("e1e2 e8e7 e2e1 e7e8") " e1e2",
               "4k3/8/8/8/8/8/4K3/8 b - - 65535 65535");
  cr_assert_not(table_finished(&t, 0));
  table_close(&t);
}

/* ---- Observations ---- */

enum { PLY_PLANES = 14, THEIR_PAWNS = 6, NEW = 12, REPEATED = 13, COLOUR = 8 * PLY_PLANES };

/* A square is named as if the observer were White. */
static float seen(const table *t, int plane, const char *square) {
  return ((const float *)t->observation)[plane * 64 + ('8' - square[1]) * 8 + square[0] - 'a'];
}

Test(chess, history_planes_hold_the_earlier_boards_from_the_observers_side) {
  table t = table_single("chess");
  table_play(&t, "e2e4");
  cr_assert(seen(&t, THEIR_PAWNS, "e5") && !seen(&t, THEIR_PAWNS, "e7") && seen(&t, COLOUR, "a1"));
  cr_assert(seen(&t, PLY_PLANES + THEIR_PAWNS, "e7") && !seen(&t, PLY_PLANES + THEIR_PAWNS, "e5"));
  table_look_as(&t, 0);
  cr_assert(seen(&t, 0, "e4") && !seen(&t, 0, "e2") && !seen(&t, COLOUR, "a1"));
  cr_assert(seen(&t, PLY_PLANES, "e2") && !seen(&t, PLY_PLANES, "e4") && !seen(&t, 2 * PLY_PLANES, "d2"));
  table_close(&t);
}

Test(chess, a_position_that_is_set_has_no_history) {
  table t = table_single("chess"), fresh = table_single("chess");
  table_play(&t, "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1");
  cr_assert(seen(&t, REPEATED, "a1") && seen(&t, 7 * PLY_PLANES + REPEATED, "a1") && !seen(&t, NEW, "a1"));
  table_set(&t, 0, START);
  cr_assert_arr_eq(t.observation, fresh.observation, (size_t)t.cells * sizeof(float));
  table_play(&t, "Nf3 Nf6 Ng1");
  cr_assert(!seen(&t, REPEATED, "a1") && seen(&t, NEW, "a1"));
  table_close(&t);
  table_close(&fresh);
}

Test(chess, the_last_planes_hold_the_ply_the_observers_rights_first_and_the_clock) {
  table t = table_single("chess");
  table_set(&t, 0, CORNERS " w KQq - 24 1");
  table_play(&t, "a1b1");
  static const float expected[2][7] = {{0, 1 / 512.0F, 0, 1, 1, 0, 0.25F}, {1, 1 / 512.0F, 1, 0, 0, 1, 0.25F}};
  for (int player = 0; player < 2; player++) {
    table_look_as(&t, player);
    for (int i = 0; i < 7; i++) cr_assert_eq(seen(&t, COLOUR + i, "c3"), expected[player][i], "plane %d", i);
  }
  table_close(&t);
}

Test(chess, a_shorter_or_longer_history_shares_its_newest_planes) {
  table tables[] = {table_single("chess"), table_single("chess:history=1"), table_single("chess:history=16")};
  for (int i = 0; i < 3; i++) table_play(&tables[i], "Nf3 Nf6 Nd4 Nd5 Nb3 Nb6 Nd4 Nd5 Nf3 Nc3 Ng1 Nd5 Nf3 Nf6");
  size_t plane = 64 * sizeof(float);
  cr_assert(tables[1].cells == 21 * 64 && tables[2].cells == 231 * 64);
  cr_assert_arr_eq(tables[1].observation, tables[0].observation, PLY_PLANES * plane);
  cr_assert_arr_eq(tables[1].observation + PLY_PLANES * plane, tables[0].observation + COLOUR * plane, 7 * plane);
  cr_assert_arr_eq(tables[2].observation, tables[0].observation, COLOUR * plane);
  cr_assert(seen(&tables[2], 12 * PLY_PLANES + REPEATED, "a1") && seen(&tables[2], 14 * PLY_PLANES + NEW, "a1"));
  cr_assert(seen(&tables[2], 14 * PLY_PLANES + 1, "g1") && !seen(&tables[2], 15 * PLY_PLANES + 1, "b1"));
  for (int i = 0; i < 3; i++) table_close(&tables[i]);
}

/* ---- Notation ---- */

/* Each case is a position, what is typed, and the move that it means or some words of its refusal. */
static void expect_readings(const char *spec, const char *const cases[][3], int count) {
  table t = table_single(spec);
  void *position = zeroed(1, t.info->position_bytes);
  for (int i = 0; i < count; i++) {
    int32_t action;
    table_set(&t, 0, cases[i][0]);
    assert_ok(sim_batch_get_positions(t.batch, NULL, 1, position, &last_error));
    if (sim_action_parse(t.game, position, t.legal, cases[i][1], &action, &last_error))
      cr_assert(strchr(cases[i][2], ' ') && strstr(last_error.message, cases[i][2]), "%s", last_error.message);
    else
      cr_assert(!strcmp(table_name(&t, 0, action).text, cases[i][2]), "%s is %s", cases[i][1],
                table_name(&t, 0, action).text);
  }
  free(position);
  table_close(&t);
}

Test(chess, san_gives_as_much_of_the_origin_as_it_needs) {
  static const char *const queens = "8/8/1k6/8/4Q2Q/8/8/K6Q w", *const pawns = "4k3/8/8/3pP3/2P1P3/8/8/4K3 w - d6";
  const char *const cases[][3] = {
      {START, "e4", "e2e4"},
      {START, "Nf3!?", "g1f3"},
      {START, "Ng1-f3", "g1f3"},
      {START, "e2-e4", "e2e4"},
      {START, "Bf3", "not legal"},
      {START, "e5", "not legal"},
      {START, "Ng1", "not legal"},
      {START, "--", "not legal"},
      {START, "0000", "not legal"},
      {START, "", "not legal"},
      {START, "Nf3++++++++++++++++++++++++++++++++++++", "not legal"},
      {queens, "Qe1", "could be"},
      {queens, "Qhe1", "could be h1e1 or h4e1"},
      {queens, "Q4e1", "could be e4e1 or h4e1"},
      {queens, "Qee1", "e4e1"},
      {queens, "Q1e1", "h1e1"},
      {queens, "Qh4e1", "h4e1"},
      {queens, "Qae1", "not legal"},
      /* A pinned piece is no rival. */
      {"4k3/8/8/b7/8/2N5/8/4K1N1 w", "Ne2", "g1e2"},
      /* A pawn's capture names its file. */
      {pawns, "cxd5", "c4d5"},
      {pawns, "ed5", "e4d5"},
      {pawns, "exd6", "e5d6"},
      {pawns, "d5", "not legal"},
  };
  expect_readings("chess", cases, COUNT_OF(cases));
}

Test(chess, san_castles_and_promotes) {
  static const char *const pawn = "r3k3/1P6/8/8/8/8/6p1/4K3 w";
  const char *const cases[][3] = {
      {CORNERS " w KQkq", "O-O", "e1g1"},
      {CORNERS " w KQkq", "0-0-0", "e1c1"},
      {CORNERS " b KQkq", "o-o+", "e8g8"},
      {CORNERS " b KQkq", "O-O-O", "e8c8"},
      {CORNERS " w Qkq", "O-O", "not legal"},
      {"k7/8/8/8/8/8/8/K3R3 w", "O-O", "not legal"},
      {pawn, "b8=Q+", "b7b8q"},
      {pawn, "b8N", "b7b8n"},
      {pawn, "b8b", "b7b8b"},
      {pawn, "bxa8=R", "b7a8r"},
      {pawn, "b8", "could be"},
      {pawn, "b7b8", "could be"},
      {pawn, "b8=K", "not legal"},
      {pawn, "b8=P", "not legal"},
      {"4k3/8/8/8/8/8/6p1/4K3 b", "g1=B", "g2g1b"},
      {START, "e4=Q", "not legal"},
      {START, "e2e4q", "not legal"},
  };
  expect_readings("chess", cases, COUNT_OF(cases));
}

Test(chess, letter_case_only_tells_a_bishop_from_the_b_pawn) {
  static const char *const both = "4k3/8/8/8/8/2p5/1P1B4/4K3 w";
  const char *const cases[][3] = {
      {START, "E2E4", "e2e4"}, {START, "nf3", "g1f3"},
      {START, "NF3", "g1f3"},  {both, "bxc3", "b2c3"},
      {both, "Bxc3", "d2c3"},  {both, "BXC3", "d2c3"},
      {both, "B2C3", "b2c3"},  {both, "b2xc3", "b2c3"},
      {both, "B2xc3", "d2c3"}, {both, "B4", "b2b4"},
      {both, "be3", "d2e3"},   {both, "bdxc3", "d2c3"},
      {both, "bd2e3", "d2e3"}, {"r3k3/1P6/8/8/8/8/8/4K3 w", "BXA8=Q", "b7a8q"},
  };
  expect_readings("chess", cases, COUNT_OF(cases));
}

Test(chess, a_fen_is_read_in_its_usual_variants) {
  static const char *const cases[][2] = {
      {START "\r\n", START},
      {"\xef\xbb\xbf" START, START},
      {"  " CORNERS "\t B  qkQ   -\r\n3  40 ", CORNERS " b Qkq - 3 40"},
      {CORNERS " w KQkq - 3", CORNERS " w KQkq - 3 1"},
      {CORNERS " w KQkq -", CORNERS " w KQkq - 0 1"},
      {CORNERS " b", CORNERS " b - - 0 1"},
      {"4k3/8/8/3pP3/8/8/8/4K3 w - D6", "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1"},
      /* A square where no pawn may capture is dropped. */
      {"4k3/8/8/3p4/8/8/8/4K3 w - d6 0 1", "4k3/8/8/3p4/8/8/8/4K3 w - - 0 1"},
      {"8/8/8/8/k2Pp2R/8/8/4K3 b - d3 0 1", "8/8/8/8/k2Pp2R/8/8/4K3 b - - 0 1"},
  };
  table t = table_single("chess");
  assert_text(table_position(&t, 0), START);
  for (int i = 0; i < COUNT_OF(cases); i++) expect_after(&t, cases[i][0], "", cases[i][1]);
  table_close(&t);
}

Test(chess, a_wrong_fen_is_refused_with_its_fault) {
  static const char *const cases[][2] = {
      {"", "has 1 rows"},
      {"4k3/8/8/8/8/8/4K3 w", "has 7 rows"},
      {"4k4/8/8/8/8/8/8/4K3 w", "has 9 squares"},
      {"4k3/8/8/8/8/8/8/4K2 w", "has 7 squares"},
      {"4k3/8/8/08/8/8/8/4K3 w", "may hold only"},
      {"4k3/8/8/7X/8/8/8/4K3 w", "'X' is not a chess piece"},
      {"4k3/8/8/7+P/8/8/8/4K3 w", "'+P' is not a chess piece"},
      {KINGS, "side to move"},
      {KINGS " white", "not 'white'"},
      {CORNERS " w HAha", "cannot be 'HAha'"},
      {CORNERS " w K-", "cannot be 'K-'"},
      {KINGS " w - e3", "on rank 6"},
      {KINGS " b - e6", "on rank 3"},
      {KINGS " w - i6", "cannot be 'i6'"},
      {KINGS " w - e66", "cannot be 'e66'"},
      {KINGS " w - - -1 1", "halfmove clock"},
      {KINGS " w - - 1.5 1", "halfmove clock"},
      {KINGS " w - - nan 1", "halfmove clock"},
      {KINGS " w - - 0 65536", "move number"},
      {KINGS " w - - 0 one", "move number"},
      {START " moves e2e4", "'moves e2e4' follows"},
  };
  expect_refusals("chess", cases, COUNT_OF(cases));
}

Test(chess, a_position_that_breaks_the_rules_is_refused_with_its_flaw) {
  static const char *const cases[][2] = {
      {"8/8/8/8/8/8/8/4K3 w", "exactly one king"},
      {"4k3/8/8/8/8/8/8/8 w", "exactly one king"},
      {"4k3/8/8/8/8/8/8/K3K3 b", "exactly one king"},
      {"P3k3/8/8/8/8/8/8/4K3 w", "first or last rank"},
      {"4k3/8/8/8/8/8/8/P3K3 w", "first or last rank"},
      {"4k3/8/8/8/8/8/8/p3K3 w", "first or last rank"},
      {"4k3/8/8/8/8/8/8/K3R3 w", "is in check"},
      {"4k3/8/8/8/8/8/3p4/4K3 b", "is in check"},
      {"8/8/8/8/8/8/4k3/4K3 w", "is in check"},
      {KINGS " w K", "right to castle"},
      {KINGS " w q", "right to castle"},
      {"4k3/8/8/8/8/8/8/Q3K2R w Q", "right to castle"},
      {"4k3/8/8/8/8/8/8/4K2r w K", "right to castle"},
      {"r2k3r/8/8/8/8/8/8/4K3 w k", "right to castle"},
      {"4k3/8/8/8/8/8/4K3/7R b K", "right to castle"},
      {"4k3/8/8/4P3/8/8/8/4K3 w - d6", "en passant"},
      {"4k3/8/8/3PP3/8/8/8/4K3 w - d6", "en passant"},
      {"4k3/8/8/3nP3/8/8/8/4K3 w - d6", "en passant"},
      {"4k3/8/3n4/3pP3/8/8/8/4K3 w - d6", "en passant"},
      {"4k3/8/8/8/3Pp3/8/3N4/4K3 b - d3", "en passant"},
  };
  expect_refusals("chess", cases, COUNT_OF(cases));
}

Test(chess, fields_that_no_fen_could_give_are_refused) {
  enum { EN_PASSANT = 4, A2 = 48 };
  table t = table_single("chess");
  uint8_t *position = zeroed(1, t.info->position_bytes);
  for (int plane = 1; plane < 12; plane++) {
    assert_ok(sim_position_parse(t.game, START, position, &last_error));
    position[64 * plane + A2] = true;
    assert_refused(sim_batch_set_positions(t.batch, NULL, 1, position, &last_error), TN_INVALID, "a square holds");
  }
  assert_ok(sim_position_parse(t.game, "4k3/8/8/pP6/8/8/8/4K3 w - a6", position, &last_error));
  position[t.info->fields[EN_PASSANT].offset] += 8;
  assert_refused(sim_batch_set_positions(t.batch, NULL, 1, position, &last_error), TN_INVALID, "en passant");
  free(position);
  table_close(&t);
}

/* ---- Gardner chess ---- */

Test(chess, gardner_perft) { expect_perft("gardner_chess", false, (uint64_t[]){7, 53, 506, 4775, 52512, 572874, 0}); }

Test(chess, gardner_has_no_double_step_and_no_castling) {
  static const ruling rulings[] = {
      {"4k/5/5/P4/R3K w", "", "a2a3", "a2a4 e1c1"},
      {"1r2k/P4/5/5/4K w", "", "a4a5q a4a5r a4b5b a4b5n", "a4a5"},
      {"4k/5/5/p4/4K b", "", "a2a1q a2a1n", "a2a1"},
  };
  expect_rulings("gardner_chess", rulings, COUNT_OF(rulings));
}

Test(chess, gardner_endings) {
  static const outcome outcomes[] = {
      {"4k/5/3K1/5/R4 w - - 99 60", "Kd3-e3", "fifty_moves"},
      {"4k/5/4K/5/R4 w - - 99 60", "Ra5#", "checkmate", 1},
      {"4k/5/5/2Q2/K4 w", "Qd3", "stalemate"},
      {"4k/5/5/5/R3K w", TWICE("Ra2 Kd5 Ra1 Ke5"), "repetition"},
      {"b3k/5/5/5/2B1K w", "", "insufficient_material"},
      {"1b2k/5/5/5/2B1K w", "", ""},
  };
  expect_outcomes("gardner_chess", outcomes, COUNT_OF(outcomes));
}

Test(chess, gardner_positions_are_fens_of_five_ranks) {
  static const char *const cases[][2] = {
      {START, "has 8 rows"},
      {"4k/5/5/5/R3K w Q", "give '-'"},
      {"4k/5/pP3/5/4K w - a4", "no en passant"},
      {"P3k/5/5/5/4K b", "first or last rank"},
      {"5/5/5/5/4K w", "exactly one king"},
      {"R3k/5/5/5/4K w", "is in check"},
      {"5/5/2k2/1K3/R4 b", "is in check"},
  };
  expect_refusals("gardner_chess", cases, COUNT_OF(cases));
  expect_diagram(
      "gardner_chess", "rnbqk/ppppp/5/PPPPP/RNBQK w",
      "   a  b  c  d  e\n5  r  n  b  q  k\n4  p  p  p  p  p\n3  .  .  .  .  .\n2  P  P  P  P  P\n1  R  N  B  Q  K\n");
}
