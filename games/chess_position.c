/* Chess positions, which are as White sees them: showing the mover's board as one, and starting from one. */
#include "games/chess_board.h"

enum { KING_FILE = 4, PASSER_RANK = 4 };

/* Between the mover's board and White's, for a stack of planes. */
static tn_value as_white_sees(const sim_state *s, tn_value planes) {
  return tn_transpose(tn_where(tn_eq(s->to_play, 0), tn_flip(planes, -1), planes), -1, -2);
}
static tn_value as_mover_sees(const sim_state *s, tn_value planes) {
  planes = tn_transpose(planes, -1, -2);
  return tn_where(tn_eq(s->to_play, 0), tn_flip(planes, -1), planes);
}

static const int corners[] = {63, 56, 7, 0}; /* as White sees them, in the order of CASTLING */

void sim_chess_keep(sim_state *s, board b) {
  s->field[BOARD] = tn_stack_at(TN_HERE, b.at, PLANES);
  for (int i = 0; i < PLANES; i++) b.at[i] = as_white_sees(s, b.at[i]);
  tn_value queens = tn_and(b.at[DIAGONAL], b.at[STRAIGHT]);
  tn_value sides = sim_by_player(s, tn_stack(b.at[MINE], b.at[THEIRS]));
  tn_value kinds = tn_stack(b.at[PAWNS], b.at[KNIGHTS], tn_xor(b.at[DIAGONAL], queens), tn_xor(b.at[STRAIGHT], queens),
                            queens, b.at[KINGS]);
  s->field[PIECES] = tn_and(tn_reshape(sides, TN_SHAPE(2, 1, b.size, b.size)), kinds);
  if (b.size != FULL_SIZE) return;
  tn_value passer = tn_and(b.at[PASSING], b.at[THEIRS]);
  s->field[CASTLING] = tn_take(tn_flatten(b.at[UNMOVED]), tn_constant(s->graph, TN_I32, TN_SHAPE(4), corners));
  s->field[EN_PASSANT] = tn_cast(tn_where(tn_any(passer), tn_add(tn_mod(tn_nth(passer, 0), FULL_SIZE), 1), 0), TN_U8);
}

static board read_position(const sim_state *s) {
  tn_value pieces = as_mover_sees(s, s->field[PIECES]), kinds = tn_reduce(TN_MAX, pieces, 0);
  tn_value queens = tn_chip(kinds, 0, QUEEN);
  tn_value sides = sim_by_player(s, tn_reduce(TN_MAX, pieces, 1)), none = tn_zeros_like(queens);
  board b = complete((board){{tn_chip(kinds, 0, PAWN), tn_chip(kinds, 0, KNIGHT),
                              tn_or(tn_chip(kinds, 0, BISHOP), queens), tn_or(tn_chip(kinds, 0, ROOK), queens),
                              tn_chip(kinds, 0, KING), tn_chip(sides, 0, 0), tn_chip(sides, 0, 1), none, none}});
  for (int i = 0; i < 4 && b.size == FULL_SIZE; i++)
    add(&b.at[UNMOVED], as_mover_sees(s, tn_one_hot(tn_number(s->graph, TN_I32, corners[i]), tn_shape_of(none))),
        tn_chip(s->field[CASTLING], 0, i));
  return b;
}

void sim_chess_start(sim_state *s) {
  static const int back_rank[] = {ROOK, KNIGHT, BISHOP, QUEEN, KING, BISHOP, KNIGHT, ROOK};
  tn_shape shape = tn_shape_of(s->field[PIECES]);
  int size = shape.extent[2];
  bool pieces[2 * KINDS * FULL_SIZE * FULL_SIZE] = {};
  for (int i = 0; i < 2 * size; i++) {
    int colour = i / size, file = i % size, row = colour ? 0 : size - 1;
    pieces[((colour * KINDS + back_rank[file]) * size + row) * size + file] = true;
    pieces[((colour * KINDS + PAWN) * size + (colour ? row + 1 : row - 1)) * size + file] = true;
  }
  s->field[PIECES] = tn_constant(s->graph, TN_BOOL, shape, pieces);
  s->field[MOVE_NUMBER] = tn_number(s->graph, TN_U16, 1);
  if (size == FULL_SIZE) s->field[CASTLING] = tn_full(s->graph, TN_BOOL, TN_SHAPE(4), true);
  sim_chess_keep(s, read_position(s));
}

static tn_value cannot_castle(board b) {
  tn_value rights = tn_and(b.at[UNMOVED], on_rank(b, 0)),
           rooks = tn_without(tn_and(b.at[STRAIGHT], b.at[MINE]), b.at[DIAGONAL]);
  tn_value king_at_home =
      tn_any(tn_and(b.king, tn_and(on_rank(b, 0), sim_row(b.king.graph, tn_shape_of(b.king), KING_FILE))));
  return tn_any(tn_without(rights, tn_and(rooks, king_at_home)));
}

/* Where there are several flaws, the last to be tested is the one reported. */
tn_value sim_chess_settle(sim_state *s) {
  board b = read_position(s), other = turned(b);
  tn_value flaw = tn_where(tn_or(cannot_castle(b), cannot_castle(other)), NO_CASTLE, 0);
  if (b.size == FULL_SIZE) {
    tn_value file = tn_sub(tn_cast(s->field[EN_PASSANT], TN_I32), 1);
    tn_value passer = tn_one_hot(tn_add(tn_mul(file, FULL_SIZE), PASSER_RANK), tn_shape_of(b.king));
    passer = tn_and(tn_and(passer, tn_and(b.at[PAWNS], b.at[THEIRS])),
                    before(tn_and(b.empty, before(b.empty, ahead)), ahead));
    flaw = tn_where(tn_without(tn_ge(file, 0), tn_any(passer)), NO_PASSER, flaw);
    b.at[PASSING] = sim_chess_passing(b, passer);
  }
  /* A king never gives check in play, so the rules do not look for that. */
  tn_value kings_touch = tn_any(tn_and(sim_neighbours(b.king, &sim_eight_ways), b.at[KINGS]));
  flaw = tn_where(tn_or(sim_chess_in_check(other), kings_touch), KING_EXPOSED, flaw);
  flaw = tn_where(tn_any(tn_and(b.at[PAWNS], tn_or(on_rank(b, 0), on_rank(b, b.size - 1)))), PAWN_ON_EDGE, flaw);
  flaw = tn_where(tn_or(tn_ne(tn_sum(b.king), 1), tn_ne(tn_sum(other.king), 1)), KING_COUNT, flaw);
  flaw = tn_where(tn_ne(tn_sum(s->field[PIECES]), tn_sum(tn_not(b.empty))), OVERLAP, flaw);
  sim_chess_keep(s, b);
  return flaw;
}
