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
  SIM_MAX_SYMMETRIES = 8,
  SIM_NAME_BYTES = 32,
  SIM_SPEC_BYTES = 512,
};

/* A record may end where the rules do not: with a result of its own, as after a resignation, or with none. */
enum { SIM_RECORDED = SIM_MAX_REASONS, SIM_UNFINISHED, SIM_ALL_REASONS };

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
  int version;               /* of the rules */
  int players, actions, max_plies;
  tn_shape observation_shape; /* in the order that the option `layout` asks for */
  tn_type observation_type;   /* TN_BOOL fits every format, TN_U8 all but bits, and TN_F32 the floats only */
  int symmetry_count;         /* with the identity, which is symmetry 0 */
  bool has_score;
  size_t state_bytes; /* of one slot of a batch */

  /* Why games end. Reason 0, whose name is empty, is a game in progress. */
  int reason_count, truncation_reason;
  char reasons[SIM_MAX_REASONS][SIM_NAME_BYTES];

  int chance_site_count, start_site_count; /* the sites of start() come first */
  char chance_sites[SIM_MAX_CHANCE_SITES][SIM_NAME_BYTES];

  /* A position is `position_bytes` of the caller's memory, aligned to 8. The last field is the i32 "to_play". */
  size_t position_bytes;
  int field_count;
  sim_position_field fields[SIM_MAX_FIELDS + 1];
} sim_game_info;

const sim_game_info *sim_game_about(const sim_game *game);
void sim_game_free(sim_game *game);
/* Empty if the game has no such reason. */
const char *sim_reason_name(const sim_game *game, int reason);
/* The file that its rules came from, or NULL. */
const char *sim_game_source(const sim_game *game);

/* The game as bytes that sim_game_import() reads in another process of the same release. The caller frees them. */
void *sim_game_export(const sim_game *game, size_t *size, tn_error *error);

/* ---- Notation. Reading ignores letter case and surrounding space. ---- */

typedef struct sim_name {
  char text[SIM_NAME_BYTES];
} sim_name;

/* The name of an action that is legal in `position`; empty if the game has no such action. Where names depend on the
 * position, as in chess, a NULL one gives the action's number. */
sim_name sim_action_name(const sim_game *game, const void *position, int action);
/* Finds the action that `name` stands for, among those true in `legal` (host, a byte for each). A name that is not
 * among them gives TN_ILLEGAL. `position` and `legal` may be NULL where names do not depend on the position. */
tn_status sim_action_parse(const sim_game *game, const void *position, const bool *legal, const char *name,
                           int32_t *action, tn_error *error);
/* The same, given the `count` legal actions as a list. */
tn_status sim_action_find(const sim_game *game, const void *position, const int32_t *legal, int count, const char *name,
                          int32_t *action, tn_error *error);
/* A written move may stand for several actions, as 22x15x8 does for 22x15 and 15x8. Gives the name of each in turn,
 * from `index` 0, and then false. */
bool sim_move_part(const sim_game *game, const char *move, int index, sim_name *part);

/* Fields that the text does not mention are zero, or hold their option's value. */
tn_status sim_position_parse(const sim_game *game, const char *text, void *position, tn_error *error);
/* Each writes text to `file`: one line without its newline, or a diagram of several. */
void sim_position_print(const sim_game *game, const void *position, FILE *file);
void sim_position_draw(const sim_game *game, const void *position, FILE *file);

/* ---- Symmetries, from 0 to symmetry_count - 1. Each turns a position into one that plays alike. ---- */

/* Action a becomes actions[a], and cell c of the observation moves to cells[c]. Either may be NULL. */
void sim_symmetry_maps(const sim_game *game, int symmetry, int32_t *actions, int32_t *cells);
/* The two positions must not overlap. */
void sim_symmetry_apply(const sim_game *game, int symmetry, const void *position, void *image);

/* For messages: the nearest of `count` names to a mistyped one, or NULL if none is close. */
const char *sim_nearest_name(const char *typed, const char *const *names, int count);

#endif
