/* A list of chunks, each filled from its start. */
#include "tensor/support/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 15, FIRST_CAPACITY = 16 };

struct tn_chunk {
  struct tn_chunk *older;
  size_t used, capacity;
  alignas(max_align_t) unsigned char bytes[];
};

tn_status tn_arena_attempt(tn_arena *arena, void (*work)(void *context), void *context, tn_error *error) {
  jmp_buf escape;
  arena->escape = &escape;
  arena->failure.status = TN_OK;
  if (!setjmp(escape)) work(context);
  arena->escape = NULL;
  if (arena->failure.status && error) *error = arena->failure;
  return arena->failure.status;
}

void tn_arena_escape(tn_arena *arena, tn_status status, tn_site site, const char *format, ...) {
  char cause[sizeof arena->failure.message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  if (site.file) tn_describe(&arena->failure, status, "%s:%d: %s", site.file, site.line, cause);
  else tn_describe(&arena->failure, status, "%s", cause);
  longjmp(*arena->escape, 1);
}

void *tn_arena_take(tn_arena *arena, size_t count, size_t size) {
  size_t bytes = (count * size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
  struct tn_chunk *chunk = arena->chunks;
  if (!chunk || chunk->capacity - chunk->used < bytes) {
    size_t capacity = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
    chunk = calloc(1, sizeof *chunk + capacity);
    if (!chunk && !arena->escape) return NULL;
    if (!chunk) tn_arena_escape(arena, TN_NO_MEMORY, (tn_site){}, "out of memory while processing a graph");
    chunk->older = arena->chunks;
    chunk->capacity = capacity;
    arena->chunks = chunk;
  }
  chunk->used += bytes;
  return chunk->bytes + chunk->used - bytes;
}

void *tn_arena_grow(tn_arena *arena, void *array, int count, size_t size) {
  bool full = count == 0 || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0);
  if (!full) return array;
  void *larger = tn_arena_take(arena, count ? 2 * (size_t)count : FIRST_CAPACITY, size);
  if (larger && count) memcpy(larger, array, (size_t)count * size);
  return larger;
}

void tn_arena_free(tn_arena *arena) {
  while (arena->chunks) {
    struct tn_chunk *older = arena->chunks->older;
    free(arena->chunks);
    arena->chunks = older;
  }
}

void tn_arena_absorb(tn_arena *arena, tn_arena *other) {
  struct tn_chunk **end = &other->chunks;
  while (*end) end = &(*end)->older;
  *end = arena->chunks;
  arena->chunks = other->chunks;
  other->chunks = NULL;
}
