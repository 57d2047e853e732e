/* Backgammon without the cube. An action plays one die, or passes when none of those left can be played. */
#include "games/backgammon.h"
#include "games/registry.h"

#include <simul/board.h>

enum { SINGLE = 1, GAMMON, BACKGAMMON }; /* each is also what it pays */
enum { TOO_MANY = 1, WRONG_BAR, WRONG_DICE, ALREADY_LOST };
enum { HOME = 19, WAY = THEIR_BAR }; /* the first place of the mover's home, and how many places the mover can be on */

static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  *setup = (sim_setup){
      .players = 2,
      .actions = (1 + WAY) * FACES,
      .fields = {[TRACK] = {"track", TN_I8, TN_SHAPE(PLACES)},
                 [DICE] = {"dice", TN_U8, TN_SHAPE(MOST_DICE)},
                 [OFF] = {"off", TN_U8, TN_SHAPE(2), .derived = true}},
      .reasons = {[SINGLE] = {"single"}, [GAMMON] = {"gammon"}, [BACKGAMMON] = {"backgammon"}},
      .flaws = {[TOO_MANY] = "a player has more than 15 checkers",
                [WRONG_BAR] = "a checker is on the other player's bar",
                [WRONG_DICE] = "the dice left must be two different ones, the larger first, or one to four alike",
                [ALREADY_LOST] = "the opponent has borne off every checker; a finished game has its winner to move"},
      .chain = '/',
      .synonyms = true,
      .zero_sum = true,
  };
  return NULL;
}

/* ---- Dice. A roll is numbered FACES * (one die - 1) + the other - 1, and a double is played four times. ---- */

static tn_value dice_of(tn_value roll) {
  tn_value one = tn_add(tn_div(roll, FACES), 1), other = tn_add(tn_mod(roll, FACES), 1);
  tn_value again = tn_where(tn_eq(one, other), one, 0);
  return tn_stack(tn_max(one, other), tn_min(one, other), again, again);
}

static tn_value roll_dice(sim_state *s, const char *site, tn_value possible) {
  return dice_of(tn_cast(sim_chance(s, site, tn_broadcast(possible, TN_SHAPE(FACES * FACES))), TN_U8));
}

static void start(sim_state *s) {
  static const int8_t checkers[PLACES] = {[1] = 2, [12] = 5, [17] = 3, [19] = 5};
  tn_value mine = tn_constant(s->graph, TN_I8, TN_SHAPE(PLACES), checkers);
  tn_value doubles = tn_eq(tn_mod(tn_iota(s->graph, TN_SHAPE(FACES * FACES)), FACES + 1), 0);
  s->field[TRACK] = tn_sub(mine, tn_flip(mine, 0));
  s->field[DICE] = roll_dice(s, "opening", tn_not(doubles));
}

/* ---- Legal moves, as sets of the places that checkers leave ---- */

static tn_value places(tn_graph *graph) { return tn_iota(graph, TN_SHAPE(WAY)); }
static tn_value on_the_way(const sim_state *s) { return tn_slice(s->field[TRACK], 0, BAR, WAY); }

/* The places that a die leads to from `set`, and those from which it leads into `set`. */
static tn_value after(tn_value set, tn_value die) { return tn_unpack(tn_shl(tn_pack(set), tn_cast(die, TN_U64)), WAY); }
static tn_value before(tn_value set, tn_value die) {
  return tn_unpack(tn_shr(tn_pack(set), tn_cast(die, TN_U64)), WAY);
}

/* Where a checker could play a die from, given the places that the mover holds. The bar must be emptied first. Bearing
 * off needs every checker home, and the exact die, though the rearmost checker may use a larger one. */
static tn_value departures(const sim_state *s, tn_value held, tn_value die) {
  tn_value onward = before(tn_gt(on_the_way(s), -2), die), rear = tn_first(held);
  tn_value bar = tn_eq(places(s->graph), BAR), home = tn_ge(places(s->graph), HOME);
  tn_value leaving = tn_not(before(tn_ge(places(s->graph), BAR), die));
  tn_value off = tn_and(tn_or(tn_first(leaving), tn_and(leaving, rear)), tn_any(tn_and(rear, home)));
  return tn_where(tn_chip(held, 0, BAR), tn_and(onward, bar), tn_or(onward, off));
}

static tn_value moves(const sim_state *s, tn_value held, tn_value die) {
  return tn_and(held, departures(s, held, die));
}

/* The moves with one die after which `next` can be played. That may be by another checker that could play it already,
 * or by the same checker. Only a move of the rearmost checker can open up anything else, so that one is tried. */
static tn_value continued_moves(const sim_state *s, tn_value held, tn_value die, tn_value next) {
  tn_value alone = tn_eq(on_the_way(s), 1), ready = moves(s, held, next), rear = tn_first(held);
  tn_value needed = tn_and(tn_and(ready, alone), tn_not(tn_any(tn_without(ready, tn_first(ready)))));
  tn_value by_another = tn_without(tn_any(ready), needed), by_itself = before(departures(s, held, next), die);
  tn_value once_moved = tn_or(tn_without(held, tn_and(rear, alone)), after(rear, die));
  tn_value opened = tn_and(rear, tn_any(moves(s, once_moved, next)));
  return tn_and(moves(s, held, die), tn_or(tn_or(by_another, by_itself), opened));
}

/* Both dice must be played if they can be, or else the larger if it can be. No move with a die spoils another with the
 * same die, so doubles need no rule of their own, and a last die can stand for both. */
static tn_value legal(const sim_state *s) {
  tn_value held = tn_gt(on_the_way(s), 0), larger = tn_chip(s->field[DICE], 0, 0);
  tn_value second = tn_chip(s->field[DICE], 0, 1), smaller = tn_where(tn_eq(second, 0), larger, second);
  tn_value by_larger = continued_moves(s, held, larger, smaller),
           by_smaller = continued_moves(s, held, smaller, larger);
  /* Each of these two lines applies only if nothing has been found so far. */
  by_larger = tn_where(tn_or(tn_any(by_larger), tn_any(by_smaller)), by_larger, moves(s, held, larger));
  by_smaller = tn_where(tn_or(tn_any(by_larger), tn_any(by_smaller)), by_smaller, moves(s, held, smaller));
  tn_value stuck = tn_not(tn_or(tn_any(by_larger), tn_any(by_smaller)));
  tn_value faces = tn_cast(tn_add(tn_iota(s->graph, TN_SHAPE(FACES, 1, 1)), 1), TN_U8);
  tn_value by_face = tn_or(tn_and(tn_eq(faces, larger), by_larger), tn_and(tn_eq(faces, smaller), by_smaller));
  return tn_transpose(tn_concat(-1, tn_broadcast(stuck, TN_SHAPE(FACES, 1, 1)), by_face), 0, -1);
}

/* ---- Playing ---- */

static tn_value has_won(const sim_state *s) { return tn_eq(tn_chip(s->field[OFF], 0, 0), CHECKERS); }

static void move_checker(sim_state *s, tn_value from, tn_value to) {
  tn_value track = s->field[TRACK], there = tn_take(tn_slice(track, 0, BAR, WAY), to), hit = tn_eq(there, -1);
  tn_value way = tn_put(on_the_way(s), to, tn_where(hit, 1, tn_add(there, 1)));
  way = tn_put(way, from, tn_sub(tn_take(on_the_way(s), from), 1));
  s->field[TRACK] = tn_concat(0, way, tn_sub(tn_slice(track, 0, THEIR_BAR, 1), tn_cast(hit, TN_I8)));
  s->field[OFF] = tn_put(s->field[OFF], 0, tn_add(tn_chip(s->field[OFF], 0, 0), tn_cast(tn_eq(to, WAY), TN_U8)));
}

static void play(sim_state *s, tn_value action) {
  tn_value number = tn_cast(action, TN_U8), passing = tn_lt(number, FACES), dice = s->field[DICE];
  tn_value from = tn_sub(tn_div(number, FACES), 1), die = tn_add(tn_mod(number, FACES), 1);
  move_checker(s, from, tn_where(passing, from, tn_min(tn_add(from, die), WAY)));
  dice = tn_where(tn_eq(tn_chip(dice, 0, 0), die), tn_slice(dice, 0, 1, MOST_DICE), tn_put(dice, 1, 0));

  tn_value turning = tn_without(tn_or(passing, tn_eq(tn_chip(dice, 0, 0), 0)), has_won(s));
  s->field[DICE] = tn_where(turning, roll_dice(s, "roll", turning), dice);
  s->field[TRACK] = tn_where(turning, tn_sub(0, tn_flip(s->field[TRACK], 0)), s->field[TRACK]);
  s->field[OFF] = sim_swap_if(turning, s->field[OFF]);
  s->to_play = tn_xor(s->to_play, tn_cast(turning, TN_I32));
}

/* A loser who has borne nothing off is gammoned, and backgammoned if still on the bar or in the winner's home. */
static tn_value ending(const sim_state *s) {
  tn_value trapped = tn_any(tn_ne(tn_slice(s->field[TRACK], 0, HOME, PLACES - HOME), 0));
  tn_value gammoned = tn_eq(tn_chip(s->field[OFF], 0, 1), 0);
  return tn_where(has_won(s), tn_where(gammoned, tn_where(trapped, BACKGAMMON, GAMMON), SINGLE), 0);
}

static tn_value payoff(const sim_state *s, tn_value reason) {
  tn_value stake = tn_cast(reason, TN_F32);
  return sim_by_player(s, tn_stack(stake, tn_sub(0.0, stake)));
}

/* Both players see the mover's side of the board, and only the mover sees how many dice of each face are left. */
static tn_value observe(const sim_state *s, tn_value player) {
  tn_value track = s->field[TRACK], off = tn_cast(s->field[OFF], TN_I8);
  tn_value faces = tn_cast(tn_add(tn_iota(s->graph, TN_SHAPE(FACES, 1)), 1), TN_U8);
  tn_value counts = tn_reduce(TN_ADD, tn_cast(tn_eq(faces, s->field[DICE]), TN_I8), 1);
  tn_value aside =
      tn_stack(tn_chip(track, 0, BAR), tn_chip(track, 0, THEIR_BAR), tn_chip(off, 0, 0), tn_sub(0, tn_chip(off, 0, 1)));
  return tn_concat(0, tn_slice(track, 0, 1, POINTS), aside, tn_where(tn_eq(player, s->to_play), counts, 0));
}

static tn_value score(const sim_state *s) { return sim_by_player(s, tn_cast(s->field[OFF], TN_F32)); }

/* ---- Positions ---- */

/* Each die is followed by its like or by none, except that a roll's second die may be smaller. */
static tn_value are_dice(tn_value dice) {
  tn_value next = tn_slice(dice, 0, 1, MOST_DICE), first = tn_chip(dice, 0, 0);
  tn_value mixed = tn_and(tn_lt(tn_chip(dice, 0, 1), first), tn_all(tn_eq(tn_slice(dice, 0, 2, 2), 0)));
  return tn_and(tn_le(first, FACES), tn_or(mixed, tn_all(tn_or(tn_eq(next, dice), tn_eq(next, 0)))));
}

static tn_value settle(sim_state *s) {
  tn_value track = tn_cast(s->field[TRACK], TN_I32), mine = tn_sum(tn_max(track, 0));
  tn_value left = tn_stack(mine, tn_sub(mine, tn_sum(track)));
  s->field[OFF] = tn_cast(tn_sub(CHECKERS, left), TN_U8);
  tn_value playable = tn_and(are_dice(s->field[DICE]), tn_or(tn_ne(tn_chip(s->field[DICE], 0, 0), 0), has_won(s)));
  tn_value flaw = tn_where(tn_eq(tn_chip(left, 0, 1), 0), ALREADY_LOST, tn_where(playable, 0, WRONG_DICE));
  flaw = tn_where(tn_or(tn_lt(tn_chip(track, 0, BAR), 0), tn_gt(tn_chip(track, 0, THEIR_BAR), 0)), WRONG_BAR, flaw);
  return tn_where(tn_any(tn_gt(left, CHECKERS)), TOO_MANY, flaw);
}

const sim_rules sim_backgammon = {
    "backgammon",
    "Race fifteen checkers home and bear them off",
    .declare = declare,
    .start = start,
    .legal = legal,
    .play = play,
    .ending = ending,
    .payoff = payoff,
    .observe = observe,
    .settle = settle,
    .score = score,
    .name_action = sim_backgammon_name_action,
    .notation = &sim_backgammon_notation,
};
