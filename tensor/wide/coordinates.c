/* Arithmetic on places, and the addresses that they lead to. */
#include "tensor/wide/wide.h"

#include <stdlib.h>
#include <string.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument */
#define EACH_LANE(i) for (int i = 0; (i) < w->code->lanes; (i)++)

static int64_t common_factor(int64_t a, int64_t b) { return b ? common_factor(b, a % b) : llabs(a); }
static int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }

tn_coordinate tn_at_constant(const tn_puller *w, int64_t place) {
  tn_coordinate made = {};
  EACH_LANE (i) made.fixed[i] = place;
  return made;
}

tn_coordinate tn_at_value(const tn_puller *w, tn_lane value, int64_t multiple) {
  if (tn_code_is_constant(w->code, value)) return tn_at_constant(w, (int64_t)w->code->at[value].number);
  return w->code->at[value].varying ? (tn_coordinate){.scattered = value}
                                    : (tn_coordinate){.multiple = multiple, .base = value};
}

tn_coordinate tn_at_lanes(const tn_puller *w, tn_coordinate from, int64_t first) {
  EACH_LANE (i) from.fixed[i] += first + i;
  return from;
}

static tn_lane add_scaled(tn_puller *w, tn_lane a, tn_lane b, int64_t scale) {
  if (!b || !scale) return a;
  return a ? OP(ADD, a, BY(MUL, b, (uint64_t)scale)) : BY(MUL, b, (uint64_t)scale);
}

/* A wild index is masked off before it is used, and may wrap until then. */
tn_coordinate tn_at_sum(tn_puller *w, tn_coordinate a, tn_coordinate b, int64_t scale) {
  EACH_LANE (i) a.fixed[i] = (int64_t)((uint64_t)a.fixed[i] + (uint64_t)b.fixed[i] * (uint64_t)scale);
  a.multiple = common_factor(a.multiple, b.multiple * scale);
  a.base = add_scaled(w, a.base, b.base, scale);
  a.scattered = add_scaled(w, a.scattered, b.scattered, scale);
  return a;
}

bool tn_at_is_even(const tn_puller *w, const tn_coordinate *place, int64_t *step) {
  *step = place->fixed[1] - place->fixed[0];
  EACH_LANE (i)
    if (place->fixed[i] != place->fixed[0] + i * *step) return false;
  return true;
}

bool tn_at_varies(const tn_puller *w, tn_coordinate place) {
  int64_t step;
  return place.scattered || !tn_at_is_even(w, &place, &step) || step;
}

static tn_lane load_constants(tn_puller *w, const int64_t *constants) {
  tn_code *code = w->code;
  uint64_t *values = TN_NEW(code->arena, uint64_t, code->lanes);
  EACH_LANE (i) values[i] = (uint64_t)constants[i] & UINT64_MAX >> (64 - code->lane_bits);
  tn_memory table = {TN_MEMORY_TABLE, .count = code->lanes, .size = code->lane_bits / 8, .values = values};
  int memory = 0;
  for (const tn_memory *m = code->memories; memory < code->memory_count; memory++, m++)
    if (m->values && m->count == table.count && m->size == table.size &&
        !memcmp(m->values, values, (size_t)code->lanes * sizeof *values))
      break;
  if (memory == code->memory_count) tn_code_memory(code, table);
  return tn_code_load(code, (tn_address){memory, table.size, .stride = (uint64_t)table.size});
}

tn_lane tn_at_lane_value(tn_puller *w, tn_coordinate place) {
  int64_t step;
  tn_lane value =
      tn_at_is_even(w, &place, &step)
          ? BY(ADD, BY(MUL, tn_code_given(w->code, TN_LANE_INDEX, 0), (uint64_t)step), (uint64_t)place.fixed[0])
          : load_constants(w, place.fixed);
  return add_scaled(w, add_scaled(w, value, place.base, 1), place.scattered, 1);
}

tn_lane tn_extent(tn_puller *w, int extent) {
  if (extent >= 0) return WORD(extent);
  return tn_code_given(w->code, TN_LANE_ARGUMENT, extent == TN_ANY ? TN_ANY_PORT : TN_BATCH_PORT);
}

tn_lane tn_at_below(tn_puller *w, tn_coordinate place, int extent) {
  int inside = 0;
  EACH_LANE (i) inside += place.fixed[i] >= 0 && place.fixed[i] < extent;
  if (extent >= 0 && !place.base && !place.scattered && inside % w->code->lanes == 0)
    return tn_code_truth(w->code, inside);
  tn_lane value = tn_at_lane_value(w, place);
  return OP(LT, value, tn_extent(w, extent));
}

static tn_lane quotient(tn_puller *w, tn_lane value, int64_t divisor) {
  tn_type type = w->code->at[value].varying ? TN_U32 : TN_U64;
  tn_lane by = WORD(divisor);
  return tn_lower_binary(w->code, TN_OP_DIV, type, type == TN_U32 ? BY(AND, value, INT32_MAX) : value, by);
}

/* The base is first moved up to the last lane, so that it is not negative if any lane is in range. Then either the
 * divisor divides it, or the lanes are too close together to be split. */
tn_coordinate tn_at_divide(tn_puller *w, tn_coordinate *place, int64_t divisor) {
  tn_coordinate whole = *place, rest = {};
  int64_t least = INT64_MAX, most = INT64_MIN, multiple = whole.multiple;
  EACH_LANE (i) {
    least = whole.fixed[i] < least ? whole.fixed[i] : least;
    most = whole.fixed[i] > most ? whole.fixed[i] : most;
  }
  int64_t moved = multiple ? floor_divide(most, multiple) * multiple : 0;
  bool exact = multiple % divisor == 0, together = !exact && divisor % multiple == 0 && least >= moved;
  if (whole.scattered || !(exact || together)) {
    tn_lane value = tn_at_lane_value(w, whole), times = quotient(w, value, divisor);
    *place = tn_at_value(w, times, 1);
    return tn_at_value(w, OP(SUB, value, BY(MUL, times, (uint64_t)divisor)), 1);
  }
  *place = (tn_coordinate){};
  if (whole.base) {
    tn_lane base = BY(ADD, whole.base, (uint64_t)moved), times = quotient(w, base, divisor);
    *place = tn_at_value(w, times, exact ? multiple / divisor : 1);
    if (together) rest = tn_at_value(w, OP(SUB, base, BY(MUL, times, (uint64_t)divisor)), multiple);
  }
  EACH_LANE (i) {
    int64_t times = floor_divide(whole.fixed[i] - moved, divisor);
    place->fixed[i] += times;
    rest.fixed[i] += whole.fixed[i] - moved - times * divisor;
  }
  return rest;
}

tn_coordinate tn_flat_index(tn_puller *w, tn_shape shape, const tn_point *point) {
  tn_coordinate index = {};
  if (point->has_flat) return point->flat;
  for (int axis = 0; axis < shape.rank; axis++)
    index = tn_at_sum(w, index, point->at[axis], tn_span(shape, axis + 1, shape.rank));
  return index;
}

tn_address tn_element_of(tn_puller *w, const tn_node *node, const tn_point *point, tn_coordinate index) {
  int size = tn_type_bytes(node->type);
  tn_address address = {.size = size, .mask = point->inside};
  address.memory = node->op == TN_OP_CONSTANT ? tn_lower_table(w->code, node) : tn_code_port(w->code, tn_port_of(node));
  if (node->op != TN_OP_CONSTANT && tn_layout_of(node) != TN_SHARED) {
    const int64_t *strides = tn_strides_of(node);
    index = tn_at_sum(w, index, point->item, strides ? strides[node->shape.rank] : (int64_t)tn_item_bytes(node) / size);
    w->needs_64_bits |= point->item.scattered != 0;
  }
  int64_t first = index.fixed[0], step;
  address.offset = BY(ADD, add_scaled(w, WORD(0), index.base, size), (uint64_t)first * (uint64_t)size);
  if (!tn_at_varies(w, index)) return address;
  address.mask = OP(AND, address.mask, point->lanes);
  index.base = 0;
  EACH_LANE (i) w->needs_64_bits |= llabs(index.fixed[i] -= first) > INT32_MAX;
  if (!index.scattered && tn_at_is_even(w, &index, &step) && step > 0) address.stride = (uint64_t)(step * size);
  else address.index = tn_at_lane_value(w, index);
  return address;
}

tn_address tn_address_of(tn_puller *w, const tn_node *node, const tn_point *point) {
  const int64_t *strides = node->op == TN_OP_CONSTANT ? NULL : tn_strides_of(node);
  tn_coordinate index = {};
  for (int axis = 0; strides && axis < node->shape.rank; axis++)
    index = tn_at_sum(w, index, point->at[axis], strides[axis]);
  return tn_element_of(w, node, point, strides ? index : tn_flat_index(w, node->shape, point));
}

void tn_prefetch(tn_puller *w, tn_address address, int bytes_further) {
  if (!w->code->vectors) return;
  tn_code_share(w->code, (tn_instruction){TN_LANE_PREFETCH,
                                          {BY(ADD, address.offset, (uint64_t)bytes_further)},
                                          .memory = address.memory,
                                          .size = address.size});
}
