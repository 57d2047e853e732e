/* Running graphs. A device holds memory and runs kernels; a program is a graph compiled for one device.
 * Separate devices work from separate threads. A device outlives its programs and its memory. */
#ifndef SIMUL_RUNTIME_H
#define SIMUL_RUNTIME_H

#include <simul/tensor.h>
#include <stdio.h>

typedef struct tn_device tn_device;
typedef struct tn_program tn_program;

/* ---- Devices ---- */

/* A kernel compiled ahead of time. tn_write_kernels() writes tables of these, each ending with a null `run`. */
typedef struct tn_prebuilt {
  uint64_t key[2];
  const char *target;
  void (*run)(const void *arguments, uint64_t first, uint64_t end);
  uint64_t cost;
} tn_prebuilt;

typedef struct tn_device_options {
  /* NULL or "cpu" for this processor's best instruction set; "cpu:sse2", "cpu:avx2", "cpu:avx512" or "cpu:neon" for a
   * given one; "cuda" or "cuda:N" for an NVIDIA GPU; "interpreter" for the slow reference. A name such as "cuda:sm_75"
   * needs no GPU, and serves tn_explain() only. */
  const char *name;
  int threads;                        /* 0 for every core */
  const tn_prebuilt *const *prebuilt; /* tables to search before compiling, ending with NULL; may be NULL */
  void *stream;         /* a GPU's: the CUstream or cudaStream_t that all work is queued on; NULL for the default one */
  bool only_to_explain; /* where "cuda" finds no GPU, it means "cuda:sm_90" */
} tn_device_options;

enum { TN_MAX_THREADS = 1024 };

tn_device *tn_device_open(const tn_device_options *options, tn_error *error);
void tn_device_close(tn_device *device);
/* The resolved name, such as "cpu:avx2". */
const char *tn_device_name(const tn_device *device);
/* On a GPU, its multiprocessors. */
int tn_device_threads(const tn_device *device);
/* Whether memory from one, tiles included, serves the other. */
bool tn_devices_share_memory(const tn_device *a, const tn_device *b);
/* The most memory that this process could be given there. */
uint64_t tn_device_capacity(const tn_device *device);

/* On a GPU, runs and copies within the device are only queued. This waits for them, as do transfers and releases. */
tn_status tn_synchronize(tn_device *device, tn_error *error);

/* Zeroed memory on the device, aligned to 64 bytes. */
void *tn_allocate(tn_device *device, size_t bytes, tn_error *error);
void tn_release(tn_device *device, void *memory);
tn_status tn_upload(tn_device *device, void *to, const void *host, size_t bytes, tn_error *error);
tn_status tn_download(tn_device *device, void *host, const void *from, size_t bytes, tn_error *error);

/* ---- Programs ---- */

/* How a TN_ROWS output of bools is written, unless it is a scalar, which is a byte. The choice never recompiles. */
typedef enum tn_format {
  TN_AS_BYTES, /* 0 or 1 */
  TN_AS_F16,
  TN_AS_BF16,
  TN_AS_F32,
  TN_AS_BITS,           /* as TN_PACKED */
  TN_CHANNELS_LAST = 8, /* add to any of the above to move the first axis last */
  TN_UNCACHED = 16,     /* add if the run writes part of an array that is too large for the caches */
} tn_format;

/* The bytes that one item of `cells` bools takes. */
size_t tn_format_bytes(int format, int64_t cells);

/* What a run gives a port. `value` is a TN_UNIFORM input's bits, the length of a port with TN_ANY, or a bool output's
 * format. An output whose `data` is NULL is not computed. The memory of two ports must not overlap. */
typedef struct tn_argument {
  void *data;
  uint64_t value;
} tn_argument;

/* The program does not refer to the graph afterwards. */
tn_program *tn_compile(tn_device *device, const tn_graph *graph, tn_error *error);
void tn_program_free(tn_program *program);
/* `arguments` is indexed by port number, and its pointers are memory on the program's device. Where the graph checks
 * indices or offsets, this waits for each check, and reports the first that fails. */
tn_status tn_run(tn_program *program, int64_t batch, const tn_argument *arguments, tn_error *error);
/* The memory that it holds for temporaries: the most that any run has needed. tn_explain() tells that beforehand. */
uint64_t tn_program_bytes(const tn_program *program);

/* ---- Moving items between buffers ---- */

/* The bytes of a TN_TILES buffer with `words` u64 an item. */
uint64_t tn_tiles_bytes(int64_t items, int64_t words);

typedef struct tn_tiles_copy {
  void *to;
  const void *from;
  bool to_rows, from_rows;              /* that side is TN_ROWS of u64, not TN_TILES */
  const int32_t *to_index, *from_index; /* in range; NULL for 0, 1, 2... */
  int64_t items, words;
} tn_tiles_copy;

/* Copies item from_index[i] to item to_index[i]. The buffers differ, and all pointers are device memory. */
tn_status tn_copy_tiles(tn_device *device, const tn_tiles_copy *copy, tn_error *error);

/* ---- Callers' arrays ---- */

/* Memory on a device, as another library would describe it. The strides count elements, from the first cell. */
typedef struct tn_array {
  void *data;
  tn_type type;
  tn_shape shape;
  int64_t strides[TN_MAX_RANK];
  bool owned; /* tn_array_release() frees it */
} tn_array;

/* Row-major strides for memory that the caller keeps. */
tn_array tn_array_of(void *data, tn_type type, tn_shape shape);
/* An input that reads such an array where it lies. A run gives the port the array's `data`. */
#define tn_wrap(graph, port, array) tn_strided_input(graph, port, (array)->type, (array)->shape, (array)->strides)
/* The same cells in row-major order: the very memory if they already are, which costs nothing, and otherwise a copy. */
tn_status tn_contiguous(tn_device *device, const tn_array *array, tn_array *result, tn_error *error);
void tn_array_release(tn_device *device, tn_array *array);

/* ---- Ahead of time ---- */

/* Writes a C file that defines the tn_prebuilt array `table`, with the kernels of `graphs` for a target such as
 * "cpu:avx2", which need not run here. Compile it with tn_target_flags(). A file holds those whose lanes have
 * `lane_bits`, so write one for 32 and one for 64. */
tn_status tn_write_kernels(FILE *file, const char *target, int lane_bits, const char *table, tn_graph *const *graphs,
                           int count, tn_error *error);
/* The compiler flags for a target, separated by spaces; NULL if there is no such target. */
const char *tn_target_flags(const char *target);

/* A graph as bytes, for another process of the same release. Reading checks no more than the length, so guard the
 * bytes with a checksum. */
tn_status tn_graph_write(const tn_graph *graph, FILE *file, tn_error *error);
tn_graph *tn_graph_read(FILE *file, tn_error *error);

#endif
