/* Appends lane instructions: sharing equal ones, scopes, variables and memory. */
#include "tensor/lane/lane.h"

#include <string.h>

enum { BUCKETS = 1 << 14, MAX_INSTRUCTIONS = 1 << 20 };

const tn_lane_row tn_lane_ops[] = {
#define X(name, function, operands, flags) {#function, operands, flags},
    TN_LANE_ARITHMETIC(X) TN_LANE_OTHERS(X)
#undef X
};

tn_code *tn_code_create(tn_arena *arena, const tn_machine *machine, int lane_bits) {
  tn_code *code = TN_NEW(arena, tn_code, 1);
  *code = (tn_code){.arena = arena, .buckets = TN_NEW(arena, tn_lane, BUCKETS), .lane_bits = lane_bits, .copies = 1};
  code->tables_constants = machine->tables_constants;
  code->vectors = machine->vector_bytes;
  code->lanes = code->vectors ? machine->vector_bytes * 8 / lane_bits : 1;
  tn_code_add(code, (tn_instruction){TN_LANE_CONSTANT});
  return code;
}

int tn_code_memory(tn_code *code, tn_memory memory) {
  code->memories = tn_arena_grow(code->arena, code->memories, code->memory_count, sizeof memory);
  code->memories[code->memory_count] = memory;
  return code->memory_count++;
}

int tn_code_port(tn_code *code, int port) {
  for (int memory = 0; memory < code->memory_count; memory++)
    if (code->memories[memory].kind == TN_MEMORY_PORT && code->memories[memory].port == port) return memory;
  return tn_code_memory(code, (tn_memory){TN_MEMORY_PORT, .port = port});
}

tn_lane tn_code_add(tn_code *code, tn_instruction instruction) {
  if (code->count == MAX_INSTRUCTIONS)
    tn_arena_escape(code->arena, TN_INVALID, (tn_site){}, "a kernel unrolls to over %d operations; use TN_WHILE",
                    MAX_INSTRUCTIONS);
  code->at = tn_arena_grow(code->arena, code->at, code->count, sizeof instruction);
  instruction.scope = instruction.op == TN_LANE_CONSTANT ? 0 : code->scope;
  instruction.is_mask |= (tn_lane_ops[instruction.op].flags & TN_LANE_MASK) != 0;
  if (instruction.is_mask && instruction.op != TN_LANE_CONSTANT) instruction.maybe = 1;
  if (!instruction.most || instruction.most > instruction.maybe) instruction.most = instruction.maybe;
  code->at[code->count] = instruction;
  return code->count++;
}

static bool equal(const tn_instruction *a, const tn_instruction *b) {
  return a->op == b->op && a->number == b->number && a->memory == b->memory && a->size == b->size &&
         !memcmp(a->operands, b->operands, sizeof a->operands) &&
         (a->op != TN_LANE_CONSTANT || a->is_mask == b->is_mask);
}

tn_lane tn_code_share(tn_code *code, tn_instruction instruction) {
  uint64_t hash = instruction.number + instruction.op;
  for (int i = 0; i < 4; i++) hash = (hash ^ (uint64_t)instruction.operands[i]) * 0x9e3779b97f4a7c15;
  tn_lane *bucket = &code->buckets[hash / (UINT64_MAX / BUCKETS + 1)];
  for (tn_lane other = *bucket; other; other = code->at[other].twin)
    if (equal(&code->at[other], &instruction) && !code->at[code->at[other].scope].closed) return other;
  instruction.twin = *bucket;
  return *bucket = tn_code_add(code, instruction);
}

tn_lane tn_code_word(tn_code *code, uint64_t value) {
  return tn_code_share(code, (tn_instruction){TN_LANE_CONSTANT, .number = value, .maybe = value});
}

tn_lane tn_code_truth(tn_code *code, bool value) {
  return tn_code_share(code, (tn_instruction){TN_LANE_CONSTANT, .number = value, .maybe = value, .is_mask = true});
}

tn_lane tn_code_given(tn_code *code, tn_lane_op op, int port) {
  uint64_t maybe = op == TN_LANE_ARGUMENT ? UINT64_MAX : op == TN_LANE_INDEX ? TN_ITEM_ALIGNMENT - 1 : UINT64_MAX >> 8;
  return tn_code_share(code,
                       (tn_instruction){op, .number = (uint64_t)port, .maybe = maybe, .varying = op == TN_LANE_INDEX});
}

tn_lane tn_code_any(tn_code *code, tn_lane mask) {
  return code->at[mask].varying ? tn_code_share(code, (tn_instruction){TN_LANE_ANY, {mask}}) : mask;
}

tn_lane tn_code_variable(tn_code *code, tn_lane initial, bool varying, uint64_t maybe) {
  return tn_code_add(
      code, (tn_instruction){
                TN_LANE_VARIABLE, {initial}, .maybe = maybe, .is_mask = code->at[initial].is_mask, .varying = varying});
}

tn_lane tn_code_read(tn_code *code, tn_lane variable) {
  tn_instruction read = code->at[variable];
  read.op = TN_LANE_READ;
  read.operands[0] = variable;
  return tn_code_add(code, read);
}

void tn_code_assign(tn_code *code, tn_lane variable, tn_lane value) {
  tn_code_add(code, (tn_instruction){TN_LANE_ASSIGN, {variable, value}, .varying = code->at[variable].varying});
}

void tn_code_loop(tn_code *code) { code->scope = tn_code_add(code, (tn_instruction){TN_LANE_LOOP, .often = -1}); }

void tn_code_continue_if(tn_code *code, tn_lane condition) {
  if (!tn_code_is(code, condition, true)) tn_code_add(code, (tn_instruction){TN_LANE_CONTINUE_IF, {condition}});
}

void tn_code_region(tn_code *code, tn_lane condition) {
  code->scope = tn_code_add(code, (tn_instruction){TN_LANE_REGION, {condition}, .often = -1});
}

void tn_code_close(tn_code *code) {
  tn_code_add(code, (tn_instruction){TN_LANE_CLOSE});
  code->at[code->scope].closed = true;
  code->scope = code->at[code->scope].scope;
}

void tn_code_expect(tn_code *code, double times) { code->at[code->scope].often = times; }

tn_lane tn_code_for(tn_code *code, tn_lane begin, tn_lane end, uint64_t step) {
  tn_lane variable = tn_code_variable(code, begin, false, UINT64_MAX);
  tn_code_loop(code);
  tn_lane counter = tn_code_read(code, variable);
  tn_code_continue_if(code, tn_code_op(code, TN_LANE_LT, counter, end));
  tn_code_assign(code, variable, tn_code_by(code, TN_LANE_ADD, counter, step));
  return counter;
}

/* A uniform index moves into the offset, and a varying one is gathered. */
static tn_instruction access(tn_code *code, tn_address address, bool writing) {
  tn_lane index = address.index, offset = address.offset ? address.offset : tn_code_word(code, 0);
  tn_lane mask = address.mask ? address.mask : tn_code_truth(code, true), lanes = tn_code_given(code, TN_LANE_INDEX, 0);
  if (index && !code->at[index].varying) {
    offset = tn_code_op(code, TN_LANE_ADD, offset, tn_code_by(code, TN_LANE_MUL, index, (uint64_t)address.size));
    index = 0;
  }
  tn_instruction made = {
      writing ? TN_LANE_STORE : TN_LANE_LOAD,         {offset, mask},           .number = address.stride,
      .maybe = UINT64_MAX >> (64 - 8 * address.size), .memory = address.memory, .size = address.size};
  made.varying = index || address.stride || code->at[mask].varying;
  if (!index) return made;
  made.op = writing ? TN_LANE_SCATTER : TN_LANE_GATHER;
  made.operands[2] = tn_code_op(code, TN_LANE_ADD, index,
                                tn_code_by(code, TN_LANE_MUL, lanes, address.stride / (uint64_t)address.size));
  return made;
}

/* Most of what a wide kernel reads never changes, so those loads can be shared. */
tn_lane tn_code_load(tn_code *code, tn_address address) {
  return (code->wide && !code->memories[address.memory].changes ? tn_code_share
                                                                : tn_code_add)(code, access(code, address, false));
}

void tn_code_store(tn_code *code, tn_address address, tn_lane value) {
  tn_instruction store = access(code, address, true);
  store.operands[store.op == TN_LANE_STORE ? 2 : 3] = value;
  store.varying |= code->at[value].varying;
  tn_code_add(code, store);
}
