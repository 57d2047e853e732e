/* Chooses the order in which live instructions are printed. Lowering goes a tensor at a time, so that a long output has
 * all its words computed, and wanting registers, before the first is stored. Here each store comes instead straight
 * after what it needs. Nothing moves across the edge of a scope or any other statement, and no load crosses a store to
 * its own memory. The exception is a wide kernel's loop, which first gives up whatever does not change within it. */
#include "tensor/lane/lane.h"

enum { LONGEST_STRETCH = 8192 };

typedef struct sorter {
  tn_code *code;
  bool *placed;
  tn_lane *pinned; /* for each instruction: the last that it needs, or itself, that cannot move */
} sorter;

static void place(sorter *s, tn_lane id) {
  const tn_instruction *x = &s->code->at[id];
  if (s->placed[id] || !x->live || x->op == TN_LANE_CONSTANT) return;
  s->placed[id] = true;
  for (int i = 0; i < tn_lane_ops[x->op].operands; i++) place(s, x->operands[i]);
  s->code->order[s->code->ordered++] = id;
}

static bool is_load(const tn_instruction *x) { return x->op == TN_LANE_LOAD || x->op == TN_LANE_GATHER; }

static void find_pinned(sorter *s) {
  for (tn_lane id = 1; id < s->code->count; id++) {
    const tn_instruction *x = &s->code->at[id];
    bool moves = tn_lane_ops[x->op].flags & TN_LANE_PURE || (x->op >= TN_LANE_CONSTANT && x->op <= TN_LANE_INDEX) ||
                 (is_load(x) && !s->code->memories[x->memory].changes);
    s->pinned[id] = moves ? 0 : id;
    for (int i = 0; i < tn_lane_ops[x->op].operands; i++)
      if (s->pinned[x->operands[i]] > s->pinned[id]) s->pinned[id] = s->pinned[x->operands[i]];
  }
}

/* What a region guards stays within it, unless it needs no variable at all. */
static void hoist_from(sorter *s, tn_lane loop) {
  const tn_instruction *at = s->code->at;
  for (tn_lane id = loop + 1; at[id].op != TN_LANE_CLOSE || at[id].scope != loop; id++)
    if (!s->pinned[id] ? at[id].scope == loop || at[at[id].scope].often > 0
                       : s->pinned[id] < loop && at[id].scope == loop)
      place(s, id);
}

void tn_code_order(tn_code *code) {
  sorter s = {code, TN_NEW(code->arena, bool, code->count), TN_NEW(code->arena, tn_lane, code->count)};
  if (code->wide) find_pinned(&s);
  tn_lane *last_load = TN_NEW(code->arena, tn_lane, code->memory_count), waiting = 1;
  code->order = TN_NEW(code->arena, tn_lane, code->count);
  for (tn_lane id = 1; id < code->count; id++) {
    const tn_instruction *x = &code->at[id];
    if (!x->live || x->op == TN_LANE_CONSTANT) continue;
    if (is_load(x)) last_load[x->memory] = id;
    if (x->op == TN_LANE_LOOP && code->wide) {
      while (waiting < id) place(&s, waiting++);
      hoist_from(&s, id);
    }
    bool overtakes = x->op == TN_LANE_STORE && last_load[x->memory] < waiting;
    if (overtakes) place(&s, id);
    /* The limit keeps the recursion shallow. */
    else if (!(tn_lane_ops[x->op].flags & TN_LANE_PURE || is_load(x)) || id - waiting > LONGEST_STRETCH)
      while (waiting <= id) place(&s, waiting++);
  }
  while (waiting < code->count) place(&s, waiting++);
}
