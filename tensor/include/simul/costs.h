/* What a graph will cost, found without running it. docs/costs.md lists the cost of every operation. */
#ifndef SIMUL_COSTS_H
#define SIMUL_COSTS_H

#include <simul/runtime.h>

/* ---- A device ---- */

/* What its threads get through together. */
typedef struct tn_rates {
  double operations; /* lane operations a second */
  double cache_bytes,
      memory_bytes; /* read or written a second, for data that does and does not fit in the last cache */
  double cache_jumps, memory_jumps; /* loads a second from random places */
  double launches;                  /* of a small kernel, a second */
} tn_rates;

/* Times a few small graphs, the first time that it is asked of a device. That takes about a second, and 200 MB. */
tn_status tn_measure_rates(tn_device *device, tn_rates *rates, tn_error *error);

/* ---- A graph ---- */

typedef struct tn_question {
  int64_t batch;         /* 0 counts as 1 */
  int64_t length;        /* of TN_ANY */
  bool timed;            /* the time is wanted too */
  const tn_rates *rates; /* for that; NULL to have tn_measure_rates() find them */
  FILE *text;            /* receives a table of the kernels, and the reason for each copy and each sparse form */
  FILE *source;          /* receives their source */
} tn_question;

/* Of one run in which every port has memory. */
typedef struct tn_report {
  int kernels;
  int copies; /* the kernels that only move a value */
  uint64_t bytes_read, bytes_written;
  uint64_t peak_bytes; /* of temporaries */
  double work;         /* the lane operations that are done, weighted by their cost */
  double seconds;

  int lanes;          /* of the last kernel: the items or cells that advance together */
  int operations;     /* lane operations, counting a loop's body once */
  int loops, regions; /* repeated and skippable blocks */
  int array_copies;   /* updates that could not be made in place */
  bool prebuilt;      /* no compiler is needed */
  int registers, spilled_bytes, stack_bytes, shared_bytes; /* on a GPU: for a thread, but the last for a block */
} tn_report;

/* A null `question` is a zeroed one. */
tn_status tn_explain(tn_device *device, const tn_graph *graph, const tn_question *question, tn_report *report,
                     tn_error *error);

/* ---- Each operation ---- */

/* Operations that cost alike. docs/costs.md explains the symbols. */
typedef struct tn_operation {
  const char *name;
  const char *members; /* their names after tn_, separated by spaces */
  const char *time, *space, *gpu_time, *gpu_space;
  const char *notes;
} tn_operation;

/* NULL past the last. */
const tn_operation *tn_operation_at(int index);

typedef struct tn_measurement {
  tn_report predicted;
  double seconds;
  uint64_t held_bytes;
} tn_measurement;

enum { TN_FEWEST_MEASURED = 1 << 14 };

/* Runs an example on about that many floats, for `patience` seconds, and gives its least time. With no patience, it is
 * only explained. */
tn_status tn_measure_operation(tn_device *device, int index, int cells, double patience, tn_measurement *found,
                               tn_error *error);

#endif
