/* What a command is given and what it returns. Its status decides the exit status: TN_INVALID and TN_ILLEGAL blame the
 * command line, and any other failure blames the work. */
#ifndef TOOLS_CLI_COMMAND_H
#define TOOLS_CLI_COMMAND_H

#include <simul/games.h>

enum { CLI_MOST_COLUMNS = 80 };

typedef enum cli_flag {
  CLI_GAMES,
  CLI_AGENT,
  CLI_AGENTS,
  CLI_GAME,
  CLI_FORMAT,
  CLI_OUT,
  CLI_SHARD,
  CLI_SHARD_GAMES,
  CLI_VERIFY,
  CLI_POSITION,
  CLI_POSITIONS,
  CLI_MOVES,
  CLI_ACTIONS,
  CLI_DIVIDE,
  CLI_TURNS,
  CLI_SOURCE,
  CLI_MARKDOWN,
  CLI_CELLS,
  CLI_SCREENSHOT,
  CLI_SIZE,
  CLI_COLUMNS,
  CLI_THEME,
  CLI_SECONDS,
  CLI_SEED,
  CLI_GAME_NUMBER,
  CLI_BATCH,
  CLI_THREADS,
  CLI_DEVICE,
  CLI_MEMORY,
  CLI_JSON,
  CLI_HELP,
  CLI_FLAGS,
} cli_flag;

#define CLI_BIT(flag) ((uint64_t)1 << (flag))

/* As sim_game_open(). The command that pip installs has one that also opens games written in Python. */
typedef sim_game *cli_opener(const char *spec, tn_error *error);
/* The whole program, which returns its exit status. */
int cli_main(int count, char **words, cli_opener *open_game);

typedef struct cli_request {
  cli_opener *open_game;
  char **words; /* from the command's name, and ending with NULL */
  const char **operands;
  int operand_count;
  const char *text[CLI_FLAGS]; /* each flag's value as typed: NULL if it is absent, and empty for a switch */
  uint64_t number[CLI_FLAGS];  /* of the flags that take a count or a size; 0 if absent */
  sim_machine machine;
  tn_device *device; /* that machine, for a command that takes --device */
  sim_game *game;    /* the first operand, or the game of the data set there */
  bool of_records;   /* the latter */
} cli_request;

typedef tn_status cli_performer(const cli_request *request, tn_error *error);
/* A program that is one command, which it performs in its own way. */
int cli_main_as(const char *name, cli_performer *perform, int count, char **words, cli_opener *open_game);
/* The variable that names a file with an exported game, for the viewer. */
#define CLI_PASSED_GAME "SIMUL_PASSED_GAME"

typedef struct cli_command {
  const char *name, *usage, *summary;
  cli_performer *perform;
  int least_operands, most_operands;
  uint64_t flags; /* a CLI_BIT for each that it takes, besides --help */
  bool opens_game;
} cli_command;

cli_performer cli_games, cli_run, cli_inspect, cli_import, cli_export, cli_show, cli_analyze, cli_match, cli_view,
    cli_perft, cli_check, cli_explain, cli_costs, cli_bench;

#endif
