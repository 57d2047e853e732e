/* A card table, with player 0 on the left. A hand is shown to its owner, and to the other player at a showdown. */
#include "games/poker.h"

#include "games/pictures/pictures.h"

static void draw_card(sim_picture *p, float x, int rank, bool shown) {
  sim_picture_add(p, (sim_mark){x, 2, 1.4f, 2, SIM_IVORY, .rounding = 0.14f});
  if (!shown) {
    sim_picture_add(p, (sim_mark){x, 2, 1.16f, 1.76f, 0xa83a35, .rounding = 0.07f});
    sim_picture_add(p, (sim_mark){x, 2, 0.6f, 0.6f, 0xd98a80, 0, "spade"});
    return;
  }
  sim_picture_add(p, (sim_mark){x + 0.16f, 2.4f, 0.8f, 0.8f, SIM_INK, 0, "spade"});
  sim_picture_add(
      p, (sim_mark){x - 0.22f, 1.52f, 0.72f, 0.72f, 0, SIM_INK, (const char *const[]){"j", "q", "k"}[rank % RANKS]});
}

void sim_poker_picture(const sim_fields *position, sim_picture *p) {
  const uint8_t *cards = position->field[HANDS], *checked = position->field[CHECKED], *raises = position->field[RAISES];
  const uint8_t *board = position->field[BOARD], result = *(const uint8_t *)position->field[RESULT];
  int last_round = board && *board != NO_CARD, staked[2] = {1, 1};
  for (int round = 0; round <= last_round; round++) {
    int bet = board ? 2 + 2 * round : 1, behind = (checked[round] + raises[round]) % 2;
    for (int player = 0; player < 2; player++) staked[player] += bet * raises[round];
    if (raises[round] && round == last_round && result != SHOWDOWN) staked[behind] -= bet;
  }
  if (sim_picture_backdrop(p, 7, 4.8f, SIM_DARK_WOOD)) {
    sim_picture_add(p, (sim_mark){3.5f, 2.4f, 6.7f, 4.5f, SIM_FELT, .rounding = 0.8f});
    if (board) sim_picture_add(p, (sim_mark){3.5f, 2, 1.4f, 2, 0, 0x4c9672, .rounding = 0.14f});
    for (int player = 0; player < 2; player++)
      sim_picture_text(p, 1.5f + 4 * (float)player, 0.62f, 0.26f, 0xcfe8da, "player %d", player);
  }
  sim_picture_pieces(p);
  if (last_round) draw_card(p, 3.5f, *board, true);
  for (int player = 0; player < 2; player++) {
    float x = 1.5f + 4 * (float)player;
    draw_card(p, x, cards[player], p->viewer == SIM_EVERYBODY || p->viewer == player || result == SHOWDOWN);
    for (int chip = 0; chip < staked[player]; chip++)
      sim_picture_add(p, (sim_mark){x + 0.1f * ((float)chip - (float)(staked[player] - 1) / 2), 3.55f, 0.55f, 0.55f,
                                    player ? SIM_BLUE : SIM_RED, SIM_IVORY, "disc"});
    sim_picture_text(p, x, 4.15f, 0.28f, SIM_IVORY, "%d", staked[player]);
  }
}
