/* The kernel that views each slot under a symmetry of its own, for training. */
#include "engine/kernels/kernels.h"

#include "tensor/graph/graph.h"

/* Up to these sizes, code for every cell is short enough to compile quickly. */
enum { FEW_CELLS = 2048, FEW_IMAGES = 4096 };

static bool uses(const sim_facts *facts, int part) {
  for (int i = 0; i + 1 < facts->info.symmetry_count; i++)
    if (facts->setup.symmetries[i] & part) return true;
  return false;
}

static tn_value has(tn_value turn, int part) { return tn_ne(tn_and(turn, part), 0); }

/* Flipping many columns takes a shift for each, whereas a half turn only reverses each word. */
static tn_value turned(const sim_facts *facts, tn_value planes, tn_value turn) {
  tn_value rows = has(turn, SIM_FLIP_ROWS), columns = has(turn, SIM_FLIP_COLUMNS);
  if (uses(facts, SIM_TRANSPOSE)) planes = tn_where(has(turn, SIM_TRANSPOSE), tn_transpose(planes, -2, -1), planes);
  if (uses(facts, SIM_FLIP_COLUMNS)) {
    tn_shape shape = tn_shape_of(planes);
    bool half_turn = uses(facts, SIM_FLIP_ROWS) && shape.rank > 1 && tn_span(shape, shape.rank - 2, shape.rank) > 64;
    planes = tn_where(columns, tn_flip(half_turn ? tn_flip(planes, -2) : planes, -1), planes);
    if (half_turn) rows = tn_xor(rows, columns);
  }
  return uses(facts, SIM_FLIP_ROWS) ? tn_where(rows, tn_flip(planes, -2), planes) : planes;
}

/* Each entry of the first axis takes whole words. */
static tn_value packed(tn_value planes, int count, int words) {
  tn_value rows = tn_reshape(planes, TN_SHAPE(count, (int)tn_cells(tn_shape_of(planes)) / count));
  return tn_pack(tn_reshape(tn_slice(rows, 1, 0, 64 * words), TN_SHAPE(count * words, 64)));
}

static tn_value unpacked(tn_value all, tn_shape shape, int words) {
  tn_value rows = tn_reshape(tn_unpack(all, 64), TN_SHAPE(shape.extent[0], 64 * words));
  return tn_reshape(tn_slice(rows, 1, 0, (int)tn_span(shape, 1, shape.rank)), shape);
}

/* Transposing takes much code for each plane, so many planes share it, by a loop. A flip is a few shifts of each word,
 * however many planes that holds. */
static tn_value turned_in_turn(const sim_facts *facts, tn_value planes, tn_value turn) {
  tn_shape shape = tn_shape_of(planes);
  if (shape.rank < 2) return planes;
  if (shape.rank < 3 || shape.extent[0] <= 2 || tn_cells(shape) <= FEW_CELLS || !uses(facts, SIM_TRANSPOSE))
    return turned(facts, planes, turn);
  int count = shape.extent[0], words = (int)(tn_span(shape, 1, shape.rank) + 63) / 64;
  if (count * words > TN_UNROLLED_NUMBERS)
    return tn_concat(0, turned_in_turn(facts, tn_slice(planes, 0, 0, count / 2), turn),
                     turned_in_turn(facts, tn_slice(planes, 0, count / 2, count - count / 2), turn));
  tn_shape one = shape;
  one.extent[0] = 1;
  tn_value all = packed(planes, count, words), first = tn_number(planes.graph, TN_I32, 0);
  TN_WHILE (tn_lt(first, count * words), count, &all, &first) {
    tn_value own = tn_take(all, tn_add(first, tn_iota(all.graph, TN_SHAPE(words))));
    own = packed(turned(facts, unpacked(own, one, words), turn), 1, words);
    for (int word = 0; word < words; word++) all = tn_put(all, tn_add(first, word), tn_chip(own, 0, word));
    first = tn_add(first, words);
  }
  return unpacked(all, shape, words);
}

/* Numbers are observed as flat levels, in the order that the option `layout` asks for. */
static tn_value turned_numbers(const sim_facts *facts, tn_value levels, tn_value turn) {
  int rank = facts->info.observation_shape.rank;
  bool moved = facts->channels_last && rank > 2;
  tn_value planes = tn_reshape(levels, facts->info.observation_shape);
  for (int axis = rank - 1; moved && axis > 0; axis--) planes = tn_transpose(planes, axis - 1, axis);
  if (rank > 1) planes = turned(facts, planes, turn);
  for (int axis = 1; moved && axis < rank; axis++) planes = tn_transpose(planes, axis - 1, axis);
  return tn_flatten(planes);
}

/* Whether the first actions are the cells of the first field, and the rest stay as they are. */
static bool actions_are_cells(const sim_game *game, int rows, int columns) {
  const sim_facts *facts = &game->facts;
  bool are = rows * columns <= facts->info.actions;
  for (int i = 1; i < facts->info.symmetry_count; i++)
    for (int action = 0; action < facts->info.actions; action++)
      are &= game->actions[action].images[i] ==
             (action < rows * columns ? sim_turn_cell(facts->setup.symmetries[i - 1], rows, columns, action) : action);
  return are;
}

/* A short list of sources only changes which bit is which, whereas a long one takes a pass of its own. */
static tn_value permuted(tn_value mask, const int32_t *sources, int count, int at_once) {
  int first = count < at_once ? count : at_once;
  tn_value part = tn_take(mask, tn_constant(mask.graph, TN_I32, TN_SHAPE(first), sources));
  return first < count ? tn_concat(0, part, permuted(mask, sources + first, count - first, at_once)) : part;
}

static tn_value turned_mask(const sim_game *game, tn_value legal, tn_value symmetry, tn_value turn) {
  const sim_facts *facts = &game->facts;
  tn_shape field = facts->variables[0].shape;
  int actions = facts->info.actions, rows = field.rank < 2 ? 0 : field.extent[field.rank - 2];
  int columns = rows ? field.extent[field.rank - 1] : 0, cells = rows * columns;
  if (cells && actions_are_cells(game, rows, columns)) {
    tn_value board = tn_flatten(turned(facts, tn_reshape(tn_slice(legal, 0, 0, cells), TN_SHAPE(rows, columns)), turn));
    return cells < actions ? tn_concat(0, board, tn_slice(legal, 0, cells, actions - cells)) : board;
  }
  int at_once = (facts->info.symmetry_count - 1) * actions <= FEW_IMAGES ? TN_UNROLLED_NUMBERS : actions;
  tn_value mask = legal;
  for (int i = 1; i < facts->info.symmetry_count; i++) {
    int32_t sources[SIM_MAX_ACTIONS];
    for (int action = 0; action < actions; action++) sources[game->actions[action].images[i]] = action;
    mask = tn_where(tn_eq(symmetry, i), permuted(legal, sources, actions, at_once), mask);
  }
  return mask;
}

/* A game with no symmetry has SIM_VIEW for this. */
void sim_build_turn(sim_slot *slot) {
  const sim_facts *facts = &slot->game->facts;
  tn_value symmetry = tn_input(slot->graph, SIM_PORT_OBSERVER, TN_ROWS, TN_I32, TN_SCALAR);
  if (facts->info.symmetry_count == 1) {
    tn_output(SIM_PORT_TO_PLAY, TN_ROWS, symmetry);
    return;
  }
  sim_slot_load(slot);
  tn_value turn = tn_number(slot->graph, TN_I32, 0);
  for (int i = 1; i < facts->info.symmetry_count; i++)
    turn = tn_where(tn_eq(symmetry, i), facts->setup.symmetries[i - 1], turn);
  sim_sight sight = sim_slot_see(slot, slot->variable[SIM_TO_PLAY]);
  if (facts->observes_numbers) sight.levels = turned_numbers(facts, sight.levels, turn);
  else sight.planes = turned_in_turn(facts, sight.planes, turn);
  sim_write_sight(SIM_PORT_OBSERVATION, sight);
  tn_output(SIM_PORT_LEGAL, TN_ROWS,
            turned_mask(slot->game, sim_slot_in_order(slot, slot->variable[SIM_LEGAL]), symmetry, turn));
  tn_output(SIM_PORT_TO_PLAY, TN_ROWS, slot->variable[SIM_TO_PLAY]);
}
