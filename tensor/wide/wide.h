/* What the files that lower wide kernels share.
 *
 * A wide kernel has one output. Each of its cells is pulled from the inputs through everything before it, so no tensor
 * between them is stored. A block of points is pulled at once: they share the loop of each reduction, and the loads
 * that they have in common are merged, which is what makes a matrix product run from registers. */
#ifndef TENSOR_WIDE_WIDE_H
#define TENSOR_WIDE_WIDE_H

#include "tensor/lower/lower.h"

enum { TN_MAX_POINTS = 48 };
/* A kernel with no more nodes than this can afford several copies of its code. */
enum { TN_FEW_NODES = 12 };

/* A place along one axis, in each lane: base + fixed[lane] + scattered. Keeping the three apart shows when a load is
 * contiguous, and when a division can be done at compile time. */
typedef struct tn_coordinate {
  int64_t fixed[TN_PARTS];
  int64_t multiple;  /* that the base is known to be of; 0 if there is no base */
  tn_lane base;      /* uniform, or none */
  tn_lane scattered; /* varying, or none */
} tn_coordinate;

/* One cell of a node in each lane. Memory is touched only where both masks hold. */
typedef struct tn_point {
  tn_coordinate item, at[TN_MAX_RANK];
  tn_coordinate flat; /* the row-major index, if `has_flat` */
  tn_coordinate row;  /* of `ends`, if at[0] is known to lie in it */
  tn_lane inside;     /* uniform */
  tn_lane lanes;      /* varying, or constant */
  tn_lane real;       /* the row is not the tail */
  int ends, has_flat, unused;
} tn_point;

typedef struct tn_points {
  int count;
  tn_point *at;
  tn_digest *digests; /* once they have been pulled */
} tn_points;

typedef struct tn_lanes {
  tn_lane at[TN_MAX_POINTS];
} tn_lanes;

typedef struct tn_puller {
  tn_code *code;
  const tn_graph *graph;
  const tn_geometry *geometry;
  tn_lengths expected; /* only for counting how often loops run */
  struct tn_memo **memos;
  int watching; /* as in tn_kernel */
  bool needs_64_bits;
  bool reading_ahead; /* what is loaded now will be followed by what lies after it */
} tn_puller;

#define OP(name, a, b) tn_code_op(w->code, TN_LANE_##name, a, b)
#define BY(name, a, constant) tn_code_by(w->code, TN_LANE_##name, a, constant)
#define WORD(constant) tn_code_word(w->code, (uint64_t)(constant))
#define SELECT(mask, a, b) tn_code_select(w->code, mask, a, b)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument */
#define EACH_POINT(i, points) for (int i = 0; (i) < (points)->count; (i)++)

static inline const tn_node *tn_wide_node(const tn_puller *w, int id) { return &w->graph->nodes[id]; }

static inline tn_coordinate *tn_along_dimension(tn_point *point, int dimension) {
  return dimension ? &point->at[dimension - 1] : &point->item;
}

/* ---- coordinates.c ---- */

tn_coordinate tn_at_constant(const tn_puller *w, int64_t place);
/* Any value that is not negative. */
tn_coordinate tn_at_value(const tn_puller *w, tn_lane value, int64_t multiple);
/* `from`, and then `first` more in the first lane and one more in each of the others. */
tn_coordinate tn_at_lanes(const tn_puller *w, tn_coordinate from, int64_t first);
/* a + b * scale */
tn_coordinate tn_at_sum(tn_puller *w, tn_coordinate a, tn_coordinate b, int64_t scale);
/* Returns the remainder, and leaves the quotient in `place`. */
tn_coordinate tn_at_divide(tn_puller *w, tn_coordinate *place, int64_t divisor);
/* Whether the fixed part rises evenly, and by how much. */
bool tn_at_is_even(const tn_puller *w, const tn_coordinate *place, int64_t *step);
bool tn_at_varies(const tn_puller *w, tn_coordinate place);
tn_lane tn_at_lane_value(tn_puller *w, tn_coordinate place);
/* Whether it is from 0 up to an extent, which may be a run-time length. */
tn_lane tn_at_below(tn_puller *w, tn_coordinate place, int extent);
tn_lane tn_extent(tn_puller *w, int extent);
tn_coordinate tn_flat_index(tn_puller *w, tn_shape shape, const tn_point *point);
/* Where a point is in an INPUT, OUTPUT or CONSTANT that is not packed, or with `index` that element of it. */
tn_address tn_address_of(tn_puller *w, const tn_node *node, const tn_point *point);
tn_address tn_element_of(tn_puller *w, const tn_node *node, const tn_point *point, tn_coordinate index);

/* Asks for memory that will soon be needed. It need not exist. */
void tn_prefetch(tn_puller *w, tn_address address, int bytes_further);

/* ---- pull.c ---- */

tn_points tn_new_points(tn_puller *w, int count);
/* The item and masks of each point, with every coordinate zero. */
tn_points tn_blank_points(tn_puller *w, const tn_points *like);
tn_points tn_copy_points(tn_puller *w, const tn_points *points);
void tn_require(tn_puller *w, tn_point *point, tn_lane condition);
bool tn_point_varies(const tn_puller *w, const tn_point *point);
tn_lanes tn_pull(tn_puller *w, int id, tn_points *points);
tn_lane tn_pull_one(tn_puller *w, int id, tn_point point);
/* Entry `place` of a node with one axis, for the item and within the masks of `point`. */
tn_lane tn_pull_entry(tn_puller *w, int id, const tn_point *point, tn_coordinate place);
/* Gives a node these values at these points, for as long as the current scope is open. */
void tn_remember(tn_puller *w, int id, tn_points *points, const tn_lanes *values);
/* Computes, before a loop along `axis` is opened, the totals that the node will need of each row. */
void tn_hoist(tn_puller *w, int id, tn_points *points, int axis);

/* ---- runs.c ---- */

/* Entries of an axis, and about how many they are. */
typedef struct tn_stretch {
  tn_lane begin, end;
  double expected;
  bool is_long;  /* as far as the shapes tell */
  bool is_whole; /* a multiple of TN_PARTS */
} tn_stretch;

tn_stretch tn_whole_run(tn_puller *w, int extent);
/* A row of `ends`, clipped to an axis of that extent. With `tail`, it may be the one past the last. */
tn_stretch tn_row_run(tn_puller *w, int ends, const tn_point *point, tn_coordinate row, int extent, bool tail);
/* Parts a long uniform run into whole blocks, which need no masks, and the rest. Returns how many parts there are. */
int tn_split_run(tn_puller *w, tn_stretch run, tn_stretch parts[2]);
/* Opens a loop over a uniform run, unless it has one step. Returns its place, and the scope to give tn_end_run(). */
tn_coordinate tn_begin_run(tn_puller *w, tn_stretch run, int step, tn_lane *outer);
void tn_end_run(tn_puller *w, tn_lane outer);
/* Opens a loop over the set bits of a uniform word, and returns the place of each. End it with tn_code_close(). */
tn_lane tn_each_bit(tn_puller *w, tn_lane word, double expected);
/* The points that hold `count` entries of a run, from `first`. */
tn_points tn_lanes_along(tn_puller *w, const tn_point *base, int axis, tn_stretch run, tn_coordinate first, int count);
tn_lane tn_new_total(tn_puller *w, tn_type type, tn_lane start, bool varying);
tn_lanes tn_pull_fold(tn_puller *w, const tn_node *node, tn_points *points);

/* ---- lanes.c ---- */

/* Lane i of the result is lane (i & keep) ^ flip, of b if i & pick and otherwise of a. Threads have only a. */
tn_lane tn_shuffle(tn_puller *w, tn_lane a, tn_lane b, int keep, int flip, int pick);
/* The rest are for vectors only. */
tn_lane tn_bits_of(tn_puller *w, tn_lane mask);
void tn_transpose_lanes(tn_puller *w, tn_lanes *square);
/* If as many points as there are lanes are neighbours in an input while their lanes are not, loads them the other way
 * round and transposes them. Otherwise it leaves `cells` as they are. */
void tn_load_turned(tn_puller *w, const tn_node *input, const tn_point *points, tn_lane *cells);
int tn_new_vectors(tn_puller *w, int count);
tn_address tn_vector_at(tn_puller *w, int vectors, tn_lane index);

/* A point and a run, set aside so that each lane can be read alone. */
typedef struct tn_lanes_apart {
  tn_point point;
  tn_stretch run;
  tn_address places[TN_DIMENSIONS], mask, begin, end;
  int64_t steps[TN_DIMENSIONS];
} tn_lanes_apart;
tn_lanes_apart tn_take_lanes_apart(tn_puller *w, const tn_point *point, tn_stretch run);

/* One lane of those, the same in every lane. */
typedef struct tn_lane_turn {
  tn_point point;
  tn_stretch run;
  tn_lane exists;
} tn_lane_turn;
tn_lane_turn tn_one_lane(tn_puller *w, const tn_lanes_apart *all, tn_coordinate lane);

/* ---- Writers (write.c, ends.c, rows.c, sparse.c). The points are those of one unit. ---- */

void tn_store_cells(tn_puller *w, const tn_points *points, const tn_lanes *cells);
void tn_store_entry(tn_puller *w, tn_point point, tn_lane place, tn_lane value);
/* Raises the alarm if any lane has a fault, provided that this is the node that watches. */
void tn_raise_alarm(tn_puller *w, int id, tn_lane fault);
tn_lane tn_all_is_well(tn_puller *w);
void tn_write_ends(tn_puller *w, tn_points *points);
void tn_write_runs(tn_puller *w, tn_points *points);
void tn_write_segments(tn_puller *w, tn_points *points);
void tn_write_turned(tn_puller *w, tn_points *rows);
static inline const tn_node *tn_output_of(const tn_puller *w) { return tn_wide_node(w, w->graph->count - 1); }
static inline int tn_root_of(const tn_puller *w) { return tn_output_of(w)->operands[0]; }

#endif
