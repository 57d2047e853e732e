/* Positions as text. A game with no notation or grid writes them as fields: "scores=3,0 to_play=1". */
#include "engine/game/game.h"
#include "engine/game/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_POSITION = 1 << 20 };

sim_fields sim_fields_of(const sim_facts *facts, const void *position) {
  sim_fields fields = {facts->option, .to_play = (int32_t *)((char *)position + sim_to_play_offset(facts)),
                       .setup = &facts->setup};
  for (int i = 0; i + 1 < facts->info.field_count; i++)
    fields.field[facts->field_variables[i]] = (char *)position + facts->info.fields[i].offset;
  return fields;
}

static bool is_signed(tn_type type) { return type == TN_I8 || type == TN_I16 || type == TN_I32 || type == TN_I64; }

static int64_t extend(uint64_t bits, tn_type type) {
  int unused = 64 - 8 * tn_type_bytes(type);
  return is_signed(type) ? (int64_t)(bits << unused) >> unused : (int64_t)(bits << unused >> unused);
}

static bool parse_cell(sim_text text, tn_type type, char *cell) {
  char *end;
  errno = 0;
  if (type == TN_F32) {
    float real = strtof(text.start, &end);
    memcpy(cell, &real, sizeof real);
    return text.length && end == text.start + text.length;
  }
  uint64_t bits = is_signed(type) ? (uint64_t)strtoll(text.start, &end, 10) : strtoull(text.start, &end, 10);
  memcpy(cell, &bits, (size_t)tn_type_bytes(type));
  return text.length && !errno && end == text.start + text.length && (uint64_t)extend(bits, type) == bits &&
         (is_signed(type) || *text.start != '-') && (type != TN_BOOL || bits < 2);
}

static tn_status parse_fields(const sim_game_info *info, const char *text, char *position, tn_error *error) {
  for (sim_text rest = sim_text_of(text); rest.length;) {
    sim_text values = sim_text_next(&rest, " \t\r\n"), name = sim_text_next(&values, "=");
    const sim_position_field *field = info->fields;
    while (field < info->fields + info->field_count && !sim_text_is(name, field->name)) field++;
    if (field == info->fields + info->field_count)
      return tn_fail(error, TN_INVALID, "a position of %s has no field '%.*s'", info->name, SIM_SHOWN(name));
    bool valid = true;
    for (int64_t cell = 0; cell < tn_cells(field->shape); cell++)
      valid &= parse_cell(sim_text_next(&values, ","), field->type,
                          position + field->offset + cell * tn_type_bytes(field->type));
    if (!valid || values.length)
      return tn_fail(error, TN_INVALID, "the field %s needs the cells of %s, joined by commas", field->name,
                     tn_label_of(field->type, field->shape).text);
  }
  return TN_OK;
}

static tn_status parse(const sim_game *game, sim_text text, char *draft, tn_error *error) {
  const sim_facts *facts = &game->facts;
  if (text.length > LONGEST_POSITION)
    return tn_fail(error, TN_INVALID, "a position's text has at most %d characters", LONGEST_POSITION);
  char *line = strndup(text.start, (size_t)text.length);
  if (!line) return tn_fail(error, TN_NO_MEMORY, "out of memory while reading a position");
  sim_fields fields = sim_fields_of(facts, draft);
  tn_status status = game->notation.parse      ? game->notation.parse(&fields, line, error)
                     : facts->setup.grid.style ? sim_grid_parse(facts, line, draft, error)
                                               : parse_fields(&facts->info, line, draft, error);
  free(line);
  return status;
}

tn_status sim_position_parse(const sim_game *game, const char *text, void *position, tn_error *error) {
  const sim_facts *facts = &game->facts;
  char *draft = calloc(1, facts->info.position_bytes);
  if (!draft) return tn_fail(error, TN_NO_MEMORY, "out of memory while reading a position");
  for (int i = 0; i < facts->info.field_count; i++) {
    int variable = facts->field_variables[i];
    if (*facts->variables[variable].option)
      memcpy(draft + facts->info.fields[i].offset, &facts->initial[variable], sizeof(float));
  }
  tn_status status = parse(game, sim_text_of(text), draft, error);
  if (!status) memcpy(position, draft, facts->info.position_bytes);
  free(draft);
  return status;
}

/* A diagram gives each row of a field a line, and leaves one between planes. */
static const char *before_cell(tn_shape shape, int64_t cell, bool diagram) {
  int rank = shape.rank;
  if (!diagram || rank < 2 || cell % shape.extent[rank - 1]) return cell ? "," : "=";
  return !cell ? "=\n  " : cell % (shape.extent[rank - 1] * shape.extent[rank - 2]) ? "\n  " : "\n\n  ";
}

static void print_fields(const sim_game_info *info, const char *position, bool diagram, FILE *file) {
  for (const sim_position_field *field = info->fields; field < info->fields + info->field_count; field++) {
    if (field > info->fields) fputc(diagram ? '\n' : ' ', file);
    fputs(field->name, file);
    for (int64_t cell = 0; cell < tn_cells(field->shape); cell++) {
      union {
        uint64_t bits;
        float real;
      } value = {};
      memcpy(&value, position + field->offset + cell * tn_type_bytes(field->type), (size_t)tn_type_bytes(field->type));
      fputs(before_cell(field->shape, cell, diagram), file);
      if (field->type == TN_F32) fprintf(file, "%.9g", value.real);
      else if (is_signed(field->type)) fprintf(file, "%" PRId64, extend(value.bits, field->type));
      else fprintf(file, "%" PRIu64, value.bits);
    }
  }
}

void sim_position_print(const sim_game *game, const void *position, FILE *file) {
  sim_fields fields = sim_fields_of(&game->facts, position);
  if (game->notation.print) game->notation.print(&fields, file);
  else if (game->facts.setup.grid.style) sim_grid_print(&game->facts, position, file);
  else print_fields(&game->facts.info, position, false, file);
}

void sim_position_draw(const sim_game *game, const void *position, FILE *file) {
  sim_fields fields = sim_fields_of(&game->facts, position);
  if (game->notation.draw) {
    game->notation.draw(&fields, file);
  } else if (game->facts.setup.grid.style) {
    sim_grid_draw(&game->facts, position, file);
  } else {
    print_fields(&game->facts.info, position, true, file);
    fputc('\n', file);
  }
}
