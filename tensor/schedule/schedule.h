/* The first stage: splits a graph into kernels, and says where each value lives and how each kernel's work divides.
 *
 * An item kernel has one item in each lane, and unrolls the item's cells. A wide kernel has neighbouring cells of one
 * output in its lanes, and loops. A game's graph is a single item kernel. */
#ifndef TENSOR_SCHEDULE_SCHEDULE_H
#define TENSOR_SCHEDULE_SCHEDULE_H

#include "tensor/graph/graph.h"
#include "tensor/lane/lane.h"

#include <simul/runtime.h>

enum { TN_ARRAY_CELLS = 32 }; /* more numbers than this, when an item kernel stores or indexes them, live in memory */

/* ---- Wide kernels ---- */

/* About what one core's own caches hold, and what the last one does. */
enum { TN_NEAR_BYTES = 1 << 20, TN_CACHE_BYTES = 24 << 20 };

/* Their ports are numbered afresh, so that the same work is the same kernel wherever it appears. The target's value
 * says whether it is too large for the caches. The alarm is the memory of a port whose value is a length. */
enum { TN_TARGET_PORT, TN_ANY_PORT, TN_BATCH_PORT, TN_ALARM_PORT = TN_ANY_PORT };

typedef enum tn_form {
  TN_BY_CELLS,    /* each cell is computed where it is stored */
  TN_BY_RUNS,     /* a run along one axis is written from end to end: a ragged row, or a row with totals of its own */
  TN_BY_TURNING,  /* a sparse product, which puts rows in its lanes and turns them back */
  TN_BY_PLACING,  /* each value is stored where its index says */
  TN_BY_SEGMENTS, /* each value is folded into the entry that its id names */
  TN_BY_ENDS,     /* sorted ids are passed over, and each row is given the place where it ends */
} tn_form;

/* These go through their ids in order. */
static inline bool tn_is_scalar_form(tn_form form) { return form == TN_BY_SEGMENTS || form == TN_BY_ENDS; }

enum { TN_DIMENSIONS = 1 + TN_MAX_RANK, TN_NO_DIMENSION = -1 };

/* A kernel's work is a grid of units, which are what threads share. Dimension 0 is the item, and the axes follow. */
typedef struct tn_geometry {
  tn_form form;
  int rank, extent[TN_DIMENSIONS], step[TN_DIMENSIONS];
  int lanes;     /* the dimension that lanes run along, together with any later ones */
  int row, rows; /* another, and how many of its entries share their loops */
  int run;       /* the one that counts runs or tables */
  bool tail;     /* what lies past the last row is one more run */
  int rows_of;   /* the node that a run takes its ends from, or that is turned */
} tn_geometry;

tn_geometry tn_choose_geometry(tn_arena *arena, const tn_graph *graph, const tn_machine *machine);

/* ---- Schedules ---- */

/* Memory that kernels use: first the graph's own ports, by number, and then the temporaries. */
typedef struct tn_buffer {
  uint64_t bytes; /* for each unit of `extent` */
  int extent;     /* 1, TN_ANY or TN_BATCH */
  bool is_output;
} tn_buffer;

enum { TN_NO_BUFFER = -1 };

/* What one port of a kernel is given. */
typedef struct tn_binding {
  int buffer;
  int64_t offset; /* in bytes */
  int length;     /* TN_ANY or TN_BATCH, if the port's value is that length */
  bool as_given;  /* the caller's argument is passed on, even if it has no memory */
} tn_binding;

typedef struct tn_kernel {
  const tn_graph *graph; /* renumbered */
  tn_digest key;
  bool wide;
  bool once; /* an item kernel whose one result serves the whole batch */
  tn_geometry geometry;
  tn_binding *bindings; /* NULL if the caller's arguments are passed as they are */
  int binding_count;
  int target;          /* the buffer that it writes, or none for the item kernel that writes the remaining outputs */
  const tn_node *root; /* what it computes, in the whole graph */
  const char *copied;  /* why it only copies, if it does */
  int watching;        /* the node of its graph that raises an alarm at a bad index, if any (watching.c) */
  int watcher;         /* for a check, the later kernel that does so, if any */
} tn_kernel;

typedef struct tn_schedule {
  const tn_graph *graph; /* the part that the outputs need */
  tn_kernel *kernels;    /* in the order that they run */
  tn_buffer *buffers;
  tn_node *remarks;
  int kernel_count, buffer_count, remark_count;
} tn_schedule;

/* What a launch counts: a wide kernel's units, or else items. */
uint64_t tn_units_of(const tn_kernel *kernel, tn_lengths lengths);

/* With no machine, there is only the graph, for the interpreter. */
tn_schedule *tn_make_schedule(tn_arena *arena, const tn_graph *graph, const tn_machine *machine);
/* The bytes of one item at an INPUT or OUTPUT, in its default format. A run-time length counts as 1. */
uint64_t tn_item_bytes(const tn_node *port);

/* ---- One run (layout.c) ---- */

/* Which kernels a run needs, and where its temporaries lie in one block of memory. */
typedef struct tn_layout_plan {
  enum tn_need { TN_NEVER, TN_AFTER_ALARM, TN_ALWAYS } * runs; /* for each kernel */
  struct tn_lodging {
    uint64_t offset, bytes;
    int first, last; /* the kernels that use it; the first is -1 if it needs no lodging */
    enum tn_need need;
  } *lodgings; /* for each buffer */
  uint64_t bytes;
  uint64_t zeros;    /* the bytes that stand in for inputs without memory */
  uint64_t verdicts; /* and those that each check reports in, in its turn */
} tn_layout_plan;

tn_layout_plan tn_new_layout_plan(tn_arena *arena, const tn_schedule *schedule);
/* With no arguments, every port counts as given. */
void tn_lay_out(const tn_schedule *schedule, tn_lengths lengths, const tn_argument *arguments, tn_layout_plan *plan);
/* The output on a buffer, if it is the verdict of a check. */
const tn_node *tn_verdict_at(const tn_schedule *schedule, int buffer);
uint64_t tn_buffer_bytes(const tn_buffer *buffer, tn_lengths lengths);

#endif
