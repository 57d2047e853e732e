/* Formats numbers and prints reports. */
#include "tools/cli/output.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void *present(void *memory) {
  if (memory) return memory;
  fputs("simul: out of memory\n", stderr);
  exit(EXIT_FAILURE);
}

void *cli_allocate(size_t bytes) { return present(calloc(1, bytes ? bytes : 1)); }
void *cli_resize(void *memory, size_t bytes) { return present(realloc(memory, bytes ? bytes : 1)); }

cli_text cli_format(const char *format, ...) {
  cli_text result;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.text, sizeof result.text, format, arguments);
  va_end(arguments);
  return result;
}

cli_text cli_grouped(uint64_t count) {
  if (count < 1000) return cli_format("%" PRIu64, count);
  return cli_format("%s,%03" PRIu64, cli_grouped(count / 1000).text, count % 1000);
}

cli_text cli_scaled(double amount) {
  static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E", "Z", "Y"};
  size_t prefix = 0;
  for (; amount >= 999.5 && prefix + 1 < sizeof prefixes / sizeof *prefixes; prefix++) amount /= 1000;
  return cli_format("%.3g %s", amount, prefixes[prefix]);
}

void cli_print_label(const char *label) { printf("%-15s ", label); }

void cli_print_row(const char *label, const char *format, ...) {
  va_list arguments;
  cli_print_label(label);
  va_start(arguments, format);
  vprintf(format, arguments);
  va_end(arguments);
  putchar('\n');
}

bool cli_is_cpu(const tn_device *device) { return !strncmp(tn_device_name(device), "cpu", strlen("cpu")); }

void cli_print_device(const tn_device *device) {
  int threads = tn_device_threads(device);
  if (cli_is_cpu(device))
    cli_print_row("device", "%s, %d thread%s", tn_device_name(device), threads, threads == 1 ? "" : "s");
  else cli_print_row("device", "%s", tn_device_name(device));
}

double cli_ratio(double amount, double per) { return per > 0 ? amount / per : 0; }
json_t *cli_json_real(double number) { return isfinite(number) ? json_real(number) : json_null(); }
json_t *cli_json_count(uint64_t count) { return json_integer((json_int_t)count); }

tn_status cli_print_json(json_t *report, tn_error *error) {
  if (!report) return tn_fail(error, TN_UNAVAILABLE, "the result holds text that is not UTF-8, so it cannot be JSON");
  json_dumpf(report, stdout, JSON_REAL_PRECISION(15));
  putchar('\n');
  json_decref(report);
  return TN_OK;
}

FILE *cli_capture_open(cli_capture *capture) {
  return capture->file = present(open_memstream(&capture->text, &capture->size));
}

json_t *cli_capture_close(cli_capture *capture) {
  bool whole = !ferror(capture->file);
  if (fclose(capture->file)) whole = false;
  json_t *text = json_stringn(present(whole ? capture->text : NULL), capture->size);
  free(capture->text);
  return text;
}

json_t *cli_json_reals(const float *numbers, int count) {
  json_t *list = json_array();
  for (int i = 0; i < count; i++) json_array_append_new(list, cli_json_real(numbers[i]));
  return list;
}

cli_text cli_reals(const float *numbers, int count) {
  cli_text list = {""};
  for (int i = 0; i < count; i++) list = cli_format("%s%s%g", list.text, i ? ", " : "", numbers[i]);
  return list;
}
