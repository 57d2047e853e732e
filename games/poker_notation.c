/* The pokers as text. A position is the story of the hand: both players' cards, and then the betting, with the public
 * card in its place: "K,Q check bet call J bet raise". */
#include "engine/game/text.h"
#include "games/pictures/pictures.h"
#include "games/poker.h"

static const char *const ranks[RANKS] = {"J", "Q", "K"};

/* The fields of a position. Kuhn poker has no board. */
typedef struct hand {
  uint8_t *cards, *checked, *raises, *result, *board;
} hand;

static hand hand_of(const sim_fields *position) {
  void *const *field = position->field;
  return (hand){field[HANDS], field[CHECKED], field[RAISES], field[RESULT], field[BOARD]};
}

static int round_of(hand h) { return h.board && *h.board != NO_CARD; }

static const char *rank_name(int rank) { return rank < RANKS ? ranks[rank] : "?"; }

static uint8_t rank_named(sim_text word) {
  uint8_t rank = 0;
  while (rank < RANKS && !sim_text_is(word, ranks[rank])) rank++;
  return rank;
}

/* What a word of either game, or of the card table, stands for: CALL, RAISE, FOLD or -1. */
static int meaning(hand h, sim_text word) {
  bool facing = h.raises[round_of(h)];
  if (sim_text_is(word, "call") || (sim_text_is(word, "check") && !facing)) return CALL;
  if (sim_text_is(word, "raise") || (sim_text_is(word, "bet") && !facing)) return RAISE;
  if (sim_text_is(word, "fold") && facing) return FOLD;
  if (!h.board && sim_text_is(word, "pass")) return facing ? FOLD : CALL;
  return !h.board && sim_text_is(word, "bet") ? CALL : -1;
}

static bool means(const sim_fields *position, int action, const char *typed) {
  hand h = hand_of(position);
  if (!h.board) action = *h.raises ? (action == BET ? CALL : FOLD) : (action == BET ? RAISE : CALL);
  return meaning(h, sim_text_of(typed)) == action;
}

/* Takes one action off the front of `rest`, with the public card if that is then due. Limits are for the rules. */
static tn_status parse_action(const sim_fields *position, sim_text *rest, tn_error *error) {
  hand h = hand_of(position);
  sim_text word = sim_text_next(rest, " \t");
  int round = round_of(h), action = meaning(h, word), player = *position->to_play;
  if (*h.result) return tn_fail(error, TN_INVALID, "'%.*s' comes after the end of the hand", SIM_SHOWN(word));
  if (action < 0)
    return tn_fail(error, TN_INVALID, "player %d may %s here, not '%.*s'", player,
                   !h.raises[round] ? "check or bet"
                   : h.board        ? "call, raise or fold"
                                    : "call or fold",
                   SIM_SHOWN(word));
  *position->to_play = !player;
  if (action == RAISE) h.raises[round] += h.raises[round] < UINT8_MAX;
  else if (action == FOLD) *h.result = FOLDED;
  else if (!player && !h.raises[round]) h.checked[round] = true;
  else if (!h.board || round) *h.result = SHOWDOWN;
  else {
    *position->to_play = 0;
    *h.board = rank_named(sim_text_next(rest, " \t"));
    if (*h.board == NO_CARD)
      return tn_fail(error, TN_INVALID, "the first round must be followed by the public card: J, Q or K");
  }
  return TN_OK;
}

static tn_status parse(const sim_fields *position, const char *text, tn_error *error) {
  hand h = hand_of(position);
  sim_text rest = sim_text_of(text), cards = sim_text_next(&rest, " \t"), second = cards;
  h.cards[0] = rank_named(sim_text_next(&second, ","));
  h.cards[1] = rank_named(second);
  if (h.cards[0] == NO_CARD || h.cards[1] == NO_CARD)
    return tn_fail(error, TN_INVALID, "a position begins with two of the cards J, Q and K, such as K,J, not '%.*s'",
                   SIM_SHOWN(cards));
  if (h.board) *h.board = NO_CARD;
  while (rest.length) TN_TRY(parse_action(position, &rest, error));
  return TN_OK;
}

static void print_round(hand h, int round, FILE *file) {
  if (h.checked[round]) fputs(" check", file);
  for (int i = 0; i < h.raises[round]; i++) fputs(i ? " raise" : " bet", file);
  if (round < round_of(h) || *h.result == SHOWDOWN) fputs(h.raises[round] ? " call" : " check", file);
  else if (*h.result) fputs(" fold", file);
}

static void print(const sim_fields *position, FILE *file) {
  hand h = hand_of(position);
  fprintf(file, "%s,%s", rank_name(h.cards[0]), rank_name(h.cards[1]));
  for (int round = 0; round <= round_of(h); round++) {
    if (round) fprintf(file, " %s", rank_name(*h.board));
    print_round(h, round, file);
  }
}

static void draw(const sim_fields *position, FILE *file) {
  hand h = hand_of(position);
  for (int player = 0; player < 2; player++) fprintf(file, "player %d: %s\n", player, rank_name(h.cards[player]));
  for (int round = 0; round <= round_of(h); round++) {
    if (round) fprintf(file, "public:   %s\n", rank_name(*h.board));
    fprintf(file, "round %d:%s", round + 1, h.checked[round] || h.raises[round] ? " " : "");
    print_round(h, round, file);
    fputc('\n', file);
  }
}

const sim_notation sim_poker_notation = {
    .means = means, .parse = parse, .print = print, .draw = draw, .picture = sim_poker_picture};
