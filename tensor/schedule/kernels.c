/* Cuts the graph of each kernel out of the whole, with inputs where it reads stored values. */
#include "tensor/graph/rows.h"
#include "tensor/schedule/traits.h"

typedef struct search {
  const tn_scheduler *s;
  bool wide;
  bool *seen;
  int *sources, count;
} search;

static bool is_cut(const search *f, int id) { return f->s->traits[id].stored && (f->wide || f->s->traits[id].wide); }

static void find_sources(search *f, int id, bool computed) {
  const tn_node *node = &f->s->graph->nodes[id];
  if (f->seen[id]) return;
  f->seen[id] = true;
  if ((!computed && is_cut(f, id)) || node->op == TN_OP_INPUT || node->op == TN_OP_BOUND) f->sources[f->count++] = id;
  else
    for (int i = 0; i < node->operand_count; i++) find_sources(f, node->operands[i], false);
}

static bool is_by_items(const tn_scheduler *s, const tn_write *write) {
  return s->traits[write->value].stored && s->traits[write->value].by_items && !write->copies;
}

int tn_sources_of_items(const tn_scheduler *s, const int *roots, int count, int *sources) {
  search f = {s, false, TN_NEW(s->arena, bool, s->graph->count), sources};
  for (int i = 0; i < count; i++) find_sources(&f, roots[i], true);
  return f.count;
}

int tn_sources_of_write(const tn_scheduler *s, const tn_write *write, int *sources) {
  search f = {s, !is_by_items(s, write), TN_NEW(s->arena, bool, s->graph->count), sources};
  find_sources(&f, write->value, !write->copies);
  if (write->ends) find_sources(&f, write->ends, false);
  return f.count;
}

/* Nothing escapes while `graph` is being built, since it would leak. */
typedef struct cutting {
  tn_scheduler *s;
  tn_kernel kernel;
  int *sources, *map;
  tn_graph *graph;
} cutting;

static cutting begin_kernel(tn_scheduler *s, bool wide) {
  cutting c = {s,
               {.wide = wide, .target = TN_NO_BUFFER},
               TN_NEW(s->arena, int, s->graph->count),
               TN_NEW(s->arena, int, s->graph->count)};
  c.kernel.bindings = TN_NEW(s->arena, tn_binding, TN_MAX_PORTS);
  for (int port = 0; port < TN_MAX_PORTS; port++) c.kernel.bindings[port].buffer = TN_NO_BUFFER;
  return c;
}

static void bind(cutting *c, int port, tn_binding binding) {
  c->kernel.bindings[port] = binding;
  if (port >= c->kernel.binding_count) c->kernel.binding_count = port + 1;
}

static int length_in(tn_shape shape) { return tn_has_any_length(shape) ? shape.extent[0] : 0; }

static int free_port(cutting *c, tn_site site) {
  for (int port = 0; port < TN_MAX_PORTS; port++)
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a kernel without bindings asks for no port */
    if (c->kernel.bindings[port].buffer == TN_NO_BUFFER && !c->kernel.bindings[port].length) return port;
  tn_reject(c->graph, site, "one kernel uses at most %d ports and stored values; use tn_keep", TN_MAX_PORTS);
  return 0;
}

/* An INPUT or OUTPUT on a window. */
static int open_window(cutting *c, tn_node node, const tn_window *window) {
  int port = free_port(c, node.site), count = 2;
  bool by_item = window->per_item || (node.op == TN_OP_OUTPUT && !c->kernel.wide);
  uint64_t data[3 + TN_MAX_RANK] = {(uint64_t)port, window->packed ? TN_PACKED : by_item ? TN_ROWS : TN_SHARED};
  if (!tn_is_contiguous(window, node.shape)) {
    for (int axis = 0; axis < node.shape.rank; axis++)
      data[count++] = node.shape.extent[axis] == 1 ? 0 : (uint64_t)window->strides[axis];
    data[count++] = (uint64_t)window->item_stride;
  }
  node.data = data;
  node.data_count = count;
  int length = node.op == TN_OP_INPUT ? length_in(node.shape) : 0;
  bind(c, port, (tn_binding){window->buffer, window->offset * tn_type_bytes(node.type), length});
  int id = tn_make(c->graph, node).node;
  if (id) c->graph->ports[port] = id;
  return id;
}

static void open_source(cutting *c, int id, bool stored) {
  tn_node node = c->s->graph->nodes[id];
  if (stored) {
    c->map[id] = open_window(c, (tn_node){TN_OP_INPUT, node.type, node.shape, .site = node.site}, &c->s->homes[id]);
    return;
  }
  uint64_t data[2 + TN_MAX_RANK] = {(uint64_t)free_port(c, node.site)};
  for (int i = 1; i < node.data_count; i++) data[i] = node.data[i];
  bool needs_memory = node.op == TN_OP_INPUT && tn_layout_of(&node) != TN_UNIFORM;
  bind(c, (int)data[0], (tn_binding){tn_port_of(&node), .as_given = !needs_memory});
  node.data = data;
  c->map[id] = tn_make(c->graph, node).node;
}

static void end_kernel(cutting *c) {
  tn_schedule *schedule = c->s->schedule;
  tn_kernel *kernel = &c->kernel;
  kernel->graph = tn_renumber(c->s->arena, tn_adopt(c->s->arena, c->graph));
  kernel->key = tn_digest_add(tn_graph_digest(kernel->graph), (bool[]){kernel->wide, kernel->once}, 2 * sizeof(bool));
  if (kernel->wide) kernel->geometry = tn_choose_geometry(c->s->arena, kernel->graph, c->s->machine);
  schedule->kernels = tn_arena_grow(c->s->arena, schedule->kernels, schedule->kernel_count, sizeof *kernel);
  schedule->kernels[schedule->kernel_count++] = *kernel;
}

/* With `filling`, the kernel writes only the value that a table starts from. */
static void add_wide_kernel(tn_scheduler *s, const tn_write *write, bool filling) {
  const tn_node *root = &s->graph->nodes[write->value];
  const tn_site site = root->site;
  cutting c = begin_kernel(s, true);
  int count = filling ? 0 : tn_sources_of_write(s, write, c.sources), roots[] = {write->value, write->ends};
  c.kernel.target = write->to.buffer;
  c.kernel.root = root;
  c.kernel.copied = write->why;
  c.graph = tn_graph_create();
  if (!c.graph) tn_adopt(s->arena, NULL);
  bind(&c, TN_TARGET_PORT, (tn_binding){write->to.buffer});
  bind(&c, TN_ANY_PORT, (tn_binding){TN_NO_BUFFER, .length = TN_ANY});
  bind(&c, TN_BATCH_PORT, (tn_binding){TN_NO_BUFFER, .length = TN_BATCH});
  for (int *id = c.sources; id < c.sources + count; id++)
    open_source(&c, *id, s->traits[*id].stored && (*id != write->value || write->copies));
  uint64_t start = root->op == TN_OP_SEGMENTS ? tn_identity((tn_op)root->data[0], root->type) : 0;
  if (filling)
    c.map[write->value] =
        tn_make(c.graph, (tn_node){TN_OP_CONSTANT, root->type, root->shape, TN_DATA(start), .site = site}).node;
  tn_copy_nodes(c.graph, s->graph, roots, 1 + !!write->ends, c.map);
  const int operands[] = {c.map[write->value], c.map[write->ends]};
  c.kernel.bindings[TN_TARGET_PORT].buffer = TN_NO_BUFFER;
  open_window(&c,
              (tn_node){TN_OP_OUTPUT, root->type, root->shape, 1 + !!write->ends, .operands = operands, .site = site},
              &write->to);
  end_kernel(&c);
  tn_set_watch(s->schedule);
}

/* An item kernel keeps the graph's own ports, and reads stored values on free ones. */
static void open_item_sources(cutting *c, const int *roots, int root_count) {
  const tn_scheduler *s = c->s;
  int count = tn_sources_of_items(s, roots, root_count, c->sources);
  bool as_they_are = true;
  c->graph = tn_graph_create();
  if (!c->graph) tn_adopt(s->arena, NULL);
  for (int i = 0; i < root_count + count; i++) {
    int id = i < root_count ? roots[i] : c->sources[i - root_count];
    const tn_node *node = &s->graph->nodes[id];
    if (!tn_names_port(node) || s->traits[id].wide) continue;
    bind(c, tn_port_of(node), (tn_binding){tn_port_of(node), .length = length_in(node->shape), .as_given = true});
    as_they_are &= length_in(node->shape) != TN_BATCH;
  }
  for (int *id = c->sources; id < c->sources + count; id++)
    if (s->traits[*id].wide) open_source(c, *id, true), as_they_are = false;
  tn_copy_nodes(c->graph, s->graph, roots, root_count, c->map);
  if (as_they_are && c->kernel.target == TN_NO_BUFFER) c->kernel.bindings = NULL;
}

void tn_add_write_kernels(tn_scheduler *s, const tn_write *write) {
  const tn_node *root = &s->graph->nodes[write->value];
  if (!is_by_items(s, write)) {
    if (!write->copies && (root->op == TN_OP_PLACE || root->op == TN_OP_SEGMENTS)) add_wide_kernel(s, write, true);
    add_wide_kernel(s, write, false);
    return;
  }
  cutting c = begin_kernel(s, false);
  c.kernel.target = write->to.buffer;
  c.kernel.root = root;
  c.kernel.once = !root->per_item;
  open_item_sources(&c, &write->value, 1);
  open_window(&c,
              (tn_node){TN_OP_OUTPUT, root->type, root->shape, TN_OPERANDS(c.map[write->value]), .site = root->site},
              &write->to);
  end_kernel(&c);
}

void tn_add_output_kernel(tn_scheduler *s, const int *outputs, int count) {
  cutting c = begin_kernel(s, false);
  c.kernel.root = &s->graph->nodes[outputs[0]];
  open_item_sources(&c, outputs, count);
  end_kernel(&c);
}
