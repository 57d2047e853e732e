/* Simplifies a node as it is made. Constants are computed by the interpreter, so folding cannot change a result.
 * A commutative operation has its constant on the right. */
#include "tensor/graph/build.h"
#include "tensor/interpret/evaluate.h"

#include <stdlib.h>

enum { MAX_FOLDED_CELLS = 1 << 16 };

static int splat(tn_graph *graph, const tn_node *like, uint64_t cell) {
  return tn_make(graph, (tn_node){TN_OP_CONSTANT, like->type, like->shape, TN_DATA(cell), .site = like->site}).node;
}

static bool is_filled_with(const tn_node *node, uint64_t cell) { return tn_is_splat(node) && node->data[0] == cell; }

static bool is_small(tn_shape shape) { return !tn_has_any_length(shape) && tn_cells(shape) <= MAX_FOLDED_CELLS; }

static int fold_constants(tn_graph *graph, const tn_node *node) {
  bool splats = true, small = is_small(node->shape);
  int64_t total = tn_cells(node->shape);
  uint64_t first[TN_MAX_OPERANDS] = {};
  for (int i = 0; i < node->operand_count; i++) {
    const tn_node *operand = tn_operand(graph, node, i);
    if (operand->op != TN_OP_CONSTANT) return 0;
    splats &= tn_is_splat(operand);
    small &= is_small(operand->shape);
    total += tn_cells(operand->shape);
    first[i] = operand->data[0];
  }
  if (splats && tn_ops[node->op].flags & TN_CELLWISE) return splat(graph, node, tn_evaluate_cell(graph, node, first));
  uint64_t *cells = small ? tn_scratch(graph, (size_t)total, sizeof *cells) : NULL, *next = cells;
  if (!cells) return 0;
  const uint64_t *operands[TN_MAX_OPERANDS] = {};
  for (int i = 0; i < node->operand_count; i++) {
    const tn_node *operand = tn_operand(graph, node, i);
    operands[i] = next;
    for (int64_t cell = 0, count = tn_cells(operand->shape); cell < count; cell++)
      *next++ = tn_constant_cell(operand, cell);
  }
  tn_evaluate(graph, node, operands, next);
  int id = tn_from_cells(graph, node->site, node->type, node->shape, next).node;
  free(cells);
  return id;
}

/* None of these holds for floats, with their NaN and negative zero. */
static int fold_binary(tn_graph *graph, const tn_node *node) {
  int a = node->operands[0], b = node->operands[1];
  const tn_node *right = &graph->nodes[b];
  if (right->type == TN_F32) return 0;
  bool zero = is_filled_with(right, 0), ones = is_filled_with(right, tn_type_mask(right->type));
  switch (node->op) {
  case TN_OP_AND: return zero ? b : ones || a == b ? a : 0;
  case TN_OP_OR: return ones ? b : zero || a == b ? a : 0;
  case TN_OP_MUL: return zero ? b : is_filled_with(right, 1) ? a : 0;
  case TN_OP_XOR:
  case TN_OP_SUB: return zero ? a : a == b ? splat(graph, node, 0) : 0;
  case TN_OP_ADD:
  case TN_OP_SHL:
  case TN_OP_SHR: return zero ? a : 0;
  case TN_OP_EQ: return a == b ? splat(graph, node, 1) : 0;
  default: return 0;
  }
}

static int fold_view(tn_graph *graph, const tn_node *node) {
  const tn_node *source = tn_operand(graph, node, 0);
  bool identity = tn_same_shape(node->shape, source->shape), inside = true;
  for (int axis = 0; axis < source->shape.rank; axis++) {
    tn_view_axis along = tn_view_axes(node)[axis];
    identity &= along.from == axis && along.start == 0 && along.step == 1;
    inside &= tn_stays_inside(graph, node, axis);
  }
  if (identity) return node->operands[0];
  return tn_is_splat(source) && (inside || !source->data[0]) ? splat(graph, node, source->data[0]) : 0;
}

static int fold_reshape(tn_graph *graph, const tn_node *node) {
  const tn_node *source = tn_operand(graph, node, 0);
  if (tn_same_shape(node->shape, source->shape)) return node->operands[0];
  if (tn_is_splat(source)) return splat(graph, node, source->data[0]);
  if (source->op != TN_OP_RESHAPE) return 0;
  return tn_reshape_at(node->site, tn_handle(graph, source->operands[0]), node->shape).node;
}

/* The order of a row of bools is no matter to its sum, so they are taken as they lie. */
static int fold_reduce(tn_graph *graph, const tn_node *node) {
  tn_site site = node->site;
  tn_value row = tn_handle(graph, node->operands[0]);
  if (tn_type_of(row) != TN_BOOL || tn_shape_of(row).rank != 1 || tn_has_any_length(tn_shape_of(row))) return 0;
  tn_value plain = tn_flatten(tn_unviewed(row));
  return plain.node == row.node ? 0 : tn_reduce((tn_binary)node->data[0], plain, 0).node;
}

static int fold_identities(tn_graph *graph, const tn_node *node) {
  const tn_node *first = tn_operand(graph, node, 0);
  switch (node->op) {
  case TN_OP_WHERE:
    if (tn_is_splat(first)) return node->operands[first->data[0] ? 1 : 2];
    return node->operands[1] == node->operands[2] ? node->operands[1] : 0;
  case TN_OP_CAST:
  case TN_OP_BITCAST: return first->type == node->type ? node->operands[0] : 0;
  case TN_OP_VIEW: return fold_view(graph, node);
  case TN_OP_RESHAPE: return fold_reshape(graph, node);
  case TN_OP_REDUCE: return fold_reduce(graph, node);
  case TN_OP_KEEP:
    return tn_ops[first->op].flags & TN_STORED || tn_is_splat(first) ||
                   (first->op == TN_OP_INPUT && !tn_strides_of(first))
               ? node->operands[0]
               : 0;
  case TN_OP_TAKE: return is_filled_with(first, 0) ? splat(graph, node, 0) : 0;
  default: return node->op <= TN_OP_LE ? fold_binary(graph, node) : 0;
  }
}

int tn_fold(tn_graph *graph, const tn_node *node) {
  if (!(tn_ops[node->op].flags & TN_PURE)) return 0;
  int id = fold_identities(graph, node);
  return id ? id : fold_constants(graph, node);
}
