/* Telling a caller how far a job has come. */
#include "engine/batch/runner.h"

tn_status sim_report(sim_progress progress, uint64_t done, uint64_t all, uint64_t steps, tn_error *error) {
  if (!progress.report || progress.report(progress.context, all ? (double)done / (double)all : 1, steps)) return TN_OK;
  return tn_fail(error, TN_STOPPED, "stopped after %llu of %llu games", (unsigned long long)done,
                 (unsigned long long)all);
}

static bool report_part(void *context, double done, uint64_t steps) {
  const sim_stage *s = context;
  return !s->whole.report ||
         s->whole.report(s->whole.context, ((double)s->done + done * (double)s->current) / (double)s->all,
                         s->steps + steps);
}

sim_progress sim_stage_begin(sim_stage *stage, uint64_t share) {
  stage->done += stage->current;
  stage->current = share;
  return (sim_progress){report_part, stage};
}
