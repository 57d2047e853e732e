"""Replays random games of 2048 in OpenSpiel and in Pgx."""

import pytest
from frames import read_frames

np = pytest.importorskip("numpy")

GAMES = 1000
OPEN_SPIEL_WAYS = (3, 0, 1, 2)  # for left, up, right and down
CELL = 4  # the chance site


def random_games():
    return read_frames("2048:layout=hwc", GAMES, 4, (4, 4, 31), players=1, chance_sites=6)


def moving_ways(state):
    """OpenSpiel's list omits a move that only merges into a tile made by the last move, though it plays that move."""
    listed = state.legal_actions()
    return [way in listed or (not state.is_terminal() and state.child(way).is_chance_node()) for way in OPEN_SPIEL_WAYS]


def test_random_games_match_open_spiel():
    game = pytest.importorskip("pyspiel").load_game("2048")
    states = {slot: game.new_initial_state() for slot in range(GAMES)}
    totals = np.zeros(GAMES)
    for ply, frame in enumerate(random_games()):
        seen = {name: frame[name].tolist() for name in ("actions", "chance", "legal", "terminated")}
        tiles = (frame["observation"].reshape(GAMES, 16, 31)[:, :, 1:] @ (2 << np.arange(30))).tolist()
        totals += frame["rewards"][:, 0]
        for slot, state in list(states.items()):
            if ply:
                state.apply_action(OPEN_SPIEL_WAYS[seen["actions"][slot]])
            drawn = [outcome for outcome in seen["chance"][slot] if outcome >= 0]
            for cell, tile in zip(drawn[::2], drawn[1::2], strict=True):
                state.apply_action_with_legality_check(2 * cell + tile)
            assert seen["legal"][slot] == moving_ways(state)
            assert tiles[slot] == state.observation_tensor(0)
            assert [totals[slot]] == state.returns()
            assert seen["terminated"][slot] == state.is_terminal()
            if state.is_terminal():
                del states[slot]
    assert not states


def test_random_games_match_pgx():
    """Pgx's new tile cannot be chosen, so each step starts from our board, and may differ by that tile alone."""
    jax = pytest.importorskip("jax")
    play2048 = pytest.importorskip("pgx.play2048")
    environment = play2048.Play2048()

    @jax.jit
    @jax.vmap
    def adopt(exponents):
        legal = play2048._legal_action_mask(exponents.reshape(4, 4))
        state = play2048.State(_board=exponents, legal_action_mask=legal)
        return state.replace(observation=environment.observe(state))

    step = jax.jit(jax.vmap(environment.step, in_axes=(0, 0, None)))
    state, live = None, np.zeros(0, int)
    for frame in random_games():
        exponents = frame["observation"].reshape(GAMES, 16, 31).argmax(axis=2).astype(np.int32)
        if state is not None:
            stepped = step(state, np.maximum(frame["actions"], 0), jax.random.PRNGKey(0))
            slid = np.where(np.arange(16) == frame["chance"][:, [CELL]], 0, exponents)[live]
            theirs = np.asarray(stepped._board)[live]
            assert (np.where(slid, theirs, 0) == slid).all()
            assert ((theirs != slid).sum(axis=1) == 1).all()
            assert (np.asarray(stepped.rewards) == frame["rewards"])[live].all()
        state, live = adopt(exponents), np.flatnonzero(~frame["terminated"])
        assert (np.asarray(state.observation) == frame["observation"]).all()
        assert (np.asarray(state.legal_action_mask) == frame["legal"]).all()
    assert state is not None and not live.size
