/* A new file is synced before it is renamed, and its folder afterwards, so that a power cut leaves no part of one. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for O_DIRECT */
#include "engine/folder/files.h"

#include "tensor/support/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WORTH_PASSING = 4 << 20 };

sim_path sim_path_of(const char *format, ...) {
  sim_path path;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path.text, sizeof path.text, format, arguments);
  va_end(arguments);
  return path;
}

tn_status sim_file_failure(const char *verb, const char *path, tn_error *error) {
  return tn_fail(error, TN_BAD_FILE, "cannot %s '%.800s': %s", verb, path, strerror(errno));
}

tn_status sim_blame_file(tn_status status, const char *path, tn_error *error) {
  if (!error || status != TN_BAD_FILE) return status;
  tn_error cause = *error;
  return tn_fail(error, status, "'%.400s': %.600s", path, cause.message);
}

/* Stops, with the size past `most`, as soon as it knows that there is too much. */
static bool read_all(int descriptor, size_t most, tn_bytes *bytes) {
  struct stat facts;
  if (fstat(descriptor, &facts)) return false;
  if ((size_t)facts.st_size > most) bytes->size = (size_t)facts.st_size;
  for (size_t room = (size_t)facts.st_size + BUFSIZ; bytes->size <= most;
       room = 2 * room > most ? most + 1 : 2 * room) {
    char *data = realloc(bytes->data, room + 1);
    if (!data) return false;
    bytes->data = tn_in_huge_pages(data, room);
    for (ssize_t got; bytes->size < room; bytes->size += (size_t)got) {
      data[bytes->size] = 0;
      if ((got = read(descriptor, data + bytes->size, room - bytes->size)) <= 0) return !got;
    }
  }
  return true;
}

tn_status sim_file_read(const char *path, size_t most, tn_bytes *bytes, tn_error *error) {
  *bytes = (tn_bytes){};
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  tn_status status =
      descriptor >= 0 && read_all(descriptor, most, bytes) ? TN_OK : sim_file_failure("read", path, error);
  if (descriptor >= 0) close(descriptor);
  if (!status && bytes->size > most)
    status = tn_fail(error, TN_BAD_FILE, "'%.800s' is too large: it may have %zu bytes at most", path, most);
  if (status) free(bytes->data), *bytes = (tn_bytes){};
  return status;
}

tn_status sim_file_begin(sim_new_file *file, const char *path, tn_error *error) {
  *file = (sim_new_file){
      path, open(sim_path_of("%s" SIM_PARTIAL, path).text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
  return file->descriptor < 0 ? sim_file_failure("write", path, error) : TN_OK;
}

tn_status sim_file_write_at(const sim_new_file *file, uint64_t offset, const void *bytes, size_t size,
                            tn_error *error) {
  for (size_t done = 0; done < size;) {
    ssize_t written = pwrite(file->descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done));
    if (written < 0 && errno != EINTR) return sim_file_failure("write", file->path, error);
    if (written > 0) done += (size_t)written;
  }
  return TN_OK;
}

tn_status sim_file_end(sim_new_file *file, tn_status status, tn_error *error) {
  if (file->descriptor < 0) return status;
  sim_path partial = sim_path_of("%s" SIM_PARTIAL, file->path);
  if (!status && fsync(file->descriptor)) status = sim_file_failure("write", file->path, error);
  if (close(file->descriptor) && !status) status = sim_file_failure("write", file->path, error);
  if (!status && rename(partial.text, file->path)) status = sim_file_failure("write", file->path, error);
  if (status) unlink(partial.text);
  int folder = status ? -1 : open(dirname(partial.text), O_RDONLY | O_CLOEXEC);
  if (folder >= 0) fsync(folder), close(folder);
  return status;
}

/* Copying into the system's cache would take a third of the time that quick games take to play. Gives the bytes that it
 * wrote, which are none on a file system that does not allow this. */
static size_t write_past_the_cache(int descriptor, const void *bytes, size_t size) {
  if (size < WORTH_PASSING || fcntl(descriptor, F_SETFL, O_DIRECT)) return 0;
  ssize_t written = pwrite(descriptor, bytes, size - size % SIM_DISK_BLOCK, 0);
  fcntl(descriptor, F_SETFL, 0);
  return written < 0 ? 0 : (size_t)written;
}

tn_status sim_file_publish(const char *path, const void *bytes, size_t size, tn_error *error) {
  sim_new_file file;
  TN_TRY(sim_file_begin(&file, path, error));
  size_t done = write_past_the_cache(file.descriptor, bytes, size);
  return sim_file_end(&file, sim_file_write_at(&file, done, (const char *)bytes + done, size - done, error), error);
}

sim_checksum sim_checksum_text(tn_digest digest) {
  sim_checksum sum;
  snprintf(sum.text, sizeof sum.text, "%016" PRIx64 "%016" PRIx64, digest.half[1], digest.half[0]);
  return sum;
}
