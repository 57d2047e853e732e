/* Seeded random graphs, and running them on a device with seeded inputs. */
#ifndef TESTS_DEVICES_RANDOM_GRAPH_H
#define TESTS_DEVICES_RANDOM_GRAPH_H

#include <simul/runtime.h>

typedef struct random_port {
  tn_layout layout;
  tn_type type;
  tn_shape shape;
  bool input, output;
} random_port;

typedef struct random_graph {
  tn_graph *graph;
  random_port ports[TN_MAX_PORTS];
  int port_count;
} random_graph;

/* SplitMix64. */
uint64_t next_random(uint64_t *state);
/* A cell's bits, often an edge case of its type. */
uint64_t random_cell(uint64_t *state, tn_type type);

/* Small tensors with loops, branches and arrays. One seed in four keeps to what suits lanes of 32 bits, and another has
 * large tensors with reductions and ragged sums. */
random_graph make_random_graph(uint64_t seed, int operations);

/* Runs both programs on the same seeded inputs, and fails unless every byte agrees, guard bytes included. */
tn_status compare_programs(const random_graph *made, tn_device *const devices[2], tn_program *const programs[2],
                           int64_t batch, uint64_t seed, tn_error *error);

#endif
