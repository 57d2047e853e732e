/* The totals of records, which are those that SIM_RUN keeps of the same games. */
#include "engine/records/mix_routines.h"
#include "engine/records/records.h"

#include <string.h>

static uint64_t absorb(uint64_t digest, uint32_t word) {
  return (digest & UINT32_MAX) * SIM_DIGEST_FACTOR + (digest >> 32) + word;
}

static uint64_t checksum_of(const sim_records *records, int64_t game, int players) {
  uint64_t digest = ~records->numbers[game];
  for (int step = records->offsets[game]; step < records->offsets[game + 1]; step++)
    digest = absorb(digest, (uint32_t)records->actions[step]);
  digest = absorb(digest, records->reasons[game]);
  for (int player = 0; player < players; player++)
    digest = absorb(digest, (uint32_t)as_bits(records->rewards[game * players + player]));
  return mix(digest, 0);
}

/* -1 for a draw. */
static int winner_of(const float *rewards, int players) {
  int best = 0, ties = 0;
  for (int player = 1; player < players; player++) best = rewards[player] > rewards[best] ? player : best;
  for (int player = 0; player < players; player++) ties += rewards[player] == rewards[best];
  return (players == 1 ? *rewards > 0 : ties == 1) ? best : -1;
}

void sim_records_summarize(const sim_records *records, sim_summary *summary) {
  const sim_game_info *info = &records->game->facts.info;
  sim_summary own = {(uint64_t)records->count[SIM_PER_GAME], (uint64_t)records->count[SIM_PER_STEP]};
  for (int64_t game = 0; game < records->count[SIM_PER_GAME]; game++) {
    const float *rewards = records->rewards + game * info->players;
    int reason = records->reasons[game], winner = winner_of(rewards, info->players);
    own.checksum += checksum_of(records, game, info->players);
    own.reasons[reason]++;
    if (reason == info->truncation_reason || reason == SIM_UNFINISHED) own.truncated++;
    else ++*(winner < 0 ? &own.draws : &own.wins[winner]);
    for (int player = 0; player < info->players; player++) own.total_rewards[player] += rewards[player];
  }
  sim_summary_add(summary, &own);
}

void sim_summary_add(sim_summary *sum, const sim_summary *part) {
  sum->games += part->games;
  sum->steps += part->steps;
  sum->draws += part->draws;
  sum->truncated += part->truncated;
  sum->checksum += part->checksum;
  for (int reason = 0; reason < SIM_ALL_REASONS; reason++) sum->reasons[reason] += part->reasons[reason];
  for (int player = 0; player < SIM_MAX_PLAYERS; player++) {
    sum->wins[player] += part->wins[player];
    sum->total_rewards[player] += part->total_rewards[player];
  }
}
