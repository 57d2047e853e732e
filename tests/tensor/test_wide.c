/* Wide tensors, against plain C. The values are small integers, so that every order of adding is exact. */
#include "tests/tensor/running.h"

static uint32_t draw(uint64_t *state, uint32_t below) {
  *state = *state * 6364136223846793005 + 1442695040888963407;
  return (uint32_t)(*state >> 33) % below;
}

Test(wide, a_ragged_sum_adds_each_row_and_clips_its_ends) {
  enum { ROWS = 1001, LONGEST = 70 };
  static float values[ROWS * LONGEST], sums[ROWS];
  static int32_t offsets[ROWS + 1] = {-3};
  uint64_t state = 1;
  for (int i = 0; i < ROWS * LONGEST; i++) values[i] = (float)draw(&state, 100) - 50;
  for (int row = 0; row < ROWS; row++) offsets[row + 1] = offsets[row] + (int32_t)draw(&state, LONGEST);
  int32_t length = offsets[ROWS - 2] - 1;
  tn_graph *graph = tn_graph_create();
  tn_value all = tn_input(graph, 0, TN_SHARED, TN_F32, TN_SHAPE(TN_ANY));
  tn_output(3, TN_ROWS,
            tn_ragged_sum(tn_mul(all, 2), tn_input(graph, 1, TN_ROWS, TN_I32, TN_SCALAR),
                          tn_input(graph, 2, TN_ROWS, TN_I32, TN_SCALAR)));
  cr_assert_eq(explain_graph(graph, NULL).kernels, 1);
  run_graph("cpu", graph, ROWS, {values, (uint64_t)length}, {offsets}, {offsets + 1}, {sums});
  for (int row = 0; row < ROWS; row++) {
    float expected = 0;
    for (int i = offsets[row]; i < offsets[row + 1] && i < length; i++) expected += i < 0 ? 0 : 2 * values[i];
    cr_assert_eq(sums[row], expected, "row %d", row);
  }
  tn_graph_free(graph);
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
