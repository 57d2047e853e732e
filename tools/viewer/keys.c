/* The keys: one table, for what they do and for the list that `?` shows. */
#include "tools/viewer/app.h"

enum { ON_WALL = 1, AT_TABLE = 2, ANYWHERE = 3, WITH_CONTROL = 4 };

typedef struct key_row {
  int where;
  const char *keys, *help;
  view_verb verb;
  struct {
    SDL_Keycode code;
    int amount;
  } bound[3];
} key_row;

static const key_row rows[] = {
    {ANYWHERE, "Space", "Pause, or go on", VIEW_PAUSE, {{SDLK_SPACE}}},
    {ANYWHERE, "[   ]", "Slower, faster", VIEW_SPEED, {{SDLK_LEFTBRACKET, -1}, {SDLK_RIGHTBRACKET, 1}}},
    {ON_WALL, "→   .", "One step", VIEW_STEP, {{SDLK_RIGHT}, {SDLK_PERIOD}}},
    {ON_WALL, "+   −   Ctrl-wheel", "Zoom", VIEW_ZOOM, {{SDLK_PLUS, 1}, {SDLK_EQUALS, 1}, {SDLK_MINUS, -1}}},
    {ON_WALL, "↑   ↓   wheel", "Scroll", VIEW_SCROLL, {{SDLK_UP, -1}, {SDLK_DOWN, 1}}},
    {ON_WALL,
     "Home   End",
     "The first boards, the last",
     VIEW_SCROLL,
     {{SDLK_HOME, -INT32_MAX}, {SDLK_END, INT32_MAX}}},
    {ON_WALL, "Click", "Open a board"},
    {AT_TABLE, "Click", "Move; from an earlier position, branch"},
    {AT_TABLE, "Arrows", "Move, where moves have their names, as in 2048"},
    {AT_TABLE, "←   →", "Back, forward", VIEW_GO_BY, {{SDLK_LEFT, -1}, {SDLK_RIGHT, 1}}},
    {AT_TABLE, ",   .", "The same, in any game", VIEW_GO_BY, {{SDLK_COMMA, -1}, {SDLK_PERIOD, 1}}},
    {AT_TABLE, "Home   End", "The first position, the last", VIEW_GO_TO, {{SDLK_HOME, 0}, {SDLK_END, INT32_MAX}}},
    {AT_TABLE, "U   Backspace", "Undo", VIEW_UNDO, {{SDLK_u}, {SDLK_BACKSPACE}}},
    {AT_TABLE, "N", "A new game", VIEW_NEW_GAME, {{SDLK_n}}},
    {AT_TABLE, "A", "An agent's policy, or its visits", VIEW_OVERLAY, {{SDLK_a}}},
    {AT_TABLE, "O", "The observation's planes", VIEW_PLANES, {{SDLK_o}}},
    {AT_TABLE | WITH_CONTROL, "Ctrl-C", "Copy the position", VIEW_COPY, {{SDLK_c}}},
    {ANYWHERE | WITH_CONTROL, "Ctrl-V", "Paste a position", VIEW_PASTE, {{SDLK_v}}},
    {ANYWHERE,
     "Page Up   Page Down",
     "Another page, or another recorded game",
     VIEW_PAGE,
     {{SDLK_PAGEUP, -1}, {SDLK_PAGEDOWN, 1}}},
    {ANYWHERE, "Drop a file", "Browse a data set, PGN or SGF"},
    {ANYWHERE, "Esc", "Back", VIEW_BACK, {{SDLK_ESCAPE}}},
    {ANYWHERE, "T", "Light or dark", VIEW_THEME, {{SDLK_t}}},
    {ANYWHERE, "?   F1", "This list", VIEW_HELP, {{SDLK_F1}}},
    {ANYWHERE, "Q", "Quit", VIEW_QUIT, {{SDLK_q}}},
};
enum { ROWS = sizeof rows / sizeof *rows };

static bool applies(const view_app *app, const key_row *row) {
  return row->where & (app->at_table ? AT_TABLE : ON_WALL);
}

/* In a game that has a move called "left", that key never means anything else. */
static bool is_move_key(const view_app *app, SDL_Keycode code) {
  if (!app->at_table || !app->people || code < SDLK_RIGHT || code > SDLK_UP) return false;
  int32_t action;
  return !sim_action_parse(app->game, app->table.board.position, NULL, SDL_GetKeyName(code), &action, NULL);
}

view_command view_command_for_key(const view_app *app, SDL_Keysym key) {
  if (is_move_key(app, key.sym)) return (view_command){VIEW_PLAY, view_action_named(app, SDL_GetKeyName(key.sym))};
  for (const key_row *row = rows; row < rows + ROWS; row++) {
    if (!applies(app, row) || !(row->where & WITH_CONTROL) != !(key.mod & (KMOD_CTRL | KMOD_GUI))) continue;
    for (int i = 0; i < 3 && row->bound[i].code; i++)
      if (row->bound[i].code == key.sym) return (view_command){row->verb, row->bound[i].amount};
  }
  return (view_command){};
}

void view_draw_keys(view_app *app) {
  enum { LINE = 22, MARGIN = 20, WIDTH = 560 };
  SDL_Rect all = {0, 0, app->stage.w + app->panel.w, app->stage.h};
  int lines = 0;
  for (int i = 0; i < ROWS; i++) lines += applies(app, &rows[i]);
  int width = view_pixels(app, WIDTH), height = view_pixels(app, LINE) * lines + view_pixels(app, 2 * MARGIN);
  SDL_Rect box = {(all.w - width) / 2, (all.h - height) / 2, width, height},
           rest = view_inset(box, view_pixels(app, MARGIN));
  view_fill(app->canvas, all, app->theme.background | 0x40000000);
  view_box(app->canvas, box, app->theme.raised, view_pixels(app, 10));
  for (int i = 0; i < ROWS; i++)
    if (applies(app, &rows[i])) view_row(app, &rest, rows[i].help, rows[i].keys);
  view_target_add(app, all, (view_command){VIEW_HELP});
}
