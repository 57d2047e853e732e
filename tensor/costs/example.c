/* Measures an operation on its example. */
#include "tensor/costs/example.h"

#include "tensor/costs/timing.h"
#include "tensor/graph/graph.h"

enum { FLOATS, IDS, SORTED, ENDS, ITEMS, RESULT, PORTS, ITEM_CELLS = 16 };

static tn_graph *example_graph(int operation, int cells) {
  tn_graph *graph = tn_graph_create();
  tn_example e = {graph, cells / TN_EXAMPLE_ROW, tn_input(graph, FLOATS, TN_SHARED, TN_F32, TN_SHAPE(cells))};
  e.matrix = tn_reshape(e.x, TN_SHAPE(cells / TN_EXAMPLE_WIDTH, TN_EXAMPLE_WIDTH));
  e.ids = tn_input(graph, IDS, TN_SHARED, TN_I32, TN_SHAPE(cells));
  e.sorted = tn_input(graph, SORTED, TN_SHARED, TN_I32, TN_SHAPE(cells));
  e.ragged = tn_ragged_from_ends(e.x, tn_input(graph, ENDS, TN_SHARED, TN_I32, TN_SHAPE(e.rows)));
  e.item = tn_input(graph, ITEMS, TN_ROWS, TN_F32, TN_SHAPE(ITEM_CELLS));
  tn_value result = tn_build_example(operation, &e);
  tn_output(RESULT, !tn_graph_status(graph, NULL) && graph->nodes[result.node].per_item ? TN_ROWS : TN_SHARED, result);
  return graph;
}

/* The device makes its own inputs. Rows are from 1 to 63 long. */
static tn_status fill(tn_device *device, int cells, const tn_argument *ports, tn_error *error) {
  tn_graph *graph = tn_graph_create();
  tn_value places = tn_iota(graph, TN_SHAPE(TN_ANY)), rows = tn_iota(graph, TN_SHAPE(TN_BATCH)),
           noise[2] = {places, rows};
  for (tn_value *bits = noise; bits < noise + 2; bits++) {
    *bits = tn_cast(*bits, TN_U32);
    for (int round = 0; round < 2; round++) *bits = tn_mul(tn_xor(*bits, tn_shr(*bits, 15)), 0x9e3779b9);
    *bits = tn_cast(tn_shr(*bits, 8), TN_I32);
  }
  tn_value ends = tn_sub(tn_mul(tn_add(rows, 1), TN_EXAMPLE_ROW), tn_shr(noise[1], 19));
  tn_value row = tn_div(places, TN_EXAMPLE_ROW), count = tn_length(graph, TN_BATCH);
  tn_output(FLOATS, TN_SHARED, tn_sub(tn_mul(tn_cast(noise[0], TN_F32), 0x1p-23), 1));
  tn_output(IDS, TN_SHARED, tn_mod(noise[0], count));
  tn_output(SORTED, TN_SHARED,
            tn_min(tn_add(row, tn_cast(tn_ge(places, tn_take(ends, row)), TN_I32)), tn_sub(count, 1)));
  tn_output(ENDS, TN_SHARED, ends);
  tn_program *program = tn_compile(device, graph, error);
  tn_status status = program ? tn_run(program, cells / TN_EXAMPLE_ROW, ports, error) : error->status;
  tn_program_free(program);
  tn_graph_free(graph);
  return status;
}

static tn_status run_example(tn_device *device, const tn_graph *graph, int cells, double patience,
                             tn_measurement *found, tn_error *error) {
  tn_argument ports[PORTS] = {};
  tn_status status = TN_OK;
  for (int port = 0; !status && port < PORTS; port++) {
    size_t bytes = sizeof(float) * (size_t)cells / (port == ENDS ? TN_EXAMPLE_ROW : 1);
    ports[port] = port == ITEMS ? ports[FLOATS]
                                : (tn_argument){tn_allocate(device, bytes, error), port < ENDS ? (uint64_t)cells : 0};
    status = ports[port].data ? TN_OK : TN_NO_MEMORY;
  }
  if (!status) status = fill(device, cells, ports, error);
  if (!status)
    status =
        tn_time_graph(device, graph, cells / ITEM_CELLS, ports, patience, &found->seconds, &found->held_bytes, error);
  for (int port = 0; port < PORTS; port++)
    if (port != ITEMS) tn_release(device, ports[port].data);
  return status;
}

tn_status tn_measure_operation(tn_device *device, int index, int cells, double patience, tn_measurement *found,
                               tn_error *error) {
  if (!tn_operation_at(index)) return tn_fail(error, TN_INVALID, "there is no operation %d", index);
  if (cells < TN_FEWEST_MEASURED || cells > TN_MAX_CELLS)
    return tn_fail(error, TN_INVALID, "an operation is measured on %d to %d cells, not %d", TN_FEWEST_MEASURED,
                   TN_MAX_CELLS, cells);
  cells -= cells % TN_EXAMPLE_WIDTH;
  tn_error cause;
  tn_graph *graph = example_graph(index, cells);
  *found = (tn_measurement){};
  tn_status status =
      tn_explain(device, graph, &(tn_question){cells / ITEM_CELLS, .timed = patience > 0}, &found->predicted, &cause);
  if (!status && patience > 0) status = run_example(device, graph, cells, patience, found, &cause);
  tn_graph_free(graph);
  return status ? tn_fail(error, status, "%s", cause.message) : TN_OK;
}
