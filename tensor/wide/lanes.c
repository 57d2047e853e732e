/* Moving values between lanes, by shuffles and through memory on the stack. */
#include "tensor/wide/wide.h"

tn_lane tn_shuffle(tn_puller *w, tn_lane a, tn_lane b, int keep, int flip, int pick) {
  if (a == b && !w->code->at[a].varying) return a;
  uint64_t maybe = (w->code->at[a].maybe | w->code->at[b].maybe) & UINT64_MAX >> (64 - w->code->lane_bits);
  return tn_code_share(w->code, (tn_instruction){TN_LANE_SHUFFLE,
                                                 {a, b},
                                                 (uint64_t)((keep & 0xff) | flip << 8 | pick << 16),
                                                 .maybe = maybe,
                                                 .varying = true});
}

tn_lane tn_bits_of(tn_puller *w, tn_lane mask) {
  return tn_code_share(w->code, (tn_instruction){TN_LANE_BITS, {mask}, .maybe = (1ULL << w->code->lanes) - 1});
}

/* By exchanging ever smaller blocks. */
void tn_transpose_lanes(tn_puller *w, tn_lanes *square) {
  for (int half = w->code->lanes / 2; half; half /= 2)
    for (int i = 0; i < w->code->lanes; i++) {
      if (i & half) continue;
      tn_lane a = square->at[i], b = square->at[i + half];
      square->at[i] = tn_shuffle(w, a, b, ~half, 0, half);
      square->at[i + half] = tn_shuffle(w, a, b, ~half, half, half);
    }
}

int tn_new_vectors(tn_puller *w, int count) {
  return tn_code_memory(w->code, (tn_memory){TN_MEMORY_LOCAL, .count = count, .changes = true});
}

tn_address tn_vector_at(tn_puller *w, int vectors, tn_lane index) {
  uint64_t size = (uint64_t)w->code->lane_bits / 8;
  return (tn_address){vectors, (int)size, BY(MUL, index, size * (uint64_t)w->code->lanes), .stride = size};
}

static tn_address set_aside(tn_puller *w, tn_lane value) {
  tn_address address = tn_vector_at(w, tn_new_vectors(w, 1), WORD(0));
  tn_code_store(w->code, address, value);
  address.stride = 0;
  return address;
}

static tn_lane one_lane(tn_puller *w, tn_address aside, tn_lane lane) {
  aside.index = lane;
  return tn_code_load(w->code, aside);
}

tn_lanes_apart tn_take_lanes_apart(tn_puller *w, const tn_point *point, tn_stretch run) {
  tn_lanes_apart all = {*point, run};
  for (int d = 0; d < TN_DIMENSIONS; d++) {
    tn_coordinate place = *tn_along_dimension(&all.point, d);
    if (!tn_at_is_even(w, &place, &all.steps[d]) || place.scattered)
      all.places[d] = set_aside(w, tn_at_lane_value(w, place));
  }
  if (w->code->at[point->lanes].varying) all.mask = set_aside(w, tn_lower_cast(w->code, point->lanes, TN_BOOL, TN_U8));
  if (w->code->at[run.begin].varying) all.begin = set_aside(w, run.begin);
  if (w->code->at[run.end].varying) all.end = set_aside(w, run.end);
  return all;
}

tn_lane_turn tn_one_lane(tn_puller *w, const tn_lanes_apart *all, tn_coordinate lane) {
  tn_lane_turn turn = {all->point, all->run, all->point.lanes};
  tn_lane index = tn_at_lane_value(w, lane);
  for (int d = 0; d < TN_DIMENSIONS; d++) {
    tn_coordinate *place = tn_along_dimension(&turn.point, d),
                  base = {.multiple = place->multiple, .base = place->base};
    base = tn_at_sum(w, base, tn_at_constant(w, place->fixed[0]), 1);
    *place = all->places[d].size ? tn_at_value(w, one_lane(w, all->places[d], index), 1)
                                 : tn_at_sum(w, base, lane, all->steps[d]);
  }
  if (all->begin.size) turn.run.begin = one_lane(w, all->begin, index);
  if (all->end.size) turn.run.end = one_lane(w, all->end, index);
  if (all->mask.size) turn.exists = BY(NE, one_lane(w, all->mask, index), 0);
  turn.point.lanes = tn_code_truth(w->code, true);
  return turn;
}

void tn_load_turned(tn_puller *w, const tn_node *input, const tn_point *points, tn_lane *cells) {
  if (tn_layout_of(input) != TN_ROWS && tn_layout_of(input) != TN_SHARED) return;
  tn_address first = tn_address_of(w, input, points);
  if (first.stride <= (uint64_t)first.size || !tn_code_is(w->code, first.mask, true)) return;
  for (int i = 1; i < w->code->lanes; i++) {
    tn_address next = tn_address_of(w, input, &points[i]);
    if (next.stride != first.stride || next.mask != first.mask ||
        next.offset != BY(ADD, first.offset, (uint64_t)i * (uint64_t)first.size))
      return;
  }
  tn_lanes square = {};
  for (int i = 0; i < w->code->lanes; i++) {
    tn_address row = {first.memory, first.size, BY(ADD, first.offset, (uint64_t)i * first.stride),
                      .stride = (uint64_t)first.size};
    square.at[i] = tn_code_load(w->code, row);
  }
  tn_transpose_lanes(w, &square);
  for (int i = 0; i < w->code->lanes; i++) cells[i] = tn_lower_loaded(w->code, input->type, square.at[i]);
}
