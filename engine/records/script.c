/* Collects scripts for a reader. */
#include "engine/records/script.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void *with_room(sim_scripts *scripts, void *array, int64_t count, int64_t *room, size_t size) {
  if (count < *room) return array;
  void *larger = realloc(array, (size_t)(2 * count + 64) * size);
  if (larger) *room = 2 * count + 64;
  else tn_describe(&scripts->failure, TN_NO_MEMORY, "out of memory while reading games");
  return larger ? larger : array;
}

sim_script *sim_script_begin(sim_scripts *scripts, const char *file, int64_t line) {
  scripts->all = with_room(scripts, scripts->all, scripts->count, &scripts->room, sizeof *scripts->all);
  if (scripts->failure.status) return NULL;
  sim_script *script = &scripts->all[scripts->count++];
  *script = (sim_script){file, line, scripts->cue_count};
  memset(script->chance, -1, sizeof script->chance);
  return script;
}

sim_cue *sim_script_cue(sim_scripts *scripts, const char *text, size_t length, int64_t line) {
  sim_script *script = &scripts->all[scripts->count - 1];
  if (length >= SIM_NAME_BYTES)
    sim_script_refuse(script, line, "'%.*s...' is too long to be a move", SIM_NAME_BYTES, text);
  if (script->cues == SIM_MAX_PLIES / 2)
    sim_script_refuse(script, line, "a game may have %d moves at most", SIM_MAX_PLIES / 2);
  if (*script->why) return &scripts->spare;
  scripts->cues = with_room(scripts, scripts->cues, scripts->cue_count, &scripts->cue_room, sizeof *scripts->cues);
  if (scripts->failure.status) return &scripts->spare;
  sim_cue *cue = &scripts->cues[scripts->cue_count++];
  *cue = (sim_cue){.action = -1, -1, .line = line};
  memcpy(cue->name.text, text, length);
  memset(cue->chance, -1, sizeof cue->chance);
  script->cues++;
  return cue;
}

void sim_script_place(sim_scripts *scripts, const char *text, size_t length, int64_t line) {
  sim_script *script = &scripts->all[scripts->count - 1];
  char *own = strndup(text, length);
  tn_error cause;
  if (!script->position) script->position = calloc(1, scripts->game->facts.info.position_bytes);
  if (!own || !script->position) tn_describe(&scripts->failure, TN_NO_MEMORY, "out of memory while reading a position");
  else if (sim_position_parse(scripts->game, own, script->position, &cause))
    sim_script_refuse(script, line, "%s", cause.message);
  free(own);
}

/* The text may quote any bytes of the file, and goes to terminals and into JSON. */
void sim_script_refuse(sim_script *script, int64_t line, const char *format, ...) {
  if (*script->why) return;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(script->why, sizeof script->why, format, arguments);
  va_end(arguments);
  for (char *letter = script->why; *letter; letter++)
    if ((unsigned char)*letter < ' ' || (unsigned char)*letter > '~') *letter = '?';
  script->line = line;
}

void sim_script_decide(sim_script *script, double margin) {
  script->result = SIM_FOR_PLAYERS;
  script->rewards[0] = (float)((margin > 0) - (margin < 0));
  script->rewards[1] = (float)((margin < 0) - (margin > 0));
}

void sim_scripts_clear(sim_scripts *scripts) {
  for (int64_t i = 0; i < scripts->count; i++) free(scripts->all[i].position), free(scripts->all[i].draft.bytes);
  scripts->count = scripts->cue_count = 0;
}

void sim_scripts_free(sim_scripts *scripts) {
  sim_scripts_clear(scripts);
  free(scripts->all);
  free(scripts->cues);
}
