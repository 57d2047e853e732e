/* What the readers and writers of text share. */
#ifndef GAMES_FORMATS_FORMATS_H
#define GAMES_FORMATS_FORMATS_H

#include "engine/game/text.h"
#include "engine/records/script.h"

#include <simul/formats.h>
#include <string.h>

/* A place in a file, whose bytes no zero follows. */
typedef struct sim_reading {
  const char *file, *at, *end;
  int64_t line;
} sim_reading;

static inline bool sim_is_blank(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r') || letter == '\x1a';
}
static inline bool sim_is_line_end(char letter) { return letter == '\n' || letter == '\r'; }
static inline bool sim_is_digit(char letter) { return letter >= '0' && letter <= '9'; }
static inline bool sim_reading_has(const sim_reading *r, const char *text) {
  return (size_t)(r->end - r->at) >= strlen(text) && !memcmp(r->at, text, strlen(text));
}

/* Moves on by a byte, and counts lines, however they end. */
static inline char sim_read_byte(sim_reading *r) {
  char letter = *r->at++;
  r->line += letter == '\n' || (letter == '\r' && (r->at == r->end || *r->at != '\n'));
  return letter;
}

/* Passes space and byte-order marks, which files that were joined have within. Returns whether anything is left. */
static inline bool sim_skip_blanks(sim_reading *r) {
  while (r->at < r->end && (sim_is_blank(*r->at) || (*r->at == '\xef' && sim_reading_has(r, "\xef\xbb\xbf"))))
    if (sim_read_byte(r) == '\xef') r->at += 2;
  return r->at < r->end;
}

/* The text between two places, without surrounding space. */
static inline sim_text sim_text_between(const char *start, const char *end) {
  while (start < end && sim_is_blank(*start)) start++;
  while (start < end && sim_is_blank(end[-1])) end--;
  return (sim_text){start, (int)SIM_LEAST(end - start, INT32_MAX)};
}

/* One game, ready to print. */
typedef struct sim_telling {
  const sim_records *records;
  int64_t game;
  const void *start;     /* its first position */
  const sim_name *moves; /* as `name` gave them */
  const float *rewards, *score;
  bool placed, decided;
} sim_telling;

typedef struct sim_format {
  const char *name, *games;
  bool (*suits)(const sim_game *game);
  /* Adds the next game to the scripts, or returns false at the end of the file. */
  bool (*read)(sim_reading *reading, sim_scripts *scripts);
  sim_name (*name_move)(const sim_game *game, const void *position, const int32_t *legal, int count, int action);
  /* May be NULL: adds to a move's name what the position after it shows. `reason` is 0 before the end. */
  void (*mark_move)(const sim_game *game, const void *position, int reason, sim_name *name);
  void (*print)(const sim_telling *telling, FILE *file);
} sim_format;

extern const sim_format sim_pgn, sim_sgf, sim_move_list;

static inline bool sim_is_shipped(const sim_game *game, const char *name) {
  return game->facts.shipped && !strcmp(game->facts.info.name, name);
}

/* ---- import.c ---- */

/* By the file's name, or else by how it starts. */
const sim_format *sim_format_of(sim_reading reading);
/* As sim_records_import(), of one file that is in memory. */
tn_status sim_import_text(sim_records *records, sim_reading reading, const sim_import_options *options,
                          tn_error *error);

/* ---- san.c ---- */

sim_name sim_san(const sim_game *game, const void *position, const int32_t *legal, int count, int action);
bool sim_san_shows_check(const sim_game *game, const void *position);
int sim_chess_move_number(const sim_game *game, const void *position);

/* ---- pgn.c, sgf.c: the spec of the game that a file seems to hold ---- */

sim_name sim_pgn_game(sim_reading reading);
sim_name sim_sgf_game(sim_reading reading);

#endif
