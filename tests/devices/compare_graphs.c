/* Checks that random graphs give the interpreter's bits on a device:
 *
 *   compare-graphs DEVICE FIRST_SEED COUNT [LARGEST_BATCH]
 *
 * It needs no test framework, so that it also runs under an emulator or on a GPU machine. It exits with 77 if the
 * device is not there. With 16 graphs or more, it also checks that they cover the whole table of operations. */
#include "tensor/graph/graph.h"
#include "tests/devices/random_graph.h"

#include <stdlib.h>

enum { SKIPPED = 77, ENOUGH_TO_COVER = 16, BATCHES = 4 };

/* Frees the graph. */
static tn_status compare_graph(tn_device *const devices[2], random_graph made, uint64_t seed, const int64_t *batches,
                               int runs, tn_error *error) {
  tn_program *programs[2] = {tn_compile(devices[0], made.graph, error)};
  if (programs[0]) programs[1] = tn_compile(devices[1], made.graph, error);
  tn_status status = programs[1] ? TN_OK : error->status;
  for (int i = 0; i < runs && !status; i++)
    status = compare_programs(&made, devices, programs, batches[i % BATCHES], seed + (uint64_t)i, error);
  tn_program_free(programs[0]);
  tn_program_free(programs[1]);
  tn_graph_free(made.graph);
  return status;
}

static tn_status compare_random(tn_device *const devices[2], uint64_t seed, int operations, int64_t largest,
                                bool *covered, tn_error *error) {
  random_graph made = make_random_graph(seed, operations);
  for (int id = 1; id < made.graph->count; id++) covered[made.graph->nodes[id].op] = true;
  return compare_graph(devices, made, seed, (int64_t[BATCHES]){0, 1, 63, largest}, BATCHES, error);
}

static int add_port(random_graph *made, tn_layout layout, tn_type type, tn_shape shape, bool output) {
  made->ports[made->port_count] = (random_port){layout, type, shape, !output, output};
  return made->port_count++;
}

/* Rows of bools are written in several ways, by their shape and format. These reach each way. */
static tn_status compare_formats(tn_device *const devices[2], tn_error *error) {
  enum { RUNS = 64, PLAIN = 5 };
  const tn_shape shapes[] = {TN_SHAPE(7), TN_SHAPE(2, 9), TN_SHAPE(3, 8),  TN_SHAPE(4, 37), TN_SHAPE(2, 70),
                             TN_SHAPE(5), TN_SHAPE(14),   TN_SHAPE(3, 70), TN_SHAPE(2, 20)};
  random_graph made = {tn_graph_create()};
  for (const tn_shape *shape = shapes; shape < shapes + sizeof shapes / sizeof *shapes; shape++) {
    tn_value x = tn_input(made.graph, add_port(&made, TN_PACKED, TN_BOOL, *shape, false), TN_PACKED, TN_BOOL, *shape);
    int port = add_port(&made, TN_ROWS, TN_BOOL, *shape, true);
    tn_shape planes = TN_SHAPE(shape->extent[0]);
    if (shape < shapes + PLAIN) tn_output(port, TN_ROWS, x);
    else
      tn_output_levels(port, x,
                       tn_input(made.graph, add_port(&made, TN_ROWS, TN_F32, planes, false), TN_ROWS, TN_F32, planes));
  }
  return compare_graph(devices, made, 0, (int64_t[BATCHES]){3, 41, 64, 77}, RUNS, error);
}

/* The last graph is a small one, so that the interpreter can afford the largest batch. Without one, it is left out. */
static int count_failures(tn_device *const devices[2], uint64_t first, uint64_t count, int64_t largest) {
  bool covered[TN_OP_OUTPUT + 1] = {};
  tn_error error;
  int failures = compare_formats(devices, &error) && printf("formats: %s\n", error.message);
  for (uint64_t i = 0; i < count + (largest > 0); i++) {
    uint64_t seed = i < count ? first + i : 4 * first;
    if (!compare_random(devices, seed, i < count ? 70 : 12, i < count ? 200 : largest, covered, &error)) continue;
    printf("graph %llu: %s\n", (unsigned long long)seed, error.message);
    failures++;
  }
  for (int op = 0; count >= ENOUGH_TO_COVER && op <= TN_OP_OUTPUT; op++)
    if (!covered[op]) failures += printf("no graph used the operation %s\n", tn_ops[op].name) > 0;
  printf("%s: %llu graphs, %d failures\n", tn_device_name(devices[1]), (unsigned long long)count + (largest > 0),
         failures);
  return failures;
}

int main(int count, char **arguments) {
  if (count < 4) return fputs("usage: compare-graphs DEVICE FIRST_SEED COUNT [LARGEST_BATCH]\n", stderr), 2;
  tn_error error;
  tn_device *devices[] = {tn_device_open(&(tn_device_options){"interpreter"}, NULL),
                          tn_device_open(&(tn_device_options){arguments[1]}, &error)};
  int status = devices[1] ? count_failures(devices, strtoull(arguments[2], NULL, 10), strtoull(arguments[3], NULL, 10),
                                           count > 4 ? strtoll(arguments[4], NULL, 10) : 100003) > 0
               : error.status == TN_UNAVAILABLE ? SKIPPED
                                                : 1;
  if (!devices[1]) puts(error.message);
  tn_device_close(devices[0]);
  tn_device_close(devices[1]);
  return status;
}
