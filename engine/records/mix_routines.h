/* Random numbers that are functions of their place, so that no result depends on the order of the work. */
#ifndef ENGINE_RECORDS_MIX_ROUTINES_H
#define ENGINE_RECORDS_MIX_ROUTINES_H

#include "tensor/emit/prelude/scalar.h"

/* Number `index` of SplitMix64's sequence from `key`. The first is tn_hash() of one word. */
INLINE u64 mix(u64 key, u64 index) {
  key += (index + 1) * 0x9e3779b97f4a7c15ULL;
  key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9ULL;
  key = (key ^ key >> 27) * 0x94d049bb133111ebULL;
  return key ^ key >> 31;
}

INLINE u32 below(u64 random, u32 limit) { return (u32)((random >> 32) * limit >> 32); }

#endif
