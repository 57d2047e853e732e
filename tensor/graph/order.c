/* The canonical order of a graph. C leaves the order of a call's arguments to the compiler, so the order in which rules
 * create nodes differs between builds; a depth-first walk from the outputs does not. */
#include "tensor/graph/graph.h"

#include <string.h>

int tn_list_outputs(const tn_graph *graph, int outputs[TN_MAX_PORTS]) {
  int count = 0;
  for (int turn = 0; turn < 3; turn++)
    for (int port = 0; port < TN_MAX_PORTS; port++) {
      const tn_node *node = &graph->nodes[graph->ports[port]];
      if (node->op == TN_OP_OUTPUT && turn == (tn_layout_of(node) == TN_VERDICT ? 0 : 1 + tn_is_update(node)))
        outputs[count++] = graph->ports[port];
    }
  return count;
}

static int visit(tn_arena *arena, tn_graph *to, const tn_graph *from, int *map, int id) {
  if (map[id]) return map[id];
  tn_node node = from->nodes[id];
  int *operands = TN_NEW(arena, int, node.operand_count);
  uint64_t *data = TN_NEW(arena, uint64_t, node.data_count);
  for (int i = 0; i < node.operand_count; i++) operands[i] = visit(arena, to, from, map, node.operands[i]);
  memcpy(data, node.data, (size_t)node.data_count * sizeof *data);
  node.operands = operands;
  node.data = data;
  node.head = node.op == TN_OP_HEAD ? to->count : map[node.head];
  node.twin = 0;
  to->nodes[to->count] = node;
  if (node.op == TN_OP_INPUT || node.op == TN_OP_OUTPUT) to->ports[tn_port_of(&node)] = to->count;
  return map[id] = to->count++;
}

tn_graph *tn_renumber(tn_arena *arena, const tn_graph *graph) {
  tn_graph *ordered = TN_NEW(arena, tn_graph, 1);
  int *map = TN_NEW(arena, int, graph->count), outputs[TN_MAX_PORTS];
  ordered->nodes = TN_NEW(arena, tn_node, graph->count);
  ordered->nodes[ordered->count++] = (tn_node){.op = TN_OP_CONSTANT};
  for (int i = 0, count = tn_list_outputs(graph, outputs); i < count; i++)
    visit(arena, ordered, graph, map, outputs[i]);
  return ordered;
}
