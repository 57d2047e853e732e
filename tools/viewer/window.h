/* The two ways to show the app: in a window, until that is closed, or in a file. */
#ifndef TOOLS_VIEWER_WINDOW_H
#define TOOLS_VIEWER_WINDOW_H

#include "tools/viewer/app.h"

/* Says what is missing if there is no display. */
tn_status view_find_display(tn_error *error);
/* With `seconds`, it then closes, and prints how long its frames took. */
tn_status view_run_window(view_app *app, SDL_Point size, double seconds, tn_error *error);
tn_status view_screenshot(view_app *app, SDL_Point size, const char *path, tn_error *error);

#endif
