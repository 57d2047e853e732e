/* Deals scripts to the threads' troupes. Those that break the rules as they are get a second try, with no adjudication
 * and no ban on repetition, since real games often go on past those. */
#include "engine/batch/shift.h"
#include "engine/records/troupe.h"

#include <stdlib.h>

struct sim_performer {
  sim_machine machine;
  tn_device *device;
  sim_scripts *scripts;
  sim_script *cast[SIM_PERFORMED_AT_ONCE];
  int64_t count;
  sim_troupe *troupes[TN_MAX_THREADS]; /* each made when first needed */
};

sim_performer *sim_performer_create(const sim_machine *machine, tn_error *error) {
  sim_performer *p = calloc(1, sizeof *p);
  if (!p) tn_describe(error, TN_NO_MEMORY, "out of memory while reading games");
  else p->device = tn_device_open(&(tn_device_options){machine->device, machine->threads}, error);
  if (!p || !p->device) return free(p), NULL;
  p->machine = sim_worker_machine(p->device, *machine);
  return p;
}

void sim_performer_free(sim_performer *p) {
  if (!p) return;
  for (int i = 0; i < TN_MAX_THREADS; i++) sim_troupe_free(p->troupes[i]);
  tn_device_close(p->device);
  free(p);
}

static tn_status perform_part(sim_shift *shift, int worker, int64_t part, tn_error *error) {
  sim_performer *p = shift->context;
  sim_troupe **troupe = &p->troupes[worker];
  if (!*troupe && !(*troupe = sim_troupe_create(p->scripts->game, &p->machine, error))) return error->status;
  int64_t first = part * SIM_TROUPE_SIZE;
  return sim_troupe_play(*troupe, p->scripts, p->cast + first, SIM_LEAST(p->count - first, SIM_TROUPE_SIZE), error);
}

static int longest_first(const void *a, const void *b) {
  const sim_script *x = *(sim_script *const *)a, *y = *(sim_script *const *)b;
  return x->cues != y->cues ? (x->cues < y->cues) - (x->cues > y->cues) : (x > y) - (x < y);
}

static tn_status perform_kind(sim_performer *p, sim_judging judging, bool placed, tn_error *error) {
  p->count = 0;
  for (sim_script *script = p->scripts->all; script < p->scripts->all + p->scripts->count; script++)
    if (!*script->why && script->judging == judging && !script->position != placed) p->cast[p->count++] = script;
  qsort((void *)p->cast, (size_t)p->count, sizeof *p->cast, longest_first);
  int64_t parts = (p->count + SIM_TROUPE_SIZE - 1) / SIM_TROUPE_SIZE;
  return sim_shift_run(&(sim_shift){perform_part, p, sim_workers_of(p->device), parts, .eager = true}, error);
}

tn_status sim_perform(sim_performer *p, sim_scripts *scripts, tn_error *error) {
  p->scripts = scripts;
  for (int kind = 0; kind < 4; kind++)
    TN_TRY(perform_kind(p, kind / 2 ? SIM_LENIENT : SIM_ADJUDICATED, kind % 2, error));
  return TN_OK;
}
