/* The second stage: turns a kernel's graph into lane code. */
#ifndef TENSOR_LOWER_LOWER_H
#define TENSOR_LOWER_LOWER_H

#include "tensor/lane/lane.h"
#include "tensor/schedule/schedule.h"

tn_code *tn_lower_items(tn_arena *arena, const tn_graph *graph, const tn_machine *machine);
/* The lengths change only what the code says of how often its loops run. */
tn_code *tn_lower_wide(tn_arena *arena, const tn_kernel *kernel, const tn_machine *machine, tn_lengths expected);

/* ---- One cell, for both kinds of kernel (arithmetic.c). A bool is a mask, and a number is its bits, zero-extended.
 * ---- */

tn_lane tn_lower_constant(tn_code *code, tn_type type, uint64_t cell);
tn_lane tn_lower_binary(tn_code *code, tn_op op, tn_type type, tn_lane a, tn_lane b);
tn_lane tn_lower_cast(tn_code *code, tn_lane x, tn_type from, tn_type to);
tn_lane tn_lower_cellwise(tn_code *code, const tn_graph *graph, const tn_node *node, const tn_lane operands[3]);
/* Between a cell and its bits in memory. */
tn_lane tn_lower_loaded(tn_code *code, tn_type type, tn_lane bits);
tn_lane tn_lower_stored(tn_code *code, tn_type type, tn_lane cell);
/* A leaf that is the same for every item: BOUND, or a TN_UNIFORM input. */
tn_lane tn_lower_uniform(tn_code *code, const tn_node *leaf);
/* The extent of the first axis. If only the run knows it, the node must be an INPUT. */
tn_lane tn_lower_length(tn_code *code, const tn_node *node);
/* A memory that holds a CONSTANT's cells. */
int tn_lower_table(tn_code *code, const tn_node *constant);

#endif
