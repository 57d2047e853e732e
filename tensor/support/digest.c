/* xxHash is compiled in here from its header, so that users of the library have nothing more to link. */
#include "tensor/support/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

tn_digest tn_digest_add(tn_digest before, const void *bytes, size_t size) {
  XXH128_hash_t part = XXH3_128bits(bytes, size);
  const uint64_t both[] = {before.half[0], before.half[1], part.low64, part.high64};
  XXH128_hash_t whole = XXH3_128bits(both, sizeof both);
  return (tn_digest){{whole.low64, whole.high64}};
}
