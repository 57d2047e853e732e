/* A game, a batch of it and a buffer for every output, for tests that play. Whatever goes wrong fails the test. */
#ifndef TESTS_SUPPORT_TABLE_H
#define TESTS_SUPPORT_TABLE_H

#include <criterion/criterion.h>
#include <simul/games.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* The error that the calls inside these two macros are given. */
extern tn_error last_error;
#define assert_ok(call) cr_assert_eq(call, TN_OK, "%s", last_error.message)
#define assert_refused(failed, expected, words)                                                        \
  do {                                                                                                 \
    last_error = (tn_error){};                                                                         \
    cr_assert(failed, "accepted, instead of refused with '%s'", words);                                \
    cr_assert(last_error.status == (expected) && strstr(last_error.message, words),                    \
              "expected '%s', not status %d with '%s'", words, last_error.status, last_error.message); \
  } while (0)

typedef struct table {
  sim_game *game;
  const sim_game_info *info;
  sim_batch *batch;
  int size, cells; /* the slots, and the cells of one observation */
  int32_t *actions;
  sim_outputs out;                               /* as of the last call below; it leaves out the ragged list */
  bool *observation, *final_observation, *legal; /* the first two hold floats if the game needs them */
} table;

typedef struct text {
  char letters[8192];
} text;

/* Zeroed memory, for free(). */
void *zeroed(size_t count, size_t bytes);
sim_game *open_game(const char *spec);

/* The table owns the game. It runs on one thread unless `options` says otherwise. */
table table_for(sim_game *game, sim_batch_options options);
table table_open(const char *spec, sim_batch_options options);
/* One slot, which stays finished. */
table table_single(const char *spec);
void table_close(table *t);

void table_look(table *t);
/* Takes t->actions. */
void table_step(table *t);
void table_step_at_random(table *t, int steps);
/* Each plays a list, joined by spaces, in every slot: of move names, or of action numbers. */
void table_play(table *t, const char *names);
void table_play_numbers(table *t, const char *numbers);

tn_status table_try_position(table *t, int32_t slot, const char *position);
void table_set(table *t, int32_t slot, const char *position);
text table_position(table *t, int32_t slot);
sim_name table_name(const table *t, int32_t slot, int action);
/* The names of the legal actions, joined by spaces. */
text table_moves(const table *t, int slot);
bool table_finished(const table *t, int slot);
bool table_all_finished(const table *t);
const char *table_reason(const table *t, int slot);
/* Whether a slot's two players were paid this. */
bool table_paid(const table *t, int slot, float first, float second);
/* Of every slot's position, ply and game number. */
uint64_t table_digest(const table *t);

#define assert_text(actual, expected) \
  cr_assert(!strcmp((actual).letters, expected), "'%s' is not '%s'", (actual).letters, expected)

#endif
