/* The inputs from which each operation's example is built. */
#ifndef TENSOR_COSTS_EXAMPLE_H
#define TENSOR_COSTS_EXAMPLE_H

#include <simul/costs.h>
#include <simul/ragged.h>

enum { TN_EXAMPLE_WIDTH = 128, TN_EXAMPLE_ROW = 32 };

typedef struct tn_example {
  tn_graph *graph;
  int rows;             /* a 32nd of the cells */
  tn_value x, matrix;   /* the same floats, as one axis and as rows of 128 */
  tn_value ids, sorted; /* a row for each cell: at random, and in order */
  tn_ragged ragged;     /* x, in those rows */
  tn_value item;        /* x again, as 16 floats for each item */
} tn_example;

tn_value tn_build_example(int operation, const tn_example *example);

#endif
