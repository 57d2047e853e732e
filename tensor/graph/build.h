/* What the files that implement the builder's operations share. In them, the public macros pass on the caller's site,
 * so an operation made of others reports mistakes where the user wrote it. */
#ifndef TENSOR_GRAPH_BUILD_H
#define TENSOR_GRAPH_BUILD_H

#include "tensor/graph/graph.h"

#undef TN_HERE
#define TN_HERE site

/* tn_value.node for a C number that has not yet met a type. */
enum { TN_INTEGER_LITERAL = -1, TN_REAL_LITERAL = -2 };

#define TN_OPERANDS(...) \
  .operands = (const int[]){__VA_ARGS__}, .operand_count = sizeof((int[]){__VA_ARGS__}) / sizeof(int)
#define TN_DATA(...) .data = (const uint64_t[]){__VA_ARGS__}, .data_count = sizeof((uint64_t[]){__VA_ARGS__}) / 8
#define TN_LABEL(x) tn_label_of(tn_type_of(x), tn_shape_of(x)).text

static inline bool tn_is_literal(tn_value x) { return x.node < 0; }
static inline bool tn_is_sound(const tn_graph *graph) { return graph && !graph->error.status; }
static inline tn_value tn_nothing(tn_graph *graph) { return (tn_value){.graph = graph}; }
static inline tn_value tn_handle(tn_graph *graph, int node) { return (tn_value){.graph = graph, .node = node}; }
static inline const tn_node *tn_node_of(tn_value x) { return &x.graph->nodes[x.node]; }

/* The graph that all `values` belong to, or NULL if it has failed or they cannot be used. Literals pass. */
tn_graph *tn_common_graph(tn_site site, const tn_value *values, int count);
#define TN_GRAPH_OF(...) tn_common_graph(site, TN_LIST(tn_value, __VA_ARGS__))

/* Adds a node, unless it folds into or equals an earlier one. Its operands and data are copied. */
tn_value tn_make(tn_graph *graph, tn_node node);
/* Adds a node exactly as it is. Returns 0 when out of memory. */
int tn_append(tn_graph *graph, tn_node node);
/* A simpler node with the same value, or 0. */
int tn_fold(tn_graph *graph, const tn_node *node);

/* Fails the graph, and returns 0. */
int tn_run_out_of_memory(tn_graph *graph);
/* Scratch memory that the caller frees; on failure the graph fails. */
void *tn_scratch(tn_graph *graph, size_t count, size_t size);
bool tn_check_shape(tn_graph *graph, tn_site site, tn_shape shape);
bool tn_check_fixed_shape(tn_graph *graph, tn_site site, tn_shape shape);
/* The terms of a matrix product, say, may have far more cells than could be stored. */
bool tn_check_unstored_shape(tn_graph *graph, tn_site site, tn_shape shape);
/* Makes a negative axis positive. Fails the graph if x has no such axis, or for the second if its length is not fixed.
 */
bool tn_check_axis(tn_site site, const char *operation, tn_value x, int *axis);
bool tn_check_fixed_axis(tn_site site, const char *operation, tn_value x, int *axis);
tn_shape tn_with_extent(tn_shape shape, int axis, int extent);
tn_shape tn_without_axis(tn_shape shape, int axis);
/* Widens `shape` so that `other` broadcasts to it; false if they disagree. */
bool tn_merge_shapes(tn_shape *shape, tn_shape other);
/* A constant from one uint64_t a cell. */
tn_value tn_from_cells(tn_graph *graph, tn_site site, tn_type type, tn_shape shape, const uint64_t *cells);
/* Turns a literal into a scalar of `type`; returns any other value as it is. */
tn_value tn_settle(tn_graph *graph, tn_site site, tn_value x, tn_type type);

/* A VIEW of x. It can be assigned through, if no step is longer than one. */
tn_value tn_look(tn_site site, tn_value x, tn_shape shape, const tn_view_axis *axes);
/* As tn_iota(), but it is a table only if it is small. */
tn_value tn_counting(tn_graph *graph, tn_site site, tn_shape shape);
/* Each cell's place along one axis, as i32. */
tn_value tn_places(tn_graph *graph, tn_site site, tn_shape shape, int axis);
/* A row, repeated so that it lies along one axis of `shape`. */
tn_value tn_along(tn_site site, tn_value row, tn_shape shape, int axis);
/* A CONCAT of single entries that all come about in the same way, as one expression; otherwise x (reroll.c). */
tn_value tn_reroll(tn_site site, tn_value x);

/* Blocks by node number (control.c). On closing, `values` holds each variable's last value and receives its result. */
int tn_open_loop(tn_graph *graph, tn_site site, uint64_t limit);
int tn_carry(tn_graph *graph, tn_site site, int head, int initial);
void tn_close_loop(tn_graph *graph, tn_site site, bool stable, int condition, const int *carried, int *values,
                   int count);
void tn_close_branch(tn_graph *graph, tn_site site, int condition, const int *old, int *values, int count);

#endif
