/* `simul analyze`: sets up positions one by one, and searches a batch of them at a time. */
#include "tools/cli/agents.h"
#include "tools/cli/board.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_MOVES = 8, LONGEST_LINE = 1 << 20 };
enum { MASK, ACTIONS, POLICY, VALUES, PROVEN, LEGAL, ARRAYS };

typedef struct analysis {
  const cli_request *request;
  cli_agents agents;
  cli_board board;
  json_t *lines; /* each is [its number, its text] */
  json_t *results;
  sim_batch *batch;
  sim_chooser *chooser;
  void *on_device[ARRAYS], *on_host[ARRAYS];
  size_t bytes[ARRAYS], count;
  char *positions;
  cli_progress progress;
} analysis;

static tn_status read_lines(analysis *a, FILE *file, const char *path, tn_error *error) {
  char *text = cli_allocate(LONGEST_LINE + 1);
  size_t length = 0;
  json_int_t number = 1;
  int letter = 0;
  for (int before = 0; before != EOF && length < LONGEST_LINE && (letter = fgetc(file)); before = letter) {
    if (letter != '\n' && letter != '\r' && letter != EOF) {
      text[length++] = (char)letter;
      continue;
    }
    text[length] = 0;
    const char *start = text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3);
    start += strspn(start, " \t");
    if (*start && *start != '#')
      json_array_append_new(a->lines, json_pack("[I, o]", number, json_string_nocheck(start)));
    number += letter != '\n' || before != '\r';
    length = 0;
  }
  free(text);
  if (ferror(file)) return tn_fail(error, TN_BAD_FILE, "cannot read '%.800s': %s", path, strerror(errno));
  if (letter == EOF) return TN_OK;
  return tn_fail(error, TN_BAD_FILE, "%.800s:%lld: %s", path, number,
                 letter ? "the line is over a megabyte long" : "it is not UTF-8 text");
}

static tn_status read_file(analysis *a, const char *path, tn_error *error) {
  const char *const *text = a->request->text;
  if (text[CLI_POSITION] || text[CLI_MOVES] || text[CLI_ACTIONS])
    return tn_fail(error, TN_INVALID, "--positions goes without --position, --moves and --actions");
  FILE *file = fopen(path, "re");
  if (!file) return tn_fail(error, TN_BAD_FILE, "cannot read '%.800s': %s", path, strerror(errno));
  a->lines = json_array();
  tn_status status = read_lines(a, file, path, error);
  fclose(file);
  a->count = json_array_size(a->lines);
  return status;
}

static tn_status set_board(analysis *a, size_t index, tn_error *error) {
  tn_error cause;
  json_t *line = json_array_get(a->lines, index);
  if (!line ||
      !cli_board_read(&a->board, json_string_value(json_array_get(line, 1)), a->request->number[CLI_SEED], &cause))
    return TN_OK;
  return tn_fail(error, TN_BAD_FILE, "%.200s:%lld: %.780s", a->request->text[CLI_POSITIONS],
                 json_integer_value(json_array_get(line, 0)), cause.message);
}

static tn_status open_batch(analysis *a, tn_error *error) {
  const cli_request *request = a->request;
  const sim_game_info *info = a->board.info;
  size_t size = request->number[CLI_BATCH] ? request->number[CLI_BATCH]
                                           : (size_t)sim_agent_batch(*a->agents.all, &request->machine);
  if (size > a->count) size = a->count + !a->count;
  a->batch = sim_batch_create(
      request->game, &(sim_batch_options){(int64_t)size, request->number[CLI_SEED], .machine = request->machine},
      error);
  if (!a->batch || !(a->chooser = sim_chooser_create(*a->agents.all, a->batch, SIM_TO_ANALYZE, error)))
    return error->status;
  const int bytes[ARRAYS] = {1, 4, 4 * info->actions, 4 * info->players, 1, info->actions};
  for (int i = 0; i < ARRAYS; i++) {
    a->on_host[i] = cli_allocate(a->bytes[i] = size * (size_t)bytes[i]);
    if (!(a->on_device[i] = tn_allocate(sim_batch_device(a->batch), a->bytes[i], error))) return error->status;
  }
  a->positions = cli_allocate(size * info->position_bytes);
  return TN_OK;
}

typedef struct weighted {
  float weight;
  int action;
} weighted;

static int likeliest_first(const void *a, const void *b) {
  const weighted *x = a, *y = b;
  return x->weight != y->weight ? (x->weight < y->weight) - (x->weight > y->weight) : x->action - y->action;
}

/* Actions that share a name add up. */
static json_t *policy_json(const analysis *a, size_t slot, const void *position) {
  size_t row = slot * (size_t)a->board.info->actions, count = 0;
  weighted moves[SIM_MAX_ACTIONS];
  for (int action = 0; action < a->board.info->actions; action++)
    if (((bool *)a->on_host[LEGAL] + row)[action])
      moves[count++] = (weighted){((float *)a->on_host[POLICY] + row)[action], action};
  qsort(moves, count, sizeof *moves, likeliest_first);
  json_t *policy = json_object();
  for (size_t i = 0; i < count; i++) {
    sim_name name = sim_action_name(a->board.game, position, moves[i].action);
    json_object_set_new(policy, name.text,
                        json_real(moves[i].weight + json_real_value(json_object_get(policy, name.text))));
  }
  return policy;
}

static json_t *result_json(const analysis *a, size_t slot) {
  const sim_game_info *info = a->board.info;
  const char *position = a->positions + slot * info->position_bytes;
  int action = ((int32_t *)a->on_host[ACTIONS])[slot];
  cli_capture text;
  sim_position_print(a->board.game, position, cli_capture_open(&text));
  return json_pack("{s:o, s:s?, s:i, s:o, s:b, s:o}", "position", cli_capture_close(&text), "best",
                   action < 0 ? NULL : sim_action_name(a->board.game, position, action).text, "action", action,
                   "values", cli_json_reals((float *)a->on_host[VALUES] + slot * (size_t)info->players, info->players),
                   "proven", ((bool *)a->on_host[PROVEN])[slot], "policy", policy_json(a, slot, position));
}

static bool report(void *context, double done, uint64_t steps) {
  analysis *a = context;
  size_t before = json_array_size(a->results), left = a->count - before, size = a->bytes[MASK];
  return cli_progress_report(&a->progress,
                             ((double)before + done * (double)(left < size ? left : size)) / (double)a->count, 0);
}

static tn_status search_next(analysis *a, tn_error *error) {
  tn_device *device = sim_batch_device(a->batch);
  size_t first = json_array_size(a->results);
  int32_t used = 0;
  for (; (size_t)used < a->bytes[MASK] && first + (size_t)used < a->count; used++) {
    TN_TRY(set_board(a, first + (size_t)used, error));
    TN_TRY(sim_batch_fork(a->batch, &used, a->board.batch, NULL, 1, error));
  }
  memset(memset(a->on_host[MASK], false, a->bytes[MASK]), true, (size_t)used);
  TN_TRY(tn_upload(device, a->on_device[MASK], a->on_host[MASK], a->bytes[MASK], error));
  sim_decision decision = {a->on_device[ACTIONS], a->on_device[POLICY], NULL,
                           a->on_device[VALUES],  a->on_device[PROVEN], .progress = {report, a}};
  TN_TRY(sim_choose(a->chooser, a->on_device[MASK], &decision, error));
  TN_TRY(sim_batch_observe(a->batch, NULL, &(sim_outputs){.legal = a->on_device[LEGAL]}, error));
  TN_TRY(sim_batch_get_positions(a->batch, NULL, used, a->positions, error));
  for (int i = 0; i < ARRAYS; i++) TN_TRY(tn_download(device, a->on_host[i], a->on_device[i], a->bytes[i], error));
  for (size_t slot = 0; slot < (size_t)used; slot++) json_array_append_new(a->results, result_json(a, slot));
  return report(a, 0, 0) ? TN_OK : tn_fail(error, TN_STOPPED, "stopped");
}

static void print_result(json_t *result) {
  const char *best = json_string_value(json_object_get(result, "best")), *name;
  json_t *entry;
  size_t index;
  cli_print_row("position", "%s", json_string_value(json_object_get(result, "position")));
  cli_print_row("best", "%s", best ? best : "none: the game is over");
  if (!best) return;
  cli_print_label("values");
  json_array_foreach (json_object_get(result, "values"), index, entry)
    printf("%s%+.3f", index ? ", " : "", json_real_value(entry));
  puts(json_is_true(json_object_get(result, "proven")) ? " (proven)" : "");
  cli_print_label("policy");
  index = 0;
  json_object_foreach (json_object_get(result, "policy"), name, entry)
    if (index < SHOWN_MOVES && json_real_value(entry) >= 0.0005)
      printf("%s%s %.1f%%", index++ ? ", " : "", name, 100 * json_real_value(entry));
  putchar('\n');
}

static tn_status analyze(analysis *a, tn_error *error) {
  const cli_request *request = a->request;
  if (!request->text[CLI_AGENT])
    return tn_fail(error, TN_INVALID, "analyze needs an agent, such as --agent mcts:simulations=10000");
  TN_TRY(cli_agents_add(&a->agents, request->game, request->text[CLI_AGENT], error));
  TN_TRY(cli_board_open(&a->board, request, error));
  if (request->text[CLI_POSITIONS]) TN_TRY(read_file(a, request->text[CLI_POSITIONS], error));
  for (size_t i = 0; i < a->count; i++) TN_TRY(set_board(a, i, error)); /* a bad line is found before any search */
  TN_TRY(open_batch(a, error));
  while (json_array_size(a->results) < a->count) TN_TRY(search_next(a, error));
  cli_progress_end(&a->progress);
  if (request->text[CLI_JSON])
    return cli_print_json(json_pack("{s:s, s:O}", "game", a->board.info->spec, "results", a->results), error);
  for (size_t i = 0; i < a->count; i++) {
    if (i) putchar('\n');
    print_result(json_array_get(a->results, i));
  }
  return TN_OK;
}

tn_status cli_analyze(const cli_request *request, tn_error *error) {
  analysis a = {request, .results = json_array(), .count = 1, .progress = cli_progress_start()};
  tn_status status = analyze(&a, error);
  cli_progress_end(&a.progress);
  for (int i = 0; a.batch && i < ARRAYS; i++) tn_release(sim_batch_device(a.batch), a.on_device[i]), free(a.on_host[i]);
  free(a.positions);
  sim_chooser_free(a.chooser);
  sim_batch_free(a.batch);
  cli_board_close(&a.board);
  cli_agents_free(&a.agents);
  json_decref(a.lines);
  json_decref(a.results);
  return status;
}
