/* A search tree: nodes of different sizes, one after another in a run of words, with the root first. It holds no
 * states, because each simulation plays its moves again. So it draws fresh chance, and knows nothing of the game.
 *
 * A node is a header and room for an edge for each legal action. An edge is opened when it is first tried. Until then
 * it is one word, a lead, at the far end of that room. So choosing reads only the few edges that have been tried. */
#ifndef AGENTS_SEARCH_TREE_ROUTINES_H
#define AGENTS_SEARCH_TREE_ROUTINES_H

#include "agents/search/float_routines.h"

enum { MOST_PLAYERS = 8, NODE_WORDS = 4, EDGE_WORDS = 2, DEEPEST_REUSE = 2 };

typedef struct node {
  u32 parent, sibling; /* siblings are the outcomes of chance after one action */
  u32 digest, visits;
  float value; /* the evaluator's, for the mover */
  u16 edge;    /* in the parent */
  u16 count, opened;
  u16 best_proof; /* 1 + the best edge that is proven, or 0 */
  u8 mover;
  bool sorted; /* the first lead is the likeliest */
  bool kept;
} node;

/* Each player's total return from the node follows it. Once it is proven, their means are exact. */
typedef struct edge {
  float prior;
  u16 action, proven;
  u32 visits, child;
} edge;

enum { SEARCH_IS_SOUND, SEARCH_GOT_NAN, SEARCH_TOO_WIDE };

typedef struct tree {
  u64 number, key; /* of the game, and of this search's random numbers */
  u32 used, nodes, ply;
  u32 at, taken;                                       /* the last node and edge of this simulation */
  u32 considered, round, left_in_round, left_in_phase; /* of sequential halving */
  float scale;                                         /* the largest return so far, in size */
  bool ended, proven;
  u8 fault;
  float paid[MOST_PLAYERS]; /* so far in this simulation */
} tree;

/* A tree and its words. */
typedef struct grove {
  tree *t;
  u64 *words;
  u32 room, edge_words;
} grove;

INLINE u32 edge_words_for(u32 players) { return EDGE_WORDS + (players + 1) / 2; }
/* The spare word keeps the last lead clear of the edge that it becomes. */
INLINE u32 node_words(u32 count, u32 edge_words) { return NODE_WORDS + count * edge_words + 1; }
INLINE node *node_at(grove g, u32 at) { return (node *)(g.words + at); }
INLINE edge *edge_at(grove g, node *n, u32 i) { return (edge *)((u64 *)n + NODE_WORDS + (u64)i * g.edge_words); }
INLINE float *totals(edge *e) { return (float *)(e + 1); }
INLINE float mean(edge *e, u32 player) { return totals(e)[player] / (float)e->visits; }

/* Lead i is there for opened <= i < count. A greater one has a higher prior, or else a lower action. */
INLINE u64 *leads(grove g, node *n) { return (u64 *)n + node_words(n->count, g.edge_words) - n->count; }
INLINE u64 lead_of(float prior, u32 action) { return as_bits(prior) << 32 | (u32)~action; }
INLINE float lead_prior(u64 lead) { return as_float(lead >> 32); }
INLINE u32 lead_action(u64 lead) { return ~(u32)lead; }

INLINE float prior_at(grove g, node *n, u32 i) {
  return i < n->opened ? edge_at(g, n, i)->prior : lead_prior(leads(g, n)[i]);
}
INLINE u32 action_at(grove g, node *n, u32 i) {
  return i < n->opened ? edge_at(g, n, i)->action : lead_action(leads(g, n)[i]);
}

/* The header, the first edges and the first leads of a node with about `count` actions. */
INLINE void prefetch_node(grove g, u32 at, u32 count) {
  const u64 *first = g.words + at, *far = first + node_words(count, g.edge_words) - count;
  PREFETCH(first), PREFETCH(first + 8), PREFETCH(far - 1), PREFETCH(far + 7);
}

INLINE void set_prior(grove g, node *n, u32 i, float prior) {
  if (i < n->opened) edge_at(g, n, i)->prior = prior;
  else leads(g, n)[i] = lead_of(prior, action_at(g, n, i));
}

INLINE void bring_forward(grove g, node *n, u32 i) {
  u64 *all = leads(g, n), first = all[n->opened];
  all[n->opened] = all[i];
  all[i] = first;
}

/* Puts the likeliest lead first, and gives its prior, or 0 if every edge is open. */
INLINE float likeliest_lead(grove g, node *n) {
  if (n->opened == n->count) return 0;
  u64 *all = leads(g, n), best = 0;
  if (n->sorted) return lead_prior(all[n->opened]);
  u32 place = 0;
  for (u32 i = n->opened; i < n->count; i++) {
    place = all[i] > best ? i : place;
    best = all[i] > best ? all[i] : best;
  }
  bring_forward(g, n, place);
  n->sorted = true;
  return lead_prior(best);
}

/* Makes an edge of the first lead. */
INLINE u32 open_edge(grove g, node *n) {
  const u64 lead = leads(g, n)[n->opened];
  edge *e = edge_at(g, n, n->opened);
  e->prior = lead_prior(lead);
  e->action = (u16)lead_action(lead);
  e->visits = e->child = e->proven = 0;
  for (u32 i = 0; i < g.edge_words - EDGE_WORDS; i++) totals(e)[2 * i] = totals(e)[2 * i + 1] = 0;
  n->sorted = false;
  return n->opened++;
}

INLINE void attach(grove g, u32 at) {
  node *n = node_at(g, at);
  edge *e = edge_at(g, node_at(g, n->parent), n->edge);
  n->sibling = e->child;
  e->child = at;
}

/* ---- Keeping a subtree ---- */

/* The child with a digest, in a list of siblings, or 0. */
INLINE u32 find_outcome(grove g, u32 child, u32 digest) {
  while (child && node_at(g, child)->digest != digest) child = node_at(g, child)->sibling;
  return child;
}

INLINE u32 find_child(grove g, u32 at, u32 digest) {
  node *n = node_at(g, at);
  u32 found = 0;
  for (u32 i = 0; !found && i < n->opened; i++) found = find_outcome(g, edge_at(g, n, i)->child, digest);
  return found;
}

/* Any deeper, two paths could lead to one position with different histories. */
INLINE u32 find_descendant(grove g, u32 depth, u32 digest) {
  if (depth == 1) return find_child(g, 0, digest);
  node *root = node_at(g, 0);
  u32 found = 0;
  for (u32 i = 0; depth == DEEPEST_REUSE && i < root->opened; i++)
    for (u32 child = edge_at(g, root, i)->child; child && !found; child = node_at(g, child)->sibling)
      found = find_child(g, child, digest);
  return found;
}

/* By bytes, which may stand for any type. */
INLINE void slide(u64 *to, const u64 *from, u32 words) {
  for (u64 i = 0; i < 8 * (u64)words; i++) ((u8 *)to)[i] = ((const u8 *)from)[i];
}

/* Slides a node and its descendants to the front, as far as they fit in half the room. Children follow their parents,
 * so one pass does it. */
INLINE void make_root(grove g, u32 root) {
  const u32 end = g.t->used;
  g.t->used = g.t->nodes = 0;
  node_at(g, root)->kept = true;
  for (u32 at = root, size; at < end; at += size) {
    node *n = node_at(g, at);
    const u32 to = g.t->used, waiting = (u32)n->count - n->opened;
    size = node_words(n->count, g.edge_words);
    if (!n->kept || (to && to + size > g.room / 2)) continue;
    n->kept = false;
    for (u32 i = 0; i < n->opened; i++) {
      for (u32 child = edge_at(g, n, i)->child; child; child = node_at(g, child)->sibling)
        node_at(g, child)->kept = true, node_at(g, child)->parent = to;
      edge_at(g, n, i)->child = 0;
    }
    slide(g.words + to, g.words + at, NODE_WORDS + n->opened * g.edge_words);
    slide(g.words + to + size - waiting, g.words + at + size - waiting, waiting);
    if (to) attach(g, to);
    g.t->used += size;
    g.t->nodes++;
  }
}

#endif
