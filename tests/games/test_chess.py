"""Compares chess with python-chess, and chess and Gardner chess with Pgx, at every step of random games."""

import os
import random
import subprocess
from collections import Counter

import pytest
from frames import read_frames

np = pytest.importorskip("numpy")


def game_count(standard):
    return int(os.environ.get("SIMUL_CHESS_GAMES", standard))


def reason_in(board, moves, sightings):
    if not moves:
        return "checkmate" if board.is_check() else "stalemate"
    if board.is_insufficient_material():
        return "insufficient_material"
    if board.halfmove_clock >= 100:
        return "fifty_moves"
    if sightings == 3:
        return "repetition"
    return "max_plies" if board.ply() == 512 else ""


def random_game(board, rng):
    """A game in SAN, and the FEN, moves, reason for ending and rewards at each of its positions."""
    written, views, sightings = [], [], Counter()
    while True:
        fen, moves = board.fen(), list(board.legal_moves)
        position = fen.rsplit(" ", 2)[0]  # it names an en passant square only where the capture is legal
        sightings[position] += 1
        reason = reason_in(board, moves, sightings[position])
        white = (-1 if board.turn else 1) if reason == "checkmate" else 0
        views.append((fen, [] if reason else sorted(move.uci() for move in moves), reason, [white, -white]))
        if reason:
            return written, views
        written.append(board.san_and_push(rng.choice(moves)))


def test_chess_matches_python_chess():
    chess = pytest.importorskip("chess")
    reasons = set()
    for first in range(0, game_count(100), 50):
        games = [random_game(chess.Board(), random.Random(seed)) for seed in range(first, first + 50)]
        record = "".join(" ".join(written) + "\n" for written, _ in games)
        command = [os.environ["SIMUL_REPLAY_MOVES"], "chess"]
        lines = subprocess.run(command, input=record, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
        for line, expected in zip(lines, (view for _, views in games for view in views), strict=True):
            fen, moves, reason, rewards = line.split(";")
            assert (fen, sorted(moves.split()), reason, [float(reward) for reward in rewards.split()]) == expected
            reasons.add(reason)
    assert reasons == {"", "checkmate", "stalemate", "insufficient_material", "fifty_moves", "repetition", "max_plies"}


def compare_with_pgx(name, games, limit, mend=lambda state: state):
    """`mend` corrects one game's state, at the start and after each step. Gives the number of repeats observed."""
    jax = pytest.importorskip("jax")
    environment = pytest.importorskip("pgx").make(name)
    step = jax.jit(jax.vmap(lambda state, action: mend(environment.step(state, action))))
    state = jax.jit(jax.vmap(lambda key: mend(environment.init(key))))(jax.random.split(jax.random.PRNGKey(0), games))
    first_seat, live, repeats = np.asarray(state.current_player), np.ones(games, bool), 0
    frames = read_frames(f"{name}:layout=hwc", games, environment.num_actions, state.observation.shape[1:], np.float32)
    for ply, frame in enumerate(frames):
        if ply:
            state = step(state, np.maximum(frame["actions"], 0))
        rewards, over = np.asarray(state.rewards), np.asarray(state.terminated)
        # XLA divides the clock by 100 as a product with 0.01, which may round the other way.
        observation = np.array(state.observation)
        observation[..., -1] = np.round(observation[..., -1] * 100) / np.float32(100)
        pairs = {
            "to_play": (frame["to_play"], np.asarray(state.current_player) ^ first_seat),
            "over": (frame["terminated"] | frame["truncated"], over),
            "rewards": (frame["rewards"], np.where(first_seat[:, None] == 1, rewards[:, ::-1], rewards)),
            "legal": (frame["legal"], np.asarray(state.legal_action_mask) & ~over[:, None]),
            "observation": (frame["observation"], observation),
        }
        for output, (found, expected) in pairs.items():
            differing = (found != expected).reshape(games, -1).any(axis=1) & live
            assert not differing.any(), f"{output} differs at ply {ply} of games {differing.nonzero()[0]}"
        assert ply == limit or not frame["truncated"][live].any()
        repeats += frame["observation"][live, 0, 0, 13].sum()
        live &= ~over
    assert not live.any()
    return repeats


def test_chess_matches_pgx():
    jnp = pytest.importorskip("jax.numpy")
    rules = pytest.importorskip("pgx._src.games.chess")

    def rehash(state):
        """Pgx hashes an en passant square after any double step, and its hash of the start is a stale constant."""
        game = state._x
        takers = game.en_passant + jnp.int32([-9, 7])
        captures = game.legal_action_mask[takers * 73 + rules.TO_PLANE[takers, game.en_passant]]
        possible = ((takers >= 0) & (takers < 64) & (game.board[takers] == rules.PAWN) & captures).any()
        key = rules._zobrist_hash(game._replace(en_passant=jnp.where(possible, game.en_passant, -1)))
        return state.replace(_x=game._replace(hash_history=game.hash_history.at[0].set(key)))

    assert compare_with_pgx("chess", game_count(16), 512, rehash)


def test_gardner_chess_matches_pgx():
    assert compare_with_pgx("gardner_chess", game_count(50), 256)
