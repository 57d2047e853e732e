/* `simul perft`: counts move sequences, to compare a game's rules with published counts or with another program. */
#include "tools/cli/numbers.h"
#include "tools/cli/output.h"
#include "tools/cli/progress.h"
#include "tools/cli/request.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct tally {
  uint64_t nodes;
  uint64_t *by_action; /* NULL without --divide */
  void *position;      /* where counting starts, which names the first moves */
  double seconds;
} tally;

static json_t *tally_json(const sim_game *game, int depth, const tally *t) {
  const sim_game_info *info = sim_game_about(game);
  json_t *divide = t->by_action ? json_object() : NULL;
  for (int action = 0; t->by_action && action < info->actions; action++)
    if (t->by_action[action])
      json_object_set_new(divide, sim_action_name(game, t->position, action).text,
                          cli_json_count(t->by_action[action]));
  return json_pack("{s:s, s:i, s:o, s:f, s:o*}", "game", info->spec, "depth", depth, "nodes", cli_json_count(t->nodes),
                   "seconds", t->seconds, "divide", divide);
}

/* Counts are not grouped, so that they can be compared with other programs' as text. */
static void print_tally(const sim_game *game, const tally *t) {
  for (int action = 0; t->by_action && action < sim_game_about(game)->actions; action++)
    if (t->by_action[action])
      cli_print_row(sim_action_name(game, t->position, action).text, "%" PRIu64, t->by_action[action]);
  cli_print_row("nodes", "%" PRIu64, t->nodes);
  cli_print_row("speed", "%snodes/s for %.3f s", cli_scaled(cli_ratio((double)t->nodes, t->seconds)).text, t->seconds);
}

static tn_status fetch_start(const cli_request *request, tally *t, tn_error *error) {
  sim_batch *batch = sim_batch_create(request->game, &(sim_batch_options){1, .machine = request->machine}, error);
  t->position = cli_allocate(sim_game_about(request->game)->position_bytes);
  tn_status status = batch ? sim_batch_get_positions(batch, NULL, 1, t->position, error) : error->status;
  sim_batch_free(batch);
  return status;
}

static tn_status count(const cli_request *request, int depth, tally *t, tn_error *error) {
  cli_progress progress = cli_progress_start();
  sim_perft_options options = {.depth = depth,
                               .turns = request->text[CLI_TURNS] != NULL,
                               .position = t->position,
                               .by_action = t->by_action,
                               .batch = (int64_t)request->number[CLI_BATCH],
                               .machine = request->machine,
                               .progress = {cli_progress_report, &progress}};
  tn_status status = sim_perft(request->game, &options, &t->nodes, error);
  t->seconds = cli_now() - progress.started;
  cli_progress_end(&progress);
  if (status) return status;
  if (request->text[CLI_JSON]) return cli_print_json(tally_json(request->game, depth, t), error);
  print_tally(request->game, t);
  return TN_OK;
}

tn_status cli_perft(const cli_request *request, tn_error *error) {
  uint64_t depth;
  TN_TRY(cli_read_count("DEPTH", request->operands[1], (cli_range){0, SIM_MAX_PERFT_DEPTH}, &depth, error));
  size_t actions = (size_t)sim_game_about(request->game)->actions;
  tally t = {.by_action = request->text[CLI_DIVIDE] ? cli_allocate(actions * sizeof *t.by_action) : NULL};
  tn_status status = cli_request_position(request, &t.position, error);
  if (!status && !t.position && t.by_action) status = fetch_start(request, &t, error);
  if (!status) status = count(request, (int)depth, &t, error);
  free(t.position);
  free(t.by_action);
  return status;
}
