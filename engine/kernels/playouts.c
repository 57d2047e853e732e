/* The kernels that play at random to the end of a game, which stays in registers throughout. */
#include "engine/kernels/kernels.h"

enum { PLIES_PER_DRAW = SIM_PLIES_PER_WORD };

/* What SIM_RECORD writes down. */
typedef struct notes {
  tn_value log, heads;
  tn_value pending;      /* the words of the latest plies */
  tn_value words, games; /* so far */
} notes;

/* What is known of the game in progress, beyond its state. */
typedef struct record {
  tn_value rewards; /* so far */
  tn_value digest;  /* of its number and moves */
  notes *notes;     /* or NULL */
} record;

#define NOTED(game, member) ((game)->notes ? &(game)->notes->member : NULL)
#define RECORD(game) &(game)->rewards, &(game)->digest, NOTED(game, log), NOTED(game, pending), NOTED(game, words)

static record new_record(const sim_slot *slot, notes *n) {
  return (record){sim_no_rewards(slot), tn_not(slot->number), n};
}

static void note_ply(const sim_slot *slot, notes *n, tn_value action) {
  const sim_game_info *info = &slot->game->facts.info;
  tn_value row = tn_stack(action);
  if (sim_play_sites(info))
    row = tn_concat(0, row, tn_slice(slot->outcomes, 0, info->start_site_count, sim_play_sites(info)));
  n->pending = tn_or(tn_shr(n->pending, 16), tn_shl(tn_cast(tn_cast(row, TN_U16), TN_U64), 48));
}

/* Words that are not `kept` are written over later. */
static void flush(notes *n, tn_value kept) {
  int count = tn_shape_of(n->pending).extent[0];
  for (int i = 0; i < count; i++) n->log = tn_put(n->log, tn_add(n->words, i), tn_chip(n->pending, 0, i));
  n->words = tn_where(kept, tn_add(n->words, count), n->words);
}

/* One round of multiply-with-carry, which makes the digest a polynomial hash modulo a 64-bit prime. */
static tn_value absorb(tn_value digest, tn_value word) {
  tn_value product = tn_mul(tn_and(digest, UINT32_MAX), SIM_DIGEST_FACTOR);
  return tn_add(product, tn_add(tn_shr(digest, 32), tn_cast(tn_bitcast(word, TN_U32), TN_U64)));
}

/* Plays an action, and moves on to the next ply's random word. */
static void take(sim_slot *slot, record *game, tn_value action, tn_value *random) {
  game->digest = absorb(game->digest, action);
  sim_slot_play(slot, action, &game->rewards);
  if (game->notes) note_ply(slot, game->notes, action);
  *random = tn_slice(*random, 0, 1, PLIES_PER_DRAW);
}

/* Plays the plies of one draw, from a ply that is a multiple of four. Every lane logs it, so all write side by side. */
static void advance(sim_slot *slot, record *game) {
  tn_value random = sim_slot_random(slot, slot->variable[SIM_PLY]);
  sim_carried all = SIM_CARRIED(slot, &game->rewards, &game->digest, NOTED(game, pending), &random);
  TN_WHILE_EACH(sim_slot_is_live(slot), PLIES_PER_DRAW, all.at, all.count)
  take(slot, game, sim_slot_pick(slot, tn_chip(random, 0, 0)), &random);
  if (game->notes) flush(game->notes, tn_number(slot->graph, TN_BOOL, true));
}

/* Each pass ends by picking the next action, so that the mask, which may be large, is not carried into the next. */
static void play_to_the_end(sim_slot *slot, record *game) {
  tn_value played = tn_number(slot->graph, TN_I32, 0), random = sim_slot_random(slot, played);
  tn_value action = sim_slot_pick(slot, tn_chip(random, 0, 0));
  sim_carried all = SIM_CARRIED(slot, RECORD(game), &played, &random, &action);
  TN_WHILE_EACH(sim_slot_is_live(slot), SIM_MAX_PLIES, all.at, all.count) {
    take(slot, game, action, &random);
    played = tn_add(played, 1);
    tn_value drawing = tn_eq(tn_mod(played, PLIES_PER_DRAW), 0);
    TN_IF (drawing, &random) random = sim_slot_random(slot, played);
    if (game->notes) flush(game->notes, drawing);
    action = sim_slot_pick(slot, tn_chip(random, 0, 0));
  }
  if (game->notes) flush(game->notes, tn_or(tn_ne(tn_mod(played, PLIES_PER_DRAW), 0), tn_eq(played, 0)));
}

static tn_value final_rewards(sim_slot *slot, const record *game) {
  return slot->game->facts.rewards_in_play ? tn_add(game->rewards, sim_slot_payoff(slot)) : sim_slot_payoff(slot);
}

void sim_build_playout(sim_slot *slot) {
  sim_slot_load(slot);
  record game = new_record(slot, NULL);
  tn_value live = sim_slot_is_live(slot), before = slot->variable[SIM_PLY];
  play_to_the_end(slot, &game);
  tn_output(SIM_PORT_REWARDS, TN_ROWS, tn_where(live, final_rewards(slot, &game), 0.0));
  tn_output(SIM_PORT_PLY, TN_ROWS, tn_sub(slot->variable[SIM_PLY], before));
}

/* An item's totals over the games that it has finished. */
typedef struct tally {
  tn_value steps, checksum, wins, rewards, reasons;
} tally;

static tn_value winners(const sim_slot *slot, tn_value rewards) {
  tn_value best = tn_eq(rewards, tn_reduce(TN_MAX, rewards, 0));
  return slot->game->facts.info.players == 1 ? tn_gt(rewards, 0) : tn_and(best, tn_eq(tn_sum(best), 1));
}

static void count_game(sim_slot *slot, const record *game, tally *sums) {
  const sim_facts *facts = &slot->game->facts;
  tn_value reason = slot->variable[SIM_REASON], rewards = final_rewards(slot, game);
  tn_value digest = absorb(game->digest, reason);
  for (int player = 0; player < facts->info.players; player++) digest = absorb(digest, tn_chip(rewards, 0, player));
  tn_value won = tn_and(winners(slot, rewards), tn_ne(reason, facts->info.truncation_reason));
  tn_value which = tn_eq(tn_add(tn_iota(slot->graph, tn_shape_of(sums->reasons)), 1), reason);
  sums->steps = tn_add(sums->steps, tn_cast(tn_cast(slot->variable[SIM_PLY], TN_U32), TN_U64));
  sums->checksum = tn_add(sums->checksum, tn_hash(digest, 0));
  sums->wins = tn_add(sums->wins, tn_cast(won, TN_U64));
  sums->rewards = tn_add(sums->rewards, rewards);
  sums->reasons = tn_add(sums->reasons, tn_cast(which, TN_U64));
}

static void note_game(sim_slot *slot, const record *game) {
  const sim_game_info *info = &slot->game->facts.info;
  tn_value halves = tn_stack(tn_or(slot->variable[SIM_PLY], tn_shl(slot->variable[SIM_REASON], 24)),
                             tn_cast(sim_slot_hash(slot), TN_I32));
  halves = tn_concat(0, halves, tn_bitcast(final_rewards(slot, game), TN_I32), slot->outcomes);
  halves = tn_cast(tn_bitcast(tn_slice(halves, 0, 0, 2 * sim_head_words(info)), TN_U32), TN_U64);
  notes *n = game->notes;
  for (int i = 0; i < sim_head_words(info); i++)
    n->heads = tn_put(n->heads, tn_add(tn_mul(n->games, sim_head_words(info)), i),
                      tn_or(tn_chip(halves, 0, 2 * i), tn_shl(tn_chip(halves, 0, 2 * i + 1), 32)));
  n->games = tn_add(n->games, 1);
}

static void end_game(sim_slot *slot, const record *game, tally *sums) {
  if (game->notes) note_game(slot, game);
  count_game(slot, game, sums);
}

static void begin_game(sim_slot *slot, record *game, tn_value index) {
  slot->number = tn_add(index, sim_uniform(slot, SIM_PORT_FIRST_GAME, TN_U64));
  sim_slot_start(slot);
  *game = new_record(slot, game->notes);
}

static bool rules_loop(const sim_game *game) {
  return tn_graph_has_loops(game->functions[SIM_FIND_LEGAL]) || tn_graph_has_loops(game->functions[SIM_PLAY]) ||
         tn_graph_has_loops(game->functions[SIM_ENDING]);
}

/* Item i plays games i, i + stride, and so on. Usually a lane takes its next game within four plies of finishing one.
 * But where the rules loop, each step costs what its slowest lane needs, and games at the same ply need much the same,
 * so those start together instead. Their ply is then uniform too, and indexes history without gathers. */
static tally play_games(sim_slot *slot, notes *n) {
  const sim_game_info *info = &slot->game->facts.info;
  tn_graph *graph = slot->graph;
  tn_value zero = tn_number(graph, TN_U64, 0), index = tn_item(graph),
           stride = sim_uniform(slot, SIM_PORT_STRIDE, TN_U64);
  tally sums = {zero, zero, tn_broadcast(zero, TN_SHAPE(info->players)), sim_no_rewards(slot),
                tn_broadcast(zero, TN_SHAPE(info->truncation_reason))};
  record game = {.notes = n};
  slot->lenient = tn_number(graph, TN_BOOL, false);
  slot->adjudicate = tn_number(graph, TN_BOOL, true);
  begin_game(slot, &game, index);
  sim_carried all = SIM_CARRIED(slot, RECORD(&game), NOTED(&game, heads), NOTED(&game, games), &index, &sums.steps,
                                &sums.checksum, &sums.wins, &sums.rewards, &sums.reasons);
  TN_WHILE_EACH(tn_lt(index, sim_uniform(slot, SIM_PORT_GAMES, TN_U64)),
                (int64_t)SIM_MAX_GAMES_PER_ITEM * SIM_MAX_PLIES, all.at, all.count) {
    if (rules_loop(slot->game)) {
      begin_game(slot, &game, index);
      play_to_the_end(slot, &game);
      end_game(slot, &game, &sums);
      index = tn_add(index, stride);
    } else {
      slot->variable[SIM_STREAM] = tn_number(graph, TN_U8, 0);
      advance(slot, &game);
      TN_IF_EACH(tn_not(sim_slot_is_live(slot)), all.at, all.count) {
        end_game(slot, &game, &sums);
        index = tn_add(index, stride);
        begin_game(slot, &game, index);
      }
    }
  }
  return sums;
}

void sim_build_record(sim_slot *slot) {
  const sim_game_info *info = &slot->game->facts.info;
  tn_graph *graph = slot->graph;
  notes given = {tn_input(graph, SIM_PORT_LOG, TN_TILES, TN_U64, TN_SHAPE(SIM_LOG_WORDS)),
                 tn_input(graph, SIM_PORT_HEADS, TN_TILES, TN_U64, TN_SHAPE(SIM_HEADS * sim_head_words(info))),
                 tn_full(graph, TN_U64, TN_SHAPE(1 + sim_play_sites(info)), 0),
                 tn_sub(0, sim_uniform(slot, SIM_PORT_WINDOW, TN_I32)), tn_number(graph, TN_I32, 0)},
        n = given;
  tn_output(SIM_PORT_TOTALS, TN_TOTAL, play_games(slot, &n).checksum);
  tn_update(given.log, n.log);
  tn_update(given.heads, n.heads);
}

void sim_build_run(sim_slot *slot) {
  tally sums = play_games(slot, NULL);
  /* In two parts, so that the kernel may have lanes of 32 bits. */
  tn_value whole = tn_cast(sums.rewards, TN_I32), rest = tn_sub(sums.rewards, tn_cast(whole, TN_F32));
  tn_value rewards = tn_add(tn_mul(tn_cast(whole, TN_U64), SIM_REWARD_SCALE),
                            tn_cast(tn_cast(tn_mul(rest, SIM_REWARD_SCALE), TN_I32), TN_U64));
  tn_output(SIM_PORT_TOTALS, TN_TOTAL,
            tn_concat(0, tn_stack(sums.steps, sums.checksum), sums.wins, rewards, sums.reasons));
}
