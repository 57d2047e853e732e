/* Running a graph once from a test, on host memory. Whatever goes wrong fails the test. */
#ifndef TESTS_TENSOR_RUNNING_H
#define TESTS_TENSOR_RUNNING_H

#include "tests/support/table.h"

/* The reference and the compiler, for tests that must hold of both. */
static const char *const both_devices[] = {"interpreter", "cpu"};
#define ON_BOTH(device) \
  for (const char *const *each = both_devices, *(device); each < both_devices + 2 && ((device) = *each); each++)

static inline tn_status try_graph(const char *name, const tn_graph *graph, int64_t batch,
                                  const tn_argument *arguments) {
  tn_device *device = tn_device_open(&(tn_device_options){name, 2}, &last_error);
  tn_program *program = device ? tn_compile(device, graph, &last_error) : NULL;
  tn_status status = program ? tn_run(program, batch, arguments, &last_error) : last_error.status;
  tn_program_free(program);
  tn_device_close(device);
  return status;
}

#define run_graph(name, graph, batch, ...) assert_ok(try_graph(name, graph, batch, (tn_argument[]){__VA_ARGS__}))

static inline tn_report explain_graph(const tn_graph *graph, FILE *source) {
  tn_report report;
  tn_device *device = tn_device_open(NULL, &last_error);
  assert_ok(tn_explain(device, graph, &(tn_question){.source = source}, &report, &last_error));
  tn_device_close(device);
  return report;
}

#endif
