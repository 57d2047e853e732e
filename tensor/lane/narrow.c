/* Rewrites item code for lanes of 32 bits, of which a vector holds twice as many. Each varying word becomes its two
 * halves, and the simplifier drops the upper ones wherever they are zero or unused: nearly everywhere, in a game whose
 * boards and numbers are small. Memory keeps its form, so eight bytes a lane are loaded and stored as a doubled value.
 */
#include "tensor/lane/lane.h"

typedef struct halves {
  tn_lane low, high;
} halves;

typedef struct narrower {
  const tn_code *from;
  tn_code *code;
  halves *made; /* a mask or a uniform word is whole, in `low` */
} narrower;

#define OP(name, a, b) tn_code_op(n->code, TN_LANE_##name, a, b)
#define BY(name, a, constant) tn_code_by(n->code, TN_LANE_##name, a, constant)
#define WORD(constant) tn_code_word(n->code, constant)
/* A half may turn out to be uniform, and then has 64 bits. */
#define WRAP(a) BY(AND, a, UINT32_MAX)

static halves halves_of(narrower *n, tn_lane id) {
  tn_lane whole = n->made[id].low;
  if (!id || n->from->at[id].is_mask) return (halves){whole, whole};
  return n->from->at[id].varying ? n->made[id] : (halves){WRAP(whole), BY(SHR_BY, whole, 32)};
}

static tn_lane append(narrower *n, tn_lane_op op, tn_lane a, tn_lane b) {
  return tn_code_share(
      n->code, (tn_instruction){op, {a, b}, .maybe = UINT32_MAX, .varying = true, .doubled = op == TN_LANE_JOIN});
}

/* Stands for what 32 bits cannot compute. It does no harm unless it proves to be needed. */
static tn_lane beyond(narrower *n) { return append(n, TN_LANE_BEYOND, 0, 0); }

static bool is_small(const narrower *n, halves x) { return tn_code_is(n->code, x.high, 0); }
static tn_lane one_if(narrower *n, tn_lane mask) { return tn_code_select(n->code, mask, WORD(1), WORD(0)); }

static halves add(narrower *n, halves a, halves b) {
  tn_lane low = WRAP(OP(ADD, a.low, b.low)), high = OP(ADD, a.high, b.high);
  if (n->code->at[a.low].most + n->code->at[b.low].most > UINT32_MAX)
    high = OP(ADD, high, one_if(n, OP(LT, low, b.low)));
  return (halves){low, WRAP(high)};
}

static halves subtract(narrower *n, halves a, halves b) {
  tn_lane low = WRAP(OP(SUB, a.low, b.low)), borrow = one_if(n, OP(LT, a.low, b.low));
  return (halves){low, WRAP(OP(SUB, OP(SUB, a.high, b.high), borrow))};
}

static halves multiply(narrower *n, halves a, halves b) {
  tn_lane low = WRAP(OP(MUL, a.low, b.low)), high = OP(MUL_HIGH, a.low, b.low);
  high = OP(ADD, high, OP(MUL, a.low, b.high));
  return (halves){low, WRAP(OP(ADD, high, OP(MUL, a.high, b.low)))};
}

/* The half that bits move into. A shift of 32 or more gives zero, so the terms that do not apply drop out unaided. */
static tn_lane shift_across(narrower *n, tn_lane_op op, tn_lane into, tn_lane out_of, tn_lane by) {
  tn_lane own = tn_code_op(n->code, op, into, by), rest = WRAP(OP(SUB, WORD(32), by));
  tn_lane near = tn_code_op(n->code, op == TN_LANE_SHL ? TN_LANE_SHR : TN_LANE_SHL, out_of, rest);
  tn_lane far = n->code->at[by].most < 32 ? WORD(0) : tn_code_op(n->code, op, out_of, WRAP(BY(SUB, by, 32)));
  return WRAP(OP(OR, OP(OR, own, near), far));
}

static halves shift(narrower *n, tn_lane_op op, halves a, halves count) {
  tn_lane small = BY(EQ, count.high, 0), by = tn_code_select(n->code, small, count.low, WORD(64));
  tn_lane leaving = WRAP(tn_code_op(n->code, op, op == TN_LANE_SHL ? a.low : a.high, by));
  if (op == TN_LANE_SHL) return (halves){leaving, shift_across(n, op, a.high, a.low, by)};
  return (halves){shift_across(n, op, a.low, a.high, by), leaving};
}

static tn_lane equal(narrower *n, halves a, halves b) {
  tn_lane low = OP(EQ, a.low, b.low);
  if (is_small(n, b) && tn_code_is(n->code, b.low, 0)) return BY(EQ, OP(OR, a.low, a.high), 0);
  return OP(AND, low, OP(EQ, a.high, b.high));
}

static tn_lane less(narrower *n, halves a, halves b) {
  tn_lane low = OP(LT, a.low, b.low), high = OP(LT, a.high, b.high);
  return OP(OR, high, OP(AND, low, OP(EQ, a.high, b.high)));
}

static halves either_half(narrower *n, tn_lane_op op, halves a, halves b, halves c) {
  tn_lane low = tn_code_ternary(n->code, op, a.low, b.low, c.low);
  return (halves){low, tn_code_ternary(n->code, op, a.high, b.high, c.high)};
}

static halves compute(narrower *n, const tn_instruction *x) {
  halves a = halves_of(n, x->operands[0]), b = halves_of(n, x->operands[1]), c = halves_of(n, x->operands[2]);
  tn_lane zero = WORD(0);
  switch (x->op) {
  case TN_LANE_AND:
  case TN_LANE_OR:
  case TN_LANE_XOR:
  case TN_LANE_WITHOUT:
  case TN_LANE_SELECT: return either_half(n, x->op, a, b, c);
  case TN_LANE_ADD: return add(n, a, b);
  case TN_LANE_SUB: return subtract(n, a, b);
  case TN_LANE_MUL: return multiply(n, a, b);
  case TN_LANE_MUL_NARROW: return multiply(n, (halves){a.low, zero}, b);
  case TN_LANE_MUL32: return multiply(n, (halves){a.low, zero}, (halves){b.low, zero});
  case TN_LANE_SHL:
  case TN_LANE_SHL_BY: return shift(n, TN_LANE_SHL, a, b);
  case TN_LANE_SHR:
  case TN_LANE_SHR_BY: return shift(n, TN_LANE_SHR, a, b);
  case TN_LANE_FUNNEL:
    a = shift(n, TN_LANE_SHL, a, c);
    return either_half(n, TN_LANE_OR, a, shift(n, TN_LANE_SHR, b, (halves){OP(SUB, WORD(64), c.low), zero}),
                       (halves){});
  case TN_LANE_EQ: return (halves){equal(n, a, b)};
  case TN_LANE_NE: return (halves){tn_code_not(n->code, equal(n, a, b))};
  case TN_LANE_LT:
  case TN_LANE_LT_SMALL: return (halves){less(n, a, b)};
  case TN_LANE_COUNT:
  case TN_LANE_COUNT_IN_BYTE: a.low = OP(COUNT, a.low, 0); return (halves){OP(ADD, a.low, OP(COUNT, a.high, 0)), zero};
  case TN_LANE_NTH:
  case TN_LANE_NTH_IN_BYTE: b.high = zero; break;
  default: break;
  }
  /* The rest work on small operands only, and only the low half of a conversion or a quotient can be had. */
  bool turns = x->op >= TN_LANE_REVERSE_BYTES && x->op <= TN_LANE_TRANSPOSE,
       sized = tn_lane_ops[x->op].flags & TN_LANE_EACH;
  if (turns || !is_small(n, a) || (b.low && !is_small(n, b)))
    return (halves){x->is_mask ? BY(NE, beyond(n), 0) : beyond(n), beyond(n)};
  tn_lane low = tn_code_ternary(n->code, x->op, a.low, b.low, c.low);
  return (halves){x->is_mask ? low : WRAP(low), sized && x->maybe > UINT32_MAX ? beyond(n) : zero};
}

/* A copy of an instruction on whole operands, other than the one at `split`, which is a value to store. */
static tn_lane copy(narrower *n, tn_instruction x, int split) {
  halves value = halves_of(n, split < 0 ? 0 : x.operands[split]);
  for (int i = 0; i < tn_lane_ops[x.op].operands; i++) x.operands[i] = n->made[x.operands[i]].low;
  x.doubled = x.varying && (x.size == 8 || x.op == TN_LANE_TOTAL || x.op == TN_LANE_LEAST);
  if (split >= 0 && x.varying)
    x.operands[split] = x.doubled ? append(n, TN_LANE_JOIN, value.low, value.high) : value.low;
  x.live = false;
  x.twin = 0;
  return tn_code_add(n->code, x);
}

static halves load(narrower *n, const tn_instruction *x) {
  tn_lane loaded = copy(n, *x, -1);
  if (!n->code->at[loaded].doubled) return (halves){loaded, WORD(0)};
  tn_lane low = append(n, TN_LANE_LOW, loaded, 0);
  return (halves){low, append(n, TN_LANE_HIGH, loaded, 0)};
}

/* A variable has no upper half if it never holds one. */
static halves use_variable(narrower *n, const tn_instruction *x) {
  halves first = x->op == TN_LANE_VARIABLE ? halves_of(n, x->operands[0]) : n->made[x->operands[0]];
  halves value = halves_of(n, x->operands[1]), result = {0, WORD(0)};
  uint64_t maybe = x->op == TN_LANE_VARIABLE ? x->maybe : n->from->at[x->operands[0]].maybe;
  for (int half = 0; half < 1 + (maybe > UINT32_MAX); half++) {
    tn_lane own = half ? first.high : first.low, *made = half ? &result.high : &result.low;
    if (x->op == TN_LANE_ASSIGN) tn_code_assign(n->code, own, half ? value.high : value.low);
    else if (x->op == TN_LANE_READ) *made = tn_code_read(n->code, own);
    else *made = tn_code_variable(n->code, own, true, (uint32_t)(maybe >> 32 * half));
  }
  return result;
}

static halves rewrite(narrower *n, const tn_instruction *x) {
  const halves *made = n->made;
  switch (x->op) {
  case TN_LANE_CONSTANT: return (halves){x->is_mask ? tn_code_truth(n->code, x->number) : WORD(x->number)};
  case TN_LANE_INDEX: return (halves){tn_code_given(n->code, x->op, 0), WORD(0)};
  case TN_LANE_ANY: return (halves){tn_code_any(n->code, made[x->operands[0]].low)};
  case TN_LANE_LOOP: tn_code_loop(n->code); return (halves){};
  case TN_LANE_REGION: tn_code_region(n->code, made[x->operands[0]].low); return (halves){};
  case TN_LANE_CLOSE: tn_code_close(n->code); return (halves){};
  case TN_LANE_LOAD:
  case TN_LANE_GATHER: return load(n, x);
  case TN_LANE_STORE: return (halves){copy(n, *x, 2)};
  case TN_LANE_SCATTER: return (halves){copy(n, *x, 3)};
  case TN_LANE_TOTAL:
  case TN_LANE_LEAST: return (halves){copy(n, *x, 0)};
  default: break;
  }
  if (!x->varying || x->op == TN_LANE_WRITE_BITS) return (halves){copy(n, *x, -1)};
  return tn_lane_ops[x->op].flags & TN_LANE_PURE ? compute(n, x) : use_variable(n, x);
}

tn_code *tn_code_narrow(const tn_code *from, const tn_machine *machine) {
  narrower n = {from, tn_code_create(from->arena, machine, 32), TN_NEW(from->arena, halves, from->count)};
  n.code->items = from->items;
  n.code->array_copies = from->array_copies;
  for (const tn_memory *memory = from->memories; memory < from->memories + from->memory_count; memory++) {
    tn_memory same = *memory;
    same.count *= memory->kind == TN_MEMORY_LOCAL ? 2 : 1;
    same.live = false;
    tn_code_memory(n.code, same);
  }
  for (tn_lane id = 1; id < from->count; id++)
    if (from->at[id].live) n.made[id] = rewrite(&n, &from->at[id]);
  tn_code_finish(n.code, machine);
  for (const tn_instruction *x = n.code->at; x < n.code->at + n.code->count; x++)
    if (x->live && x->op == TN_LANE_BEYOND) return NULL;
  return n.code;
}
