/* Draws the wall: a grid of boards, and plots of what its games have come to. */
#include "engine/game/game.h"
#include "tools/viewer/app.h"

enum { LABELLED_FROM = 220 }; /* the pixels across a board */

typedef struct grid {
  SDL_Rect area;
  int width, height, gap;
  int64_t rows;
} grid;

static SDL_Rect cell_of(const view_app *app, grid g, int64_t slot) {
  return (SDL_Rect){g.area.x + (int)(slot % app->columns) * g.width,
                    g.area.y + (int)(slot / app->columns - app->top_row) * g.height, g.width - g.gap, g.height - g.gap};
}

/* The last picture that was drawn gives the shape of a cell. */
static grid lay_out(view_app *app) {
  grid g = {view_inset(app->stage, view_pixels(app, 12))};
  float shape = app->sketch.width > 0 ? app->sketch.height / app->sketch.width : 1;
  g.width = SDL_max(g.area.w / app->columns, 4);
  g.gap = SDL_clamp(g.width / 16, 1, view_pixels(app, 12));
  g.height = SDL_clamp((int)((float)(g.width - g.gap) * shape + 0.99f) + g.gap, 4, SDL_max(g.area.h, 4));
  g.area.x += (g.area.w - g.width * app->columns + g.gap) / 2;
  g.rows = (app->wall.size + app->columns - 1) / app->columns;
  app->visible_rows = SDL_max(g.area.h / g.height, 1);
  app->top_row = SDL_clamp(app->top_row, 0, SDL_max(g.rows - app->visible_rows, 0));
  return g;
}

static void draw_boards(view_app *app) {
  view_wall *w = &app->wall;
  sim_picture *picture = &app->sketch;
  picture->viewer = SIM_EVERYBODY;
  if (w->shown_count) sim_position_picture(app->game, w->positions, picture);
  grid g = lay_out(app);
  w->first = app->top_row * app->columns;
  w->count = SDL_min(SDL_min((int64_t)(app->visible_rows + 1) * app->columns, w->size - w->first), VIEW_MOST_VISIBLE);
  w->wanted = true;
  uint64_t backdrop = 0;
  for (int64_t slot = SDL_max(w->first, w->shown_first);
       slot < SDL_min(w->first + w->count, w->shown_first + w->shown_count); slot++) {
    SDL_Rect cell = cell_of(app, g, slot);
    picture->pieces_only =
        backdrop && cell.w < LABELLED_FROM &&
        (app->game->notation.picture || (!app->game->notation.draw && app->game->facts.setup.grid.style));
    sim_position_picture(app->game, w->positions + (size_t)(slot - w->shown_first) * app->info->position_bytes,
                         picture);
    if (cell.w < LABELLED_FROM) /* the labels of the backdrop would be specks */
      for (int i = 0; i < picture->backdrop_count; i++)
        if (!picture->marks[i].art && *picture->marks[i].text) picture->marks[i].height = 0;
    if (SDL_PointInRect(&app->pointer, &cell))
      view_box(app->canvas, view_inset(cell, -(g.gap + 1) / 2), app->theme.accent, g.gap);
    view_frame frame = view_frame_in(picture, cell);
    backdrop = view_backdrop(app->canvas, frame, picture, backdrop);
    view_pieces(app->canvas, frame, picture);
    view_target_add(app, cell, (view_command){VIEW_OPEN, slot});
  }
  int thumb = SDL_max((int)(app->stage.h * (int64_t)app->visible_rows / g.rows), view_pixels(app, 24));
  if (g.rows > app->visible_rows)
    view_fill(app->canvas,
              (SDL_Rect){app->stage.w - view_pixels(app, 5),
                         (int)((app->stage.h - thumb) * app->top_row / (g.rows - app->visible_rows)),
                         view_pixels(app, 3), thumb},
              app->theme.faint);
}

static void draw_plot(view_app *app, SDL_Rect *rest, const double *values, int count) {
  SDL_Rect area = view_take(app, rest, 64);
  double most = 0;
  for (int i = 0; i < count; i++) most = SDL_max(most, values[i]);
  view_fill(app->canvas, (SDL_Rect){area.x, area.y + area.h, area.w, view_pixels(app, 1)}, app->theme.raised);
  for (int i = 0; i < count; i++) {
    int left = area.w * i / count, height = (int)SDL_ceil(area.h * cli_ratio(values[i], most));
    view_fill(app->canvas,
              (SDL_Rect){area.x + left, area.y + area.h - height, area.w * (i + 1) / count - left - 1, height},
              app->theme.accent);
  }
}

static void draw_result(view_app *app, SDL_Rect *rest, const char *label, uint64_t games, uint64_t all) {
  double share = cli_ratio((double)games, (double)all);
  view_bar(app, rest, label, cli_format("%.1f%%", 100 * share).text, share);
}

static void draw_panel(view_app *app, const view_totals *t) {
  SDL_Rect rest = view_inset(app->panel, view_pixels(app, 18));
  double speed = view_plies_a_second(app), lengths[VIEW_LENGTH_BINS];
  view_title(app, &rest, cli_format("%s games at once", cli_grouped((uint64_t)app->wall.size).text).text);
  VIEW_BUTTONS(app, &rest, {app->paused ? "Go on" : "Pause", {VIEW_PAUSE}, app->paused}, {"Step", {VIEW_STEP}},
               {"Slower", {VIEW_SPEED, -1}}, {"Faster", {VIEW_SPEED, 1}});
  VIEW_BUTTONS(app, &rest, {"Zoom out", {VIEW_ZOOM, -1}}, {"Zoom in", {VIEW_ZOOM, 1}});
  view_row(app, &rest, "Moves a second", speed ? cli_format("%g", speed).text : "no limit");

  view_heading(app, &rest, "Results", cli_format("%s games", cli_grouped(t->games).text).text);
  for (int player = 0; player < app->info->players; player++)
    draw_result(app, &rest, cli_format("Player %d wins", player).text, t->wins[player], t->games);
  if (t->draws || app->info->players > 1) draw_result(app, &rest, "Draws", t->draws, t->games);
  if (t->truncated) draw_result(app, &rest, "Cut short", t->truncated, t->games);

  view_heading(app, &rest, "Game length",
               t->games ? cli_format("%.1f on average", (double)t->ended_plies / (double)t->games).text : "");
  for (int bin = 0; bin < VIEW_LENGTH_BINS; bin++) lengths[bin] = (double)t->lengths[bin];
  draw_plot(app, &rest, lengths, VIEW_LENGTH_BINS);
  view_row(app, &rest, "0", cli_grouped(t->bin_width * VIEW_LENGTH_BINS).text);

  view_heading(app, &rest, "Steps a second", cli_scaled(t->rates[VIEW_RATES - 1]).text);
  draw_plot(app, &rest, t->rates, VIEW_RATES);
}

void view_draw_wall(view_app *app) {
  view_totals totals = {};
  view_clip(app->canvas, app->stage);
  VIEW_LOCKED (&app->wall.worker) {
    draw_boards(app);
    totals = app->wall.totals;
  }
  view_clip(app->canvas, (SDL_Rect){0, 0, INT16_MAX, INT16_MAX});
  draw_panel(app, &totals);
}
