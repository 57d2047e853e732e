/* The list of problems: the shortest of each kind, with the moves that lead to it. */
#include "engine/check/check.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *sim_problem_name(sim_problem_kind kind) {
  static const char *const names[SIM_PROBLEM_KINDS] = {"no_legal_action", "endless", "reason",   "rewards", "names",
                                                       "position_text",   "settle",  "symmetry", "kernels"};
  return (unsigned)kind < SIM_PROBLEM_KINDS ? names[kind] : NULL;
}

bool sim_check_wants(const sim_checker *checker, sim_problem_kind kind, int slot) {
  const sim_problem *known = &checker->findings->problems[kind];
  return !known->actions || checker->plies[slot] < known->action_count;
}

void sim_check_note(sim_checker *checker, sim_problem_kind kind, int slot, const char *format, ...) {
  if (!sim_check_wants(checker, kind, slot)) return;
  sim_problem *problem = &checker->findings->problems[kind];
  int count = checker->plies[slot];
  free(problem->actions);
  *problem = (sim_problem){kind, "", checker->round * SIM_CHECK_SLOTS + (uint64_t)slot, count,
                           calloc((size_t)count + 1, sizeof *problem->actions)};
  checker->out_of_memory |= !problem->actions;
  for (int ply = 0; problem->actions && ply < count; ply++) problem->actions[ply] = checker->history[ply][slot];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem->message, sizeof problem->message, format, arguments);
  va_end(arguments);
}

/* Names may depend on the position, so the game is played again. */
static tn_status name_moves(const sim_game *game, sim_table *table, sim_problem *problem, tn_error *error) {
  char *end = problem->moves = calloc((size_t)problem->action_count + 1, SIM_NAME_BYTES);
  if (!end) return tn_fail(error, TN_NO_MEMORY, "out of memory while checking");
  TN_TRY(sim_table_look(table, false, error));
  for (int ply = 0; ply < problem->action_count; ply++) {
    TN_TRY(sim_table_get(table, error));
    int32_t read = -1, action = table->host.actions[0] = problem->actions[ply];
    sim_name name = sim_action_name(game, table->positions, action), part;
    sim_action_parse(game, table->positions, sim_table_legal(table, 0), name.text, &read, NULL);
    if (read != action || strpbrk(name.text, " \t\r\n,") || sim_move_part(game, name.text, 1, &part)) {
      free(problem->moves);
      problem->moves = NULL;
      break;
    }
    end += sprintf(end, "%s%s", ply ? " " : "", name.text);
    TN_TRY(sim_table_step(table, true, error));
  }
  return TN_OK;
}

tn_status sim_check_conclude(sim_checker *checker, tn_error *error) {
  sim_findings *findings = checker->findings;
  if (checker->out_of_memory) return tn_fail(error, TN_NO_MEMORY, "out of memory while checking");
  for (int kind = 0; kind < SIM_PROBLEM_KINDS; kind++) {
    sim_problem found = findings->problems[kind];
    if (!found.actions) continue;
    findings->problems[kind] = (sim_problem){};
    sim_problem *problem = &findings->problems[findings->problem_count++];
    *problem = found;
    sim_table table;
    sim_batch_options options = {1, checker->options->seed, found.game_number, checker->options->machine};
    tn_status status = sim_table_open(&table, checker->game, options, error);
    if (!status) status = name_moves(checker->game, &table, problem, error);
    sim_table_close(&table);
    if (status) return status;
  }
  return TN_OK;
}

void sim_findings_free(sim_findings *findings) {
  for (int i = 0; i < SIM_PROBLEM_KINDS; i++) {
    free(findings->problems[i].actions);
    free(findings->problems[i].moves);
  }
  *findings = (sim_findings){};
}
