/* Lowers a wide kernel, which has one output. Its lanes run along the output's last axis, and each cell is pulled from
 * the inputs through everything before it, so no intermediate tensor is stored.
 *
 * A block of points, several items by several vectors, is pulled at once. They share the loop of each reduction, and
 * the loads that they have in common are merged, which is what makes a matrix product run from registers. */
#include "tensor/lower/lower.h"

enum { MAX_POINTS = 16, BLOCK_VECTORS = 4 };

/* One cell of a node in each lane. Loads are made only where both masks hold. */
typedef struct point {
  tn_lane item, at[TN_MAX_RANK];
  tn_lane inside; /* uniform */
  tn_lane lanes;  /* varying, or constant */
} point;

typedef struct block {
  int count;
  point points[MAX_POINTS];
} block;

typedef struct values {
  tn_lane at[MAX_POINTS];
} values;

/* The last pull of a node, so that an expression used twice at the same points is not walked twice. */
typedef struct memo {
  const block *block;
  values values;
} memo;

typedef struct puller {
  tn_code *code;
  const tn_graph *graph;
  memo *memos;
} puller;

#define OP(name, a, b) tn_code_op(w->code, TN_LANE_##name, a, b)
#define BY(name, a, constant) tn_code_by(w->code, TN_LANE_##name, a, constant)
#define WORD(constant) tn_code_word(w->code, constant)
#define EACH_POINT(i, b) for (int i = 0; i < (b)->count; i++)

static values pull(puller *w, int id, const block *b);

static block *copy_of(puller *w, const block *b) {
  block *copy = TN_NEW(w->code->arena, block, 1);
  *copy = *b;
  return copy;
}

static void require(puller *w, point *p, tn_lane condition) {
  tn_lane *mask = w->code->at[condition].varying ? &p->lanes : &p->inside;
  *mask = OP(AND, *mask, condition);
}

static tn_lane flatten(puller *w, tn_shape shape, const tn_lane *at) {
  tn_lane index = WORD(0);
  for (int axis = 0; axis < shape.rank; axis++) index = OP(ADD, BY(MUL, index, (uint64_t)shape.extent[axis]), at[axis]);
  return index;
}

static void unflatten(puller *w, tn_shape shape, tn_lane index, tn_lane *at) {
  for (int axis = shape.rank - 1; axis > 0; axis--) {
    tn_lane extent = WORD((uint64_t)shape.extent[axis]);
    at[axis] = tn_lower_binary(w->code, TN_OP_MOD, TN_U32, index, extent);
    index = tn_lower_binary(w->code, TN_OP_DIV, TN_U32, index, extent);
  }
  at[0] = index;
}

static tn_address address_of(puller *w, const tn_node *node, const point *p, tn_lane index) {
  tn_address address = {.size = tn_type_bytes(node->type), .index = index, .mask = p->inside};
  if (w->code->at[index].varying) address.mask = OP(AND, address.mask, p->lanes);
  address.memory = node->op == TN_OP_CONSTANT ? tn_lower_table(w->code, node) : tn_code_port(w->code, tn_port_of(node));
  if (node->op == TN_OP_OUTPUT || tn_differs_by_item(node)) address.offset = BY(MUL, p->item, tn_item_bytes(node));
  if (tn_differs_by_item(node))
    address.mask = OP(AND, address.mask, tn_code_given(w->code, TN_LANE_BOUND, tn_port_of(node)));
  return address;
}

static tn_lane pull_leaf(puller *w, const tn_node *node, const point *p) {
  if (node->op == TN_OP_ITEM) return p->item;
  if (tn_is_splat(node)) return tn_lower_constant(w->code, node->type, node->data[0]);
  if (node->op == TN_OP_BOUND || (node->op == TN_OP_INPUT && tn_layout_of(node) == TN_UNIFORM))
    return tn_lower_uniform(w->code, node);
  tn_lane index = flatten(w, node->shape, p->at);
  if (node->op == TN_OP_CONSTANT || tn_layout_of(node) != TN_PACKED)
    return tn_lower_loaded(w->code, node->type, tn_code_load(w->code, address_of(w, node, p, index)));
  tn_lane byte = tn_code_load(w->code, address_of(w, node, p, BY(SHR_BY, index, 3)));
  return BY(NE, BY(AND, OP(SHR, byte, BY(AND, index, 7)), 1), 0);
}

static values pull_cellwise(puller *w, const tn_node *node, const block *b) {
  values operands[3], result;
  for (int which = 0; which < node->operand_count; which++) operands[which] = pull(w, node->operands[which], b);
  EACH_POINT (i, b) {
    tn_lane cells[3] = {0};
    for (int which = 0; which < node->operand_count; which++) cells[which] = operands[which].at[i];
    result.at[i] = tn_lower_cellwise(w->code, w->graph, node, cells);
  }
  return result;
}

/* Pulls an operand where `shown` holds; elsewhere the result is `otherwise`. */
static values pull_where(puller *w, int id, block *from, const values *shown, const values *otherwise) {
  EACH_POINT (i, from) require(w, &from->points[i], shown->at[i]);
  values result = pull(w, id, from);
  tn_lane zero = tn_lower_constant(w->code, w->graph->nodes[id].type, 0);
  EACH_POINT (i, from)
    result.at[i] = tn_code_select(w->code, shown->at[i], result.at[i], otherwise ? otherwise->at[i] : zero);
  return result;
}

static values pull_view(puller *w, const tn_node *node, const block *b) {
  tn_shape source = tn_operand(w->graph, node, 0)->shape;
  block *from = copy_of(w, b);
  values shown;
  EACH_POINT (i, b) {
    shown.at[i] = tn_code_truth(w->code, true);
    for (int axis = 0; axis < source.rank; axis++) {
      tn_view_axis along = tn_view_axes(node)[axis];
      int64_t last = along.start + (along.from < 0 ? 0 : along.step * (node->shape.extent[along.from] - 1));
      tn_lane at = along.from < 0 ? WORD(0) : BY(MUL, b->points[i].at[along.from], (uint64_t)along.step);
      from->points[i].at[axis] = at = BY(ADD, at, (uint64_t)along.start);
      if (along.start < 0 || last < 0 || along.start >= source.extent[axis] || last >= source.extent[axis])
        shown.at[i] = OP(AND, shown.at[i], BY(LT, at, (uint64_t)source.extent[axis]));
    }
  }
  return pull_where(w, node->operands[0], from, &shown, NULL);
}

static values pull_reshape(puller *w, const tn_node *node, const block *b) {
  block *from = copy_of(w, b);
  EACH_POINT (i, b)
    unflatten(w, tn_operand(w->graph, node, 0)->shape, flatten(w, node->shape, b->points[i].at), from->points[i].at);
  return pull(w, node->operands[0], from);
}

static values pull_concat(puller *w, const tn_node *node, const block *b) {
  int axis = (int)node->data[0];
  uint64_t split = (uint64_t)tn_operand(w->graph, node, 0)->shape.extent[axis];
  block *second = copy_of(w, b);
  values in_first;
  EACH_POINT (i, b) {
    in_first.at[i] = BY(LT, b->points[i].at[axis], split);
    second->points[i].at[axis] = BY(SUB, b->points[i].at[axis], split);
    require(w, &second->points[i], tn_code_not(w->code, in_first.at[i]));
  }
  values rest = pull(w, node->operands[1], second);
  return pull_where(w, node->operands[0], copy_of(w, b), &in_first, &rest);
}

static values pull_take(puller *w, const tn_node *node, const block *b) {
  const tn_node *source = tn_operand(w->graph, node, 0);
  int index_rank = tn_operand(w->graph, node, 1)->shape.rank;
  values rows = pull(w, node->operands[1], copy_of(w, b)), shown;
  block *from = copy_of(w, b);
  EACH_POINT (i, b) {
    from->points[i].at[0] = rows.at[i];
    for (int axis = 1; axis < source->shape.rank; axis++)
      from->points[i].at[axis] = b->points[i].at[index_rank + axis - 1];
    shown.at[i] = OP(LT, rows.at[i], tn_lower_length(w->code, w->graph, source));
  }
  return pull_where(w, node->operands[0], from, &shown, NULL);
}

static values pull_entry(puller *w, const tn_node *reduce, const block *b, tn_lane entry) {
  const tn_node *source = tn_operand(w->graph, reduce, 0);
  int axis = (int)reduce->data[1];
  block *from = copy_of(w, b);
  EACH_POINT (i, b) {
    for (int later = axis + 1; later < source->shape.rank; later++)
      from->points[i].at[later] = b->points[i].at[later - 1];
    from->points[i].at[axis] = entry;
  }
  values entries = pull(w, reduce->operands[0], from);
  EACH_POINT (i, b) entries.at[i] = tn_lower_cast(w->code, entries.at[i], source->type, reduce->type);
  return entries;
}

/* The value that leaves any other as it is. For a float sum, that is negative zero. */
static uint64_t identity_of(tn_op op, tn_type type) {
  uint64_t largest = tn_type_mask(type) >> tn_is_signed(type);
  if (type == TN_F32) return op == TN_OP_ADD ? 0x80000000 : op == TN_OP_MIN ? 0x7f800000 : 0xff800000;
  return op == TN_OP_MIN ? largest : op == TN_OP_MAX ? tn_type_mask(type) ^ largest : 0;
}

static values pull_reduce(puller *w, const tn_node *node, const block *b) {
  tn_op op = (tn_op)node->data[0];
  tn_lane identity = tn_lower_constant(w->code, node->type, identity_of(op, node->type)), zero = WORD(0);
  values totals;
  EACH_POINT (i, b) {
    bool varying = false;
    for (int axis = 0; axis < node->shape.rank; axis++) varying |= w->code->at[b->points[i].at[axis]].varying;
    totals.at[i] = tn_code_variable(w->code, identity, varying, tn_type_mask(node->type));
  }
  uint64_t length = (uint64_t)tn_operand(w->graph, node, 0)->shape.extent[node->data[1]];
  values entries = pull_entry(w, node, b, tn_code_for(w->code, zero, WORD(length), 1));
  EACH_POINT (i, b)
    tn_code_assign(w->code, totals.at[i],
                   tn_lower_binary(w->code, op, node->type, tn_code_read(w->code, totals.at[i]), entries.at[i]));
  tn_code_close(w->code);
  EACH_POINT (i, b) totals.at[i] = tn_code_read(w->code, totals.at[i]);
  return totals;
}

/* Points for `count` vectors of cells from `first` on, of which `remaining` exist. */
static void spread_lanes(puller *w, block *b, point base, int axis, int count, tn_lane first, tn_lane remaining) {
  tn_lane index = tn_code_given(w->code, TN_LANE_INDEX, 0);
  for (uint64_t vector = 0; vector < (uint64_t)count; vector++) {
    point *p = &b->points[b->count++];
    tn_lane place = BY(ADD, index, vector * (uint64_t)w->code->lanes);
    *p = base;
    p->at[axis] = OP(ADD, place, first);
    if (remaining) require(w, p, OP(LT_SMALL, place, remaining));
  }
}

/* The partial sums of the interpreter, in as many vectors as they take here. */
static tn_lane sum_row(puller *w, const tn_node *node, point base, tn_lane begin, tn_lane end) {
  tn_lane zero = WORD(0), length = tn_lower_length(w->code, w->graph, tn_operand(w->graph, node, 0));
  begin = tn_lower_binary(w->code, TN_OP_MAX, TN_I64, begin, zero);
  end = tn_lower_binary(w->code, TN_OP_MIN, TN_I64, tn_lower_binary(w->code, TN_OP_MAX, TN_I64, end, zero), length);
  int vectors = TN_RAGGED_PARTS / w->code->lanes;
  values sums;
  for (int i = 0; i < vectors; i++) sums.at[i] = tn_code_variable(w->code, zero, true, UINT32_MAX);
  tn_lane first = tn_code_for(w->code, begin, end, TN_RAGGED_PARTS);
  block *b = TN_NEW(w->code->arena, block, 1);
  spread_lanes(w, b, base, 0, vectors, first, OP(SUB, end, first));
  values terms = pull(w, node->operands[0], b);
  EACH_POINT (i, b) {
    tn_lane term = tn_code_select(w->code, b->points[i].lanes, terms.at[i], zero);
    tn_code_assign(w->code, sums.at[i], OP(FADD, tn_code_read(w->code, sums.at[i]), term));
  }
  tn_code_close(w->code);
  for (int i = 0; i < vectors; i++) sums.at[i] = tn_code_read(w->code, sums.at[i]);
  for (int half = vectors / 2; half; half /= 2)
    for (int i = 0; i < half; i++) sums.at[i] = OP(FADD, sums.at[i], sums.at[i + half]);
  return tn_code_add(w->code, (tn_instruction){TN_LANE_FOLD, {sums.at[0]}, .maybe = UINT32_MAX});
}

static values pull_ragged_sum(puller *w, const tn_node *node, const block *b) {
  values begins = pull(w, node->operands[1], b), ends = pull(w, node->operands[2], b), sums;
  EACH_POINT (i, b) {
    point row = b->points[i];
    row.lanes = tn_code_truth(w->code, true);
    sums.at[i] = sum_row(w, node, row, begins.at[i], ends.at[i]);
  }
  return sums;
}

static values pull(puller *w, int id, const block *b) {
  const tn_node *node = &w->graph->nodes[id];
  values result;
  if (w->memos[id].block == b) return w->memos[id].values;
  switch (node->op) {
  case TN_OP_VIEW: result = pull_view(w, node, b); break;
  case TN_OP_RESHAPE: result = pull_reshape(w, node, b); break;
  case TN_OP_CONCAT: result = pull_concat(w, node, b); break;
  case TN_OP_TAKE: result = pull_take(w, node, b); break;
  case TN_OP_REDUCE: result = pull_reduce(w, node, b); break;
  case TN_OP_RAGGED_SUM: result = pull_ragged_sum(w, node, b); break;
  default:
    if (node->operand_count) result = pull_cellwise(w, node, b);
    else
      EACH_POINT (i, b) result.at[i] = pull_leaf(w, node, &b->points[i]);
  }
  w->memos[id] = (memo){b, result};
  return result;
}

/* Computes and stores `vectors` vectors from column `first` of a row, for each item of the pass. Past the end of the
 * batch, the last item is simply done again. */
static void write_block(puller *w, const tn_node *output, point base, int vectors, tn_lane first, tn_lane remaining) {
  block *b = TN_NEW(w->code->arena, block, 1);
  tn_lane last = BY(SUB, tn_code_given(w->code, TN_LANE_END, 0), 1);
  for (int row = 0; row < w->code->items; row++) {
    base.item = tn_lower_binary(w->code, TN_OP_MIN, TN_U64,
                                BY(ADD, tn_code_given(w->code, TN_LANE_FIRST, 0), (uint64_t)row), last);
    if (vectors) spread_lanes(w, b, base, output->shape.rank - 1, vectors, first, remaining);
    else b->points[b->count++] = base;
  }
  values cells = pull(w, output->operands[0], b);
  EACH_POINT (i, b) {
    tn_lane value = tn_lower_stored(w->code, output->type, cells.at[i]);
    tn_code_store(w->code, address_of(w, output, &b->points[i], flatten(w, output->shape, b->points[i].at)), value);
  }
}

static void write_rows(puller *w, const tn_node *output, point base) {
  tn_shape outer = output->shape;
  uint64_t width = (uint64_t)outer.extent[--outer.rank], lanes = (uint64_t)w->code->lanes;
  uint64_t step = BLOCK_VECTORS * lanes, whole = width - width % step;
  tn_lane zero = WORD(0);
  unflatten(w, outer, tn_code_for(w->code, zero, WORD((uint64_t)tn_cells(outer)), 1), base.at);
  if (whole) {
    write_block(w, output, base, BLOCK_VECTORS, tn_code_for(w->code, zero, WORD(whole), step), 0);
    tn_code_close(w->code);
  }
  tn_lane remaining = width % lanes ? WORD(width - whole) : 0;
  if (whole < width) write_block(w, output, base, (int)((width - whole + lanes - 1) / lanes), WORD(whole), remaining);
  tn_code_close(w->code);
}

/* Scalars are uniform, and so have 64 bits anyway. */
static int lane_bits_for(const tn_graph *graph, const tn_machine *machine) {
  for (const tn_node *node = graph->nodes + 1; node < graph->nodes + graph->count; node++)
    if (node->shape.rank && tn_type_bits(node->type) == 64) return 64;
  return machine->vector_bytes ? 32 : 64;
}

static bool has_reduce(const tn_graph *graph) {
  for (int id = 1; id < graph->count; id++)
    if (graph->nodes[id].op == TN_OP_REDUCE) return true;
  return false;
}

tn_code *tn_lower_wide(tn_arena *arena, const tn_graph *graph, const tn_machine *machine) {
  puller w = {tn_code_create(arena, machine, lane_bits_for(graph, machine)), graph, TN_NEW(arena, memo, graph->count)};
  const tn_node *output = &graph->nodes[graph->count - 1];
  w.code->wide = true;
  if (!w.code->vectors) w.code->lanes = TN_RAGGED_PARTS;
  /* Half of the registers hold running totals. */
  w.code->items = machine->vector_bytes && has_reduce(graph) ? machine->registers / 2 / BLOCK_VECTORS : 1;
  tn_lane always = tn_code_truth(w.code, true);
  point base = {.inside = always, .lanes = always};
  tn_code_region(w.code, tn_code_given(w.code, TN_LANE_BOUND, tn_port_of(output)));
  if (output->shape.rank) write_rows(&w, output, base);
  else write_block(&w, output, base, 0, 0, 0);
  tn_code_close(w.code);
  tn_code_finish(w.code, machine);
  return w.code;
}
