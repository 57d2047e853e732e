/* What the commands' reports share: short texts for people, and JSON for programs. */
#ifndef TOOLS_CLI_OUTPUT_H
#define TOOLS_CLI_OUTPUT_H

#include <jansson.h>
#include <simul/runtime.h>

/* Zeroed host memory for the program's own small needs, Jansson's included. Exits if there is none. */
[[gnu::returns_nonnull]]
void *cli_allocate(size_t bytes);
/* The same memory, or a copy of it, at another size. What is added is not zeroed. */
[[gnu::returns_nonnull]]
void *cli_resize(void *memory, size_t bytes);

typedef struct cli_text {
  char text[128];
} cli_text;

/* As printf, cut to fit. */
[[gnu::format(printf, 1, 2)]]
cli_text cli_format(const char *format, ...);
/* "1,234,567" */
cli_text cli_grouped(uint64_t count);
/* "1, -0.5" */
cli_text cli_reals(const float *numbers, int count);
/* Three figures and a prefix, ready for a unit: "1.23 M". */
cli_text cli_scaled(double amount);

/* The start of a line in a two-column report, and a whole line in the manner of printf. */
void cli_print_label(const char *label);
[[gnu::format(printf, 2, 3)]]
void cli_print_row(const char *label, const char *format, ...);
void cli_print_device(const tn_device *device);
bool cli_is_cpu(const tn_device *device);

/* 0 when there is nothing to divide by, because JSON has no NaN. */
double cli_ratio(double amount, double per);
/* null unless it is finite. */
json_t *cli_json_real(double number);
json_t *cli_json_reals(const float *numbers, int count);
json_t *cli_json_count(uint64_t count);
/* Prints and frees `report`. A failed write is found when the program flushes its output. */
tn_status cli_print_json(json_t *report, tn_error *error);

/* Text that the library writes to a FILE, gathered in memory. */
typedef struct cli_capture {
  FILE *file;
  char *text;
  size_t size;
} cli_capture;

FILE *cli_capture_open(cli_capture *capture);
json_t *cli_capture_close(cli_capture *capture);

#endif
