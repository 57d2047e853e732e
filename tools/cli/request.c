/* The flags of every command: one row each, from which come the parsing, the checks and the help. */
#include "tools/cli/request.h"

#include "tools/cli/numbers.h"
#include "tools/cli/output.h"

#include <getopt.h>
#include <limits.h>
#include <simul/formats.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct flag_row {
  const char *name, *value, *help; /* a switch has no value */
  tn_status (*read)(const char *what, const char *text, cli_range range, uint64_t *number, tn_error *error);
  cli_range range;
} flag_row;

static const flag_row flags[CLI_FLAGS] = {
    [CLI_GAMES] = {"--games", "N", "the games to play", cli_read_count, {0, INT64_MAX}},
    [CLI_AGENT] = {"--agent", "A", "such as mcts:simulations=800 or gumbel:net=FILE"},
    [CLI_POSITIONS] = {"--positions", "FILE", "a position, or a list of moves, on each line"},
    [CLI_AGENTS] = {"--agents", "A,B", "one agent for all seats, or one for each (default: random)"},
    [CLI_GAME] = {"--game", "GAME", "the game of the records, where that is a user's"},
    [CLI_FORMAT] = {"--format", "NAME", "pgn, sgf, moves or arrays"},
    [CLI_OUT] = {"--out", "PATH", "where to write"},
    [CLI_SHARD_GAMES] =
        {"--shard-games", "N", "the games in each file of a new data set", cli_read_count, {1, 1 << 24}},
    [CLI_VERIFY] = {"--verify", NULL, "read and replay every game"},
    [CLI_SHARD] = {"--shard", "K/M", "play only part K of M, counting from 0"},
    [CLI_POSITION] = {"--position", "TEXT", "start from this position, such as \"x../.o./... x\""},
    [CLI_MOVES] = {"--moves", "LIST", "moves by name, separated by spaces or commas"},
    [CLI_ACTIONS] = {"--actions", "LIST", "moves by action number"},
    [CLI_DIVIDE] = {"--divide", NULL, "also give the count under each first move"},
    [CLI_TURNS] = {"--turns", NULL, "count whole turns instead of actions"},
    [CLI_SOURCE] = {"--source", NULL, "also give the kernels' source"},
    [CLI_MARKDOWN] = {"--markdown", NULL, "print the table of complexities, and measure nothing"},
    [CLI_CELLS] = {"--cells",
                   "N",
                   "the floats in each example (default: 16,777,216)",
                   cli_read_count,
                   {10 * TN_FEWEST_MEASURED, 1 << 28}},
    [CLI_SCREENSHOT] = {"--screenshot", "FILE", "write a PNG, and open no window"},
    [CLI_SIZE] = {"--size", "WxH", "of the window or screenshot (default: 1280x800)"},
    [CLI_COLUMNS] =
        {"--columns", "N", "the boards across the wall (default: 8)", cli_read_count, {1, CLI_MOST_COLUMNS}},
    [CLI_THEME] = {"--theme", "NAME", "dark (default) or light"},
    [CLI_SECONDS] =
        {"--seconds", "S",
         "the length of a check (default: 2), of each measurement (0.5; for costs, 0.1), or of a timed view"},
    [CLI_SEED] = {"--seed", "S", "the seed, of up to 64 bits (default: 0)", cli_read_count, {0, UINT64_MAX}},
    [CLI_GAME_NUMBER] =
        {"--game-number", "K", "draw the chance of game K of a run (default: 0)", cli_read_count, {0, UINT64_MAX}},
    [CLI_BATCH] = {"--batch", "B", "the games held at once", cli_read_count, {1, INT64_MAX}},
    [CLI_THREADS] = {"--threads", "T", "the threads (default: every core)", cli_read_count, {1, TN_MAX_THREADS}},
    [CLI_DEVICE] = {"--device", "NAME", "cpu (default), cpu:avx2 and the like, cuda or cuda:N"},
    [CLI_MEMORY] = {"--memory", "SIZE", "the most memory to take, such as 64M or 2GiB", cli_read_size, {1, UINT64_MAX}},
    [CLI_JSON] = {"--json", NULL, "print one JSON object"},
    [CLI_HELP] = {"--help", NULL, "print this"},
};

/* What getopt_long() returns. Flags are numbered beyond every short option. */
enum { OPERAND = 1, FIRST_FLAG = 256 };

static bool takes(const cli_command *command, int flag) { return flag == CLI_HELP || command->flags & CLI_BIT(flag); }

void cli_print_usage(const cli_command *command) {
  printf("Usage: simul %s %s\n\n%s.\n\nOptions:\n", command->name, command->usage, command->summary);
  for (int flag = 0; flag < CLI_FLAGS; flag++) {
    const flag_row *row = &flags[flag];
    if (takes(command, flag))
      printf("  %-17s %s\n", cli_format("%s %s", row->name, row->value ? row->value : "").text, row->help);
  }
}

static tn_status refuse_flag(const cli_command *command, const char *word, tn_error *error) {
  const char *names[CLI_FLAGS];
  int count = 0;
  cli_text typed = cli_format("%.*s", (int)strcspn(word, "="), word);
  for (int flag = 0; flag < CLI_FLAGS; flag++) {
    if (takes(command, flag)) names[count++] = flags[flag].name;
    else if (!strcmp(typed.text, flags[flag].name))
      return tn_fail(error, TN_INVALID, "%s does not take %s; `simul %s --help` lists its options", command->name,
                     typed.text, command->name);
  }
  const char *nearest = sim_nearest_name(typed.text, names, count);
  if (nearest)
    return tn_fail(error, TN_INVALID, "%s has no option '%s'; did you mean '%s'?", command->name, typed.text, nearest);
  return tn_fail(error, TN_INVALID, "%s has no option '%s'; `simul %s --help` lists them", command->name, typed.text,
                 command->name);
}

static tn_status refuse_word(const cli_command *command, const char *word, tn_error *error) {
  if (optopt < FIRST_FLAG) return refuse_flag(command, word, error);
  const flag_row *row = &flags[optopt - FIRST_FLAG];
  if (!row->value) return tn_fail(error, TN_INVALID, "%s takes no value, but was given as '%s'", row->name, word);
  return tn_fail(error, TN_INVALID, "%s needs a value: %s %s", row->name, row->name, row->value);
}

static tn_status read_flag(int flag, const char *value, cli_request *request, tn_error *error) {
  const flag_row *row = &flags[flag];
  request->text[flag] = value ? value : "";
  return row->read ? row->read(row->name, request->text[flag], row->range, &request->number[flag], error) : TN_OK;
}

static tn_status check_operands(const cli_command *command, const cli_request *request, tn_error *error) {
  if (request->operand_count < command->least_operands)
    return tn_fail(error, TN_INVALID, "too few arguments; the form is: simul %s %s", command->name, command->usage);
  if (request->operand_count > command->most_operands)
    return tn_fail(error, TN_INVALID, "'%s' is one argument too many; the form is: simul %s %s",
                   request->operands[command->most_operands], command->name, command->usage);
  return TN_OK;
}

tn_status cli_request_read(const cli_command *command, int count, char **words, cli_request *request, tn_error *error) {
  struct option options[CLI_FLAGS + 1] = {}, *option = options;
  for (int flag = 0; flag < CLI_FLAGS; flag++)
    if (takes(command, flag))
      *option++ = (struct option){flags[flag].name + strlen("--"), flags[flag].value ? required_argument : no_argument,
                                  NULL, FIRST_FLAG + flag};
  request->words = words;
  request->operands = cli_allocate((size_t)count * sizeof *request->operands);
  while (!request->text[CLI_HELP]) {
    const char *word = words[optind];
    /* The '-' keeps operands in place among the flags, and the ':' leaves the messages to us. */
    int found = getopt_long(count, words, "-:h", options, NULL);
    if (found == -1) break;
    if (found == 'h') found = FIRST_FLAG + CLI_HELP;
    if (found == OPERAND) request->operands[request->operand_count++] = optarg;
    else if (found >= FIRST_FLAG) TN_TRY(read_flag(found - FIRST_FLAG, optarg, request, error));
    else return refuse_word(command, word, error);
  }
  if (request->text[CLI_HELP]) return TN_OK;
  while (optind < count) request->operands[request->operand_count++] = words[optind++];
  request->machine =
      (sim_machine){request->text[CLI_DEVICE], (int)request->number[CLI_THREADS], request->number[CLI_MEMORY]};
  return check_operands(command, request, error);
}

/* A data set, or any file but one of rules. */
static bool names_records(const char *path) {
  struct stat facts;
  const char *ending = strrchr(path, '.');
  char manifest[PATH_MAX];
  snprintf(manifest, sizeof manifest, "%s/manifest.json", path);
  if (stat(path, &facts)) return ending && (!strcasecmp(ending, ".pgn") || !strcasecmp(ending, ".sgf"));
  return S_ISDIR(facts.st_mode) ? !stat(manifest, &facts)
                                : !ending || (strcmp(ending, ".c") != 0 && strcmp(ending, ".py") != 0);
}

tn_status cli_request_open(const cli_command *command, cli_request *request, tn_error *error) {
  const char *first = *request->operands, *named = request->text[CLI_GAME];
  request->of_records = takes(command, CLI_GAME) && (!command->opens_game || named || names_records(first));
  if (command->opens_game || request->of_records) {
    request->game = request->of_records && !named ? sim_game_of_records(first, error)
                                                  : request->open_game(named ? named : first, error);
    if (!request->game) return error->status;
  }
  if (!takes(command, CLI_DEVICE)) return TN_OK;
  tn_device_options options = {request->machine.device, request->machine.threads,
                               .only_to_explain = command->perform == cli_explain};
  request->device = tn_device_open(&options, error);
  return request->device ? TN_OK : error->status;
}

void cli_request_close(cli_request *request) {
  if (request->device) tn_device_close(request->device);
  sim_game_free(request->game);
  free((void *)request->operands);
}

tn_status cli_request_position(const cli_request *request, void **position, tn_error *error) {
  const char *text = request->text[CLI_POSITION];
  *position = text ? cli_allocate(sim_game_about(request->game)->position_bytes) : NULL;
  return text ? sim_position_parse(request->game, text, *position, error) : TN_OK;
}

tn_status cli_request_seconds(const cli_request *request, double *seconds, tn_error *error) {
  enum { MOST_SECONDS = 3600 };
  const char *text = request->text[CLI_SECONDS];
  char *end = NULL;
  if (!text) return TN_OK;
  *seconds = strtod(text, &end);
  if (!*end && *seconds > 0 && *seconds <= MOST_SECONDS) return TN_OK;
  return tn_fail(error, TN_INVALID, "--seconds cannot be '%s'; it is a number above 0 and up to %d, such as 0.5", text,
                 MOST_SECONDS);
}

uint64_t cli_request_memory(const cli_request *request) {
  uint64_t capacity = tn_device_capacity(request->device), limit = request->machine.memory;
  return limit && limit < capacity ? limit : capacity;
}
