/* Chess, and Gardner's chess on 5 by 5, which has no castling and no double step. Draws are automatic.
 *
 * The rules work on a copy of the board that is turned to the mover, with files as its rows. A step is thus
 * {files to the right, ranks forward}, and the cells lie in the order of the actions. */
#include "games/chess.h"

#include "games/registry.h"

#include <simul/board.h>

enum { HISTORY };
enum {
  BOARD = POSITION_FIELDS, /* the planes below */
  KEY,                     /* see remember() */
  KEYS,
  REPEATS,  /* how often this position has stood before */
  REPEATED, /* for this position and the last few, whether it has stood twice */
  EARLIER,
};
/* A queen is in both DIAGONAL and STRAIGHT. The last two are the rooks that may castle, and the pawn that may be taken
 * en passant with those that may take it. */
enum { PAWNS, KNIGHTS, DIAGONAL, STRAIGHT, KINGS, MINE, THEIRS, UNMOVED, PASSING, PLANES };
enum { CHECKMATE = 1, STALEMATE, FIFTY_MOVES, REPETITION, MATERIAL };
enum { OVERLAP = 1, KING_COUNT, PAWN_ON_EDGE, KING_EXPOSED, NO_CASTLE, NO_PASSER };
enum { FULL_SIZE = 8, GARDNER_SIZE = 5, QUIET_LIMIT = 100, MOST_PLANES = 73 };

static const tn_offset lines[LINES] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}}, ahead = {0, 1};
static const tn_offset pawn_steps[] = {{0, 1}, {1, 1}, {-1, 1}};
static const sim_directions leaps = {LEAPS, {{-2, -1}, {-2, 1}, {-1, -2}, {-1, 2}, {2, -1}, {2, 1}, {1, -2}, {1, 2}}};

static int plane_of(int size, int line, int distance) {
  return UNDERPROMOTIONS + (2 * line + 1) * (size - 1) + distance - (distance > 0);
}

tn_offset sim_chess_step(int size, int plane) {
  int line = (plane - UNDERPROMOTIONS) / (2 * size - 2), distance = plane - plane_of(size, line, 1);
  if (plane < UNDERPROMOTIONS) return pawn_steps[plane % 3];
  if (line >= LINES) return leaps.steps[plane - sim_chess_planes(size) + LEAPS];
  return sim_times(distance + (distance >= 0), lines[line]);
}

int sim_chess_promotion(int plane) { return plane < UNDERPROMOTIONS ? ROOK - plane / 3 : QUEEN; }

static const char *declare(sim_setup *setup, int size, int history, int max_plies) {
  tn_shape pieces = TN_SHAPE(2, KINDS, size, size);
  *setup = (sim_setup){
      .players = 2,
      .actions = size * size * sim_chess_planes(size),
      .max_plies = max_plies,
      .fields = {[PIECES] = {"pieces", TN_BOOL, pieces},
                 [QUIET_PLIES] = {"quiet_plies", TN_U16},
                 [MOVE_NUMBER] = {"move_number", TN_U16},
                 [BOARD] = {"board", TN_BOOL, TN_SHAPE(PLANES, size, size), .derived = true},
                 [KEY] = {"key", TN_U64, .derived = true},
                 [KEYS] = {"keys", TN_U64, TN_SHAPE(128), .derived = true},
                 [REPEATS] = {"repeats", TN_U8, .derived = true},
                 [REPEATED] = {"repeated", TN_BOOL, TN_SHAPE(history), .derived = true}},
      .reasons = {[CHECKMATE] = {"checkmate"},
                  [STALEMATE] = {"stalemate"},
                  [FIFTY_MOVES] = {"fifty_moves", true},
                  [REPETITION] = {"repetition", true},
                  [MATERIAL] = {"insufficient_material", true}},
      .flaws = {[OVERLAP] = "a square holds two pieces",
                [KING_COUNT] = "each side needs exactly one king",
                [PAWN_ON_EDGE] = "a pawn stands on the first or last rank",
                [KING_EXPOSED] = "the side that has just moved is in check",
                [NO_CASTLE] = "a right to castle needs the king and that rook on their first squares",
                [NO_PASSER] = "no pawn can just have passed the en passant square"},
      .zero_sum = true,
      .symmetries = {size == FULL_SIZE ? 0 : SIM_FLIP_COLUMNS},
  };
  if (history > 1) setup->fields[EARLIER] = sim_history_field("earlier", pieces, history - 1);
  if (size == FULL_SIZE) setup->fields[CASTLING] = (sim_field){"castling", TN_BOOL, TN_SHAPE(4)};
  if (size == FULL_SIZE) setup->fields[EN_PASSANT] = (sim_field){"en_passant", TN_U8};
  return NULL;
}

/* ---- The board ---- */

typedef struct board {
  tn_value at[PLANES], empty, king; /* the mover's king */
  int size;
} board;

static board complete(board b) {
  b.empty = tn_not(tn_or(b.at[MINE], b.at[THEIRS]));
  b.king = tn_and(b.at[KINGS], b.at[MINE]);
  b.size = tn_shape_of(b.empty).extent[0];
  for (int i = UNMOVED; i < PLANES && b.size != FULL_SIZE; i++) b.at[i] = tn_zeros_like(b.empty);
  return b;
}

static board board_of(const sim_state *s) {
  board b;
  for (int i = 0; i < PLANES; i++) b.at[i] = tn_chip(s->field[BOARD], 0, i);
  return complete(b);
}

static board turned(board b) {
  board other;
  for (int i = 0; i < PLANES; i++) other.at[i] = tn_flip(b.at[i == MINE ? THEIRS : i == THEIRS ? MINE : i], 1);
  return complete(other);
}

static tn_value on_rank(board b, int rank) { return sim_column(b.king.graph, tn_shape_of(b.king), rank); }
static tn_value on_file(board b, int file) { return sim_row(b.king.graph, tn_shape_of(b.king), file); }
/* The squares from which a step leads to one of `squares`. */
static tn_value before(tn_value squares, tn_offset step) { return tn_shift(squares, sim_times(-1, step)); }
static tn_value sliders(board b, int line, int side) {
  return tn_and(b.at[line < 2 ? STRAIGHT : DIAGONAL], b.at[side]);
}

/* What threatens the mover's king. */
typedef struct danger {
  tn_value attacked; /* with the king off the board, since it cannot hide behind itself */
  tn_value checkers, between, pinned[LINES];
} danger;

static danger danger_to(board b) {
  tn_value pawns = tn_and(b.at[PAWNS], b.at[THEIRS]), knights = tn_and(b.at[KNIGHTS], b.at[THEIRS]);
  tn_value none = tn_zeros_like(b.king), open = tn_or(b.empty, b.king);
  danger d = {
      tn_or(sim_neighbours(knights, &leaps), sim_neighbours(tn_and(b.at[KINGS], b.at[THEIRS]), &sim_eight_ways)),
      tn_and(knights, sim_neighbours(b.king, &leaps)),
      none,
      {none, none, none, none}};
  for (int i = 1; i < 3; i++) {
    d.attacked = tn_or(d.attacked, before(pawns, pawn_steps[i]));
    d.checkers = tn_or(d.checkers, tn_and(pawns, tn_shift(b.king, pawn_steps[i])));
  }
  for (int line = 0; line < LINES; line++)
    for (int way = -1; way <= 1; way += 2) {
      tn_value seen = sim_ray(b.king, open, sim_times(way, lines[line]));
      tn_value struck = sim_ray(sliders(b, line, THEIRS), open, sim_times(-way, lines[line]));
      d.attacked = tn_or(d.attacked, struck);
      d.checkers = tn_or(d.checkers, tn_and(seen, sliders(b, line, THEIRS)));
      d.pinned[line] = tn_or(d.pinned[line], tn_and(seen, struck));
    }
  for (int line = 0; line < LINES; line++) d.between = tn_or(d.between, d.pinned[line]);
  return d;
}

static tn_value in_check(board b) { return tn_any(danger_to(b).checkers); }

/* ---- Moves ---- */

static void add(tn_value *plane, tn_value pieces, tn_value squares) { *plane = tn_or(*plane, tn_and(pieces, squares)); }

static void add_castling(board b, danger d, tn_value *planes) {
  tn_value safe = tn_without(b.empty, d.attacked), king = tn_without(b.king, d.attacked);
  for (int way = -1; way <= 1; way += 2) {
    tn_offset step = {way, 0};
    tn_value rook = way > 0 ? b.at[UNMOVED] : tn_and(b.empty, before(b.at[UNMOVED], step));
    add(&planes[plane_of(b.size, 1, 2 * way)], king,
        before(tn_and(safe, before(tn_and(safe, before(rook, step)), step)), step));
  }
}

/* `unpinned[line]` holds the pieces that may move along a line, and `targets` the squares that answer any check. */
static void add_pawn_moves(board b, const tn_value *unpinned, tn_value targets, tn_value *planes) {
  static const int pawn_lines[] = {0, 2, 3}, ways[] = {1, 1, -1};
  tn_value passed = tn_shift(tn_and(b.at[PASSING], b.at[THEIRS]), ahead), stops = tn_and(b.empty, targets);
  for (int i = 0; i < 3; i++) {
    tn_value pawns = tn_and(b.at[PAWNS], unpinned[pawn_lines[i]]),
             *plane = &planes[plane_of(b.size, pawn_lines[i], ways[i])];
    tn_value moving = tn_and(pawns, before(i ? tn_and(b.at[THEIRS], targets) : stops, pawn_steps[i]));
    *plane = tn_or(*plane, moving);
    for (int piece = 0; piece < 3; piece++) planes[3 * piece + i] = tn_and(moving, on_rank(b, b.size - 2));
    if (i) add(plane, tn_and(b.at[PASSING], b.at[MINE]), before(passed, pawn_steps[i]));
    else if (b.size == FULL_SIZE)
      add(&planes[plane_of(b.size, 0, 2)], tn_and(pawns, on_rank(b, 1)),
          before(tn_and(b.empty, before(stops, ahead)), ahead));
  }
}

/* Each plane holds the squares from which its move can be made. */
static tn_value legal(const sim_state *s) {
  board b = board_of(s);
  danger d = danger_to(b);
  tn_value planes[MOST_PLANES], unpinned[LINES], checks = tn_sum(d.checkers), open = tn_not(b.at[MINE]);
  tn_value answers = tn_and(tn_or(d.checkers, tn_and(d.between, b.empty)), tn_eq(checks, 1));
  tn_value targets = tn_where(tn_eq(checks, 0), open, answers), loose = tn_without(b.at[MINE], d.between);
  for (int line = 0; line < LINES; line++) {
    unpinned[line] = tn_or(loose, tn_and(b.at[MINE], d.pinned[line]));
    for (int way = -1; way <= 1; way += 2) {
      tn_offset step = sim_times(way, lines[line]);
      tn_value reach = before(targets, step), movers = tn_and(sliders(b, line, MINE), unpinned[line]);
      for (int distance = 1; distance < b.size; distance++, reach = before(tn_and(reach, b.empty), step))
        planes[plane_of(b.size, line, way * distance)] = tn_and(movers, reach);
      add(&planes[plane_of(b.size, line, way)], b.king, before(tn_without(open, d.attacked), step));
    }
  }
  int count = sim_chess_planes(b.size);
  for (int i = 0; i < LEAPS; i++)
    planes[count - LEAPS + i] = tn_and(tn_and(b.at[KNIGHTS], loose), before(targets, leaps.steps[i]));
  add_pawn_moves(b, unpinned, targets, planes);
  add_castling(b, d, planes);
  return tn_transpose(tn_transpose(tn_stack_at(TN_HERE, planes, count), 0, 1), 1, 2);
}

/* Given the opponent's pawn that has just made a double step: that pawn and its lawful takers, if there are any. */
static tn_value passing(board b, tn_value passer) {
  tn_value beside = tn_or(tn_shift(passer, lines[1]), before(passer, lines[1]));
  tn_value takers = tn_and(beside, tn_and(b.at[PAWNS], b.at[MINE])), lawful = tn_zeros_like(passer);
  TN_WHILE (tn_any(takers), 2, &takers, &lawful) {
    board after = b;
    tn_value taker = tn_first(takers);
    after.at[MINE] = tn_or(tn_without(b.at[MINE], taker), tn_shift(passer, ahead));
    after.at[THEIRS] = tn_without(b.at[THEIRS], passer);
    lawful = tn_where(in_check(complete(after)), lawful, tn_or(lawful, tn_or(taker, passer)));
    takers = tn_without(takers, taker);
  }
  return lawful;
}

/* Between the mover's board and White's, for a stack of planes. */
static tn_value as_white_sees(const sim_state *s, tn_value planes) {
  return tn_transpose(tn_where(tn_eq(s->to_play, 0), tn_flip(planes, -1), planes), -1, -2);
}
static tn_value as_mover_sees(const sim_state *s, tn_value planes) {
  planes = tn_transpose(planes, -1, -2);
  return tn_where(tn_eq(s->to_play, 0), tn_flip(planes, -1), planes);
}

static const int corners[] = {63, 56, 7, 0}; /* as White sees them, in the order of CASTLING */

/* Keeps a board, and shows it in the fields of the position. */
static void keep(sim_state *s, board b) {
  s->field[BOARD] = tn_stack_at(TN_HERE, b.at, PLANES);
  for (int i = 0; i < PLANES; i++) b.at[i] = as_white_sees(s, b.at[i]);
  tn_value queens = tn_and(b.at[DIAGONAL], b.at[STRAIGHT]),
           sides = sim_by_player(s, tn_stack(b.at[MINE], b.at[THEIRS]));
  tn_value kinds = tn_stack(b.at[PAWNS], b.at[KNIGHTS], tn_xor(b.at[DIAGONAL], queens), tn_xor(b.at[STRAIGHT], queens),
                            queens, b.at[KINGS]);
  s->field[PIECES] = tn_and(tn_reshape(sides, TN_SHAPE(2, 1, b.size, b.size)), kinds);
  if (b.size != FULL_SIZE) return;
  tn_value passer = tn_and(b.at[PASSING], b.at[THEIRS]);
  s->field[CASTLING] = tn_take(tn_flatten(b.at[UNMOVED]), tn_constant(s->graph, TN_I32, TN_SHAPE(4), corners));
  s->field[EN_PASSANT] = tn_cast(tn_where(tn_any(passer), tn_add(tn_mod(tn_nth(passer, 0), FULL_SIZE), 1), 0), TN_U8);
}

/* Only differences between keys matter, so a move adds a hash of the piece where it lands, and takes away one of where
 * it stood. A move that cannot be undone adds one more, which no later move takes away. */
static void remember(sim_state *s, tn_value piece, tn_value from, tn_value to, tn_value final) {
  tn_value ply = tn_add(s->ply, 1), keys = s->field[KEYS] = sim_remember(s->field[KEYS], s->ply, s->field[KEY]);
  tn_value change = tn_sub(tn_hash(tn_or(piece, to), 0), tn_hash(tn_or(piece, from), 0));
  tn_value key = s->field[KEY] = tn_add(s->field[KEY], tn_add(change, tn_cast(final, TN_U64)));
  tn_value count = sim_find_repeats(keys, ply, key, tn_cast(s->field[QUIET_PLIES], TN_I32)).count;
  s->field[REPEATS] = tn_cast(count, TN_U8);
  int history = tn_shape_of(s->field[REPEATED]).extent[0];
  tn_value repeated = tn_put(tn_slice(s->field[REPEATED], 0, -1, history), 0, tn_ne(count, 0));
  for (int back = 4; back < history; back += 2) {
    tn_value same = tn_and(tn_ge(ply, back), tn_eq(tn_take(keys, tn_mod(tn_sub(ply, back), 128)), key));
    repeated = tn_put(repeated, back, tn_or(tn_chip(repeated, 0, back), same));
  }
  s->field[REPEATED] = repeated;
  if (history > 1) s->field[EARLIER] = sim_record_board(s->field[EARLIER], s->ply, s->field[PIECES]);
}

static tn_value destination(board b, tn_value square, tn_value plane) {
  int64_t distances[MOST_PLANES];
  for (int i = 0; i < sim_chess_planes(b.size); i++)
    distances[i] = sim_chess_step(b.size, i).rows * b.size + sim_chess_step(b.size, i).columns;
  tn_value table = tn_constant(square.graph, TN_I64, TN_SHAPE(sim_chess_planes(b.size)), distances);
  return tn_add(square, tn_cast(tn_take(table, plane), TN_I32));
}

/* Where a castling rook stands before and after. */
static tn_value rook_squares(board b, tn_value from, tn_value to) {
  tn_value king = tn_and(b.king, from), right = tn_and(to, tn_shift(king, (tn_offset){2, 0})),
           left = tn_and(to, tn_shift(king, (tn_offset){-2, 0}));
  return tn_or(tn_shift(tn_or(right, left), lines[1]),
               tn_or(before(right, lines[1]), tn_shift(left, (tn_offset){-2, 0})));
}

static void play(sim_state *s, tn_value action) {
  board b = board_of(s), next = b;
  tn_value number = tn_and(action, UINT16_MAX), square = tn_div(number, sim_chess_planes(b.size));
  tn_value plane = tn_mod(number, sim_chess_planes(b.size)), landing = destination(b, square, plane);
  tn_value from = tn_one_hot(square, tn_shape_of(b.king)), to = tn_one_hot(landing, tn_shape_of(b.king));
  tn_value pawn = tn_any(tn_and(from, b.at[PAWNS])),
           passer = tn_and(tn_and(b.at[PASSING], b.at[THEIRS]), before(to, ahead));
  tn_value taken = tn_or(tn_and(to, b.at[THEIRS]), tn_and(passer, pawn)), piece = tn_shl(s->to_play, 6);
  for (int i = PAWNS; i <= MINE; i++) {
    tn_value moves = tn_any(tn_and(from, b.at[i]));
    next.at[i] = tn_or(tn_without(b.at[i], tn_or(from, taken)), i == MINE ? to : tn_and(to, moves));
    if (i > PAWNS && i < KINGS) piece = tn_or(piece, tn_where(moves, 64 << i, 0));
  }
  next.at[THEIRS] = tn_without(b.at[THEIRS], taken);

  tn_value promoted = tn_and(next.at[PAWNS], on_rank(b, b.size - 1)), queening = tn_ge(plane, UNDERPROMOTIONS);
  TN_IF (tn_any(promoted), &next.at[PAWNS], &next.at[KNIGHTS], &next.at[DIAGONAL], &next.at[STRAIGHT]) {
    tn_value kind = tn_sub(ROOK, tn_div(plane, 3));
    next.at[PAWNS] = tn_without(next.at[PAWNS], promoted);
    add(&next.at[KNIGHTS], promoted, tn_eq(kind, KNIGHT));
    add(&next.at[DIAGONAL], promoted, tn_or(queening, tn_eq(kind, BISHOP)));
    add(&next.at[STRAIGHT], promoted, tn_or(queening, tn_eq(kind, ROOK)));
  }
  if (b.size == FULL_SIZE) {
    tn_value rook = rook_squares(b, from, to), home = tn_and(on_rank(b, 0), tn_any(tn_and(from, b.king)));
    next.at[STRAIGHT] = tn_xor(next.at[STRAIGHT], rook);
    next.at[MINE] = tn_xor(next.at[MINE], rook);
    next.at[UNMOVED] = tn_without(b.at[UNMOVED], tn_or(home, tn_or(from, to)));
  }

  tn_value resets = tn_or(pawn, tn_any(taken)), lapses = tn_or(b.at[PASSING], tn_xor(b.at[UNMOVED], next.at[UNMOVED]));
  s->field[QUIET_PLIES] = tn_where(resets, 0, tn_add(tn_min(s->field[QUIET_PLIES], UINT16_MAX - 1), 1));
  s->field[MOVE_NUMBER] = tn_add(tn_min(s->field[MOVE_NUMBER], UINT16_MAX - 1), tn_cast(s->to_play, TN_U16));
  remember(s, piece, square, landing, tn_or(resets, tn_any(lapses)));
  s->to_play = tn_xor(s->to_play, 1);
  next = turned(next);
  tn_value double_step = tn_and(pawn, tn_eq(plane, plane_of(b.size, 0, 2)));
  if (b.size == FULL_SIZE)
    next.at[PASSING] = passing(next, tn_and(tn_one_hot(tn_xor(landing, 7), tn_shape_of(to)), double_step));
  keep(s, next);
}

/* ---- The end ---- */

/* No mate is possible with a lone knight, or with bishops that all keep to one colour. */
static tn_value lacks_material(board b) {
  tn_value squares = tn_iota(b.king.graph, tn_shape_of(b.king)), bishops = b.at[DIAGONAL];
  tn_value dark = tn_eq(tn_mod(tn_add(tn_div(squares, b.size), tn_mod(squares, b.size)), 2), 0);
  tn_value mixed = tn_and(tn_any(tn_and(bishops, dark)), tn_any(tn_without(bishops, dark)));
  tn_value minor = tn_where(tn_any(b.at[KNIGHTS]), tn_gt(tn_sum(tn_or(bishops, b.at[KNIGHTS])), 1), mixed);
  return tn_not(tn_or(minor, tn_any(tn_or(b.at[PAWNS], b.at[STRAIGHT]))));
}

static tn_value ending(const sim_state *s) {
  board b = board_of(s);
  tn_value draw = tn_where(lacks_material(b), MATERIAL,
                           tn_where(tn_ge(s->field[QUIET_PLIES], QUIET_LIMIT), FIFTY_MOVES,
                                    tn_where(tn_ge(s->field[REPEATS], 2), REPETITION, 0)));
  return tn_where(tn_any(s->legal), draw, tn_where(in_check(b), CHECKMATE, STALEMATE));
}

static tn_value payoff(const sim_state *s, tn_value reason) { return sim_last_mover_wins(s, tn_eq(reason, CHECKMATE)); }

/* ---- AlphaZero's planes ---- */

static tn_value observe(const sim_state *s, tn_value player) {
  tn_shape shape = tn_shape_of(s->field[PIECES]);
  int size = shape.extent[2];
  tn_value black = tn_eq(player, 1), ones = tn_full(s->graph, TN_BOOL, TN_SHAPE(1, size, size), true), planes = {0};
  for (int back = 0; back < tn_shape_of(s->field[REPEATED]).extent[0]; back++) {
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

static tn_value levels(const sim_state *s, tn_value player) {
  bool full = tn_shape_of(s->field[PIECES]).extent[2] == FULL_SIZE;
  tn_value before_plies = tn_full(s->graph, TN_F32, TN_SHAPE(14 * tn_shape_of(s->field[REPEATED]).extent[0] + 1), 1);
  tn_value all = tn_concat(0, before_plies, tn_stack(tn_div(tn_cast(s->ply, TN_F32), full ? 512 : 256)));
  if (full) all = tn_concat(0, all, tn_full(s->graph, TN_F32, TN_SHAPE(4), 1));
  return tn_concat(0, all, tn_stack(tn_div(tn_cast(s->field[QUIET_PLIES], TN_F32), QUIET_LIMIT)));
}

/* ---- Starting, from the usual position or any other ---- */

static board read_position(const sim_state *s) {
  tn_value pieces = as_mover_sees(s, s->field[PIECES]), kinds = tn_reduce(TN_MAX, pieces, 0),
           queens = tn_chip(kinds, 0, QUEEN);
  tn_value sides = sim_by_player(s, tn_reduce(TN_MAX, pieces, 1)), none = tn_zeros_like(queens);
  board b = complete((board){{tn_chip(kinds, 0, PAWN), tn_chip(kinds, 0, KNIGHT),
                              tn_or(tn_chip(kinds, 0, BISHOP), queens), tn_or(tn_chip(kinds, 0, ROOK), queens),
                              tn_chip(kinds, 0, KING), tn_chip(sides, 0, 0), tn_chip(sides, 0, 1), none, none}});
  for (int i = 0; i < 4 && b.size == FULL_SIZE; i++)
    add(&b.at[UNMOVED], as_mover_sees(s, tn_one_hot(tn_number(s->graph, TN_I32, corners[i]), tn_shape_of(none))),
        tn_chip(s->field[CASTLING], 0, i));
  return b;
}

static void start(sim_state *s) {
  static const int back_rank[] = {ROOK, KNIGHT, BISHOP, QUEEN, KING, BISHOP, KNIGHT, ROOK};
  tn_shape shape = tn_shape_of(s->field[PIECES]);
  int size = shape.extent[2];
  bool pieces[2 * KINDS * FULL_SIZE * FULL_SIZE] = {0};
  for (int i = 0; i < 2 * size; i++) {
    int colour = i / size, file = i % size, row = colour ? 0 : size - 1;
    pieces[((colour * KINDS + back_rank[file]) * size + row) * size + file] = true;
    pieces[((colour * KINDS + PAWN) * size + (colour ? row + 1 : row - 1)) * size + file] = true;
  }
  s->field[PIECES] = tn_constant(s->graph, TN_BOOL, shape, pieces);
  s->field[MOVE_NUMBER] = tn_number(s->graph, TN_U16, 1);
  if (size == FULL_SIZE) s->field[CASTLING] = tn_full(s->graph, TN_BOOL, TN_SHAPE(4), true);
  keep(s, read_position(s));
}

static tn_value cannot_castle(board b) {
  tn_value rights = tn_and(b.at[UNMOVED], on_rank(b, 0)), rooks = tn_without(sliders(b, 0, MINE), b.at[DIAGONAL]);
  tn_value king_at_home = tn_any(tn_and(b.king, tn_and(on_rank(b, 0), on_file(b, 4))));
  return tn_any(tn_without(rights, tn_and(rooks, king_at_home)));
}

static tn_value settle(sim_state *s) {
  board b = read_position(s), other = turned(b);
  tn_value flaw = tn_where(tn_or(cannot_castle(b), cannot_castle(other)), NO_CASTLE, 0);
  if (b.size == FULL_SIZE) {
    tn_value file = tn_sub(tn_cast(s->field[EN_PASSANT], TN_I32), 1);
    tn_value passer = tn_one_hot(tn_add(tn_mul(file, FULL_SIZE), 4), tn_shape_of(b.king));
    passer = tn_and(tn_and(passer, tn_and(b.at[PAWNS], b.at[THEIRS])),
                    before(tn_and(b.empty, before(b.empty, ahead)), ahead));
    flaw = tn_where(tn_without(tn_ge(file, 0), tn_any(passer)), NO_PASSER, flaw);
    b.at[PASSING] = passing(b, passer);
  }
  flaw = tn_where(in_check(other), KING_EXPOSED, flaw);
  flaw = tn_where(tn_any(tn_and(b.at[PAWNS], tn_or(on_rank(b, 0), on_rank(b, b.size - 1)))), PAWN_ON_EDGE, flaw);
  flaw = tn_where(tn_or(tn_ne(tn_sum(b.king), 1), tn_ne(tn_sum(other.king), 1)), KING_COUNT, flaw);
  flaw = tn_where(tn_ne(tn_sum(s->field[PIECES]), tn_sum(tn_not(b.empty))), OVERLAP, flaw);
  keep(s, b);
  return flaw;
}

static const char *declare_chess(sim_setup *setup, const int *option, int max_plies) {
  return declare(setup, FULL_SIZE, option[HISTORY], 512);
}

static const char *declare_gardner(sim_setup *setup, const int *option, int max_plies) {
  return declare(setup, GARDNER_SIZE, 8, 256);
}

static int mirror_gardner(const int *option, int turn, int action) {
  int planes = sim_chess_planes(GARDNER_SIZE), plane = action % planes,
      image = plane < UNDERPROMOTIONS ? plane / 3 * 3 : UNDERPROMOTIONS;
  tn_offset step = sim_chess_step(GARDNER_SIZE, plane);
  while (sim_chess_step(GARDNER_SIZE, image).rows != -step.rows ||
         sim_chess_step(GARDNER_SIZE, image).columns != step.columns)
    image++;
  return sim_turn_cell(SIM_FLIP_ROWS, GARDNER_SIZE, GARDNER_SIZE, action / planes) * planes + image;
}

#define SHARED_RULES                                                                                    \
  .start = start, .legal = legal, .play = play, .ending = ending, .payoff = payoff, .observe = observe, \
  .levels = levels, .settle = settle, .notation = &sim_chess_notation

const sim_rules sim_chess = {"chess",
                             "Checkmate the king",
                             {[HISTORY] = {"history", SIM_INTEGER, 8, 1, 16}},
                             .declare = declare_chess,
                             SHARED_RULES};
const sim_rules sim_gardner_chess = {"gardner_chess", "Chess on a 5x5 board", .declare = declare_gardner,
                                     .turn_action = mirror_gardner, SHARED_RULES};
