/* Advice covers whole pages, so that realloc() can still move the mapping in one piece. */
#include "tensor/support/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void *tn_in_huge_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (!memory || bytes < TN_WORTH_HUGE_PAGES) return memory;
  size_t before = (uintptr_t)memory % (uintptr_t)sysconf(_SC_PAGESIZE);
  madvise((char *)memory - before, before + bytes, MADV_HUGEPAGE);
#endif
  return memory;
}
