/* From clicks to moves. A move's name says which spots it is clicked on, so no game needs code for this. */
#include "engine/game/game.h"
#include "tools/viewer/app.h"

static int longest_spot(const sim_picture *picture, const char *text) {
  int found = -1;
  size_t longest = 0;
  for (int i = 0; i < picture->spot_count; i++) {
    const char *name = picture->spots[i].name;
    if (*name == *text && strlen(name) > longest && !strncmp(name, text, strlen(name)))
      found = i, longest = strlen(name);
  }
  return found;
}

/* One letter may stand between two spots, as in 11x18. */
view_option view_option_of(const sim_picture *picture, int action, sim_name name) {
  view_option option = {action, .name = name};
  for (const char *rest = name.text; *rest && option.spot_count < VIEW_MOST_CLICKS;) {
    int spot = longest_spot(picture, rest);
    if (spot < 0 && option.spot_count) spot = longest_spot(picture, ++rest);
    if (spot < 0) break;
    option.spots[option.spot_count++] = spot;
    rest += strlen(picture->spots[spot].name);
  }
  return option;
}

int view_action_named(const view_app *app, const char *name) {
  int32_t action;
  return sim_action_parse(app->game, app->table.board.position, app->table.board.legal, name, &action, NULL) ? -1
                                                                                                             : action;
}

/* Of actions that share a name, only the one that typing it would give is listed. */
void view_list_options(view_app *app) {
  view_table *t = &app->table;
  t->option_count = t->option_scroll = t->clicked.spot_count = 0;
  for (int action = 0; action < app->info->actions; action++) {
    if (!t->board.legal[action]) continue;
    sim_name name = sim_action_name(app->game, t->board.position, action);
    int named = app->game->facts.setup.synonyms ? view_action_named(app, name.text) : action;
    if (named == action || named < 0) t->options[t->option_count++] = view_option_of(&app->picture, action, name);
  }
}

bool view_option_follows(const view_option *option, const view_option *clicked) {
  return option->spot_count >= clicked->spot_count &&
         !memcmp(option->spots, clicked->spots, (size_t)clicked->spot_count * sizeof(int));
}

static int count_following(const view_table *t, const view_option **last) {
  int count = 0;
  for (const view_option *option = t->options; option < t->options + t->option_count; option++)
    if (view_option_follows(option, &t->clicked)) *last = option, count++;
  return count;
}

/* A click that leads nowhere starts a move afresh, unless it repeats the last, which it takes back. */
int view_click_spot(view_table *t, int spot) {
  view_option *clicked = &t->clicked;
  const view_option *last = NULL;
  bool repeats = clicked->spot_count && clicked->spots[clicked->spot_count - 1] == spot;
  if (clicked->spot_count == VIEW_MOST_CLICKS) clicked->spot_count = 0;
  clicked->spots[clicked->spot_count++] = spot;
  t->option_scroll = 0;
  if (!count_following(t, &last)) *clicked = (view_option){.spot_count = 1, .spots = {spot}};
  int count = repeats ? 0 : count_following(t, &last);
  if (!count) clicked->spot_count = 0;
  return count == 1 && last->spot_count == clicked->spot_count ? last->action : -1;
}
