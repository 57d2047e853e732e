/* The loader's work on one position: keeping it during a replay, and drawing it into a minibatch.
 *
 * The positions of a chunk are laid end to end, each game's in an order of its own, and then cut into columns of equal
 * height. A minibatch is a row. So it has at most one position from any game that is no longer than a column. */
#ifndef ENGINE_LOADER_SAMPLE_ROUTINES_H
#define ENGINE_LOADER_SAMPLE_ROUTINES_H

#include "engine/records/mix_routines.h"
#include "engine/records/replay_routines.h"
#include "tensor/runtime/tiles_routines.h"

enum { AHEAD = 12 };

/* The rows of a chunk that are in memory. An entry is a word with the step and the game, what has been paid so far if
 * the game pays during play, and the regions that an observation needs. */
typedef struct shelf {
  u64 *entries;
  u32 entry_words, paid_words;
  u32 rows, taller; /* the first `taller` columns have one more row */
  u32 columns, first_row, held_rows;
} shelf;

/* One region of a store, and where its words are in an entry. */
typedef struct kept_region {
  u64 *tiles;
  u32 words, first;
} kept_region;

typedef struct keep_job {
  replay_job replay;
  shelf kept;
  kept_region region;
  u32 *place, *stride; /* of each slot, within its game */
  u64 **entries;       /* where each slot's position goes, or NULL; there are AHEAD more */
  u64 key;             /* of the chunk's first game, from which the others count on; 0 to keep the order */
  u32 skipped;
} keep_job;

INLINE u64 *entry_at(const shelf *kept, u32 column, u32 row) {
  return kept->entries + ((u64)(row - kept->first_row) * kept->columns + column) * kept->entry_words;
}

/* A prime above any length is a stride that reaches every place. */
INLINE u32 next_place(const keep_job *job, u64 slot, u32 game, u32 length) {
  if (!job->replay.ply) {
    const u64 random = mix(job->key + game, 0), pick = random % 4;
    job->place[slot] = job->key ? below(random, length) : 0;
    job->stride[slot] = (!job->key   ? 1
                         : pick == 0 ? 1000003
                         : pick == 1 ? 15485863
                         : pick == 2 ? 179424673
                                     : 2038074743) %
                        length;
  }
  const u32 place = job->place[slot], next = place + job->stride[slot];
  job->place[slot] = next < length ? next : next - length;
  return place;
}

INLINE void choose_entry(const keep_job *job, u64 slot) {
  const shelf *kept = &job->kept;
  const u32 game = (u32)job->replay.game[slot], start = (u32)job->replay.records.offsets[game];
  const u32 at = start + next_place(job, slot, game, (u32)job->replay.records.offsets[game + 1] - start) - job->skipped;
  const u32 tall = kept->taller * (kept->rows + 1), height = kept->rows + (at < tall),
            within = at < tall ? at : at - tall;
  job->entries[slot] = 0;
  if (at >= kept->rows * kept->columns + kept->taller) return;
  const u32 column = job->key ? within / height + (at < tall ? 0 : kept->taller) : at % kept->columns;
  const u32 row = job->key ? within % height : at / kept->columns;
  if (row - kept->first_row < kept->held_rows) job->entries[slot] = entry_at(kept, column, row);
}

INLINE void keep_words(const keep_job *job, u64 slot) {
  const kept_region region = job->region;
  const u64 *later = job->entries[slot + AHEAD], *from = region.tiles + first_word(slot, region.words, TILE_ITEMS);
  u64 *entry = job->entries[slot];
  for (u32 word = 0; later && word < region.words; word += 8) PREFETCH(later + region.first + word);
  if (!entry) return;
  copy_words(entry + region.first, 1, from, TILE_ITEMS, region.words);
  *entry = (u64)job->replay.game[slot] << 32 | (u32)job->replay.step[slot];
}

INLINE void keep_payments(const keep_job *job, u64 slot) {
  for (u64 i = 0, players = (u64)job->replay.records.players; job->entries[slot] && i < players; i++)
    ((float *)(job->entries[slot] + 1))[i] = job->replay.paid[slot * players + i];
}

/* Item i is column first_column + i of a row of the shelf. Each routine writes a few of its fields, so that on the CPU
 * its loop keeps what it needs in registers. They run in this order. */
typedef struct draw_job {
  device_records records;
  shelf kept;
  kept_region region;
  u32 row, first_column;
  u32 first_sample; /* the row of the outputs that item 0 has; `symmetry` and `action` start there */
  u64 key;
  u32 symmetries, actions, truncation, unfinished;
  const short *images; /* [symmetries, actions] */
  int *action, *ply, *symmetry;
  float *policy, *value, *returns;
  u8 *truncated, *searched;
  u64 *game_number;
} draw_job;

INLINE const u64 *drawn_entry(const draw_job *job, u64 item) {
  return entry_at(&job->kept, job->first_column, job->row) + item * job->kept.entry_words;
}

INLINE bool was_searched(const device_records *r, u64 step) {
  return r->policy_offsets && r->policy_offsets[step + 1] > r->policy_offsets[step];
}

INLINE void draw_words(const draw_job *job, u64 item) {
  const kept_region region = job->region;
  const u64 *entry = drawn_entry(job, item);
  PREFETCH(entry + AHEAD * job->kept.entry_words + region.first);
  PREFETCH(job->records.actions + (u32)*entry);
  PREFETCH(job->records.rewards + (*entry >> 32) * (u64)job->records.players);
  copy_words(region.tiles + first_word(item, region.words, TILE_ITEMS), TILE_ITEMS, entry + region.first, 1,
             region.words);
}

INLINE void draw_action(const draw_job *job, u64 item) {
  const u32 symmetry = below(mix(job->key, job->first_sample + item), job->symmetries);
  job->symmetry[item] = (int)symmetry;
  job->action[item] = job->images[symmetry * job->actions + (u32)job->records.actions[(u32)*drawn_entry(job, item)]];
}

INLINE void draw_policy(const draw_job *job, u64 item) {
  const device_records *r = &job->records;
  const u64 step = (u32)*drawn_entry(job, item);
  float *policy = job->policy + (job->first_sample + item) * job->actions;
  if (!was_searched(r, step)) policy[job->action[item]] = 1;
  else
    for (int i = r->policy_offsets[step]; i < r->policy_offsets[step + 1]; i++)
      policy[job->images[(u32)job->symmetry[item] * job->actions + (u32)r->policy_actions[i]]] = r->policy_weights[i];
}

INLINE void draw_outcome(const draw_job *job, u64 item) {
  const device_records *r = &job->records;
  const u64 *entry = drawn_entry(job, item), sample = job->first_sample + item;
  const u64 game = *entry >> 32, step = (u32)*entry, players = (u64)r->players;
  const bool searched = was_searched(r, step);
  for (u64 i = 0; i < players; i++) {
    const float rest = r->rewards[game * players + i] - (job->kept.paid_words ? ((const float *)(entry + 1))[i] : 0);
    if (job->returns) job->returns[sample * players + i] = rest;
    if (job->value) job->value[sample * players + i] = searched ? r->values[step * players + i] : rest;
  }
  if (job->truncated)
    job->truncated[sample] = (r->reasons[game] == job->truncation) | (r->reasons[game] == job->unfinished);
}

INLINE void draw_origin(const draw_job *job, u64 item) {
  const device_records *r = &job->records;
  const u64 entry = *drawn_entry(job, item), sample = job->first_sample + item;
  if (job->searched) job->searched[sample] = was_searched(r, (u32)entry);
  if (job->ply) job->ply[sample] = (int)(u32)entry - r->offsets[entry >> 32];
  if (job->game_number) job->game_number[sample] = r->numbers[entry >> 32];
}

#endif
