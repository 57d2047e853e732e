/* What the files that lower item kernels share.
 *
 * A tensor is a list of cells, known at compile time. A number's cell is a lane word. A bool's cell is a mask, or one
 * bit of a word; operations on bools gather cells into words, plane by plane, and views only rearrange the list.
 * Numbers that are indexed at run time are an array in memory instead. */
#ifndef TENSOR_LOWER_ITEMS_H
#define TENSOR_LOWER_ITEMS_H

#include "tensor/lower/lower.h"

enum { TN_WHOLE = -1 };

typedef struct tn_cell {
  tn_lane value;
  int bit; /* or TN_WHOLE */
} tn_cell;

/* Element e of a lane's item is at `first`, e * step elements further on. */
typedef struct tn_item_array {
  tn_address first;
  uint64_t step;
  tn_type type;
  bool writable;
} tn_item_array;

/* Where a node is computed and how it is used (placement.c). A scope is a LOOP, BRANCH or OUTPUT node, or 0. */
typedef struct tn_place {
  int scope, depth;
  int first, next;  /* the first node within this scope, and the next node of the scope that holds this one */
  int begin, end;   /* times: when it starts and finishes, with everything within it */
  int last_use;     /* a time */
  bool varying;     /* may differ between items */
  uint64_t results; /* for a block: the variables that are used after it */
} tn_place;

typedef struct tn_lowered {
  const tn_cell *cells;
  const tn_item_array *array;
  struct tn_lowered *results; /* for a block */
} tn_lowered;

typedef struct tn_lowering {
  tn_code *code;
  const tn_graph *graph;
  const tn_machine *machine;
  const tn_place *places;
  tn_lowered *values;
  tn_lane valid;  /* the lanes that hold an item */
  tn_lane active; /* those for which the current scope runs; what the others compute there is never used */
  int64_t local_words;
} tn_lowering;

#define OP(name, a, b) tn_code_op(l->code, TN_LANE_##name, a, b)
#define BY(name, a, constant) tn_code_by(l->code, TN_LANE_##name, a, constant)
#define WORD(constant) tn_code_word(l->code, constant)
#define SELECT(mask, a, b) tn_code_select(l->code, mask, a, b)
#define NEW(type, count) TN_NEW(l->code->arena, type, count)

static inline const tn_node *tn_node_at(const tn_lowering *l, int id) { return &l->graph->nodes[id]; }
static inline int tn_count(const tn_node *node) { return (int)tn_cells(node->shape); }
static inline bool tn_is_array(const tn_node *node) {
  return node->type != TN_BOOL && (tn_has_any_length(node->shape) || tn_count(node) > TN_ARRAY_CELLS);
}

tn_place *tn_place_nodes(tn_arena *arena, const tn_graph *graph);

/* items.c: lowers the nodes of a scope that are numbered after `after`, up to and including `through`. */
void tn_lower_scope(tn_lowering *l, int scope, int after, int through);
/* A node's cells, loading them if it is an array. */
const tn_cell *tn_cells_of(tn_lowering *l, int id);
tn_lane tn_scalar_of(tn_lowering *l, int id);

/* bits.c. A tensor's parts are the lane values that hold it: a word for each 64 bools of a plane, else one a cell. */
tn_lane tn_cell_value(tn_lowering *l, tn_cell cell);
tn_lane tn_gather_word(tn_lowering *l, const tn_cell *cells, int count);
/* About how many operations that takes. */
int tn_gather_cost(const tn_cell *cells, int count);
void tn_spread_word(tn_lowering *l, tn_lane word, tn_cell *cells, int count);
uint64_t tn_low_bits(int count);
typedef struct tn_parts {
  int count, plane, per_plane; /* parts in all, cells in a plane, parts in a plane */
  bool packed;
} tn_parts;
tn_parts tn_parts_of(tn_type type, tn_shape shape);
int tn_part_start(tn_parts parts, int part);
int tn_part_cells(tn_parts parts, int part);
tn_lane tn_get_part(tn_lowering *l, tn_parts parts, const tn_cell *cells, int part);
void tn_set_part(tn_lowering *l, tn_parts parts, tn_cell *cells, int part, tn_lane value);

/* cellwise.c, reduce.c, index.c: each fills in the node's cells. */
void tn_lower_cells(tn_lowering *l, const tn_node *node, tn_cell *cells);
void tn_lower_reduce(tn_lowering *l, const tn_node *node, tn_cell *cells);
void tn_lower_nth(tn_lowering *l, const tn_node *node, tn_cell *cells);
void tn_lower_first(tn_lowering *l, const tn_node *node, tn_cell *cells);
void tn_lower_take(tn_lowering *l, const tn_node *node, tn_cell *cells);
void tn_lower_put(tn_lowering *l, const tn_node *node, tn_cell *cells);
void tn_lower_one_hot(tn_lowering *l, const tn_node *node, tn_cell *cells);

/* Adds words bit by bit, in place: bit i of words[w] becomes bit w of the sum of their bits i. Returns how many remain.
 */
int tn_add_words(tn_lowering *l, tn_lane *words, int count);
/* The place of the n-th true cell, or `count`. */
tn_lane tn_find_nth(tn_lowering *l, const tn_cell *cells, int count, tn_lane n);

/* columns.c: a row of bools that shows planes with their axis moved last. */
typedef struct tn_columns {
  int count, rows;      /* no count: the node is not of this kind */
  const tn_cell *cells; /* plane after plane */
} tn_columns;
tn_columns tn_find_columns(tn_lowering *l, int id);
tn_cell tn_columns_take(tn_lowering *l, tn_columns columns, tn_lane index);
tn_lane tn_columns_nth(tn_lowering *l, tn_columns columns, tn_lane n);

/* arrays.c */
const tn_item_array *tn_local_array(tn_lowering *l, const tn_node *like, int64_t words);
const tn_item_array *tn_table_array(tn_lowering *l, const tn_node *constant);
tn_lane tn_array_load(tn_lowering *l, const tn_item_array *array, tn_lane index, tn_lane mask);
void tn_array_store(tn_lowering *l, const tn_item_array *array, tn_lane index, tn_lane mask, tn_lane value);
/* Stores node `id` in an array, for the lanes in `mask`. */
void tn_array_assign(tn_lowering *l, const tn_item_array *to, int id, tn_lane mask);
/* The same for several at once, where one's source may be another's target. */
void tn_arrays_assign(tn_lowering *l, const tn_item_array *const *to, const int *ids, int count, tn_lane mask);
/* An array that holds node `id` and may be changed: its own, if it is not used after time `deadline`, else a copy. */
const tn_item_array *tn_array_claim(tn_lowering *l, int id, int deadline);
const tn_item_array *tn_array_put(tn_lowering *l, int id);

/* blocks.c */
void tn_lower_loop(tn_lowering *l, int id);
void tn_lower_branch(tn_lowering *l, int id);

/* ports.c */
tn_lowered tn_lower_input(tn_lowering *l, const tn_node *node);
void tn_lower_output(tn_lowering *l, int id);
void tn_lower_updates(tn_lowering *l);

#endif
