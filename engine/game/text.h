/* Reading what people type. */
#ifndef ENGINE_GAME_TEXT_H
#define ENGINE_GAME_TEXT_H

#include <string.h>
#include <strings.h>

/* Part of a string. */
typedef struct sim_text {
  const char *start;
  int length;
} sim_text;

/* For printf's "%.*s", cut to a length that leaves room for the rest of a message. */
#define SIM_SHOWN(text) ((text).length < 80 ? (text).length : 80), (text).start

/* Without surrounding space or a byte-order mark, as are the parts below. */
sim_text sim_text_of(const char *string);
/* Takes what comes before the first of the `separators` off the front of `rest`, with that separator. */
sim_text sim_text_next(sim_text *rest, const char *separators);
/* Ignores letter case. */
static inline bool sim_text_is(sim_text text, const char *word) {
  return strlen(word) == (size_t)text.length && !strncasecmp(text.start, word, (size_t)text.length);
}
bool sim_text_number(sim_text text, double *number);
/* "; did you mean 'x'?" or "", for the end of a message. */
typedef struct sim_hint {
  char text[64];
} sim_hint;
sim_hint sim_text_hint(sim_text typed, const char *const *names, int count);

#endif
