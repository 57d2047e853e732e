/* Unless it is eager, a shift gives each thread a run of parts. So a part that comes again meets the same cache, and
 * what one thread's processor reads ahead is not what another is writing. */
#include "engine/batch/shift.h"

#include "tensor/runtime/routine.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>

static void work_on(sim_shift *shift, int worker, int64_t part, tn_error *first) {
  tn_error error;
  if (!shift->failed && shift->work(shift, worker, part, &error) && !atomic_exchange(&shift->failed, true))
    *first = error;
}

/* One worker stays outside OpenMP, so that what it calls may have all the threads. */
tn_status sim_shift_run(sim_shift *shift, tn_error *error) {
  tn_error first = {};
  if (shift->workers < 2 || shift->parts < 2) {
    for (int64_t part = 0; part < shift->parts; part++) work_on(shift, 0, part, &first);
  } else if (shift->eager) { /* NOLINT(bugprone-branch-clone) */
#pragma omp parallel for num_threads(shift->workers) schedule(monotonic : dynamic)
    for (int64_t part = 0; part < shift->parts; part++) work_on(shift, omp_get_thread_num(), part, &first);
  } else {
#pragma omp parallel for num_threads(shift->workers) schedule(static)
    for (int64_t part = 0; part < shift->parts; part++) work_on(shift, omp_get_thread_num(), part, &first);
  }
  if (first.status && error) *error = first;
  return first.status;
}

bool sim_shift_await(sim_shift *shift, int64_t part) {
  while (shift->turn < part && !shift->failed) sched_yield();
  return !shift->failed;
}

int sim_workers_of(const tn_device *device) { return tn_device_is_host(device) ? tn_device_threads(device) : 1; }

sim_machine sim_worker_machine(const tn_device *device, sim_machine whole) {
  if (tn_device_is_host(device)) whole.device = tn_device_name(device), whole.threads = 1;
  return whole;
}
