/* The fixed set of kernels that every game has. */
#include "engine/kernels/kernels.h"

static const struct {
  const char *name;
  void (*build)(sim_slot *slot);
} kernels[SIM_KERNELS] = {
    [SIM_BEGIN] = {"begin", sim_build_begin},    [SIM_CHECK] = {"check", sim_build_check},
    [SIM_STEP] = {"step", sim_build_step},       [SIM_VIEW] = {"view", sim_build_view},
    [SIM_SAMPLE] = {"sample", sim_build_sample}, [SIM_PLAYOUT] = {"playout", sim_build_playout},
    [SIM_RUN] = {"run", sim_build_run},          [SIM_LIST] = {"list", sim_build_list},
    [SIM_CHOOSE] = {"choose", sim_build_choose}, [SIM_RECORD] = {"record", sim_build_record},
    [SIM_TURN] = {"turn", sim_build_turn},
};

const char *sim_kernel_name(int kernel) { return kernel >= 0 && kernel < SIM_KERNELS ? kernels[kernel].name : NULL; }

tn_graph *sim_kernel_graph(const sim_game *game, int kernel, bool for_gpu) {
  sim_slot slot = sim_slot_create(game);
  slot.for_gpu = for_gpu;
  if (sim_kernel_name(kernel)) kernels[kernel].build(&slot);
  else tn_reject(slot.graph, TN_HERE, "there is no kernel %d", kernel);
  return slot.graph;
}
