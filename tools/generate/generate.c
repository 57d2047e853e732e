/* Writes the kernels of some games for the build to compile:
 *
 *   simul-generate TARGET TABLE SHARD SHARDS FILE LANE_BITS
 *
 * The kernels whose lanes have that width are dealt into SHARDS files, so that they compile in parallel. The file
 * FILE.flags receives the compiler's flags, as a response file. */
#include "generate.h"

#include <stdlib.h>
#include <string.h>

/* The later kernels are much the same for all games, and those that meet in one file are written once. */
enum { MAX_GAMES = 64, OWN_KERNELS = 9 };

static tn_status collect(tn_graph **graphs, int *count, long shard, long shards, tn_error *error) {
  static char specs[MAX_GAMES][SIM_SPEC_BYTES];
  error->status = TN_OK;
  for (int index = 0;; index++) {
    sim_game *game = generator_open(index, error);
    if (!game) return error->status;
    if (index == MAX_GAMES) {
      sim_game_free(game);
      return tn_fail(error, TN_INVALID, "kernels are written for at most %d games or sets of options", MAX_GAMES);
    }
    bool repeated = false;
    memcpy(specs[index], sim_game_about(game)->spec, SIM_SPEC_BYTES);
    for (int earlier = 0; earlier < index; earlier++) repeated |= !strcmp(specs[earlier], specs[index]);
    for (int kernel = 0; kernel < SIM_KERNELS && !repeated; kernel++)
      if ((kernel < OWN_KERNELS ? index + kernel : kernel) % shards == shard)
        graphs[(*count)++] = sim_kernel_graph(game, kernel, false);
    sim_game_free(game);
  }
}

static tn_status generate(char **arguments, tn_graph **graphs, int *count, tn_error *error) {
  TN_TRY(collect(graphs, count, strtol(arguments[3], NULL, 10), strtol(arguments[4], NULL, 10), error));
  char path[4096];
  snprintf(path, sizeof path, "%s.flags", arguments[5]);
  FILE *source = fopen(arguments[5], "w"), *flags = fopen(path, "w");
  tn_status status = source && flags ? tn_write_kernels(source, arguments[1], (int)strtol(arguments[6], NULL, 10),
                                                        arguments[2], graphs, *count, error)
                                     : TN_OK;
  bool written = source && flags && !status && fputs(tn_target_flags(arguments[1]), flags) >= 0;
  if (source) written &= !fclose(source);
  if (flags) written &= !fclose(flags);
  return status || written ? status : tn_fail(error, TN_UNAVAILABLE, "cannot write %s", arguments[5]);
}

int main(int count, char **arguments) {
  tn_graph *graphs[MAX_GAMES * SIM_KERNELS];
  tn_error error = {TN_INVALID, "usage: simul-generate TARGET TABLE SHARD SHARDS FILE LANE_BITS"};
  int graph_count = 0;
  tn_status status = count == 7 ? generate(arguments, graphs, &graph_count, &error) : error.status;
  while (graph_count) tn_graph_free(graphs[--graph_count]);
  if (status) fprintf(stderr, "simul-generate: %s\n", error.message);
  return status != TN_OK;
}
