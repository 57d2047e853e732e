/* What the files that grow a random graph share. */
#ifndef TESTS_DEVICES_GROWER_H
#define TESTS_DEVICES_GROWER_H

#include "tests/devices/random_graph.h"

enum { POOL = 512, WIDE_KINDS = 20 };

typedef struct grower {
  random_graph made;
  uint64_t random;
  tn_value pool[POOL], arrays[2], table;
  int count, depth;
  bool wide, narrow;
} grower;

int below(grower *g, int bound);
/* x, or with some() a recent value, cut or repeated to fit. */
tn_value reform(grower *g, tn_value x, tn_type type, tn_shape shape);
tn_value some(grower *g, tn_type type, tn_shape shape);
tn_value constant(grower *g, tn_type type, tn_shape shape);
/* An operand that broadcasts to the shape. */
tn_value partner(grower *g, tn_type type, tn_shape shape);
tn_value grow_wide(grower *g, tn_value x, int kind);

#endif
