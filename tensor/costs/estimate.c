/* Counts what a kernel asks of a machine, from its lane code and its graph, and turns that into a time. */
#include "tensor/costs/estimate.h"

#include <math.h>

enum { CACHE_LINE = 64, FIRST_CACHE_BYTES = 32 << 10, LINES_TO_STREAM = 4, SURPRISE_WEIGHT = 30 };

static double cells_of(const tn_node *node, tn_lengths lengths, bool per_item) {
  return (double)tn_resolved_cells(lengths, node->shape) * (per_item ? (double)lengths.batch : 1);
}

static bool is_large_local(const tn_code *code, const tn_instruction *x) {
  const tn_memory *memory = &code->memories[x->memory];
  return memory->kind == TN_MEMORY_LOCAL && memory->count * code->lanes * code->lane_bits / 8 > FIRST_CACHE_BYTES;
}

/* In multiply-adds of whole vectors. Most uniform arithmetic becomes part of an address, or runs beside the vectors. */
static double weight_of(const tn_code *code, const tn_instruction *x) {
  if (tn_lane_ops[x->op].flags & TN_LANE_EACH && x->varying) return 16.0 * code->lanes;
  double each = code->lanes * (x->size * 8 == code->lane_bits ? 2.0 : 10);
  bool strided = x->varying && x->number != (uint64_t)x->size;
  switch (x->op) {
  case TN_LANE_LOOP:
  case TN_LANE_REGION:
  case TN_LANE_CLOSE:
  case TN_LANE_CONSTANT:
  case TN_LANE_VARIABLE:
  case TN_LANE_READ:
  case TN_LANE_ASSIGN: return 0;
  case TN_LANE_LOAD: return strided ? fmax(each, 6.0 * code->lanes) : is_large_local(code, x) ? 3 : 0.5;
  case TN_LANE_STORE: return strided ? 4.0 * code->lanes : 2;
  case TN_LANE_GATHER: return each;
  case TN_LANE_SCATTER: return code->wide ? code->lanes : 4.0 * code->lanes;
  case TN_LANE_WRITE_BITS: return code->lanes * ((double)code->at[x->operands[2]].number / 16 + 4);
  case TN_LANE_FDIV:
  case TN_LANE_FSQRT: return 5;
  case TN_LANE_CONTINUE_IF: return 1;
  default: return x->varying ? 1 : 0.15;
  }
}

/* How often an inner loop ends at a place that the data decide, which a CPU guesses wrongly. */
static double surprises(const tn_code *code, const double *times, const tn_instruction *x) {
  if (x->op != TN_LANE_CONTINUE_IF || !code->vectors) return 0;
  tn_lane outer = code->at[x->scope].scope;
  return outer && !tn_code_is_constant(code, code->at[x->operands[0]].operands[1]) ? times[outer] : 0;
}

/* The bytes of cache lines that the code touches in a port's memory, if no two accesses share one. */
static double touched(const tn_code *code, const double *times, int port) {
  double bytes = 0;
  for (const tn_instruction *x = code->at + 1; x < code->at + code->count; x++) {
    const tn_memory *memory = x->live && x->op >= TN_LANE_LOAD ? &code->memories[x->memory] : NULL;
    if (!memory || memory->kind != TN_MEMORY_PORT || memory->port != port) continue;
    double apart =
        x->op == TN_LANE_GATHER || x->op == TN_LANE_SCATTER ? CACHE_LINE : fmin((double)x->number, CACHE_LINE);
    bytes += times[x - code->at] * (x->varying ? code->lanes * fmax(apart, x->size) : x->size);
  }
  return bytes;
}

static void count_bytes(tn_demand *demand, const tn_kernel *kernel, const tn_code *code, tn_lengths lengths,
                        double passes) {
  const tn_graph *graph = kernel->graph;
  const double *times = tn_code_times(code);

  for (const tn_node *node = graph->nodes + 1; node < graph->nodes + graph->count; node++) {
    if ((node->op != TN_OP_INPUT && node->op != TN_OP_OUTPUT) || tn_layout_of(node) > TN_SHARED) continue;
    double entries = tn_layout_of(node) != TN_SHARED  ? (kernel->once ? 1 : (double)lengths.batch)
                     : tn_has_any_length(node->shape) ? (double)tn_resolve(lengths, node->shape.extent[0])
                                                      : 1;
    double bytes = entries * (double)tn_item_bytes(node);
    if (node->op == TN_OP_OUTPUT) demand->written += bytes;
    else if (tn_layout_of(node) != TN_SHARED) demand->read += bytes;
    else demand->read += fmin(bytes, passes * touched(code, times, tn_port_of(node)));
  }
}

/* An index that is the same along a row jumps to the row's first few lines, and the rest follow as a stream. What is
 * written meanwhile crowds the table, which can count on only half of each cache. */
static void count_jumps(tn_demand *demand, const tn_graph *graph, const tn_node *node, tn_lengths lengths) {
  bool reads = node->op == TN_OP_TAKE || node->op == TN_OP_PICK;
  if (!reads && node->op != TN_OP_SEGMENTS) return;
  const tn_node *table = reads ? tn_operand(graph, node, 0) : node, *index = tn_operand(graph, node, 1);
  int axis = node->op == TN_OP_PICK ? (int)node->data[0] : 0;
  double jumps = cells_of(index, lengths, node->per_item),
         entries = (double)tn_resolve(lengths, table->shape.extent[axis]);
  double row = (double)tn_span(table->shape, axis + 1, table->shape.rank), size = tn_type_bytes(table->type),
         bytes = entries * row * size, lines = 1 + (row - 1) * size / CACHE_LINE;
  if (node->op != TN_OP_PICK) jumps *= fmin(lines, LINES_TO_STREAM);
  else if (index->op == TN_OP_VIEW) jumps *= fmin(lines, LINES_TO_STREAM) / row;
  if (node->op == TN_OP_SEGMENTS) bytes /= (double)node->data[1];
  double crowded = bytes * (1 + row * size / (lines * CACHE_LINE));
  double far = fmax(0, 1 - TN_CACHE_BYTES / 2.0 / crowded), near = fmin(1, TN_NEAR_BYTES / 2.0 / bytes);
  demand->memory_jumps += jumps * far;
  demand->cache_jumps += jumps * (1 - far - near);
}

tn_demand tn_demand_of(const tn_kernel *kernel, const tn_code *code, tn_lengths lengths) {
  tn_demand demand = {.units = (double)tn_units_of(kernel, lengths)};
  double passes = kernel->wide ? demand.units : ceil(demand.units / code->items);
  const double *times = tn_code_times(code);
  for (const tn_instruction *x = code->at + 1; x < code->at + code->count; x++)
    if (x->live)
      demand.operations +=
          passes * (times[x - code->at] * weight_of(code, x) + SURPRISE_WEIGHT * surprises(code, times, x));
  count_bytes(&demand, kernel, code, lengths, passes);
  for (int id = 1; id < kernel->graph->count; id++)
    count_jumps(&demand, kernel->graph, &kernel->graph->nodes[id], lengths);
  return demand;
}

/* Arithmetic and memory overlap, but not wholly. */
double tn_seconds_for(tn_demand demand, const tn_rates *rates, int threads, double footprint) {
  double bytes = demand.read + demand.written, far = footprint > TN_CACHE_BYTES ? 1 - TN_CACHE_BYTES / footprint : 0;
  double streaming = bytes * (far / rates->memory_bytes + (1 - far) / rates->cache_bytes);
  double jumping = demand.cache_jumps / rates->cache_jumps + demand.memory_jumps / rates->memory_jumps;
  double computing = demand.operations / rates->operations,
         idle = demand.units && demand.units < threads ? threads / demand.units : 1;
  return 1 / rates->launches + idle * hypot(computing, streaming + jumping);
}
