/* Copies part of one graph into another through the builder, so that the copy folds with its new operands. Only what
 * the roots need is copied, down to the single variables of a block. Nodes are replayed in their order of creation, in
 * which loops open and close properly. */
#include "tensor/graph/build.h"

#include <stdlib.h>

typedef struct copier {
  tn_graph *to;
  const tn_graph *from;
  int *map;
  int *next; /* for a CARRIED node, its value at the end of the body */
  int *pending, pending_count;
  bool *needed;
  tn_rewriter *rewrite;
  void *context;
} copier;

static void need(copier *c, int id) {
  if (c->needed[id] || c->map[id]) return;
  c->needed[id] = true;
  c->pending[c->pending_count++] = id;
}

static void need_operands(copier *c, int id) {
  const tn_node *node = &c->from->nodes[id];
  if (node->op == TN_OP_RESULT) {
    need(c, tn_entry(tn_operand(c->from, node, 0), (int)node->data[0]));
    need(c, tn_exit(tn_operand(c->from, node, 0), (int)node->data[0]));
  }
  if (node->op == TN_OP_CARRIED) need(c, c->next[id]);
  if (node->op == TN_OP_LOOP) need(c, tn_head_of(node));
  bool block = node->op == TN_OP_LOOP || node->op == TN_OP_BRANCH;
  for (int i = 0; i < (block ? 1 : node->operand_count); i++) need(c, node->operands[i]);
}

static void copy_block(copier *c, int id) {
  const tn_node *block = &c->from->nodes[id];
  int entries[TN_MAX_CARRIED], values[TN_MAX_CARRIED], results[TN_MAX_CARRIED], count = 0;
  for (int i = 0; i < tn_variables(block); i++) {
    int entry = tn_entry(block, i), result = id + 1 + i;
    if (!c->needed[block->op == TN_OP_LOOP ? entry : result]) continue;
    if (tn_exit(block, i) == entry) continue;
    entries[count] = c->map[entry];
    values[count] = c->map[tn_exit(block, i)];
    results[count++] = result;
  }
  int condition = c->map[block->operands[0]];
  if (block->op == TN_OP_LOOP) tn_close_loop(c->to, block->site, block->data[0], condition, entries, values, count);
  else tn_close_branch(c->to, block->site, condition, entries, values, count);
  for (int i = 0; i < count; i++)
    if (!c->map[results[i]]) c->map[results[i]] = values[i];
}

static void copy_node(copier *c, int id) {
  tn_node node = c->from->nodes[id];
  int operands[TN_MAX_OPERANDS] = {};
  if (node.op == TN_OP_LOOP || node.op == TN_OP_BRANCH) {
    copy_block(c, id);
    return;
  }
  for (int i = 0; i < node.operand_count; i++) operands[i] = c->map[node.operands[i]];
  node.operands = operands;
  int stand_in = c->rewrite ? c->rewrite(c->to, id, &node, c->context) : 0;
  if (stand_in) {
    c->map[id] = stand_in;
    return;
  }
  if (node.op == TN_OP_HEAD) c->map[id] = tn_open_loop(c->to, node.site, node.data[0]);
  else if (node.op == TN_OP_CARRIED && c->next[id] == id) c->map[id] = operands[1];
  else if (node.op != TN_OP_RESULT) c->map[id] = tn_make(c->to, node).node;
  if (node.op == TN_OP_INPUT || node.op == TN_OP_OUTPUT) c->to->ports[tn_port_of(&node)] = c->map[id];
}

void tn_copy_nodes(tn_graph *to, const tn_graph *from, const int *roots, int count, int *map) {
  tn_rewrite_nodes(to, from, roots, count, map, NULL, NULL);
}

void tn_rewrite_nodes(tn_graph *to, const tn_graph *from, const int *roots, int count, int *map, tn_rewriter *rewrite,
                      void *context) {
  size_t nodes = (size_t)from->count;
  copier c = {.to = to, .from = from, .map = map, .rewrite = rewrite, .context = context};
  c.next = tn_scratch(to, nodes, sizeof(int));
  c.pending = tn_scratch(to, nodes, sizeof(int));
  c.needed = tn_scratch(to, nodes, sizeof(bool));
  if (c.next && c.pending && c.needed) {
    for (const tn_node *node = from->nodes; node < from->nodes + nodes; node++)
      for (int i = 0; node->op == TN_OP_LOOP && i < tn_variables(node); i++)
        c.next[tn_entry(node, i)] = tn_exit(node, i);
    for (int i = 0; i < count; i++) need(&c, roots[i]);
    while (c.pending_count) need_operands(&c, c.pending[--c.pending_count]);
    for (int id = 1; id < from->count && tn_is_sound(to); id++)
      if (c.needed[id]) copy_node(&c, id);
  }
  free(c.next);
  free(c.pending);
  free(c.needed);
}

void tn_call_at(tn_site site, tn_graph *graph, const tn_graph *function, tn_value *ports) {
  if (!tn_is_sound(graph) || tn_graph_status(function, &graph->error)) return;
  if (graph == function) tn_reject(graph, site, "a graph cannot call itself");
  int *map = tn_scratch(graph, (size_t)function->count, sizeof *map), roots[TN_MAX_PORTS], count = 0;
  if (!map) return;
  for (int port = 0; port < TN_MAX_PORTS; port++) {
    int id = function->ports[port];
    if (!id) continue;
    const tn_node *node = &function->nodes[id];
    if (node->op == TN_OP_OUTPUT) roots[count++] = node->operands[0];
    if (node->op == TN_OP_OUTPUT && !tn_is_update(node)) continue;
    tn_value given = ports[port];
    if (given.graph != graph || given.node <= 0 || tn_type_of(given) != node->type ||
        !tn_same_shape(tn_shape_of(given), node->shape))
      tn_reject(graph, site, "input %d of the call must be %s", port, tn_label_of(node->type, node->shape).text);
    map[node->op == TN_OP_INPUT ? id : node->operands[1]] = given.node;
  }
  tn_copy_nodes(graph, function, roots, count, map);
  for (int port = 0; port < TN_MAX_PORTS; port++) {
    const tn_node *node = &function->nodes[function->ports[port]];
    if (node->op == TN_OP_OUTPUT) ports[port] = tn_handle(graph, map[node->operands[0]]);
  }
  free(map);
}
