/* Loops and branches in an item kernel. A block runs while any lane needs it, and each lane keeps the values that its
 * own item would have had. Only what is used after the block is kept in this way; the rest runs on harmlessly. */
#include "tensor/lower/items.h"

/* A variable of a block: an array, or a lane variable for each part. */
typedef struct variable {
  const tn_node *like;
  tn_parts parts;
  tn_lane *held, *current; /* each part's lane variable, and the value that it last gave or took */
} variable;

typedef struct block {
  const tn_node *node;
  int count;
  variable *variables;
  const tn_item_array **arrays;
} block;

static variable declare(tn_lowering *l, int initial, bool varying) {
  const tn_cell *cells = tn_cells_of(l, initial);
  variable v = {tn_node_at(l, initial), tn_parts_of(tn_node_at(l, initial)->type, tn_node_at(l, initial)->shape), NULL};
  v.held = NEW(tn_lane, v.parts.count);
  v.current = NEW(tn_lane, v.parts.count);
  for (int part = 0; part < v.parts.count; part++) {
    uint64_t maybe = v.parts.packed ? tn_low_bits(tn_part_cells(v.parts, part)) : tn_type_mask(v.like->type);
    v.current[part] = tn_get_part(l, v.parts, cells, part);
    v.held[part] = tn_code_variable(l->code, v.current[part], varying, maybe);
  }
  return v;
}

static tn_lowered read_variable(tn_lowering *l, const variable *v, const tn_item_array *array) {
  if (array) return (tn_lowered){.array = array};
  tn_cell *cells = NEW(tn_cell, tn_count(v->like));
  for (int part = 0; part < v->parts.count; part++)
    tn_set_part(l, v->parts, cells, part, v->current[part] = tn_code_read(l->code, v->held[part]));
  return (tn_lowered){.cells = cells};
}

/* Lanes outside `mask` keep what they hold. */
static void assign_variable(tn_lowering *l, const variable *v, int value, tn_lane mask) {
  const tn_cell *cells = tn_cells_of(l, value);
  for (int part = 0; part < v->parts.count; part++) {
    tn_lane next = tn_get_part(l, v->parts, cells, part);
    tn_code_assign(l->code, v->held[part], SELECT(mask, next, v->current[part]));
  }
}

static block start_block(tn_lowering *l, int id) {
  int count = tn_variables(tn_node_at(l, id));
  l->values[id].results = NEW(tn_lowered, count);
  return (block){tn_node_at(l, id), count, NEW(variable, count), NEW(const tn_item_array *, count)};
}

/* Two variables that start from one array cannot both take it over. */
static void claim_array(tn_lowering *l, block *b, int which, int initial, int deadline) {
  for (int earlier = 0; earlier < which; earlier++)
    if (b->arrays[earlier] && b->arrays[earlier] == l->values[initial].array) deadline = 0;
  b->arrays[which] = tn_array_claim(l, initial, deadline);
}

static void assign_arrays(tn_lowering *l, const block *b) {
  tn_arrays_assign(l, b->arrays, b->node->operands + 1 + b->count, b->count, l->active);
}

void tn_lower_branch(tn_lowering *l, int id) {
  block b = start_block(l, id);
  tn_lane outer = l->active, condition = tn_scalar_of(l, b.node->operands[0]);
  bool divergent = l->places[b.node->operands[0]].varying;
  for (int i = 0; i < b.count; i++) {
    int old = tn_entry(b.node, i);
    if (tn_is_array(tn_node_at(l, old))) claim_array(l, &b, i, old, l->places[id].end);
    else b.variables[i] = declare(l, old, divergent || l->places[old].varying || l->places[tn_exit(b.node, i)].varying);
  }
  l->active = OP(AND, outer, condition);
  tn_code_region(l->code, divergent ? tn_code_any(l->code, l->active) : condition);
  if (!divergent) l->active = outer;
  tn_lower_scope(l, id, 0, id);
  for (int i = 0; i < b.count; i++)
    if (!b.arrays[i])
      assign_variable(l, &b.variables[i], tn_exit(b.node, i), divergent ? l->active : tn_code_truth(l->code, true));
  assign_arrays(l, &b);
  tn_code_close(l->code);
  l->active = outer;
  for (int i = 0; i < b.count; i++) l->values[id].results[i] = read_variable(l, &b.variables[i], b.arrays[i]);
}

/* Opens the loop, and lowers it as far as the test of its condition. */
static void enter_loop(tn_lowering *l, int id, const block *b, bool divergent) {
  tn_lane running = tn_code_variable(l->code, l->active, true, 1), zero = WORD(0);
  tn_code_for(l->code, zero, WORD(tn_node_at(l, tn_head_of(b->node))->data[0]), 1);
  for (int i = 0; i < b->count; i++) l->values[tn_entry(b->node, i)] = read_variable(l, &b->variables[i], b->arrays[i]);
  if (divergent) l->active = tn_code_read(l->code, running);
  tn_lower_scope(l, id, 0, b->node->operands[0]);
  tn_lane condition = tn_scalar_of(l, b->node->operands[0]);
  if (divergent) {
    l->active = OP(AND, l->active, condition);
    tn_code_assign(l->code, running, l->active);
    condition = tn_code_any(l->code, l->active);
  }
  tn_code_continue_if(l->code, condition);
}

/* A branch in the body leaves the lanes that have finished as they were, so what only it changes is kept already. */
static bool changes_only_in_branch(const tn_lowering *l, int loop, int which) {
  const tn_node *last = tn_node_at(l, tn_exit(tn_node_at(l, loop), which));
  if (last->op != TN_OP_RESULT || last->operands[0] < tn_node_at(l, loop)->operands[0]) return false;
  const tn_node *branch = tn_operand(l->graph, last, 0);
  return branch->op == TN_OP_BRANCH && l->places[branch->operands[0]].varying &&
         tn_entry(branch, (int)last->data[0]) == tn_entry(tn_node_at(l, loop), which);
}

/* A variable that is uniform stays so inside the loop, where it is cheap and indexes memory directly. If it is wanted
 * afterwards, a varying twin records it for each lane. */
void tn_lower_loop(tn_lowering *l, int id) {
  block b = start_block(l, id);
  variable *twins = NEW(variable, b.count);
  tn_lane outer = l->active, always = tn_code_truth(l->code, true);
  bool divergent = l->places[b.node->operands[0]].varying, stable = b.node->data[0];
  for (int i = 0; i < b.count; i++) {
    int carried = tn_entry(b.node, i), initial = tn_node_at(l, carried)->operands[1];
    if (tn_is_array(tn_node_at(l, carried))) claim_array(l, &b, i, initial, l->places[id].begin);
    else b.variables[i] = declare(l, initial, l->places[carried].varying);
    if (divergent && !l->places[carried].varying) twins[i] = declare(l, initial, true);
  }
  enter_loop(l, id, &b, divergent);
  tn_lower_scope(l, id, b.node->operands[0], id);
  for (int i = 0; i < b.count; i++) {
    bool kept =
        divergent && !stable && l->places[id].results >> i & 1 && !twins[i].held && !changes_only_in_branch(l, id, i);
    if (twins[i].held) {
      read_variable(l, &twins[i], NULL);
      assign_variable(l, &twins[i], tn_exit(b.node, i), l->active);
    }
    if (!b.arrays[i]) assign_variable(l, &b.variables[i], tn_exit(b.node, i), kept ? l->active : always);
  }
  assign_arrays(l, &b);
  tn_code_close(l->code);
  l->active = outer;
  for (int i = 0; i < b.count; i++)
    l->values[id].results[i] = read_variable(l, twins[i].held ? &twins[i] : &b.variables[i], b.arrays[i]);
}
