/* Plays the game that CMakeLists.txt builds in, with any options that are given. */
#include "simul_goofspiel.h"

int main(int count, char **arguments) {
  tn_error error;
  sim_summary summary;
  sim_game *game = sim_open_goofspiel(count > 1 ? arguments[1] : NULL, &error);
  tn_status status = game ? sim_run(game, &(sim_run_options){.games = 100000}, &summary, &error) : error.status;
  if (status) fprintf(stderr, "%s\n", error.message);
  else printf("%llu draws\n", (unsigned long long)summary.draws);
  sim_game_free(game);
  return status != TN_OK;
}
