/* The store of nodes: appending, merging equal nodes, and keeping the first mistake. */
#include "tensor/graph/build.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const tn_op_row tn_ops[] = {
#define X(name, text, flags) {text, flags},
    TN_OPERATIONS(X)
#undef X
};

int tn_run_out_of_memory(tn_graph *graph) {
  if (!graph->error.status) tn_describe(&graph->error, TN_NO_MEMORY, "out of memory while building a graph");
  return 0;
}

tn_graph *tn_graph_create(void) {
  tn_graph *graph = calloc(1, sizeof *graph);
  if (graph) tn_append(graph, (tn_node){.op = TN_OP_CONSTANT, TN_DATA(0)});
  return graph;
}

void tn_graph_free(tn_graph *graph) {
  if (graph) tn_arena_free(&graph->arena);
  free(graph);
}

tn_status tn_graph_status(const tn_graph *graph, tn_error *error) {
  if (!graph) return tn_fail(error, TN_NO_MEMORY, "out of memory while creating a graph");
  if (graph->error.status && error) *error = graph->error;
  if (graph->error.status || !graph->depth) return graph->error.status;
  tn_site site = graph->nodes[graph->open[graph->depth - 1]].site;
  return tn_fail(error, TN_INVALID, "%s:%d: this loop was left by break, goto or return", site.file, site.line);
}

tn_value tn_reject(tn_graph *graph, tn_site site, const char *format, ...) {
  if (!tn_is_sound(graph)) return tn_nothing(graph);
  char cause[sizeof graph->error.message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  tn_describe(&graph->error, TN_INVALID, "%s:%d: %s", site.file, site.line, cause);
  return tn_nothing(graph);
}

bool tn_graph_has_loops(const tn_graph *graph) {
  for (int id = 1; graph && id < graph->count; id++)
    if (graph->nodes[id].op == TN_OP_LOOP) return true;
  return false;
}

tn_type tn_type_of(tn_value x) {
  if (x.node > 0) return tn_node_of(x)->type;
  return x.node == TN_REAL_LITERAL ? TN_F32 : TN_I32;
}

tn_shape tn_shape_of(tn_value x) { return x.node > 0 ? tn_node_of(x)->shape : TN_SCALAR; }

void *tn_scratch(tn_graph *graph, size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) tn_run_out_of_memory(graph);
  return memory;
}

tn_graph *tn_common_graph(tn_site site, const tn_value *values, int count) {
  tn_graph *graph = NULL;
  for (int i = 0; i < count && !graph; i++) graph = values[i].graph;
  for (int i = 0; i < count; i++) {
    if (values[i].node == 0) tn_reject(graph, site, "an operand has no value; was it ever assigned?");
    else if (values[i].node > 0 && values[i].graph != graph) tn_reject(graph, site, "operands are from two graphs");
  }
  return tn_is_sound(graph) ? graph : NULL;
}

static bool check_extents(tn_graph *graph, tn_site site, tn_shape shape, int64_t limit) {
  bool valid = shape.rank >= 0 && shape.rank <= TN_MAX_RANK;
  int64_t cells = 1;
  for (int axis = tn_has_any_length(shape); valid && axis < shape.rank; axis++) {
    valid = shape.extent[axis] > 0 && shape.extent[axis] <= TN_MAX_CELLS && shape.extent[axis] <= limit / cells;
    if (valid) cells *= shape.extent[axis];
  }
  if (!valid)
    tn_reject(
        graph, site,
        "a shape needs at most %d axes, positive extents (or TN_ANY or TN_BATCH first) and at most %d cells, unlike %s",
        TN_MAX_RANK, TN_MAX_CELLS, strchr(tn_label_of(TN_BOOL, shape).text, '['));
  return tn_is_sound(graph);
}

bool tn_check_shape(tn_graph *graph, tn_site site, tn_shape shape) {
  return check_extents(graph, site, shape, TN_MAX_CELLS);
}

bool tn_check_fixed_shape(tn_graph *graph, tn_site site, tn_shape shape) {
  if (tn_has_any_length(shape))
    tn_reject(graph, site, "this needs a fixed length, unlike %s", strchr(tn_label_of(TN_BOOL, shape).text, '['));
  return tn_check_shape(graph, site, shape);
}

bool tn_check_unstored_shape(tn_graph *graph, tn_site site, tn_shape shape) {
  return check_extents(graph, site, shape, (int64_t)1 << 44);
}

static tn_digest add_node(tn_digest digest, const tn_node *node) {
  int fixed[3 + TN_MAX_RANK] = {(int)node->op, (int)node->type, node->shape.rank};
  memcpy(fixed + 3, node->shape.extent, (size_t)node->shape.rank * sizeof(int));
  digest = tn_digest_add(digest, fixed, sizeof fixed);
  if (node->operand_count) digest = tn_digest_add(digest, node->operands, (size_t)node->operand_count * sizeof(int));
  return node->data_count ? tn_digest_add(digest, node->data, (size_t)node->data_count * sizeof(uint64_t)) : digest;
}

tn_digest tn_graph_digest(const tn_graph *graph) {
  tn_digest digest = {};
  for (int id = 1; id < graph->count; id++) digest = add_node(digest, &graph->nodes[id]);
  return digest;
}

static int *bucket_of(const tn_graph *graph, const tn_node *node) {
  return &graph->buckets[add_node((tn_digest){}, node).half[0] & (uint64_t)(graph->bucket_count - 1)];
}

static bool equal(const tn_node *a, const tn_node *b) {
  return a->op == b->op && a->type == b->type && tn_same_shape(a->shape, b->shape) &&
         a->operand_count == b->operand_count && a->data_count == b->data_count &&
         (!a->operand_count || !memcmp(a->operands, b->operands, (size_t)a->operand_count * sizeof(int))) &&
         (!a->data_count || !memcmp(a->data, b->data, (size_t)a->data_count * sizeof(uint64_t)));
}

static void file_node(tn_graph *graph, int id) {
  int *bucket = bucket_of(graph, &graph->nodes[id]);
  graph->nodes[id].twin = *bucket;
  *bucket = id;
}

static bool grow_buckets(tn_graph *graph) {
  int count = graph->bucket_count ? 4 * graph->bucket_count : 1024;
  int *buckets = TN_NEW(&graph->arena, int, count);
  if (!buckets) return false;
  graph->buckets = buckets;
  graph->bucket_count = count;
  for (int id = 1; id < graph->count; id++) file_node(graph, id);
  return true;
}

int tn_append(tn_graph *graph, tn_node node) {
  tn_node *nodes = tn_arena_grow(&graph->arena, graph->nodes, graph->count, sizeof node);
  int *operands = TN_NEW(&graph->arena, int, node.operand_count);
  uint64_t *data = TN_NEW(&graph->arena, uint64_t, node.data_count);
  if (!nodes || !operands || !data) return tn_run_out_of_memory(graph);
  graph->nodes = nodes;
  if (graph->count == graph->bucket_count && !grow_buckets(graph)) return tn_run_out_of_memory(graph);
  for (int i = 0; i < node.operand_count; i++) operands[i] = node.operands[i];
  for (int i = 0; i < node.data_count; i++) data[i] = node.data[i];
  node.operands = operands;
  node.data = data;
  nodes[graph->count] = node;
  if (graph->count) file_node(graph, graph->count);
  return graph->count++;
}

/* Works out which open loops the node depends on, and whether on the item. A value that depends on a closed loop has no
 * meaning. */
static bool inherit_loops(tn_graph *graph, tn_node *node) {
  node->loops = node->op == TN_OP_HEAD ? 1U << graph->depth : 0;
  node->height = 1;
  node->per_item = tn_differs_by_item(node) || node->op == TN_OP_HEAD;
  for (int i = 0; i < node->operand_count; i++) {
    const tn_node *operand = tn_operand(graph, node, i);
    int depth = operand->loops ? 31 - __builtin_clz(operand->loops) : -1;
    if (depth >= graph->depth || (depth >= 0 && graph->open[depth] != operand->head)) {
      tn_site loop = graph->nodes[operand->head].site;
      tn_reject(graph, node->site,
                "this uses a value from inside the loop at %s:%d; list it among that loop's variables", loop.file,
                loop.line);
      return false;
    }
    node->loops |= operand->loops;
    node->per_item |= operand->per_item && node->op != TN_OP_ACROSS;
    if (operand->height >= node->height) node->height = operand->height + 1;
  }
  if (node->op == TN_OP_LOOP) node->loops &= ~(1U << (graph->depth - 1));
  if (node->op == TN_OP_HEAD) node->head = graph->count;
  else node->head = node->loops ? graph->open[31 - __builtin_clz(node->loops)] : 0;
  return true;
}

tn_value tn_make(tn_graph *graph, tn_node node) {
  if (!tn_is_sound(graph)) return tn_nothing(graph);
  bool stored = tn_names_port(&node) || tn_ops[node.op].flags & TN_STORED;
  if (!(stored ? tn_check_shape : tn_check_unstored_shape)(graph, node.site, node.shape)) return tn_nothing(graph);
  if (!inherit_loops(graph, &node)) return tn_nothing(graph);
  if (graph->count >= TN_MAX_NODES || node.height > TN_MAX_HEIGHT)
    return tn_reject(graph, node.site, "a graph holds at most %d operations, in chains of at most %d; use TN_WHILE",
                     TN_MAX_NODES, TN_MAX_HEIGHT);
  if (node.loops && (tn_ops[node.op].flags & TN_STORED || node.op == TN_OP_ACROSS || node.op == TN_OP_CHECK))
    return tn_reject(graph, node.site, "this %s needs a kernel of its own, so it cannot depend on a loop's variables",
                     tn_ops[node.op].name);
  int swapped[2];
  if (tn_ops[node.op].flags & TN_COMMUTES && tn_operand(graph, &node, 0)->op == TN_OP_CONSTANT) {
    swapped[0] = node.operands[1];
    swapped[1] = node.operands[0];
    node.operands = swapped;
  }
  int id = tn_fold(graph, &node);
  if (id || !tn_is_sound(graph)) return tn_handle(graph, id);
  if (!(tn_ops[node.op].flags & TN_UNIQUE))
    for (id = *bucket_of(graph, &node); id; id = graph->nodes[id].twin)
      if (equal(&graph->nodes[id], &node)) return tn_handle(graph, id);
  return tn_handle(graph, tn_append(graph, node));
}
