/* Adding marks and spots to a picture. */
#include <simul/picture.h>
#include <stdarg.h>

bool sim_picture_backdrop(sim_picture *picture, float width, float height, uint32_t colour) {
  picture->width = width;
  picture->height = height;
  if (!picture->pieces_only)
    sim_picture_add(picture,
                    (sim_mark){width / 2, height / 2, width, height, colour, .rounding = (width + height) / 100});
  return !picture->pieces_only;
}

void sim_picture_pieces(sim_picture *picture) { picture->backdrop_count = picture->mark_count; }

void sim_picture_add(sim_picture *picture, sim_mark mark) {
  if (picture->mark_count < SIM_MAX_MARKS) picture->marks[picture->mark_count++] = mark;
}

void sim_picture_text(sim_picture *picture, float x, float y, float height, uint32_t colour, const char *format, ...) {
  sim_mark mark = {x, y, 0, height, colour};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(mark.text, sizeof mark.text, format, arguments);
  va_end(arguments);
  if (*mark.text) sim_picture_add(picture, mark);
}

void sim_picture_spot(sim_picture *picture, float x, float y, float width, float height, const char *format, ...) {
  if (picture->pieces_only || picture->spot_count == SIM_MAX_SPOTS) return;
  sim_spot *spot = &picture->spots[picture->spot_count++];
  *spot = (sim_spot){x, y, width, height};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(spot->name, sizeof spot->name, format, arguments);
  va_end(arguments);
}
