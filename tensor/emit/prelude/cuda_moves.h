/* tn_copy_tiles() on a GPU, which is the one job there that is not a graph. runtime/cuda/launch.c includes this for its
 * names alone. */
#ifndef TENSOR_EMIT_PRELUDE_CUDA_MOVES_H
#define TENSOR_EMIT_PRELUDE_CUDA_MOVES_H

/* The values of TO and FROM say whether they are rows, and that of WORDS is the words of an item. */
enum { MOVE_TO, MOVE_FROM, MOVE_TO_INDEX, MOVE_FROM_INDEX, MOVE_PORTS, MOVE_WORDS = MOVE_FROM_INDEX };

#ifdef __CUDACC_RTC__
INLINE u64 *item_words(argument side, const u8 *index, u64 i, u64 words) {
  const u64 item = index ? (u64)((const int *)index)[i] : i, within = side.value ? 0 : item % WARP;
  return (u64 *)side.data + (item - within) * words + within;
}

KERNEL(kernel) {
  const argument to = ARGUMENT(MOVE_TO), from = ARGUMENT(MOVE_FROM);
  const u64 words = ARGUMENT(MOVE_WORDS).value;
  if (THREAD >= end) return;
  u64 *target = item_words(to, ARGUMENT(MOVE_TO_INDEX).data, THREAD, words);
  const u64 *source = item_words(from, ARGUMENT(MOVE_FROM_INDEX).data, THREAD, words);
  for (u64 i = 0; i < words; i++) target[i * (to.value ? 1 : WARP)] = source[i * (from.value ? 1 : WARP)];
}
#endif
#endif
