/* The rules that shogi and animal shogi share. */
#include "games/shogi_family.h"

#include <string.h>

enum { OWNERS, KINDS, HANDS, BY_FILE, KEY, KEYS };
enum { LONGEST_MEMORY = 4096, MOST_SQUARES = 81, MOST_DIGITS = 4 };
typedef sim_shogi_board board;

void sim_shogi_declare(sim_setup *setup, const sim_shogi_set *set, int max_plies) {
  int remembered = max_plies < setup->max_plies ? setup->max_plies : max_plies;
  if (remembered > LONGEST_MEMORY) remembered = LONGEST_MEMORY;
  setup->players = 2;
  setup->zero_sum = true;
  setup->symmetries[0] = SIM_FLIP_COLUMNS;
  const sim_field fields[SIM_SHOGI_FIELDS] = {
      [OWNERS] = {"owners", TN_BOOL, TN_SHAPE(2, set->ranks, set->files)},
      [KINDS] = {"kinds", TN_BOOL, TN_SHAPE(set->digits, set->ranks, set->files)},
      [HANDS] = {"hands", TN_U8, TN_SHAPE(2 * sim_shogi_king(set))},
      [BY_FILE] = {"by_file", TN_BOOL, TN_SHAPE(2 + set->digits, set->files, set->ranks), .derived = true},
      [KEY] = {"key", TN_U64, .derived = true},
      [KEYS] = {"keys", TN_U64, TN_SHAPE(remembered + 1), .derived = true}};
  memcpy(setup->fields, fields, sizeof fields);
  strcpy(setup->flaws[SIM_SHOGI_OVERLAP], "a square holds both players' pieces");
  strcpy(setup->flaws[SIM_SHOGI_NO_PIECE], "a square has a kind that is no piece, or a kind but no owner");
  strcpy(setup->flaws[SIM_SHOGI_SURPLUS], "there are more pieces of one kind than the game has");
}

/* ---- Boards ---- */

static board board_of(tn_value planes, bool by_file) {
  tn_value mine = tn_chip(planes, 0, 0), theirs = tn_chip(planes, 0, 1);
  return (board){planes, mine, theirs, tn_not(tn_or(mine, theirs)), by_file};
}

static int digit_count(board b) { return tn_shape_of(b.planes).extent[0] - 2; }
static tn_value digits_of(board b) { return tn_slice(b.planes, 0, 2, digit_count(b)); }

board sim_shogi_by_file(const sim_state *s) { return board_of(s->field[BY_FILE], true); }
board sim_shogi_diagram(const sim_state *s) { return board_of(tn_concat(0, s->field[OWNERS], s->field[KINDS]), false); }

board sim_shogi_turned(board b) {
  return board_of(tn_flip(tn_flip(tn_concat(0, tn_stack(b.theirs, b.mine), digits_of(b)), 1), 2), b.by_file);
}

board sim_shogi_seen_by(const sim_state *s, tn_value player) {
  board b = sim_shogi_diagram(s);
  return board_of(tn_where(tn_eq(player, s->to_play), b.planes, sim_shogi_turned(b).planes), false);
}

board sim_shogi_placed(board b, tn_value square, tn_value kind) {
  tn_value digits = tn_reshape(tn_unpack(tn_cast(kind, TN_U64), digit_count(b)), TN_SHAPE(digit_count(b), 1, 1));
  digits = tn_or(tn_without(digits_of(b), square), tn_and(digits, square));
  return board_of(tn_concat(0, tn_stack(tn_or(b.mine, square), tn_without(b.theirs, square)), digits), b.by_file);
}

/* Decides by the highest digit, and then by the rest. Sets that are alike in part share that part. */
static tn_value has_kind(board b, int digits, unsigned kinds) {
  if (!digits) return tn_full(b.planes.graph, TN_BOOL, tn_shape_of(b.mine), kinds);
  unsigned half = 1U << (digits - 1), low = kinds & ((1U << half) - 1), high = kinds >> half;
  if (low == high) return has_kind(b, digits - 1, low);
  tn_value digit = tn_chip(b.planes, 0, 1 + digits);
  return tn_or(tn_and(has_kind(b, digits - 1, high), digit), tn_without(has_kind(b, digits - 1, low), digit));
}

tn_value sim_shogi_among(board b, tn_value pieces, unsigned kinds) {
  return tn_and(pieces, has_kind(b, digit_count(b), kinds));
}

tn_offset sim_shogi_offset(board b, sim_shogi_step step, int sign) {
  int down = -sign * step.forward, left = sign * step.left;
  return b.by_file ? (tn_offset){left, down} : (tn_offset){down, -left};
}

tn_value sim_shogi_far_ranks(board b, int count) {
  tn_shape shape = tn_shape_of(b.mine);
  return tn_lt(tn_mod(tn_iota(b.planes.graph, shape), shape.extent[1]), count);
}

tn_value sim_shogi_planes(const sim_shogi_set *set, tn_value flags) {
  int count = tn_shape_of(flags).extent[0];
  return tn_broadcast(tn_reshape(flags, TN_SHAPE(count, 1, 1)), TN_SHAPE(count, set->ranks, set->files));
}

/* ---- Play ---- */

static tn_value kind_on(board b, tn_value square) {
  tn_value digits =
      tn_reshape(tn_and(digits_of(b), square), TN_SHAPE(digit_count(b), (int)tn_cells(tn_shape_of(square))));
  return tn_cast(tn_pack(tn_reduce(TN_MAX, digits, 1)), TN_I32);
}

/* The square of a diagram that has this number by file. One that is off the board stays off it. */
static tn_value in_diagram(const sim_shogi_set *set, tn_value number) {
  tn_value small = tn_cast(number, TN_U8), file = tn_div(small, set->ranks), rank = tn_mod(small, set->ranks);
  tn_value index = tn_add(tn_mul(rank, set->files), tn_sub(set->files - 1, file));
  return tn_one_hot(tn_where(tn_lt(file, set->files), index, UINT8_MAX), TN_SHAPE(set->ranks, set->files));
}

static tn_value after(board b, tn_value from, tn_value to, tn_value kind) {
  return sim_shogi_turned(sim_shogi_placed(board_of(tn_without(b.planes, from), b.by_file), to, kind)).planes;
}

/* A position's key is the sum of these over its pieces, less that sum at the start. A hand is one more square. */
static tn_value piece_key(const sim_state *s, int squares, tn_value owner, tn_value kind, tn_value square) {
  tn_value turned = tn_and(tn_ne(s->to_play, 0), tn_ne(square, squares));
  tn_value place = tn_where(turned, tn_sub(squares - 1, square), square);
  return tn_hash(tn_cast(tn_or(tn_shl(place, 8), tn_or(tn_shl(kind, 1), owner)), TN_U16), 0);
}

void sim_shogi_play(sim_state *s, const sim_shogi_set *set, sim_shogi_move move) {
  board b = sim_shogi_by_file(s);
  int squares = set->files * set->ranks, held = sim_shogi_king(set);
  tn_value hand = tn_number(s->graph, TN_I32, squares), origin = tn_where(move.drops, hand, move.from);
  tn_value from = tn_one_hot(origin, tn_shape_of(b.mine)), to = tn_one_hot(move.to, tn_shape_of(b.mine));
  tn_value lifted = tn_where(move.drops, move.dropped, kind_on(b, from));
  tn_value landed = tn_where(move.promotes, tn_or(lifted, sim_shogi_promotion(set)), lifted);
  tn_value captures = tn_any(tn_and(b.theirs, to)), captured = kind_on(b, to);
  tn_value taken = tn_and(captured, sim_shogi_promotion(set) - 1), me = s->to_play, them = tn_xor(me, 1);

  tn_value moving = tn_sub(piece_key(s, squares, me, landed, move.to), piece_key(s, squares, me, lifted, origin));
  tn_value taking = tn_sub(piece_key(s, squares, me, taken, hand), piece_key(s, squares, them, captured, move.to));
  s->field[KEYS] = sim_remember(s->field[KEYS], s->ply, s->field[KEY]);
  s->field[KEY] = tn_add(s->field[KEY], tn_add(moving, tn_where(captures, taking, 0)));

  tn_value changed = tn_eq(tn_iota(s->graph, TN_SHAPE(held)), tn_where(move.drops, move.dropped, taken));
  tn_value change = tn_sub(tn_cast(captures, TN_U8), tn_cast(move.drops, TN_U8));
  tn_value holding = tn_add(tn_slice(s->field[HANDS], 0, 0, held), tn_where(changed, change, 0));
  s->field[HANDS] = tn_concat(0, tn_slice(s->field[HANDS], 0, held, held), holding);

  tn_value diagram = after(sim_shogi_diagram(s), in_diagram(set, origin), in_diagram(set, move.to), landed);
  s->field[OWNERS] = tn_slice(diagram, 0, 0, 2);
  s->field[KINDS] = tn_slice(diagram, 0, 2, set->digits);
  s->field[BY_FILE] = after(b, from, to, landed);
  s->to_play = them;
}

sim_repeats sim_shogi_repeats(const sim_state *s, tn_value ply) {
  return sim_find_repeats(s->field[KEYS], ply, s->field[KEY], ply);
}

/* ---- Starting, from the standard position or any other ---- */

tn_value sim_shogi_settle(sim_state *s, const sim_shogi_set *set) {
  s->field[BY_FILE] = tn_flip(tn_transpose(sim_shogi_diagram(s).planes, 1, 2), 1);
  board b = sim_shogi_diagram(s);
  int king = sim_shogi_king(set);
  tn_value pieces = tn_not(b.empty), surplus = tn_number(s->graph, TN_BOOL, false);
  tn_value hands = tn_reduce(TN_ADD, tn_reshape(tn_cast(s->field[HANDS], TN_I32), TN_SHAPE(2, king)), 0);
  for (int kind = 0; kind < king; kind++) {
    tn_value standing = tn_sum(sim_shogi_among(b, pieces, (1U | 1U << sim_shogi_promotion(set)) << kind));
    surplus = tn_or(surplus, tn_gt(tn_add(standing, tn_chip(hands, 0, kind)), set->supply[kind]));
  }
  tn_value unknown = tn_any(tn_without(s->field[KINDS], sim_shogi_among(b, pieces, (1U << set->kinds) - 1)));
  return tn_where(sim_stones_overlap(s), SIM_SHOGI_OVERLAP,
                  tn_where(unknown, SIM_SHOGI_NO_PIECE, tn_where(surplus, SIM_SHOGI_SURPLUS, 0)));
}

void sim_shogi_start(sim_state *s, const sim_shogi_set *set) {
  bool owners[2 * MOST_SQUARES] = {}, kinds[MOST_DIGITS * MOST_SQUARES] = {};
  sim_shogi_parse(set, &(sim_fields){NULL, {owners, kinds}, &(int32_t){}}, set->standard, NULL);
  s->field[OWNERS] = tn_constant(s->graph, TN_BOOL, tn_shape_of(s->field[OWNERS]), owners);
  s->field[KINDS] = tn_constant(s->graph, TN_BOOL, tn_shape_of(s->field[KINDS]), kinds);
  sim_shogi_settle(s, set);
}

int sim_shogi_mirror(const sim_shogi_set *set, int plane, int square) {
  return plane * set->files * set->ranks + sim_turn_cell(SIM_FLIP_ROWS, set->files, set->ranks, square);
}
