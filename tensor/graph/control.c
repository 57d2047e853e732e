/* Loops and branches. A block's macro is a C `for` whose condition is asked twice: the first time lets the body be
 * traced, and the second closes the block and replaces its variables by their results.
 *
 * In a loop, each variable is a CARRIED placeholder. A branch needs none: its result is the new value where the
 * condition holds and the old one elsewhere. A block's RESULT nodes follow it directly, in order. */
#include "tensor/graph/build.h"

int tn_open_loop(tn_graph *graph, tn_site site, uint64_t limit) {
  if (graph->depth == TN_MAX_NESTING) tn_reject(graph, site, "loops nest at most %d deep", TN_MAX_NESTING);
  int head = tn_make(graph, (tn_node){TN_OP_HEAD, TN_DATA(limit), .site = site}).node;
  if (head) graph->open[graph->depth++] = head;
  return head;
}

int tn_carry(tn_graph *graph, tn_site site, int head, int initial) {
  const tn_node *like = &graph->nodes[initial];
  return tn_make(graph, (tn_node){TN_OP_CARRIED, like->type, like->shape, TN_OPERANDS(head, initial), .site = site})
      .node;
}

static int result_of(tn_graph *graph, tn_site site, int block, int variable, int entry) {
  const tn_node *like = &graph->nodes[entry];
  return tn_make(graph, (tn_node){TN_OP_RESULT, like->type, like->shape, TN_OPERANDS(block),
                                  TN_DATA((uint64_t)variable), .site = site})
      .node;
}

void tn_close_loop(tn_graph *graph, tn_site site, bool stable, int condition, const int *carried, int *values,
                   int count) {
  if (!tn_is_sound(graph)) return;
  int operands[2 * TN_MAX_CARRIED + 2] = {condition};
  for (int i = 0; i < count; i++) {
    operands[1 + i] = carried[i];
    operands[1 + count + i] = values[i];
  }
  operands[1 + 2 * count] = graph->open[graph->depth - 1];
  int loop = tn_make(graph, (tn_node){TN_OP_LOOP, .operands = operands, .operand_count = 2 * count + 2, TN_DATA(stable),
                                      .site = site})
                 .node;
  graph->depth--;
  for (int i = 0; i < count; i++) {
    int result = result_of(graph, site, loop, i, carried[i]);
    values[i] = values[i] == carried[i] ? graph->nodes[carried[i]].operands[1] : result;
  }
}

void tn_close_branch(tn_graph *graph, tn_site site, int condition, const int *old, int *values, int count) {
  const tn_node *test = &graph->nodes[condition];
  if (tn_is_splat(test)) {
    for (int i = 0; i < count && !test->data[0]; i++) values[i] = old[i];
    return;
  }
  int operands[2 * TN_MAX_CARRIED + 1] = {condition}, changed[TN_MAX_CARRIED], changes = 0;
  for (int i = 0; i < count; i++)
    if (values[i] != old[i]) changed[changes++] = i;
  for (int i = 0; i < changes; i++) {
    operands[1 + i] = old[changed[i]];
    operands[1 + changes + i] = values[changed[i]];
  }
  int branch =
      tn_make(graph, (tn_node){TN_OP_BRANCH, .operands = operands, .operand_count = 2 * changes + 1, .site = site})
          .node;
  for (int i = 0; i < changes; i++) values[changed[i]] = result_of(graph, site, branch, i, old[changed[i]]);
}

/* One place is kept free for the flag that TN_UNTIL_STABLE adds. */
static tn_block begin(tn_site site, tn_value *const *variables, int count) {
  tn_block block = {.site = site};
  tn_value values[TN_MAX_CARRIED];
  if (count >= TN_MAX_CARRIED)
    tn_reject(variables[0]->graph, site, "a block assigns at most %d variables", TN_MAX_CARRIED - 1);
  if (count < 1 || count >= TN_MAX_CARRIED) return block;
  for (int i = 0; i < count; i++) values[i] = *variables[i];
  block.graph = tn_common_graph(site, values, count);
  for (; block.count < count; block.count++) {
    tn_value *variable = variables[block.count];
    if (tn_is_literal(*variable) || tn_has_any_length(tn_shape_of(*variable)))
      tn_reject(block.graph, site, "a block's variables must be tensors of a fixed shape");
    for (int i = 0; i < block.count; i++)
      if (block.variables[i] == variable) tn_reject(block.graph, site, "a variable is listed twice");
    block.variables[block.count] = variable;
    block.entry[block.count] = variable->node;
  }
  return block;
}

static void set_condition(tn_block *block, tn_value condition) {
  tn_site site = block->site;
  block->test = condition;
  if (!tn_is_sound(block->graph) || !TN_GRAPH_OF(tn_handle(block->graph, block->entry[0]), condition)) return;
  if (tn_type_of(condition) != TN_BOOL || tn_shape_of(condition).rank)
    tn_reject(block->graph, site, "a condition must be one bool, not %s; use tn_any or tn_all", TN_LABEL(condition));
}

/* Reads the variables at the end of the body. */
static bool collect(const tn_block *block, int *values) {
  tn_site site = block->site;
  for (int i = 0; i < block->count && tn_is_sound(block->graph); i++) {
    tn_value before = tn_handle(block->graph, block->entry[i]), after = *block->variables[i];
    if (!TN_GRAPH_OF(before, after)) return false;
    if (tn_is_literal(after) || tn_type_of(before) != tn_type_of(after) ||
        !tn_same_shape(tn_shape_of(before), tn_shape_of(after)))
      tn_reject(block->graph, site, "variable %d enters this block as %s but leaves it as %s", i + 1, TN_LABEL(before),
                TN_LABEL(after));
    values[i] = after.node;
  }
  return tn_is_sound(block->graph);
}

static void assign(const tn_block *block, const int *values) {
  for (int i = 0; i < block->count; i++) *block->variables[i] = tn_handle(block->graph, values[i]);
}

tn_block tn_branch_at(tn_site site, tn_value condition, tn_value *const *variables, int count) {
  tn_block block = begin(site, variables, count);
  set_condition(&block, condition);
  return block;
}

bool tn_branch_step(tn_block *block) {
  int values[TN_MAX_CARRIED];
  if (!block->traced) return block->traced = true;
  if (!collect(block, values)) return false;
  tn_close_branch(block->graph, block->site, block->test.node, block->entry, values, block->count);
  assign(block, values);
  return false;
}

tn_block tn_loop_at(tn_site site, int64_t limit, tn_value *const *variables, int count) {
  tn_block block = begin(site, variables, count);
  if (limit < 0) tn_reject(block.graph, site, "a loop's limit cannot be %lld", (long long)limit);
  if (!tn_is_sound(block.graph)) return block;
  block.head = tn_open_loop(block.graph, site, (uint64_t)limit);
  for (int i = 0; i < count; i++) block.entry[i] = tn_carry(block.graph, site, block.head, block.entry[i]);
  assign(&block, block.entry);
  return block;
}

static bool is_innermost(const tn_block *block) {
  tn_graph *graph = block->graph;
  if (graph->open[graph->depth - 1] == block->head) return true;
  tn_reject(graph, graph->nodes[graph->open[graph->depth - 1]].site, "this loop was left by break, goto or return");
  return false;
}

bool tn_loop_step(tn_block *block, tn_value condition) {
  int values[TN_MAX_CARRIED];
  if (!block->traced) {
    set_condition(block, condition);
    return block->traced = true;
  }
  if (!collect(block, values) || !is_innermost(block)) return false;
  tn_close_loop(block->graph, block->site, false, condition.node, block->entry, values, block->count);
  assign(block, values);
  return false;
}

/* Floats are compared as bits, so that a NaN is stable too. */
static tn_value differs(tn_site site, tn_value a, tn_value b) {
  if (tn_type_of(a) == TN_F32) return differs(site, tn_bitcast(a, TN_U32), tn_bitcast(b, TN_U32));
  return tn_any(tn_ne(a, b));
}

/* An ordinary loop on one more variable, "the last pass changed something". Marking it stable tells the compiler that
 * further passes cannot harm a finished item. */
bool tn_until_stable(tn_block *block) {
  tn_site site = block->site;
  tn_graph *graph = block->graph;
  int values[TN_MAX_CARRIED], count = block->count;
  if (!block->traced) return block->traced = true;
  if (!collect(block, values) || !is_innermost(block)) return false;
  tn_value changed = tn_number(graph, TN_BOOL, false);
  for (int i = 0; i < count; i++)
    changed = tn_or(changed, differs(site, tn_handle(graph, block->entry[i]), *block->variables[i]));
  block->entry[count] = tn_carry(graph, site, block->head, tn_number(graph, TN_BOOL, true).node);
  values[count] = changed.node;
  tn_close_loop(graph, site, true, block->entry[count], block->entry, values, count + 1);
  assign(block, values);
  return false;
}
