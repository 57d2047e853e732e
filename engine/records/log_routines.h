/* Turns what SIM_RECORD wrote into columns. An item played the games item, item + items, and so on. */
#ifndef ENGINE_RECORDS_LOG_ROUTINES_H
#define ENGINE_RECORDS_LOG_ROUTINES_H

#include "tensor/runtime/tiles_routines.h"

typedef struct log_job {
  const u64 *log, *heads;
  u64 tile, items, games, log_words, head_words, heads_each, players, start_sites, play_sites, window, first_number;
  u32 *used; /* the words that each item's log needed */
  /* The columns, from the launch's first game and step. The offsets are lengths at first, each one place on. */
  u64 *numbers;
  int *offsets;
  u32 *rewards, *digests;
  short *start_chance, *chance, *actions;
  u8 *reasons;
} log_job;

INLINE u32 half_of(const log_job *job, const u64 *head, u64 half) {
  return (u32)(head[half / 2 * job->tile] >> half % 2 * 32);
}

INLINE void read_heads(const log_job *job, u64 item) {
  const u64 *head = job->heads + first_word(item, job->heads_each * job->head_words, job->tile);
  u32 used = 0;
  for (u64 game = item; game < job->games; game += job->items, head += job->head_words * job->tile) {
    const u32 plies = half_of(job, head, 0) & 0xffffff;
    used += (plies + 3) / 4;
    job->numbers[game] = job->first_number + game;
    job->offsets[game + 1] = (int)plies;
    job->reasons[game] = (u8)(half_of(job, head, 0) >> 24);
    job->digests[game] = half_of(job, head, 1);
    for (u64 i = 0; i < job->players; i++) job->rewards[game * job->players + i] = half_of(job, head, 2 + i);
    for (u64 i = 0; i < job->start_sites; i++)
      job->start_chance[game * job->start_sites + i] = (short)half_of(job, head, 2 + job->players + i);
  }
  job->used[item] = used * (u32)(1 + job->play_sites);
}

/* The first of `plies` is the highest. Places past them repeat the last, so that no branch depends on their number. */
INLINE void unpack_word(u64 word, int plies, short *to, u64 apart) {
  for (int i = 0; i < 4; i++) {
    const int ply = i < plies ? i : plies - 1;
    to[(u64)ply * apart] = (short)(word >> 16 * (plies - 1 - ply));
  }
}

/* Reads the words of up to four plies, where they are in the window, and gives the next. */
INLINE u64 read_words(const log_job *job, const u64 *log, u64 word, int plies, int step) {
  const u64 sites = job->play_sites;
  if (word < job->log_words) unpack_word(log[word * job->tile], plies, job->actions + step, 1);
  word++;
  for (u64 site = 0; site < sites; site++, word++)
    if (word < job->log_words) unpack_word(log[word * job->tile], plies, job->chance + (u64)step * sites + site, sites);
  return word;
}

INLINE void read_log(const log_job *job, u64 item) {
  const u64 *log = job->log + first_word(item, job->log_words, job->tile);
  const int origin = job->offsets[0];
  u64 word = 0 - job->window;
  for (u64 game = item; game < job->games; game += job->items) {
    int step = job->offsets[game] - origin;
    const int end = job->offsets[game + 1] - origin;
    for (; end - step > 4; step += 4) word = read_words(job, log, word, 4, step);
    if (step < end) word = read_words(job, log, word, end - step, step);
  }
}

#endif
