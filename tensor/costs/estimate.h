/* The cost model of one kernel. */
#ifndef TENSOR_COSTS_ESTIMATE_H
#define TENSOR_COSTS_ESTIMATE_H

#include "tensor/schedule/schedule.h"

#include <simul/costs.h>

typedef struct tn_demand {
  double operations;
  double read, written;             /* bytes */
  double cache_jumps, memory_jumps; /* loads from random places, in tables too large to be near */
  double units;                     /* that threads can share */
} tn_demand;

tn_demand tn_demand_of(const tn_kernel *kernel, const tn_code *code, tn_lengths lengths);
/* `footprint` is the bytes of all the buffers in the run. */
double tn_seconds_for(tn_demand demand, const tn_rates *rates, int threads, double footprint);

#endif
