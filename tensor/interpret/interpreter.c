/* Runs a graph one item at a time, computing each node when it is first asked for. A value stays good until the
 * deepest loop that it depends on begins another pass or, outside loops, until the next item. */
#include "tensor/emit/prelude/scalar.h"
#include "tensor/interpret/evaluate.h"

#include <string.h>

typedef struct slot {
  uint64_t *cells;
  uint64_t *spare; /* for a CARRIED node: its next value, until all of the loop's are known */
  uint64_t pass;   /* when the cells were computed; for a HEAD, and for node 0, the current pass */
  bool per_item;
} slot;

typedef struct interpreter {
  tn_arena arena;
  const tn_graph *graph;
  const tn_argument *arguments;
  int64_t batch, item, any_length, tile;
  uint64_t passes;
  slot *slots;
} interpreter;

static const uint64_t *value_of(interpreter *run, int id);

static int64_t cells_of(const interpreter *run, const tn_node *node) {
  return tn_has_any_length(node->shape) ? run->any_length : tn_cells(node->shape);
}

static void copy_value(interpreter *run, uint64_t *to, int id) {
  memcpy(to, value_of(run, id), (size_t)cells_of(run, &run->graph->nodes[id]) * sizeof *to);
}

static uint64_t *tiled_word(const interpreter *run, void *data, int64_t words, int64_t word) {
  return (uint64_t *)data + (run->item / run->tile * words + word) * run->tile + run->item % run->tile;
}

static uint64_t read_input(const interpreter *run, const tn_node *node, int64_t cell) {
  const tn_argument *given = &run->arguments[tn_port_of(node)];
  int64_t cells = cells_of(run, node);
  if (tn_layout_of(node) == TN_UNIFORM) return tn_read_cell(&given->value, node->type, 0);
  if (!given->data) return 0;
  switch (tn_layout_of(node)) {
  case TN_PACKED:
    return tn_read_cell(given->data, TN_U64, run->item * ((cells + 63) / 64) + cell / 64) >> cell % 64 & 1;
  case TN_TILES: return *tiled_word(run, given->data, cells, cell);
  case TN_SHARED: return tn_read_cell(given->data, node->type, cell);
  default: return tn_read_cell(given->data, node->type, run->item * cells + cell);
  }
}

static void write_bools(interpreter *run, const tn_node *node, const uint64_t *values) {
  const uint64_t *levels = node->operand_count == 2 ? value_of(run, node->operands[1]) : NULL;
  const tn_argument *given = &run->arguments[tn_port_of(node)];
  int format = tn_layout_of(node) == TN_PACKED ? TN_AS_BITS : (int)given->value, kind = format & ~TN_CHANNELS_LAST;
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
      *carried = (slot){carried->spare, carried->cells, run->passes, true};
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

static void compute(interpreter *run, const tn_node *node, uint64_t *result) {
  const uint64_t *operands[3] = {0};
  int64_t cells = cells_of(run, node);
  switch (node->op) {
  case TN_OP_CONSTANT:
    for (int64_t cell = 0; cell < cells; cell++) result[cell] = tn_constant_cell(node, cell);
    break;
  case TN_OP_INPUT:
    for (int64_t cell = 0; cell < cells; cell++) result[cell] = read_input(run, node, cell);
    break;
  case TN_OP_BOUND: *result = run->arguments[tn_port_of(node)].data != NULL; break;
  case TN_OP_ITEM: *result = (uint64_t)run->item; break;
  case TN_OP_LOOP: run_loop(run, node); break;
  case TN_OP_RESULT: take_result(run, node, result); break;
  default:
    for (int i = 0; i < node->operand_count; i++) operands[i] = value_of(run, node->operands[i]);
    tn_evaluate(run->graph, node, operands, run->any_length, result);
  }
}

static const uint64_t *value_of(interpreter *run, int id) {
  const tn_node *node = &run->graph->nodes[id];
  slot *value = &run->slots[id];
  uint64_t pass = value->per_item ? run->slots[node->head].pass : 1;
  if (value->pass != pass) compute(run, node, value->cells);
  value->pass = pass;
  return value->cells;
}

static void prepare(interpreter *run) {
  const tn_graph *graph = run->graph;
  run->slots = TN_NEW(&run->arena, slot, graph->count);
  for (int id = 1; id < graph->count; id++) {
    const tn_node *node = &graph->nodes[id];
    if (node->op == TN_OP_INPUT && tn_has_any_length(node->shape))
      run->any_length = (int64_t)run->arguments[tn_port_of(node)].value;
  }
  for (int id = 1; id < graph->count; id++) {
    const tn_node *node = &graph->nodes[id];
    slot *value = &run->slots[id];
    value->cells = TN_NEW(&run->arena, uint64_t, cells_of(run, node));
    if (node->op == TN_OP_CARRIED) value->spare = TN_NEW(&run->arena, uint64_t, cells_of(run, node));
    value->per_item = tn_differs_by_item(node) || node->op == TN_OP_HEAD;
    for (int i = 0; i < node->operand_count; i++) value->per_item |= run->slots[node->operands[i]].per_item;
  }
}

/* An item's outputs are all computed before any is written, because an update overwrites its input. */
static void run_batch(void *context) {
  interpreter *run = context;
  int outputs[TN_MAX_PORTS], count = tn_list_outputs(run->graph, outputs);
  prepare(run);
  for (run->item = 0; run->item < run->batch; run->item++) {
    run->slots[0].pass = ++run->passes;
    for (int writing = 0; writing < 2; writing++)
      for (int i = 0; i < count; i++) {
        const tn_node *output = &run->graph->nodes[outputs[i]];
        if (!run->arguments[tn_port_of(output)].data) continue;
        const uint64_t *values = value_of(run, output->operands[0]);
        if (writing) (output->type == TN_BOOL ? write_bools : write_output)(run, output, values);
      }
  }
}

tn_status tn_interpret(const tn_graph *graph, int tile, int64_t batch, const tn_argument *arguments, tn_error *error) {
  interpreter run = {.graph = graph, .arguments = arguments, .batch = batch, .tile = tile};
  tn_status status = tn_arena_attempt(&run.arena, run_batch, &run, error);
  tn_arena_free(&run.arena);
  return status;
}
