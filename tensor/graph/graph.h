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
  TN_WIDE_ONLY = 256, /* item kernels cannot compute it */
  TN_STORED = 512,    /* a wide kernel of its own leaves it in memory */
  TN_WIDE = TN_PURE | TN_PULLABLE | TN_WIDE_ONLY,
  TN_NUMBERS = TN_INTEGERS | TN_FLOATS,
  TN_ALL_TYPES = TN_BOOLS | TN_NUMBERS,
  TN_SIMPLE = TN_CELLWISE | TN_PURE | TN_PULLABLE,
};

/* X(name, text, flags), with each node's operands and {data}. The first rows follow tn_binary. */
#define TN_OPERATIONS(X)                                                                                             \
  X(ADD, "add", TN_SIMPLE | TN_NUMBERS | TN_COMMUTES)                                                                \
  X(SUB, "sub", TN_SIMPLE | TN_NUMBERS)                                                                              \
  X(MUL, "mul", TN_SIMPLE | TN_NUMBERS | TN_COMMUTES)                                                                \
  X(DIV, "div", TN_SIMPLE | TN_NUMBERS)                                                                              \
  X(MOD, "mod", TN_SIMPLE | TN_INTEGERS)                                                                             \
  X(MIN, "min", TN_SIMPLE | TN_ALL_TYPES)                                                                            \
  X(MAX, "max", TN_SIMPLE | TN_ALL_TYPES)                                                                            \
  X(AND, "and", TN_SIMPLE | TN_BOOLS | TN_INTEGERS | TN_COMMUTES)                                                    \
  X(OR, "or", TN_SIMPLE | TN_BOOLS | TN_INTEGERS | TN_COMMUTES)                                                      \
  X(XOR, "xor", TN_SIMPLE | TN_BOOLS | TN_INTEGERS | TN_COMMUTES)                                                    \
  X(SHL, "shl", TN_SIMPLE | TN_INTEGERS)                                                                             \
  X(SHR, "shr", TN_SIMPLE | TN_INTEGERS)                                                                             \
  X(EQ, "eq", TN_SIMPLE | TN_ALL_TYPES | TN_COMMUTES)                                                                \
  X(LT, "lt", TN_SIMPLE | TN_NUMBERS)                                                                                \
  X(LE, "le", TN_SIMPLE | TN_NUMBERS)                                                                                \
  X(WHERE, "where", TN_SIMPLE)                       /* condition, a, b */                                           \
  X(CAST, "cast", TN_SIMPLE)                         /* x */                                                         \
  X(BITCAST, "bitcast", TN_SIMPLE)                   /* x */                                                         \
  X(FMA, "fma", TN_SIMPLE)                           /* a, b, c */                                                   \
  X(SQRT, "sqrt", TN_SIMPLE)                         /* x */                                                         \
  X(ROUND, "round", TN_SIMPLE)                       /* x */                                                         \
  X(POPCOUNT, "popcount", TN_SIMPLE)                 /* x */                                                         \
  X(CONSTANT, "constant", TN_PULLABLE)               /* {every cell, or one that all share} */                       \
  X(INPUT, "input", TN_PULLABLE)                     /* {port, layout, any strides} */                               \
  X(BOUND, "bound", TN_PULLABLE)                     /* {port} */                                                    \
  X(ITEM, "item", TN_PULLABLE)                       /* nothing */                                                   \
  X(LENGTH, "length", TN_PULLABLE | TN_WIDE_ONLY)    /* {TN_ANY or TN_BATCH} */                                      \
  X(IOTA, "iota", TN_PULLABLE | TN_WIDE_ONLY)        /* nothing */                                                   \
  X(VIEW, "view", TN_PURE | TN_PULLABLE)             /* x {a tn_view_axis for each axis of x} */                     \
  X(RESHAPE, "reshape", TN_PURE | TN_PULLABLE)       /* x */                                                         \
  X(CONCAT, "concat", TN_PURE | TN_PULLABLE)         /* a, b {axis} */                                               \
  X(ACROSS, "across", TN_PULLABLE | TN_WIDE_ONLY)    /* x */                                                         \
  X(REDUCE, "reduce", TN_PURE | TN_PULLABLE)         /* x, any factor {operation, axis} */                           \
  X(RAGGED, "ragged_reduce", TN_WIDE)                /* ends, x, any factor {operation, axis} */                     \
  X(SPREAD, "ragged_spread", TN_WIDE)                /* ends, an entry for each row */                               \
  X(SCAN, "scan", TN_WIDE | TN_STORED)               /* ends, x, each row's start {operation, axis} */               \
  X(LIST, "ragged_from_bits", TN_WIDE | TN_STORED)   /* ends, words */                                               \
  X(SPARSE, "sparse_matmul", TN_WIDE)                /* ends, x, columns, weights */                                 \
  X(PLACE, "place", TN_WIDE | TN_STORED)             /* values, the cells that they go to; equal where those are */  \
  X(SEGMENTS, "segment_reduce", TN_WIDE | TN_STORED) /* values, ids {operation, tables} */                           \
  X(ENDS, "ragged_from_ids", TN_WIDE | TN_STORED)    /* ids, which are checked */                                    \
  X(RESCUE, "rescue", TN_WIDE)                       /* x, what replaces it where it is not finite */                \
  X(KEEP, "keep", TN_WIDE | TN_STORED)               /* x */                                                         \
  X(CHECK, "check", 0)                               /* x, its first bad entry or -1 {tn_fault} */                   \
  X(REMARK, "remark", 0)                 /* x {the tn_sparse_form chosen, each form's cost, whether it was named} */ \
  X(PICK, "gather", TN_WIDE)             /* x, an index for each cell {axis} */                                      \
  X(TAKE, "take", TN_PURE | TN_PULLABLE) /* x, index */                                                              \
  X(PUT, "put", TN_PURE)                 /* x, index, value */                                                       \
  X(ONE_HOT, "one_hot", TN_PURE)         /* index */                                                                 \
  X(NTH, "nth", TN_PURE)                 /* x, n */                                                                  \
  X(FIRST, "first", TN_PURE)             /* x */                                                                     \
  X(PACK, "pack", TN_PURE)               /* x */                                                                     \
  X(UNPACK, "unpack", TN_PURE)           /* x */                                                                     \
  X(HEAD, "loop", TN_UNIQUE)             /* {limit}: opens a loop */                                                 \
  X(CARRIED, "carried", TN_UNIQUE)       /* head, initial value */                                                   \
  X(LOOP, "loop", TN_UNIQUE)             /* condition, carried..., next..., head {stable} */                         \
  X(BRANCH, "if", 0)                     /* condition, old..., new... */                                             \
  X(RESULT, "result", 0)                 /* loop or branch {variable} */                                             \
  X(OUTPUT, "output", TN_UNIQUE)         /* value, and its levels, its ends or the input that it replaces {as INPUT} */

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
  TN_MAX_HEIGHT = 8192,      /* the longest chain of operands, which bounds recursion */
  TN_MAX_NESTING = 16,       /* loops within loops */
  TN_MAX_CELLS = 1 << 28,    /* along one axis, or in one item of a tensor that is stored */
  TN_MAX_OPERANDS = 4,       /* other than of a block */
  TN_PARTS = 16,             /* the partial results that fix the order of work along a last axis */
  TN_UNROLLED_NUMBERS = 384, /* a 19x19 board fits */
  TN_UNROLLED_BOOLS = 1 << 16,
};

/* What a CHECK looks for. */
typedef enum tn_fault { TN_BAD_INDEX, TN_BAD_OFFSET, TN_UNSORTED_ID, TN_TOO_MANY } tn_fault;
/* The layout of the OUTPUT that a CHECK becomes before it runs. The data end with its tn_fault. */
#define TN_VERDICT ((tn_layout)(TN_LEAST + 1))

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
  int twin;      /* the next node in the same hash bucket */
  bool per_item; /* may differ between items */
} tn_node;

/* A view as it was asked for, before any folding. tn_value.view counts these from 1. */
typedef struct tn_viewing {
  tn_value source;
  bool reshapes;
  tn_view_axis axes[TN_MAX_RANK];
} tn_viewing;

struct tn_graph {
  tn_arena arena;
  tn_node *nodes;
  int count;
  int *buckets, bucket_count;
  int ports[TN_MAX_PORTS];  /* the INPUT or OUTPUT node of each; an updated input holds its OUTPUT */
  int open[TN_MAX_NESTING]; /* the HEAD of each loop being traced */
  int depth;
  tn_viewing *viewings;
  int viewing_count;
  tn_error error;
};

/* ---- Types and shapes (types.c) ---- */

int tn_type_bits(tn_type type);
uint64_t tn_type_mask(tn_type type);
bool tn_is_signed(tn_type type);
bool tn_is_integer(tn_type type);
/* The cells spanned by the axes from `first` up to, not including, `end`. */
int64_t tn_span(tn_shape shape, int first, int end);
/* Whether the first axis is TN_ANY or TN_BATCH. */
bool tn_has_any_length(tn_shape shape);
/* Whether a value has too many cells to unroll. */
bool tn_is_large(const tn_node *node);
/* The cell that TN_ADD, TN_MIN or TN_MAX starts from. */
uint64_t tn_identity(tn_op op, tn_type type);

/* What TN_ANY and TN_BATCH stand for in one run. */
typedef struct tn_lengths {
  int64_t any, batch;
} tn_lengths;
static inline int64_t tn_resolve(tn_lengths lengths, int64_t extent) {
  return extent == TN_ANY ? lengths.any : extent == TN_BATCH ? lengths.batch : extent;
}
int64_t tn_resolved_cells(tn_lengths lengths, tn_shape shape);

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
/* The strides of a port that has them, or NULL. */
static inline const int64_t *tn_strides_of(const tn_node *port) {
  return port->data_count > 2 && tn_layout_of(port) != TN_VERDICT ? (const int64_t *)port->data + 2 : NULL;
}
static inline bool tn_is_ragged_output(const tn_node *node) {
  return node->op == TN_OP_OUTPUT && node->operand_count == 2 && tn_layout_of(node) == TN_SHARED;
}
/* Of a REDUCE, RAGGED or SCAN. One along the last axis works in TN_PARTS parts, and any other in order. */
static inline int tn_axis_of(const tn_node *node) { return (int)node->data[1]; }
static inline bool tn_is_along_last(const tn_node *node) {
  return tn_axis_of(node) == node->shape.rank - (node->op != TN_OP_REDUCE);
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

/* Whether a VIEW is sure to show no zeros from beyond this axis of its source. */
bool tn_stays_inside(const tn_graph *graph, const tn_node *view, int axis);
/* For a VIEW, RESHAPE or CONCAT: the cell of operand `*which` that `cell` shows, or -1 where it shows zero. */
int64_t tn_source_cell(const tn_graph *graph, const tn_node *node, int64_t cell, int *which);

/* Says what a verdict found, and where. */
tn_status tn_report_fault(const tn_node *verdict, int entry, tn_error *error);

/* ---- Whole graphs (copy.c, order.c) ---- */

/* Copies what the `count` nodes `roots` need. map[n] is n's copy: set it beforehand to substitute a value for n. */
void tn_copy_nodes(tn_graph *to, const tn_graph *from, const int *roots, int count, int *map);

/* The same, but `rewrite` sees each node first, with its operands already copied, and may return its stand-in. */
typedef int tn_rewriter(tn_graph *to, int id, const tn_node *node, void *context);
void tn_rewrite_nodes(tn_graph *to, const tn_graph *from, const int *roots, int count, int *map, tn_rewriter *rewrite,
                      void *context);

/* The outputs, in the order that they are written: by port, with verdicts first and updates last. Returns how many. */
int tn_list_outputs(const tn_graph *graph, int outputs[TN_MAX_PORTS]);

/* The same graph with its nodes numbered by a walk from the outputs, so that the order of creation leaves no trace.
 * The result lives in `arena`, and cannot be built on. */
tn_graph *tn_renumber(tn_arena *arena, const tn_graph *graph);
tn_digest tn_graph_digest(const tn_graph *graph);

/* tn_gather_along() by u32 of the result's shape, unchecked as tn_take() is (scatter.c). */
tn_value tn_pick_cells(tn_site site, tn_value x, tn_value index, int axis);

#endif
