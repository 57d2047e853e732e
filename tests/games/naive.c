/* Plays the engine and the naive rules side by side. */
#include "tests/games/naive.h"

char mark_at(const naive *game, const board *b, int row, int column) {
  if (row < 0 || row >= game->rows || column < 0 || column >= game->columns) return OUTSIDE;
  return b->cell[row * game->columns + column];
}

void naive_end(naive *game, const char *reason, float lead) {
  game->ending = reason;
  game->rewards[0] = (float)((lead > 0) - (lead < 0));
  game->rewards[1] = -game->rewards[0];
}

static int random_below(unsigned *seed, int limit) { return (rand_r(seed) >> 4) % limit; }

static void compare_slot(table *t, int slot, const naive *game) {
  int cells = game->rows * game->columns;
  const bool *planes = t->observation + slot * t->cells;
  bool same = t->out.to_play[slot] == game->mover && t->out.ply[slot] == game->ply;
  for (int i = 0; i < cells; i++)
    same &= planes[i] == (game->now.cell[i] == mark_of(game->mover)) &&
            planes[cells + i] == (game->now.cell[i] == mark_of(!game->mover));
  same &= !strcmp(table_reason(t, slot), game->ending ? game->ending : "");
  same &= t->out.terminated[slot] == (game->ending != NULL) && table_paid(t, slot, game->rewards[0], game->rewards[1]);
  for (int player = 0; t->out.score && player < 2; player++)
    same &= t->out.score[2 * slot + player] == game->score[player];
  if (!same)
    cr_assert_fail("%s, game %d, ply %d: %s '%s' differs in board, score or result from %.*s '%s'", t->info->spec, slot,
                   game->ply, table_position(t, slot).letters, table_reason(t, slot), cells, game->now.cell,
                   game->ending ? game->ending : "");
}

/* Compares the masks on the way. Most games shun the last action, which is often a pass, so that they go on longer. */
static int choose(table *t, int slot, const naive_rules *rules, naive *game, unsigned *seed) {
  int choices[MOST_CELLS + 1] = {}, count = 0, actions = t->info->actions;
  for (int action = 0; action < actions; action++) {
    bool allowed = !game->ending && rules->allows(game, action);
    if (allowed != t->legal[slot * actions + action])
      cr_assert_fail("%s, game %d, ply %d: in %s, %s should be %s", t->info->spec, slot, game->ply,
                     table_position(t, slot).letters, table_name(t, slot, action).text, allowed ? "legal" : "illegal");
    if (allowed) choices[count++] = action;
  }
  if (!count) return -1;
  int choice = choices[random_below(seed, count)];
  return choice == actions - 1 && slot % 3 ? choices[random_below(seed, count)] : choice;
}

static void forget_history(table *t, int32_t slot, naive *game) {
  void *position = zeroed(1, t->info->position_bytes);
  assert_ok(sim_batch_get_positions(t->batch, &slot, 1, position, &last_error));
  assert_ok(sim_batch_set_positions(t->batch, &slot, 1, position, &last_error));
  free(position);
  game->ply = 0;
}

static void advance(const naive_rules *rules, naive *game, int action) {
  game->rewards[0] = game->rewards[1] = 0;
  if (game->ending) return;
  game->earlier[game->ply] = game->now;
  rules->play(game, action);
  game->mover = !game->mover;
  game->ply++;
}

int compare_with_naive(const char *spec, const naive_rules *rules, naive variant, int games) {
  table t = table_open(spec, (sim_batch_options){games, .manual_reset = true, .forfeit = true});
  naive *all = zeroed((size_t)games, sizeof *all);
  int cells = variant.rows * variant.columns, long_repeats = 0;
  unsigned seed = 1;
  memset(variant.now.cell, EMPTY, (size_t)cells);
  if (rules->start) rules->start(&variant);
  for (int slot = 0; slot < games; slot++) {
    all[slot] = variant;
    all[slot].earlier = zeroed((size_t)t.info->max_plies, sizeof(board));
  }
  for (int step = 0; !table_all_finished(&t); step++) {
    bool changed = false;
    for (int slot = 1; slot < games; slot += 2) {
      if (all[slot].ending || step != 1 + slot / 2 * 37 % cells) continue;
      forget_history(&t, slot, &all[slot]);
      changed = true;
    }
    if (changed) table_look(&t);
    for (int slot = 0; slot < games; slot++) {
      t.actions[slot] = choose(&t, slot, rules, &all[slot], &seed);
      advance(rules, &all[slot], t.actions[slot]);
    }
    table_step(&t);
    for (int slot = 0; slot < games; slot++) compare_slot(&t, slot, &all[slot]);
  }
  for (int slot = 0; slot < games; slot++) {
    long_repeats += all[slot].long_repeats;
    free(all[slot].earlier);
  }
  free(all);
  table_close(&t);
  return long_repeats;
}
