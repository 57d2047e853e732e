/* Zeroed memory, on the host and on a device, that is freed at once. After a failure every request gives NULL, so a
 * run of requests needs one check, at its end. */
#ifndef ENGINE_BATCH_POOL_H
#define ENGINE_BATCH_POOL_H

#include <simul/runtime.h>

typedef struct sim_pool {
  tn_device *device;
  struct sim_piece *pieces;
  tn_error failure;
} sim_pool;

void *sim_pool_host(sim_pool *pool, size_t bytes);
void *sim_pool_device(sim_pool *pool, size_t bytes);
/* Where the device is the host, these give the very memory, and transfers between the two cost nothing. */
void *sim_pool_host_twin(sim_pool *pool, void *on_device, size_t bytes);
void *sim_pool_device_twin(sim_pool *pool, void *on_host, size_t bytes);
/* A device twin that holds the same bytes. */
void *sim_pool_upload(sim_pool *pool, const void *on_host, size_t bytes);

tn_status sim_pool_status(const sim_pool *pool, tn_error *error);
/* The pool may be used again afterwards. */
void sim_pool_free(sim_pool *pool);

#define SIM_ON_HOST(pool, type, count) ((type *)sim_pool_host(pool, (size_t)(count) * sizeof(type)))
#define SIM_ON_DEVICE(pool, type, count) ((type *)sim_pool_device(pool, (size_t)(count) * sizeof(type)))

/* An array on a device, and its twin on the host. */
typedef struct sim_twins {
  void *device, *host;
  size_t bytes;
} sim_twins;

sim_twins sim_pool_twins(sim_pool *pool, size_t bytes);
tn_status sim_pool_send(const sim_pool *pool, sim_twins twins, tn_error *error);
tn_status sim_pool_fetch(const sim_pool *pool, sim_twins twins, tn_error *error);

#define SIM_LEAST(a, b) ((a) < (b) ? (a) : (b))
#define SIM_MOST(a, b) ((a) > (b) ? (a) : (b))

#endif
