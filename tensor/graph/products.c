/* Matrix products, and the choice among the forms of a sparse one. */
#include "tensor/graph/rows.h"

enum {
  PANEL = 16,              /* the columns in a cache line, which a kernel then uses whole */
  CACHED_CELLS = 1 << 16,  /* weights that stay in a core's cache however they lie */
  NEAREST_CELLS = 1 << 13, /* and in its nearest one */
  MANY_ROWS = 4096,        /* what is assumed of a number of rows that only the run knows */
  ROWS_WORTH_PACKING = 32,
  LONGEST_STAGED = 4096, /* the inputs of a row that the CSR form can hold on the stack */
};

static int last_extent(tn_value x) { return tn_shape_of(x).extent[tn_shape_of(x).rank - 1]; }

/* The rows of x that meet the same weights. */
static int64_t rows_of(tn_value x, tn_value weights) {
  tn_shape shape = tn_shape_of(x);
  bool open = tn_has_any_length(shape) || (tn_node_of(x)->per_item && !tn_node_of(weights)->per_item);
  return open ? MANY_ROWS : tn_span(shape, 0, shape.rank - 1);
}

/* The same weights, stored so that each panel of columns is one run of memory. */
static tn_value in_panels(tn_site site, tn_value weights) {
  int inputs = tn_shape_of(weights).extent[0], outputs = last_extent(weights), panels = (outputs + PANEL - 1) / PANEL;
  if (panels == 1) return tn_keep(weights);
  tn_value split = tn_reshape(tn_slice(weights, 1, 0, panels * PANEL), TN_SHAPE(inputs, panels, PANEL));
  tn_value kept = tn_keep(tn_transpose(split, 0, 1));
  return tn_slice(tn_reshape(tn_transpose(kept, 0, 1), TN_SHAPE(inputs, panels * PANEL)), 1, 0, outputs);
}

tn_value tn_matmul_at(tn_site site, tn_value x, tn_value weights) {
  tn_graph *graph = TN_GRAPH_OF(x, weights);
  tn_shape shape = tn_shape_of(x), matrix = tn_shape_of(weights);
  if (matrix.rank != 2 || shape.rank < 1 || shape.rank == TN_MAX_RANK || last_extent(x) != matrix.extent[0] ||
      matrix.extent[0] < 0)
    return tn_reject(graph, site, "cannot matmul %s by %s", TN_LABEL(x), TN_LABEL(weights));
  if (!graph) return tn_nothing(graph);
  x = tn_cast(x, tn_type_of(weights));
  if (matrix.extent[1] == 1) return tn_expand(tn_reduce(TN_ADD, tn_mul(x, tn_chip(weights, 1, 0)), -1), -1, 1);
  const tn_node *given = tn_node_of(weights);
  bool as_they_lie = given->op == TN_OP_CONSTANT || (given->op == TN_OP_INPUT && !tn_strides_of(given));
  bool cached = tn_cells(matrix) <= (rows_of(x, weights) > MANY_ROWS ? NEAREST_CELLS : CACHED_CELLS);
  if (tn_is_large(given) && rows_of(x, weights) >= ROWS_WORTH_PACKING && !(as_they_lie && cached))
    weights = in_panels(site, weights);
  return tn_reduce(TN_ADD, tn_mul(tn_expand(x, -1, matrix.extent[1]), weights), -2);
}

typedef struct layer {
  tn_value x, ends, columns, weights;
} layer;

static tn_value gathered(tn_site site, layer l, int axis) {
  tn_value inputs = tn_pick(site, l.x, l.columns, axis);
  return tn_fold_rows(site, TN_ADD, l.ends, tn_mul(inputs, tn_along(site, l.weights, tn_shape_of(inputs), axis)), axis);
}

/* With an axis after them, the terms of an output are added in order, by a lane of its own. */
static tn_value in_order(tn_site site, layer l) {
  int last = tn_shape_of(l.x).rank - 1;
  l.x = tn_expand(l.x, -1, 1);
  return tn_chip(gathered(site, l, last), -1, 0);
}

tn_value tn_sparse_by_gathering(tn_graph *graph, const tn_node *sparse) {
  const int *parts = sparse->operands;
  return in_order(sparse->site, (layer){tn_handle(graph, parts[1]), tn_handle(graph, parts[0]),
                                        tn_handle(graph, parts[2]), tn_handle(graph, parts[3])});
}

/* An infinity or NaN would reach outputs that it is not connected to, through the zeros. Those are done again. */
static tn_value densely(tn_site site, layer l) {
  tn_graph *graph = l.x.graph;
  int inputs = last_extent(l.x), outputs = tn_shape_of(l.ends).extent[0];
  tn_value after = tn_ragged_spread(((tn_ragged){l.weights, l.ends}),
                                    tn_cast(tn_add(tn_counting(graph, site, TN_SHAPE(outputs)), 1), TN_U32));
  tn_value cells = tn_where(tn_eq(after, 0), UINT32_MAX, tn_add(tn_mul(l.columns, outputs), tn_sub(after, 1)));
  tn_value matrix = tn_fold_segments(site, TN_ADD, l.weights, cells, inputs * outputs);
  tn_value product = tn_matmul(l.x, tn_reshape(matrix, TN_SHAPE(inputs, outputs))), again = in_order(site, l);
  return tn_make(graph, (tn_node){TN_OP_RESCUE, TN_F32, tn_shape_of(product), TN_OPERANDS(product.node, again.node),
                                  .site = site});
}

/* Picoseconds on one core with AVX-512. The choice changes the order of additions, so every machine makes this one. A
 * form that cannot be used costs 0. */
static void estimate(layer l, uint64_t costs[TN_GATHERED + 1]) {
  uint64_t rows = (uint64_t)rows_of(l.x, l.weights), inputs = (uint64_t)last_extent(l.x);
  uint64_t outputs = (uint64_t)tn_shape_of(l.ends).extent[0], terms = (uint64_t)tn_shape_of(l.weights).extent[0];
  uint64_t in_blocks = (rows + 31) / 32 * 32, moving = 100 * (inputs + outputs);
  costs[TN_DENSE] =
      inputs * outputs > TN_MAX_CELLS ? 0 : (rows * 10 + 600) * inputs * outputs + 2000 * terms + rows * moving;
  costs[TN_CSR] = inputs > LONGEST_STAGED || rows == 1 ? 0 : in_blocks * (36 * terms + 100 * outputs + 2 * moving);
  costs[TN_GATHERED] = rows * (500 * terms + 5000 * outputs + moving);
}

tn_value tn_sparse_matmul_at(tn_site site, tn_value x, tn_ragged weights, tn_value columns, tn_sparse_form form) {
  tn_graph *graph = TN_GRAPH_OF(x, weights.values, columns);
  if (!graph || !tn_check_ragged(site, "sparse_matmul", weights)) return tn_nothing(graph);
  tn_shape shape = tn_shape_of(x), terms = tn_shape_of(columns);
  if (!shape.rank || shape.rank == TN_MAX_RANK || last_extent(x) < 0 || tn_type_of(weights.values) != TN_F32 ||
      terms.rank != 1 || !tn_same_shape(terms, tn_shape_of(weights.values)) || terms.extent[0] < 0 ||
      last_extent(weights.ends) < 0)
    return tn_reject(graph, site,
                     "cannot sparse_matmul %s by the weights %s in the columns %s; it takes f32, a column for each, "
                     "and fixed lengths",
                     TN_LABEL(x), TN_LABEL(weights.values), TN_LABEL(columns));
  layer l = {tn_cast(x, TN_F32), weights.ends,
             tn_keep(tn_checked_index(site, "sparse_matmul", columns, last_extent(x))), weights.values};
  if (!tn_is_sound(graph)) return tn_nothing(graph);
  uint64_t costs[TN_GATHERED + 1] = {};
  estimate(l, costs);
  if (tn_node_of(l.ends)->per_item || tn_node_of(l.columns)->per_item || tn_node_of(l.weights)->per_item)
    costs[TN_CSR] = 0;
  if ((unsigned)form > TN_GATHERED || (form && !costs[form]))
    return tn_reject(graph, site,
                     "sparse_matmul cannot take that form: TN_DENSE needs at most %d cells, and TN_CSR several rows of "
                     "at most %d inputs that share their weights",
                     TN_MAX_CELLS, LONGEST_STAGED);
  tn_sparse_form chosen = form ? form : TN_GATHERED;
  for (tn_sparse_form other = TN_DENSE; !form && other < TN_GATHERED; other++)
    if (costs[other] && costs[other] < costs[chosen]) chosen = other;
  shape.extent[shape.rank - 1] = last_extent(l.ends);
  tn_value product =
      chosen == TN_DENSE ? densely(site, l)
      : chosen == TN_GATHERED
          ? gathered(site, l, shape.rank - 1)
          : tn_make(graph, (tn_node){TN_OP_SPARSE, TN_F32, shape,
                                     TN_OPERANDS(l.ends.node, l.x.node, l.columns.node, l.weights.node), .site = site});
  return tn_make(graph,
                 (tn_node){TN_OP_REMARK, TN_F32, shape, TN_OPERANDS(product.node),
                           TN_DATA(chosen, costs[TN_DENSE], costs[TN_CSR], costs[TN_GATHERED], form != TN_CHEAPEST),
                           .site = site});
}

tn_value tn_gather_matmul_at(tn_site site, tn_value x, tn_value weights, tn_value columns, tn_sparse_form form) {
  tn_graph *graph = TN_GRAPH_OF(x, weights, columns);
  tn_shape shape = tn_shape_of(weights);
  if (shape.rank != 2 || !tn_same_shape(shape, tn_shape_of(columns)))
    return tn_reject(graph, site, "gather_matmul needs weights and columns of one shape [N,F], not %s and %s",
                     TN_LABEL(weights), TN_LABEL(columns));
  tn_value ends = tn_mul(tn_add(tn_counting(graph, site, TN_SHAPE(shape.extent[0])), 1), shape.extent[1]);
  return tn_sparse_matmul(x, ((tn_ragged){tn_flatten(weights), ends}), tn_flatten(columns), form);
}
