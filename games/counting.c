/* Counts in text. These are stricter than strtol(), which takes signs and would read past the end of a part. */
#include "games/counting.h"

#include <ctype.h>

int sim_read_count(sim_text text, int most) {
  long long count = 0;
  for (int i = 0; i < text.length && count <= most; i++) {
    if (!isdigit((unsigned char)text.start[i])) return -1;
    count = 10 * count + (text.start[i] - '0');
  }
  return text.length && count <= most ? (int)count : -1;
}

int sim_count_parts(sim_text text, char separator) {
  int parts = 1;
  for (int i = 0; i < text.length; i++) parts += text.start[i] == separator;
  return parts;
}
