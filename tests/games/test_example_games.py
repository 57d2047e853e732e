"""Replays random games of the documents' example rules files in OpenSpiel, and compares every step."""

from pathlib import Path

import pytest
from frames import read_frames

pyspiel = pytest.importorskip("pyspiel")
np = pytest.importorskip("numpy")

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"


def quoridor_names(size):
    cells = [f"{chr(ord('a') + column)}{row + 1}" for row in range(size) for column in range(size)]
    return [cell + kind for kind in ("", "h", "v") for cell in cells]


@pytest.mark.parametrize(("size", "walls", "games"), [(9, 10, 1000), (5, 8, 1000)])
def test_quoridor_matches_openspiel(size, walls, games):
    """OpenSpiel numbers actions otherwise, so they are compared by name. It calls the ply limit a draw, even if the
    last move, which is player 1's, arrives.
    """
    peer = pyspiel.load_game("quoridor", {"board_size": size, "wall_count": walls})
    numbers = {name: action for action, name in enumerate(quoridor_names(size))}
    states = {game: peer.new_initial_state() for game in range(games)}
    legal, stock, wins = {}, np.full((games, 2), walls), 0
    spec = f"{EXAMPLES / 'quoridor.c'}:size={size},walls={walls}"
    for ply, frame in enumerate(read_frames(spec, games, len(numbers), (7, size, size), np.float32)):
        for game, state in list(states.items()):
            if ply:
                stock[game, (ply - 1) % 2] -= frame["actions"][game] >= size * size
                state.apply_action(legal[game][frame["actions"][game]])
            legal[game] = {numbers[state.action_to_string(action)]: action for action in state.legal_actions()}
            arrives_last = ply == peer.max_game_length() and frame["actions"][game] // size == size - 1
            rewards = [-1, 1] if arrives_last else state.returns()
            assert frame["legal"][game].nonzero()[0].tolist() == sorted(legal[game]), f"game {game}\n{state}"
            assert frame["rewards"][game].tolist() == rewards, f"game {game}\n{state}"
            assert frame["terminated"][game] == any(rewards)
            assert frame["truncated"][game] == (state.is_terminal() and not any(rewards))
            wins += any(rewards)
            if state.is_terminal():
                del states[game]
        live, mover = list(states), ply % 2
        assert (frame["to_play"][live] == mover).all()
        assert (frame["observation"][live, 4:6, 0, 0] == stock[live][:, [mover, 1 - mover]]).all()
    assert not states
    assert wins > games / 20


def test_goofspiel_matches_openspiel():
    """OpenSpiel takes both bids in one step, and plays the last round, where nobody has a choice, by itself."""
    games, cards = 1000, 13
    peer = pyspiel.load_game("goofspiel", {"num_cards": cards})
    frames = list(read_frames(str(EXAMPLES / "goofspiel.c"), games, cards, (6, cards), chance_sites=2))
    assert len(frames) == 2 * cards + 1
    assert frames[-1]["terminated"].all()
    for game in range(games):
        state = peer.new_initial_state()
        for ply in range(0, 2 * cards - 2, 2):
            state.apply_action(int(frames[ply]["chance"][game].max()))
            for player in range(2):
                assert frames[ply + player]["legal"][game].nonzero()[0].tolist() == state.legal_actions(player)
            state.apply_actions([int(frames[ply + 1 + player]["actions"][game]) for player in range(2)])
        assert state.is_terminal()
        assert frames[-1]["rewards"][game].tolist() == state.returns()


def test_goofspiel_hides_the_first_bid():
    """Player 1 sees what player 0 saw before bidding, with the hands and the totals exchanged."""
    frames = list(read_frames(str(EXAMPLES / "goofspiel.c"), 100, 13, (6, 13), chance_sites=2))
    for before, after in zip(frames[0::2], frames[1::2], strict=False):
        expected = before["observation"][:, [1, 0, 2, 3, 4, 5]]
        expected[:, 5, :2] = before["observation"][:, 5, 1::-1]
        assert (after["observation"] == expected).all()
