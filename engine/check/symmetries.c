/* A turned position must play as the position does. Both are set, so that neither has a history. */
#include "engine/check/check.h"
#include "tensor/support/digest.h"

#include <stdlib.h>
#include <string.h>

/* Chance may name a cell, so its outcomes cannot be matched one to one. Instead each side is played many times. If they
 * were alike, a result would turn up this often on one side and never on the other once in 2^32 trials. */
enum { DRAWS = 16 * SIM_CHECK_SLOTS, TOO_OFTEN = 32 };

static int symmetry_of(const sim_checker *checker, int slot) {
  return 1 + (int)((checker->visits + (unsigned)slot) % (unsigned)(checker->info->symmetry_count - 1));
}

static void note(sim_checker *checker, int slot, const char *what, const char *detail) {
  static const char *const turns[] = {"",
                                      "flipping the columns",
                                      "flipping the rows",
                                      "flipping the rows and columns",
                                      "transposing",
                                      "transposing and flipping the columns",
                                      "transposing and flipping the rows",
                                      "transposing and flipping the rows and columns"};
  int turn = checker->game->facts.setup.symmetries[symmetry_of(checker, slot) - 1];
  sim_check_note(checker, SIM_PROBLEM_SYMMETRY, slot, "%s (turn %d) is declared a symmetry, but here it changes %s%s",
                 turns[turn], turn, what, detail);
}

static sim_name name_of(const sim_checker *checker, int slot, int action) {
  return sim_action_name(checker->game, sim_table_position(&checker->play, slot), action);
}

static bool same_rewards(const sim_checker *checker, int slot) {
  bool same = true;
  for (int player = 0; player < checker->info->players; player++)
    same &= sim_table_rewards(&checker->plain, slot)[player] == sim_table_rewards(&checker->turned, slot)[player];
  return same;
}

static void compare_views(sim_checker *checker, int slot) {
  const sim_table *plain = &checker->plain, *turned = &checker->turned;
  const int32_t *actions = checker->action_images[symmetry_of(checker, slot)],
                *cells = checker->cell_images[symmetry_of(checker, slot)];
  if (plain->host.out.reason[slot] != turned->host.out.reason[slot])
    note(checker, slot, "whether the game is over", "");
  if (!same_rewards(checker, slot)) note(checker, slot, "the payoff", "");
  for (int action = 0; action < checker->info->actions; action++)
    if (sim_table_legal(plain, slot)[action] && !sim_table_legal(turned, slot)[actions[action]])
      note(checker, slot, "the legal actions, which lose ", name_of(checker, slot, action).text);
  for (int action = 0; action < checker->info->actions; action++)
    if (!sim_table_legal(plain, slot)[action] && sim_table_legal(turned, slot)[actions[action]])
      note(checker, slot, "the legal actions, which gain one", "");
  const char *seen = sim_table_observation(plain, slot), *image = sim_table_observation(turned, slot);
  size_t size = plain->cell_bytes;
  bool same = true;
  for (size_t cell = 0; cell < plain->observation_bytes / size; cell++)
    for (size_t byte = 0; byte < size; byte++)
      same &= seen[cell * size + byte] == image[(size_t)cells[cell] * size + byte];
  if (!same) note(checker, slot, "the observation", "");
}

/* Of what a step left in a slot, turned by a symmetry. Adding zero makes the two zeros of floats alike. */
static uint64_t result_of(const sim_checker *checker, const sim_table *table, int slot, int symmetry, void *image) {
  sim_symmetry_apply(checker->game, symmetry, sim_table_position(table, slot), image);
  tn_digest digest = tn_digest_add((tn_digest){{table->host.out.reason[slot]}}, image, checker->info->position_bytes);
  for (int player = 0; player < checker->info->players; player++)
    digest = tn_digest_add(digest, &(float){sim_table_rewards(table, slot)[player] + 0.0F}, sizeof(float));
  return digest.half[0];
}

static tn_status step_both(sim_checker *checker, tn_error *error) {
  TN_TRY(sim_table_step(&checker->plain, false, error));
  TN_TRY(sim_table_step(&checker->turned, false, error));
  TN_TRY(sim_table_get(&checker->plain, error));
  return sim_table_get(&checker->turned, error);
}

static bool drew_chance(const sim_table *table, int slot) {
  for (int site = 0; site < table->info->chance_site_count; site++)
    if (table->host.out.chance[slot * table->info->chance_site_count + site] >= 0) return true;
  return false;
}

static int compare_words(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool has_common_result_missing(const uint64_t *results, const uint64_t *others) {
  for (int i = 0; i + TOO_OFTEN <= DRAWS; i++)
    if (results[i] == results[i + TOO_OFTEN - 1] && !bsearch(&results[i], others, DRAWS, sizeof *others, compare_words))
      return true;
  return false;
}

static tn_status compare_chances(sim_checker *checker, int source, int action, void *image, tn_error *error) {
  const void *position = sim_table_position(&checker->play, source);
  int symmetry = symmetry_of(checker, source);
  uint64_t plain[DRAWS], turned[DRAWS];
  for (int first = 0; first < DRAWS; first += SIM_CHECK_SLOTS) {
    for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) {
      memcpy(sim_table_position(&checker->plain, slot), position, checker->info->position_bytes);
      sim_symmetry_apply(checker->game, symmetry, position, sim_table_position(&checker->turned, slot));
      checker->plain.host.actions[slot] = action;
      checker->turned.host.actions[slot] = checker->action_images[symmetry][action];
    }
    TN_TRY(sim_table_set(&checker->plain, error));
    TN_TRY(sim_table_set(&checker->turned, error));
    TN_TRY(step_both(checker, error));
    for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) {
      plain[first + slot] = result_of(checker, &checker->plain, slot, symmetry, image);
      turned[first + slot] = result_of(checker, &checker->turned, slot, 0, image);
    }
  }
  qsort(plain, DRAWS, sizeof *plain, compare_words);
  qsort(turned, DRAWS, sizeof *turned, compare_words);
  if (has_common_result_missing(plain, turned) || has_common_result_missing(turned, plain))
    note(checker, source, "what chance can make of ", name_of(checker, source, action).text);
  return TN_OK;
}

static tn_status compare_successors(sim_checker *checker, void *image, tn_error *error) {
  sim_table *plain = &checker->plain, *turned = &checker->turned;
  const int32_t *actions = plain->host.actions;
  int doubtful = -1;
  TN_TRY(sim_table_sample(plain, error));
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) {
    if (actions[slot] >= checker->info->actions) plain->host.actions[slot] = -1;
    turned->host.actions[slot] =
        actions[slot] < 0 ? -1 : checker->action_images[symmetry_of(checker, slot)][actions[slot]];
  }
  TN_TRY(step_both(checker, error));
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) {
    if (actions[slot] < 0 || result_of(checker, plain, slot, symmetry_of(checker, slot), image) ==
                                 result_of(checker, turned, slot, 0, image))
      continue;
    if (drew_chance(plain, slot) || drew_chance(turned, slot)) doubtful = slot;
    else
      note(checker, slot, same_rewards(checker, slot) ? "the result of " : "the rewards for ",
           name_of(checker, slot, actions[slot]).text);
  }
  if (doubtful < 0 || !sim_check_wants(checker, SIM_PROBLEM_SYMMETRY, doubtful)) return TN_OK;
  return compare_chances(checker, doubtful, actions[doubtful], image, error);
}

tn_status sim_check_symmetries(sim_checker *checker, tn_error *error) {
  sim_table *plain = &checker->plain, *turned = &checker->turned;
  int refused;
  tn_error cause;
  if (checker->info->symmetry_count < 2) return TN_OK;
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) {
    sim_symmetry_apply(checker->game, symmetry_of(checker, slot), sim_table_position(plain, slot),
                       sim_table_position(turned, slot));
    turned->host.observers[slot] = plain->host.observers[slot];
  }
  TN_TRY(sim_check_set(turned, &refused, &cause, error));
  if (refused >= 0) {
    note(checker, refused, "the position so that it is refused: ", cause.message);
    return TN_OK;
  }
  TN_TRY(sim_table_look(turned, true, error));
  for (int slot = 0; slot < SIM_CHECK_SLOTS; slot++) compare_views(checker, slot);
  void *image = malloc(checker->info->position_bytes);
  if (!image) return tn_fail(error, TN_NO_MEMORY, "out of memory while checking");
  tn_status status = compare_successors(checker, image, error);
  free(image);
  return status;
}
