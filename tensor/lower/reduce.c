/* Reductions and searches in an item kernel. On bools, a sum is a population count and `any` is a test. */
#include "tensor/lower/items.h"

enum { LOOK_BACK = 256, FEWEST_ADDED = 12 };

/* Some cells of one lane value. Order is no matter to a reduction, so they are used where they lie. */
typedef struct bunch {
  tn_lane source;
  uint64_t bits;
} bunch;

static int make_bunches(const tn_cell *cells, int count, int64_t stride, bunch *bunches) {
  int made = 0;
  for (const tn_cell *cell = cells; count--; cell += count ? stride : 0) {
    uint64_t bit = cell->bit == TN_WHOLE ? 1 : 1ULL << cell->bit;
    int found = made - 1;
    while (found >= 0 && made - found <= LOOK_BACK && bunches[found].source != cell->value) found--;
    if (found < 0 || bunches[found].source != cell->value || bunches[found].bits & bit)
      bunches[found = made++] = (bunch){cell->value, 0};
    bunches[found].bits |= bit;
  }
  return made;
}

/* Words that have no bit in common need no adder. */
static int merge_apart(tn_lowering *l, const tn_lane *words, int all, tn_lane *merged) {
  int count = 0;
  for (int i = 0; i < all; i++) {
    int apart = count > LOOK_BACK ? count - LOOK_BACK : 0;
    while (apart < count && l->code->at[merged[apart]].maybe & l->code->at[words[i]].maybe) apart++;
    merged[apart] = apart < count ? OP(OR, merged[apart], words[i]) : words[i];
    count += apart == count;
  }
  return count;
}

int tn_add_words(tn_lowering *l, tn_lane *words, int count) {
  tn_lane *terms = NEW(tn_lane, count), zero = WORD(0);
  int weights = 0;
  for (count = merge_apart(l, words, count, terms); count; count /= 2) {
    tn_lane sum = terms[0];
    for (int i = 1; i < count; i += 2) {
      tn_lane a = terms[i], b = i + 1 < count ? terms[i + 1] : zero, either = OP(XOR, a, b), both = OP(AND, a, b);
      terms[i / 2] = OP(OR, both, OP(AND, either, sum));
      sum = OP(XOR, sum, either);
    }
    words[weights++] = sum;
  }
  return weights;
}

static tn_lane bits_of(tn_lowering *l, const bunch *b) {
  return l->code->at[b->source].is_mask ? tn_lower_cast(l->code, b->source, TN_BOOL, TN_I32)
                                        : BY(AND, b->source, b->bits);
}

/* An adder is cheaper than a population count, so many words are first added down to a few. */
static tn_lane count_bools(tn_lowering *l, const bunch *bunches, int all) {
  tn_lane *words = NEW(tn_lane, all), total = WORD(0);
  int count = 0;
  for (const bunch *b = bunches; b < bunches + all; b++) {
    tn_lane bits = bits_of(l, b);
    if (l->code->at[bits].maybe > 1) words[count++] = bits;
    else total = OP(ADD, total, bits);
  }
  bool weighted = count >= FEWEST_ADDED;
  if (weighted) count = tn_add_words(l, words, count);
  for (int i = 0; i < count; i++)
    total = OP(ADD, total, BY(SHL_BY, OP(COUNT, words[i], 0), weighted ? (uint64_t)i : 0));
  return BY(AND, total, UINT32_MAX);
}

static tn_lane reduce_bools(tn_lowering *l, tn_op op, const bunch *bunches, int count) {
  if (op == TN_OP_ADD) return count_bools(l, bunches, count);
  tn_lane words = WORD(0), masks = tn_code_truth(l->code, op == TN_OP_MIN);
  for (const bunch *b = bunches; b < bunches + count; b++) {
    if (l->code->at[b->source].is_mask) masks = tn_lower_binary(l->code, op, TN_BOOL, masks, b->source);
    else words = OP(OR, words, op == TN_OP_MIN ? BY(XOR, bits_of(l, b), b->bits) : bits_of(l, b));
  }
  return tn_lower_binary(l->code, op, TN_BOOL, masks, op == TN_OP_MIN ? BY(EQ, words, 0) : BY(NE, words, 0));
}

/* Floats are combined just as the interpreter does it, apart from steps that cannot change them. */
static void reduce_floats(tn_lowering *l, const tn_node *node, tn_cell *cells) {
  tn_shape shape = tn_operand(l->graph, node, 0)->shape;
  const tn_cell *terms = tn_cells_of(l, node->operands[0]),
                *factors = node->operand_count > 1 ? tn_cells_of(l, node->operands[1]) : NULL;
  tn_op op = (tn_op)node->data[0];
  int length = shape.extent[tn_axis_of(node)], inner = (int)tn_span(shape, tn_axis_of(node) + 1, shape.rank);
  int count = tn_is_along_last(node) ? TN_PARTS : 1;
  for (int cell = 0; cell < tn_count(node); cell++) {
    tn_lane parts[TN_PARTS] = {};
    for (int i = 0; i < count; i++) parts[i] = WORD(tn_identity(op, TN_F32));
    for (int i = 0, at = cell / inner * inner * length + cell % inner; i < length; i++, at += inner) {
      tn_lane *part = &parts[i % count], term = terms[at].value;
      if (factors) *part = tn_code_ternary(l->code, TN_LANE_FMA, term, factors[at].value, *part);
      else *part = i < count && op != TN_OP_ADD ? term : tn_lower_binary(l->code, op, TN_F32, *part, term);
    }
    for (int half = count / 2; half; half /= 2)
      for (int i = 0; i < half && (factors || i + half < length); i++)
        parts[i] = tn_lower_binary(l->code, op, TN_F32, parts[i], parts[i + half]);
    cells[cell] = (tn_cell){parts[0], TN_WHOLE};
  }
}

void tn_lower_reduce(tn_lowering *l, const tn_node *node, tn_cell *cells) {
  if (node->type == TN_F32) {
    reduce_floats(l, node, cells);
    return;
  }
  const tn_node *source = tn_operand(l->graph, node, 0);
  const tn_cell *from = tn_cells_of(l, node->operands[0]);
  tn_op op = (tn_op)node->data[0];
  int axis = (int)node->data[1], length = source->shape.extent[axis],
      inner = (int)tn_span(source->shape, axis + 1, source->shape.rank);
  /* What lies after the axis is folded as a whole, so that stacked planes are combined a word at a time. */
  tn_shape slab = {source->shape.rank - axis - 1, {0}};
  for (int i = 0; i < slab.rank; i++) slab.extent[i] = source->shape.extent[axis + 1 + i];
  tn_parts parts = tn_parts_of(node->type, slab);
  bunch *bunches = NEW(bunch, length);
  for (int outer = 0; outer < tn_count(node); outer += inner, from += (ptrdiff_t)length * inner)
    for (int part = 0; part < parts.count; part++) {
      tn_lane total;
      if (source->type == TN_BOOL && !parts.packed) {
        total = reduce_bools(l, op, bunches, make_bunches(from + part, length, inner, bunches));
      } else {
        tn_op step = !parts.packed ? op : op == TN_OP_MIN ? TN_OP_AND : TN_OP_OR;
        total = tn_get_part(l, parts, from, part);
        for (ptrdiff_t i = 1; i < length; i++)
          total = tn_lower_binary(l->code, step, node->type, total, tn_get_part(l, parts, from + i * inner, part));
      }
      tn_set_part(l, parts, cells + outer, part, total);
    }
}

/* Finds the word that holds the answer by running counts, then searches that one word. */
tn_lane tn_find_nth(tn_lowering *l, const tn_cell *from, int count, tn_lane n) {
  tn_lane zero = WORD(0), chosen = zero, skipped = zero, base = zero, total = zero;
  for (int start = 0; start < count; start += 64) {
    tn_lane word = tn_gather_word(l, from + start, count - start < 64 ? count - start : 64), earlier = OP(LT, n, total);
    chosen = SELECT(earlier, chosen, word);
    skipped = SELECT(earlier, skipped, total);
    base = SELECT(earlier, base, WORD((uint64_t)start));
    total = OP(ADD, total, OP(COUNT, word, 0));
  }
  tn_lane rank = OP(SUB, n, skipped), within = count <= 8 ? OP(NTH_IN_BYTE, chosen, rank) : OP(NTH, chosen, rank);
  tn_lane index = OP(ADD, base, within), found = OP(LT, n, total);
  return SELECT(found, index, WORD((uint64_t)count));
}

void tn_lower_nth(tn_lowering *l, const tn_node *node, tn_cell *cells) {
  tn_columns columns = tn_find_columns(l, node->operands[0]);
  tn_lane n = tn_scalar_of(l, node->operands[1]);
  if (columns.count) *cells = (tn_cell){tn_columns_nth(l, columns, n), TN_WHOLE};
  else
    *cells = (tn_cell){tn_find_nth(l, tn_cells_of(l, node->operands[0]), tn_count(tn_operand(l->graph, node, 0)), n),
                       TN_WHOLE};
}

void tn_lower_first(tn_lowering *l, const tn_node *node, tn_cell *cells) {
  const tn_cell *from = tn_cells_of(l, node->operands[0]);
  tn_parts parts = tn_parts_of(TN_BOOL, node->shape);
  tn_lane zero = WORD(0), before = zero;
  if (!parts.packed) *cells = *from;
  for (int part = 0; parts.packed && part < parts.count; part++) {
    tn_lane word = tn_get_part(l, parts, from, part), lowest = OP(AND, word, OP(SUB, zero, word));
    tn_set_part(l, parts, cells, part, SELECT(OP(EQ, before, zero), lowest, zero));
    before = OP(OR, before, word);
  }
}
