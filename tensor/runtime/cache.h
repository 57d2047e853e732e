/* Compiled kernels on disk, under the XDG cache folder. Each file is named by its key and ends with a digest of the key
 * and the contents. The cache is only ever a saving: whatever is wrong with it, the caller compiles again. */
#ifndef TENSOR_RUNTIME_CACHE_H
#define TENSOR_RUNTIME_CACHE_H

#include "tensor/support/digest.h"

#include <limits.h>

typedef struct tn_bytes {
  char *data; /* from malloc, with a zero after the end; NULL if there are none */
  size_t size;
} tn_bytes;

tn_bytes tn_read_file(const char *path);
/* Writes two runs of bytes to a descriptor, and closes it. */
bool tn_write_file(int descriptor, const void *bytes, size_t size, const void *more, size_t more_size);

/* Each gives the entry's path, too. */
tn_bytes tn_cache_read(tn_digest key, char path[PATH_MAX]);
bool tn_cache_write(tn_digest key, tn_bytes contents, char path[PATH_MAX]);

#endif
