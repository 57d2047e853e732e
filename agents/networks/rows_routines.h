/* Copies flags within a device. */
#ifndef AGENTS_NETWORKS_ROWS_ROUTINES_H
#define AGENTS_NETWORKS_ROWS_ROUTINES_H

#include "tensor/emit/prelude/scalar.h"

typedef struct flags_job {
  bool *to;
  const bool *from;
} flags_job;

INLINE void copy_flag(const flags_job *job, u64 i) { job->to[i] = job->from[i]; }

#endif
