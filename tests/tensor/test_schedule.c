/* What is fused, what is copied and what is held in memory, as tn_explain() tells it and as a run bears out. */
#include "tests/tensor/running.h"

#include <malloc.h>
#include <simul/ragged.h>

enum { ROWS = 1000, WIDTH = 64, BYTES = 4 * ROWS * WIDTH };

typedef struct told {
  tn_report report;
  char text[4096];
} told;

/* Frees the graph. */
static told tell(tn_graph *graph) {
  told t = {};
  FILE *file = fmemopen(t.text, sizeof t.text, "w");
  tn_device *device = tn_device_open(NULL, &last_error);
  assert_ok(tn_explain(device, graph, &(tn_question){.text = file}, &t.report, &last_error));
  fclose(file);
  tn_device_close(device);
  tn_graph_free(graph);
  return t;
}

/* The key of the last kernel. */
static uint64_t last_kernel(told t) {
  char *end = strstr(t.text, "\nTemporaries");
  cr_assert(end);
  *end = 0;
  uint64_t key = strtoull(strrchr(t.text, '\n'), NULL, 16);
  cr_assert(key, "%s", t.text);
  return key;
}

static tn_value matrix(tn_graph *graph, int port) {
  return tn_input(graph, port, TN_SHARED, TN_F32, TN_SHAPE(ROWS, WIDTH));
}
static tn_value row(tn_graph *graph, int port) { return tn_input(graph, port, TN_SHARED, TN_F32, TN_SHAPE(WIDTH)); }

Test(schedule, a_chain_of_views_and_arithmetic_is_one_pass_and_the_unused_is_free) {
  tn_graph *graph = tn_graph_create();
  tn_value x = matrix(graph, 0);
  tn_gather(tn_scan(TN_ADD, tn_matmul(x, tn_transpose(x, 0, 1)), 0), tn_input(graph, 1, TN_SHARED, TN_I32, TN_SHAPE(9)),
            0);
  tn_output(2, TN_SHARED, tn_softmax(tn_tanh(tn_add(tn_flip(tn_mul(x, 2), 0), 1)), tn_gt(x, 0), 1));
  tn_report report = tell(graph).report;
  cr_assert(report.kernels == 1 && !report.peak_bytes && report.bytes_read == BYTES && report.bytes_written == BYTES);
}

static tn_value round_trip(tn_value x, tn_value scale, tn_value zero) {
  tn_value level = tn_clamp(tn_add(tn_cast(tn_round(tn_div(x, scale)), TN_I32), zero), 0, 255);
  return tn_mul(tn_cast(tn_sub(level, zero), TN_F32), scale);
}

/* The offsets are C numbers, and some of them zero, so that the chips' graphs differ. */
static tn_graph *quantized_by_chips(tn_layout layout) {
  tn_graph *graph = tn_graph_create();
  tn_value x = layout == TN_ROWS ? tn_input(graph, 0, TN_ROWS, TN_F32, TN_SHAPE(WIDTH)) : matrix(graph, 0),
           out = tn_zeros_like(x);
  for (int c = WIDTH - 1; c >= 0; c--)
    out = tn_assign(out, tn_chip(out, -1, c),
                    round_trip(tn_chip(x, -1, c), tn_chip(row(graph, 1), 0, c), tn_number(graph, TN_I32, c % 3 * 50)));
  tn_output(2, layout, out);
  return graph;
}

Test(schedule, quantizing_chip_by_chip_is_one_pass) {
  static float x[ROWS][WIDTH], scale[WIDTH], expected[ROWS][WIDTH], found[ROWS][WIDTH];
  for (int c = 0; c < WIDTH; c++) {
    scale[c] = (float)(c + 1) / 7;
    for (int r = 0; r < ROWS; r++) x[r][c] = (float)(r - 300) / 3;
  }
  for (tn_layout layout = TN_ROWS; layout <= TN_SHARED; layout += TN_SHARED) {
    tn_graph *graph = quantized_by_chips(layout);
    run_graph("interpreter", graph, layout == TN_ROWS ? ROWS : 1, {x}, {scale}, {expected});
    run_graph("cpu", graph, layout == TN_ROWS ? ROWS : 1, {x}, {scale}, {found});
    cr_assert_arr_eq(found, expected, sizeof found);
    tn_report report = tell(graph).report;
    cr_assert(report.kernels == 1 && report.operations < 400, "%d kernels of %d operations", report.kernels,
              report.operations);
  }
}

Test(schedule, ragged_and_sorted_segment_sums_reach_the_same_kernel) {
  uint64_t keys[3];
  for (int spelling = 0; spelling < 3; spelling++) {
    tn_graph *graph = tn_graph_create();
    tn_value x = tn_input(graph, 0, TN_SHARED, TN_F32, TN_SHAPE(TN_ANY));
    tn_value given = tn_input(graph, 1 + spelling, TN_SHARED, spelling ? TN_I64 : TN_I32,
                              TN_SHAPE(spelling == 2 ? TN_ANY : ROWS + !spelling));
    tn_output(9, TN_SHARED,
              spelling == 2
                  ? tn_sorted_segment_reduce(TN_ADD, x, given, ROWS)
                  : tn_ragged_sum(spelling ? tn_ragged_from_ends(x, given) : tn_ragged_from_offsets(x, given)));
    keys[spelling] = last_kernel(tell(graph));
  }
  cr_assert(keys[0] == keys[1] && keys[1] == keys[2]);
}

Test(schedule, a_product_is_the_same_kernel_however_it_is_spelled) {
  uint64_t keys[2];
  for (int spelling = 0; spelling < 2; spelling++) {
    tn_graph *graph = tn_graph_create();
    tn_value x = matrix(graph, 0), weights = tn_input(graph, 1, TN_SHARED, TN_F32, TN_SHAPE(WIDTH, WIDTH));
    tn_value sums = spelling ? tn_reduce(TN_ADD, tn_mul(tn_expand(x, 2, WIDTH), weights), 1) : tn_matmul(x, weights);
    tn_output(3, TN_SHARED, tn_max(tn_add(sums, row(graph, 2)), 0));
    told t = tell(graph);
    cr_assert_eq(t.report.kernels, 1);
    keys[spelling] = last_kernel(t);
  }
  cr_assert_eq(keys[0], keys[1]);
}

Test(schedule, a_sparse_layer_takes_the_cheapest_form_and_says_so) {
  const struct {
    int rows, each;
    const char *words;
  } cases[] = {{5000, 16, "is CSR, which is cheapest"},
               {5000, 400, "is dense, which is cheapest"},
               {1, 16, "is gathered, which is cheapest"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    tn_graph *graph = tn_graph_create();
    tn_shape shape = TN_SHAPE(256, cases[i].each);
    tn_output(3, TN_SHARED,
              tn_gather_matmul(tn_input(graph, 0, TN_SHARED, TN_F32, TN_SHAPE(cases[i].rows, 512)),
                               tn_input(graph, 1, TN_SHARED, TN_F32, shape),
                               tn_input(graph, 2, TN_SHARED, TN_I32, shape), TN_CHEAPEST));
    told t = tell(graph);
    cr_assert(strstr(t.text, cases[i].words) && strstr(t.text, "In the model: dense "), "%s", t.text);
  }
}

Test(schedule, producers_write_straight_into_a_concatenation) {
  tn_graph *graph = tn_graph_create();
  tn_value x = matrix(graph, 0), first = tn_scan(TN_ADD, x, 1), second = tn_exp(first);
  tn_output(1, TN_SHARED, tn_concat(0, tn_concat(1, first, second), tn_concat(1, tn_neg(x), tn_abs(x))));
  tn_report report = tell(graph).report;
  cr_assert(report.kernels == 4 && !report.copies && !report.peak_bytes && report.bytes_written == 4 * BYTES);
}

Test(schedule, each_part_that_must_be_copied_is_reported) {
  tn_graph *graph = tn_graph_create();
  tn_value x = matrix(graph, 0), kept = tn_keep(tn_exp(x)), narrow = tn_keep(tn_log(tn_slice(x, 1, 0, WIDTH - 3)));
  tn_output(1, TN_SHARED, tn_concat(0, kept, tn_neg(x)));
  tn_output(2, TN_SHARED,
            tn_concat(0, x, tn_full(graph, TN_F32, tn_shape_of(x), 1), kept, tn_slice(narrow, 1, 0, WIDTH)));
  tn_value bits = tn_first(tn_input(graph, 3, TN_PACKED, TN_BOOL, TN_SHAPE(100)));
  tn_output(4, TN_ROWS, tn_concat(0, bits, tn_lt(tn_flatten(tn_concat(0, x, x)), 0)));
  told t = tell(graph);
  const char *reasons[] = {"is an input", "is a constant", "already lives in another parent", "is padded",
                           "is bit-packed"};
  for (int i = 0; i < COUNT_OF(reasons); i++)
    cr_assert(strstr(t.text, reasons[i]), "no '%s' in\n%s", reasons[i], t.text);
  cr_assert_eq(t.report.copies, COUNT_OF(reasons), "%s", t.text);
}

static tn_graph *kept_in_turn(int stages) {
  tn_graph *graph = tn_graph_create();
  tn_value x = tn_input(graph, 0, TN_ROWS, TN_F32, TN_SHAPE(WIDTH)), middle = x;
  for (int stage = 0; stage < stages; stage++) {
    x = tn_keep(tn_add(x, 1));
    if (stage == stages / 2) middle = x;
  }
  tn_output(1, TN_ROWS, middle);
  tn_output(2, TN_ROWS, tn_neg(x));
  return graph;
}

Test(schedule, temporaries_share_memory_and_take_what_was_predicted) {
  static float x[ROWS][WIDTH], middle[ROWS][WIDTH], last[ROWS][WIDTH];
  tn_graph *graph = kept_in_turn(200);
  tn_device *device = tn_device_open(NULL, &last_error);
  tn_program *program = tn_compile(device, graph, &last_error);
  tn_report report;
  assert_ok(tn_explain(device, graph, &(tn_question){ROWS}, &report, &last_error));
  assert_ok(tn_run(program, ROWS, (tn_argument[]){{x}, {middle}, {last}}, &last_error));
  cr_assert(report.peak_bytes == 2 * BYTES && tn_program_bytes(program) == report.peak_bytes);
  cr_assert(middle[ROWS - 1][WIDTH - 1] == 101 && last[ROWS - 1][WIDTH - 1] == -200);

  /* The output that others are computed from may be left out, and so may an input. */
  last[7][7] = x[7][7] = 5;
  assert_ok(tn_run(program, ROWS, (tn_argument[]){{NULL}, {NULL}, {last}}, &last_error));
  cr_assert_eq(last[7][7], -200);
  assert_refused(tn_run(program, (int64_t)1 << 39, (tn_argument[]){{x}, {middle}, {last}}, &last_error), TN_NO_MEMORY,
                 "would fit");
  tn_program_free(program);
  tn_device_close(device);
  tn_graph_free(graph);
}

Test(schedule, a_contiguous_array_is_borrowed_and_a_strided_one_is_read_in_place) {
  int32_t cells[3][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}}, total = 0;
  tn_device *device = tn_device_open(NULL, &last_error);
  tn_array plain = tn_array_of(cells, TN_I32, TN_SHAPE(3, 1, 4)),
           turned = {&cells[2][0], TN_I32, TN_SHAPE(2, 3), {2, -4}}, found;
  plain.strides[1] = 99;
  size_t before = mallinfo2().uordblks;
  assert_ok(tn_contiguous(device, &plain, &found, &last_error));
  cr_assert(found.data == cells && !found.owned && mallinfo2().uordblks == before);
  tn_array_release(device, &found);

  assert_ok(tn_contiguous(device, &turned, &found, &last_error));
  cr_assert(found.owned && found.strides[0] == 3 &&
            !memcmp(found.data, (int32_t[]){8, 4, 0, 10, 6, 2}, 6 * sizeof(int32_t)));
  tn_array_release(device, &found);
  tn_device_close(device);

  tn_graph *graph = tn_graph_create();
  tn_output(1, TN_SHARED, tn_sum(tn_wrap(graph, 0, &turned)));
  run_graph("cpu", graph, 1, {turned.data}, {&total});
  tn_report report = tell(graph).report;
  cr_assert(total == 30 && report.kernels == 1 && !report.peak_bytes);

  graph = tn_graph_create();
  tn_strided_output(1, matrix(graph, 0), (int64_t[]){WIDTH - 1, 1});
  assert_refused(tn_graph_status(graph, &last_error), TN_INVALID, "would make its cells overlap");
  tn_graph_free(graph);
}
