/* Observations that hold numbers: in every format and layout, on compiled kernels and the interpreter, and exported. */
#include "tests/engine/race.h"

/* The race, seen as two planes of 2x3 cells. */
enum { PLANES = 2, PLANE_CELLS = 6, CELLS = PLANES * PLANE_CELLS, SLOTS = 9 };

typedef struct number {
  float value;
  uint16_t f16, bf16;
} number;

/* Both formats round to the nearest, and a tie to the even neighbour. */
static const number reals[CELLS] = {
    {0, 0, 0},
    {-2.5F, 0xc100, 0xc020},
    {0.1F, 0x2e66, 0x3dcd},
    {1.0F / 3, 0x3555, 0x3eab},
    {257, 0x5c04, 0x4380},  /* bf16: a tie, down */
    {259, 0x5c0c, 0x4382},  /* bf16: a tie, up */
    {2049, 0x6800, 0x4500}, /* f16: a tie, down */
    {2051, 0x6802, 0x4500}, /* f16: a tie, up */
    {65504, 0x7bff, 0x4780},
    {65520, 0x7c00, 0x4780},    /* f16: the least that overflows */
    {0x1p-24F, 0x0001, 0x3380}, /* f16: the least subnormal */
    {0x3p-16F, 0x0300, 0x3840},
};
static const number small[] = {{0, 0, 0}, {1, 0x3c00, 0x3f80}, {7, 0x4700, 0x40e0}, {255, 0x5bf8, 0x437f}};
enum { SMALL = sizeof small / sizeof *small };

/* What is seen depends on the observer, so that it is converted by a kernel rather than folded. */
static tn_value rotated(const sim_state *s, const number *numbers, int count, tn_value player, tn_shape shape) {
  float values[CELLS];
  for (int i = 0; i < count; i++) values[i] = numbers[i].value;
  return tn_take(tn_constant(s->graph, TN_F32, TN_SHAPE(count), values),
                 tn_mod(tn_add(tn_iota(s->graph, shape), player), count));
}

static tn_value see_reals(const sim_state *s, tn_value player) {
  return rotated(s, reals, CELLS, player, TN_SHAPE(PLANES, 2, 3));
}

static tn_value see_bytes(const sim_state *s, tn_value player) {
  return tn_cast(rotated(s, small, SMALL, player, TN_SHAPE(PLANES, 2, 3)), TN_U8);
}

static tn_value see_planes(const sim_state *s, tn_value player) {
  return tn_ne(tn_mod(tn_add(tn_iota(s->graph, TN_SHAPE(PLANES, 2, 3)), player), 5), 0);
}

static tn_value plane_levels(const sim_state *s, tn_value player) {
  return rotated(s, reals, CELLS, tn_add(tn_mul(player, 2), 3), TN_SHAPE(PLANES));
}

typedef enum kind { REALS, BYTES, LEVELS, KINDS } kind;

static sim_game *open_seen_as(kind k, bool planes_last) {
  sim_rules rules = race_rules;
  rules.observe = k == REALS ? see_reals : k == BYTES ? see_bytes : see_planes;
  rules.levels = k == LEVELS ? plane_levels : NULL;
  sim_game *game = sim_game_create(&rules, planes_last ? "layout=hwc" : "", NULL, &last_error);
  cr_assert(game, "%s", last_error.message);
  return game;
}

static number expected(kind k, int player, int cell) {
  if (k == LEVELS) return (cell + player) % 5 ? reals[2 * player + 3 + cell / PLANE_CELLS] : reals[0];
  return k == REALS ? reals[(cell + player) % CELLS] : small[(cell + player) % SMALL];
}

static bool holds(const void *buffer, tn_format format, int index, number n) {
  if (format == TN_AS_BYTES) return (float)((const uint8_t *)buffer)[index] == n.value;
  if (format == TN_AS_F32) return ((const float *)buffer)[index] == n.value;
  return ((const uint16_t *)buffer)[index] == (format == TN_AS_F16 ? n.f16 : n.bf16);
}

static void check_cells(const void *buffer, tn_format format, const int32_t *players, kind k, bool planes_last) {
  for (int slot = 0; slot < SLOTS; slot++)
    for (int place = 0; place < CELLS; place++) {
      int cell = planes_last ? place % PLANES * PLANE_CELLS + place / PLANES : place;
      if (!holds(buffer, format, slot * CELLS + place, expected(k, players[slot], cell)))
        cr_assert_fail("kind %d, format %d, planes last %d: slot %d, cell %d", k, format, planes_last, slot, cell);
    }
}

/* Frees the game. */
static void check_formats(sim_game *game, kind k, bool planes_last, const char *device) {
  table t = table_for(game, (sim_batch_options){SLOTS, .machine = {device}, .manual_reset = true});
  cr_assert_eq(t.info->observation_type, k == BYTES ? TN_U8 : TN_F32);
  cr_assert(tn_same_shape(t.info->observation_shape, planes_last ? TN_SHAPE(2, 3, PLANES) : TN_SHAPE(PLANES, 2, 3)));
  for (tn_format format = k == BYTES ? TN_AS_BYTES : TN_AS_F16; format <= TN_AS_F32; format++) {
    size_t bytes = tn_format_bytes(format, CELLS);
    int32_t players[SLOTS] = {0, 1, 2, 2, 1, 0, 1, 2, 0};
    sim_outputs out = {zeroed(SLOTS, bytes), format};
    assert_ok(sim_batch_observe(t.batch, players, &out, &last_error));
    check_cells(out.observation, format, players, k, planes_last);
    out.final_observation = zeroed(SLOTS, bytes);
    out.to_play = players;
    assert_ok(sim_batch_sample(t.batch, t.actions, &last_error));
    assert_ok(sim_batch_step(t.batch, t.actions, &out, &last_error));
    check_cells(out.observation, format, players, k, planes_last);
    check_cells(out.final_observation, format, players, k, planes_last);
    free(out.observation);
    free(out.final_observation);
  }
  table_close(&t);
}

Test(observations, numbers_are_rounded_into_every_format_and_layout) {
  for (kind k = 0; k < KINDS; k++)
    for (int planes_last = 0; planes_last < 2; planes_last++) {
      check_formats(open_seen_as(k, planes_last), k, planes_last, "interpreter");
      check_formats(open_seen_as(k, planes_last), k, planes_last, "cpu");
    }
}

Test(observations, an_exported_game_keeps_its_numbers) {
  for (kind k = 0; k < KINDS; k++) {
    size_t size;
    sim_game *game = open_seen_as(k, true);
    void *bytes = sim_game_export(game, &size, &last_error);
    sim_game_free(game);
    game = bytes ? sim_game_import(bytes, size, &last_error) : NULL;
    free(bytes);
    cr_assert(game, "%s", last_error.message);
    check_formats(game, k, true, "interpreter");
  }
}

Test(observations, too_narrow_a_format_is_refused) {
  for (kind k = 0; k < KINDS; k++) {
    table t = table_for(open_seen_as(k, false), (sim_batch_options){1, .machine = {"interpreter"}});
    assert_refused(sim_batch_observe(t.batch, NULL, &(sim_outputs){t.observation, TN_AS_BITS}, &last_error), TN_INVALID,
                   "bits cannot");
    if (k != BYTES)
      assert_refused(
          sim_batch_step(t.batch, t.actions, &(sim_outputs){.final_observation = t.observation}, &last_error),
          TN_INVALID, "bytes cannot");
    assert_ok(sim_batch_step(t.batch, t.actions, &(sim_outputs){.format = TN_AS_BITS, .ply = t.out.ply}, &last_error));
    cr_assert_eq(*t.out.ply, 1);
    table_close(&t);
  }
}

static tn_value see_too_much(const sim_state *s, tn_value player) { return tn_broadcast(player, TN_SHAPE(385)); }
static tn_value three_levels(const sim_state *s, tn_value player) { return tn_full(s->graph, TN_F32, TN_SHAPE(3), 1); }

Test(observations, wrong_numbers_or_levels_are_refused) {
  sim_rules rules = race_rules;
  rules.observe = see_too_much;
  assert_refused(!sim_game_create(&rules, NULL, NULL, &last_error), TN_INVALID, "at most 384 numbers");
  rules.observe = see_planes;
  rules.levels = three_levels;
  assert_refused(!sim_game_create(&rules, NULL, NULL, &last_error), TN_INVALID, "must be f32[2], not f32[3]");
  rules.observe = see_bytes;
  rules.levels = plane_levels;
  assert_refused(!sim_game_create(&rules, NULL, NULL, &last_error), TN_INVALID, "given levels()");
}
