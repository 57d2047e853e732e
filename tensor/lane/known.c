/* What is known of a pure instruction at compile time. Constants are computed by the very prelude that kernels use. */
#include "tensor/emit/prelude/scalar.h"
#include "tensor/lane/lane.h"

#include <stdckdint.h>

#define CALL_1(function) function(a)
#define CALL_2(function) function(a, b)
#define CALL_3(function) function(a, b, c)

uint64_t tn_code_compute(tn_lane_op op, uint64_t a, uint64_t b, uint64_t c) {
  switch (op) {
#define X(name, function, operands, flags) \
  case TN_LANE_##name: return CALL_##operands(s_##function);
    TN_LANE_ARITHMETIC(X) /* NOLINT(bugprone-branch-clone) */
#undef X
  default: return 0;
  }
}

/* Every bit up to the highest of `bound`. */
static uint64_t up_to(uint64_t bound) { return bound ? UINT64_MAX >> __builtin_clzll(bound) : 0; }

uint64_t tn_code_most(const tn_code *code, const tn_instruction *instruction) {
  uint64_t a = code->at[instruction->operands[0]].most, b = code->at[instruction->operands[1]].most;
  uint64_t c = code->at[instruction->operands[2]].most, bound;
  switch (instruction->op) {
  case TN_LANE_ADD: return ckd_add(&bound, a, b) ? UINT64_MAX : bound;
  case TN_LANE_MUL:
  case TN_LANE_MUL32:
  case TN_LANE_MUL_NARROW: return ckd_mul(&bound, a, b) ? UINT64_MAX : bound;
  case TN_LANE_MUL_HIGH: return s_mul_high(a > UINT32_MAX ? UINT32_MAX : a, b > UINT32_MAX ? UINT32_MAX : b);
  case TN_LANE_SHL_BY: return b < 64 && a <= UINT64_MAX >> b ? a << b : UINT64_MAX;
  case TN_LANE_AND: return a < b ? a : b;
  case TN_LANE_SELECT: return b > c ? b : c;
  case TN_LANE_COUNT:
  case TN_LANE_COUNT_IN_BYTE: return s_count(code->at[instruction->operands[0]].maybe);
  default: return UINT64_MAX;
  }
}

uint64_t tn_code_maybe(const tn_code *code, const tn_instruction *instruction) {
  uint64_t a = code->at[instruction->operands[0]].maybe, b = code->at[instruction->operands[1]].maybe;
  uint64_t c = code->at[instruction->operands[2]].maybe;
  switch (instruction->op) {
  case TN_LANE_ADD:
  case TN_LANE_MUL:
  case TN_LANE_MUL_NARROW:
  case TN_LANE_MUL_HIGH:
  case TN_LANE_COUNT:
  case TN_LANE_COUNT_IN_BYTE: return up_to(tn_code_most(code, instruction));
  case TN_LANE_MUL32: return up_to(s_mul32(a, b)) & up_to(tn_code_most(code, instruction));
  case TN_LANE_AND:
  case TN_LANE_SHL_BY:
  case TN_LANE_SHR_BY:
  case TN_LANE_REVERSE_BYTES:
  case TN_LANE_MIRROR_BYTES:
  case TN_LANE_TRANSPOSE:
  case TN_LANE_FUNNEL: return tn_code_compute(instruction->op, a, b, c);
  case TN_LANE_OR:
  case TN_LANE_XOR: return a | b;
  case TN_LANE_WITHOUT: return a;
  case TN_LANE_SHL: return b < 64 && a <= UINT64_MAX >> b ? up_to(a << b) : UINT64_MAX;
  case TN_LANE_SHR: return up_to(a);
  case TN_LANE_SELECT: return b | c;

  case TN_LANE_NTH:
  case TN_LANE_NTH_IN_BYTE: return 127;
  case TN_LANE_FADD: return tn_is_finite_within(a | b) && !(a && b) ? a | b : UINT32_MAX;
  case TN_LANE_FSUB:
  case TN_LANE_FMUL:
  case TN_LANE_FDIV:
  case TN_LANE_FMIN:
  case TN_LANE_FMAX:
  case TN_LANE_FMA:
  case TN_LANE_FSQRT:
  case TN_LANE_FROUND:
  case TN_LANE_TO_I32:
  case TN_LANE_FROM_I32:
  case TN_LANE_TO_FLOAT: return UINT32_MAX;
  default: return UINT64_MAX;
  }
}
