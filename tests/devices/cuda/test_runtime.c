/* What the CUDA runtime asks of the driver, and what it says when that goes wrong. */
#include "tests/devices/cuda/stand_in.h"
#include "tests/support/table.h"

static tn_device *open_device(const char *name) { return tn_device_open(&(tn_device_options){name}, &last_error); }

static void assert_nothing_is_held(void) { cr_assert(!stand_in.allocated && !stand_in.modules && !stand_in.contexts); }

Test(cuda, an_old_driver_is_named_with_the_release_that_would_do) {
  stand_in.version = 11080;
  assert_refused(!open_device("cuda"), TN_UNAVAILABLE,
                 "supports CUDA 11.8, and Simul needs 12.0; update it to release 525");
}

Test(cuda, a_driver_older_than_nvrtc_asks_for_the_nvrtc_that_it_can_use) {
  stand_in.version = 12040;
  tn_device *device = open_device("cuda");
  if (device) tn_device_close(device), cr_skip_test("NVRTC 12 is installed");
  cr_assert(strstr(last_error.message, "libnvrtc.so.12, which this driver needs"), "%s", last_error.message);
  assert_nothing_is_held();
}

Test(cuda, a_missing_card_is_an_error_and_never_the_cpu) {
  static const char *const wrong[] = {"cuda:", "cuda:-1", "cuda:x", "cuda0", "cuda:99999999999", "cuda:sm_"};
  stand_in.cards = 2;
  assert_refused(!open_device("cuda:2"), TN_INVALID, "finds 2 GPUs; choose from cuda:0 to cuda:1");
  for (int i = 0; i < COUNT_OF(wrong); i++) assert_refused(!open_device(wrong[i]), TN_INVALID, "such as cuda:0");
  stand_in.cards = 0;
  assert_refused(!open_device("CUDA"), TN_UNAVAILABLE, "finds no GPU");
  assert_nothing_is_held();
}

Test(cuda, an_architecture_explains_but_does_not_run) {
  tn_device *device = open_device("cuda:sm_75");
  assert_refused(!tn_allocate(device, 8, &last_error), TN_UNAVAILABLE, "only explains");
  tn_device_close(device);
  assert_refused(!open_device("cuda:sm_10"), TN_UNAVAILABLE, "cannot compile for sm_10");
}

Test(cuda, a_batch_too_large_for_the_card_is_refused_with_one_that_fits) {
  sim_game *game = open_game("connect_four");
  stand_in.memory = 1 << 20;
  sim_batch_options options = {1000000, .machine.device = "cuda"};
  assert_refused(!sim_batch_create(game, &options, &last_error), TN_NO_MEMORY, "a batch of 26208 would fit");
  assert_nothing_is_held();
  sim_game_free(game);
}

static tn_status create_and_fork(const sim_game *game) {
  sim_batch *batch = sim_batch_create(game, &(sim_batch_options){40, .machine.device = "cuda"}, &last_error);
  tn_status status =
      batch ? sim_batch_fork(batch, (int32_t[]){1}, batch, (int32_t[]){39}, 1, &last_error) : last_error.status;
  sim_batch_free(batch);
  return status;
}

Test(cuda, each_allocation_may_fail_and_nothing_leaks) {
  sim_game *game = open_game("tic_tac_toe");
  int failures = 0;
  while (stand_in.failing_allocation = failures + 1, create_and_fork(game)) {
    cr_assert(last_error.status == TN_NO_MEMORY && strstr(last_error.message, "MB free; use a smaller batch"), "%s",
              last_error.message);
    assert_nothing_is_held();
    failures++;
  }
  cr_assert_geq(failures, 7);
  assert_nothing_is_held();
  sim_game_free(game);
}

/* The waits that ten steps cause, once the kernels are loaded. */
static int waits_in_steps(sim_batch_options options) {
  sim_game *game = open_game("tic_tac_toe");
  sim_batch *batch = sim_batch_create(game, &options, &last_error);
  int32_t *actions = tn_allocate(sim_batch_device(batch), 4 * (size_t)options.size, &last_error);
  sim_outputs out = {tn_allocate(sim_batch_device(batch), 18 * (size_t)options.size, &last_error)};
  int waits = stand_in.waits;
  for (int step = 0; step < 10; step++) {
    assert_ok(sim_batch_sample(batch, actions, &last_error));
    assert_ok(sim_batch_step(batch, actions, &out, &last_error));
  }
  waits = stand_in.waits - waits;
  tn_release(sim_batch_device(batch), actions);
  tn_release(sim_batch_device(batch), out.observation);
  sim_batch_free(batch);
  sim_game_free(game);
  return waits;
}

Test(cuda, a_step_waits_only_to_report_an_illegal_action_at_once) {
  cr_assert_eq(waits_in_steps((sim_batch_options){70, .machine.device = "cuda"}), 10);
  cr_assert_eq(waits_in_steps((sim_batch_options){70, .machine.device = "cuda", .defer_errors = true}), 0);
  cr_assert_eq(waits_in_steps((sim_batch_options){70, .machine.device = "cuda", .forfeit = true}), 0);
}

Test(cuda, all_work_goes_on_the_callers_stream) {
  int stream;
  waits_in_steps((sim_batch_options){70, .machine = {"cuda", .stream = &stream}});
  cr_assert(stand_in.launches > 20 && stand_in.stream == &stream && stand_in.streams == 1);
}

Test(cuda, ragged_lists_span_many_segments) {
  enum { ROWS = 40000, WORDS = 2 };
  static uint64_t packed[ROWS][WORDS];
  static int64_t offsets[2][ROWS + 1];
  static int32_t indices[2][3 * ROWS];
  for (int row = 0; row < ROWS; row++)
    for (int i = 0; i < row % 4; i++) packed[row][(row + i) % WORDS] |= 1ULL << (row * 7 + i * 29) % 64;
  for (int side = 0; side < 2; side++) {
    tn_device *device = open_device(side ? "cuda" : "cpu");
    uint64_t *given = tn_allocate(device, sizeof packed, &last_error);
    int64_t *ends = tn_allocate(device, sizeof *offsets, &last_error);
    int32_t *found = tn_allocate(device, sizeof *indices, &last_error);
    assert_ok(tn_upload(device, given, packed, sizeof packed, &last_error));
    assert_ok(tn_list_true(device, given, ROWS, 64 * WORDS, ends, found, &last_error));
    assert_ok(tn_download(device, offsets[side], ends, sizeof *offsets, &last_error));
    assert_ok(tn_download(device, indices[side], found, sizeof *indices, &last_error));
    tn_release(device, given);
    tn_release(device, ends);
    tn_release(device, found);
    tn_device_close(device);
  }
  cr_assert_eq(offsets[1][ROWS], ROWS / 4 * 6);
  cr_assert(!memcmp(offsets[0], offsets[1], sizeof *offsets) && !memcmp(indices[0], indices[1], sizeof *indices));
}
