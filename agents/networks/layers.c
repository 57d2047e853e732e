/* A network of dense and sparsely connected layers, as one graph that starts from a slot's state.
 * docs/agents.md gives the names of its arrays. */
#include "agents/networks/networks.h"
#include "engine/folder/safetensors.h"

#include <math.h>
#include <simul/functions.h>
#include <simul/ragged.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION = 1, MOST_TRUNK = 16, WEIGHTS = 0, BIAS, COLUMNS, PARTS };
enum { LOGITS_PORT = SIM_PORTS, VALUES_PORT, FIRST_LAYER_PORT };
static_assert(FIRST_LAYER_PORT + PARTS * (MOST_TRUNK + 2) <= TN_MAX_PORTS);

/* Dense weights are kept as [inputs, outputs], and sparse ones as [outputs, fan_in]. */
typedef struct layer {
  int inputs, outputs, fan_in;
  float *weights, *bias;
  int32_t *columns; /* NULL if it is dense */
} layer;

struct sim_layers {
  const sim_game *game;
  sim_pool pool;
  layer all[MOST_TRUNK + 2]; /* the trunk, the policy and any value */
  int trunk, count;
  bool linear_value;
};

/* ---- Reading ---- */

typedef struct reader {
  sim_safetensors file;
  sim_layers *layers;
  size_t arrays; /* that have been used */
} reader;

static tn_status find(reader *r, const char *name, const char *part, tn_array *array, tn_error *error) {
  TN_TRY(sim_safetensors_find(&r->file, sim_path_of("%s.%s", name, part).text, array, error));
  r->arrays += array->data != NULL;
  return TN_OK;
}

static tn_status read_columns(layer *l, const char *name, const tn_array *columns, tn_error *error) {
  for (int64_t i = 0, bytes = tn_type_bytes(columns->type); i < tn_cells(columns->shape); i++) {
    uint64_t column = 0;
    memcpy(&column, (const char *)columns->data + i * bytes, (size_t)bytes);
    if (column >= (uint64_t)l->inputs)
      return tn_fail(error, TN_BAD_FILE, "%s.columns must be from 0 to %d", name, l->inputs - 1);
    l->columns[i] = (int32_t)column;
  }
  return TN_OK;
}

static tn_status read_numbers(layer *l, const char *name, const tn_array *weights, const tn_array *bias,
                              tn_error *error) {
  bool finite = true;
  if (bias->data) memcpy(l->bias, bias->data, (size_t)l->outputs * sizeof(float));
  for (int64_t output = 0; output < l->outputs; output++) {
    finite &= isfinite(l->bias[output]);
    for (int64_t i = 0; i < l->fan_in; i++) {
      float *to = l->weights + (l->columns ? output * l->fan_in + i : i * l->outputs + output);
      finite &= isfinite(*(float *)memcpy(
          to, (const char *)weights->data + sizeof *to * (size_t)(output * l->fan_in + i), sizeof *to));
    }
  }
  return finite ? TN_OK : tn_fail(error, TN_BAD_FILE, "%s holds NaN or infinity", name);
}

/* Adds the layer, if the file has it. */
static tn_status read_layer(reader *r, const char *name, int inputs, tn_error *error) {
  tn_array weights, bias, columns;
  TN_TRY(find(r, name, "weight", &weights, error));
  if (!weights.data) return TN_OK;
  TN_TRY(find(r, name, "bias", &bias, error));
  TN_TRY(find(r, name, "columns", &columns, error));
  layer *l = &r->layers->all[r->layers->count++];
  *l = (layer){inputs, weights.shape.extent[0], weights.shape.extent[1]};
  if (weights.type != TN_F32 || weights.shape.rank != 2 || !l->outputs || !l->fan_in ||
      (!columns.data && l->fan_in != inputs))
    return tn_fail(error, TN_BAD_FILE, "%s.weight is %s, but must be f32[outputs,%d]%s", name,
                   tn_label_of(weights.type, weights.shape).text, inputs,
                   r->layers->count == 1 ? " for this game's observation" : "");
  if (bias.data && (bias.type != TN_F32 || !tn_same_shape(bias.shape, TN_SHAPE(l->outputs))))
    return tn_fail(error, TN_BAD_FILE, "%s.bias must be f32[%d]", name, l->outputs);
  if (columns.data &&
      (!tn_same_shape(columns.shape, weights.shape) || (columns.type != TN_I32 && columns.type != TN_I64)))
    return tn_fail(error, TN_BAD_FILE, "%s.columns must be i32 or i64, with the shape of its weight", name);
  sim_pool *pool = &r->layers->pool;
  l->weights = SIM_ON_HOST(pool, float, tn_cells(weights.shape));
  l->bias = SIM_ON_HOST(pool, float, l->outputs);
  if (columns.data) l->columns = SIM_ON_HOST(pool, int32_t, tn_cells(weights.shape));
  TN_TRY(sim_pool_status(pool, error));
  if (columns.data) TN_TRY(read_columns(l, name, &columns, error));
  return read_numbers(l, name, &weights, &bias, error);
}

static tn_status read_layers(reader *r, tn_error *error) {
  sim_layers *layers = r->layers;
  const sim_game_info *info = &layers->game->facts.info;
  const char *version = sim_safetensors_note(&r->file, "version"), *value = sim_safetensors_note(&r->file, "value");
  if (version && strtol(version, NULL, 10) != VERSION)
    return tn_fail(error, TN_BAD_FILE, "it is a network of version %.12s, and this release reads %d", version, VERSION);
  layers->linear_value = value && !strcmp(value, "linear");
  int width = (int)tn_cells(info->observation_shape);
  for (; layers->trunk < MOST_TRUNK; width = layers->all[layers->trunk++].outputs) {
    TN_TRY(read_layer(r, sim_path_of("trunk.%d", layers->trunk).text, width, error));
    if (layers->count == layers->trunk) break;
  }
  TN_TRY(read_layer(r, "policy", width, error));
  if (layers->count == layers->trunk) return tn_fail(error, TN_BAD_FILE, "it has no array policy.weight");
  TN_TRY(read_layer(r, "value", width, error));
  int logits = layers->all[layers->trunk].outputs, values = sim_layers_value_width(layers);
  if (logits != info->actions)
    return tn_fail(error, TN_BAD_FILE, "its policy has %d outputs, but %s has %d actions", logits, info->name,
                   info->actions);
  if (values > 1 && values != info->players)
    return tn_fail(error, TN_BAD_FILE, "its value has %d outputs instead of 1 or %d", values, info->players);
  if (r->arrays + (json_object_get(r->file.header, "__metadata__") != NULL) == json_object_size(r->file.header))
    return TN_OK;
  return tn_fail(error, TN_BAD_FILE,
                 "it has arrays besides those of policy, value and trunk.0 to trunk.%d without a gap; export any other "
                 "network as ONNX",
                 MOST_TRUNK - 1);
}

sim_layers *sim_layers_read(const sim_game *game, const void *bytes, size_t size, tn_error *error) {
  reader r = {.layers = calloc(1, sizeof *r.layers)};
  if (!r.layers) {
    tn_describe(error, TN_NO_MEMORY, "out of memory for a network");
    return NULL;
  }
  r.layers->game = game;
  tn_status status = sim_safetensors_parse(bytes, size, &r.file, error);
  if (!status) status = read_layers(&r, error);
  json_decref(r.file.header);
  if (status) sim_layers_free(r.layers);
  return status ? NULL : r.layers;
}

void sim_layers_free(sim_layers *layers) {
  if (layers) sim_pool_free(&layers->pool);
  free(layers);
}

int sim_layers_value_width(const sim_layers *layers) {
  return layers->count > layers->trunk + 1 ? layers->all[layers->trunk + 1].outputs : 0;
}

/* ---- Running ---- */

/* The flattened observation, in the game's layout. */
static tn_value observed(sim_slot *slot) {
  sim_sight sight = sim_slot_see(slot, slot->variable[SIM_TO_PLAY]);
  tn_shape shape = tn_shape_of(sight.planes);
  int planes = shape.rank ? shape.extent[0] : 1, cells = (int)tn_cells(shape) / planes;
  tn_value x = tn_reshape(sight.planes, TN_SHAPE(planes, cells));
  if (sight.levels.graph) x = tn_where(x, tn_expand(sight.levels, 1, cells), 0.0);
  return tn_cast(tn_flatten(slot->game->facts.channels_last ? tn_transpose(x, 0, 1) : x), TN_F32);
}

/* Weights are inputs, so that another file of the same shape needs no compiling. */
static tn_value apply(const sim_layers *layers, int index, tn_value x, sim_pool *pool, tn_argument *ports) {
  const layer *l = &layers->all[index];
  const void *parts[PARTS] = {l->weights, l->bias, l->columns};
  tn_shape matrix = l->columns ? TN_SHAPE(l->outputs, l->fan_in) : TN_SHAPE(l->inputs, l->outputs);
  tn_value given[PARTS] = {};
  for (int part = 0; part < PARTS && parts[part]; part++) {
    int port = FIRST_LAYER_PORT + PARTS * index + part;
    tn_shape shape = part == BIAS ? TN_SHAPE(l->outputs) : matrix;
    size_t bytes = (size_t)tn_cells(shape) * sizeof(float);
    given[part] = tn_input(x.graph, port, TN_SHARED, part == COLUMNS ? TN_I32 : TN_F32, shape);
    if ((ports[port].data = sim_pool_device(pool, bytes)))
      tn_upload(pool->device, ports[port].data, parts[part], bytes, &pool->failure);
  }
  return tn_add(l->columns ? tn_gather_matmul(x, given[WEIGHTS], given[COLUMNS], TN_CHEAPEST)
                           : tn_matmul(x, given[WEIGHTS]),
                given[BIAS]);
}

tn_status sim_layers_compile(const sim_layers *layers, sim_pool *pool, sim_layers_program *compiled, tn_error *error) {
  sim_slot slot = sim_slot_create(layers->game);
  sim_slot_load(&slot);
  tn_value x = observed(&slot);
  for (int i = 0; i < layers->trunk; i++) x = tn_max(apply(layers, i, x, pool, compiled->ports), 0.0);
  tn_output(LOGITS_PORT, TN_ROWS, apply(layers, layers->trunk, x, pool, compiled->ports));
  if (sim_layers_value_width(layers)) {
    tn_value value = apply(layers, layers->trunk + 1, x, pool, compiled->ports);
    tn_output(VALUES_PORT, TN_ROWS, layers->linear_value ? value : tn_tanh(value));
  }
  compiled->program = tn_compile(pool->device, slot.graph, error);
  tn_graph_free(slot.graph);
  return compiled->program ? sim_pool_status(pool, error) : error->status;
}

tn_status sim_layers_run(sim_layers_program *compiled, const sim_call *call, int64_t count, float *logits,
                         float *values, tn_error *error) {
  memcpy(compiled->ports, call->ports, sizeof call->ports);
  compiled->ports[LOGITS_PORT].data = logits;
  compiled->ports[VALUES_PORT].data = values;
  return tn_run(compiled->program, count, compiled->ports, error);
}
