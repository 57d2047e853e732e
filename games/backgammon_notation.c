/* Backgammon as text. Each player numbers the points from 24 down to 1, in the direction of play. A position is x's
 * checkers, o's checkers, the side to move and the dice left: "24:2,13:5,8:3,6:5 bar:1,24:1,13:5,8:3,6:5 o 65". */
#include "games/backgammon.h"
#include "games/counting.h"
#include "games/pictures/pictures.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { BAR_POINT = POINTS + 1, QUARTER = 6, SHOWN_CHECKERS = 5 };

static const char *const sides[] = {"x", "o"};

/* ---- Moves ---- */

static sim_name point_name(int point) {
  sim_name name;
  if (point > 0 && point < BAR_POINT) snprintf(name.text, sizeof name.text, "%d", point);
  else snprintf(name.text, sizeof name.text, "%s", point > 0 ? "bar" : "off");
  return name;
}

void sim_backgammon_name_action(const int *option, int action, char name[SIM_NAME_BYTES]) {
  int from = BAR_POINT - (action / FACES - 1), die = action % FACES + 1;
  if (action < FACES) snprintf(name, SIM_NAME_BYTES, "pass");
  else snprintf(name, SIM_NAME_BYTES, "%.3s/%.3s", point_name(from).text, point_name(from - die).text);
}

/* Records of games put a star after a point where a checker is hit, and a chain repeats it in its next part. */
static bool means(const sim_fields *position, int action, const char *typed) {
  char plain[SIM_NAME_BYTES] = "", name[SIM_NAME_BYTES];
  for (int used = 0; *typed && used < SIM_NAME_BYTES - 1; typed++)
    if (*typed != '*' || (typed[1] && typed[1] != '/')) plain[used++] = *typed;
  sim_backgammon_name_action(position->option, action, name);
  return action >= FACES && !strcasecmp(plain, name);
}

/* ---- Positions ---- */

static int8_t *place_of(const sim_fields *position, int player, int point) {
  return (int8_t *)position->field[TRACK] + (player == *position->to_play ? BAR_POINT - point : point);
}

static int sign_of(const sim_fields *position, int player) { return player == *position->to_play ? 1 : -1; }

static int checkers_on(const sim_fields *position, int player, int point) {
  int count = sign_of(position, player) * *place_of(position, player, point);
  return count > 0 ? count : 0;
}

static tn_status parse_checkers(const sim_fields *position, int player, sim_text list, tn_error *error) {
  for (int parts = sim_text_is(list, "none") ? 0 : sim_count_parts(list, ','); parts; parts--) {
    sim_text entry = sim_text_next(&list, ","), rest = entry, name = sim_text_next(&rest, ":");
    int point = sim_text_is(name, "bar") ? BAR_POINT : sim_read_count(name, POINTS);
    int count = sim_read_count(rest, CHECKERS);
    if (point < 1 || count < 1)
      return tn_fail(error, TN_INVALID,
                     "'%.*s' should be a point from 1 to %d or bar, a colon, and from 1 to %d checkers, as in 13:5",
                     SIM_SHOWN(entry), POINTS, CHECKERS);
    if (checkers_on(position, player, point))
      return tn_fail(error, TN_INVALID, "%s's checkers on %s are given twice", sides[player], point_name(point).text);
    if (*place_of(position, player, point))
      return tn_fail(error, TN_INVALID, "both players have checkers on x's point %d, which is o's point %d",
                     BAR_POINT - point, point);
    *place_of(position, player, point) = (int8_t)(sign_of(position, player) * count);
  }
  return TN_OK;
}

static int larger_first(const void *a, const void *b) { return *(const uint8_t *)b - *(const uint8_t *)a; }

static tn_status parse_dice(sim_text text, uint8_t *dice, tn_error *error) {
  if (sim_text_is(text, "none")) return TN_OK;
  for (int i = 0; i < text.length; i++) {
    int die = sim_read_count((sim_text){text.start + i, 1}, FACES);
    if (die < 1 || i == MOST_DICE)
      return tn_fail(error, TN_INVALID, "'%.*s' should be the dice left to play, such as 65, 4 or 3333",
                     SIM_SHOWN(text));
    dice[i] = (uint8_t)die;
  }
  qsort(dice, MOST_DICE, 1, larger_first);
  return TN_OK;
}

static tn_status parse(const sim_fields *position, const char *text, tn_error *error) {
  sim_text rest = sim_text_of(text), words[4];
  for (int i = 0; i < 4; i++) words[i] = sim_text_next(&rest, " \t\r\n");
  if (rest.length || !words[3].length)
    return tn_fail(error, TN_INVALID,
                   "a position has four parts: x's checkers, o's checkers, the side to move and the dice left, as in "
                   "'bar:1,13:5 6:3,2:1 x 65'");
  *position->to_play = sim_text_is(words[2], sides[1]);
  if (!sim_text_is(words[2], sides[*position->to_play]))
    return tn_fail(error, TN_INVALID, "the side to move is x or o, not '%.*s'", SIM_SHOWN(words[2]));
  for (int player = 0; player < 2; player++) TN_TRY(parse_checkers(position, player, words[player], error));
  return parse_dice(words[3], position->field[DICE], error);
}

static void print_dice(const sim_fields *position, FILE *file) {
  const uint8_t *dice = position->field[DICE];
  for (int i = 0; i < MOST_DICE && dice[i]; i++) fprintf(file, "%d", dice[i]);
  if (!*dice) fputs("none", file);
}

static void print(const sim_fields *position, FILE *file) {
  for (int player = 0; player < 2; player++) {
    int listed = 0;
    for (int point = BAR_POINT; point; point--)
      if (checkers_on(position, player, point))
        fprintf(file, "%s%s:%d", listed++ ? "," : "", point_name(point).text, checkers_on(position, player, point));
    fputs(listed ? " " : "none ", file);
  }
  fprintf(file, "%s ", sides[*position->to_play != 0]);
  print_dice(position, file);
}

/* ---- The diagram, with the mover's numbers and the mover's home at the bottom right ---- */

/* Level 0 is the points' numbers. A stack too tall to show has its count at the top level. */
static void draw_level(const sim_fields *position, bool upper, int level, FILE *file) {
  for (int column = 0; column < 2 * QUARTER; column++) {
    int point = upper ? 2 * QUARTER + 1 + column : 2 * QUARTER - column;
    int checkers = ((const int8_t *)position->field[TRACK])[BAR_POINT - point] + 0;
    if (column == QUARTER) fputs(" |", file);
    if (!level) fprintf(file, "%3d", point);
    else if (level == SHOWN_CHECKERS && abs(checkers) > level) fprintf(file, "%3d", abs(checkers));
    else fprintf(file, "%3s", abs(checkers) < level ? "." : sides[(checkers < 0) != (*position->to_play != 0)]);
  }
  fputc('\n', file);
}

static void draw(const sim_fields *position, FILE *file) {
  for (int level = 0; level <= SHOWN_CHECKERS; level++) draw_level(position, true, level, file);
  fputc('\n', file);
  for (int level = SHOWN_CHECKERS; level >= 0; level--) draw_level(position, false, level, file);
  for (int player = 0; player < 2; player++) {
    int off = CHECKERS, pips = 0;
    for (int point = 1; point <= BAR_POINT; point++) {
      off -= checkers_on(position, player, point);
      pips += point * checkers_on(position, player, point);
    }
    fprintf(file, " %s: bar %d, off %d, pips %d", sides[player], checkers_on(position, player, BAR_POINT), off, pips);
    if (player == *position->to_play) {
      fputs(", dice ", file);
      print_dice(position, file);
    }
    fputc('\n', file);
  }
}

const sim_notation sim_backgammon_notation = {
    .means = means, .parse = parse, .print = print, .draw = draw, .picture = sim_backgammon_picture};
