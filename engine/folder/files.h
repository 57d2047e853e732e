/* Whole files. Every failure is TN_BAD_FILE, with the path and the system's reason. */
#ifndef ENGINE_FOLDER_FILES_H
#define ENGINE_FOLDER_FILES_H

#include "tensor/runtime/cache.h"

#include <simul/error.h>

typedef struct sim_path {
  char text[PATH_MAX + 2];
} sim_path;

/* As printf. One that is too long stays too long, for the system to refuse. */
[[gnu::format(printf, 1, 2)]]
sim_path sim_path_of(const char *format, ...);

/* "cannot VERB 'PATH': errno's text" */
tn_status sim_file_failure(const char *verb, const char *path, tn_error *error);
/* Puts "'PATH': " in front of the message, and yields `status`. */
tn_status sim_blame_file(tn_status status, const char *path, tn_error *error);

/* The caller frees the bytes, which a zero follows. A pipe will do. One of over `most` bytes is refused. */
tn_status sim_file_read(const char *path, size_t most, tn_bytes *bytes, tn_error *error);

/* A file that is written beside its place, under this ending, and appears there whole or not at all. */
#define SIM_PARTIAL ".partial"
typedef struct sim_new_file {
  const char *path;
  int descriptor;
} sim_new_file;

tn_status sim_file_begin(sim_new_file *file, const char *path, tn_error *error);
tn_status sim_file_write_at(const sim_new_file *file, uint64_t offset, const void *bytes, size_t size, tn_error *error);
/* Publishes it if `status` is TN_OK, and otherwise removes it. */
tn_status sim_file_end(sim_new_file *file, tn_status status, tn_error *error);
/* Many bytes go straight to the disk if they are aligned to this. */
enum { SIM_DISK_BLOCK = 4096 };
tn_status sim_file_publish(const char *path, const void *bytes, size_t size, tn_error *error);

/* XXH3 of 128 bits, as xxhsum prints it. */
typedef struct sim_checksum {
  char text[33];
} sim_checksum;
sim_checksum sim_checksum_text(tn_digest digest);

#endif
