/* Feeds bytes to the reader that SIMUL_READER names, for the game that SIMUL_GAME names. Whatever is accepted is used.
 */
#include "agents/networks/networks.h"
#include "engine/folder/folder.h"
#include "games/formats/formats.h"

#include <simul/picture.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const sim_machine machine = {.threads = 1};

static void ignore(void *context, const char *file, int64_t line, const char *why) {}

/* Playing costs a thousand times what parsing does, so only a few inputs go that far. */
static bool is_played(const char *bytes, size_t size) { return tn_digest_of(bytes, size).half[0] % 512 == 0; }

static void parse_games(const sim_game *game, sim_reading reading) {
  sim_scripts scripts = {.game = game};
  const sim_format *format = sim_format_of(reading);
  while (format->suits(game) && format->read(&reading, &scripts)) sim_scripts_clear(&scripts);
  sim_scripts_free(&scripts);
}

static void read_games(const sim_game *game, const char *reader, const char *bytes, size_t size) {
  tn_error error;
  sim_records *records = sim_records_create(game, &error);
  sim_path name = sim_path_of("games.%s", reader);
  sim_reading reading = {name.text, bytes, bytes + size, 1};
  parse_games(game, reading);
  if (is_played(bytes, size) &&
      !sim_import_text(records, reading, &(sim_import_options){.skipped = ignore, .machine = machine}, &error) &&
      sim_records_games(records) && sim_records_verify(records, &machine, &error)) {
    fprintf(stderr, "what was imported does not replay: %s\n", error.message);
    abort();
  }
  sim_records_free(records);
}

static void read_shard(const sim_game *game, const char *bytes, size_t size) {
  tn_error error;
  sim_records *records = sim_records_load(game, bytes, size, &error);
  if (records && is_played(bytes, size)) sim_records_verify(records, &machine, &error);
  sim_records_free(records);
}

/* The text is tried as everything that a command line holds. */
static void read_words(const sim_game *game, const char *bytes, size_t size) {
  static sim_picture picture;
  tn_error error;
  char *text = strndup(bytes, size);
  void *position = calloc(sim_game_about(game)->position_bytes, 1);
  if (!sim_position_parse(game, text, position, &error)) sim_position_picture(game, position, &picture);
  if (!strstr(text, "net")) sim_agent_free(sim_agent_create(game, text, NULL, &error));
  sim_agent_spec_length(text);
  for (int i = 0; sim_shipped_rules(i); i++) sim_read_options(sim_shipped_rules(i), text, &(sim_choices){}, &error);
  free(position);
  free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static sim_game *game;
  const char *reader = getenv("SIMUL_READER"), *spec = getenv("SIMUL_GAME"), *text = (const char *)bytes;
  tn_error error;
  sim_manifest manifest = {};
  if (!reader || !spec || !(game || (game = sim_game_open(spec, &error)))) abort();
  if (!strcmp(reader, "shard")) read_shard(game, text, size);
  else if (!strcmp(reader, "manifest")) sim_manifest_parse(text, size, &manifest, &error);
  else if (!strcmp(reader, "network")) sim_layers_free(sim_layers_read(game, text, size, &error));
  else if (!strcmp(reader, "words")) read_words(game, text, size);
  else read_games(game, reader, text, size);
  free(manifest.shards);
  return 0;
}
