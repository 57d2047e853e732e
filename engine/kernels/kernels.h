/* The graphs that the engine builds round a game's rules, and the ports through which a batch drives them. Whatever
 * can differ between calls (seed, ply limit, reset mode, wanted outputs) is an argument, so none of it recompiles. */
#ifndef ENGINE_KERNELS_KERNELS_H
#define ENGINE_KERNELS_KERNELS_H

#include "engine/game/game.h"

typedef enum sim_kernel {
  SIM_BEGIN,
  SIM_CHECK,
  SIM_STEP,
  SIM_VIEW,
  SIM_SAMPLE,
  SIM_PLAYOUT,
  SIM_RUN,
  SIM_RECORD,
  SIM_TURN,
  SIM_LIST,
  SIM_CHOOSE
} sim_kernel;

/* The first ports are the regions of the state. */
enum {
  /* Uniform */
  SIM_PORT_SEED = SIM_MAX_REGIONS,
  SIM_PORT_FIRST_GAME,
  SIM_PORT_STRIDE, /* between one slot's game numbers */
  SIM_PORT_GAMES,  /* of a run */
  SIM_PORT_MODE,
  SIM_PORT_MAX_PLIES,
  SIM_PORT_ADJUDICATE,
  SIM_PORT_LENIENT,
  SIM_PORT_AUTO_RESET,
  SIM_PORT_WINDOW, /* the words of each log that SIM_RECORD passes over */
  SIM_PORT_FORFEIT,
  /* Read */
  SIM_PORT_MASK,
  SIM_PORT_ACTIONS, /* written by SIM_SAMPLE */
  SIM_PORT_FORCED,
  SIM_PORT_OBSERVER, /* for SIM_TURN, the symmetry */
  /* A check lowers the faults from all ones. A step obeys them and lowers the latch, which silences later checks. */
  SIM_PORT_FAULTS,
  SIM_PORT_LATCH,
  /* Written, in this order. What describes a finished game comes first, so that none of it is kept through a reset. */
  SIM_PORT_REWARDS,
  SIM_PORT_TERMINATED,
  SIM_PORT_TRUNCATED,
  SIM_PORT_REASON,
  SIM_PORT_DIGEST, /* u32: the low half of the hash of the position that a step led to */
  SIM_PORT_FINAL_OBSERVATION,
  SIM_PORT_OBSERVATION,
  SIM_PORT_LEGAL,
  SIM_PORT_TO_PLAY,
  SIM_PORT_PLY,
  SIM_PORT_NUMBER,
  SIM_PORT_HASH, /* from SIM_SAMPLE, the key that SIM_CHOOSE needs */
  SIM_PORT_SCORE,
  SIM_PORT_CHANCE,
  SIM_PORT_FLAW,
  SIM_PORT_TOTALS,
  SIM_PORT_LOG,
  SIM_PORT_HEADS,
  SIM_PORT_INITIAL, /* uniform, one for each field */
  SIM_PORTS = SIM_PORT_INITIAL + SIM_MAX_FIELDS,
};

/* SIM_LIST and SIM_CHOOSE have ports of their own. The first offset is apart from the ends that follow it. */
enum {
  SIM_LIST_MASKS,
  SIM_LIST_ZERO,
  SIM_LIST_ENDS,
  SIM_LIST_ACTIONS,
  SIM_LIST_LOGITS,
  SIM_LIST_KEYS,
  SIM_LIST_CHOSEN
};

/* Whether SIM_CHOOSE reads what SIM_LIST wrote, rather than the masks (lists.c). */
bool sim_chooses_from_list(const sim_facts *facts);

/* What SIM_BEGIN does to the slots in the mask. All but the first give a slot its next game number. */
typedef enum sim_mode { SIM_FIRST_GAME, SIM_NEXT_GAME, SIM_FROM_POSITION, SIM_FROM_FORK } sim_mode;

/* Each is slot << 32, plus the illegal action or the site whose forced outcome cannot happen. */
enum { SIM_FAULT_ACTION, SIM_FAULT_CHANCE, SIM_FAULTS };

/* SIM_PORT_TOTALS: these, then the wins and the rewards of each player, then a count for each reason from 1. */
enum {
  SIM_TOTAL_STEPS,
  SIM_TOTAL_CHECKSUM,
  SIM_TOTAL_PLAYERS,
  SIM_MAX_TOTALS = SIM_TOTAL_PLAYERS + 2 * SIM_MAX_PLAYERS + SIM_MAX_REASONS
};
constexpr int64_t SIM_DIGEST_FACTOR = 4294957665;
enum { SIM_REWARD_SCALE = 1 << 20, SIM_MAX_GAMES_PER_ITEM = 4096 };

/* SIM_RECORD gives each item a log, and a head for each of its games. For every four plies, the log has a word of
 * actions and then one for each site of play(), with the latest ply in the high 16 bits. So a game's last words may
 * repeat some plies, and a game without any still has them. A head is halves of words. Its only total is the checksum.
 */
enum { SIM_LOG_WORDS = 2048, SIM_HEADS = 64, SIM_PLIES_PER_WORD = 4 };
enum { SIM_HEAD_PLIES /* plus the reason << 24 */, SIM_HEAD_DIGEST, SIM_HEAD_REWARDS /* then start()'s outcomes */ };
static inline int sim_play_sites(const sim_game_info *info) { return info->chance_site_count - info->start_site_count; }
static inline int sim_head_words(const sim_game_info *info) {
  return (SIM_HEAD_REWARDS + info->players + info->start_site_count + 1) / 2;
}

/* ---- One slot, as values in the graph being built (slot.c) ---- */

typedef struct sim_slot {
  tn_graph *graph;
  const sim_game *game;
  tn_value variable[SIM_VARIABLES];
  tn_value number;
  tn_value forced;     /* i32[SIM_MAX_CHANCE_SITES] */
  tn_value outcomes;   /* the same shape: what has been drawn, or -1 */
  tn_value impossible; /* bool of that shape */
  tn_value adjudicate, lenient;
  bool may_forfeit, for_gpu;
} sim_slot;

/* The addresses of some variables, for a TN_IF or TN_WHILE. */
typedef struct sim_carried {
  tn_value *at[TN_MAX_CARRIED];
  int count;
} sim_carried;
/* All of a slot's, and those in the list that follows, which may hold NULL. */
#define SIM_CARRIED(slot, ...) sim_carried_of(slot, TN_LIST(tn_value *, __VA_ARGS__))
sim_carried sim_carried_of(sim_slot *slot, tn_value *const *more, int count);

/* A slot with no state yet, whose chance is never forced. */
sim_slot sim_slot_create(const sim_game *game);
void sim_slot_accept_forcing(sim_slot *slot);
tn_value sim_uniform(const sim_slot *slot, int port, tn_type type);
tn_value sim_no_rewards(const sim_slot *slot);
/* The result of a function of the rules. Those that change the state change the slot. */
tn_value sim_slot_call(sim_slot *slot, sim_function function, tn_value argument);

/* A mask, as SIM_LEGAL holds it, as a row in action order. */
tn_value sim_slot_in_order(const sim_slot *slot, tn_value legal);
/* What a player sees. Not every game has levels. */
typedef struct sim_sight {
  tn_value planes, levels;
} sim_sight;
sim_sight sim_slot_see(sim_slot *slot, tn_value player);
void sim_write_sight(int port, sim_sight sight);
/* Of the position's fields. Stored records hold its low half, so it never changes. */
tn_value sim_slot_hash(const sim_slot *slot);

/* Finds the legal actions, and whether the game has ended. */
void sim_slot_judge(sim_slot *slot);
void sim_slot_start(sim_slot *slot);
/* Plays a legal action, and adds what it pays at once to `rewards`. */
void sim_slot_play(sim_slot *slot, tn_value action, tn_value *rewards);
tn_value sim_slot_is_live(const sim_slot *slot);
/* What the end of a finished game pays. */
tn_value sim_slot_payoff(sim_slot *slot);

/* The random words for the actions of four plies, and the legal action that one of them picks. */
tn_value sim_slot_random(const sim_slot *slot, tn_value ply);
tn_value sim_slot_pick(const sim_slot *slot, tn_value random);

/* storage.c */
void sim_slot_load(sim_slot *slot);
void sim_slot_store(const sim_slot *slot);

/* stepping.c, playouts.c, turning.c, lists.c */
void sim_build_begin(sim_slot *slot);
void sim_build_check(sim_slot *slot);
void sim_build_step(sim_slot *slot);
void sim_build_view(sim_slot *slot);
void sim_build_sample(sim_slot *slot);
void sim_build_playout(sim_slot *slot);
void sim_build_run(sim_slot *slot);
void sim_build_record(sim_slot *slot);
void sim_build_turn(sim_slot *slot);
void sim_build_list(sim_slot *slot);
void sim_build_choose(sim_slot *slot);

#endif
