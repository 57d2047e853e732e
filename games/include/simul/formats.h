/* Games as text: PGN for chess and Othello, SGF for Go, and move lists for any game. See docs/data.md. */
#ifndef SIMUL_FORMATS_H
#define SIMUL_FORMATS_H

#include <simul/data.h>
#include <simul/games.h>

/* The shipped game that a data set, or a PGN or SGF file, holds. No code is ever run from either. */
sim_game *sim_game_of_records(const char *path, tn_error *error);

typedef struct sim_import_options {
  const char *const *files;
  int file_count;
  /* Is told of each game that is left out. Without it, the first such game fails the import. */
  void (*skipped)(void *context, const char *file, int64_t line, const char *why);
  void *context;
  sim_machine machine;
  sim_progress progress;
} sim_import_options;

/* Adds the games in the files, in their order. */
tn_status sim_records_import(sim_records *records, const sim_import_options *options, tn_error *error);
/* Makes a data set of them, or finishes the one that the same files began. */
tn_status sim_dataset_import(const sim_game *game, const char *path, const sim_import_options *options,
                             sim_summary *summary, tn_error *error);

/* `format` is "pgn", "sgf" or "moves". `machine` may be NULL. */
tn_status sim_records_export(const sim_records *records, const char *format, const sim_machine *machine, FILE *file,
                             tn_error *error);
/* To a file that appears whole or not at all, or to standard output if `path` is NULL. */
tn_status sim_dataset_export(const sim_dataset *dataset, const char *format, const sim_machine *machine,
                             sim_progress progress, const char *path, tn_error *error);

#endif
