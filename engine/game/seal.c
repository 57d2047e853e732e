/* Writes and checks the envelope. */
#include "engine/game/seal.h"

#include "tensor/support/digest.h"

#include <stdlib.h>
#include <string.h>

void *sim_seal_bytes(sim_seal seal, tn_status (*write)(const void *context, FILE *file, tn_error *error),
                     const void *context, size_t *size, tn_error *error) {
  char *bytes = NULL;
  FILE *file = open_memstream(&bytes, size);
  tn_status status = TN_OK;
  bool whole = file != NULL;
  if (file) {
    fwrite(&seal, sizeof seal, 1, file);
    status = write(context, file, error);
    tn_digest digest = fflush(file) ? (tn_digest){} : tn_digest_add((tn_digest){}, bytes, *size);
    fwrite(&digest, sizeof digest, 1, file);
    whole = !ferror(file);
    whole &= !fclose(file);
  }
  if (whole && !status) return bytes;
  if (!status) tn_describe(error, TN_NO_MEMORY, "out of memory while writing a %s", seal.kind);
  free(bytes);
  return NULL;
}

tn_status sim_unseal(sim_seal seal, const void **bytes, size_t *size, tn_error *error) {
  sim_seal found;
  if (!*bytes || *size < sizeof seal + sizeof(tn_digest) || memcmp(*bytes, seal.kind, sizeof seal.kind) != 0)
    return tn_fail(error, TN_INVALID, "these bytes are not a %s", seal.kind);
  size_t covered = *size - sizeof(tn_digest);
  tn_digest digest = tn_digest_add((tn_digest){}, *bytes, covered);
  if (memcmp((const char *)*bytes + covered, &digest, sizeof digest) != 0)
    return tn_fail(error, TN_INVALID, "this %s is damaged or cut short", seal.kind);
  memcpy(&found, *bytes, sizeof found);
  if (found.version != seal.version)
    return tn_fail(error, TN_INVALID, "this %s has version %llu, but this release of Simul reads version %llu",
                   seal.kind, (unsigned long long)found.version, (unsigned long long)seal.version);
  *bytes = (const char *)*bytes + sizeof seal;
  *size = covered - sizeof seal;
  return TN_OK;
}
