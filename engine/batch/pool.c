/* A list of allocations. */
#include "engine/batch/pool.h"

#include "tensor/runtime/routine.h"

#include <stdlib.h>

typedef struct sim_piece {
  struct sim_piece *next;
  void *memory;
  bool on_device;
} sim_piece;

static void *take(sim_pool *pool, size_t bytes, bool on_device) {
  if (pool->failure.status) return NULL;
  sim_piece *piece = malloc(sizeof *piece);
  void *memory = !piece ? NULL : on_device ? tn_allocate(pool->device, bytes, &pool->failure) : calloc(bytes + 1, 1);
  if (!memory) {
    if (!pool->failure.status) tn_describe(&pool->failure, TN_NO_MEMORY, "cannot allocate %zu bytes", bytes);
    free(piece);
    return NULL;
  }
  *piece = (sim_piece){pool->pieces, memory, on_device};
  pool->pieces = piece;
  return memory;
}

void *sim_pool_host(sim_pool *pool, size_t bytes) { return take(pool, bytes, false); }
void *sim_pool_device(sim_pool *pool, size_t bytes) { return take(pool, bytes, true); }

void *sim_pool_host_twin(sim_pool *pool, void *on_device, size_t bytes) {
  return tn_device_is_host(pool->device) ? on_device : take(pool, bytes, false);
}

void *sim_pool_device_twin(sim_pool *pool, void *on_host, size_t bytes) {
  return tn_device_is_host(pool->device) || !on_host ? on_host : take(pool, bytes, true);
}

void *sim_pool_upload(sim_pool *pool, const void *on_host, size_t bytes) {
  void *twin = sim_pool_device_twin(pool, (void *)on_host, bytes);
  return twin && !tn_upload(pool->device, twin, on_host, bytes, &pool->failure) ? twin : NULL;
}

tn_status sim_pool_status(const sim_pool *pool, tn_error *error) {
  if (pool->failure.status && error) *error = pool->failure;
  return pool->failure.status;
}

void sim_pool_free(sim_pool *pool) {
  for (sim_piece *piece = pool->pieces, *next; piece; piece = next) {
    next = piece->next;
    if (piece->on_device) tn_release(pool->device, piece->memory);
    else free(piece->memory);
    free(piece);
  }
  pool->pieces = NULL;
  pool->failure.status = TN_OK;
}

sim_twins sim_pool_twins(sim_pool *pool, size_t bytes) {
  void *memory = sim_pool_device(pool, bytes);
  return (sim_twins){memory, sim_pool_host_twin(pool, memory, bytes), bytes};
}

tn_status sim_pool_send(const sim_pool *pool, sim_twins twins, tn_error *error) {
  return tn_upload(pool->device, twins.device, twins.host, twins.bytes, error);
}

tn_status sim_pool_fetch(const sim_pool *pool, sim_twins twins, tn_error *error) {
  return tn_download(pool->device, twins.host, twins.device, twins.bytes, error);
}
