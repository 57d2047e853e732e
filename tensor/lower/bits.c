/* Moves bools between cells and words. Gathering a word groups its cells by the word that they come from and the
 * distance that they move; each group is one masked shift, so a board that is already in place costs nothing. */
#include "tensor/lower/items.h"

typedef struct group {
  tn_lane source;
  int distance;     /* leftward */
  uint64_t targets; /* 0 once the group has been emitted */
} group;

enum { LEAST_REPEATS = 3, GROUP_COST = 3 };

uint64_t tn_low_bits(int count) { return count >= 64 ? UINT64_MAX : (1ULL << count) - 1; }

tn_lane tn_cell_value(tn_lowering *l, tn_cell cell) {
  return cell.bit == TN_WHOLE ? cell.value : BY(NE, BY(AND, cell.value, 1ULL << cell.bit), 0);
}

void tn_spread_word(tn_lowering *l, tn_lane word, tn_cell *cells, int count) {
  uint64_t maybe = l->code->at[word].maybe;
  tn_cell known[] = {{tn_code_truth(l->code, false), TN_WHOLE}, {tn_code_truth(l->code, true), TN_WHOLE}};
  for (int bit = 0; bit < count; bit++) {
    bool set = maybe >> bit & 1;
    cells[bit] = !set || tn_code_is_constant(l->code, word) ? known[set] : (tn_cell){word, bit};
  }
}

static uint64_t sources_of(const group *g) {
  return g->distance >= 0 ? g->targets >> g->distance : g->targets << -g->distance;
}

/* The same bits copied to several places, as a broadcast does, are one multiplication. */
static tn_lane repeat(tn_lowering *l, group *groups, int count) {
  uint64_t sources = sources_of(groups), factor = 0;
  for (int i = 0; i < count; i++)
    if (groups[i].source == groups->source && sources_of(&groups[i]) == sources)
      factor |= groups[i].targets & -groups[i].targets;
  if (__builtin_popcountll(factor) < LEAST_REPEATS) return 0;
  for (int i = 0; i < count; i++)
    if (groups[i].targets & factor) groups[i].targets = 0;
  tn_lane bits = BY(AND, groups->source, sources);
  if (sources & (sources - 1)) return BY(MUL, BY(SHR_BY, bits, (uint64_t)__builtin_ctzll(sources)), factor);
  tn_lane set = BY(NE, bits, 0), copies = WORD(factor);
  return SELECT(set, copies, WORD(0));
}

/* The top of one word and the bottom of the next, as in a shift of a long board, are one funnel shift. */
static tn_lane funnel(tn_lowering *l, group *groups, int count) {
  for (group *other = groups + 1; other < groups + count; other++) {
    group *up = groups->distance > 0 ? groups : other, *down = groups->distance > 0 ? other : groups;
    if (!other->targets || up->distance - down->distance != 64) continue;
    uint64_t targets = up->targets | down->targets;
    up->targets = down->targets = 0;
    return BY(AND, tn_code_ternary(l->code, TN_LANE_FUNNEL, up->source, down->source, WORD((uint64_t)up->distance)),
              targets);
  }
  return 0;
}

/* Emits the first group, with any later ones that can go with it. */
static tn_lane emit_group(tn_lowering *l, group *groups, int count) {
  if (l->code->at[groups->source].is_mask) {
    tn_lane targets = WORD(groups->targets);
    return SELECT(groups->source, targets, WORD(0));
  }
  tn_lane several = repeat(l, groups, count);
  if (!several) several = funnel(l, groups, count);
  if (several) return several;
  int distance = groups->distance;
  tn_lane moved =
      distance >= 0 ? BY(SHL_BY, groups->source, (uint64_t)distance) : BY(SHR_BY, groups->source, (uint64_t)-distance);
  return BY(AND, moved, groups->targets);
}

/* Turning a source word as a board of 8 by 8 may leave far fewer groups: a flip or a transposition then has one. */
static const struct {
  tn_lane_op op;
  int cost;
} turns[] = {{TN_LANE_TRANSPOSE, 18}, {TN_LANE_REVERSE_BYTES, 2}, {TN_LANE_MIRROR_BYTES, 6}};
enum { TURNS = sizeof turns / sizeof *turns };

/* `turning` has a bit for each of the turns. */
static int turned_bit(int bit, int turning) {
  if (turning & 1) bit = bit % 8 * 8 + bit / 8;
  return bit ^ (turning & 2 ? 56 : 0) ^ (turning & 4 ? 7 : 0);
}

typedef struct plan {
  group groups[64];
  int count, turning, cost;
} plan;

static plan make_plan(const tn_cell *cells, int count, int turning) {
  plan p = {.turning = turning};
  for (int bit = 0; bit < count; bit++) {
    bool whole = cells[bit].bit == TN_WHOLE, turned = whole;
    group own = {cells[bit].value, whole ? 0 : bit - turned_bit(cells[bit].bit, turning), 0}, *g = p.groups;
    for (; g < p.groups + p.count && (g->source != own.source || g->distance != own.distance); g++)
      turned |= g->source == own.source;
    if (g == p.groups + p.count) {
      p.groups[p.count++] = own;
      p.cost += GROUP_COST;
      for (int i = 0; i < TURNS && !turned; i++) p.cost += turning >> i & 1 ? turns[i].cost : 0;
    }
    g->targets |= 1ULL << bit;
  }
  return p;
}

/* The plain way often costs less than its groups suggest, so a turn must win clearly. */
static plan best_plan(const tn_cell *cells, int count) {
  plan best = make_plan(cells, count, 0);
  for (int turning = 1, bar = best.cost * 2 / 3; turning < 1 << TURNS && bar > 2 * GROUP_COST; turning++) {
    plan other = make_plan(cells, count, turning);
    if (other.cost < bar) bar = (best = other).cost;
  }
  return best;
}

int tn_gather_cost(const tn_cell *cells, int count) { return best_plan(cells, count).cost; }

tn_lane tn_gather_word(tn_lowering *l, const tn_cell *cells, int count) {
  plan p = best_plan(cells, count);
  for (group *g = p.groups; g < p.groups + p.count; g++)
    for (int i = 0; i < TURNS && !l->code->at[g->source].is_mask; i++)
      if (p.turning >> i & 1) g->source = tn_code_op(l->code, turns[i].op, g->source, 0);
  tn_lane word = WORD(0);
  for (int i = 0; i < p.count; i++)
    if (p.groups[i].targets) word = OP(OR, word, emit_group(l, p.groups + i, p.count - i));
  return word;
}

tn_parts tn_parts_of(tn_type type, tn_shape shape) {
  int cells = (int)tn_cells(shape), planes = (int)tn_span(shape, 0, shape.rank - 2);
  if (type != TN_BOOL || cells == 1) return (tn_parts){cells, 1, 1, false};
  int per_plane = (cells / planes + 63) / 64;
  return (tn_parts){planes * per_plane, cells / planes, per_plane, true};
}

int tn_part_start(tn_parts parts, int part) {
  return part / parts.per_plane * parts.plane + part % parts.per_plane * 64;
}

int tn_part_cells(tn_parts parts, int part) {
  int rest = parts.plane - part % parts.per_plane * 64;
  return rest < 64 ? rest : 64;
}

tn_lane tn_get_part(tn_lowering *l, tn_parts parts, const tn_cell *cells, int part) {
  cells += tn_part_start(parts, part);
  return parts.packed ? tn_gather_word(l, cells, tn_part_cells(parts, part)) : tn_cell_value(l, *cells);
}

void tn_set_part(tn_lowering *l, tn_parts parts, tn_cell *cells, int part, tn_lane value) {
  cells += tn_part_start(parts, part);
  if (parts.packed) tn_spread_word(l, value, cells, tn_part_cells(parts, part));
  else *cells = (tn_cell){value, TN_WHOLE};
}
