/* A rules file opened by a program that exports nothing. tests/tools has the rest, through the command line. */
#include "tests/support/table.h"

static const sim_batch_options one_slot = {1, .machine = {"interpreter"}, .manual_reset = true};

Test(rules_file, games_of_one_file_outlive_each_other) {
  sim_game *first = open_game(EXAMPLES "/quoridor.c"), *second = open_game(EXAMPLES "/quoridor.c: size=3, walls=1");
  sim_game_free(first);
  table t = table_for(second, one_slot);
  text diagram = {""};
  uint64_t position[8];
  table_play(&t, "a1h");
  assert_text(table_moves(&t, 0), "a1 c1 a2h b2h a2v"); /* b2v would shut x in */
  assert_ok(sim_batch_get_positions(t.batch, NULL, 1, position, &last_error));
  FILE *file = fmemopen(diagram.letters, sizeof diagram.letters, "w");
  sim_position_draw(second, position, file);
  fclose(file);
  cr_assert(strstr(diagram.letters, "walls in stock: x 0, o 1"));
  table_close(&t);
}

Test(rules_file, its_export_needs_neither_the_file_nor_its_code) {
  size_t size;
  sim_game *game = open_game(EXAMPLES "/quoridor.c:size=3");
  void *bytes = sim_game_export(game, &size, &last_error);
  sim_game_free(game);
  table t = table_for(sim_game_import(bytes, size, &last_error), one_slot);
  free(bytes);
  table_play(&t, "b2 b3");
  cr_assert(table_finished(&t, 0) && table_paid(&t, 0, -1, 1));
  table_close(&t);
}

Test(rules_file, a_missing_one_is_refused_with_or_without_an_error) {
  assert_refused(!sim_game_open(EXAMPLES "/absent.c", &last_error), TN_UNAVAILABLE, "cannot read the rules file");
  cr_assert_null(sim_game_open(EXAMPLES "/absent.c", NULL));
  cr_assert_null(sim_game_open(EXAMPLES "/quoridor.c:size=4", NULL));
}
