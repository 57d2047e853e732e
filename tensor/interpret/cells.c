/* Arithmetic on single cells, with every edge case defined. */
#include "tensor/interpret/evaluate.h"

#include <math.h>
#include <string.h>

uint64_t tn_float_bits(float number) {
  uint32_t bits;
  memcpy(&bits, &number, sizeof bits);
  return isnan(number) ? TN_NAN_BITS : bits;
}

float tn_bits_float(uint64_t bits) {
  uint32_t low = (uint32_t)bits;
  float number;
  memcpy(&number, &low, sizeof number);
  return number;
}

static int64_t signed_value(uint64_t cell, tn_type type) {
  bool negative = tn_is_signed(type) && cell >> (tn_type_bits(type) - 1);
  return (int64_t)(negative ? cell | ~tn_type_mask(type) : cell);
}

uint64_t tn_read_cell(const void *array, tn_type type, int64_t index) {
  uint64_t cell = 0;
  memcpy(&cell, (const char *)array + index * tn_type_bytes(type), (size_t)tn_type_bytes(type));
  return type == TN_BOOL ? cell != 0 : type == TN_F32 ? tn_float_bits(tn_bits_float(cell)) : cell;
}

/* Rounds toward zero and saturates; NaN gives zero. */
static uint64_t float_to_integer(double number, tn_type to) {
  uint64_t largest = tn_type_mask(to) >> tn_is_signed(to);
  double beyond = ldexp(1, tn_type_bits(to) - tn_is_signed(to));
  if (isnan(number)) return 0;
  if (number >= beyond) return largest;
  if (number >= 0) return (uint64_t)number;
  if (!tn_is_signed(to)) return 0;
  return number <= -beyond ? largest + 1 : (uint64_t)(int64_t)number & tn_type_mask(to);
}

uint64_t tn_cast_cell(uint64_t cell, tn_type from, tn_type to) {
  if (from == to) return cell;
  if (to == TN_BOOL) return from == TN_F32 ? tn_bits_float(cell) != 0 : cell != 0;
  if (from == TN_F32) return float_to_integer(tn_bits_float(cell), to);
  if (to == TN_F32) return tn_float_bits(tn_is_signed(from) ? (float)signed_value(cell, from) : (float)cell);
  return (uint64_t)signed_value(cell, from) & tn_type_mask(to);
}

static uint64_t binary_float(tn_op op, float a, float b) {
  switch (op) {
  case TN_OP_ADD: return tn_float_bits(a + b);
  case TN_OP_SUB: return tn_float_bits(a - b);
  case TN_OP_MUL: return tn_float_bits(a * b);
  case TN_OP_DIV: return tn_float_bits(a / b);
  case TN_OP_MIN: return tn_float_bits(isnan(b) || b < a ? b : a);
  case TN_OP_MAX: return tn_float_bits(isnan(b) || b > a ? b : a);
  case TN_OP_EQ: return a == b;
  case TN_OP_LT: return a < b;
  default: return a <= b;
  }
}

/* Division rounds down and the remainder takes the divisor's sign, as in Python. Both are zero for a zero divisor. */
static uint64_t divide(tn_op op, tn_type type, uint64_t a, uint64_t b) {
  if (b == 0) return 0;
  if (!tn_is_signed(type)) return op == TN_OP_DIV ? a / b : a % b;
  int64_t x = signed_value(a, type), y = signed_value(b, type);
  if (y == -1) return op == TN_OP_DIV ? -a : 0;
  bool inexact_and_negative = x % y != 0 && (x < 0) != (y < 0);
  return (uint64_t)(op == TN_OP_DIV ? x / y - inexact_and_negative : x % y + (inexact_and_negative ? y : 0));
}

static uint64_t binary_integer(tn_op op, tn_type type, uint64_t a, uint64_t b) {
  bool less = tn_is_signed(type) ? signed_value(a, type) < signed_value(b, type) : a < b;
  bool too_far = b >= (uint64_t)tn_type_bits(type);
  switch (op) {
  case TN_OP_ADD: return a + b;
  case TN_OP_SUB: return a - b;
  case TN_OP_MUL: return a * b;
  case TN_OP_MIN: return less ? a : b;
  case TN_OP_MAX: return less ? b : a;
  case TN_OP_AND: return a & b;
  case TN_OP_OR: return a | b;
  case TN_OP_XOR: return a ^ b;
  case TN_OP_SHL: return too_far ? 0 : a << b;
  case TN_OP_SHR:
    return tn_is_signed(type) ? (uint64_t)(signed_value(a, type) >> (too_far ? 63 : b)) : too_far ? 0 : a >> b;
  case TN_OP_EQ: return a == b;
  case TN_OP_LT: return less;
  case TN_OP_LE: return less || a == b;
  default: return divide(op, type, a, b);
  }
}

uint64_t tn_binary_cell(tn_op op, tn_type type, uint64_t a, uint64_t b) {
  if (type == TN_F32) return binary_float(op, tn_bits_float(a), tn_bits_float(b));
  return binary_integer(op, type, a, b) & tn_type_mask(type);
}

uint64_t tn_evaluate_cell(const tn_graph *graph, const tn_node *node, const uint64_t operands[3]) {
  tn_type type = tn_operand(graph, node, 0)->type;
  switch (node->op) {
  case TN_OP_WHERE: return operands[operands[0] ? 1 : 2];
  case TN_OP_CAST: return tn_cast_cell(operands[0], type, node->type);
  case TN_OP_BITCAST: return tn_read_cell(operands, node->type, 0);
  case TN_OP_FMA:
    return tn_float_bits(fmaf(tn_bits_float(operands[0]), tn_bits_float(operands[1]), tn_bits_float(operands[2])));
  case TN_OP_SQRT: return tn_float_bits(sqrtf(tn_bits_float(operands[0])));
  case TN_OP_ROUND: return tn_float_bits(nearbyintf(tn_bits_float(operands[0])));
  case TN_OP_POPCOUNT: return (uint64_t)__builtin_popcountll(operands[0]);
  default: return tn_binary_cell(node->op, type, operands[0], operands[1]);
  }
}
