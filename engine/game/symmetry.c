/* Symmetries. Each is a turn of the board, which moves the cells of positions and observations, and renumbers actions.
 */
#include "engine/game/game.h"

#include <string.h>

int sim_turn_cell(int turn, int rows, int columns, int cell) {
  int row = turn & SIM_TRANSPOSE ? cell % columns : cell / columns;
  int column = turn & SIM_TRANSPOSE ? cell / columns : cell % columns;
  return (turn & SIM_FLIP_ROWS ? rows - 1 - row : row) * columns +
         (turn & SIM_FLIP_COLUMNS ? columns - 1 - column : column);
}

/* The last two axes of a tensor. One with fewer has nothing to turn. */
typedef struct plane {
  int rows, columns, cells;
} plane;

static plane plane_of(tn_shape shape) {
  if (shape.rank < 2) return (plane){1, 1, 1};
  int rows = shape.extent[shape.rank - 2], columns = shape.extent[shape.rank - 1];
  return (plane){rows, columns, rows * columns};
}

static int turn_within(plane p, int turn, int cell) {
  return cell - cell % p.cells + sim_turn_cell(turn, p.rows, p.columns, cell % p.cells);
}

/* With channels last, each cell of a plane is a run of that many. */
static plane observed_plane(const sim_facts *facts, int *run) {
  tn_shape shape = facts->info.observation_shape;
  *run = facts->channels_last && shape.rank > 2 ? shape.extent[--shape.rank] : 1;
  return plane_of(shape);
}

int sim_observed_cells(const sim_facts *facts) { return observed_plane(facts, &(int){}).cells; }

static int turn_of(const sim_game *game, int symmetry) {
  return symmetry > 0 && symmetry < game->facts.info.symmetry_count ? game->facts.setup.symmetries[symmetry - 1] : 0;
}

static int turn_action(const sim_facts *facts, const sim_rules *rules, int turn, int action) {
  plane board = plane_of(facts->variables[0].shape);
  if (rules->turn_action) return rules->turn_action(facts->option, turn, action);
  if (facts->setup.grid.style == SIM_COLUMNS) board.rows = 1;
  return action < board.rows * board.columns ? sim_turn_cell(turn, board.rows, board.columns, action) : action;
}

static bool can_turn(const sim_facts *facts, int turn) {
  int run;
  plane seen = observed_plane(facts, &run);
  bool square = seen.rows == seen.columns;
  for (int i = 0; i < facts->info.field_count; i++)
    square &= plane_of(facts->info.fields[i].shape).rows == plane_of(facts->info.fields[i].shape).columns;
  return turn > 0 && turn < SIM_MAX_SYMMETRIES && (square || turn < SIM_TRANSPOSE);
}

tn_status sim_map_actions(sim_game *game, const sim_rules *rules, tn_error *error) {
  sim_facts *facts = &game->facts;
  for (int action = 0; action < facts->info.actions; action++) game->actions[action].images[0] = action;
  int *count = &facts->info.symmetry_count;
  for (*count = 1; *count < SIM_MAX_SYMMETRIES && facts->setup.symmetries[*count - 1]; ++*count) {
    int turn = facts->setup.symmetries[*count - 1];
    if (!can_turn(facts, turn))
      return tn_fail(error, TN_INVALID,
                     "%s: its symmetry %d is not a turn from 1 to 7, or transposes what is not square", rules->name,
                     turn);
    bool taken[SIM_MAX_ACTIONS] = {};
    for (int action = 0; action < facts->info.actions; action++) {
      int image = game->actions[action].images[*count] = turn_action(facts, rules, turn, action);
      if (image < 0 || image >= facts->info.actions || taken[image])
        return tn_fail(error, TN_INVALID, "%s: the turn %d takes action %d to %d, which is out of range or taken",
                       rules->name, turn, action, image);
      taken[image] = true;
    }
  }
  return TN_OK;
}

void sim_symmetry_maps(const sim_game *game, int symmetry, int32_t *actions, int32_t *cells) {
  const sim_game_info *info = &game->facts.info;
  int turn = turn_of(game, symmetry), run;
  plane seen = observed_plane(&game->facts, &run);
  for (int action = 0; actions && action < info->actions; action++)
    actions[action] = game->actions[action].images[turn ? symmetry : 0];
  for (int cell = 0, count = (int)tn_cells(info->observation_shape); cells && cell < count; cell++)
    cells[cell] = turn_within(seen, turn, cell / run) * run + cell % run;
}

void sim_symmetry_apply(const sim_game *game, int symmetry, const void *position, void *image) {
  const sim_game_info *info = &game->facts.info;
  memset(image, 0, info->position_bytes);
  for (const sim_position_field *field = info->fields; field < info->fields + info->field_count; field++) {
    size_t size = (size_t)tn_type_bytes(field->type);
    for (int cell = 0, count = (int)tn_cells(field->shape); cell < count; cell++)
      memcpy((char *)image + field->offset +
                 (size_t)turn_within(plane_of(field->shape), turn_of(game, symmetry), cell) * size,
             (const char *)position + field->offset + (size_t)cell * size, size);
  }
}
