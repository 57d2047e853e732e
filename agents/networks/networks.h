/* Evaluators: layers from a safetensors file, an ONNX model, or a callback. */
#ifndef AGENTS_NETWORKS_NETWORKS_H
#define AGENTS_NETWORKS_NETWORKS_H

#include "agents/agent.h"

/* ---- layers.c ---- */

typedef struct sim_layers sim_layers;

/* A network's kernels on a device, with its weights there. */
typedef struct sim_layers_program {
  tn_program *program;
  tn_argument ports[TN_MAX_PORTS];
} sim_layers_program;

sim_layers *sim_layers_read(const sim_game *game, const void *bytes, size_t size, tn_error *error);
void sim_layers_free(sim_layers *layers);
int sim_layers_value_width(const sim_layers *layers);
tn_status sim_layers_compile(const sim_layers *layers, sim_pool *pool, sim_layers_program *compiled, tn_error *error);
/* Observes the slots that `call` names, and writes their logits and values. */
tn_status sim_layers_run(sim_layers_program *compiled, const sim_call *call, int64_t count, float *logits,
                         float *values, tn_error *error);

/* ---- onnx.c ---- */

typedef struct sim_onnx sim_onnx;

typedef struct sim_onnx_facts {
  tn_format format;
  int value_width; /* 0 if it has no value */
} sim_onnx_facts;

/* Loads the model, and runs it once to check its outputs. */
sim_onnx *sim_onnx_open(const sim_game *game, const char *path, int threads, sim_onnx_facts *facts, tn_error *error);
void sim_onnx_close(sim_onnx *model);
/* All in host memory. */
tn_status sim_onnx_run(sim_onnx *model, const void *observation, int64_t count, float *logits, float *values,
                       tn_error *error);

/* ---- evaluator.c ---- */

/* Gives the agent the network in a file of either kind. */
tn_status sim_network_read(sim_agent *agent, const char *path, tn_digest *digest, tn_error *error);

/* An agent's network or callback, at one batch. */
typedef struct sim_evaluator {
  const sim_agent *agent;
  sim_runner *runner;
  sim_pool pool;
  sim_query query;
  tn_format format;
  sim_twins observation, logits, values;
  sim_layers_program layers;
  sim_onnx *onnx;
} sim_evaluator;

uint64_t sim_evaluator_bytes(const sim_agent *agent, int64_t size);
/* Close it even if opening failed. */
tn_status sim_evaluator_open(sim_evaluator *evaluator, const sim_agent *agent, sim_runner *runner, int64_t size,
                             tn_error *error);
void sim_evaluator_close(sim_evaluator *evaluator);
/* Answers for the first `count` slots, in the query. `needed` has a row for every slot of the store. */
tn_status sim_evaluate(sim_evaluator *evaluator, const sim_store *store, int64_t count, const bool *needed,
                       tn_error *error);

#endif
