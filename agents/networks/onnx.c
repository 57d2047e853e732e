/* Runs an ONNX model on the host, through an ONNX Runtime that is opened when one is first asked for. */
#include "agents/networks/networks.h"
#include "agents/networks/onnx_api.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AXES = 8, MOST_FIXED_ROWS = 1 << 16, LOGITS = 0, VALUES };

struct sim_onnx {
#define X(place, name, result, parameters) result(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
  SIM_ORT_CALLS(X)
#undef X
  const sim_game_info *info;
  void *environment, *options, *session, *memory, *allocator, *input_info;
  char *input, *outputs[2];
  size_t output_count, axes, row_bytes;
  int64_t shape[MOST_AXES], fixed_rows; /* 0 if it takes any number */
  int type;
  sim_onnx_facts facts;
  char *padded; /* room for the fixed rows, or for one */
};

static tn_status heed(const sim_onnx *m, void *status, tn_error *error) {
  if (!status) return TN_OK;
  tn_describe(error, TN_BAD_FILE, "ONNX Runtime: %.700s", m->GetErrorMessage(status));
  m->ReleaseStatus(status);
  for (char *end = error->message; (end = strchr(end, '\n'));) *end = ' ';
  return TN_BAD_FILE;
}
#define ORT(name, ...) TN_TRY(heed(m, m->name(__VA_ARGS__), error))

static tn_status open_library(sim_onnx *m, tn_error *error) {
  typedef void (*const table[])(void);
  const char *name = getenv("SIMUL_ONNXRUNTIME");
  void *library = dlopen(name && *name ? name : "libonnxruntime.so.1", RTLD_NOW | RTLD_NODELETE);
  table *(*const *(*base)(void))(uint32_t) = library ? dlsym(library, "OrtGetApiBase") : NULL;
  if (!base)
    return tn_fail(
        error, TN_UNAVAILABLE,
        "this needs ONNX Runtime (conda-forge: onnxruntime-cpp), or its library named in SIMUL_ONNXRUNTIME: %.400s",
        dlerror());
  table *calls = (*base())(SIM_ORT_VERSION);
  if (!calls) return tn_fail(error, TN_UNAVAILABLE, "this needs ONNX Runtime 1.%d or later", SIM_ORT_VERSION);
#define X(place, name, result, parameters) m->name = (typeof(m->name))(*calls)[place];
  SIM_ORT_CALLS(X)
#undef X
  return TN_OK;
}

/* Threads that spun between runs would take the search's cores. */
static tn_status open_session(sim_onnx *m, const char *path, int threads, tn_error *error) {
  ORT(CreateEnv, SIM_ORT_LOG_FATAL, "simul", &m->environment);
  ORT(DisableTelemetryEvents, m->environment);
  ORT(CreateSessionOptions, &m->options);
  ORT(SetIntraOpNumThreads, m->options, threads);
  ORT(AddSessionConfigEntry, m->options, "session.intra_op.allow_spinning", "0");
  ORT(CreateSession, m->environment, path, m->options, &m->session);
  ORT(CreateCpuMemoryInfo, 0, 0, &m->memory);
  ORT(GetAllocatorWithDefaultOptions, &m->allocator);
  return TN_OK;
}

static tn_status read_names(sim_onnx *m, tn_error *error) {
  size_t inputs;
  ORT(SessionGetInputCount, m->session, &inputs);
  ORT(SessionGetOutputCount, m->session, &m->output_count);
  if (inputs != 1 || !m->output_count)
    return tn_fail(error, TN_BAD_FILE, "it has %zu inputs, but must take the observation alone, and give logits",
                   inputs);
  m->output_count = SIM_LEAST(m->output_count, 2);
  ORT(SessionGetInputName, m->session, 0, m->allocator, &m->input);
  for (size_t i = 0; i < m->output_count; i++) ORT(SessionGetOutputName, m->session, i, m->allocator, &m->outputs[i]);
  char *first = m->outputs[LOGITS];
  if (m->outputs[VALUES] && !strncasecmp(first, "value", strlen("value")))
    m->outputs[LOGITS] = m->outputs[VALUES], m->outputs[VALUES] = first;
  return TN_OK;
}

/* The model may take the observation as it is, or flattened. */
static tn_status read_input(sim_onnx *m, const sim_game *game, tn_error *error) {
  void *tensor;
  tn_shape own = m->info->observation_shape;
  ORT(SessionGetInputTypeInfo, m->session, 0, &m->input_info);
  ORT(CastTypeInfoToTensorInfo, m->input_info, &tensor);
  if (tensor) ORT(GetDimensionsCount, tensor, &m->axes);
  if (m->axes == 2) own = TN_SHAPE((int)tn_cells(own));
  bool fits = m->axes == (size_t)own.rank + 1;
  if (fits) ORT(GetDimensions, tensor, m->shape, m->axes);
  for (int axis = 0; fits && axis < own.rank; axis++) {
    fits = m->shape[axis + 1] < 0 || m->shape[axis + 1] == own.extent[axis];
    m->shape[axis + 1] = own.extent[axis];
  }
  if (!fits || *m->shape > MOST_FIXED_ROWS)
    return tn_fail(error, TN_BAD_FILE,
                   "its input is not a batch of %s's observations, %s; the game's option layout orders their axes",
                   m->info->name, tn_label_of(m->info->observation_type, m->info->observation_shape).text);
  ORT(GetTensorElementType, tensor, &m->type);
  bool bytes = m->type == SIM_ORT_U8 || (m->type == SIM_ORT_BOOL && m->info->observation_type == TN_BOOL);
  m->facts.format = bytes ? TN_AS_BYTES : m->type == SIM_ORT_F16 ? TN_AS_F16 : TN_AS_F32;
  if ((m->facts.format == TN_AS_F32 && m->type != SIM_ORT_F32) ||
      sim_observation_format(game, m->facts.format, &(uint64_t){}, NULL))
    return tn_fail(error, TN_BAD_FILE, "its input cannot hold the observation; make it float32");
  m->fixed_rows = SIM_MOST(*m->shape, 0);
  m->row_bytes = tn_format_bytes((int)m->facts.format, tn_cells(own));
  m->padded = calloc((size_t)m->fixed_rows + 1, m->row_bytes);
  return m->padded ? TN_OK : tn_fail(error, TN_NO_MEMORY, "out of memory for a network's input");
}

/* Without `to`, this only checks the output, and learns the width of the values. */
static tn_status take_output(sim_onnx *m, int which, void *output, int64_t count, float *to, tn_error *error) {
  void *tensor, *data;
  size_t cells = 0;
  int type = 0;
  ORT(GetTensorTypeAndShape, output, &tensor);
  void *failure = m->GetTensorElementType(tensor, &type);
  if (!failure) failure = m->GetTensorShapeElementCount(tensor, &cells);
  m->ReleaseTensorTypeAndShapeInfo(tensor);
  TN_TRY(heed(m, failure, error));
  size_t rows = (size_t)SIM_MOST(*m->shape, 1);
  if (which == VALUES && !to) m->facts.value_width = cells == rows ? 1 : m->info->players;
  size_t width = (size_t)(which == LOGITS ? m->info->actions : m->facts.value_width);
  if (type != SIM_ORT_F32 || cells != rows * width)
    return tn_fail(error, TN_BAD_FILE,
                   "the output '%.80s' has %zu numbers for each position, but must have %s%zu, as float32",
                   m->outputs[which], cells / rows, which == LOGITS || to ? "" : "1 or ", width);
  ORT(GetTensorMutableData, output, &data);
  if (to) memcpy(to, data, (size_t)count * width * sizeof *to);
  return TN_OK;
}

static tn_status run_rows(sim_onnx *m, const void *observation, int64_t count, float *const to[2], tn_error *error) {
  void *input, *outputs[2] = {};
  *m->shape = SIM_MOST(count, m->fixed_rows);
  if (count < m->fixed_rows) observation = memmove(m->padded, observation, (size_t)count * m->row_bytes);
  ORT(CreateTensorWithDataAsOrtValue, m->memory, (void *)observation, (size_t)*m->shape * m->row_bytes, m->shape,
      m->axes, m->type, &input);
  tn_status status =
      heed(m, m->Run(m->session, NULL, &m->input, &input, 1, m->outputs, m->output_count, outputs), error);
  for (int i = 0; i < 2 && outputs[i]; i++) {
    if (!status) status = take_output(m, i, outputs[i], count, to[i], error);
    m->ReleaseValue(outputs[i]);
  }
  m->ReleaseValue(input);
  return status;
}

tn_status sim_onnx_run(sim_onnx *m, const void *observation, int64_t count, float *logits, float *values,
                       tn_error *error) {
  for (int64_t first = 0, most = m->fixed_rows ? m->fixed_rows : count; first < count; first += most)
    TN_TRY(run_rows(
        m, (const char *)observation + (size_t)first * m->row_bytes, SIM_LEAST(most, count - first),
        (float *[]){logits + first * m->info->actions, values ? values + first * m->facts.value_width : NULL}, error));
  return TN_OK;
}

sim_onnx *sim_onnx_open(const sim_game *game, const char *path, int threads, sim_onnx_facts *facts, tn_error *error) {
  sim_onnx *m = calloc(1, sizeof *m);
  if (!m) {
    tn_describe(error, TN_NO_MEMORY, "out of memory for a network");
    return NULL;
  }
  m->info = &game->facts.info;
  if (open_library(m, error) || open_session(m, path, threads, error) || read_names(m, error) ||
      read_input(m, game, error) || run_rows(m, m->padded, 1, (float *[2]){}, error)) {
    sim_onnx_close(m);
    return NULL;
  }
  *facts = m->facts;
  return m;
}

void sim_onnx_close(sim_onnx *m) {
  if (!m) return;
  char *names[] = {m->input, m->outputs[LOGITS], m->outputs[VALUES]};
  for (int i = 0; i < 3; i++)
    if (names[i]) m->AllocatorFree(m->allocator, names[i]);
  if (m->input_info) m->ReleaseTypeInfo(m->input_info);
  if (m->memory) m->ReleaseMemoryInfo(m->memory);
  if (m->session) m->ReleaseSession(m->session);
  if (m->options) m->ReleaseSessionOptions(m->options);
  if (m->environment) m->ReleaseEnv(m->environment);
  free(m->padded);
  free(m);
}
