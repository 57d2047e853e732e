/* Gives each stored value a home, and lists the kernels that fill them. A home is an output where it can be, or a part
 * of a concatenation, and otherwise a temporary. */
#include "tensor/schedule/traits.h"

#include <stdlib.h>

typedef struct planner {
  tn_scheduler s;
  tn_write *writes;
  int write_count;
  int *sources, *turns;
  bool *wanted;
} planner;

static uint64_t bytes_in(bool packed, const tn_node *node) {
  uint64_t cells = (uint64_t)tn_resolved_cells((tn_lengths){1, 1}, node->shape);
  return packed ? (cells + 63) / 64 * 8 : cells * (uint64_t)tn_type_bytes(node->type);
}

uint64_t tn_item_bytes(const tn_node *port) { return bytes_in(tn_layout_of(port) == TN_PACKED, port); }

static tn_buffer buffer_for(const tn_node *node, bool per_item, bool packed) {
  return (tn_buffer){bytes_in(packed, node), per_item                         ? TN_BATCH
                                             : tn_has_any_length(node->shape) ? node->shape.extent[0]
                                                                              : 1};
}

static tn_window whole_buffer(int buffer, tn_shape shape, bool per_item) {
  tn_window window = {true, per_item, .buffer = buffer, .item_stride = per_item ? tn_cells(shape) : 0};
  for (int axis = 0; axis < shape.rank; axis++) window.strides[axis] = tn_span(shape, axis + 1, shape.rank);
  return window;
}

bool tn_is_contiguous(const tn_window *window, tn_shape shape) {
  for (int axis = 0; axis < shape.rank; axis++)
    if (shape.extent[axis] != 1 && window->strides[axis] != tn_span(shape, axis + 1, shape.rank)) return false;
  return !window->per_item || window->item_stride == tn_cells(shape);
}

static void want(planner *p, int count) {
  while (count--) p->wanted[p->sources[count]] = true;
}

/* A value is written to its home before it is copied from there. */
static void add_write(planner *p, tn_write write) {
  int last = p->turns[write.value] > p->turns[write.ends] ? write.value : write.ends;
  write.turn = 2 * p->turns[last] + (write.copies || write.ends);
  p->writes = tn_arena_grow(p->s.arena, p->writes, p->write_count, sizeof write);
  p->writes[p->write_count++] = write;
  want(p, tn_sources_of_write(&p->s, &write, p->sources));
}

/* The window of an operand whose cells a node shows in their own order. It does not exist for any other node. */
static tn_window seen_through(const tn_graph *graph, const tn_node *node, tn_window window) {
  if (node->op != TN_OP_RESHAPE && node->op != TN_OP_VIEW && node->op != TN_OP_KEEP) return (tn_window){};
  tn_shape source = tn_operand(graph, node, 0)->shape;
  tn_window inner = window;
  if (node->op == TN_OP_RESHAPE && tn_is_contiguous(&window, node->shape)) {
    inner = whole_buffer(window.buffer, source, window.per_item);
    inner.offset = window.offset;
    return inner;
  }
  int own = 0;
  for (int axis = 0; axis <= source.rank; axis++) {
    while (own < node->shape.rank && node->shape.extent[own] == 1) own++;
    if (axis == source.rank) break;
    const tn_view_axis *along = node->op == TN_OP_VIEW ? &tn_view_axes(node)[axis] : NULL;
    if (along && along->start) return (tn_window){};
    if (source.extent[axis] == 1) continue;
    if (own == node->shape.rank || node->shape.extent[own] != source.extent[axis] ||
        (along && (along->from != own || along->step != 1)))
      return (tn_window){};
    inner.strides[axis] = window.strides[own++];
  }
  return own == node->shape.rank ? inner : (tn_window){};
}

/* Why a stored value cannot have this window for its home, or NULL. */
static const char *why_not_home(const planner *p, int id, const tn_write *write) {
  const tn_node *node = &p->s.graph->nodes[id];
  const tn_traits *own = &p->s.traits[id];
  if (p->s.homes[id].exists) return "it already lives in another parent";
  if (own->by_items) return node->type == TN_BOOL ? "it is bit-packed" : "an item kernel makes it";
  if (node->per_item != write->to.per_item) return "the whole batch shares it";
  if (node->op == TN_OP_SEGMENTS) return "it is made in a table";
  if (write->ends &&
      (own->users > 1 || node->operands[0] != write->ends || (node->op != TN_OP_LIST && node->op != TN_OP_SCAN) ||
       (node->op == TN_OP_SCAN && tn_axis_of(node))))
    return "only its rows are written";
  bool needs_plain = own->read_by_items || node->op == TN_OP_PLACE;
  return needs_plain && !tn_is_contiguous(&write->to, node->shape) ? "it must be contiguous" : NULL;
}

/* Why computing a value is no more than copying, or NULL. */
static const char *why_only_copied(const planner *p, int id) {
  const tn_node *node = &p->s.graph->nodes[id];
  bool padded = false;
  do {
    if (node->op == TN_OP_CONSTANT) return "it is a constant";
    if (node->op == TN_OP_INPUT) return tn_layout_of(node) == TN_PACKED ? "it is bit-packed" : "it is an input";
    if (node->op != TN_OP_VIEW && node->op != TN_OP_RESHAPE) return NULL;
    for (int axis = 0; node->op == TN_OP_VIEW && axis < node->data_count / 3; axis++)
      padded |= !tn_stays_inside(p->s.graph, node, axis);
    id = node->operands[0];
    node = &p->s.graph->nodes[id];
  } while (!p->s.traits[id].stored);
  return padded ? "it is padded" : "it is a view of a stored value";
}

static void deliver(planner *p, tn_write write);

static bool splits(const planner *p, const tn_node *node) {
  if (node->op != TN_OP_CONCAT) return false;
  return tn_is_large(node) || p->s.traits[node->operands[0]].stored || p->s.traits[node->operands[1]].stored;
}

static void compute(planner *p, tn_write write) {
  const tn_node *node = &p->s.graph->nodes[write.value];
  tn_window inner = write.ends ? (tn_window){} : seen_through(p->s.graph, node, write.to);
  if (inner.exists) {
    deliver(p, (tn_write){node->operands[0], .to = inner});
  } else if (!write.ends && splits(p, node)) {
    int axis = (int)node->data[0];
    deliver(p, (tn_write){node->operands[0], .to = write.to});
    write.to.offset += write.to.strides[axis] * tn_operand(p->s.graph, node, 0)->shape.extent[axis];
    deliver(p, (tn_write){node->operands[1], .to = write.to});
  } else {
    write.why = why_only_copied(p, write.value);
    add_write(p, write);
  }
}

static void deliver(planner *p, tn_write write) {
  bool stored = p->s.traits[write.value].stored;
  write.why = stored ? why_not_home(p, write.value, &write) : NULL;
  write.copies = write.why;
  if (stored && !write.copies) p->s.homes[write.value] = write.to;
  (write.copies ? add_write : compute)(p, write);
}

/* Keeping a stretch of an input takes no copy. */
static bool borrow(planner *p, int id) {
  const tn_graph *graph = p->s.graph;
  const tn_node *kept = &graph->nodes[id], *view = kept->op == TN_OP_KEEP ? tn_operand(graph, kept, 0) : kept;
  const tn_node *input = view->op == TN_OP_VIEW ? tn_operand(graph, view, 0) : NULL;
  if (!input || input->op != TN_OP_INPUT || tn_layout_of(input) != TN_SHARED || tn_strides_of(input) ||
      input->shape.rank != 1 || view->shape.rank != 1 || tn_view_axes(view)->from != 0 ||
      tn_view_axes(view)->step != 1 || !tn_stays_inside(graph, view, 0))
    return false;
  p->s.homes[id] = whole_buffer(tn_port_of(input), view->shape, false);
  p->s.homes[id].offset = tn_view_axes(view)->start;
  return true;
}

static void lodge(planner *p, int id) {
  const tn_node *node = &p->s.graph->nodes[id];
  tn_schedule *schedule = p->s.schedule;
  if (borrow(p, id)) return;
  if (node->loops || (node->per_item && tn_has_any_length(node->shape)) || llabs(tn_cells(node->shape)) > TN_MAX_CELLS)
    tn_arena_escape(
        p->s.arena, TN_INVALID, node->site,
        "this %s of %s needs memory of its own, so it cannot depend on a loop's variables, have over %d cells, or "
        "both differ by item and have a run-time length",
        tn_ops[node->op].name, tn_label_of(node->type, node->shape).text, TN_MAX_CELLS);
  tn_window *home = &p->s.homes[id];
  *home = whole_buffer(schedule->buffer_count, node->shape, node->per_item);
  home->packed = p->s.traits[id].by_items && node->type == TN_BOOL && node->per_item;
  schedule->buffers[schedule->buffer_count++] = buffer_for(node, node->per_item, home->packed);
  (p->s.traits[id].by_items ? add_write : compute)(p, (tn_write){id, .to = *home});
}

/* Verdicts share their memory, so nothing lives there. */
static void deliver_output(planner *p, const tn_node *output) {
  tn_window window = whole_buffer(tn_port_of(output), output->shape, tn_layout_of(output) == TN_ROWS);
  for (int axis = 0; tn_strides_of(output) && axis < output->shape.rank; axis++)
    window.strides[axis] = tn_strides_of(output)[axis];
  tn_write write = {output->operands[0], tn_is_ragged_output(output) ? output->operands[1] : 0, window};
  write.copies = p->s.traits[write.value].stored;
  (tn_layout_of(output) == TN_VERDICT ? add_write : deliver)(p, write);
}

/* Numbers the nodes by a walk from the outputs, in which the checks come first and operands before their users. */
static void number_turns(planner *p, int id, int *count) {
  const tn_node *node = &p->s.graph->nodes[id];
  if (p->turns[id]) return;
  for (int i = 0; i < node->operand_count; i++) number_turns(p, node->operands[i], count);
  p->turns[id] = ++*count;
}

static int by_turn(const void *first, const void *second) {
  const tn_write *a = first, *b = second;
  if (a->turn != b->turn) return a->turn - b->turn;
  return a->to.buffer != b->to.buffer ? a->to.buffer - b->to.buffer
                                      : (a->to.offset > b->to.offset) - (a->to.offset < b->to.offset);
}

/* A parent claims its parts before they are given temporaries, because it comes later. The item kernel that writes the
 * remaining outputs runs last, since it may update inputs that the others read. */
static void plan_kernels(planner *p) {
  const tn_graph *graph = p->s.graph;
  int outputs[TN_MAX_PORTS], count = tn_list_outputs(graph, outputs), rest = 0;
  for (int i = 0, turns = 0; i < count; i++) number_turns(p, outputs[i], &turns);
  for (int i = 0; i < count; i++)
    if (p->s.traits[outputs[i]].wide) deliver_output(p, &graph->nodes[outputs[i]]);
    else outputs[rest++] = outputs[i];
  want(p, tn_sources_of_items(&p->s, outputs, rest, p->sources));
  for (int id = graph->count - 1; id; id--)
    if (p->wanted[id] && p->s.traits[id].stored && !p->s.homes[id].exists) lodge(p, id);
  if (p->writes) qsort(p->writes, (size_t)p->write_count, sizeof *p->writes, by_turn);
  for (int i = 0; i < p->write_count; i++) tn_add_write_kernels(&p->s, &p->writes[i]);
  if (rest) tn_add_output_kernel(&p->s, outputs, rest);
}

tn_schedule *tn_make_schedule(tn_arena *arena, const tn_graph *given, const tn_machine *machine) {
  tn_schedule *schedule = TN_NEW(arena, tn_schedule, 1);
  tn_make_canonical(arena, schedule, given, machine);
  const tn_graph *graph = schedule->graph;
  schedule->buffers = TN_NEW(arena, tn_buffer, TN_MAX_PORTS + graph->count);
  schedule->buffer_count = TN_MAX_PORTS;
  for (int port = 0; port < TN_MAX_PORTS; port++) {
    const tn_node *node = &graph->nodes[graph->ports[port]];
    if (!graph->ports[port]) continue;
    tn_layout layout = tn_layout_of(node);
    schedule->buffers[port] = buffer_for(node, layout <= TN_TILES, layout == TN_PACKED);
    schedule->buffers[port].is_output = node->op == TN_OP_OUTPUT;
  }
  if (!machine) return schedule;
  planner p = {
      {arena, graph, machine, schedule, tn_decide_traits(arena, graph), TN_NEW(arena, tn_window, graph->count)},
      .sources = TN_NEW(arena, int, graph->count),
      .turns = TN_NEW(arena, int, graph->count),
      .wanted = TN_NEW(arena, bool, graph->count)};
  plan_kernels(&p);
  return schedule;
}
