/* A game in progress is a run of bytes: any start position, and then for each step its action, its chance and the
 * length of its policy, which the values and that policy follow. */
#include "engine/records/records.h"

#include <stdlib.h>
#include <string.h>

static tn_status make_room(sim_draft *draft, size_t more, tn_error *error) {
  if (draft->size + more <= draft->room) return TN_OK;
  unsigned char *bytes = realloc(draft->bytes, 2 * (draft->size + more) + 128);
  if (!bytes) return tn_fail(error, TN_NO_MEMORY, "out of memory while recording a game");
  draft->bytes = bytes;
  draft->room = 2 * (draft->size + more) + 128;
  return TN_OK;
}

static void put(sim_draft *draft, const void *bytes, size_t size) {
  memcpy(draft->bytes + draft->size, bytes, size);
  draft->size += size;
}

static void put_short(sim_draft *draft, int number) { put(draft, &(int16_t){(int16_t)number}, sizeof(int16_t)); }

static const unsigned char *take(void *to, const unsigned char *from, size_t size) {
  memcpy(to, from, size);
  return from + size;
}

tn_status sim_draft_begin(sim_draft *draft, const sim_game *game, uint64_t number, const void *position,
                          const int32_t *chance, tn_error *error) {
  const sim_game_info *info = &game->facts.info;
  *draft = (sim_draft){draft->bytes, 0, draft->room, .number = number, .placed = position};
  for (int site = 0; site < info->start_site_count; site++)
    draft->start_chance[site] = (int16_t)(chance ? chance[site] : -1);
  if (!position) return TN_OK;
  TN_TRY(make_room(draft, info->position_bytes, error));
  put(draft, position, info->position_bytes);
  return TN_OK;
}

tn_status sim_draft_add(sim_draft *draft, const sim_game *game, int action, const int32_t *chance, sim_target target,
                        tn_error *error) {
  const sim_game_info *info = &game->facts.info;
  size_t entries = (size_t)target.count, value_bytes = entries ? (size_t)info->players * sizeof(float) : 0;
  TN_TRY(make_room(draft, (2 + SIM_MAX_CHANCE_SITES + 3 * entries) * sizeof(int16_t) + value_bytes, error));
  put_short(draft, action);
  for (int site = info->start_site_count; site < info->chance_site_count; site++) put_short(draft, chance[site]);
  put_short(draft, target.count);
  if (entries) put(draft, target.values, value_bytes);
  if (entries) put(draft, target.weights, entries * sizeof(float));
  for (int i = 0; i < target.count; i++) put_short(draft, target.actions[i]);
  draft->steps++;
  draft->entries += target.count;
  return TN_OK;
}

static const unsigned char *take_step(sim_records *r, const unsigned char *at) {
  const sim_game_info *info = &r->game->facts.info;
  int64_t step = r->count[SIM_PER_STEP]++, entry = r->count[SIM_PER_ENTRY];
  int16_t count;
  at = take(r->actions + step, at, sizeof *r->actions);
  if (r->chance) at = take(r->chance + step * sim_play_sites(info), at, r->row_bytes[SIM_COLUMN_CHANCE]);
  at = take(&count, at, sizeof count);
  if (!r->policy_offsets) return at;
  r->policy_offsets[step + 1] = (int32_t)(r->count[SIM_PER_ENTRY] += count);
  memset(r->values + step * info->players, 0, r->row_bytes[SIM_COLUMN_VALUES]);
  if (count) at = take(r->values + step * info->players, at, r->row_bytes[SIM_COLUMN_VALUES]);
  at = take(r->policy_weights + entry, at, (size_t)count * sizeof *r->policy_weights);
  return take(r->policy_actions + entry, at, (size_t)count * sizeof *r->policy_actions);
}

tn_status sim_draft_finish(const sim_draft *draft, int reason, sim_judging judging, sim_records *r, tn_error *error) {
  const sim_game_info *info = &r->game->facts.info;
  unsigned groups = (draft->placed ? SIM_WITH_STARTS : 0) | (draft->entries ? SIM_WITH_TARGETS : 0) |
                    (judging ? SIM_WITH_JUDGING : 0);
  TN_TRY(sim_records_reserve(r, (int64_t[]){1, draft->steps, draft->placed, draft->entries}, groups, error));
  const unsigned char *at = draft->bytes;
  int64_t game = r->count[SIM_PER_GAME]++;
  if (draft->placed)
    at = take(r->starts + (size_t)r->count[SIM_PER_START]++ * info->position_bytes, at, info->position_bytes);
  for (int64_t step = 0; step < draft->steps; step++) at = take_step(r, at);
  r->numbers[game] = draft->number;
  r->offsets[game + 1] = (int32_t)r->count[SIM_PER_STEP];
  r->digests[game] = draft->digest;
  r->reasons[game] = (uint8_t)reason;
  memcpy(r->rewards + game * info->players, draft->rewards, r->row_bytes[SIM_COLUMN_REWARDS]);
  if (r->start_index) r->start_index[game] = draft->placed ? (int32_t)r->count[SIM_PER_START] : 0;
  if (r->judging) r->judging[game] = (uint8_t)judging;
  if (r->start_chance)
    memcpy(r->start_chance + game * info->start_site_count, draft->start_chance, r->row_bytes[SIM_COLUMN_START_CHANCE]);
  return TN_OK;
}
