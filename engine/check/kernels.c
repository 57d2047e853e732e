/* Holds compiled kernels to the interpreter. That is far too slow to follow whole games, so it repeats single steps,
 * from a copy of a slot's words, history and all. */
#include "engine/check/check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Either copies a slot to the interpreter or, given `same`, compares the two. */
static tn_status visit_words(sim_checker *checker, int slot, bool *same, tn_error *error) {
  const sim_facts *facts = &checker->game->facts;
  sim_batch *compiled = checker->play.batch, *interpreted = checker->interpreter.batch;
  uint64_t *words = malloc(((size_t)slot + 2) * facts->info.state_bytes);
  tn_status status = words ? TN_OK : tn_fail(error, TN_NO_MEMORY, "out of memory while checking");
  for (int region = 0; !status && region < facts->region_count; region++) {
    size_t count = (size_t)facts->region_words[region];
    uint64_t *own = words + (size_t)slot * count, *other = same ? own + count : own;
    status = sim_store_transfer(&compiled->runner, &compiled->store, region, slot + 1, words, false, error);
    if (!status) status = sim_store_transfer(&interpreted->runner, &interpreted->store, region, 1, other, !same, error);
    if (!status && same) *same &= !memcmp(own, other, count * sizeof *own);
  }
  free(words);
  return status;
}

static void note(sim_checker *checker, int slot, const char *what) {
  sim_check_note(
      checker, SIM_PROBLEM_KERNELS, slot,
      "%s and the interpreter disagree on %s; that is a fault in Simul or in the C compiler, not in the rules",
      tn_device_name(sim_batch_device(checker->play.batch)), what);
}

/* NaNs differ between machines in their bits, and are reported as rewards anyway. */
static bool same_floats(const float *a, const float *b, int count) {
  for (int i = 0; i < count; i++)
    if (a[i] < b[i] || a[i] > b[i] || !isnan(a[i]) != !isnan(b[i])) return false;
  return true;
}

static tn_status compare(sim_checker *checker, int slot, tn_error *error) {
  const sim_table *play = &checker->play, *reference = &checker->interpreter;
  const sim_outputs *out = &play->host.out, *expected = &reference->host.out;
  int players = checker->info->players;
  bool same = true;
  if (out->reason[slot] != *expected->reason) note(checker, slot, "whether the game is over");
  if (!same_floats(sim_table_rewards(play, slot), expected->rewards, players)) note(checker, slot, "the rewards");
  if (memcmp(sim_table_legal(play, slot), expected->legal, (size_t)checker->info->actions) != 0)
    note(checker, slot, "the legal actions");
  if (memcmp(sim_table_observation(play, slot), expected->observation, play->observation_bytes) != 0)
    note(checker, slot, "the observation");
  if (out->score && !same_floats(out->score + slot * players, expected->score, players))
    note(checker, slot, "the score");
  TN_TRY(visit_words(checker, slot, &same, error));
  if (!same || out->hash[slot] != *expected->hash) note(checker, slot, "the state");
  return TN_OK;
}

tn_status sim_check_start_kernel(sim_checker *checker, tn_error *error) {
  TN_TRY(sim_table_look(&checker->interpreter, false, error));
  return compare(checker, 0, error);
}

tn_status sim_check_step_kernels(sim_checker *checker, int slot, tn_error *error) {
  sim_table *reference = &checker->interpreter;
  TN_TRY(visit_words(checker, slot, NULL, error));
  TN_TRY(sim_table_sample(reference, error));
  if (*reference->host.actions != checker->play.host.actions[slot]) note(checker, slot, "the next random action");
  *reference->host.actions = checker->play.host.actions[slot];
  TN_TRY(sim_table_step(reference, true, error));
  TN_TRY(sim_check_advance(checker, true, error));
  checker->findings->interpreted++;
  return compare(checker, slot, error);
}

/* Whole games have a kernel of their own, which must play the games that single steps do. */
tn_status sim_check_run_kernel(sim_checker *checker, tn_error *error) {
  sim_run_options options = {SIM_CHECK_SLOTS, checker->round * SIM_CHECK_SLOTS, checker->options->seed,
                             .machine = checker->options->machine};
  sim_summary run, stepped = {};
  TN_TRY(sim_run(checker->game, &options, &run, error));
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) {
    stepped.steps += (uint64_t)checker->plies[slot];
    stepped.reasons[checker->play.host.out.reason[slot]]++;
  }
  if (run.steps != stepped.steps || memcmp(run.reasons, stepped.reasons, sizeof run.reasons) != 0)
    sim_check_note(checker, SIM_PROBLEM_KERNELS, 0,
                   "this game and the next %d go differently when run whole than step by step; that is a fault in "
                   "Simul or in the C compiler, not in the rules",
                   SIM_CHECK_SLOTS - 1);
  return TN_OK;
}
