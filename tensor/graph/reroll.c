/* Undoes a loop that the caller's program unrolled. Where each entry of an axis has been made by the same operations,
 * from neighbouring chips or from different numbers, those operations are done once for all the entries, in one pass.
 */
#include "tensor/graph/build.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STACKINGS = 1024 };

typedef struct roller {
  tn_graph *graph;
  tn_site site;
  int count; /* of the entries */
  int known;
  struct {
    tn_digest members;
    int stacked;
  } seen[MOST_STACKINGS];
} roller;

static int stack(roller *r, const int *members);

static tn_node node_at(const roller *r, int id) { return r->graph->nodes[id]; }

static tn_shape widened(const roller *r, tn_shape shape) {
  shape.extent[shape.rank++] = r->count;
  return shape;
}

static int stack_numbers(roller *r, const int *members) {
  const tn_site site = r->site;
  const tn_node lead = node_at(r, *members);
  uint64_t *cells = tn_scratch(r->graph, (size_t)r->count, sizeof *cells);
  int found = 0;
  while (cells && found < r->count && tn_is_splat(&r->graph->nodes[members[found]])) {
    cells[found] = node_at(r, members[found]).data[0];
    found++;
  }
  tn_value row =
      found == r->count ? tn_from_cells(r->graph, site, lead.type, TN_SHAPE(found), cells) : tn_nothing(NULL);
  free(cells);
  return row.node ? tn_broadcast(row, widened(r, lead.shape)).node : 0;
}

/* Chips of one tensor, evenly spaced, are a view of it. */
static int stack_chips(roller *r, const int *members) {
  const tn_node lead = node_at(r, members[0]), second = node_at(r, members[1]);
  tn_view_axis axes[TN_MAX_RANK];
  if (lead.op != TN_OP_VIEW || second.op != TN_OP_VIEW || lead.operands[0] != second.operands[0]) return 0;
  for (int axis = 0; axis < lead.data_count / 3; axis++) {
    tn_view_axis along = tn_view_axes(&lead)[axis];
    int64_t step = tn_view_axes(&second)[axis].start - along.start;
    if (step && along.from >= 0 && lead.shape.extent[along.from] != 1) return 0;
    for (int i = 1; i < r->count; i++) {
      const tn_node other = node_at(r, members[i]);
      if (other.op != TN_OP_VIEW || other.operands[0] != lead.operands[0]) return 0;
      tn_view_axis own = tn_view_axes(&other)[axis];
      if (own.from != along.from || own.step != along.step || own.start != along.start + i * step) return 0;
    }
    axes[axis] = step ? (tn_view_axis){lead.shape.rank, along.start, step} : along;
  }
  return tn_look(r->site, tn_handle(r->graph, lead.operands[0]), widened(r, lead.shape), axes).node;
}

/* Adding an integer 0 or multiplying by 1 will have been folded away, and is put back. Returns 0 for no such operand.
 */
static int operand_of(roller *r, const tn_node *lead, int member, int which) {
  const tn_site site = r->site;
  const tn_node node = node_at(r, member);
  bool foldable = lead->op <= TN_OP_MUL && lead->type != TN_F32 && tn_is_splat(tn_operand(r->graph, lead, 1));
  if (foldable && node.height < lead->height)
    return which ? tn_full(r->graph, lead->type, lead->shape, lead->op == TN_OP_MUL).node : member;
  bool same = node.op == lead->op && node.data_count == lead->data_count &&
              !memcmp(node.data, lead->data, (size_t)node.data_count * sizeof *node.data);
  return same ? node.operands[which] : 0;
}

static int stack_operations(roller *r, const int *members) {
  tn_node lead = node_at(r, members[0]);
  for (int i = 1; i < r->count; i++)
    if (node_at(r, members[i]).height > lead.height) lead = node_at(r, members[i]);
  if (!(tn_ops[lead.op].flags & TN_CELLWISE) && lead.op != TN_OP_VIEW && lead.op != TN_OP_RESHAPE) return 0;
  int operands[TN_MAX_OPERANDS] = {}, *parts = tn_scratch(r->graph, (size_t)r->count, sizeof *parts), made = 0;
  for (; parts && made < lead.operand_count; made++) {
    for (int i = 0; i < r->count; i++) parts[i] = operand_of(r, &lead, members[i], made);
    if (!(operands[made] = stack(r, parts))) break;
  }
  free(parts);
  if (made < lead.operand_count) return 0;
  tn_view_axis axes[TN_MAX_RANK];
  if (lead.op == TN_OP_VIEW) {
    memcpy(axes, lead.data, (size_t)lead.data_count * sizeof *lead.data);
    axes[lead.data_count / 3] = (tn_view_axis){lead.shape.rank, 0, 1};
    lead.data = (const uint64_t *)axes;
    lead.data_count += 3;
  }
  lead.shape = widened(r, lead.shape);
  lead.operands = operands;
  return tn_make(r->graph, lead).node;
}

/* The members along a new last axis, or 0 if they are not alike. */
static int stack(roller *r, const int *members) {
  const tn_site site = r->site;
  const tn_node lead = node_at(r, members[0]);
  bool identical = true;
  for (int i = 0; i < r->count; i++) {
    const tn_node other = node_at(r, members[i]);
    if (!members[i] || other.type != lead.type || !tn_same_shape(other.shape, lead.shape)) return 0;
    identical &= members[i] == members[0];
  }
  if (lead.shape.rank == TN_MAX_RANK || llabs(tn_cells(lead.shape)) * r->count > TN_MAX_CELLS) return 0;
  if (identical) return tn_expand(tn_handle(r->graph, members[0]), -1, r->count).node;
  tn_digest digest = tn_digest_add((tn_digest){}, members, (size_t)r->count * sizeof *members);
  for (int i = 0; i < r->known; i++)
    if (!memcmp(&r->seen[i].members, &digest, sizeof digest)) return r->seen[i].stacked;
  int stacked = stack_numbers(r, members);
  if (!stacked) stacked = stack_chips(r, members);
  if (!stacked) stacked = stack_operations(r, members);
  if (r->known == MOST_STACKINGS) return 0;
  r->seen[r->known].members = digest;
  return r->seen[r->known++].stacked = stacked;
}

/* Lists the parts of a concatenation, until one is more than a single entry. */
static bool list_entries(const tn_graph *graph, int id, int axis, int **next) {
  const tn_node *node = &graph->nodes[id];
  if (node->op == TN_OP_CONCAT && (int)node->data[0] == axis)
    return list_entries(graph, node->operands[1], axis, next) && list_entries(graph, node->operands[0], axis, next);
  *--*next = id;
  return node->shape.extent[axis] == 1;
}

tn_value tn_reroll(tn_site site, tn_value x) {
  if (!tn_is_sound(x.graph) || tn_node_of(x)->op != TN_OP_CONCAT || tn_type_of(x) == TN_BOOL) return x;
  tn_shape shape = tn_shape_of(x);
  int axis = (int)tn_node_of(x)->data[0], count = shape.extent[axis];
  if (count > TN_MAX_HEIGHT) return x;
  roller *r = tn_scratch(x.graph, 1, sizeof *r);
  int *members = tn_scratch(x.graph, (size_t)count, sizeof *members), *next = members + count, stacked = 0;
  if (r && members && list_entries(x.graph, x.node, axis, &next)) {
    r->graph = x.graph, r->site = site, r->count = count;
    stacked = stack(r, members);
  }
  free(r);
  free(members);
  tn_view_axis axes[TN_MAX_RANK];
  if (!stacked) return x;
  for (int i = 0; i <= shape.rank; i++) axes[i] = (tn_view_axis){i == shape.rank ? axis : i == axis ? -1 : i, 0, 1};
  return tn_handle(x.graph, tn_look(site, tn_handle(x.graph, stacked), shape, axes).node);
}
