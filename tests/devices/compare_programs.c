/* Runs one graph on two devices. Buffers are prepared on the host, with guard bytes on both sides, and compared whole.
 */
#include "tests/devices/random_graph.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD = 128, TABLE_LENGTH = 67 };

typedef struct buffer {
  unsigned char *host; /* NULL for a port without memory */
  size_t bytes;        /* guards included */
  uint64_t value;
} buffer;

static void fill_cells(const random_port *port, unsigned char *row, int64_t cells, uint64_t *random) {
  size_t size = (size_t)tn_type_bytes(port->type);
  if (port->layout == TN_PACKED) memset(row, 0, tn_format_bytes(TN_AS_BITS, cells));
  for (int64_t i = 0; i < cells; i++) {
    uint64_t cell = random_cell(random, port->type);
    if (port->layout == TN_PACKED) row[i / 8] |= (unsigned char)(cell << i % 8);
    else memcpy(row + (size_t)i * size, &cell, size);
  }
}

static buffer prepare(const random_port *port, int64_t batch, uint64_t *random) {
  buffer b = {};
  int64_t cells = port->shape.extent[0] == TN_ANY ? TABLE_LENGTH : tn_cells(port->shape);
  size_t row =
      port->layout == TN_PACKED ? tn_format_bytes(TN_AS_BITS, cells) : (size_t)(cells * tn_type_bytes(port->type));
  size_t rows = port->layout >= TN_SHARED ? 1 : (size_t)batch;
  if (port->layout == TN_UNIFORM) return (buffer){.value = random_cell(random, port->type)};
  if (port->layout <= TN_PACKED && next_random(random) % 16 == 0) return b;
  if (port->layout == TN_SHARED) b.value = (uint64_t)cells;
  if (port->output && port->layout == TN_ROWS && port->type == TN_BOOL && port->shape.rank) {
    b.value = next_random(random) % (TN_AS_BITS + 1);
    b.value += next_random(random) % 4 * TN_CHANNELS_LAST;
    row = tn_format_bytes((int)b.value, cells);
  }
  b.bytes = rows * row + 2 * GUARD;
  b.host = memset(malloc(b.bytes), 0xa5, b.bytes);
  for (size_t i = 0; port->input && i < rows; i++) fill_cells(port, b.host + GUARD + i * row, cells, random);
  return b;
}

typedef struct side {
  tn_device *device;
  unsigned char *rows[TN_MAX_PORTS];
  void *tiles[TN_MAX_PORTS];
  tn_argument arguments[TN_MAX_PORTS];
} side;

static tn_status retile(side *s, const random_graph *made, int64_t batch, bool inward, tn_error *error) {
  for (int i = 0; i < made->port_count; i++) {
    if (!s->tiles[i]) continue;
    void *rows = s->rows[i] + GUARD;
    tn_tiles_copy copy = {inward ? s->tiles[i] : rows,
                          inward ? rows : s->tiles[i],
                          !inward,
                          inward,
                          .items = batch,
                          .words = tn_cells(made->ports[i].shape)};
    TN_TRY(tn_copy_tiles(s->device, &copy, error));
  }
  return TN_OK;
}

static tn_status run_side(side *s, tn_program *program, const random_graph *made, const buffer *buffers, int64_t batch,
                          tn_error *error) {
  for (int i = 0; i < made->port_count; i++) {
    s->arguments[i].value = buffers[i].value;
    if (!buffers[i].host) continue;
    s->rows[i] = tn_allocate(s->device, buffers[i].bytes, error);
    if (!s->rows[i]) return TN_NO_MEMORY;
    TN_TRY(tn_upload(s->device, s->rows[i], buffers[i].host, buffers[i].bytes, error));
    if (made->ports[i].layout == TN_TILES)
      s->tiles[i] = tn_allocate(s->device, tn_tiles_bytes(batch, tn_cells(made->ports[i].shape)), error);
    s->arguments[i].data = made->ports[i].layout == TN_TILES ? s->tiles[i] : s->rows[i] + GUARD;
  }
  TN_TRY(retile(s, made, batch, true, error));
  TN_TRY(tn_run(program, batch, s->arguments, error));
  return retile(s, made, batch, false, error);
}

static tn_status compare_port(side *sides, const random_graph *made, int port, const buffer *b, tn_error *error) {
  unsigned char *expected = b->host, *found = malloc(b->bytes);
  tn_status status = tn_download(sides[0].device, expected, sides[0].rows[port], b->bytes, error);
  if (!status) status = tn_download(sides[1].device, found, sides[1].rows[port], b->bytes, error);
  for (size_t i = 0; !status && i < b->bytes; i += sizeof(uint32_t)) {
    uint32_t words[2] = {};
    size_t size = b->bytes - i < sizeof *words ? b->bytes - i : sizeof *words;
    memcpy(&words[0], found + i, size);
    memcpy(&words[1], expected + i, size);
    if (words[0] != words[1])
      status = tn_fail(error, TN_INVALID, "port %d, %s in layout %d and format %d, has %08x for %08x at byte %td", port,
                       tn_label_of(made->ports[port].type, made->ports[port].shape).text, made->ports[port].layout,
                       (int)b->value, words[0], words[1], (ptrdiff_t)i - GUARD);
  }
  free(found);
  return status;
}

tn_status compare_programs(const random_graph *made, tn_device *const devices[2], tn_program *const programs[2],
                           int64_t batch, uint64_t seed, tn_error *error) {
  buffer buffers[TN_MAX_PORTS];
  side sides[2] = {{devices[0]}, {devices[1]}};
  tn_status status = TN_OK;
  for (int i = 0; i < made->port_count; i++) buffers[i] = prepare(&made->ports[i], batch, &seed);
  for (int i = 0; i < 2 && !status; i++) status = run_side(&sides[i], programs[i], made, buffers, batch, error);
  for (int port = 0; port < made->port_count; port++) {
    if (!status && buffers[port].host) status = compare_port(sides, made, port, &buffers[port], error);
    free(buffers[port].host);
    for (int i = 0; i < 2; i++) {
      tn_release(devices[i], sides[i].rows[port]);
      tn_release(devices[i], sides[i].tiles[port]);
    }
  }
  return status;
}
