/* What each operation means at its edges, against values worked out from docs/tensors.md. */
#include "tests/tensor/running.h"

#include <math.h>

Test(cells, integers_wrap_floor_and_never_trap) {
  static const int32_t a[] = {7, -7, 7, 5, INT32_MIN, INT32_MAX}, b[] = {2, 2, -2, 0, -1, 32};
  static const tn_binary ops[] = {TN_ADD, TN_DIV, TN_MOD, TN_SHL, TN_SHR, TN_MIN};
  static const int32_t expected[6][6] = {{9, 3, 1, 28, 1, 2},
                                         {-5, -4, 1, -28, -2, -7},
                                         {5, -4, -1, 0, 0, -2},
                                         {5, 0, 0, 5, 5, 0},
                                         {INT32_MAX, INT32_MIN, 0, 0, -1, INT32_MIN},
                                         {INT32_MIN + 31, 67108863, 31, 0, 0, 32}};
  tn_graph *graph = tn_graph_create();
  tn_value x = tn_input(graph, 0, TN_ROWS, TN_I32, TN_SCALAR), y = tn_input(graph, 1, TN_ROWS, TN_I32, TN_SCALAR);
  tn_value results[6];
  for (int i = 0; i < 6; i++) results[i] = tn_apply(ops[i], x, y);
  tn_output(2, TN_ROWS, tn_stack_at(TN_HERE, results, 6));
  ON_BOTH (device) {
    int32_t found[6][6];
    run_graph(device, graph, 6, {(void *)a}, {(void *)b}, {found});
    cr_assert_arr_eq(found, expected, sizeof found, "on %s", device);
  }
  tn_graph_free(graph);
}

Test(cells, floats_become_integers_by_truncating_and_saturating) {
  static const float given[] = {-1.9F, 1.9F, 300, -300, NAN, INFINITY};
  tn_graph *graph = tn_graph_create();
  tn_value x = tn_input(graph, 0, TN_ROWS, TN_F32, TN_SCALAR);
  tn_output(1, TN_ROWS, tn_cast(x, TN_I8));
  tn_output(2, TN_ROWS, tn_cast(x, TN_U8));
  tn_output(3, TN_ROWS, tn_max(x, 0.0));
  ON_BOTH (device) {
    int8_t narrow[6];
    uint8_t positive[6];
    float largest[6] = {};
    run_graph(device, graph, 6, {(void *)given}, {narrow}, {positive}, {largest});
    cr_assert_arr_eq(narrow, ((int8_t[]){-1, 1, 127, -128, 0, 127}), 6);
    cr_assert_arr_eq(positive, ((uint8_t[]){0, 1, 255, 0, 0, 255}), 6);
    cr_assert(largest[0] == 0 && largest[2] == 300 && isnan(largest[4]));
  }
  tn_graph_free(graph);
}

Test(cells, an_index_out_of_range_reads_zero_and_writes_nothing) {
  static const int64_t indices[] = {2, -1, 3, (int64_t)1 << 32};
  tn_graph *graph = tn_graph_create();
  tn_value index = tn_input(graph, 0, TN_ROWS, TN_I64, TN_SCALAR), row = tn_add(tn_iota(graph, TN_SHAPE(3)), 10);
  tn_output(1, TN_ROWS,
            tn_stack(tn_take(row, index), tn_sum(tn_put(row, index, 0)), tn_sum(tn_one_hot(index, TN_SHAPE(3))),
                     tn_nth(tn_full(graph, TN_BOOL, TN_SHAPE(3), true), index)));
  ON_BOTH (device) {
    int32_t found[16];
    run_graph(device, graph, 4, {(void *)indices}, {found});
    cr_assert_arr_eq(found, ((int32_t[]){12, 21, 1, 2, 0, 33, 0, 3, 0, 33, 0, 3, 0, 33, 0, 3}), sizeof found);
  }
  tn_graph_free(graph);
}

/* The known answers that Random123 publishes for philox4x32-10. */
Test(cells, philox_gives_the_published_answers) {
  static const uint64_t given[3][3] = {
      {0}, {UINT64_MAX, UINT64_MAX, UINT64_MAX}, {0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e}};
  static const uint32_t expected[3][4] = {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                          {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                                          {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}};
  tn_graph *graph = tn_graph_create();
  tn_value x = tn_input(graph, 0, TN_ROWS, TN_U64, TN_SHAPE(3));
  tn_output(1, TN_ROWS, tn_philox(tn_chip(x, 0, 0), tn_chip(x, 0, 1), tn_chip(x, 0, 2)));
  ON_BOTH (device) {
    uint32_t found[3][4];
    run_graph(device, graph, 3, {(void *)given}, {found});
    cr_assert_arr_eq(found, expected, sizeof found);
  }
  tn_graph_free(graph);
}

Test(cells, a_loop_stops_for_each_item_alone_and_at_its_limit) {
  static const int32_t starts[] = {1, 6, 27, 0, 7}, expected[] = {0, 8, 111, 200, 16};
  tn_graph *graph = tn_graph_create();
  tn_value n = tn_input(graph, 0, TN_ROWS, TN_I32, TN_SCALAR), steps = tn_number(graph, TN_I32, 0);
  TN_WHILE (tn_ne(n, 1), 200, &n, &steps) {
    n = tn_where(tn_eq(tn_mod(n, 2), 0), tn_div(n, 2), tn_add(tn_mul(n, 3), 1));
    steps = tn_add(steps, 1);
  }
  tn_output(1, TN_ROWS, steps);
  ON_BOTH (device) {
    int32_t found[5];
    run_graph(device, graph, 5, {(void *)starts}, {found});
    cr_assert_arr_eq(found, expected, sizeof found);
  }
  tn_graph_free(graph);
}
