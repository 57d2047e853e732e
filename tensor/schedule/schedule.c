/* A node is wide if it is large, or reads all of something large or wide, and can be computed a cell at a time. Each
 * wide output gets a kernel, into which everything before it is fused up to the cuts: values that an earlier kernel
 * must leave in memory, because this kind of kernel cannot compute them or would compute them many times. */
#include "tensor/schedule/schedule.h"

#include "tensor/graph/build.h"

#include <string.h>

typedef struct traits {
  bool wide;
  bool pullable; /* it and all that it needs can be part of a wide kernel */
  bool costly;   /* a wide reduction goes into each of its cells */
  int temporary; /* 1 + the index of the temporary that holds it */
} traits;

typedef struct scheduler {
  tn_arena *arena;
  const tn_graph *graph;
  traits *traits;
  tn_schedule *schedule;
  int next_port;
  bool taken[TN_MAX_PORTS];
} scheduler;

/* A value to write, and where. */
typedef struct delivery {
  int value, partner, port; /* the partner is its levels, or the input that it replaces */
  tn_layout layout;
  tn_site site;
} delivery;

bool tn_is_large(const tn_node *node) {
  return tn_has_any_length(node->shape) ||
         tn_cells(node->shape) > (node->type == TN_BOOL ? TN_UNROLLED_BOOLS : TN_UNROLLED_NUMBERS);
}

static uint64_t bytes_in(tn_layout layout, const tn_node *node) {
  uint64_t cells = (uint64_t)tn_cells(node->shape);
  return layout == TN_PACKED ? (cells + 63) / 64 * 8 : cells * (uint64_t)tn_type_bytes(node->type);
}

uint64_t tn_item_bytes(const tn_node *port) { return bytes_in(tn_layout_of(port), port); }

static bool reads_repeatedly(const tn_graph *graph, const tn_node *node, int which) {
  if (node->op == TN_OP_RAGGED_SUM) return which == 0;
  if (node->op == TN_OP_TAKE) return which == 0 || !tn_same_shape(node->shape, tn_operand(graph, node, 1)->shape);
  return node->op == TN_OP_VIEW &&
         (tn_has_any_length(node->shape) || tn_cells(node->shape) > tn_cells(tn_operand(graph, node, 0)->shape));
}

static void classify(scheduler *s, int id) {
  const tn_node *node = &s->graph->nodes[id];
  traits *own = &s->traits[id];
  bool can_pull = tn_ops[node->op].flags & TN_PULLABLE && !(node->op == TN_OP_INPUT && tn_layout_of(node) == TN_TILES);
  if (tn_names_port(node)) s->taken[tn_port_of(node)] = true;
  own->pullable = can_pull;
  own->wide = node->op == TN_OP_RAGGED_SUM || (node->operand_count && tn_is_large(node));
  for (int i = 0; i < node->operand_count; i++) {
    const traits *operand = &s->traits[node->operands[i]];
    bool indexed = node->op == TN_OP_TAKE && i == 0;
    own->wide |= operand->wide || (tn_is_large(tn_operand(s->graph, node, i)) && !indexed);
    own->pullable &= operand->pullable;
    own->costly |= operand->costly && !reads_repeatedly(s->graph, node, i);
  }
  own->wide &= can_pull;
  own->costly = can_pull && (own->costly || node->op == TN_OP_REDUCE || node->op == TN_OP_RAGGED_SUM);
}

/* Whether the value comes best from a wide kernel. */
static bool comes_wide(const scheduler *s, int id) {
  return s->traits[id].wide ||
         (s->traits[id].pullable && tn_is_large(&s->graph->nodes[id]) && !s->graph->nodes[id].operand_count);
}

static void find_cuts(const scheduler *s, int id, bool wide, bool *seen, bool *cut) {
  const tn_node *node = &s->graph->nodes[id];
  const traits *own = &s->traits[id];
  if (wide ? !own->wide && !own->pullable : own->wide) cut[id] = true;
  if (cut[id] || seen[id]) return;
  seen[id] = true;
  for (int i = 0; i < node->operand_count; i++) {
    if (wide && s->traits[node->operands[i]].costly && reads_repeatedly(s->graph, node, i))
      cut[node->operands[i]] = true;
    find_cuts(s, node->operands[i], wide, seen, cut);
  }
}

static void add_kernel(scheduler *s, const delivery *deliveries, int count, bool wide);

static tn_layout temporary_layout(const scheduler *s, int id) {
  return s->graph->nodes[id].type == TN_BOOL && !comes_wide(s, id) ? TN_PACKED : TN_ROWS;
}

static void store_in_temporary(scheduler *s, int id) {
  const tn_node *node = &s->graph->nodes[id];
  if (node->loops || tn_has_any_length(node->shape))
    tn_arena_escape(s->arena, TN_INVALID, node->site,
                    "this %s needs a kernel of its own, so it can neither depend on a loop's "
                    "variables nor have the length TN_ANY; tensors of up to %d numbers or %d bools have no such limit",
                    tn_ops[node->op].name, TN_UNROLLED_NUMBERS, TN_UNROLLED_BOOLS);
  while (s->next_port >= 0 && s->taken[s->next_port]) s->next_port--;
  if (s->next_port < 0)
    tn_arena_escape(s->arena, TN_INVALID, node->site, "a graph has at most %d ports and temporaries together",
                    TN_MAX_PORTS);
  delivery to = {.value = id, .port = s->next_port--, .layout = temporary_layout(s, id), .site = node->site};
  s->schedule->temporaries[s->schedule->temporary_count++] = (tn_temporary){to.port, bytes_in(to.layout, node)};
  s->traits[id].temporary = s->schedule->temporary_count;
  add_kernel(s, &to, 1, comes_wide(s, id));
}

/* Renumbers a graph that was built in scratch, and frees it even if that fails. */
static tn_graph *adopt(tn_arena *arena, tn_graph *built) {
  tn_error error;
  if (tn_graph_status(built, &error)) {
    tn_graph_free(built);
    tn_arena_escape(arena, error.status, (tn_site){0}, "%s", error.message);
  }
  tn_graph whole = *built;
  tn_arena_absorb(arena, &built->arena);
  tn_graph_free(built);
  return tn_renumber(arena, &whole);
}

static void add_kernel(scheduler *s, const delivery *deliveries, int count, bool wide) {
  const tn_graph *graph = s->graph;
  bool *seen = TN_NEW(s->arena, bool, graph->count), *cut = TN_NEW(s->arena, bool, graph->count);
  int *map = TN_NEW(s->arena, int, graph->count), roots[2 * TN_MAX_PORTS] = {0}, root_count = 0;
  for (int i = 0; i < count; i++) {
    find_cuts(s, roots[root_count++] = deliveries[i].value, wide, seen, cut);
    if (deliveries[i].partner) find_cuts(s, roots[root_count++] = deliveries[i].partner, wide, seen, cut);
  }
  for (int id = 1; id < graph->count; id++)
    if (cut[id] && !s->traits[id].temporary) store_in_temporary(s, id);

  tn_graph *built = tn_graph_create();
  for (int id = 1; id < graph->count; id++) {
    const tn_node *node = &graph->nodes[id];
    if (!cut[id]) continue;
    int port = s->schedule->temporaries[s->traits[id].temporary - 1].port;
    map[id] = tn_input_at(node->site, built, port, temporary_layout(s, id), node->type, node->shape).node;
  }
  if (built) tn_copy_nodes(built, graph, roots, root_count, map);
  for (const delivery *to = deliveries; to < deliveries + count; to++) {
    tn_value value = tn_handle(built, map[to->value]);
    tn_value partner = tn_handle(built, map[to->partner]);
    if (!to->partner) tn_output_at(to->site, to->port, to->layout, value);
    else if (to->layout == TN_TILES) tn_update_at(to->site, partner, value);
    else tn_output_levels_at(to->site, to->port, value, partner);
  }
  tn_kernel *kernel = &s->schedule->kernels[s->schedule->kernel_count++];
  kernel->graph = adopt(s->arena, built);
  kernel->wide = wide;
  kernel->key = tn_digest_add(tn_graph_digest(kernel->graph), &wide, sizeof wide);
}

tn_graph *tn_canonical(tn_arena *arena, const tn_graph *graph) {
  int outputs[TN_MAX_PORTS], count = tn_list_outputs(graph, outputs), *map = TN_NEW(arena, int, graph->count);
  tn_graph *built = tn_graph_create();
  if (built) tn_copy_nodes(built, graph, outputs, count, map);
  return adopt(arena, built);
}

/* Wide outputs come first, since the one item kernel that writes the rest may update inputs that they read. Bools are
 * written by the item kernel where they fit, because it knows every tn_format. */
tn_schedule *tn_make_schedule(tn_arena *arena, const tn_graph *graph) {
  scheduler s = {arena, graph, TN_NEW(arena, traits, graph->count), TN_NEW(arena, tn_schedule, 1), TN_MAX_PORTS - 1};
  for (int id = 1; id < graph->count; id++) classify(&s, id);
  int outputs[TN_MAX_PORTS], count = tn_list_outputs(graph, outputs), rest_count = 0;
  delivery rest[TN_MAX_PORTS];
  for (int i = 0; i < count; i++) {
    const tn_node *output = &graph->nodes[outputs[i]];
    delivery to = {output->operands[0], output->operand_count == 2 ? output->operands[1] : 0, tn_port_of(output),
                   tn_layout_of(output), output->site};
    if (to.layout == TN_ROWS && !to.partner && comes_wide(&s, to.value) &&
        (output->type != TN_BOOL || tn_is_large(output)))
      add_kernel(&s, &to, 1, true);
    else rest[rest_count++] = to;
  }
  if (rest_count) add_kernel(&s, rest, rest_count, false);
  return s.schedule;
}
