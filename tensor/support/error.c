/* Formats the message of a failed call. */
#include <simul/error.h>
#include <stdarg.h>
#include <stdio.h>

void tn_describe(tn_error *error, tn_status status, const char *format, ...) {
  if (!error) return;
  va_list arguments;
  va_start(arguments, format);
  error->status = status;
  vsnprintf(error->message, sizeof error->message, format, arguments);
  va_end(arguments);
}
