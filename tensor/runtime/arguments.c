/* What a graph asks of the arguments of a run. */
#include "tensor/runtime/arguments.h"

#include <stdlib.h>

size_t tn_format_bytes(int format, int64_t cells) {
  format %= TN_CHANNELS_LAST;
  if (format == TN_AS_BITS) return (size_t)(cells + 63) / 64 * 8;
  return (size_t)cells * (format == TN_AS_BYTES ? 1 : format == TN_AS_F32 ? 4 : 2);
}

static void add_port(tn_signature *signature, const tn_node *node) {
  tn_layout layout = tn_layout_of(node);
  bool read = node->op == TN_OP_INPUT || tn_is_update(node);
  if (layout == TN_VERDICT) return;
  signature->writes_shared |= !read && layout == TN_SHARED;
  signature->ports[signature->port_count++] =
      (struct tn_port){tn_port_of(node), tn_has_any_length(node->shape) ? node->shape.extent[0] : 0,
                       read && (layout == TN_TILES || layout == TN_SHARED),
                       !read && layout == TN_ROWS && node->type == TN_BOOL, !node->shape.rank || tn_is_large(node)};
}

/* A broadcast, and what is done to it cell by cell, is never indexed as a whole. */
static int64_t cells_for_each_entry(const tn_node *node) {
  const int64_t *strides = node->op == TN_OP_INPUT || node->op == TN_OP_OUTPUT ? tn_strides_of(node) : NULL;
  int64_t cells =
      node->op == TN_OP_VIEW || tn_ops[node->op].flags & TN_CELLWISE ? 1 : tn_span(node->shape, 1, node->shape.rank);
  int64_t span = 0;
  for (int axis = 0; strides && axis < node->shape.rank; axis++)
    span += llabs(strides[axis]) * (axis ? node->shape.extent[axis] - 1 : 1);
  return span > cells ? span : cells;
}

void tn_find_signature(tn_arena *arena, const tn_graph *graph, tn_signature *signature) {
  const tn_node *open = NULL;
  bool given = false;
  signature->longest = (tn_lengths){INT32_MAX, TN_MAX_BATCH};
  for (const tn_node *node = graph->nodes + 1; node < graph->nodes + graph->count; node++) {
    int length = node->op == TN_OP_LENGTH         ? (int)node->data[0]
                 : tn_has_any_length(node->shape) ? node->shape.extent[0]
                                                  : 0;
    if (!length) continue;
    int64_t *longest = length == TN_ANY ? &signature->longest.any : &signature->longest.batch;
    int64_t cells = cells_for_each_entry(node);
    if (cells > 0 && *longest > INT32_MAX / cells) *longest = INT32_MAX / cells;
    if (length == TN_ANY) open = node, given |= tn_names_port(node);
  }
  if (open && !given)
    tn_arena_escape(arena, TN_INVALID, open->site, "this has the length TN_ANY, but no port gives that");
  for (int port = 0; port < TN_MAX_PORTS; port++)
    if (graph->ports[port]) add_port(signature, &graph->nodes[graph->ports[port]]);
}

tn_status tn_check_arguments(const tn_signature *signature, const tn_argument *arguments, tn_lengths *lengths,
                             tn_error *error) {
  bool known = false;
  if (lengths->batch < 0 || lengths->batch > signature->longest.batch)
    return tn_fail(error, TN_INVALID, "cannot run a batch of %lld; this graph takes up to %lld",
                   (long long)lengths->batch, (long long)signature->longest.batch);
  for (const struct tn_port *p = signature->ports; p < signature->ports + signature->port_count; p++) {
    const tn_argument *given = &arguments[p->number];
    if (p->length == TN_ANY && (given->data || given->value || p->required)) {
      if (given->value > (uint64_t)signature->longest.any || (known && (uint64_t)lengths->any != given->value))
        return tn_fail(error, TN_INVALID,
                       "port %d has the length %llu; all ports with TN_ANY need one length, of at most %lld", p->number,
                       (unsigned long long)given->value, (long long)signature->longest.any);
      lengths->any = (int64_t)given->value;
      known = true;
    }
    if (p->required && !given->data && (!p->length || tn_resolve(*lengths, p->length)))
      return tn_fail(error, TN_INVALID, "port %d needs memory", p->number);
    if (p->formatted && given->data && (given->value & ~(uint64_t)(TN_CHANNELS_LAST | TN_UNCACHED)) > TN_AS_BITS)
      return tn_fail(error, TN_INVALID, "port %d: %llu is not a tn_format", p->number,
                     (unsigned long long)given->value);
    if (p->formatted && given->data && p->bytes_only && given->value % TN_UNCACHED != TN_AS_BYTES)
      return tn_fail(error, TN_INVALID, "port %d: one bool, or over %d, can only be written as bytes", p->number,
                     TN_UNROLLED_BOOLS);
  }
  return TN_OK;
}
