/* Options as text: "size=9,komi=7". Every game also takes `max_plies` and `layout`. */
#include "engine/game/game.h"
#include "engine/game/text.h"

#include <math.h>
#include <string.h>

enum { ALL_OPTIONS = 16 };

typedef struct table {
  sim_option options[ALL_OPTIONS];
  int count;
} table;

static table options_of(const sim_rules *rules) {
  table t = {};
  for (; t.count < SIM_MAX_OPTIONS && rules->options[t.count].name; t.count++)
    t.options[t.count] = rules->options[t.count];
  t.options[t.count++] = (sim_option){"max_plies", SIM_INTEGER, 0, 1, SIM_MAX_PLIES};
  t.options[t.count++] = (sim_option){"layout", SIM_CHOICE, .choices = {"chw", "hwc"}};
  return t;
}

static sim_option with_choices(sim_option option) {
  if (option.kind == SIM_FLAG) memcpy(option.choices, (const char *[4]){"false", "true"}, sizeof option.choices);
  return option;
}

typedef struct listing {
  char text[SIM_SPEC_BYTES];
} listing;

static listing list(const char *const *names, int count) {
  listing all = {""};
  for (int i = 0; i < count && names[i]; i++) {
    size_t used = strlen(all.text);
    snprintf(all.text + used, sizeof all.text - used, "%s%s", i ? ", " : "", names[i]);
  }
  return all;
}

static tn_status read_value(const char *game, const sim_option *option, sim_text text, double *value, tn_error *error) {
  if (option->choices[0]) {
    for (int i = 0; i < 4 && option->choices[i]; i++) {
      *value = i;
      if (sim_text_is(text, option->choices[i]) || (option->kind == SIM_FLAG && sim_text_is(text, i ? "1" : "0")))
        return TN_OK;
    }
    return tn_fail(error, TN_INVALID, "%s: %s cannot be '%.*s'; choose from %s", game, option->name, SIM_SHOWN(text),
                   list(option->choices, 4).text);
  }
  bool whole = option->kind == SIM_INTEGER;
  if (sim_text_number(text, value) && *value >= option->least && *value <= option->most &&
      (!whole || *value == floor(*value)))
    return TN_OK;
  return tn_fail(error, TN_INVALID, "%s: %s cannot be '%.*s'; it is a %snumber from %.10g to %.10g", game, option->name,
                 SIM_SHOWN(text), whole ? "whole " : "", option->least, option->most);
}

tn_status sim_read_values(const char *owner, const sim_option *options, int count, const char *text, double *values,
                          tn_error *error) {
  const char *names[ALL_OPTIONS] = {};
  bool given[ALL_OPTIONS] = {};
  for (int i = 0; i < count; i++) values[i] = options[i].standard, names[i] = options[i].name;
  for (sim_text rest = sim_text_of(text); rest.length;) {
    sim_text value = sim_text_next(&rest, ","), name = sim_text_next(&value, "=");
    if (!name.length && !value.length) continue;
    int i = 0;
    while (i < count && !sim_text_is(name, names[i])) i++;
    if (i == count)
      return tn_fail(error, TN_INVALID, "%s has no option '%.*s' (it has %s)%s", owner, SIM_SHOWN(name),
                     count ? list(names, count).text : "none", sim_text_hint(name, names, count).text);
    if (given[i]) return tn_fail(error, TN_INVALID, "%s: the option %s is given twice", owner, names[i]);
    given[i] = true;
    sim_option option = with_choices(options[i]);
    TN_TRY(read_value(owner, &option, value, &values[i], error));
  }
  return TN_OK;
}

void sim_write_values(const sim_option *options, int count, const double *values, char spec[SIM_SPEC_BYTES]) {
  for (int i = 0; i < count; i++) {
    sim_option option = with_choices(options[i]);
    char number[32];
    snprintf(number, sizeof number, "%.9g", values[i]);
    size_t used = strlen(spec);
    snprintf(spec + used, SIM_SPEC_BYTES - used, "%c%s=%s", i ? ',' : ':', option.name,
             option.choices[0] ? option.choices[(int)values[i]] : number);
  }
}

tn_status sim_read_options(const sim_rules *rules, const char *text, sim_choices *choices, tn_error *error) {
  table t = options_of(rules);
  double values[ALL_OPTIONS] = {};
  TN_TRY(sim_read_values(rules->name, t.options, t.count, text, values, error));
  *choices = (sim_choices){.max_plies = (int)values[t.count - 2], .channels_last = values[t.count - 1] != 0};
  for (int i = 0; i < t.count - 2; i++) {
    choices->values[i] = values[i];
    if (t.options[i].kind != SIM_REAL) choices->integers[i] = (int)values[i];
  }
  return TN_OK;
}

void sim_write_spec(const sim_rules *rules, const sim_choices *choices, char spec[SIM_SPEC_BYTES]) {
  table t = options_of(rules);
  double values[ALL_OPTIONS] = {};
  memcpy(values, choices->values, sizeof choices->values);
  values[t.count - 2] = choices->max_plies;
  values[t.count - 1] = choices->channels_last;
  snprintf(spec, SIM_SPEC_BYTES, "%s", rules->name);
  sim_write_values(t.options, t.count, values, spec);
}
