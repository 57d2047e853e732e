/* Runs a graph one item at a time, computing each node when it is first asked for. A value stays good until the
 * deepest loop that it depends on begins another pass or, outside loops, until the next item. */
#include "tensor/emit/prelude/scalar.h"
#include "tensor/interpret/evaluate.h"

#include <string.h>

typedef struct slot {
  uint64_t *cells;
  uint64_t *spare; /* for a CARRIED node: its next value, until all of the loop's are known */
  uint64_t pass;   /* when the cells were computed; for a HEAD, and for node 0, the current pass */
} slot;

typedef struct interpreter {
  tn_arena arena;
  const tn_graph *graph;
  const tn_argument *arguments;
  tn_lengths lengths;
  int64_t item, tile;
  uint64_t passes;
  slot *slots;
} interpreter;

static const uint64_t *value_of(interpreter *run, int id);

/* Where a cell of a TN_SHARED port is. */
static int64_t shared_cell(const tn_node *port, int64_t cell) {
  const int64_t *strides = tn_strides_of(port);
  int64_t place = 0;
  for (int axis = port->shape.rank - 1; strides && axis >= 0; cell /= port->shape.extent[axis--])
    place += cell % port->shape.extent[axis] * strides[axis];
  return strides ? place : cell;
}

static void copy_value(interpreter *run, uint64_t *to, int id) {
  memcpy(to, value_of(run, id), (size_t)tn_cells(run->graph->nodes[id].shape) * sizeof *to);
}

static uint64_t *tiled_word(const interpreter *run, void *data, int64_t words, int64_t word) {
  return (uint64_t *)data + (run->item / run->tile * words + word) * run->tile + run->item % run->tile;
}

static uint64_t read_input(const interpreter *run, const tn_node *node, int64_t cell) {
  const tn_argument *given = &run->arguments[tn_port_of(node)];
  int64_t cells = tn_cells(node->shape);
  if (tn_layout_of(node) == TN_UNIFORM) return tn_read_cell(&given->value, node->type, 0);
  if (!given->data) return 0;
  switch (tn_layout_of(node)) {
  case TN_PACKED:
    return tn_read_cell(given->data, TN_U64, run->item * ((cells + 63) / 64) + cell / 64) >> cell % 64 & 1;
  case TN_TILES: return *tiled_word(run, given->data, cells, cell);
  case TN_SHARED: return tn_read_cell(given->data, node->type, shared_cell(node, cell));
  default: return tn_read_cell(given->data, node->type, run->item * cells + cell);
  }
}

static void write_bools(interpreter *run, const tn_node *node, const uint64_t *values) {
  const uint64_t *levels = node->operand_count == 2 ? value_of(run, node->operands[1]) : NULL;
  const tn_argument *given = &run->arguments[tn_port_of(node)];
  int format = tn_layout_of(node) == TN_PACKED ? TN_AS_BITS : (int)given->value, kind = format % TN_CHANNELS_LAST;
  int64_t cells = tn_cells(node->shape),
          channels = format & TN_CHANNELS_LAST && node->shape.rank ? node->shape.extent[0] : 1;
  size_t bytes = tn_format_bytes(format, cells), size = bytes / (size_t)cells;
  unsigned char *row = memset((unsigned char *)given->data + (size_t)run->item * bytes, 0, bytes);
  for (int64_t cell = 0; cell < cells; cell++) {
    int64_t source = cell % channels * (cells / channels) + cell / channels;
    if (!values[source]) continue;
    u32 level =
        level_as((u64)kind, (u32)(levels ? levels[source / (cells / node->shape.extent[0])] : tn_float_bits(1)));
    if (kind == TN_AS_BITS) row[cell / 8] |= 1 << cell % 8;
    else memcpy(row + (size_t)cell * size, &level, size);
  }
}

static void write_output(interpreter *run, const tn_node *node, const uint64_t *values) {
  void *data = run->arguments[tn_port_of(node)].data;
  uint64_t *totals = data;
  int64_t cells = tn_cells(node->shape), size = tn_type_bytes(node->type);
  for (int64_t cell = 0; cell < cells; cell++) switch (tn_layout_of(node)) {
    case TN_TILES: *tiled_word(run, data, cells, cell) = values[cell]; break;
    case TN_TOTAL: totals[cell] += values[cell]; break;
    case TN_LEAST: totals[cell] = values[cell] < totals[cell] ? values[cell] : totals[cell]; break;
    default: memcpy((char *)data + (run->item * cells + cell) * size, &values[cell], (size_t)size);
    }
}

static void run_loop(interpreter *run, const tn_node *loop) {
  const tn_node *nodes = run->graph->nodes;
  int count = tn_variables(loop), head = tn_head_of(loop);
  for (int i = 0; i < count; i++)
    copy_value(run, run->slots[tn_entry(loop, i)].spare, nodes[tn_entry(loop, i)].operands[1]);
  for (uint64_t trip = 0;; trip++) {
    run->slots[head].pass = ++run->passes;
    for (int i = 0; i < count; i++) {
      slot *carried = &run->slots[tn_entry(loop, i)];
      *carried = (slot){carried->spare, carried->cells, run->passes};
    }
    if (trip == nodes[head].data[0] || !*value_of(run, loop->operands[0])) return;
    for (int i = 0; i < count; i++) copy_value(run, run->slots[tn_entry(loop, i)].spare, tn_exit(loop, i));
  }
}

static void take_result(interpreter *run, const tn_node *node, uint64_t *result) {
  const tn_node *block = tn_operand(run->graph, node, 0);
  int variable = (int)node->data[0];
  if (block->op == TN_OP_LOOP) value_of(run, node->operands[0]);
  bool taken = block->op == TN_OP_BRANCH && *value_of(run, block->operands[0]);
  copy_value(run, result, taken ? tn_exit(block, variable) : tn_entry(block, variable));
}

static bool next_item(interpreter *run) {
  run->slots[0].pass = ++run->passes;
  return run->item < run->lengths.batch;
}

static void compute(interpreter *run, const tn_node *node, uint64_t *result) {
  const uint64_t *operands[TN_MAX_OPERANDS] = {};
  int64_t cells = tn_cells(node->shape);
  switch (node->op) {
  case TN_OP_CONSTANT:
    for (int64_t cell = 0; cell < cells; cell++) result[cell] = tn_constant_cell(node, cell);
    break;
  case TN_OP_INPUT:
    for (int64_t cell = 0; cell < cells; cell++) result[cell] = read_input(run, node, cell);
    break;
  case TN_OP_BOUND: *result = run->arguments[tn_port_of(node)].data != NULL; break;
  case TN_OP_ITEM: *result = (uint64_t)run->item; break;
  case TN_OP_LENGTH: *result = (uint64_t)tn_resolve(run->lengths, (int64_t)node->data[0]); break;
  case TN_OP_IOTA:
    for (int64_t cell = 0; cell < cells; cell++) result[cell] = (uint32_t)cell;
    break;
  case TN_OP_ACROSS:
    for (run->item = 0; next_item(run); run->item++)
      copy_value(run, result + run->item * (cells / run->lengths.batch), node->operands[0]);
    break;
  case TN_OP_LOOP: run_loop(run, node); break;
  case TN_OP_RESULT: take_result(run, node, result); break;
  default:
    for (int i = 0; i < node->operand_count; i++) operands[i] = value_of(run, node->operands[i]);
    tn_evaluate(run->graph, node, operands, result);
  }
}

static const uint64_t *value_of(interpreter *run, int id) {
  const tn_node *node = &run->graph->nodes[id];
  slot *value = &run->slots[id];
  uint64_t pass = node->per_item ? run->slots[node->head].pass : 1;
  if (value->pass != pass) compute(run, node, value->cells);
  value->pass = pass;
  return value->cells;
}

static void write_shared(interpreter *run, const tn_node *node) {
  char *data = run->arguments[tn_port_of(node)].data;
  const uint64_t *values = value_of(run, node->operands[0]);
  int64_t cells = tn_cells(node->shape), size = tn_type_bytes(node->type);
  if (tn_is_ragged_output(node)) {
    int rows = tn_operand(run->graph, node, 1)->shape.extent[0];
    int64_t end = rows ? (int64_t)value_of(run, node->operands[1])[rows - 1] : 0;
    if (end < node->shape.extent[0]) cells = end * tn_span(node->shape, 1, node->shape.rank);
  }
  for (int64_t cell = 0; cell < cells; cell++)
    memcpy(data + shared_cell(node, cell) * size, &values[cell], (size_t)size);
}

/* The graph is copied, to give each node the lengths of this run. */
static void prepare(interpreter *run) {
  tn_graph *graph = TN_NEW(&run->arena, tn_graph, 1);
  *graph = *run->graph;
  graph->nodes =
      memcpy(TN_NEW(&run->arena, tn_node, graph->count), graph->nodes, (size_t)graph->count * sizeof(tn_node));
  run->graph = graph;
  run->slots = TN_NEW(&run->arena, slot, graph->count);
  run->passes = 1;
  for (int id = 1; id < graph->count; id++) {
    tn_node *node = &graph->nodes[id];
    node->shape.extent[0] = (int)tn_resolve(run->lengths, node->shape.extent[0]);
    run->slots[id].cells = TN_NEW(&run->arena, uint64_t, tn_cells(node->shape));
    if (node->op == TN_OP_CARRIED) run->slots[id].spare = TN_NEW(&run->arena, uint64_t, tn_cells(node->shape));
  }
}

static bool is_shared(const tn_node *output) {
  return tn_layout_of(output) == TN_SHARED || tn_layout_of(output) == TN_VERDICT;
}

/* What needs every item comes first. An item's outputs are all computed before any is written, because an update
 * overwrites its input. */
static void run_batch(void *context) {
  interpreter *run = context;
  int outputs[TN_MAX_PORTS], count = tn_list_outputs(run->graph, outputs);
  prepare(run);
  for (int id = 1; id < run->graph->count; id++)
    if (run->graph->nodes[id].op == TN_OP_ACROSS) value_of(run, id);
  for (int i = 0; i < count; i++) {
    const tn_node *output = &run->graph->nodes[outputs[i]];
    if (tn_layout_of(output) == TN_SHARED && run->arguments[tn_port_of(output)].data) write_shared(run, output);
    if (tn_layout_of(output) != TN_VERDICT || *value_of(run, output->operands[0]) == UINT32_MAX) continue;
    tn_report_fault(output, (int)*value_of(run, output->operands[0]), &run->arena.failure);
    return;
  }
  for (run->item = 0; next_item(run); run->item++)
    for (int writing = 0; writing < 2; writing++)
      for (int i = 0; i < count; i++) {
        const tn_node *output = &run->graph->nodes[outputs[i]];
        if (is_shared(output) || !run->arguments[tn_port_of(output)].data) continue;
        const uint64_t *values = value_of(run, output->operands[0]);
        if (writing) (output->type == TN_BOOL ? write_bools : write_output)(run, output, values);
      }
}

tn_status tn_interpret(const tn_graph *graph, int tile, tn_lengths lengths, const tn_argument *arguments,
                       tn_error *error) {
  interpreter run = {.graph = graph, .arguments = arguments, .lengths = lengths, .tile = tile};
  tn_status status = tn_arena_attempt(&run.arena, run_batch, &run, error);
  tn_arena_free(&run.arena);
  return status;
}
