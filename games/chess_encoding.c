/* AlphaZero's encoding of chess, in Pgx's order: the actions, and the planes of an observation. */
#include "games/chess_board.h"

/* ---- Actions ---- */

int sim_chess_promotion(int plane) { return plane < UNDERPROMOTIONS ? ROOK - plane / 3 : QUEEN; }

tn_value sim_chess_destination(int size, tn_value square, tn_value plane) {
  int64_t distances[MOST_PLANES];
  for (int i = 0; i < sim_chess_planes(size); i++) distances[i] = sim_chess_distance(size, i);
  tn_value table = tn_constant(square.graph, TN_I64, TN_SHAPE(sim_chess_planes(size)), distances);
  return tn_add(square, tn_cast(tn_take(table, plane), TN_I32));
}

/* The image is the first plane that promotes alike and has the mirrored step. */
int sim_gardner_mirror(const int *option, int turn, int action) {
  int planes = sim_chess_planes(GARDNER_SIZE), plane = action % planes;
  int image = plane < UNDERPROMOTIONS ? plane / 3 * 3 : UNDERPROMOTIONS;
  tn_offset step = sim_chess_step(GARDNER_SIZE, plane);
  while (sim_chess_step(GARDNER_SIZE, image).rows != -step.rows ||
         sim_chess_step(GARDNER_SIZE, image).columns != step.columns)
    image++;
  return sim_turn_cell(SIM_FLIP_ROWS, GARDNER_SIZE, GARDNER_SIZE, action / planes) * planes + image;
}

/* ---- Observations ---- */

enum { PLANES_EACH_PLY = 2 * KINDS + 2, SHORTEST_CYCLE = 4 };

static int history_of(const sim_state *s) { return tn_shape_of(s->field[REPEATED]).extent[0]; }

/* A repeat marks its earlier sightings too. */
void sim_chess_record(sim_state *s) {
  int history = history_of(s);
  tn_value ply = tn_add(s->ply, 1);
  tn_value repeated = tn_put(tn_slice(s->field[REPEATED], 0, -1, history), 0, tn_ne(s->field[REPEATS], 0));
  for (int back = SHORTEST_CYCLE; back < history; back += 2) {
    tn_value key = tn_take(s->field[KEYS], tn_mod(tn_sub(ply, back), KEYS_KEPT));
    tn_value same = tn_and(tn_ge(ply, back), tn_eq(key, s->field[KEY]));
    repeated = tn_put(repeated, back, tn_or(tn_chip(repeated, 0, back), same));
  }
  s->field[REPEATED] = repeated;
  if (history > 1) s->field[EARLIER] = sim_record_board(s->field[EARLIER], s->ply, s->field[PIECES]);
}

tn_value sim_chess_observe(const sim_state *s, tn_value player) {
  tn_shape shape = tn_shape_of(s->field[PIECES]);
  int size = shape.extent[2];
  tn_value black = tn_eq(player, 1), ones = tn_full(s->graph, TN_BOOL, TN_SHAPE(1, size, size), true), planes = {};
  for (int back = 0; back < history_of(s); back++) {
    tn_value pieces = back ? sim_recall_board(s->field[EARLIER], s->ply, back, shape) : s->field[PIECES];
    tn_value repeated = tn_and(ones, tn_chip(s->field[REPEATED], 0, back));
    pieces = tn_reshape(tn_where(black, tn_flip(tn_flip(pieces, 0), 2), pieces), TN_SHAPE(2 * KINDS, size, size));
    pieces = tn_concat(0, pieces, tn_not(repeated), repeated);
    planes = back ? tn_concat(0, planes, pieces) : pieces;
  }
  planes = tn_concat(0, planes, tn_and(ones, black), ones);
  if (size != FULL_SIZE) return tn_concat(0, planes, ones);
  tn_value rights = sim_swap_if(black, tn_flip(tn_reshape(s->field[CASTLING], TN_SHAPE(2, 2)), 1));
  return tn_concat(0, planes, tn_and(ones, tn_reshape(rights, TN_SHAPE(4, 1, 1))), ones);
}

tn_value sim_chess_levels(const sim_state *s, tn_value player) {
  bool full = tn_shape_of(s->field[PIECES]).extent[2] == FULL_SIZE;
  tn_value plies = tn_div(tn_cast(s->ply, TN_F32), full ? FULL_PLIES : GARDNER_PLIES);
  tn_value all =
      tn_concat(0, tn_full(s->graph, TN_F32, TN_SHAPE(PLANES_EACH_PLY * history_of(s) + 1), 1), tn_stack(plies));
  if (full) all = tn_concat(0, all, tn_full(s->graph, TN_F32, TN_SHAPE(4), 1));
  return tn_concat(0, all, tn_stack(tn_div(tn_cast(s->field[QUIET_PLIES], TN_F32), QUIET_LIMIT)));
}
