/* Functions of numbers, and work along one axis of a tensor. docs/tensors.md defines their edge cases, and
 * docs/costs.md gives their costs. A negative axis counts from the last. */
#ifndef SIMUL_FUNCTIONS_H
#define SIMUL_FUNCTIONS_H

#include <simul/tensor.h>

/* ---- Cell by cell ---- */

#define tn_neg(x) tn_neg_at(TN_HERE, x)
#define tn_abs(x) tn_abs_at(TN_HERE, x)
#define tn_clamp(x, low, high) tn_min(tn_max(x, low), high)
/* The set bits of an integer, in its own type. */
#define tn_popcount(x) tn_popcount_at(TN_HERE, x)

/* These take f32. tn_fma() is a * b + c, rounded once, and tn_round() sends halves to the even neighbour. */
#define tn_fma(a, b, c) tn_fma_at(TN_HERE, TN_OPERAND(a), TN_OPERAND(b), TN_OPERAND(c))
#define tn_round(x) tn_round_at(TN_HERE, x)
#define tn_floor(x) tn_floor_at(TN_HERE, x)
#define tn_ceil(x) tn_neg(tn_floor(tn_neg(x)))
#define tn_sqrt(x) tn_sqrt_at(TN_HERE, x)
#define tn_exp(x) tn_exp_at(TN_HERE, x)
#define tn_log(x) tn_log_at(TN_HERE, x)
#define tn_tanh(x) tn_tanh_at(TN_HERE, x)

/* ---- Along an axis ---- */

/* The mean, as f32. */
#define tn_mean(x, axis) tn_mean_at(TN_HERE, x, axis)
/* The place of the first greatest or least entry, as i32. A NaN wins. */
#define tn_argmax(x, axis) tn_find_extreme_at(TN_HERE, TN_MAX, x, axis)
#define tn_argmin(x, axis) tn_find_extreme_at(TN_HERE, TN_MIN, x, axis)
/* Running totals by TN_ADD, TN_MIN or TN_MAX, each including its own entry. Bools add up as i32. */
#define tn_scan(op, x, axis) tn_scan_at(TN_HERE, op, x, axis)
/* The softmax of the f32 logits where `mask` holds, and zero elsewhere. The mask broadcasts, and may be `true`. */
#define tn_softmax(logits, mask, axis) tn_softmax_at(TN_HERE, logits, TN_OPERAND(mask), axis)
/* An i32 place drawn with those probabilities, or -1 if all are zero. `seed` is an integer. One with the result's shape
 * gives each row its own; any other is mixed with the row's place, and with the item unless it differs by item. */
#define tn_sample(logits, mask, axis, seed) tn_sample_at(TN_HERE, logits, TN_OPERAND(mask), axis, TN_OPERAND(seed))

/* ---- By index. Unlike in tn_take(), an index out of range fails the run. ---- */

/* Replaces an axis of x with the axes of `index`, as numpy.take does. */
#define tn_gather(x, index, axis) tn_gather_at(TN_HERE, x, index, axis)
/* `index` has the axes of x, and each of its cells chooses along `axis`, as in numpy.take_along_axis. */
#define tn_gather_along(x, index, axis) tn_gather_along_at(TN_HERE, x, index, axis)
/* A copy of x in which entry index[i] of an axis is replaced by entry i of `updates`; of several, by the last. */
#define tn_scatter(x, index, updates, axis) tn_scatter_at(TN_HERE, x, index, TN_OPERAND(updates), axis)
/* The same, but all the updates of an entry are folded into it by TN_ADD, TN_MIN or TN_MAX. */
#define tn_scatter_reduce(op, x, index, updates, axis) \
  tn_scatter_reduce_at(TN_HERE, op, x, index, TN_OPERAND(updates), axis)

/* ---- What the macros expand to ---- */

tn_value tn_neg_at(tn_site site, tn_value x);
tn_value tn_abs_at(tn_site site, tn_value x);
tn_value tn_popcount_at(tn_site site, tn_value x);
tn_value tn_fma_at(tn_site site, tn_value a, tn_value b, tn_value c);
tn_value tn_round_at(tn_site site, tn_value x);
tn_value tn_floor_at(tn_site site, tn_value x);
tn_value tn_sqrt_at(tn_site site, tn_value x);
tn_value tn_exp_at(tn_site site, tn_value x);
tn_value tn_log_at(tn_site site, tn_value x);
tn_value tn_tanh_at(tn_site site, tn_value x);
tn_value tn_mean_at(tn_site site, tn_value x, int axis);
tn_value tn_find_extreme_at(tn_site site, tn_binary op, tn_value x, int axis);
tn_value tn_scan_at(tn_site site, tn_binary op, tn_value x, int axis);
tn_value tn_softmax_at(tn_site site, tn_value logits, tn_value mask, int axis);
tn_value tn_sample_at(tn_site site, tn_value logits, tn_value mask, int axis, tn_value seed);
tn_value tn_gather_at(tn_site site, tn_value x, tn_value index, int axis);
tn_value tn_gather_along_at(tn_site site, tn_value x, tn_value index, int axis);
tn_value tn_scatter_at(tn_site site, tn_value x, tn_value index, tn_value updates, int axis);
tn_value tn_scatter_reduce_at(tn_site site, tn_binary op, tn_value x, tn_value index, tn_value updates, int axis);

#endif
