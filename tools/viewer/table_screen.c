/* Draws one board, with its last move, its legal moves and what an agent makes of them, or else its observation. */
#include "engine/game/game.h"
#include "tools/viewer/app.h"

enum { HINT = 0x3056b4ff, OVERLAID = 10 };

static void shade(view_app *app, view_frame frame, const sim_spot *spot, uint32_t colour) {
  view_mark(app->canvas, frame, &(sim_mark){spot->x, spot->y, spot->width, spot->height, colour, .rounding = 0.1f});
}

static void dot(view_app *app, view_frame frame, const sim_spot *spot, float size, uint32_t colour) {
  float y = spot->height > 5.5f ? spot->y - spot->height / 2 + 0.5f : spot->y;
  view_mark(app->canvas, frame, &(sim_mark){spot->x, y, size, size, colour, .rounding = size / 2});
}

/* It is shaded under the pieces. A stone could cover that, so one that was placed gets a dot on top instead. */
static void draw_last_move(view_app *app, view_frame frame, bool on_top) {
  const view_table *t = &app->table;
  if (!t->board.ply || view_move_is_secret(app, t->board.ply - 1)) return;
  app->sketch.pieces_only = false;
  sim_position_picture(app->game, t->board.previous, &app->sketch);
  view_option last = view_option_of(&app->sketch, 0, t->line.moves[t->board.ply - 1].name);
  for (int i = 0; i < last.spot_count; i++) {
    const sim_spot *spot = &app->sketch.spots[last.spots[i]];
    bool tall = spot->height > 2, placed = last.spot_count == 1 && app->game->facts.setup.grid.style && !tall;
    if (on_top && placed) dot(app, frame, spot, 0.26f, 0xf59e0b);
    if (!on_top && !placed) shade(app, frame, spot, tall ? 0xd0ffffff : app->theme.highlight | 0x60000000);
  }
}

/* A dot on each spot that ends a move, which is small where most do, as in Go. A piece that can move has a bar. */
static void draw_choices(view_app *app, view_frame frame) {
  const view_table *t = &app->table;
  int depth = t->clicked.spot_count;
  enum { NOTHING, END, START } next[SIM_MAX_SPOTS] = {};
  for (const view_option *o = t->options; o < t->options + t->option_count; o++)
    if (o->spot_count > depth && view_option_follows(o, &t->clicked))
      next[o->spots[depth]] = o->spot_count > depth + 1 ? START : END;
  for (int i = 0; i < app->picture.spot_count; i++) {
    const sim_spot *s = &app->picture.spots[i];
    SDL_Rect area = {(int)(frame.x + (s->x - s->width / 2) * frame.scale),
                     (int)(frame.y + (s->y - s->height / 2) * frame.scale), (int)(s->width * frame.scale) + 1,
                     (int)(s->height * frame.scale) + 1};
    view_target_add(app, area, (view_command){VIEW_SPOT, i});
    if (!next[i]) continue;
    if (SDL_PointInRect(&app->pointer, &area)) shade(app, frame, s, app->theme.accent | 0xa0000000);
    if (t->has_thought && t->overlay) continue;
    if (next[i] == END) dot(app, frame, s, !depth && t->option_count > 40 ? 0.13f : 0.24f, HINT);
    else
      view_mark(app->canvas, frame,
                &(sim_mark){s->x, s->y + s->height / 2 - 0.05f, 0.5f, 0.06f, HINT, .rounding = 0.03f});
  }
}

/* Moves that end on one spot add up there. Only the best spots are shown. */
static void draw_overlay(view_app *app, view_frame frame) {
  const view_table *t = &app->table;
  float amounts[SIM_MAX_SPOTS] = {}, most = 0;
  for (const view_option *o = t->options; o < t->options + t->option_count; o++) {
    if (!o->spot_count || !view_option_follows(o, &t->clicked)) continue;
    float *amount = &amounts[o->spots[o->spot_count - 1]];
    *amount += t->overlay == VIEW_POLICY ? 100 * t->thought.policy[o->action] : (float)t->thought.visits[o->action];
    most = SDL_max(most, *amount);
  }
  for (int i = 0; i < app->picture.spot_count; i++) {
    int better = 0;
    for (int other = 0; other < app->picture.spot_count; other++) better += amounts[other] > amounts[i];
    if (amounts[i] < 0.5f || better >= OVERLAID) continue;
    const sim_spot *s = &app->picture.spots[i];
    uint32_t faded = (uint32_t)(10 * (1 - SDL_sqrtf(amounts[i] / most))) * 16 + 16;
    view_mark(app->canvas, frame, &(sim_mark){s->x, s->y, 0.72f, 0.72f, 0x5b34c9 | faded << 24, .rounding = 0.36f});
    sim_mark label = {s->x, s->y, 0, amounts[i] < 1000 ? 0.25f : 0.19f, 0xffffff};
    snprintf(label.text, sizeof label.text, t->overlay == VIEW_POLICY ? "%.0f%%" : "%.0f", amounts[i]);
    view_mark(app->canvas, frame, &label);
  }
}

static void draw_board(view_app *app, SDL_Rect area) {
  const view_table *t = &app->table;
  view_frame frame = view_frame_in(&app->picture, area);
  view_backdrop(app->canvas, frame, &app->picture, 0);
  draw_last_move(app, frame, false);
  for (int i = 0; i < t->clicked.spot_count; i++)
    shade(app, frame, &app->picture.spots[t->clicked.spots[i]], app->theme.accent | 0x60000000);
  view_pieces(app->canvas, frame, &app->picture);
  draw_last_move(app, frame, true);
  if (view_may_move(app)) draw_choices(app, frame);
  if (t->has_thought && t->overlay && (view_may_move(app) || view_viewer(app) == SIM_EVERYBODY))
    draw_overlay(app, frame);
}

/* ---- The observation ---- */

typedef struct planes {
  int count, rows, columns;
  bool last; /* the planes are the last axis */
} planes;

static planes planes_of(const view_app *app) {
  enum { ROW = 16 };
  tn_shape shape = app->info->observation_shape;
  int cells = (int)tn_cells(shape), last = app->game->facts.channels_last && shape.rank > 2;
  if (shape.rank < 2) return (planes){1, (cells + ROW - 1) / ROW, SDL_min(cells, ROW)};
  int rows = shape.extent[shape.rank - 2 - last], columns = shape.extent[shape.rank - 1 - last];
  return (planes){cells / rows / columns, rows, columns, last};
}

static void draw_planes(view_app *app, SDL_Rect area) {
  view_board *b = &app->table.board;
  if (view_board_observe(b, view_viewer(app) < 0 ? b->to_play : view_viewer(app), NULL)) return;
  planes p = planes_of(app);
  int label = view_pixels(app, 16), side = 0, abreast = 1, cells = (int)tn_cells(app->info->observation_shape);
  for (int across = 1; across <= p.count; across++) {
    int down = (p.count + across - 1) / across,
        fits = SDL_min((area.w / across - label / 2) / p.columns, (area.h / down - label) / p.rows);
    if (fits > side) side = fits, abreast = across;
  }
  side = SDL_min(side, view_pixels(app, 64));
  int width = side * p.columns + label / 2, height = side * p.rows + label;
  area.x += (area.w - abreast * width) / 2;
  area.y += (area.h - (p.count + abreast - 1) / abreast * height) / 2;
  for (int i = 0; i < cells; i++) {
    int plane = p.last ? i % p.count : i / (p.rows * p.columns), cell = p.last ? i / p.count : i % (p.rows * p.columns);
    int x = area.x + plane % abreast * width, y = area.y + plane / abreast * height;
    float value = b->observation[i], strength = value ? 0.3f + 0.7f * SDL_min(SDL_fabsf(value), 1) : 0;
    SDL_Rect box = {x + cell % p.columns * side, y + label + cell / p.columns * side, side - (side > 4),
                    side - (side > 4)};
    if (!cell)
      view_text(app->canvas, x, y + label / 2, (view_pen){view_pixels(app, 10), app->theme.faint},
                cli_format("%d", plane).text);
    view_fill(app->canvas, box, app->theme.raised);
    if (strength > 0)
      view_fill(app->canvas, box, (value < 0 ? SIM_RED : app->theme.accent) | (uint32_t)(255 * (1 - strength)) << 24);
    if (value != 0 && value != 1)
      view_text(app->canvas, box.x + side / 2, box.y + side / 2,
                (view_pen){side * 3 / 10, app->theme.on_accent, VIEW_CENTRE}, cli_format("%.2g", value).text);
  }
}

/* A game that keeps secrets and has no picture of its own could give them away, except through its observation. */
bool view_is_opaque(const view_app *app) { return view_viewer(app) != SIM_EVERYBODY && !app->game->notation.picture; }

bool view_move_is_secret(const view_app *app, int ply) {
  return view_viewer(app) != SIM_EVERYBODY && !app->game->facts.shipped && !app->table.board.reason &&
         app->table.line.moves[ply].mover != view_viewer(app);
}

void view_draw_table(view_app *app) {
  SDL_Rect area = view_inset(app->stage, view_pixels(app, 24));
  (app->table.planes || view_is_opaque(app) ? draw_planes : draw_board)(app, area);
  view_draw_table_panel(app);
}
