/* Animal shogi, on three files and four ranks. Every piece moves one step, so no piece is pinned and no check can be
 * blocked. A lion may not stay in or move into check, so one that reaches the far rank is safe there, and wins. */
#include "games/registry.h"
#include "games/shogi_family.h"

typedef sim_shogi_board board;

enum { FILES = 3, RANKS = 4, SQUARES = FILES * RANKS, KINDS = 5, HELD_KINDS = 3 };
static const sim_shogi_set set = {.files = FILES,
                                  .ranks = RANKS,
                                  .digits = 3,
                                  .kinds = KINDS,
                                  .letters = "PBRK",
                                  .in_hand = "RBP",
                                  .supply = {2, 2, 2},
                                  .standard = "rkb/1p1/1P1/BKR b - 1"};

/* Sets of kinds */
enum { CHICK = 1 << 0, ELEPHANT = 1 << 1, GIRAFFE = 1 << 2, LION = 1 << 3, HEN = 1 << 4 };

/* In the order of the actions: a plane of starting squares for each, and then a plane for each drop. */
enum { DIRECTIONS = 8, PLANES = DIRECTIONS + HELD_KINDS };
static const struct direction {
  sim_shogi_step step;
  unsigned kinds;
  int mirrored;
} directions[DIRECTIONS] = {
    {{1, -1}, LION | ELEPHANT | HEN, 5},       {{0, -1}, LION | GIRAFFE | HEN, 6}, {{-1, -1}, LION | ELEPHANT, 7},
    {{1, 0}, LION | GIRAFFE | HEN | CHICK, 3}, {{-1, 0}, LION | GIRAFFE | HEN, 4}, {{1, 1}, LION | ELEPHANT | HEN, 0},
    {{0, 1}, LION | GIRAFFE | HEN, 1},         {{-1, 1}, LION | ELEPHANT, 2},
};

enum {
  REPEATS = SIM_SHOGI_FIELDS, /* the earlier times that this position has stood, up to two */
  HISTORIES,                  /* the planes of the latest positions as each player saw them, the newest first */
};
enum { CHECKMATE = 1, STALEMATE, TRY, REPETITION };
enum { LIONS = SIM_SHOGI_FLAWS, LION_EXPOSED, ALREADY_WON };
enum { MINE = 1, THEIRS = -1 };
enum { STANDARD_PLIES = 256, HISTORY = 8, POSITION_PLANES = 24, HISTORY_PLANES = HISTORY * POSITION_PLANES };

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  *setup = (sim_setup){
      .actions = PLANES * SQUARES,
      .max_plies = STANDARD_PLIES,
      .fields = {[REPEATS] = {"repeats", TN_U8, .derived = true},
                 [HISTORIES] = {"histories", TN_BOOL, TN_SHAPE(2, HISTORY_PLANES, SQUARES), .derived = true}},
      .reasons = {[CHECKMATE] = {"checkmate"},
                  [STALEMATE] = {"stalemate"},
                  [TRY] = {"try"},
                  [REPETITION] = {"repetition", .adjudicated = true}},
      .flaws = {[LIONS] = "each player must have one lion",
                [LION_EXPOSED] = "the player who is not to move is in check",
                [ALREADY_WON] = "the lion of the player to move has already reached the far rank"},
  };
  sim_shogi_declare(setup, &set, max_plies);
  return NULL;
}

static tn_value mine(board b, unsigned kinds) { return sim_shogi_among(b, b.mine, kinds); }
static tn_value theirs(board b, unsigned kinds) { return sim_shogi_among(b, b.theirs, kinds); }

static tn_value stepped(board b, tn_value squares, int d, int side) {
  return tn_shift(squares, sim_shogi_offset(b, directions[d].step, side));
}

static tn_value checkers(board b) {
  tn_value found = tn_zeros_like(b.mine);
  for (int d = 0; d < DIRECTIONS; d++)
    found = tn_or(found, tn_and(stepped(b, mine(b, LION), d, MINE), theirs(b, directions[d].kinds)));
  return found;
}

static tn_value legal(const sim_state *s) {
  board b = sim_shogi_by_file(s);
  tn_value planes[PLANES], checking = checkers(b), checked = tn_any(checking), safe = tn_not(b.mine);
  tn_value targets = tn_where(checked, tn_and(checking, tn_eq(tn_sum(checking), 1)), tn_not(b.mine));
  for (int d = 0; d < DIRECTIONS; d++) safe = tn_without(safe, stepped(b, theirs(b, directions[d].kinds), d, THEIRS));
  for (int d = 0; d < DIRECTIONS; d++)
    planes[d] = tn_or(tn_and(mine(b, LION), stepped(b, safe, d, THEIRS)),
                      tn_and(mine(b, directions[d].kinds & ~LION), stepped(b, targets, d, THEIRS)));
  for (int kind = 0; kind < HELD_KINDS; kind++)
    planes[DIRECTIONS + kind] =
        tn_and(b.empty, tn_without(tn_ne(tn_chip(s->field[SIM_SHOGI_HANDS], 0, kind), 0), checked));
  return tn_reshape(tn_stack_at(TN_HERE, planes, PLANES), TN_SHAPE(PLANES, SQUARES));
}

/* ---- History ---- */

/* Each side's pieces by kind; whether each hand has one, and two, of each kind; whether this has stood once, twice. */
static tn_value position_planes(board b, tn_value hands, tn_value repeats) {
  tn_value pieces[2 * KINDS], counts = tn_cast(tn_iota(hands.graph, TN_SHAPE(2)), TN_U8);
  for (int i = 0; i < 2 * KINDS; i++) pieces[i] = i < KINDS ? mine(b, 1U << i) : theirs(b, 1U << (i - KINDS));
  tn_value held = tn_lt(counts, tn_reshape(hands, TN_SHAPE(2 * HELD_KINDS, 1)));
  tn_value flags = sim_shogi_planes(&set, tn_concat(0, tn_flatten(held), tn_eq(counts, repeats)));
  return tn_reshape(tn_concat(0, tn_stack_at(TN_HERE, pieces, 2 * KINDS), flags), TN_SHAPE(POSITION_PLANES, SQUARES));
}

static void record(sim_state *s, tn_value earlier) {
  board b = sim_shogi_diagram(s);
  tn_value hands = tn_reshape(s->field[SIM_SHOGI_HANDS], TN_SHAPE(2, HELD_KINDS));
  tn_value newest = tn_stack(position_planes(b, hands, s->field[REPEATS]),
                             position_planes(sim_shogi_turned(b), tn_flip(hands, 0), s->field[REPEATS]));
  s->field[HISTORIES] = tn_slice(tn_concat(1, newest, earlier), 1, 0, HISTORY_PLANES);
}

/* Before the game there are empty boards, each marked as standing for the first time. */
static void begin_history(sim_state *s) {
  tn_value planes = tn_div(tn_iota(s->graph, TN_SHAPE(2, HISTORY_PLANES, SQUARES)), SQUARES);
  record(s, tn_eq(tn_mod(planes, POSITION_PLANES), POSITION_PLANES - 2));
}

static tn_value observe(const sim_state *s, tn_value player) {
  tn_value history = tn_chip(sim_swap_if(tn_ne(player, s->to_play), s->field[HISTORIES]), 0, 0);
  return tn_concat(0, tn_reshape(history, TN_SHAPE(HISTORY_PLANES, RANKS, FILES)),
                   sim_shogi_planes(&set, tn_stack(tn_eq(player, 1), tn_number(s->graph, TN_BOOL, true))));
}

static tn_value levels(const sim_state *s, tn_value player) {
  return tn_concat(0, tn_full(s->graph, TN_F32, TN_SHAPE(HISTORY_PLANES + 1), 1),
                   tn_flatten(tn_div(tn_cast(s->ply, TN_F32), STANDARD_PLIES)));
}

/* ---- Play ---- */

static int stride_of(int d) { return directions[d].step.left * RANKS - directions[d].step.forward; }

static void play(sim_state *s, tn_value action) {
  board b = sim_shogi_by_file(s);
  int32_t strides[PLANES] = {};
  for (int d = 0; d < DIRECTIONS; d++) strides[d] = stride_of(d);
  tn_value number = tn_cast(action, TN_U8), plane = tn_cast(tn_div(number, SQUARES), TN_I32);
  sim_shogi_move move = {.from = tn_cast(tn_mod(number, SQUARES), TN_I32),
                         .drops = tn_ge(plane, DIRECTIONS),
                         .dropped = tn_sub(plane, DIRECTIONS)};
  move.to = tn_add(move.from, tn_take(tn_constant(s->graph, TN_I32, TN_SHAPE(PLANES), strides), plane));
  move.promotes = tn_take(tn_flatten(tn_and(mine(b, CHICK), sim_shogi_far_ranks(b, 2))), move.from);
  sim_shogi_play(s, &set, move);
  s->field[REPEATS] = tn_cast(tn_min(sim_shogi_repeats(s, tn_add(s->ply, 1)).count, 2), TN_U8);
  record(s, tn_flip(s->field[HISTORIES], 0));
}

static tn_value ending(const sim_state *s) {
  board b = sim_shogi_by_file(s);
  tn_value invaded = tn_any(tn_without(theirs(b, LION), sim_shogi_far_ranks(b, RANKS - 1)));
  tn_value stuck = tn_where(tn_any(checkers(b)), CHECKMATE, STALEMATE);
  return tn_where(invaded, TRY,
                  tn_where(tn_any(s->legal), tn_where(tn_eq(s->field[REPEATS], 2), REPETITION, 0), stuck));
}

static tn_value payoff(const sim_state *s, tn_value reason) {
  return sim_last_mover_wins(s, tn_ne(reason, REPETITION));
}

static void start(sim_state *s) {
  sim_shogi_start(s, &set);
  begin_history(s);
}

static tn_value settle(sim_state *s) {
  tn_value flaw = sim_shogi_settle(s, &set);
  begin_history(s);
  board b = sim_shogi_by_file(s);
  tn_value lions = tn_and(tn_eq(tn_sum(mine(b, LION)), 1), tn_eq(tn_sum(theirs(b, LION)), 1));
  tn_value won = tn_any(tn_and(mine(b, LION), sim_shogi_far_ranks(b, 1)));
  tn_value own = tn_where(tn_any(checkers(sim_shogi_turned(b))), LION_EXPOSED, tn_where(won, ALREADY_WON, 0));
  return tn_where(tn_ne(flaw, 0), flaw, tn_where(lions, own, LIONS));
}

/* ---- Notation and symmetry ---- */

static bool is_chick(const sim_fields *position, int square) { return sim_shogi_kind_on(&set, position, square) == 0; }

static void name(const sim_fields *position, int action, char text[SIM_NAME_BYTES]) {
  int plane = action / SQUARES, from = action % SQUARES;
  if (plane >= DIRECTIONS) {
    sim_shogi_name_drop(&set, position, plane - DIRECTIONS, from, text);
    return;
  }
  int file = from / RANKS + directions[plane].step.left, rank = from % RANKS - directions[plane].step.forward;
  if (file >= 0 && file < FILES && rank >= 0 && rank < RANKS)
    sim_shogi_name_move(&set, position, from, file * RANKS + rank, !rank && is_chick(position, from), text);
}

static tn_status parse(const sim_fields *position, const char *text, tn_error *error) {
  return sim_shogi_parse(&set, position, text, error);
}
static void print(const sim_fields *position, FILE *file) { sim_shogi_print(&set, position, file); }
static void draw(const sim_fields *position, FILE *file) { sim_shogi_draw(&set, position, file); }

static int turn_action(const int *option, int turn, int action) {
  int plane = action / SQUARES;
  return sim_shogi_mirror(&set, plane < DIRECTIONS ? directions[plane].mirrored : plane, action % SQUARES);
}

static void picture(const sim_fields *position, struct sim_picture *made) { sim_shogi_picture(&set, position, made); }

const sim_rules sim_animal_shogi = {
    "animal_shogi",
    "Shogi on twelve squares, with a lion, a giraffe, an elephant and a chick",
    .declare = declare,
    .start = start,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .levels = levels,
    .settle = settle,
    .turn_action = turn_action,
    .notation = &(const sim_notation){.name = name, .parse = parse, .print = print, .draw = draw, .picture = picture},
};
