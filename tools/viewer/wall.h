/* A live batch, which a thread of its own steps. Only the boards that the window asks for leave the device. */
#ifndef TOOLS_VIEWER_WALL_H
#define TOOLS_VIEWER_WALL_H

#include "engine/batch/pool.h"
#include "tools/viewer/line.h"
#include "tools/viewer/worker.h"

enum { VIEW_LENGTH_BINS = 48, VIEW_RATES = 60, VIEW_MOST_VISIBLE = 1 << 14 };

typedef struct view_totals {
  uint64_t plies, games, ended_plies, wins[SIM_MAX_PLAYERS], draws, truncated;
  uint64_t lengths[VIEW_LENGTH_BINS], bin_width;
  double rates[VIEW_RATES]; /* steps a second, the latest last */
} view_totals;

/* A slot's game. Random games need no list of actions, because the seed gives them again. */
typedef struct view_slot {
  uint64_t number;
  int ply;
  int16_t *actions;
  float rewards[SIM_MAX_PLAYERS];
} view_slot;

typedef struct view_wall {
  view_worker worker;
  int64_t size;
  /* Shared */
  bool paused;
  int steps_owed;
  double speed;                     /* plies a second; 0 for as many as it can */
  int64_t first, count;             /* the boards that are wanted */
  bool wanted;                      /* the window has drawn those that it was given */
  int64_t shown_first, shown_count; /* those in `positions` */
  char *positions;
  uint64_t shown_plies;
  view_totals totals;
  view_slot *slots;

  /* The thread's own */
  const sim_game *game;
  uint64_t seed;
  sim_batch *batch;
  sim_chooser *choosers[SIM_MAX_PLAYERS];
  int chooser_count; /* 0 for random games */
  sim_pool pool;
  sim_twins actions, to_play, mask, rewards, reasons;
  char *fetched;
  int32_t *listed;
  double sampled_at;
  uint64_t sampled_plies;
} view_wall;

/* With no agents the games are random. The wall starts paused. Close it even if opening failed. */
tn_status view_wall_open(view_wall *wall, const sim_game *game, sim_lineup lineup, const sim_batch_options *options,
                         tn_error *error);
void view_wall_close(view_wall *wall);
/* The game in a slot, so far. The board is used to find it. */
tn_status view_wall_line(view_wall *wall, int64_t slot, view_board *board, view_line *line, tn_error *error);

#endif
