/* Splits a typed list. A word too long to hold is cut, and no name is that long, so it is still refused. */
#include "tools/cli/words.h"

#include <string.h>

bool cli_next_word(const char **list, cli_text *word) {
  static const char separators[] = ", \t\n\v\f\r", byte_order_mark[] = "\xef\xbb\xbf";
  if (!strncmp(*list, byte_order_mark, strlen(byte_order_mark))) *list += strlen(byte_order_mark);
  *list += strspn(*list, separators);
  size_t length = strcspn(*list, separators);
  *word = cli_format("%.*s", (int)length, *list);
  *list += length;
  return length > 0;
}
