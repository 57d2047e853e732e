/* Naive gomoku, connect four, Othello and Hex. */
#include "tests/games/naive.h"

static const int steps[8][2] = {{0, 1}, {1, 0}, {1, -1}, {0, -1}, {-1, 0}, {-1, 1}, {1, 1}, {-1, -1}};
enum { HEXAGON_SIDES = 6 }; /* the first of the steps */

static int cells_of(const naive *game) { return game->rows * game->columns; }

static int count_of(const naive *game, char mark) {
  int count = 0;
  for (int i = 0; i < cells_of(game); i++) count += game->now.cell[i] == mark;
  return count;
}

static char mark_beyond(const naive *game, int cell, const int *step, int distance) {
  return mark_at(game, &game->now, cell / game->columns + distance * step[0],
                 cell % game->columns + distance * step[1]);
}

static int run_beyond(const naive *game, int cell, const int *step, char mark) {
  int length = 0;
  while (mark_beyond(game, cell, step, length + 1) == mark) length++;
  return length;
}

static bool is_empty(naive *game, int cell) { return game->now.cell[cell] == EMPTY; }

/* ---- Lines ---- */

static void place_in_line(naive *game, int cell) {
  char mark = game->now.cell[cell] = mark_of(game->mover);
  for (int i = 0; i < 8; i++) {
    int back[2] = {-steps[i][0], -steps[i][1]};
    if (run_beyond(game, cell, steps[i], mark) + 1 + run_beyond(game, cell, back, mark) >= game->line)
      naive_end(game, "line", game->mover ? -1 : 1);
  }
  if (!game->ending && !count_of(game, EMPTY)) naive_end(game, "full_board", 0);
}

static void drop(naive *game, int column) {
  place_in_line(game, column + game->columns * run_beyond(game, column, (int[]){1, 0}, EMPTY));
}

const naive_rules naive_gomoku = {is_empty, place_in_line}, naive_connect_four = {is_empty, drop};

/* ---- Othello ---- */

static int outflanked(const naive *game, int player, int cell, const int *step) {
  int length = run_beyond(game, cell, step, mark_of(!player));
  return mark_beyond(game, cell, step, length + 1) == mark_of(player) ? length : 0;
}

static bool flips_any(const naive *game, int player, int cell) {
  for (int i = 0; i < 8 && game->now.cell[cell] == EMPTY; i++)
    if (outflanked(game, player, cell, steps[i])) return true;
  return false;
}

static bool can_move(const naive *game, int player) {
  for (int cell = 0; cell < cells_of(game); cell++)
    if (flips_any(game, player, cell)) return true;
  return false;
}

static bool othello_allows(naive *game, int action) {
  return action < cells_of(game) ? flips_any(game, game->mover, action) : !can_move(game, game->mover);
}

static void othello_play(naive *game, int action) {
  for (int i = 0; i < 8 && action < cells_of(game); i++)
    for (int distance = outflanked(game, game->mover, action, steps[i]); distance >= 0; distance--)
      game->now.cell[action + distance * (steps[i][0] * game->columns + steps[i][1])] = mark_of(game->mover);
  for (int player = 0; player < 2; player++) game->score[player] = (float)count_of(game, mark_of(player));
  if (!can_move(game, 0) && !can_move(game, 1)) naive_end(game, "no_moves", game->score[0] - game->score[1]);
}

static void othello_start(naive *game) {
  char *corner = game->now.cell + (game->rows / 2 - 1) * (game->columns + 1);
  corner[0] = corner[game->columns + 1] = 'o';
  corner[1] = corner[game->columns] = 'x';
}

const naive_rules naive_othello = {othello_allows, othello_play, othello_start};

/* ---- Hex ---- */

static bool reaches_far_edge(const naive *game, board *unvisited, int row, int column) {
  if (mark_at(game, unvisited, row, column) != mark_of(game->mover)) return false;
  unvisited->cell[row * game->columns + column] = EMPTY;
  bool reaches = (game->mover ? column : row) == game->rows - 1;
  for (int i = 0; i < HEXAGON_SIDES; i++)
    reaches |= reaches_far_edge(game, unvisited, row + steps[i][0], column + steps[i][1]);
  return reaches;
}

static bool hex_allows(naive *game, int action) {
  if (action < cells_of(game)) return is_empty(game, action);
  return game->swap && game->mover == 1 && count_of(game, EMPTY) == cells_of(game) - 1;
}

static void hex_play(naive *game, int action) {
  for (int cell = 0; action == cells_of(game); cell++) {
    if (is_empty(game, cell)) continue;
    game->now.cell[cell] = EMPTY;
    action = cell % game->columns * game->columns + cell / game->columns;
  }
  game->now.cell[action] = mark_of(game->mover);
  board unvisited = game->now;
  for (int i = 0; i < game->rows; i++)
    if (reaches_far_edge(game, &unvisited, game->mover ? i : 0, game->mover ? 0 : i))
      naive_end(game, "connection", game->mover ? -1 : 1);
}

const naive_rules naive_hex = {hex_allows, hex_play};
