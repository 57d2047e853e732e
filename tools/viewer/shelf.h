/* Recorded games to browse: a data set, one shard at a time, or a file of text. */
#ifndef TOOLS_VIEWER_SHELF_H
#define TOOLS_VIEWER_SHELF_H

#include "tools/viewer/thinker.h"

typedef struct view_shelf {
  sim_dataset *dataset;
  sim_records *records; /* NULL if there is no shelf */
  int64_t first, games; /* of the records, among all; and how many there are in all */
  int64_t skipped;
  tn_error first_skip;
} view_shelf;

/* Close it even if opening failed. */
tn_status view_shelf_open(view_shelf *shelf, const char *path, const sim_game *game, tn_error *error);
void view_shelf_close(view_shelf *shelf);
tn_status view_shelf_line(view_shelf *shelf, int64_t index, view_line *line, tn_error *error);

/* These are of the game that was last taken. */
int view_shelf_result(const view_shelf *shelf, int64_t index, const float **rewards);
/* Whether a search's targets were kept with a move. */
bool view_shelf_thought(const view_shelf *shelf, int64_t index, int ply, view_thought *thought);

#endif
