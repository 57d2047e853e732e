/* A batch with one block of arrays on its device and another on the host, so that one transfer fetches them all. */
#include "engine/check/check.h"

#include <stdlib.h>

enum { ALIGNMENT = 64 };

typedef struct carver {
  char *block; /* NULL while measuring */
  size_t slots, used;
} carver;

static void *carve(carver *c, size_t slot_bytes) {
  void *array = c->block ? c->block + c->used : NULL;
  c->used += (c->slots * slot_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  return array;
}

static sim_arrays lay_out(sim_table *table, char *block) {
  const sim_game_info *info = table->info;
  carver c = {block, (size_t)table->size};
  sim_arrays arrays = {.out.format = info->observation_type == TN_F32 ? TN_AS_F32 : TN_AS_BYTES};
  table->cell_bytes = tn_format_bytes(arrays.out.format, 1);
  table->observation_bytes = tn_format_bytes(arrays.out.format, tn_cells(info->observation_shape));
  arrays.actions = carve(&c, sizeof(int32_t));
  arrays.observers = carve(&c, sizeof(int32_t));
  arrays.out.rewards = carve(&c, (size_t)info->players * sizeof(float));
  arrays.out.reason = carve(&c, 1);
  arrays.out.hash = carve(&c, sizeof(uint64_t));
  arrays.out.chance = carve(&c, (size_t)info->chance_site_count * sizeof(int32_t));
  table->brief_bytes = c.used;
  arrays.out.score = info->has_score ? carve(&c, (size_t)info->players * sizeof(float)) : NULL;
  arrays.out.legal = carve(&c, (size_t)info->actions);
  arrays.out.observation = carve(&c, table->observation_bytes);
  table->bytes = c.used;
  return arrays;
}

/* Kernels are compiled here, so that the time which that takes is not charged to the check. */
tn_status sim_table_open(sim_table *table, const sim_game *game, sim_batch_options options, tn_error *error) {
  tn_error cause;
  options.manual_reset = options.forfeit = true;
  *table = (sim_table){sim_game_about(game), sim_batch_create(game, &options, &cause), (int)options.size};
  lay_out(table, NULL);
  if (table->batch) table->device_block = tn_allocate(sim_batch_device(table->batch), table->bytes, &cause);
  if (!table->device_block) return tn_fail(error, cause.status, "%s", cause.message);
  table->host_block = calloc(1, table->bytes);
  table->positions = calloc((size_t)table->size, table->info->position_bytes);
  if (!table->host_block || !table->positions) return tn_fail(error, TN_NO_MEMORY, "out of memory while checking");
  table->device = lay_out(table, table->device_block);
  table->host = lay_out(table, table->host_block);
  for (sim_kernel kernel = SIM_STEP; kernel <= SIM_SAMPLE; kernel++)
    TN_TRY(sim_runner_compile(&table->batch->runner, kernel, error));
  return TN_OK;
}

void sim_table_close(sim_table *table) {
  if (table->batch) tn_release(sim_batch_device(table->batch), table->device_block);
  sim_batch_free(table->batch);
  free(table->host_block);
  free(table->positions);
}

static size_t number_bytes(const sim_table *table) { return (size_t)table->size * sizeof(int32_t); }

/* The outputs follow the inputs in the block. */
static tn_status fetch(sim_table *table, size_t end, tn_error *error) {
  size_t first = (size_t)((char *)table->host.out.rewards - table->host_block);
  return tn_download(sim_batch_device(table->batch), table->host_block + first, table->device_block + first,
                     end - first, error);
}

tn_status sim_table_look(sim_table *table, bool by_observers, tn_error *error) {
  if (by_observers)
    TN_TRY(tn_upload(sim_batch_device(table->batch), table->device.observers, table->host.observers,
                     number_bytes(table), error));
  TN_TRY(sim_batch_observe(table->batch, by_observers ? table->device.observers : NULL, &table->device.out, error));
  return fetch(table, table->bytes, error);
}

tn_status sim_table_sample(sim_table *table, tn_error *error) {
  TN_TRY(sim_batch_sample(table->batch, table->device.actions, error));
  return tn_download(sim_batch_device(table->batch), table->host.actions, table->device.actions, number_bytes(table),
                     error);
}

tn_status sim_table_step(sim_table *table, bool in_full, tn_error *error) {
  sim_outputs out = table->device.out;
  if (!in_full) out.observation = out.legal = out.score = NULL;
  TN_TRY(tn_upload(sim_batch_device(table->batch), table->device.actions, table->host.actions, number_bytes(table),
                   error));
  TN_TRY(sim_batch_step(table->batch, table->device.actions, &out, error));
  return fetch(table, in_full ? table->bytes : table->brief_bytes, error);
}

tn_status sim_table_get(sim_table *table, tn_error *error) {
  return sim_batch_get_positions(table->batch, NULL, table->size, table->positions, error);
}

tn_status sim_table_set(sim_table *table, tn_error *error) {
  return sim_batch_set_positions(table->batch, NULL, table->size, table->positions, error);
}
