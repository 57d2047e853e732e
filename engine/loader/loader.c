/* The loader takes its part of an epoch a chunk at a time: it replays the chunk's games onto a shelf of positions, and
 * serves the rows of that shelf. Where a chunk does not fit in memory, it is replayed again for each part of it. */
#include "engine/loader/library.h"
#include "engine/loader/sample_routines.h"
#include "engine/records/replay.h"
#include "tensor/graph/graph.h"
#include "tensor/runtime/routine.h"

#include <stdlib.h>
#include <string.h>

enum {
  SHUFFLED_BYTES = 1 << 29,
  CHUNK_GAMES = 8192,
  TALLEST_IN_MEANS = 6,
  MOST_BATCH = 1 << 24,
  MOST_POSITIONS = 1 << 29
};
static_assert((int)KEPT_REGIONS == (int)SIM_MAX_REGIONS, "a shelf can hold any region");

extern const char tn_text_tiles_routines[], tn_text_mix_routines[], tn_text_replay_routines[],
    tn_text_sample_routines[];
#define TEXTS tn_text_tiles_routines, tn_text_mix_routines, tn_text_replay_routines, tn_text_sample_routines
TN_ROUTINE(keep_position, keep_job, 128, TEXTS);
TN_ROUTINE(draw_sample, draw_job, 64, TEXTS);
TN_ROUTINE(clear_float, clear_job, 1 << 14, TEXTS);

struct sim_loader {
  sim_loader_options options;
  sim_library library;
  sim_replay replay;
  sim_store samples;
  sim_pool pool, shelf_pool, chunk_pool;
  uint64_t shelf_bytes;
  sim_chunk chunk;
  keep_job keep;
  draw_job draw;

  /* What is left of the epoch */
  uint64_t key;
  int64_t minibatches, rows, remainder, chunks;
  int32_t *row_order; /* of the rows on the shelf */
  int64_t next_row;
};

static bool is_observed(const sim_game *game, int region) {
  const tn_graph *graph = game->functions[SIM_OBSERVE];
  for (int id = 1; id < graph->count; id++)
    for (int i = 0; i < graph->nodes[id].operand_count; i++) {
      const tn_node *operand = &graph->nodes[graph->nodes[id].operands[i]];
      if (operand->op == TN_OP_INPUT && *operand->data < SIM_VARIABLES &&
          game->facts.places[*operand->data].region == region)
        return true;
    }
  return region == SIM_PACKED_REGION;
}

static tn_status open_loader(sim_loader *loader, const sim_game *game, tn_error *error) {
  const sim_loader_options *options = &loader->options;
  const sim_game_info *info = &game->facts.info;
  if (options->batch < 1 || options->batch > MOST_BATCH || options->window < 0)
    return tn_fail(error, TN_INVALID, "a loader's batch is from 1 to %d, and its window is not negative", MOST_BATCH);
  TN_TRY(sim_replay_open(&loader->replay, game, &options->machine, error));
  sim_runner *runner = &loader->replay.runner;
  TN_TRY(sim_runner_admit(runner, options->batch, 0, error));
  TN_TRY(sim_store_open(runner, &loader->samples, options->batch, error));
  loader->library =
      (sim_library){game, options->window, options->machine.memory ? options->machine.memory / 4 : SHUFFLED_BYTES};
  loader->pool.device = loader->shelf_pool.device = runner->device;
  shelf *kept = &loader->keep.kept;
  *kept = (shelf){.paid_words = game->facts.rewards_in_play ? (u32)(info->players + 1) / 2 : 0,
                  (u32)tn_tile_items(runner->device)};
  kept->entry_words = 1 + kept->paid_words;
  for (int region = SIM_PACKED_REGION; region < game->facts.region_count; region++)
    if (is_observed(game, region))
      kept->entry_words += kept->region_words[region] = (u32)game->facts.region_words[region];

  short *images = SIM_ON_HOST(&loader->pool, short, info->symmetry_count * info->actions);
  for (int i = 0; images && i < info->symmetry_count * info->actions; i++)
    images[i] = (short)game->actions[i % info->actions].images[i / info->actions];
  loader->draw = (draw_job){
      .symmetries = options->unturned ? 1 : (u32)info->symmetry_count,
      (u32)info->actions,
      (u32)info->truncation_reason,
      SIM_UNFINISHED,
      sim_pool_upload(&loader->pool, images, sizeof *images * (size_t)(info->symmetry_count * info->actions)),
      .symmetry = SIM_ON_DEVICE(&loader->pool, int, options->batch)};
  loader->keep.place = SIM_ON_DEVICE(&loader->pool, u32, sim_replay_width(&loader->replay));
  loader->keep.stride = SIM_ON_DEVICE(&loader->pool, u32, sim_replay_width(&loader->replay));
  memcpy(loader->draw.regions, loader->samples.regions, sizeof loader->draw.regions);
  TN_TRY(sim_pool_status(&loader->pool, error));
  return (loader->chunk.records = sim_records_create(game, error)) ? TN_OK : TN_NO_MEMORY;
}

sim_loader *sim_loader_create(const sim_game *game, const sim_loader_options *options, tn_error *error) {
  sim_loader *loader = calloc(1, sizeof *loader);
  if (!loader) {
    tn_describe(error, TN_NO_MEMORY, "out of memory while creating a loader");
    return NULL;
  }
  loader->options = *options;
  if (!open_loader(loader, game, error)) return loader;
  sim_loader_free(loader);
  return NULL;
}

void sim_loader_free(sim_loader *loader) {
  if (!loader) return;
  sim_library_free(&loader->library);
  sim_records_free(loader->chunk.records);
  free(loader->chunk.volumes);
  sim_pool_free(&loader->pool);
  sim_pool_free(&loader->shelf_pool);
  sim_pool_free(&loader->chunk_pool);
  sim_store_close(&loader->replay.runner, &loader->samples);
  sim_replay_close(&loader->replay);
  free(loader);
}

tn_device *sim_loader_device(const sim_loader *loader) { return loader->replay.runner.device; }
const sim_game *sim_loader_game(const sim_loader *loader) { return loader->library.game; }
int64_t sim_loader_batch(const sim_loader *loader) { return loader->options.batch; }
int64_t sim_loader_games(const sim_loader *loader) { return loader->library.games; }
int64_t sim_loader_positions(const sim_loader *loader) { return loader->library.positions; }

tn_status sim_loader_add_folder(sim_loader *loader, const char *path, tn_error *error) {
  loader->minibatches = 0;
  return sim_library_add_folder(&loader->library, path, error ? error : &(tn_error){});
}

tn_status sim_loader_add_records(sim_loader *loader, const sim_records *records, tn_error *error) {
  loader->minibatches = 0;
  return sim_library_add_records(&loader->library, records, error ? error : &(tn_error){});
}

/* ---- Planning an epoch ---- */

int64_t sim_loader_minibatches(const sim_loader *loader, int parts) {
  int64_t round = loader->options.batch * SIM_MOST(parts, 1);
  return (loader->library.positions + (loader->options.drop_last ? 0 : round - 1)) / round;
}

/* Columns are as tall as the longest game, unless that is a rarity, and a chunk has enough games to replay well. */
static int64_t wanted_rows(const sim_loader *loader) {
  const sim_library *library = &loader->library;
  int64_t mean = library->positions / SIM_MOST(library->games, 1) + 1, batch = loader->options.batch;
  int64_t height = loader->options.in_order ? 1 : SIM_LEAST(library->longest, TALLEST_IN_MEANS * mean);
  return SIM_LEAST(SIM_MOST(height, CHUNK_GAMES / 2 * mean / batch + 1), MOST_POSITIONS / batch);
}

tn_status sim_loader_start(sim_loader *loader, uint64_t epoch, int part, int parts, tn_error *error) {
  if (part < 0 || part >= parts) return tn_fail(error, TN_INVALID, "an epoch in %d parts has no part %d", parts, part);
  __int128 all = loader->library.positions;
  int64_t first = (int64_t)(all * part / parts), count = (int64_t)(all * (part + 1) / parts) - first,
          batch = loader->options.batch;
  loader->key = mix(mix(loader->options.seed, 0), epoch) | 1;
  loader->minibatches = 0;
  TN_TRY(sim_library_seek(&loader->library, loader->options.in_order ? 0 : loader->key, first,
                          error ? error : &(tn_error){}));
  loader->key = mix(loader->key, (u64)part);
  loader->minibatches = SIM_LEAST(sim_loader_minibatches(loader, parts), count);
  loader->rows = count / batch;
  loader->remainder = count % batch;
  loader->chunks = SIM_MOST(loader->rows / wanted_rows(loader), 1);
  loader->keep.kept.rows = loader->keep.kept.taller = loader->keep.kept.first_row = loader->keep.kept.held_rows = 0;
  loader->next_row = loader->draw.first_column = 0;
  return TN_OK;
}

/* ---- Serving it ---- */

static tn_status keep_positions(void *context, sim_replay *replay, int64_t slots, int64_t held, tn_error *error) {
  keep_job *job = context;
  job->replay = replay->job;
  memcpy(job->regions, replay->store.regions, sizeof job->regions);
  return tn_routine_run(replay->runner.device, &keep_position_routine, job, slots, error);
}

static tn_status take_chunk(sim_loader *loader, tn_error *error) {
  keep_job *job = &loader->keep;
  job->kept.rows = (u32)(loader->rows / loader->chunks);
  job->kept.taller = --loader->chunks ? 0 : (u32)loader->remainder;
  job->kept.first_row = 0;
  job->kept.columns = (u32)loader->options.batch;
  job->positions = job->kept.rows * job->kept.columns + job->kept.taller;
  loader->rows -= job->kept.rows;
  TN_TRY(sim_library_take(&loader->library, job->positions, &loader->chunk, error));
  job->skipped = (u32)loader->chunk.skipped;
  job->key = loader->library.key ? loader->library.key + loader->chunk.ordinal : 0;
  return sim_replay_load(&loader->replay, loader->chunk.records, error);
}

static tn_status fill_shelf(sim_loader *loader, tn_error *error) {
  shelf *kept = &loader->keep.kept;
  kept->first_row += kept->held_rows;
  if (kept->first_row == kept->rows + (kept->taller > 0)) TN_TRY(take_chunk(loader, error));
  uint64_t row_bytes = (uint64_t)loader->options.batch * kept->entry_words * 8, memory = loader->replay.runner.memory;
  uint64_t rows = kept->rows + (kept->taller > 0) - kept->first_row;
  uint64_t fitting = SIM_MOST(memory / (loader->options.machine.memory ? 2 : 8) / row_bytes, 1),
           passes = (rows + fitting - 1) / fitting;
  kept->held_rows = (u32)((rows + passes - 1) / passes);
  if (kept->held_rows * row_bytes > loader->shelf_bytes) {
    sim_pool_free(&loader->shelf_pool);
    kept->entries = sim_pool_device(&loader->shelf_pool, (kept->held_rows + 1) * row_bytes);
    loader->shelf_bytes = kept->entries ? (kept->held_rows + 1) * row_bytes : 0;
    TN_TRY(sim_pool_status(&loader->shelf_pool, error));
  }
  sim_pool_free(&loader->chunk_pool);
  loader->row_order = SIM_ON_HOST(&loader->chunk_pool, int32_t, kept->held_rows);
  TN_TRY(sim_pool_status(&loader->chunk_pool, error));
  /* The row that is not full comes last. */
  u32 full = SIM_LEAST(kept->held_rows, kept->rows - kept->first_row);
  loader->row_order[kept->held_rows - 1] = (int32_t)kept->held_rows - 1;
  sim_shuffle(loader->row_order, full, loader->keep.key ? mix(loader->key, ~(u64)loader->minibatches) : 0);
  loader->next_row = 0;
  tn_status status = sim_replay_run(&loader->replay, (sim_visitor){keep_positions, &loader->keep}, error);
  return status ? sim_library_blame(&loader->library, loader->chunk.volumes[loader->replay.culprit], status, error)
                : TN_OK;
}

static tn_status draw(sim_loader *loader, const sim_minibatch *out, int64_t count, tn_error *error) {
  sim_runner *runner = &loader->replay.runner;
  draw_job job = loader->draw;
  job.records = loader->replay.job.records;
  job.kept = loader->keep.kept;
  job.key = mix(loader->key, (u64)loader->minibatches);
  job.action = out->action;
  job.ply = out->ply;
  job.policy = out->policy;
  job.value = out->value;
  job.returns = out->returns;
  job.truncated = (u8 *)out->truncated;
  job.searched = (u8 *)out->searched;
  job.game_number = (u64 *)out->game_number;
  if (out->symmetry) job.symmetry = out->symmetry;
  if (out->policy)
    TN_TRY(tn_routine_run(runner->device, &clear_float_routine, &(clear_job){out->policy}, count * job.actions, error));
  TN_TRY(tn_routine_run(runner->device, &draw_sample_routine, &job, count, error));

  sim_call call = sim_runner_call(runner, &loader->samples);
  if (out->observation)
    TN_TRY(sim_observation_format(runner->game, out->format, &call.ports[SIM_PORT_OBSERVATION].value, error));
  call.ports[SIM_PORT_OBSERVATION].data = out->observation;
  call.ports[SIM_PORT_LEGAL] = (tn_argument){out->legal, out->legal_format};
  call.ports[SIM_PORT_TO_PLAY].data = out->to_play;
  if (job.symmetries > 1) call.ports[SIM_PORT_OBSERVER].data = job.symmetry;
  return sim_runner_launch(runner, job.symmetries > 1 ? SIM_TURN : SIM_VIEW, count, &call, error);
}

static tn_status serve(sim_loader *loader, const sim_minibatch *out, int64_t *count, tn_error *error) {
  const shelf *kept = &loader->keep.kept;
  draw_job *job = &loader->draw;
  if (!job->first_column) {
    if (loader->next_row == kept->held_rows) TN_TRY(fill_shelf(loader, error));
    job->row = kept->first_row + (u32)loader->row_order[loader->next_row++];
  }
  /* A part that is one minibatch short of the others serves its last in two. */
  bool last = !loader->chunks && loader->next_row == kept->held_rows &&
              kept->first_row + kept->held_rows == kept->rows + (kept->taller > 0);
  int64_t left = (job->row < kept->rows ? loader->options.batch : kept->taller) - job->first_column;
  *count = last && loader->minibatches > 1 ? left / 2 : left;
  TN_TRY(draw(loader, out, *count, error));
  job->first_column = *count < left ? (u32)*count : 0;
  loader->minibatches--;
  return TN_OK;
}

tn_status sim_loader_next(sim_loader *loader, const sim_minibatch *minibatch, int64_t *count, tn_error *error) {
  *count = 0;
  if ((unsigned)minibatch->legal_format > TN_AS_BITS)
    return tn_fail(error, TN_INVALID, "the mask's format must be a TN_AS_ value");
  tn_status status = loader->minibatches ? serve(loader, minibatch, count, error ? error : &(tn_error){}) : TN_OK;
  if (status) *count = loader->minibatches = 0;
  return status;
}
