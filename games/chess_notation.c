/* Chess as text: moves in UCI's form, with SAN read too, and positions as FEN. */
#include "games/chess_board.h"
#include "games/pictures/pictures.h"
#include "games/ranks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char letters[] = "pnbrqk", rights[] = "KQkq";

static int size_of(const sim_fields *position) { return position->setup->fields[PIECES].shape.extent[2]; }

static bool *piece_at(const sim_fields *position, int colour, int kind, int row, int file) {
  int size = size_of(position);
  return (bool *)position->field[PIECES] + ((colour * KINDS + kind) * size + row) * size + file;
}

/* -1 if it is no piece's letter. */
static int kind_of(char letter) {
  const char *found = letter ? strchr(letters, tolower((unsigned char)letter)) : NULL;
  return found ? (int)(found - letters) : -1;
}

/* ---- Moves ---- */

typedef struct move {
  char from[3], to[3];
  int kind, promotion; /* each -1 for none */
} move;

/* Calls a function that divides by the size of the board, which is much quicker as a constant. */
#define SIZED(function, position, ...)                                         \
  (size_of(position) == FULL_SIZE ? function(FULL_SIZE, position, __VA_ARGS__) \
                                  : function(GARDNER_SIZE, position, __VA_ARGS__))

[[gnu::always_inline]] static inline move move_on(int size, const sim_fields *position, int action) {
  int planes = sim_chess_planes(size), black = *position->to_play != 0;
  int file = action / planes / size, rank = action / planes % size, row = black ? rank : size - 1 - rank;
  tn_offset step = sim_chess_step(size, action % planes);
  move m = {{(char)('a' + file), (char)('0' + size - row)},
            {(char)('a' + file + step.rows), (char)('0' + size - row + (black ? -step.columns : step.columns))},
            -1,
            -1};
  for (int kind = 0; kind < KINDS; kind++) m.kind = *piece_at(position, black, kind, row, file) ? kind : m.kind;
  if (m.kind == PAWN && rank == size - 2) m.promotion = sim_chess_promotion(action % planes);
  return m;
}

static move move_of(const sim_fields *position, int action) { return SIZED(move_on, position, action); }

static void name(const sim_fields *position, int action, char text[SIM_NAME_BYTES]) {
  move m = move_of(position, action);
  int size = size_of(position);
  if (m.to[0] >= 'a' && m.to[0] < 'a' + size && m.to[1] >= '1' && m.to[1] < '1' + size)
    memcpy(text, (char[6]){m.from[0], m.from[1], m.to[0], m.to[1], (char)(m.promotion < 0 ? 0 : letters[m.promotion])},
           6);
}

/* B is a bishop and b a file, unless only the other reading could be a move. `text` is in lower case, and ends with the
 * square that is reached. */
static bool starts_with_piece(char first, const char *text, size_t length, bool promotes) {
  if (length < 3 || kind_of(first) < 0) return false;
  if (kind_of(first) != BISHOP) return true;
  bool could_be_pawn = length == 3 ? text[1] == 'a' || text[1] == 'c' : length == 4 && isdigit((unsigned char)text[1]);
  return !promotes && (first == 'B' || !could_be_pawn);
}

/* SAN, with as much of the origin as is given. Marks of capture, check and comment are not held against the move. */
static bool means(const sim_fields *position, int action, const char *typed) {
  move m = move_of(position, action);
  char text[SIM_NAME_BYTES] = "";
  size_t length = 0;
  for (const char *letter = typed; *letter; letter++)
    if (!strchr("xX-:=+#!?", *letter)) text[length++] = (char)(*letter == '0' ? 'o' : tolower((unsigned char)*letter));
  if (!strcmp(text, "oo") || !strcmp(text, "ooo"))
    return m.kind == KING && m.to[0] - m.from[0] == (length == 2 ? 2 : -2);
  bool promotes = length > 2 && kind_of(text[length - 1]) >= 0;
  if (promotes && kind_of(text[--length]) != m.promotion) return false;
  if (length < 2 || strncmp(text + length - 2, m.to, 2) != 0) return false;
  bool named = starts_with_piece(*typed, text, length, promotes);
  const char *origin = text + named;
  length -= 2 + (size_t)named;
  if (named ? kind_of(*text) != m.kind : length < 2 && m.kind != PAWN) return false;
  if (!length) return named || *m.from == *m.to;
  return length == 1 ? *origin == m.from[0] || *origin == m.from[1] : length == 2 && !strncmp(origin, m.from, 2);
}

/* Every way to write a move but castling ends with the square that is reached. */
[[gnu::always_inline]] static inline int shortlist_on(int size, const sim_fields *position, const char *typed,
                                                      const int32_t *legal, int count, int32_t *likely) {
  int planes = sim_chess_planes(size), end = (int)strlen(typed), kept = 0;
  while (end > 1 && !(typed[end - 1] >= '1' && typed[end - 1] <= '8')) end--;
  int file = end > 1 ? tolower((unsigned char)typed[end - 2]) - 'a' : -1, rank = end > 1 ? typed[end - 1] - '1' : 0;
  if (*position->to_play) rank = size - 1 - rank;
  if (file < 0 || file >= size) return memcpy(likely, legal, (size_t)count * sizeof *legal), count;
  int8_t distances[MOST_PLANES];
#pragma GCC unroll 73
  for (int plane = 0; plane < planes; plane++) distances[plane] = (int8_t)sim_chess_distance(size, plane);
  for (int i = 0; i < count; i++) {
    likely[kept] = legal[i];
    kept += (int)((unsigned)legal[i] / (unsigned)planes) + distances[(unsigned)legal[i] % (unsigned)planes] ==
            file * size + rank;
  }
  return kept;
}

static int shortlist(const sim_fields *position, const char *typed, const int32_t *legal, int count, int32_t *likely) {
  return SIZED(shortlist_on, position, typed, legal, count, likely);
}

/* ---- Positions ---- */

static tn_status parse_pieces(const sim_fields *position, sim_text text, tn_error *error) {
  sim_ranks ranks = {size_of(position), size_of(position)};
  TN_TRY(sim_ranks_parse(&ranks, text, error));
  for (int row = 0; row < ranks.rows; row++)
    for (int file = 0; file < ranks.columns; file++) {
      const char *piece = ranks.piece[row][file];
      if (*piece && kind_of(*piece) < 0)
        return tn_fail(error, TN_INVALID,
                       "'%s' is not a chess piece; they are P, N, B, R, Q and K, in lower case for Black", piece);
      if (*piece) *piece_at(position, islower((unsigned char)*piece) != 0, kind_of(*piece), row, file) = true;
    }
  return TN_OK;
}

static tn_status parse_castling(bool *castling, sim_text text, tn_error *error) {
  for (int i = 0; i < text.length && !sim_text_is(text, "-"); i++) {
    const char *right = strchr(rights, text.start[i]);
    if (!right || !castling)
      return tn_fail(error, TN_INVALID, "the rights to castle cannot be '%.*s'; give %s'-'", SIM_SHOWN(text),
                     castling ? "some of KQkq, or " : "");
    castling[right - rights] = true;
  }
  return TN_OK;
}

static tn_status parse_en_passant(uint8_t *file, char rank, sim_text text, tn_error *error) {
  if (!text.length || sim_text_is(text, "-")) return TN_OK;
  int letter = tolower((unsigned char)*text.start);
  if (!file)
    return tn_fail(error, TN_INVALID, "this game has no en passant, so give '-' and not '%.*s'", SIM_SHOWN(text));
  if (text.length != 2 || letter < 'a' || letter > 'h' || text.start[1] != rank)
    return tn_fail(error, TN_INVALID, "the en passant square cannot be '%.*s'; give one on rank %c, or '-'",
                   SIM_SHOWN(text), rank);
  *file = (uint8_t)(letter - 'a' + 1);
  return TN_OK;
}

static tn_status parse_counter(uint16_t *counter, uint16_t standard, const char *what, sim_text text, tn_error *error) {
  double number = standard;
  if (text.length && !(sim_text_number(text, &number) && number >= 0 && number <= UINT16_MAX && number == (int)number))
    return tn_fail(error, TN_INVALID, "the %s cannot be '%.*s'; it is a whole number up to %d", what, SIM_SHOWN(text),
                   UINT16_MAX);
  *counter = (uint16_t)number;
  return TN_OK;
}

/* The parts after the side to move may be left out. */
static tn_status parse(const sim_fields *position, const char *text, tn_error *error) {
  sim_text rest = sim_text_of(text), parts[6];
  for (int i = 0; i < 6; i++) parts[i] = sim_text_next(&rest, " \t\r\n");
  TN_TRY(parse_pieces(position, parts[0], error));
  *position->to_play = sim_text_is(parts[1], "b");
  if (!*position->to_play && !sim_text_is(parts[1], "w"))
    return tn_fail(error, TN_INVALID, "a FEN's board is followed by the side to move, w or b, not '%.*s'",
                   SIM_SHOWN(parts[1]));
  TN_TRY(parse_castling(position->field[CASTLING], parts[2], error));
  TN_TRY(parse_en_passant(position->field[EN_PASSANT], *position->to_play ? '3' : '6', parts[3], error));
  TN_TRY(parse_counter(position->field[QUIET_PLIES], 0, "halfmove clock", parts[4], error));
  TN_TRY(parse_counter(position->field[MOVE_NUMBER], 1, "move number", parts[5], error));
  return rest.length ? tn_fail(error, TN_INVALID, "a FEN has six parts, but '%.*s' follows them", SIM_SHOWN(rest))
                     : TN_OK;
}

static sim_ranks ranks_of(const sim_fields *position) {
  sim_ranks ranks = {size_of(position), size_of(position)};
  for (int square = 0; square < ranks.rows * ranks.columns; square++)
    for (int piece = 0, row = square / ranks.columns, file = square % ranks.columns; piece < 2 * KINDS; piece++)
      if (*piece_at(position, piece / KINDS, piece % KINDS, row, file)) *ranks.piece[row][file] = "PNBRQKpnbrqk"[piece];
  return ranks;
}

static void print(const sim_fields *position, FILE *file) {
  sim_ranks ranks = ranks_of(position);
  const bool *castling = position->field[CASTLING];
  const uint8_t *passed = position->field[EN_PASSANT];
  char allowed[5] = "-", square[3] = "-";
  for (int i = 0, count = 0; castling && i < 4; i++)
    if (castling[i]) allowed[count++] = rights[i];
  if (passed && *passed) snprintf(square, sizeof square, "%c%c", 'a' + *passed - 1, *position->to_play ? '3' : '6');
  sim_ranks_print(&ranks, file);
  fprintf(file, " %c %s %s %d %d", *position->to_play ? 'b' : 'w', allowed, square,
          *(const uint16_t *)position->field[QUIET_PLIES], *(const uint16_t *)position->field[MOVE_NUMBER]);
}

static void draw(const sim_fields *position, FILE *file) {
  sim_ranks ranks = ranks_of(position);
  sim_ranks_draw(&ranks, "abcdefgh", &"87654321"[8 - ranks.rows], file);
}

const sim_notation sim_chess_notation = {name, means, parse, print, draw, shortlist, sim_chess_picture};
