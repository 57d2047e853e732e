/* Reads counts and sizes in integer arithmetic, because a double cannot hold every 64-bit seed. */
#include "tools/cli/numbers.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

/* Any exponent beyond this overflows or leaves a fraction. */
enum { MOST_EXPONENT = 1000 };

/* digits * 10^exponent */
typedef struct decimal {
  unsigned __int128 digits;
  long exponent;
  bool overflowed, rounded;
} decimal;

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

static void multiply(decimal *d, unsigned factor) { d->overflowed |= ckd_mul(&d->digits, d->digits, factor); }

/* Appends a run of digits, with any underscores between them, and returns how many there were. */
static long take_digits(const char **text, decimal *d) {
  long count = 0;
  for (; is_digit(**text); count++) {
    multiply(d, 10);
    d->overflowed |= ckd_add(&d->digits, d->digits, (unsigned)(**text - '0'));
    *text += (*text)[1] == '_' && is_digit((*text)[2]) ? 2 : 1;
  }
  return count;
}

static bool take_letter(const char **text, char letter) {
  bool found = tolower((unsigned char)**text) == letter;
  *text += found;
  return found;
}

static bool take_number(const char **text, decimal *d) {
  long whole = take_digits(text, d), fraction = take_letter(text, '.') ? take_digits(text, d) : 0;
  d->exponent = -fraction;
  if (!take_letter(text, 'e')) return whole || fraction;
  bool negative = take_letter(text, '-');
  if (!negative) take_letter(text, '+');
  decimal power = {};
  if (!take_digits(text, &power) || power.overflowed || power.digits > MOST_EXPONENT) return false;
  d->exponent += negative ? -(long)power.digits : (long)power.digits;
  return whole || fraction;
}

static void take_unit(const char **text, bool of_bytes, decimal *d) {
  static const char prefixes[] = "kmgt";
  const char *prefix = **text ? strchr(prefixes, tolower((unsigned char)**text)) : NULL;
  if (prefix) {
    ++*text;
    unsigned base = of_bytes && take_letter(text, 'i') ? 1024 : 1000;
    for (const char *step = prefixes; step <= prefix; step++) multiply(d, base);
  }
  if (of_bytes) take_letter(text, 'b');
}

static void skip_space(const char **text) {
  while (isspace((unsigned char)**text)) ++*text;
}

static bool read_number(const char *text, bool of_bytes, cli_range range, uint64_t *number) {
  decimal d = {};
  skip_space(&text);
  if (!take_number(&text, &d)) return false;
  skip_space(&text);
  take_unit(&text, of_bytes, &d);
  skip_space(&text);
  for (; d.exponent > 0; d.exponent--) multiply(&d, 10);
  for (; d.exponent < 0; d.exponent++) {
    d.rounded |= d.digits % 10 != 0;
    d.digits /= 10;
  }
  *number = (uint64_t)d.digits;
  return !*text && !d.overflowed && (of_bytes || !d.rounded) && d.digits >= range.least && d.digits <= range.most;
}

tn_status cli_read_count(const char *what, const char *text, cli_range range, uint64_t *number, tn_error *error) {
  if (read_number(text, false, range, number)) return TN_OK;
  return tn_fail(error, TN_INVALID, "%s cannot be '%.100s'; it is a whole number from %" PRIu64 " to %" PRIu64 "%s",
                 what, text, range.least, range.most,
                 range.most < UINT32_MAX ? "" : ", typed like 100000, 100_000, 100k or 1e5");
}

tn_status cli_read_size(const char *what, const char *text, cli_range range, uint64_t *number, tn_error *error) {
  if (read_number(text, true, range, number)) return TN_OK;
  return tn_fail(error, TN_INVALID,
                 "%s cannot be '%.100s'; it is from %" PRIu64 " to %" PRIu64 " bytes, typed like 64M, 2GB or 1.5GiB",
                 what, text, range.least, range.most);
}
