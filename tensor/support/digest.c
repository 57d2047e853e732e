/* xxHash is compiled in here from its header, so that users of the library have nothing more to link. */
#include "tensor/support/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

tn_digest tn_digest_of(const void *bytes, size_t size) {
  XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return (tn_digest){{hash.low64, hash.high64}};
}

tn_digest tn_digest_add(tn_digest before, const void *bytes, size_t size) {
  const tn_digest both[] = {before, tn_digest_of(bytes, size)};
  return tn_digest_of(both, sizeof both);
}
