/* Agents think about one board on a thread of their own. */
#ifndef TOOLS_VIEWER_THINKER_H
#define TOOLS_VIEWER_THINKER_H

#include "tools/viewer/line.h"
#include "tools/viewer/worker.h"

typedef struct view_thought {
  int32_t action;
  bool proven;
  float values[SIM_MAX_PLAYERS], policy[SIM_MAX_ACTIONS];
  int32_t visits[SIM_MAX_ACTIONS];
} view_thought;

typedef struct view_thinker {
  view_worker worker;
  /* Shared */
  view_line asked;
  const sim_agent *agent; /* NULL when nothing is asked */
  uint64_t question, answered;
  view_thought answer;

  /* The thread's own */
  view_board board;
  uint64_t current;
  view_thought thought;
  const sim_agent *seated[SIM_MAX_PLAYERS + 1];
  sim_chooser *choosers[SIM_MAX_PLAYERS + 1];
} view_thinker;

/* Close it even if opening failed. */
tn_status view_thinker_open(view_thinker *thinker, const sim_game *game, tn_error *error);
void view_thinker_close(view_thinker *thinker);
/* Drops any earlier question. Without an agent, that is all. */
void view_thinker_ask(view_thinker *thinker, const sim_agent *agent, const view_line *line, int ply);
/* Whether the last question has its answer, which is then copied. */
tn_status view_thinker_poll(view_thinker *thinker, bool *done, view_thought *thought, tn_error *error);

#endif
