/* The two ends of a search: making the root ready, and reading the decision from it. */
#ifndef AGENTS_SEARCH_ROOT_ROUTINES_H
#define AGENTS_SEARCH_ROOT_ROUTINES_H

#include "agents/search/search_routines.h"

/* As sim_decision, with a row for each slot. */
typedef struct verdicts {
  int *actions;
  float *policy;
  int *visits;
  float *values;
  bool *proven;
  const float *noise;
} verdicts;

typedef struct root_job {
  search_job search;
  verdicts out;
  const u64 *number;
  const int *ply;
  u8 *faults; /* for each item */
  u64 seed;
  float noise, alpha, temperature;
  u32 warm_plies, opening; /* the most plies that are played at random */
  bool reuses, by_position;
} root_job;

/* Streams of random numbers besides those of the simulations. */
INLINE u64 noise_key(const tree *t, u32 action) { return mix(~t->key, action + 1); }
INLINE u64 choice_key(const tree *t) { return mix(~t->key, 0); }

INLINE float given_noise(const root_job *job, u64 i, u32 action) {
  return job->out.noise[(u64)job->search.order[i] * job->search.actions + action];
}

INLINE bool fits_position(const search_job *job, u64 i, grove g, node *n) {
  const u64 *legal = legal_words(job, i);
  u32 count = 0;
  for (u32 word = 0; word < (job->actions + 63) / 64; word++) count += (u32)s_count(legal[word]);
  bool fits = count == n->count;
  for (u32 j = 0; j < n->count; j++) fits &= (bool)(legal[action_at(g, n, j) / 64] >> action_at(g, n, j) % 64 & 1);
  return fits;
}

INLINE float dirichlet_share(const root_job *job, u64 i, const tree *t, u32 action) {
  return job->out.noise ? most(given_noise(job, i, action), TINY) : gamma_draw(noise_key(t, action), job->alpha);
}

INLINE void add_dirichlet_noise(const root_job *job, u64 i, grove g, node *root) {
  float sum = 0;
  for (u32 j = 0; j < root->count; j++) sum += dirichlet_share(job, i, g.t, action_at(g, root, j));
  for (u32 j = 0; j < root->count; j++) {
    const float share = dirichlet_share(job, i, g.t, action_at(g, root, j)) / sum;
    set_prior(g, root, j, most((1 - job->noise) * prior_at(g, root, j) + job->noise * share, TINY));
  }
  root->sorted = false;
}

INLINE float gumbel_noise(const root_job *job, u64 i, const tree *t, u32 action) {
  if (job->out.noise) return given_noise(job, i, action);
  return job->noise > 0 ? -job->noise * log_of(-log_of(fraction_of(noise_key(t, action)))) : 0;
}

/* Lists the actions with the highest noisy logits, best first, and opens their edges. */
INLINE void pick_candidates(const root_job *job, u64 i, grove g, node *root) {
  candidate *all = candidates_of(&job->search, i);
  const u32 count = candidate_count(&job->search, root);
  for (u32 j = 0; j < root->count; j++) {
    const u32 action = action_at(g, root, j);
    const candidate next = {log_of(prior_at(g, root, j)) + gumbel_noise(job, i, g.t, action), j, 0};
    u32 place = j < count ? j : count;
    for (; place && all[place - 1].score < next.score; place--)
      if (place < count) all[place] = all[place - 1];
    if (place < count) all[place] = next;
  }
  for (u32 k = 0; k < count; k++) {
    if (all[k].edge < root->opened) continue;
    for (u32 later = k + 1; later < count; later++)
      all[later].edge = all[later].edge == root->opened ? all[k].edge : all[later].edge;
    bring_forward(g, root, all[k].edge);
    all[k].edge = open_edge(g, root);
  }
}

INLINE void plant(const root_job *job, u64 i) {
  const search_job *search = &job->search;
  const grove g = grove_of(search, i);
  tree *t = g.t;
  const bool same_game = job->reuses && t->used && !t->fault && t->number == job->number[i];
  const u32 kept = same_game ? find_descendant(g, (u32)job->ply[i] - t->ply, (u32)search->hash[i]) : 0;
  t->number = job->number[i];
  t->ply = (u32)job->ply[i];
  t->key = mix(mix(job->seed, job->by_position ? search->hash[i] : t->number), job->by_position ? 0 : t->ply);
  t->considered = t->round = t->left_in_round = t->left_in_phase = t->fault = 0;
  search->arrived[i] = search->moving[i] = t->ended = false;
  if (kept && fits_position(search, i, g, node_at(g, kept))) {
    make_root(g, kept);
  } else {
    t->used = t->nodes = 0;
    t->scale = search->best_payoff < VAST ? most(search->best_payoff, 1e-6f) : 1e-6f;
    if (!grow(search, i, g)) t->fault = SEARCH_TOO_WIDE;
  }
  if (t->fault) return;
  node *root = node_at(g, 0);
  t->proven = is_proven(search, g, root);
  if (search->rule == RULE_PUCT && job->noise > 0) add_dirichlet_noise(job, i, g, root);
  if (search->rule == RULE_GUMBEL) pick_candidates(job, i, g, root);
  search->moving[i] = wants_simulation(search, g, 0);
}

/* ---- Deciding ---- */

/* The most visited, or for flat rollouts the best on average. A proven edge stands on its result instead. */
INLINE u32 best_edge(const search_job *job, grove g, node *root) {
  u32 best = root->opened;
  const u32 mover = root->mover, proof = root->best_proof - 1u;
  for (u32 j = 0; j < root->opened; j++) {
    edge *e = edge_at(g, root, j), *other = edge_at(g, root, best < root->opened ? best : j);
    if (g.t->proven ? !e->proven || mean(e, mover) < mean(edge_at(g, root, proof), mover) : e->proven) continue;
    if (best == root->opened || e->visits > other->visits ||
        (e->visits == other->visits && mean(e, mover) > mean(other, mover)))
      best = j;
  }
  if (!root->best_proof || g.t->proven) return best;
  return best == root->opened || mean(edge_at(g, root, proof), mover) > mean(edge_at(g, root, best), mover) ? proof
                                                                                                            : best;
}

INLINE u32 preferred(const search_job *job, u64 i, grove g, node *root, improvement by) {
  if (job->rule == RULE_POLICY) return likeliest_lead(g, root), 0;
  if (job->rule != RULE_GUMBEL) return best_edge(job, g, root);
  return best_candidate(g, by, candidates_of(job, i), candidate_count(job, root), g.t->round)->edge;
}

/* In proportion to the policy that the search ends with. */
INLINE float final_weight(const search_job *job, grove g, node *root, improvement by, u32 best, u32 j) {
  if (job->rule == RULE_POLICY) return prior_at(g, root, j);
  if (job->rule == RULE_GUMBEL) return improved_weight(by, g, root, j);
  if (job->rule == RULE_FLAT || edge_at(g, root, best)->proven) return (float)(j == best);
  return j < root->opened && !edge_at(g, root, j)->proven ? (float)edge_at(g, root, j)->visits : 0;
}

/* The highest of log(weight) / temperature + Gumbel noise is a draw in proportion to weight^(1 / temperature). */
INLINE u32 draw_with_temperature(const root_job *job, grove g, node *root, improvement by, u32 best) {
  u32 chosen = best;
  float highest = -VAST;
  for (u32 j = 0; j < root->count; j++) {
    const float weight = final_weight(&job->search, g, root, by, best, j);
    if (weight < TINY) continue;
    const float score = log_of(weight) - job->temperature * log_of(-log_of(fraction_of(mix(choice_key(g.t), j))));
    chosen = score > highest ? j : chosen;
    highest = most(highest, score);
  }
  return chosen;
}

INLINE void conclude(const root_job *job, u64 i) {
  const search_job *search = &job->search;
  const grove g = grove_of(search, i);
  const verdicts *out = &job->out;
  const u64 slot = (u64)search->order[i], row = slot * search->actions;
  if ((job->faults[i] = g.t->fault)) return;
  node *root = node_at(g, 0);
  const improvement by = improve(g, root, search->c, search->actions);
  const u32 best = preferred(search, i, g, root, by);
  const bool warm = job->temperature > 0 && g.t->ply < job->warm_plies;
  const bool random = g.t->ply < below(mix(~job->seed, g.t->number), job->opening + 1);
  const u32 played = random ? below(choice_key(g.t), root->count)
                     : warm ? draw_with_temperature(job, g, root, by, best)
                            : best;
  out->actions[slot] = (int)action_at(g, root, played);
  if (out->proven) out->proven[slot] = g.t->proven;
  for (u32 player = 0; out->values && player < search->players; player++)
    out->values[slot * search->players + player] =
        search->rule == RULE_POLICY ? leaf_value(search, i, g.t, player) : mean(edge_at(g, root, best), player);
  for (u32 j = 0; out->visits && j < root->opened; j++)
    out->visits[row + action_at(g, root, j)] = (int)edge_at(g, root, j)->visits;
  float sum = 0;
  for (u32 j = 0; out->policy && j < root->count; j++)
    sum += out->policy[row + action_at(g, root, j)] = final_weight(search, g, root, by, best, j);
  for (u32 j = 0; out->policy && j < root->count; j++) out->policy[row + action_at(g, root, j)] /= sum;
}

/* ---- Without a search ---- */

typedef struct dictate_job {
  verdicts out;
  const bool *mask, *live;
  const int *given; /* or NULL, to clear the rows only */
  u32 players, actions;
} dictate_job;

INLINE void dictate(const dictate_job *job, u64 slot) {
  const verdicts *out = &job->out;
  if (job->mask && !job->mask[slot]) return;
  const int action = out->actions[slot] = job->given && job->live[slot] ? job->given[slot] : -1;
  for (u64 a = 0; out->policy && a < job->actions; a++) out->policy[slot * job->actions + a] = 0;
  for (u64 a = 0; out->visits && a < job->actions; a++) out->visits[slot * job->actions + a] = 0;
  for (u64 player = 0; out->values && player < job->players; player++) out->values[slot * job->players + player] = 0;
  if (out->policy && (u32)action < job->actions) out->policy[slot * job->actions + (u32)action] = 1;
  if (out->proven) out->proven[slot] = false;
}

#endif
