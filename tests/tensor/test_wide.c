/* Wide tensors, against plain C. The values are small integers, so that every order of adding is exact. */
#include "tests/tensor/running.h"

static uint32_t draw(uint64_t *state, uint32_t below) {
  *state = *state * 6364136223846793005 + 1442695040888963407;
  return (uint32_t)(*state >> 33) % below;
}

Test(wide, a_dense_layer_reads_a_packed_observation_in_one_kernel) {
  enum { GAMES = 67, CELLS = 2 * 6 * 7, UNITS = 75 };
  static float weights[CELLS][UNITS], bias[UNITS], found[GAMES][UNITS];
  static uint64_t packed[GAMES][2];
  uint64_t state = 2;
  for (int unit = 0; unit < UNITS; unit++) {
    bias[unit] = (float)draw(&state, 9) - 4;
    for (int cell = 0; cell < CELLS; cell++) weights[cell][unit] = (float)draw(&state, 21) - 10;
  }
  table t = table_open("connect_four", (sim_batch_options){GAMES});
  table_step_at_random(&t, 15);
  assert_ok(sim_batch_observe(t.batch, NULL, &(sim_outputs){packed, TN_AS_BITS}, &last_error));

  tn_graph *graph = tn_graph_create();
  tn_value seen = tn_input(graph, 0, TN_PACKED, TN_BOOL, TN_SHAPE(CELLS));
  tn_value sums = tn_matmul(seen, tn_input(graph, 1, TN_SHARED, TN_F32, TN_SHAPE(CELLS, UNITS)));
  tn_output(3, TN_ROWS, tn_max(tn_add(sums, tn_input(graph, 2, TN_SHARED, TN_F32, TN_SHAPE(UNITS))), 0.0));
  cr_assert_eq(explain_graph(graph, NULL).kernels, 1);
  run_graph("cpu", graph, GAMES, {packed}, {weights}, {bias}, {found});
  for (int game = 0; game < GAMES; game++)
    for (int unit = 0; unit < UNITS; unit++) {
      float sum = bias[unit];
      for (int cell = 0; cell < CELLS; cell++) sum += t.observation[game * CELLS + cell] ? weights[cell][unit] : 0;
      cr_assert_eq(found[game][unit], sum > 0 ? sum : 0);
    }
  tn_graph_free(graph);
  table_close(&t);
}

Test(wide, a_loop_of_items_can_come_between_wide_kernels) {
  enum { ITEMS = 45, CELLS = 500 };
  static int32_t x[ITEMS][CELLS], found[ITEMS][CELLS];
  for (int item = 0; item < ITEMS; item++)
    for (int cell = 0; cell < CELLS; cell++) x[item][cell] = item + cell % 2;
  tn_graph *graph = tn_graph_create();
  tn_value row = tn_input(graph, 0, TN_ROWS, TN_I32, TN_SHAPE(CELLS)), rest = tn_sum(row),
           digits = tn_number(graph, TN_I32, 0);
  TN_WHILE (tn_gt(rest, 0), 10, &rest, &digits) {
    rest = tn_div(rest, 10);
    digits = tn_add(digits, 1);
  }
  tn_output(1, TN_ROWS, tn_mul(row, digits));
  run_graph("cpu", graph, ITEMS, {x}, {found});
  for (int item = 0; item < ITEMS; item++)
    cr_assert_eq(found[item][CELLS - 1], (item + 1) * (item < 2 ? 3 : item < 20 ? 4 : 5));
  cr_assert_eq(explain_graph(graph, NULL).kernels, 3);
  tn_graph_free(graph);
}
