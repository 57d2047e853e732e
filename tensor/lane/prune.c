/* Finishes lane code: finds what the outputs need, and judges how to run it. */
#include "tensor/lane/lane.h"

#include <limits.h>
#include <math.h>

enum {
  ASSUMED_TRIPS = 8,
  MAX_COPIES = 4,
  MAX_INTERLEAVED_OPERATIONS = 2200,
  MISPREDICTED_OPERATIONS = 28,
  CHAINS_ENOUGH = 4
};

static bool is_access(tn_lane_op op) { return op >= TN_LANE_LOAD; }

/* Statements are needed for the sake of something else: their variable, their scope or their memory. */
static bool is_needed(const tn_code *code, const tn_instruction *x) {
  if (x->op == TN_LANE_ASSIGN) return code->at[x->operands[0]].live;
  if (x->op == TN_LANE_CONTINUE_IF || x->op == TN_LANE_CLOSE) return code->at[x->scope].live;
  if (!(tn_lane_ops[x->op].flags & TN_LANE_EFFECT)) return false;
  return x->op == TN_LANE_WRITE_BITS || code->memories[x->memory].kind == TN_MEMORY_PORT ||
         code->memories[x->memory].live;
}

static int mark_live(tn_code *code) {
  int count = 0;
  for (tn_instruction *x = code->at + code->count - 1; x > code->at; x--) {
    if (!x->live && !is_needed(code, x)) continue;
    x->live = code->at[x->scope].live = true;
    for (int i = 0; i < tn_lane_ops[x->op].operands; i++) code->at[x->operands[i]].live = true;
    if (is_access(x->op)) code->memories[x->memory].live = true;
    count++;
  }
  return count;
}

/* A region that some lanes want is harmless to the rest. If it is short, running it costs less than a wrong guess of
 * whether it runs, and so it is always entered. Threads of their own have no such guesses. */
static void enter_short_regions(tn_code *code) {
  tn_lane always = tn_code_truth(code, true);
  for (tn_instruction *region = code->at + 1; region < code->at + code->count; region++) {
    if (!region->live || region->op != TN_LANE_REGION || code->at[region->operands[0]].op != TN_LANE_ANY) continue;
    int operations = 0;
    for (const tn_instruction *x = region + 1; x->op != TN_LANE_CLOSE && operations <= MISPREDICTED_OPERATIONS; x++) {
      bool slow = x->op >= TN_LANE_LOOP || tn_lane_ops[x->op].flags & TN_LANE_EACH;
      if (slow && (x->live || x->op == TN_LANE_LOOP || x->op == TN_LANE_REGION)) operations = INT_MAX;
      else operations += x->live && x->varying && tn_lane_ops[x->op].flags & TN_LANE_PURE;
    }
    if (operations <= MISPREDICTED_OPERATIONS / code->copies) region->operands[0] = always;
  }
}

/* The most varying instructions that each need the one before. */
static int longest_chain(const tn_code *code) {
  int *depths = TN_NEW(code->arena, int, code->count), longest = 0;
  for (const tn_instruction *x = code->at + 1; x < code->at + code->count; x++) {
    int *own = &depths[x - code->at];
    for (int i = 0; x->live && x->varying && i < tn_lane_ops[x->op].operands; i++)
      if (depths[x->operands[i]] >= *own) *own = depths[x->operands[i]] + 1;
    if (*own > longest) longest = *own;
  }
  return longest;
}

/* Copies hide the latency of a loop, or of a long chain of instructions. Otherwise the passes overlap by themselves;
 * and a large kernel has enough to do, and too few registers. Copies that use a port lie in one tile. */
static int choose_copies(const tn_code *code, const tn_machine *machine) {
  int loops = 0, operations = 0, most_items = TN_ITEM_ALIGNMENT;
  for (const tn_instruction *x = code->at + 1; x < code->at + code->count; x++) {
    if (!x->live) continue;
    if (is_access(x->op) && x->varying && x->op < TN_LANE_TOTAL) {
      if (code->memories[x->memory].kind == TN_MEMORY_PORT) most_items = machine->tile;
      else if (x->op != TN_LANE_LOAD && x->op != TN_LANE_STORE) return 1;
    }
    loops += x->op == TN_LANE_LOOP;
    operations += x->varying && tn_lane_ops[x->op].flags & TN_LANE_PURE;
  }
  if (code->wide || !machine->vector_bytes || (!loops && CHAINS_ENOUGH * longest_chain(code) < operations)) return 1;
  int copies = MAX_COPIES;
  while (copies > 1 && (copies * operations > MAX_INTERLEAVED_OPERATIONS || copies * code->items > most_items))
    copies /= 2;
  return copies;
}

void tn_code_finish(tn_code *code, const tn_machine *machine) {
  for (int before = -1, after = 0; before != after; after = mark_live(code)) before = after;
  code->copies = choose_copies(code, machine);
  if (machine->vector_bytes && !code->wide) enter_short_regions(code);
  tn_code_order(code);
}

/* In instructions, roughly as AVX2 has them. */
static uint64_t weight_of(const tn_code *code, const tn_instruction *x) {
  bool narrow = code->lane_bits == 32;
  switch (x->varying ? x->op : TN_LANE_ADD) {
  case TN_LANE_MUL: return narrow ? 2 : 6;
  case TN_LANE_MUL_HIGH:
  case TN_LANE_COUNT:
  case TN_LANE_COUNT_IN_BYTE: return 6;
  case TN_LANE_NTH:
  case TN_LANE_NTH_IN_BYTE: return narrow ? 36 : 16;
  case TN_LANE_GATHER:
  case TN_LANE_SCATTER: return 4 * (uint64_t)code->lanes;
  case TN_LANE_JOIN: return 5;
  case TN_LANE_LOW:
  case TN_LANE_HIGH: return 3;
  default: return x->op != TN_LANE_READ && x->op != TN_LANE_VARIABLE;
  }
}

const double *tn_code_times(const tn_code *code) {
  double *times = TN_NEW(code->arena, double, code->count);
  times[0] = 1;
  for (const tn_instruction *x = code->at + 1; x < code->at + code->count; x++) {
    bool opens = x->op == TN_LANE_LOOP || x->op == TN_LANE_REGION;
    times[x - code->at] = times[x->scope] * (opens && x->often >= 0  ? x->often
                                             : x->op == TN_LANE_LOOP ? ASSUMED_TRIPS
                                                                     : 1);
  }
  return times;
}

double tn_code_work(const tn_code *code) {
  const double *times = tn_code_times(code);
  double work = 0;
  for (const tn_instruction *x = code->at + 1; x < code->at + code->count; x++)
    if (x->live && x->op != TN_LANE_CONSTANT) work += times[x - code->at] * (double)weight_of(code, x);
  return work;
}

uint64_t tn_code_cost(const tn_code *code) {
  uint64_t cost = (uint64_t)fmin(tn_code_work(code) / code->items, INT32_MAX) + 1;
  for (const tn_instruction *x = code->at + 1; x < code->at + code->count; x++)
    if (x->live && x->op == TN_LANE_WRITE_BITS) cost += code->at[x->operands[2]].number / 16 + 4;
  return cost;
}
