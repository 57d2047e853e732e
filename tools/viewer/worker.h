/* A thread that works for the window, and wakes it with an event. */
#ifndef TOOLS_VIEWER_WORKER_H
#define TOOLS_VIEWER_WORKER_H

#include <SDL.h>
#include <simul/error.h>

typedef struct view_worker {
  SDL_Thread *thread;
  SDL_mutex *lock; /* guards what the two threads share */
  SDL_cond *news;
  bool quitting;
  tn_error failure;
} view_worker;

void view_worker_open(view_worker *worker);
tn_status view_worker_start(view_worker *worker, SDL_ThreadFunction work, void *context, tn_error *error);
/* Waits for the thread. It may be closed without having been opened. */
void view_worker_close(view_worker *worker);
void view_wake_window(void);

/* The block runs under the lock, and the worker is then told. */
#define VIEW_LOCKED(worker)                             \
  for (int once = !SDL_LockMutex((worker)->lock); once; \
       once = 0, SDL_CondSignal((worker)->news), SDL_UnlockMutex((worker)->lock))

#endif
