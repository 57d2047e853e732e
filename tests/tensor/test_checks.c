/* Checks that kernels make as they go, against the interpreter's. */
#include "tests/tensor/running.h"

#include <simul/ragged.h>

enum { VALUES, IDS, RESULT, STATE, PORTS, ROWS = 5000, LENGTH = 8192 + 70, WIDTH = 3 };

static tn_value as_rows(tn_value x, int width) {
  return tn_reshape(tn_slice(x, 0, 0, ROWS * width), TN_SHAPE(ROWS, width));
}
static tn_value cells(tn_value x, tn_value ids) { return tn_add(tn_gather(tn_slice(x, 0, 0, ROWS), ids, 0), 1); }
static tn_value rows(tn_value x, tn_value ids) { return tn_gather(as_rows(x, WIDTH), ids, 0); }
static tn_value along(tn_value x, tn_value ids) { return tn_gather_along(tn_slice(x, 0, 0, ROWS), ids, 0); }
static tn_value segments(tn_value x, tn_value ids) { return tn_segment_reduce(TN_ADD, x, ids, ROWS); }
static tn_value sorted(tn_value x, tn_value ids) { return tn_sorted_segment_reduce(TN_ADD, x, ids, ROWS); }
/* This one passes over most of the indices, so its check is a pass of its own. */
static tn_value first_few(tn_value x, tn_value ids) { return tn_slice(cells(x, ids), 0, 0, 500); }

static float values[LENGTH], results[2][LENGTH * WIDTH];
static int32_t ids[LENGTH];

static tn_graph *graph_of(tn_value (*build)(tn_value x, tn_value ids)) {
  tn_graph *graph = tn_graph_create();
  tn_value x = tn_input(graph, VALUES, TN_SHARED, TN_F32, TN_SHAPE(LENGTH));
  tn_value state = tn_input(graph, STATE, TN_TILES, TN_U64, TN_SCALAR);
  tn_output(RESULT, TN_SHARED, build(x, tn_input(graph, IDS, TN_SHARED, TN_I32, TN_SHAPE(LENGTH))));
  tn_update(state, tn_add(state, 1));
  for (int i = 0; i < LENGTH; i++) values[i] = (float)(i % 11), ids[i] = i / 2;
  return graph;
}

/* A run that fails updates nothing. */
static void compare(tn_program *const programs[2], tn_status expected) {
  tn_error errors[2] = {};
  for (int i = 0; i < 2; i++) {
    uint64_t state[32] = {};
    cr_assert_eq(tn_run(programs[i], 1, (tn_argument[PORTS]){{values}, {ids}, {results[i]}, {state}}, &errors[i]),
                 expected);
    cr_assert_eq(*state, !expected);
  }
  cr_assert_str_eq(errors[0].message, errors[1].message);
  if (!expected) cr_assert_arr_eq(results[0], results[1], sizeof *results);
}

Test(checks, a_bad_index_is_found_wherever_it_is) {
  static const int places[] = {0, 1, 7, 8, 63, 64, 65, 4095, 4096, 4097, 8191, 8192, 8256, LENGTH - 2, LENGTH - 1};
  tn_value (*const builds[])(tn_value, tn_value) = {cells, rows, along, segments, sorted, first_few};
  tn_device *devices[] = {tn_device_open(&(tn_device_options){"interpreter"}, &last_error),
                          tn_device_open(&(tn_device_options){"cpu", 3}, &last_error)};
  for (size_t which = 0; which < sizeof builds / sizeof *builds; which++) {
    tn_graph *graph = graph_of(builds[which]);
    tn_program *programs[] = {tn_compile(devices[0], graph, &last_error), tn_compile(devices[1], graph, &last_error)};
    cr_assert(programs[0] && programs[1], "%s", last_error.message);
    memset(results, 0, sizeof results);
    for (const int *place = places; place < places + sizeof places / sizeof *places; place++) {
      ids[*place] = ROWS;
      compare(programs, TN_INVALID);
      ids[*place] = *place / 2 - 2;
      compare(programs, ids[*place] < 0 || builds[which] == sorted ? TN_INVALID : TN_OK);
      ids[*place] = *place / 2;
    }
    compare(programs, TN_OK);
    for (int i = 0; i < 2; i++) tn_program_free(programs[i]);
    tn_graph_free(graph);
  }
  for (int i = 0; i < 2; i++) tn_device_close(devices[i]);
}

Test(checks, indices_are_read_once_if_a_kernel_goes_through_them_all) {
  tn_device *device = tn_device_open(NULL, &last_error);
  tn_report report;
  tn_graph *whole = graph_of(cells), *part = graph_of(first_few);
  assert_ok(tn_explain(device, whole, NULL, &report, &last_error));
  cr_assert_eq(report.kernels, 2);
  assert_ok(tn_explain(device, part, NULL, &report, &last_error));
  cr_assert_gt(report.kernels, 2);
  tn_graph_free(whole);
  tn_graph_free(part);
  tn_device_close(device);
}
