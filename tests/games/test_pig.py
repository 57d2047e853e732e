"""Replays random games of pig in OpenSpiel, with the same dice."""

import re

import pytest
from frames import read_frames

pyspiel = pytest.importorskip("pyspiel")


def observation_of(state, players):
    """What the mover should see. OpenSpiel's text gives the scores and then the turn's total."""
    *scores, turn_total = map(int, re.findall(r"\d+", str(state).splitlines()[0]))
    mover = state.current_player()
    return [*scores[mover:], *scores[:mover], turn_total, 1] + [0] * (players - 1)


@pytest.mark.parametrize(("players", "target", "games"), [(2, 100, 1000), (3, 20, 300), (8, 250, 30)])
def test_random_games_match_open_spiel(players, target, games):
    game = pyspiel.load_game("pig", {"players": players, "winscore": target, "horizon": 10000})
    states = {slot: game.new_initial_state() for slot in range(games)}
    spec = f"pig:players={players},target={target}"
    for ply, frame in enumerate(read_frames(spec, games, 2, (2 * players + 1,), players=players, chance_sites=1)):
        seen = {name: frame[name].tolist() for name in frame.dtype.names}
        for slot, state in list(states.items()):
            if ply:
                state.apply_action(seen["actions"][slot])
            [die] = seen["chance"][slot]
            assert state.is_chance_node() == (die >= 0)
            if die >= 0:
                state.apply_action(die)
            assert [action for action in (0, 1) if seen["legal"][slot][action]] == state.legal_actions()
            assert seen["terminated"][slot] == state.is_terminal()
            if state.is_terminal():
                assert seen["rewards"][slot] == pytest.approx(states.pop(slot).returns())
            else:
                assert seen["to_play"][slot] == state.current_player()
                assert seen["observation"][slot] == observation_of(state, players)
                assert not any(seen["rewards"][slot])
    assert not states
