/* Writing a game. Its functions build tensor expressions for one board, and are called once each, when the game is
 * opened. Checking actions, resetting, truncating and sampling are the engine's work. See docs/rules.md. */
#ifndef SIMUL_RULES_H
#define SIMUL_RULES_H

#include <simul/game.h>

enum { SIM_MAX_OPTIONS = 8, SIM_MAX_FLAWS = 8 };
/* A field of this many u64 or more stays in memory, where a kernel touches only the words that it indexes. */
enum { SIM_SHORTEST_ARRAY = 33 };

typedef enum sim_option_kind {
  SIM_INTEGER,
  SIM_FLAG,   /* true or false */
  SIM_CHOICE, /* one of `choices`, seen as its index */
  SIM_REAL,   /* reaches the rules only through a field, so changing it never recompiles */
} sim_option_kind;

typedef struct sim_option {
  const char *name;
  sim_option_kind kind;
  double standard, least, most;
  const char *choices[4];
} sim_option;

typedef struct sim_field {
  char name[SIM_NAME_BYTES];
  tn_type type;
  tn_shape shape;
  /* Kept for speed or as history, rather than part of a position. It is zero when a position is set, until settle(). */
  bool derived;
  /* For an f32 scalar: the SIM_REAL option that it starts from. Every other field starts from zero. */
  char option[SIM_NAME_BYTES];
} sim_field;

typedef struct sim_reason {
  char name[SIM_NAME_BYTES];
  bool adjudicated; /* decided by repetition, move counts or material, which perft ignores */
} sim_reason;

/* Notation for two players' stones on a grid. Field 0 must be bool[2, rows, columns], with the mover's stones first. */
typedef struct sim_grid {
  enum { SIM_NO_GRID, SIM_ROWS_DOWN, SIM_ROWS_UP, SIM_GO_LINES, SIM_HEXAGONS, SIM_COLUMNS } style;
  char last_action[SIM_NAME_BYTES]; /* the name of the action after the cells, if there is one */
} sim_grid;

/* A turn of the board is a sum of these, which apply in this order. */
enum { SIM_TRANSPOSE = 4, SIM_FLIP_ROWS = 2, SIM_FLIP_COLUMNS = 1 };
#define SIM_EVERY_TURN {1, 2, 3, 4, 5, 6, 7}
/* Where a turn takes a cell of a board. */
int sim_turn_cell(int turn, int rows, int columns, int cell);

typedef struct sim_setup {
  int players, actions;
  int max_plies; /* the default; 0 for SIM_MAX_PLIES */
  sim_field fields[SIM_MAX_FIELDS];
  sim_reason reasons[SIM_MAX_REASONS - 2]; /* from index 1 */
  char flaws[SIM_MAX_FLAWS][96];           /* from index 1: what settle() may find wrong */
  sim_grid grid;
  char chain;    /* with 'x', the written move 22x15x8 stands for 22x15 and then 15x8 */
  bool synonyms; /* actions that are legal together may share a name, because they come to the same */
  bool zero_sum; /* every step's rewards add up to zero */
  /* Whether the state holds what the mover may not know. If undeclared, the players' observations are compared. */
  enum { SIM_UNDECLARED, SIM_PERFECT, SIM_HIDDEN } information;
  /* The turns that change nothing about play. They act on the last two axes of the observation and of each field. */
  int symmetries[SIM_MAX_SYMMETRIES - 1];
} sim_setup;

typedef struct sim_state {
  tn_graph *graph;
  const int *option; /* by index in sim_rules.options */
  tn_value field[SIM_MAX_FIELDS];
  tn_value to_play;  /* i32 */
  tn_value ply;      /* i32, kept by the engine: the actions taken before this one */
  tn_value legal;    /* in ending(): what legal() gave */
  tn_value at_limit; /* in ending(): the ply limit is reached, which truncates the game unless it ends here */
  tn_value lenient;  /* a record from elsewhere is being replayed, so a ban on repeating positions may be lifted */
  tn_value reward;   /* play() may set this to an f32[players], paid at once */
  struct sim_tracer *tracer;
} sim_state;

/* A position on the host. Each field is its cells, row-major, with a byte for a bool; a derived one is NULL. */
typedef struct sim_fields {
  const int *option;
  void *field[SIM_MAX_FIELDS];
  int32_t *to_play;
  const sim_setup *setup;
} sim_fields;

struct sim_picture;

/* Text that is particular to a game. These are ordinary C, called whenever text is needed, and each is optional. */
typedef struct sim_notation {
  /* Names a legal action, for games where that takes the position. */
  void (*name)(const sim_fields *position, int action, char name[SIM_NAME_BYTES]);
  /* Whether `typed` is another way to write a legal action. */
  bool (*means)(const sim_fields *position, int action, const char *typed);
  /* Fills fields that begin as zero. The text has no byte-order mark or surrounding space. */
  tn_status (*parse)(const sim_fields *position, const char *text, tn_error *error);
  void (*print)(const sim_fields *position, FILE *file); /* one line, without its newline */
  void (*draw)(const sim_fields *position, FILE *file);  /* whole lines */
  /* For speed: copies to `likely` those legal actions that `typed` might name or mean, and returns how many. */
  int (*shortlist)(const sim_fields *position, const char *typed, const int32_t *legal, int count, int32_t *likely);
  void (*picture)(const sim_fields *position, struct sim_picture *picture); /* with <simul/picture.h> */
} sim_notation;

typedef struct sim_rules {
  const char *name, *summary;
  sim_option options[SIM_MAX_OPTIONS];
  /* `max_plies` is the user's choice, or 0. Returns NULL, or why these options do not go together. */
  const char *(*declare)(sim_setup *setup, const int *option, int max_plies);

  tn_value (*legal)(const sim_state *state);                    /* bool[actions], of any shape */
  void (*play)(sim_state *state, tn_value action);              /* changes fields and to_play, for a legal i32 action */
  tn_value (*ending)(const sim_state *state);                   /* an i32 index into `reasons`, or 0 to go on */
  tn_value (*payoff)(const sim_state *state, tn_value reason);  /* f32[players], paid when ending() gave `reason` */
  tn_value (*observe)(const sim_state *state, tn_value player); /* bools, or up to 384 numbers; planes first */

  /* The rest are optional. */
  void (*start)(sim_state *state);
  tn_value (*settle)(sim_state *state);      /* fills the derived fields of a position; gives a flaw's index, or 0 */
  tn_value (*score)(const sim_state *state); /* f32[players], for display */
  tn_value (*levels)(const sim_state *state, tn_value player); /* f32[planes]: what a true cell of each is seen as */
  void (*name_action)(const int *option, int action, char name[SIM_NAME_BYTES]);
  int (*turn_action)(const int *option, int turn, int action); /* by default, the first actions are field 0's cells */
  const sim_notation *notation;
  int version; /* raise it when old records no longer replay, and data sets of the old one are refused at once */
} sim_rules;

/* What a rules file of your own defines, for sim_game_open() and simul_add_game() to find. */
extern const sim_rules sim_user_rules;

/* Draws an i32 index with probability proportional to a row of bools or non-negative integer weights, whose sum must
 * fit in 32 bits; -1 if they are all zero. For start() and play(), outside loops. Each call needs a name of its own. */
#define sim_chance(state, name, weights) sim_chance_at(TN_HERE, state, name, weights)
tn_value sim_chance_at(tn_site site, sim_state *state, const char *name, tn_value weights);

/* Traces `rules` with options such as "size=9,komi=7". `options` and `prebuilt` may be NULL. */
sim_game *sim_game_create(const sim_rules *rules, const char *options, const tn_prebuilt *const *prebuilt,
                          tn_error *error);

#endif
