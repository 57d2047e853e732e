"""Replays the engine's random games of shogi and animal shogi in cshogi and Pgx, and compares every step."""

import os
from collections import Counter
from functools import cache

import pytest
from frames import read_frames

np = pytest.importorskip("numpy")

SHOGI_ACTIONS = 27 * 81
PGX_SHOGI_GAMES = int(os.environ.get("SIMUL_PGX_SHOGI_GAMES", "8"))


def test_shogi_matches_cshogi():
    cshogi = pytest.importorskip("cshogi")
    make_move_label = pytest.importorskip("cshogi.dlshogi").make_move_label
    games = 1000
    # cshogi's labels for moves are Pgx's actions.
    action_of = [cache(lambda move, side=side: make_move_label(move, side)) for side in (cshogi.BLACK, cshogi.WHITE)]
    boards = {game: cshogi.Board() for game in range(games)}
    sightings = [Counter() for _ in range(games)]
    moves, endings = {}, Counter()
    for ply, frame in enumerate(read_frames("shogi", games, SHOGI_ACTIONS, (119, 9, 9))):
        for game, board in list(boards.items()):
            if ply:
                board.push(moves[game][frame["actions"][game]])
            legal = list(board.legal_moves)
            moves[game] = dict(zip(map(action_of[board.turn], legal), legal, strict=True))
            sightings[game][board.zobrist_hash()] += 1
            ending = None
            if not legal:
                ending, worth = "mate", -1
            elif sightings[game][board.zobrist_hash()] == 4:
                ending = "repetition"
                worth = {cshogi.REPETITION_WIN: 1, cshogi.REPETITION_LOSE: -1}.get(board.is_draw(), 0)
            elif ply == 512:
                ending, worth = "limit", 0
            found = frame["legal"][game].nonzero()[0].tolist()
            assert found == ([] if ending else sorted(moves[game])), board.sfen()
            assert frame["to_play"][game] == board.turn
            if ending:
                assert (frame["terminated"][game], frame["truncated"][game]) == (ending != "limit", ending == "limit")
                assert frame["rewards"][game, [board.turn, 1 - board.turn]].tolist() == [worth, -worth]
                endings[ending] += 1
                del boards[game]
    assert not boards
    assert endings["mate"] > games / 2 and endings["limit"]


def start_pgx(name, games):
    """A function that steps, the first state, and each game's first player."""
    jax = pytest.importorskip("jax")
    environment = pytest.importorskip("pgx").make(name)
    state = jax.jit(jax.vmap(environment.init))(jax.random.split(jax.random.PRNGKey(0), games))
    return jax.jit(jax.vmap(environment.step)), state, np.asarray(state.current_player)


def outputs_of(state, first_seat, live):
    """Pgx's outputs for the games numbered in `live`. Its ply limit terminates a game, so endings are merged."""
    rewards, over = np.asarray(state.rewards)[live], np.asarray(state.terminated)[live]
    return {
        "observation": np.asarray(state.observation)[live],
        "to_play": (np.asarray(state.current_player) ^ first_seat)[live],
        "over": over,
        "rewards": np.where(first_seat[live, None] == 1, rewards[:, ::-1], rewards),
        "legal": np.asarray(state.legal_action_mask)[live] & ~over[:, None],
    }


def assert_same(frame, expected, live, ply):
    for output, values in expected.items():
        found = frame["terminated"] | frame["truncated"] if output == "over" else frame[output]
        differing = (found[live] != values).reshape(len(live), -1).any(axis=1)
        assert not differing.any(), f"{output} differs at ply {ply} of games {live[differing]}"


def test_shogi_matches_pgx():
    games = PGX_SHOGI_GAMES
    step, state, first_seat = start_pgx("shogi", games)
    live = np.arange(games)
    for ply, frame in enumerate(read_frames("shogi:layout=hwc", games, SHOGI_ACTIONS, (9, 9, 119))):
        if ply:
            state = step(state, np.maximum(frame["actions"], 0))
        expected = outputs_of(state, first_seat, live)
        # Pgx can let a dropped pawn mate a king on 1b or 2a. The comparison with cshogi covers those two drops.
        for file, rank in (0, 1), (1, 0):
            drop, king_is_there = 20 * 81 + 9 * file + rank + 1, expected["observation"][:, rank, 8 - file, 38]
            expected["legal"][:, drop] &= frame["legal"][live, drop] | ~king_is_there
        assert_same(frame, expected, live, ply)
        live = live[~expected["over"]]
    assert not live.size


def seen_by_opponent(planes):
    """Animal shogi's 24 planes for one position, from the other side of the board."""
    return planes[:, ::-1, ::-1][..., [*range(5, 10), *range(5), *range(16, 22), *range(10, 16), 22, 23]]


def test_animal_shogi_matches_pgx():
    """Pgx scrambles its history and misses some repeats, so both are worked out here from its newest planes."""
    games = 1000
    step, state, first_seat = start_pgx("animal_shogi", games)
    live, draws = np.arange(games), 0
    sightings = [Counter() for _ in range(games)]
    earlier = [np.broadcast_to(np.arange(24) == 22, (games, 4, 3, 24))] * 7
    for ply, frame in enumerate(read_frames("animal_shogi:layout=hwc", games, 132, (4, 3, 194), np.float32)):
        if ply:
            forgetful = state.replace(_hash_history=np.zeros_like(state._hash_history))
            state = step(forgetful, np.maximum(frame["actions"], 0))
        expected = outputs_of(state, first_seat, live)
        newest, repeats = expected["observation"][..., :24].astype(bool), np.zeros(len(live), int)
        for index, game in enumerate(live):
            position = ply % 2, newest[index, ..., :22].tobytes()
            repeats[index] = sightings[game][position]
            sightings[game][position] += 1
        newest[..., 22:] = (repeats[:, None] == [0, 1])[:, None, None]
        expected["observation"][..., :192] = np.concatenate([newest, *earlier], axis=-1)
        expected["over"] |= repeats == 2
        expected["legal"] &= ~expected["over"][:, None]
        assert_same(frame, expected, live, ply)
        draws += (repeats == 2).sum()
        live = live[~expected["over"]]
        earlier = [seen_by_opponent(planes[~expected["over"]]) for planes in [newest, *earlier[:6]]]
    assert draws and not live.size
