/* All that the window shows. Drawing is a function of this, and also lists where a click does what. */
#ifndef TOOLS_VIEWER_APP_H
#define TOOLS_VIEWER_APP_H

#include "tools/cli/agents.h"
#include "tools/cli/output.h"
#include "tools/viewer/canvas.h"
#include "tools/viewer/shelf.h"
#include "tools/viewer/wall.h"

typedef enum view_verb {
  VIEW_NOTHING,
  VIEW_HELP,
  VIEW_THEME,
  VIEW_QUIT,
  VIEW_PAUSE,
  VIEW_BACK, /* from the keys, a choice of move or a board */
  /* The wall */
  VIEW_STEP,
  VIEW_SPEED,
  VIEW_ZOOM,
  VIEW_SCROLL, /* by rows, or by lines of the list of moves */
  VIEW_PAGE,   /* of the wall, or to another recorded game */
  VIEW_OPEN,
  /* A board */
  VIEW_GO_TO,
  VIEW_GO_BY,
  VIEW_PLAY,
  VIEW_SPOT,
  VIEW_UNDO,
  VIEW_NEW_GAME,
  VIEW_OVERLAY,
  VIEW_PLANES,
  VIEW_COPY,
  VIEW_PASTE,
} view_verb;

typedef struct view_command {
  view_verb verb;
  int64_t amount;
} view_command;

typedef struct view_target {
  SDL_Rect area;
  view_command command;
} view_target;

typedef struct view_theme {
  uint32_t background, panel, raised, text, faint, accent, on_accent, highlight;
} view_theme;

enum { VIEW_MOST_TARGETS = VIEW_MOST_VISIBLE + 256, VIEW_MOST_CLICKS = 3, VIEW_SPEEDS = 8 };

/* A legal move, as it is clicked. */
typedef struct view_option {
  int action, spot_count, spots[VIEW_MOST_CLICKS];
  sim_name name;
} view_option;

/* The state of the screen that shows one board. */
typedef struct view_table {
  view_line line;
  view_board board;
  int64_t shelf_index;
  int recorded_plies; /* that are still as the shelf has them */
  bool playing;       /* agents move when it is their turn */
  view_option options[SIM_MAX_ACTIONS];
  int option_count;
  view_option clicked;
  enum { VIEW_NO_OVERLAY, VIEW_POLICY, VIEW_VISITS, VIEW_OVERLAYS } overlay;
  bool planes, thinking, has_thought;
  view_thought thought;
  double move_due;
  int scroll; /* of the list of moves, or -1 to follow the game */
  int option_scroll;
  SDL_Rect options_area;
} view_table;

typedef struct view_app {
  const cli_request *request;

  /* Of the open game. All up to `at_table` is zeroed when another replaces it. */
  const sim_game *game;
  sim_game *own_game; /* of a file that was dropped */
  const sim_game_info *info;
  bool hides;
  cli_agents agents;
  const sim_agent *seats[SIM_MAX_PLAYERS]; /* NULL for a person */
  cli_text seat_names[SIM_MAX_PLAYERS];
  int people;
  sim_agent *analyst;
  view_wall wall;
  view_shelf shelf;
  view_thinker thinker;
  view_table table;

  bool at_table, paused, helping, light, quitting;
  int speed, columns;
  int64_t top_row;
  char notice[sizeof(tn_error)];

  /* Of the last frame */
  view_canvas *canvas;
  view_theme theme;
  float scale;
  SDL_Rect stage, panel;
  SDL_Point pointer;
  int visible_rows;
  view_target targets[VIEW_MOST_TARGETS];
  int target_count;
  sim_picture picture, sketch; /* of the board, and any other */
} view_app;

/* ---- app.c ---- */

/* Close it even if opening failed. */
tn_status view_app_open(view_app *app, const cli_request *request, tn_error *error);
void view_app_close(view_app *app);
tn_status view_app_browse(view_app *app, const char *path, tn_error *error);
/* A failure becomes the notice. */
void view_do(view_app *app, view_command command);
void view_notify(view_app *app, const char *text);
/* Takes what the threads have done. Returns the milliseconds until it needs calling again, or -1. */
int view_attend(view_app *app);
double view_plies_a_second(const view_app *app);
void view_draw(view_app *app, SDL_Surface *surface, float density);

/* ---- table.c ---- */

/* Takes over the line. */
tn_status view_table_show(view_app *app, view_line line, int ply, tn_error *error);
tn_status view_table_show_record(view_app *app, int64_t index, tn_error *error);
tn_status view_table_do(view_app *app, view_command command, tn_error *error);
tn_status view_table_attend(view_app *app, int *wait, tn_error *error);
/* The player whose eyes the window has, or SIM_EVERYBODY. */
int view_viewer(const view_app *app);
bool view_may_move(const view_app *app);
/* The legal action with a name, or -1. */
int view_action_named(const view_app *app, const char *name);
cli_text view_status(const view_app *app);

/* ---- clicks.c ---- */

view_option view_option_of(const sim_picture *picture, int action, sim_name name);
void view_list_options(view_app *app);
bool view_option_follows(const view_option *option, const view_option *clicked);
/* Gives the action that a click on a spot completes, or -1. */
int view_click_spot(view_table *table, int spot);

/* ---- wall_screen.c, table_screen.c, table_panel.c, keys.c ---- */

void view_draw_wall(view_app *app);
void view_draw_table(view_app *app);
void view_draw_table_panel(view_app *app);
bool view_move_is_secret(const view_app *app, int ply);
bool view_is_opaque(const view_app *app);
view_command view_command_for_key(const view_app *app, SDL_Keysym key);
void view_draw_keys(view_app *app);

/* ---- widgets.c. Each takes its room from the top of `rest`. Sizes are in points. ---- */

typedef struct view_button {
  const char *label;
  view_command command;
  bool lit;
} view_button;

view_theme view_theme_of(bool light);
int view_pixels(const view_app *app, float points);
SDL_Rect view_inset(SDL_Rect area, int by);
SDL_Rect view_take(const view_app *app, SDL_Rect *rest, float points);
void view_target_add(view_app *app, SDL_Rect area, view_command command);
void view_title(view_app *app, SDL_Rect *rest, const char *subtitle);
void view_heading(view_app *app, SDL_Rect *rest, const char *left, const char *right);
void view_row(view_app *app, SDL_Rect *rest, const char *left, const char *right);
void view_bar(view_app *app, SDL_Rect *rest, const char *left, const char *right, double share);
void view_draw_button(view_app *app, SDL_Rect area, view_button button);
void view_buttons(view_app *app, SDL_Rect *rest, const view_button *buttons, int count);
#define VIEW_BUTTONS(app, rest, ...) view_buttons(app, rest, TN_LIST(view_button, __VA_ARGS__))
void view_draw_notice(view_app *app);

#endif
