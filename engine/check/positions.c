/* A position that play reaches can be set. That drops its history, which may allow more actions but never fewer. */
#include "engine/check/check.h"

#include <string.h>

tn_status sim_check_set(sim_table *table, int *refused, tn_error *cause, tn_error *error) {
  tn_status status = sim_table_set(table, cause);
  *refused = -1;
  for (int slot = 0; status == TN_INVALID && slot < table->size; slot++) {
    if (sim_batch_set_positions(table->batch, NULL, 1, sim_table_position(table, slot), cause) != TN_INVALID) continue;
    *refused = slot;
    return TN_OK;
  }
  return status ? tn_fail(error, status, "%s", cause->message) : TN_OK;
}

static void compare(sim_checker *checker, int slot) {
  const bool *played = sim_table_legal(&checker->play, slot), *set = sim_table_legal(&checker->plain, slot);
  int reason = checker->plain.host.out.reason[slot];
  if (reason)
    sim_check_note(checker, SIM_PROBLEM_SETTLE, slot,
                   "the game goes on here, but is over (%s) once this position is set; see settle()",
                   checker->info->reasons[reason]);
  for (int action = 0; action < checker->info->actions; action++)
    if (played[action] && !set[action])
      sim_check_note(checker, SIM_PROBLEM_SETTLE, slot,
                     "%s is legal here, but not once this position is set; settle() must fill the derived fields, and "
                     "the ply starts again from 0",
                     sim_action_name(checker->game, sim_table_position(&checker->play, slot), action).text);
}

tn_status sim_check_settling(sim_checker *checker, bool *accepted, tn_error *error) {
  int refused;
  tn_error cause;
  memcpy(checker->plain.positions, checker->play.positions, SIM_CHECK_SLOTS * checker->info->position_bytes);
  TN_TRY(sim_check_set(&checker->plain, &refused, &cause, error));
  *accepted = refused < 0;
  if (!*accepted) {
    sim_check_note(checker, SIM_PROBLEM_SETTLE, refused, "play reaches this position, but when it is set, %s",
                   cause.message);
    return TN_OK;
  }
  TN_TRY(sim_table_look(&checker->plain, true, error));
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++)
    if (!checker->play.host.out.reason[slot]) compare(checker, slot);
  return TN_OK;
}
