/* Plays the games that simul_add_game() built in, on the device named. It is run where there is no compiler. */
#include "simul_bidding.h"
#include "simul_quoridor.h"

/* Says whether the game passed a check, which runs all but one kernel of it, and a playout, which runs that one. */
static bool works(sim_game *game, const char *device, tn_error *error) {
  sim_findings findings = {};
  sim_batch *batch = game ? sim_batch_create(game, &(sim_batch_options){1, .machine = {device}}, error) : NULL;
  bool passed = batch && !sim_batch_playout(batch, NULL, NULL, error) &&
                !sim_check(game, &(sim_check_options){.seconds = 0.01, .machine = {device, 1}}, &findings, error) &&
                !findings.problem_count;
  sim_findings_free(&findings);
  sim_batch_free(batch);
  sim_game_free(game);
  return passed;
}

int main(int count, char **arguments) {
  tn_error error = {TN_INVALID, "a check failed, or options that were not built in needed no compiler"};
  const char *device = arguments[count - 1];
  if (works(sim_open_quoridor(NULL, &error), device, &error) &&
      works(sim_open_quoridor("max_plies=300,layout=hwc", &error), device, &error) &&
      works(sim_open_bidding(NULL, &error), device, &error) &&
      !works(sim_open_bidding("cards=5", &error), device, &error) && error.status == TN_UNAVAILABLE)
    return 0;
  fprintf(stderr, "%s\n", error.message);
  return 1;
}
