/* What a command is given and what it returns. Its status decides the exit status: TN_INVALID and TN_ILLEGAL blame the
 * command line, and any other failure blames the work. */
#ifndef TOOLS_CLI_COMMAND_H
#define TOOLS_CLI_COMMAND_H

#include <simul/games.h>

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

#define CLI_BIT(flag) (1u << (flag))

/* As sim_game_open(). The command that pip installs has one that also opens games written in Python. */
typedef sim_game *cli_opener(const char *spec, tn_error *error);
/* The whole program, which returns its exit status. */
int cli_main(int count, char **words, cli_opener *open_game);

typedef struct cli_request {
  cli_opener *open_game;
  const char **operands;
  int operand_count;
  const char *text[CLI_FLAGS]; /* each flag's value as typed: NULL if it is absent, and empty for a switch */
  uint64_t number[CLI_FLAGS];  /* of the flags that take a count or a size; 0 if absent */
  sim_machine machine;
  tn_device *device; /* that machine, for a command that takes --device */
  sim_game *game;    /* the first operand, or the game of the data set there */
} cli_request;

typedef struct cli_command {
  const char *name, *usage, *summary;
  tn_status (*perform)(const cli_request *request, tn_error *error);
  int least_operands, most_operands;
  unsigned flags; /* a CLI_BIT for each that it takes, besides --help */
  bool opens_game;
} cli_command;

tn_status cli_import(const cli_request *request, tn_error *error);
tn_status cli_export(const cli_request *request, tn_error *error);
tn_status cli_inspect(const cli_request *request, tn_error *error);
tn_status cli_games(const cli_request *request, tn_error *error);
tn_status cli_run(const cli_request *request, tn_error *error);
tn_status cli_analyze(const cli_request *request, tn_error *error);
tn_status cli_match(const cli_request *request, tn_error *error);
tn_status cli_show(const cli_request *request, tn_error *error);
tn_status cli_perft(const cli_request *request, tn_error *error);
tn_status cli_check(const cli_request *request, tn_error *error);
tn_status cli_explain(const cli_request *request, tn_error *error);
tn_status cli_costs(const cli_request *request, tn_error *error);
tn_status cli_bench(const cli_request *request, tn_error *error);

#endif
