/* Plays a check's games, with the tests that are cheap enough for every step. */
#include "engine/check/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PLIES_SHOWN_OF_AN_ENDLESS_GAME = 16 };

static bool is_live(const sim_checker *checker, int slot) { return !checker->play.host.out.reason[slot]; }

static void check_ending(sim_checker *checker, int slot) {
  int reason = checker->play.host.out.reason[slot], limit = checker->info->truncation_reason;
  if (reason > limit || (reason == limit && checker->plies[slot] < checker->info->max_plies))
    sim_check_note(checker, SIM_PROBLEM_REASON, slot, "ending() gives a reason that is not declared; the last is %d",
                   limit - 1);
}

/* Thirds do not add up exactly in floats, so the sum may be off by a few units in the last place. */
static void check_rewards(sim_checker *checker, int slot) {
  const float *rewards = sim_table_rewards(&checker->play, slot);
  double sum = 0, size = 0;
  for (int player = 0; player < checker->info->players; player++) {
    sum += rewards[player];
    size += fabsf(rewards[player]);
  }
  if (!isfinite(size)) sim_check_note(checker, SIM_PROBLEM_REWARDS, slot, "the last move pays a reward of %g", sum);
  else if (checker->game->facts.setup.zero_sum && fabs(sum) > 1e-6 * size)
    sim_check_note(checker, SIM_PROBLEM_REWARDS, slot,
                   "the rewards for the last move add up to %g, though the game declares zero_sum", sum);
}

tn_status sim_check_begin_round(sim_checker *checker, uint64_t round, tn_error *error) {
  sim_batch *batch = checker->play.batch;
  checker->round = round;
  checker->ply = 0;
  memset(checker->plies, 0, sizeof checker->plies);
  TN_TRY(round ? sim_batch_reset(batch, NULL, NULL, error)
               : sim_batch_restart(batch, checker->options->seed, NULL, error));
  TN_TRY(sim_table_look(&checker->play, false, error));
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) check_ending(checker, slot);
  return sim_table_sample(&checker->play, error);
}

bool sim_check_round_goes_on(const sim_checker *checker) {
  return checker->ply < SIM_CHECK_HORIZON && memchr(checker->play.host.out.reason, 0, SIM_CHECK_SLOTS);
}

tn_status sim_check_advance(sim_checker *checker, bool in_full, tn_error *error) {
  sim_table *play = &checker->play;
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) {
    if (!is_live(checker, slot)) continue;
    checker->hashes[checker->ply][slot] = play->host.out.hash[slot];
    checker->history[checker->ply][slot] = play->host.actions[slot];
    if (play->host.actions[slot] < checker->info->actions) checker->plies[slot]++;
    else
      sim_check_note(checker, SIM_PROBLEM_STUCK, slot,
                     "no action is legal, but ending() lets the game go on; end it, or offer a pass");
  }
  TN_TRY(sim_table_step(play, in_full, error));
  checker->ply++;
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) {
    if (checker->plies[slot] != checker->ply) continue;
    check_ending(checker, slot);
    check_rewards(checker, slot);
  }
  return sim_table_sample(play, error);
}

bool sim_check_has_ended(const sim_checker *checker, int slot) {
  bool truncated = checker->play.host.out.reason[slot] == checker->info->truncation_reason;
  return !is_live(checker, slot) && !(truncated && checker->plies[slot] == checker->info->max_plies);
}

/* The first ply whose position comes back late in the game is where the game was caught, or -1. */
static int find_trap(const sim_checker *checker, int slot) {
  enum { LATE_PLIES = 512 };
  int plies = checker->plies[slot], first_late = plies > 2 * LATE_PLIES ? plies - LATE_PLIES : plies / 2;
  for (int ply = 0; ply < first_late; ply++)
    for (int late = first_late; late < plies; late++)
      if (checker->hashes[ply][slot] == checker->hashes[late][slot]) return ply;
  return -1;
}

/* A limit that the user lowered shows nothing. */
void sim_check_endless(sim_checker *checker) {
  int declared = checker->game->facts.setup.max_plies, slot = 0;
  while (slot < SIM_CHECK_SLOTS && sim_check_has_ended(checker, slot)) slot++;
  if (slot == SIM_CHECK_SLOTS || (checker->ply < SIM_CHECK_HORIZON && (!declared || checker->ply < declared))) return;
  int plies = checker->plies[slot], trap = find_trap(checker, slot);
  checker->plies[slot] = trap >= 0                                ? trap
                         : plies < PLIES_SHOWN_OF_AN_ENDLESS_GAME ? plies
                                                                  : PLIES_SHOWN_OF_AN_ENDLESS_GAME;
  sim_check_note(checker, SIM_PROBLEM_ENDLESS, slot, "%s after %d plies; one %s; see ending()%s",
                 declared ? "no game had ended" : "some games had not ended", plies,
                 trap >= 0 ? "kept coming back to this position" : "began like this",
                 declared ? "" : ", or declare max_plies");
  checker->plies[slot] = plies;
}
