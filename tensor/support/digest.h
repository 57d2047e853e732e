/* 128-bit digests, for cache keys and checksums. */
#ifndef TENSOR_SUPPORT_DIGEST_H
#define TENSOR_SUPPORT_DIGEST_H

#include <stddef.h>
#include <stdint.h>

typedef struct tn_digest {
  uint64_t half[2];
} tn_digest;

/* XXH3 of 128 bits, with the low half first. */
tn_digest tn_digest_of(const void *bytes, size_t size);
/* The digest of `bytes` following whatever `before` covers. Start from a zeroed one. */
tn_digest tn_digest_add(tn_digest before, const void *bytes, size_t size);

#endif
