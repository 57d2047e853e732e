/* The graph that is actually run, made by copying what the outputs need. */
#include "tensor/graph/rows.h"
#include "tensor/schedule/traits.h"

typedef struct rewriting {
  const tn_graph *from;
  bool threads; /* each lane is a thread */
  const bool *rerolled;
  int free_port;
  int *verdicts; /* the port of each CHECK, where kernels can watch for its faults; otherwise NULL */
  tn_node *remarks;
  int remark_count;
} rewriting;

tn_graph *tn_adopt(tn_arena *arena, tn_graph *built) {
  tn_error error;
  if (tn_graph_status(built, &error) || !built) {
    tn_graph_free(built);
    tn_arena_escape(arena, error.status, (tn_site){}, "%s", error.message);
  }
  tn_graph whole = *built;
  tn_arena_absorb(arena, &built->arena);
  tn_graph_free(built);
  tn_graph *kept = TN_NEW(arena, tn_graph, 1);
  *kept = whole;
  kept->arena = (tn_arena){};
  return kept;
}

static bool is_taken(const tn_graph *graph, int port) {
  for (const tn_node *node = graph->nodes + 1; node < graph->nodes + graph->count; node++)
    if (tn_names_port(node) && tn_port_of(node) == port) return true;
  return false;
}

/* Ports rise with the nodes, so a check is made before any that rests on it. */
static void add_verdict(tn_graph *to, int id, const tn_node *check, rewriting *r) {
  while (r->free_port < TN_MAX_PORTS && is_taken(r->from, r->free_port)) r->free_port++;
  if (r->free_port == TN_MAX_PORTS) {
    tn_reject(to, check->site, "a graph has at most %d ports and checked indices together", TN_MAX_PORTS);
    return;
  }
  int port = r->free_port++;
  if (r->verdicts) r->verdicts[id] = port;
  to->ports[port] = tn_make(to, (tn_node){TN_OP_OUTPUT, TN_I32, TN_OPERANDS(check->operands[1]),
                                          TN_DATA((uint64_t)port, TN_VERDICT, check->data[0]), .site = check->site})
                        .node;
}

static int rewrite(tn_graph *to, int id, const tn_node *node, void *context) {
  rewriting *r = context;
  int check = r->verdicts ? tn_check_before(r->from, &r->from->nodes[id]) : 0;
  if (check) return tn_make_watching(to, *node, r->verdicts[check]);
  switch (node->op) {
  case TN_OP_CONCAT: return r->rerolled && r->rerolled[id] ? tn_reroll(node->site, tn_make(to, *node)).node : 0;
  case TN_OP_CHECK: add_verdict(to, id, node, r); return node->operands[0];
  case TN_OP_REMARK: r->remarks[r->remark_count++] = *node; return node->operands[0];
  case TN_OP_SEGMENTS: return r->threads ? tn_segments_by_sorting(to, node).node : 0;
  case TN_OP_ENDS:
    return r->threads ? tn_ends_by_placing(node->site, tn_handle(to, node->operands[0]), node->shape.extent[0]).node
                      : 0;
  case TN_OP_SPARSE: return r->threads ? tn_sparse_by_gathering(to, node).node : 0;
  default: return 0;
  }
}

/* Whole concatenations, and not their parts. An item kernel would only unroll a small one again, so it is left alone
 * beside state in tiles. */
static const bool *find_rerolled(tn_arena *arena, const tn_graph *graph) {
  bool *whole = TN_NEW(arena, bool, graph->count), *used = TN_NEW(arena, bool, graph->count), tiled = false;
  for (const tn_node *node = graph->nodes + 1; node < graph->nodes + graph->count; node++)
    tiled |= node->op == TN_OP_INPUT && tn_layout_of(node) == TN_TILES;
  for (const tn_node *user = graph->nodes + graph->count - 1; user > graph->nodes; user--)
    for (int i = 0; (used[user - graph->nodes] || user->op == TN_OP_OUTPUT) && i < user->operand_count; i++) {
      const tn_node *node = tn_operand(graph, user, i);
      used[user->operands[i]] = true;
      if (node->op == TN_OP_CONCAT && (user->op != TN_OP_CONCAT || user->data[0] != node->data[0]))
        whole[user->operands[i]] = !tiled || tn_is_large(node);
    }
  return whole;
}

static tn_graph *copy_outputs(tn_arena *arena, const tn_graph *graph, rewriting *r) {
  int outputs[TN_MAX_PORTS], count = tn_list_outputs(graph, outputs), *map = TN_NEW(arena, int, graph->count);
  tn_graph *built = tn_graph_create();
  if (built) tn_rewrite_nodes(built, graph, outputs, count, map, r ? rewrite : NULL, r);
  return tn_adopt(arena, built);
}

/* The second copy drops what the rewriting left unused. */
void tn_make_canonical(tn_arena *arena, tn_schedule *schedule, const tn_graph *graph, const tn_machine *machine) {
  int remarks = 0;
  for (int id = 1; id < graph->count; id++) remarks += graph->nodes[id].op == TN_OP_REMARK;
  rewriting r = {graph, machine && !machine->vector_bytes, machine ? find_rerolled(arena, graph) : NULL,
                 .verdicts = machine && machine->vector_bytes ? TN_NEW(arena, int, graph->count) : NULL,
                 .remarks = TN_NEW(arena, tn_node, remarks)};
  schedule->graph = copy_outputs(arena, copy_outputs(arena, graph, &r), NULL);
  schedule->remarks = r.remarks;
  schedule->remark_count = r.remark_count;
}
