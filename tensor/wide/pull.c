/* Computes a node at some points, by finding the points at which its operands are needed. */
#include "tensor/schedule/traits.h"
#include "tensor/wide/wide.h"

#include <string.h>

typedef struct tn_memo {
  tn_digest point;
  tn_lane value, scope;
  struct tn_memo *older;
} memo;

tn_points tn_new_points(tn_puller *w, int count) { return (tn_points){count, TN_NEW(w->code->arena, tn_point, count)}; }

tn_points tn_blank_points(tn_puller *w, const tn_points *like) {
  tn_points blank = tn_new_points(w, like->count);
  EACH_POINT (i, like)
    blank.at[i] = (tn_point){like->at[i].item, .inside = like->at[i].inside, .lanes = like->at[i].lanes};
  return blank;
}

tn_points tn_copy_points(tn_puller *w, const tn_points *points) {
  tn_points copy = tn_blank_points(w, points);
  EACH_POINT (i, points) memcpy(copy.at[i].at, points->at[i].at, sizeof copy.at[i].at);
  return copy;
}

void tn_require(tn_puller *w, tn_point *point, tn_lane condition) {
  tn_lane *mask = w->code->at[condition].varying ? &point->lanes : &point->inside;
  *mask = OP(AND, *mask, condition);
}

static bool is_far(const tn_node *node) {
  return node->op == TN_OP_INPUT &&
         (node->per_item || tn_has_any_length(node->shape) || tn_item_bytes(node) > TN_NEAR_BYTES);
}

/* Left to itself, a processor asks for too little memory ahead of masked loads and short loops. */
static tn_lane load(tn_puller *w, const tn_node *node, const tn_point *p) {
  enum { AHEAD = 4096 };
  tn_address address = tn_address_of(w, node, p);
  bool in_order = address.stride == (uint64_t)address.size || tn_is_scalar_form(w->geometry->form);
  if (w->reading_ahead && is_far(node) && in_order) tn_prefetch(w, address, AHEAD);
  return tn_lower_loaded(w->code, node->type, tn_code_load(w->code, address));
}

static tn_lane pull_leaf(tn_puller *w, const tn_node *node, const tn_point *p) {
  if (node->op == TN_OP_ITEM) return tn_at_lane_value(w, p->item);
  if (node->op == TN_OP_IOTA) return BY(AND, tn_at_lane_value(w, tn_flat_index(w, node->shape, p)), INT32_MAX);
  if (node->op == TN_OP_LENGTH) return BY(AND, tn_extent(w, (int)node->data[0]), INT32_MAX);
  if (tn_is_splat(node)) return tn_lower_constant(w->code, node->type, node->data[0]);
  if (node->op == TN_OP_BOUND || (node->op == TN_OP_INPUT && tn_layout_of(node) == TN_UNIFORM))
    return tn_lower_uniform(w->code, node);
  if (node->op == TN_OP_CONSTANT || tn_layout_of(node) != TN_PACKED) return load(w, node, p);
  tn_coordinate byte = tn_flat_index(w, node->shape, p), bit = tn_at_divide(w, &byte, 8);
  tn_point guarded = *p;
  if (!tn_at_varies(w, byte)) tn_require(w, &guarded, tn_at_below(w, byte, (int)tn_item_bytes(node)));
  tn_lane bits = tn_code_load(w->code, tn_element_of(w, node, &guarded, byte));
  return BY(NE, BY(AND, OP(SHR, bits, tn_at_lane_value(w, bit)), 1), 0);
}

static tn_lanes pull_cellwise(tn_puller *w, const tn_node *node, tn_points *points) {
  tn_lanes operands[3], result = {};
  for (int which = 0; which < node->operand_count; which++) operands[which] = tn_pull(w, node->operands[which], points);
  EACH_POINT (i, points) {
    tn_lane cells[3] = {};
    for (int which = 0; which < node->operand_count; which++) cells[which] = operands[which].at[i];
    result.at[i] = tn_lower_cellwise(w->code, w->graph, node, cells);
  }
  return result;
}

/* Pulls an operand where `shown` holds; elsewhere the result is `otherwise`, or zero. */
static tn_lanes pull_where(tn_puller *w, int id, tn_points *from, const tn_lanes *shown, const tn_lanes *otherwise) {
  EACH_POINT (i, from) tn_require(w, &from->at[i], shown->at[i]);
  tn_lanes result = tn_pull(w, id, from);
  tn_lane zero = tn_lower_constant(w->code, tn_wide_node(w, id)->type, 0);
  /* What is masked off is loaded as zero already. */
  bool loaded = tn_wide_node(w, id)->op == TN_OP_INPUT && !otherwise;
  EACH_POINT (i, from) {
    tn_lane_op op = w->code->at[result.at[i]].op;
    if (loaded && (op == TN_LANE_GATHER || (op == TN_LANE_LOAD && !w->code->at[shown->at[i]].varying))) continue;
    result.at[i] = SELECT(shown->at[i], result.at[i], otherwise ? otherwise->at[i] : zero);
  }
  return result;
}

static tn_lanes pull_view(tn_puller *w, const tn_node *node, tn_points *points) {
  tn_shape source = tn_operand(w->graph, node, 0)->shape;
  tn_points from = tn_blank_points(w, points);
  tn_lanes shown = {};
  EACH_POINT (i, points) {
    shown.at[i] = tn_code_truth(w->code, true);
    for (int axis = 0; axis < source.rank; axis++) {
      tn_view_axis along = tn_view_axes(node)[axis];
      tn_coordinate at = tn_at_constant(w, along.start);
      from.at[i].at[axis] = at = along.from < 0 ? at : tn_at_sum(w, at, points->at[i].at[along.from], along.step);
      if (!tn_stays_inside(w->graph, node, axis))
        shown.at[i] = OP(AND, shown.at[i], tn_at_below(w, at, source.extent[axis]));
    }
  }
  return pull_where(w, node->operands[0], &from, &shown, NULL);
}

/* Axes are matched in groups with the same number of cells, from the last, so that only a group that merges axes of the
 * source needs a division. A quotient may be the same in every lane, and then the lanes' mask no longer guards it. */
static void reshape_point(tn_puller *w, tn_shape shape, const tn_point *point, tn_shape source, tn_point *to) {
  int fixed = tn_has_any_length(shape), own = shape.rank, theirs = source.rank;
  if (fixed) to->at[0] = point->at[0];
  while (theirs > fixed) {
    int64_t cells = 1, source_cells = source.extent[theirs - 1];
    int first = theirs - 1;
    tn_coordinate index = {};
    while (cells != source_cells)
      if (cells > source_cells) {
        source_cells *= source.extent[--first];
      } else {
        index = tn_at_sum(w, index, point->at[--own], cells);
        cells *= shape.extent[own];
      }
    bool divided = theirs - 1 > first;
    while (--theirs > first) to->at[theirs] = tn_at_divide(w, &index, source.extent[theirs]);
    to->at[first] = index;
    if (divided && !tn_at_varies(w, index) && !tn_code_is(w->code, point->lanes, true))
      tn_require(w, to, tn_at_below(w, index, source.extent[first]));
  }
  to->flat = tn_flat_index(w, shape, point);
  to->has_flat = true;
}

static tn_lanes pull_reshape(tn_puller *w, const tn_node *node, tn_points *points) {
  tn_points from = tn_blank_points(w, points);
  EACH_POINT (i, points)
    reshape_point(w, node->shape, &points->at[i], tn_operand(w->graph, node, 0)->shape, &from.at[i]);
  return tn_pull(w, node->operands[0], &from);
}

static tn_lanes pull_concat(tn_puller *w, const tn_node *node, tn_points *points) {
  int axis = (int)node->data[0], split = tn_operand(w->graph, node, 0)->shape.extent[axis];
  tn_points first = tn_copy_points(w, points), second = tn_copy_points(w, points);
  tn_lanes in_first = {};
  EACH_POINT (i, points) {
    tn_coordinate *at = &second.at[i].at[axis];
    in_first.at[i] = tn_at_below(w, *at, split);
    *at = tn_at_sum(w, *at, tn_at_constant(w, split), -1);
    tn_require(w, &second.at[i], tn_code_not(w->code, in_first.at[i]));
  }
  tn_lanes rest = tn_pull(w, node->operands[1], &second);
  return pull_where(w, node->operands[0], &first, &in_first, &rest);
}

static tn_lanes pull_across(tn_puller *w, const tn_node *node, tn_points *points) {
  tn_points from = tn_blank_points(w, points);
  EACH_POINT (i, points) {
    from.at[i].item = points->at[i].at[0];
    for (int axis = 1; axis < node->shape.rank; axis++) from.at[i].at[axis - 1] = points->at[i].at[axis];
  }
  return tn_pull(w, node->operands[0], &from);
}

/* Asks for the same part of the row that a later index will take. `place` is that of a uniform index. */
static void prefetch_row(tn_puller *w, const tn_node *node, tn_point place, const tn_points *from) {
  enum { AHEAD = 32 };
  place.at[0] = tn_at_sum(w, place.at[0], tn_at_constant(w, AHEAD), 1);
  tn_require(w, &place, tn_at_below(w, place.at[0], tn_operand(w->graph, node, 1)->shape.extent[0]));
  tn_lane index = tn_pull_one(w, node->operands[1], place);
  EACH_POINT (i, from) {
    tn_point cell = from->at[i];
    cell.at[0] = tn_at_value(w, index, 1);
    tn_prefetch(w, tn_address_of(w, tn_operand(w->graph, node, 0), &cell), 0);
  }
}

/* Where each lane has an index of its own, asking pays only for a table that is known to outgrow the cache. */
static void prefetch_rows(tn_puller *w, const tn_node *node, const tn_points *where, const tn_points *from) {
  const tn_node *table = tn_operand(w->graph, node, 0), *indices = tn_operand(w->graph, node, 1);
  if (node->op != TN_OP_TAKE || indices->shape.rank != 1 || !is_far(table) || tn_layout_of(table) != TN_SHARED) return;
  if (!tn_point_varies(w, where->at)) {
    prefetch_row(w, node, *where->at, from);
    return;
  }
  if (table->shape.rank > 1 || tn_has_any_length(table->shape) || tn_item_bytes(table) <= TN_CACHE_BYTES ||
      indices->per_item || w->graph->count > TN_FEW_NODES)
    return;
  EACH_POINT (i, where) {
    const tn_coordinate *all = where->at[i].at;
    for (int lane = 0; !all->scattered && lane < w->code->lanes; lane++) {
      tn_point one = {.inside = where->at[i].inside, .lanes = tn_code_truth(w->code, true)};
      one.at[0] =
          tn_at_sum(w, (tn_coordinate){.multiple = all->multiple, all->base}, tn_at_constant(w, all->fixed[lane]), 1);
      prefetch_row(w, node, one, &(tn_points){1, &(tn_point){.inside = one.inside, one.lanes}});
    }
  }
}

/* TAKE and PICK. */
static tn_lanes pull_indexed(tn_puller *w, const tn_node *node, tn_points *points) {
  tn_shape source = tn_operand(w->graph, node, 0)->shape;
  int index_rank = tn_operand(w->graph, node, 1)->shape.rank, axis = node->op == TN_OP_PICK ? (int)node->data[0] : 0;
  tn_points where = tn_blank_points(w, points), from = tn_blank_points(w, points);
  EACH_POINT (i, points) memcpy(where.at[i].at, points->at[i].at, (size_t)index_rank * sizeof(tn_coordinate));
  tn_lanes index = tn_pull(w, node->operands[1], index_rank == node->shape.rank && !points->at->ends ? points : &where);
  tn_lanes shown = {};
  tn_lane fault = tn_code_truth(w->code, false);
  EACH_POINT (i, points) {
    for (int other = 0; other < source.rank; other++)
      if (other != axis) from.at[i].at[other] = points->at[i].at[other + node->shape.rank - source.rank];
    from.at[i].at[axis] = tn_at_value(w, index.at[i], 1);
    shown.at[i] = OP(LT, index.at[i], tn_extent(w, source.extent[axis]));
    tn_lane outside = OP(WITHOUT, points->at[i].inside, shown.at[i]);
    fault = OP(OR, fault, w->code->at[outside].varying ? OP(AND, outside, points->at[i].lanes) : outside);
  }
  tn_raise_alarm(w, (int)(node - w->graph->nodes), fault);
  bool was_ahead = w->reading_ahead;
  if (was_ahead) prefetch_rows(w, node, &where, &from);
  w->reading_ahead = false;
  tn_lanes chosen = pull_where(w, node->operands[0], &from, &shown, NULL);
  w->reading_ahead = was_ahead;
  return chosen;
}

static tn_lanes pull_spread(tn_puller *w, const tn_node *node, tn_points *points) {
  tn_points from = tn_copy_points(w, points);
  tn_lanes shown = {};
  EACH_POINT (i, points) {
    if (points->at[i].ends != node->operands[0])
      tn_arena_escape(w->code->arena, TN_INVALID, node->site, "this spread was scheduled outside its rows");
    from.at[i].at[0] = points->at[i].row;
    shown.at[i] = points->at[i].real;
  }
  return pull_where(w, node->operands[1], &from, &shown, NULL);
}

static tn_lane is_finite(tn_puller *w, tn_lane number) { return BY(LT, BY(AND, number, INT32_MAX), 0x7f800000); }

static tn_lanes pull_rescue(tn_puller *w, const tn_node *node, tn_points *points) {
  tn_lanes values = tn_pull(w, node->operands[0], points), kept = {};
  tn_lane sound = tn_code_truth(w->code, true);
  EACH_POINT (i, points) {
    sound = OP(AND, sound, is_finite(w, values.at[i]));
    kept.at[i] = tn_code_variable(w->code, values.at[i], tn_point_varies(w, &points->at[i]), UINT32_MAX);
  }
  tn_code_region(w->code, tn_code_any(w->code, tn_code_not(w->code, sound)));
  tn_code_expect(w->code, 0);
  tn_lanes again = tn_pull(w, node->operands[1], points);
  EACH_POINT (i, points)
    tn_code_assign(w->code, kept.at[i], SELECT(is_finite(w, values.at[i]), values.at[i], again.at[i]));
  tn_code_close(w->code);
  EACH_POINT (i, points) kept.at[i] = tn_code_read(w->code, kept.at[i]);
  return kept;
}

static tn_lanes compute(tn_puller *w, const tn_node *node, tn_points *points) {
  tn_lanes result = {};
  switch (node->op) {
  case TN_OP_VIEW: return pull_view(w, node, points);
  case TN_OP_RESHAPE: return pull_reshape(w, node, points);
  case TN_OP_CONCAT: return pull_concat(w, node, points);
  case TN_OP_ACROSS: return pull_across(w, node, points);
  case TN_OP_TAKE:
  case TN_OP_PICK: return pull_indexed(w, node, points);
  case TN_OP_SPREAD: return pull_spread(w, node, points);
  case TN_OP_RESCUE: return pull_rescue(w, node, points);
  case TN_OP_REDUCE:
  case TN_OP_RAGGED: return tn_pull_fold(w, node, points);
  default: break;
  }
  if (tn_ops[node->op].flags & TN_CELLWISE) return pull_cellwise(w, node, points);
  if (node->operand_count)
    tn_arena_escape(w->code->arena, TN_INVALID, node->site, "this %s was scheduled inside another kernel",
                    tn_ops[node->op].name);
  EACH_POINT (i, points) result.at[i] = pull_leaf(w, node, &points->at[i]);
  for (int first = 0; node->op == TN_OP_INPUT && w->code->vectors && first + w->code->lanes <= points->count;
       first += w->code->lanes)
    tn_load_turned(w, node, points->at + first, result.at + first);
  return result;
}

bool tn_point_varies(const tn_puller *w, const tn_point *point) {
  bool varies = tn_at_varies(w, point->item) || (point->ends && tn_at_varies(w, point->row));
  for (int axis = 0; axis < TN_MAX_RANK; axis++) varies |= tn_at_varies(w, point->at[axis]);
  return varies;
}

/* A point that is the same in every lane needs no mask of lanes, and so is found again under any. */
static void digest_points(tn_puller *w, tn_points *points) {
  if (points->digests) return;
  points->digests = TN_NEW(w->code->arena, tn_digest, points->count);
  EACH_POINT (i, points) {
    if (!tn_point_varies(w, &points->at[i])) points->at[i].lanes = tn_code_truth(w->code, true);
    points->digests[i] = tn_digest_add((tn_digest){}, &points->at[i], sizeof(tn_point));
  }
}

void tn_remember(tn_puller *w, int id, tn_points *points, const tn_lanes *values) {
  digest_points(w, points);
  EACH_POINT (i, points) {
    memo *newest = TN_NEW(w->code->arena, memo, 1);
    *newest = (memo){points->digests[i], values->at[i], w->code->scope, w->memos[id]};
    w->memos[id] = newest;
    w->needs_64_bits |= tn_type_bits(tn_wide_node(w, id)->type) == 64 && w->code->at[values->at[i]].varying;
  }
}

tn_lanes tn_pull(tn_puller *w, int id, tn_points *points) {
  tn_lanes result = {};
  int found = 0;
  digest_points(w, points);
  for (; found < points->count; found++) {
    const memo *known = w->memos[id];
    while (known &&
           (w->code->at[known->scope].closed || memcmp(&known->point, &points->digests[found], sizeof(tn_digest)) != 0))
      known = known->older;
    if (!known) break;
    result.at[found] = known->value;
  }
  if (found == points->count) return result;
  result = compute(w, tn_wide_node(w, id), points);
  tn_remember(w, id, points, &result);
  return result;
}

tn_lane tn_pull_one(tn_puller *w, int id, tn_point point) { return tn_pull(w, id, &(tn_points){1, &point}).at[0]; }

tn_lane tn_pull_entry(tn_puller *w, int id, const tn_point *point, tn_coordinate place) {
  return tn_pull_one(w, id, (tn_point){point->item, {place}, .inside = point->inside, .lanes = point->lanes});
}

static void find_totals(tn_puller *w, int id, int *found, int *count, bool *seen, int axis) {
  const tn_node *node = tn_wide_node(w, id);
  if (seen[id]) return;
  seen[id] = true;
  if (node->op == TN_OP_SPREAD || (axis == node->shape.rank - 1 && tn_spreads_along_row(w->graph, node)))
    found[(*count)++] = id;
  for (int i = 0; tn_ops[node->op].flags & TN_CELLWISE && i < node->operand_count; i++)
    find_totals(w, node->operands[i], found, count, seen, axis);
}

void tn_hoist(tn_puller *w, int id, tn_points *points, int axis) {
  int *found = TN_NEW(w->code->arena, int, w->graph->count), count = 0;
  find_totals(w, id, found, &count, TN_NEW(w->code->arena, bool, w->graph->count), axis);
  for (int i = 0; i < count; i++) tn_pull(w, found[i], points);
}
