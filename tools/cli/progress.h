/* Long work: a bar on standard error if that is a terminal, and stopping at Ctrl-C. */
#ifndef TOOLS_CLI_PROGRESS_H
#define TOOLS_CLI_PROGRESS_H

#include <simul/engine.h>

void cli_catch_interrupts(void);
void cli_release_interrupts(void);
bool cli_interrupted(void);
/* Ends the process by the signal itself, which is how a shell knows to stop its script too. */
void cli_exit_if_interrupted(void);

/* Seconds on a clock that never goes back. */
double cli_now(void);

typedef struct cli_progress {
  bool on_terminal;
  double started, next_drawing;
  int width; /* of what is on the screen */
} cli_progress;

cli_progress cli_progress_start(void);
/* A sim_progress.report, whose context is a cli_progress. */
bool cli_progress_report(void *context, double done, uint64_t steps);
/* Erases the bar. */
void cli_progress_end(cli_progress *progress);

#endif
