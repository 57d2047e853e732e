/* Splitting, comparing and correcting typed text. */
#include "engine/game/text.h"

#include <ctype.h>
#include <limits.h>
#include <simul/game.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_WORD = 64 };

static sim_text trim(sim_text text) {
  while (text.length && isspace((unsigned char)*text.start)) text = (sim_text){text.start + 1, text.length - 1};
  while (text.length && isspace((unsigned char)text.start[text.length - 1])) text.length--;
  return text;
}

sim_text sim_text_of(const char *string) {
  if (!string) string = "";
  if (!strncmp(string, "\xef\xbb\xbf", 3)) string += 3;
  return trim((sim_text){string, (int)strnlen(string, INT_MAX)});
}

sim_text sim_text_next(sim_text *rest, const char *separators) {
  sim_text first = {rest->start, 0};
  while (first.length < rest->length && !strchr(separators, first.start[first.length])) first.length++;
  int used = first.length + (first.length < rest->length);
  *rest = trim((sim_text){rest->start + used, rest->length - used});
  return trim(first);
}

bool sim_text_number(sim_text text, double *number) {
  char *end;
  *number = strtod(text.start, &end);
  return text.length && end == text.start + text.length;
}

static int edit_distance(const char *a, const char *b) {
  int row[LONGEST_WORD + 1], length = (int)strnlen(b, LONGEST_WORD);
  for (int j = 0; j <= length; j++) row[j] = j;
  for (int i = 0; i < LONGEST_WORD && a[i]; i++) {
    int diagonal = row[0]++;
    for (int j = 1; j <= length; j++) {
      int replaced = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
      int added = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
      diagonal = row[j];
      row[j] = replaced < added ? replaced : added;
    }
  }
  return row[length];
}

const char *sim_nearest_name(const char *typed, const char *const *names, int count) {
  const char *nearest = NULL;
  int least = INT_MAX;
  for (int i = 0; i < count; i++) {
    int distance = edit_distance(typed, names[i]);
    if (distance >= least || 2 * distance > (int)strlen(names[i]) + 1) continue;
    least = distance;
    nearest = names[i];
  }
  return nearest;
}

sim_hint sim_text_hint(sim_text typed, const char *const *names, int count) {
  char word[LONGEST_WORD];
  sim_hint hint = {""};
  snprintf(word, sizeof word, "%.*s", typed.length, typed.start);
  const char *nearest = sim_nearest_name(word, names, count);
  if (nearest) snprintf(hint.text, sizeof hint.text, "; did you mean '%s'?", nearest);
  return hint;
}
