/* Finds the command, performs it, and turns its status into a message and an exit status. */
#include "tools/cli/output.h"
#include "tools/cli/progress.h"
#include "tools/cli/request.h"

#include <errno.h>
#include <limits.h>
#include <simul/agents.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };
constexpr uint64_t REPORTS = CLI_BIT(CLI_JSON);
constexpr uint64_t COMPUTES = REPORTS | CLI_BIT(CLI_THREADS) | CLI_BIT(CLI_DEVICE) | CLI_BIT(CLI_MEMORY);
constexpr uint64_t BATCHED = COMPUTES | CLI_BIT(CLI_BATCH);

static tn_status help(const cli_request *request, tn_error *error);

static const cli_command commands[] = {
    {"games", "[OPTION...]", "List the games, with their options and shapes", cli_games, 0, 0, REPORTS},
    {"run", "GAME --games N [OPTION...]", "Play games to their ends and summarise them", cli_run, 1, 1,
     BATCHED | CLI_BIT(CLI_SEED) | CLI_BIT(CLI_GAMES) | CLI_BIT(CLI_AGENTS) | CLI_BIT(CLI_SHARD) | CLI_BIT(CLI_OUT) |
         CLI_BIT(CLI_SHARD_GAMES),
     .opens_game = true},
    {"inspect", "DIR [OPTION...]", "Summarise a data set", cli_inspect, 1, 1,
     COMPUTES | CLI_BIT(CLI_GAME) | CLI_BIT(CLI_VERIFY)},
    {"import", "GAME FILE... --out DIR [OPTION...]", "Turn PGN, SGF or move lists into a data set", cli_import, 2,
     INT_MAX, COMPUTES | CLI_BIT(CLI_OUT), .opens_game = true},
    {"export", "DIR --format NAME [OPTION...]", "Write a data set as text, or as training arrays", cli_export, 1, 1,
     (COMPUTES & ~REPORTS) | CLI_BIT(CLI_GAME) | CLI_BIT(CLI_FORMAT) | CLI_BIT(CLI_OUT)},
    {"show", "GAME [OPTION...]", "Play some moves and draw the board", cli_show, 1, 1,
     COMPUTES | CLI_BIT(CLI_SEED) | CLI_BIT(CLI_GAME_NUMBER) | CLI_BIT(CLI_POSITION) | CLI_BIT(CLI_MOVES) |
         CLI_BIT(CLI_ACTIONS),
     .opens_game = true},
    {"analyze", "GAME --agent A [OPTION...]", "Search positions", cli_analyze, 1, 1,
     BATCHED | CLI_BIT(CLI_SEED) | CLI_BIT(CLI_AGENT) | CLI_BIT(CLI_POSITION) | CLI_BIT(CLI_POSITIONS) |
         CLI_BIT(CLI_MOVES) | CLI_BIT(CLI_ACTIONS),
     .opens_game = true},
    {"match", "GAME A B [C...] --games N [OPTION...]", "Play agents against each other, and rate them", cli_match, 3,
     1 + SIM_MAX_MATCH_AGENTS, BATCHED | CLI_BIT(CLI_SEED) | CLI_BIT(CLI_GAMES), .opens_game = true},
    {"view", "GAME|DIR|FILE [OPTION...]", "Watch games, play one, or browse records", cli_view, 1, 1,
     (BATCHED & ~REPORTS) | CLI_BIT(CLI_SEED) | CLI_BIT(CLI_AGENTS) | CLI_BIT(CLI_GAME) | CLI_BIT(CLI_GAME_NUMBER) |
         CLI_BIT(CLI_POSITION) | CLI_BIT(CLI_MOVES) | CLI_BIT(CLI_ACTIONS) | CLI_BIT(CLI_SCREENSHOT) |
         CLI_BIT(CLI_SIZE) | CLI_BIT(CLI_COLUMNS) | CLI_BIT(CLI_THEME) | CLI_BIT(CLI_SECONDS),
     .opens_game = true},
    {"perft", "GAME DEPTH [OPTION...]", "Count the sequences of DEPTH moves", cli_perft, 2, 2,
     BATCHED | CLI_BIT(CLI_POSITION) | CLI_BIT(CLI_DIVIDE) | CLI_BIT(CLI_TURNS), .opens_game = true},
    {"check", "GAME [OPTION...]", "Test a game's rules for common mistakes", cli_check, 1, 1,
     COMPUTES | CLI_BIT(CLI_SEED) | CLI_BIT(CLI_SECONDS), .opens_game = true},
    {"explain", "GAME [OPTION...]", "Show a game's kernels, their costs and the memory that a batch needs", cli_explain,
     1, 1, BATCHED | CLI_BIT(CLI_SOURCE), .opens_game = true},
    {"costs", "[OPERATION...] [OPTION...]", "Measure the tensor operations, beside their predicted costs", cli_costs, 0,
     INT_MAX,
     REPORTS | CLI_BIT(CLI_THREADS) | CLI_BIT(CLI_DEVICE) | CLI_BIT(CLI_SECONDS) | CLI_BIT(CLI_CELLS) |
         CLI_BIT(CLI_MARKDOWN)},
    {"bench", "[GAME...] [OPTION...]", "Time playouts and observed steps, beside the machine's write speed", cli_bench,
     0, INT_MAX, BATCHED | CLI_BIT(CLI_SEED) | CLI_BIT(CLI_SECONDS)},
    {"help", "[COMMAND]", "Describe the program or one command", help, 0, 1},
};
enum { COMMANDS = sizeof commands / sizeof *commands };

static const cli_command *find_command(const char *name, tn_error *error) {
  const char *names[COMMANDS + 2] = {[COMMANDS] = "--help", "--version"};
  for (int i = 0; i < COMMANDS; i++) {
    if (!strcmp(name, commands[i].name)) return &commands[i];
    names[i] = commands[i].name;
  }
  const char *nearest = sim_nearest_name(name, names, COMMANDS + 2);
  if (nearest) tn_describe(error, TN_INVALID, "there is no command '%s'; did you mean '%s'?", name, nearest);
  else tn_describe(error, TN_INVALID, "there is no command '%s'; `simul help` lists them", name);
  return NULL;
}

static void print_overview(FILE *file) {
  fputs("Simul plays many games at once.\n\nUsage: simul COMMAND [ARGUMENT...]\n\nCommands:\n", file);
  for (int i = 0; i < COMMANDS; i++) fprintf(file, "  %-8s %s\n", commands[i].name, commands[i].summary);
  fputs("\nGAME is a name with options, such as go:size=9,komi=7, or a rules file, such as ./my_game.c:size=5.\n"
        "An agent is random, rollout, mcts, policy, puct or gumbel, with options such as mcts:simulations=800.\n"
        "Counts may be typed 100000, 100_000, 100k or 1e5.\n"
        "`simul COMMAND --help` lists a command's options, and `simul --version` gives the release.\n"
        "\nTry: simul run connect_four --games 10M\n",
        file);
}

static tn_status help(const cli_request *request, tn_error *error) {
  if (!request->operand_count) {
    print_overview(stdout);
    return TN_OK;
  }
  const cli_command *command = find_command(request->operands[0], error);
  if (command) cli_print_usage(command);
  return command ? TN_OK : TN_INVALID;
}

static tn_status perform(const cli_command *command, int count, char **words, cli_request *request, tn_error *error) {
  TN_TRY(cli_request_read(command, count, words, request, error));
  if (request->text[CLI_HELP]) {
    cli_print_usage(command);
    return TN_OK;
  }
  TN_TRY(cli_request_open(command, request, error));
  return command->perform(request, error);
}

static tn_status finish_output(tn_error *error) {
  if (!fflush(stdout) && !ferror(stdout)) return TN_OK;
  return tn_fail(error, TN_UNAVAILABLE, "cannot write to standard output: %s", strerror(errno));
}

static int exit_status(tn_status status, tn_error error) {
  if (!status) status = finish_output(&error);
  /* Ctrl-C reaches a running compiler too, whose failure is then no news. */
  if (status && (status == TN_STOPPED || !cli_interrupted())) fprintf(stderr, "simul: %s\n", error.message);
  cli_exit_if_interrupted();
  if (!status) return EXIT_SUCCESS;
  return status == TN_INVALID || status == TN_ILLEGAL ? EXIT_USAGE : EXIT_FAILURE;
}

int cli_main_as(const char *name, cli_performer *performer, int count, char **words, cli_opener *open_game) {
  tn_error error = {};
  const cli_command *found = find_command(name, &error);
  if (!found) return exit_status(TN_INVALID, error);
  cli_command command = *found;
  cli_request request = {.open_game = open_game};
  if (performer) command.perform = performer;
  json_set_alloc_funcs(cli_allocate, free);
  cli_catch_interrupts();
  tn_status status = perform(&command, count, words, &request, &error);
  cli_request_close(&request);
  return exit_status(status, error);
}

int cli_main(int count, char **words, cli_opener *open_game) {
  if (count < 2) {
    print_overview(stderr);
    return EXIT_USAGE;
  }
  if (!strcmp(words[1], "--version")) return puts("simul " SIM_VERSION), exit_status(TN_OK, (tn_error){});
  bool asks_for_help = !strcmp(words[1], "--help") || !strcmp(words[1], "-h");
  return cli_main_as(asks_for_help ? "help" : words[1], NULL, count - 1, words + 1, open_game);
}
