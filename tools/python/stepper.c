/* The usual cases of Env.step, Env.observe and Env.sample, as functions that Python calls directly: ctypes would take
 * longer than a small step does. What this needs of CPython is in the stable ABI of 3.11, and is declared here so that
 * one wheel serves every Python. */
#include <simul/engine.h>

#include <string.h>
#include <sys/types.h>

typedef struct object object;

typedef struct buffer {
  void *memory;
  object *owner;
  ssize_t bytes, item_bytes;
  int read_only, rank;
  const char *format;
  ssize_t *shape, *strides, *suboffsets;
  void *internal;
} buffer;

typedef struct method {
  const char *name;
  object *(*function)(object *self, object *const *arguments, ssize_t count);
  int flags;
  const char *doc;
} method;

enum { CONTIGUOUS_WITH_FORMAT = 0x3c, FAST_CALL = 0x80 };

object *PyCFunction_NewEx(const method *definition, object *self, object *module);
int PyObject_GetBuffer(object *exporter, buffer *view, int flags);
void PyBuffer_Release(buffer *view);
void PyErr_Clear(void);
void *PyEval_SaveThread(void);
void PyEval_RestoreThread(void *state);
void *PyLong_AsVoidPtr(object *number);
object *PyLong_FromLong(long number);

enum { NOT_PLAIN = -1 };

/* Wider actions are narrowed into `spare`, so that no wrong one wraps round to a right one. */
static long step_by(sim_batch *batch, const buffer *view, int32_t *spare, const sim_outputs *outputs, tn_error *error) {
  int64_t size = sim_batch_size(batch);
  if (view->rank != 1 || *view->shape != size || strlen(view->format) != 1 || !strchr("ilq", *view->format) ||
      (uintptr_t)view->memory % (size_t)view->item_bytes)
    return NOT_PLAIN;
  void *state = PyEval_SaveThread();
  const int64_t *wide = view->item_bytes == sizeof *wide ? view->memory : NULL;
  for (int64_t i = 0; wide && i < size; i++)
    spare[i] = (int32_t)(wide[i] > INT32_MAX ? INT32_MAX : wide[i] < -INT32_MAX ? -INT32_MAX : wide[i]);
  tn_status status = sim_batch_step(batch, wide ? spare : view->memory, outputs, error);
  PyEval_RestoreThread(state);
  return status;
}

/* Takes the actions, and the addresses of step_by()'s other arguments. */
static object *step(object *self, object *const *arguments, ssize_t count) {
  buffer view;
  if (PyObject_GetBuffer(arguments[0], &view, CONTIGUOUS_WITH_FORMAT)) return PyErr_Clear(), PyLong_FromLong(NOT_PLAIN);
  long status = step_by(PyLong_AsVoidPtr(arguments[1]), &view, PyLong_AsVoidPtr(arguments[2]),
                        PyLong_AsVoidPtr(arguments[3]), PyLong_AsVoidPtr(arguments[4]));
  PyBuffer_Release(&view);
  return PyLong_FromLong(status);
}

/* Takes the addresses of the batch, the outputs and an error. */
static object *observe(object *self, object *const *arguments, ssize_t count) {
  sim_batch *batch = PyLong_AsVoidPtr(arguments[0]);
  const sim_outputs *outputs = PyLong_AsVoidPtr(arguments[1]);
  tn_error *error = PyLong_AsVoidPtr(arguments[2]);
  void *state = PyEval_SaveThread();
  tn_status status = sim_batch_observe(batch, NULL, outputs, error);
  PyEval_RestoreThread(state);
  return PyLong_FromLong(status);
}

/* Takes a new array for the actions, and the addresses of the batch, any logits and an error. */
static object *sample(object *self, object *const *arguments, ssize_t count) {
  buffer view;
  if (PyObject_GetBuffer(arguments[0], &view, CONTIGUOUS_WITH_FORMAT)) return NULL;
  sim_batch *batch = PyLong_AsVoidPtr(arguments[1]);
  const float *logits = PyLong_AsVoidPtr(arguments[2]);
  tn_error *error = PyLong_AsVoidPtr(arguments[3]);
  void *state = PyEval_SaveThread();
  tn_status status =
      logits ? sim_batch_sample_logits(batch, logits, view.memory, error) : sim_batch_sample(batch, view.memory, error);
  PyEval_RestoreThread(state);
  PyBuffer_Release(&view);
  return PyLong_FromLong(status);
}

object *sim_stepper(int which);

object *sim_stepper(int which) {
  static const method definitions[] = {
      {"step", step, FAST_CALL}, {"observe", observe, FAST_CALL}, {"sample", sample, FAST_CALL}};
  return PyCFunction_NewEx(&definitions[which], NULL, NULL);
}
