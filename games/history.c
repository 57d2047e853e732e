/* The board library's memory of earlier plies. Each is a ring in a field of u64, which kernels update in place. */
#include <simul/board.h>

#undef TN_HERE
#define TN_HERE site

static tn_value ring_place(tn_site site, tn_value ply, int length) { return tn_mod(tn_and(ply, INT32_MAX), length); }

tn_value sim_remember_at(tn_site site, tn_value keys, tn_value ply, tn_value key) {
  return tn_put(keys, ring_place(site, ply, tn_shape_of(keys).extent[0]), key);
}

sim_repeats sim_find_repeats_at(tn_site site, tn_value keys, tn_value ply, tn_value key, tn_value window) {
  int length = tn_shape_of(keys).extent[0];
  tn_value zero = tn_number(keys.graph, TN_I32, 0), back = tn_add(zero, 2), limit = tn_min(window, ply);
  sim_repeats found = {zero, zero};
  TN_WHILE (tn_le(back, limit), (length - 1) / 2, &back, &found.count, &found.furthest) {
    tn_value same = tn_eq(tn_take(keys, ring_place(site, tn_sub(ply, back), length)), key);
    found.count = tn_add(found.count, tn_cast(same, TN_I32));
    found.furthest = tn_where(same, back, found.furthest);
    back = tn_add(back, 2);
  }
  return found;
}

/* Each plane takes whole words. */
typedef struct packing {
  int planes, cells, plane_words, words;
} packing;

static packing packing_of(tn_shape board) {
  int cells = board.rank < 2 ? (int)tn_cells(board) : board.extent[board.rank - 2] * board.extent[board.rank - 1];
  int planes = cells > 0 ? (int)tn_cells(board) / cells : 0, plane_words = (cells + 63) / 64;
  return (packing){planes, cells, plane_words, planes > 0 ? planes * plane_words : 1};
}

sim_field sim_history_field(const char *name, tn_shape board, int depth) {
  int words = packing_of(board).words;
  while (depth > 0 && depth * words < SIM_SHORTEST_ARRAY) depth++;
  sim_field field = {.type = TN_U64, .shape = TN_SHAPE(depth * words), .derived = true};
  snprintf(field.name, sizeof field.name, "%s", name);
  return field;
}

tn_value sim_record_board_at(tn_site site, tn_value history, tn_value ply, tn_value board) {
  packing p = packing_of(tn_shape_of(board));
  tn_value padded = tn_slice(tn_reshape(board, TN_SHAPE(p.planes, p.cells)), 1, 0, 64 * p.plane_words);
  tn_value words = tn_pack(tn_reshape(padded, TN_SHAPE(p.words, 64)));
  tn_value first = tn_mul(ring_place(site, ply, tn_shape_of(history).extent[0] / p.words), p.words);
  for (int word = 0; word < p.words; word++) history = tn_put(history, tn_add(first, word), tn_chip(words, 0, word));
  return history;
}

tn_value sim_recall_board_at(tn_site site, tn_value history, tn_value ply, int back, tn_shape board) {
  packing p = packing_of(board);
  int depth = tn_shape_of(history).extent[0] / p.words;
  tn_value first = tn_mul(ring_place(site, tn_add(ply, depth - back), depth), p.words);
  tn_value words = tn_take(history, tn_add(first, tn_iota(history.graph, TN_SHAPE(p.words))));
  return tn_reshape(tn_slice(tn_reshape(tn_unpack(words, 64), TN_SHAPE(p.planes, 64 * p.plane_words)), 1, 0, p.cells),
                    board);
}
