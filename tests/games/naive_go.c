/* Naive Go: flood fills for every question, and a copy of every earlier board for superko. */
#include "tests/games/naive.h"

static const int steps[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};

/* Paints the region of `mark` through a point with '#', and notes the marks that border it. */
static int paint(const naive *game, board *b, int row, int column, char mark, bool borders[128]) {
  char here = mark_at(game, b, row, column);
  borders[(unsigned char)here] = true;
  if (here != mark) return 0;
  int count = 1;
  b->cell[row * game->columns + column] = '#';
  for (int i = 0; i < 4; i++) count += paint(game, b, row + steps[i][0], column + steps[i][1], mark, borders);
  return count;
}

/* Removes the chain of `mark` through a point if it has no liberty, and says whether it did. */
static bool capture(const naive *game, board *b, int row, int column, char mark) {
  board painted = *b;
  bool borders[128] = {};
  if (!paint(game, &painted, row, column, mark, borders) || borders[EMPTY]) return false;
  for (int i = 0; i < game->rows * game->columns; i++)
    if (painted.cell[i] == '#') b->cell[i] = EMPTY;
  return true;
}

/* False for a suicide. */
static bool place(const naive *game, board *b, int point) {
  int row = point / game->columns, column = point % game->columns;
  b->cell[point] = mark_of(game->mover);
  for (int i = 0; i < 4; i++) capture(game, b, row + steps[i][0], column + steps[i][1], mark_of(!game->mover));
  return !capture(game, b, row, column, mark_of(game->mover));
}

/* How many plies before this one the board last stood, or 0 if it never did. */
static int plies_since(const naive *game, const board *b) {
  for (int ply = game->ply - 1; ply >= 0; ply--)
    if (!memcmp(b, &game->earlier[ply], sizeof *b)) return game->ply - ply;
  return 0;
}

static bool allows(naive *game, int action) {
  if (action == game->rows * game->columns) return true;
  if (game->now.cell[action] != EMPTY) return false;
  board after = game->now;
  if (!place(game, &after, action)) return false;
  int since = plies_since(game, &after);
  game->long_repeats += since > 1;
  return game->repeat_loses ? since != 1 : !since;
}

static void count_areas(naive *game) {
  board painted = game->now;
  game->score[0] = game->score[1] = 0;
  for (int i = 0; i < game->rows * game->columns; i++) {
    bool borders[128] = {};
    int region = paint(game, &painted, i / game->columns, i % game->columns, EMPTY, borders);
    if (game->now.cell[i] != EMPTY) game->score[game->now.cell[i] == 'o']++;
    else if (borders['x'] != borders['o']) game->score[borders['o']] += (float)region;
  }
}

static void play(naive *game, int action) {
  int points = game->rows * game->columns;
  game->passes = action == points ? game->passes + 1 : 0;
  if (action < points) place(game, &game->now, action);
  count_areas(game);
  float lead = game->score[0] - game->score[1] - game->komi;
  if (action < points && plies_since(game, &game->now)) naive_end(game, "repetition", game->mover ? 1 : -1);
  else if (game->passes == 2) naive_end(game, "two_passes", lead);
  else if (game->ply + 1 == 2 * points) naive_end(game, "move_limit", lead);
}

const naive_rules naive_go = {allows, play};
