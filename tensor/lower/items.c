/* Lowers an item kernel, scope by scope, handing each node to the file that knows its kind. */
#include "tensor/lower/items.h"

enum { LONGEST_NARROWED = 1 << 14 };

static void check_size(tn_lowering *l, const tn_node *node) {
  if (tn_is_large(node))
    tn_arena_escape(l->code->arena, TN_INVALID, node->site,
                    "%s is too large to use this way; the limits are %d numbers and %d bools",
                    tn_label_of(node->type, node->shape).text, TN_UNROLLED_NUMBERS, TN_UNROLLED_BOOLS);
}

const tn_cell *tn_cells_of(tn_lowering *l, int id) {
  const tn_node *node = tn_node_at(l, id);
  if (l->values[id].cells) return l->values[id].cells;
  check_size(l, node);
  int count = tn_count(node);
  tn_cell *cells = NEW(tn_cell, count);
  for (int cell = 0; cell < count; cell++) {
    tn_lane value = node->op == TN_OP_CONSTANT ? tn_lower_constant(l->code, node->type, tn_constant_cell(node, cell))
                                               : tn_array_load(l, l->values[id].array, WORD((uint64_t)cell), 0);
    cells[cell] = (tn_cell){value, TN_WHOLE};
  }
  if (node->op == TN_OP_CONSTANT) l->values[id].cells = cells;
  return cells;
}

tn_lane tn_scalar_of(tn_lowering *l, int id) { return tn_cell_value(l, tn_cells_of(l, id)[0]); }

static void rearrange(tn_lowering *l, const tn_node *node, tn_cell *cells) {
  const tn_cell *sources[2] = {}, zero = {tn_lower_constant(l->code, node->type, 0), TN_WHOLE};
  for (int i = 0; i < node->operand_count; i++) sources[i] = tn_cells_of(l, node->operands[i]);
  for (int cell = 0, count = tn_count(node), which; cell < count; cell++) {
    int64_t source = tn_source_cell(l->graph, node, cell, &which);
    cells[cell] = source < 0 ? zero : sources[which][source];
  }
}

static void repack(tn_lowering *l, const tn_node *node, tn_cell *cells) {
  const tn_cell *source = tn_cells_of(l, node->operands[0]);
  int here = tn_count(node), there = tn_count(tn_operand(l->graph, node, 0));
  if (node->op == TN_OP_PACK)
    for (int word = 0, bits = there / here; word < here; word++)
      cells[word] = (tn_cell){tn_gather_word(l, source + word * bits, bits), TN_WHOLE};
  else
    for (int word = 0, bits = here / there; word < there; word++)
      tn_spread_word(l, source[word].value, cells + word * bits, bits);
}

static const tn_cell *unroll(tn_lowering *l, const tn_node *node) {
  check_size(l, node);
  tn_cell *cells = NEW(tn_cell, tn_count(node));
  switch (node->op) {
  case TN_OP_BOUND: *cells = (tn_cell){tn_lower_uniform(l->code, node), TN_WHOLE}; break;
  case TN_OP_ITEM: {
    tn_lane first = tn_code_given(l->code, TN_LANE_FIRST, 0);
    *cells = (tn_cell){OP(ADD, first, tn_code_given(l->code, TN_LANE_INDEX, 0)), TN_WHOLE};
    break;
  }
  case TN_OP_VIEW:
  case TN_OP_RESHAPE:
  case TN_OP_CONCAT: rearrange(l, node, cells); break;
  case TN_OP_PACK:
  case TN_OP_UNPACK: repack(l, node, cells); break;
  case TN_OP_REDUCE: tn_lower_reduce(l, node, cells); break;
  case TN_OP_NTH: tn_lower_nth(l, node, cells); break;
  case TN_OP_FIRST: tn_lower_first(l, node, cells); break;
  case TN_OP_TAKE: tn_lower_take(l, node, cells); break;
  case TN_OP_PUT: tn_lower_put(l, node, cells); break;
  case TN_OP_ONE_HOT: tn_lower_one_hot(l, node, cells); break;
  default: tn_lower_cells(l, node, cells);
  }
  return cells;
}

static void lower_node(tn_lowering *l, int id) {
  const tn_node *node = tn_node_at(l, id);
  switch (node->op) {
  case TN_OP_CONSTANT:
  case TN_OP_HEAD:
  case TN_OP_CARRIED: break;
  case TN_OP_INPUT: l->values[id] = tn_lower_input(l, node); break;
  case TN_OP_OUTPUT: tn_lower_output(l, id); break;
  case TN_OP_LOOP: tn_lower_loop(l, id); break;
  case TN_OP_BRANCH: tn_lower_branch(l, id); break;
  case TN_OP_RESULT: l->values[id] = l->values[node->operands[0]].results[node->data[0]]; break;
  default:
    if (node->op == TN_OP_PUT && tn_is_array(node)) l->values[id].array = tn_array_put(l, id);
    else l->values[id].cells = unroll(l, node);
  }
}

void tn_lower_scope(tn_lowering *l, int scope, int after, int through) {
  for (int id = l->places[scope].first; id && id <= through; id = l->places[id].next)
    if (id > after) lower_node(l, id);
}

static tn_code *lower(tn_arena *arena, const tn_graph *graph, const tn_machine *machine, int lane_bits) {
  tn_code *code = tn_code_create(arena, machine, lane_bits);
  code->lane_bits = 64;
  tn_lowering lowering = {code, graph, machine, tn_place_nodes(arena, graph), TN_NEW(arena, tn_lowered, graph->count),
                          0,    0,     0},
              *l = &lowering;
  code->items = code->lanes;
  tn_lane first = tn_code_given(code, TN_LANE_FIRST, 0), end = tn_code_given(code, TN_LANE_END, 0);
  tn_lane left = OP(SUB, tn_lower_binary(code, TN_OP_MAX, TN_U64, end, first), first);
  left = BY(AND, tn_lower_binary(code, TN_OP_MIN, TN_U64, left, WORD(TN_ITEM_ALIGNMENT)), 2 * TN_ITEM_ALIGNMENT - 1);
  l->valid = l->active = OP(LT, tn_code_given(code, TN_LANE_INDEX, 0), left);
  tn_lower_scope(l, 0, 0, graph->count);
  tn_lower_updates(l);
  tn_code_finish(code, machine);
  return code;
}

/* In a loop, twice the lanes wait longer for each other, so narrow ones must save a fair share of the work. */
tn_code *tn_lower_items(tn_arena *arena, const tn_graph *graph, const tn_machine *machine) {
  tn_code *code = lower(arena, graph, machine, 64);
  tn_code *narrow = code->vectors && code->count < LONGEST_NARROWED
                        ? tn_code_narrow(lower(arena, graph, machine, 32), machine)
                        : NULL;
  double most = tn_graph_has_loops(graph) ? 1.5 : 1.85;
  return narrow && tn_code_work(narrow) <= most * tn_code_work(code) ? narrow : code;
}
