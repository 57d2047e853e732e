/* The graph as the compiler sees it: an append-only array of nodes, in which operands precede their users.
 *
 * Node 0 is a placeholder that stands for "no value". A cell of any type is held in a uint64_t as its bits,
 * zero-extended. The operands of a cell-by-cell node have its shape: broadcasts are explicit views. */
#ifndef TENSOR_GRAPH_GRAPH_H
#define TENSOR_GRAPH_GRAPH_H

#include "tensor/support/arena.h"
#include "tensor/support/digest.h"

enum {
  TN_BOOLS = 1,
  TN_INTEGERS = 2,
  TN_FLOATS = 4,
  TN_CELLWISE = 8,  /* each cell comes from the operands' cells at the same place */
  TN_PURE = 16,     /* tn_evaluate() computes it from its operands */
  TN_PULLABLE = 32, /* one cell can be computed alone, as wide kernels do */
  TN_UNIQUE = 64,   /* never merged with an equal node */
  TN_COMMUTES = 128,
  TN_NUMBERS = TN_INTEGERS | TN_FLOATS,
  TN_ALL_TYPES = TN_BOOLS | TN_NUMBERS,
  TN_SIMPLE = TN_CELLWISE | TN_PURE | TN_PULLABLE,
};

/* X(name, text, flags), with each node's operands and {data}. The first rows follow tn_binary. */
#define TN_OPERATIONS(X)                                                                                 \
  X(ADD, "add", TN_SIMPLE | TN_NUMBERS | TN_COMMUTES)                                                    \
  X(SUB, "sub", TN_SIMPLE | TN_NUMBERS)                                                                  \
  X(MUL, "mul", TN_SIMPLE | TN_NUMBERS | TN_COMMUTES)                                                    \
  X(DIV, "div", TN_SIMPLE | TN_NUMBERS)                                                                  \
  X(MOD, "mod", TN_SIMPLE | TN_INTEGERS)                                                                 \
  X(MIN, "min", TN_SIMPLE | TN_ALL_TYPES)                                                                \
  X(MAX, "max", TN_SIMPLE | TN_ALL_TYPES)                                                                \
  X(AND, "and", TN_SIMPLE | TN_BOOLS | TN_INTEGERS | TN_COMMUTES)                                        \
  X(OR, "or", TN_SIMPLE | TN_BOOLS | TN_INTEGERS | TN_COMMUTES)                                          \
  X(XOR, "xor", TN_SIMPLE | TN_BOOLS | TN_INTEGERS | TN_COMMUTES)                                        \
  X(SHL, "shl", TN_SIMPLE | TN_INTEGERS)                                                                 \
  X(SHR, "shr", TN_SIMPLE | TN_INTEGERS)                                                                 \
  X(EQ, "eq", TN_SIMPLE | TN_ALL_TYPES | TN_COMMUTES)                                                    \
  X(LT, "lt", TN_SIMPLE | TN_NUMBERS)                                                                    \
  X(LE, "le", TN_SIMPLE | TN_NUMBERS)                                                                    \
  X(WHERE, "where", TN_SIMPLE)                       /* condition, a, b */                               \
  X(CAST, "cast", TN_SIMPLE)                         /* x */                                             \
  X(BITCAST, "bitcast", TN_SIMPLE)                   /* x */                                             \
  X(CONSTANT, "constant", TN_PULLABLE)               /* {every cell, or one that all share} */           \
  X(INPUT, "input", TN_PULLABLE)                     /* {port, layout} */                                \
  X(BOUND, "bound", TN_PULLABLE)                     /* {port} */                                        \
  X(ITEM, "item", TN_PULLABLE)                       /* nothing */                                       \
  X(VIEW, "view", TN_PURE | TN_PULLABLE)             /* x {a tn_view_axis for each axis of x} */         \
  X(RESHAPE, "reshape", TN_PURE | TN_PULLABLE)       /* x */                                             \
  X(CONCAT, "concat", TN_PURE | TN_PULLABLE)         /* a, b {axis} */                                   \
  X(REDUCE, "reduce", TN_PURE | TN_PULLABLE)         /* x {operation, axis} */                           \
  X(RAGGED_SUM, "ragged_sum", TN_PURE | TN_PULLABLE) /* values, begin, end */                            \
  X(TAKE, "take", TN_PURE | TN_PULLABLE)             /* x, index */                                      \
  X(PUT, "put", TN_PURE)                             /* x, index, value */                               \
  X(ONE_HOT, "one_hot", TN_PURE)                     /* index */                                         \
  X(NTH, "nth", TN_PURE)                             /* x, n */                                          \
  X(FIRST, "first", TN_PURE)                         /* x */                                             \
  X(PACK, "pack", TN_PURE)                           /* x */                                             \
  X(UNPACK, "unpack", TN_PURE)                       /* x */                                             \
  X(HEAD, "loop", TN_UNIQUE)                         /* {limit}: opens a loop */                         \
  X(CARRIED, "carried", TN_UNIQUE)                   /* head, initial value */                           \
  X(LOOP, "loop", TN_UNIQUE)                         /* condition, carried..., next..., head {stable} */ \
  X(BRANCH, "if", 0)                                 /* condition, old..., new... */                     \
  X(RESULT, "result", 0)                             /* loop or branch {variable} */                     \
  X(OUTPUT, "output", TN_UNIQUE) /* value, and its levels or the input that it replaces {port, layout} */

typedef enum tn_op {
#define X(name, text, flags) TN_OP_##name,
  TN_OPERATIONS(X)
#undef X
} tn_op;

typedef struct tn_op_row {
  const char *name;
  int flags;
} tn_op_row;
extern const tn_op_row tn_ops[];

enum {
  TN_MAX_NODES = 1 << 20,
  TN_MAX_HEIGHT = 8192,   /* the longest chain of operands, which bounds recursion */
  TN_MAX_NESTING = 16,    /* loops within loops */
  TN_MAX_CELLS = 1 << 28, /* in one item */
  TN_RAGGED_PARTS = 16,   /* the partial sums that fix the order of a ragged sum */
};

/* Along one axis of its source, a view reads start + step * (its own coordinate on axis `from`, or 0 if that is -1). */
typedef struct tn_view_axis {
  int64_t from, start, step;
} tn_view_axis;

typedef struct tn_node {
  tn_op op;
  tn_type type;
  tn_shape shape;
  int operand_count, data_count;
  const int *operands;
  const uint64_t *data;
  tn_site site;
  uint32_t loops; /* bit d: depends on the variables of the loop at nesting depth d */
  int head;       /* the deepest of those loops, or 0 */
  int height;
  int twin; /* the next node in the same hash bucket */
} tn_node;

struct tn_graph {
  tn_arena arena;
  tn_node *nodes;
  int count;
  int *buckets, bucket_count;
  int ports[TN_MAX_PORTS];  /* the INPUT or OUTPUT node of each; an updated input holds its OUTPUT */
  int open[TN_MAX_NESTING]; /* the HEAD of each loop being traced */
  int depth;
  tn_error error;
};

/* ---- Types and shapes (types.c) ---- */

int tn_type_bits(tn_type type);
uint64_t tn_type_mask(tn_type type);
bool tn_is_signed(tn_type type);
bool tn_is_integer(tn_type type);
/* The cells spanned by the axes from `first` up to, not including, `end`. */
int64_t tn_span(tn_shape shape, int first, int end);
bool tn_has_any_length(tn_shape shape);

/* ---- Nodes ---- */

static inline const tn_node *tn_operand(const tn_graph *graph, const tn_node *node, int which) {
  return &graph->nodes[node->operands[which]];
}
static inline bool tn_is_splat(const tn_node *node) { return node->op == TN_OP_CONSTANT && node->data_count == 1; }
static inline uint64_t tn_constant_cell(const tn_node *node, int64_t cell) {
  return node->data[node->data_count == 1 ? 0 : cell];
}
static inline const tn_view_axis *tn_view_axes(const tn_node *view) { return (const tn_view_axis *)view->data; }
static inline bool tn_names_port(const tn_node *node) {
  return node->op == TN_OP_INPUT || node->op == TN_OP_OUTPUT || node->op == TN_OP_BOUND;
}
static inline int tn_port_of(const tn_node *node) { return (int)node->data[0]; }
static inline tn_layout tn_layout_of(const tn_node *node) { return (tn_layout)node->data[1]; }
static inline bool tn_is_update(const tn_node *node) {
  return node->op == TN_OP_OUTPUT && node->operand_count == 2 && tn_layout_of(node) == TN_TILES;
}
/* Whether a leaf has a value of its own for each item. */
static inline bool tn_differs_by_item(const tn_node *leaf) {
  if (leaf->op != TN_OP_INPUT) return leaf->op == TN_OP_ITEM;
  return tn_layout_of(leaf) != TN_SHARED && tn_layout_of(leaf) != TN_UNIFORM;
}

/* The variables of a LOOP or BRANCH: how many, and each one's node on entry to the block and at its end. */
static inline int tn_variables(const tn_node *block) { return (block->operand_count - 1) / 2; }
static inline int tn_entry(const tn_node *block, int variable) { return block->operands[1 + variable]; }
static inline int tn_exit(const tn_node *block, int variable) {
  return block->operands[1 + tn_variables(block) + variable];
}
static inline int tn_head_of(const tn_node *loop) { return loop->operands[loop->operand_count - 1]; }

/* For a VIEW, RESHAPE or CONCAT: the cell of operand `*which` that `cell` shows, or -1 where it shows zero. */
int64_t tn_source_cell(const tn_graph *graph, const tn_node *node, int64_t cell, int *which);

/* ---- Whole graphs (copy.c, order.c) ---- */

/* Copies what the `count` nodes `roots` need. map[n] is n's copy: set it beforehand to substitute a value for n. */
void tn_copy_nodes(tn_graph *to, const tn_graph *from, const int *roots, int count, int *map);

/* The outputs, in the order that they are written: by port, with updates last. Returns how many. */
int tn_list_outputs(const tn_graph *graph, int outputs[TN_MAX_PORTS]);

/* The same graph with its nodes numbered by a walk from the outputs, so that the order of creation leaves no trace.
 * The result lives in `arena`, and cannot be built on. */
tn_graph *tn_renumber(tn_arena *arena, const tn_graph *graph);
tn_digest tn_graph_digest(const tn_graph *graph);

#endif
