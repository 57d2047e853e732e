/* The table of costs, against what the compiler makes of each example. Times are for `simul costs`. */
#include "tests/tensor/running.h"

static tn_report explained(tn_device *device, int operation, int cells) {
  tn_measurement found;
  assert_ok(tn_measure_operation(device, operation, cells, 0, &found, &last_error));
  return found.predicted;
}

/* Every example is linear in its cells. */
Test(costs, ten_times_the_cells_take_ten_times_the_work_and_no_more_space_than_is_listed) {
  enum { CELLS = 1 << 21 };
  tn_device *device = tn_device_open(NULL, &last_error);
  const tn_operation *operation;
  for (int i = 0; (operation = tn_operation_at(i)); i++) {
    tn_report small = explained(device, i, CELLS), large = explained(device, i, 10 * CELLS);
    double work = large.work / small.work,
           bytes = (double)(large.bytes_read + large.bytes_written) / (double)(small.bytes_read + small.bytes_written);
    cr_expect(work > 8 && work < 13 && bytes > 8 && bytes < 12, "%s grows by %g and %g", operation->name, work, bytes);
    bool whole = strchr(operation->space, 'n') && !strstr(operation->space, "1024");
    uint64_t allowed = 4 * 10 * CELLS / (whole ? 1 : strchr(operation->space, 'r') ? 10 : 1000);
    uint64_t copies = strcmp(operation->name, "sample") ? 2 : 3; /* it keeps weights and running totals */
    cr_expect_leq(large.peak_bytes, copies * allowed, "%s takes %zu bytes", operation->name, (size_t)large.peak_bytes);
  }
  tn_device_close(device);
}

Test(costs, the_predicted_time_follows_the_rates_and_the_sizes) {
  tn_rates rates = {1e10, 1e11, 1e10, 1e9, 1e8, 1e6}, slow_memory = rates;
  slow_memory.memory_bytes /= 4;
  tn_graph *graph = tn_graph_create();
  tn_output(1, TN_SHARED, tn_add(tn_input(graph, 0, TN_SHARED, TN_F32, TN_SHAPE(TN_ANY)), 1));
  tn_device *device = tn_device_open(NULL, &last_error);
  tn_report usual, slow;
  assert_ok(tn_explain(device, graph, &(tn_question){1, 1000000000, true, &rates}, &usual, &last_error));
  assert_ok(tn_explain(device, graph, &(tn_question){1, 1000000000, true, &slow_memory}, &slow, &last_error));
  cr_assert(usual.bytes_read == 4000000000 && usual.bytes_written == 4000000000);
  cr_assert(usual.seconds > 0.79 && usual.seconds < 1 && slow.seconds > 3.1 && slow.seconds < 3.4, "%g and %g",
            usual.seconds, slow.seconds);
  assert_refused(tn_explain(device, graph, &(tn_question){1, -1}, &slow, &last_error), TN_INVALID, "a length of up to");
  tn_device_close(device);
  tn_graph_free(graph);
}
