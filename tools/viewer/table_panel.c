/* The panel beside one board: how it stands, the moves that have no spot to click, an agent's view, and the moves. */
#include "tools/viewer/app.h"

enum { ABREAST = 3, OPTION_ROWS = 5, BEST_MOVES = 4, LINE = 22 };

static void draw_players(view_app *app, SDL_Rect *rest) {
  const view_board *b = &app->table.board;
  for (int player = 0; player < app->info->players; player++) {
    cli_text name = cli_format("Player %d%s%s", player, app->shelf.records ? "" : ": ",
                               app->shelf.records ? "" : app->seat_names[player].text);
    view_row(app, rest, name.text, b->rewards[player] != 0 ? cli_format("%+g", b->rewards[player]).text : "");
  }
}

/* Those that no click, or no further click, tells apart: a pass, a roll, or a choice of promotion. */
static void draw_options(view_app *app, SDL_Rect *rest) {
  view_table *t = &app->table;
  const view_option *listed[SIM_MAX_ACTIONS];
  int count = 0;
  for (const view_option *o = t->options; view_may_move(app) && o < t->options + t->option_count; o++)
    if ((o->spot_count == t->clicked.spot_count || t->planes || view_is_opaque(app)) &&
        view_option_follows(o, &t->clicked))
      listed[count++] = o;
  int rows = (count + ABREAST - 1) / ABREAST;
  t->options_area = (SDL_Rect){};
  if (!count) return;
  view_heading(app, rest, t->clicked.spot_count ? "Which move?" : "Play", rows > OPTION_ROWS ? "scroll for more" : "");
  t->option_scroll = SDL_clamp(t->option_scroll, 0, SDL_max(rows - OPTION_ROWS, 0));
  t->options_area = *rest;
  for (int row = t->option_scroll; row < SDL_min(rows, t->option_scroll + OPTION_ROWS); row++) {
    view_button buttons[ABREAST];
    int abreast = SDL_min(count - row * ABREAST, ABREAST);
    for (int i = 0; i < abreast; i++)
      buttons[i] =
          (view_button){listed[row * ABREAST + i]->name.text, {VIEW_PLAY, listed[row * ABREAST + i]->action}, true};
    view_buttons(app, rest, buttons, abreast);
  }
  t->options_area.h = rest->y - t->options_area.y;
}

static void draw_thought(view_app *app, SDL_Rect *rest) {
  const view_table *t = &app->table;
  const view_thought *thought = &t->thought;
  bool shown[SIM_MAX_ACTIONS] = {};
  if (!t->overlay || t->board.reason || (!view_may_move(app) && view_viewer(app) != SIM_EVERYBODY)) return;
  view_heading(
      app, rest, t->overlay == VIEW_POLICY ? "Policy" : "Visits",
      !t->has_thought
          ? "thinking…"
          : cli_format("%s %+.2f", thought->proven ? "proven" : "value", thought->values[t->board.to_play]).text);
  for (int rank = 0; t->has_thought && rank < SDL_min(BEST_MOVES, t->option_count); rank++) {
    const view_option *best = NULL;
    for (const view_option *o = t->options; o < t->options + t->option_count; o++)
      if (!shown[o->action] && (!best || thought->policy[o->action] > thought->policy[best->action])) best = o;
    if (!best) break;
    float share = thought->policy[best->action];
    shown[best->action] = true;
    view_bar(app, rest, best->name.text,
             (t->overlay == VIEW_POLICY ? cli_format("%.1f%%", 100 * share)
                                        : cli_grouped((uint64_t)thought->visits[best->action]))
                 .text,
             share);
  }
}

/* Two plies to a line. */
static void draw_moves(view_app *app, SDL_Rect *rest) {
  view_table *t = &app->table;
  view_heading(app, rest, "Moves", cli_format("%d of %d", t->board.ply, t->line.count).text);
  int fitting = rest->h / view_pixels(app, LINE), lines = (t->line.count + 1) / 2, size = view_pixels(app, 13);
  int first = SDL_clamp((t->scroll < 0 ? t->board.ply / 2 : t->scroll) - fitting / 2, 0, SDL_max(lines - fitting, 0));
  if (t->scroll >= 0) t->scroll = first + fitting / 2;
  for (int line = first; line < SDL_min(lines, first + fitting); line++) {
    SDL_Rect row = view_take(app, rest, LINE);
    for (int ply = 2 * line; ply < SDL_min(2 * line + 2, t->line.count); ply++) {
      SDL_Rect cell = {row.x + ply % 2 * row.w / 2, row.y, row.w / 2, row.h};
      int middle = cell.y + cell.h / 2, margin = view_pixels(app, 34);
      if (ply + 1 == t->board.ply) view_box(app->canvas, cell, app->theme.raised, view_pixels(app, 5));
      view_text(app->canvas, cell.x + margin - size / 2, middle, (view_pen){size - 2, app->theme.faint, VIEW_RIGHT},
                cli_format("%d", ply + 1).text);
      view_text(app->canvas, cell.x + margin, middle,
                (view_pen){size, ply < t->board.ply ? app->theme.text : app->theme.faint},
                view_move_is_secret(app, ply) ? "?" : t->line.moves[ply].name.text);
      view_target_add(app, cell, (view_command){VIEW_GO_TO, ply + 1});
    }
  }
}

void view_draw_table_panel(view_app *app) {
  const view_table *t = &app->table;
  SDL_Rect rest = view_inset(app->panel, view_pixels(app, 18));
  view_title(app, &rest,
             (app->shelf.records ? cli_format("Record %s of %s", cli_grouped((uint64_t)t->shelf_index + 1).text,
                                              cli_grouped((uint64_t)app->shelf.games).text)
                                 : cli_format("Game %s", cli_grouped(t->line.origin.number).text))
                 .text);
  VIEW_BUTTONS(app, &rest, {"«", {VIEW_GO_TO, 0}}, {"‹", {VIEW_GO_BY, -1}}, {"›", {VIEW_GO_BY, 1}},
               {"»", {VIEW_GO_TO, INT32_MAX}});
  if (app->shelf.records) VIEW_BUTTONS(app, &rest, {"Previous game", {VIEW_PAGE, -1}}, {"Next game", {VIEW_PAGE, 1}});
  else if (app->people) VIEW_BUTTONS(app, &rest, {"Undo", {VIEW_UNDO}}, {"New game", {VIEW_NEW_GAME}});
  else
    VIEW_BUTTONS(app, &rest, {app->paused ? "Go on" : "Pause", {VIEW_PAUSE}},
                 app->wall.batch ? (view_button){"The wall", {VIEW_BACK}} : (view_button){"New game", {VIEW_NEW_GAME}});
  VIEW_BUTTONS(app, &rest, {"Analyse", {VIEW_OVERLAY}, t->overlay}, {"Observation", {VIEW_PLANES}, t->planes});
  view_heading(app, &rest, view_status(app).text, "");
  draw_players(app, &rest);
  draw_options(app, &rest);
  draw_thought(app, &rest);
  draw_moves(app, &rest);
}
