/* Every way of asking for an output gives the same cells, and writes nothing beyond them. */
#include "tests/engine/race.h"

enum { GUARD_BYTES = 256, GUARD = 0xa5 };
static const int sizes[] = {0, 1, 63, 1000};

static void *guarded(size_t bytes) { return memset(zeroed(1, bytes + GUARD_BYTES), GUARD, bytes + GUARD_BYTES); }

static void check_and_free(void *buffer, size_t bytes) {
  for (size_t i = 0; i < GUARD_BYTES; i++)
    if (((unsigned char *)buffer)[bytes + i] != GUARD) cr_assert_fail("byte %zu after an output was written", i);
  free(buffer);
}

static bool holds(const void *item, tn_format format, int cell, bool value) {
  switch (format) {
  case TN_AS_BYTES: return ((const uint8_t *)item)[cell] == value;
  case TN_AS_F16: return ((const uint16_t *)item)[cell] == (value ? 0x3c00 : 0);
  case TN_AS_BF16: return ((const uint16_t *)item)[cell] == (value ? 0x3f80 : 0);
  case TN_AS_F32: return ((const float *)item)[cell] == (float)value;
  default: return (((const uint64_t *)item)[cell / 64] >> cell % 64 & 1) == value;
  }
}

/* `planes` is 1 unless the buffer has its planes last. Unused bits must be zero. Frees the buffer. */
static void check_cells(char *buffer, tn_format format, const bool *expected, int items, int cells, int planes) {
  size_t bytes = tn_format_bytes(format, cells);
  int written = format == TN_AS_BITS ? (int)bytes * 8 : cells;
  for (int item = 0; item < items; item++)
    for (int cell = 0; cell < written; cell++)
      if (!holds(buffer + item * bytes, format, cell,
                 cell < cells && expected[item * cells + cell % planes * (cells / planes) + cell / planes]))
        cr_assert_fail("format %d, %d planes last: cell %d of item %d of %d", format, planes, cell, item, items);
  check_and_free(buffer, (size_t)items * bytes);
}

/* Steps `other` as `plain` was just stepped, and then views it, in one format. */
static void check_format(const table *plain, table *other, tn_format format, int planes) {
  size_t bytes = (size_t)plain->size * tn_format_bytes(format, plain->cells);
  for (int viewing = 0; viewing < 2; viewing++) {
    sim_outputs out = {guarded(bytes), format,
                       guarded((size_t)plain->size * tn_format_bytes(format, plain->info->actions)), format,
                       .final_observation = viewing ? NULL : guarded(bytes)};
    assert_ok(viewing ? sim_batch_observe(other->batch, NULL, &out, &last_error)
                      : sim_batch_step(other->batch, plain->actions, &out, &last_error));
    check_cells(out.observation, format, plain->observation, plain->size, plain->cells, planes);
    check_cells(out.legal, format, plain->legal, plain->size, plain->info->actions, 1);
    if (!viewing)
      check_cells(out.final_observation, format, plain->final_observation, plain->size, plain->cells, planes);
  }
}

static void check_formats(const char *name, int size, bool planes_last) {
  char spec[SIM_SPEC_BYTES];
  snprintf(spec, sizeof spec, "%s:max_plies=23,layout=%s", name, planes_last ? "hwc" : "chw");
  table other = table_open(spec, (sim_batch_options){size, .machine.threads = 2});
  snprintf(spec, sizeof spec, "%s:max_plies=23", name);
  table plain = table_open(spec, (sim_batch_options){size});
  int planes = plain.info->observation_shape.extent[0];
  cr_assert_eq(other.info->observation_shape.extent[planes_last ? 2 : 0], planes);
  table_step_at_random(&plain, 18);
  table_step_at_random(&other, 18);
  for (tn_format format = TN_AS_BYTES; format <= TN_AS_BITS; format++) {
    table_step_at_random(&plain, 1);
    check_format(&plain, &other, format, planes_last ? planes : 1);
  }
  table_close(&plain);
  table_close(&other);
}

Test(outputs, formats_and_layouts_agree) {
  static const char *const names[] = {"tic_tac_toe", "connect_four", "othello", "gomoku", "hex", "go_9x9"};
  for (int planes_last = 0; planes_last < 2; planes_last++) {
    for (int i = 0; i < COUNT_OF(names); i++)
      for (int j = 0; j < COUNT_OF(sizes); j++) check_formats(names[i], sizes[j], planes_last);
    check_formats("go", 19, planes_last);
  }
}

/* Asks for one output alone, in a guarded buffer. */
#define CHECK_ALONE(t, copy, output, count)                                           \
  do {                                                                                \
    size_t bytes = (size_t)((t).size * (count)) * sizeof *(t).out.output;             \
    sim_outputs alone = {.output = guarded(bytes)};                                   \
    table_step_at_random(&(t), 1);                                                    \
    assert_ok(sim_batch_step((copy).batch, (t).actions, &alone, &last_error));        \
    cr_assert(!memcmp((void *)alone.output, (void *)(t).out.output, bytes), #output); \
    check_and_free(alone.output, bytes);                                              \
  } while (0)

Test(outputs, each_is_the_same_when_asked_for_alone) {
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    table t = race_table((sim_batch_options){sizes[i]}), copy = race_table((sim_batch_options){sizes[i]});
    for (int round = 0; round < 3; round++) {
      CHECK_ALONE(t, copy, to_play, 1);
      CHECK_ALONE(t, copy, ply, 1);
      CHECK_ALONE(t, copy, game_number, 1);
      CHECK_ALONE(t, copy, hash, 1);
      CHECK_ALONE(t, copy, rewards, RACE_PLAYERS);
      CHECK_ALONE(t, copy, terminated, 1);
      CHECK_ALONE(t, copy, truncated, 1);
      CHECK_ALONE(t, copy, reason, 1);
      CHECK_ALONE(t, copy, chance, RACE_SITES);
    }
    table_close(&t);
    table_close(&copy);
  }
}

Test(outputs, the_ragged_list_names_the_masks_actions) {
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    table t = table_open("hex", (sim_batch_options){sizes[i], .manual_reset = true});
    size_t offset_bytes = ((size_t)t.size + 1) * sizeof(int64_t);
    t.out.legal_offsets = guarded(offset_bytes);
    t.out.legal_actions = guarded((size_t)t.size * 122 * sizeof(int32_t));
    for (int step = 0; step < 122; step++) {
      table_step_at_random(&t, 1);
      int64_t listed = 0;
      bool same = t.out.legal_offsets[0] == 0;
      for (int slot = 0; slot < t.size; slot++) {
        for (int action = 0; action < 122; action++)
          if (t.legal[slot * 122 + action]) same &= t.out.legal_actions[listed++] == action;
        same &= t.out.legal_offsets[slot + 1] == listed;
      }
      cr_assert(same, "step %d of %d slots", step, t.size);
    }
    check_and_free(t.out.legal_offsets, offset_bytes);
    check_and_free(t.out.legal_actions, (size_t)t.size * 122 * sizeof(int32_t));
    table_close(&t);
  }
}

Test(outputs, any_player_can_observe) {
  table t = table_open("go_9x9", (sim_batch_options){2});
  table_play_numbers(&t, "0 1 2");
  assert_ok(sim_batch_observe(t.batch, (int32_t[]){0, 1}, &t.out, &last_error));
  const bool *black = t.observation, *white = t.observation + t.cells;
  cr_assert(black[0] && black[81 + 1] && black[2] && black[2 * 81] && !black[2 * 81 + 2]);
  for (int cell = 0; cell < 16 * 81; cell++) cr_assert_eq(black[cell], white[(cell / 81 ^ 1) * 81 + cell % 81]);
  cr_assert(!black[16 * 81] && white[16 * 81] && t.out.to_play[0] == 1 && t.out.to_play[1] == 1);
  table_close(&t);
}

Test(outputs, an_observer_who_is_not_a_player_is_refused) {
  table t = table_open("tic_tac_toe", (sim_batch_options){2});
  assert_refused(sim_batch_observe(t.batch, (int32_t[]){0, 2}, &t.out, &last_error), TN_INVALID, "slot 1");
  assert_refused(sim_batch_observe(t.batch, (int32_t[]){-1, 0}, &t.out, &last_error), TN_INVALID, "slot 0");
  table_close(&t);
}

Test(outputs, a_wrong_request_is_refused_before_the_step) {
  table t = table_single("tic_tac_toe");
  float score[2];
  int32_t actions[9];
  assert_refused(sim_batch_step(t.batch, t.actions, &(sim_outputs){.score = score}, &last_error), TN_INVALID,
                 "no score");
  assert_refused(sim_batch_step(t.batch, t.actions, &(sim_outputs){.legal_actions = actions}, &last_error), TN_INVALID,
                 "needs legal_offsets");
  assert_refused(sim_batch_step(t.batch, t.actions, &(sim_outputs){t.observation, TN_CHANNELS_LAST}, &last_error),
                 TN_INVALID, "format");
  assert_refused(sim_batch_step(t.batch, NULL, NULL, &last_error), TN_INVALID, "needs actions");
  assert_text(table_position(&t, 0), ".../.../... x");
  table_close(&t);
}
