/* Compiles a file that a person wrote, through the cache, and opens it. Kernels take tn_load_source() in device.h. */
#ifndef TENSOR_RUNTIME_COMPILE_H
#define TENSOR_RUNTIME_COMPILE_H

#include <simul/error.h>

typedef struct tn_header {
  const char *name, *text; /* included as <simul/name> */
} tn_header;

typedef struct tn_file_build {
  const char *path, *flags;
  const tn_header *headers; /* ending with a NULL name */
  const char *assembly;     /* linked with the file */
} tn_file_build;

/* The file is preprocessed on every call, and the result is its key, so no edit to what it includes can be missed. */
tn_status tn_load_file(const tn_file_build *file, void **module, tn_error *error);

#endif
