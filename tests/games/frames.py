"""Reads the random games that stream_games.c plays."""

import os
import subprocess

import pytest

np = pytest.importorskip("numpy")


def read_frames(spec, games, actions, observation_shape, observation_type=np.uint8, players=2, chance_sites=0):
    """Yields a record of every game's outputs for the start, and for each step until all are over."""
    layout = np.dtype(
        [
            ("actions", np.int32, (games,)),
            ("to_play", np.int32, (games,)),
            ("chance", np.int32, (games, chance_sites)),
            ("rewards", np.float32, (games, players)),
            ("observation", observation_type, (games, *observation_shape)),
            ("terminated", bool, (games,)),
            ("truncated", bool, (games,)),
            ("legal", bool, (games, actions)),
        ]
    )
    with subprocess.Popen([os.environ["SIMUL_STREAM_GAMES"], spec, str(games)], stdout=subprocess.PIPE) as process:
        while data := process.stdout.read(layout.itemsize):
            yield np.frombuffer(data, layout)[0]
    assert process.returncode == 0
