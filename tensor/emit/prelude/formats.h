/* Writes a tile's bools as rows in the format that the caller chose. `words[k * SPAN]` holds cells 64k to 64k + 63 of
 * each lane's item, and bits past the last cell are zero. */
#ifndef TENSOR_EMIT_PRELUDE_FORMATS_H
#define TENSOR_EMIT_PRELUDE_FORMATS_H

#include "portable.h"

/* The rows that one vector of words serves, and the vectors that each word of a pass takes. */
enum { ROWS = VECTOR_BYTES / 8, SPAN = LANES / ROWS };

/* Each turns the low bits into one vector of zeros and ones. The portable forms serve up to 32 bytes. */
#ifndef expand_to_bytes
INLINE bytes expand_to_bytes(u64 bits) {
  longs spread = {(bits & 0xff) * 0x0101010101010101, (bits >> 8 & 0xff) * 0x0101010101010101};
  return (bytes)((bytes)(spread & 0x8040201008040201) != 0) & 1;
}
#endif
#ifndef expand_to_halves
#define EXPAND(type, bits, one)                                                                               \
  static const type powers[] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768}; \
  VECTOR(type, VECTOR_BYTES / sizeof(type)) own;                                                              \
  __builtin_memcpy(&own, powers, sizeof own);                                                                 \
  return (bytes)((__typeof__(own))((own & (type)(bits)) == own) & (type)(one))
INLINE bytes expand_to_halves(u64 bits, u32 one) { EXPAND(u16, bits, one); }
INLINE bytes expand_to_floats(u64 bits, u32 one) { EXPAND(u32, bits, one); }
#endif

INLINE bytes expand(u64 bits, int size, u32 one) {
  if (size == 1) return expand_to_bytes(bits) * (u8)one;
  return size == 2 ? expand_to_halves(bits, one) : expand_to_floats(bits, one);
}

/* Whole vectors are stored, and a row's last one spills into the rows after it, which are written later. Only the last
 * few of the `rows` that are left to this call must be cut to length. */
INLINE void expand_rows(u8 *to, const longs *words, u64 cells, u64 rows, int size, u32 one) {
  const u64 step = VECTOR_BYTES / size, row_bytes = cells * size;
  const int roomy = rows >= ROWS && (rows - ROWS) * row_bytes >= VECTOR_BYTES;
  _Pragma("GCC unroll 4") for (u64 row = 0; row < ROWS && row < rows; row++, to += row_bytes) {
    const u8 *bits = (const u8 *)words + 8 * row;
    u64 cell = 0;
    for (; cell + 64 <= cells; cell += 64, bits += SPAN * VECTOR_BYTES) {
      _Pragma("GCC unroll 16") for (u64 bit = 0; bit < 64; bit += step) {
        bytes values = expand(s_load(bits + bit / 8, (int)(step + 7) / 8, 1) >> bit % 8, size, one);
        __builtin_memcpy(to + (cell + bit) * size, &values, VECTOR_BYTES);
      }
    }
    for (; cell < cells; cell += step) {
      bytes values = expand(words[cell / 64 * SPAN][row] >> cell % 64, size, one);
      if (__builtin_expect(roomy || cell + step <= cells, 1)) __builtin_memcpy(to + cell * size, &values, VECTOR_BYTES);
      else
        for (u64 byte = 0; byte < (cells - cell) * size; byte++) to[cell * size + byte] = values[byte];
    }
  }
}

#ifdef SHUFFLE
/* Each 16 bytes of `words` hold two rows, and one shuffle makes 16 of their cells. The last store spills. */
enum { SHORT_ROW = 24 };
INLINE void expand_short_rows(u8 *to, const longs *words, u64 cells) {
  bytes values[SHORT_ROW / 8];
  _Pragma("GCC unroll 3") for (u64 i = 0; 8 * i < cells; i++) {
    const bytes place = (bytes)TABLE(0x0706050403020100, 0x0f0e0d0c0b0a0908) + (u8)(16 * i);
    const bytes second = (bytes)(place >= (u8)cells), cell = place - (second & (u8)cells), bit = 1 << (cell & 7);
    values[i] = (bytes)(((bytes)SHUFFLE(*words, (second & 8) + (cell >> 3)) & bit) == bit) & 1;
  }
  _Pragma("GCC unroll 4") for (u64 pair = 0; pair < ROWS / 2; pair++) {
    _Pragma("GCC unroll 3") for (u64 i = 0; 8 * i < cells; i++)
        __builtin_memcpy(to + 2 * pair * cells + 16 * i, (const u8 *)&values[i] + 16 * pair, 16);
  }
}
#else
enum { SHORT_ROW };
#define expand_short_rows(to, words, cells) (void)0
#endif

enum { LINE = 64 };

/* A cache line's worth of one row, from any cell. */
INLINE void expand_line(u8 *to, u64 passing, const u64 *row, u64 count, u64 cell, int size, u32 one) {
  const u64 next = cell / 64 + 1 < count ? row[(cell / 64 + 1) * LANES] : 0;
  const u64 bits = row[cell / 64 * LANES] >> cell % 64 | next << 1 << (63 - cell % 64);
  _Pragma("GCC unroll 4") for (int i = 0; i < LINE; i += VECTOR_BYTES)
      v_stream(to + i, size, passing, (word)expand(bits >> i / size, size, one));
}

/* Long rows that will not stay in the caches pass them by, but for the lines that they share with their neighbours. */
INLINE void stream_rows(u8 *to, const longs *words, u64 cells, u64 rows, int size, u32 one) {
  const u64 count = (cells + 63) / 64;
  for (u64 row = 0; row < ROWS && row < rows; row++, to += cells * size) {
    const u64 *own = (const u64 *)words + row;
    u8 part[LINE];
    u64 cell = -(u64)to % LINE / size;
    __builtin_prefetch(to + cells * size, 1);
    expand_line(part, 0, own, count, 0, size, one);
    __builtin_memcpy(to, part, cell * size);
    for (; cell + LINE / size < cells; cell += LINE / size)
      expand_line(to + cell * size, 1, own, count, cell, size, one);
    expand_line(part, 0, own, count, cell, size, one);
    __builtin_memcpy(to + cell * size, part, (cells - cell) * size);
  }
}

/* The 64 cells from `start` on. */
INLINE longs window(const longs *words, u64 count, u64 start) {
  longs low = words[start / 64 * SPAN] >> start % 64;
  return start % 64 && start / 64 + 1 < count ? low | words[(start / 64 + 1) * SPAN] << (64 - start % 64) : low;
}

/* Three rounds of a transpose, or those of them below `side`, on eight rows that stay in registers. */
INLINE void exchange_among_eight(longs *rows, u64 apart, u64 side) {
  longs held[8];
  _Pragma("GCC unroll 8") for (u64 i = 0; i < 8; i++) held[i] = rows[i * apart & (side - 1)];
  _Pragma("GCC unroll 3") for (u64 step = 1; step < 8; step *= 2) {
    const u64 half = step * apart, low_halves = ~0ULL / ((1ULL << half) + 1);
    if (half >= side) break;
    _Pragma("GCC unroll 8") for (u64 i = 0; i < 8; i++) {
      if (i & step) continue;
      const longs exchanged = (held[i] >> half ^ held[i + step]) & low_halves;
      held[i] ^= exchanged << half;
      held[i + step] ^= exchanged;
    }
  }
  _Pragma("GCC unroll 8") for (u64 i = 0; i < 8; i++) if (i * apart < side) rows[i * apart] = held[i];
}

/* Transposes each of the square blocks of side `side` that lie across `rows`. */
INLINE void transpose_blocks(longs *rows, u64 side) {
  for (u64 row = 0; row < side; row += 8) exchange_among_eight(rows + row, 1, side);
  for (u64 row = 0; side > 8 && row < 8; row++) exchange_among_eight(rows + row, 8, side);
}

/* Moves the first axis last, for all lanes at once, 64 places at a time. The channels go in whole groups of 64 and then
 * a last one, whose side is a power of two. */
OUTLINE void interleave(longs *to, const longs *words, u64 channels, u64 cells) {
  const u64 places = cells / channels, count = (cells + 63) / 64, whole = (channels - 1) / 64 * 64,
            rest = channels - whole;
  u64 side = 1, filled = 0;
  while (side < rest) side *= 2;
  longs rows[whole + side], open = {0};
  for (u64 first = 0; first < places; first += 64) {
    for (u64 row = 0; row < channels; row++) rows[row] = window(words, count, row * places + first);
    for (u64 row = channels; row < whole + side; row++) rows[row] = (longs){0};
    for (u64 row = 0; row <= whole; row += 64) transpose_blocks(rows + row, row < whole ? 64 : side);
    for (u64 place = 0; place < 64 && first + place < places; place++) {
      for (u64 row = place; row < whole; row += 64, to += SPAN) {
        *to = open | rows[row] << filled;
        open = rows[row] >> 1 >> (63 - filled);
      }
      const longs bits = rows[whole + (place & (side - 1))] >> (place & ~(side - 1)) & ~0ULL >> (64 - rest);
      open |= bits << filled;
      if (filled + rest >= 64) *to = open, to += SPAN, open = bits >> 1 >> (63 - filled);
      filled = (filled + rest) % 64;
    }
  }
  *to = open;
}

/* The same for two channels or four, which is quicker by moving each one's bits apart. */
INLINE void interleave_few(longs *to, const longs *words, u64 channels, u64 cells) {
  const u64 places = cells / channels, each = 64 / channels;
  for (u64 first = 0; first < places; first += each, to += SPAN) {
    *to = (longs){0};
    for (u64 channel = 0; channel < channels; channel++) {
      longs bits = window(words, (cells + 63) / 64, channel * places + first);
      bits &= (1ULL << (places - first < each ? places - first : each)) - 1;
      _Pragma("GCC unroll 5") for (u64 run = each / 2; run; run /= 2) bits =
          (bits | bits << run * (channels - 1)) & ~0ULL / ((1ULL << run * channels) - 1) * ((1ULL << run) - 1);
      *to |= bits << channel;
    }
  }
}

OUTLINE void write_any_format(u8 *to, u64 format, const longs *words, u64 channels, u64 cells, u64 item, u64 end,
                              int streams) {
  const u64 count = (cells + 63) / 64;
  longs turned[format & CHANNELS_LAST ? (count + 1) * SPAN : 1];
  if (format & CHANNELS_LAST) {
    if (channels == 2) interleave_few(turned, words, 2, cells);
    else if (channels == 4) interleave_few(turned, words, 4, cells);
    else interleave(turned, words, channels, cells);
    words = turned;
    format -= CHANNELS_LAST;
  }
#define WRITE_ROWS(size, one)                                                             \
  (streams ? stream_rows(to + item * cells * (size), words, cells, end - item, size, one) \
           : expand_rows(to + item * cells * (size), words, cells, end - item, size, one))
  if (format == AS_BYTES) WRITE_ROWS(1, 1);
  else if (format == AS_F32) WRITE_ROWS(4, one_as(AS_F32));
  else if (format != AS_BITS) WRITE_ROWS(2, one_as(format));
  else
    for (u64 row = 0; row < ROWS && item + row < end; row++)
      for (u64 i = 0; i < count; i++) s_store(to + ((item + row) * count + i) * 8, 8, 1, words[i * SPAN][row]);
}

/* Planes that fill a line or more are written again whole, with their level in place of one. */
INLINE void write_level_planes(u8 *to, u64 format, const u64 *words, u64 places, u64 cells, u64 levels, u64 rows) {
  const u64 count = (cells + 63) / 64, size = (u64)size_as(format), step = LINE / size;
  for (u64 row = 0; row < rows; row++, to += cells * size)
    for (u64 i = 0; i < levels; i++) {
      const u64 entry = words[(count + i) * LANES + row], last = (entry >> 32) * places + places - step;
      const u32 level = level_as(format, (u32)entry);
      for (u64 cell = (entry >> 32) * places; cell < last; cell += step)
        expand_line(to + cell * size, 0, words + row, count, cell, (int)size, level);
      expand_line(to + last * size, 0, words + row, count, last, (int)size, level);
    }
}

/* Where every cell has a level, eight bytes of each row are made at once. The last of them come first, since they spill
 * into the next row. */
INLINE void write_numbers(u8 *to, u64 format, const u64 *words, u64 cells, u64 rows) {
  const u64 size = (u64)size_as(format), each = 8 / size, *levels = words + (cells + 63) / 64 * LANES;
  for (u64 first = (cells - 1) / each * each; first < cells; first -= each) {
    const u64 count = cells - first < each ? cells - first : each;
    u64 packed[LANES] = {0};
    for (u64 cell = first; cell < first + count; cell++)
      EACH_LANE (row) {
        const u32 level = (u32)levels[cell * LANES + row] & -(u32)(words[cell / 64 * LANES + row] >> cell % 64 & 1);
        packed[row] |= (u64)level_as(format, level) << 8 * size * (cell - first);
      }
    u8 *start = to + first * size;
    if (rows >= LANES + 8) {
      _Pragma("GCC unroll 16") EACH_LANE (row) __builtin_memcpy(start + row * cells * size, packed + row, 8);
    } else {
      for (u64 row = 0; row < LANES && row < rows; row++)
        __builtin_memcpy(start + row * cells * size, packed + row, count * size);
    }
  }
}

#define BY_FORMAT(write, to, format, ...)                   \
  ((format) == AS_BYTES  ? write(to, AS_BYTES, __VA_ARGS__) \
   : (format) == AS_F32  ? write(to, AS_F32, __VA_ARGS__)   \
   : (format) == AS_BF16 ? write(to, AS_BF16, __VA_ARGS__)  \
                         : write(to, AS_F16, __VA_ARGS__))

OUTLINE void write_any_numbers(u8 *to, u64 format, const u64 *words, u64 cells, u64 item, u64 end) {
  BY_FORMAT(write_numbers, to + item * cells * (u64)size_as(format), format, words, cells, end - item);
}

OUTLINE void write_any_levels(u8 *to, u64 format, const u64 *words, u64 channels, u64 cells, u64 levels, u64 item,
                              u64 end) {
  const u64 rows = end - item < LANES ? end - item : LANES, places = cells / channels, size = (u64)size_as(format);
  if (format >= AS_BITS || places * size < LINE)
    write_levels(to, format, words, LANES, rows, channels, cells, levels, item);
  else BY_FORMAT(write_level_planes, to + item * cells * size, format, words, places, cells, levels, rows);
}

/* Bytes are the common case, and gain most from knowing the length of a row. */
#define write_bits(...) write_tile(__VA_ARGS__, first)
INLINE void write_tile(u8 *to, u64 format, const word *memory, u64 channels, u64 cells, u64 levels, u64 item, u64 end,
                       u64 first) {
  enum { LONG_ROW = 1024, LARGE_SHARE = 8 << 20 };
  const int streams =
      cells >= LONG_ROW && (format & UNCACHED || (end - first) * cells * size_as(format % CHANNELS_LAST) > LARGE_SHARE);
  format %= UNCACHED;
  const longs *words = (const longs *)memory;
  /* A load can spread a row's bits for nothing, so the compiler must not pick them out of registers. */
  __asm__("" : "+r"(words));
  if (levels == cells && format % CHANNELS_LAST != AS_BITS) {
    write_any_numbers(to, format % CHANNELS_LAST, (const u64 *)words, cells, item, end);
    return;
  }
  if (format == AS_BYTES && !streams && end - item >= LANES + VECTOR_BYTES) {
    _Pragma("GCC unroll 2") for (u64 part = 0; part < SPAN; part++) {
      if (cells <= SHORT_ROW) expand_short_rows(to + (item + part * ROWS) * cells, words + part, cells);
      else expand_rows(to + (item + part * ROWS) * cells, words + part, cells, ROWS + VECTOR_BYTES, 1, 1);
    }
  } else {
    for (u64 part = 0; part < SPAN && item + part * ROWS < end; part++)
      write_any_format(to, format, words + part, channels, cells, item + part * ROWS, end, streams);
  }
  if (levels) write_any_levels(to, format, (const u64 *)words, channels, cells, levels, item, end);
}

#endif
