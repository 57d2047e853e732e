/* Pixels in memory, and drawing on them. Every shape and word is drawn once, smoothly, and then copied. */
#ifndef TOOLS_VIEWER_CANVAS_H
#define TOOLS_VIEWER_CANVAS_H

#include <SDL.h>
#include <simul/picture.h>

typedef struct view_canvas view_canvas;

view_canvas *view_canvas_create(tn_error *error);
void view_canvas_free(view_canvas *canvas);
/* Starts a frame on a surface of SDL_PIXELFORMAT_RGB888. */
void view_canvas_begin(view_canvas *canvas, SDL_Surface *surface);
void view_clip(view_canvas *canvas, SDL_Rect area);

/* Colours are as in a sim_mark. */
void view_fill(view_canvas *canvas, SDL_Rect area, uint32_t colour);
void view_box(view_canvas *canvas, SDL_Rect area, uint32_t colour, int rounding);

typedef enum view_anchor { VIEW_LEFT, VIEW_CENTRE, VIEW_RIGHT } view_anchor;
typedef struct view_pen {
  int size;
  uint32_t colour;
  view_anchor anchor;
  bool bold;
} view_pen;

/* `y` is the middle of the line. Returns the width. A pen with no colour only measures. */
int view_text(view_canvas *canvas, int x, int y, view_pen pen, const char *text);

/* Where a picture's origin is, and the pixels of its unit. */
typedef struct view_frame {
  float x, y, scale;
} view_frame;

/* As large as fits, in the middle. */
view_frame view_frame_in(const sim_picture *picture, SDL_Rect area);
void view_mark(view_canvas *canvas, view_frame frame, const sim_mark *mark);
/* Gives the backdrop's key. With that key, a later picture in the same frame needs no backdrop of its own. */
uint64_t view_backdrop(view_canvas *canvas, view_frame frame, const sim_picture *picture, uint64_t key);
void view_pieces(view_canvas *canvas, view_frame frame, const sim_picture *picture);

#endif
