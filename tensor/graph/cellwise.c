/* Operations that work cell by cell: their typing and broadcasting. */
#include "tensor/graph/build.h"

#include <simul/functions.h>

static_assert((int)TN_OP_ADD == (int)TN_ADD && (int)TN_OP_LE == (int)TN_LE,
              "the table of operations follows tn_binary");

static int class_of(tn_type type) { return type == TN_BOOL ? TN_BOOLS : type == TN_F32 ? TN_FLOATS : TN_INTEGERS; }

/* Gives two operands one type and `shape` their common shape. A literal takes the other's type. */
static bool agree(tn_graph *graph, tn_site site, const char *name, tn_value *a, tn_value *b, tn_shape *shape) {
  bool from_b = tn_is_literal(*a) && b->node != TN_INTEGER_LITERAL;
  tn_type type = tn_type_of(from_b ? *b : *a);
  *a = tn_settle(graph, site, *a, type);
  *b = tn_settle(graph, site, *b, type);
  if (tn_type_of(*a) != tn_type_of(*b))
    tn_reject(graph, site, "%s of %s and %s: the types differ; use tn_cast", name, TN_LABEL(*a), TN_LABEL(*b));
  if (!tn_merge_shapes(shape, tn_shape_of(*a)) || !tn_merge_shapes(shape, tn_shape_of(*b)))
    tn_reject(graph, site, "%s of %s and %s: the shapes do not broadcast", name, TN_LABEL(*a), TN_LABEL(*b));
  *a = tn_broadcast(*a, *shape);
  *b = tn_broadcast(*b, *shape);
  return tn_is_sound(graph);
}

tn_value tn_apply_at(tn_site site, tn_binary op, tn_value a, tn_value b) {
  tn_graph *graph = TN_GRAPH_OF(a, b);
  tn_shape shape = TN_SCALAR;
  if ((unsigned)op > TN_LE) return tn_reject(graph, site, "%d is not a tn_binary", (int)op);
  if (!graph || !agree(graph, site, tn_ops[op].name, &a, &b, &shape)) return tn_nothing(graph);
  tn_type type = tn_type_of(a);
  if (!(tn_ops[op].flags & class_of(type)))
    return tn_reject(graph, site, "%s does not take %s", tn_ops[op].name, TN_LABEL(a));
  if (type == TN_BOOL && op == TN_EQ) return tn_not(tn_xor(a, b));
  if (type == TN_BOOL && (op == TN_MIN || op == TN_MAX)) op = op == TN_MIN ? TN_AND : TN_OR;
  return tn_make(graph,
                 (tn_node){(tn_op)op, op >= TN_EQ ? TN_BOOL : type, shape, TN_OPERANDS(a.node, b.node), .site = site});
}

tn_value tn_not_at(tn_site site, tn_value x) {
  if (tn_type_of(x) == TN_F32) return tn_reject(x.graph, site, "not does not take %s", TN_LABEL(x));
  uint64_t ones = tn_type_mask(tn_type_of(x));
  return tn_xor(x, tn_from_cells(x.graph, site, tn_type_of(x), TN_SCALAR, &ones));
}

tn_value tn_where_at(tn_site site, tn_value condition, tn_value a, tn_value b) {
  tn_graph *graph = TN_GRAPH_OF(condition, a, b);
  tn_shape shape = TN_SCALAR;
  if (tn_type_of(condition) != TN_BOOL) return tn_reject(graph, site, "where needs bools, not %s", TN_LABEL(condition));
  if (!graph || !agree(graph, site, "where", &a, &b, &shape)) return tn_nothing(graph);
  if (!tn_merge_shapes(&shape, tn_shape_of(condition)))
    return tn_reject(graph, site, "where of %s by the condition %s: the shapes do not broadcast", TN_LABEL(a),
                     TN_LABEL(condition));
  condition = tn_broadcast(condition, shape);
  a = tn_broadcast(a, shape);
  b = tn_broadcast(b, shape);
  return tn_make(
      graph, (tn_node){TN_OP_WHERE, tn_type_of(a), shape, TN_OPERANDS(condition.node, a.node, b.node), .site = site});
}

tn_value tn_cast_at(tn_site site, tn_value x, tn_type type) {
  tn_graph *graph = TN_GRAPH_OF(x);
  if ((unsigned)type > TN_F32) return tn_reject(graph, site, "%d is not a tn_type", (int)type);
  return tn_make(graph, (tn_node){TN_OP_CAST, type, tn_shape_of(x), TN_OPERANDS(x.node), .site = site});
}

tn_value tn_bitcast_at(tn_site site, tn_value x, tn_type type) {
  tn_graph *graph = TN_GRAPH_OF(x);
  if ((unsigned)type > TN_F32 || tn_type_bits(type) != tn_type_bits(tn_type_of(x)))
    return tn_reject(graph, site, "cannot bitcast %s to %s", TN_LABEL(x), tn_label_of(type, tn_shape_of(x)).text);
  return tn_make(graph, (tn_node){TN_OP_BITCAST, type, tn_shape_of(x), TN_OPERANDS(x.node), .site = site});
}

tn_value tn_fma_at(tn_site site, tn_value a, tn_value b, tn_value c) {
  tn_graph *graph = TN_GRAPH_OF(a, b, c);
  tn_shape shape = TN_SCALAR;
  if (!graph) return tn_nothing(graph);
  a = tn_settle(graph, site, a, TN_F32);
  if (tn_type_of(a) != TN_F32) return tn_reject(graph, site, "fma does not take %s", TN_LABEL(a));
  if (!agree(graph, site, "fma", &a, &b, &shape) || !agree(graph, site, "fma", &a, &c, &shape))
    return tn_nothing(graph);
  b = tn_broadcast(b, shape);
  return tn_make(graph, (tn_node){TN_OP_FMA, TN_F32, shape, TN_OPERANDS(a.node, b.node, c.node), .site = site});
}

static tn_value unary(tn_site site, tn_op op, int takes, tn_value x) {
  tn_graph *graph = TN_GRAPH_OF(x);
  if (class_of(tn_type_of(x)) != takes)
    return tn_reject(graph, site, "%s does not take %s", tn_ops[op].name, TN_LABEL(x));
  return tn_make(graph, (tn_node){op, tn_type_of(x), tn_shape_of(x), TN_OPERANDS(x.node), .site = site});
}

tn_value tn_sqrt_at(tn_site site, tn_value x) { return unary(site, TN_OP_SQRT, TN_FLOATS, x); }
tn_value tn_popcount_at(tn_site site, tn_value x) { return unary(site, TN_OP_POPCOUNT, TN_INTEGERS, x); }
