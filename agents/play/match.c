/* Matches: seeded openings, each played from both sides, and ratings from the results. */
#include "agents/play/table.h"

#include <math.h>
#include <stdlib.h>

enum { DEEPEST_OPENING = 24, CANDIDATES_PER_OPENING = 4, SPARE_CANDIDATES = 256, OPENED_AT_ONCE = 4096 };
constexpr double Z_95 = 1.959964;

/* ---- Openings ---- */

typedef struct opening {
  uint64_t hash, number;
} opening;

static int by_number(const void *a, const void *b) {
  return (((const opening *)a)->number > ((const opening *)b)->number) -
         (((const opening *)a)->number < ((const opening *)b)->number);
}

static int by_hash(const void *a, const void *b) {
  uint64_t first = ((const opening *)a)->hash, second = ((const opening *)b)->hash;
  return first != second ? (first > second) - (first < second) : by_number(a, b);
}

/* Lists the games among the first `count` that go on after some random plies, and gives how many. */
static tn_status open_games(sim_batch *batch, uint64_t seed, int plies, uint64_t count, opening *list, size_t *listed,
                            tn_error *error) {
  int32_t actions[OPENED_AT_ONCE];
  uint64_t hashes[OPENED_AT_ONCE], size = (uint64_t)sim_batch_size(batch);
  uint8_t reasons[OPENED_AT_ONCE];
  *listed = 0;
  for (uint64_t first = 0; first < count; first += size) {
    TN_TRY(first ? sim_batch_reset(batch, NULL, NULL, error) : sim_batch_restart(batch, seed, NULL, error));
    for (int ply = 0; ply < plies; ply++) {
      TN_TRY(sim_batch_sample(batch, actions, error));
      TN_TRY(sim_batch_step(batch, actions, NULL, error));
    }
    TN_TRY(sim_batch_observe(batch, NULL, &(sim_outputs){.hash = hashes, .reason = reasons}, error));
    for (uint64_t slot = 0; slot < size && first + slot < count; slot++)
      if (!reasons[slot]) list[(*listed)++] = (opening){hashes[slot], first + slot};
  }
  return TN_OK;
}

static size_t keep_distinct(opening *list, size_t count) {
  size_t kept = 0;
  qsort(list, count, sizeof *list, by_hash);
  for (size_t i = 0; i < count; i++)
    if (!kept || list[i].hash != list[kept - 1].hash) list[kept++] = list[i];
  qsort(list, kept, sizeof *list, by_number);
  return kept;
}

/* The shortest openings of which enough differ. A game with too few repeats those of its richest length. Where there
 * is chance, that varies the games instead. */
static tn_status find_openings(const sim_game *game, const sim_run_options *options, sim_pool *pool, uint64_t *numbers,
                               sim_match_result *result, tn_error *error) {
  uint64_t pairs = result->games / 2, candidates = CANDIDATES_PER_OPENING * pairs + SPARE_CANDIDATES;
  for (uint64_t i = 0; i < pairs; i++) numbers[i] = i;
  result->openings = game->facts.info.chance_site_count ? pairs : 0;
  opening *list = SIM_ON_HOST(pool, opening, candidates);
  TN_TRY(sim_pool_status(pool, error));
  sim_batch *batch = sim_batch_create(
      game,
      &(sim_batch_options){(int64_t)SIM_LEAST(candidates, OPENED_AT_ONCE), .machine.threads = 1, .manual_reset = true},
      error);
  tn_status status = batch ? TN_OK : error->status;
  for (int plies = 1; !status && result->openings < pairs && plies <= DEEPEST_OPENING; plies++) {
    size_t count;
    status = open_games(batch, options->seed, plies, candidates, list, &count, error);
    if (!status) status = sim_report(options->progress, 0, 1, 0, error);
    if (status || (count = keep_distinct(list, count)) <= result->openings) continue;
    for (uint64_t i = 0; i < pairs; i++) numbers[i] = list[i % count].number;
    result->openings = SIM_LEAST(count, pairs);
    result->opening_plies = plies;
  }
  sim_batch_free(batch);
  return status;
}

/* ---- Scores ---- */

typedef struct tally {
  int players;
  int8_t *outcomes; /* for the first agent: 1, 0 or -1 */
} tally;

/* The side whose seats gain more, on average, wins. */
static void note_outcome(void *context, uint64_t game, const float *rewards) {
  const tally *t = context;
  int seats[2] = {(t->players + 1) / 2, t->players / 2};
  double sums[2] = {};
  for (int player = 0; player < t->players; player++) sums[player % 2] += rewards[player];
  double lead = (sums[0] / seats[0] - sums[1] / seats[1]) * (game % 2 ? -1 : 1);
  t->outcomes[game] = (int8_t)((lead > 0) - (lead < 0));
}

static double elo_of(double score, double margin) { return 400 * log10(fmax(score, margin) / fmax(1 - score, margin)); }

/* Wilson's interval, with the number of trials that would give the variance seen between pairs of games. Two made-up
 * pairs, one won and one lost, keep a short or uniform match from seeming certain. */
static void rate(sim_standing *s, double squares) {
  double games = (double)(s->wins + s->draws + s->losses), pairs = games / 2;
  double score = s->score = ((double)s->wins + (double)s->draws / 2) / games;
  double centre = (score * pairs + 1) / (pairs + 2), variance = (squares + 1) / (pairs + 2) - centre * centre;
  double z2 = Z_95 * Z_95 / (pairs * centre * (1 - centre) / variance);
  double middle = (score + z2 / 2) / (1 + z2), half = sqrt(z2 * score * (1 - score) + z2 * z2 / 4) / (1 + z2);
  s->elo = elo_of(score, 0.25 / games);
  s->elo_low = fmin(elo_of(middle - half, 0.025 / games), s->elo);
  s->elo_high = fmax(elo_of(middle + half, 0.025 / games), s->elo);
}

static void count_side(sim_standing *s, double *squares, const int8_t *outcomes, uint64_t games, int sign) {
  for (uint64_t game = 0; game < games; game++) {
    ++*(outcomes[game] == sign ? &s->wins : outcomes[game] ? &s->losses : &s->draws);
    if (game % 2) *squares += pow(0.5 + sign * (outcomes[game] + outcomes[game - 1]) / 4.0, 2);
  }
}

static tn_status play_pairings(const sim_lineup *all, const sim_run_options *options, sim_pool *pool,
                               sim_match_result *result, tn_error *error) {
  const sim_game *game = all->agents[0]->game;
  tally t = {game->facts.info.players, SIM_ON_HOST(pool, int8_t, result->games)};
  uint64_t *numbers = SIM_ON_HOST(pool, uint64_t, result->games / 2);
  TN_TRY(sim_pool_status(pool, error));
  TN_TRY(find_openings(game, options, pool, numbers, result, error));
  double squares[SIM_MAX_MATCH_AGENTS] = {};
  sim_stage stage = {options->progress, (uint64_t)(all->count * (all->count - 1) / 2)};
  for (int a = 0; a < all->count; a++)
    for (int b = a + 1; b < all->count; b++) {
      const sim_agent *pair[] = {all->agents[a], all->agents[b]};
      sim_schedule schedule = {
          {pair, 2}, SIM_TO_WIN, *options, numbers, result->opening_plies, .take_rewards = note_outcome, .context = &t};
      schedule.options.games = result->games;
      schedule.options.progress = sim_stage_begin(&stage, 1);
      TN_TRY(sim_play_schedule(&schedule, error));
      count_side(&result->standings[a], &squares[a], t.outcomes, result->games, 1);
      count_side(&result->standings[b], &squares[b], t.outcomes, result->games, -1);
    }
  for (int a = 0; a < all->count; a++) rate(&result->standings[a], squares[a]);
  return TN_OK;
}

tn_status sim_match(const sim_lineup *agents, const sim_run_options *options, sim_match_result *result,
                    tn_error *error) {
  if (agents->count < 2 || agents->count > SIM_MAX_MATCH_AGENTS)
    return tn_fail(error, TN_INVALID, "a match has from 2 to %d agents", SIM_MAX_MATCH_AGENTS);
  if (!options->games || options->games > SIM_MAX_MATCH_GAMES)
    return tn_fail(error, TN_INVALID, "a match has from 1 to %d games", SIM_MAX_MATCH_GAMES);
  TN_TRY(sim_lineup_check(agents, error));
  const sim_game_info *info = &agents->agents[0]->game->facts.info;
  if (info->players < 2)
    return tn_fail(error, TN_INVALID, "%s has one player, so compare the mean rewards of runs instead", info->name);
  *result = (sim_match_result){options->games + options->games % 2};
  sim_pool pool = {};
  tn_status status = play_pairings(agents, options, &pool, result, error ? error : &(tn_error){});
  sim_pool_free(&pool);
  return status;
}
