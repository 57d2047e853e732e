/* Facts about element types and shapes. */
#include "tensor/graph/build.h"

#include <stdio.h>

static const struct {
  const char *name;
  int bits;
  bool is_signed;
} types[] = {
    [TN_BOOL] = {"bool", 1, false}, [TN_U8] = {"u8", 8, false},    [TN_I8] = {"i8", 8, true},
    [TN_U16] = {"u16", 16, false},  [TN_I16] = {"i16", 16, true},  [TN_U32] = {"u32", 32, false},
    [TN_I32] = {"i32", 32, true},   [TN_U64] = {"u64", 64, false}, [TN_I64] = {"i64", 64, true},
    [TN_F32] = {"f32", 32, false},
};

int tn_type_bits(tn_type type) { return types[type].bits; }
int tn_type_bytes(tn_type type) { return (types[type].bits + 7) / 8; }
uint64_t tn_type_mask(tn_type type) { return UINT64_MAX >> (64 - types[type].bits); }
bool tn_is_signed(tn_type type) { return types[type].is_signed; }
bool tn_is_integer(tn_type type) { return type > TN_BOOL && type < TN_F32; }

int64_t tn_span(tn_shape shape, int first, int end) {
  int64_t cells = 1;
  for (int axis = first; axis < end; axis++) cells *= shape.extent[axis];
  return cells;
}

int64_t tn_cells(tn_shape shape) { return tn_span(shape, 0, shape.rank); }
bool tn_has_any_length(tn_shape shape) {
  return shape.rank > 0 && (shape.extent[0] == TN_ANY || shape.extent[0] == TN_BATCH);
}

int64_t tn_resolved_cells(tn_lengths lengths, tn_shape shape) {
  return shape.rank ? tn_resolve(lengths, shape.extent[0]) * tn_span(shape, 1, shape.rank) : 1;
}

bool tn_is_large(const tn_node *node) {
  return tn_has_any_length(node->shape) ||
         tn_cells(node->shape) > (node->type == TN_BOOL ? TN_UNROLLED_BOOLS : TN_UNROLLED_NUMBERS);
}

uint64_t tn_identity(tn_op op, tn_type type) {
  uint64_t largest = tn_type_mask(type) >> tn_is_signed(type);
  if (op == TN_OP_ADD) return 0;
  if (type == TN_F32) return op == TN_OP_MIN ? 0x7f800000 : 0xff800000;
  return op == TN_OP_MIN ? largest : tn_type_mask(type) ^ largest;
}

bool tn_same_shape(tn_shape a, tn_shape b) {
  for (int axis = 0; axis < a.rank && axis < TN_MAX_RANK; axis++)
    if (a.extent[axis] != b.extent[axis]) return false;
  return a.rank == b.rank;
}

tn_shape tn_with_extent(tn_shape shape, int axis, int extent) {
  shape.extent[axis] = extent;
  return shape;
}

tn_shape tn_without_axis(tn_shape shape, int axis) {
  tn_shape rest = {};
  for (int other = 0; other < shape.rank; other++)
    if (other != axis) rest.extent[rest.rank++] = shape.extent[other];
  return rest;
}

bool tn_merge_shapes(tn_shape *shape, tn_shape other) {
  tn_shape longer = shape->rank >= other.rank ? *shape : other, shorter = shape->rank >= other.rank ? other : *shape;
  for (int axis = 0; axis < shorter.rank; axis++) {
    int *extent = &longer.extent[longer.rank - shorter.rank + axis];
    if (*extent == 1) *extent = shorter.extent[axis];
    else if (shorter.extent[axis] != 1 && shorter.extent[axis] != *extent) return false;
  }
  *shape = longer;
  return true;
}

tn_label tn_label_of(tn_type type, tn_shape shape) {
  tn_label label;
  int length = sprintf(label.text, "%s[", (unsigned)type <= TN_F32 ? types[type].name : "?");
  for (int axis = 0; axis < shape.rank && axis < TN_MAX_RANK; axis++) {
    if (axis) label.text[length++] = ',';
    int extent = shape.extent[axis];
    length += sprintf(label.text + length, extent == TN_ANY ? "any" : extent == TN_BATCH ? "batch" : "%d", extent);
  }
  sprintf(label.text + length, "]");
  return label;
}
