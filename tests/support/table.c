/* Playing from a test. */
#include "tests/support/table.h"

tn_error last_error;

void *zeroed(size_t count, size_t bytes) {
  void *memory = calloc(count * bytes + 1, 1);
  if (!memory) abort();
  return memory;
}

sim_game *open_game(const char *spec) {
  sim_game *game = sim_game_open(spec, &last_error);
  cr_assert(game, "%s", last_error.message);
  return game;
}

table table_for(sim_game *game, sim_batch_options options) {
  const sim_game_info *info = sim_game_about(game);
  size_t size = (size_t)options.size, players = (size_t)info->players;
  if (!options.machine.threads) options.machine.threads = 1;
  table t = {game,
             info,
             sim_batch_create(game, &options, &last_error),
             (int)size,
             (int)tn_cells(info->observation_shape),
             zeroed(size, sizeof(int32_t))};
  cr_assert(t.batch, "%s", last_error.message);
  tn_format format = info->observation_type == TN_F32 ? TN_AS_F32 : TN_AS_BYTES;
  t.observation = zeroed(size, tn_format_bytes(format, t.cells));
  t.final_observation = zeroed(size, tn_format_bytes(format, t.cells));
  t.legal = zeroed(size, (size_t)info->actions);
  t.out = (sim_outputs){.observation = t.observation,
                        .format = format,
                        .legal = t.legal,
                        .to_play = zeroed(size, sizeof(int32_t)),
                        .ply = zeroed(size, sizeof(int32_t)),
                        .game_number = zeroed(size, sizeof(uint64_t)),
                        .hash = zeroed(size, sizeof(uint64_t)),
                        .score = info->has_score ? zeroed(size * players, sizeof(float)) : NULL,
                        .rewards = zeroed(size * players, sizeof(float)),
                        .terminated = zeroed(size, sizeof(bool)),
                        .truncated = zeroed(size, sizeof(bool)),
                        .reason = zeroed(size, sizeof(uint8_t)),
                        .final_observation = t.final_observation,
                        .chance = zeroed(size * (size_t)info->chance_site_count, sizeof(int32_t))};
  table_look(&t);
  return t;
}

table table_open(const char *spec, sim_batch_options options) { return table_for(open_game(spec), options); }

table table_single(const char *spec) { return table_open(spec, (sim_batch_options){1, .manual_reset = true}); }

void table_close(table *t) {
  const sim_outputs *out = &t->out;
  void *buffers[] = {
      t->actions, t->observation, t->final_observation, t->legal,        out->to_play,   out->ply,    out->game_number,
      out->hash,  out->score,     out->rewards,         out->terminated, out->truncated, out->reason, out->chance};
  for (int i = 0; i < COUNT_OF(buffers); i++) free(buffers[i]);
  sim_batch_free(t->batch);
  sim_game_free(t->game);
}

void table_look(table *t) { assert_ok(sim_batch_observe(t->batch, NULL, &t->out, &last_error)); }

void table_step(table *t) { assert_ok(sim_batch_step(t->batch, t->actions, &t->out, &last_error)); }

void table_step_at_random(table *t, int steps) {
  for (int i = 0; i < steps; i++) {
    assert_ok(sim_batch_sample(t->batch, t->actions, &last_error));
    table_step(t);
  }
}

/* For free(). */
static void *position_of(const table *t, int32_t slot) {
  void *fields = zeroed(1, t->info->position_bytes);
  assert_ok(sim_batch_get_positions(t->batch, &slot, 1, fields, &last_error));
  return fields;
}

static void play_everywhere(table *t, int32_t action) {
  for (int slot = 0; slot < t->size; slot++) t->actions[slot] = action;
  table_step(t);
}

static void play_list(table *t, const char *list, bool numbers) {
  char word[SIM_NAME_BYTES];
  sim_name part;
  for (int length; sscanf(list, "%31s%n", word, &length) == 1; list += length) {
    int32_t action = (int32_t)strtol(word, NULL, 10);
    if (numbers) play_everywhere(t, action);
    for (int i = 0; !numbers && sim_move_part(t->game, word, i, &part); i++) {
      void *fields = position_of(t, 0);
      assert_ok(sim_action_parse(t->game, fields, t->legal, part.text, &action, &last_error));
      free(fields);
      play_everywhere(t, action);
    }
  }
}

void table_play(table *t, const char *names) { play_list(t, names, false); }
void table_play_numbers(table *t, const char *numbers) { play_list(t, numbers, true); }

tn_status table_try_position(table *t, int32_t slot, const char *position) {
  void *fields = zeroed(1, t->info->position_bytes);
  tn_status status = sim_position_parse(t->game, position, fields, &last_error);
  if (!status) status = sim_batch_set_positions(t->batch, &slot, 1, fields, &last_error);
  free(fields);
  return status;
}

void table_set(table *t, int32_t slot, const char *position) {
  assert_ok(table_try_position(t, slot, position));
  table_look(t);
}

text table_position(table *t, int32_t slot) {
  text position = {""};
  void *fields = position_of(t, slot);
  FILE *file = fmemopen(position.letters, sizeof position.letters, "w");
  sim_position_print(t->game, fields, file);
  fclose(file);
  free(fields);
  return position;
}

sim_name table_name(const table *t, int32_t slot, int action) {
  void *fields = position_of(t, slot);
  sim_name name = sim_action_name(t->game, fields, action);
  free(fields);
  return name;
}

text table_moves(const table *t, int slot) {
  text moves = {""};
  for (int action = 0; action < t->info->actions; action++) {
    size_t used = strlen(moves.letters);
    if (t->legal[slot * t->info->actions + action])
      snprintf(moves.letters + used, sizeof moves.letters - used, "%s%s", used ? " " : "",
               table_name(t, slot, action).text);
  }
  return moves;
}

bool table_finished(const table *t, int slot) { return t->out.terminated[slot] || t->out.truncated[slot]; }

bool table_all_finished(const table *t) {
  for (int slot = 0; slot < t->size; slot++)
    if (!table_finished(t, slot)) return false;
  return true;
}

const char *table_reason(const table *t, int slot) { return t->info->reasons[t->out.reason[slot]]; }

bool table_paid(const table *t, int slot, float first, float second) {
  return t->out.rewards[2 * slot] == first && t->out.rewards[2 * slot + 1] == second;
}

uint64_t table_digest(const table *t) {
  uint64_t digest = 0;
  for (int slot = 0; slot < t->size; slot++)
    digest =
        digest * 0x9e3779b97f4a7c15 + t->out.hash[slot] + (t->out.game_number[slot] << 20) + (uint64_t)t->out.ply[slot];
  return digest;
}
