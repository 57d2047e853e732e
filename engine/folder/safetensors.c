/* Nothing in a header is trusted until it has been held against the size of the file. */
#include "engine/folder/safetensors.h"

#include "tensor/support/pages.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_HEADER = 1 << 20 };
static const char *const type_names[] = {"BOOL", "U8", "I8", "U16", "I16", "U32", "I32", "U64", "I64", "F32"};

tn_status sim_safetensors_parse(const void *bytes, size_t size, sim_safetensors *file, tn_error *error) {
  uint64_t length = UINT64_MAX;
  *file = (sim_safetensors){};
  if (size >= sizeof length) memcpy(&length, bytes, sizeof length);
  if (length > LONGEST_HEADER || length > size - sizeof length)
    return tn_fail(error, TN_BAD_FILE, "it is not a safetensors file, or its header is over %d bytes", LONGEST_HEADER);
  json_error_t problem;
  const char *text = (const char *)bytes + sizeof length;
  *file = (sim_safetensors){json_loadb(text, length, JSON_REJECT_DUPLICATES, &problem), text + length,
                            size - sizeof length - length};
  if (json_is_object(file->header)) return TN_OK;
  return tn_fail(error, TN_BAD_FILE, "its safetensors header is no JSON object: %s", problem.text);
}

tn_status sim_safetensors_find(const sim_safetensors *file, const char *name, tn_array *array, tn_error *error) {
  json_t *entry = json_object_get(file->header, name), *extents;
  const char *type_name;
  json_int_t begin, end;
  *array = (tn_array){};
  if (!entry) return TN_OK;
  if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &type_name, "shape", &extents, "data_offsets", &begin, &end) ||
      !json_is_array(extents) || json_array_size(extents) > TN_MAX_RANK || begin < 0 || begin > end ||
      (uint64_t)end > file->size)
    return tn_fail(error, TN_BAD_FILE, "its array '%s' is described wrongly, or lies beyond its end", name);
  tn_type type = TN_BOOL;
  while (type <= TN_F32 && strcmp(type_name, type_names[type]) != 0) type++;
  if (type > TN_F32)
    return tn_fail(error, TN_BAD_FILE, "its array '%s' is %.16s; numbers must be integers or F32", name, type_name);
  tn_shape shape = {(int)json_array_size(extents)};
  double bytes = tn_type_bytes(type);
  for (int axis = 0; axis < shape.rank; axis++) {
    json_t *extent = json_array_get(extents, (size_t)axis);
    json_int_t length = json_is_integer(extent) ? json_integer_value(extent) : -1;
    shape.extent[axis] = length >= 0 && length < INT32_MAX ? (int)length : -1;
    bytes = shape.extent[axis] < 0 || bytes < 0 ? -1 : bytes * shape.extent[axis];
  }
  if (bytes != (double)(end - begin))
    return tn_fail(error, TN_BAD_FILE, "the shape of its array '%s' does not match its bytes", name);
  *array = (tn_array){(void *)(file->data + begin), type, shape};
  return TN_OK;
}

const char *sim_safetensors_note(const sim_safetensors *file, const char *key) {
  return json_string_value(json_object_get(json_object_get(file->header, "__metadata__"), key));
}

sim_safetensors sim_safetensors_begin(json_t *metadata) {
  return (sim_safetensors){json_pack("{s:o}", "__metadata__", metadata)};
}

size_t sim_safetensors_add(sim_safetensors *file, const char *name, tn_type type, int64_t rows, tn_shape item) {
  size_t begin = file->size;
  json_t *extents = json_pack("[I]", (json_int_t)rows);
  bool failed = false;
  for (int axis = 0; axis < item.rank; axis++)
    failed |= json_array_append_new(extents, json_integer(item.extent[axis]));
  file->size += (size_t)(rows * tn_cells(item) * tn_type_bytes(type));
  failed |= json_object_set_new(file->header, name,
                                json_pack("{s:s, s:o, s:[II]}", "dtype", type_names[type], "shape", extents,
                                          "data_offsets", (json_int_t)begin, (json_int_t)file->size));
  if (failed) json_decref(file->header), file->header = NULL;
  return begin;
}

tn_status sim_safetensors_finish(sim_safetensors *file, size_t more, tn_bytes *bytes, tn_error *error) {
  size_t used = file->header ? json_dumpb(file->header, NULL, 0, JSON_COMPACT) : 0;
  uint64_t length = (used + 7) / 8 * 8;
  void *data = NULL;
  if (used && !posix_memalign(&data, SIM_DISK_BLOCK, sizeof length + length + more)) {
    tn_in_huge_pages(data, more);
    *bytes = (tn_bytes){data, sizeof length + length};
    memcpy(bytes->data, &length, sizeof length);
    json_dumpb(file->header, memset(bytes->data + sizeof length, ' ', length), used, JSON_COMPACT);
  }
  json_decref(file->header);
  file->header = NULL;
  return data ? TN_OK : tn_fail(error, TN_NO_MEMORY, "out of memory while writing arrays");
}
