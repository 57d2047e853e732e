"""Replays the engine's random games in Pgx, and compares every step. The docs list the intended differences."""

import pytest
from frames import read_frames

pgx = pytest.importorskip("pgx")
jax = pytest.importorskip("jax")
np = pytest.importorskip("numpy")

OTHELLO_PASS = 64


def outcome(state, first_seat):
    """Pgx's flags and rewards, with the player who moved first as player 0."""
    rewards = np.asarray(state.rewards)
    return np.asarray(state.terminated), np.where(first_seat[:, None] == 1, rewards[:, ::-1], rewards)


def play_out_passes(step, state, first_seat, ended):
    """The outcome once the Othello games that `ended` have made the two passes that Pgx may still want."""
    terminated, rewards = outcome(state, first_seat)
    for _ in range(2):
        waiting = ended & ~terminated
        assert np.asarray(state.legal_action_mask)[waiting, OTHELLO_PASS].all()
        state = step(state, np.full(len(ended), OTHELLO_PASS, np.int32))
        later_terminated, later_rewards = outcome(state, first_seat)
        terminated = np.where(waiting, later_terminated, terminated)
        rewards = np.where(waiting[:, None], later_rewards, rewards)
    return terminated, rewards


@pytest.mark.parametrize(
    ("name", "spec", "games"),
    [
        ("tic_tac_toe", "tic_tac_toe:", 1000),
        ("connect_four", "connect_four:", 1000),
        ("othello", "othello:", 1000),
        ("hex", "hex:", 1000),
        ("go_9x9", "go:size=9,superko=lose", 1000),
        ("go_19x19", "go:size=19,superko=lose", 100),
    ],
)
def test_random_games_match_pgx(name, spec, games):
    environment = pgx.make(name)
    step = jax.jit(jax.vmap(environment.step))
    state = jax.jit(jax.vmap(environment.init))(jax.random.split(jax.random.PRNGKey(0), games))
    first_seat = np.asarray(state.current_player)
    live = np.ones(games, bool)
    frames = read_frames(f"{spec},layout=hwc", games, environment.num_actions, environment.observation_shape)
    for ply, frame in enumerate(frames):
        if ply:
            state = step(state, np.maximum(frame["actions"], 0))
        ended = live & frame["terminated"]
        if name == "othello" and ended.any():
            terminated, rewards = play_out_passes(step, state, first_seat, ended)
        else:
            terminated, rewards = outcome(state, first_seat)
        expected = {
            "observation": np.asarray(state.observation),
            "to_play": np.asarray(state.current_player) ^ first_seat,
            "terminated": terminated,
            "truncated": np.asarray(state.truncated),
            "rewards": rewards,
            "legal": np.asarray(state.legal_action_mask) & ~terminated[:, None],
        }
        for output, values in expected.items():
            differing = live & (frame[output] != values).reshape(games, -1).any(axis=1)
            assert not differing.any(), f"{output} differs at ply {ply} of games {np.flatnonzero(differing)}"
        live &= ~ended
    assert not live.any()
