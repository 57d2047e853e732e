/* Runs a grid: its blocks on host threads, and the lanes of each warp as coroutines that meet at every exchange. Lanes
 * run as far apart as they may, and in alternating order, so that a missing __syncwarp() gives a wrong result. */
#include "tests/devices/cuda/stand_in.h"

#include <stdlib.h>
#include <ucontext.h>

enum { WARP = 32, STACK_BYTES = 1 << 20 };

typedef struct lane {
  stand_in_thread thread;
  ucontext_t context;
  enum { READY, WAITING, FINISHED } state;
  unsigned mask, source;
  unsigned long long given, received;
} lane;

typedef struct warp {
  lane lanes[WARP], *running;
  ucontext_t scheduler;
  const stand_in_kernel *kernel;
  const void *arguments;
  unsigned long long end;
  char stacks[WARP][STACK_BYTES];
} warp;

static thread_local warp *current;

static unsigned long long exchange(stand_in_thread *self, unsigned mask, unsigned long long value, unsigned source) {
  lane *own = (lane *)self;
  own->state = WAITING;
  own->mask = mask;
  own->source = source;
  own->given = value;
  swapcontext(&own->context, &current->scheduler);
  return own->received;
}

static void run_lane(void) {
  lane *own = current->running;
  current->kernel->run(&own->thread, current->arguments, current->end);
  own->state = FINISHED;
}

/* Frees the lanes whose partners have all arrived. Returns false if there are none. */
static bool meet(warp *w) {
  unsigned freed = 0;
  for (int i = 0; i < WARP; i++) {
    lane *own = &w->lanes[i];
    bool met = own->state == WAITING && own->mask >> i & 1 && own->mask >> own->source & 1;
    for (int other = 0; met && other < WARP; other++)
      met = !(own->mask >> other & 1) || (w->lanes[other].state == WAITING && w->lanes[other].mask == own->mask);
    if (met) own->received = w->lanes[own->source].given;
    if (met) freed |= 1U << i;
  }
  for (int i = 0; i < WARP; i++)
    if (freed >> i & 1) w->lanes[i].state = READY;
  return freed;
}

static void start_lane(warp *w, unsigned i, unsigned block, unsigned first_thread) {
  lane *own = &w->lanes[i];
  own->thread = (stand_in_thread){first_thread + i, block, exchange};
  own->state = READY;
  getcontext(&own->context);
  own->context.uc_stack = (stack_t){.ss_sp = w->stacks[i], .ss_size = STACK_BYTES};
  own->context.uc_link = &w->scheduler;
  makecontext(&own->context, run_lane, 0);
  own->context.uc_stack.ss_size = 0; /* or ASan would wipe its record of the whole stack at every switch */
}

static void resume(warp *w, lane *own) {
  w->running = own;
  if (own->state == READY) swapcontext(&w->scheduler, &own->context);
}

static bool run_warp(warp *w, unsigned block, unsigned first_thread) {
  unsigned round = block + first_thread / WARP;
  for (unsigned i = 0; i < WARP; i++) start_lane(w, i, block, first_thread);
  do {
    for (int i = 0; i < WARP; i++) resume(w, &w->lanes[round % 2 ? WARP - 1 - i : i]);
    round++;
  } while (meet(w));
  for (int i = 0; i < WARP; i++)
    if (w->lanes[i].state != FINISHED) return false;
  return true;
}

bool stand_in_run_grid(const stand_in_kernel *kernel, unsigned blocks, const void *arguments, unsigned long long end) {
  bool finished = true;
#pragma omp parallel reduction(&& : finished) if (blocks > 8)
  {
    warp *w = current = malloc(sizeof *w);
    if (!w) abort();
    w->kernel = kernel;
    w->arguments = arguments;
    w->end = end;
#pragma omp for
    for (unsigned block = 0; block < blocks; block++)
      for (unsigned thread = 0; thread < kernel->block_threads; thread += WARP) finished &= run_warp(w, block, thread);
    free(w);
  }
  return finished;
}
