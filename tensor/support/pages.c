/* Advice covers whole pages, so that realloc() can still move the mapping in one piece. */
#include "tensor/support/pages.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FRESH_BYTES = 32 << 20 }; /* from here on, malloc() seldom has pages that were touched before */

void *tn_in_huge_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (!memory || bytes < TN_WORTH_HUGE_PAGES) return memory;
  size_t before = (uintptr_t)memory % (uintptr_t)sysconf(_SC_PAGESIZE);
  madvise((char *)memory - before, before + bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

/* Linux zeroes a page that was given back when it is next touched, by whichever thread needs it. */
void *tn_zeroed(void *memory, size_t bytes) {
  size_t given_back = 0;
#ifdef __linux__
  size_t whole = bytes / TN_HUGE_PAGE * TN_HUGE_PAGE;
  if (bytes >= FRESH_BYTES && !madvise(memory, whole, MADV_DONTNEED)) given_back = whole;
#endif
  memset((char *)memory + given_back, 0, bytes - given_back);
  return memory;
}
