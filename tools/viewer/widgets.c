/* The parts of the side panel, and the themes. */
#include "tools/viewer/app.h"

static const char dark[] = {
#embed "../../assets/themes/dark.json"
    , 0};
static const char light[] = {
#embed "../../assets/themes/light.json"
    , 0};

static uint32_t colour_in(const json_t *theme, const char *name) {
  const char *text = json_string_value(json_object_get(theme, name));
  return text ? (uint32_t)strtoul(text + 1, NULL, 16) : 0;
}

view_theme view_theme_of(bool is_light) {
  json_t *file = json_loads(is_light ? light : dark, 0, NULL);
#define COLOUR(name) .name = colour_in(file, #name)
  view_theme theme = {COLOUR(background), COLOUR(panel),  COLOUR(raised),    COLOUR(text),
                      COLOUR(faint),      COLOUR(accent), COLOUR(on_accent), COLOUR(highlight)};
  json_decref(file);
  return theme;
}

int view_pixels(const view_app *app, float points) { return (int)SDL_lroundf(points * app->scale); }
SDL_Rect view_inset(SDL_Rect area, int by) {
  return (SDL_Rect){area.x + by, area.y + by, area.w - 2 * by, area.h - 2 * by};
}

SDL_Rect view_take(const view_app *app, SDL_Rect *rest, float points) {
  SDL_Rect taken = {rest->x, rest->y, rest->w, view_pixels(app, points)};
  rest->y += taken.h;
  rest->h -= taken.h;
  return taken;
}

void view_target_add(view_app *app, SDL_Rect area, view_command command) {
  if (app->target_count < VIEW_MOST_TARGETS) app->targets[app->target_count++] = (view_target){area, command};
}

/* Text that is too wide loses its end. */
static int fit_text(view_app *app, SDL_Rect area, view_pen pen, const char *text) {
  cli_text shown = cli_format("%s", text);
  view_pen ruler = {pen.size, 0, pen.anchor, pen.bold};
  for (int length = (int)strlen(shown.text); length > 0 && view_text(app->canvas, 0, 0, ruler, shown.text) > area.w;)
    shown = cli_format("%.*s…", length -= 1 + length / 16, text);
  return view_text(app->canvas, area.x + area.w * (int)pen.anchor / 2, area.y + area.h / 2, pen, shown.text);
}

static void pair(view_app *app, SDL_Rect area, const char *left, uint32_t colour, const char *right, bool bold) {
  int size = view_pixels(app, 13);
  area.w -=
      fit_text(app, area, (view_pen){size, bold ? app->theme.faint : app->theme.text, VIEW_RIGHT}, right) + size / 2;
  fit_text(app, area, (view_pen){size, colour, VIEW_LEFT, bold}, left);
}

void view_title(view_app *app, SDL_Rect *rest, const char *subtitle) {
  SDL_Rect top = view_take(app, rest, 30);
  view_draw_button(app, (SDL_Rect){top.x + top.w - top.h, top.y, top.h, top.h}, (view_button){"?", {VIEW_HELP}});
  top.w -= top.h;
  fit_text(app, top, (view_pen){view_pixels(app, 21), app->theme.text, VIEW_LEFT, true}, app->info->name);
  fit_text(app, view_take(app, rest, 24), (view_pen){view_pixels(app, 13), app->theme.faint}, subtitle);
  view_take(app, rest, 8);
}

void view_heading(view_app *app, SDL_Rect *rest, const char *left, const char *right) {
  view_take(app, rest, 12);
  pair(app, view_take(app, rest, 26), left, app->theme.text, right, true);
}

void view_row(view_app *app, SDL_Rect *rest, const char *left, const char *right) {
  pair(app, view_take(app, rest, 22), left, app->theme.faint, right, false);
}

void view_bar(view_app *app, SDL_Rect *rest, const char *left, const char *right, double share) {
  view_row(app, rest, left, right);
  SDL_Rect bar = view_take(app, rest, 4);
  view_fill(app->canvas, bar, app->theme.raised);
  bar.w = share > 0 ? (int)(bar.w * SDL_min(share, 1)) : 0;
  view_fill(app->canvas, bar, app->theme.accent);
  view_take(app, rest, 2);
}

void view_draw_button(view_app *app, SDL_Rect area, view_button button) {
  int rounding = view_pixels(app, 6);
  view_box(app->canvas, area, button.lit ? app->theme.accent : app->theme.raised, rounding);
  if (SDL_PointInRect(&app->pointer, &area)) view_box(app->canvas, area, app->theme.text | 0xe0000000, rounding);
  fit_text(app, area,
           (view_pen){view_pixels(app, 13), button.lit ? app->theme.on_accent : app->theme.text, VIEW_CENTRE},
           button.label);
  view_target_add(app, area, button.command);
}

void view_buttons(view_app *app, SDL_Rect *rest, const view_button *buttons, int count) {
  SDL_Rect row = view_take(app, rest, 30);
  int gap = view_pixels(app, 6), pitch = (row.w + gap) / count;
  for (int i = 0; i < count; i++)
    view_draw_button(app, (SDL_Rect){row.x + i * pitch, row.y, pitch - gap, row.h}, buttons[i]);
  view_take(app, rest, 6);
}

/* It may be longer than any other text, so it takes as many lines as it needs. */
void view_draw_notice(view_app *app) {
  enum { LETTER = 8, LINE = 20, MARGIN = 12 };
  SDL_Rect box = view_inset(app->stage, view_pixels(app, MARGIN));
  int length = (int)strlen(app->notice),
      per_line = SDL_clamp(box.w / view_pixels(app, LETTER), 16, (int)sizeof(cli_text) - 1);
  int lines = (length + per_line - 1) / per_line, height = view_pixels(app, (float)(LINE * lines + MARGIN));
  if (!lines) return;
  box = (SDL_Rect){box.x, box.y + box.h - height, box.w, height};
  view_box(app->canvas, box, app->theme.accent, view_pixels(app, 6));
  view_take(app, &box, MARGIN / 2.0f);
  for (int line = 0; line < lines; line++)
    fit_text(app, view_take(app, &box, LINE), (view_pen){view_pixels(app, 13), app->theme.on_accent, VIEW_CENTRE},
             cli_format("%.*s", per_line, app->notice + line * per_line).text);
}
