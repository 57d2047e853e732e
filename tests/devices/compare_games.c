/* Checks that every shipped game gives the same bytes on two devices:
 *
 *   compare-games DEVICE REFERENCE SLOTS STEPS [GAME...]
 *
 * Both play one script, which uses every kernel, output and format and every way of moving slots. Like compare-graphs,
 * it needs no test framework, and exits with 77 if the device is not there. */
#include "games/registry.h"

#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77, GUARD = 64, FILLER = 0xa5 };

/* One device's batch, and a block of its memory that holds every array, with guard bytes after each. */
typedef struct side {
  sim_batch *batch;
  char *block, *seen;
  size_t bytes;
  int32_t *actions;
  sim_outputs out;
} side;

typedef struct trial {
  sim_game *game;
  const char *devices[2];
  int64_t slots, steps;
  side sides[2];
} trial;

static void *next_array(side *s, size_t bytes) {
  void *array = s->block ? s->block + s->bytes : NULL;
  s->bytes += (bytes + 7) / 8 * 8 + GUARD;
  return array;
}

static void lay_out(side *s, const sim_game_info *info, size_t slots) {
  size_t observation = slots * tn_format_bytes(TN_AS_F32, tn_cells(info->observation_shape) + 1);
  size_t per_player = slots * (size_t)info->players * sizeof(float), per_action = slots * (size_t)(info->actions + 1);
  s->bytes = GUARD;
  s->actions = next_array(s, 4 * slots);
  s->out.observation = next_array(s, observation);
  s->out.final_observation = next_array(s, observation);
  s->out.legal = next_array(s, 4 * per_action);
  s->out.legal_offsets = next_array(s, 8 * (slots + 1));
  s->out.legal_actions = next_array(s, 4 * per_action);
  s->out.to_play = next_array(s, 4 * slots);
  s->out.ply = next_array(s, 4 * slots);
  s->out.game_number = next_array(s, 8 * slots);
  s->out.hash = next_array(s, 8 * slots);
  s->out.score = info->has_score ? next_array(s, per_player) : NULL;
  s->out.rewards = next_array(s, per_player);
  s->out.terminated = next_array(s, slots);
  s->out.truncated = next_array(s, slots);
  s->out.reason = next_array(s, slots);
  s->out.chance = next_array(s, 4 * slots * (size_t)info->chance_site_count);
}

static tn_status open_side(const trial *t, side *s, const char *device, tn_error *error) {
  s->batch = sim_batch_create(t->game, &(sim_batch_options){t->slots, .seed = 7, .machine.device = device}, error);
  if (!s->batch) return error->status;
  lay_out(s, sim_game_about(t->game), (size_t)t->slots);
  s->seen = memset(malloc(s->bytes), FILLER, s->bytes);
  s->block = tn_allocate(sim_batch_device(s->batch), s->bytes, error);
  if (!s->block) return error->status;
  lay_out(s, sim_game_about(t->game), (size_t)t->slots);
  return tn_upload(sim_batch_device(s->batch), s->block, s->seen, s->bytes, error);
}

static tn_status compare_blocks(trial *t, const char *after, int64_t step, tn_error *error) {
  for (side *s = t->sides; s < t->sides + 2; s++)
    TN_TRY(tn_download(sim_batch_device(s->batch), s->seen, s->block, s->bytes, error));
  if (!memcmp(t->sides[0].seen, t->sides[1].seen, t->sides[0].bytes)) return TN_OK;
  return tn_fail(error, TN_INVALID, "the outputs differ after %s %lld", after, (long long)step);
}

static tn_status step(const trial *t, side *s, int64_t number, tn_error *error) {
  s->out.format = (tn_format)(number % (TN_AS_BITS + 1));
  bool narrow = s->out.format == TN_AS_BYTES || s->out.format == TN_AS_BITS;
  if (narrow && sim_game_about(t->game)->observation_type != TN_BOOL) s->out.format = TN_AS_F32;
  s->out.legal_format = (tn_format)(number / 2 % (TN_AS_BITS + 1));

  TN_TRY(sim_batch_sample(s->batch, s->actions, error));
  /* The last step's mask serves as logits. */
  if (number % 10 == 8) TN_TRY(sim_batch_sample_logits(s->batch, s->out.legal, s->actions, error));
  return sim_batch_step(s->batch, s->actions, &s->out, error);
}

/* Reverses the slots, sets the first from its own position, resets those that had just finished, and plays out. */
static tn_status shuffle(const trial *t, side *s, tn_error *error) {
  int32_t *sources = malloc((size_t)t->slots * sizeof *sources);
  void *position = malloc(sim_game_about(t->game)->position_bytes);
  for (int32_t i = 0; i < t->slots; i++) sources[i] = (int32_t)t->slots - 1 - i;
  tn_status status = sim_batch_fork(s->batch, NULL, s->batch, sources, t->slots, error);
  if (!status) status = sim_batch_get_positions(s->batch, NULL, 1, position, error);
  if (!status) status = sim_batch_set_positions(s->batch, NULL, 1, position, error);
  free(sources);
  free(position);
  if (!status) status = sim_batch_reset(s->batch, s->out.terminated, &s->out, error);
  return status ? status : sim_batch_playout(s->batch, s->out.rewards, s->out.ply, error);
}

/* What one device saved goes on in the other, and a bad action in the last slot is caught by both. */
static tn_status compare_restored(trial *t, tn_error *error) {
  size_t size;
  void *saved = sim_batch_save(t->sides[0].batch, &size, error);
  tn_status status = saved ? sim_batch_restore(t->sides[1].batch, saved, size, error) : error->status;
  free(saved);
  tn_error refusals[2] = {};
  for (int i = 0; i < 2 && !status; i++) {
    side *s = &t->sides[i];
    TN_TRY(sim_batch_sample(s->batch, s->actions, error));
    TN_TRY(tn_upload(sim_batch_device(s->batch), s->actions + t->slots - 1, &(int32_t){-2}, 4, error));
    sim_batch_step(s->batch, s->actions, &s->out, &refusals[i]);
    status = step(t, s, 0, error);
  }
  if (!status && (refusals[0].status != TN_ILLEGAL || strcmp(refusals[0].message, refusals[1].message) != 0))
    return tn_fail(error, TN_INVALID, "a bad action gave '%s' and '%s'", refusals[0].message, refusals[1].message);
  return status ? status : compare_blocks(t, "restoring", 0, error);
}

static tn_status compare_runs(const trial *t, tn_error *error) {
  sim_summary sums[2];
  for (int i = 0; i < 2; i++) {
    sim_run_options options = {3 * (uint64_t)t->slots, .batch = i * t->slots, .machine.device = t->devices[i]};
    TN_TRY(sim_run(t->game, &options, &sums[i], error));
  }
  if (sums[0].checksum == sums[1].checksum && sums[0].steps == sums[1].steps && sums[0].draws == sums[1].draws)
    return TN_OK;
  return tn_fail(error, TN_INVALID, "the runs differ");
}

static tn_status compare(trial *t, tn_error *error) {
  for (int i = 0; i < 2; i++) TN_TRY(open_side(t, &t->sides[i], t->devices[i], error));
  for (int64_t number = 0; number < t->steps; number++) {
    for (int i = 0; i < 2; i++) TN_TRY(step(t, &t->sides[i], number, error));
    TN_TRY(compare_blocks(t, "step", number, error));
  }
  for (int i = 0; i < 2; i++) TN_TRY(shuffle(t, &t->sides[i], error));
  TN_TRY(compare_blocks(t, "moving slots at step", t->steps, error));
  TN_TRY(compare_restored(t, error));
  return compare_runs(t, error);
}

static bool agrees(trial t, const char *spec) {
  tn_error error;
  t.game = sim_game_open(spec, &error);
  bool same = t.game && !compare(&t, &error);
  printf("%s: %s\n", spec, same ? "same" : error.message);
  fflush(stdout);
  for (side *s = t.sides; s < t.sides + 2; s++) {
    if (s->batch) tn_release(sim_batch_device(s->batch), s->block);
    sim_batch_free(s->batch);
    free(s->seen);
  }
  sim_game_free(t.game);
  return same;
}

int main(int count, char **arguments) {
  if (count < 5) return fputs("usage: compare-games DEVICE REFERENCE SLOTS STEPS [GAME...]\n", stderr), 2;
  tn_error error;
  tn_device *device = tn_device_open(&(tn_device_options){arguments[1]}, &error);
  if (!device) return puts(error.message), error.status == TN_UNAVAILABLE ? SKIPPED : 1;
  trial t = {NULL, {arguments[1], arguments[2]}, strtoll(arguments[3], NULL, 10), strtoll(arguments[4], NULL, 10)};
  int failures = 0;
  for (int i = 5; i < count; i++) failures += !agrees(t, arguments[i]);
  /* Every other game has its channels last. */
  for (int i = 0; count == 5 && sim_prebuilt_spec(i); i++) {
    char spec[SIM_SPEC_BYTES];
    snprintf(spec, sizeof spec, "%s%s", sim_prebuilt_spec(i), i % 2 ? ":layout=hwc" : "");
    failures += !agrees(t, spec);
  }
  tn_device_close(device);
  return failures > 0;
}
