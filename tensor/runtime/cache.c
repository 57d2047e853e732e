/* Entries are published by renaming, so that other processes see a whole file or none. */
#include "tensor/runtime/cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Part of every key: entries in another format are never looked at. */
static const char format[] = "simul kernel cache, version 1";

tn_bytes tn_read_file(const char *path) {
  FILE *file = fopen(path, "rbe");
  struct stat facts;
  tn_bytes bytes = {};
  if (!file) return bytes;
  if (!fstat(fileno(file), &facts)) bytes.data = calloc((size_t)facts.st_size + 1, 1);
  if (bytes.data) bytes.size = fread(bytes.data, 1, (size_t)facts.st_size, file);
  fclose(file);
  return bytes;
}

bool tn_write_file(int descriptor, const void *bytes, size_t size, const void *more, size_t more_size) {
  if (descriptor < 0) return false;
  bool whole =
      write(descriptor, bytes, size) == (ssize_t)size && write(descriptor, more, more_size) == (ssize_t)more_size;
  return !close(descriptor) && whole;
}

/* Code is loaded from the folder, so nobody else may be able to put any there. */
static bool make_private(const char *folder) {
  struct stat facts;
  mkdir(folder, 0700);
  return !stat(folder, &facts) && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
         !(facts.st_mode & (S_IWGRP | S_IWOTH));
}

/* The XDG specification has a relative path ignored. */
static bool locate(tn_digest key, char path[PATH_MAX]) {
  const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  bool given = base && *base == '/';
  if (!given && (!home || *home != '/')) return false;
  int length = snprintf(path, PATH_MAX, given ? "%s" : "%s/.cache", given ? base : home);
  if (length > PATH_MAX - 64) return false;
  mkdir(path, 0700);
  length += sprintf(path + length, "/simul");
  if (!make_private(path)) return false;
  key = tn_digest_add(key, format, sizeof format);
  sprintf(path + length, "/%016" PRIx64 "%016" PRIx64, key.half[0], key.half[1]);
  return true;
}

tn_bytes tn_cache_read(tn_digest key, char path[PATH_MAX]) {
  tn_bytes bytes = locate(key, path) ? tn_read_file(path) : (tn_bytes){};
  if (bytes.size > sizeof key) {
    bytes.size -= sizeof key;
    tn_digest expected = tn_digest_add(key, bytes.data, bytes.size);
    if (!memcmp(bytes.data + bytes.size, &expected, sizeof expected)) return bytes;
  }
  free(bytes.data);
  return (tn_bytes){};
}

bool tn_cache_write(tn_digest key, tn_bytes contents, char path[PATH_MAX]) {
  char draft[PATH_MAX + 8];
  if (!locate(key, path)) return false;
  snprintf(draft, sizeof draft, "%s.XXXXXX", path);
  tn_digest seal = tn_digest_add(key, contents.data, contents.size);
  if (tn_write_file(mkstemp(draft), contents.data, contents.size, &seal, sizeof seal) && !rename(draft, path))
    return true;
  unlink(draft);
  return false;
}
