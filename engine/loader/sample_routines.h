/* The loader's work on one position: keeping it during a replay, and drawing it into a minibatch.
 *
 * The positions of a chunk are laid end to end, each game's in an order of its own, and then cut into columns of equal
 * height. A minibatch is a row. So it has at most one position from any game that is no longer than a column. */
#ifndef ENGINE_LOADER_SAMPLE_ROUTINES_H
#define ENGINE_LOADER_SAMPLE_ROUTINES_H

#include "engine/records/mix_routines.h"
#include "engine/records/replay_routines.h"
#include "tensor/runtime/tiles_routines.h"

enum { KEPT_REGIONS = 8, AHEAD = 12 };

/* The rows of a chunk that are in memory. An entry is a word with the step and the game, what has been paid so far if
 * the game pays during play, and the regions that an observation needs. */
typedef struct shelf {
  u64 *entries;
  u32 entry_words, paid_words, tile;
  u32 region_count, region_words[KEPT_REGIONS];
  u8 region[KEPT_REGIONS]; /* which of the store's each is */
  u32 rows, taller;        /* the first `taller` columns have one more row */
  u32 columns, first_row, held_rows;
} shelf;

typedef struct keep_job {
  replay_job replay;
  shelf kept;
  u64 *regions[KEPT_REGIONS];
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

INLINE void keep_position(const keep_job *job, u64 slot) {
  const shelf *kept = &job->kept;
  const u32 game = (u32)job->replay.game[slot];
  const u64 *later = job->entries[slot + AHEAD];
  for (u32 word = 0; later && word < kept->entry_words; word += 8) PREFETCH(later + word);
  u64 *entry = job->entries[slot];
  if (!entry) return;
  *entry++ = (u64)game << 32 | (u32)job->replay.step[slot];
  for (u64 i = 0, players = (u64)job->replay.records.players; kept->paid_words && i < players; i++)
    ((float *)entry)[i] = job->replay.paid[slot * players + i];
  entry += kept->paid_words;
  for (u32 i = 0; i < kept->region_count; i++) {
    const u64 words = kept->region_words[i];
    const u64 *from = job->regions[kept->region[i]] + first_word(slot, words, kept->tile);
    for (u64 word = 0; word < words; word++) *entry++ = from[word * kept->tile];
  }
}

typedef struct draw_job {
  device_records records;
  shelf kept;
  u64 *regions[KEPT_REGIONS];
  u32 row, first_column;
  u32 first_sample; /* the row of the outputs that item 0 has; `symmetry` starts there */
  u64 key;
  u32 symmetries, actions, truncation, unfinished;
  const short *images; /* [symmetries, actions] */
  int *action, *ply, *symmetry;
  float *policy, *value, *returns;
  u8 *truncated, *searched;
  u64 *game_number;
} draw_job;

INLINE void draw_targets(const draw_job *job, u64 sample, const u64 *entry, const short *images) {
  const device_records *r = &job->records;
  const u64 game = *entry >> 32, step = (u32)*entry, players = (u64)r->players;
  const int first = r->policy_offsets ? r->policy_offsets[step] : 0,
            end = r->policy_offsets ? r->policy_offsets[step + 1] : 0;
  const int action = images[r->actions[step]];
  if (job->action) job->action[sample] = action;
  if (job->searched) job->searched[sample] = end > first;
  if (job->policy) {
    float *policy = job->policy + sample * job->actions;
    if (end == first) policy[action] = 1;
    for (int i = first; i < end; i++) policy[images[r->policy_actions[i]]] = r->policy_weights[i];
  }
  for (u64 i = 0; i < players; i++) {
    const float rest = r->rewards[game * players + i] - (job->kept.paid_words ? ((const float *)(entry + 1))[i] : 0);
    if (job->returns) job->returns[sample * players + i] = rest;
    if (job->value) job->value[sample * players + i] = end > first ? r->values[step * players + i] : rest;
  }
  if (job->truncated)
    job->truncated[sample] = r->reasons[game] == job->truncation || r->reasons[game] == job->unfinished;
  if (job->ply) job->ply[sample] = (int)step - r->offsets[game];
  if (job->game_number) job->game_number[sample] = r->numbers[game];
}

INLINE void draw_sample(const draw_job *job, u64 item) {
  const shelf *kept = &job->kept;
  const u64 *entry = entry_at(kept, job->first_column + (u32)item, job->row), sample = job->first_sample + item;
  const u32 symmetry = below(mix(job->key, sample), job->symmetries);
  job->symmetry[item] = (int)symmetry;
  if (job->first_column + item + AHEAD < kept->columns) {
    const u64 later = entry[AHEAD * kept->entry_words];
    PREFETCH(job->records.actions + (u32)later);
    PREFETCH(job->records.rewards + (later >> 32) * (u64)job->records.players);
  }
  draw_targets(job, sample, entry, job->images + (u64)symmetry * job->actions);
  entry += 1 + kept->paid_words;
  for (u32 i = 0; i < kept->region_count; i++) {
    const u64 words = kept->region_words[i];
    u64 *to = job->regions[kept->region[i]] + first_word(item, words, kept->tile);
    for (u64 word = 0; word < words; word++) to[word * kept->tile] = *entry++;
  }
}

#endif
