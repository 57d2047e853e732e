/* Plays scripts in step, reading each move in its position. */
#include "engine/records/troupe.h"

#include "tensor/runtime/routine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ACTIONS, MASK, FORCED, LEGAL, TO_PLAY, REASON, REWARDS, DIGEST, CHANCE, ARRAYS };
static const int ports[ARRAYS] = {SIM_PORT_ACTIONS, SIM_PORT_MASK,    SIM_PORT_FORCED, SIM_PORT_LEGAL, SIM_PORT_TO_PLAY,
                                  SIM_PORT_REASON,  SIM_PORT_REWARDS, SIM_PORT_DIGEST, SIM_PORT_CHANCE};

typedef struct seat {
  sim_script *script;
  const sim_cue *cue, *end;
  int64_t line; /* of the move that is being played */
} seat;

struct sim_troupe {
  sim_runner runner;
  sim_store store;
  sim_pool pool;
  sim_twins arrays[ARRAYS];
  size_t item_bytes[ARRAYS];
  char *positions;
  seat seats[SIM_TROUPE_SIZE];
  int64_t count;
  int pass; /* the action, or -1 */
};

static void *entry(const sim_troupe *p, int array, int64_t slot) {
  return (char *)p->arrays[array].host + (size_t)slot * p->item_bytes[array];
}
#define AT(type, array) ((type *)entry(p, array, slot))

static const sim_game_info *info_of(const sim_troupe *p) { return &p->runner.game->facts.info; }
static char *position_at(const sim_troupe *p, int64_t slot) {
  return p->positions + (size_t)slot * info_of(p)->position_bytes;
}

/* The words that hold anything are found first, and each is taken to have a few bits, so that few branches depend on
 * the mask. */
TN_FOR_EACH_PROCESSOR static int list_bits(const uint64_t *words, int actions, int32_t *listed) {
  int held[SIM_MAX_ACTIONS / 64 + 2], filled = 0, count = 0;
  for (int word = 0; word < (actions + 63) / 64; word++) {
    held[filled] = word;
    filled += words[word] != 0;
  }
  for (const int *word = held; word < held + filled; word++) {
    uint64_t bits = words[*word];
    int32_t *next = listed + count;
    count += __builtin_popcountll(bits);
    while (bits)
      for (int i = 0; i < SIM_LISTED_TOGETHER; i++, bits &= bits - 1) *next++ = 64 * *word + __builtin_ctzg(bits, 64);
  }
  return count;
}

int sim_list_bits(const uint64_t *words, int actions, int32_t *listed) { return list_bits(words, actions, listed); }

static tn_status open_troupe(sim_troupe *p, const sim_game *game, const sim_machine *machine, tn_error *error) {
  const sim_game_info *info = &game->facts.info;
  TN_TRY(sim_runner_open(&p->runner, game, machine, true, error));
  TN_TRY(sim_store_open(&p->runner, &p->store, SIM_TROUPE_SIZE, error));
  p->pool.device = p->runner.device;
  size_t sites = 4 * (size_t)info->chance_site_count;
  const size_t bytes[ARRAYS] = {
      4, 1, sites, tn_format_bytes(TN_AS_BITS, info->actions), 4, 1, 4 * (size_t)info->players, 4, sites};
  for (int i = 0; i < ARRAYS; i++)
    p->arrays[i] = sim_pool_twins(&p->pool, SIM_TROUPE_SIZE * (p->item_bytes[i] = bytes[i]));
  p->positions = sim_pool_host(&p->pool, SIM_TROUPE_SIZE * info->position_bytes);
  p->pass = strcmp(game->actions[info->actions - 1].name, "pass") ? -1 : info->actions - 1;
  return sim_pool_status(&p->pool, error);
}

sim_troupe *sim_troupe_create(const sim_game *game, const sim_machine *machine, tn_error *error) {
  sim_troupe *p = calloc(1, sizeof *p);
  if (!p) tn_describe(error, TN_NO_MEMORY, "out of memory while reading games");
  if (!p || !open_troupe(p, game, machine, error)) return p;
  sim_troupe_free(p);
  return NULL;
}

void sim_troupe_free(sim_troupe *p) {
  if (!p) return;
  sim_pool_free(&p->pool);
  sim_store_close(&p->runner, &p->store);
  sim_runner_close(&p->runner);
  free(p);
}

/* Binds the arrays from `first` to `last`, sends those that are read, launches, and fetches those that are written. */
static tn_status launch(sim_troupe *p, sim_kernel kernel, int first, int last, tn_error *error) {
  sim_call call = sim_runner_call(&p->runner, &p->store);
  for (int i = first; i <= last; i++) {
    if (p->item_bytes[i]) call.ports[ports[i]] = (tn_argument){p->arrays[i].device, i == LEGAL ? TN_AS_BITS : 0};
    if (i <= FORCED) TN_TRY(sim_pool_send(&p->pool, p->arrays[i], error));
  }
  TN_TRY(sim_runner_launch(&p->runner, kernel, p->count, &call, error));
  for (int i = SIM_MOST(first, LEGAL); i <= last; i++) TN_TRY(sim_pool_fetch(&p->pool, p->arrays[i], error));
  return TN_OK;
}

/* ---- Chance ---- */

static void force(sim_troupe *p, int64_t slot, const int16_t *chance) {
  for (int site = 0; site < info_of(p)->chance_site_count; site++)
    AT(int32_t, FORCED)[site] = chance ? chance[site] : -1;
}

/* The kernel names one slot at a time. */
static tn_status refuse_impossible(sim_troupe *p, int first, tn_error *error) {
  for (uint64_t faults[SIM_FAULTS]; info_of(p)->chance_site_count;) {
    TN_TRY(launch(p, SIM_CHECK, first, FORCED, error));
    TN_TRY(tn_download(p->runner.device, faults, p->runner.faults, sizeof faults, error));
    if (faults[SIM_FAULT_CHANCE] == UINT64_MAX) break;
    TN_TRY(sim_runner_clear_faults(&p->runner, error));
    int64_t slot = (int64_t)(faults[SIM_FAULT_CHANCE] >> 32);
    sim_script_refuse(p->seats[slot].script, p->seats[slot].line, "that outcome of '%s' cannot happen here",
                      info_of(p)->chance_sites[(uint32_t)faults[SIM_FAULT_CHANCE]]);
    *AT(bool, MASK) = false;
    force(p, slot, NULL);
  }
  return TN_OK;
}

static void check_drawn(sim_troupe *p, int64_t slot, int first, int end) {
  for (int site = first; site < end; site++)
    if (AT(int32_t, CHANCE)[site] != AT(int32_t, FORCED)[site])
      sim_script_refuse(p->seats[slot].script, p->seats[slot].line,
                        AT(int32_t, CHANCE)[site] < 0 ? "'%s' is not drawn here"
                                                      : "the outcome of '%s' is missing; give it in braces",
                        info_of(p)->chance_sites[site]);
}

/* ---- Starting ---- */

static tn_status place(sim_troupe *p, tn_error *error) {
  tn_error cause;
  for (int64_t slot = 0; slot < p->count; slot++)
    memcpy(position_at(p, slot), p->seats[slot].script->position, info_of(p)->position_bytes);
  if (!p->count || !sim_store_set_positions(&p->runner, &p->store, p->count, p->positions, &cause)) return TN_OK;
  int64_t count = p->count;
  p->count = 0;
  for (int64_t slot = 0; cause.status == TN_INVALID && slot < count; slot++)
    if (!sim_store_set_positions(&p->runner, &p->store, 1, position_at(p, slot), &cause))
      p->seats[p->count++] = p->seats[slot];
    else sim_script_refuse(p->seats[slot].script, p->seats[slot].line, "%s", cause.message);
  return cause.status == TN_INVALID ? place(p, error) : tn_fail(error, cause.status, "%s", cause.message);
}

static tn_status start(sim_troupe *p, bool placed, tn_error *error) {
  if (placed) TN_TRY(place(p, error));
  for (int64_t slot = 0; slot < p->count; slot++) force(p, slot, p->seats[slot].script->chance);
  if (!placed) TN_TRY(refuse_impossible(p, FORCED, error));
  if (!placed) TN_TRY(launch(p, SIM_BEGIN, FORCED, CHANCE, error));
  for (int64_t slot = 0; slot < p->count; slot++) {
    sim_script *script = p->seats[slot].script;
    if (!placed) check_drawn(p, slot, 0, info_of(p)->start_site_count);
    TN_TRY(sim_draft_begin(&script->draft, p->runner.game, 0, script->position, placed ? NULL : AT(int32_t, CHANCE),
                           error));
  }
  return launch(p, SIM_VIEW, LEGAL, REASON, error);
}

/* ---- Playing ---- */

static void conclude(const sim_troupe *p, int64_t slot) {
  sim_script *script = p->seats[slot].script;
  int players = info_of(p)->players, mover = *AT(int32_t, TO_PLAY);
  float *rewards = script->draft.rewards, told[SIM_MAX_PLAYERS];
  script->reason = *AT(uint8_t, REASON) && script->draft.steps ? *AT(uint8_t, REASON) : SIM_UNFINISHED;
  if (!script->result) return;
  for (int i = 0; i < players; i++) {
    told[i] = script->result == SIM_FOR_MOVER ? script->rewards[i != mover] : script->rewards[i];
    if (script->reason == SIM_UNFINISHED || fabsf(told[i] - rewards[i]) > 1e-5f * fabsf(told[i]))
      script->reason = SIM_RECORDED;
  }
  memcpy(rewards, told, (size_t)players * sizeof *told);
}

static bool is_pass(const sim_troupe *p, const sim_cue *cue) {
  return p->pass >= 0 && (cue->action == p->pass || !strcasecmp(cue->name.text, "pass"));
}

/* -1 if the script is over or refused. */
static int read_cue(sim_troupe *p, int64_t slot) {
  seat *s = &p->seats[slot];
  const uint64_t *mask = AT(uint64_t, LEGAL);
  int reason = *AT(uint8_t, REASON);
  while (reason && s->cue < s->end && is_pass(p, s->cue)) s->cue++;
  if (s->cue == s->end) return conclude(p, slot), -1;
  const sim_cue *cue = s->cue;
  s->line = cue->line;
  if (reason) {
    sim_script_refuse(s->script, s->line, "'%s' comes after the end of the game (%s)", cue->name.text,
                      info_of(p)->reasons[reason]);
    return -1;
  }
  int32_t legal[SIM_MAX_ACTIONS + SIM_LISTED_TOGETHER], action = cue->action;
  int count = action < 0 ? sim_list_bits(mask, info_of(p)->actions, legal) : 0;
  bool may_pass = p->pass >= 0 && mask[p->pass / 64] >> p->pass % 64 & 1;
  if (may_pass && (cue->mover >= 0 ? cue->mover != *AT(int32_t, TO_PLAY) : count == 1 && !is_pass(p, cue)))
    return force(p, slot, NULL), p->pass;
  tn_error cause;
  if (action < 0 &&
      sim_action_find(p->runner.game, position_at(p, slot), legal, count, cue->name.text, &action, &cause))
    sim_script_refuse(s->script, s->line, "at move %lld, %s", (long long)s->script->draft.steps + 1, cause.message);
  else if (!(mask[action / 64] >> action % 64 & 1))
    sim_script_refuse(s->script, s->line, "at move %lld, '%s' is not legal here", (long long)s->script->draft.steps + 1,
                      cue->name.text);
  force(p, slot, s->cue++->chance);
  return *s->script->why ? -1 : action;
}

static tn_status note_step(sim_troupe *p, int64_t slot, tn_error *error) {
  sim_draft *draft = &p->seats[slot].script->draft;
  check_drawn(p, slot, info_of(p)->start_site_count, info_of(p)->chance_site_count);
  draft->digest = *AT(uint32_t, DIGEST);
  for (int player = 0; player < info_of(p)->players; player++) draft->rewards[player] += AT(float, REWARDS)[player];
  return sim_draft_add(draft, p->runner.game, *AT(int32_t, ACTIONS), AT(int32_t, CHANCE), (sim_target){}, error);
}

static tn_status play(sim_troupe *p, tn_error *error) {
  const sim_notation *notation = &p->runner.game->notation;
  bool *playing = memset(p->arrays[MASK].host, true, (size_t)p->count);
  while (p->count) {
    if (notation->name || notation->means)
      TN_TRY(sim_store_get_positions(&p->runner, &p->store, p->count, p->positions, error));
    for (int64_t slot = 0; slot < p->count; slot++)
      playing[slot] = playing[slot] && !*p->seats[slot].script->why && (*AT(int32_t, ACTIONS) = read_cue(p, slot)) >= 0;
    while (p->count && !playing[p->count - 1]) p->count--;
    TN_TRY(refuse_impossible(p, ACTIONS, error));
    TN_TRY(launch(p, SIM_STEP, ACTIONS, CHANCE, error));
    for (int64_t slot = 0; slot < p->count; slot++)
      if (playing[slot]) TN_TRY(note_step(p, slot, error));
  }
  return TN_OK;
}

tn_status sim_troupe_play(sim_troupe *p, const sim_scripts *all, sim_script *const *scripts, int64_t count,
                          tn_error *error) {
  for (p->count = 0; p->count < count; p->count++) {
    sim_script *script = scripts[p->count];
    const sim_cue *cues = script->cues ? all->cues + script->first_cue : &all->spare;
    p->seats[p->count] = (seat){script, cues, cues + script->cues, script->line};
  }
  sim_judging judging = (*scripts)->judging;
  sim_runner_judge(&p->runner, judging == SIM_ADJUDICATED, judging == SIM_LENIENT);
  TN_TRY(start(p, (*scripts)->position, error));
  int64_t started = p->count;
  TN_TRY(play(p, error));
  for (const seat *s = p->seats; judging == SIM_ADJUDICATED && s < p->seats + started; s++)
    if (*s->script->why) *s->script->why = 0, s->script->judging = SIM_LENIENT;
  return TN_OK;
}
