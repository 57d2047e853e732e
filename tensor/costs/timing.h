/* Timing a graph on a device. */
#ifndef TENSOR_COSTS_TIMING_H
#define TENSOR_COSTS_TIMING_H

#include <simul/costs.h>

/* The least time of one run, among those that fit in `patience` seconds. `held` receives tn_program_bytes(). */
tn_status tn_time_graph(tn_device *device, const tn_graph *graph, int64_t batch, const tn_argument *arguments,
                        double patience, double *seconds, uint64_t *held, tn_error *error);

#endif
