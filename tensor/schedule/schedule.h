/* The first stage: splits a graph into kernels, and gives each its lane axis.
 *
 * An item kernel has one item in each lane, and unrolls the item's cells. A wide kernel has neighbouring cells of one
 * output in its lanes, and loops. A graph with no large tensor is a single item kernel. */
#ifndef TENSOR_SCHEDULE_SCHEDULE_H
#define TENSOR_SCHEDULE_SCHEDULE_H

#include "tensor/graph/graph.h"

enum {
  TN_UNROLLED_NUMBERS = 384, /* a 19x19 board fits */
  TN_UNROLLED_BOOLS = 1 << 16,
  TN_ARRAY_CELLS = 32, /* more numbers than this, when stored or indexed, live in memory */
};

typedef struct tn_kernel {
  tn_graph *graph; /* renumbered */
  bool wide;
  tn_digest key;
} tn_kernel;

/* A value passed between kernels, on a port that the graph leaves free. */
typedef struct tn_temporary {
  int port;
  uint64_t item_bytes;
} tn_temporary;

typedef struct tn_schedule {
  tn_kernel kernels[TN_MAX_PORTS]; /* in the order that they run */
  tn_temporary temporaries[TN_MAX_PORTS];
  int kernel_count, temporary_count;
} tn_schedule;

bool tn_is_large(const tn_node *node);
/* The bytes of one item at an INPUT or OUTPUT, in its default format. */
uint64_t tn_item_bytes(const tn_node *port);
/* The part of `graph` that its outputs need, renumbered. */
tn_graph *tn_canonical(tn_arena *arena, const tn_graph *graph);
tn_schedule *tn_make_schedule(tn_arena *arena, const tn_graph *graph);

#endif
