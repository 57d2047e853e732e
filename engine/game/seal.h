/* The envelope round bytes that leave the process: a kind, a version, the contents and a digest of all three. */
#ifndef ENGINE_GAME_SEAL_H
#define ENGINE_GAME_SEAL_H

#include <simul/error.h>
#include <stdint.h>
#include <stdio.h>

typedef struct sim_seal {
  char kind[16];
  uint64_t version;
} sim_seal;

/* Returns sealed bytes, which the caller frees, holding whatever `write` writes. */
void *sim_seal_bytes(sim_seal seal, tn_status (*write)(const void *context, FILE *file, tn_error *error),
                     const void *context, size_t *size, tn_error *error);
/* Checks the envelope, and narrows `bytes` and `size` to the contents. */
tn_status sim_unseal(sim_seal seal, const void **bytes, size_t *size, tn_error *error);

#endif
