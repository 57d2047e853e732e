/* Writes chess moves in Standard Algebraic Notation. */
#include "games/chess.h"
#include "games/formats/formats.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct board {
  const bool *pieces;
  int size, mover;
} board;

static board board_of(const sim_game *game, const void *position) {
  sim_fields fields = sim_fields_of(&game->facts, position);
  return (board){fields.field[PIECES], fields.setup->fields[PIECES].shape.extent[2], *fields.to_play};
}

static bool is_inside(board b, int file, int rank) { return file >= 0 && file < b.size && rank >= 0 && rank < b.size; }

/* colour * KINDS + kind, or -1. */
static int piece_on(board b, int file, int rank) {
  for (int piece = 0; is_inside(b, file, rank) && piece < 2 * KINDS; piece++)
    if (b.pieces[(piece * b.size + b.size - 1 - rank) * b.size + file]) return piece;
  return -1;
}

static int piece_named(board b, const char *square) { return piece_on(b, square[0] - 'a', square[1] - '1'); }

sim_name sim_san(const sim_game *game, const void *position, const int32_t *legal, int count, int action) {
  board b = board_of(game, position);
  sim_name own = sim_action_name(game, position, action), san;
  const char *from = own.text, *to = own.text + 2;
  int piece = piece_named(b, from), kind = piece % KINDS;
  if (piece < 0) return own;
  if (kind == KING && abs(*to - *from) == 2) return *to > *from ? (sim_name){"O-O"} : (sim_name){"O-O-O"};
  sim_fields fields = sim_fields_of(&game->facts, position);
  int32_t rivals[SIM_MAX_ACTIONS];
  bool rivalled = false, on_file = false, on_rank = false;
  for (int i = 0, found = game->notation.shortlist(&fields, own.text, legal, count, rivals); i < found; i++) {
    sim_name other = sim_action_name(game, position, rivals[i]);
    if (piece_named(b, other.text) != piece || !memcmp(other.text, from, 2)) continue;
    rivalled = true;
    on_file |= other.text[0] == from[0];
    on_rank |= other.text[1] == from[1];
  }
  bool captures = kind == PAWN ? *to != *from : piece_named(b, to) >= 0;
  snprintf(san.text, sizeof san.text, "%.*s%.*s%.*s%s%.2s%s%c", kind != PAWN, &"PNBRQK"[kind],
           kind == PAWN ? captures : rivalled && (!on_file || on_rank), from, kind != PAWN && on_file, from + 1,
           captures ? "x" : "", to, to[2] ? "=" : "", toupper((unsigned char)to[2]));
  return san;
}

static bool attacks(board b, int kind, int file, int rank, int across, int up) {
  int far = SIM_MOST(abs(across), abs(up));
  if (kind == PAWN) return abs(across) == 1 && up == (b.mover ? 1 : -1);
  if (kind == KNIGHT) return abs(across * up) == 2;
  if (kind == KING || !((kind != BISHOP && across * up == 0) || (kind != ROOK && abs(across) == abs(up)))) return false;
  for (int step = 1; step < far; step++)
    if (piece_on(b, file + across / far * step, rank + up / far * step) >= 0) return false;
  return true;
}

bool sim_san_shows_check(const sim_game *game, const void *position) {
  board b = board_of(game, position);
  int cells = b.size * b.size;
  const bool *kings = b.pieces + (b.mover * KINDS + KING) * cells, *king = memchr(kings, true, (size_t)cells);
  const bool *theirs = b.pieces + !b.mover * KINDS * cells;
  for (int i = 0; king && i < KINDS * cells; i++) {
    int file = i % b.size, row = i % cells / b.size, target = (int)(king - kings);
    if (theirs[i] && attacks(b, i / cells, file, b.size - 1 - row, target % b.size - file, row - target / b.size))
      return true;
  }
  return false;
}

int sim_chess_move_number(const sim_game *game, const void *position) {
  return *(const uint16_t *)sim_fields_of(&game->facts, position).field[MOVE_NUMBER];
}
