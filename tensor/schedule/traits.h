/* What the files of the scheduler share. */
#ifndef TENSOR_SCHEDULE_TRAITS_H
#define TENSOR_SCHEDULE_TRAITS_H

#include "tensor/schedule/schedule.h"

enum { TN_DENSE_ROWS = -1 };

typedef struct tn_traits {
  bool wide;          /* only a wide kernel computes it */
  bool pullable;      /* a wide kernel can */
  bool stored;        /* wide kernels read it from memory */
  bool by_items;      /* an item kernel stores it */
  bool read_by_items; /* one reads it from memory */
  int users;

  /* Of computing it from what is stored: */
  int work;   /* roughly, the operations for one cell */
  bool loops; /* each cell takes a loop */
  bool folds; /* which needs all the lanes for itself */
  int rows;   /* it is best done row by row: the ends of a SPREAD, a SPARSE node, TN_DENSE_ROWS, or 0 */
} tn_traits;

/* Decides which values of a whole graph are stored. */
tn_traits *tn_decide_traits(tn_arena *arena, const tn_graph *graph);
/* The same facts for the graph of one wide kernel, in which nothing more is stored. */
tn_traits *tn_kernel_traits(tn_arena *arena, const tn_graph *graph);
/* Whether a VIEW repeats each cell of its source along its own last axis, and in no other way. */
bool tn_spreads_along_row(const tn_graph *graph, const tn_node *view);

/* canonical.c: the part of `graph` that its outputs need, with each CHECK made an output, each REMARK moved
 * to the schedule, and operations that do not suit the machine replaced. */
void tn_make_canonical(tn_arena *arena, tn_schedule *schedule, const tn_graph *graph, const tn_machine *machine);
/* Moves a graph that was built in scratch into the arena, and frees it even if it has failed. */
tn_graph *tn_adopt(tn_arena *arena, tn_graph *built);

/* watching.c: the CHECK of a node's indices, if the node would notice every fault that it finds. */
int tn_check_before(const tn_graph *graph, const tn_node *node);
/* Makes such a node, with the port of that check's verdict. */
int tn_make_watching(tn_graph *graph, tn_node node, int port);
/* Lets the latest kernel, a wide one, stand in for a check if it can. */
void tn_set_watch(tn_schedule *schedule);

/* Part of a buffer, counted in cells. */
typedef struct tn_window {
  bool exists, per_item, packed;
  int buffer;
  int64_t offset, strides[TN_MAX_RANK], item_stride;
} tn_window;

/* A value to compute, or to copy from its home, and where it goes. */
typedef struct tn_write {
  int value;
  int ends; /* only these rows are written */
  tn_window to;
  bool copies;
  int turn;
  const char *why; /* it is, in effect, a copy */
} tn_write;

typedef struct tn_scheduler {
  tn_arena *arena;
  const tn_graph *graph;
  const tn_machine *machine;
  tn_schedule *schedule;
  tn_traits *traits;
  tn_window *homes; /* for each node */
} tn_scheduler;

bool tn_is_contiguous(const tn_window *window, tn_shape shape);

/* kernels.c. Both list in `sources` the stored values and the ports that a kernel reads, and return how many. */
int tn_sources_of_write(const tn_scheduler *s, const tn_write *write, int *sources);
int tn_sources_of_items(const tn_scheduler *s, const int *roots, int count, int *sources);
void tn_add_write_kernels(tn_scheduler *s, const tn_write *write);
void tn_add_output_kernel(tn_scheduler *s, const int *outputs, int count);

#endif
