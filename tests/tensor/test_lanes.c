/* The forms that the compiler chooses for speed give what the plain ones give. */
#include "tests/tensor/running.h"

static const uint64_t edges[] = {0,
                                 1,
                                 5,
                                 31,
                                 32,
                                 33,
                                 63,
                                 64,
                                 INT32_MAX,
                                 1ULL << 31,
                                 UINT32_MAX,
                                 1ULL << 32,
                                 (1ULL << 32) + 7,
                                 INT64_MAX,
                                 1ULL << 63,
                                 UINT64_MAX - 31,
                                 UINT64_MAX,
                                 0x9e3779b97f4a7c15,
                                 0x0123456789abcdef};
enum { EDGES = COUNT_OF(edges), PAIRS = EDGES * EDGES };

static bool has_narrow_lanes(const tn_graph *graph) {
  char *source;
  size_t size;
  FILE *file = open_memstream(&source, &size);
  explain_graph(graph, file);
  fclose(file);
  bool narrow = strstr(source, "#define LANE_BITS 32");
  free(source);
  return narrow;
}

/* Enough work on small numbers for the kernel to choose narrow lanes. */
static tn_value ballast(tn_value x) {
  x = tn_cast(x, TN_U16);
  for (int i = 0; i < 400; i++) x = tn_xor(tn_add(x, i), tn_shr(x, 1 + i % 7));
  return tn_cast(x, TN_U64);
}

Test(lanes, narrow_ones_do_all_the_arithmetic_of_64_bits) {
  enum { RESULTS = 48 };
  static uint64_t given[PAIRS][2], found[2][PAIRS][RESULTS];
  for (int i = 0; i < PAIRS; i++) given[i][0] = edges[i / EDGES], given[i][1] = edges[i % EDGES];
  tn_graph *graph = tn_graph_create();
  tn_value pair = tn_input(graph, 0, TN_ROWS, TN_U64, TN_SHAPE(2)), a = tn_chip(pair, 0, 0), b = tn_chip(pair, 0, 1);
  tn_value bits = tn_unpack(a, 64),
           results[RESULTS] = {ballast(a),
                               tn_hash(a, b),
                               tn_cast(tn_sum(bits), TN_U64),
                               tn_pack(tn_slice(tn_concat(0, bits, tn_unpack(b, 64)), 0, 21, 64)),
                               tn_cast(tn_nth(tn_slice(bits, 0, 0, 32), b), TN_U64),
                               tn_cast(tn_nth(tn_slice(bits, 0, 28, 8), b), TN_U64)};
  int count = 6;
  for (tn_binary op = TN_ADD; op <= TN_LE; op++) {
    if (op == TN_DIV || op == TN_MOD) continue;
    results[count++] = tn_cast(tn_apply(op, a, b), TN_U64);
    results[count++] = tn_cast(tn_apply(op, tn_cast(a, TN_I64), tn_cast(b, TN_I64)), TN_U64);
    results[count++] = tn_cast(tn_apply(op, a, 37), TN_U64);
  }
  tn_output(1, TN_ROWS, tn_slice(tn_stack_at(TN_HERE, results, count), 0, 0, RESULTS));
  cr_assert(has_narrow_lanes(graph));
  for (int i = 0; i < 2; i++) run_graph(both_devices[i], graph, PAIRS, {given}, {found[i]});
  for (int i = 0; i < PAIRS * count; i++)
    cr_assert_eq(found[0][i / count][i % count], found[1][i / count][i % count], "result %d of pair %d", i % count,
                 i / count);
  tn_graph_free(graph);
}

Test(lanes, they_stay_wide_for_what_narrow_ones_cannot_do) {
  tn_graph *graph = tn_graph_create();
  tn_value x = tn_input(graph, 0, TN_ROWS, TN_U64, TN_SCALAR);
  tn_output(1, TN_ROWS, tn_div(x, ballast(x)));
  cr_assert_not(has_narrow_lanes(graph));
  tn_graph_free(graph);
}

Test(lanes, division_by_a_constant_is_exact_at_every_edge) {
  static const int32_t divisors[] = {3, 7, 73, 641, 65537, (1 << 30) + 1, INT32_MAX};
  enum { DIVISORS = COUNT_OF(divisors), GIVEN = 8 * DIVISORS };
  int32_t given[GIVEN], found[GIVEN][2][DIVISORS];
  for (int i = 0; i < GIVEN; i++) {
    int32_t divisor = divisors[i / 8], multiple = i & 4 ? INT32_MAX / divisor * divisor : divisor;
    given[i] = i & 2 ? -multiple - i % 2 : multiple - i % 2;
  }
  tn_graph *graph = tn_graph_create();
  tn_value x = tn_input(graph, 0, TN_ROWS, TN_I32, TN_SCALAR),
           by = tn_constant(graph, TN_I32, TN_SHAPE(DIVISORS), divisors);
  tn_output(1, TN_ROWS, tn_stack(tn_div(x, by), tn_mod(x, by)));
  run_graph("cpu", graph, GIVEN, {given}, {found});
  for (int i = 0; i < GIVEN; i++)
    for (int j = 0; j < DIVISORS; j++) {
      int64_t quotient = found[i][0][j], remainder = found[i][1][j];
      cr_assert(remainder >= 0 && remainder < divisors[j] && quotient * divisors[j] + remainder == given[i], "%d / %d",
                given[i], divisors[j]);
    }
  tn_graph_free(graph);
}

/* Each thread's share is large enough to pass the caches by, and no row starts where a cache line does. */
Test(lanes, long_rows_of_a_large_batch_are_written_exactly) {
  enum { CHANNELS = 71, PLACES = 67, CELLS = CHANNELS * PLACES, WORDS = (CELLS + 63) / 64, ITEMS = 3701, GUARD = 12 };
  static uint64_t packed[ITEMS][WORDS];
  for (uint64_t i = 0; i < ITEMS * WORDS; i++)
    packed[i / WORDS][i % WORDS] = (i * i + 1) * 0x9e3779b97f4a7c15 ^ i << 29;
  tn_graph *graph = tn_graph_create();
  tn_output(1, TN_ROWS, tn_input(graph, 0, TN_PACKED, TN_BOOL, TN_SHAPE(CHANNELS, PLACES)));
  const struct {
    int format;
    uint32_t one;
  } cases[] = {{TN_AS_BYTES, 1}, {TN_AS_F16 | TN_CHANNELS_LAST, 0x3c00}, {TN_AS_F32, 0x3f800000}};
  for (int c = 0; c < 3; c++) {
    size_t size = tn_format_bytes(cases[c].format, 1), items = ITEMS / size, bytes = items * CELLS * size, wrong = 0;
    uint8_t *room = memset(malloc(bytes + 2 * GUARD), 7, bytes + 2 * GUARD), *rows = room + GUARD;
    run_graph("cpu", graph, (int64_t)items, {packed}, {rows, (uint64_t)cases[c].format});
    for (size_t i = 0; i < items * CELLS; i++) {
      size_t at = i % CELLS, cell = cases[c].format & TN_CHANNELS_LAST ? at % CHANNELS * PLACES + at / CHANNELS : at;
      uint32_t wanted = packed[i / CELLS][cell / 64] >> cell % 64 & 1 ? cases[c].one : 0;
      for (size_t byte = 0; byte < size; byte++) wrong += rows[i * size + byte] != (uint8_t)(wanted >> 8 * byte);
    }
    cr_assert(!wrong && rows[-1] == 7 && rows[bytes] == 7, "format %d: %zu bytes are wrong", cases[c].format, wrong);
    free(room);
  }
  tn_graph_free(graph);
}
