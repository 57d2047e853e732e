/* What a game is inside the engine: plain facts, a graph for each function of its rules, and its notation. */
#ifndef ENGINE_GAME_GAME_H
#define ENGINE_GAME_GAME_H

#include <simul/engine.h>
#include <simul/rules.h>

/* The variables of a slot: the game's fields, then the engine's own. */
enum {
  SIM_TO_PLAY = SIM_MAX_FIELDS,
  SIM_REASON,
  SIM_LEGAL,
  SIM_PLY,
  SIM_STREAM, /* 0 in a real game; a fork has another, so that its chance differs */
  SIM_VARIABLES,
};

typedef enum sim_function {
  SIM_START,
  SIM_FIND_LEGAL, /* gives the mask as it is stored: without the views that put it in action order */
  SIM_ORDER,      /* those views */
  SIM_PLAY,
  SIM_ENDING,
  SIM_PAYOFF,
  SIM_OBSERVE,
  SIM_SETTLE,
  SIM_SCORE,
  SIM_FUNCTIONS
} sim_function;

/* The ports of a function's graph. Inputs begin with the variables. */
enum {
  SIM_IN_ARGUMENT = SIM_VARIABLES, /* i32: the action, player or reason; in ending(), whether the limit is reached */
  SIM_IN_RANDOM,                   /* u32[sites] */
  SIM_IN_FORCED,                   /* i32[sites] */
  SIM_IN_LENIENT,
  SIM_OUT_RESULT,
  SIM_OUT_LEVELS, /* of an observation that has them */

  SIM_OUT_VARIABLES,
  SIM_OUT_OUTCOMES = SIM_OUT_VARIABLES + SIM_VARIABLES,         /* an i32 for each site */
  SIM_OUT_IMPOSSIBLE = SIM_OUT_OUTCOMES + SIM_MAX_CHANCE_SITES, /* a bool for each: the forced outcome has no weight */
  SIM_FUNCTION_PORTS = SIM_OUT_IMPOSSIBLE + SIM_MAX_CHANCE_SITES,
};

/* A slot is stored as 64-bit words, in regions: its game number, everything that packs into bits, and then one for
 * each long array of u64, which kernels update in place. */
enum { SIM_NUMBER_REGION, SIM_PACKED_REGION, SIM_MAX_REGIONS = 8 };

/* A variable is `runs` runs of `run_bits` bits, `stride` apart: a run is a plane of bools, or one number. */
typedef struct sim_place {
  int32_t region, offset, runs, run_bits, stride; /* no runs: the game has no such field */
} sim_place;

enum { SIM_PATH_BYTES = 4096, SIM_MAX_OUTCOMES = INT16_MAX };

typedef struct sim_facts {
  sim_game_info info;
  sim_setup setup;
  sim_field variables[SIM_VARIABLES];
  sim_place places[SIM_VARIABLES];
  int region_count, region_words[SIM_MAX_REGIONS];
  float initial[SIM_MAX_FIELDS];           /* of the fields that name an option */
  int field_variables[SIM_MAX_FIELDS + 1]; /* for each field of a position */
  int option[SIM_MAX_OPTIONS];
  int forfeit_reason;
  bool channels_last, rewards_in_play, observes_numbers, shipped;
  char source[SIM_PATH_BYTES]; /* the rules file, if any */
} sim_facts;

typedef struct sim_action_facts {
  char name[SIM_NAME_BYTES];
  int32_t images[SIM_MAX_SYMMETRIES];
} sim_action_facts;

struct sim_game {
  sim_facts facts;
  tn_graph *functions[SIM_FUNCTIONS];
  sim_action_facts *actions;
  sim_notation notation; /* no part of an export */
  const tn_prebuilt *const *prebuilt;
  void *module; /* the compiled rules file, if any, which holds the notation and the names of call sites */
};

/* game.c: notes where a user's rules came from. `options` are those that only the caller knows, or NULL. */
void sim_game_note_source(sim_game *game, const char *path, const char *options);

/* options.c */
typedef struct sim_choices {
  double values[SIM_MAX_OPTIONS];
  int integers[SIM_MAX_OPTIONS];
  int max_plies; /* 0 if not given */
  bool channels_last;
} sim_choices;
/* Reads "a=1,b=2" by a table. Each value that is not given is its option's standard. `owner` is for messages. */
tn_status sim_read_values(const char *owner, const sim_option *options, int count, const char *text, double *values,
                          tn_error *error);
/* Adds ":a=1,b=2" to a spec. */
void sim_write_values(const sim_option *options, int count, const double *values, char spec[SIM_SPEC_BYTES]);
tn_status sim_read_options(const sim_rules *rules, const char *text, sim_choices *choices, tn_error *error);
void sim_write_spec(const sim_rules *rules, const sim_choices *choices, char spec[SIM_SPEC_BYTES]);

/* trace.c, chance.c */
struct sim_tracer {
  sim_game_info *info;
  bool may_draw;
};
tn_status sim_trace(sim_game *game, const sim_rules *rules, tn_error *error);

/* layout.c. `regions` points to one slot's words in each region, which start as zeros when encoding. */
tn_status sim_list_variables(sim_facts *facts, tn_error *error);
tn_status sim_lay_out(sim_facts *facts, tn_error *error);

/* position_bits.c. Word w of slot i is at regions[region][w * width + i]. */
typedef struct sim_tile {
  uint64_t *regions[SIM_MAX_REGIONS];
  ptrdiff_t width;
  int slots;
} sim_tile;
/* The words start as zeros. */
void sim_encode_positions(const sim_facts *facts, const sim_tile *tile, const void *positions);
void sim_decode_positions(const sim_facts *facts, const sim_tile *tile, void *positions);

/* position_text.c */
sim_fields sim_fields_of(const sim_facts *facts, const void *position);

/* grid.c: notation for games with a sim_grid. */
void sim_grid_name_of(int style, int rows, int columns, int cell, char name[SIM_NAME_BYTES]);
void sim_grid_name(const sim_setup *setup, int action, char name[SIM_NAME_BYTES]);
tn_status sim_grid_parse(const sim_facts *facts, const char *text, void *position, tn_error *error);
void sim_grid_print(const sim_facts *facts, const void *position, FILE *file);
void sim_grid_draw(const sim_facts *facts, const void *position, FILE *file);

/* symmetry.c */
/* In one plane of the observation, under either layout. */
int sim_observed_cells(const sim_facts *facts);
tn_status sim_map_actions(sim_game *game, const sim_rules *rules, tn_error *error);

/* transfer.c */
sim_game *sim_game_read(const void *bytes, size_t size, const tn_prebuilt *const *prebuilt, tn_error *error);

static inline size_t sim_to_play_offset(const sim_facts *facts) {
  return facts->info.fields[facts->info.field_count - 1].offset;
}

#endif
