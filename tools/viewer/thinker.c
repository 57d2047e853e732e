/* The thread plays the line on a board of its own, so its trees are kept from move to move. */
#include "tools/viewer/thinker.h"

static bool is_wanted(void *context, double done, uint64_t steps) {
  view_thinker *t = context;
  bool wanted = false;
  VIEW_LOCKED (&t->worker) wanted = t->question == t->current && !t->worker.quitting;
  return wanted;
}

static tn_status think(view_thinker *t, const sim_agent *agent, view_line *line, tn_error *error) {
  int seat = 0;
  while (t->seated[seat] && t->seated[seat] != agent) seat++;
  if (!t->choosers[seat] && !(t->choosers[seat] = sim_chooser_create(agent, t->board.batch, SIM_TO_WIN, error)))
    return error->status;
  t->seated[seat] = agent;
  TN_TRY(view_board_restart(&t->board, line, error));
  TN_TRY(view_board_go(&t->board, line, line->count, error));
  view_thought *own = &t->thought;
  return sim_choose(
      t->choosers[seat], NULL,
      &(sim_decision){&own->action, own->policy, own->visits, own->values, &own->proven, .progress = {is_wanted, t}},
      error);
}

static int work(void *context) {
  view_thinker *t = context;
  view_worker *w = &t->worker;
  SDL_LockMutex(w->lock);
  while (!w->quitting) {
    if (!t->agent || t->current == t->question) {
      SDL_CondWait(w->news, w->lock);
      continue;
    }
    tn_error error;
    const sim_agent *agent = t->agent;
    view_line line = view_line_copy(&t->asked, t->board.game, t->asked.count);
    t->current = t->question;
    SDL_UnlockMutex(w->lock);
    tn_status status = think(t, agent, &line, &error);
    view_line_free(&line);
    SDL_LockMutex(w->lock);
    w->failure = status ? error : (tn_error){};
    t->answer = t->thought;
    t->answered = t->current;
    view_wake_window();
  }
  return SDL_UnlockMutex(w->lock);
}

tn_status view_thinker_open(view_thinker *t, const sim_game *game, tn_error *error) {
  *t = (view_thinker){.question = 1};
  view_worker_open(&t->worker);
  TN_TRY(view_board_open(&t->board, game, error));
  return view_worker_start(&t->worker, work, t, error);
}

void view_thinker_close(view_thinker *t) {
  view_worker_close(&t->worker);
  for (int seat = 0; seat <= SIM_MAX_PLAYERS; seat++) sim_chooser_free(t->choosers[seat]);
  view_line_free(&t->asked);
  view_board_close(&t->board);
}

void view_thinker_ask(view_thinker *t, const sim_agent *agent, const view_line *line, int ply) {
  VIEW_LOCKED (&t->worker) {
    view_line_free(&t->asked);
    if ((t->agent = agent)) t->asked = view_line_copy(line, t->board.game, ply);
    t->question++;
  }
}

tn_status view_thinker_poll(view_thinker *t, bool *done, view_thought *thought, tn_error *error) {
  *error = (tn_error){};
  VIEW_LOCKED (&t->worker)
    if ((*done = t->answered == t->question)) *thought = t->answer, *error = t->worker.failure;
  return error->status;
}
