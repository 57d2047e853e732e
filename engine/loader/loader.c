/* The loader takes its part of an epoch a chunk at a time: it replays the chunk's games onto a shelf of positions, and
 * serves the rows of that shelf. Where a chunk does not fit in memory, it is replayed again for each part of it. */
#include "engine/batch/shift.h"
#include "engine/loader/strip.h"
#include "tensor/runtime/routine.h"

#include <stdlib.h>
#include <string.h>

enum {
  SHUFFLED_BYTES = 1 << 29,
  CHUNK_GAMES = 8192,
  TALLEST_IN_MEANS = 6,
  STRIP_COLUMNS = 256,
  STRIP_MULTIPLE = 32,
  MOST_STRIPS_EACH = 64,
  MOST_BATCH = 1 << 24,
  MOST_POSITIONS = 1 << 29
};

struct sim_loader {
  sim_loader_options options;
  sim_library library;
  sim_runner whole;
  sim_clerk *clerks;
  sim_strip *strips;
  int clerk_count;
  int64_t strip_count;
  sim_pool pool, shelf_pool, chunk_pool;
  uint64_t shelf_bytes;
  shelf kept; /* of all the columns */
  draw_job draw;

  /* What is left of the epoch */
  uint64_t key;
  int64_t minibatches, rows, remainder, chunks;
  int32_t *row_order; /* of the rows on the shelf */
  int64_t next_row;
};

/* On a GPU there is one strip, and so there is where rows keep the order of the games. */
static tn_status open_strips(sim_loader *loader, const sim_game *game, tn_error *error) {
  sim_machine machine = loader->options.machine;
  const tn_device *device = loader->whole.device;
  int64_t batch = loader->options.batch, workers = sim_workers_of(device), columns = batch;
  if (tn_device_is_host(device) && !loader->options.in_order) {
    columns = SIM_MOST(SIM_LEAST(batch / workers, STRIP_COLUMNS), batch / workers / MOST_STRIPS_EACH);
    columns = SIM_LEAST((SIM_MOST(columns, 1) + STRIP_MULTIPLE - 1) / STRIP_MULTIPLE * STRIP_MULTIPLE, batch);
  }
  int64_t strips = (batch + columns - 1) / columns, clerks = SIM_LEAST(workers, strips);
  if (strips > 1) machine = sim_worker_machine(device, machine);
  machine.memory = loader->whole.memory / (uint64_t)clerks;
  loader->clerks = SIM_ON_HOST(&loader->pool, sim_clerk, clerks);
  loader->strips = SIM_ON_HOST(&loader->pool, sim_strip, strips);
  TN_TRY(sim_pool_status(&loader->pool, error));
  while (loader->clerk_count < clerks)
    TN_TRY(sim_clerk_open(&loader->clerks[loader->clerk_count++], game, &machine, columns, error));
  loader->kept = loader->clerks->keep.kept;
  for (int64_t first = 0; first < batch; first += columns) {
    sim_strip *strip = &loader->strips[loader->strip_count++];
    *strip = (sim_strip){first, {sim_records_create(game, error)}, loader->kept};
    strip->kept.columns = (u32)SIM_LEAST(columns, batch - first);
    if (!strip->chunk.records) return TN_NO_MEMORY;
  }
  return TN_OK;
}

static tn_status open_loader(sim_loader *loader, const sim_game *game, tn_error *error) {
  const sim_loader_options *options = &loader->options;
  const sim_game_info *info = &game->facts.info;
  if (options->batch < 1 || options->batch > MOST_BATCH || options->window < 0)
    return tn_fail(error, TN_INVALID, "a loader's batch is from 1 to %d, and its window is not negative", MOST_BATCH);
  TN_TRY(sim_runner_open(&loader->whole, game, &options->machine, true, error));
  TN_TRY(sim_runner_admit(&loader->whole, options->batch, 0, error));
  loader->library =
      (sim_library){game, options->window, options->machine.memory ? options->machine.memory / 4 : SHUFFLED_BYTES,
                    sim_host_threads(loader->whole.device)};
  loader->pool.device = loader->shelf_pool.device = loader->whole.device;

  short *images = SIM_ON_HOST(&loader->pool, short, info->symmetry_count * info->actions);
  for (int i = 0; images && i < info->symmetry_count * info->actions; i++)
    images[i] = (short)game->actions[i % info->actions].images[i / info->actions];
  loader->draw = (draw_job){
      .symmetries = options->unturned ? 1 : (u32)info->symmetry_count,
      (u32)info->actions,
      (u32)info->truncation_reason,
      SIM_UNFINISHED,
      sim_pool_upload(&loader->pool, images, sizeof *images * (size_t)(info->symmetry_count * info->actions))};
  return open_strips(loader, game, error);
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
  for (int64_t i = 0; i < loader->strip_count; i++) {
    sim_records_free(loader->strips[i].chunk.records);
    free(loader->strips[i].chunk.volumes);
  }
  for (int i = 0; i < loader->clerk_count; i++) sim_clerk_close(&loader->clerks[i]);
  sim_pool_free(&loader->pool);
  sim_pool_free(&loader->shelf_pool);
  sim_pool_free(&loader->chunk_pool);
  sim_runner_close(&loader->whole);
  free(loader);
}

tn_device *sim_loader_device(const sim_loader *loader) { return loader->whole.device; }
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
  loader->kept.rows = loader->kept.taller = loader->kept.first_row = loader->kept.held_rows = 0;
  loader->next_row = loader->draw.first_column = 0;
  return TN_OK;
}

/* ---- Serving it ---- */

static void place_strip(const shelf *all, sim_strip *strip) {
  shelf *kept = &strip->kept;
  kept->entries = all->entries + (uint64_t)strip->first_column * all->held_rows * all->entry_words;
  kept->rows = all->rows;
  kept->taller = (u32)SIM_LEAST(SIM_MOST(all->taller - strip->first_column, 0), kept->columns);
  kept->first_row = all->first_row;
  kept->held_rows = all->held_rows;
}

static tn_status fetch_strip(sim_shift *shift, int worker, int64_t part, tn_error *error) {
  sim_loader *loader = shift->context;
  return sim_library_fetch(&loader->library, &loader->strips[part].chunk, error);
}

static tn_status deal_games(sim_loader *loader, int64_t part, tn_error *error) {
  sim_library *library = &loader->library;
  sim_strip *strip = &loader->strips[part];
  sim_library_begin_chunk(library, &strip->chunk);
  strip->key = library->key ? library->key + library->ordinal : 0;
  for (int64_t wanted = strip->kept.rows * strip->kept.columns + strip->kept.taller;
       (wanted = sim_library_deal(library, wanted, &strip->chunk));) {
    TN_TRY(sim_shift_run(&(sim_shift){fetch_strip, loader, loader->clerk_count, part + 1}, error));
    TN_TRY(sim_library_read_group(library, error));
  }
  return TN_OK;
}

static tn_status fill_strip(sim_shift *shift, int worker, int64_t part, tn_error *error) {
  sim_loader *loader = shift->context;
  sim_strip *strip = &loader->strips[part];
  sim_clerk *clerk = &loader->clerks[worker];
  TN_TRY(fetch_strip(shift, worker, part, error));
  tn_status status = sim_strip_fill(strip, clerk, error);
  if (!status || clerk->replay.culprit < 0) return status;
  return sim_library_blame(&loader->library, strip->chunk.volumes[clerk->replay.culprit], status, error);
}

static void plan_chunk(sim_loader *loader) {
  shelf *kept = &loader->kept;
  kept->rows = (u32)(loader->rows / loader->chunks);
  kept->taller = --loader->chunks ? 0 : (u32)loader->remainder;
  kept->first_row = 0;
  loader->rows -= kept->rows;
}

static tn_status fill_shelf(sim_loader *loader, tn_error *error) {
  shelf *kept = &loader->kept;
  kept->first_row += kept->held_rows;
  if (kept->first_row == kept->rows + (kept->taller > 0)) plan_chunk(loader);
  uint64_t row_bytes = (uint64_t)loader->options.batch * kept->entry_words * 8, memory = loader->whole.memory;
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
  sim_shuffle(loader->row_order, full, loader->library.key ? mix(loader->key, ~(u64)loader->minibatches) : 0);
  loader->next_row = 0;
  for (int64_t part = 0; part < loader->strip_count; part++) {
    place_strip(kept, &loader->strips[part]);
    if (!kept->first_row) TN_TRY(deal_games(loader, part, error));
  }
  return sim_shift_run(&(sim_shift){fill_strip, loader, loader->clerk_count, loader->strip_count}, error);
}

typedef struct order {
  sim_loader *loader;
  draw_job job;
  int64_t count;
  const sim_minibatch *out;
} order;

static tn_status serve_strip(sim_shift *shift, int worker, int64_t part, tn_error *error) {
  const order *o = shift->context;
  return sim_strip_serve(&o->loader->strips[part], &o->loader->clerks[worker], o->job, o->count, o->out, error);
}

static tn_status draw(sim_loader *loader, const sim_minibatch *out, int64_t count, tn_error *error) {
  order o = {loader, loader->draw, count, out};
  o.job.key = mix(loader->key, (u64)loader->minibatches);
  o.job.ply = out->ply;
  o.job.policy = out->policy;
  o.job.value = out->value;
  o.job.returns = out->returns;
  o.job.truncated = (u8 *)out->truncated;
  o.job.searched = (u8 *)out->searched;
  o.job.game_number = (u64 *)out->game_number;
  return sim_shift_run(&(sim_shift){serve_strip, &o, loader->clerk_count, loader->strip_count}, error);
}

static tn_status serve(sim_loader *loader, const sim_minibatch *out, int64_t *count, tn_error *error) {
  const shelf *kept = &loader->kept;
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
