/* What the CUDA runtime asks of the driver, and what it says when that goes wrong. */
#include "tests/devices/cuda/stand_in.h"
#include "tests/support/table.h"

#include <simul/ragged.h>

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

Test(cuda, a_long_scan_and_its_temporaries_are_as_predicted) {
  enum { ROWS = 20000, WORDS = 2, ROOM = 3 * ROWS };
  static uint64_t packed[ROWS][WORDS];
  static int32_t places[2][ROOM];
  for (int row = 0; row < ROWS; row++)
    for (int i = 0; i < row % 4; i++) packed[row][(row + i) % WORDS] |= 1ULL << (row * 7 + i * 29) % 64;
  tn_graph *graph = tn_graph_create();
  tn_output_ragged(1, tn_ragged_from_bits(tn_input(graph, 0, TN_SHARED, TN_U64, TN_SHAPE(TN_BATCH, WORDS)), TN_ANY));
  for (int side = 0; side < 2; side++) {
    tn_device *device = open_device(side ? "cuda" : "cpu");
    tn_argument ports[] = {{tn_allocate(device, sizeof packed, &last_error)},
                           {tn_allocate(device, sizeof *places, &last_error), ROOM}};
    tn_program *program = tn_compile(device, graph, &last_error);
    tn_report report;
    size_t before = stand_in.allocated;
    assert_ok(tn_upload(device, ports[0].data, packed, sizeof packed, &last_error));
    assert_ok(tn_explain(device, graph, &(tn_question){ROWS, ROOM}, &report, &last_error));
    assert_ok(tn_run(program, ROWS, ports, &last_error));
    cr_assert(report.peak_bytes && stand_in.allocated - before == (side ? report.peak_bytes : 0));
    assert_ok(tn_download(device, places[side], ports[1].data, sizeof *places, &last_error));
    tn_program_free(program);
    tn_release(device, ports[0].data);
    tn_release(device, ports[1].data);
    tn_device_close(device);
  }
  tn_graph_free(graph);
  cr_assert(places[1][ROWS / 4 * 6 - 1] && !memcmp(places[0], places[1], sizeof *places));
}
