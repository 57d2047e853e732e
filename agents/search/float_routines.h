/* Functions of floats that give the same bits on every device, which no two math libraries do. */
#ifndef AGENTS_SEARCH_FLOAT_ROUTINES_H
#define AGENTS_SEARCH_FLOAT_ROUTINES_H

#include "engine/records/mix_routines.h"

#define TINY 1e-37f
#define VAST 1e30f
#define ROUNDER 12582912.0f /* adding this leaves the nearest integer in the low bits */

INLINE float least(float a, float b) { return a < b ? a : b; }
INLINE float most(float a, float b) { return a > b ? a : b; }
INLINE float root_of(float x) { return as_float(s_fsqrt(as_bits(x))); }
INLINE bool is_finite(float x) { return (as_bits(x) & 0x7f800000) != 0x7f800000; }

/* For x up to 0, within two parts in ten million. It is never less than TINY. */
INLINE float exp_of(float x) {
  x = most(x, -85.0f);
  const float shifted = x * 1.44269504f + ROUNDER, twos = shifted - ROUNDER;
  const float r = x - twos * 0.693359375f + twos * 2.12194440e-4f, square = r * r;
  const float high = 1.0f / 24 + r * (1.0f / 120) + square * (1.0f / 720);
  return (1 + r + square * (0.5f + r * (1.0f / 6) + square * high)) * as_float(((u32)as_bits(shifted) + 127) << 23);
}

/* For a normal x above 0. With x = 2^n m, log m is twice the inverse tanh of (m - 1) / (m + 1). */
INLINE float log_of(float x) {
  const int twos = ((int)as_bits(x) - 0x3f3504f3) >> 23;
  const float m = as_float((u32)as_bits(x) - ((u32)twos << 23)), s = (m - 1) / (m + 1), square = s * s;
  return (float)twos * 0.693147181f + s * (2 + square * (2.0f / 3 + square * (2.0f / 5 + square * (2.0f / 7))));
}

/* Strictly between 0 and 1. */
INLINE float fraction_of(u64 random) { return ((float)(u32)(random >> 41) + 0.5f) * (1.0f / 8388608); }

/* A draw from Gamma(alpha), for alpha up to 1, by the rejection method of Ahrens and Dieter. */
INLINE float gamma_draw(u64 key, float alpha) {
  for (u64 attempt = 0;; attempt += 2) {
    const float b = 1 + alpha * 0.367879441f, p = b * fraction_of(mix(key, attempt));
    const float x = p <= 1 ? exp_of(log_of(p) / alpha) : -log_of(most((b - p) / alpha, TINY));
    if (fraction_of(mix(key, attempt + 1)) <= exp_of(p <= 1 ? -x : (alpha - 1) * log_of(x))) return x;
  }
}

#endif
