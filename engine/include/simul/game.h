/* A game: its rules, traced once, with its facts and its notation. A game never changes, so threads may share it.
 * It must outlive its batches. Open one with sim_game_open() from <simul/games.h>. */
#ifndef SIMUL_GAME_H
#define SIMUL_GAME_H

#include <simul/runtime.h>

typedef struct sim_game sim_game;

enum {
  SIM_MAX_PLAYERS = 8,
  SIM_MAX_ACTIONS = 16384,
  SIM_MAX_PLIES = 1000000,
  SIM_MAX_FIELDS = 24,
  SIM_MAX_REASONS = 16,
  SIM_MAX_CHANCE_SITES = 8,
  SIM_NAME_BYTES = 32,
  SIM_SPEC_BYTES = 512,
};

/* Part of a position. Its cells are row-major, from byte `offset` of the position; a bool is a byte. */
typedef struct sim_position_field {
  char name[SIM_NAME_BYTES];
  tn_type type;
  tn_shape shape;
  size_t offset;
} sim_position_field;

typedef struct sim_game_info {
  char name[SIM_NAME_BYTES];
  char spec[SIM_SPEC_BYTES]; /* the name and every option, as sim_game_open() reads them */
  int players, actions, max_plies;
  tn_shape observation_shape; /* in the order that the option `layout` asks for */
  bool has_score;
  size_t state_bytes; /* of one slot of a batch */

  /* Why games end. Reason 0, whose name is empty, is a game in progress. */
  int reason_count, truncation_reason;
  char reasons[SIM_MAX_REASONS][SIM_NAME_BYTES];

  int chance_site_count;
  char chance_sites[SIM_MAX_CHANCE_SITES][SIM_NAME_BYTES];

  /* A position is `position_bytes` of the caller's memory, aligned to 8. The last field is the i32 "to_play". */
  size_t position_bytes;
  int field_count;
  sim_position_field fields[SIM_MAX_FIELDS + 1];
} sim_game_info;

const sim_game_info *sim_game_about(const sim_game *game);
void sim_game_free(sim_game *game);

/* The game as bytes that sim_game_import() reads in another process of the same release. The caller frees them. */
void *sim_game_export(const sim_game *game, size_t *size, tn_error *error);

/* ---- Notation. Reading ignores letter case and surrounding space. ---- */

/* NULL if there is no such action. */
const char *sim_action_name(const sim_game *game, int action);
tn_status sim_action_parse(const sim_game *game, const char *name, int32_t *action, tn_error *error);

/* Fields that the text does not mention are zero, or hold their option's value. */
tn_status sim_position_parse(const sim_game *game, const char *text, void *position, tn_error *error);
/* Each writes text to `file`: one line without its newline, or a diagram of several. */
void sim_position_print(const sim_game *game, const void *position, FILE *file);
void sim_position_draw(const sim_game *game, const void *position, FILE *file);

/* For messages: the nearest of `count` names to a mistyped one, or NULL if none is close. */
const char *sim_nearest_name(const char *typed, const char *const *names, int count);

#endif
