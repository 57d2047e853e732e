/* Prints a kernel, a statement for each live instruction. Every operation is a call into the prelude, which is what
 * differs between targets: `s_` for a uniform value, `v_` for a varying word and `m_` for a varying mask,
 * and `d_` for a doubled word.
 * Where a lane is a thread, its arithmetic is `s_` too.
 * Nothing that a user wrote reaches the source, except as numbers. */
#include "tensor/emit/emit.h"

#include <inttypes.h>

enum { STRETCH = 24, LARGE_TILE = 2048 };

typedef struct emitter {
  FILE *file;
  const tn_code *code;
  int depth, copy;
} emitter;

#define PRINT(...) fprintf(e->file, __VA_ARGS__)

static void indent(const emitter *e) { PRINT("%*s", 2 * e->depth, ""); }

static bool is_tabled(const tn_code *code, const tn_instruction *x) {
  return code->tables_constants && x->op == TN_LANE_CONSTANT && !x->is_mask && x->number && x->number != UINT64_MAX;
}

/* Prints a value, widened if it is uniform and a vector is wanted. */
static void value(const emitter *e, tn_lane id, bool vector) {
  const tn_instruction *x = &e->code->at[id];
  bool widen = vector && !x->varying;
  if (widen && is_tabled(e->code, x)) {
    PRINT("constant%d", id);
    return;
  }
  if (widen) PRINT(x->is_mask ? "m_splat(" : "v_splat(");
  if (x->op == TN_LANE_CONSTANT) PRINT(x->number < 1000 ? "%" PRIu64 "ULL" : "0x%" PRIx64 "ULL", x->number);
  else if (x->varying && e->code->copies > 1) PRINT("x%d_%d", id, e->copy);
  else PRINT("x%d", id);
  if (widen) PRINT(")");
}

static void surround(const emitter *e, const char *before, tn_lane id, bool vector, const char *after) {
  PRINT("%s", before);
  value(e, id, vector);
  PRINT("%s", after);
}

static void declare(const emitter *e, const tn_instruction *x) {
  PRINT("%s%s ", x->op == TN_LANE_VARIABLE ? "" : "const ",
        !x->varying                            ? "u64"
        : x->is_mask                           ? "mask"
        : x->doubled                           ? "doubled"
        : x->real && x->op == TN_LANE_VARIABLE ? "real"
                                               : "word");
  value(e, (tn_lane)(x - e->code->at), false);
  PRINT(" = ");
}

static void arithmetic(const emitter *e, const tn_instruction *x) {
  const tn_lane_row *row = &tn_lane_ops[x->op];
  bool on_masks = x->varying && x->is_mask && !(row->flags & TN_LANE_MASK);
  PRINT("%c_%s(", on_masks ? 'm' : x->varying && e->code->vectors ? 'v' : 's', row->function);
  for (int i = 0; i < row->operands; i++) {
    if (i) PRINT(", ");
    value(e, x->operands[i], x->varying && !(row->flags & TN_LANE_RAW_LAST && i == row->operands - 1));
  }
  PRINT(")");
}

/* A selection against zero is one instruction everywhere, which a general one is not. */
static bool select_or_zero(const emitter *e, const tn_instruction *x) {
  bool keep = tn_code_is(e->code, x->operands[2], 0);
  if (x->op != TN_LANE_SELECT || !x->varying || !(keep || tn_code_is(e->code, x->operands[1], 0))) return false;
  surround(e, keep ? "v_keep(" : "v_drop(", x->operands[0], true, ", ");
  surround(e, "", x->operands[keep ? 1 : 2], true, ")");
  return true;
}

/* So is the lesser or greater of two words, in lanes of 32 bits. */
static bool select_extreme(const emitter *e, const tn_instruction *x) {
  const tn_instruction *test = &e->code->at[x->operands[0]];
  if (x->op != TN_LANE_SELECT || !test->varying || e->code->lane_bits != 32 ||
      (test->op != TN_LANE_LT && test->op != TN_LANE_LT_SMALL))
    return false;
  bool lesser = test->operands[0] == x->operands[1];
  if (test->operands[!lesser] != x->operands[1] || test->operands[lesser] != x->operands[2]) return false;
  surround(e, lesser ? "v_min(" : "v_max(", x->operands[1], true, ", ");
  surround(e, "", x->operands[2], true, ")");
  return true;
}

static char kind_of(const tn_instruction *x) { return (char)(x->doubled ? 'd' : x->varying ? 'v' : 's'); }

/* The condition that is the same in every lane, if an access's mask has one beside its lanes. */
static tn_lane uniform_part(const tn_code *code, const tn_instruction *x) {
  const tn_instruction *mask = &code->at[x->operands[1]];
  return mask->op == TN_LANE_AND && !code->at[mask->operands[1]].varying ? mask->operands[1] : 0;
}

/* How many lanes an access touches, if those are always the first few of a whole vector, or for a load else none. */
static int leading_lanes(const tn_code *code, const tn_instruction *x) {
  const tn_instruction *mask = &code->at[x->operands[1]];
  if (x->op == TN_LANE_LOAD && uniform_part(code, x)) mask = &code->at[mask->operands[0]];
  bool adjacent = x->op == TN_LANE_STORE || x->op == TN_LANE_LOAD;
  bool leading = code->wide && code->vectors && adjacent && x->number * 8 == (uint64_t)code->lane_bits &&
                 x->size * 8 == code->lane_bits && mask->op == TN_LANE_LT_SMALL &&
                 code->at[mask->operands[0]].op == TN_LANE_INDEX && tn_code_is_constant(code, mask->operands[1]) &&
                 code->at[mask->operands[1]].number < (uint64_t)code->lanes;
  return leading ? (int)code->at[mask->operands[1]].number : 0;
}

/* Which of the prelude's ways suits the mask that an access is likely to have. */
static const char *manner_of(const tn_code *code, const tn_instruction *x) {
  bool every_lane = tn_code_is_constant(code, x->operands[1]);
  if (!x->varying || x->doubled || x->op == TN_LANE_STREAM) return "";
  if (x->op == TN_LANE_GATHER) return code->wide || every_lane ? "_most" : "";
  return leading_lanes(code, x) ? "_first" : code->wide && !every_lane ? "_some" : "";
}

static void access(const emitter *e, const tn_instruction *x) {
  int leading = leading_lanes(e->code, x);
  if (leading && uniform_part(e->code, x)) surround(e, "!", uniform_part(e->code, x), false, " ? v_splat(0) : ");
  PRINT("%c_%s%s((u8 *)memory%d + ", kind_of(x), tn_lane_ops[x->op].function, manner_of(e->code, x), x->memory);
  if (e->copy && e->code->memories[x->memory].kind == TN_MEMORY_LOCAL)
    PRINT("sizeof memory%d / %d * %d + ", x->memory, e->code->copies, e->copy);
  else if (e->copy && (x->op == TN_LANE_LOAD || x->op == TN_LANE_STORE))
    PRINT("%" PRIu64 " + ", x->number * (uint64_t)(e->copy * e->code->lanes));
  surround(e, "(i64)", x->operands[0], false, "");
  PRINT(", %d", x->size);
  if (x->varying && (x->op == TN_LANE_LOAD || x->op == TN_LANE_STORE))
    PRINT(", %" PRIu64, leading ? (uint64_t)leading : x->number);
  for (int i = 1; i < tn_lane_ops[x->op].operands; i++) {
    PRINT(", ");
    value(e, x->operands[i], x->varying && (x->op != TN_LANE_STREAM || i > 1));
  }
  PRINT(")");
}

static void any_lane(emitter *e, tn_lane mask) {
  PRINT("m_any(");
  for (int copy = 1; copy < e->code->copies; copy++) PRINT("m_or(");
  for (e->copy = 0; e->copy < e->code->copies; e->copy++) {
    if (e->copy) PRINT(", ");
    value(e, mask, true);
    if (e->copy) PRINT(")");
  }
  PRINT(")");
}

/* Vectors are given the source of every lane, and threads work out their own. */
static void shuffle(const emitter *e, const tn_instruction *x) {
  int keep = (int)(x->number & 0xff), flip = (int)(x->number >> 8 & 0xff), pick = (int)(x->number >> 16),
      lanes = e->code->lanes;
  surround(e, "v_shuffle(", x->operands[0], true, ", ");
  if (e->code->vectors) value(e, x->operands[1], true);
  else PRINT("%d, %d", keep, flip);
  for (int i = 0; e->code->vectors && i < lanes; i++) PRINT(", %d", ((i & keep) ^ flip) + (i & pick ? lanes : 0));
  PRINT(")");
}

static void expression(emitter *e, const tn_instruction *x) {
  switch (x->op) {
  case TN_LANE_ARGUMENT: PRINT("port%d.value", (int)x->number); break;
  case TN_LANE_BOUND: PRINT("port%d.data != 0", (int)x->number); break;
  case TN_LANE_FIRST: PRINT("item"); break;
  case TN_LANE_END: PRINT("end"); break;
  case TN_LANE_INDEX: PRINT("v_index() + %d", e->copy * e->code->lanes); break;
  case TN_LANE_ANY: any_lane(e, x->operands[0]); break;
  case TN_LANE_VARIABLE:
    surround(e, x->real ? "v_as_real(" : "", x->operands[0], x->varying, x->real ? ")" : "");
    break;
  case TN_LANE_READ: surround(e, x->real ? "v_as_word(" : "", x->operands[0], x->varying, x->real ? ")" : ""); break;
  case TN_LANE_LOAD:
  case TN_LANE_GATHER: access(e, x); break;
  case TN_LANE_BITS: surround(e, "m_bits(", x->operands[0], true, ")"); break;
  case TN_LANE_LEAD: surround(e, "v_lead(", x->operands[0], true, ")"); break;
  case TN_LANE_SHUFFLE: shuffle(e, x); break;
  default:
    if (!select_or_zero(e, x) && !select_extreme(e, x)) arithmetic(e, x);
  }
}

/* The words of a large tile are read in no order that a processor foresees, so each asks for its twin in the next. */
static void prefetch_next_tile(const emitter *e, const tn_instruction *x) {
  const tn_code *code = e->code;
  if ((x->op != TN_LANE_LOAD && x->op != TN_LANE_GATHER) || !code->vectors || e->copy) return;
  uint64_t next = code->memories[x->memory].tile_bytes;
  tn_lane scope = x->scope;
  while (scope && code->at[scope].op != TN_LANE_LOOP) scope = code->at[scope].scope;
  if (scope || next < LARGE_TILE) return;
  indent(e);
  PRINT("s_prefetch(memory%d + %" PRIu64, x->memory, next);
  surround(e, " + ", x->operands[0], false, "");
  if (x->op == TN_LANE_GATHER) surround(e, " + 8 * v_lead(", x->operands[2], true, ")");
  PRINT(", 8);\n");
}

static void statement(emitter *e, const tn_instruction *x) {
  int id = (int)(x - e->code->at);
  prefetch_next_tile(e, x);
  e->depth -= x->op == TN_LANE_CLOSE;
  indent(e);
  e->depth += x->op == TN_LANE_LOOP || x->op == TN_LANE_REGION;
  switch (x->op) {
  case TN_LANE_LOOP: PRINT("for (;;) {\n"); return;
  case TN_LANE_REGION: surround(e, "if (", x->operands[0], false, ") {\n"); return;
  case TN_LANE_CLOSE: PRINT("}\n"); return;
  case TN_LANE_CONTINUE_IF: surround(e, "if (!", x->operands[0], false, ") break"); break;
  case TN_LANE_ASSIGN:
    value(e, x->operands[0], false);
    if (e->code->at[x->operands[0]].real) surround(e, " = v_as_real(", x->operands[1], true, ")");
    else surround(e, " = ", x->operands[1], x->varying, "");
    break;
  case TN_LANE_STORE:
  case TN_LANE_STREAM:
  case TN_LANE_PREFETCH:
  case TN_LANE_SCATTER: access(e, x); break;
  case TN_LANE_TOTAL:
  case TN_LANE_LEAST:
    PRINT("total%d = %c_%s(total%d", id, kind_of(x), x->op == TN_LANE_TOTAL ? "add" : "lesser", id);
    surround(e, ", ", x->operands[0], true, ")");
    break;
  case TN_LANE_WRITE_BITS:
    PRINT("write_bits(port%d.data", (int)e->code->at[x->operands[3]].number);
    surround(e, ", ", x->operands[0], false, ", ");
    PRINT("memory%d, %" PRIu64 ", %" PRIu64 ", %" PRIu64 ", item, end)", x->memory, e->code->at[x->operands[1]].number,
          e->code->at[x->operands[2]].number, x->number);
    break;
  default: declare(e, x); expression(e, x);
  }
  PRINT(";\n");
}

static bool joins_copies(const tn_instruction *x) {
  return x->op == TN_LANE_ANY || (x->op >= TN_LANE_LOOP && x->op <= TN_LANE_CLOSE);
}

/* Prints some instructions from `first`, one copy after another, and returns the next. A short stretch keeps the copies
 * close enough for the processor to overlap them, and yet their temporaries do not all need registers at once. */
static int stretch(emitter *e, int first) {
  const tn_instruction *at = e->code->at;
  const tn_lane *order = e->code->order;
  int end = first + 1;
  for (int length = 1;
       !joins_copies(&at[order[first]]) && end < e->code->ordered && !joins_copies(&at[order[end]]) && length < STRETCH;
       end++)
    length += at[order[end]].varying;
  for (int copy = 0; copy < e->code->copies; copy++)
    for (int i = first; i < end; i++) {
      e->copy = copy;
      if (at[order[i]].varying || !copy) statement(e, &at[order[i]]);
    }
  return end;
}

static void declare_memory(const emitter *e, int index) {
  const tn_memory *memory = &e->code->memories[index];
  if (memory->kind == TN_MEMORY_PORT) PRINT("  u8 *const memory%d = port%d.data;\n", index, memory->port);
  if (memory->kind == TN_MEMORY_LOCAL) PRINT("  word memory%d[%" PRId64 "];\n", index, memory->count * e->code->copies);
  if (memory->kind != TN_MEMORY_TABLE) return;
  PRINT("  static const u%d memory%d[] = {", 8 * memory->size, index);
  for (int64_t i = 0; i < memory->count; i++) PRINT("%s0x%" PRIx64 ",", i % 8 ? " " : "\n    ", memory->values[i]);
  PRINT("};\n");
}

/* Marked as used, a vector is one that the compiler cannot take for a constant, and so must read from memory. */
static void declare_constants(const emitter *e) {
  const tn_code *code = e->code;
  bool *wanted = TN_NEW(code->arena, bool, code->count);
  for (const tn_instruction *x = code->at + 1; x < code->at + code->count; x++)
    for (int i = 0; x->live && x->varying && i < tn_lane_ops[x->op].operands; i++) wanted[x->operands[i]] = true;
  for (int id = 1; id < code->count; id++)
    if (wanted[id] && is_tabled(code, &code->at[id]))
      PRINT("  static word constant%d __attribute__((used)) = REPEAT(0x%" PRIx64 "ULL);\n", id, code->at[id].number);
}

static bool is_total(const tn_instruction *x) { return x->live && (x->op == TN_LANE_TOTAL || x->op == TN_LANE_LEAST); }

static void find_ports(const tn_code *code, bool used[TN_MAX_PORTS]) {
  for (const tn_instruction *x = code->at; x < code->at + code->count; x++)
    if (x->live && (x->op == TN_LANE_ARGUMENT || x->op == TN_LANE_BOUND)) used[x->number] = true;
  for (const tn_memory *memory = code->memories; memory < code->memories + code->memory_count; memory++)
    if (memory->live && memory->kind == TN_MEMORY_PORT) used[memory->port] = true;
}

tn_frame tn_frame_of(const tn_code *code) {
  tn_frame frame = {code->lane_bits, code->lanes, TN_MAX_PORTS};
  bool used[TN_MAX_PORTS] = {};
  find_ports(code, used);
  while (frame.ports > 1 && !used[frame.ports - 1]) frame.ports--;
  for (const tn_instruction *x = code->at; x < code->at + code->count; x++)
    if (x->live && x->op == TN_LANE_WRITE_BITS && code->memories[x->memory].count > frame.staged_words)
      frame.staged_words = (int)code->memories[x->memory].count;
  return frame;
}

static void declare_ports(const emitter *e) {
  bool used[TN_MAX_PORTS] = {};
  find_ports(e->code, used);
  for (int port = 0; port < TN_MAX_PORTS; port++)
    if (used[port]) PRINT("  const argument port%d = ARGUMENT(%d);\n", port, port);
}

void tn_emit_kernel(FILE *file, const tn_code *code, const char *name) {
  emitter state = {file, code, 2, 0}, *e = &state;
  const tn_instruction *first = code->at + 1, *end = code->at + code->count;
  PRINT("\nKERNEL(%s) {\n", name);
  declare_ports(e);
  declare_constants(e);
  for (int memory = 0; memory < code->memory_count; memory++)
    if (code->memories[memory].live) declare_memory(e, memory);
  for (const tn_instruction *x = first; x < end; x++)
    if (is_total(x))
      PRINT("  %s total%d = %c_splat(%s);\n", x->doubled ? "doubled" : "word", (int)(x - code->at), kind_of(x),
            x->op == TN_LANE_TOTAL ? "0" : "~0ULL");
  if (code->wide) PRINT("  WITH_UNITS {\n");
  else PRINT("  EACH_PASS(%d) {\n", code->items * code->copies);
  for (int i = 0; i < code->ordered;) i = stretch(e, i);
  PRINT("  }\n");
  for (const tn_instruction *x = first; x < end; x++)
    if (is_total(x))
      PRINT("  if (memory%d) %c_%s(memory%d + %d, total%d);\n", x->memory, kind_of(x), tn_lane_ops[x->op].function,
            x->memory, 8 * (int)x->number, (int)(x - code->at));
  PRINT("}\n");
}
