/* Plays a list of games between agents. A slot takes the next game as soon as its own ends, and no game depends on
 * which slot it gets. */
#ifndef AGENTS_PLAY_TABLE_H
#define AGENTS_PLAY_TABLE_H

#include "agents/agent.h"

typedef struct sim_schedule {
  sim_lineup lineup;
  sim_purpose purpose;
  sim_run_options options;
  /* For a match: games 2k and 2k + 1 have the number openings[k], begin at random, and have opposite seats. */
  const uint64_t *openings;
  int opening_plies;
  bool targets; /* whether records keep them */
  /* Either may be NULL. Records come a few at a time, in no order. Rewards may come from several threads at once. */
  tn_status (*take_records)(void *context, const sim_records *records, tn_error *error);
  void (*take_rewards)(void *context, uint64_t game, const float *rewards);
  void *context;
} sim_schedule;

tn_status sim_lineup_check(const sim_lineup *lineup, tn_error *error);
tn_status sim_play_schedule(const sim_schedule *schedule, tn_error *error);

#endif
