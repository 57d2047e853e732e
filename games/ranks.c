/* Reads and writes the board of a FEN or an SFEN. */
#include "games/ranks.h"

#include <ctype.h>
#include <string.h>

static tn_status parse_rank(sim_ranks *board, int row, sim_text text, tn_error *error) {
  int64_t column = 0;
  for (int i = 0; i < text.length; i++) {
    int length = 1 + (text.start[i] == '+' && i + 1 < text.length), last = (unsigned char)text.start[i + length - 1];
    if (length == 1 && last >= '1' && last <= '9') {
      column += last - '0';
      continue;
    }
    if (!isalpha(last))
      return tn_fail(error, TN_INVALID, "row %d of the position, '%.*s', may hold only pieces and the digits 1 to 9",
                     row + 1, SIM_SHOWN(text));
    if (column < board->columns) memcpy(board->piece[row][column], text.start + i, (size_t)length);
    column++;
    i += length - 1;
  }
  if (column == board->columns) return TN_OK;
  return tn_fail(error, TN_INVALID, "row %d of the position, '%.*s', has %lld squares, but this board has %d columns",
                 row + 1, SIM_SHOWN(text), (long long)column, board->columns);
}

tn_status sim_ranks_parse(sim_ranks *board, sim_text text, tn_error *error) {
  int count = 1;
  for (int i = 0; i < text.length; i++) count += text.start[i] == '/';
  if (count != board->rows)
    return tn_fail(error, TN_INVALID, "the position has %d rows, joined by '/', but this board has %d", count,
                   board->rows);
  for (int row = 0; row < board->rows; row++) TN_TRY(parse_rank(board, row, sim_text_next(&text, "/"), error));
  return TN_OK;
}

void sim_ranks_print(const sim_ranks *board, FILE *file) {
  for (int row = 0; row < board->rows; row++) {
    if (row) fputc('/', file);
    for (int column = 0, empty = 0; column < board->columns; column++) {
      const char *piece = board->piece[row][column];
      empty = *piece ? 0 : empty + 1;
      if (empty && (column + 1 == board->columns || *board->piece[row][column + 1])) fprintf(file, "%d", empty);
      fputs(piece, file);
    }
  }
}

void sim_ranks_draw(const sim_ranks *board, const char *column_labels, const char *row_labels, FILE *file) {
  fputc(' ', file);
  for (int column = 0; column < board->columns; column++) fprintf(file, "%3c", column_labels[column]);
  for (int row = 0; row < board->rows; row++) {
    fprintf(file, "\n%c", row_labels[row]);
    for (int column = 0; column < board->columns; column++)
      fprintf(file, "%3s", *board->piece[row][column] ? board->piece[row][column] : ".");
  }
  fputc('\n', file);
}
