/* USI moves and SFEN positions. Text is always from Black's side of the board, and a position from the mover's. */
#include "games/ranks.h"
#include "games/shogi_family.h"

#include <ctype.h>
#include <string.h>

enum { BLACK, WHITE };

static int squares_of(const sim_shogi_set *set) { return set->files * set->ranks; }

/* Between Black's numbering of the squares and the mover's, either way. */
static int turned(const sim_shogi_set *set, const sim_fields *position, int square) {
  return *position->to_play == WHITE ? squares_of(set) - 1 - square : square;
}

/* The cell of a field's plane that holds a square of Black's diagram. */
static bool *cell(const sim_shogi_set *set, const sim_fields *position, int field, int plane, int square) {
  return (bool *)position->field[field] + plane * squares_of(set) + turned(set, position, square);
}

static int side_of(const sim_fields *position, int colour) { return colour != (*position->to_play == WHITE); }

static uint8_t *held(const sim_shogi_set *set, const sim_fields *position, int colour, int kind) {
  return (uint8_t *)position->field[SIM_SHOGI_HANDS] + side_of(position, colour) * sim_shogi_king(set) + kind;
}

static int colour_of(char letter) { return islower((unsigned char)letter) ? WHITE : BLACK; }
static char letter_in(int colour, char letter) { return (char)(colour == WHITE ? tolower(letter) : letter); }

/* The unpromoted kind with this letter, or -1. */
static int kind_of(const sim_shogi_set *set, char letter) {
  const char *found = letter ? strchr(set->letters, toupper((unsigned char)letter)) : NULL;
  return found ? (int)(found - set->letters) : -1;
}

int sim_shogi_kind_in(const sim_shogi_set *set, const sim_fields *position, int square) {
  if (!*cell(set, position, SIM_SHOGI_OWNERS, 0, square) && !*cell(set, position, SIM_SHOGI_OWNERS, 1, square))
    return -1;
  int kind = 0;
  for (int digit = 0; digit < set->digits; digit++)
    kind |= *cell(set, position, SIM_SHOGI_KINDS, digit, square) << digit;
  return kind;
}

/* ---- Moves ---- */

int sim_shogi_kind_on(const sim_shogi_set *set, const sim_fields *position, int square) {
  return sim_shogi_kind_in(
      set, position, turned(set, position, square % set->ranks * set->files + set->files - 1 - square / set->ranks));
}

static void append_square(const sim_shogi_set *set, const sim_fields *position, int square, char **name) {
  square = turned(set, position, square);
  *(*name)++ = (char)('1' + square / set->ranks);
  *(*name)++ = (char)('a' + square % set->ranks);
  **name = 0;
}

void sim_shogi_name_move(const sim_shogi_set *set, const sim_fields *position, int from, int to, bool promotes,
                         char name[SIM_NAME_BYTES]) {
  append_square(set, position, from, &name);
  append_square(set, position, to, &name);
  if (promotes) memcpy(name, "+", 2);
}

void sim_shogi_name_drop(const sim_shogi_set *set, const sim_fields *position, int kind, int to,
                         char name[SIM_NAME_BYTES]) {
  *name++ = set->letters[kind];
  *name++ = '*';
  append_square(set, position, to, &name);
}

/* ---- Reading positions ---- */

static tn_status parse_board(const sim_shogi_set *set, const sim_fields *position, sim_text text, tn_error *error) {
  sim_ranks board = {set->ranks, set->files};
  TN_TRY(sim_ranks_parse(&board, text, error));
  for (int square = 0; square < squares_of(set); square++) {
    const char *piece = board.piece[square / set->files][square % set->files];
    if (!*piece) continue;
    bool promoted = *piece == '+';
    int kind = kind_of(set, piece[promoted]);
    if (kind < 0) return tn_fail(error, TN_INVALID, "'%s' is not a piece; the letters are %s", piece, set->letters);
    if (promoted) kind += sim_shogi_promotion(set);
    if (kind >= set->kinds)
      return tn_fail(error, TN_INVALID, "'%s' is not a piece: %s cannot promote", piece, piece + 1);
    *cell(set, position, SIM_SHOGI_OWNERS, side_of(position, colour_of(piece[promoted])), square) = true;
    for (int digit = 0; digit < set->digits; digit++)
      *cell(set, position, SIM_SHOGI_KINDS, digit, square) = kind >> digit & 1;
  }
  return TN_OK;
}

static tn_status parse_hands(const sim_shogi_set *set, const sim_fields *position, sim_text text, tn_error *error) {
  if (sim_text_is(text, "-")) return TN_OK;
  for (const char *at = text.start, *end = at + text.length; at < end; at++) {
    int count = isdigit((unsigned char)*at) ? 0 : 1;
    for (; at < end && isdigit((unsigned char)*at); at++)
      if (count <= UINT8_MAX) count = 10 * count + *at - '0';
    int kind = at < end ? kind_of(set, *at) : -1;
    if (!count || kind < 0 || kind == sim_shogi_king(set))
      return tn_fail(error, TN_INVALID,
                     "the pieces in hand, '%.*s', must be '-' or letters of %s with counts, as in R2p", SIM_SHOWN(text),
                     set->in_hand);
    uint8_t *total = held(set, position, colour_of(*at), kind);
    if (*total + count > set->supply[kind])
      return tn_fail(error, TN_INVALID, "the pieces in hand, '%.*s', have more of %c than the game's %d",
                     SIM_SHOWN(text), *at, set->supply[kind]);
    *total += count;
  }
  return TN_OK;
}

static sim_text next_word(sim_text *rest) {
  sim_text word = {"", 0};
  while (!word.length && rest->length) word = sim_text_next(rest, " \t\r\n");
  return word;
}

tn_status sim_shogi_parse(const sim_shogi_set *set, const sim_fields *position, const char *text, tn_error *error) {
  sim_text rest = sim_text_of(text), board = next_word(&rest);
  if (sim_text_is(board, "sfen")) board = next_word(&rest);
  sim_text side = next_word(&rest), hands = next_word(&rest), number = next_word(&rest);
  if (!hands.length || rest.length)
    return tn_fail(error, TN_INVALID,
                   "an SFEN is a board, the side to move, the pieces in hand and an optional move number, as in '%s'",
                   set->standard);
  if (!sim_text_is(side, "b") && !sim_text_is(side, "w"))
    return tn_fail(error, TN_INVALID, "the side to move must be b or w, not '%.*s'", SIM_SHOWN(side));
  if ((int)strspn(number.start, "0123456789") < number.length)
    return tn_fail(error, TN_INVALID, "the move number must be a whole number, not '%.*s'", SIM_SHOWN(number));
  *position->to_play = sim_text_is(side, "w") ? WHITE : BLACK;
  TN_TRY(parse_board(set, position, board, error));
  return parse_hands(set, position, hands, error);
}

/* ---- Writing positions ---- */

static sim_ranks ranks_of(const sim_shogi_set *set, const sim_fields *position) {
  sim_ranks board = {set->ranks, set->files};
  for (int square = 0; square < squares_of(set); square++) {
    int kind = sim_shogi_kind_in(set, position, square);
    if (kind < 0) continue;
    char *piece = board.piece[square / set->files][square % set->files];
    bool white = *cell(set, position, SIM_SHOGI_OWNERS, side_of(position, WHITE), square);
    if (kind >= sim_shogi_promotion(set)) *piece++ = '+';
    *piece = letter_in(white ? WHITE : BLACK, set->letters[kind & (sim_shogi_promotion(set) - 1)]);
  }
  return board;
}

/* Returns whether it holds anything. */
static bool print_hand(const sim_shogi_set *set, const sim_fields *position, int colour, FILE *file) {
  bool any = false;
  for (const char *letter = set->in_hand; *letter; letter++) {
    int count = *held(set, position, colour, kind_of(set, *letter));
    if (count > 1) fprintf(file, "%d", count);
    if (count) fputc(letter_in(colour, *letter), file);
    any |= count > 0;
  }
  return any;
}

void sim_shogi_print(const sim_shogi_set *set, const sim_fields *position, FILE *file) {
  sim_ranks board = ranks_of(set, position);
  sim_ranks_print(&board, file);
  fputs(*position->to_play == WHITE ? " w " : " b ", file);
  bool black = print_hand(set, position, BLACK, file), white = print_hand(set, position, WHITE, file);
  fputs(black || white ? " 1" : "- 1", file);
}

void sim_shogi_draw(const sim_shogi_set *set, const sim_fields *position, FILE *file) {
  sim_ranks board = ranks_of(set, position);
  sim_ranks_draw(&board, &"987654321"[SIM_MOST_RANKS - set->files], "abcdefghi", file);
  for (int colour = BLACK; colour <= WHITE; colour++) {
    fputs(colour == WHITE ? "White holds " : "Black holds ", file);
    fputs(print_hand(set, position, colour, file) ? "\n" : "nothing\n", file);
  }
}
