/* The stream shuffles the volumes, reads as many as fit in memory together, and shuffles the games among those. */
#include "engine/loader/library.h"

#include "engine/batch/shift.h"
#include "engine/records/mix_routines.h"
#include "tensor/support/pages.h"

#include <stdlib.h>
#include <string.h>

enum { PREFETCHED = 16 };

static tn_status no_memory(tn_error *error) {
  return tn_fail(error, TN_NO_MEMORY, "out of memory for the loader's games");
}
static int64_t games_in(const sim_volume *volume) { return (int64_t)volume->shard.summary.games - volume->dropped; }

void sim_shuffle(int32_t *order, int64_t count, uint64_t key) {
  for (int64_t i = 0; i < count; i++) {
    int64_t other = key ? below(mix(key, (u64)i), (u32)i + 1) : i;
    order[i] = other < i ? order[other] : 0;
    order[other] = (int32_t)i;
  }
}

static void unload(sim_volume *volume) {
  sim_records_free(volume->records);
  volume->records = NULL;
}

void sim_library_free(sim_library *library) {
  for (int64_t i = 0; i < library->count; i++) unload(&library->volumes[i]), free(library->volumes[i].folder);
  free(library->volumes);
  free(library->volume_order);
  free(library->picks);
}

static tn_status load(const sim_library *library, sim_volume *volume, tn_error *error) {
  if (!volume->records) volume->records = sim_shard_read(volume->folder, &volume->shard, library->game, error);
  return volume->records ? TN_OK : error->status;
}

/* ---- Adding ---- */

/* A shard that leaves the window stays in the list, so that it is not added again. */
static tn_status keep_window(sim_library *library, tn_error *error) {
  int64_t games = 0, kept = 0;
  for (int64_t i = 0; i < library->count; i++) games += games_in(&library->volumes[i]);
  for (sim_volume *v = library->volumes; library->window && games > library->window; v++) {
    int64_t more = SIM_LEAST(games_in(v), games - library->window);
    if (more < games_in(v)) TN_TRY(load(library, v, error));
    v->dropped += more;
    games -= more;
    v->positions = games_in(v) ? sim_records_steps(v->records) - v->records->offsets[v->dropped] : 0;
    if (!games_in(v)) unload(v);
  }
  library->games = games;
  library->positions = library->longest = 0;
  for (const sim_volume *v = library->volumes, *end = v + library->count; v < end; v++) {
    library->positions += v->positions;
    if (v->positions) library->longest = SIM_MOST(library->longest, v->shard.longest);
    if (v->folder || v->records) library->volumes[kept++] = *v;
  }
  library->count = kept;
  return TN_OK;
}

static tn_status make_room(sim_library *library, int64_t more, tn_error *error) {
  sim_volume *volumes = realloc(library->volumes, (size_t)(library->count + more + 1) * sizeof *volumes);
  if (volumes) library->volumes = volumes;
  return volumes ? TN_OK : no_memory(error);
}

static bool has_shard(const sim_library *library, int64_t among, const char *folder, const sim_shard *shard) {
  for (const sim_volume *v = library->volumes; v < library->volumes + among; v++)
    if (v->folder && v->shard.first == shard->first && !strcmp(v->shard.checksum.text, shard->checksum.text) &&
        !strcmp(v->folder, folder))
      return true;
  return false;
}

tn_status sim_library_add_folder(sim_library *library, const char *path, tn_error *error) {
  char folder[PATH_MAX];
  sim_dataset *dataset = sim_dataset_open(path, library->game, error);
  if (!dataset) return error->status;
  tn_status status = realpath(path, folder) ? make_room(library, dataset->manifest.count, error)
                                            : sim_file_failure("read", path, error);
  for (int64_t i = 0, before = library->count; !status && i < dataset->manifest.count; i++) {
    const sim_shard *shard = &dataset->manifest.shards[i];
    if (has_shard(library, before, folder, shard)) continue;
    sim_volume volume = {strdup(folder), *shard, .positions = (int64_t)shard->summary.steps};
    if (volume.folder) library->volumes[library->count++] = volume;
    else status = no_memory(error);
  }
  sim_dataset_close(dataset);
  return status ? status : keep_window(library, error);
}

tn_status sim_library_add_records(sim_library *library, const sim_records *records, tn_error *error) {
  TN_TRY(make_room(library, 1, error));
  sim_records *copy = sim_records_create(library->game, error);
  tn_status status = copy ? sim_records_append(copy, records, 0, sim_records_games(records), error) : TN_NO_MEMORY;
  if (status) {
    sim_records_free(copy);
    return status;
  }
  library->volumes[library->count++] =
      (sim_volume){NULL, sim_shard_describe(copy, 0, 1), copy, 0, sim_records_steps(copy)};
  return keep_window(library, error);
}

/* ---- Streaming ---- */

static sim_volume *volume_at(const sim_library *library, int64_t place) {
  return &library->volumes[library->volume_order[place]];
}

/* In memory a shard takes up to twice its file, and each game has a number and a pick. */
static int64_t group_end(const sim_library *library) {
  int64_t end = library->next_volume;
  for (uint64_t bytes = 0; end < library->count; end++) {
    const sim_volume *volume = volume_at(library, end);
    if (volume->folder && games_in(volume))
      bytes += 2 * (uint64_t)volume->shard.bytes + 20 * volume->shard.summary.games;
    if (end > library->next_volume && (bytes > library->memory || !library->key)) break;
  }
  return end;
}

static tn_status load_part(sim_shift *shift, int worker, int64_t part, tn_error *error) {
  const sim_library *library = shift->context;
  sim_volume *volume = volume_at(library, library->next_volume + part);
  return games_in(volume) ? load(library, volume, error) : TN_OK;
}

tn_status sim_library_read_group(sim_library *library, tn_error *error) {
  int64_t first = library->next_volume, end = group_end(library), games = 0;
  for (int64_t place = 0; place < library->count; place++)
    if (volume_at(library, place)->folder && (place < first || place >= end)) unload(volume_at(library, place));
  TN_TRY(sim_shift_run(&(sim_shift){load_part, library, library->threads, end - first, .eager = true}, error));
  for (int64_t place = first; place < end; place++) games += games_in(volume_at(library, place));
  free(library->picks);
  library->picks = games < INT32_MAX ? calloc((size_t)games + 1, sizeof *library->picks) : NULL;
  library->pick_count = library->next_pick = 0;
  if (!library->picks) return no_memory(error);
  tn_in_huge_pages(library->picks, (size_t)games * sizeof *library->picks);
  for (int64_t place = first; place < end; place++) {
    const sim_volume *volume = volume_at(library, place);
    for (int64_t game = volume->dropped; game < (int64_t)volume->shard.summary.games; game++) {
      int64_t i = library->pick_count++,
              other = library->key ? below(mix(library->key + 1 + (u64)first, (u64)i), (u32)i + 1) : i;
      library->picks[i] = library->picks[other];
      library->picks[other] =
          (sim_pick){library->volume_order[place], (int32_t)game, sim_game_length(volume->records, game)};
    }
  }
  library->next_volume = end;
  return TN_OK;
}

void sim_library_begin_chunk(const sim_library *library, sim_chunk *chunk) {
  sim_records_clear(chunk->records);
  chunk->skipped = library->taken;
  chunk->ordinal = library->ordinal;
  chunk->first_pick = chunk->end_pick = 0;
}

int64_t sim_library_deal(sim_library *library, int64_t positions, sim_chunk *chunk) {
  int64_t pick = chunk->first_pick = chunk->end_pick = library->next_pick;
  if (!positions) return 0;
  for (positions += library->taken; positions > 0 && pick < library->pick_count;)
    positions -= library->picks[pick++].length;
  chunk->end_pick = pick;
  library->taken = positions < 0 ? library->picks[--pick].length + positions : 0;
  library->ordinal += (uint64_t)(pick - library->next_pick);
  library->next_pick = pick;
  return SIM_MOST(positions, 0);
}

static void prefetch(const sim_library *library, int64_t pick) {
  if (pick + PREFETCHED >= library->pick_count) return;
  sim_pick far = library->picks[pick + PREFETCHED], near = library->picks[pick + PREFETCHED / 2];
  const sim_records *r = library->volumes[far.volume].records;
  for (sim_column c = 0; c < SIM_COLUMNS_OF_RECORDS; c++)
    if (sim_column_rows[c].unit == SIM_PER_GAME && r->columns[c])
      __builtin_prefetch((const char *)r->columns[c] + (size_t)far.game * r->row_bytes[c]);
  r = library->volumes[near.volume].records;
  __builtin_prefetch(r->actions + r->offsets[near.game]);
  __builtin_prefetch(r->actions + r->offsets[near.game + 1]);
}

tn_status sim_library_fetch(const sim_library *library, sim_chunk *chunk, tn_error *error) {
  int64_t games = sim_records_games(chunk->records), needed = games + chunk->end_pick - chunk->first_pick;
  if (needed > chunk->room) {
    int32_t *volumes = realloc(chunk->volumes, 2 * (size_t)needed * sizeof *volumes);
    if (!volumes) return no_memory(error);
    chunk->volumes = volumes;
    chunk->room = 2 * needed;
  }
  for (; chunk->first_pick < chunk->end_pick; chunk->first_pick++) {
    sim_pick pick = library->picks[chunk->first_pick];
    prefetch(library, chunk->first_pick);
    chunk->volumes[games++] = pick.volume;
    TN_TRY(sim_records_append(chunk->records, library->volumes[pick.volume].records, pick.game, 1, error));
  }
  return TN_OK;
}

tn_status sim_library_seek(sim_library *library, uint64_t key, int64_t position, tn_error *error) {
  free(library->volume_order);
  library->volume_order = calloc((size_t)library->count + 1, sizeof *library->volume_order);
  if (!library->volume_order) return no_memory(error);
  sim_shuffle(library->volume_order, library->count, library->key = key);
  library->next_volume = library->pick_count = library->next_pick = library->taken = 0;
  library->ordinal = 0;
  while (library->next_volume < library->count) {
    int64_t end = group_end(library), positions = 0, games = 0;
    for (int64_t place = library->next_volume; place < end; place++) {
      positions += volume_at(library, place)->positions;
      games += games_in(volume_at(library, place));
    }
    if (positions > position) break;
    position -= positions;
    library->ordinal += (uint64_t)games;
    library->next_volume = end;
  }
  while ((position = sim_library_deal(library, position, &(sim_chunk){})))
    TN_TRY(sim_library_read_group(library, error));
  return TN_OK;
}

tn_status sim_library_blame(const sim_library *library, int32_t volume, tn_status status, tn_error *error) {
  const sim_volume *v = &library->volumes[volume];
  if (!v->folder) return status;
  return sim_blame_file(status, sim_shard_path(v->folder, &v->shard).text, error);
}
