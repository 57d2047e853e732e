/* The wall's thread: it steps when a step is due, and fetches boards when the window wants them. */
#include "tools/viewer/wall.h"

#include "tools/cli/output.h"
#include "tools/cli/progress.h"

constexpr double BETWEEN_RATES = 0.25;

static bool needs_fetch(const view_wall *w) {
  return w->first != w->shown_first || w->count != w->shown_count || (w->wanted && w->shown_plies != w->totals.plies);
}

static tn_status fetch(view_wall *w, tn_error *error) {
  int64_t first = 0, count = -1;
  VIEW_LOCKED (&w->worker)
    if (needs_fetch(w)) first = w->first, count = w->count;
  if (count < 0) return TN_OK;
  for (int64_t i = 0; i < count; i++) w->listed[i] = (int32_t)(first + i);
  if (count) TN_TRY(sim_batch_get_positions(w->batch, w->listed, count, w->fetched, error));
  VIEW_LOCKED (&w->worker) {
    char *old = w->positions;
    w->positions = w->fetched;
    w->fetched = old;
    w->shown_first = first;
    w->shown_count = count;
    w->shown_plies = w->totals.plies;
    w->wanted = false;
  }
  view_wake_window();
  return TN_OK;
}

/* A search leaves the batch as it is, so scrolling need not wait for one. */
static bool during_search(void *context, double done, uint64_t steps) {
  view_wall *w = context;
  bool quitting = false;
  VIEW_LOCKED (&w->worker) quitting = w->worker.quitting;
  return !quitting && !fetch(w, NULL);
}

static tn_status choose(view_wall *w, tn_error *error) {
  if (!w->chooser_count) return sim_batch_sample(w->batch, w->actions.device, error);
  TN_TRY(sim_batch_observe(w->batch, NULL, &(sim_outputs){.to_play = w->to_play.device}, error));
  TN_TRY(sim_pool_fetch(&w->pool, w->to_play, error));
  for (int seat = 0; seat < w->chooser_count; seat++) {
    for (int64_t slot = 0; slot < w->size; slot++)
      ((bool *)w->mask.host)[slot] = ((int32_t *)w->to_play.host)[slot] % w->chooser_count == seat;
    TN_TRY(sim_pool_send(&w->pool, w->mask, error));
    TN_TRY(sim_choose(w->choosers[seat], w->mask.device,
                      &(sim_decision){w->actions.device, .progress = {during_search, w}}, error));
  }
  return sim_pool_fetch(&w->pool, w->actions, error);
}

/* ---- Totals ---- */

static void count_length(view_totals *t, uint64_t length) {
  for (; length >= t->bin_width * VIEW_LENGTH_BINS; t->bin_width *= 2)
    for (int bin = 0; bin < VIEW_LENGTH_BINS; bin++)
      t->lengths[bin] = 2 * bin < VIEW_LENGTH_BINS ? t->lengths[2 * bin] + t->lengths[2 * bin + 1] : 0;
  t->lengths[length / t->bin_width]++;
  t->ended_plies += length;
}

static void count_game(view_wall *w, view_slot *slot, int reason) {
  const sim_game_info *info = sim_game_about(w->game);
  view_totals *t = &w->totals;
  int winner = sim_winner(slot->rewards, info->players);
  ++*(reason == info->truncation_reason ? &t->truncated : winner < 0 ? &t->draws : &t->wins[winner]);
  t->games++;
  count_length(t, (uint64_t)slot->ply);
  free(slot->actions);
  *slot = (view_slot){slot->number + (uint64_t)w->size};
}

static void note_action(view_slot *slot, int action) {
  slot->actions = cli_resize(slot->actions, ((size_t)slot->ply / 64 + 1) * 64 * sizeof *slot->actions);
  slot->actions[slot->ply] = (int16_t)action;
}

static void count_step(view_wall *w) {
  view_totals *t = &w->totals;
  int players = sim_game_about(w->game)->players;
  for (int64_t i = 0; i < w->size; i++) {
    view_slot *slot = &w->slots[i];
    if (w->chooser_count) note_action(slot, ((int32_t *)w->actions.host)[i]);
    slot->ply++;
    for (int player = 0; player < players; player++)
      slot->rewards[player] += ((float *)w->rewards.host)[i * players + player];
    if (((uint8_t *)w->reasons.host)[i]) count_game(w, slot, ((uint8_t *)w->reasons.host)[i]);
  }
  t->plies++;
  double now = cli_now();
  if (now < w->sampled_at + BETWEEN_RATES) return;
  memmove(t->rates, t->rates + 1, sizeof t->rates - sizeof *t->rates);
  t->rates[VIEW_RATES - 1] = (double)(t->plies - w->sampled_plies) * (double)w->size / (now - w->sampled_at);
  w->sampled_at = now;
  w->sampled_plies = t->plies;
}

static tn_status step(view_wall *w, tn_error *error) {
  TN_TRY(choose(w, error));
  TN_TRY(sim_batch_step(w->batch, w->actions.device,
                        &(sim_outputs){.rewards = w->rewards.device, .reason = w->reasons.device}, error));
  TN_TRY(sim_pool_fetch(&w->pool, w->rewards, error));
  TN_TRY(sim_pool_fetch(&w->pool, w->reasons, error));
  VIEW_LOCKED (&w->worker) count_step(w);
  return TN_OK;
}

/* ---- The thread ---- */

static int work(void *context) {
  view_wall *w = context;
  view_worker *own = &w->worker;
  double last_step = 0;
  SDL_LockMutex(own->lock);
  while (!own->quitting && !own->failure.status) {
    double wait = w->speed ? last_step + 1 / w->speed - cli_now() : 0;
    bool due = w->steps_owed || (!w->paused && wait <= 0);
    if (!due && !needs_fetch(w)) {
      bool idle = w->paused;
      SDL_CondWaitTimeout(own->news, own->lock, idle ? SDL_MUTEX_MAXWAIT : (Uint32)(1000 * wait) + 1);
      if (idle) w->sampled_at = cli_now(), w->sampled_plies = w->totals.plies;
      continue;
    }
    tn_error error;
    w->steps_owed -= w->steps_owed > 0;
    SDL_UnlockMutex(own->lock);
    if (due) last_step = cli_now();
    tn_status status = due ? step(w, &error) : TN_OK;
    if (!status) status = fetch(w, &error);
    SDL_LockMutex(own->lock);
    if (status) own->failure = error, view_wake_window();
  }
  return SDL_UnlockMutex(own->lock);
}

tn_status view_wall_open(view_wall *w, const sim_game *game, sim_lineup lineup, const sim_batch_options *options,
                         tn_error *error) {
  const sim_game_info *info = sim_game_about(game);
  *w = (view_wall){.size = options->size,
                   .paused = true,
                   .totals.bin_width = 1,
                   .game = game,
                   .seed = options->seed,
                   .sampled_at = cli_now()};
  view_worker_open(&w->worker);
  if (!(w->batch = sim_batch_create(game, options, error))) return error->status;
  for (; w->chooser_count < lineup.count; w->chooser_count++)
    if (!(w->choosers[w->chooser_count] =
              sim_chooser_create(lineup.agents[w->chooser_count], w->batch, SIM_TO_EXPLORE, error)))
      return error->status;
  size_t size = (size_t)w->size, visible = SIM_LEAST(size, VIEW_MOST_VISIBLE);
  sim_pool *pool = &w->pool;
  pool->device = sim_batch_device(w->batch);
  w->actions = sim_pool_twins(pool, 4 * size);
  w->to_play = sim_pool_twins(pool, 4 * size);
  w->mask = sim_pool_twins(pool, size);
  w->rewards = sim_pool_twins(pool, 4 * size * (size_t)info->players);
  w->reasons = sim_pool_twins(pool, size);
  w->positions = sim_pool_host(pool, visible * info->position_bytes);
  w->fetched = sim_pool_host(pool, visible * info->position_bytes);
  w->listed = SIM_ON_HOST(pool, int32_t, visible);
  w->slots = SIM_ON_HOST(pool, view_slot, size);
  TN_TRY(sim_pool_status(pool, error));
  for (size_t i = 0; i < size; i++) w->slots[i].number = i;
  return view_worker_start(&w->worker, work, w, error);
}

void view_wall_close(view_wall *w) {
  view_worker_close(&w->worker);
  for (int64_t i = 0; w->slots && i < w->size; i++) free(w->slots[i].actions);
  for (int i = 0; i < w->chooser_count; i++) sim_chooser_free(w->choosers[i]);
  sim_pool_free(&w->pool);
  sim_batch_free(w->batch);
  *w = (view_wall){};
}

tn_status view_wall_line(view_wall *w, int64_t index, view_board *board, view_line *line, tn_error *error) {
  int plies = 0;
  VIEW_LOCKED (&w->worker) {
    const view_slot *slot = &w->slots[index];
    *line = view_line_new(w->seed, slot->number);
    plies = slot->ply;
    for (int ply = 0; slot->actions && ply < plies; ply++) view_line_branch(line, ply, slot->actions[ply]);
  }
  TN_TRY(view_board_restart(board, line, error));
  for (int32_t action; line->count < plies;) {
    TN_TRY(sim_batch_sample(board->batch, &action, error));
    view_line_branch(line, line->count, action);
    TN_TRY(view_board_go(board, line, line->count, error));
  }
  return TN_OK;
}
