"""Replays the engine's random hands of poker in OpenSpiel for the rules, and in Pgx for the encodings."""

import pytest
from frames import read_frames

np = pytest.importorskip("numpy")

GAMES = 2000
SIZES = {"kuhn_poker": (2, 7, 2), "leduc_holdem": (3, 34, 3)}  # actions, observed cells and chance sites
PUBLIC_CARD = slice(3, 6)


def frames_of(name):
    actions, cells, sites = SIZES[name]
    return list(read_frames(name, GAMES, actions, (cells,), chance_sites=sites))


@pytest.mark.parametrize(
    ("name", "peer", "peer_actions", "suits"),
    [("kuhn_poker", "kuhn_poker", [1, 0], 1), ("leduc_holdem", "leduc_poker", [1, 2, 0], 2)],
)
def test_random_hands_match_open_spiel(name, peer, peer_actions, suits):
    game = pytest.importorskip("pyspiel").load_game(peer)
    frames = frames_of(name)
    for index in range(GAMES):
        state = game.new_initial_state()
        for ply, frame in enumerate(frames):
            where = f"at ply {ply} of game {index}"
            if ply:
                state.apply_action(peer_actions[frame["actions"][index]])
            for rank in frame["chance"][index]:
                if rank >= 0:
                    assert state.is_chance_node(), where
                    state.apply_action(min(card for card in state.legal_actions() if card // suits == rank))
            assert frame["terminated"][index] == state.is_terminal(), where
            assert frame["rewards"][index].tolist() == state.returns(), where
            if state.is_terminal():
                break
            assert frame["to_play"][index] == state.current_player(), where
            legal = sorted(peer_actions[action] for action in np.flatnonzero(frame["legal"][index]))
            assert legal == state.legal_actions(), where
        assert state.is_terminal()


@pytest.mark.parametrize("name", SIZES)
def test_random_hands_match_pgx(name):
    pgx, jax = pytest.importorskip("pgx"), pytest.importorskip("jax")
    environment, frames = pgx.make(name), frames_of(name)
    step, observe = jax.jit(jax.vmap(environment.step)), jax.jit(jax.vmap(environment.observe))
    blank = jax.eval_shape(environment.init, jax.random.PRNGKey(0))
    # Pgx deals the public card at the start. One that the engine never dealt has no bearing on the result.
    cards = np.maximum(np.max([frame["chance"] for frame in frames], axis=0), 0)
    state = jax.tree.map(lambda leaf: np.zeros((GAMES, *leaf.shape), leaf.dtype), blank).replace(
        _cards=cards,
        _last_action=np.full(GAMES, -1, np.int32),
        legal_action_mask=np.tile(np.arange(environment.num_actions) < 2, (GAMES, 1)),
    )
    if name == "leduc_holdem":
        state = state.replace(_chips=np.ones((GAMES, 2), np.int32))
    live, public = np.ones(GAMES, bool), np.zeros((GAMES, 3), bool)
    for ply, frame in enumerate(frames):
        if ply:
            state = step(state, np.maximum(frame["actions"], 0))
        terminated = np.asarray(state.terminated)
        observation = np.array(observe(state.replace(current_player=frame["to_play"])))
        if name == "leduc_holdem":
            # At the end of a hand Pgx shows a public card that was not yet dealt, and hides one that was.
            public = observation[:, PUBLIC_CARD] = np.where(terminated[:, None], public, observation[:, PUBLIC_CARD])
        expected = {
            "observation": observation,
            "to_play": np.where(terminated, frame["to_play"], state.current_player),
            "terminated": terminated,
            "rewards": np.asarray(state.rewards),
            "legal": np.asarray(state.legal_action_mask) & ~terminated[:, None],
        }
        for output, values in expected.items():
            differing = live & (frame[output] != values).reshape(GAMES, -1).any(axis=1)
            assert not differing.any(), f"{output} differs at ply {ply} of games {np.flatnonzero(differing)}"
        live &= ~terminated
    assert not live.any()
