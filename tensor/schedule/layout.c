/* Plans one run. Only the kernels that lead to an output with memory are run, and temporaries whose lives do not
 * overlap share their place. An output without memory is a temporary too, if something else is computed from it. */
#include "tensor/schedule/schedule.h"

#include <stdckdint.h>

enum { ALIGNMENT = 256, UNUSED = -1 };

typedef struct tn_lodging lodging;

tn_layout_plan tn_new_layout_plan(tn_arena *arena, const tn_schedule *schedule) {
  return (tn_layout_plan){TN_NEW(arena, enum tn_need, schedule->kernel_count),
                          TN_NEW(arena, lodging, schedule->buffer_count)};
}

/* The limit leaves room to add up a great many. */
uint64_t tn_buffer_bytes(const tn_buffer *buffer, tn_lengths lengths) {
  const uint64_t limit = (uint64_t)1 << 50;
  uint64_t bytes;
  return ckd_mul(&bytes, buffer->bytes, (uint64_t)tn_resolve(lengths, buffer->extent)) || bytes > limit ? limit : bytes;
}

const tn_node *tn_verdict_at(const tn_schedule *schedule, int buffer) {
  int node = buffer >= 0 && buffer < TN_MAX_PORTS ? schedule->graph->ports[buffer] : 0;
  return node && tn_layout_of(&schedule->graph->nodes[node]) == TN_VERDICT ? &schedule->graph->nodes[node] : NULL;
}

static bool is_given(const tn_schedule *schedule, const tn_argument *arguments, int buffer) {
  return buffer < TN_MAX_PORTS && (!arguments || tn_verdict_at(schedule, buffer) || arguments[buffer].data);
}

static enum tn_need need_of(const tn_schedule *schedule, const tn_kernel *kernel, tn_lengths lengths,
                            const tn_argument *arguments, const tn_layout_plan *plan) {
  int watcher = kernel->watcher;
  if (watcher && plan->runs[watcher] == TN_ALWAYS && tn_units_of(&schedule->kernels[watcher], lengths))
    return TN_AFTER_ALARM;
  if (kernel->target == TN_NO_BUFFER || is_given(schedule, arguments, kernel->target)) return TN_ALWAYS;
  return plan->lodgings[kernel->target].need;
}

static void find_lives(const tn_schedule *schedule, tn_lengths lengths, const tn_argument *arguments,
                       tn_layout_plan *plan) {
  for (int i = schedule->kernel_count - 1; i >= 0; i--) {
    const tn_kernel *kernel = &schedule->kernels[i];
    plan->runs[i] = need_of(schedule, kernel, lengths, arguments, plan);
    for (int port = 0; plan->runs[i] && kernel->bindings && port < kernel->binding_count; port++) {
      int buffer = kernel->bindings[port].buffer;
      if (tn_verdict_at(schedule, buffer)) plan->verdicts = sizeof(int32_t);
      if (buffer == TN_NO_BUFFER || kernel->bindings[port].as_given || is_given(schedule, arguments, buffer)) continue;
      uint64_t bytes = tn_buffer_bytes(&schedule->buffers[buffer], lengths);
      lodging *own = &plan->lodgings[buffer];
      if (buffer < TN_MAX_PORTS && !schedule->buffers[buffer].is_output)
        plan->zeros = bytes > plan->zeros ? bytes : plan->zeros;
      else
        *own = (lodging){UINT64_MAX, (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, i,
                         own->first == UNUSED ? i : own->last, own->need > plan->runs[i] ? own->need : plan->runs[i]};
    }
  }
}

static uint64_t lowest_free_offset(const lodging *all, int count, const lodging *own) {
  uint64_t offset = 0;
  for (bool moved = true; moved;) {
    moved = false;
    for (const lodging *other = all; other < all + count; other++) {
      if (other->first == UNUSED || other->offset == UINT64_MAX || other->first > own->last || other->last < own->first)
        continue;
      if (other->offset >= offset + own->bytes || other->offset + other->bytes <= offset) continue;
      offset = other->offset + other->bytes;
      moved = true;
    }
  }
  return offset;
}

/* The largest are placed first. */
void tn_lay_out(const tn_schedule *schedule, tn_lengths lengths, const tn_argument *arguments, tn_layout_plan *plan) {
  lodging *all = plan->lodgings;
  plan->bytes = plan->zeros = plan->verdicts = 0;
  for (int i = 0; i < schedule->buffer_count; i++) all[i] = (lodging){.first = UNUSED};
  find_lives(schedule, lengths, arguments, plan);
  for (;;) {
    lodging *next = NULL;
    for (lodging *own = all; own < all + schedule->buffer_count; own++)
      if (own->first != UNUSED && own->offset == UINT64_MAX && (!next || own->bytes > next->bytes)) next = own;
    if (!next) return;
    next->offset = lowest_free_offset(all, schedule->buffer_count, next);
    if (next->offset + next->bytes > plan->bytes) plan->bytes = next->offset + next->bytes;
  }
}
