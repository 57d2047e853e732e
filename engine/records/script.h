/* Games as a file tells them, before the rules have had their say. */
#ifndef ENGINE_RECORDS_SCRIPT_H
#define ENGINE_RECORDS_SCRIPT_H

#include "engine/records/records.h"

typedef struct sim_cue {
  sim_name name;
  int16_t action, mover; /* each -1 if it is not told */
  int16_t chance[SIM_MAX_CHANCE_SITES];
  int64_t line;
} sim_cue;

typedef enum sim_result { SIM_NO_RESULT, SIM_FOR_PLAYERS, SIM_FOR_MOVER /* who is to move at the end */ } sim_result;

typedef struct sim_script {
  const char *file;
  int64_t line, first_cue, cues;
  void *position; /* from malloc, or NULL for the usual start */
  int16_t chance[SIM_MAX_CHANCE_SITES];
  sim_result result;
  float rewards[SIM_MAX_PLAYERS];
  char why[256]; /* it is refused, at `line` */
  /* Once it is performed */
  sim_draft draft;
  int reason;
  sim_judging judging;
} sim_script;

/* ---- script.c. The functions add to the last script. Running out of memory is noted in `failure`. ---- */

typedef struct sim_scripts {
  const sim_game *game;
  sim_script *all;
  sim_cue *cues;
  int64_t count, room, cue_count, cue_room;
  tn_error failure;
  sim_cue spare; /* takes what there is no place for */
} sim_scripts;

/* NULL when out of memory. */
sim_script *sim_script_begin(sim_scripts *scripts, const char *file, int64_t line);
sim_cue *sim_script_cue(sim_scripts *scripts, const char *text, size_t length, int64_t line);
/* Gives the script a start position. */
void sim_script_place(sim_scripts *scripts, const char *text, size_t length, int64_t line);
/* The first refusal stands. */
[[gnu::format(printf, 3, 4)]]
void sim_script_refuse(sim_script *script, int64_t line, const char *format, ...);
/* The result of a game of two: above zero if the first player won. */
void sim_script_decide(sim_script *script, double margin);
void sim_scripts_clear(sim_scripts *scripts);
void sim_scripts_free(sim_scripts *scripts);

/* ---- perform.c ---- */

enum { SIM_PERFORMED_AT_ONCE = 1024 };

typedef struct sim_performer sim_performer;

sim_performer *sim_performer_create(const sim_machine *machine, tn_error *error);
void sim_performer_free(sim_performer *performer);
/* Fills the draft of each script, or refuses it. */
tn_status sim_perform(sim_performer *performer, sim_scripts *scripts, tn_error *error);

/* The true places in a mask of TN_AS_BITS, and their number. The list needs room for this many more. */
enum { SIM_LISTED_TOGETHER = 4 };
int sim_list_bits(const uint64_t *words, int actions, int32_t *listed);

#endif
