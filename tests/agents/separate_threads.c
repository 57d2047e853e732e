/* Several threads each do the same jobs with objects of their own, and must agree. The second game is not built in, so
 * they also compile side by side. Under ThreadSanitizer, this shows that they share nothing that changes. */
#include "tests/agents/job.h"

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 4, GAMES = 2 };
static const char *const games[GAMES] = {"tic_tac_toe", "hex:size=3"};

static void *work(void *results) {
  tn_error error;
  for (int i = 0; i < GAMES; i++)
    if (do_job(games[i], (uint64_t *)results + i, &error)) return puts(error.message), NULL;
  return results;
}

int main(void) {
  pthread_t threads[THREADS];
  uint64_t results[THREADS][GAMES] = {};
  bool agree = true;
  for (int i = 0; i < THREADS; i++)
    if (pthread_create(&threads[i], NULL, work, results[i])) return 1;
  for (int i = 0; i < THREADS; i++) {
    void *finished;
    agree &= !pthread_join(threads[i], &finished) && finished;
    for (int game = 0; game < GAMES; game++) agree &= results[i][game] == results[0][game];
  }
  return !agree;
}
