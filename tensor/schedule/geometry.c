/* Chooses a wide kernel's form, the axes that its lanes run along, and the size of a unit of its work. Sizes are in
 * cells, so they hold for lanes of either width. */
#include "tensor/schedule/traits.h"

enum {
  BLOCK_VECTORS = 4,
  MOST_ROWS = 12,
  THREAD_ROWS = 4,
  BLOCKS_OF_ROWS = 16,
  TURNED_VECTORS = 2,
  FEWEST_FOLDS = 128,
  IDS_IN_A_UNIT = 4096
};

static int lanes_of(const tn_machine *machine) { return machine->vector_bytes ? machine->vector_bytes / 4 : TN_PARTS; }
static int at_most(int count, int extent) { return extent > 0 && extent < count ? extent : count; }

static int long_dimension_before(const tn_geometry *g, int dimension) {
  do dimension--;
  while (dimension >= 0 && g->extent[dimension] == 1);
  return dimension < 0 ? TN_NO_DIMENSION : dimension;
}

/* Last axes too short to fill the lanes join the one before, in blocks that end with both a row and a vector. */
static void lay_lanes_flat(tn_geometry *g, int lanes) {
  int inner = 1;
  for (g->lanes = g->rank - 1; g->lanes && g->extent[g->lanes] > 0 && inner * g->extent[g->lanes] < TN_PARTS;
       g->lanes--)
    inner *= g->step[g->lanes] = g->extent[g->lanes];
  int *step = &g->step[g->lanes];
  while (*step * inner % lanes || *step * inner < BLOCK_VECTORS * lanes) *step *= 2;
}

/* Three quarters of the registers hold running totals. A panel of columns then serves many rows while it is cached. */
static void block_loops(tn_geometry *g, const tn_machine *machine, bool shares_loops) {
  int lanes = lanes_of(machine), vectors = machine->registers >= 32 ? BLOCK_VECTORS : 2;
  g->lanes = long_dimension_before(g, g->rank);
  if (g->lanes == TN_NO_DIMENSION) return;
  int extent = g->extent[g->lanes];
  g->row = shares_loops ? long_dimension_before(g, g->lanes) : TN_NO_DIMENSION;
  g->step[g->lanes] = (g->row == TN_NO_DIMENSION ? BLOCK_VECTORS : vectors) * lanes;
  if (g->row == TN_NO_DIMENSION) return;
  int rows = machine->registers * 3 / 4 / ((at_most(vectors * lanes, extent) + lanes - 1) / lanes);
  g->rows = at_most(machine->vector_bytes ? at_most(MOST_ROWS, rows) : THREAD_ROWS, g->extent[g->row]);
  g->step[g->row] = g->rows * (machine->vector_bytes && extent > vectors * lanes ? BLOCKS_OF_ROWS : 1);
}

static void count_runs(tn_geometry *g, int axis, int runs, const tn_machine *machine) {
  g->run = 1 + axis;
  g->extent[g->run] = runs;
  if (g->run == g->rank - 1) return;
  g->lanes = g->rank - 1;
  g->step[g->lanes] = BLOCK_VECTORS * lanes_of(machine);
}

/* Ragged rows along the first axis each have a loop of their own. */
static bool shares_loops(const tn_graph *graph) {
  for (const tn_node *node = graph->nodes + 1; node < graph->nodes + graph->count; node++)
    if (node->op == TN_OP_REDUCE || (node->op == TN_OP_RAGGED && tn_axis_of(node))) return true;
  return false;
}

/* The dimension, if not the last, along which some input lies side by side. Squares of it are loaded and transposed. */
static int turned_dimension(const tn_graph *graph, const tn_geometry *g) {
  for (const tn_node *node = graph->nodes + 1; node < graph->nodes + graph->count; node++) {
    const int64_t *strides = node->op == TN_OP_INPUT ? tn_strides_of(node) : NULL;
    int last = node->shape.rank - 1, source_last = node->op == TN_OP_VIEW ? node->data_count / 3 - 1 : -1;
    for (int axis = 0; node->shape.rank == g->rank - 1 && axis < last; axis++) {
      bool adjacent = strides ? strides[axis] == 1 && strides[last]
                              : source_last > 0 && tn_view_axes(node)[source_last].from == axis &&
                                    !tn_spreads_along_row(graph, node);
      if (adjacent && g->extent[1 + axis] >= TN_PARTS && g->extent[1 + last] >= TN_PARTS) return 1 + axis;
    }
  }
  return TN_NO_DIMENSION;
}

/* A short row is then one load, which is quicker than a gather of several. */
static bool gathers_rows(const tn_graph *graph) {
  for (const tn_node *node = graph->nodes + 1; node < graph->nodes + graph->count; node++)
    if (node->op == TN_OP_TAKE && tn_operand(graph, node, 0)->shape.rank > 1) return true;
  return false;
}

tn_geometry tn_choose_geometry(tn_arena *arena, const tn_graph *graph, const tn_machine *machine) {
  const tn_node *output = &graph->nodes[graph->count - 1], *root = tn_operand(graph, output, 0);
  tn_traits traits = tn_kernel_traits(arena, graph)[output->operands[0]];
  tn_shape shape = root->op == TN_OP_PLACE || root->op == TN_OP_ENDS ? tn_operand(graph, root, 0)->shape : root->shape;
  tn_geometry g = {TN_BY_CELLS,
                   1 + shape.rank,
                   {tn_layout_of(output) == TN_ROWS ? TN_BATCH : 1},
                   .lanes = TN_NO_DIMENSION,
                   .row = TN_NO_DIMENSION,
                   .rows = 1,
                   .run = TN_NO_DIMENSION};
  for (int axis = 0; axis < shape.rank; axis++) g.extent[1 + axis] = shape.extent[axis];
  for (int dimension = 0; dimension < g.rank; dimension++) g.step[dimension] = 1;
  g.rows_of = tn_is_ragged_output(output)                        ? output->operands[1]
              : root->op == TN_OP_SCAN || root->op == TN_OP_LIST ? root->operands[0]
                                                                 : traits.rows;

  if (root->op == TN_OP_PLACE) {
    g.form = TN_BY_PLACING;
    lay_lanes_flat(&g, lanes_of(machine));
  } else if (root->op == TN_OP_ENDS) {
    g.form = TN_BY_ENDS;
    g.tail = true;
    g.step[g.run = 1] = IDS_IN_A_UNIT;
  } else if (root->op == TN_OP_SEGMENTS) {
    g.form = TN_BY_SEGMENTS;
    count_runs(&g, 0, (int)root->data[1], machine);
  } else if (g.rows_of == TN_DENSE_ROWS) {
    g.form = TN_BY_RUNS;
    count_runs(&g, shape.rank - 1, 1, machine);
  } else if (g.rows_of && graph->nodes[g.rows_of].op == TN_OP_SPARSE) {
    g.form = TN_BY_TURNING;
    g.step[g.rank - 1] = g.extent[g.rank - 1];
    g.row = long_dimension_before(&g, g.rank - 1);
    g.step[g.row] = g.rows = TURNED_VECTORS * lanes_of(machine);
  } else if (g.rows_of) {
    g.form = TN_BY_RUNS;
    g.tail = !tn_is_ragged_output(output);
    count_runs(&g, root->op == TN_OP_SCAN ? tn_axis_of(root) : 0, graph->nodes[g.rows_of].shape.extent[0], machine);
  } else if (!traits.loops && machine->vector_bytes && turned_dimension(graph, &g) != TN_NO_DIMENSION) {
    g.lanes = g.rank - 1;
    g.row = turned_dimension(graph, &g);
    g.step[g.lanes] = g.step[g.row] = g.rows = lanes_of(machine);
  } else if (!traits.loops && !gathers_rows(graph)) {
    lay_lanes_flat(&g, lanes_of(machine));
  } else if (!traits.folds) {
    block_loops(&g, machine, shares_loops(graph));
  } else if (machine->vector_bytes) {
    g.lanes = long_dimension_before(&g, g.rank);
    if (g.lanes != TN_NO_DIMENSION && at_most(FEWEST_FOLDS, g.extent[g.lanes]) == FEWEST_FOLDS)
      g.step[g.lanes] = lanes_of(machine);
    else g.lanes = TN_NO_DIMENSION;
  }
  return g;
}

uint64_t tn_units_of(const tn_kernel *kernel, tn_lengths lengths) {
  if (!kernel->wide) return kernel->once ? 1 : (uint64_t)lengths.batch;
  const tn_geometry *g = &kernel->geometry;
  uint64_t units = 1;
  for (int d = 0; d < g->rank; d++)
    units *= (uint64_t)((tn_resolve(lengths, g->extent[d]) + (g->tail && d == g->run) + g->step[d] - 1) / g->step[d]);
  return units;
}
