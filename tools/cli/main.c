/* The `simul` program. */
#include "tools/cli/command.h"

int main(int count, char **words) { return cli_main(count, words, sim_game_open); }
