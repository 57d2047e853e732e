/* Simplifies pure instructions as they are added. Each rule returns the replacement, or 0 if it does not apply.
 * The operands of a commutative instruction are ordered: varying, uniform, constant, and otherwise oldest first. */
#include "tensor/lane/lane.h"

typedef struct pattern {
  tn_code *code;
  tn_lane a, b, c;
  tn_instruction left, right; /* the instructions of a and b */
  bool fixed;                 /* b is a constant */
  uint64_t constant;
} pattern;

#define OP(name, a, b) tn_code_op(p->code, TN_LANE_##name, a, b)
#define BY(name, a, constant) tn_code_by(p->code, TN_LANE_##name, a, constant)

/* Whether `x` is `op` with a constant second operand, which is then stored. */
static bool has_constant(const pattern *p, const tn_instruction *x, tn_lane_op op, uint64_t *constant) {
  *constant = p->code->at[x->operands[1]].number;
  return x->op == op && tn_code_is_constant(p->code, x->operands[1]);
}

static bool is_zero_unless(const pattern *p, const tn_instruction *x) {
  return x->op == TN_LANE_SELECT && tn_code_is_constant(p->code, x->operands[1]) &&
         tn_code_is(p->code, x->operands[2], 0);
}

static tn_lane zero_like(const pattern *p) {
  return p->left.is_mask ? tn_code_truth(p->code, false) : tn_code_word(p->code, 0);
}

/* Rules for x & y that depend on the form of y. */
static tn_lane and_with(const pattern *p, tn_lane x, const tn_instruction *y) {
  uint64_t constant;
  if (has_constant(p, y, TN_LANE_XOR, &constant) && !(p->code->at[x].maybe & ~constant))
    return OP(WITHOUT, x, y->operands[0]);
  if (is_zero_unless(p, y)) return tn_code_select(p->code, y->operands[0], OP(AND, x, y->operands[1]), y->operands[2]);
  if (y->op == TN_LANE_SELECT && tn_code_is(p->code, y->operands[1], 0) && tn_code_is_constant(p->code, y->operands[2]))
    return tn_code_select(p->code, y->operands[0], y->operands[1], OP(AND, x, y->operands[2]));
  if (!has_constant(p, y, TN_LANE_AND, &constant)) return 0;
  /* An edge mask may be redundant. If not, it goes with the older operand, where it is shared or outside the loop. */
  if (!(p->code->at[x].maybe & p->code->at[y->operands[0]].maybe & ~constant)) return OP(AND, x, y->operands[0]);
  return x < y->operands[0] ? OP(AND, BY(AND, x, constant), y->operands[0]) : 0;
}

static tn_lane simplify_and(const pattern *p) {
  uint64_t inner;
  if (p->a == p->b || (p->fixed && !(p->left.maybe & ~p->constant))) return p->a;
  if (p->fixed && has_constant(p, &p->left, TN_LANE_AND, &inner))
    return BY(AND, p->left.operands[0], inner & p->constant);
  if (p->fixed && p->left.op == TN_LANE_OR)
    for (int side = 0; side < 2; side++)
      if (!(p->code->at[p->left.operands[side]].maybe & p->constant)) return OP(AND, p->left.operands[!side], p->b);
  if (p->fixed) return is_zero_unless(p, &p->left) ? and_with(p, p->b, &p->left) : 0;
  tn_lane simpler = and_with(p, p->a, &p->right);
  return simpler ? simpler : and_with(p, p->b, &p->left);
}

static tn_lane simplify_xor(const pattern *p) {
  uint64_t inner;
  if (p->a == p->b) return zero_like(p);
  if (!p->fixed) return 0;
  if (p->left.op == TN_LANE_EQ || p->left.op == TN_LANE_NE)
    return tn_code_op(p->code, p->left.op == TN_LANE_EQ ? TN_LANE_NE : TN_LANE_EQ, p->left.operands[0],
                      p->left.operands[1]);
  if (!has_constant(p, &p->left, TN_LANE_XOR, &inner)) return 0;
  return p->left.is_mask ? p->left.operands[0] : BY(XOR, p->left.operands[0], inner ^ p->constant);
}

static tn_lane simplify_add(const pattern *p) {
  uint64_t inner;
  return p->fixed && has_constant(p, &p->left, TN_LANE_ADD, &inner) ? BY(ADD, p->left.operands[0], inner + p->constant)
                                                                    : 0;
}

static tn_lane simplify_multiply(const pattern *p, tn_lane_op op) {
  uint64_t inner;
  if (op == TN_LANE_MUL32) {
    if (has_constant(p, &p->left, TN_LANE_AND, &inner) && inner == UINT32_MAX)
      return OP(MUL32, p->left.operands[0], p->b);
    return has_constant(p, &p->right, TN_LANE_AND, &inner) && inner == UINT32_MAX
               ? OP(MUL32, p->a, p->right.operands[0])
               : 0;
  }
  if (p->fixed && !(p->constant & (p->constant - 1)))
    return p->constant ? BY(SHL_BY, p->a, (uint64_t)__builtin_ctzll(p->constant)) : p->b;
  if (!p->left.varying || p->code->lane_bits != 64 || p->left.maybe > UINT32_MAX) return 0;
  return p->right.maybe > UINT32_MAX ? OP(MUL_NARROW, p->a, p->b) : OP(MUL32, p->a, p->b);
}

static tn_lane simplify_shift_by(const pattern *p, tn_lane_op op) {
  uint64_t inner;
  if (p->constant >= (uint64_t)(p->left.varying ? p->code->lane_bits : 64)) return zero_like(p);
  if (has_constant(p, &p->left, op, &inner)) return tn_code_by(p->code, op, p->left.operands[0], inner + p->constant);
  if (has_constant(p, &p->left, op == TN_LANE_SHL_BY ? TN_LANE_SHR_BY : TN_LANE_SHL_BY, &inner) && inner == p->constant)
    return BY(AND, p->left.operands[0],
              tn_code_compute(op, UINT64_MAX >> (p->left.varying ? 64 - p->code->lane_bits : 0), inner, 0));
  return 0;
}

static tn_lane simplify_equality(const pattern *p, tn_lane_op op) {
  if (p->a == p->b) return tn_code_truth(p->code, op == TN_LANE_EQ);
  if (!p->fixed) return 0;
  if (p->constant & ~p->left.maybe) return tn_code_truth(p->code, op == TN_LANE_NE);
  if (p->left.op == TN_LANE_XOR && !p->constant)
    return tn_code_op(p->code, op, p->left.operands[0], p->left.operands[1]);
  return 0;
}

/* Whether a value is a choice among a few constants. */
static bool is_choice(const tn_code *code, tn_lane value, int depth) {
  const tn_instruction *x = &code->at[value];
  if (x->op != TN_LANE_SELECT) return x->op == TN_LANE_CONSTANT;
  return depth && is_choice(code, x->operands[1], depth - 1) && is_choice(code, x->operands[2], depth - 1);
}

/* Comparing such a choice with a constant, or with itself, is logic on the masks that made it. */
static tn_lane compare_choice(const pattern *p, tn_lane_op op) {
  if (p->left.op != TN_LANE_SELECT || !(p->fixed || p->a == p->b) || !is_choice(p->code, p->a, 4)) return 0;
  tn_lane outcomes[2];
  for (int i = 0; i < 2; i++)
    outcomes[i] = tn_code_op(p->code, op, p->left.operands[1 + i], p->fixed ? p->b : p->left.operands[1 + i]);
  return tn_code_select(p->code, p->left.operands[0], outcomes[0], outcomes[1]);
}

/* Adding a constant to such a choice is a choice among the sums. */
static tn_lane add_to_choice(const pattern *p) {
  if (p->left.op != TN_LANE_SELECT || !p->fixed || !is_choice(p->code, p->a, 4)) return 0;
  tn_lane chosen = OP(FADD, p->left.operands[1], p->b);
  return tn_code_select(p->code, p->left.operands[0], chosen, OP(FADD, p->left.operands[2], p->b));
}

static tn_lane simplify_less(const pattern *p) {
  if (p->a == p->b || !p->right.maybe) return tn_code_truth(p->code, false);
  if (p->fixed && p->left.most < p->constant) return tn_code_truth(p->code, true);
  if (!p->left.maybe) return OP(NE, p->b, p->a);
  return (p->left.maybe | p->right.maybe) >> (p->code->lane_bits - 1) ? 0 : OP(LT_SMALL, p->a, p->b);
}

static tn_lane simplify_select(const pattern *p) {
  uint64_t inner;
  if (p->left.op == TN_LANE_CONSTANT) return p->left.number ? p->b : p->c;
  if (p->b == p->c) return p->b;
  if (has_constant(p, &p->left, TN_LANE_XOR, &inner)) return tn_code_select(p->code, p->left.operands[0], p->c, p->b);
  if (p->right.is_mask) {
    if (tn_code_is(p->code, p->b, true)) return OP(OR, p->a, p->c);
    if (tn_code_is(p->code, p->c, true)) return tn_code_not(p->code, OP(WITHOUT, p->a, p->b));
    tn_lane chosen = OP(AND, p->a, p->b);
    return OP(OR, chosen, OP(WITHOUT, p->c, p->a));
  }
  if (p->left.op == TN_LANE_NE) return tn_code_select(p->code, tn_code_not(p->code, p->a), p->c, p->b);
  tn_instruction otherwise = p->code->at[p->c];
  /* Adding under a condition is adding zero elsewhere. */
  for (int side = 0; p->right.op == TN_LANE_ADD && side < 2; side++) {
    tn_instruction step = p->code->at[p->right.operands[side]];
    if (p->right.operands[!side] != p->c) continue;
    if (!is_zero_unless(p, &step))
      return OP(ADD, p->c, tn_code_select(p->code, p->a, p->right.operands[side], tn_code_word(p->code, 0)));
    return OP(ADD, p->c, tn_code_select(p->code, OP(AND, p->a, step.operands[0]), step.operands[1], step.operands[2]));
  }
  if (p->right.op == TN_LANE_SELECT && p->right.operands[0] == p->a)
    return tn_code_select(p->code, p->a, p->right.operands[1], p->c);
  return otherwise.op == TN_LANE_SELECT && otherwise.operands[0] == p->a
             ? tn_code_select(p->code, p->a, p->b, otherwise.operands[2])
             : 0;
}

static tn_lane simplify(const pattern *p, tn_lane_op op) {
  bool by_zero = p->fixed && !p->constant;
  switch (op) {
  case TN_LANE_ADD: return by_zero ? p->a : simplify_add(p);
  case TN_LANE_SUB: return p->fixed ? BY(ADD, p->a, -p->constant) : 0;
  case TN_LANE_MUL:
  case TN_LANE_MUL32: return simplify_multiply(p, op);
  case TN_LANE_AND: return simplify_and(p);
  case TN_LANE_OR: return by_zero || p->a == p->b ? p->a : p->fixed && !(p->left.maybe & ~p->constant) ? p->b : 0;
  case TN_LANE_XOR: return by_zero ? p->a : simplify_xor(p);
  case TN_LANE_WITHOUT:
    if (!(p->left.maybe & p->right.maybe)) return p->a;
    if (p->left.is_mask && p->left.op == TN_LANE_CONSTANT) return tn_code_not(p->code, p->b);
    return p->a == p->b || (p->fixed && !(p->left.maybe & ~p->constant)) ? zero_like(p) : 0;
  case TN_LANE_SHL: return p->fixed ? OP(SHL_BY, p->a, p->b) : 0;
  case TN_LANE_SHR: return p->fixed ? OP(SHR_BY, p->a, p->b) : 0;
  case TN_LANE_SHL_BY:
  case TN_LANE_SHR_BY: return by_zero ? p->a : simplify_shift_by(p, op);
  case TN_LANE_EQ:
  case TN_LANE_NE: return simplify_equality(p, op);
  case TN_LANE_FADD: return add_to_choice(p);
  case TN_LANE_LT: return simplify_less(p);
  case TN_LANE_SELECT: return simplify_select(p);
  case TN_LANE_REVERSE_BYTES:
  case TN_LANE_MIRROR_BYTES:
  case TN_LANE_TRANSPOSE: return p->left.op == op ? p->left.operands[0] : 0;
  case TN_LANE_COUNT: return p->left.maybe == 1 ? p->a : p->left.maybe <= UINT8_MAX ? OP(COUNT_IN_BYTE, p->a, 0) : 0;
  default: return 0;
  }
}

static int rank_of(const tn_instruction *x) { return x->op == TN_LANE_CONSTANT ? 2 : !x->varying; }

tn_lane tn_code_ternary(tn_code *code, tn_lane_op op, tn_lane a, tn_lane b, tn_lane c) {
  int flags = tn_lane_ops[op].flags, order = rank_of(&code->at[a]) - rank_of(&code->at[b]);
  if (flags & TN_LANE_COMMUTES && (order > 0 || (order == 0 && a > b))) return tn_code_ternary(code, op, b, a, c);
  pattern p = {code, a, b, c, code->at[a], code->at[b], tn_code_is_constant(code, b), code->at[b].number};
  tn_instruction made = {op, {a, b, c}, .varying = p.left.varying || p.right.varying || code->at[c].varying};
  made.is_mask = flags & TN_LANE_MASK || (op == TN_LANE_SELECT ? p.right.is_mask : p.left.is_mask);
  made.maybe = tn_code_maybe(code, &made) & UINT64_MAX >> (made.varying ? 64 - code->lane_bits : 0);
  made.most = tn_code_most(code, &made);
  if (!made.maybe || (tn_code_is_constant(code, a) && p.fixed && tn_code_is_constant(code, c))) {
    uint64_t value = made.maybe ? tn_code_compute(op, p.left.number, p.constant, code->at[c].number) : 0;
    return made.is_mask ? tn_code_truth(code, value) : tn_code_word(code, value);
  }
  tn_lane simpler = simplify(&p, op);
  if (!simpler && flags & TN_LANE_MASK) simpler = compare_choice(&p, op);
  return simpler ? simpler : tn_code_share(code, made);
}

tn_lane tn_code_op(tn_code *code, tn_lane_op op, tn_lane a, tn_lane b) { return tn_code_ternary(code, op, a, b, 0); }

tn_lane tn_code_by(tn_code *code, tn_lane_op op, tn_lane a, uint64_t constant) {
  return tn_code_op(code, op, a, code->at[a].is_mask ? tn_code_truth(code, constant) : tn_code_word(code, constant));
}

tn_lane tn_code_select(tn_code *code, tn_lane mask, tn_lane a, tn_lane b) {
  return tn_code_ternary(code, TN_LANE_SELECT, mask, a, b);
}

tn_lane tn_code_not(tn_code *code, tn_lane mask) { return tn_code_by(code, TN_LANE_XOR, mask, true); }
