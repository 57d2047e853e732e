/* Argmax, softmax and sampling, each written once for the rows of an axis and for ragged rows. */
#include "tensor/graph/rows.h"

#include <math.h>

/* Rows along an axis of tensors with this shape: the whole axis, unless they have ends. */
typedef struct rows {
  tn_site site;
  tn_shape shape;
  int axis;
  tn_value ends;
} rows;

static tn_value fold(const rows *r, tn_binary op, tn_value x) {
  const tn_site site = r->site;
  return r->ends.node ? tn_fold_rows(site, op, r->ends, x, 0) : tn_reduce(op, x, r->axis);
}

static tn_value spread(const rows *r, tn_value like, tn_value per_row) {
  const tn_site site = r->site;
  if (r->ends.node) return tn_ragged_spread(((tn_ragged){like, r->ends}), per_row);
  return tn_expand(per_row, r->axis, r->shape.extent[r->axis]);
}

static tn_value places_in_row(const rows *r, tn_value like) {
  const tn_site site = r->site;
  tn_value places = tn_places(like.graph, site, r->shape, r->axis);
  if (!r->ends.node) return places;
  tn_value begins = tn_slice(r->ends, 0, -1, tn_shape_of(r->ends).extent[0]);
  return tn_sub(places,
                spread(r, like, tn_along(site, begins, tn_with_extent(r->shape, 0, tn_shape_of(begins).extent[0]), 0)));
}

/* The first place where `wanted` holds. The identity of an unsigned minimum is -1 as a signed number. */
static tn_value first_place(const rows *r, tn_value wanted) {
  const tn_site site = r->site;
  return tn_cast(fold(r, TN_MIN, tn_where(wanted, tn_cast(places_in_row(r, wanted), TN_U32), UINT32_MAX)), TN_I32);
}

static tn_value is_extreme(const rows *r, tn_binary op, tn_value x) {
  const tn_site site = r->site;
  tn_value equal = tn_eq(x, spread(r, x, fold(r, op, x)));
  return tn_type_of(x) == TN_F32 ? tn_or(equal, tn_ne(x, x)) : equal;
}

/* The greatest logit weighs 1, even if it is infinite, so only a row with no weight at all has a total below 1. */
static tn_value from_the_top(const rows *r, tn_value logits) {
  const tn_site site = r->site;
  tn_value top = spread(r, logits, tn_max(fold(r, TN_MAX, logits), -0x1.fffffep127));
  return tn_where(tn_eq(logits, top), 0, tn_sub(logits, top));
}

static tn_value softmax(const rows *r, tn_value logits) {
  const tn_site site = r->site;
  tn_value weights = tn_exp(from_the_top(r, logits));
  return tn_div(weights, spread(r, logits, tn_max(fold(r, TN_ADD, weights), 1)));
}

/* The finaliser of SplitMix64. */
static tn_value mix64(tn_site site, tn_value x) {
  x = tn_mul(tn_xor(x, tn_shr(x, 30)), (int64_t)0xbf58476d1ce4e5b9);
  x = tn_mul(tn_xor(x, tn_shr(x, 27)), (int64_t)0x94d049bb133111eb);
  return tn_xor(x, tn_shr(x, 31));
}

static tn_value step_key(tn_site site, tn_value key, tn_value by) {
  return mix64(site, tn_add(key, tn_mul(tn_add(tn_cast(by, TN_U64), 1), (int64_t)0x9e3779b97f4a7c15)));
}

static tn_value row_keys(const rows *r, tn_value logits, tn_value seed) {
  const tn_site site = r->site;
  tn_graph *graph = logits.graph;
  tn_shape shape =
      r->ends.node ? tn_with_extent(r->shape, 0, tn_shape_of(r->ends).extent[0]) : tn_without_axis(r->shape, r->axis);
  seed = tn_settle(graph, site, seed, TN_I64);
  if (!tn_is_integer(tn_type_of(seed))) return tn_reject(graph, site, "a seed is an integer, not %s", TN_LABEL(seed));
  tn_value key = step_key(site, tn_cast(seed, TN_U64), tn_number(graph, TN_U64, 0));
  if (tn_node_of(logits)->per_item && !tn_node_of(seed)->per_item) key = step_key(site, key, tn_item(graph));
  return tn_same_shape(tn_shape_of(seed), shape)
             ? key
             : step_key(site, tn_broadcast(key, shape), tn_counting(graph, site, shape));
}

/* The first entry whose running total passes a random share of the whole. Rounding may move that total at an entry with
 * no weight, so those are left out of both. Keeping the share spares the other kernels its 64 bits. */
static tn_value sample(const rows *r, tn_value logits, tn_value seed) {
  const tn_site site = r->site;
  tn_value share = tn_mul(tn_cast(tn_cast(tn_shr(row_keys(r, logits, seed), 41), TN_I32), TN_F32), 0x1p-23);
  tn_value weights = tn_chance_of(site, from_the_top(r, logits));
  if (!tn_is_sound(logits.graph)) return tn_nothing(logits.graph);
  if (r->ends.node || tn_is_large(tn_node_of(logits))) share = tn_keep(share), weights = tn_keep(weights);
  tn_value running =
      r->ends.node ? tn_scan_rows(site, TN_ADD, r->ends, weights, NULL, 0) : tn_scan(TN_ADD, weights, r->axis);
  running = tn_where(tn_gt(weights, 0), running, 0);
  return first_place(r, tn_gt(running, spread(r, logits, tn_mul(share, fold(r, TN_MAX, running)))));
}

static bool check_logits(tn_site site, const char *operation, tn_value logits) {
  if (tn_type_of(logits) != TN_F32)
    tn_reject(logits.graph, site, "%s needs f32 logits, not %s", operation, TN_LABEL(logits));
  return tn_is_sound(logits.graph);
}

static bool check_extreme(tn_graph *graph, tn_site site, tn_binary op) {
  if (op != TN_MIN && op != TN_MAX) tn_reject(graph, site, "an extreme is TN_MIN or TN_MAX");
  return tn_is_sound(graph);
}

static tn_value masked(tn_site site, tn_value logits, tn_value mask) {
  mask = tn_broadcast(tn_settle(logits.graph, site, mask, TN_BOOL), tn_shape_of(logits));
  return tn_where(mask, logits, -INFINITY);
}

tn_value tn_find_extreme_at(tn_site site, tn_binary op, tn_value x, int axis) {
  if (!tn_check_axis(site, op == TN_MIN ? "argmin" : "argmax", x, &axis) || !check_extreme(x.graph, site, op))
    return tn_nothing(x.graph);
  const rows r = {site, tn_shape_of(x), axis};
  return first_place(&r, is_extreme(&r, op, x));
}

tn_value tn_softmax_at(tn_site site, tn_value logits, tn_value mask, int axis) {
  if (!tn_check_axis(site, "softmax", logits, &axis) || !check_logits(site, "softmax", logits))
    return tn_nothing(logits.graph);
  return softmax(&(rows){site, tn_shape_of(logits), axis}, masked(site, logits, mask));
}

tn_value tn_sample_at(tn_site site, tn_value logits, tn_value mask, int axis, tn_value seed) {
  if (!TN_GRAPH_OF(logits, seed) || !tn_check_axis(site, "sample", logits, &axis) ||
      !check_logits(site, "sample", logits))
    return tn_nothing(logits.graph);
  return sample(&(rows){site, tn_shape_of(logits), axis}, masked(site, logits, mask), seed);
}

tn_value tn_ragged_find_extreme_at(tn_site site, tn_binary op, tn_ragged x) {
  if (!tn_check_ragged(site, op == TN_MIN ? "ragged_argmin" : "ragged_argmax", x) ||
      !check_extreme(x.values.graph, site, op))
    return tn_nothing(x.values.graph);
  const rows r = {site, tn_shape_of(x.values), 0, x.ends};
  return first_place(&r, is_extreme(&r, op, x.values));
}

tn_value tn_ragged_softmax_at(tn_site site, tn_ragged logits) {
  if (!tn_check_ragged(site, "ragged_softmax", logits) || !check_logits(site, "ragged_softmax", logits.values))
    return tn_nothing(logits.values.graph);
  const rows r = {site, tn_shape_of(logits.values), 0, logits.ends};
  tn_value every_row =
      tn_full(logits.ends.graph, TN_BOOL, tn_with_extent(r.shape, 0, tn_shape_of(r.ends).extent[0]), true);
  return tn_where(spread(&r, logits.values, every_row), softmax(&r, logits.values), 0);
}

tn_value tn_ragged_sample_at(tn_site site, tn_ragged logits, tn_value seed) {
  if (!TN_GRAPH_OF(logits.values, seed) || !tn_check_ragged(site, "ragged_sample", logits) ||
      !check_logits(site, "ragged_sample", logits.values))
    return tn_nothing(logits.values.graph);
  return sample(&(rows){site, tn_shape_of(logits.values), 0, logits.ends}, logits.values, seed);
}
