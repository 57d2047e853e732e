/* Ideas that board games share, for use in rules. A board is a bool tensor whose last two axes are rows and columns.
 * Call a function that ends in _at without that ending or its site: sim_flood(seeds, within, directions). */
#ifndef SIMUL_BOARD_H
#define SIMUL_BOARD_H

#include <simul/rules.h>

/* The steps that lead from a cell to its neighbours. */
typedef struct sim_directions {
  int count;
  tn_offset steps[8];
} sim_directions;

extern const sim_directions sim_orthogonal, sim_hexagonal, sim_eight_ways;

static inline tn_offset sim_times(int count, tn_offset step) {
  return (tn_offset){count * step.rows, count * step.columns};
}

tn_value sim_neighbours_at(tn_site site, tn_value cells, const sim_directions *directions);
/* The cells of `within` that are joined to `seeds` through it. */
tn_value sim_flood_at(tn_site site, tn_value seeds, tn_value within, const sim_directions *directions);
/* The cells in a row beyond `from`, as far as they are all in `through`. A run is followed for `longest`
 * cells at least, and perhaps further. */
tn_value sim_run_from_at(tn_site site, tn_value from, tn_value through, tn_offset step, int longest);
/* The cells that pieces on `from` reach by sliding over `empty` ones, the first that is not empty included. */
tn_value sim_ray_at(tn_site site, tn_value from, tn_value empty, tn_offset step);
/* Whether `length` cells stand in a row, column or diagonal. */
tn_value sim_has_line_at(tn_site site, tn_value cells, int length);
/* The board whose only true cells are one row, or one column. */
tn_value sim_row_at(tn_site site, tn_graph *graph, tn_shape board, int row);
tn_value sim_column_at(tn_site site, tn_graph *graph, tn_shape board, int column);
/* The cells as actions, and then one more action such as a pass. */
tn_value sim_cells_and_at(tn_site site, tn_value cells, tn_value last_action);

/* ---- Repetition. `keys` is a derived field of u64, a ring that holds the key of the position at each ply. ---- */

tn_value sim_remember_at(tn_site site, tn_value keys, tn_value ply, tn_value key);

typedef struct sim_repeats {
  tn_value count;    /* i32: the earlier plies with this key */
  tn_value furthest; /* i32: how many plies ago the first of those was, or 0 */
} sim_repeats;
/* Looks for the key of the position at `ply` among every second ply before it, going back at most `window` (an i32) and
 * never past the start of the game or the length of the ring. */
sim_repeats sim_find_repeats_at(tn_site site, tn_value keys, tn_value ply, tn_value key, tn_value window);

/* ---- Earlier boards, for observations. Recording one writes that board alone, however long the history. ---- */

/* A derived field that holds the last `depth` boards of this shape. */
sim_field sim_history_field(const char *name, tn_shape board, int depth);
/* Records the board as it is before the action at `ply`. */
tn_value sim_record_board_at(tn_site site, tn_value history, tn_value ply, tn_value board);
/* The board from 1 to `depth` plies ago; empty if the game had not begun. */
tn_value sim_recall_board_at(tn_site site, tn_value history, tn_value ply, int back, tn_shape board);

/* ---- Two players who alternate, with their stones in field 0 as bool[2, rows, columns], the mover's first ---- */

tn_shape sim_board_shape(const sim_state *state);
tn_value sim_mine(const sim_state *state);
tn_value sim_theirs(const sim_state *state);
tn_value sim_empty(const sim_state *state);
/* Ends the turn, given the stones of the player who moved and of the opponent. */
void sim_end_turn_at(tn_site site, sim_state *state, tn_value mine, tn_value theirs);
/* Exchanges the entries of a pair where `condition` holds. */
tn_value sim_swap_if_at(tn_site site, tn_value condition, tn_value pair);
/* The stones, with those of `player` first. */
tn_value sim_stones_seen_by(const sim_state *state, tn_value player);
/* Reorders a pair from (mover, opponent) to (player 0, player 1). */
tn_value sim_by_player_at(tn_site site, const sim_state *state, tn_value pair);
/* The payoff when the player who has just moved wins if `won`, and otherwise nobody does. */
tn_value sim_last_mover_wins_at(tn_site site, const sim_state *state, tn_value won);
/* The payoff when the higher of two f32 scores wins. */
tn_value sim_higher_wins_at(tn_site site, tn_value scores);
/* Whether some cell holds a stone of each player. */
tn_value sim_stones_overlap(const sim_state *state);

#define SIM_OVERLAP_FLAW "a cell holds both players' stones"

/* ---- The macros, by which a mistake is reported at the caller's line ---- */

#define sim_neighbours(...) sim_neighbours_at(TN_HERE, __VA_ARGS__)
#define sim_flood(...) sim_flood_at(TN_HERE, __VA_ARGS__)
#define sim_run_from(...) sim_run_from_at(TN_HERE, __VA_ARGS__)
#define sim_ray(...) sim_ray_at(TN_HERE, __VA_ARGS__)
#define sim_has_line(...) sim_has_line_at(TN_HERE, __VA_ARGS__)
#define sim_row(...) sim_row_at(TN_HERE, __VA_ARGS__)
#define sim_column(...) sim_column_at(TN_HERE, __VA_ARGS__)
#define sim_cells_and(...) sim_cells_and_at(TN_HERE, __VA_ARGS__)
#define sim_end_turn(...) sim_end_turn_at(TN_HERE, __VA_ARGS__)
#define sim_swap_if(...) sim_swap_if_at(TN_HERE, __VA_ARGS__)
#define sim_by_player(...) sim_by_player_at(TN_HERE, __VA_ARGS__)
#define sim_last_mover_wins(...) sim_last_mover_wins_at(TN_HERE, __VA_ARGS__)
#define sim_higher_wins(...) sim_higher_wins_at(TN_HERE, __VA_ARGS__)
#define sim_remember(...) sim_remember_at(TN_HERE, __VA_ARGS__)
#define sim_find_repeats(...) sim_find_repeats_at(TN_HERE, __VA_ARGS__)
#define sim_record_board(...) sim_record_board_at(TN_HERE, __VA_ARGS__)
#define sim_recall_board(...) sim_recall_board_at(TN_HERE, __VA_ARGS__)

#endif
