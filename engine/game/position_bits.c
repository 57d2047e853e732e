/* Converts between positions and the bits of a tile of slots, on the host. A bool is a byte of a position and a bit of
 * a slot; a number's bits are in the same order in both. */
#include "engine/game/game.h"

#include <string.h>

/* Up to 64 bits of a field, and where they are in the first slot and the first position. */
typedef struct piece {
  uint64_t *low, *high; /* the words that hold them, which may be the same */
  int shift, bits;
  int number_bytes; /* or 0 for bools */
  size_t position_bytes;
  int slots;
} piece;

/* Goes through the pieces in the order of their bytes. */
[[gnu::always_inline]] static inline void each_piece(const sim_facts *facts, const sim_tile *tile,
                                                     unsigned char *positions,
                                                     void (*convert)(piece p, unsigned char *bytes)) {
  for (int i = 0; i < facts->info.field_count; i++) {
    const sim_position_field *field = &facts->info.fields[i];
    sim_place place = facts->places[facts->field_variables[i]];
    uint64_t *words = tile->regions[place.region];
    unsigned char *bytes = positions + field->offset;
    int size = field->type == TN_BOOL ? 0 : tn_type_bytes(field->type);
    for (int run = 0; run < place.runs; run++)
      for (int done = 0; done < place.run_bits; done += 64) {
        int at = place.offset + run * place.stride + done,
            bits = place.run_bits - done < 64 ? place.run_bits - done : 64;
        convert((piece){words + at / 64 * tile->width, words + (at + bits - 1) / 64 * tile->width, at % 64, bits, size,
                        facts->info.position_bytes, tile->slots},
                bytes);
        bytes += size ? size : bits;
      }
  }
}

static uint64_t own_bits(piece p, uint64_t bits) { return bits & UINT64_MAX >> (64 - p.bits); }

/* Eight bytes as eight bits, which are set for any that is not zero. */
static uint64_t gather(uint64_t bytes) {
  const uint64_t low = 0x7f7f7f7f7f7f7f7f;
  return ((((bytes & low) + low) | bytes) & ~low) * 0x0002040810204081 >> 56;
}

/* Up to seven more bytes are read. They are the position's own, since the player to move comes last, in eight. */
static void encode(piece p, unsigned char *bytes) {
  for (int slot = 0; slot < p.slots; slot++, bytes += p.position_bytes) {
    uint64_t bits = 0, eight;
    if (p.number_bytes) memcpy(&bits, bytes, 8);
    for (int i = 0; !p.number_bytes && i < p.bits; i += 8)
      bits |= gather(*(uint64_t *)memcpy(&eight, bytes + i, 8)) << i;
    bits = own_bits(p, bits);
    p.low[slot] |= bits << p.shift;
    p.high[slot] |= bits >> 1 >> (63 - p.shift);
  }
}

void sim_encode_positions(const sim_facts *facts, const sim_tile *tile, const void *positions) {
  each_piece(facts, tile, (unsigned char *)positions, encode);
}

/* Eight bits as eight bytes. */
#define SPREAD(bits) \
  ((((bits) * 0x0101010101010101ULL & 0x8040201008040201) + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101)
#define SPREAD_4(first) SPREAD(first), SPREAD((first) + 1), SPREAD((first) + 2), SPREAD((first) + 3)
#define SPREAD_16(first) SPREAD_4(first), SPREAD_4((first) + 4), SPREAD_4((first) + 8), SPREAD_4((first) + 12)
#define SPREAD_64(first) SPREAD_16(first), SPREAD_16((first) + 16), SPREAD_16((first) + 32), SPREAD_16((first) + 48)
static const uint64_t spread[] = {SPREAD_64(0), SPREAD_64(64), SPREAD_64(128), SPREAD_64(192)};

/* Up to seven zeros follow, likewise, over padding or what is decoded later. */
static void decode(piece p, unsigned char *bytes) {
  for (int slot = 0; slot < p.slots; slot++, bytes += p.position_bytes) {
    uint64_t bits = own_bits(p, p.low[slot] >> p.shift | p.high[slot] << 1 << (63 - p.shift));
    if (p.number_bytes) memcpy(bytes, &bits, 8);
    else
      for (int i = 0; i < p.bits; i += 8, bits >>= 8) memcpy(bytes + i, &spread[bits & 0xff], 8);
  }
}

void sim_decode_positions(const sim_facts *facts, const sim_tile *tile, void *positions) {
  memset(positions, 0, (size_t)tile->slots * facts->info.position_bytes);
  each_piece(facts, tile, positions, decode);
}
