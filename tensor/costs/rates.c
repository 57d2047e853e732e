/* Measures a device with graphs that each strain one thing, so that any backend is measured in the same way. */
#include "tensor/costs/estimate.h"
#include "tensor/costs/timing.h"
#include "tensor/runtime/device.h"

#include <math.h>
#include <omp.h>
#include <simul/functions.h>

enum { FROM, TO, FAR_CELLS = 24 << 20, CACHED_CELLS = 1 << 20, JUMPS = 4 << 20, SIDE = 384, LEAST_RUNS = 3 };

static const double patience_for_rates = 0.04;

tn_status tn_time_graph(tn_device *device, const tn_graph *graph, int64_t batch, const tn_argument *arguments,
                        double patience, double *seconds, uint64_t *held, tn_error *error) {
  tn_error cause;
  tn_program *program = tn_compile(device, graph, &cause);
  if (!program) return tn_fail(error, cause.status, "%s", cause.message);
  tn_status status = TN_OK;
  double begin = omp_get_wtime(), now = begin;
  *seconds = INFINITY;
  for (int runs = 0; !status && (runs < LEAST_RUNS || now - begin < patience); runs++) {
    double before = now;
    status = tn_run(program, batch, arguments, error);
    if (!status) status = tn_synchronize(device, error);
    now = omp_get_wtime();
    *seconds = fmin(*seconds, now - before);
  }
  *held = tn_program_bytes(program);
  tn_program_free(program);
  return status;
}

typedef enum strain { STREAMING, JUMPING, COMPUTING } strain;

/* The input has the length TN_ANY, and the output, unless it is a product, the length TN_BATCH. */
static tn_graph *straining(strain kind) {
  tn_graph *graph = tn_graph_create();
  tn_value all = tn_input(graph, FROM, TN_SHARED, TN_U32, TN_SHAPE(TN_ANY)), x = tn_slice(all, 0, 0, TN_BATCH);
  tn_value scrambled = tn_mul(tn_cast(tn_iota(graph, TN_SHAPE(TN_BATCH)), TN_U32), 0x9e3779b9);
  tn_value below_length = tn_sub(tn_cast(tn_length(graph, TN_ANY), TN_U32), 1);
  if (kind == JUMPING) x = tn_take(all, tn_and(tn_xor(scrambled, tn_shr(scrambled, 15)), below_length));
  if (kind == COMPUTING) {
    tn_value square = tn_reshape(tn_bitcast(tn_slice(all, 0, 0, SIDE * SIDE), TN_F32), TN_SHAPE(SIDE, SIDE));
    x = tn_matmul(tn_keep(square), tn_keep(square));
  }
  tn_output(TO, TN_SHARED, x);
  return graph;
}

/* `rate` receives `amount` a second, or with no amount the operations. */
static tn_status time_strain(tn_device *device, strain kind, tn_argument *ports, int64_t from, int64_t to,
                             double amount, double *rate, tn_error *error) {
  tn_graph *graph = straining(kind);
  double seconds = 0;
  tn_report report = {};
  ports[FROM].value = (uint64_t)from;
  tn_status status = tn_time_graph(device, graph, to, ports, patience_for_rates, &seconds, &report.peak_bytes, error);
  if (!status && !amount) status = tn_explain(device, graph, &(tn_question){to, from}, &report, error);
  tn_graph_free(graph);
  *rate = status ? 0 : (amount ? amount : report.work) / seconds;
  return status;
}

static tn_status measure(tn_device *device, tn_argument *ports, tn_rates *rates, tn_error *error) {
  enum { FAR_TABLE = 16 << 20, CACHED_TABLE = 2 << 20 };
  /* Pages that were never written may all be one. */
  TN_TRY(tn_clear(device, ports[FROM].data, 4 * (uint64_t)FAR_CELLS, error));
  TN_TRY(time_strain(device, STREAMING, ports, FAR_CELLS, FAR_CELLS, 8.0 * FAR_CELLS, &rates->memory_bytes, error));
  TN_TRY(time_strain(device, STREAMING, ports, CACHED_CELLS, CACHED_CELLS, 8.0 * CACHED_CELLS, &rates->cache_bytes,
                     error));
  TN_TRY(time_strain(device, STREAMING, ports, 1, 1, 1, &rates->launches, error));
  TN_TRY(time_strain(device, JUMPING, ports, FAR_TABLE, JUMPS, JUMPS, &rates->memory_jumps, error));
  TN_TRY(time_strain(device, JUMPING, ports, CACHED_TABLE, JUMPS, JUMPS, &rates->cache_jumps, error));
  return time_strain(device, COMPUTING, ports, CACHED_CELLS, 1, 0, &rates->operations, error);
}

tn_status tn_measure_rates(tn_device *device, tn_rates *rates, tn_error *error) {
  tn_status status = TN_OK;
  if (!device->rates.operations) {
    tn_error cause;
    tn_argument ports[] = {{tn_allocate(device, 4 * (size_t)FAR_CELLS, &cause)}, {NULL}};
    if (ports[FROM].data) ports[TO].data = tn_allocate(device, 4 * (size_t)FAR_CELLS, &cause);
    status = ports[TO].data ? measure(device, ports, &device->rates, error)
                            : tn_fail(error, cause.status, "%s", cause.message);
    tn_release(device, ports[FROM].data);
    tn_release(device, ports[TO].data);
  }
  *rates = device->rates;
  return status;
}
