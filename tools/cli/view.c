/* `simul view`: becomes the viewer, which lies beside this program or library. So only that one needs SDL. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr() */
#include "tools/cli/command.h"

#include "tools/cli/output.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The file has no name, and stays open in the viewer. */
static tn_status pass_game(const sim_game *game, tn_error *error) {
  size_t size;
  void *bytes = sim_game_export(game, &size, error);
  if (!bytes) return error->status;
  FILE *file = tmpfile();
  bool passed = file && fwrite(bytes, size, 1, file) && !fflush(file) &&
                !setenv(CLI_PASSED_GAME, cli_format("/dev/fd/%d", dup(fileno(file))).text, true);
  if (file) fclose(file);
  free(bytes);
  return passed ? TN_OK : tn_fail(error, TN_UNAVAILABLE, "cannot pass the game to the viewer: %s", strerror(errno));
}

tn_status cli_view(const cli_request *request, tn_error *error) {
  static const char name[] = "simul-view";
  char path[PATH_MAX + sizeof name];
  const char *source = sim_game_source(request->game), *ending = source ? strrchr(source, '.') : NULL;
  Dl_info own;
  bool in_python = request->open_game != sim_game_open && dladdr(name, &own);
  if (!realpath(in_python ? own.dli_fname : "/proc/self/exe", path))
    return tn_fail(error, TN_UNAVAILABLE, "cannot find this program: %s", strerror(errno));
  memcpy(strrchr(path, '/') + 1, name, sizeof name);
  if (ending && !strcmp(ending, ".py")) TN_TRY(pass_game(request->game, error));
  *request->words = path;
  execv(path, request->words);
  return tn_fail(error, TN_UNAVAILABLE,
                 "cannot start '%.700s': %s. The viewer is built only with SDL2 (Debian: libsdl2-dev libsdl2-ttf-dev "
                 "libsdl2-image-dev libfontconfig-dev)",
                 path, strerror(errno));
}
