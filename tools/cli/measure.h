/* The measurements that `simul bench` reports for one game. */
#ifndef TOOLS_CLI_MEASURE_H
#define TOOLS_CLI_MEASURE_H

#include "tools/cli/command.h"

typedef struct cli_trial {
  const cli_request *request;
  const sim_game *game;
  double seconds;        /* of each measurement */
  sim_progress progress; /* is told the share of this trial that is done, and the steps since it was last told */
} cli_trial;

typedef struct cli_speeds {
  double playout_steps;  /* these three are per second */
  double observed_steps; /* with the actions already in the caller's array */
  double sampled_steps;  /* observed steps, each after sim_batch_sample() */
  double memset_bytes;   /* per second; NaN unless the device is the CPU */
  int64_t batch;         /* of the observed steps */
  uint64_t bytes_per_step;
} cli_speeds;

tn_status cli_measure(const cli_trial *trial, cli_speeds *speeds, tn_error *error);

#endif
