/* An epoch as one safetensors file, whose arrays are each written a minibatch at a time. */
#include "engine/folder/safetensors.h"
#include "engine/loader/library.h"

#include <stdlib.h>

typedef struct array {
  const char *name;
  size_t member; /* of sim_minibatch */
  tn_type type;
  tn_shape shape;
  size_t offset;
  sim_twins memory;
} array;

#define ARRAY(member, type, ...) {#member, offsetof(sim_minibatch, member), type, __VA_ARGS__}

static tn_status write_arrays(sim_loader *loader, array *arrays, int count, const sim_new_file *file, sim_pool *pool,
                              sim_progress progress, tn_error *error) {
  const sim_game_info *info = &sim_loader_game(loader)->facts.info;
  int64_t rows = sim_loader_positions(loader), batch = sim_loader_batch(loader);
  sim_minibatch out = {.format = info->observation_type == TN_F32 ? TN_AS_F32 : TN_AS_BYTES};
  sim_safetensors header =
      sim_safetensors_begin(json_pack("{s:s, s:s, s:s}", "format", "simul arrays", "version", "1", "game", info->spec));
  for (array *a = arrays; a < arrays + count; a++) {
    a->offset = sim_safetensors_add(&header, a->name, a->type, rows, a->shape);
    a->memory = sim_pool_twins(pool, (size_t)(batch * tn_cells(a->shape) * tn_type_bytes(a->type)));
    *(void **)((char *)&out + a->member) = a->memory.device;
  }
  tn_bytes start = {};
  TN_TRY(sim_safetensors_finish(&header, 0, &start, error));
  tn_status status = sim_file_write_at(file, 0, start.data, start.size, error);
  free(start.data);
  if (status) return status;
  TN_TRY(sim_pool_status(pool, error));
  TN_TRY(sim_loader_start(loader, 0, 0, 1, error));
  for (int64_t done = 0, served; done < rows; done += served) {
    TN_TRY(sim_loader_next(loader, &out, &served, error));
    if (!served)
      return tn_fail(error, TN_INVALID, "a loader that drops its last minibatch cannot export every position");
    for (const array *a = arrays; a < arrays + count; a++) {
      size_t row = a->memory.bytes / (size_t)batch;
      TN_TRY(sim_pool_fetch(pool, a->memory, error));
      TN_TRY(sim_file_write_at(file, start.size + a->offset + (size_t)done * row, a->memory.host, (size_t)served * row,
                               error));
    }
    if (sim_report(progress, (uint64_t)(done + served), (uint64_t)rows, (uint64_t)done, NULL))
      return tn_fail(error, TN_STOPPED, "stopped");
  }
  return TN_OK;
}

tn_status sim_loader_export(sim_loader *loader, const char *path, sim_progress progress, tn_error *error) {
  const sim_game_info *info = &sim_loader_game(loader)->facts.info;
  array arrays[] = {ARRAY(game_number, TN_U64, TN_SCALAR),
                    ARRAY(action, TN_I32, TN_SCALAR),
                    ARRAY(to_play, TN_I32, TN_SCALAR),
                    ARRAY(ply, TN_I32, TN_SCALAR),
                    ARRAY(policy, TN_F32, TN_SHAPE(info->actions)),
                    ARRAY(value, TN_F32, TN_SHAPE(info->players)),
                    ARRAY(returns, TN_F32, TN_SHAPE(info->players)),
                    ARRAY(observation, info->observation_type, info->observation_shape),
                    ARRAY(legal, TN_BOOL, TN_SHAPE(info->actions)),
                    ARRAY(truncated, TN_BOOL, TN_SCALAR),
                    ARRAY(searched, TN_BOOL, TN_SCALAR)};
  sim_pool pool = {sim_loader_device(loader)};
  sim_new_file file;
  TN_TRY(sim_file_begin(&file, path, error));
  tn_status status = write_arrays(loader, arrays, sizeof arrays / sizeof *arrays, &file, &pool, progress, error);
  sim_pool_free(&pool);
  return sim_file_end(&file, status, error);
}
