/* Turns records into lines. */
#include "tools/viewer/shelf.h"

#include "engine/folder/folder.h"
#include "tools/cli/output.h"

#include <simul/formats.h>
#include <sys/stat.h>

static void note_skip(void *context, const char *file, int64_t line, const char *why) {
  view_shelf *shelf = context;
  if (!shelf->skipped++) tn_describe(&shelf->first_skip, TN_BAD_FILE, "%.500s:%lld: %s", file, (long long)line, why);
}

tn_status view_shelf_open(view_shelf *shelf, const char *path, const sim_game *game, tn_error *error) {
  struct stat facts;
  *shelf = (view_shelf){.records = sim_records_create(game, error)};
  if (!shelf->records) return error->status;
  if (!stat(path, &facts) && S_ISDIR(facts.st_mode)) {
    if (!(shelf->dataset = sim_dataset_open(path, game, error))) return error->status;
    shelf->games = (int64_t)sim_dataset_about(shelf->dataset)->summary.games;
  } else {
    TN_TRY(sim_records_import(shelf->records, &(sim_import_options){&path, 1, note_skip, shelf}, error));
    shelf->games = sim_records_games(shelf->records);
  }
  if (shelf->games) return TN_OK;
  return shelf->skipped ? (*error = shelf->first_skip).status
                        : tn_fail(error, TN_BAD_FILE, "'%.800s' holds no games", path);
}

void view_shelf_close(view_shelf *shelf) {
  sim_records_free(shelf->records);
  sim_dataset_close(shelf->dataset);
  *shelf = (view_shelf){};
}

static tn_status reach(view_shelf *shelf, int64_t index, tn_error *error) {
  if (index >= shelf->first && index < shelf->first + sim_records_games(shelf->records)) return TN_OK;
  const sim_shard *shards = shelf->dataset->manifest.shards;
  int64_t shard = 0, first = 0;
  while (first + (int64_t)shards[shard].summary.games <= index) first += (int64_t)shards[shard++].summary.games;
  sim_records *records = sim_dataset_read(shelf->dataset, shard, error);
  if (!records) return error->status;
  sim_records_free(shelf->records);
  shelf->records = records;
  shelf->first = first;
  return TN_OK;
}

tn_status view_shelf_line(view_shelf *shelf, int64_t index, view_line *line, tn_error *error) {
  TN_TRY(reach(shelf, index, error));
  const sim_records *r = shelf->records;
  const sim_game_info *info = sim_game_about(r->game);
  int64_t game = index - shelf->first;
  int starting = info->start_site_count, playing = sim_play_sites(info);
  *line = view_line_new(0, r->numbers[game]);
  line->origin.judging = r->judging ? r->judging[game] : SIM_ADJUDICATED;
  for (int site = 0; site < starting; site++) line->origin.chance[site] = r->start_chance[game * starting + site];
  if (r->start_index && r->start_index[game])
    line->start = memcpy(cli_allocate(info->position_bytes),
                         r->starts + (size_t)(r->start_index[game] - 1) * info->position_bytes, info->position_bytes);
  for (int64_t ply = 0, step = r->offsets[game]; step < r->offsets[game + 1]; ply++, step++) {
    view_line_branch(line, (int)ply, r->actions[step]);
    for (int site = 0; site < playing; site++)
      line->moves[ply].chance[starting + site] = r->chance[step * playing + site];
  }
  return TN_OK;
}

int view_shelf_result(const view_shelf *shelf, int64_t index, const float **rewards) {
  *rewards = shelf->records->rewards + (index - shelf->first) * sim_game_about(shelf->records->game)->players;
  return shelf->records->reasons[index - shelf->first];
}

bool view_shelf_thought(const view_shelf *shelf, int64_t index, int ply, view_thought *thought) {
  const sim_records *r = shelf->records;
  int64_t game = index - shelf->first, step = r->offsets[game] + ply, players = sim_game_about(r->game)->players;
  if (!r->policy_offsets || ply >= sim_game_length(r, game) || r->policy_offsets[step] == r->policy_offsets[step + 1])
    return false;
  *thought = (view_thought){r->actions[step]};
  memcpy(thought->values, r->values + step * players, (size_t)players * sizeof(float));
  for (int i = r->policy_offsets[step]; i < r->policy_offsets[step + 1]; i++)
    thought->policy[r->policy_actions[i]] = r->policy_weights[i];
  return true;
}
