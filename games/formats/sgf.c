/* The Smart Game Format, for Go. A tree's main line is all that comes before its first ')', so reading needs no
 * recursion, however deep the tree is. */
#include "games/formats/formats.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { STONES, PASSES, KOMI }; /* the fields of Go's position */
enum { STANDARD_SIZE = 19, NOBODY = -1, MOVES_IN_A_LINE = 12 };

static bool suits(const sim_game *game) { return sim_is_shipped(game, "go"); }
static int size_of(const sim_game *game) { return game->facts.setup.fields[STONES].shape.extent[1]; }

/* ---- Reading ---- */

typedef struct tree {
  sim_reading *r;
  sim_scripts *scripts;
  sim_script *script;
  int size, told_size, first_mover;
  double komi;
  char board[STANDARD_SIZE * STANDARD_SIZE + 1]; /* x, o or zero, and a spare for a point that is wrong */
} tree;

/* From its '[' to its ']'. */
static bool read_value(sim_reading *r, sim_text *value) {
  const char *start = ++r->at;
  while (r->at < r->end && *r->at != ']')
    if (sim_read_byte(r) == '\\' && r->at < r->end) sim_read_byte(r);
  *value = sim_text_between(start, r->at);
  if (r->at == r->end) return false;
  r->at++;
  return true;
}

static double number_in(sim_text text) {
  char copy[32] = "", *comma;
  double number;
  if (text.length >= (int)sizeof copy) return NAN;
  if ((comma = strchr(memcpy(copy, text.start, (size_t)text.length), ','))) *comma = '.';
  return sim_text_number(sim_text_of(copy), &number) ? number : NAN;
}

static int size_in(sim_text text) {
  const char *colon = memchr(text.start, ':', (size_t)text.length), *end = text.start + text.length;
  double size = number_in(sim_text_between(text.start, colon ? colon : end));
  return size >= 1 && size <= 52 && (!colon || number_in(sim_text_between(colon + 1, end)) == size) ? (int)size : 0;
}

static void check_size(tree *t) {
  if (t->told_size == t->size) return;
  if (t->told_size >= 2 && t->told_size <= STANDARD_SIZE)
    sim_script_refuse(t->script, t->script->line, "its board is %dx%d; import it as go:size=%d", t->told_size,
                      t->told_size, t->told_size);
  sim_script_refuse(t->script, t->script->line, "its board is not a square of 2 to %d lines", STANDARD_SIZE);
}

/* Gives the spare cell for a point that is not on the board. */
static int cell_of(tree *t, sim_text text) {
  unsigned column = text.length == 2 ? (unsigned)tolower((unsigned char)text.start[0]) - 'a' : UINT16_MAX;
  unsigned row = text.length == 2 ? (unsigned)tolower((unsigned char)text.start[1]) - 'a' : UINT16_MAX;
  if (column < (unsigned)t->size && row < (unsigned)t->size) return (int)row * t->size + (int)column;
  sim_script_refuse(t->script, t->r->line, "[%.*s] is not a point of the board", SIM_SHOWN(text));
  return t->size * t->size;
}

static void read_move(tree *t, int mover, sim_text value) {
  int action =
      !value.length || sim_text_is(value, "tt") || sim_text_is(value, "pass") ? t->size * t->size : cell_of(t, value);
  const char *name = t->scripts->game->actions[action].name;
  if (!t->script->cues) t->first_mover = mover;
  sim_cue *cue = sim_script_cue(t->scripts, name, strlen(name), t->r->line);
  cue->action = (int16_t)action;
  cue->mover = (int16_t)mover;
}

/* A point, or a rectangle between two. */
static void read_stones(tree *t, char mark, sim_text value) {
  if (!value.length) return;
  if (t->script->cues) sim_script_refuse(t->script, t->r->line, "stones are set up after the first move");
  bool rectangle = value.length == 5 && value.start[2] == ':';
  int a = cell_of(t, rectangle ? (sim_text){value.start, 2} : value),
      b = rectangle ? cell_of(t, (sim_text){value.start + 3, 2}) : a;
  for (int row = SIM_LEAST(a, b) / t->size; !*t->script->why && row <= SIM_MOST(a, b) / t->size; row++)
    for (int column = SIM_LEAST(a % t->size, b % t->size); column <= SIM_MOST(a % t->size, b % t->size); column++)
      t->board[row * t->size + column] = mark;
}

static void read_result(tree *t, sim_text value) {
  int winner = value.length > 1 && value.start[1] == '+' ? toupper((unsigned char)*value.start) : 0;
  if (winner == 'B' || winner == 'W') sim_script_decide(t->script, winner == 'B' ? 1 : -1);
  if (sim_text_is(value, "0") || sim_text_is(value, "Draw") || sim_text_is(value, "Jigo"))
    sim_script_decide(t->script, 0);
}

static void apply(tree *t, const char *name, sim_text value) {
  if (!strcmp(name, "B") || !strcmp(name, "W")) read_move(t, *name == 'W', value);
  else if (*name == 'A' && name[1] && !name[2] && strchr("BWE", name[1]))
    read_stones(t, (char)(name[1] == 'B' ? 'x' : name[1] == 'W' ? 'o' : 0), value);
  else if (!strcmp(name, "RE")) read_result(t, value);
  else if (!strcmp(name, "SZ")) t->told_size = size_in(value);
  else if (!strcmp(name, "PL") && !t->script->cues) t->first_mover = sim_text_is(value, "W") || sim_text_is(value, "2");
  else if (!strcmp(name, "GM") && number_in(value) != 1)
    sim_script_refuse(t->script, t->r->line, "GM[%.*s] is not Go", SIM_SHOWN(value));
  else if (!strcmp(name, "KM") && value.length && !(fabs(t->komi = number_in(value)) <= 1000))
    sim_script_refuse(t->script, t->r->line, "the komi cannot be '%.*s'", SIM_SHOWN(value));
}

/* Old files spell names out, as in AddBlack, where only the capitals count. One with none is taken as typed. */
static void read_name(sim_reading *r, char name[4]) {
  const char *start = r->at;
  bool capitals = false;
  for (; r->at < r->end && isalpha((unsigned char)*r->at); r->at++) capitals |= isupper((unsigned char)*r->at) != 0;
  memset(name, 0, 4);
  for (int length = 0; start < r->at && length < 3; start++)
    if (!capitals || isupper((unsigned char)*start)) name[length++] = (char)toupper((unsigned char)*start);
}

static void set_up(tree *t) {
  const sim_facts *facts = &t->scripts->game->facts;
  char text[sizeof t->board + STANDARD_SIZE + 2], *end = text;
  bool usual = t->first_mover != 1 && (float)t->komi == facts->initial[KOMI];
  for (int cell = 0; cell < t->size * t->size; cell++) {
    usual &= !t->board[cell];
    *end++ = (char)(t->board[cell] ? t->board[cell] : '.');
    if ((cell + 1) % t->size == 0) *end++ = cell + 1 < t->size * t->size ? '/' : ' ';
  }
  *end++ = t->first_mover == 1 ? 'o' : 'x';
  if (usual || *t->script->why) return;
  sim_script_place(t->scripts, text, (size_t)(end - text), t->script->line);
  if (t->script->position) *(float *)sim_fields_of(facts, t->script->position).field[KOMI] = (float)t->komi;
}

/* What is between trees is ignored, as the specification asks. */
static bool find_tree(sim_reading *r) {
  while (r->at < r->end) {
    if (sim_read_byte(r) != '(') continue;
    if (sim_skip_blanks(r) && *r->at == ';') return true;
  }
  return false;
}

static bool read_game(sim_reading *r, sim_scripts *scripts) {
  if (!find_tree(r)) return false;
  tree t = {r,
            scripts,
            sim_script_begin(scripts, r->file, r->line),
            size_of(scripts->game),
            STANDARD_SIZE,
            NOBODY,
            scripts->game->facts.initial[KOMI]};
  if (!t.script) return false;
  int64_t depth = 1, line = r->line;
  char name[4] = "";
  bool cut = false;
  for (bool main = true; depth && sim_skip_blanks(r);) {
    sim_text value;
    if (isalpha((unsigned char)*r->at)) read_name(r, name);
    else if (*r->at == '[') {
      cut = !read_value(r, &value);
      if (!cut && main) apply(&t, name, value);
    } else {
      char letter = *r->at++;
      depth += (letter == '(') - (letter == ')');
      main &= letter != ')';
      if (letter == ';' || letter == '(' || letter == ')') *name = 0;
    }
  }
  if (t.told_size != t.size && strncmp(t.script->why, "GM[", 3) != 0) *t.script->why = 0, t.script->line = line;
  /* A program that logs a game as it goes may never close it, and has then told no result. */
  if (depth && (cut || depth > 1 || t.script->result))
    sim_script_refuse(t.script, line, "the file ends inside this game");
  check_size(&t);
  set_up(&t);
  return true;
}

/* The size is a property of the first tree's root. */
sim_name sim_sgf_game(sim_reading r) {
  sim_name spec;
  sim_text value = sim_text_of("19"), next;
  char name[4] = "";
  if (find_tree(&r)) r.at++;
  while (sim_skip_blanks(&r))
    if (isalpha((unsigned char)*r.at)) read_name(&r, name);
    else if (*r.at != '[' || !read_value(&r, &next)) break;
    else if (!strcmp(name, "SZ")) value = next;
  snprintf(spec.text, sizeof spec.text, "go:size=%d", size_in(value));
  return spec;
}

/* ---- Writing ---- */

static sim_name point_name(int size, int cell) {
  return cell < size * size ? (sim_name){{(char)('a' + cell % size), (char)('a' + cell / size)}} : (sim_name){""};
}

static sim_name name_move(const sim_game *game, const void *position, const int32_t *legal, int count, int action) {
  return point_name(size_of(game), action);
}

static void print_result(const sim_telling *t, float komi, FILE *file) {
  char winner = "BW"[t->rewards[0] < t->rewards[1]];
  if (t->rewards[0] == t->rewards[1]) fputs("RE[0]", file);
  else if (t->records->reasons[t->game] >= t->records->game->facts.forfeit_reason) fprintf(file, "RE[%c+]", winner);
  else fprintf(file, "RE[%c+%g]", winner, fabsf(t->score[0] - t->score[1] - komi));
}

static void print(const sim_telling *t, FILE *file) {
  const sim_game *game = t->records->game;
  sim_fields start = sim_fields_of(&game->facts, t->start);
  int size = size_of(game), cells = size * size, first = *start.to_play;
  fprintf(file, "(;FF[4]GM[1]SZ[%d]KM[%.9g]RU[Chinese]", size, *(const float *)start.field[KOMI]);
  if (t->decided) print_result(t, *(const float *)start.field[KOMI], file);
  for (int colour = 0; colour < 2; colour++) {
    const bool *stones = (const bool *)start.field[STONES] + (colour != first) * cells;
    if (memchr(stones, true, (size_t)cells)) fputs(colour ? "\nAW" : "\nAB", file);
    for (int cell = 0; cell < cells; cell++)
      if (stones[cell]) fprintf(file, "[%s]", point_name(size, cell).text);
  }
  if (t->placed) fputs(first ? "PL[W]" : "PL[B]", file);
  for (int i = 0; i < sim_game_length(t->records, t->game); i++)
    fprintf(file, "%s;%c[%s]", i % MOVES_IN_A_LINE ? "" : "\n", "BW"[(first + i) % 2], t->moves[i].text);
  fputs(")\n", file);
}

const sim_format sim_sgf = {"sgf", "go", suits, read_game, name_move, NULL, print};
