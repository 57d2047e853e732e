/* Sprites come from SDL_image, which draws the marks' SVG, and from SDL_ttf. A wall has a hundred thousand of a few
 * pixels each, for which a call to SDL's own blitter would cost more than the pixels. */
#include "tools/viewer/canvas.h"

#include "engine/batch/pool.h"
#include "tensor/support/digest.h"
#include "tools/cli/output.h"

#include <SDL_image.h>
#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>

enum { PLACES = 1 << 14, MOST_BYTES = 192 << 20, SMALLEST_TEXT = 3, LARGEST_TEXT = 400 };
constexpr float BLEED = 0.04f; /* a stroke reaches a little beyond its mark */

typedef struct sprite {
  uint64_t key;
  SDL_Surface *image; /* with its colours multiplied by alpha; NULL if it could not be drawn */
} sprite;

struct view_canvas {
  SDL_Surface *surface;
  SDL_Rect clip;
  TTF_Font *fonts[2];
  int font_sizes[2];
  sprite sprites[PLACES];
  size_t count, bytes;
  sim_mark last; /* marks come in runs of one look */
  float last_scale;
  const sprite *last_sprite;
};

static TTF_Font *open_font(const char *name) {
  FcPattern *wanted = FcNameParse((const FcChar8 *)name);
  FcConfigSubstitute(NULL, wanted, FcMatchPattern);
  FcDefaultSubstitute(wanted);
  FcPattern *found = FcFontMatch(NULL, wanted, &(FcResult){});
  FcChar8 *file;
  TTF_Font *font = found && FcPatternGetString(found, FC_FILE, 0, &file) == FcResultMatch
                       ? TTF_OpenFont((char *)file, SMALLEST_TEXT)
                       : NULL;
  if (found) FcPatternDestroy(found);
  FcPatternDestroy(wanted);
  if (font) TTF_SetFontHinting(font, TTF_HINTING_LIGHT);
  return font;
}

view_canvas *view_canvas_create(tn_error *error) {
  view_canvas *canvas = cli_allocate(sizeof *canvas);
  if (!TTF_Init() && (canvas->fonts[0] = open_font("sans-serif")) && (canvas->fonts[1] = open_font("sans-serif:bold")))
    return canvas;
  tn_describe(error, TN_UNAVAILABLE, "the viewer needs a font (Debian: fonts-dejavu-core)");
  view_canvas_free(canvas);
  return NULL;
}

static void forget_sprites(view_canvas *canvas) {
  for (int i = 0; i < PLACES; i++) SDL_FreeSurface(canvas->sprites[i].image);
  memset(canvas->sprites, 0, sizeof canvas->sprites);
  canvas->count = canvas->bytes = 0;
  canvas->last_sprite = NULL;
}

void view_canvas_free(view_canvas *canvas) {
  if (!canvas) return;
  forget_sprites(canvas);
  for (int i = 0; i < 2; i++)
    if (canvas->fonts[i]) TTF_CloseFont(canvas->fonts[i]);
  TTF_Quit();
  FcFini();
  free(canvas);
}

void view_canvas_begin(view_canvas *canvas, SDL_Surface *surface) {
  canvas->surface = surface;
  canvas->clip = (SDL_Rect){0, 0, surface->w, surface->h};
  if (canvas->count > PLACES / 2 || canvas->bytes > MOST_BYTES) forget_sprites(canvas);
}

void view_clip(view_canvas *canvas, SDL_Rect area) {
  if (!SDL_IntersectRect(&area, &(SDL_Rect){0, 0, canvas->surface->w, canvas->surface->h}, &canvas->clip))
    canvas->clip = (SDL_Rect){};
}

/* ---- Pixels ---- */

static uint32_t scaled(uint32_t pixel, uint32_t by) {
  return ((pixel & 0xff00ff) * by >> 8 & 0xff00ff) | ((pixel >> 8 & 0xff00ff) * by & 0xff00ff00);
}
static uint32_t over(uint32_t top, uint32_t under) { return top + scaled(under, 256 - (top >> 24)); }
static uint32_t premultiplied(uint32_t rgb, uint32_t alpha) { return scaled(rgb & 0xffffff, alpha + 1) | alpha << 24; }
static uint32_t *row_of(const SDL_Surface *surface, int y) {
  return (uint32_t *)((char *)surface->pixels + (ptrdiff_t)y * surface->pitch);
}

void view_fill(view_canvas *canvas, SDL_Rect area, uint32_t colour) {
  uint32_t top = premultiplied(colour, 255 - (colour >> 24));
  if (!SDL_IntersectRect(&area, &canvas->clip, &area)) return;
  if (!(colour >> 24)) SDL_FillRect(canvas->surface, &area, top);
  for (int y = area.y; colour >> 24 && y < area.y + area.h; y++)
    for (uint32_t *pixel = row_of(canvas->surface, y) + area.x, *end = pixel + area.w; pixel < end; pixel++)
      *pixel = over(top, *pixel);
}

static void blend(view_canvas *canvas, const SDL_Surface *image, int x, int y) {
  if (!image) return;
  const SDL_Rect *clip = &canvas->clip;
  int left = SIM_MOST(x, clip->x), width = SIM_LEAST(x + image->w, clip->x + clip->w) - left;
  for (int row = SIM_MOST(y, clip->y), end = SIM_LEAST(y + image->h, clip->y + clip->h); width > 0 && row < end;
       row++) {
    uint32_t *restrict to = row_of(canvas->surface, row) + left;
    const uint32_t *restrict from = row_of(image, row - y) + left - x;
    for (int i = 0; i < width; i++) to[i] = over(from[i], to[i]);
  }
}

/* ---- Sprites ---- */

static uint64_t key_of(tn_digest digest) { return digest.half[0] | 1; }

static sprite *find(view_canvas *canvas, uint64_t key) {
  size_t place = key >> 8 & (PLACES - 1);
  while (canvas->sprites[place].key && canvas->sprites[place].key != key) place = (place + 1) % PLACES;
  return &canvas->sprites[place];
}

/* Takes over the image. */
static sprite *remember(view_canvas *canvas, uint64_t key, SDL_Surface *image) {
  if (canvas->count > PLACES * 7 / 8) forget_sprites(canvas);
  sprite *place = find(canvas, key);
  *place = (sprite){key, image ? SDL_ConvertSurfaceFormat(image, SDL_PIXELFORMAT_ARGB8888, 0) : NULL};
  SDL_FreeSurface(image);
  canvas->count++;
  for (int y = 0; place->image && y < place->image->h; y++, canvas->bytes += (size_t)place->image->pitch)
    for (uint32_t *pixel = row_of(place->image, y), *end = pixel + place->image->w; pixel < end; pixel++)
      *pixel = premultiplied(*pixel, *pixel >> 24);
  return place;
}

/* The image has whole pixels, with the frame's centre at its own. */
static SDL_Surface *draw_marks(const sim_mark *marks, int count, sim_mark frame, float scale) {
  enum { LARGEST = 8192 };
  float width = SDL_ceilf(frame.width * scale), height = SDL_ceilf(frame.height * scale);
  if (!(width >= 1 && height >= 1 && width <= LARGEST && height <= LARGEST)) return NULL;
  frame.width = width / scale;
  frame.height = height / scale;
  cli_capture svg;
  sim_marks_svg(marks, count, &frame, cli_capture_open(&svg));
  fclose(svg.file);
  SDL_RWops *source = SDL_RWFromConstMem(svg.text, (int)svg.size);
  SDL_Surface *image = IMG_LoadSizedSVG_RW(source, (int)width, (int)height);
  SDL_RWclose(source);
  free(svg.text);
  return image;
}

static tn_digest add_look(tn_digest digest, const sim_mark *m, float scale) {
  const float sizes[] = {m->width, m->height, m->rounding, m->turned, scale};
  const uint64_t paints[] = {m->fill, m->stroke, (uintptr_t)m->art};
  return tn_digest_add(tn_digest_add(digest, sizes, sizeof sizes), paints, sizeof paints);
}

static bool look_alike(const sim_mark *a, const sim_mark *b) {
  return a->fill == b->fill && a->art == b->art && a->stroke == b->stroke && a->width == b->width &&
         a->height == b->height && a->rounding == b->rounding && a->turned == b->turned;
}

static const sprite *sprite_of(view_canvas *canvas, const sim_mark *mark, float scale) {
  if (canvas->last_sprite && scale == canvas->last_scale && look_alike(mark, &canvas->last)) return canvas->last_sprite;
  uint64_t key = key_of(add_look((tn_digest){}, mark, scale));
  const sprite *found = find(canvas, key);
  if (!found->key) {
    float bleed = mark->stroke && !mark->art ? 2 * BLEED : 0;
    found =
        remember(canvas, key,
                 draw_marks(mark, 1, (sim_mark){mark->x, mark->y, mark->width + bleed, mark->height + bleed}, scale));
  }
  canvas->last = *mark;
  canvas->last_scale = scale;
  return canvas->last_sprite = found;
}

static int nearest(float x) { return (int)(SIM_MOST(SIM_LEAST(x, 1e5f), -1e5f) + 131072.5f) - 131072; }

static void blend_centred(view_canvas *canvas, const SDL_Surface *image, float x, float y) {
  if (image) blend(canvas, image, nearest(x - (float)image->w / 2), nearest(y - (float)image->h / 2));
}

/* ---- What is drawn ---- */

int view_text(view_canvas *canvas, int x, int y, view_pen pen, const char *text) {
  if (pen.size < SMALLEST_TEXT || pen.size > LARGEST_TEXT || !*text) return 0;
  const uint32_t look[] = {(uint32_t)pen.size, pen.colour, pen.bold};
  uint64_t key = key_of(tn_digest_add(tn_digest_of(text, strlen(text)), look, sizeof look));
  const sprite *found = find(canvas, key);
  if (!found->key) {
    if (canvas->font_sizes[pen.bold] != pen.size)
      TTF_SetFontSize(canvas->fonts[pen.bold], canvas->font_sizes[pen.bold] = pen.size);
    SDL_Color colour = {(Uint8)(pen.colour >> 16), (Uint8)(pen.colour >> 8), (Uint8)pen.colour, 255};
    found = remember(canvas, key, TTF_RenderUTF8_Blended(canvas->fonts[pen.bold], text, colour));
  }
  if (!found->image) return 0;
  if (pen.colour) blend(canvas, found->image, x - found->image->w * (int)pen.anchor / 2, y - found->image->h / 2);
  return found->image->w;
}

void view_mark(view_canvas *canvas, view_frame frame, const sim_mark *mark) {
  float x = frame.x + mark->x * frame.scale, y = frame.y + mark->y * frame.scale;
  if (mark->art || !*mark->text) blend_centred(canvas, sprite_of(canvas, mark, frame.scale)->image, x, y);
  else
    view_text(canvas, nearest(x), nearest(y), (view_pen){nearest(mark->height * frame.scale), mark->fill, VIEW_CENTRE},
              mark->text);
}

void view_box(view_canvas *canvas, SDL_Rect area, uint32_t colour, int rounding) {
  float width = (float)area.w, height = (float)area.h;
  view_mark(canvas, (view_frame){(float)area.x, (float)area.y, 1},
            &(sim_mark){width / 2, height / 2, width, height, colour, .rounding = (float)rounding});
}

view_frame view_frame_in(const sim_picture *picture, SDL_Rect area) {
  float scale = SDL_max(SDL_min((float)area.w / picture->width, (float)area.h / picture->height), 0.01f);
  /* With a whole number of pixels to a cell, pieces sit squarely on their lines. */
  if (scale > 12) scale = SDL_floorf(scale);
  return (view_frame){(float)area.x + SDL_floorf(((float)area.w - scale * picture->width) / 2),
                      (float)area.y + SDL_floorf(((float)area.h - scale * picture->height) / 2), scale};
}

uint64_t view_backdrop(view_canvas *canvas, view_frame frame, const sim_picture *picture, uint64_t key) {
  sim_mark whole = {picture->width / 2, picture->height / 2, picture->width, picture->height};
  if (!picture->pieces_only) {
    tn_digest digest = add_look((tn_digest){}, &whole, frame.scale);
    for (const sim_mark *m = picture->marks; m < picture->marks + picture->backdrop_count; m++)
      if (m->art || !*m->text) digest = tn_digest_add(add_look(digest, m, 0), (float[]){m->x, m->y}, 2 * sizeof(float));
    if (!find(canvas, key = key_of(digest))->key)
      remember(canvas, key, draw_marks(picture->marks, picture->backdrop_count, whole, frame.scale));
  }
  blend_centred(canvas, find(canvas, key)->image, frame.x + whole.x * frame.scale, frame.y + whole.y * frame.scale);
  for (const sim_mark *m = picture->marks; m < picture->marks + picture->backdrop_count; m++)
    if (!m->art && *m->text) view_mark(canvas, frame, m);
  return key;
}

void view_pieces(view_canvas *canvas, view_frame frame, const sim_picture *picture) {
  for (int i = picture->backdrop_count; i < picture->mark_count; i++) view_mark(canvas, frame, &picture->marks[i]);
}
