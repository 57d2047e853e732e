/* The signal handler only sets a flag. The work reads it whenever it reports progress, and unwinds as from an error. */
#include "tools/cli/progress.h"

#include "tools/cli/output.h"

#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_CELLS = 24, STANDARD_COLUMNS = 80 };
static const double seconds_between_drawings = 0.2;

/* Atomic, because any thread may take the signal. */
static atomic_bool interrupted;

static void note_interrupt(int signal_number) { interrupted = true; }

void cli_catch_interrupts(void) {
  /* The handler serves once, so a second Ctrl-C ends even work that is not reporting. */
  struct sigaction before, action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART | SA_RESETHAND};
  sigemptyset(&action.sa_mask);
  /* A shell starts background jobs with the signal ignored, and means it. */
  if (!sigaction(SIGINT, NULL, &before) && before.sa_handler != SIG_IGN) sigaction(SIGINT, &action, NULL);
}

void cli_release_interrupts(void) {
  if (signal(SIGINT, SIG_DFL) == SIG_IGN) signal(SIGINT, SIG_IGN);
}

bool cli_interrupted(void) { return interrupted; }

void cli_exit_if_interrupted(void) {
  if (interrupted) raise(SIGINT);
}

double cli_now(void) { return omp_get_wtime(); }

cli_progress cli_progress_start(void) {
  double now = cli_now();
  return (cli_progress){isatty(STDERR_FILENO), now, now + seconds_between_drawings};
}

static cli_text time_left(double elapsed, double done) {
  if (done <= 0) return cli_format("%s", "");
  double seconds = elapsed * (1 - done) / done;
  if (seconds < 100) return cli_format("%.0f s left", seconds);
  if (seconds < 100 * 60) return cli_format("%.0f min left", seconds / 60);
  if (seconds < 100 * 3600) return cli_format("%.1f h left", seconds / 3600);
  return cli_format("%.3g days left", seconds / (24 * 3600));
}

/* A line that wrapped could not be drawn over. */
static int usable_columns(void) {
  struct winsize size;
  return (!ioctl(STDERR_FILENO, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : STANDARD_COLUMNS) - 1;
}

static void draw(cli_progress *progress, double elapsed, double done, uint64_t steps) {
  char bar[BAR_CELLS + 1] = "";
  for (int cell = 0; cell < BAR_CELLS; cell++) bar[cell] = cell + 1 <= done * BAR_CELLS ? '#' : '-';
  cli_text line = cli_format("[%s] %3.0f%%  %ssteps/s  %s", bar, 100 * done, cli_scaled((double)steps / elapsed).text,
                             time_left(elapsed, done).text);
  progress->width = fprintf(stderr, "\r%-*.*s", progress->width, usable_columns(), line.text) - 1;
}

bool cli_progress_report(void *context, double done, uint64_t steps) {
  cli_progress *progress = context;
  double now = cli_now();
  if (progress->on_terminal && now >= progress->next_drawing) {
    draw(progress, now - progress->started, done < 1 ? done : 1, steps);
    progress->next_drawing = now + seconds_between_drawings;
  }
  return !interrupted;
}

void cli_progress_end(cli_progress *progress) {
  if (progress->width > 0) fprintf(stderr, "\r%*s\r", progress->width, "");
  progress->width = 0;
}
