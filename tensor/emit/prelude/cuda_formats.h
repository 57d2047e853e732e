/* Writes a warp's bools as rows. A thread's own row would be a scattered store, so the threads put their bits in shared
 * memory, and then write neighbouring 16 bytes each, whichever rows those belong to. If the bits of all 32 items do not
 * fit, that is done for a few at a time. */
#include "cuda.h"

#if STAGED_WORDS
enum {
  FEW_WORDS = 8,
  WARP_WORDS = WARP * STAGED_WORDS < 1024 ? WARP * STAGED_WORDS
               : STAGED_WORDS < 1024      ? 1024
                                          : STAGED_WORDS,
};
/* With one word more, which reading across the last may touch. */
static __shared__ u64 staging[BLOCK_THREADS / WARP][WARP_WORDS + 1];

/* Rows of `cells`, each in whole words. */
typedef struct staged {
  const u32 *halves;
  u32 channels, cells;
  bool channels_last;
} staged;

/* Up to 32 cells in the order of the output, from cell `first` of all the rows together. */
INLINE u32 staged_bits(const staged s, u32 first, u32 count) {
  const u32 row_halves = (s.cells + 63) / 64 * 2;
  u32 bits = 0, row = first / s.cells, cell = first % s.cells;
  _Pragma("unroll 1") for (u32 done = 0; done < count;) {
    const u32 source = s.channels_last ? cell % s.channels * (s.cells / s.channels) + cell / s.channels : cell;
    const u32 taken = s.channels_last ? 1 : min(count - done, s.cells - cell);
    const u32 *halves = s.halves + row * row_halves + source / 32;
    bits |= (__funnelshift_r(halves[0], halves[1], source % 32) & 0xffffffffU >> (32 - taken)) << done;
    done += taken;
    cell += taken;
    if (cell == s.cells) cell = 0, row++;
  }
  return bits;
}

/* The low bits as four bytes of zeros and ones. */
INLINE u32 expand(u32 bits, u32 size, u32 one) {
  if (size == 4) return (bits & 1) * one;
  return size == 2 ? ((bits & 3) * 0x8001 & 0x10001) * one : (bits & 15) * 0x204081 & 0x1010101;
}

/* The cells before the first multiple of 16 bytes, and after the last, are written singly. */
INLINE void write_cells(u8 *to, const staged s, u32 rows, u32 size, u32 one) {
  const u32 cells = rows * s.cells, step = 16 / size, quarter = step / 4;
  const u32 head = min(cells, (u32)(-(u64)to % 16) / size), tail = cells - (cells - head) % step;
  _Pragma("unroll 1") for (u32 cell = head + IN_WARP * step; cell < tail; cell += WARP * step) {
    const u32 bits = staged_bits(s, cell, step);
    *(uint4 *)(to + (u64)cell * size) =
        make_uint4(expand(bits, size, one), expand(bits >> quarter, size, one), expand(bits >> 2 * quarter, size, one),
                   expand(bits >> 3 * quarter, size, one));
  }
  const u32 single = IN_WARP < head ? IN_WARP : tail + IN_WARP - head;
  if (single < cells) s_store(to + (u64)single * size, (int)size, 1, staged_bits(s, single, 1) * one);
}

INLINE void write_packed(u32 *to, const staged s, u32 rows) {
  const u32 row_halves = (s.cells + 63) / 64 * 2;
  _Pragma("unroll 1") for (u32 half = IN_WARP; half < rows * row_halves; half += WARP) {
    const u32 cell = half % row_halves * 32;
    to[half] = cell < s.cells ? staged_bits(s, half / row_halves * s.cells + cell, min(32U, s.cells - cell)) : 0;
  }
}

/* A long row is copied by a loop, which keeps it in local memory: in registers it would crowd out the game. */
INLINE void stage(u64 *to, const word *words, u32 count) {
  if (count <= FEW_WORDS) {
    _Pragma("unroll") for (u32 i = 0; i < count; i++) to[i] = words[i];
  } else {
    _Pragma("unroll 4") for (u32 i = 0; i < count; i++) to[i] = words[i];
  }
}

INLINE void write_bits(u8 *to, u64 format, const word *words, u32 channels, u32 cells, u32 levels, u64 item, u64 end) {
  const u32 count = (cells + 63) / 64, group = min((u32)WARP, WARP_WORDS / count), kind = format % CHANNELS_LAST;
  const u64 warp_item = item - IN_WARP;
  const u32 items = end - warp_item < WARP ? (u32)(end - warp_item) : (u32)WARP, size = size_as(kind);
  u64 *const own = staging[threadIdx.x / WARP];
  const staged s = {(const u32 *)own, channels, cells, (format & CHANNELS_LAST) != 0};
  _Pragma("unroll 1") for (u32 first = 0; first < items; first += group) {
    const u32 rows = min(group, items - first);
    if (IN_WARP - first < rows) stage(own + (IN_WARP - first) * count, words, count);
    __syncwarp(WHOLE_WARP);
    if (kind == AS_BITS) write_packed((u32 *)to + (warp_item + first) * count * 2, s, rows);
    else write_cells(to + (warp_item + first) * cells * size, s, rows, size, one_as(kind));
    __syncwarp(WHOLE_WARP);
  }
  if (levels && item < end) write_levels(to, format, words, 1, 1, channels, cells, levels, item);
}
#endif
