/* Callers' strided arrays, and contiguous ones from them. */
#include "tensor/graph/graph.h"

#include <simul/runtime.h>

#include <stdckdint.h>

tn_array tn_array_of(void *data, tn_type type, tn_shape shape) {
  tn_array array = {data, type, shape};
  for (int axis = 0; axis < shape.rank && shape.rank <= TN_MAX_RANK; axis++)
    array.strides[axis] = tn_span(shape, axis + 1, shape.rank);
  return array;
}

static bool is_contiguous(const tn_array *array) {
  int64_t cells = 1;
  if ((unsigned)array->shape.rank > TN_MAX_RANK) return false;
  for (int axis = array->shape.rank - 1; axis >= 0; axis--) {
    int extent = array->shape.extent[axis];
    if (extent < 0 || (extent != 1 && array->strides[axis] != cells) || ckd_mul(&cells, cells, extent)) return false;
  }
  return true;
}

static tn_status copy(tn_device *device, const tn_array *array, void **memory, tn_error *error) {
  tn_graph *graph = tn_graph_create();
  tn_output(1, TN_SHARED, tn_wrap(graph, 0, array));
  tn_program *program = tn_compile(device, graph, error);
  tn_graph_free(graph);
  if (program)
    *memory = tn_allocate(device, (size_t)tn_cells(array->shape) * (size_t)tn_type_bytes(array->type), error);
  tn_status status = *memory ? tn_run(program, 1, (tn_argument[]){{array->data}, {*memory}}, error) : error->status;
  tn_program_free(program);
  return status;
}

tn_status tn_contiguous(tn_device *device, const tn_array *array, tn_array *result, tn_error *error) {
  if (is_contiguous(array)) {
    *result = *array;
    result->owned = false;
    return TN_OK;
  }
  if (tn_has_any_length(array->shape)) return tn_fail(error, TN_INVALID, "an array's extents cannot be negative");
  tn_error cause;
  void *memory = NULL;
  if (copy(device, array, &memory, &cause)) {
    tn_release(device, memory);
    return tn_fail(error, cause.status, "%s", cause.message);
  }
  *result = tn_array_of(memory, array->type, array->shape);
  result->owned = true;
  return TN_OK;
}

void tn_array_release(tn_device *device, tn_array *array) {
  if (array->owned) tn_release(device, array->data);
  *array = (tn_array){};
}
