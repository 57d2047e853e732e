/* The one place where a name or a path becomes rules. */
#include "games/registry.h"

#include "engine/game/game.h"
#include "engine/game/text.h"
#include "games/user/file.h"

#include <string.h>

typedef struct row {
  const sim_rules *rules;
  const char *alias, *options; /* another name, for the game with these options */
} row;

/* Every row is compiled at build time. Aliases come last. */
static const row rows[] = {
    {&sim_tic_tac_toe},
    {&sim_connect_four},
    {&sim_gomoku},
    {&sim_othello},
    {&sim_hex},
    {&sim_go},
    {&sim_chess},
    {&sim_gardner_chess},
    {&sim_breakthrough},
    {&sim_checkers},
    {&sim_kalah},
    {&sim_kuhn_poker},
    {&sim_leduc_holdem},
    {&sim_shogi},
    {&sim_animal_shogi},
    {&sim_backgammon},
    {&sim_2048},
    {&sim_pig},
    {&sim_go, "go_9x9", "size=9"},
    {&sim_go, "go_19x19", "size=19"},
};
enum { ROWS = sizeof rows / sizeof *rows };

const sim_rules *sim_shipped_rules(int index) {
  return index >= 0 && index < ROWS && !rows[index].alias ? rows[index].rules : NULL;
}

const char *sim_prebuilt_spec(int index) {
  if (index < 0 || index >= ROWS) return NULL;
  return rows[index].alias ? rows[index].alias : rows[index].rules->name;
}

/* A path ends with the last ".c" that the options or nothing follow, so it may hold colons itself. */
static sim_text path_in(sim_text spec) {
  int end = spec.length;
  while (end > 1 && (memcmp(spec.start + end - 2, ".c", 2) != 0 || (end < spec.length && spec.start[end] != ':')))
    end--;
  return (sim_text){spec.start, end > 1 ? end : 0};
}

sim_game *sim_resolve(const char *spec, const tn_prebuilt *const *prebuilt, tn_error *error) {
  sim_text whole = sim_text_of(spec), path = path_in(whole);
  if (path.length) return sim_open_file(path, path.start + path.length + (path.length < whole.length), error);
  sim_text options = whole, name = sim_text_next(&options, ":");
  const char *names[ROWS];
  for (int i = 0; i < ROWS; i++) {
    char all[2 * SIM_SPEC_BYTES];
    if (!sim_text_is(name, names[i] = sim_prebuilt_spec(i))) continue;
    if (snprintf(all, sizeof all, "%s,%.*s", rows[i].alias ? rows[i].options : "", options.length, options.start) >=
        (int)sizeof all) {
      tn_describe(error, TN_INVALID, "the options of %s take over %zu characters", names[i], sizeof all);
      return NULL;
    }
    sim_game *game = sim_game_create(rows[i].rules, all, prebuilt, error);
    if (game) game->facts.shipped = true;
    return game;
  }
  sim_hint hint = sim_text_hint(name, names, ROWS);
  if (strcspn(name.start, "./") < (size_t)name.length) hint = (sim_hint){"; the name of a rules file ends in .c"};
  if (name.length > 3 && !memcmp(name.start + name.length - 3, ".py", 3))
    hint = (sim_hint){"; a game in Python needs the simul command that pip installs"};
  tn_describe(error, TN_INVALID, "there is no game '%.*s'%s", SIM_SHOWN(name),
              *hint.text ? hint.text : "; `simul games` lists them");
  return NULL;
}
