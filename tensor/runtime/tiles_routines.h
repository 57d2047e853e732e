/* Finding and copying items in TN_TILES buffers. */
#ifndef TENSOR_RUNTIME_TILES_ROUTINES_H
#define TENSOR_RUNTIME_TILES_ROUTINES_H

#include "tensor/emit/prelude/scalar.h"

#ifdef __CUDACC_RTC__
enum { TILE_ITEMS = 32 };
#else
enum { TILE_ITEMS = 16 };
#endif

/* Where an item starts. Its words are `tile` apart, which is a power of two, and is 1 for plain rows. */
INLINE u64 first_word(u64 item, u64 words, u64 tile) { return (item & ~(tile - 1)) * words + (item & (tile - 1)); }

/* Most states are a few words, for which a loop would cost more than the copying. */
INLINE void copy_words(u64 *to, u64 to_apart, const u64 *from, u64 from_apart, u64 words) {
  for (; words > 4; words -= 4, to += 4 * to_apart, from += 4 * from_apart)
    for (u64 i = 0; i < 4; i++) to[i * to_apart] = from[i * from_apart];
  for (u64 i = 0; i < 4; i++)
    if (i < words) to[i * to_apart] = from[i * from_apart];
}

typedef struct copy_job {
  u64 *to;
  const u64 *from;
  const int *to_index, *from_index;
  u64 words, to_tile, from_tile;
} copy_job;

INLINE void copy_item(const copy_job *job, u64 i) {
  u64 *to = job->to + first_word(job->to_index ? (u64)job->to_index[i] : i, job->words, job->to_tile);
  const u64 *from = job->from + first_word(job->from_index ? (u64)job->from_index[i] : i, job->words, job->from_tile);
  copy_words(to, job->to_tile, from, job->from_tile, job->words);
}

typedef struct clear_job {
  u32 *cells;
} clear_job;

INLINE void clear_cell(const clear_job *job, u64 i) { job->cells[i] = 0; }

#endif
