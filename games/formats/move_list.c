/* Move lists, for any game: one game on each line. docs/data-format.md has the grammar. */
#include "games/formats/formats.h"

#include <math.h>
#include <stdlib.h>

static const char separators[] = ",{", openers[] = "[{=*#@";

static bool suits(const sim_game *game) { return true; }

/* ---- Reading ---- */

typedef struct line {
  sim_scripts *scripts;
  sim_script *script;
  const char *at, *end;
  sim_cue *latest;
  bool run_together; /* the line so far is one word of several moves */
} line;

static void refuse(line *l, const char *why, sim_text text) {
  sim_script_refuse(l->script, l->script->line, "'%.*s' %s", SIM_SHOWN(text), why);
}

/* Numbers joined by commas. Gives how many there are, or -1. */
static int read_numbers(sim_text text, double *numbers, int most) {
  char copy[256] = "";
  int count = 0;
  if (text.length >= (int)sizeof copy) return -1;
  for (sim_text rest = sim_text_of(memcpy(copy, text.start, (size_t)text.length)); rest.length; count++)
    if (count == most || !sim_text_number(sim_text_next(&rest, ","), &numbers[count]) || !(fabs(numbers[count]) < 1e38))
      return -1;
  return count;
}

static bool is_whole(double number, int least, int most) {
  return number >= least && number <= most && number == floor(number);
}

static void read_chance(line *l, sim_text text) {
  const sim_game_info *info = &l->scripts->game->facts.info;
  double outcomes[SIM_MAX_CHANCE_SITES];
  int sites = l->latest ? sim_play_sites(info) : l->script->position ? 0 : info->start_site_count;
  int16_t *chance = l->latest ? l->latest->chance + info->start_site_count : l->script->chance;
  bool sound = read_numbers(text, outcomes, sites) == sites;
  for (int i = 0; sound && i < sites; i++)
    if ((sound = is_whole(outcomes[i], -1, SIM_MAX_OUTCOMES))) chance[i] = (int16_t)outcomes[i];
  if (!sound) refuse(l, "in braces must be an outcome, or -1, for each chance that is drawn there", text);
}

static void read_rewards(line *l, sim_text text) {
  double rewards[SIM_MAX_PLAYERS] = {};
  int players = l->scripts->game->facts.info.players;
  l->script->result = SIM_FOR_PLAYERS;
  if (read_numbers(text, rewards, players) != players)
    refuse(l, "after = must be a reward for each player, joined by commas", text);
  for (int i = 0; !*l->script->why && i < players; i++) l->script->rewards[i] = (float)rewards[i];
}

static bool names_are_letters(const sim_game *game) {
  for (int action = 0; action < game->facts.info.actions; action++)
    if (game->actions[action].name[1]) return false;
  return !game->notation.name;
}

static void add_move(line *l, const char *text, size_t length) {
  l->latest = sim_script_cue(l->scripts, text, length, l->script->line);
}

static void read_move(line *l, sim_text word) {
  const sim_game *game = l->scripts->game;
  double number;
  bool first = !l->latest,
       scored = l->run_together && !sim_text_between(l->at, l->end).length && read_numbers(word, &number, 1) == 1;
  l->run_together = false;
  if (scored && game->facts.info.players == 2) {
    sim_script_decide(l->script, number);
    l->script->result = SIM_FOR_MOVER;
  } else if (*word.start == '@') {
    add_move(l, word.start, (size_t)word.length);
    if (read_numbers((sim_text){word.start + 1, word.length - 1}, &number, 1) == 1 &&
        is_whole(number, 0, game->facts.info.actions - 1))
      l->latest->action = (int16_t)number;
    else refuse(l, "is not the number of an action", word);
  } else if (word.length > 1 && names_are_letters(game)) {
    for (int i = 0; i < word.length; i++) add_move(l, word.start + i, 1);
    l->run_together = first;
  } else {
    char copy[256] = "";
    sim_name part;
    memcpy(copy, word.start, (size_t)SIM_LEAST(word.length, (int)sizeof copy - 1));
    if (word.length >= (int)sizeof copy || !game->facts.setup.chain || !sim_move_part(game, copy, 1, &part))
      add_move(l, word.start, (size_t)word.length);
    else
      for (int i = 0; sim_move_part(game, copy, i, &part); i++) add_move(l, part.text, strlen(part.text));
  }
}

/* Takes what is within a pair of brackets. */
static sim_text enclosed(line *l, char closer) {
  const char *start = l->at + 1, *close = memchr(start, closer, (size_t)(l->end - start));
  if (!close) refuse(l, "is never closed", sim_text_between(l->at, l->end));
  l->at = close ? close + 1 : l->end;
  return sim_text_between(start, close ? close : start);
}

static void read_part(line *l) {
  const char *start = l->at;
  if (*start == '[' && !l->latest) {
    sim_text position = enclosed(l, ']');
    sim_script_place(l->scripts, position.start, (size_t)position.length, l->script->line);
  } else if (*start == '{') {
    read_chance(l, enclosed(l, '}'));
  } else if (*start == '=') {
    read_rewards(l, sim_text_between(start + 1, l->at = l->end));
  } else {
    do l->at++;
    while (l->at < l->end && !sim_is_blank(*l->at) && !strchr(separators, *l->at));
    if (*start != '*' || l->at > start + 1) read_move(l, sim_text_between(start, l->at));
  }
}

static bool read_game(sim_reading *r, sim_scripts *scripts) {
  while (sim_skip_blanks(r)) {
    line l = {scripts, .at = r->at};
    while (r->at < r->end && !sim_is_line_end(*r->at)) r->at++;
    for (l.end = l.at; l.end < r->at && !(*l.end == '#' && (l.end == l.at || sim_is_blank(l.end[-1])));) l.end++;
    if (l.end == l.at) continue;
    if (!(l.script = sim_script_begin(scripts, r->file, r->line))) return false;
    while (l.at < l.end && !*l.script->why)
      if (sim_is_blank(*l.at) || *l.at == ',') l.at++;
      else read_part(&l);
    return true;
  }
  return false;
}

/* ---- Writing ---- */

/* An action whose name would not be read back as itself goes by its number. */
static sim_name name_move(const sim_game *game, const void *position, const int32_t *legal, int count, int action) {
  sim_name name = sim_action_name(game, position, action), part;
  int32_t read = action;
  if (game->facts.setup.synonyms || !game->facts.shipped)
    sim_action_find(game, position, legal, count, name.text, &read, NULL);
  if (read != action || strchr(openers, *name.text) || strpbrk(name.text, separators) ||
      strpbrk(name.text, " \t\r\n") || (game->facts.setup.chain && sim_move_part(game, name.text, 1, &part)))
    snprintf(name.text, sizeof name.text, "@%d", action);
  return name;
}

static void print_chance(const int16_t *outcomes, int64_t row, int sites, const char *after, FILE *file) {
  bool drawn = false;
  for (int i = 0; i < sites; i++) drawn |= outcomes[row * sites + i] >= 0;
  for (int i = 0; drawn && i < sites; i++) fprintf(file, "%c%d", i ? ',' : '{', outcomes[row * sites + i]);
  if (drawn) fprintf(file, "}%s", after);
}

static void print(const sim_telling *t, FILE *file) {
  const sim_records *r = t->records;
  const sim_game_info *info = &r->game->facts.info;
  if (t->placed) {
    fputc('[', file);
    sim_position_print(r->game, t->start, file);
    fputs("] ", file);
  }
  print_chance(r->start_chance, t->game, info->start_site_count, " ", file);
  for (int i = 0; i < sim_game_length(r, t->game); i++) {
    fputs(t->moves[i].text, file);
    print_chance(r->chance, r->offsets[t->game] + i, sim_play_sites(info), "", file);
    fputc(' ', file);
  }
  for (int i = 0; t->decided && i < info->players; i++) fprintf(file, "%c%.9g", i ? ',' : '=', t->rewards[i]);
  fputs(t->decided ? "\n" : "*\n", file);
}

const sim_format sim_move_list = {"moves", "any game", suits, read_game, name_move, NULL, print};
