/* What happens to one slot between two steps of a replay. */
#ifndef ENGINE_RECORDS_REPLAY_ROUTINES_H
#define ENGINE_RECORDS_REPLAY_ROUTINES_H

#include "tensor/emit/prelude/scalar.h"

/* A slot's fault is one of these, plus its ply << 8. */
enum { REPLAY_ILLEGAL = 1, REPLAY_OVER, REPLAY_CHANCE, REPLAY_POSITION, REPLAY_RESULT };

/* The columns of some records, on the device. */
typedef struct device_records {
  const u64 *numbers;
  const int *offsets, *policy_offsets;
  const float *rewards, *policy_weights, *values;
  const u32 *digests;
  const short *policy_actions, *start_chance, *chance, *actions;
  const u8 *reasons;
  int players, start_sites, play_sites;
  int forfeit; /* from this reason on, a game ended outside the rules */
} device_records;

typedef struct replay_job {
  device_records records;
  int ply;     /* that is to be played next */
  int playing; /* the first slots, whose games have that ply */
  bool pays;   /* before a game ends */
  /* For each slot */
  const int *game;
  int *step, *action, *forced, *faults;
  float *paid; /* so far */
  const float *step_rewards;
  const u8 *step_reason;
  const u32 *step_digest;
  const int *step_chance;
} replay_job;

/* Sums in another order differ by rounding. */
INLINE int is_near(float a, float b) { return (a - b) * (a - b) <= 1e-6f * (1 + b * b); }

INLINE int fault_at_the_end(const replay_job *job, u64 slot) {
  const device_records *r = &job->records;
  const int game = job->game[slot];
  if (job->step_digest[slot] != r->digests[game]) return REPLAY_POSITION;
  if (r->reasons[game] >= r->forfeit) return 0;
  int same = job->step_reason[slot] == r->reasons[game];
  for (int i = 0; i < r->players; i++)
    same &= is_near(job->paid[slot * (u64)r->players + (u64)i], r->rewards[(i64)game * r->players + i]);
  return same ? 0 : REPLAY_RESULT;
}

INLINE int fault_of_step(const replay_job *job, u64 slot, int ended) {
  const device_records *r = &job->records;
  const u64 sites = (u64)r->start_sites + (u64)r->play_sites;
  if (job->step_reason[slot] == r->forfeit) return REPLAY_ILLEGAL;
  for (u64 site = (u64)r->start_sites; site < sites; site++)
    if (job->step_chance[slot * sites + site] != job->forced[slot * sites + site]) return REPLAY_CHANCE;
  return ended ? fault_at_the_end(job, slot) : job->step_reason[slot] ? REPLAY_OVER : 0;
}

INLINE void begin_replay(const replay_job *job, u64 slot) {
  const device_records *r = &job->records;
  const int game = job->game[slot], sites = r->start_sites + r->play_sites;
  job->step[slot] = r->offsets[game] - 1;
  job->faults[slot] = 0;
  for (int i = 0; i < r->players; i++) job->paid[slot * (u64)r->players + (u64)i] = 0;
  for (int site = 0; site < sites; site++)
    job->forced[slot * (u64)sites + (u64)site] =
        site < r->start_sites ? r->start_chance[(i64)game * r->start_sites + site] : -1;
}

INLINE void go_on(const replay_job *job, u64 slot) {
  const device_records *r = &job->records;
  const int step = ++job->step[slot], ended = slot >= (u64)job->playing;
  if (job->ply) {
    if (ended || job->pays)
      for (u64 i = slot * (u64)r->players; i < (slot + 1) * (u64)r->players; i++) job->paid[i] += job->step_rewards[i];
    const int fault = fault_of_step(job, slot, ended);
    if (fault && !job->faults[slot]) job->faults[slot] = fault | job->ply << 8;
  }
  if (ended) return;
  job->action[slot] = r->actions[step];
  for (int site = 0; site < r->play_sites; site++)
    job->forced[(slot + 1) * (u64)(r->start_sites + r->play_sites) - (u64)(r->play_sites - site)] =
        r->chance[(i64)step * r->play_sites + site];
}

#endif
