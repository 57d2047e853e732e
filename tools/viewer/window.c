/* The window sleeps until an event comes, from the user or from a worker, and then draws one frame. */
#include "tools/viewer/window.h"

#include <SDL_image.h>

enum { SMALLEST_WIDTH = 480, SMALLEST_HEIGHT = 360 };
constexpr double BETWEEN_FRAMES = 1.0 / 60;

typedef struct window {
  SDL_Window *window;
  SDL_Renderer *renderer;
  SDL_Texture *texture;
  SDL_Point size; /* in pixels */
  float density;
  cli_text title;
} window;

static tn_status fail(const char *what, tn_error *error) {
  return tn_fail(error, TN_UNAVAILABLE, "cannot %s: %s", what, SDL_GetError());
}

/* SDL would fall back on a driver that shows nothing. */
tn_status view_find_display(tn_error *error) {
  SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
  SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
  SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
  SDL_SetHint(SDL_HINT_VIDEODRIVER, getenv("WAYLAND_DISPLAY") ? "wayland,x11" : "x11");
  if (!SDL_Init(SDL_INIT_VIDEO)) return TN_OK;
  return tn_fail(error, TN_UNAVAILABLE,
                 "the viewer found no display (%.200s); set DISPLAY, or use --screenshot FILE.png", SDL_GetError());
}

static cli_text title_of(view_app *app) {
  if (app->at_table)
    return cli_format("%s, game %llu, ply %d. %s", app->info->name, (unsigned long long)app->table.line.origin.number,
                      app->table.board.ply, view_status(app).text);
  uint64_t plies = 0;
  VIEW_LOCKED (&app->wall.worker) plies = app->wall.totals.plies;
  return app->paused ? cli_format("%s, paused after %llu steps", app->info->name, (unsigned long long)plies)
                     : cli_format("%s, %s games", app->info->name, cli_grouped((uint64_t)app->wall.size).text);
}

static tn_status draw(window *w, view_app *app, tn_error *error) {
  SDL_Point size, points;
  SDL_Surface *surface;
  if (SDL_GetRendererOutputSize(w->renderer, &size.x, &size.y)) return fail("measure the window", error);
  SDL_GetWindowSize(w->window, &points.x, &points.y);
  w->density = (float)size.x / (float)points.x;
  if (size.x != w->size.x || size.y != w->size.y) {
    if (w->texture) SDL_DestroyTexture(w->texture);
    w->texture = SDL_CreateTexture(w->renderer, SDL_PIXELFORMAT_RGB888, SDL_TEXTUREACCESS_STREAMING, size.x, size.y);
    w->size = size;
  }
  if (SDL_LockTextureToSurface(w->texture, NULL, &surface)) return fail("draw", error);
  view_draw(app, surface, w->density);
  SDL_UnlockTexture(w->texture);
  SDL_RenderClear(w->renderer);
  SDL_RenderCopy(w->renderer, w->texture, NULL, NULL);
  SDL_RenderPresent(w->renderer);
  cli_text title = title_of(app);
  if (strcmp(title.text, w->title.text) != 0) SDL_SetWindowTitle(w->window, (w->title = title).text);
  return TN_OK;
}

static void point_at(const window *w, view_app *app, int x, int y) {
  app->pointer = (SDL_Point){(int)((float)x * w->density), (int)((float)y * w->density)};
}

/* What was drawn last is on top. */
static view_command command_at(const view_app *app) {
  for (int i = app->target_count; i--;)
    if (SDL_PointInRect(&app->pointer, &app->targets[i].area)) return app->targets[i].command;
  return (view_command){};
}

/* Dragging a piece is two clicks. */
static void release(view_app *app) {
  view_command command = command_at(app);
  const view_option *clicked = &app->table.clicked;
  if (command.verb == VIEW_SPOT && clicked->spot_count == 1 && command.amount != *clicked->spots) view_do(app, command);
}

/* Returns whether what a click means may have changed. */
static bool handle(const window *w, view_app *app, const SDL_Event *event) {
  tn_error error;
  switch (event->type) {
  case SDL_QUIT: view_do(app, (view_command){VIEW_QUIT}); return true;
  case SDL_KEYDOWN: view_do(app, view_command_for_key(app, event->key.keysym)); return true;
  case SDL_TEXTINPUT: view_do(app, (view_command){*event->text.text == '?' ? VIEW_HELP : VIEW_NOTHING}); return true;
  case SDL_MOUSEMOTION: point_at(w, app, event->motion.x, event->motion.y); return false;
  case SDL_MOUSEBUTTONDOWN:
  case SDL_MOUSEBUTTONUP:
    point_at(w, app, event->button.x, event->button.y);
    if (event->button.button == SDL_BUTTON_LEFT && event->button.state == SDL_PRESSED) view_do(app, command_at(app));
    else if (event->button.button == SDL_BUTTON_LEFT) release(app);
    return true;
  case SDL_MOUSEWHEEL:
    view_do(app, SDL_GetModState() & KMOD_CTRL ? (view_command){VIEW_ZOOM, event->wheel.y}
                                               : (view_command){VIEW_SCROLL, -event->wheel.y});
    return false;
  case SDL_DROPFILE:
    if (view_app_browse(app, event->drop.file, &error)) view_notify(app, error.message);
    [[fallthrough]];
  case SDL_DROPTEXT: SDL_free(event->drop.file); return true;
  default: return false;
  }
}

static int by_length(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static tn_status run(window *w, view_app *app, double seconds, tn_error *error) {
  enum { TIMED = 4096, AN_HOUR = 3600 * 1000 };
  double lengths[TIMED], end = cli_now() + seconds;
  size_t frames = 0;
  while (!app->quitting && !cli_interrupted() && (!seconds || cli_now() < end)) {
    double start = cli_now();
    int wait = view_attend(app);
    TN_TRY(draw(w, app, error));
    lengths[frames++ % TIMED] = cli_now() - start;
    if (start + BETWEEN_FRAMES > cli_now()) SDL_Delay((Uint32)SDL_max(1000 * (start + BETWEEN_FRAMES - cli_now()), 0));
    SDL_Event event;
    bool more = SDL_WaitEventTimeout(&event, seconds ? 0 : wait < 0 ? AN_HOUR : wait);
    while (more) more = !handle(w, app, &event) && SDL_PollEvent(&event);
  }
  if (!seconds || !frames) return TN_OK;
  qsort(lengths, frames = SDL_min(frames, TIMED), sizeof *lengths, by_length);
  printf("%zu frames of %lld boards: half took under %.1f ms, and 19 in 20 under %.1f ms\n", frames,
         app->at_table ? 1 : (long long)app->wall.count, 1000 * lengths[frames / 2], 1000 * lengths[frames * 19 / 20]);
  return TN_OK;
}

tn_status view_run_window(view_app *app, SDL_Point size, double seconds, tn_error *error) {
  window w = {SDL_CreateWindow("Simul", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, size.x, size.y,
                               SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI)};
  if (!w.window) return fail("open a window", error);
  SDL_SetWindowMinimumSize(w.window, SMALLEST_WIDTH, SMALLEST_HEIGHT);
  if (seconds) view_do(app, (view_command){VIEW_SPEED, VIEW_SPEEDS});
  tn_status status = (w.renderer = SDL_CreateRenderer(w.window, -1, 0)) ? run(&w, app, seconds, error)
                                                                        : fail("draw in a window", error);
  if (w.renderer) SDL_DestroyRenderer(w.renderer);
  SDL_DestroyWindow(w.window);
  return status;
}

/* ---- Screenshots ---- */

/* A wall runs until each slot has finished about one game, or for a few seconds, so that it has something to show. */
static tn_status settle_wall(view_app *app, SDL_Surface *surface, tn_error *error) {
  constexpr double MOST_SECONDS = 3;
  view_wall *w = &app->wall;
  double end = cli_now() + MOST_SECONDS;
  view_do(app, (view_command){VIEW_SPEED, VIEW_SPEEDS});
  for (int calm = 0; calm < 3 && !cli_interrupted(); SDL_Delay(5)) {
    if (calm) view_draw(app, surface, 1);
    VIEW_LOCKED (&w->worker) {
      *error = w->worker.failure;
      w->paused |= cli_now() > end || (w->totals.games > 2 * (uint64_t)w->size && w->totals.rates[VIEW_RATES - 1] > 0);
      calm += w->paused && w->shown_count == w->count && w->shown_first == w->first;
    }
    if (error->status) return error->status;
  }
  return TN_OK;
}

tn_status view_screenshot(view_app *app, SDL_Point size, const char *path, tn_error *error) {
  SDL_Surface *surface = SDL_CreateRGBSurfaceWithFormat(0, size.x, size.y, 32, SDL_PIXELFORMAT_RGB888);
  if (!surface) return fail("draw", error);
  tn_status status = app->at_table ? TN_OK : settle_wall(app, surface, error);
  if (!status) view_draw(app, surface, 1);
  if (!status && IMG_SavePNG(surface, path))
    status = tn_fail(error, TN_BAD_FILE, "cannot write '%.800s': %s", path, SDL_GetError());
  SDL_FreeSurface(surface);
  return status;
}
