/* Decides where each node of an item kernel is computed: in the innermost scope that holds all its uses, so that rare
 * work is skipped and unwanted outputs cost nothing, and then outside every loop whose variables it does not need. */
#include "tensor/lower/items.h"

typedef struct placer {
  const tn_graph *graph;
  tn_place *places;
  int clock;
} placer;

/* Updates are all stored together, at the very end. */
static bool is_used_inside(const tn_node *user, int which) {
  if (user->op == TN_OP_BRANCH) return which > tn_variables(user);
  return user->op == TN_OP_LOOP || (user->op == TN_OP_OUTPUT && !tn_is_update(user));
}

static int scope_of_use(const placer *p, int user, int which) {
  const tn_node *node = &p->graph->nodes[user];
  if (node->op == TN_OP_CARRIED && which == 1) return p->places[p->places[user].scope].scope;
  return is_used_inside(node, which) ? user : p->places[user].scope;
}

static int common_scope(const placer *p, int a, int b) {
  while (a != b) {
    if (p->places[a].depth >= p->places[b].depth) a = p->places[a].scope;
    else b = p->places[b].scope;
  }
  return a;
}

/* Users come later than their operands, so going backward each node's uses are all known when it is reached. */
static void choose_scopes(placer *p) {
  const tn_node *nodes = p->graph->nodes;
  for (int id = 1; id < p->graph->count; id++) p->places[id].scope = nodes[id].op == TN_OP_OUTPUT ? 0 : -1;
  for (int id = p->graph->count - 1; id > 0; id--) {
    const tn_node *node = &nodes[id];
    tn_place *place = &p->places[id];
    while (nodes[place->scope].op == TN_OP_LOOP && tn_head_of(&nodes[place->scope]) != node->head)
      place->scope = p->places[place->scope].scope;
    place->depth = p->places[place->scope].depth + 1;
    place->next = p->places[place->scope].first;
    p->places[place->scope].first = id;
    if (node->op == TN_OP_RESULT) p->places[node->operands[0]].results |= 1ULL << node->data[0];
    for (int i = 0; i < node->operand_count; i++) {
      int *scope = &p->places[node->operands[i]].scope, use = scope_of_use(p, id, i);
      *scope = *scope < 0 ? use : common_scope(p, *scope, use);
    }
  }
}

static void assign_times(placer *p, int id) {
  p->places[id].begin = ++p->clock;
  for (int inner = p->places[id].first; inner; inner = p->places[inner].next) assign_times(p, inner);
  p->places[id].end = ++p->clock;
}

/* A use inside a loop that the value is outside of lasts until that loop is over. */
static void note_use(placer *p, int id, int scope, int time) {
  for (; scope != p->places[id].scope; scope = p->places[scope].scope)
    if (p->graph->nodes[scope].op == TN_OP_LOOP) time = p->places[scope].end;
  if (time > p->places[id].last_use) p->places[id].last_use = time;
}

static void find_last_uses(placer *p, int id) {
  const tn_node *node = &p->graph->nodes[id];
  const tn_place *place = &p->places[id];
  for (int i = 0; i < node->operand_count - tn_is_update(node); i++) {
    int time = is_used_inside(node, i) ? place->end : place->begin;
    if (tn_is_update(node)) time = p->places[0].end;
    if (node->op == TN_OP_CARRIED) time = p->places[place->scope].begin;
    /* A variable must still be whole when the condition has been tested, in case the loop ends there. */
    if (node->op == TN_OP_LOOP && i > 0 && i <= tn_variables(node)) time = p->places[node->operands[0]].end;
    note_use(p, node->operands[i], scope_of_use(p, id, i), time);
  }
}

/* Variables are taken to be uniform until an assignment shows otherwise. One that is uniform in a loop can still leave
 * it varying, if items stop at different times. */
static bool spread_varying(placer *p) {
  bool again = false;
  for (int id = 1; id < p->graph->count; id++) {
    const tn_node *node = &p->graph->nodes[id];
    tn_place *places = p->places;
    places[id].varying |=
        tn_differs_by_item(node) || (tn_is_array(node) && node->op != TN_OP_CONSTANT && node->op != TN_OP_INPUT);
    if (node->op == TN_OP_RESULT) {
      const tn_node *block = tn_operand(p->graph, node, 0);
      int variable = (int)node->data[0];
      places[id].varying |= places[block->operands[0]].varying || places[tn_entry(block, variable)].varying ||
                            places[tn_exit(block, variable)].varying;
    } else {
      for (int i = 0; i < node->operand_count; i++) places[id].varying |= places[node->operands[i]].varying;
    }
    for (int i = 0; node->op == TN_OP_LOOP && i < tn_variables(node); i++)
      if (places[tn_exit(node, i)].varying && !places[tn_entry(node, i)].varying)
        again = places[tn_entry(node, i)].varying = true;
  }
  return again;
}

tn_place *tn_place_nodes(tn_arena *arena, const tn_graph *graph) {
  placer p = {graph, TN_NEW(arena, tn_place, graph->count), 0};
  choose_scopes(&p);
  assign_times(&p, 0);
  for (int id = 1; id < graph->count; id++) find_last_uses(&p, id);
  while (spread_varying(&p)) continue;
  return p.places;
}
