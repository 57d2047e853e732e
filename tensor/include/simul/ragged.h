/* Rows of different lengths, segments and sparse matrices. docs/ragged.md defines their edge cases, and docs/costs.md
 * gives their costs. Offsets, ids and columns are checked when the graph runs, and a bad one fails the run. */
#ifndef SIMUL_RAGGED_H
#define SIMUL_RAGGED_H

#include <simul/functions.h>

/* Rows along the first axis of `values`: row r runs from ends[r - 1], or from 0, up to ends[r]. Values past the last
 * end are in no row. Make one with a function below; then `values` may be replaced by any tensor of the same length. */
typedef struct tn_ragged {
  tn_value values, ends;
} tn_ragged;

/* ---- Making them. A number of rows or values may be TN_ANY or TN_BATCH. ---- */

/* From one more offset than there are rows, the first being 0. */
#define tn_ragged_from_offsets(values, offsets) tn_ragged_from_offsets_at(TN_HERE, values, offsets)
/* From those offsets without the first. */
#define tn_ragged_from_ends(values, ends) tn_ragged_from_ends_at(TN_HERE, values, ends)
/* From each value's row, which must never fall. */
#define tn_ragged_from_ids(values, ids, rows) tn_ragged_from_ids_at(TN_HERE, values, ids, rows)
/* The i32 places of the true cells in each row of a mask, in `length` values. The run fails if they do not fit. */
#define tn_ragged_from_mask(mask, length) tn_ragged_from_mask_at(TN_HERE, mask, length)
/* The same for rows of u64 that hold bits, lowest first, but what does not fit is left out. */
#define tn_ragged_from_bits(words, length) tn_ragged_from_bits_at(TN_HERE, words, length)

/* ---- One result for each row ---- */

#define tn_ragged_lengths(rows) tn_ragged_lengths_at(TN_HERE, rows)
/* Folds by TN_ADD, TN_MIN or TN_MAX. An empty row gives 0, the type's greatest value or its least. */
#define tn_ragged_reduce(op, rows) tn_ragged_reduce_at(TN_HERE, op, rows)
#define tn_ragged_sum(rows) tn_ragged_reduce(TN_ADD, rows)
#define tn_ragged_mean(rows) tn_ragged_mean_at(TN_HERE, rows)
/* As tn_argmax() and tn_sample(): places within the row, or -1 for an empty one. */
#define tn_ragged_argmax(rows) tn_ragged_find_extreme_at(TN_HERE, TN_MAX, rows)
#define tn_ragged_argmin(rows) tn_ragged_find_extreme_at(TN_HERE, TN_MIN, rows)
#define tn_ragged_sample(logits, seed) tn_ragged_sample_at(TN_HERE, logits, TN_OPERAND(seed))
/* bool[rows, width], true at the places that each row lists. */
#define tn_ragged_to_mask(places, width) tn_ragged_to_mask_at(TN_HERE, places, width)

/* ---- One result for each value ---- */

/* Gives each value its row's entry of `per_row`, and zero to those in no row. */
#define tn_ragged_spread(rows, per_row) tn_ragged_spread_at(TN_HERE, rows, per_row)
#define tn_ragged_scan(op, rows) tn_ragged_scan_at(TN_HERE, op, rows)
#define tn_ragged_softmax(logits) tn_ragged_softmax_at(TN_HERE, logits)
/* A TN_SHARED output of the values, which leaves alone the memory past the last row. */
#define tn_output_ragged(port, rows) tn_output_ragged_at(TN_HERE, port, rows)

/* ---- Segments: entry i of `values` is folded into entry ids[i] of the result ---- */

#define tn_segment_reduce(op, values, ids, segments) tn_segment_reduce_at(TN_HERE, op, values, ids, segments)
#define tn_sorted_segment_reduce(op, values, ids, segments) \
  tn_ragged_reduce(op, tn_ragged_from_ids(values, ids, segments))

/* ---- Sparse products ---- */

typedef enum tn_sparse_form { TN_CHEAPEST, TN_DENSE, TN_CSR, TN_GATHERED } tn_sparse_form;

/* x[..., K] times a sparse matrix. Output n sums weights.values[j] * x[..., columns[j]] over the j of row n. */
#define tn_sparse_matmul(x, weights, columns, form) tn_sparse_matmul_at(TN_HERE, x, weights, columns, form)
/* The same where each of N outputs has F inputs: `weights` and `columns` are [N, F]. */
#define tn_gather_matmul(x, weights, columns, form) tn_gather_matmul_at(TN_HERE, x, weights, columns, form)

/* ---- What the macros expand to ---- */

tn_ragged tn_ragged_from_offsets_at(tn_site site, tn_value values, tn_value offsets);
tn_ragged tn_ragged_from_ends_at(tn_site site, tn_value values, tn_value ends);
tn_ragged tn_ragged_from_ids_at(tn_site site, tn_value values, tn_value ids, int rows);
tn_ragged tn_ragged_from_mask_at(tn_site site, tn_value mask, int length);
tn_ragged tn_ragged_from_bits_at(tn_site site, tn_value words, int length);
tn_value tn_ragged_lengths_at(tn_site site, tn_ragged rows);
tn_value tn_ragged_reduce_at(tn_site site, tn_binary op, tn_ragged rows);
tn_value tn_ragged_mean_at(tn_site site, tn_ragged rows);
tn_value tn_ragged_find_extreme_at(tn_site site, tn_binary op, tn_ragged rows);
tn_value tn_ragged_sample_at(tn_site site, tn_ragged logits, tn_value seed);
tn_value tn_ragged_to_mask_at(tn_site site, tn_ragged places, int width);
tn_value tn_ragged_spread_at(tn_site site, tn_ragged rows, tn_value per_row);
tn_value tn_ragged_scan_at(tn_site site, tn_binary op, tn_ragged rows);
tn_value tn_ragged_softmax_at(tn_site site, tn_ragged logits);
void tn_output_ragged_at(tn_site site, int port, tn_ragged rows);
tn_value tn_segment_reduce_at(tn_site site, tn_binary op, tn_value values, tn_value ids, int segments);
tn_value tn_sparse_matmul_at(tn_site site, tn_value x, tn_ragged weights, tn_value columns, tn_sparse_form form);
tn_value tn_gather_matmul_at(tn_site site, tn_value x, tn_value weights, tn_value columns, tn_sparse_form form);

#endif
