/* Typed arithmetic on one cell, in terms of untyped lane words. Narrow types wrap by an explicit mask, which the
 * simplifier drops wherever it can tell that nothing overflows. */
#include "tensor/interpret/evaluate.h"
#include "tensor/lower/lower.h"

#define OP(name, a, b) tn_code_op(code, TN_LANE_##name, a, b)
#define BY(name, a, constant) tn_code_by(code, TN_LANE_##name, a, constant)

static uint64_t sign_of(tn_type type) { return tn_is_signed(type) ? 1ULL << (tn_type_bits(type) - 1) : 0; }
static bool may_be_negative(const tn_code *code, tn_type type, tn_lane x) { return code->at[x].maybe & sign_of(type); }
static tn_lane wrap(tn_code *code, tn_type type, tn_lane x) { return BY(AND, x, tn_type_mask(type)); }

/* What the prelude's type-aware functions take: the width, and 128 more if signed. */
static tn_lane describe(tn_code *code, tn_type type) {
  return tn_code_word(code, (uint64_t)tn_type_bits(type) + (tn_is_signed(type) ? 128 : 0));
}

tn_lane tn_lower_constant(tn_code *code, tn_type type, uint64_t cell) {
  return type == TN_BOOL ? tn_code_truth(code, cell) : tn_code_word(code, cell);
}

static tn_lane less(tn_code *code, tn_type type, tn_lane a, tn_lane b) {
  if (type == TN_F32) return OP(FLT, a, b);
  uint64_t bias = may_be_negative(code, type, a) || may_be_negative(code, type, b) ? sign_of(type) : 0;
  a = BY(XOR, a, bias);
  return OP(LT, a, BY(XOR, b, bias));
}

static tn_lane extreme(tn_code *code, tn_op op, tn_type type, tn_lane a, tn_lane b) {
  if (type == TN_BOOL) return op == TN_OP_MIN ? OP(AND, a, b) : OP(OR, a, b);
  if (type != TN_F32)
    return tn_code_select(code, op == TN_OP_MIN ? less(code, type, a, b) : less(code, type, b, a), a, b);
  tn_lane chosen = op == TN_OP_MIN ? OP(FMIN, b, a) : OP(FMAX, b, a);
  return tn_code_select(code, OP(FEQ, b, b), chosen, b);
}

/* Complementing a negative number before and after makes an unsigned shift or division round it down. */
static tn_lane sign_fill(tn_code *code, tn_type type, tn_lane a) {
  tn_lane negative = BY(NE, BY(AND, a, sign_of(type)), 0), ones = tn_code_word(code, tn_type_mask(type));
  return tn_code_select(code, negative, ones, tn_code_word(code, 0));
}

static tn_lane shift_right(tn_code *code, tn_type type, tn_lane a, tn_lane b) {
  tn_lane fill = sign_fill(code, type, a);
  return OP(XOR, OP(SHR, OP(XOR, a, fill), b), fill);
}

/* Multiplies by the reciprocal, rounded up, which is exact below 2^31 (Granlund and Montgomery, 1994). Returns 0 if the
 * operands are not of that kind. */
static tn_lane divide_by_constant(tn_code *code, tn_type type, tn_lane a, tn_lane b) {
  uint64_t divisor = code->at[b].number;
  if (!tn_code_is_constant(code, b) || divisor < 2 || divisor > INT32_MAX || divisor & sign_of(type) ||
      (code->at[a].maybe & ~sign_of(type)) > INT32_MAX || (may_be_negative(code, type, a) && tn_type_bits(type) > 32))
    return 0;
  uint64_t shift = 95 - (uint64_t)__builtin_clzll(divisor - 1);
  tn_lane fill = sign_fill(code, type, a), magnitude = BY(AND, OP(XOR, a, fill), tn_type_mask(type) ^ sign_of(type));
  uint64_t reciprocal = (1ULL << shift) / divisor + 1;
  if (code->at[a].varying && code->lane_bits == 32)
    return OP(XOR, BY(SHR_BY, BY(MUL_HIGH, magnitude, reciprocal), shift - 32), fill);
  return OP(XOR, BY(SHR_BY, BY(MUL, magnitude, reciprocal), shift), fill);
}

static tn_lane divide(tn_code *code, tn_op op, tn_type type, tn_lane a, tn_lane b) {
  uint64_t divisor = code->at[b].number;
  if (tn_code_is_constant(code, b) && divisor && !(divisor & (divisor - 1)) && !(divisor & sign_of(type)))
    return op == TN_OP_MOD ? BY(AND, a, divisor - 1)
                           : shift_right(code, type, a, tn_code_word(code, (uint64_t)__builtin_ctzll(divisor)));
  tn_lane quotient = divide_by_constant(code, type, a, b);
  if (!quotient) quotient = wrap(code, type, tn_code_ternary(code, TN_LANE_DIVIDE, a, b, describe(code, type)));
  if (op == TN_OP_DIV) return quotient;
  tn_lane remainder = wrap(code, type, OP(SUB, a, OP(MUL, quotient, b))), by_zero = BY(EQ, b, 0);
  if (!tn_code_is_constant(code, b) || !divisor || divisor & sign_of(type))
    return tn_code_select(code, by_zero, b, remainder);
  remainder = BY(AND, remainder, UINT64_MAX >> __builtin_clzll(divisor));
  if (code->at[remainder].most >= divisor) code->at[remainder].most = divisor - 1;
  return remainder;
}

tn_lane tn_lower_binary(tn_code *code, tn_op op, tn_type type, tn_lane a, tn_lane b) {
  bool real = type == TN_F32;
  switch (op) {
  case TN_OP_ADD: return real ? OP(FADD, a, b) : wrap(code, type, OP(ADD, a, b));
  case TN_OP_SUB: return real ? OP(FSUB, a, b) : wrap(code, type, OP(SUB, a, b));
  case TN_OP_MUL: return real ? OP(FMUL, a, b) : wrap(code, type, OP(MUL, a, b));
  case TN_OP_DIV:
  case TN_OP_MOD: return real ? OP(FDIV, a, b) : divide(code, op, type, a, b);
  case TN_OP_MIN:
  case TN_OP_MAX: return extreme(code, op, type, a, b);
  case TN_OP_AND: return OP(AND, a, b);
  case TN_OP_OR: return OP(OR, a, b);
  case TN_OP_XOR: return OP(XOR, a, b);
  case TN_OP_SHL: return wrap(code, type, OP(SHL, a, b));
  case TN_OP_SHR: return shift_right(code, type, a, b);
  case TN_OP_EQ: return real ? OP(FEQ, a, b) : OP(EQ, a, b);
  case TN_OP_LT: return less(code, type, a, b);
  default: return real ? OP(FLE, a, b) : tn_code_not(code, less(code, type, b, a));
  }
}

/* Takes off any clamps that the range from `low` to `high` makes idle. */
static tn_lane unclamped(const tn_code *code, tn_lane x, float low, float high) {
  const tn_instruction *clamp = &code->at[x];
  if ((clamp->op != TN_LANE_FMIN && clamp->op != TN_LANE_FMAX) || !tn_code_is_constant(code, clamp->operands[0]))
    return x;
  float bound = tn_bits_float(code->at[clamp->operands[0]].number);
  return (clamp->op == TN_LANE_FMIN ? bound >= high : bound <= low) ? unclamped(code, clamp->operands[1], low, high)
                                                                    : x;
}

/* Each comparison fails for a NaN, which so becomes the least value until it is made zero. */
static tn_lane truncate_narrow(tn_code *code, tn_lane x, tn_type to) {
  uint64_t greatest = tn_type_mask(to) ^ sign_of(to);
  x = unclamped(code, x, 0 - (float)sign_of(to), (float)greatest);
  tn_lane low = tn_code_word(code, tn_float_bits(0 - (float)sign_of(to)));
  tn_lane high = tn_code_word(code, tn_float_bits(to == TN_I32 ? 0x1.fffffep30F : (float)greatest));
  tn_lane whole = OP(TO_I32, OP(FMIN, OP(FMAX, x, low), high), 0);
  tn_lane most = tn_code_word(code, greatest), zero = tn_code_word(code, 0);
  if (to == TN_I32) whole = tn_code_select(code, OP(FLT, high, x), most, whole);
  return wrap(code, to, sign_of(to) ? tn_code_select(code, OP(FEQ, x, x), whole, zero) : whole);
}

tn_lane tn_lower_cast(tn_code *code, tn_lane x, tn_type from, tn_type to) {
  tn_lane zero = tn_code_word(code, 0);
  if (from == to) return x;
  if (from == TN_BOOL) return tn_code_select(code, x, tn_code_word(code, tn_cast_cell(1, TN_BOOL, to)), zero);
  if (to == TN_BOOL) return from == TN_F32 ? tn_code_not(code, OP(FEQ, x, zero)) : OP(NE, x, zero);
  if (from == TN_F32 && (tn_type_bits(to) < 32 || to == TN_I32)) return truncate_narrow(code, x, to);
  if (from == TN_F32) return wrap(code, to, tn_code_ternary(code, TN_LANE_FROM_FLOAT, x, zero, describe(code, to)));
  if (to == TN_F32) {
    if (from != TN_I32 && code->at[x].maybe > INT32_MAX)
      return tn_code_ternary(code, TN_LANE_TO_FLOAT, x, zero, describe(code, from));
    return OP(FROM_I32, tn_lower_cast(code, x, from, TN_I32), 0);
  }
  if (tn_type_bits(to) > tn_type_bits(from) && may_be_negative(code, from, x))
    x = BY(SUB, BY(XOR, x, sign_of(from)), sign_of(from));
  return wrap(code, to, x);
}

tn_lane tn_lower_cellwise(tn_code *code, const tn_graph *graph, const tn_node *node, const tn_lane operands[3]) {
  tn_type type = tn_operand(graph, node, 0)->type;
  switch (node->op) {
  case TN_OP_WHERE: return tn_code_select(code, operands[0], operands[1], operands[2]);
  case TN_OP_CAST: return tn_lower_cast(code, operands[0], type, node->type);
  case TN_OP_BITCAST: return tn_lower_stored(code, type, operands[0]);
  case TN_OP_FMA: return tn_code_ternary(code, TN_LANE_FMA, operands[0], operands[1], operands[2]);
  case TN_OP_SQRT: return OP(FSQRT, operands[0], 0);
  case TN_OP_ROUND: return OP(FROUND, operands[0], 0);
  case TN_OP_POPCOUNT: return OP(COUNT, operands[0], 0);
  default: return tn_lower_binary(code, node->op, type, operands[0], operands[1]);
  }
}

tn_lane tn_lower_loaded(tn_code *code, tn_type type, tn_lane bits) { return type == TN_BOOL ? BY(NE, bits, 0) : bits; }

/* Processors disagree on which NaN an operation yields, so all become one wherever bits can be seen. */
tn_lane tn_lower_stored(tn_code *code, tn_type type, tn_lane cell) {
  if (type != TN_F32) return type == TN_BOOL ? tn_lower_cast(code, cell, TN_BOOL, TN_U8) : cell;
  if (tn_is_finite_within(code->at[cell].maybe)) return cell;
  tn_lane ordinary = OP(FEQ, cell, cell);
  return tn_code_select(code, ordinary, cell, tn_code_word(code, TN_NAN_BITS));
}

tn_lane tn_lower_uniform(tn_code *code, const tn_node *leaf) {
  if (leaf->op == TN_OP_BOUND) return tn_code_given(code, TN_LANE_BOUND, tn_port_of(leaf));
  tn_lane bits = tn_code_given(code, TN_LANE_ARGUMENT, tn_port_of(leaf));
  return tn_lower_loaded(code, leaf->type, wrap(code, leaf->type == TN_BOOL ? TN_U8 : leaf->type, bits));
}

tn_lane tn_lower_length(tn_code *code, const tn_node *node) {
  if (!tn_has_any_length(node->shape)) return tn_code_word(code, (uint64_t)node->shape.extent[0]);
  return BY(AND, tn_code_given(code, TN_LANE_ARGUMENT, tn_port_of(node)), INT32_MAX);
}

int tn_lower_table(tn_code *code, const tn_node *constant) {
  for (int memory = 0; memory < code->memory_count; memory++)
    if (code->memories[memory].values == constant->data) return memory;
  return tn_code_memory(code, (tn_memory){TN_MEMORY_TABLE, .count = constant->data_count,
                                          .size = tn_type_bytes(constant->type), .values = constant->data});
}
