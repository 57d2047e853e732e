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

/* The first of some actions that has this name, or -1. Without a list, they are the first `count`. */
static int find_named(const sim_game *game, const void *position, const int32_t *actions, int count, sim_text text) {
  for (int i = 0; i < count; i++) {
    int action = actions ? actions[i] : i;
    if (sim_text_is(text,
                    game->notation.name ? sim_action_name(game, position, action).text : game->actions[action].name))
      return action;
  }
  return -1;
}

/* Leaves `found` as it is if the text means none of the actions. */
static tn_status find_meant(const sim_game *game, const sim_fields *fields, const void *position,
                            const int32_t *actions, int count, const char *typed, int *found, tn_error *error) {
  for (int i = 0; i < count; i++) {
    if (!game->notation.means(fields, actions[i], typed)) continue;
    if (*found >= 0)
      return tn_fail(error, TN_INVALID, "'%s' could be %s or %s", typed, sim_action_name(game, position, *found).text,
                     sim_action_name(game, position, actions[i]).text);
    *found = actions[i];
  }
  return TN_OK;
}

tn_status sim_action_find(const sim_game *game, const void *position, const int32_t *legal, int count, const char *name,
                          int32_t *action, tn_error *error) {
  const sim_game_info *info = &game->facts.info;
  sim_text text = sim_text_of(name);
  sim_name typed = {""};
  int32_t likely[SIM_MAX_ACTIONS];
  if (game->notation.name && !(position && legal))
    return tn_fail(error, TN_INVALID, "reading a move of %s takes the position and its legal actions", info->name);
  bool readable = position && legal && text.length < SIM_NAME_BYTES;
  sim_fields fields = readable ? sim_fields_of(&game->facts, position) : (sim_fields){};
  if (readable) memcpy(typed.text, text.start, (size_t)text.length);
  if (readable && game->notation.shortlist) {
    count = game->notation.shortlist(&fields, typed.text, legal, count, likely);
    legal = likely;
  }
  int found = find_named(game, position, legal, legal ? count : info->actions, text);
  if (found < 0 && readable && game->notation.means)
    TN_TRY(find_meant(game, &fields, position, legal, count, typed.text, &found, error));
  if (found >= 0) {
    *action = found;
    return TN_OK;
  }
  if (game->notation.name || find_named(game, NULL, NULL, info->actions, text) >= 0)
    return tn_fail(error, TN_ILLEGAL, "'%.*s' is not legal here", SIM_SHOWN(text));
  return tn_fail(error, TN_INVALID, "'%.*s' is not a move of %s; its moves are named like %s, %s and %s",
                 SIM_SHOWN(text), info->name, game->actions[0].name, game->actions[info->actions / 2].name,
                 game->actions[info->actions - 1].name);
}

tn_status sim_action_parse(const sim_game *game, const void *position, const bool *legal, const char *name,
                           int32_t *action, tn_error *error) {
  int32_t listed[SIM_MAX_ACTIONS];
  int count = 0;
  for (int i = 0; legal && i < game->facts.info.actions; i++)
    if (legal[i]) listed[count++] = i;
  return sim_action_find(game, position, legal ? listed : NULL, count, name, action, error);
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
