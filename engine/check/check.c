/* The plan of a check. A survey plays as many games as it can, with the cheap tests only. A second pass plays them
 * again, and stops on the way to inspect positions and to have the interpreter repeat a step. What those cost differs
 * a thousandfold between games, so each has a share of the time, which is spread over the length of a game. */
#include "engine/check/check.h"

#include <omp.h>
#include <stdlib.h>

/* However slow the machine, the first plies are inspected and the first step is interpreted. */
enum { PLIES_ALWAYS_INSPECTED = 12, MOST_ROUNDS = 4096, LONGEST_INSPECTED_GAME = 2000 };
static const double standard_seconds = 2, survey_share = 0.2, inspection_share = 0.4, interpreter_share = 0.4;

typedef struct allowance {
  double seconds, spent;
} allowance;

typedef struct plan {
  allowance survey, inspection, interpreter;
  int longest; /* of the first round's games */
  bool some_ended;
} plan;

static tn_status report(const sim_checker *checker, const plan *p, tn_error *error) {
  const sim_progress *progress = &checker->options->progress;
  double done = (p->survey.spent + p->inspection.spent + p->interpreter.spent) /
                (p->survey.seconds + p->inspection.seconds + p->interpreter.seconds);
  if (!progress->report || progress->report(progress->context, done < 1 ? done : 1, checker->findings->steps))
    return TN_OK;
  return tn_fail(error, TN_STOPPED, "stopped after %llu games", (unsigned long long)checker->findings->games);
}

static bool found(const sim_checker *checker, sim_problem_kind kind) {
  return checker->findings->problems[kind].actions;
}

static tn_status survey_round(sim_checker *checker, plan *p, uint64_t round, tn_error *error) {
  double before = omp_get_wtime();
  TN_TRY(sim_check_begin_round(checker, round, error));
  while (sim_check_round_goes_on(checker)) {
    TN_TRY(sim_check_advance(checker, false, error));
    TN_TRY(report(checker, p, error));
  }
  if (!checker->game->facts.setup.max_plies) sim_check_endless(checker);
  checker->findings->games += SIM_CHECK_SLOTS;
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) {
    checker->findings->steps += (uint64_t)checker->plies[slot];
    p->some_ended |= sim_check_has_ended(checker, slot);
  }
  p->survey.spent += omp_get_wtime() - before;
  return TN_OK;
}

static tn_status survey(sim_checker *checker, plan *p, tn_error *error) {
  TN_TRY(survey_round(checker, p, 0, error));
  p->longest = checker->ply < LONGEST_INSPECTED_GAME ? checker->ply : LONGEST_INSPECTED_GAME;
  if (checker->ply < SIM_CHECK_HORIZON && !found(checker, SIM_PROBLEM_STUCK) && !found(checker, SIM_PROBLEM_REASON))
    TN_TRY(sim_check_run_kernel(checker, error));
  for (uint64_t round = 1; round < MOST_ROUNDS && p->survey.spent < p->survey.seconds; round++)
    TN_TRY(survey_round(checker, p, round, error));
  /* Reaching a declared limit is the rules' own choice, unless no game ever ends otherwise. */
  if (!p->some_ended) sim_check_endless(checker);
  return TN_OK;
}

static tn_status inspect(sim_checker *checker, tn_error *error) {
  bool accepted;
  checker->visits++;
  TN_TRY(sim_table_look(&checker->play, false, error));
  TN_TRY(sim_table_get(&checker->play, error));
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) {
    checker->findings->positions += checker->plies[slot] == checker->ply;
    checker->plain.host.observers[slot] = slot / SIM_MAX_SYMMETRIES % checker->info->players;
    if (sim_check_wants(checker, SIM_PROBLEM_NAMES, slot)) sim_check_names(checker, slot);
  }
  TN_TRY(sim_check_settling(checker, &accepted, error));
  if (!accepted) return TN_OK;
  TN_TRY(sim_check_text(checker, error));
  return sim_check_symmetries(checker, error);
}

/* In the first round an allowance is released ply by ply, so that some is left for the ends of games. */
static bool can_afford(const sim_checker *checker, const plan *p, const allowance *a) {
  return a->spent < a->seconds * (checker->round ? 1 : (checker->ply + 1.0) / (p->longest + 1.0));
}

static int next_live_slot(const sim_checker *checker) {
  int slot = (int)(checker->findings->interpreted * 7 % SIM_CHECK_SLOTS);
  while (checker->play.host.out.reason[slot]) slot = (slot + 1) % SIM_CHECK_SLOTS;
  return slot;
}

static tn_status inspect_round(sim_checker *checker, plan *p, tn_error *error) {
  for (;;) {
    bool last = !sim_check_round_goes_on(checker) || checker->ply == LONGEST_INSPECTED_GAME, first = !checker->round;
    double before = omp_get_wtime();
    if (can_afford(checker, p, &p->inspection) || (first && (last || checker->ply < PLIES_ALWAYS_INSPECTED))) {
      TN_TRY(inspect(checker, error));
      p->inspection.spent += omp_get_wtime() - before;
    }
    if (last) return TN_OK;
    before = omp_get_wtime();
    bool interpreting = can_afford(checker, p, &p->interpreter) || (first && !checker->ply);
    TN_TRY(interpreting ? sim_check_step_kernels(checker, next_live_slot(checker), error)
                        : sim_check_advance(checker, false, error));
    (interpreting ? &p->interpreter : &p->inspection)->spent += omp_get_wtime() - before;
    TN_TRY(report(checker, p, error));
  }
}

static tn_status open_checker(sim_checker *checker, tn_error *error) {
  const sim_game_info *info = checker->info;
  sim_batch_options options = {SIM_CHECK_SLOTS, checker->options->seed, .machine = checker->options->machine};
  TN_TRY(sim_table_open(&checker->play, checker->game, options, error));
  TN_TRY(sim_table_open(&checker->plain, checker->game, options, error));
  TN_TRY(sim_table_open(&checker->turned, checker->game, options, error));
  options = (sim_batch_options){1, checker->options->seed, .machine = {"interpreter", 1}};
  TN_TRY(sim_table_open(&checker->interpreter, checker->game, options, error));
  checker->history = calloc(SIM_CHECK_HORIZON, sizeof *checker->history);
  checker->hashes = calloc(SIM_CHECK_HORIZON, sizeof *checker->hashes);
  bool allocated = checker->history && checker->hashes;
  for (int i = 0; allocated && i < info->symmetry_count; i++) {
    checker->action_images[i] = calloc((size_t)info->actions, sizeof(int32_t));
    checker->cell_images[i] = calloc((size_t)tn_cells(info->observation_shape), sizeof(int32_t));
    allocated = checker->action_images[i] && checker->cell_images[i];
    sim_symmetry_maps(checker->game, i, checker->action_images[i], checker->cell_images[i]);
  }
  return allocated ? TN_OK : tn_fail(error, TN_NO_MEMORY, "out of memory while checking");
}

static void close_checker(sim_checker *checker) {
  sim_table_close(&checker->play);
  sim_table_close(&checker->plain);
  sim_table_close(&checker->turned);
  sim_table_close(&checker->interpreter);
  free(checker->history);
  free(checker->hashes);
  for (int i = 0; i < SIM_MAX_SYMMETRIES; i++) {
    free(checker->action_images[i]);
    free(checker->cell_images[i]);
  }
}

static tn_status check(sim_checker *checker, double seconds, tn_error *error) {
  plan p = {{seconds * survey_share}, {seconds * inspection_share}, {seconds * interpreter_share}};
  if (!(seconds > 0)) return tn_fail(error, TN_INVALID, "a check cannot take %g seconds", seconds);
  TN_TRY(open_checker(checker, error));
  TN_TRY(survey(checker, &p, error));
  for (uint64_t round = 0; !round || (round < MOST_ROUNDS && p.inspection.spent < p.inspection.seconds); round++) {
    TN_TRY(sim_check_begin_round(checker, round, error));
    if (!round) TN_TRY(sim_check_start_kernel(checker, error));
    TN_TRY(inspect_round(checker, &p, error));
  }
  return sim_check_conclude(checker, error);
}

tn_status sim_check(const sim_game *game, const sim_check_options *options, sim_findings *findings, tn_error *error) {
  sim_checker checker = {game, sim_game_about(game), options, findings};
  *findings = (sim_findings){};
  tn_status status = check(&checker, options->seconds == 0 ? standard_seconds : options->seconds, error);
  close_checker(&checker);
  if (status) sim_findings_free(findings);
  return status;
}
