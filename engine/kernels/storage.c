/* Between a slot's variables and its words in memory. These are all views and bit casts, so a kernel loads and stores
 * only the words that it needs, with a shift and a mask for whatever shares one. */
#include "engine/kernels/kernels.h"

static tn_value region_input(const sim_slot *slot, int region) {
  tn_shape shape = region == SIM_NUMBER_REGION ? TN_SCALAR : TN_SHAPE(slot->game->facts.region_words[region]);
  return tn_input(slot->graph, region, TN_TILES, TN_U64, shape);
}

static tn_value unpack_variable(tn_value words, const sim_field *field, sim_place place) {
  int length = place.runs * place.stride, first = place.offset / 64;
  tn_value bits = tn_flatten(tn_unpack(tn_slice(words, 0, first, (place.offset % 64 + length + 63) / 64), 64));
  tn_value runs = tn_reshape(tn_slice(bits, 0, place.offset % 64, length), TN_SHAPE(place.runs, place.stride));
  tn_value cells = tn_slice(runs, 1, 0, place.run_bits);
  if (field->type == TN_F32) cells = tn_bitcast(tn_cast(tn_pack(cells), TN_U32), TN_F32);
  else if (field->type != TN_BOOL) cells = tn_cast(tn_pack(cells), field->type);
  return tn_reshape(cells, field->shape);
}

static tn_value variable_bits(tn_value value, sim_place place) {
  tn_type type = tn_type_of(value);
  if (type == TN_F32 || type == TN_I32) value = tn_bitcast(value, TN_U32);
  if (type != TN_BOOL) value = tn_unpack(tn_cast(tn_flatten(value), TN_U64), place.run_bits);
  return tn_flatten(tn_slice(tn_reshape(value, TN_SHAPE(place.runs, place.run_bits)), 1, 0, place.stride));
}

void sim_slot_load(sim_slot *slot) {
  const sim_facts *facts = &slot->game->facts;
  slot->may_forfeit = true;
  slot->number = region_input(slot, SIM_NUMBER_REGION);
  for (int i = 0; i < SIM_VARIABLES; i++) {
    sim_place place = facts->places[i];
    if (!place.runs) continue;
    tn_value words = region_input(slot, place.region);
    slot->variable[i] = place.region == SIM_PACKED_REGION ? unpack_variable(words, &facts->variables[i], place)
                                                          : tn_reshape(words, facts->variables[i].shape);
  }
}

void sim_slot_store(const sim_slot *slot) {
  const sim_facts *facts = &slot->game->facts;
  int words = facts->region_words[SIM_PACKED_REGION], first = SIM_VARIABLES, end = 64 * words;
  tn_value pieces[SIM_VARIABLES];
  tn_update(region_input(slot, SIM_NUMBER_REGION), slot->number);
  for (int i = SIM_VARIABLES - 1; i >= 0; i--) {
    sim_place place = facts->places[i];
    if (place.region > SIM_PACKED_REGION) tn_update(region_input(slot, place.region), tn_flatten(slot->variable[i]));
    if (place.region != SIM_PACKED_REGION) continue;
    pieces[--first] = tn_slice(variable_bits(slot->variable[i], place), 0, 0, end - place.offset);
    end = place.offset;
  }
  tn_value bits = tn_concat_at(TN_HERE, 0, pieces + first, SIM_VARIABLES - first);
  tn_update(region_input(slot, SIM_PACKED_REGION), tn_pack(tn_reshape(bits, TN_SHAPE(words, 64))));
}
