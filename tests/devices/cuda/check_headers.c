/* Holds the runtime's declarations of CUDA to CUDA's own headers. Types and values are checked by compiling this. The
 * headers rename some calls to versioned symbols, and running it checks that the runtime looks up the same ones. */
#include "tensor/runtime/cuda/api.h"

#include <stdio.h>
#include <string.h>

/* Written before the headers can rename anything. */
static const char *const looked_up[] = {
#define X(name, suffix, parameters) #name suffix,
    TN_DRIVER_CALLS(X) TN_NVRTC_CALLS(X)
#undef X
};

#include <cuda.h>
#include <nvrtc.h>

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define X(name, suffix, parameters) \
  static_assert(__builtin_types_compatible_p(typeof(name), unsigned parameters), #name " has another type");
/* NOLINTEND(bugprone-macro-parentheses) */
TN_DRIVER_CALLS(X)
TN_NVRTC_CALLS(X)
#undef X

#define X(name, value) static_assert((int)(name) == (value), #name " has another value");
TN_CUDA_CONSTANTS(X)
#undef X

#define SPELL(symbol) #symbol
static const char *const declared[] = {
#define X(name, suffix, parameters) SPELL(name),
    TN_DRIVER_CALLS(X) TN_NVRTC_CALLS(X)
#undef X
};

int main(void) {
  int failures = 0;
  for (size_t i = 0; i < sizeof declared / sizeof *declared; i++)
    if (strcmp(looked_up[i], declared[i]) != 0) failures += printf("%s should be %s\n", looked_up[i], declared[i]) > 0;
  return failures > 0;
}
