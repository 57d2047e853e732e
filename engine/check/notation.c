/* Whatever the game writes, it must read back. */
#include "engine/check/check.h"

#include <stdlib.h>
#include <string.h>

static void check_name(sim_checker *checker, int slot, int action) {
  const sim_game *game = checker->game;
  const void *position = sim_table_position(&checker->play, slot);
  sim_name name = sim_action_name(game, position, action), part;
  int32_t read;
  tn_error cause;
  if (strpbrk(name.text, " \t\r\n,"))
    sim_check_note(checker, SIM_PROBLEM_NAMES, slot,
                   "action %d is named '%s', but spaces and commas separate the moves of a list", action, name.text);
  else if (sim_move_part(game, name.text, 1, &part))
    sim_check_note(checker, SIM_PROBLEM_NAMES, slot, "action %d is named '%s', which reads as a chain of actions",
                   action, name.text);
  else if (sim_action_parse(game, position, sim_table_legal(&checker->play, slot), name.text, &read, &cause))
    sim_check_note(checker, SIM_PROBLEM_NAMES, slot, "the name of action %d cannot be read: %s", action, cause.message);
  else if (read != action && !game->facts.setup.synonyms)
    sim_check_note(checker, SIM_PROBLEM_NAMES, slot,
                   "actions %d and %d are both legal and both named '%s'; if they come to the same, declare synonyms",
                   read, action, name.text);
}

/* Reading a name searches the actions, so a position with many takes them in turns. */
void sim_check_names(sim_checker *checker, int slot) {
  enum { NAMES_IN_A_VISIT = 16 };
  const bool *legal = sim_table_legal(&checker->play, slot);
  unsigned count = 0, place = checker->visits + (unsigned)slot;
  for (int action = 0; action < checker->info->actions; action++) count += legal[action];
  for (int action = 0; action < checker->info->actions; action++)
    if (legal[action] && place++ % (count / NAMES_IN_A_VISIT + 1) == 0) check_name(checker, slot, action);
}

static char *text_of(const sim_game *game, const void *position) {
  char *text = NULL;
  size_t size;
  FILE *file = open_memstream(&text, &size);
  if (!file) return NULL;
  sim_position_print(game, position, file);
  if (!fclose(file)) return text;
  free(text);
  return NULL;
}

/* The first field that differs. Text may leave one out, such as a count of passes, which is then read as zero. */
static const char *changed_field(const sim_game_info *info, const char *before, const char *after, bool even_to_zero) {
  for (const sim_position_field *field = info->fields; field < info->fields + info->field_count; field++) {
    size_t bytes = (size_t)(tn_cells(field->shape) * tn_type_bytes(field->type));
    bool optional = !even_to_zero && field + 1 < info->fields + info->field_count;
    for (size_t i = 0; optional && i < bytes; i++) optional = !after[field->offset + i];
    if (!optional && memcmp(before + field->offset, after + field->offset, bytes) != 0) return field->name;
  }
  return NULL;
}

/* Leaves what was read in the turned table, or the position itself if that is wrong. */
static void read_back(sim_checker *checker, int slot) {
  const char *position = sim_table_position(&checker->plain, slot), *field;
  char *read = sim_table_position(&checker->turned, slot), *text = text_of(checker->game, position), *again = NULL;
  tn_error cause;
  bool sound = false;
  if (!text) checker->out_of_memory = true;
  else if (strchr(text, '\n'))
    sim_check_note(checker, SIM_PROBLEM_TEXT, slot, "the position's text must be one line, without its newline");
  else if (sim_position_parse(checker->game, text, read, &cause))
    sim_check_note(checker, SIM_PROBLEM_TEXT, slot, "the position '%.200s' cannot be read: %s", text, cause.message);
  else if ((field = changed_field(checker->info, position, read, false)))
    sim_check_note(checker, SIM_PROBLEM_TEXT, slot, "writing and reading the position '%.200s' changes its field %s",
                   text, field);
  else if ((again = text_of(checker->game, read)) && strcmp(text, again) != 0)
    sim_check_note(checker, SIM_PROBLEM_TEXT, slot, "the position '%.200s' is read as '%.200s'", text, again);
  else sound = true;
  if (!sound) memcpy(read, position, checker->info->position_bytes);
  free(text);
  free(again);
}

tn_status sim_check_text(sim_checker *checker, tn_error *error) {
  sim_table *plain = &checker->plain, *read = &checker->turned;
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) read_back(checker, slot);
  if (!memcmp(plain->positions, read->positions, SIM_CHECK_SLOTS * checker->info->position_bytes)) return TN_OK;
  int refused;
  tn_error cause;
  TN_TRY(sim_check_set(read, &refused, &cause, error));
  if (refused >= 0) {
    sim_check_note(checker, SIM_PROBLEM_TEXT, refused, "once the position is written and read, %s", cause.message);
    return TN_OK;
  }
  TN_TRY(sim_table_look(read, false, error));
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++)
    if (!plain->host.out.reason[slot] &&
        memcmp(sim_table_legal(plain, slot), sim_table_legal(read, slot), (size_t)checker->info->actions) != 0)
      sim_check_note(
          checker, SIM_PROBLEM_TEXT, slot,
          "the position's text leaves out the field %s, and the legal actions depend on what it leaves out",
          changed_field(checker->info, sim_table_position(plain, slot), sim_table_position(read, slot), true));
  return TN_OK;
}
