/* The checks on what a run is given. */
#ifndef TENSOR_RUNTIME_ARGUMENTS_H
#define TENSOR_RUNTIME_ARGUMENTS_H

#include "tensor/graph/graph.h"

#include <simul/runtime.h>

constexpr int64_t TN_MAX_BATCH = (int64_t)1 << 40;

typedef struct tn_signature {
  struct tn_port {
    int number, length; /* the length is 0 unless only the run knows it */
    bool required, formatted, bytes_only;
  } ports[TN_MAX_PORTS];
  int port_count;
  tn_lengths longest; /* that keep every index within an i32 */
  bool writes_shared;
} tn_signature;

void tn_find_signature(tn_arena *arena, const tn_graph *graph, tn_signature *signature);
/* Fills in the length of TN_ANY. */
tn_status tn_check_arguments(const tn_signature *signature, const tn_argument *arguments, tn_lengths *lengths,
                             tn_error *error);

#endif
