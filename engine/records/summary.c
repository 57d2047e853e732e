/* The totals of records, which are those that SIM_RUN keeps of the same games. */
#include "engine/records/mix_routines.h"
#include "engine/records/records.h"

#include <string.h>

enum { PARTS = 64, SHARED_STEPS = 1 << 18 };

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

int sim_winner(const float *rewards, int players) {
  int best = 0, ties = 0;
  for (int player = 1; player < players; player++) best = rewards[player] > rewards[best] ? player : best;
  for (int player = 0; player < players; player++) ties += rewards[player] == rewards[best];
  return (players == 1 ? *rewards > 0 : ties == 1) ? best : -1;
}

static sim_summary summarize(const sim_records *records, int64_t first, int64_t end) {
  const sim_game_info *info = &records->game->facts.info;
  int players = info->players;
  sim_summary own = {(uint64_t)(end - first), (uint64_t)(records->offsets[end] - records->offsets[first])};
  uint64_t outcomes[SIM_MAX_PLAYERS + 1] = {};
  for (int64_t game = first; game < end; game++) {
    const float *rewards = records->rewards + game * players;
    int reason = records->reasons[game], cut = reason == info->truncation_reason || reason == SIM_UNFINISHED;
    if (game >= records->summed) own.checksum += checksum_of(records, game, players);
    own.reasons[reason]++;
    own.truncated += (uint64_t)cut;
    outcomes[1 + sim_winner(rewards, players)] += !cut;
    for (int player = 0; player < players; player++) own.total_rewards[player] += rewards[player];
  }
  own.draws = *outcomes;
  memcpy(own.wins, outcomes + 1, sizeof own.wins);
  return own;
}

void sim_summarize_with(const sim_records *records, int threads, sim_summary *summary) {
  int64_t games = records->count[SIM_PER_GAME];
  sim_summary parts[PARTS];
#pragma omp parallel for num_threads(threads) if (records->count[SIM_PER_STEP] > SHARED_STEPS) schedule(dynamic)
  for (int part = 0; part < PARTS; part++)
    parts[part] = summarize(records, games * part / PARTS, games * (part + 1) / PARTS);
  for (int part = 0; part < PARTS; part++) sim_summary_add(summary, &parts[part]);
  summary->checksum += records->checksum;
}

void sim_records_summarize(const sim_records *records, sim_summary *summary) {
  sim_summarize_with(records, 1, summary);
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
