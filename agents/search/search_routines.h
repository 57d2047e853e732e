/* One simulation of one tree: descending a level, and then growing a leaf and backing its value up.
 * Item i is a row of the scratch batch, which holds a copy of slot order[i]. */
#ifndef AGENTS_SEARCH_SEARCH_ROUTINES_H
#define AGENTS_SEARCH_SEARCH_ROUTINES_H

#include "agents/search/rule_routines.h"

typedef struct search_job {
  /* For each slot */
  tree *trees;
  u64 *words;
  candidate *candidates;

  /* For each item */
  const int *order;
  u64 *chance_key;
  int *action;
  bool *moving, *arrived;
  const float *rewards;
  const u8 *reason;
  const u32 *digest; /* NULL without chance */
  const u64 *legal, *hash;
  const int *to_play;
  const float *logits, *values;

  u32 rule, players, actions, room, most_considered, simulations;
  u32 value_width, simulation, level;
  float c, best_payoff;
  bool pays, proves, values_from_mover;
} search_job;

INLINE grove grove_of(const search_job *job, u64 i) {
  const u64 slot = (u64)job->order[i];
  const grove g = {job->trees + slot, job->words + slot * job->room, job->room, edge_words_for(job->players)};
  return g;
}

INLINE candidate *candidates_of(const search_job *job, u64 i) {
  return job->candidates + (u64)job->order[i] * job->most_considered;
}
INLINE u32 candidate_count(const search_job *job, const node *root) {
  return root->count < job->most_considered ? root->count : job->most_considered;
}

INLINE bool wants_simulation(const search_job *job, grove g, u32 done) {
  if (g.t->proven || g.t->fault) return false;
  return done < job->simulations * (u64)(job->rule == RULE_FLAT ? node_at(g, 0)->count : 1);
}

INLINE u32 choose_edge(const search_job *job, u64 i, grove g, node *n) {
  if (job->rule == RULE_UCT) return choose_by_uct(g, n, job->c, mix(job->chance_key[i], 0));
  if (job->rule == RULE_PUCT) return choose_by_puct(g, n, job->c);
  if (job->rule == RULE_FLAT) return n->opened < n->count ? open_edge(g, n) : job->simulation % n->count;
  if (job->level) return choose_by_policy(g, n, job->c, job->actions);
  /* The first round takes every candidate, and they are in order. Where a later one will come to all of its rivals too,
   * their order changes nothing, because their subtrees are apart. */
  const u32 count = candidate_count(job, n), visits = next_round(g.t, count, job->simulations);
  candidate *all = candidates_of(job, i);
  u32 rivals = 0, last = job->simulation;
  for (u32 k = 0; visits && k < count; k++)
    rivals += all[k].visits == visits, last = all[k].visits == visits ? k : last;
  const bool takes_all = rivals <= g.t->left_in_round + 1 && rivals <= job->simulations - job->simulation;
  candidate *chosen =
      takes_all ? all + last : best_candidate(g, improve(g, n, job->c, job->actions), all, count, visits);
  chosen->visits++;
  return chosen->edge;
}

/* Follows the step that was just played, and returns whether that led to a node. */
INLINE bool follow_step(const search_job *job, u64 i, grove g) {
  tree *t = g.t;
  t->ended = job->reason[i];
  for (u32 player = 0; (job->pays || t->ended) && player < job->players; player++)
    t->paid[player] += job->rewards[i * job->players + player];
  u32 child = t->ended ? 0 : edge_at(g, node_at(g, t->at), t->taken)->child;
  if (job->digest) child = find_outcome(g, child, job->digest[i]);
  if (child) t->at = child;
  job->arrived[i] = !child && !t->ended;
  return child;
}

/* A game number of its own gives each simulation other dice than the real game's. */
INLINE void descend(const search_job *job, u64 i) {
  if (!job->moving[i]) return;
  const grove g = grove_of(job, i);
  if (!job->level) {
    job->chance_key[i] = mix(g.t->key, job->simulation);
    g.t->at = 0;
    for (u32 player = 0; player < MOST_PLAYERS; player++) g.t->paid[player] = 0;
  } else if (!(job->moving[i] = follow_step(job, i, g))) {
    return;
  }
  node *n = node_at(g, g.t->at);
  edge *e = edge_at(g, n, g.t->taken = choose_edge(job, i, g, n));
  n->visits++;
  e->visits++;
  for (u32 player = 0; job->pays && player < job->players; player++) totals(e)[player] -= g.t->paid[player];
  job->action[i] = e->action;
  prefetch_node(g, e->child ? e->child : g.t->used, n->count);
}

/* ---- Leaves ---- */

/* A value for the mover alone is taken from the others in equal shares. */
INLINE float leaf_value(const search_job *job, u64 i, tree *t, u32 player) {
  if (!job->values) return 0;
  const u32 mover = (u32)job->to_play[i], players = job->players;
  const float *row = job->values + i * job->value_width;
  const float value = job->value_width < players
                          ? (player == mover ? *row : -*row / (float)(int)(players - 1))
                          : row[job->values_from_mover ? player + (player < mover ? players : 0) - mover : player];
  if (is_finite(value)) return value;
  t->fault = SEARCH_GOT_NAN;
  return 0;
}

INLINE const u64 *legal_words(const search_job *job, u64 i) { return job->legal + i * ((job->actions + 63) / 64); }

/* The softmax among the legal actions. Logits that are all minus infinity count as equal. */
INLINE void weigh_leads(u64 *all, u32 count, const float *logits, tree *t) {
  float high = -VAST, sum = 0;
  for (u32 j = 0; j < count; j++) {
    const float logit = logits[lead_action(all[j])];
    if (!(logit == logit)) t->fault = SEARCH_GOT_NAN; /* NOLINT(misc-redundant-expression) */
    high = most(least(logit, VAST), high);
  }
  for (u32 j = 0; j < count; j++) {
    const float weight = exp_of(most(least(logits[lead_action(all[j])], VAST), -VAST) - high);
    sum += weight;
    all[j] = lead_of(weight, lead_action(all[j]));
  }
  for (u32 j = 0; j < count; j++) all[j] = lead_of(most(lead_prior(all[j]) / sum, TINY), lead_action(all[j]));
}

/* Adds a node for the item's position, unless the tree is full or there is no legal action. */
INLINE bool grow(const search_job *job, u64 i, grove g) {
  const u64 *legal = legal_words(job, i);
  const u32 words = (job->actions + 63) / 64;
  u32 count = 0;
  for (u32 word = 0; word < words; word++) count += (u32)s_count(legal[word]);
  const u32 size = node_words(count, g.edge_words);
  if (!count || size > g.room - g.t->used) return false;
  const u32 mover = (u32)job->to_play[i];
  const node fresh = {g.t->at,
                      0,
                      job->hash ? (u32)job->hash[i] : 0,
                      0,
                      leaf_value(job, i, g.t, mover),
                      (u16)g.t->taken,
                      (u16)count,
                      0,
                      0,
                      (u8)mover,
                      !job->logits,
                      false};
  node *n = node_at(g, g.t->used);
  *n = fresh;
  u64 *next = leads(g, n);
  const float equal = 1 / (float)(int)count;
  for (u32 word = 0; word < words; word++)
    for (u64 bits = legal[word]; bits; bits &= bits - 1)
      *next++ = lead_of(equal, 64 * word + (u32)s_count(~bits & (bits - 1)));
  if (job->logits) weigh_leads(leads(g, n), count, job->logits + i * job->actions, g.t);
  g.t->used += size;
  g.t->nodes++;
  return true;
}

/* Whether an edge is proven to pay the most that any game can, or all of them are proven. */
INLINE bool is_proven(const search_job *job, grove g, node *n) {
  if (!n->best_proof) return false;
  bool all = n->opened == n->count;
  for (u32 i = 0; all && i < n->count; i++) all = edge_at(g, n, i)->proven;
  return all || mean(edge_at(g, n, n->best_proof - 1u), n->mover) >= job->best_payoff;
}

/* Where a proven edge looks better than the one taken, the mover would take it, so its result goes up instead. */
INLINE void back_up(const search_job *job, grove g, float *returns, bool proven) {
  for (u32 at = g.t->at, taken = g.t->taken;;) {
    node *n = node_at(g, at);
    edge *e = edge_at(g, n, taken);
    for (u32 player = 0; player < job->players; player++)
      totals(e)[player] = proven ? returns[player] * (float)e->visits : totals(e)[player] + returns[player];
    if (proven || n->best_proof) {
      edge *best = n->best_proof ? edge_at(g, n, n->best_proof - 1u) : e;
      e->proven = proven;
      if (proven && mean(e, n->mover) >= mean(best, n->mover)) best = e, n->best_proof = (u16)(taken + 1);
      proven = proven && is_proven(job, g, n);
      if (mean(best, n->mover) > mean(e, n->mover))
        for (u32 player = 0; player < job->players; player++) returns[player] = mean(best, player);
    }
    if (!at) break;
    taken = n->edge;
    at = n->parent;
  }
  g.t->proven = proven;
}

INLINE void settle(const search_job *job, u64 i) {
  const grove g = grove_of(job, i);
  tree *t = g.t;
  if (!job->arrived[i] && !t->ended) return;
  const u32 leaf = t->used;
  for (u32 player = 0; player < job->players; player++) {
    if (!t->ended) t->paid[player] += leaf_value(job, i, t, player);
    t->scale = most(t->scale, most(t->paid[player], -t->paid[player]));
  }
  if (!t->ended && job->rule != RULE_FLAT && grow(job, i, g)) attach(g, leaf);
  back_up(job, g, t->paid, t->ended && job->proves);
  job->arrived[i] = t->ended = false;
  job->moving[i] = wants_simulation(job, g, job->simulation + 1);
}

#endif
