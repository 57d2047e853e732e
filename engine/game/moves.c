/* Actions as text. */
#include "engine/game/game.h"
#include "engine/game/text.h"

#include <ctype.h>
#include <string.h>

sim_name sim_action_name(const sim_game *game, const void *position, int action) {
  sim_name name = {""};
  if (action < 0 || action >= game->facts.info.actions) return name;
  if (game->notation.name && position) {
    sim_fields fields = sim_fields_of(&game->facts, position);
    game->notation.name(&fields, action, name.text);
  }
  if (!*name.text) memcpy(name.text, game->actions[action].name, SIM_NAME_BYTES - 1);
  return name;
}

/* The first action that is allowed and has this name, or -1. */
static int find_named(const sim_game *game, const void *position, const bool *allowed, sim_text text) {
  for (int action = 0; action < game->facts.info.actions; action++)
    if ((!allowed || allowed[action]) && sim_text_is(text, sim_action_name(game, position, action).text)) return action;
  return -1;
}

/* Leaves `found` as it is if the text means no legal action. */
static tn_status find_meant(const sim_game *game, const void *position, const bool *legal, sim_text text, int *found,
                            tn_error *error) {
  sim_fields fields = sim_fields_of(&game->facts, position);
  sim_name typed;
  snprintf(typed.text, sizeof typed.text, "%.*s", text.length, text.start);
  for (int action = 0; action < game->facts.info.actions && text.length < SIM_NAME_BYTES; action++) {
    if (!legal[action] || !game->notation.means(&fields, action, typed.text)) continue;
    if (*found >= 0)
      return tn_fail(error, TN_INVALID, "'%s' could be %s or %s", typed.text,
                     sim_action_name(game, position, *found).text, sim_action_name(game, position, action).text);
    *found = action;
  }
  return TN_OK;
}

tn_status sim_action_parse(const sim_game *game, const void *position, const bool *legal, const char *name,
                           int32_t *action, tn_error *error) {
  const sim_game_info *info = &game->facts.info;
  sim_text text = sim_text_of(name);
  if (game->notation.name && !(position && legal))
    return tn_fail(error, TN_INVALID, "reading a move of %s takes the position and its legal actions", info->name);
  int found = find_named(game, position, legal, text);
  if (found < 0 && game->notation.means && position && legal)
    TN_TRY(find_meant(game, position, legal, text, &found, error));
  if (found >= 0) {
    *action = found;
    return TN_OK;
  }
  if (game->notation.name || find_named(game, NULL, NULL, text) >= 0)
    return tn_fail(error, TN_ILLEGAL, "'%.*s' is not legal here", SIM_SHOWN(text));
  return tn_fail(error, TN_INVALID, "'%.*s' is not a move of %s; its moves are named like %s, %s and %s",
                 SIM_SHOWN(text), info->name, game->actions[0].name, game->actions[info->actions / 2].name,
                 game->actions[info->actions - 1].name);
}

/* Part i of a chain runs from the start of its link i to the end of the next. */
bool sim_move_part(const sim_game *game, const char *move, int index, sim_name *part) {
  sim_text text = sim_text_of(move);
  int link = 0, start = 0, end = 0;
  for (; end < text.length; end++) {
    if (tolower((unsigned char)text.start[end]) != game->facts.setup.chain) continue;
    if (++link == index) start = end + 1;
    if (link == index + 2) break;
  }
  if (index < 0 || (index && link <= index)) return false;
  snprintf(part->text, sizeof part->text, "%.*s", end - start, text.start + start);
  return true;
}
