/* What the builders of reductions, ragged tensors, scatters and products share. */
#ifndef TENSOR_GRAPH_ROWS_H
#define TENSOR_GRAPH_ROWS_H

#include "tensor/graph/build.h"

#include <simul/ragged.h>

/* ---- reductions.c. These make nodes from operands that are known to fit. ---- */

bool tn_check_fold(tn_graph *graph, tn_site site, const char *operation, tn_binary op);
/* Bools as numbers that can be folded by `op`, and a fold of those back as what the caller expects. */
tn_value tn_foldable(tn_site site, tn_binary op, tn_value x);
tn_value tn_unfoldable(tn_site site, tn_binary op, tn_value total, tn_value x);
tn_value tn_identity_like(tn_site site, tn_binary op, tn_value x, tn_shape shape);
/* Folds the rows that `ends` cuts an axis into. */
tn_value tn_fold_rows(tn_site site, tn_binary op, tn_value ends, tn_value x, int axis);
/* With no `start`, each row starts from the identity. */
tn_value tn_scan_rows(tn_site site, tn_binary op, tn_value ends, tn_value x, const tn_value *start, int axis);

/* ---- indexing.c and scatter.c ---- */

tn_value tn_as_index(tn_graph *graph, tn_site site, const char *operation, tn_value index, bool scalar);
/* x, but the run fails if any of `bad` holds. */
tn_value tn_checked(tn_site site, tn_value x, tn_value bad, tn_fault fault);
/* An integer index as u32, which fails the run unless it is below `extent`. */
tn_value tn_checked_index(tn_site site, const char *operation, tn_value index, int extent);
/* x along an axis, by a row of u32. */
tn_value tn_pick(tn_site site, tn_value x, tn_value row, int axis);
/* Zeros of `shape`, with values[i] in the cell whose row-major index is the u32 cells[i], if there is one. */
tn_value tn_place_cells(tn_site site, tn_value values, tn_value cells, tn_shape shape);
/* tn_segment_reduce() of numbers, which passes over any u32 id that is out of range. */
tn_value tn_fold_segments(tn_site site, tn_binary op, tn_value values, tn_value ids, int segments);

/* ---- ragged.c ---- */

bool tn_check_ragged(tn_site site, const char *operation, tn_ragged rows);

/* ---- The same bits from other operations, for machines that need very many threads ---- */

/* Where the rows end, given each value's u32 row in order. */
tn_value tn_ends_by_placing(tn_site site, tn_value ids, int rows);
tn_value tn_segments_by_sorting(tn_graph *graph, const tn_node *segments);
tn_value tn_sparse_by_gathering(tn_graph *graph, const tn_node *sparse);

/* A quicker exponential of x up to 0, within a part in a million, which is 0 from -80 down and for a NaN. */
tn_value tn_chance_of(tn_site site, tn_value x);

#endif
