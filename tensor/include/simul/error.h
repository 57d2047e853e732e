/* How every call reports failure. The library never prints, exits or aborts: a call that fails returns a status other
 * than TN_OK (or NULL) and describes the cause in the caller's tn_error, which may itself be NULL. */
#ifndef SIMUL_ERROR_H
#define SIMUL_ERROR_H

typedef enum tn_status {
  TN_OK,
  TN_INVALID,     /* an argument, name, graph or text is wrong */
  TN_ILLEGAL,     /* an action is not legal in its position */
  TN_NO_MEMORY,   /* the work does not fit */
  TN_UNAVAILABLE, /* the machine lacks a compiler, a device or an instruction set */
  TN_STOPPED,     /* a progress callback asked to stop */
  TN_BAD_FILE,    /* a file cannot be read or written, is damaged, or holds other work */
} tn_status;

typedef struct tn_error {
  tn_status status;
  char message[1020];
} tn_error;

/* Fills `error` in the manner of printf. */
[[gnu::format(printf, 3, 4)]]
void tn_describe(tn_error *error, tn_status status, const char *format, ...);

/* Fills `error` and yields `status`, for `return tn_fail(...)`. */
#define tn_fail(error, status, ...) (tn_describe(error, status, __VA_ARGS__), (status))

/* Returns from the calling function if `call` fails. */
#define TN_TRY(call)                        \
  do {                                      \
    tn_status tn_tried = (call);            \
    if (tn_tried != TN_OK) return tn_tried; \
  } while (0)

#endif
