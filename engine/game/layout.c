/* Places each variable of a slot in memory. */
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
