/* Functions of floats, written in the graph's own arithmetic so that every device gives the same bits. */
#include "tensor/graph/rows.h"

#include <math.h>
#include <simul/functions.h>

/* Adding this to a small float rounds it to an integer, which is then in the low bits. */
static const double rounder = 0x1.8p23;
/* The first part has so few bits that its products with exponents are exact. */
static const double ln2_high = 0x1.62e4p-1, ln2_low = M_LN2 - 0x1.62e4p-1;

static bool check_float(tn_site site, const char *operation, tn_value x) {
  if (TN_GRAPH_OF(x) && tn_type_of(x) != TN_F32)
    tn_reject(x.graph, site, "%s does not take %s", operation, TN_LABEL(x));
  return tn_is_sound(x.graph);
}

/* The coefficients come from the highest power down. */
static tn_value polynomial(tn_site site, tn_value x, const double *coefficients, int count) {
  tn_value sum = tn_number(x.graph, TN_F32, coefficients[0]);
  for (int i = 1; i < count; i++) sum = tn_fma(sum, x, coefficients[i]);
  return sum;
}

static tn_value with_sign_of(tn_site site, tn_value size, tn_value x) {
  return tn_bitcast(tn_or(tn_bitcast(size, TN_U32), tn_and(tn_bitcast(x, TN_U32), 0x80000000)), TN_F32);
}

tn_value tn_neg_at(tn_site site, tn_value x) { return tn_type_of(x) == TN_F32 ? tn_mul(x, -1) : tn_sub(0, x); }

tn_value tn_abs_at(tn_site site, tn_value x) {
  if (tn_type_of(x) == TN_F32) return tn_bitcast(tn_and(tn_bitcast(x, TN_U32), INT32_MAX), TN_F32);
  return tn_is_signed(tn_type_of(x)) ? tn_max(x, tn_neg(x)) : x;
}

tn_value tn_round_at(tn_site site, tn_value x) {
  if (!check_float(site, "round", x)) return tn_nothing(x.graph);
  return tn_make(x.graph, (tn_node){TN_OP_ROUND, TN_F32, tn_shape_of(x), TN_OPERANDS(x.node), .site = site});
}

tn_value tn_floor_at(tn_site site, tn_value x) {
  if (!check_float(site, "floor", x)) return tn_nothing(x.graph);
  tn_value nearest = tn_round(x);
  return tn_where(tn_gt(nearest, x), tn_sub(nearest, 1), nearest);
}

/* x is n ln 2 + r, and Taylor's series gives the exponential of r. Two to the n is made in halves, which cannot
 * overflow on the way to a result that does not. */
tn_value tn_exp_at(tn_site site, tn_value x) {
  if (!check_float(site, "exp", x)) return tn_nothing(x.graph);
  tn_value held = tn_clamp(x, -104, 89), shifted = tn_fma(held, M_LOG2E, rounder), n = tn_sub(shifted, rounder);
  tn_value r = tn_fma(n, -ln2_low, tn_fma(n, -ln2_high, held));
  tn_value series = polynomial(site, r, TN_LIST(double, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 0.5, 1, 1));
  tn_value biased = tn_add(tn_bitcast(shifted, TN_U32), 2 * 127), half = tn_shr(biased, 1);
  tn_value scaled = tn_mul(series, tn_bitcast(tn_shl(half, 23), TN_F32));
  /* Processors take long over a product that underflows, and masked logits would have many. */
  scaled = tn_where(tn_le(x, -104), 0, scaled);
  return tn_mul(scaled, tn_bitcast(tn_shl(tn_sub(biased, half), 23), TN_F32));
}

/* The rounder holds the exponent's bias too. */
tn_value tn_chance_of(tn_site site, tn_value x) {
  const double least = -80, biased = rounder + 127;
  tn_value held = tn_max(x, least), shifted = tn_fma(held, M_LOG2E, biased);
  tn_value r = tn_fma(tn_sub(shifted, biased), -M_LN2, held);
  tn_value series = polynomial(site, r, TN_LIST(double, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 0.5, 1, 1));
  return tn_where(tn_gt(x, least), tn_mul(series, tn_bitcast(tn_shl(tn_bitcast(shifted, TN_U32), 23), TN_F32)), 0);
}

/* x is m times two to the n, with m within a factor of root two from 1, and log m is 2 atanh((m - 1) / (m + 1)). */
tn_value tn_log_at(tn_site site, tn_value x) {
  enum { ROOT_HALF = 0x3f3504f3, FRACTION = (1 << 23) - 1 };
  if (!check_float(site, "log", x)) return tn_nothing(x.graph);
  tn_value tiny = tn_lt(x, 0x1p-126);
  tn_value bits = tn_sub(tn_bitcast(tn_where(tiny, tn_mul(x, 0x1p23), x), TN_I32), ROOT_HALF);
  tn_value n = tn_cast(tn_shr(bits, 23), TN_F32), m = tn_bitcast(tn_add(tn_and(bits, FRACTION), ROOT_HALF), TN_F32);
  n = tn_where(tiny, tn_sub(n, 23), n);
  tn_value s = tn_div(tn_sub(m, 1), tn_add(m, 1));
  tn_value series = tn_mul(s, polynomial(site, tn_mul(s, s), TN_LIST(double, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2)));
  tn_value result = tn_where(tn_lt(x, INFINITY), tn_fma(n, ln2_high, tn_fma(n, ln2_low, series)), x);
  return tn_where(tn_le(x, 0), tn_where(tn_eq(x, 0), -INFINITY, NAN), result);
}

/* Near zero, the form with an exponential would cancel, so Taylor's series takes over. */
tn_value tn_tanh_at(tn_site site, tn_value x) {
  if (!check_float(site, "tanh", x)) return tn_nothing(x.graph);
  tn_value size = tn_abs(x), falling = tn_exp(tn_mul(tn_min(size, 10), -2));
  tn_value far = tn_div(tn_sub(1, falling), tn_add(1, falling));
  tn_value series =
      polynomial(site, tn_mul(x, x), TN_LIST(double, -1382. / 155925, 62. / 2835, -17. / 315, 2. / 15, -1. / 3, 1));
  return tn_where(tn_lt(size, 0.35), tn_mul(x, series), with_sign_of(site, far, x));
}
