/* Philox and a hash, written in the graph's own arithmetic so that every backend has them. */
#include "tensor/graph/build.h"

static const uint64_t golden_ratio = 0x9e3779b97f4a7c15;

/* Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011). Each 32-bit word is kept in a
 * u64 whose upper half is ignored, which saves masking it in every round. */
tn_value tn_philox_at(tn_site site, tn_value key, tn_value low, tn_value high) {
  const tn_value given[] = {key, low, high};
  for (int i = 0; i < 3; i++)
    if (tn_type_of(given[i]) != TN_U64 || tn_shape_of(given[i]).rank)
      return tn_reject(tn_common_graph(site, given, 3), site, "philox needs u64 scalars, not %s", TN_LABEL(given[i]));
  tn_value keys[] = {key, tn_shr(key, 32)}, words[] = {low, tn_shr(low, 32), high, tn_shr(high, 32)};
  for (int64_t round = 0; round < 10; round++) {
    tn_value first = tn_mul(tn_and(words[0], UINT32_MAX), 0xd2511f53);
    tn_value second = tn_mul(tn_and(words[2], UINT32_MAX), 0xcd9e8d57);
    words[0] = tn_xor(tn_shr(second, 32), tn_xor(words[1], tn_add(keys[0], round * 0x9e3779b9)));
    words[2] = tn_xor(tn_shr(first, 32), tn_xor(words[3], tn_add(keys[1], round * 0xbb67ae85)));
    words[1] = second;
    words[3] = first;
  }
  return tn_cast(tn_stack_at(site, words, 4), TN_U32);
}

/* Bools go 64 to a word, each entry of the leading axes apart, which is how planes are held anyway. */
static tn_value as_words(tn_site site, tn_value x) {
  tn_shape shape = tn_shape_of(x);
  if (tn_type_of(x) == TN_F32) x = tn_bitcast(x, TN_U32);
  if (tn_type_of(x) != TN_BOOL) return tn_flatten(tn_cast(x, TN_U64));
  int planes = (int)tn_span(shape, 0, shape.rank - 2), cells = (int)tn_cells(shape) / planes, words = (cells + 63) / 64;
  tn_value padded = tn_slice(tn_reshape(x, TN_SHAPE(planes, cells)), 1, 0, 64 * words);
  return tn_pack(tn_reshape(padded, TN_SHAPE(planes * words, 64)));
}

/* The sum, over the words, of the SplitMix64 finaliser of each word offset by its place and the salt. */
tn_value tn_hash_at(tn_site site, tn_value x, tn_value salt) {
  tn_graph *graph = TN_GRAPH_OF(x, salt);
  tn_value words = as_words(site, x);
  tn_value place = tn_cast(tn_add(tn_iota(graph, tn_shape_of(words)), 1), TN_U64);
  tn_value offset = tn_mul(tn_cast(tn_settle(graph, site, salt, TN_U64), TN_U64), (int64_t)0xd1342543de82ef95);
  words = tn_add(words, tn_add(tn_mul(place, (int64_t)golden_ratio), offset));
  words = tn_mul(tn_xor(words, tn_shr(words, 30)), (int64_t)0xbf58476d1ce4e5b9);
  words = tn_mul(tn_xor(words, tn_shr(words, 27)), (int64_t)0x94d049bb133111eb);
  return tn_sum(tn_xor(words, tn_shr(words, 31)));
}
