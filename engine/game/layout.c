/* Places each variable of a slot in memory, and converts between those bits and positions on the host. */
#include "engine/game/game.h"

#include <string.h>

enum { MAX_PACKED_WORDS = 384, MAX_FIELD_CELLS = 1 << 16, STREAM_BITS = 8 };

static int round_up(int value, int step) { return (value + step - 1) / step * step; }
static int bits_for(int largest) { return 32 - __builtin_clz((unsigned)largest | 1); }

static bool is_valid(const sim_field *field) {
  int64_t cells = 1;
  for (int axis = 0; axis < field->shape.rank && axis < TN_MAX_RANK && cells > 0 && cells <= MAX_FIELD_CELLS; axis++)
    cells *= field->shape.extent[axis];
  return (unsigned)field->type <= TN_F32 && (unsigned)field->shape.rank <= TN_MAX_RANK && cells > 0 &&
         cells <= MAX_FIELD_CELLS;
}

static sim_place measure(const sim_field *field, int number_bits) {
  int cells = (int)tn_cells(field->shape), plane = 1;
  if (field->type != TN_BOOL) return (sim_place){.runs = cells, .run_bits = number_bits, .stride = number_bits};
  for (int axis = field->shape.rank - 1; axis >= 0 && axis >= field->shape.rank - 2; axis--)
    plane *= field->shape.extent[axis];
  return (sim_place){.runs = cells / plane, .run_bits = plane, .stride = plane > 32 ? round_up(plane, 64) : plane};
}

static void list_position_fields(sim_facts *facts) {
  sim_game_info *info = &facts->info;
  for (int i = 0; i <= SIM_TO_PLAY; i++) {
    const sim_field *variable = &facts->variables[i];
    if (!facts->places[i].runs || variable->derived) continue;
    facts->field_variables[info->field_count] = i;
    sim_position_field *field = &info->fields[info->field_count++];
    *field = (sim_position_field){.type = variable->type, .shape = variable->shape, .offset = info->position_bytes};
    memcpy(field->name, variable->name, SIM_NAME_BYTES - 1);
    info->position_bytes += (size_t)round_up((int)tn_cells(field->shape) * tn_type_bytes(field->type), 8);
  }
}

tn_status sim_list_variables(sim_facts *facts, tn_error *error) {
  memcpy(facts->variables, facts->setup.fields, sizeof facts->setup.fields);
  facts->variables[SIM_TO_PLAY] = (sim_field){"to_play", TN_I32};
  facts->variables[SIM_REASON] = (sim_field){"reason", TN_I32};
  facts->variables[SIM_PLY] = (sim_field){"ply", TN_I32};
  facts->variables[SIM_STREAM] = (sim_field){"stream", TN_U8};
  for (const sim_field *field = facts->variables; field < facts->variables + SIM_VARIABLES; field++)
    if (*field->name && !is_valid(field))
      return tn_fail(error, TN_INVALID, "%s: the field %s cannot be %s; it needs 1 to %d cells", facts->info.name,
                     field->name, tn_label_of(field->type, field->shape).text, MAX_FIELD_CELLS);
  return TN_OK;
}

/* A variable starts a new word rather than straddle two, so that a plane is loaded as it is used. */
tn_status sim_lay_out(sim_facts *facts, tn_error *error) {
  const sim_game_info *info = &facts->info;
  int bits[SIM_VARIABLES] = {[SIM_TO_PLAY] = bits_for(info->players - 1),
                             [SIM_REASON] = bits_for(info->reason_count - 1),
                             [SIM_PLY] = bits_for(SIM_MAX_PLIES),
                             [SIM_STREAM] = STREAM_BITS},
      used = 0;
  facts->region_count = SIM_PACKED_REGION + 1;
  for (int i = 0; i < SIM_VARIABLES; i++) {
    const sim_field *field = &facts->variables[i];
    if (!*field->name) continue;
    sim_place *place = &facts->places[i];
    *place = measure(field, bits[i] ? bits[i] : 8 * tn_type_bytes(field->type));
    if (field->type == TN_U64 && place->runs >= SIM_SHORTEST_ARRAY && facts->region_count < SIM_MAX_REGIONS) {
      facts->region_words[place->region = facts->region_count++] = place->runs;
      continue;
    }
    int span = (place->runs - 1) * place->stride + place->run_bits;
    place->region = SIM_PACKED_REGION;
    place->offset = used % 64 + span > 64 ? round_up(used, 64) : used;
    used = place->offset + span;
  }
  if (used > 64 * MAX_PACKED_WORDS)
    return tn_fail(error, TN_INVALID,
                   "%s: its fields take %d bytes, and the limit is %d, not counting long arrays of u64", info->name,
                   used / 8, 8 * MAX_PACKED_WORDS);
  facts->region_words[SIM_NUMBER_REGION] = 1;
  facts->region_words[SIM_PACKED_REGION] = round_up(used, 64) / 64;
  for (int region = 0; region < facts->region_count; region++)
    facts->info.state_bytes += 8 * (size_t)facts->region_words[region];
  list_position_fields(facts);
  return TN_OK;
}

/* Up to 64 bits of a slot, from bit `at`. Those above `count` have no meaning. */
static uint64_t bits_at(const uint64_t *words, int at, int count) {
  uint64_t low = words[at / 64] >> at % 64;
  return at % 64 + count > 64 ? low | words[at / 64 + 1] << (64 - at % 64) : low;
}

/* Adds up to 64 bits to a slot, at bit `at`. */
static void add_bits(uint64_t *words, int at, int count, uint64_t bits) {
  words[at / 64] |= bits << at % 64;
  if (at % 64 + count > 64) words[at / 64 + 1] |= bits >> (64 - at % 64);
}

/* Eight bytes as eight bits, which are set for any that is not zero. */
static uint64_t gather(uint64_t bytes) {
  const uint64_t low = 0x7f7f7f7f7f7f7f7f;
  return ((((bytes & low) + low) | bytes) & ~low) * 0x0002040810204081 >> 56;
}

static const unsigned char *encode_bools(uint64_t *words, int at, int count, const unsigned char *bytes) {
  for (uint64_t eight; count >= 8; count -= 8, at += 8, bytes += 8)
    add_bits(words, at, 8, gather(*(uint64_t *)memcpy(&eight, bytes, 8)));
  for (; count; count--) add_bits(words, at++, 1, *bytes++ != 0);
  return bytes;
}

/* A bool is a byte of the position and a bit of the slot; a number's bits are in the same order in both. */
void sim_encode_position(const sim_facts *facts, const void *position, uint64_t *const *regions) {
  for (int i = 0; i < facts->info.field_count; i++) {
    const sim_position_field *field = &facts->info.fields[i];
    sim_place place = facts->places[facts->field_variables[i]];
    const unsigned char *bytes = (const unsigned char *)position + field->offset;
    for (int run = 0, at = place.offset, size = tn_type_bytes(field->type); run < place.runs;
         run++, at += place.stride) {
      if (field->type == TN_BOOL) {
        bytes = encode_bools(regions[place.region], at, place.run_bits, bytes);
        continue;
      }
      uint64_t number = 0;
      for (int byte = 0; byte < size; byte++) number |= (uint64_t)*bytes++ << 8 * byte;
      add_bits(regions[place.region], at, place.run_bits, number & UINT64_MAX >> (64 - place.run_bits));
    }
  }
}

/* Eight bits as eight bytes. */
#define SPREAD(bits) \
  ((((bits) * 0x0101010101010101ULL & 0x8040201008040201) + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101)
#define SPREAD_4(first) SPREAD(first), SPREAD((first) + 1), SPREAD((first) + 2), SPREAD((first) + 3)
#define SPREAD_16(first) SPREAD_4(first), SPREAD_4((first) + 4), SPREAD_4((first) + 8), SPREAD_4((first) + 12)
#define SPREAD_64(first) SPREAD_16(first), SPREAD_16((first) + 16), SPREAD_16((first) + 32), SPREAD_16((first) + 48)
static const uint64_t spread[] = {SPREAD_64(0), SPREAD_64(64), SPREAD_64(128), SPREAD_64(192)};

/* Up to seven zeros follow, over what is decoded later. The player to move comes last, in eight bytes. */
static unsigned char *decode_bools(const uint64_t *words, int at, int count, unsigned char *bytes) {
  for (; count >= 64; count -= 64, at += 64) {
    uint64_t bits = bits_at(words, at, 64);
    for (int i = 0; i < 8; i++, bytes += 8) memcpy(bytes, &spread[bits >> 8 * i & 0xff], 8);
  }
  uint64_t rest = count ? bits_at(words, at, count) & UINT64_MAX >> (64 - count) : 0;
  for (int i = 0; i < count; i += 8) memcpy(bytes + i, &spread[rest >> i & 0xff], 8);
  return bytes + count;
}

void sim_decode_position(const sim_facts *facts, uint64_t *const *regions, void *position) {
  memset(position, 0, facts->info.position_bytes);
  for (int i = 0; i < facts->info.field_count; i++) {
    const sim_position_field *field = &facts->info.fields[i];
    sim_place place = facts->places[facts->field_variables[i]];
    unsigned char *bytes = (unsigned char *)position + field->offset;
    for (int run = 0, at = place.offset, size = tn_type_bytes(field->type); run < place.runs;
         run++, at += place.stride) {
      if (field->type == TN_BOOL) {
        bytes = decode_bools(regions[place.region], at, place.run_bits, bytes);
        continue;
      }
      uint64_t number = bits_at(regions[place.region], at, place.run_bits) & UINT64_MAX >> (64 - place.run_bits);
      for (int byte = 0; byte < size; byte++) *bytes++ = (unsigned char)(number >> 8 * byte);
    }
  }
}
