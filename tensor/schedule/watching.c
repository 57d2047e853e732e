/* Checks that cost no pass of their own. A kernel that goes through all the indices anyway watches them, and raises an
 * alarm at a bad one. Only then is the check's own kernel run, to find the first. */
#include "tensor/graph/build.h"
#include "tensor/schedule/traits.h"

enum { DEEPEST_WATCHED = 4 };

/* How many data an operation has of its own, or -1 if it cannot watch. The port of its check follows them. */
static int own_data(tn_op op) {
  switch (op) {
  case TN_OP_TAKE:
  case TN_OP_ENDS: return 0;
  case TN_OP_PICK: return 1;
  case TN_OP_SEGMENTS: return 2;
  default: return -1;
  }
}

int tn_check_before(const tn_graph *graph, const tn_node *node) {
  if (own_data(node->op) < 0) return 0;
  int id = node->operands[node->operand_count - 1];
  const tn_node *check = &graph->nodes[id];
  tn_fault seen = node->op == TN_OP_ENDS ? TN_UNSORTED_ID : TN_BAD_INDEX;
  return check->op == TN_OP_CHECK && check->data[0] == seen ? id : 0;
}

int tn_make_watching(tn_graph *graph, tn_node node, int port) {
  uint64_t data[3];
  for (int i = 0; i < node.data_count; i++) data[i] = node.data[i];
  data[node.data_count++] = (uint64_t)port;
  node.data = data;
  return tn_make(graph, node).node;
}

/* Every cell of a cellwise operation's operands is computed. */
static int find_watching(const tn_graph *graph, int id, int depth) {
  const tn_node *node = &graph->nodes[id];
  if (own_data(node->op) >= 0) return node->data_count > own_data(node->op) ? id : 0;
  bool whole = tn_ops[node->op].flags & TN_CELLWISE || node->op == TN_OP_KEEP || node->op == TN_OP_RESHAPE;
  int found = 0;
  for (int i = 0; whole && depth && !found && i < node->operand_count; i++)
    found = find_watching(graph, node->operands[i], depth - 1);
  return found;
}

void tn_set_watch(tn_schedule *schedule) {
  tn_kernel *last = &schedule->kernels[schedule->kernel_count - 1];
  const tn_node *output = &last->graph->nodes[last->graph->count - 1];
  last->watching = tn_is_ragged_output(output) ? 0 : find_watching(last->graph, output->operands[0], DEEPEST_WATCHED);
  if (!last->watching) return;
  const tn_node *node = &last->graph->nodes[last->watching];
  int port = last->bindings[TN_ALARM_PORT].buffer = (int)node->data[node->data_count - 1];
  for (tn_kernel *check = schedule->kernels; check < last; check++)
    if (check->target == port) check->watcher = schedule->kernel_count - 1;
}
