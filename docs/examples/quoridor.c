/* Quoridor for two. A turn moves your pawn one cell, or places a wall that is two cells long. No wall may cut either
 * pawn off from its goal, the far row. Player 0 starts on the bottom row, and the first to arrive wins.
 *
 * A wall is kept on the cell whose lower right corner is its middle. Pairs are by player, or horizontal and vertical.
 */
#include <simul/board.h>

enum { SIZE, WALLS_EACH };
enum { PAWNS, WALLS, STOCK };
enum { ARRIVAL = 1 };
enum { PAWN_COUNT = 1, CUT_OFF };

static const tn_offset up = {-1, 0}, down = {1, 0}, left = {0, -1}, right = {0, 1};

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  int size = option[SIZE];
  *setup = (sim_setup){
      .players = 2,
      .actions = 3 * size * size, /* a plane of cells to move to, and one for each kind of wall */
      .max_plies = 4 * size * size,
      .fields = {[PAWNS] = {"pawns", TN_BOOL, TN_SHAPE(2, size, size)},
                 [WALLS] = {"walls", TN_BOOL, TN_SHAPE(2, size, size)},
                 [STOCK] = {"stock", TN_U8, TN_SHAPE(2)}},
      .reasons = {[ARRIVAL] = {"arrival"}},
      .flaws = {[PAWN_COUNT] = "each player needs one pawn, on a cell of its own",
                [CUT_OFF] = "a pawn has no way to its goal"},
      .zero_sum = true,
  };
  return size % 2 ? NULL : "size must be odd, so that the pawns start in the middle of their rows";
}

static tn_value row(const sim_state *s, int index) { return sim_row(s->graph, sim_board_shape(s), index); }
static tn_value column(const sim_state *s, int index) { return sim_column(s->graph, sim_board_shape(s), index); }
static tn_value goals(const sim_state *s) { return tn_stack(row(s, 0), row(s, s->option[SIZE] - 1)); }
static tn_value each_has_any(tn_value pair) {
  return tn_stack(tn_any(tn_chip(pair, 0, 0)), tn_any(tn_chip(pair, 0, 1)));
}

static void start(sim_state *s) {
  s->field[PAWNS] = tn_and(tn_flip(goals(s), 0), column(s, s->option[SIZE] / 2));
  s->field[STOCK] = tn_add(s->field[STOCK], s->option[WALLS_EACH]);
}

/* ---- Pawns ---- */

/* Where `cells` get to in one step, if no wall is in the way. */
static tn_value walk(tn_value cells, tn_value walls, tn_offset step) {
  tn_value across = tn_chip(walls, 0, step.rows ? 0 : 1);
  tn_value closed = tn_or(across, tn_shift(across, step.rows ? right : down)); /* below a cell, or to its right */
  if (step.rows + step.columns > 0) return tn_shift(tn_without(cells, closed), step);
  return tn_without(tn_shift(cells, step), closed);
}

static tn_value walk_any_way(tn_value cells, tn_value walls) {
  return tn_or(tn_or(walk(cells, walls, up), walk(cells, walls, down)),
               tn_or(walk(cells, walls, left), walk(cells, walls, right)));
}

/* A pawn jumps straight over the other if it can, and otherwise to either side of it. */
static tn_value pawn_moves(const sim_state *s) {
  tn_value walls = s->field[WALLS], both = tn_reduce(TN_MAX, s->field[PAWNS], 0);
  tn_value mine = tn_take(s->field[PAWNS], s->to_play), cells = walk_any_way(mine, walls);
  for (int i = 0; i < sim_orthogonal.count; i++) {
    tn_value met = tn_and(walk(mine, walls, sim_orthogonal.steps[i]), both);
    tn_value beyond = walk(met, walls, sim_orthogonal.steps[i]);
    cells = tn_or(cells, tn_where(tn_any(beyond), beyond, walk_any_way(met, walls)));
  }
  return tn_without(cells, both);
}

/* ---- Walls ---- */

/* Floods from both pawns at once, until both are at their goals or nothing more is reached. */
static tn_value both_can_arrive(const sim_state *s, tn_value walls) {
  tn_value reached = s->field[PAWNS], growing = tn_number(s->graph, TN_BOOL, true), arrived = tn_not(growing);
  TN_WHILE (tn_without(growing, arrived), tn_cells(sim_board_shape(s)), &reached, &growing, &arrived) {
    tn_value more = tn_without(walk_any_way(reached, walls), reached);
    reached = tn_or(reached, more);
    growing = tn_any(more);
    arrived = tn_all(each_has_any(tn_and(reached, goals(s))));
  }
  return arrived;
}

/* The corners at one end of each wall, and at the other. */
static tn_value along(tn_value pair, int way) {
  return tn_stack(tn_shift(tn_chip(pair, 0, 0), (tn_offset){0, way}),
                  tn_shift(tn_chip(pair, 0, 1), (tn_offset){way, 0}));
}

static tn_value wall_moves(const sim_state *s) {
  int last = s->option[SIZE] - 1;
  tn_value walls = s->field[WALLS], inner = tn_not(tn_or(row(s, last), column(s, last)));
  tn_value covered = tn_or(walls, tn_or(along(walls, 1), along(walls, -1)));
  tn_value fitting = tn_without(inner, tn_or(covered, tn_flip(walls, 0)));
  fitting = tn_and(fitting, tn_ne(tn_take(s->field[STOCK], s->to_play), 0));

  /* A wall can close a way only if at least two of its three corners touch another wall or the edge. */
  tn_value open = tn_broadcast(tn_without(inner, tn_reduce(TN_MAX, covered, 0)), tn_shape_of(walls));
  tn_value one_end = along(open, 1), other_end = along(open, -1);
  tn_value doubtful = tn_without(fitting, tn_where(open, tn_or(one_end, other_end), tn_and(one_end, other_end)));

  /* The body, with the flood inside it, is compiled once, and runs for each doubtful wall. */
  TN_WHILE (tn_any(doubtful), tn_cells(tn_shape_of(walls)), &doubtful, &fitting) {
    tn_value wall = tn_first(doubtful);
    fitting = tn_where(both_can_arrive(s, tn_or(walls, wall)), fitting, tn_without(fitting, wall));
    doubtful = tn_without(doubtful, wall);
  }
  return fitting;
}

/* ---- The game ---- */

static tn_value legal(const sim_state *s) { return tn_concat(0, tn_stack(pawn_moves(s)), wall_moves(s)); }

static void play(sim_state *s, tn_value action) {
  tn_value planes = tn_one_hot(action, TN_SHAPE(3, s->option[SIZE], s->option[SIZE]));
  tn_value cell = tn_chip(planes, 0, 0), walking = tn_any(cell), mover = tn_one_hot(s->to_play, TN_SHAPE(2));
  s->field[PAWNS] = tn_where(tn_reshape(tn_and(mover, walking), TN_SHAPE(2, 1, 1)), cell, s->field[PAWNS]);
  s->field[WALLS] = tn_or(s->field[WALLS], tn_slice(planes, 0, 1, 2));
  s->field[STOCK] = tn_sub(s->field[STOCK], tn_cast(tn_without(mover, walking), TN_U8));
  s->to_play = tn_xor(s->to_play, 1);
}

static tn_value have_arrived(const sim_state *s) { return each_has_any(tn_and(s->field[PAWNS], goals(s))); }
static tn_value ending(const sim_state *s) { return tn_where(tn_any(have_arrived(s)), ARRIVAL, 0); }
static tn_value payoff(const sim_state *s, tn_value reason) {
  return sim_higher_wins(tn_cast(have_arrived(s), TN_F32));
}

/* Seven planes: your pawn, the other pawn, the two kinds of wall, and then three that levels() makes into numbers. */
static tn_value observe(const sim_state *s, tn_value player) {
  tn_value everywhere = tn_full(s->graph, TN_BOOL, TN_SHAPE(3, s->option[SIZE], s->option[SIZE]), true);
  return tn_concat(0, sim_swap_if(tn_eq(player, 1), s->field[PAWNS]), s->field[WALLS], everywhere);
}

/* Your walls in stock, the other player's, and which player you are. */
static tn_value levels(const sim_state *s, tn_value player) {
  return tn_concat(0, tn_full(s->graph, TN_F32, TN_SHAPE(4), 1),
                   tn_cast(sim_swap_if(tn_eq(player, 1), s->field[STOCK]), TN_F32), tn_stack(tn_cast(player, TN_F32)));
}

static tn_value settle(sim_state *s) {
  tn_value pawns = s->field[PAWNS];
  tn_value two_cells = tn_and(tn_eq(tn_sum(pawns), 2), tn_eq(tn_sum(tn_reduce(TN_MAX, pawns, 0)), 2));
  tn_value one_each = tn_and(two_cells, tn_all(each_has_any(pawns)));
  return tn_where(one_each, tn_where(both_can_arrive(s, s->field[WALLS]), 0, CUT_OFF), PAWN_COUNT);
}

/* ---- Text, which is ordinary C. Moves are e8, a1h and a1v, with a1 at the top left. ---- */

static void name_action(const int *option, int action, char name[SIM_NAME_BYTES]) {
  static const char *const kinds[] = {"", "h", "v"};
  int size = option[SIZE];
  snprintf(name, SIM_NAME_BYTES, "%c%d%s", 'a' + action % size, action / size % size + 1, kinds[action / size / size]);
}

static void draw(const sim_fields *position, FILE *file) {
  int size = position->option[SIZE], cells = size * size;
  const bool *pawns = position->field[PAWNS], *horizontal = position->field[WALLS], *vertical = horizontal + cells;
  const uint8_t *stock = position->field[STOCK];
  fputs(" ", file);
  for (int x = 0; x < size; x++) fprintf(file, "%4c", 'a' + x);
  for (int y = 0; y < size; y++) {
    fprintf(file, "\n%2d ", y + 1);
    for (int cell = y * size; cell < (y + 1) * size; cell++)
      fprintf(file, " %c %c",
              pawns[cell]           ? 'x'
              : pawns[cells + cell] ? 'o'
                                    : '.',
              vertical[cell] || (y && vertical[cell - size]) ? '|' : ' ');
    fputs("\n   ", file);
    for (int x = 0, cell = y * size; x < size; x++, cell++)
      fprintf(file, "%s%c", horizontal[cell] || (x && horizontal[cell - 1]) ? "---" : "   ",
              horizontal[cell] ? '-'
              : vertical[cell] ? '|'
                               : ' ');
  }
  fprintf(file, "\nwalls in stock: x %d, o %d\n", stock[0], stock[1]);
}

const sim_rules sim_user_rules = {
    .name = "quoridor",
    .summary = "Race a pawn across the board, and wall the other's way",
    .options = {[SIZE] = {"size", SIM_INTEGER, .standard = 9, .least = 3, .most = 13},
                [WALLS_EACH] = {"walls", SIM_INTEGER, .standard = 10, .least = 0, .most = 30}},
    .declare = declare,
    .start = start,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .levels = levels,
    .settle = settle,
    .name_action = name_action,
    .notation = &(const sim_notation){.draw = draw},
};
