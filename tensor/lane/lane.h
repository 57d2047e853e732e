/* Lane code: the one representation that every kernel is lowered to and emitted from.
 *
 * It is a list of instructions in single-assignment form, with nested loops and regions and a few mutable variables.
 * A value is a word or a mask, and is uniform (one number, a scalar) or varying (one number a lane, a vector). Uniform
 * words have 64 bits; varying ones have the kernel's `lane_bits`. Pure instructions are simplified and merged as they
 * are added, and each tracks which of its bits may be set. */
#ifndef TENSOR_LANE_LANE_H
#define TENSOR_LANE_LANE_H

#include "tensor/support/arena.h"

enum {
  TN_LANE_PURE = 1,
  TN_LANE_COMMUTES = 2,
  TN_LANE_MASK = 4,     /* yields a mask */
  TN_LANE_RAW_LAST = 8, /* the last operand is a constant, which stays a scalar */
  TN_LANE_EACH = 16,    /* has no vector form, so the scalar one runs on each lane */
  TN_LANE_EFFECT = 32,
  TN_LANE_SYMMETRIC = TN_LANE_PURE | TN_LANE_COMMUTES,
};

/* X(name, prelude function, operands, flags). emit/prelude/scalar.h defines what the pure ones compute. */
#define TN_LANE_ARITHMETIC(X)                               \
  X(ADD, add, 2, TN_LANE_SYMMETRIC)                         \
  X(SUB, sub, 2, TN_LANE_PURE)                              \
  X(MUL, mul, 2, TN_LANE_SYMMETRIC)                         \
  X(MUL32, mul32, 2, TN_LANE_SYMMETRIC)                     \
  X(MUL_NARROW, mul_narrow, 2, TN_LANE_PURE)                \
  X(MUL_HIGH, mul_high, 2, TN_LANE_SYMMETRIC)               \
  X(AND, and, 2, TN_LANE_SYMMETRIC)                         \
  X(OR, or, 2, TN_LANE_SYMMETRIC)                           \
  X(XOR, xor, 2, TN_LANE_SYMMETRIC)                         \
  X(WITHOUT, without, 2, TN_LANE_PURE)                      \
  X(SHL, shl, 2, TN_LANE_PURE)                              \
  X(SHR, shr, 2, TN_LANE_PURE)                              \
  X(SHL_BY, shl_by, 2, TN_LANE_PURE | TN_LANE_RAW_LAST)     \
  X(SHR_BY, shr_by, 2, TN_LANE_PURE | TN_LANE_RAW_LAST)     \
  X(FUNNEL, funnel, 3, TN_LANE_PURE | TN_LANE_RAW_LAST)     \
  X(REVERSE_BYTES, reverse_bytes, 1, TN_LANE_PURE)          \
  X(MIRROR_BYTES, mirror_bytes, 1, TN_LANE_PURE)            \
  X(TRANSPOSE, transpose, 1, TN_LANE_PURE)                  \
  X(EQ, eq, 2, TN_LANE_SYMMETRIC | TN_LANE_MASK)            \
  X(NE, ne, 2, TN_LANE_SYMMETRIC | TN_LANE_MASK)            \
  X(LT, lt, 2, TN_LANE_PURE | TN_LANE_MASK)                 \
  X(LT_SMALL, lt_small, 2, TN_LANE_PURE | TN_LANE_MASK)     \
  X(SELECT, select, 3, TN_LANE_PURE)                        \
  X(COUNT, count, 1, TN_LANE_PURE)                          \
  X(COUNT_IN_BYTE, count_in_byte, 1, TN_LANE_PURE)          \
  X(NTH, nth, 2, TN_LANE_PURE)                              \
  X(NTH_IN_BYTE, nth_in_byte, 2, TN_LANE_PURE)              \
  X(FADD, fadd, 2, TN_LANE_PURE)                            \
  X(FSUB, fsub, 2, TN_LANE_PURE)                            \
  X(FMUL, fmul, 2, TN_LANE_PURE)                            \
  X(FDIV, fdiv, 2, TN_LANE_PURE)                            \
  X(FMIN, fmin, 2, TN_LANE_PURE)                            \
  X(FMAX, fmax, 2, TN_LANE_PURE)                            \
  X(FMA, fma, 3, TN_LANE_PURE)                              \
  X(FSQRT, fsqrt, 1, TN_LANE_PURE)                          \
  X(FROUND, fround, 1, TN_LANE_PURE)                        \
  X(FEQ, feq, 2, TN_LANE_PURE | TN_LANE_MASK)               \
  X(FLT, flt, 2, TN_LANE_PURE | TN_LANE_MASK)               \
  X(FLE, fle, 2, TN_LANE_PURE | TN_LANE_MASK)               \
  X(FROM_I32, from_i32, 1, TN_LANE_PURE)                    \
  X(TO_I32, to_i32, 1, TN_LANE_PURE)                        \
  X(TO_FLOAT, to_float, 3, TN_LANE_PURE | TN_LANE_EACH)     \
  X(FROM_FLOAT, from_float, 3, TN_LANE_PURE | TN_LANE_EACH) \
  X(DIVIDE, divide, 3, TN_LANE_PURE | TN_LANE_EACH)

/* With each instruction's operands and {number}. */
#define TN_LANE_OTHERS(X)                                                                                        \
  X(CONSTANT, constant, 0, 0)                  /* {value} */                                                     \
  X(ARGUMENT, argument, 0, 0)                  /* {port}: its tn_argument.value */                               \
  X(BOUND, bound, 0, TN_LANE_MASK)             /* {port} */                                                      \
  X(FIRST, first, 0, 0)                        /* the first item of this pass */                                 \
  X(END, end, 0, 0)                            /* the end of this call's items */                                \
  X(INDEX, index, 0, 0)                        /* 0, 1, 2... across the lanes */                                 \
  X(ANY, any, 1, TN_LANE_MASK)                 /* mask: whether any lane is set */                               \
  X(BITS, bits, 1, 0)                          /* mask: a bit for each lane */                                   \
  X(LOWEST, lowest, 1, 0)                      /* uniform word, not zero: the place of its lowest bit */         \
  X(LEAD, lead, 1, 0)                          /* word: its first lane */                                        \
  X(SHUFFLE, shuffle, 2, TN_LANE_PURE)         /* words {keep, flip and pick, a byte each}: see tn_shuffle() */  \
  X(JOIN, join, 2, TN_LANE_PURE)               /* low, high: a doubled value */                                  \
  X(LOW, low, 1, TN_LANE_PURE)                 /* doubled value */                                               \
  X(HIGH, high, 1, TN_LANE_PURE)               /* doubled value */                                               \
  X(BEYOND, beyond, 0, 0)                      /* what narrow lanes cannot compute; never printed */             \
  X(VARIABLE, variable, 1, 0)                  /* initial value */                                               \
  X(READ, read, 1, 0)                          /* variable */                                                    \
  X(ASSIGN, assign, 2, 0)                      /* variable, value */                                             \
  X(LOOP, loop, 0, 0)                          /* opens a scope that repeats */                                  \
  X(CONTINUE_IF, continue_if, 1, 0)            /* uniform mask: else leaves the loop */                          \
  X(REGION, region, 1, 0)                      /* uniform mask: opens a scope that is otherwise skipped */       \
  X(CLOSE, close, 0, 0)                        /* closes the scope */                                            \
  X(LOAD, load, 2, 0)                          /* byte offset, mask {bytes between lanes, or 0} */               \
  X(GATHER, gather, 3, 0)                      /* byte offset, mask, element index */                            \
  X(STORE, store, 3, TN_LANE_EFFECT)           /* byte offset, mask, value {bytes between lanes, or 0} */        \
  X(STREAM, stream, 3, TN_LANE_EFFECT)         /* byte offset, whether to pass the caches by, a whole vector */  \
  X(PREFETCH, prefetch, 1, TN_LANE_EFFECT)     /* byte offset */                                                 \
  X(SCATTER, scatter, 4, TN_LANE_EFFECT)       /* byte offset, mask, element index, value */                     \
  X(WRITE_BITS, write_bits, 4, TN_LANE_EFFECT) /* format, channels, cells, port {levels}: from a local memory */ \
  X(TOTAL, total, 1, TN_LANE_EFFECT)           /* value {element}: adds every lane to the memory */              \
  X(LEAST, least, 1, TN_LANE_EFFECT)           /* value {element}: lowers the memory to the least lane */

typedef enum tn_lane_op {
#define X(name, function, operands, flags) TN_LANE_##name,
  TN_LANE_ARITHMETIC(X) TN_LANE_OTHERS(X)
#undef X
} tn_lane_op;

typedef struct tn_lane_row {
  const char *function;
  int operands, flags;
} tn_lane_row;
extern const tn_lane_row tn_lane_ops[];

/* An instruction's position, which also names its value. 0 is none. */
typedef int tn_lane;

typedef struct tn_instruction {
  tn_lane_op op;
  tn_lane operands[4];
  uint64_t number;
  double often;   /* for a LOOP or REGION: how many times it is expected to run, or -1 if that is not known */
  uint64_t maybe; /* the bits that may be set */
  uint64_t most;  /* its largest value, if that is less than `maybe`; else the same, once it is added */
  bool is_mask, varying;
  bool doubled;     /* yields or takes 64 bits a lane, in lanes of 32 */
  bool real;        /* a varying VARIABLE that holds floats, which a C compiler must be told to keep in one register */
  bool live;        /* after pruning */
  bool closed;      /* for a LOOP or REGION: its scope has ended */
  int memory, size; /* which memory is accessed, and the bytes of an element */
  tn_lane scope;    /* the enclosing LOOP or REGION */
  tn_lane twin;     /* the next instruction in the same hash bucket */
} tn_instruction;

typedef struct tn_memory {
  enum { TN_MEMORY_PORT, TN_MEMORY_LOCAL, TN_MEMORY_TABLE } kind;
  int port;
  int64_t count;          /* a local's words, or a table's elements */
  int size;               /* a table's bytes an element */
  const uint64_t *values; /* a table's */
  uint64_t tile_bytes;    /* a port's, if it is TN_TILES */
  bool changes;           /* a wide kernel both reads and writes it */
  bool live;
} tn_memory;

/* What lowering needs to know of a machine. */
typedef struct tn_machine {
  int vector_bytes; /* 0 where each lane is a thread */
  int registers;
  int tile;              /* the items that a tile of TN_TILES memory holds */
  bool tables_constants; /* its compilers would build a constant vector from a scalar at each use, which is slower than
                            a load */
} tn_machine;

typedef struct tn_code {
  tn_arena *arena;
  tn_instruction *at;
  tn_memory *memories;
  tn_lane *buckets;
  tn_lane *order; /* once finished: the live instructions other than constants, as they are to be printed */
  int count, ordered, memory_count;
  tn_lane scope;
  int lane_bits, lanes;
  int items;  /* that one pass over the code advances, in one copy */
  int copies; /* of the varying work, interleaved to hide latency */
  int array_copies;
  bool wide;
  bool vectors; /* the lanes are those of a vector, not threads */
  bool tables_constants;
} tn_code;

/* Every launch is split at multiples of this, which `items` times `copies` divides. */
enum { TN_ITEM_ALIGNMENT = 32 };

tn_code *tn_code_create(tn_arena *arena, const tn_machine *machine, int lane_bits);
int tn_code_memory(tn_code *code, tn_memory memory);
int tn_code_port(tn_code *code, int port);

/* Adds an instruction as it is; tn_code_share() reuses an equal one if that is in scope. */
tn_lane tn_code_add(tn_code *code, tn_instruction instruction);
tn_lane tn_code_share(tn_code *code, tn_instruction instruction);

tn_lane tn_code_word(tn_code *code, uint64_t value);
tn_lane tn_code_truth(tn_code *code, bool value);
/* ARGUMENT, BOUND, FIRST, END or INDEX. */
tn_lane tn_code_given(tn_code *code, tn_lane_op op, int port);
tn_lane tn_code_any(tn_code *code, tn_lane mask);

/* Pure instructions, simplified (simplify.c). tn_code_by() takes a constant second operand. */
tn_lane tn_code_ternary(tn_code *code, tn_lane_op op, tn_lane a, tn_lane b, tn_lane c);
tn_lane tn_code_op(tn_code *code, tn_lane_op op, tn_lane a, tn_lane b);
tn_lane tn_code_by(tn_code *code, tn_lane_op op, tn_lane a, uint64_t constant);
tn_lane tn_code_select(tn_code *code, tn_lane mask, tn_lane a, tn_lane b);
tn_lane tn_code_not(tn_code *code, tn_lane mask);
/* The bits that an instruction may set, its largest value, and its value for constant operands (known.c). */
uint64_t tn_code_maybe(const tn_code *code, const tn_instruction *instruction);
uint64_t tn_code_most(const tn_code *code, const tn_instruction *instruction);
uint64_t tn_code_compute(tn_lane_op op, uint64_t a, uint64_t b, uint64_t c);
/* Whether a float that may set only these bits lacks one of the exponent's. */
static inline bool tn_is_finite_within(uint64_t maybe) { return ~maybe & 0x7f800000; }

/* A variable only ever holds values within `maybe`. */
tn_lane tn_code_variable(tn_code *code, tn_lane initial, bool varying, uint64_t maybe);
tn_lane tn_code_read(tn_code *code, tn_lane variable);
void tn_code_assign(tn_code *code, tn_lane variable, tn_lane value);

void tn_code_loop(tn_code *code);
void tn_code_continue_if(tn_code *code, tn_lane condition);
void tn_code_region(tn_code *code, tn_lane condition);
void tn_code_close(tn_code *code);
/* Says how many times the scope that was just opened is likely to run. */
void tn_code_expect(tn_code *code, double times);
/* Opens a loop from `begin`, by `step`, while below `end`, and returns its counter. End it with tn_code_close(). */
tn_lane tn_code_for(tn_code *code, tn_lane begin, tn_lane end, uint64_t step);

/* Where each lane's element is: offset + lane * stride + index * size, in bytes. A varying index is signed, and needs a
 * stride that is a multiple of the size. Lanes outside `mask` touch nothing, and read zero. */
typedef struct tn_address {
  int memory, size;
  tn_lane offset, index, mask;
  uint64_t stride;
} tn_address;
tn_lane tn_code_load(tn_code *code, tn_address address);
void tn_code_store(tn_code *code, tn_address address, tn_lane value);

static inline bool tn_code_is_constant(const tn_code *code, tn_lane value) {
  return code->at[value].op == TN_LANE_CONSTANT;
}
static inline bool tn_code_is(const tn_code *code, tn_lane value, uint64_t constant) {
  return tn_code_is_constant(code, value) && code->at[value].number == constant;
}

/* Marks what is live, and chooses the number of copies (prune.c). */
void tn_code_finish(tn_code *code, const tn_machine *machine);
/* The same finished code in lanes of 32 bits, or NULL (narrow.c). It must have been made with that many lanes. */
tn_code *tn_code_narrow(const tn_code *code, const tn_machine *machine);
void tn_code_order(tn_code *code);
/* How often each instruction is expected to run, in one pass or unit. */
const double *tn_code_times(const tn_code *code);
/* A rough count of the instructions that one item takes. */
uint64_t tn_code_cost(const tn_code *code);
/* The same for one pass or unit, without writing rows of bools. */
double tn_code_work(const tn_code *code);

#endif
