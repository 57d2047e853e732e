/* Ragged tensors. However one is spelled, its ends are checked and kept as i32, so the same kernels follow. */
#include "tensor/graph/rows.h"

#define FAILED(graph) ((tn_ragged){tn_nothing(graph), tn_nothing(graph)})

static int length_of(tn_value x) { return tn_shape_of(x).extent[0]; }
static tn_value previous(tn_site site, tn_value x) { return tn_slice(x, 0, -1, length_of(x)); }

static bool check_parts(tn_site site, const char *operation, tn_value values, const char *name, tn_value row) {
  tn_graph *graph = TN_GRAPH_OF(values, row);
  if (!tn_shape_of(values).rank || tn_shape_of(row).rank != 1 || !tn_is_integer(tn_type_of(row)))
    tn_reject(graph, site, "%s needs values with an axis and a row of integer %s, not %s and %s", operation, name,
              TN_LABEL(values), TN_LABEL(row));
  return tn_is_sound(graph);
}

bool tn_check_ragged(tn_site site, const char *operation, tn_ragged rows) {
  if (check_parts(site, operation, rows.values, "ends", rows.ends) && tn_type_of(rows.ends) != TN_I32)
    tn_reject(rows.ends.graph, site, "%s needs ends from a tn_ragged_from function, not %s", operation,
              TN_LABEL(rows.ends));
  return tn_is_sound(rows.values.graph);
}

static tn_value as_signed(tn_site site, tn_value x) {
  return tn_cast(x, tn_type_bits(tn_type_of(x)) == 64 ? TN_I64 : TN_I32);
}

static tn_value falls_or_overruns(tn_site site, tn_value values, tn_value offsets) {
  tn_value limit = tn_cast(tn_length(values.graph, length_of(values)), tn_type_of(offsets));
  return tn_or(tn_lt(offsets, previous(site, offsets)), tn_gt(offsets, limit));
}

tn_ragged tn_ragged_from_ends_at(tn_site site, tn_value values, tn_value ends) {
  if (!check_parts(site, "ragged_from_ends", values, "ends", ends)) return FAILED(values.graph);
  tn_value bad = falls_or_overruns(site, values, as_signed(site, ends));
  return (tn_ragged){values, tn_checked(site, tn_keep(tn_cast(ends, TN_I32)), bad, TN_BAD_OFFSET)};
}

tn_ragged tn_ragged_from_offsets_at(tn_site site, tn_value values, tn_value offsets) {
  if (!check_parts(site, "ragged_from_offsets", values, "offsets", offsets)) return FAILED(values.graph);
  if (length_of(offsets) < 2) {
    tn_reject(values.graph, site,
              "ragged_from_offsets needs a fixed length of 2 or more, unlike %s; see tn_ragged_from_ends",
              TN_LABEL(offsets));
    return FAILED(values.graph);
  }
  tn_value first = tn_eq(tn_counting(values.graph, site, tn_shape_of(offsets)), 0);
  tn_value bad = tn_or(falls_or_overruns(site, values, as_signed(site, offsets)), tn_and(first, tn_ne(offsets, 0)));
  tn_value ends = tn_keep(tn_cast(tn_slice(offsets, 0, 1, length_of(offsets) - 1), TN_I32));
  return (tn_ragged){values, tn_checked(site, ends, bad, TN_BAD_OFFSET)};
}

/* The last value of each row notes where it is, and an empty row ends where the one before it did. */
tn_value tn_ends_by_placing(tn_site site, tn_value ids, int rows) {
  tn_value after = tn_add(tn_counting(ids.graph, site, tn_shape_of(ids)), 1);
  tn_value last =
      tn_or(tn_ne(ids, tn_slice(ids, 0, 1, length_of(ids))), tn_eq(after, tn_length(ids.graph, length_of(ids))));
  return tn_keep(tn_scan(TN_MAX, tn_place_cells(site, after, tn_where(last, ids, UINT32_MAX), TN_SHAPE(rows)), 0));
}

tn_ragged tn_ragged_from_ids_at(tn_site site, tn_value values, tn_value ids, int rows) {
  tn_graph *graph = values.graph;
  if (!check_parts(site, "ragged_from_ids", values, "ids", ids)) return FAILED(graph);
  if (length_of(ids) != length_of(values))
    tn_reject(graph, site, "ragged_from_ids needs an id for each value, not %s for %s", TN_LABEL(ids),
              TN_LABEL(values));
  ids = tn_as_index(graph, site, "ragged_from_ids", ids, false);
  tn_value bad = tn_or(tn_lt(ids, previous(site, ids)), tn_ge(ids, tn_cast(tn_length(graph, rows), TN_U32)));
  ids = tn_checked(site, ids, bad, TN_UNSORTED_ID);
  if (!tn_check_shape(graph, site, TN_SHAPE(rows))) return FAILED(graph);
  return (tn_ragged){
      values, tn_make(graph, (tn_node){TN_OP_ENDS, TN_I32, TN_SHAPE(rows), TN_OPERANDS(ids.node), .site = site})};
}

static tn_value count_bits(tn_site site, tn_value words) {
  return tn_scan(TN_ADD, tn_keep(tn_reduce(TN_ADD, tn_cast(tn_popcount(words), TN_U32), 1)), 0);
}

static tn_ragged list_bits(tn_site site, tn_value words, tn_value ends, int length) {
  return (tn_ragged){tn_make(words.graph, (tn_node){TN_OP_LIST, TN_I32, TN_SHAPE(length),
                                                    TN_OPERANDS(ends.node, words.node), .site = site}),
                     ends};
}

tn_ragged tn_ragged_from_bits_at(tn_site site, tn_value words, int length) {
  tn_graph *graph = TN_GRAPH_OF(words);
  if (tn_type_of(words) != TN_U64 || tn_shape_of(words).rank != 2)
    tn_reject(graph, site, "ragged_from_bits needs rows of u64, not %s", TN_LABEL(words));
  if (!tn_is_sound(graph)) return FAILED(graph);
  tn_value ends = tn_min(count_bits(site, words), tn_cast(tn_length(graph, length), TN_U32));
  return list_bits(site, words, tn_keep(tn_cast(ends, TN_I32)), length);
}

/* Bits that differ add up to their union. */
tn_ragged tn_ragged_from_mask_at(tn_site site, tn_value mask, int length) {
  tn_graph *graph = TN_GRAPH_OF(mask);
  tn_shape shape = tn_shape_of(mask);
  if (tn_type_of(mask) != TN_BOOL || shape.rank != 2)
    tn_reject(graph, site, "ragged_from_mask needs rows of bools, not %s", TN_LABEL(mask));
  if (!tn_is_sound(graph)) return FAILED(graph);
  int count = (shape.extent[1] + 63) / 64, width = count > 1 ? 64 : shape.extent[1];
  tn_shape split = TN_SHAPE(shape.extent[0], count, width);
  tn_value bits = tn_shl(1, tn_cast(tn_places(graph, site, split, 2), TN_U64));
  tn_value words =
      tn_keep(tn_reduce(TN_ADD, tn_where(tn_reshape(tn_slice(mask, 1, 0, count * width), split), bits, 0), 2));
  tn_value ends = count_bits(site, words), bad = tn_gt(ends, tn_cast(tn_length(graph, length), TN_U32));
  return list_bits(site, words, tn_checked(site, tn_keep(tn_cast(ends, TN_I32)), bad, TN_TOO_MANY), length);
}

tn_value tn_ragged_lengths_at(tn_site site, tn_ragged rows) {
  if (!tn_check_ragged(site, "ragged_lengths", rows)) return tn_nothing(rows.values.graph);
  return tn_sub(rows.ends, previous(site, rows.ends));
}

tn_value tn_ragged_reduce_at(tn_site site, tn_binary op, tn_ragged rows) {
  if (!tn_check_ragged(site, "ragged_reduce", rows) || !tn_check_fold(rows.values.graph, site, "ragged_reduce", op))
    return tn_nothing(rows.values.graph);
  return tn_fold_rows(site, op, rows.ends, rows.values, 0);
}

tn_value tn_ragged_mean_at(tn_site site, tn_ragged rows) {
  if (!tn_check_ragged(site, "ragged_mean", rows)) return tn_nothing(rows.values.graph);
  tn_value totals = tn_fold_rows(site, TN_ADD, rows.ends, tn_cast(rows.values, TN_F32), 0);
  return tn_div(totals, tn_along(site, tn_cast(tn_ragged_lengths(rows), TN_F32), tn_shape_of(totals), 0));
}

tn_value tn_ragged_spread_at(tn_site site, tn_ragged rows, tn_value per_row) {
  tn_graph *graph = TN_GRAPH_OF(rows.values, per_row);
  if (!graph || !tn_check_ragged(site, "ragged_spread", rows)) return tn_nothing(graph);
  if (!tn_shape_of(per_row).rank || length_of(per_row) != length_of(rows.ends))
    return tn_reject(graph, site, "ragged_spread needs an entry for each row of %s, not %s", TN_LABEL(rows.ends),
                     TN_LABEL(per_row));
  tn_shape shape = tn_with_extent(tn_shape_of(per_row), 0, length_of(rows.values));
  return tn_make(graph, (tn_node){TN_OP_SPREAD, tn_type_of(per_row), shape, TN_OPERANDS(rows.ends.node, per_row.node),
                                  .site = site});
}

tn_value tn_ragged_scan_at(tn_site site, tn_binary op, tn_ragged rows) {
  if (!tn_check_ragged(site, "ragged_scan", rows) || !tn_check_fold(rows.values.graph, site, "ragged_scan", op))
    return tn_nothing(rows.values.graph);
  return tn_unfoldable(site, op, tn_scan_rows(site, op, rows.ends, tn_foldable(site, op, rows.values), NULL, 0),
                       rows.values);
}

tn_value tn_ragged_to_mask_at(tn_site site, tn_ragged places, int width) {
  tn_graph *graph = places.values.graph;
  if (!tn_check_ragged(site, "ragged_to_mask", places)) return tn_nothing(graph);
  if (tn_shape_of(places.values).rank != 1)
    return tn_reject(graph, site, "ragged_to_mask needs one place in each value, unlike %s", TN_LABEL(places.values));
  tn_shape shape = TN_SHAPE(length_of(places.ends), width);
  if (!tn_check_shape(graph, site, shape)) return tn_nothing(graph);
  tn_value row_after =
      tn_keep(tn_ragged_spread(places, tn_cast(tn_add(tn_counting(graph, site, tn_shape_of(places.ends)), 1), TN_U32)));
  tn_value listed = tn_ne(row_after, 0), columns = tn_as_index(graph, site, "ragged_to_mask", places.values, false);
  columns = tn_checked(site, columns, tn_and(listed, tn_ge(columns, width)), TN_BAD_INDEX);
  tn_value cells = tn_where(listed, tn_add(tn_mul(tn_sub(row_after, 1), width), columns), UINT32_MAX);
  return tn_place_cells(site, tn_full(graph, TN_BOOL, tn_shape_of(cells), true), cells, shape);
}
