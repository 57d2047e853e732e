/* A graph as bytes: the port table, then each node followed by its operands and data. Call sites do not travel. */
#include "tensor/graph/build.h"

#include <simul/runtime.h>
#include <stdlib.h>

typedef struct record {
  int op, type, operand_count, data_count, loops, head, height, per_item;
  tn_shape shape;
} record;

tn_status tn_graph_write(const tn_graph *graph, FILE *file, tn_error *error) {
  TN_TRY(tn_graph_status(graph, error));
  fwrite(&graph->count, sizeof graph->count, 1, file);
  fwrite(graph->ports, sizeof graph->ports, 1, file);
  for (const tn_node *node = graph->nodes + 1; node < graph->nodes + graph->count; node++) {
    record fixed = {(int)node->op, (int)node->type, node->operand_count, node->data_count, (int)node->loops,
                    node->head,    node->height,    node->per_item,      node->shape};
    fwrite(&fixed, sizeof fixed, 1, file);
    fwrite(node->operands, sizeof(int), (size_t)node->operand_count, file);
    fwrite(node->data, sizeof(uint64_t), (size_t)node->data_count, file);
  }
  return ferror(file) ? tn_fail(error, TN_NO_MEMORY, "no room to write a graph") : TN_OK;
}

static bool read_node(tn_graph *graph, FILE *file) {
  record fixed;
  int operands[2 * TN_MAX_CARRIED + 2];
  if (fread(&fixed, sizeof fixed, 1, file) != 1) return false;
  size_t operand_count = (size_t)fixed.operand_count, data_count = (size_t)fixed.data_count;
  if (operand_count > sizeof operands / sizeof *operands || data_count > TN_MAX_CELLS) return false;
  uint64_t *data = tn_scratch(graph, data_count, sizeof *data);
  bool whole = data && fread(operands, sizeof *operands, operand_count, file) == operand_count &&
               fread(data, sizeof *data, data_count, file) == data_count &&
               tn_append(graph, (tn_node){(tn_op)fixed.op,
                                          (tn_type)fixed.type,
                                          fixed.shape,
                                          fixed.operand_count,
                                          fixed.data_count,
                                          operands,
                                          data,
                                          {"(imported graph)", graph->count},
                                          (uint32_t)fixed.loops,
                                          fixed.head,
                                          fixed.height,
                                          0,
                                          fixed.per_item});
  free(data);
  return whole;
}

tn_graph *tn_graph_read(FILE *file, tn_error *error) {
  tn_graph *graph = tn_graph_create();
  int count = 0;
  bool whole = tn_is_sound(graph) && fread(&count, sizeof count, 1, file) == 1 &&
               fread(graph->ports, sizeof graph->ports, 1, file) == 1;
  while (whole && graph->count < count) whole = read_node(graph, file);
  if (whole) return graph;
  if (!tn_graph_status(graph, error)) tn_describe(error, TN_INVALID, "the bytes of a graph are cut short");
  tn_graph_free(graph);
  return NULL;
}
