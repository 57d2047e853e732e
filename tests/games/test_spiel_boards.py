"""Replays the engine's random games of breakthrough, checkers and kalah in OpenSpiel, and compares every step."""

import re
from collections import Counter
from functools import cache

import pytest
from frames import read_frames

pyspiel = pytest.importorskip("pyspiel")
np = pytest.importorskip("numpy")

GAMES = 1000
load = cache(pyspiel.load_game)


class Replay:
    """One game in OpenSpiel. A subclass numbers its actions and describes its board as the engine should."""

    abandoned = False  # OpenSpiel has stopped, by a rule of its own

    def __init__(self, game):
        self.game = game
        self.state = load(game).new_initial_state()

    def apply(self, action):
        self.state.apply_action(action)

    def result(self):
        return self.state.returns() if self.state.is_terminal() else None

    def choices(self):
        player = self.state.current_player()
        return {self.number(self.game, player, action): action for action in self.state.legal_actions()}


def board_of(state):
    rows = [line[1:] for line in str(state).splitlines()[:-1]]
    return np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1)


def ends_of(game, player, action):
    """The row from the top and the column that a move leaves, and how far it goes in each."""
    name = load(game).new_initial_state().action_to_string(player, action)
    column, number, to_column, to_number = re.match(r"([a-z])(\d)([a-z])(\d)", name).groups()
    row = load(game).get_parameters()["rows"] - int(number)
    return row, ord(column) - ord("a"), int(number) - int(to_number), ord(to_column) - ord(column)


class Breakthrough(Replay):
    """OpenSpiel's first player starts at the top."""

    @staticmethod
    @cache
    def number(game, player, action):
        rows, columns = (load(game).get_parameters()[name] for name in ("rows", "columns"))
        row, column, _, sideways = ends_of(game, player, action)
        return ((sideways + 1) * rows + (row if player else rows - 1 - row)) * columns + column

    def planes(self, player):
        board = board_of(self.state)[:: 1 if player else -1]
        return [board == mark for mark in (b"wb" if player else b"bw")]


class Checkers(Replay):
    """OpenSpiel's first player starts at the bottom. It lacks repetition, and draws sooner for want of captures."""

    def __init__(self, game):
        super().__init__(game)
        self.seen = Counter()
        self.repeated = False
        self.since_capture = 0
        self.jumping = np.zeros((8, 8), bool)

    @staticmethod
    @cache
    def number(game, player, action):
        row, column, down, right = ends_of(game, player, action)
        if player:
            row, column, down, right = 7 - row, 7 - column, -down, -right
        return (2 * (down > 0) + (right > 0)) * 64 + row * 8 + column

    def apply(self, action):
        player = self.state.current_player()
        super().apply(action)
        jumped = action % 2
        self.since_capture = 0 if jumped else self.since_capture + 1
        self.abandoned = self.since_capture == 40
        assert self.state.is_terminal() or not self.abandoned
        self.jumping[:] = False
        if self.state.current_player() == player:
            row, column, down, right = ends_of(self.game, player, action)
            self.jumping[row + down, column + right] = True
        position = (str(self.state), self.state.current_player())
        self.seen[position] += 1
        self.repeated = self.seen[position] == 3

    def result(self):
        return [0, 0] if self.repeated else super().result()

    def planes(self, player):
        board = board_of(self.state)
        planes = np.array([*(board == mark for mark in (b"+o*8" if player else b"o+8*")), self.jumping])
        return planes[:, ::-1, ::-1] if player else planes


class Kalah(Replay):
    """OpenSpiel numbers the holes in the order of sowing, from the second player's store."""

    @staticmethod
    def number(game, player, action):
        return action - 1 - 7 * player

    def planes(self, player):
        holes = self.state.observation_tensor(0)
        sides = [holes[1:8], holes[8:14] + holes[:1]]
        return sides[::-1] if player else sides


@pytest.mark.parametrize(
    ("spec", "name", "replay_type", "actions", "shape", "games"),
    [
        ("breakthrough", "breakthrough", Breakthrough, 192, (2, 8, 8), GAMES),
        ("breakthrough:rows=9,columns=11", "breakthrough(rows=9,columns=11)", Breakthrough, 297, (2, 9, 11), 50),
        ("checkers", "checkers", Checkers, 256, (5, 8, 8), GAMES + 200),
        ("kalah", "mancala", Kalah, 6, (2, 7), GAMES),
    ],
)
def test_random_games_match_open_spiel(spec, name, replay_type, actions, shape, games):
    live = {index: replay_type(name) for index in range(games)}
    choices, finished = {}, 0
    for ply, frame in enumerate(read_frames(spec, games, actions, shape)):
        assert not frame["truncated"].any()
        played, to_play, terminated, rewards = (
            frame[output].tolist() for output in ("actions", "to_play", "terminated", "rewards")
        )
        legal, observation = frame["legal"], frame["observation"]
        for index, replay in list(live.items()):
            where = f"at ply {ply} of game {index}"
            if ply:
                replay.apply(choices[index][played[index]])
            assert np.array_equal(observation[index], replay.planes(to_play[index])), where
            if replay.abandoned:
                del live[index]
                continue
            result = replay.result()
            assert (terminated[index], rewards[index]) == (result is not None, result or [0, 0]), where
            if result is None:
                choices[index] = replay.choices()
                assert to_play[index] == replay.state.current_player(), where
                assert legal[index].nonzero()[0].tolist() == sorted(choices[index]), where
            else:
                finished += 1
                del live[index]
    assert not live
    assert finished >= min(games, GAMES)
