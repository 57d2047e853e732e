/* The operations that work along rows or segments, and the order in which each combines its floats. */
#include "tensor/interpret/evaluate.h"

#include <math.h>

/* Entries of one axis, `step` cells apart. */
typedef struct row {
  const uint64_t *values, *factors;
  int64_t step, length;
} row;

typedef struct span {
  int64_t begin, end;
} span;

static uint64_t combine(const tn_node *node, uint64_t a, uint64_t b) {
  return tn_binary_cell((tn_op)node->data[0], node->type, a, b);
}

static uint64_t identity(const tn_node *node) { return tn_identity((tn_op)node->data[0], node->type); }

static uint64_t fused(uint64_t a, uint64_t b, uint64_t total) {
  return tn_float_bits(fmaf(tn_bits_float(a), tn_bits_float(b), tn_bits_float(total)));
}

/* Ends are clipped to the axis. Row `rows` is what lies past the last. */
static span span_of(const uint64_t *ends, int64_t rows, int64_t which, int64_t length) {
  int64_t begin = which ? (int64_t)ends[which - 1] : 0, end = which < rows ? (int64_t)ends[which] : length;
  return (span){begin < length ? begin : length, end < length ? end : length};
}

/* Along a last axis, entry i goes to part i % 16, and the upper half of the parts is then folded into the lower,
 * repeatedly. Along any other there is one part. */
static uint64_t fold(const tn_node *node, row r) {
  int count = tn_is_along_last(node) ? TN_PARTS : 1;
  uint64_t parts[TN_PARTS];
  for (int i = 0; i < count; i++) parts[i] = identity(node);
  for (int64_t i = 0; i < r.length; i++) {
    uint64_t *part = &parts[i % count], value = r.values[i * r.step];
    *part = r.factors ? fused(value, r.factors[i * r.step], *part) : combine(node, *part, value);
  }
  for (int half = count / 2; half; half /= 2)
    for (int i = 0; i < half; i++) parts[i] = combine(node, parts[i], parts[i + half]);
  return parts[0];
}

/* Along a last axis, each 16 entries are scanned by halves (Sklansky, 1960), and then joined to the total before them.
 */
static void scan(const tn_node *node, row r, uint64_t total, uint64_t *result) {
  int count = tn_is_along_last(node) ? TN_PARTS : 1;
  for (int64_t first = 0; first < r.length; first += count) {
    uint64_t parts[TN_PARTS];
    if (count > r.length - first) count = (int)(r.length - first);
    for (int i = 0; i < count; i++) parts[i] = r.values[(first + i) * r.step];
    for (int half = 1; half < count; half *= 2)
      for (int i = half; i < count; i++)
        if (i & half) parts[i] = combine(node, parts[(i ^ half) | (half - 1)], parts[i]);
    for (int i = 0; i < count; i++) result[(first + i) * r.step] = combine(node, total, parts[i]);
    total = result[(first + count - 1) * r.step];
  }
}

/* A REDUCE has one row, and no ends. */
static void along_axis(const tn_graph *graph, const tn_node *node, const uint64_t *const operands[], uint64_t *result) {
  int axis = tn_axis_of(node), own = node->op != TN_OP_REDUCE;
  tn_shape shape = tn_operand(graph, node, own)->shape;
  int64_t length = shape.extent[axis], inner = tn_span(shape, axis + 1, shape.rank);
  int64_t rows = own ? tn_operand(graph, node, 0)->shape.extent[0] : 1;
  for (int64_t outer = 0; outer < tn_span(shape, 0, axis); outer++)
    for (int64_t which = 0; which < rows + (node->op == TN_OP_SCAN); which++)
      for (int64_t within = 0; within < inner; within++) {
        span s = own ? span_of(operands[0], rows, which, length) : (span){0, length};
        int64_t first = (outer * length + s.begin) * inner + within, cell = (outer * rows + which) * inner + within;
        row r = {operands[own] + first, NULL, inner, s.end - s.begin};
        if (node->op != TN_OP_SCAN && node->operand_count > own + 1) r.factors = operands[own + 1] + first;
        if (node->op == TN_OP_SCAN) scan(node, r, which < rows ? operands[2][cell] : identity(node), result + first);
        else result[cell] = fold(node, r);
      }
}

static void spread_or_list(const tn_graph *graph, const tn_node *node, const uint64_t *const operands[],
                           uint64_t *result) {
  tn_shape source = tn_operand(graph, node, 1)->shape;
  int64_t rows = source.extent[0], width = tn_span(source, 1, source.rank);
  for (int64_t cell = 0; cell < tn_cells(node->shape); cell++) result[cell] = 0;
  for (int64_t which = 0; which < rows; which++) {
    const uint64_t *entry = operands[1] + which * width;
    span s = span_of(operands[0], rows, which, node->shape.extent[0]);
    if (node->op == TN_OP_SPREAD)
      for (int64_t cell = s.begin * width; cell < s.end * width; cell++) result[cell] = entry[cell % width];
    else
      for (int64_t bit = 0; bit < 64 * width && s.begin < s.end; bit++)
        if (entry[bit / 64] >> bit % 64 & 1) result[s.begin++] = (uint64_t)bit;
  }
}

static void sparse(const tn_graph *graph, const tn_node *node, const uint64_t *const operands[], uint64_t *result) {
  int last = node->shape.rank - 1;
  int64_t outputs = node->shape.extent[last], inputs = tn_operand(graph, node, 1)->shape.extent[last];
  for (int64_t cell = 0; cell < tn_cells(node->shape); cell++) {
    span s = span_of(operands[0], outputs, cell % outputs, tn_operand(graph, node, 2)->shape.extent[0]);
    result[cell] = 0;
    for (int64_t i = s.begin; i < s.end; i++) {
      int64_t column = (int64_t)operands[2][i] < inputs ? (int64_t)operands[2][i] : inputs - 1;
      result[cell] = fused(operands[1][cell / outputs * inputs + column], operands[3][i], result[cell]);
    }
  }
}

/* Each table takes a stretch of length / tables + 1 values. */
static void segments(const tn_graph *graph, const tn_node *node, const uint64_t *const operands[], uint64_t *result) {
  int64_t tables = (int64_t)node->data[1], length = tn_operand(graph, node, 1)->shape.extent[0];
  int64_t each = node->shape.extent[0] / tables, width = tn_span(node->shape, 1, node->shape.rank);
  for (int64_t cell = 0; cell < tn_cells(node->shape); cell++) result[cell] = identity(node);
  for (int64_t i = 0; i < length; i++)
    for (int64_t id = (int64_t)operands[1][i], within = 0; id < each && within < width; within++) {
      uint64_t *total = &result[(i / (length / tables + 1) * each + id) * width + within];
      *total = combine(node, *total, operands[0][i * width + within]);
    }
}

static void ends_of_ids(const tn_graph *graph, const tn_node *node, const uint64_t *ids, uint64_t *result) {
  uint64_t place = 0, length = (uint64_t)tn_operand(graph, node, 0)->shape.extent[0];
  for (uint64_t which = 0; which < (uint64_t)node->shape.extent[0]; result[which++] = place)
    while (place < length && ids[place] <= which) place++;
}

bool tn_evaluate_rows(const tn_graph *graph, const tn_node *node, const uint64_t *const operands[TN_MAX_OPERANDS],
                      uint64_t *result) {
  switch (node->op) {
  case TN_OP_REDUCE:
  case TN_OP_RAGGED:
  case TN_OP_SCAN: along_axis(graph, node, operands, result); return true;
  case TN_OP_SPREAD:
  case TN_OP_LIST: spread_or_list(graph, node, operands, result); return true;
  case TN_OP_SPARSE: sparse(graph, node, operands, result); return true;
  case TN_OP_SEGMENTS: segments(graph, node, operands, result); return true;
  case TN_OP_ENDS: ends_of_ids(graph, node, operands[0], result); return true;
  default: return false;
  }
}
