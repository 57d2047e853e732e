/* The meaning of every operation, in plain C. It folds constants and is the oracle that kernels are tested against, so
 * it shares no code with the compiler. */
#ifndef TENSOR_INTERPRET_EVALUATE_H
#define TENSOR_INTERPRET_EVALUATE_H

#include "tensor/graph/graph.h"

#include <simul/runtime.h>

/* The one NaN that a graph ever shows. */
enum { TN_NAN_BITS = 0x7fc00000 };

uint64_t tn_float_bits(float number);
float tn_bits_float(uint64_t bits);
uint64_t tn_cast_cell(uint64_t cell, tn_type from, tn_type to);
uint64_t tn_binary_cell(tn_op op, tn_type type, uint64_t a, uint64_t b);
/* Entry `index` of a row-major array. */
uint64_t tn_read_cell(const void *array, tn_type type, int64_t index);

/* One cell of a TN_CELLWISE node. */
uint64_t tn_evaluate_cell(const tn_graph *graph, const tn_node *node, const uint64_t operands[3]);
/* Every cell of a TN_PURE node. Its shape and its operands' have no run-time lengths. */
void tn_evaluate(const tn_graph *graph, const tn_node *node, const uint64_t *const operands[TN_MAX_OPERANDS],
                 uint64_t *result);
/* The same for the operations that work along rows or segments (rows.c). False for any other. */
bool tn_evaluate_rows(const tn_graph *graph, const tn_node *node, const uint64_t *const operands[TN_MAX_OPERANDS],
                      uint64_t *result);

/* Runs a graph whose checks are outputs, one item at a time. TN_TILES memory has `tile` items to a tile. */
tn_status tn_interpret(const tn_graph *graph, int tile, tn_lengths lengths, const tn_argument *arguments,
                       tn_error *error);

#endif
