/* Turns what SIM_RECORD wrote into columns. An item played the games item, item + items, and so on. */
#ifndef ENGINE_RECORDS_LOG_ROUTINES_H
#define ENGINE_RECORDS_LOG_ROUTINES_H

#include "tensor/runtime/tiles_routines.h"

typedef struct log_job {
  const u64 *log, *heads;
  u64 items, games, log_words, head_words, heads_each, players, start_sites, play_sites, window, first_number;
  u32 *used; /* the words that each item's log needed */
  /* The columns, from the launch's first game and step. The offsets are lengths at first, each one place on. */
  u64 *numbers;
  int *offsets;
  u32 *rewards, *digests;
  short *start_chance, *chance, *actions;
  u8 *reasons;
} log_job;

INLINE u32 half_of(const log_job *job, const u64 *head, u64 half) {
  return (u32)(head[half / 2 * TILE_ITEMS] >> half % 2 * 32);
}

INLINE u32 words_for(const log_job *job, u32 plies) { return ((plies + 3) / 4 + !plies) * (u32)(1 + job->play_sites); }

INLINE void read_heads(const log_job *job, u64 item) {
  const u64 *head = job->heads + first_word(item, job->heads_each * job->head_words, TILE_ITEMS);
  u32 used = 0;
  for (u64 game = item; game < job->games; game += job->items, head += job->head_words * TILE_ITEMS) {
    const u32 plies = half_of(job, head, 0) & 0xffffff;
    used += words_for(job, plies);
    job->numbers[game] = job->first_number + game;
    job->offsets[game + 1] = (int)plies;
    job->reasons[game] = (u8)(half_of(job, head, 0) >> 24);
    job->digests[game] = half_of(job, head, 1);
    for (u64 i = 0; i < job->players; i++) job->rewards[game * job->players + i] = half_of(job, head, 2 + i);
    for (u64 i = 0; i < job->start_sites; i++)
      job->start_chance[game * job->start_sites + i] = (short)half_of(job, head, 2 + job->players + i);
  }
  job->used[item] = used;
}

typedef struct four_shorts {
  short ply[4];
} four_shorts;
typedef union four_plies {
  u64 word;
  four_shorts shorts;
} four_plies;

/* The last `plies` of a word's four. */
INLINE void unpack_word(u64 word, int plies, short *to, u64 apart) {
  const four_plies all = {word};
  if (plies == 4 && apart == 1) *(four_shorts *)to = all.shorts;
  else
    for (int i = 0; i < plies; i++) to[(u64)i * apart] = (short)(word >> 16 * (4 - plies + i));
}

/* A game's actions, or the outcomes at one site, as far as their words are in the window. */
INLINE void read_plies(const log_job *job, const u64 *log, u64 word, int plies, short *to, u64 apart) {
  short *const last = to + (u64)(plies < 4 ? 0 : plies - 4) * apart;
  for (; to < last; to += 4 * apart, word += 1 + job->play_sites)
    if (word < job->log_words) unpack_word(log[word * TILE_ITEMS], 4, to, apart);
  if (word < job->log_words) unpack_word(log[word * TILE_ITEMS], plies < 4 ? plies : 4, last, apart);
}

INLINE void read_log(const log_job *job, u64 item) {
  const u64 *log = job->log + first_word(item, job->log_words, TILE_ITEMS), sites = job->play_sites;
  u64 word = 0 - job->window;
  for (u64 game = item; game < job->games; game += job->items) {
    const u64 step = (u64)(job->offsets[game] - job->offsets[0]);
    const int plies = job->offsets[game + 1] - job->offsets[game];
    read_plies(job, log, word, plies, job->actions + step, 1);
    for (u64 site = 0; site < sites; site++)
      read_plies(job, log, word + 1 + site, plies, job->chance + step * sites + site, sites);
    word += words_for(job, (u32)plies);
  }
}

#endif
