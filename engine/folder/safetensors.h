/* The safetensors format: the length of a JSON header, that header, and the arrays that it describes. */
#ifndef ENGINE_FOLDER_SAFETENSORS_H
#define ENGINE_FOLDER_SAFETENSORS_H

#include "engine/folder/files.h"

#include <jansson.h>
#include <simul/runtime.h>

typedef struct sim_safetensors {
  json_t *header;
  const char *data;
  size_t size; /* of the data */
} sim_safetensors;

/* Refers to the bytes. Release the header with json_decref(), even after a failure. */
tn_status sim_safetensors_parse(const void *bytes, size_t size, sim_safetensors *file, tn_error *error);
/* The array's `data` is NULL if there is no such name. It may not be aligned. */
tn_status sim_safetensors_find(const sim_safetensors *file, const char *name, tn_array *array, tn_error *error);
/* NULL if there is none. */
const char *sim_safetensors_note(const sim_safetensors *file, const char *key);

/* Takes over `metadata`, an object of strings. */
sim_safetensors sim_safetensors_begin(json_t *metadata);
/* Describes the next array, of `rows` items of a shape, and gives its offset within the data. */
size_t sim_safetensors_add(sim_safetensors *file, const char *name, tn_type type, int64_t rows, tn_shape item);
/* What comes before the data, in new memory with room for `more`. This releases the header. */
tn_status sim_safetensors_finish(sim_safetensors *file, size_t more, tn_bytes *bytes, tn_error *error);

#endif
