/* Laziness, folding, and how mistakes are reported. */
#include "tests/tensor/running.h"

static tn_value board(tn_graph *graph, int port) { return tn_input(graph, port, TN_PACKED, TN_BOOL, TN_SHAPE(6, 7)); }

Test(building, the_first_mistake_is_kept_with_its_line_and_shapes) {
  tn_graph *graph = tn_graph_create();
  char place[64];
  snprintf(place, sizeof place, "test_building.c:%d", __LINE__ + 1);
  tn_value wrong = tn_and(board(graph, 0), tn_transpose(board(graph, 0), 0, 1));
  tn_output(1, TN_ROWS, tn_chip(tn_sum(wrong), 3, 9));
  assert_refused(try_graph("cpu", graph, 0, NULL), TN_INVALID, "bool[6,7] and bool[7,6]");
  cr_assert(strstr(last_error.message, place), "%s", last_error.message);
  tn_graph_free(graph);
}

static void mix_types(tn_value x) { tn_add(tn_sum(x), tn_cast(x, TN_F32)); }
static void overflow_a_literal(tn_value x) { tn_add(tn_cast(x, TN_U8), 256); }
static void branch_on_a_board(tn_value x) {
  TN_IF (x, &x) x = tn_not(x);
}
static void change_shape_in_a_loop(tn_value x) {
  TN_WHILE (tn_any(x), 3, &x) x = tn_flatten(x);
}
static void use_a_port_twice(tn_value x) { tn_output(0, TN_ROWS, x); }
static void nest(tn_value x, int depth) {
  if (depth)
    TN_UNTIL_STABLE (2, &x) nest(x, depth - 1);
}
static void nest_too_deep(tn_value x) { nest(x, 17); }
static void chain_too_long(tn_value x) {
  for (int i = 0; i < 100000; i++) x = tn_xor(x, tn_shift(x, (tn_offset){0, 1}));
}

Test(building, each_kind_of_mistake_is_named) {
  static const struct {
    void (*build)(tn_value);
    const char *words;
  } cases[] = {{mix_types, "use tn_cast"},
               {overflow_a_literal, "256 does not fit in u8"},
               {branch_on_a_board, "use tn_any or tn_all"},
               {change_shape_in_a_loop, "leaves it as bool[42]"},
               {use_a_port_twice, "port 0 is used twice"},
               {nest_too_deep, "nest at most 16"},
               {chain_too_long, "8192"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    tn_graph *graph = tn_graph_create();
    cases[i].build(board(graph, 0));
    assert_refused(tn_graph_status(graph, &last_error), TN_INVALID, cases[i].words);
    tn_graph_free(graph);
  }
}

Test(building, equal_expressions_are_one_node_and_constants_fold) {
  tn_graph *graph = tn_graph_create();
  tn_value a = board(graph, 0), b = board(graph, 1);
  cr_assert_eq(tn_and(a, b).node, tn_and(a, b).node);
  cr_assert_eq(tn_sum(tn_iota(graph, TN_SHAPE(5))).node, tn_number(graph, TN_I32, 10).node);
  cr_assert_eq(tn_or(a, tn_xor(b, b)).node, a.node);
  tn_graph_free(graph);
}

static char *source_of(bool reversed, bool cluttered) {
  tn_graph *graph = tn_graph_create();
  tn_value parts[2];
  for (int i = 0; i < 2; i++) {
    int which = reversed ? 1 - i : i;
    parts[which] = tn_shift(board(graph, which), (tn_offset){which, 1});
    if (cluttered) tn_hash(parts[which], 7);
  }
  tn_output(2, TN_ROWS, tn_sum(tn_xor(parts[0], parts[1])));
  char *source;
  size_t size;
  FILE *file = open_memstream(&source, &size);
  explain_graph(graph, file);
  fclose(file);
  tn_graph_free(graph);
  return source;
}

Test(building, neither_the_order_of_creation_nor_unused_work_reaches_the_source) {
  char *sources[] = {source_of(false, false), source_of(true, false), source_of(false, true)};
  cr_assert(!strcmp(sources[0], sources[1]) && !strcmp(sources[0], sources[2]));
  for (int i = 0; i < 3; i++) free(sources[i]);
}

Test(building, an_array_is_updated_in_place_unless_the_old_one_is_needed) {
  for (int needed = 0; needed < 2; needed++) {
    tn_graph *graph = tn_graph_create();
    tn_value old = tn_input(graph, 0, TN_TILES, TN_U64, TN_SHAPE(100)), item = tn_item(graph);
    tn_value changed = tn_put(old, item, 5);
    tn_update(old, changed);
    tn_output(1, TN_ROWS, tn_take(needed ? old : changed, tn_take(changed, 0)));
    cr_assert_eq(explain_graph(graph, NULL).array_copies, needed);
    tn_graph_free(graph);
  }
}
