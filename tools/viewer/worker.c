/* Starting and ending a worker. */
#include "tools/viewer/worker.h"

/* A user's rules are traced and lowered by recursion. */
enum { STACK_BYTES = 16 << 20 };

void view_worker_open(view_worker *worker) { *worker = (view_worker){NULL, SDL_CreateMutex(), SDL_CreateCond()}; }

tn_status view_worker_start(view_worker *worker, SDL_ThreadFunction work, void *context, tn_error *error) {
  worker->thread =
      worker->lock && worker->news ? SDL_CreateThreadWithStackSize(work, "simul", STACK_BYTES, context) : NULL;
  return worker->thread ? TN_OK : tn_fail(error, TN_UNAVAILABLE, "cannot start a thread: %s", SDL_GetError());
}

void view_worker_close(view_worker *worker) {
  if (!worker->lock) return;
  VIEW_LOCKED (worker) worker->quitting = true;
  SDL_WaitThread(worker->thread, NULL);
  SDL_DestroyCond(worker->news);
  SDL_DestroyMutex(worker->lock);
  *worker = (view_worker){};
}

void view_wake_window(void) {
  if (SDL_WasInit(SDL_INIT_EVENTS) && !SDL_HasEvent(SDL_USEREVENT)) SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT});
}
