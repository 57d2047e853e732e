/* Which edge a simulation takes, under each kind of search. PUCT is MuZero's (Schrittwieser et al., 2020), and Gumbel
 * is that of "Policy improvement by planning with Gumbel" (Danihelka et al., 2022), with their constants. */
#ifndef AGENTS_SEARCH_RULE_ROUTINES_H
#define AGENTS_SEARCH_RULE_ROUTINES_H

#include "agents/search/tree_routines.h"

enum { RULE_FLAT, RULE_UCT, RULE_POLICY, RULE_PUCT, RULE_GUMBEL };

#define PUCT_BASE 19652.0f
#define GUMBEL_VISITS 50.0f
#define NARROWEST_RANGE 1e-8f

/* Every edge once in a random order, and then by upper confidence bound. One that is proven needs no more visits. */
INLINE u32 choose_by_uct(grove g, node *n, float c, u64 random) {
  if (n->opened < n->count) {
    bring_forward(g, n, n->opened + below(random, (u32)n->count - n->opened));
    return open_edge(g, n);
  }
  const float weight = c * g.t->scale, reach = weight * weight * log_of((float)n->visits);
  float best = -VAST;
  u32 chosen = 0;
  for (u32 i = 0; i < n->count; i++) {
    edge *e = edge_at(g, n, i);
    const float visits = (float)(int)e->visits, score = (totals(e)[n->mover] + root_of(reach * visits)) / visits;
    chosen = ((score > best) & !e->proven) ? i : chosen;
    best = most(best, e->proven ? -VAST : score);
  }
  return chosen;
}

/* Values are scaled between the least and the most among a node and its children, and an untried edge has the least. */
INLINE u32 choose_by_puct(grove g, node *n, float c) {
  const float visits = (float)(int)n->visits + 1, untried = likeliest_lead(g, n);
  if (!n->opened) return open_edge(g, n);
  float sum = n->value, low = VAST, high = -VAST;
  for (u32 i = 0; i < n->opened; i++) {
    edge *e = edge_at(g, n, i);
    sum += totals(e)[n->mover];
    low = least(low, mean(e, n->mover));
    high = most(high, mean(e, n->mover));
  }
  low = least(low, sum / visits);
  const float scale = 1 / most(most(high, sum / visits) - low, NARROWEST_RANGE);
  const float weight = root_of(visits) * (c + log_of((visits + PUCT_BASE + 1) * (1 / PUCT_BASE)));
  float best = n->opened < n->count ? weight * untried : -VAST;
  u32 chosen = n->opened;
  for (u32 i = 0; i < n->opened; i++) {
    edge *e = edge_at(g, n, i);
    const float score = (mean(e, n->mover) - low) * scale + weight * e->prior / (float)(int)(e->visits + 1);
    chosen = score > best ? i : chosen;
    best = most(best, score);
  }
  return chosen < n->opened ? chosen : open_edge(g, n);
}

/* ---- Gumbel ---- */

/* What the search adds to each logit is scale * (value - high), which is never positive. */
typedef struct improvement {
  float scale, high;
  float untried_value, tried_priors;
} improvement;

/* The value of the untried counts towards the range unless every action of the game has been tried. */
INLINE improvement improve(grove g, node *n, float c, u32 actions) {
  float priors = 0, weighted = 0, low = VAST, high = -VAST;
  u32 tried = 0, most_visits = 0;
  for (u32 i = 0; i < n->opened; i++) {
    edge *e = edge_at(g, n, i);
    if (!e->visits) continue;
    const float value = mean(e, n->mover);
    priors += e->prior;
    weighted += e->prior * value;
    low = least(low, value);
    high = most(high, value);
    most_visits = e->visits > most_visits ? e->visits : most_visits;
    tried++;
  }
  const float visits = (float)(int)n->visits, share = 1 / (visits + 1);
  const float mixed = n->value * share + weighted * (visits * share / most(priors, TINY));
  if (tried < actions) low = least(low, mixed), high = most(high, mixed);
  const improvement made = {(GUMBEL_VISITS + (float)(int)most_visits) * c / most(high - low, NARROWEST_RANGE), high,
                            least(mixed, high), priors};
  return made;
}

INLINE float bonus(improvement by, grove g, node *n, u32 i) {
  const bool tried = i < n->opened && edge_at(g, n, i)->visits;
  return by.scale * ((tried ? mean(edge_at(g, n, i), n->mover) : by.untried_value) - by.high);
}

/* In proportion to the improved policy. */
INLINE float improved_weight(improvement by, grove g, node *n, u32 i) {
  return prior_at(g, n, i) * exp_of(bonus(by, g, n, i));
}

/* Below the root: the edge whose share of the visits falls furthest short of the improved policy. */
INLINE u32 choose_by_policy(grove g, node *n, float c, u32 actions) {
  enum { REMEMBERED = 16 };
  const float untried = likeliest_lead(g, n);
  if (!n->opened) return open_edge(g, n);
  const improvement by = improve(g, n, c, actions);
  const float factor = n->opened < n->count ? exp_of(bonus(by, g, n, n->opened)) : 0;
  float sum = factor * most(1 - by.tried_priors, untried), weights[REMEMBERED];
  for (u32 i = n->opened; i--;) sum += weights[i % REMEMBERED] = improved_weight(by, g, n, i);
  const float each_visit = sum * (1 / ((float)(int)n->visits + 1));
  float best = n->opened < n->count ? factor * untried : -VAST;
  u32 chosen = n->opened;
  for (u32 i = 0; i < n->opened; i++) {
    const float weight = i < REMEMBERED ? weights[i] : improved_weight(by, g, n, i);
    const float score = weight - each_visit * (float)(int)edge_at(g, n, i)->visits;
    chosen = score > best ? i : chosen;
    best = most(best, score);
  }
  return chosen < n->opened ? chosen : open_edge(g, n);
}

/* An action that the root considers. Its visits are those of this search alone. */
typedef struct candidate {
  float score; /* its logit and its noise */
  u32 edge, visits;
} candidate;

INLINE candidate *best_candidate(grove g, improvement by, candidate *all, u32 count, u32 visits) {
  candidate *chosen = all;
  float best = -VAST;
  for (u32 i = 0; i < count; i++) {
    if (all[i].visits != visits) continue;
    const float score = all[i].score + bonus(by, g, node_at(g, 0), all[i].edge);
    chosen = score > best ? all + i : chosen;
    best = most(best, score);
  }
  return chosen;
}

/* Sequential halving goes in rounds, each of which visits the best few of the last round's candidates once more. This
 * moves on by a simulation, and gives the visits that a candidate must have had. */
INLINE u32 next_round(tree *t, u32 candidates, u32 simulations) {
  if (!t->left_in_round) {
    if (!t->left_in_phase) {
      u32 phases = 1;
      while (1u << phases < candidates) phases++;
      t->considered = !t->considered ? candidates : t->considered < 4 ? 2 - (candidates == 1) : t->considered / 2;
      t->left_in_phase = simulations / (phases * t->considered);
    }
    t->left_in_phase -= t->left_in_phase > 0;
    t->left_in_round = t->considered;
    t->round++;
  }
  t->left_in_round--;
  return t->round - 1;
}

#endif
