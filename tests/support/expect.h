/* Checks that the tests of several games make. */
#ifndef TESTS_SUPPORT_EXPECT_H
#define TESTS_SUPPORT_EXPECT_H

#include "tests/support/table.h"

/* counts[d - 1] is the number of sequences of d actions, or of d whole turns. The list ends with 0. */
void expect_perft(const char *spec, bool turns, const uint64_t *counts);
/* The same from a position, or from the start if that is NULL. */
void expect_perft_from(const char *spec, const char *position, bool turns, const uint64_t *counts);
/* Slot 0 offers every move of one list and none of the other. Moves are joined by spaces. */
void expect_offers(table *t, const char *allowed, const char *forbidden);
/* Each case is a position and some words of the message that refuses it. */
void expect_refusals(const char *spec, const char *const cases[][2], int count);
void expect_diagram(const char *spec, const char *position, const char *diagram);
/* Sets a position and plays some moves, which must lead to the position `after`. */
void expect_after(table *t, const char *before, const char *moves, const char *after);
/* Slot 0's game has ended for this reason, and its two players were paid this. */
void expect_end(const table *t, const char *reason, float first, float second);
int table_count_legal(const table *t);
/* Fills t->observation with what one player sees of every slot. */
void table_look_as(table *t, int32_t player);

#endif
