/* Large host memory is much quicker to touch, and to read at random, in huge pages. */
#ifndef TENSOR_SUPPORT_PAGES_H
#define TENSOR_SUPPORT_PAGES_H

#include <stddef.h>

enum { TN_HUGE_PAGE = 2 << 20, TN_WORTH_HUGE_PAGES = 2 * TN_HUGE_PAGE };

/* Asks for them if the memory is large, and returns it. It may be NULL. */
void *tn_in_huge_pages(void *memory, size_t bytes);
/* Zeroes memory from the heap, and returns it. If it is large, it must start on a page. */
void *tn_zeroed(void *memory, size_t bytes);

#endif
