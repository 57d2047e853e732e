/* A tree for each slot of a batch, and the scratch games in which their simulations are played. */
#ifndef AGENTS_SEARCH_SEARCH_H
#define AGENTS_SEARCH_SEARCH_H

#include "agents/networks/networks.h"
#include "agents/search/root_routines.h"

#define SIM_SEARCH_TEXTS                                                                                               \
  tn_text_mix_routines, tn_text_float_routines, tn_text_tree_routines, tn_text_rule_routines, tn_text_search_routines, \
      tn_text_root_routines
extern const char tn_text_mix_routines[], tn_text_float_routines[], tn_text_tree_routines[], tn_text_rule_routines[],
    tn_text_search_routines[], tn_text_root_routines[];

/* On the CPU, a search is fastest while the tops of its trees stay in the cache. */
enum { SIM_TREES_PER_THREAD = 128, SIM_WIDEST_ROOT = 1024 };

/* Where some trees at a time are searched (desk.c). */
typedef struct sim_desk {
  sim_runner *runner;
  sim_evaluator evaluator;
  sim_pool pool;
  sim_store roots, scratch;
  root_job job;
  sim_twins order, moving, arrived, faults;
  float *playouts;
} sim_desk;

/* `job` has the settings and the trees. Close a desk even if opening it failed. */
tn_status sim_desk_open(sim_desk *desk, const sim_agent *agent, sim_runner *runner, int64_t size, root_job job,
                        tn_error *error);
void sim_desk_close(sim_desk *desk);
/* Decides for some slots of a store, which are listed on the host. */
tn_status sim_desk_search(sim_desk *desk, const sim_store *store, const int *slots, int64_t count,
                          sim_progress progress, tn_error *error);

typedef struct sim_search {
  sim_batch *batch;
  sim_pool pool;
  tree *trees;
  int *slots;
  sim_desk *desks;
  sim_runner *runners; /* one for each desk, unless there is one desk */
  int desk_count;
} sim_search;

uint64_t sim_search_bytes(const sim_agent *agent, int64_t size);
/* Close it even if opening failed. */
tn_status sim_search_open(sim_search *search, const sim_agent *agent, sim_batch *batch, sim_purpose purpose,
                          tn_error *error);
void sim_search_close(sim_search *search);
/* Decides for the slots that are true in `wanted`, a host array. Their rows of the verdicts must start as zeros. */
tn_status sim_search_run(sim_search *search, const bool *wanted, verdicts out, sim_progress progress, tn_error *error);
tn_status sim_search_measure(sim_search *search, sim_tree_size *size, tn_error *error);

#endif
