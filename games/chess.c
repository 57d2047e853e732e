/* Chess, and Gardner's chess on 5 by 5, which has no castling and no double step. Draws are automatic.
 * The rules work on the mover's board, which chess_board.h describes. */
#include "games/chess_board.h"
#include "games/registry.h"

enum { HISTORY };
enum { CHECKMATE = 1, STALEMATE, FIFTY_MOVES, REPETITION, MATERIAL };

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
                 [KEYS] = {"keys", TN_U64, TN_SHAPE(KEYS_KEPT), .derived = true},
                 [REPEATS] = {"repeats", TN_U8, .derived = true},
                 [REPEATED] = {"repeated", TN_BOOL, TN_SHAPE(history), .derived = true}},
      .reasons = {[CHECKMATE] = {"checkmate"},
                  [STALEMATE] = {"stalemate"},
                  [FIFTY_MOVES] = {"fifty_moves", true},
                  [REPETITION] = {"repetition", true},
                  [MATERIAL] = {"insufficient_material", true}},
      .flaws = {[OVERLAP] = "a square holds both players' pieces, or two kinds of piece",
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

/* ---- Check ---- */

static tn_value sliders(board b, int line, int side) {
  return tn_and(b.at[line == ALONG_FILE || line == ALONG_RANK ? STRAIGHT : DIAGONAL], b.at[side]);
}

/* What threatens the mover's king. */
typedef struct danger {
  tn_value attacked; /* with the king off the board, since it cannot hide behind itself */
  tn_value checkers;
  /* The squares that the king and a slider both see along a line: a pinned piece, or else the path of a check. */
  tn_value pinned[LINES], between;
} danger;

static danger danger_to(board b) {
  tn_value pawns = tn_and(b.at[PAWNS], b.at[THEIRS]), knights = tn_and(b.at[KNIGHTS], b.at[THEIRS]);
  tn_value none = tn_zeros_like(b.king), open = tn_or(b.empty, b.king);
  tn_value near_king = sim_neighbours(tn_and(b.at[KINGS], b.at[THEIRS]), &sim_eight_ways);
  danger d = {.attacked = tn_or(sim_neighbours(knights, &leaps), near_king),
              .checkers = tn_and(knights, sim_neighbours(b.king, &leaps)),
              .pinned = {none, none, none, none},
              .between = none};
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

tn_value sim_chess_in_check(board b) { return tn_any(danger_to(b).checkers); }

/* ---- Moves ---- */

/* The king may not castle out of check, through it or into it. On the long side, one more square must be empty. */
static void add_castling(board b, danger d, tn_value *planes) {
  tn_value safe = tn_without(b.empty, d.attacked), king = tn_without(b.king, d.attacked);
  for (int way = -1; way <= 1; way += 2) {
    tn_offset step = {way, 0};
    tn_value rook = way > 0 ? b.at[UNMOVED] : tn_and(b.empty, before(b.at[UNMOVED], step));
    add(&planes[plane_of(b.size, ALONG_RANK, 2 * way)], king,
        before(tn_and(safe, before(tn_and(safe, before(rook, step)), step)), step));
  }
}

/* `unpinned[line]` holds the pieces that may move along a line, and `targets` the squares that answer any check. */
static void add_pawn_moves(board b, const tn_value *unpinned, tn_value targets, tn_value *planes) {
  static const int pawn_lines[] = {ALONG_FILE, RISING, FALLING}, ways[] = {1, 1, -1};
  tn_value passed = tn_shift(tn_and(b.at[PASSING], b.at[THEIRS]), ahead), stops = tn_and(b.empty, targets);
  for (int i = 0; i < 3; i++) {
    bool captures = pawn_lines[i] != ALONG_FILE;
    tn_value *plane = &planes[plane_of(b.size, pawn_lines[i], ways[i])];
    tn_value pawns = tn_and(b.at[PAWNS], unpinned[pawn_lines[i]]);
    tn_value moving = tn_and(pawns, before(captures ? tn_and(b.at[THEIRS], targets) : stops, pawn_steps[i]));
    *plane = tn_or(*plane, moving);
    for (int piece = 0; piece < 3; piece++) planes[3 * piece + i] = tn_and(moving, on_rank(b, b.size - 2));
    if (captures) add(plane, tn_and(b.at[PASSING], b.at[MINE]), before(passed, pawn_steps[i]));
    else if (b.size == FULL_SIZE)
      add(&planes[plane_of(b.size, ALONG_FILE, 2)], tn_and(pawns, on_rank(b, 1)),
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

/* Each capture is tried, because it empties two squares at once, which no pin describes. */
tn_value sim_chess_passing(board b, tn_value passer) {
  tn_value beside = tn_or(tn_shift(passer, rightward), before(passer, rightward));
  tn_value takers = tn_and(beside, tn_and(b.at[PAWNS], b.at[MINE])), lawful = tn_zeros_like(passer);
  TN_WHILE (tn_any(takers), 2, &takers, &lawful) {
    board after = b;
    tn_value taker = tn_first(takers);
    after.at[MINE] = tn_or(tn_without(b.at[MINE], taker), tn_shift(passer, ahead));
    after.at[THEIRS] = tn_without(b.at[THEIRS], passer);
    lawful = tn_where(sim_chess_in_check(complete(after)), lawful, tn_or(lawful, tn_or(taker, passer)));
    takers = tn_without(takers, taker);
  }
  return lawful;
}

/* ---- Play ---- */

/* Only differences between keys matter, so a move adds a hash of the piece where it lands, and takes away one of where
 * it stood. A move that cannot be undone adds one more, which no later move takes away. */
static void remember(sim_state *s, tn_value piece, tn_value from, tn_value to, tn_value final) {
  s->field[KEYS] = sim_remember(s->field[KEYS], s->ply, s->field[KEY]);
  tn_value change = tn_sub(tn_hash(tn_or(piece, to), 0), tn_hash(tn_or(piece, from), 0));
  s->field[KEY] = tn_add(s->field[KEY], tn_add(change, tn_cast(final, TN_U64)));
  tn_value window = tn_cast(s->field[QUIET_PLIES], TN_I32);
  s->field[REPEATS] = tn_cast(sim_find_repeats(s->field[KEYS], tn_add(s->ply, 1), s->field[KEY], window).count, TN_U8);
}

static void promote(board *b, tn_value plane) {
  tn_value promoted = tn_and(b->at[PAWNS], on_rank(*b, b->size - 1)), queening = tn_ge(plane, UNDERPROMOTIONS);
  TN_IF (tn_any(promoted), &b->at[PAWNS], &b->at[KNIGHTS], &b->at[DIAGONAL], &b->at[STRAIGHT]) {
    tn_value kind = tn_sub(ROOK, tn_div(plane, 3));
    b->at[PAWNS] = tn_without(b->at[PAWNS], promoted);
    add(&b->at[KNIGHTS], promoted, tn_eq(kind, KNIGHT));
    add(&b->at[DIAGONAL], promoted, tn_or(queening, tn_eq(kind, BISHOP)));
    add(&b->at[STRAIGHT], promoted, tn_or(queening, tn_eq(kind, ROOK)));
  }
}

/* A king's move of two squares brings the rook over it. A right is lost when its king or rook moves, or is taken. */
static void castle(board b, tn_value from, tn_value to, board *next) {
  tn_value king = tn_and(b.king, from), home = tn_and(on_rank(b, 0), tn_any(king));
  tn_value right = tn_and(to, tn_shift(king, sim_times(2, rightward)));
  tn_value left = tn_and(to, before(king, sim_times(2, rightward)));
  tn_value rook = tn_or(tn_shift(tn_or(right, left), rightward), /* where it stands, before and after */
                        tn_or(before(right, rightward), before(left, sim_times(2, rightward))));
  next->at[STRAIGHT] = tn_xor(next->at[STRAIGHT], rook);
  next->at[MINE] = tn_xor(next->at[MINE], rook);
  next->at[UNMOVED] = tn_without(b.at[UNMOVED], tn_or(home, tn_or(from, to)));
}

/* The counters stop at their largest value. */
static tn_value counted(tn_value counter, tn_value step) { return tn_max(counter, tn_add(counter, step)); }

static void play(sim_state *s, tn_value action) {
  board b = board_of(s), next = b;
  tn_value number = tn_and(action, UINT16_MAX), square = tn_div(number, sim_chess_planes(b.size));
  tn_value plane = tn_mod(number, sim_chess_planes(b.size)), landing = sim_chess_destination(b.size, square, plane);
  tn_value from = tn_one_hot(square, tn_shape_of(b.king)), to = tn_one_hot(landing, tn_shape_of(b.king));
  tn_value pawn = tn_any(tn_and(from, b.at[PAWNS]));
  tn_value passer = tn_and(tn_and(b.at[PASSING], b.at[THEIRS]), before(to, ahead));
  tn_value taken = tn_or(tn_and(to, b.at[THEIRS]), tn_and(passer, pawn));
  tn_value piece = tn_shl(s->to_play, 6); /* its colour and kind, in the bits above a square's number */
  for (int i = PAWNS; i <= MINE; i++) {
    tn_value moves = tn_any(tn_and(from, b.at[i]));
    next.at[i] = tn_or(tn_without(b.at[i], tn_or(from, taken)), i == MINE ? to : tn_and(to, moves));
    if (i > PAWNS && i < KINGS) piece = tn_or(piece, tn_where(moves, 64 << i, 0));
  }
  next.at[THEIRS] = tn_without(b.at[THEIRS], taken);
  promote(&next, plane);
  if (b.size == FULL_SIZE) castle(b, from, to, &next);

  tn_value resets = tn_or(pawn, tn_any(taken)), lapses = tn_or(b.at[PASSING], tn_xor(b.at[UNMOVED], next.at[UNMOVED]));
  s->field[QUIET_PLIES] = tn_where(resets, 0, counted(s->field[QUIET_PLIES], tn_number(s->graph, TN_U16, 1)));
  s->field[MOVE_NUMBER] = counted(s->field[MOVE_NUMBER], tn_cast(s->to_play, TN_U16));
  remember(s, piece, square, landing, tn_or(resets, tn_any(lapses)));
  sim_chess_record(s);

  s->to_play = tn_xor(s->to_play, 1);
  next = turned(next);
  tn_value double_step = tn_and(pawn, tn_eq(plane, plane_of(b.size, ALONG_FILE, 2)));
  tn_value landed = tn_one_hot(tn_xor(landing, FULL_SIZE - 1), tn_shape_of(to)); /* on the turned board */
  if (b.size == FULL_SIZE) next.at[PASSING] = sim_chess_passing(next, tn_and(landed, double_step));
  sim_chess_keep(s, next);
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

/* Mate and stalemate outrank every other draw. */
static tn_value ending(const sim_state *s) {
  board b = board_of(s);
  tn_value draw = tn_where(lacks_material(b), MATERIAL,
                           tn_where(tn_ge(s->field[QUIET_PLIES], QUIET_LIMIT), FIFTY_MOVES,
                                    tn_where(tn_ge(s->field[REPEATS], 2), REPETITION, 0)));
  return tn_where(tn_any(s->legal), draw, tn_where(sim_chess_in_check(b), CHECKMATE, STALEMATE));
}

static tn_value payoff(const sim_state *s, tn_value reason) { return sim_last_mover_wins(s, tn_eq(reason, CHECKMATE)); }

static const char *declare_chess(sim_setup *setup, const int *option, int max_plies) {
  return declare(setup, FULL_SIZE, option[HISTORY], FULL_PLIES);
}

static const char *declare_gardner(sim_setup *setup, const int *option, int max_plies) {
  return declare(setup, GARDNER_SIZE, 8, GARDNER_PLIES);
}

#define SHARED_RULES                                                                          \
  .start = sim_chess_start, .legal = legal, .play = play, .ending = ending, .payoff = payoff, \
  .observe = sim_chess_observe, .levels = sim_chess_levels, .settle = sim_chess_settle,       \
  .notation = &sim_chess_notation

const sim_rules sim_chess = {"chess",
                             "Checkmate the king",
                             {[HISTORY] = {"history", SIM_INTEGER, 8, 1, 16}},
                             .declare = declare_chess,
                             SHARED_RULES};
const sim_rules sim_gardner_chess = {"gardner_chess", "Chess on a 5x5 board", .declare = declare_gardner,
                                     .turn_action = sim_gardner_mirror, SHARED_RULES};
