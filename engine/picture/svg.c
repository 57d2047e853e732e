/* Marks as SVG. It keeps to plain shapes, which SDL_image can draw too. */
#include <simul/picture.h>
#include <string.h>

enum { SHOWN_PIXELS = 400, ART_SIZE = 100 };

static const char art[] = {
#embed "../../assets/art.svg"
    , 0};

/* As thousandths, because printf's decimal mark depends on the locale. */
static long fine(float length) { return (long)(length * 1000 + (length < 0 ? -0.5f : 0.5f)); }

static void print_paint(const char *name, uint32_t colour, FILE *file) {
  if (colour) fprintf(file, " %s=\"#%06x\"", name, colour & 0xffffff);
  else fprintf(file, " %s=\"none\"", name);
  if (colour >> 24) fprintf(file, " %s-opacity=\"0.%02u\"", name, (255 - (colour >> 24)) * 100 / 255);
}

/* Letters beyond ASCII could be cut short, or in any encoding. */
static void print_text(const char *text, FILE *file) {
  for (; *text; text++) {
    if (strchr("<>&", *text)) fprintf(file, "&#%d;", *text);
    else fputc(*text >= ' ' && *text <= '~' ? *text : '?', file);
  }
}

/* Each piece of art is a group on a line of its own. */
static void print_art(const sim_mark *m, FILE *file) {
  char opening[64];
  const char *start =
      snprintf(opening, sizeof opening, "<g id=\"%s\">", m->art) < (int)sizeof opening ? strstr(art, opening) : NULL;
  long sign = m->turned ? -1 : 1;
  fprintf(file,
          " transform=\"translate(%ld %ld) scale(%lde-2 %lde-2) translate(-%d -%d)\" stroke-width=\"3\" "
          "stroke-linejoin=\"round\" stroke-linecap=\"round\">",
          fine(m->x), fine(m->y), sign * fine(m->width), sign * fine(m->height), ART_SIZE / 2, ART_SIZE / 2);
  if (start) start += strlen(opening), fwrite(start, 1, strcspn(start, "\n"), file);
  else fputs("</g>", file);
}

static void print_mark(const sim_mark *m, FILE *file) {
  fputs(m->art ? "<g" : *m->text ? "<text" : "<rect", file);
  print_paint("fill", m->fill, file);
  print_paint("stroke", m->stroke, file);
  if (m->art) {
    print_art(m, file);
  } else if (*m->text) {
    fprintf(file, " x=\"%ld\" y=\"%ld\" font-size=\"%ld\">", fine(m->x), fine(m->y + 0.36f * m->height),
            fine(m->height));
    print_text(m->text, file);
    fputs("</text>", file);
  } else {
    fprintf(file, " x=\"%ld\" y=\"%ld\" width=\"%ld\" height=\"%ld\" rx=\"%ld\" stroke-width=\"50\"/>",
            fine(m->x - m->width / 2), fine(m->y - m->height / 2), fine(m->width), fine(m->height), fine(m->rounding));
  }
  fputc('\n', file);
}

static void open_image(const sim_mark *frame, FILE *file) {
  float zoom = SHOWN_PIXELS / (frame->width > frame->height ? frame->width : frame->height);
  fprintf(file,
          "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%lde-3\" height=\"%lde-3\" viewBox=\"%ld %ld %ld %ld\" "
          "font-family=\"sans-serif\" text-anchor=\"middle\">\n",
          fine(zoom * frame->width), fine(zoom * frame->height), fine(frame->x - frame->width / 2),
          fine(frame->y - frame->height / 2), fine(frame->width), fine(frame->height));
}

void sim_marks_svg(const sim_mark *marks, int count, const sim_mark *frame, FILE *file) {
  open_image(frame, file);
  for (int i = 0; i < count; i++)
    if (marks[i].art || !*marks[i].text) print_mark(&marks[i], file);
  fputs("</svg>\n", file);
}

void sim_picture_svg(const sim_picture *picture, const char *title, FILE *file) {
  open_image(&(sim_mark){picture->width / 2, picture->height / 2, picture->width, picture->height}, file);
  if (title) fputs("<title>", file), print_text(title, file), fputs("</title>\n", file);
  for (int i = 0; i < picture->mark_count; i++) print_mark(&picture->marks[i], file);
  fputs("</svg>\n", file);
}
