/* Memory that is freed at once, and a way out of a compiler stage. Allocation never returns failure: it leaves the
 * enclosing tn_arena_attempt(), so the stages hold no checks and cannot leak. */
#ifndef TENSOR_SUPPORT_ARENA_H
#define TENSOR_SUPPORT_ARENA_H

#include <setjmp.h>
#include <simul/tensor.h>

typedef struct tn_arena {
  struct tn_chunk *chunks;
  jmp_buf *escape;
  tn_error failure;
} tn_arena;

/* Runs `work`, and returns the status with which it escaped, if it did. */
tn_status tn_arena_attempt(tn_arena *arena, void (*work)(void *context), void *context, tn_error *error);
[[gnu::format(printf, 4, 5)]] [[noreturn]] void tn_arena_escape(tn_arena *arena, tn_status status, tn_site site,
                                                                const char *format, ...);

/* Zeroed memory. Outside an attempt, failure returns NULL. */
void *tn_arena_take(tn_arena *arena, size_t count, size_t size);
/* Moves the memory of `other` into `arena`. */
void tn_arena_absorb(tn_arena *arena, tn_arena *other);
void tn_arena_free(tn_arena *arena);

#define TN_NEW(arena, type, count) ((type *)tn_arena_take(arena, (size_t)(count), sizeof(type)))

/* Makes room for entry `count` of an array that has only ever grown by this call. Returns its new address. */
void *tn_arena_grow(tn_arena *arena, void *array, int count, size_t size);

#endif
