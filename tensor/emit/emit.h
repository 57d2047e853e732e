/* The last stage: prints lane code as source, in the dialect of a target. */
#ifndef TENSOR_EMIT_EMIT_H
#define TENSOR_EMIT_EMIT_H

#include "tensor/lane/lane.h"
#include "tensor/schedule/schedule.h"

#include <stdio.h>

/* Items to a tile of TN_TILES memory on a CPU: the most lanes that any instruction set has. */
enum { TN_CPU_TILE = 16 };

typedef struct tn_target {
  const char *name;
  tn_machine machine;
  const char *flags;
  const char *prelude[7]; /* ends with NULL */
} tn_target;

/* The CPUs, best first, ending with a null name. */
extern const tn_target tn_targets[];
extern const tn_target tn_cuda_target;
const tn_target *tn_find_target(const char *name);

tn_code *tn_lower_kernel(tn_arena *arena, const tn_kernel *kernel, const tn_target *target, tn_lengths expected);
/* What a prelude must know of the kernels that follow it. */
typedef struct tn_frame {
  int lane_bits, lanes;
  int ports;        /* one more than the last that is used */
  int staged_words; /* of the longest row of bools that is written */
} tn_frame;
tn_frame tn_frame_of(const tn_code *code);
void tn_emit_prelude(FILE *file, const tn_target *target, tn_frame frame);
/* Defines the function `name`, which runs the items from `first` to `end`. */
void tn_emit_kernel(FILE *file, const tn_code *code, const char *name);

#endif
