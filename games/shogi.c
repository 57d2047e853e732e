/* Shogi. A move is named by its direction and the square where it ends, since only one piece can arrive that way, so
 * the rules go direction by direction, for all the pieces at once. */
#include "games/registry.h"
#include "games/shogi_family.h"

typedef sim_shogi_board board;

enum { FILES = 9, RANKS = 9, SQUARES = FILES * RANKS, KINDS = 14, HELD_KINDS = 7, ZONE = 3 };
static const sim_shogi_set set = {.files = FILES,
                                  .ranks = RANKS,
                                  .digits = 4,
                                  .kinds = KINDS,
                                  .letters = "PLNSBRGK",
                                  .in_hand = "RBGSNLP",
                                  .supply = {18, 4, 4, 4, 2, 2, 4},
                                  .standard = "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1"};

/* Sets of kinds */
enum {
  PAWN = 1 << 0,
  LANCE = 1 << 1,
  KNIGHT = 1 << 2,
  SILVER = 1 << 3,
  BISHOP = 1 << 4,
  ROOK = 1 << 5,
  GOLD = 1 << 6,
  KING = 1 << 7,
  HORSE = BISHOP << 8,
  DRAGON = ROOK << 8,
  GOLDS = GOLD | (PAWN | LANCE | KNIGHT | SILVER) << 8,
  PROMOTABLE = GOLD - 1,
  ANY = 0xffff,
};

/* In the order of the actions. There is a plane for each, then again with promotion, and then one for each drop. */
enum { LINES = 8, DIRECTIONS = 10, DROPS = 2 * DIRECTIONS, PLANES = DROPS + HELD_KINDS };
static const struct direction {
  sim_shogi_step step;
  unsigned steppers, sliders;
  int opposite, mirrored;
} directions[DIRECTIONS] = {
    {{1, 0}, KING | GOLDS | SILVER | HORSE | PAWN, ROOK | DRAGON | LANCE, 5, 0},
    {{1, 1}, KING | GOLDS | SILVER | DRAGON, BISHOP | HORSE, 7, 2},
    {{1, -1}, KING | GOLDS | SILVER | DRAGON, BISHOP | HORSE, 6, 1},
    {{0, 1}, KING | GOLDS | HORSE, ROOK | DRAGON, 4, 4},
    {{0, -1}, KING | GOLDS | HORSE, ROOK | DRAGON, 3, 3},
    {{-1, 0}, KING | GOLDS | HORSE, ROOK | DRAGON, 0, 5},
    {{-1, 1}, KING | SILVER | DRAGON, BISHOP | HORSE, 2, 7},
    {{-1, -1}, KING | SILVER | DRAGON, BISHOP | HORSE, 1, 6},
    {{2, 1}, KNIGHT, 0, 8, 9},
    {{2, -1}, KNIGHT, 0, 9, 8},
};

enum {
  CHECKS = SIM_SHOGI_FIELDS, /* how many of each side's last moves have all been checks */
  SIGHTINGS,                 /* see note_sighting() */
};
enum { CHECKMATE = 1, STALEMATE, REPETITION, PERPETUAL_CHECK };
enum { TWO_KINGS = SIM_SHOGI_FLAWS, STRANDED, TWO_PAWNS, KING_EXPOSED };
enum { MINE = 1, THEIRS = -1 };
enum { REPEATS = 3, TALLIES = 64 };

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  *setup = (sim_setup){
      .actions = PLANES * SQUARES,
      .max_plies = 512,
      .fields = {[CHECKS] = {"checks", TN_U16, TN_SHAPE(2), .derived = true},
                 [SIGHTINGS] = {"sightings", TN_U64, TN_SHAPE(TALLIES), .derived = true}},
      .reasons = {[CHECKMATE] = {"checkmate"},
                  [STALEMATE] = {"stalemate"},
                  [REPETITION] = {"repetition", .adjudicated = true},
                  [PERPETUAL_CHECK] = {"perpetual_check", .adjudicated = true}},
      .flaws = {[TWO_KINGS] = "a player has two kings",
                [STRANDED] = "a pawn, lance or knight stands where it could never move",
                [TWO_PAWNS] = "a player has two unpromoted pawns on one file",
                [KING_EXPOSED] = "the player who is not to move is in check"},
  };
  sim_shogi_declare(setup, &set, max_plies);
  return NULL;
}

/* ---- Attacks ---- */

static tn_value mine(board b, unsigned kinds) { return sim_shogi_among(b, b.mine, kinds); }
static tn_value theirs(board b, unsigned kinds) { return sim_shogi_among(b, b.theirs, kinds); }

/* The squares that those `pieces` of one side which are of these kinds attack in one direction. */
static tn_value reach(board b, int side, tn_value pieces, unsigned kinds, int d) {
  tn_offset step = sim_shogi_offset(b, directions[d].step, side);
  return tn_or(tn_shift(sim_shogi_among(b, pieces, kinds & directions[d].steppers), step),
               sim_ray(sim_shogi_among(b, pieces, kinds & directions[d].sliders), b.empty, step));
}

/* What the opponent's pieces mean for the mover's king. */
typedef struct threats {
  tn_value attacked;             /* counting the squares behind the king */
  tn_value checkers, between;    /* the pieces that give check, and the squares where that can be blocked */
  tn_value pinned, along[LINES]; /* the pinned pieces, and each direction's pin or line of check */
} threats;

static threats find_threats(board b) {
  tn_value king = mine(b, KING), none = tn_zeros_like(king);
  threats t = {none, none, none, none};
  for (int d = 0; d < DIRECTIONS; d++) {
    tn_offset outward = sim_shogi_offset(b, directions[d].step, MINE),
              inward = sim_shogi_offset(b, directions[d].step, THEIRS);
    tn_value steppers = theirs(b, directions[d].steppers), sliders = theirs(b, directions[d].sliders);
    tn_value slid = sim_ray(sliders, b.empty, inward), seen = sim_ray(king, b.empty, outward);
    t.attacked = tn_or(t.attacked, tn_or(slid, tn_shift(tn_or(steppers, tn_and(king, slid)), inward)));
    t.checkers = tn_or(t.checkers, tn_or(tn_and(tn_shift(king, outward), steppers), tn_and(seen, sliders)));
    if (d >= LINES) continue;
    t.along[d] = tn_and(seen, slid);
    t.pinned = tn_or(t.pinned, t.along[d]);
  }
  t.between = tn_and(t.pinned, b.empty);
  t.pinned = tn_and(t.pinned, b.mine);
  return t;
}

static tn_value in_check(board b) { return tn_any(tn_and(find_threats(b).attacked, mine(b, KING))); }

/* ---- Legal actions ---- */

/* Where a piece other than the king may go: anywhere, unless it has to answer a check. */
static tn_value targets(board b, const threats *t) {
  tn_value answers = tn_and(tn_or(t->checkers, t->between), tn_eq(tn_sum(t->checkers), 1));
  return tn_where(tn_any(t->checkers), answers, tn_not(b.mine));
}

/* A pinned piece may only move along the line of its pin. */
static tn_value unpinned(board b, const threats *t, int d) {
  tn_value pieces = tn_without(b.mine, t->pinned);
  return d < LINES ? tn_or(pieces, tn_and(t->pinned, tn_or(t->along[d], t->along[directions[d].opposite]))) : pieces;
}

/* Where the legal moves in one direction end, promotion aside. */
static tn_value moves(board b, const threats *t, int d) {
  tn_value fleeing = tn_without(reach(b, MINE, b.mine, KING, d), tn_or(t->attacked, b.mine));
  return tn_or(fleeing, tn_and(reach(b, MINE, unpinned(b, t, d), ANY & ~KING, d), targets(b, t)));
}

/* Where a piece of this one kind would have no move left. */
static tn_value dead_end(board b, unsigned kind) {
  return sim_shogi_far_ranks(b, kind == KNIGHT ? 2 : kind & (PAWN | LANCE) ? 1 : 0);
}

static tn_value files_of(tn_value squares) { return tn_reshape(tn_reduce(TN_MAX, squares, 1), TN_SHAPE(FILES, 1)); }

/* The one of `drops`, if any, where a pawn would give mate. */
static tn_value mating_drop(board b, const threats *t, tn_value drops) {
  tn_value king = theirs(b, KING), covered = tn_or(b.theirs, sim_neighbours(mine(b, KING), &sim_eight_ways));
  tn_value square = tn_and(drops, tn_shift(king, sim_shogi_offset(b, directions[0].step, THEIRS)));
  for (int d = 0; d < DIRECTIONS; d++) covered = tn_or(covered, reach(b, MINE, unpinned(b, t, d), ANY & ~KING, d));
  /* The replies are rarely worth listing: a square left uncovered is a way out, unless a pinned piece guards it. */
  tn_value cornered = tn_not(tn_any(tn_without(sim_neighbours(king, &sim_eight_ways), covered)));
  tn_value mates = tn_and(tn_any(square), tn_or(cornered, tn_any(t->pinned)));
  TN_IF (mates, &mates) {
    board reply = sim_shogi_turned(sim_shogi_placed(b, square, tn_number(king.graph, TN_I32, 0)));
    threats check = find_threats(reply);
    tn_value answers = tn_zeros_like(king);
    for (int d = 0; d < DIRECTIONS; d++) answers = tn_or(answers, moves(reply, &check, d));
    mates = tn_not(tn_any(answers));
  }
  return tn_and(square, mates);
}

static tn_value legal(const sim_state *s) {
  board b = sim_shogi_by_file(s);
  threats t = find_threats(b);
  tn_value planes[PLANES], zone = sim_shogi_far_ranks(b, ZONE);
  for (int d = 0; d < DIRECTIONS; d++) {
    tn_value pieces = unpinned(b, &t, d), all = moves(b, &t, d);
    planes[d] = all;
    for (unsigned kind = PAWN; kind <= KNIGHT; kind <<= 1)
      planes[d] = tn_without(planes[d], tn_and(reach(b, MINE, pieces, kind, d), dead_end(b, kind)));
    /* A move touches the zone if its further end does. */
    bool advances = directions[d].step.forward > 0;
    planes[DIRECTIONS + d] = tn_and(all, advances ? tn_and(reach(b, MINE, pieces, PROMOTABLE, d), zone)
                                                  : reach(b, MINE, tn_and(pieces, zone), PROMOTABLE, d));
  }
  for (int kind = 0; kind < HELD_KINDS; kind++) {
    tn_value held = tn_ne(tn_chip(s->field[SIM_SHOGI_HANDS], 0, kind), 0);
    planes[DROPS + kind] = tn_and(tn_without(tn_and(b.empty, targets(b, &t)), dead_end(b, 1U << kind)), held);
  }
  planes[DROPS] = tn_without(planes[DROPS], files_of(mine(b, PAWN)));
  planes[DROPS] = tn_without(planes[DROPS], mating_drop(b, &t, planes[DROPS]));
  return tn_stack_at(TN_HERE, planes, PLANES);
}

/* ---- Play ---- */

/* What one step adds to the number of a square. */
static int stride_of(int d) { return directions[d].step.left * RANKS - directions[d].step.forward; }

/* No move is irreversible, so a search for repeats has the whole game to cover. To spare nearly all of those searches,
 * positions are sorted by key into groups, each with a two-bit count of its sightings that stops at REPEATS. */
static tn_value tally_of(tn_value key) { return tn_mod(tn_shr(key, 8), TALLIES); }
static tn_value place_of(tn_value key) { return tn_and(key, 62); }

static tn_value is_often_sighted(const sim_state *s) {
  tn_value key = s->field[SIM_SHOGI_KEY];
  return tn_eq(tn_and(tn_shr(tn_take(s->field[SIGHTINGS], tally_of(key)), place_of(key)), 3), REPEATS);
}

static void note_sighting(sim_state *s) {
  tn_value key = s->field[SIM_SHOGI_KEY], one = tn_shl(tn_cast(tn_not(is_often_sighted(s)), TN_U64), place_of(key));
  s->field[SIGHTINGS] =
      tn_put(s->field[SIGHTINGS], tally_of(key), tn_add(tn_take(s->field[SIGHTINGS], tally_of(key)), one));
}

static void play(sim_state *s, tn_value action) {
  int32_t strides[PLANES] = {};
  for (int plane = 0; plane < DROPS; plane++) strides[plane] = stride_of(plane % DIRECTIONS);
  tn_value number = tn_cast(action, TN_U16), plane = tn_cast(tn_div(number, SQUARES), TN_I32);
  tn_value stride = tn_take(tn_constant(s->graph, TN_I32, TN_SHAPE(PLANES), strides), plane);
  sim_shogi_move move = {.to = tn_cast(tn_mod(number, SQUARES), TN_I32),
                         .promotes = tn_and(tn_ge(plane, DIRECTIONS), tn_lt(plane, DROPS)),
                         .drops = tn_ge(plane, DROPS),
                         .dropped = tn_sub(plane, DROPS)};
  tn_value empty = tn_flatten(sim_shogi_by_file(s).empty);
  /* The piece that moves is the first one back along the way. */
  move.from = tn_sub(move.to, stride);
  for (int i = 2; i < RANKS; i++) move.from = tn_sub(move.from, tn_where(tn_take(empty, move.from), stride, 0));

  note_sighting(s);
  sim_shogi_play(s, &set, move);
  tn_value run = tn_where(in_check(sim_shogi_by_file(s)), tn_add(tn_chip(s->field[CHECKS], 0, 0), 1), 0);
  s->field[CHECKS] = tn_stack(tn_chip(s->field[CHECKS], 0, 1), run);
}

/* The fourth time that a position stands is a draw, unless one side has given check at every move since the first. */
static tn_value ending(const sim_state *s) {
  tn_value reason = tn_number(s->graph, TN_I32, 0);
  TN_IF (is_often_sighted(s), &reason) {
    sim_repeats repeats = sim_shogi_repeats(s, s->ply);
    tn_value perpetual = tn_ge(tn_cast(s->field[CHECKS], TN_I32), tn_shr(repeats.furthest, 1));
    reason =
        tn_where(tn_lt(repeats.count, REPEATS), 0, tn_where(tn_eq(tn_sum(perpetual), 1), PERPETUAL_CHECK, REPETITION));
  }
  return tn_where(tn_any(s->legal), reason, tn_where(in_check(sim_shogi_by_file(s)), CHECKMATE, STALEMATE));
}

static tn_value payoff(const sim_state *s, tn_value reason) {
  tn_value checker_loses = sim_higher_wins(sim_by_player(s, tn_flip(s->field[CHECKS], 0)));
  return tn_where(tn_eq(reason, PERPETUAL_CHECK), checker_loses, sim_last_mover_wins(s, tn_ne(reason, REPETITION)));
}

/* ---- Observation ---- */

enum { COUNTED_ATTACKS = 3, SIDE_PLANES = 2 * KINDS + COUNTED_ATTACKS };

/* Where each kind stands, what each kind attacks, and the squares attacked at least once, twice and three times. */
static tn_value side_planes(board b, int side, tn_value pieces) {
  tn_value planes[SIDE_PLANES], *attacks = planes + KINDS, *times = attacks + KINDS;
  for (int i = 0; i < SIDE_PLANES; i++)
    planes[i] = i < KINDS ? sim_shogi_among(b, pieces, 1U << i) : tn_zeros_like(pieces);
  for (int d = 0; d < DIRECTIONS; d++) {
    tn_value all = tn_zeros_like(pieces);
    for (int kind = 0; kind < KINDS; kind++) {
      tn_value reached = reach(b, side, pieces, 1U << kind, d);
      attacks[kind] = tn_or(attacks[kind], reached);
      all = tn_or(all, reached);
    }
    for (int i = COUNTED_ATTACKS - 1; i >= 0; i--) times[i] = tn_or(times[i], i ? tn_and(times[i - 1], all) : all);
  }
  return tn_stack_at(TN_HERE, planes, SIDE_PLANES);
}

/* For each kind, whether a hand has at least one, at least two, and so on. */
static tn_value hand_flags(tn_value hand) {
  static const struct {
    int kind, most;
  } shown[HELD_KINDS] = {{0, 8}, {1, 4}, {2, 4}, {3, 4}, {6, 4}, {4, 2}, {5, 2}};
  tn_value flags[HELD_KINDS];
  for (int i = 0; i < HELD_KINDS; i++)
    flags[i] = tn_lt(tn_cast(tn_iota(hand.graph, TN_SHAPE(shown[i].most)), TN_U8), tn_chip(hand, 0, shown[i].kind));
  return tn_concat_at(TN_HERE, 0, flags, HELD_KINDS);
}

static tn_value observe(const sim_state *s, tn_value player) {
  board b = sim_shogi_seen_by(s, player);
  tn_value hands =
      sim_swap_if(tn_ne(player, s->to_play), tn_reshape(s->field[SIM_SHOGI_HANDS], TN_SHAPE(2, HELD_KINDS)));
  tn_value opposing = side_planes(b, THEIRS, b.theirs);
  tn_value checked = tn_any(tn_and(mine(b, KING), tn_chip(opposing, 0, 2 * KINDS)));
  tn_value flags =
      tn_concat(0, hand_flags(tn_chip(hands, 0, 0)), hand_flags(tn_chip(hands, 0, 1)), tn_flatten(checked));
  return tn_concat(0, side_planes(b, MINE, b.mine), opposing, sim_shogi_planes(&set, flags));
}

/* ---- Starting ---- */

static void start(sim_state *s) { sim_shogi_start(s, &set); }

/* What is wrong with the mover's pieces, if anything. */
static tn_value side_flaw(board b) {
  tn_value pawns = mine(b, PAWN), stranded = tn_zeros_like(pawns);
  for (unsigned kind = PAWN; kind <= KNIGHT; kind <<= 1)
    stranded = tn_or(stranded, tn_and(mine(b, kind), dead_end(b, kind)));
  tn_value doubled = tn_and(pawns, sim_ray(pawns, tn_not(pawns), sim_shogi_offset(b, directions[0].step, MINE)));
  return tn_where(tn_gt(tn_sum(mine(b, KING)), 1), TWO_KINGS,
                  tn_where(tn_any(stranded), STRANDED, tn_where(tn_any(doubled), TWO_PAWNS, 0)));
}

static tn_value settle(sim_state *s) {
  tn_value flaw = sim_shogi_settle(s, &set);
  board b = sim_shogi_by_file(s), turned = sim_shogi_turned(b);
  flaw = tn_where(tn_ne(flaw, 0), flaw, tn_max(side_flaw(b), side_flaw(turned)));
  return tn_where(tn_and(tn_eq(flaw, 0), in_check(turned)), KING_EXPOSED, flaw);
}

/* ---- Notation and symmetry ---- */

static void name(const sim_fields *position, int action, char text[SIM_NAME_BYTES]) {
  int plane = action / SQUARES, to = action % SQUARES, file = to / RANKS, rank = to % RANKS;
  if (plane >= DROPS) sim_shogi_name_drop(&set, position, plane - DROPS, to, text);
  for (sim_shogi_step step = directions[plane % DIRECTIONS].step; plane < DROPS && !*text;) {
    file -= step.left;
    rank += step.forward;
    if (file < 0 || file >= FILES || rank < 0 || rank >= RANKS) return;
    if (sim_shogi_kind_on(&set, position, file * RANKS + rank) >= 0)
      sim_shogi_name_move(&set, position, file * RANKS + rank, to, plane >= DIRECTIONS, text);
  }
}

static tn_status parse(const sim_fields *position, const char *text, tn_error *error) {
  return sim_shogi_parse(&set, position, text, error);
}
static void print(const sim_fields *position, FILE *file) { sim_shogi_print(&set, position, file); }
static void draw(const sim_fields *position, FILE *file) { sim_shogi_draw(&set, position, file); }

static int turn_action(const int *option, int turn, int action) {
  int plane = action / SQUARES, d = plane % DIRECTIONS;
  return sim_shogi_mirror(&set, plane < DROPS ? plane - d + directions[d].mirrored : plane, action % SQUARES);
}

static void picture(const sim_fields *position, struct sim_picture *made) { sim_shogi_picture(&set, position, made); }

const sim_rules sim_shogi = {
    "shogi",
    "Japanese chess, where captured pieces return to play",
    .declare = declare,
    .start = start,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .settle = settle,
    .turn_action = turn_action,
    .notation = &(const sim_notation){.name = name, .parse = parse, .print = print, .draw = draw, .picture = picture},
};
