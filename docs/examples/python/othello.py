"""Othello, as a game of your own: `simul run othello.py:Othello --games 1M`."""

import numpy as np

import simul
from simul import board
from simul import tensor as st


class Othello(simul.Rules):
    reasons = ("no_moves",)
    grid, last_action = "rows_down", "pass"
    symmetries = board.EVERY_TURN
    zero_sum = True

    def __init__(self, size=8):
        if size % 2:
            raise ValueError("size must be even, so that the first four discs have a centre")
        self.size = size
        self.actions = size * size + 1
        self.max_plies = 2 * size * size
        self.fields = {"stones": simul.Field(bool, (2, size, size))}  # the mover's first

    def start(self, s):
        stones, centre = np.zeros(s.stones.shape, bool), slice(self.size // 2 - 1, self.size // 2 + 1)
        stones[:, centre, centre] = [[[0, 1], [1, 0]], [[1, 0], [0, 1]]]
        s.stones = stones

    def outflanked(self, cells, theirs, step):
        """Only a run along a side touches that side."""
        inner = np.isin(np.arange(self.size), [0, self.size - 1], invert=True)
        return board.run_from(cells, theirs & inner if step[1] else theirs, step, self.size - 2)

    def moves(self, mine, theirs):
        """The empty cells that end a run of theirs which begins beside one of mine."""
        ends = st.zeros_like(mine)
        for step in board.EIGHT_WAYS:
            ends |= board.shift(self.outflanked(mine, theirs, step), step)
        return ends & ~(mine | theirs)

    def legal(self, s):
        cells = self.moves(*s.stones)
        return board.cells_and(cells, ~cells.any())

    def play(self, s, action):
        mine, theirs = s.stones
        disc = st.one_hot(action, mine.shape)
        flipped = st.zeros_like(disc)
        for step in board.EIGHT_WAYS:
            run = self.outflanked(disc, theirs, step)
            flipped |= run & (mine & board.shift(run, step)).any()
        s.stones = st.stack([theirs & ~flipped, mine | disc | flipped])
        s.to_play ^= 1

    def ending(self, s):
        mine, theirs = s.stones
        must_pass = s.legal[-1]
        return st.when(must_pass & ~(mine | theirs).all(), lambda _: ~self.moves(theirs, mine).any(), must_pass)

    def score(self, s):
        return board.swap_if(s.to_play == 1, st.stack([plane.sum() for plane in s.stones]).astype(float))

    def payoff(self, s, reason):
        return board.higher_wins(self.score(s))

    def observe(self, s, player):
        return board.swap_if(player != s.to_play, s.stones)


if __name__ == "__main__":
    print(simul.run(Othello, 100_000))
