/* bin/simul-view, which `simul view` starts with the same words. */
#include "engine/folder/files.h"
#include "tools/cli/request.h"
#include "tools/viewer/window.h"

enum { SMALLEST = 200, LARGEST = 8192 };

/* Only Python can open a game that is written in it, so the command passes that on as bytes. */
static sim_game *open_game(const char *spec, tn_error *error) {
  const char *path = getenv(CLI_PASSED_GAME);
  tn_bytes bytes;
  if (!path) return sim_game_open(spec, error);
  if (sim_file_read(path, INT32_MAX, &bytes, error)) return NULL;
  sim_game *game = sim_game_import(bytes.data, bytes.size, error);
  free(bytes.data);
  return game;
}

static tn_status read_size(const char *text, SDL_Point *size, tn_error *error) {
  char *rest;
  long width = strtol(text, &rest, 10), height = *rest == 'x' || *rest == 'X' ? strtol(rest + 1, &rest, 10) : 0;
  if (*rest || SDL_min(width, height) < SMALLEST || SDL_max(width, height) > LARGEST)
    return tn_fail(error, TN_INVALID, "--size cannot be '%.80s'; it is like 1280x800, with each from %d to %d", text,
                   SMALLEST, LARGEST);
  *size = (SDL_Point){(int)width, (int)height};
  return TN_OK;
}

static tn_status view(const cli_request *request, tn_error *error) {
  const char *file = request->text[CLI_SCREENSHOT];
  SDL_Point size = {1280, 800};
  double seconds = 0;
  if (request->text[CLI_SIZE]) TN_TRY(read_size(request->text[CLI_SIZE], &size, error));
  TN_TRY(cli_request_seconds(request, &seconds, error));
  /* SDL makes an event of Ctrl-C, but only where nobody else handles it. */
  if (!file) cli_release_interrupts();
  if (file) SDL_Init(0);
  else TN_TRY(view_find_display(error));
  view_app *app = cli_allocate(sizeof *app);
  tn_status status = view_app_open(app, request, error);
  if (!status) status = file ? view_screenshot(app, size, file, error) : view_run_window(app, size, seconds, error);
  view_app_close(app);
  free(app);
  SDL_Quit();
  return status;
}

int main(int count, char **words) { return cli_main_as("view", view, count, words, open_game); }
