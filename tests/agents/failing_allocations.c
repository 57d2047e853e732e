/* Fails each of the library's allocations in turn, in a job that uses every layer. Each must end in an error that says
 * so, or in the right result. It runs in the sanitized build, which shows that nothing leaks. */
#include "tests/agents/job.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static long countdown;
static bool fails(void) { return !--countdown && (errno = ENOMEM); }

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses, misc-use-internal-linkage): the linker's names
 */
#define WRAP(type, name, failure, parameters, arguments) \
  type __real_##name parameters;                         \
  type __wrap_##name parameters { return fails() ? failure : __real_##name arguments; }
WRAP(void *, malloc, NULL, (size_t bytes), (bytes))
WRAP(void *, calloc, NULL, (size_t count, size_t bytes), (count, bytes))
WRAP(void *, realloc, NULL, (void *old, size_t bytes), (old, bytes))
WRAP(int, posix_memalign, ENOMEM, (void **memory, size_t alignment, size_t bytes), (memory, alignment, bytes))
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses, misc-use-internal-linkage) */

int main(void) {
  uint64_t expected = 0;
  for (long failing = 0;; failing++) {
    uint64_t result;
    tn_error error = {};
    countdown = failing;
    tn_status status = do_job("tic_tac_toe", &result, &error);
    bool all_given = countdown > 0;
    if (!failing) expected = result;
    if (status ? !failing || status != TN_NO_MEMORY : result != expected || !expected)
      return printf("allocation %ld: status %d, '%s'\n", failing, status, error.message), 1;
    if (all_given) return printf("%ld allocations\n", failing - 1), failing < 2;
  }
}
