/* Chooses the order in which live instructions are printed. Lowering goes a tensor at a time, so that a long output has
 * all its words computed, and wanting registers, before the first is stored. Here each store comes instead straight
 * after what it needs. Nothing moves across the edge of a scope or any other statement, and no load crosses a store to
 * its own memory. */
#include "tensor/lane/lane.h"

enum { LONGEST_STRETCH = 8192 };

typedef struct sorter {
  tn_code *code;
  bool *placed;
} sorter;

static void place(sorter *s, tn_lane id) {
  const tn_instruction *x = &s->code->at[id];
  if (s->placed[id] || !x->live || x->op == TN_LANE_CONSTANT) return;
  s->placed[id] = true;
  for (int i = 0; i < tn_lane_ops[x->op].operands; i++) place(s, x->operands[i]);
  s->code->order[s->code->ordered++] = id;
}

static bool is_load(const tn_instruction *x) { return x->op == TN_LANE_LOAD || x->op == TN_LANE_GATHER; }

void tn_code_order(tn_code *code) {
  sorter s = {code, TN_NEW(code->arena, bool, code->count)};
  tn_lane *last_load = TN_NEW(code->arena, tn_lane, code->memory_count), waiting = 1;
  code->order = TN_NEW(code->arena, tn_lane, code->count);
  for (tn_lane id = 1; id < code->count; id++) {
    const tn_instruction *x = &code->at[id];
    if (!x->live || x->op == TN_LANE_CONSTANT) continue;
    if (is_load(x)) last_load[x->memory] = id;
    bool overtakes = x->op == TN_LANE_STORE && last_load[x->memory] < waiting;
    if (overtakes) place(&s, id);
    /* The limit keeps the recursion shallow. */
    else if (!(tn_lane_ops[x->op].flags & TN_LANE_PURE || is_load(x)) || id - waiting > LONGEST_STRETCH)
      while (waiting <= id) place(&s, waiting++);
  }
  while (waiting < code->count) place(&s, waiting++);
}
