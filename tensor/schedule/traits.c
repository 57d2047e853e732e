/* Decides what is stored. Everything else is fused into the kernels that use it.
 *
 * A node is wide if it is large, or reads something large or wide. A wide kernel computes each cell from the inputs, so
 * a value is stored only where that would repeat real work, or where two parts need the lanes in different ways. */
#include "tensor/schedule/traits.h"

#include <stdlib.h>

enum {
  WORTH_STORING_IF_REPEATED = 6,
  WORTH_STORING_IF_SHARED = 24,
  WORTH_STORING_WITHIN_A_ROW = 250, /* and as far as work is counted */
  LONGEST_CACHED_ROW = 1 << 14,
  SHORTEST_WIDE_ROW = 8,
};

/* Where a node's cells are asked for. Its place is the same as its user's if that works cell by cell, and its row if
 * that stays within a row. One whose users disagree has its own. */
typedef struct usage {
  int place, row;
  bool unaligned; /* some user would not take it row by row */
  int visit;
} usage;

typedef struct analysis {
  const tn_graph *graph;
  tn_traits *traits;
  usage *uses;
  int visits;
  bool deciding, prefers_wide;
} analysis;

static int flags_of(const tn_node *node) { return tn_ops[node->op].flags; }
static int last_extent(const tn_node *node) { return node->shape.extent[node->shape.rank - 1]; }
static bool is_per_item(const tn_node *node) {
  return node->op == TN_OP_OUTPUT ? tn_layout_of(node) != TN_SHARED && tn_layout_of(node) != TN_VERDICT
                                  : node->per_item;
}

static bool repeats_axis(const tn_node *view, int axis) {
  for (int source = 0; source < view->data_count / 3; source++)
    if (tn_view_axes(view)[source].from == axis) return false;
  return view->shape.extent[axis] != 1;
}

static int repeated_axes(const tn_node *view) {
  int count = 0;
  for (int axis = 0; axis < view->shape.rank; axis++) count += repeats_axis(view, axis);
  return count;
}

bool tn_spreads_along_row(const tn_graph *graph, const tn_node *view) {
  return view->op == TN_OP_VIEW && repeated_axes(view) == 1 && repeats_axis(view, view->shape.rank - 1) &&
         last_extent(view) > 0 && last_extent(view) <= LONGEST_CACHED_ROW;
}

/* Whether an operand is the values that a node loops over, and not its ends or the like. */
static bool is_run_over(const tn_node *node, int which) {
  return node->op == TN_OP_REDUCE || (node->op == TN_OP_RAGGED && which) || (node->op == TN_OP_SCAN && which == 1);
}

static bool stays_in_row(const tn_graph *graph, const tn_node *node, int which) {
  if (node->op == TN_OP_REDUCE) return tn_is_along_last(node);
  return (node->op == TN_OP_SPREAD && which) || (node->op == TN_OP_RAGGED && which) ||
         tn_spreads_along_row(graph, node);
}

static int meet(int known, int other, int own) { return !known || known == other ? other : own; }

static void trace_uses(analysis *a, int id) {
  const tn_node *node = &a->graph->nodes[id];
  const usage *own = &a->uses[id];
  for (int i = 0; i < node->operand_count; i++) {
    int operand = node->operands[i], fresh = -(id * TN_MAX_OPERANDS + (is_run_over(node, i) ? 1 : i % TN_MAX_OPERANDS));
    usage *use = &a->uses[operand];
    bool cellwise = flags_of(node) & TN_CELLWISE;
    bool starts_rows =
        node->op == TN_OP_OUTPUT || node->op == TN_OP_KEEP || (node->op == TN_OP_REDUCE && tn_is_along_last(node));
    use->place = meet(use->place, cellwise ? own->place : fresh, operand);
    use->row = meet(use->row, cellwise || stays_in_row(a->graph, node, i) ? own->row : fresh, operand);
    use->unaligned |=
        (cellwise ? own->unaligned : !starts_rows) || is_per_item(node) != a->graph->nodes[operand].per_item;
    a->traits[operand].users++;
  }
}

/* What the users of a value see of it. */
static tn_traits seen(const analysis *a, int id) {
  return a->traits[id].stored ? (tn_traits){.work = 1} : a->traits[id];
}

static bool can_store(const tn_node *node) {
  return !node->loops && !(node->per_item && tn_has_any_length(node->shape)) &&
         llabs(tn_cells(node->shape)) <= TN_MAX_CELLS;
}

static void store(analysis *a, int id) { a->traits[id].stored |= a->deciding; }

/* Operations that are shared within an expression count once. */
static int count_work(analysis *a, int id, int limit) {
  const tn_node *node = &a->graph->nodes[id];
  if (a->uses[id].visit == a->visits || limit <= 0) return 0;
  a->uses[id].visit = a->visits;
  if (a->traits[id].stored || !(flags_of(node) & TN_CELLWISE)) return seen(a, id).work;
  int work = 1;
  for (int i = 0; i < node->operand_count; i++) work += count_work(a, node->operands[i], limit - work);
  return work;
}

static int work_of(analysis *a, int id) {
  const tn_node *node = &a->graph->nodes[id];
  int work = node->op != TN_OP_VIEW && node->op != TN_OP_RESHAPE && !tn_is_splat(node);
  a->visits++;
  for (int i = 0; i < node->operand_count; i++) work += count_work(a, node->operands[i], WORTH_STORING_WITHIN_A_ROW);
  return work <= WORTH_STORING_WITHIN_A_ROW ? work : WORTH_STORING_WITHIN_A_ROW + 1;
}

static bool reads_repeatedly(const tn_graph *graph, const tn_node *node, int which) {
  const tn_node *operand = tn_operand(graph, node, which);
  if (is_per_item(node) && !operand->per_item) return true;
  switch (node->op) {
  case TN_OP_VIEW: return repeated_axes(node);
  case TN_OP_TAKE:
  case TN_OP_PICK:
    if (which) return !tn_same_shape(node->shape, operand->shape);
    return tn_has_any_length(node->shape) || tn_has_any_length(operand->shape) ||
           tn_cells(node->shape) > tn_cells(operand->shape);
  case TN_OP_SPARSE: return which != 1;
  case TN_OP_RAGGED:
  case TN_OP_SCAN:
  case TN_OP_SPREAD:
  case TN_OP_LIST: return !which;
  default: return false;
  }
}

/* Whether a node computes an operand once for a row, before it loops along the row. */
static bool hoists(const analysis *a, int id, int which) {
  const tn_node *node = &a->graph->nodes[id];
  tn_traits operand = seen(a, node->operands[which]);
  if (node->op == TN_OP_SPREAD) return which && (!operand.folds || node->shape.rank == 1);
  return tn_spreads_along_row(a->graph, node) && !a->uses[id].unaligned && (operand.folds || !operand.loops);
}

static bool keeps_rows(const tn_node *node, int which, int rows) {
  if (flags_of(node) & TN_CELLWISE || node->op == TN_OP_KEEP) return true;
  if (node->op == TN_OP_OUTPUT) return !tn_is_ragged_output(node) || (!which && rows == node->operands[1]);
  if (node->op == TN_OP_REDUCE) return rows == TN_DENSE_ROWS && tn_is_along_last(node);
  return is_run_over(node, which) && !tn_axis_of(node) && rows == node->operands[0];
}

static bool keeps_loops(const tn_node *node, int which, tn_traits operand) {
  switch (node->op) {
  case TN_OP_OUTPUT: return !tn_is_ragged_output(node);
  case TN_OP_RESCUE: return !operand.folds;
  case TN_OP_VIEW:
  case TN_OP_RESHAPE:
  case TN_OP_ACROSS:
  case TN_OP_KEEP: return true;
  default: return flags_of(node) & TN_CELLWISE;
  }
}

static bool clash(tn_traits a, tn_traits b) {
  return (a.rows || a.loops) && (b.rows || b.loops) && (a.rows != b.rows || a.folds != b.folds);
}

static void take_operand(analysis *a, int id, int which, tn_traits *own) {
  const tn_node *node = &a->graph->nodes[id];
  int source = node->operands[which];
  const tn_node *from = &a->graph->nodes[source];
  tn_traits operand = seen(a, source);
  bool hoisted = hoists(a, id, which) && is_per_item(node) == from->per_item;
  bool repeated = !hoisted && reads_repeatedly(a->graph, node, which);
  if ((operand.rows && (repeated || !keeps_rows(node, which, operand.rows))) ||
      (operand.loops && !hoisted && (repeated || !keeps_loops(node, which, operand))) ||
      (flags_of(node) & TN_CELLWISE && clash(*own, operand)) ||
      (repeated && operand.work > WORTH_STORING_IF_REPEATED && can_store(from)))
    store(a, source);
  operand = seen(a, source);
  if (hoisted && operand.folds) own->rows = TN_DENSE_ROWS;
  if (hoisted) return;
  own->loops |= operand.loops;
  own->folds |= operand.folds;
  own->rows = operand.rows ? operand.rows : own->rows;
}

static void find_shape_of_work(analysis *a, int id) {
  const tn_node *node = &a->graph->nodes[id];
  tn_traits *own = &a->traits[id];
  for (int i = 0; i < node->operand_count; i++) take_operand(a, id, i, own);
  own->work = work_of(a, id);
  if (node->op == TN_OP_REDUCE || node->op == TN_OP_RAGGED) {
    own->loops = true;
    own->folds = tn_is_along_last(node);
    own->rows = 0;
  }
  if (node->op == TN_OP_SPREAD) own->rows = node->operands[0];
  if (node->op == TN_OP_SPARSE) own->rows = id;
  bool turned = own->rows > 0 && a->graph->nodes[own->rows].op == TN_OP_SPARSE;
  bool many_places = a->uses[id].place == id, many_rows = a->uses[id].row == id || node->op == TN_OP_CONCAT;
  bool costly = many_rows ? own->work > WORTH_STORING_IF_SHARED : many_places && own->work > WORTH_STORING_WITHIN_A_ROW;
  if (flags_of(node) & TN_STORED || (can_store(node) && (costly || (many_places && (own->loops || turned)))))
    store(a, id);
}

static bool is_written_wide(const analysis *a, const tn_node *output) {
  if (!is_per_item(output)) return true;
  const tn_traits *value = &a->traits[output->operands[0]];
  if (tn_layout_of(output) != TN_ROWS || output->operand_count > 1) return false;
  /* An item kernel knows every tn_format. */
  if (output->type == TN_BOOL && !tn_is_large(output)) return false;
  return value->wide || (value->pullable && (tn_is_large(output) || a->prefers_wide));
}

static void classify(analysis *a, int id) {
  const tn_node *node = &a->graph->nodes[id];
  tn_traits *own = &a->traits[id];
  bool input = node->op == TN_OP_INPUT,
       can_pull = flags_of(node) & TN_PULLABLE && !(input && tn_layout_of(node) == TN_TILES);
  own->pullable = can_pull;
  own->wide = flags_of(node) & TN_WIDE_ONLY || (input                 ? tn_strides_of(node) != NULL
                                                : node->operand_count ? tn_is_large(node)
                                                                      : tn_has_any_length(node->shape));
  for (int i = 0; i < node->operand_count; i++) {
    const tn_node *operand = tn_operand(a->graph, node, i);
    bool indexed = node->op == TN_OP_TAKE && i == 0 && operand->type != TN_BOOL;
    own->wide |= a->traits[node->operands[i]].wide || (tn_is_large(operand) && !indexed);
    own->pullable &= a->traits[node->operands[i]].pullable;
  }
  own->wide = node->op == TN_OP_OUTPUT ? is_written_wide(a, node) : own->wide && can_pull;
  own->pullable |= own->wide;
  for (int i = 0; i < node->operand_count; i++) {
    tn_traits *operand = &a->traits[node->operands[i]];
    operand->read_by_items |= operand->wide && !own->wide;
    operand->stored |= own->wide ? !operand->pullable : operand->wide;
  }
  own->by_items = !own->pullable || (!own->wide && node->per_item && node->type == TN_BOOL);
}

/* Rows of numbers that only pass through are read and written fastest with lanes along them, however short they are. */
static bool prefers_wide(const tn_graph *graph) {
  bool long_enough = false;
  for (const tn_node *node = graph->nodes + 1; node < graph->nodes + graph->count; node++) {
    bool port = node->op == TN_OP_INPUT || node->op == TN_OP_OUTPUT;
    if (port ? tn_layout_of(node) == TN_TILES || tn_layout_of(node) == TN_PACKED
             : !(flags_of(node) & TN_PULLABLE) || node->op == TN_OP_CONCAT)
      return false;
    long_enough |=
        port && tn_layout_of(node) == TN_ROWS && node->type != TN_BOOL && tn_cells(node->shape) >= SHORTEST_WIDE_ROW;
  }
  return long_enough;
}

static tn_traits *analyse(tn_arena *arena, const tn_graph *graph, bool deciding) {
  analysis a = {graph,
                TN_NEW(arena, tn_traits, graph->count),
                TN_NEW(arena, usage, graph->count),
                0,
                deciding,
                prefers_wide(graph)};
  bool any_wide = !deciding;
  for (int id = 1; deciding && id < graph->count; id++) {
    classify(&a, id);
    any_wide |= a.traits[id].wide;
  }
  for (int id = graph->count - 1; any_wide && id; id--) trace_uses(&a, id);
  for (int id = 1; any_wide && id < graph->count; id++)
    if (!deciding || a.traits[id].pullable) find_shape_of_work(&a, id);
  return a.traits;
}

tn_traits *tn_decide_traits(tn_arena *arena, const tn_graph *graph) { return analyse(arena, graph, true); }
tn_traits *tn_kernel_traits(tn_arena *arena, const tn_graph *graph) { return analyse(arena, graph, false); }
