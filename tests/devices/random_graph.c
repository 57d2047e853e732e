/* Grows a graph by applying random operations to a pool of values. Operands are cast and cut to fit, so that every
 * graph is valid, while indices, shifts and divisors are left as wild as they come. */
#include "tests/devices/grower.h"

#include <simul/functions.h>
#include <string.h>

enum {
  MAX_OUTPUTS = 48,
  WIDE_OUTPUTS = 2,
  SMALL_NUMBERS = 100,
  SMALL_BOOLS = 700,
  WIDE_CELLS = 6000,
  ARRAY_LENGTH = 40
};

uint64_t next_random(uint64_t *state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

uint64_t random_cell(uint64_t *state, tn_type type) {
  static const uint32_t odd_floats[] = {0, 0x80000000, 0x7f800000, 0xff800000, 0x7fc00000, 0xffa00001,
                                        1, 0x4f000000, 0xcf000000, 0x5f800000, 0x5f000000, 0x43800000};
  uint64_t bits = next_random(state), kind = next_random(state) % 16, top = 1ULL << (8 * tn_type_bytes(type) - 1);
  if (type == TN_BOOL) return bits & 1;
  if (type != TN_F32)
    return (kind < 8    ? bits % 9
            : kind < 10 ? bits % 70
            : kind < 11 ? -(bits % 4)
            : kind < 12 ? top - bits % 2
                        : bits) &
           (top | (top - 1));
  float ordinary = (float)((int)(bits % 2001) - 1000) / 7;
  uint32_t result = odd_floats[bits % (sizeof odd_floats / sizeof *odd_floats)];
  if (kind) memcpy(&result, &ordinary, sizeof result);
  return result;
}

int below(grower *g, int bound) { return (int)(next_random(&g->random) % (uint64_t)bound); }
static tn_type any_type(grower *g) {
  tn_type type = below(g, 3) ? (tn_type)below(g, TN_F32 + 1) : g->wide ? TN_F32 : TN_BOOL;
  return g->narrow && tn_type_bytes(type) == 8 ? any_type(g) : type;
}
static tn_type any_integer(grower *g) { return (tn_type)(TN_U8 + below(g, TN_I64)); }

/* Recent values are likelier, which makes long chains. */
static tn_value pick(grower *g) { return g->pool[g->count - 1 - below(g, below(g, 2) && g->count > 4 ? 4 : g->count)]; }

static bool fits(const grower *g, tn_type type, tn_shape shape) {
  return tn_cells(shape) <= (g->wide ? WIDE_CELLS : type == TN_BOOL && !g->narrow ? SMALL_BOOLS : SMALL_NUMBERS);
}

static tn_shape any_shape(grower *g, tn_type type) {
  tn_shape shape = {below(g, 4), {0}};
  for (int axis = 0; axis < shape.rank; axis++)
    shape.extent[axis] = 1 + below(g, g->wide ? 90 : type == TN_BOOL && !g->narrow ? 14 : 5);
  return fits(g, type, shape) ? shape : any_shape(g, type);
}

tn_value reform(grower *g, tn_value x, tn_type type, tn_shape shape) {
  if (tn_same_shape(tn_shape_of(x), shape)) return tn_cast(x, type);
  int cells = (int)tn_cells(shape), had = (int)tn_cells(tn_shape_of(x));
  tn_value flat = tn_flatten(type == TN_BOOL ? tn_cast(x, type) : x);
  if (had < cells) flat = tn_flatten(tn_broadcast(flat, TN_SHAPE(cells / had + 1, had)));
  return tn_cast(tn_reshape(tn_slice(flat, 0, below(g, had), cells), shape), type);
}

tn_value some(grower *g, tn_type type, tn_shape shape) { return reform(g, pick(g), type, shape); }

static tn_value some_index(grower *g, int range, tn_shape shape) {
  tn_type type = any_integer(g);
  tn_value index = some(g, g->narrow && tn_type_bytes(type) == 8 ? TN_I32 : type, shape);
  return below(g, 3) ? tn_mod(tn_cast(index, TN_I32), range + 1) : index;
}

tn_value constant(grower *g, tn_type type, tn_shape shape) {
  static thread_local char data[8 * WIDE_CELLS];
  for (int64_t i = 0; i < tn_cells(shape); i++) {
    uint64_t cell = random_cell(&g->random, type);
    memcpy(data + i * tn_type_bytes(type), &cell, (size_t)tn_type_bytes(type));
  }
  return tn_constant(g->made.graph, type, shape, data);
}

tn_value partner(grower *g, tn_type type, tn_shape shape) {
  int kind = below(g, 6);
  if (kind < 2) shape = TN_SCALAR;
  return kind % 3 ? some(g, type, shape) : constant(g, type, shape);
}

static tn_value (*const functions[])(tn_site, tn_value) = {tn_sqrt_at, tn_round_at, tn_floor_at,
                                                           tn_exp_at,  tn_log_at,   tn_tanh_at};

static tn_value cellwise(grower *g, tn_value x) {
  static const tn_binary on_bools[] = {TN_AND, TN_OR, TN_XOR, TN_EQ},
                         on_floats[] = {TN_ADD, TN_SUB, TN_MUL, TN_DIV, TN_MIN, TN_MAX, TN_EQ, TN_LT, TN_LE};
  tn_type type = tn_type_of(x), other = any_type(g);
  tn_shape shape = tn_shape_of(x);
  tn_value y = partner(g, type, shape);
  switch (below(g, 9)) {
  case 0: return fits(g, other, shape) ? tn_cast(x, other) : x;
  case 1: return tn_where(partner(g, TN_BOOL, shape), x, y);
  case 3:
    if (type != TN_F32) return type == TN_BOOL ? x : below(g, 2) ? tn_popcount(x) : tn_abs(x);
    return below(g, 2) ? tn_fma(x, y, partner(g, type, shape)) : functions[below(g, 6)](TN_HERE, x);
  case 2:
    return type == TN_F32    ? tn_bitcast(x, TN_I32)
           : type == TN_BOOL ? tn_not(x)
                             : tn_bitcast(tn_cast(x, TN_U32), TN_F32);
  default: break;
  }
  tn_binary op = type == TN_BOOL  ? on_bools[below(g, 4)]
                 : type == TN_F32 ? on_floats[below(g, 9)]
                                  : (tn_binary)below(g, TN_LE + 1);
  return below(g, 4) ? tn_apply(op, x, y) : tn_apply(op, y, x);
}

static tn_value assigned(grower *g, tn_value x, int axis) {
  tn_type type = tn_type_of(x);
  int extent = tn_shape_of(x).extent[axis];
  if (extent > 8 || below(g, 2)) {
    tn_value view = tn_slice(below(g, 2) ? x : tn_flip(x, axis), axis, below(g, extent) - 1, 1 + below(g, extent));
    view = tn_transpose(view, 0, axis);
    return tn_assign(x, view, partner(g, type, tn_shape_of(view)));
  }
  tn_value result = x;
  for (int i = 0; i < extent; i++)
    result = tn_assign(result, tn_chip(result, axis, i),
                       tn_max(tn_chip(x, axis, extent - 1 - i), constant(g, type, TN_SCALAR)));
  return result;
}

static tn_value rearranged(grower *g, tn_value x) {
  tn_shape shape = tn_shape_of(x);
  if (!shape.rank) return tn_broadcast(x, any_shape(g, tn_type_of(x)));
  int axis = below(g, shape.rank), extent = shape.extent[axis], a = below(g, extent), b = below(g, 5) - 2;
  switch (below(g, 9)) {
  case 8: return assigned(g, x, axis);
  case 0: return tn_slice(x, axis, b, a + 1);
  case 1: return tn_chip(x, axis, a);
  case 2: return tn_flip(x, axis);
  case 3: return tn_transpose(x, axis, below(g, shape.rank));
  case 4: return tn_concat(axis, x, some(g, tn_type_of(x), shape));
  case 5: return shape.rank < 3 ? tn_stack(x, partner(g, tn_type_of(x), shape)) : x;
  default: return shape.rank > 1 ? tn_shift(x, (tn_offset){below(g, 3) - 1, b}) : tn_flatten(x);
  }
}

static tn_value reduced(grower *g, tn_value x) {
  static const tn_binary kinds[] = {TN_ADD, TN_MIN, TN_MAX};
  tn_shape shape = tn_shape_of(x);
  tn_binary op = kinds[below(g, 3)];
  if (!shape.rank || !below(g, 3)) return tn_reduce(op, tn_flatten(x), 0);
  int axis = below(g, shape.rank);
  switch (below(g, tn_type_of(x) == TN_BOOL && !g->wide ? 1 : 6)) {
  case 1: return tn_scan(op, x, axis);
  case 2: return tn_argmax(x, axis);
  case 3: return g->wide ? tn_softmax(tn_cast(x, TN_F32), partner(g, TN_BOOL, shape), axis) : x;
  default: return tn_reduce(op, x, axis);
  }
}

static tn_value taken(grower *g, tn_value x) {
  if (!below(g, 4)) return tn_take(g->table, some_index(g, 50, any_shape(g, TN_I32)));
  if (!below(g, 4)) x = constant(g, tn_type_of(x), tn_shape_of(x));
  if (!tn_shape_of(x).rank || !below(g, 3)) x = tn_flatten(x);
  tn_shape shape = below(g, 3) ? TN_SCALAR : TN_SHAPE(2);
  return tn_shape_of(x).rank < 4 ? tn_take(x, some_index(g, tn_shape_of(x).extent[0], shape)) : x;
}

/* Boards of 8 by 8, flipped and transposed, and planes read cell by cell: the views that lowering has forms for. */
static tn_value turned(grower *g, tn_value x) {
  int side = below(g, 2) ? 8 : 3 + below(g, 6), planes = below(g, 2) ? 1 : 5 + below(g, 6);
  tn_value board =
      tn_xor(reform(g, x, TN_BOOL, TN_SHAPE(planes, side, side)), constant(g, TN_BOOL, TN_SHAPE(planes, side, side)));
  board = tn_xor(board, tn_reshape(tn_unpack(tn_hash(board, 0), side * side), TN_SHAPE(side, side)));
  for (int axis = 1; axis < 3; axis++) board = below(g, 2) ? tn_flip(board, axis) : board;
  tn_value row = tn_flatten(tn_transpose(board, planes > 1 ? 0 : 1 + below(g, 2), 2));
  tn_value index = some_index(g, planes * side * side, TN_SCALAR);
  return below(g, 2) ? row : below(g, 2) ? tn_take(row, index) : tn_nth(row, index);
}

static tn_value searched(grower *g, tn_value x) {
  if (!g->narrow && !below(g, 4)) return turned(g, x);
  tn_shape board = tn_type_of(x) == TN_BOOL ? tn_shape_of(x) : any_shape(g, TN_BOOL);
  tn_value bits = reform(g, x, TN_BOOL, board), index = some_index(g, (int)tn_cells(board), TN_SCALAR);
  int width = 1 + below(g, 64);
  switch (below(g, 8)) {
  case 0: return tn_one_hot(index, board);
  case 1: return tn_nth(bits, index);
  case 2: return tn_first(bits);
  case 3: return tn_pack(reform(g, x, TN_BOOL, TN_SHAPE(2, width)));
  case 4: return tn_unpack(reform(g, x, TN_U64, TN_SHAPE(2)), width);
  case 5:
    return below(g, 2) ? tn_hash(bits, index)
                       : tn_philox(tn_cast(index, TN_U64), reform(g, x, TN_U64, TN_SCALAR), tn_item(x.graph));
  default:
    if (!tn_shape_of(x).rank || !below(g, 3)) x = tn_flatten(x);
    index = some_index(g, tn_shape_of(x).extent[0], TN_SCALAR);
    return tn_put(x, index, some(g, tn_type_of(x), tn_shape_of(tn_chip(x, 0, 0))));
  }
}

static tn_value used_array(grower *g, tn_value x) {
  tn_value *array = &g->arrays[below(g, 2)], index = some_index(g, ARRAY_LENGTH, TN_SCALAR), before = *array,
           first = g->arrays[0];
  int kind = below(g, 10);
  if (kind < 5) *array = tn_put(*array, index, reform(g, x, TN_U64, TN_SCALAR));
  if (kind == 5) g->arrays[0] = g->arrays[1], g->arrays[1] = first;
  if (kind == 6) *array = below(g, 2) ? tn_zeros_like(*array) : first;
  return tn_take(below(g, 4) ? *array : before, some_index(g, ARRAY_LENGTH, TN_SCALAR));
}

static void grow(grower *g, int operations);

static void trace_body(grower *g, tn_value *variables) {
  int outer = g->count;
  for (int i = 0; i < 2; i++) g->pool[g->count++] = variables[i];
  g->depth++;
  grow(g, 1 + below(g, 6));
  g->depth--;
  for (int i = 0; i < 2; i++) variables[i] = some(g, tn_type_of(variables[i]), tn_shape_of(variables[i]));
  variables[2] = tn_add(variables[2], 1);
  g->count = outer;
}

static tn_value block(grower *g, tn_value x) {
  tn_value variables[] = {x, pick(g), tn_number(x.graph, TN_I32, 0)};
  tn_value *all[] = {&variables[0], &variables[1], &variables[2], &g->arrays[0], &g->arrays[1]};
  tn_value trips = below(g, 4) ? tn_cast(some_index(g, 3, TN_SCALAR), TN_I32) : tn_cast(g->pool[0], TN_I32);
  int kind = below(g, 5), limit = below(g, 5);
  if (kind < 2) {
    TN_IF_EACH(tn_lt(trips, 2), all, 5) trace_body(g, variables);
  } else if (kind < 4) {
    TN_WHILE_EACH(tn_xor(tn_lt(variables[2], trips),
                         tn_and(tn_number(x.graph, TN_BOOL, kind == 2), tn_any(tn_cast(variables[0], TN_BOOL)))),
                  limit, all, 5)
    trace_body(g, variables);
  } else {
    TN_UNTIL_STABLE (limit, &variables[0], &variables[1], &g->arrays[0], &g->arrays[1]) {
      trace_body(g, variables);
      variables[2] = trips;
    }
  }
  g->pool[g->count++] = variables[2];
  return variables[below(g, 2)];
}

static void grow(grower *g, int operations) {
  while (operations-- && g->count < POOL - 16) {
    int kind = below(g, 20);
    tn_value x = pick(g), made;
    if (kind < 8) made = cellwise(g, x);
    else if (kind < 12) made = rearranged(g, x);
    else if (kind < 13) made = reduced(g, x);
    else if (kind < 14) made = taken(g, x);
    else if (kind < 16 + g->wide) made = g->wide ? grow_wide(g, x, below(g, WIDE_KINDS)) : searched(g, x);
    else if (g->wide) made = kind < 19 ? reduced(g, x) : tn_first(some(g, TN_BOOL, TN_SHAPE(70)));
    else made = kind < 18 || g->depth == 2 ? used_array(g, x) : block(g, x);
    if (fits(g, tn_type_of(made), tn_shape_of(made))) g->pool[g->count++] = made;
  }
}

static tn_value add_input(grower *g, tn_layout layout, tn_type type, tn_shape shape) {
  g->made.ports[g->made.port_count] = (random_port){layout, type, shape, .input = true};
  return tn_input(g->made.graph, g->made.port_count++, layout, type, shape);
}

static void add_output(grower *g, tn_value x) {
  static const tn_layout of_words[] = {TN_ROWS, TN_TILES, TN_TOTAL, TN_LEAST};
  tn_type type = tn_type_of(x);
  tn_layout layout = type == TN_U64 && !g->wide        ? of_words[below(g, 4)]
                     : type == TN_BOOL && !below(g, 4) ? TN_PACKED
                                                       : TN_ROWS;
  g->made.ports[g->made.port_count] = (random_port){layout, type, tn_shape_of(x), .output = true};
  tn_shape shape = tn_shape_of(x);
  if (type == TN_BOOL && layout == TN_ROWS && shape.rank && shape.extent[0] < 15 && !g->wide && !below(g, 2))
    tn_output_levels(g->made.port_count++, x, some(g, TN_F32, TN_SHAPE(shape.extent[0])));
  else tn_output(g->made.port_count++, layout, x);
}

random_graph make_random_graph(uint64_t seed, int operations) {
  bool wide = seed % 4 == 3;
  if (wide) operations /= 4;
  grower state = {{tn_graph_create()}, seed, .wide = wide, .narrow = seed % 4 == 1}, *g = &state;
  tn_value stored = g->arrays[0] = add_input(g, TN_TILES, TN_U64, TN_SHAPE(ARRAY_LENGTH));
  g->arrays[1] = add_input(g, below(g, 2) ? TN_TILES : TN_ROWS, TN_U64, TN_SHAPE(ARRAY_LENGTH));
  g->table = add_input(g, TN_SHARED, TN_F32, TN_SHAPE(TN_ANY));
  g->pool[g->count++] = add_input(g, TN_UNIFORM, any_integer(g), TN_SCALAR);
  g->pool[g->count++] = tn_bound(g->made.graph, g->made.port_count);
  for (int i = 0; i < 8; i++) {
    tn_type type = any_type(g);
    tn_layout layout = i == 3 ? TN_SHARED : type == TN_BOOL && below(g, 4) ? TN_PACKED : TN_ROWS;
    g->pool[g->count++] = add_input(g, layout, type, any_shape(g, type));
  }
  int first = g->count;
  grow(g, operations);
  for (int i = 0; i < (wide ? WIDE_OUTPUTS : MAX_OUTPUTS) && g->count - i > first; i++)
    add_output(g, g->pool[wide || i < 8 ? g->count - 1 - i : first + below(g, g->count - first)]);
  /* Any four wide graphs in a row use every kind. */
  for (int kind = (int)(seed / 4 % 4); wide && kind < WIDE_KINDS; kind += 4) {
    tn_value made = grow_wide(
        g,
        below(g, 2) ? pick(g) : tn_add(some(g, TN_F32, any_shape(g, TN_F32)), tn_cast(tn_item(g->made.graph), TN_F32)),
        kind);
    if (fits(g, tn_type_of(made), tn_shape_of(made))) add_output(g, made);
  }
  /* And any six graphs in a row use every function. */
  add_output(g, functions[seed % 6](TN_HERE, some(g, TN_F32, TN_SCALAR)));
  if (!wide) tn_update(stored, g->arrays[0]);
  return g->made;
}
