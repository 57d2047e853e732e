/* Opening what the command line or a dropped file names, and passing commands to the screen that is up. */
#include "tools/viewer/app.h"

#include "agents/agent.h"
#include "tools/cli/board.h"

#include <omp.h>
#include <simul/formats.h>

enum { WALL_GAMES = 100'000, USUAL_SPEED = 2, USUAL_COLUMNS = 8, PANEL_POINTS = 300 };
static const double speeds[VIEW_SPEEDS] = {1, 2, 4, 8, 15, 30, 60, 0};

double view_plies_a_second(const view_app *app) { return speeds[app->speed]; }
void view_notify(view_app *app, const char *text) { SDL_utf8strlcpy(app->notice, text, sizeof app->notice); }

/* ---- Opening ---- */

static tn_status seat_agents(view_app *app, const char *list, tn_error *error) {
  int count = 0, players = app->info->players;
  for (const char *rest = list; *rest; count++) free(cli_next_agent(&rest));
  TN_TRY(sim_check_seat_count(app->game, count, error));
  for (int seat = 0; seat < count; seat++) {
    char *spec = cli_next_agent(&list);
    bool human = !strcasecmp(spec, "human");
    tn_status status = human ? TN_OK : cli_agents_add(&app->agents, app->game, spec, error);
    app->seat_names[seat] = cli_format("%s", spec);
    free(spec);
    if (status) return status;
    app->seats[seat] = human ? NULL : app->agents.all[app->agents.count - 1];
  }
  for (int seat = 0; seat < players; seat++) {
    app->seats[seat] = app->seats[count > 1 ? seat : 0];
    app->seat_names[seat] = app->seat_names[count > 1 ? seat : 0];
    app->people += !app->seats[seat];
  }
  return TN_OK;
}

static tn_status open_game(view_app *app, const sim_game *game, const char *agents, tn_error *error) {
  app->game = game;
  app->info = sim_game_about(game);
  app->table.line = view_line_new(app->request->number[CLI_SEED], app->request->number[CLI_GAME_NUMBER]);
  TN_TRY(seat_agents(app, agents, error));
  TN_TRY(sim_game_hides(game, &app->hides, error));
  TN_TRY(view_board_open(&app->table.board, game, error));
  return view_thinker_open(&app->thinker, game, error);
}

static void close_game(view_app *app) {
  view_wall_close(&app->wall);
  view_thinker_close(&app->thinker);
  view_shelf_close(&app->shelf);
  view_board_close(&app->table.board);
  view_line_free(&app->table.line);
  cli_agents_free(&app->agents);
  sim_agent_free(app->analyst);
  sim_game_free(app->own_game);
}

/* One core is left for the window. */
static tn_status open_wall(view_app *app, tn_error *error) {
  const cli_request *request = app->request;
  sim_batch_options options = {WALL_GAMES, request->number[CLI_SEED], .machine = request->machine};
  sim_lineup lineup = {};
  if (!options.machine.threads) options.machine.threads = SDL_max(omp_get_max_threads() - 1, 1);
  for (int i = 0; i < app->agents.count; i++) {
    if (app->agents.all[i]->kind == SIM_RANDOM) continue;
    lineup = cli_lineup(&app->agents);
    options.size = SDL_min(options.size, sim_agent_batch(app->agents.all[i], &options.machine));
  }
  if (request->number[CLI_BATCH]) options.size = (int64_t)request->number[CLI_BATCH];
  return view_wall_open(&app->wall, app->game, lineup, &options, error);
}

static tn_status open_typed_line(view_app *app, tn_error *error) {
  cli_board typed;
  view_line line = view_line_new(app->request->number[CLI_SEED], app->request->number[CLI_GAME_NUMBER]);
  tn_status status = cli_board_open(&typed, app->request, error);
  if (!status) status = cli_request_position(app->request, &line.start, error);
  for (size_t ply = 0; ply < json_array_size(typed.played); ply++)
    view_line_branch(&line, (int)ply, (int)json_integer_value(json_array_get(typed.played, ply)));
  cli_board_close(&typed);
  if (status) view_line_free(&line);
  return status ? status : view_table_show(app, line, line.count, error);
}

static tn_status show_shelf(view_app *app, int64_t index, tn_error *error) {
  TN_TRY(view_table_show_record(app, index, error));
  if (app->shelf.skipped)
    snprintf(app->notice, sizeof app->notice, "%lld could not be read. %.900s", (long long)app->shelf.skipped,
             app->shelf.first_skip.message);
  return TN_OK;
}

static void pace_wall(view_app *app) {
  if (!app->wall.batch) return;
  VIEW_LOCKED (&app->wall.worker) {
    app->wall.paused = app->paused || app->at_table;
    app->wall.speed = view_plies_a_second(app);
  }
}

tn_status view_app_open(view_app *app, const cli_request *request, tn_error *error) {
  const char *const *text = request->text, *theme = text[CLI_THEME] ? text[CLI_THEME] : "dark";
  app->request = request;
  app->speed = USUAL_SPEED;
  app->columns = request->number[CLI_COLUMNS] ? (int)request->number[CLI_COLUMNS] : USUAL_COLUMNS;
  app->pointer = (SDL_Point){-1, -1};
  if (!(app->light = !strcasecmp(theme, "light")) && strcasecmp(theme, "dark") != 0)
    return tn_fail(error, TN_INVALID, "--theme cannot be '%.80s'; it is light or dark", theme);
  app->theme = view_theme_of(app->light);
  if (!(app->canvas = view_canvas_create(error))) return error->status;
  TN_TRY(open_game(app, request->game, text[CLI_AGENTS] ? text[CLI_AGENTS] : "random", error));
  if (request->of_records) {
    TN_TRY(view_shelf_open(&app->shelf, *request->operands, app->game, error));
    return show_shelf(app, (int64_t)SDL_min(request->number[CLI_GAME_NUMBER], INT64_MAX), error);
  }
  bool typed = text[CLI_POSITION] || text[CLI_MOVES] || text[CLI_ACTIONS];
  app->paused = typed && !app->people;
  TN_TRY(typed || app->people || text[CLI_GAME_NUMBER] ? open_typed_line(app, error) : open_wall(app, error));
  pace_wall(app);
  return TN_OK;
}

void view_app_close(view_app *app) {
  close_game(app);
  view_canvas_free(app->canvas);
}

/* A file that names no shipped game is read as one of the game that is open. Nothing changes unless it can be read. */
tn_status view_app_browse(view_app *app, const char *path, tn_error *error) {
  sim_game *other = sim_game_of_records(path, NULL);
  view_shelf shelf;
  tn_status status = view_shelf_open(&shelf, path, other ? other : app->game, error);
  if (status) {
    view_shelf_close(&shelf);
    sim_game_free(other);
    return status;
  }
  if (other) {
    close_game(app);
    memset(&app->game, 0, offsetof(view_app, at_table) - offsetof(view_app, game));
    app->at_table = false;
    status = open_game(app, app->own_game = other, "random", error);
  }
  view_wall_close(&app->wall);
  view_shelf_close(&app->shelf);
  app->shelf = shelf;
  if (!status) status = show_shelf(app, 0, error);
  app->quitting = !app->at_table;
  return status;
}

/* ---- Commands ---- */

static tn_status do_on_wall(view_app *app, view_command command, tn_error *error) {
  int64_t first = app->top_row * app->columns;
  view_line line = {};
  switch (command.verb) {
  case VIEW_STEP:
    app->paused = true;
    VIEW_LOCKED (&app->wall.worker) app->wall.steps_owed++;
    return TN_OK;
  case VIEW_ZOOM:
    app->columns = (int)SDL_clamp(app->columns - command.amount * (1 + app->columns / 6), 1, CLI_MOST_COLUMNS);
    app->top_row = first / app->columns;
    return TN_OK;
  case VIEW_SCROLL: app->top_row += command.amount; return TN_OK;
  case VIEW_PAGE: app->top_row += command.amount * app->visible_rows; return TN_OK;
  case VIEW_OPEN:
    app->paused = true;
    if (!view_wall_line(&app->wall, command.amount, &app->table.board, &line, error))
      return view_table_show(app, line, line.count, error);
    view_line_free(&line);
    return error->status;
  default: return command.verb == VIEW_PASTE ? view_table_do(app, command, error) : TN_OK;
  }
}

static void go_back(view_app *app) {
  if (app->helping) app->helping = false;
  else if (app->table.clicked.spot_count) app->table.clicked.spot_count = 0;
  else if (app->at_table && app->wall.batch) {
    app->at_table = app->paused = app->table.thinking = false;
    view_thinker_ask(&app->thinker, NULL, NULL, 0);
  }
}

void view_do(view_app *app, view_command command) {
  tn_error error;
  if (!command.verb) return;
  *app->notice = 0;
  switch (command.verb) {
  case VIEW_HELP: app->helping = !app->helping; break;
  case VIEW_THEME: app->theme = view_theme_of(app->light = !app->light); break;
  case VIEW_QUIT: app->quitting = true; break;
  case VIEW_BACK: go_back(app); break;
  case VIEW_SPEED: app->speed = (int)SDL_clamp(app->speed + command.amount, 0, VIEW_SPEEDS - 1); break;
  case VIEW_PAUSE: app->paused = !app->paused; [[fallthrough]];
  default:
    if ((app->at_table ? view_table_do : do_on_wall)(app, command, &error)) view_notify(app, error.message);
  }
  pace_wall(app);
}

int view_attend(view_app *app) {
  tn_error error = {};
  int wait = -1;
  if (app->at_table) view_table_attend(app, &wait, &error);
  else
    VIEW_LOCKED (&app->wall.worker) error = app->wall.worker.failure;
  if (error.status) view_notify(app, error.message);
  return wait;
}

/* A window that is much larger than usual, as on a dense screen that does not say so, gets larger text too. */
void view_draw(view_app *app, SDL_Surface *surface, float density) {
  float width = (float)surface->w, height = (float)surface->h;
  app->scale = SDL_max(density, SDL_min(width / 1600, height / 1000));
  app->scale = SDL_max(SDL_min(app->scale, SDL_min(width / 720, height / 600)), 0.5f);
  app->stage = (SDL_Rect){0, 0, surface->w - view_pixels(app, PANEL_POINTS), surface->h};
  app->panel = (SDL_Rect){app->stage.w, 0, surface->w - app->stage.w, surface->h};
  app->target_count = 0;
  view_canvas_begin(app->canvas, surface);
  view_fill(app->canvas, app->stage, app->theme.background);
  view_fill(app->canvas, app->panel, app->theme.panel);
  (app->at_table ? view_draw_table : view_draw_wall)(app);
  view_draw_notice(app);
  if (app->helping) view_draw_keys(app);
}
