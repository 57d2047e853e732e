/* A board goes back by playing its line again from the start, which takes microseconds a move. */
#include "tools/viewer/line.h"

#include "engine/records/records.h"
#include "tools/cli/output.h"

#include <stdlib.h>
#include <string.h>

view_line view_line_new(uint64_t seed, uint64_t number) {
  view_line line = {{seed, number}};
  memset(line.origin.chance, -1, sizeof line.origin.chance);
  return line;
}

static void *copy_of(const void *memory, size_t bytes) {
  return memory ? memcpy(cli_allocate(bytes), memory, bytes) : NULL;
}

view_line view_line_copy(const view_line *line, const sim_game *game, int count) {
  return (view_line){line->origin, copy_of(line->start, sim_game_about(game)->position_bytes),
                     copy_of(line->moves, (size_t)count * sizeof *line->moves), count};
}

void view_line_branch(view_line *line, int ply, int action) {
  line->moves = cli_resize(line->moves, ((size_t)ply + 1) * sizeof *line->moves);
  line->moves[ply] = (view_move){action};
  memset(line->moves[ply].chance, -1, sizeof line->moves[ply].chance);
  line->count = ply + 1;
}

void view_line_free(view_line *line) {
  free(line->start);
  free(line->moves);
  *line = (view_line){};
}

tn_status view_board_open(view_board *b, const sim_game *game, tn_error *error) {
  *b = (view_board){game, sim_game_about(game)};
  b->position = cli_allocate(b->info->position_bytes);
  b->previous = cli_allocate(b->info->position_bytes);
  b->observation = cli_allocate((size_t)tn_cells(b->info->observation_shape) * sizeof(float));
  b->batch = sim_batch_create(game, &(sim_batch_options){1, .machine.threads = 1, .manual_reset = true}, error);
  return b->batch ? TN_OK : error->status;
}

void view_board_close(view_board *b) {
  sim_batch_free(b->batch);
  free(b->position);
  free(b->previous);
  free(b->observation);
}

static tn_status look(view_board *b, tn_error *error) {
  TN_TRY(sim_batch_observe(b->batch, NULL,
                           &(sim_outputs){.legal = b->legal, .to_play = &b->to_play, .reason = &b->reason}, error));
  return sim_batch_get_positions(b->batch, NULL, 1, b->position, error);
}

tn_status view_board_restart(view_board *b, const view_line *line, tn_error *error) {
  sim_runner *runner = &b->batch->runner;
  runner->standing[SIM_PORT_FIRST_GAME].value = line->origin.number;
  sim_runner_judge(runner, line->origin.judging == SIM_ADJUDICATED, line->origin.judging == SIM_LENIENT);
  b->ply = 0;
  memset(b->rewards, 0, sizeof b->rewards);
  sim_batch_force_chance(b->batch, b->info->chance_site_count ? line->origin.chance : NULL);
  TN_TRY(sim_batch_restart(b->batch, line->origin.seed, NULL, error));
  if (line->start) TN_TRY(sim_batch_set_positions(b->batch, NULL, 1, line->start, error));
  return look(b, error);
}

tn_status view_board_go(view_board *b, view_line *line, int ply, tn_error *error) {
  if (ply < b->ply) TN_TRY(view_board_restart(b, line, error));
  for (; b->ply < ply; b->ply++) {
    view_move *move = &line->moves[b->ply], given = *move;
    float rewards[SIM_MAX_PLAYERS];
    sim_batch_force_chance(b->batch, b->info->chance_site_count ? given.chance : NULL);
    TN_TRY(sim_batch_step(b->batch, &move->action, &(sim_outputs){.rewards = rewards, .chance = move->chance}, error));
    move->mover = b->to_play;
    move->name = sim_action_name(b->game, b->position, move->action);
    for (int player = 0; player < b->info->players; player++) b->rewards[player] += rewards[player];
    memcpy(b->previous, b->position, b->info->position_bytes);
    TN_TRY(look(b, error));
  }
  return TN_OK;
}

tn_status view_board_observe(view_board *b, int player, tn_error *error) {
  return sim_batch_observe(b->batch, &(int32_t){player}, &(sim_outputs){b->observation, TN_AS_F32}, error);
}
