/* The two jobs of a GPU that are not graphs, as one kernel: tn_copy_tiles() and the three passes of tn_list_true().
 * runtime/cuda/launch.c includes this for its names alone. */
#ifndef TENSOR_EMIT_PRELUDE_CUDA_MOVES_H
#define TENSOR_EMIT_PRELUDE_CUDA_MOVES_H

enum { MOVE_COPY, MOVE_COUNT, MOVE_CARRY, MOVE_LIST };
/* The values of TO and FROM say whether they are rows; those of the indices are the job and the words of an item. */
enum { MOVE_TO, MOVE_FROM, MOVE_TO_INDEX, MOVE_FROM_INDEX, MOVE_PORTS };
enum { MOVE_JOB = MOVE_TO_INDEX, MOVE_WORDS = MOVE_FROM_INDEX };
/* The rows that one warp counts. */
enum { MOVE_SEGMENT = 1024 };

#ifdef __CUDACC_RTC__
INLINE u64 *item_words(argument side, const u8 *index, u64 i, u64 words) {
  const u64 item = index ? (u64)((const int *)index)[i] : i, within = side.value ? 0 : item % WARP;
  return (u64 *)side.data + (item - within) * words + within;
}

INLINE u64 running_sum(u64 value) {
  for (u32 back = 1; back < WARP; back *= 2) {
    const u64 earlier = __shfl_up_sync(WHOLE_WARP, value, back);
    value += IN_WARP >= back ? earlier : 0;
  }
  return value;
}

INLINE u64 count_row(const u64 *row, u64 words) {
  u64 count = 0;
  for (u64 i = 0; i < words; i++) count += s_count(row[i]);
  return count;
}

/* The ends of a segment's rows, counted from the segment's start. */
INLINE void count_segment(u64 *ends, const u64 *packed, u64 words, u64 rows) {
  const u64 first = THREAD / WARP * MOVE_SEGMENT;
  for (u64 row = first + IN_WARP, total = 0; row - IN_WARP < min(rows, first + MOVE_SEGMENT); row += WARP) {
    total += running_sum(row < rows ? count_row(packed + row * words, words) : 0);
    if (row < rows) ends[row] = total;
    total = __shfl_sync(WHOLE_WARP, total, WARP - 1);
  }
}

/* One warp makes the last end of each whole segment count from the very start. */
INLINE void carry_segments(u64 *ends, u64 rows) {
  for (u64 segment = IN_WARP, total = 0; segment - IN_WARP < rows / MOVE_SEGMENT; segment += WARP) {
    const u64 last = (segment + 1) * MOVE_SEGMENT - 1;
    total += running_sum(last < rows ? ends[last] : 0);
    if (last < rows) ends[last] = total;
    total = __shfl_sync(WHOLE_WARP, total, WARP - 1);
  }
}

INLINE void list_row(u64 *ends, int *indices, const u64 *bits, u64 words, u64 row) {
  if (row >= MOVE_SEGMENT && (row + 1) % MOVE_SEGMENT) ends[row] += ends[row - row % MOVE_SEGMENT - 1];
  if (!row) ends[-1] = 0;
  if (!indices) return;
  indices += ends[row] - count_row(bits, words);
  for (u64 i = 0; i < words; i++)
    for (u64 rest = bits[i]; rest; rest &= rest - 1) *indices++ = (int)(64 * i + s_count(~rest & (rest - 1)));
}

KERNEL(kernel) {
  const argument to = ARGUMENT(MOVE_TO), from = ARGUMENT(MOVE_FROM);
  const u64 job = ARGUMENT(MOVE_JOB).value, words = ARGUMENT(MOVE_WORDS).value;
  u64 *const ends = (u64 *)to.data + 1;
  if (job == MOVE_COUNT) count_segment(ends, (const u64 *)from.data, words, end);
  if (job == MOVE_CARRY && THREAD < WARP) carry_segments(ends, end);
  if (THREAD >= end) return;
  if (job == MOVE_LIST)
    list_row(ends, (int *)ARGUMENT(MOVE_TO_INDEX).data, (const u64 *)from.data + THREAD * words, words, THREAD);
  if (job != MOVE_COPY) return;
  u64 *target = item_words(to, ARGUMENT(MOVE_TO_INDEX).data, THREAD, words);
  const u64 *source = item_words(from, ARGUMENT(MOVE_FROM_INDEX).data, THREAD, words);
  for (u64 i = 0; i < words; i++) target[i * (to.value ? 1 : WARP)] = source[i * (from.value ? 1 : WARP)];
}
#endif
#endif
