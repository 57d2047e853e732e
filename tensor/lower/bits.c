/* Moves bools between cells and words. Gathering a word groups its cells by the word that they come from and the
 * distance that they move; each group is one masked shift, so a board that is already in place costs nothing. */
#include "tensor/lower/items.h"

typedef struct group {
  tn_lane source;
  int distance;     /* leftward */
  uint64_t targets; /* 0 once the group has been emitted */
} group;

enum { LEAST_REPEATS = 3 };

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

tn_lane tn_gather_word(tn_lowering *l, const tn_cell *cells, int count) {
  group groups[64];
  int group_count = 0;
  for (int bit = 0; bit < count; bit++) {
    group own = {cells[bit].value, cells[bit].bit == TN_WHOLE ? 0 : bit - cells[bit].bit, 0}, *g = groups;
    while (g < groups + group_count && (g->source != own.source || g->distance != own.distance)) g++;
    if (g == groups + group_count) groups[group_count++] = own;
    g->targets |= 1ULL << bit;
  }
  tn_lane word = WORD(0);
  for (int i = 0; i < group_count; i++)
    if (groups[i].targets) word = OP(OR, word, emit_group(l, groups + i, group_count - i));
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
