/* Portable Game Notation, for chess and Othello. Only each game's main line is read. */
#include "games/formats/formats.h"

#include <ctype.h>
#include <stdlib.h>

enum { LINE_WIDTH = 79 };

static bool is_othello(const sim_game *game) { return sim_is_shipped(game, "othello"); }
static bool suits(const sim_game *game) {
  return is_othello(game) || sim_is_shipped(game, "chess") || sim_is_shipped(game, "gardner_chess");
}

/* ---- Reading ---- */

typedef struct parser {
  sim_reading *r;
  sim_scripts *scripts;
  sim_script *script; /* NULL until the game has begun */
  int64_t depth;      /* of variations */
  bool has_event, has_moves;
} parser;

static bool begin(parser *p) {
  if (!p->script) p->script = sim_script_begin(p->scripts, p->r->file, p->r->line);
  return p->script;
}

static void skip_line(sim_reading *r) {
  while (r->at < r->end && !sim_is_line_end(*r->at)) r->at++;
}

/* A comment that is never closed would swallow the games after it. */
static void skip_comment(parser *p) {
  sim_reading *r = p->r;
  int64_t line = r->line;
  for (char letter; r->at < r->end;) {
    if ((letter = sim_read_byte(r)) == '}') return;
    if (sim_is_line_end(letter) && sim_reading_has(r, "[Event \"")) break;
  }
  if (begin(p)) sim_script_refuse(p->script, line, "a comment that opens here is never closed");
  p->has_moves = true;
}

/* 1-0, 0-1 and 1/2-1/2, or in Othello the discs, as in 34-30. */
static bool read_margin(const sim_game *game, sim_text text, double *margin) {
  char copy[16] = "", *rest;
  if (text.length < 3 || text.length >= (int)sizeof copy) return false;
  *margin = 0;
  if (sim_text_is(text, "1/2-1/2") || sim_text_is(text, "1/2") || sim_text_is(text, "\xc2\xbd-\xc2\xbd")) return true;
  if (!sim_is_digit(*text.start) || !sim_is_digit(text.start[text.length - 1])) return false;
  long first = strtol(memcpy(copy, text.start, (size_t)text.length), &rest, 10);
  long second = *rest == '-' && sim_is_digit(rest[1]) ? strtol(rest + 1, &rest, 10) : -1;
  *margin = (double)(first - second);
  return !*rest && second >= 0 && (is_othello(game) || first + second == 1);
}

static void note_result(parser *p, double margin) {
  sim_script before = *p->script;
  sim_script_decide(p->script, margin);
  if (before.result && before.rewards[0] != p->script->rewards[0])
    sim_script_refuse(p->script, p->r->line, "the result after the moves is not the one in the tag Result");
}

static bool is_own_variant(const sim_game *game, sim_text name) {
  static const char *const usual[] = {"", "standard", "normal", "chess", "from position", "othello", "reversi"};
  for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
    if (sim_text_is(name, usual[i])) return true;
  return sim_is_shipped(game, "gardner_chess") && sim_text_is(name, "gardner");
}

static void apply_tag(parser *p, sim_text name, sim_text value) {
  double margin;
  if (sim_text_is(name, "FEN") && value.length)
    sim_script_place(p->scripts, value.start, (size_t)value.length, p->r->line);
  if (sim_text_is(name, "Result") && read_margin(p->scripts->game, value, &margin)) note_result(p, margin);
  if (!sim_text_is(name, "Variant") || is_own_variant(p->scripts->game, value)) return;
  *p->script->why = 0;
  sim_script_refuse(p->script, p->r->line, "it is a game of the variant '%.*s'", SIM_SHOWN(value));
}

/* Moves from a value's opening quote to past the tag's bracket, or else to the end of the line. A value ends at the
 * first quote that a bracket follows, since real files leave other quotes unescaped. Returns that quote, or NULL. */
static const char *skip_value(sim_reading *r) {
  for (r->at++; r->at < r->end && !sim_is_line_end(*r->at);) {
    const char *quote = r->at++;
    sim_reading rest = *r;
    if (*quote == '"' && sim_skip_blanks(&rest) && *rest.at == ']') {
      bool ends_line = rest.at + 1 == rest.end || sim_is_line_end(rest.at[1]);
      if (quote[-1] == '\\' && !ends_line) continue;
      *r = rest, r->at++;
      return quote;
    }
  }
  return NULL;
}

/* Returns false if the tag belongs to the next game. */
static bool read_tag(parser *p) {
  sim_reading tag = *p->r;
  tag.at++;
  sim_skip_blanks(&tag);
  const char *start = tag.at;
  while (tag.at < tag.end && *tag.at != '"' && !sim_is_line_end(*tag.at)) tag.at++;
  sim_text name = sim_text_between(start, tag.at);
  if (p->has_moves || (p->has_event && sim_text_is(name, "Event")) || !begin(p)) return false;
  p->has_event |= sim_text_is(name, "Event");
  const char *open = sim_skip_blanks(&tag) && *tag.at == '"' ? tag.at : NULL, *close = open ? skip_value(&tag) : NULL;
  if (close) apply_tag(p, name, sim_text_between(open + 1, close));
  else sim_script_refuse(p->script, p->r->line, "a tag is written [Name \"value\"], with its value on one line");
  *p->r = tag;
  return true;
}

/* Returns false if the word ends the game. */
static bool read_word(parser *p) {
  sim_reading *r = p->r;
  const char *start = r->at++;
  while (r->at < r->end && !sim_is_blank(*r->at) && !strchr("{}()[;$*", *r->at)) r->at++;
  sim_text word = sim_text_between(start, r->at);
  double margin;
  p->has_moves = true;
  if (p->depth || *start == '$') return true;
  if (*start == '*') return false;
  if (read_margin(p->scripts->game, word, &margin)) return note_result(p, margin), false;
  const char *move = start;
  while (move < r->at && sim_is_digit(*move)) move++;
  bool null = sim_text_is(word, "0000");
  if (move < r->at && *move != '.') move = start;
  while (move < r->at && *move == '.') move++;
  word = sim_text_between(move, r->at);
  if (word.length >= 4 && !strncasecmp(r->at - 4, "e.p.", 4)) word.length -= 4;
  null |= sim_text_is(word, "--") || sim_text_is(word, "Z0") || sim_text_is(word, "@@@@");
  bool written = false;
  for (int i = 0; i < word.length; i++)
    written |= (unsigned char)word.start[i] < 0x80 && isalnum((unsigned char)word.start[i]);
  if ((null || sim_text_is(word, "PA") || sim_text_is(word, "PS")) && is_othello(p->scripts->game))
    word = sim_text_of("pass");
  else if (null) sim_script_refuse(p->script, r->line, "it has a null move, which the rules do not");
  else if (!written) return true;
  sim_script_cue(p->scripts, word.start, (size_t)word.length, r->line);
  return true;
}

static bool read_game(sim_reading *r, sim_scripts *scripts) {
  parser p = {r, scripts};
  int64_t last_line = 0;
  for (bool going = true; going && !scripts->failure.status && sim_skip_blanks(r); last_line = r->line) {
    char letter = *r->at;
    if (letter == ';' || (letter == '%' && r->line != last_line)) skip_line(r);
    else if (letter == '{') skip_comment(&p);
    else if (letter == '[') going = read_tag(&p);
    else if (!begin(&p)) break;
    else if (letter == '(') p.depth++, p.has_moves = true, r->at++;
    else if (letter == ')' && p.depth) p.depth--, r->at++;
    else if (letter != ')' && letter != '}') going = read_word(&p);
    else sim_script_refuse(p.script, r->line, "this '%c' closes nothing", *r->at++);
  }
  if (p.depth) sim_script_refuse(p.script, p.script->line, "a variation in this game is never closed");
  return p.script;
}

/* Whether a piece moves or captures before the next game's tags. */
static bool has_chess_move(sim_reading r) {
  while (sim_skip_blanks(&r) && *r.at == '[') skip_line(&r);
  for (; r.end - r.at >= 3 && *r.at != '['; r.at++)
    if (*r.at && strchr("NBRQKx", *r.at) && r.at[1] >= 'a' && r.at[1] <= 'h' && sim_is_digit(r.at[2])) return true;
  return false;
}

/* The tags of Othello name Black first. */
sim_name sim_pgn_game(sim_reading r) {
  while (sim_skip_blanks(&r) && !sim_reading_has(&r, "[White ") && !sim_reading_has(&r, "[Black ")) skip_line(&r);
  return sim_reading_has(&r, "[Black ") && !has_chess_move(r) ? (sim_name){"othello"} : (sim_name){"chess"};
}

/* ---- Writing ---- */

static sim_name name_move(const sim_game *game, const void *position, const int32_t *legal, int count, int action) {
  return is_othello(game) ? sim_action_name(game, position, action) : sim_san(game, position, legal, count, action);
}

static void mark_move(const sim_game *game, const void *position, int reason, sim_name *name) {
  if (!is_othello(game) && sim_san_shows_check(game, position))
    name->text[strlen(name->text)] = strcmp(sim_reason_name(game, reason), "checkmate") ? '+' : '#';
}

static void print_word(FILE *file, int *column, const char *word) {
  int length = (int)strlen(word);
  bool fits = *column + 1 + length <= LINE_WIDTH;
  if (*column) fputc(fits ? ' ' : '\n', file);
  *column = *column && fits ? *column + 1 + length : length;
  fputs(word, file);
}

static void print(const sim_telling *t, FILE *file) {
  const sim_game *game = t->records->game;
  const char *result = !t->decided                     ? "*"
                       : t->rewards[0] > t->rewards[1] ? "1-0"
                       : t->rewards[0] < t->rewards[1] ? "0-1"
                                                       : "1/2-1/2";
  fprintf(file, "[Event \"?\"]\n[Site \"?\"]\n[Date \"????.??.??\"]\n[Round \"%llu\"]\n%s[Result \"%s\"]\n",
          (unsigned long long)t->records->numbers[t->game] + 1,
          is_othello(game) ? "[Black \"?\"]\n[White \"?\"]\n" : "[White \"?\"]\n[Black \"?\"]\n", result);
  if (t->placed) {
    fputs("[FEN \"", file);
    sim_position_print(game, t->start, file);
    fputs("\"]\n[SetUp \"1\"]\n", file);
  }
  if (sim_is_shipped(game, "gardner_chess")) fputs("[Variant \"gardner\"]\n", file);
  fputc('\n', file);
  int column = 0, first = *sim_fields_of(&game->facts, t->start).to_play;
  int number = is_othello(game) ? 1 : sim_chess_move_number(game, t->start);
  for (int i = 0; i < sim_game_length(t->records, t->game); i++) {
    sim_name label;
    snprintf(label.text, sizeof label.text, (first + i) % 2 ? "%d..." : "%d.", number + (first + i) / 2);
    if (!i || (first + i) % 2 == 0) print_word(file, &column, label.text);
    print_word(file, &column, t->moves[i].text);
  }
  print_word(file, &column, result);
  fputs("\n\n", file);
}

const sim_format sim_pgn = {"pgn", "chess, gardner_chess and othello", suits, read_game, name_move, mark_move, print};
