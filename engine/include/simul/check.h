/* Testing a game's rules for common mistakes, by playing it at random. See docs/rules.md. */
#ifndef SIMUL_CHECK_H
#define SIMUL_CHECK_H

#include <simul/engine.h>

typedef enum sim_problem_kind {
  SIM_PROBLEM_STUCK,    /* a game goes on with no legal action */
  SIM_PROBLEM_ENDLESS,  /* games do not end */
  SIM_PROBLEM_REASON,   /* a game ends for a reason that was not declared */
  SIM_PROBLEM_REWARDS,  /* they are not finite, or break a declared zero sum */
  SIM_PROBLEM_NAMES,    /* a move's name does not lead back to it */
  SIM_PROBLEM_TEXT,     /* a position's text does not lead back to it */
  SIM_PROBLEM_SETTLE,   /* a position that play reaches is refused or changed by setting it */
  SIM_PROBLEM_SYMMETRY, /* a turned position plays differently */
  SIM_PROBLEM_KERNELS,  /* compiled code disagrees with the interpreter */
  SIM_PROBLEM_KINDS,
} sim_problem_kind;

/* Playing `actions` from the start of game `game_number`, under the check's seed, shows the problem. */
typedef struct sim_problem {
  sim_problem_kind kind;
  char message[512];
  uint64_t game_number;
  int action_count;
  int32_t *actions;
  char *moves; /* the actions' names, joined by spaces; NULL if those would not be read as the same actions */
} sim_problem;

typedef struct sim_check_options {
  uint64_t seed;
  double seconds; /* about how long to look, compiling aside; 0 for 2 */
  sim_machine machine;
  sim_progress progress;
} sim_check_options;

typedef struct sim_findings {
  uint64_t games, steps; /* played */
  uint64_t positions;    /* whose names, text and symmetries were tested */
  uint64_t interpreted;  /* steps that the interpreter repeated */
  int problem_count;
  sim_problem problems[SIM_PROBLEM_KINDS]; /* of each kind that was found, the one with the fewest actions */
} sim_findings;

/* Problems are findings, not failures: an error means that the check could not be made, and leaves no findings. */
tn_status sim_check(const sim_game *game, const sim_check_options *options, sim_findings *findings, tn_error *error);
void sim_findings_free(sim_findings *findings);
/* One word, such as "symmetry". */
const char *sim_problem_name(sim_problem_kind kind);

#endif
