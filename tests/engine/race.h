/* A game with what the shipped board games lack: three players, extra turns, dice, rewards in play and a secret.
 *
 * The mover either walks, for one point, or rolls a die that shows 0 to 3 points with weights 1, 2, 0 and 5. A roll of
 * 1 earns another turn. Points are paid as rewards at once. The first to `target` points ends the game, and player 0
 * then collects the secret: a number from 0 to 3, drawn at the start, that only player 0 sees. With dice=false the
 * secret is 0 and every roll is 1. */
#ifndef TESTS_ENGINE_RACE_H
#define TESTS_ENGINE_RACE_H

#include "tests/support/table.h"

enum { WALK, ROLL };
enum { SECRET_SITE, DIE_SITE, RACE_SITES };
/* An observation is two rows: the observer's points and the secret, each as one true cell. */
enum { RACE_PLAYERS = 3, RACE_ROW = 16 };

typedef struct race_position {
  uint8_t points[8], secret[8]; /* each field is padded to 8 bytes */
  int32_t to_play, padding;
} race_position;

extern const sim_rules race_rules;

sim_game *open_race(const char *options);
table race_table(sim_batch_options options);

#endif
