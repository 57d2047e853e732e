"""Memory stays flat however long a run is, and input past a limit is refused under a small cap on memory."""

import resource
import subprocess
import time

import pytest
from program import FAILED, MISTYPED, PATIENCE_SECONDS, PROGRAM, SANITIZED, text

CAP = 600 << 20
pytestmark = pytest.mark.skipif(SANITIZED, reason="the sanitizer reserves and holds back memory")


def peak_megabytes(*words):
    """A child's own figure would start from this process's."""
    with subprocess.Popen([PROGRAM, *map(str, words)], stdout=subprocess.DEVNULL) as child:
        peak = 0
        while child.poll() is None:
            with open(f"/proc/{child.pid}/status") as status:
                peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.005)
    assert child.returncode == 0 and peak
    return peak / 1024


def test_a_billion_steps_take_no_more_memory_than_a_few():
    few, many = (peak_megabytes("run", "connect_four", "--games", games) for games in ("3M", "48M"))
    assert many < few + 2


def test_recording_takes_no_more_memory_for_more_games(tmp_path):
    words = "run", "connect_four", "--shard-games", "100k", "--games"
    few, many = (peak_megabytes(*words, games, "--out", tmp_path / games) for games in ("1M", "8M"))
    assert many < few + 10


def capped(*words):
    return subprocess.run(
        [PROGRAM, *map(str, words), "--threads", "1"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


def test_large_networks_are_refused(tmp_path):
    finished = capped(
        "run", "hex", "--games", 1, "--agents", f"gumbel:net={sparse(tmp_path / 'net.safetensors', 3 << 30)}"
    )
    assert finished.returncode == FAILED and "too large" in finished.stderr
    (tmp_path / "net.safetensors").write_bytes((1 << 40).to_bytes(8, "little") + b"{}")
    finished = capped("run", "hex", "--games", 1, "--agents", f"gumbel:net={tmp_path / 'net.safetensors'}")
    assert finished.returncode == FAILED and "header is over" in finished.stderr


@pytest.mark.parametrize("pattern", ["manifest.json", "games-*"])
def test_large_files_in_a_data_set_are_refused(pattern, tmp_path):
    text("run", "hex", "--games", 3, "--out", tmp_path / "data")
    damaged = sparse(next((tmp_path / "data").glob(pattern)), 3 << 30)
    finished = capped("export", tmp_path / "data", "--format", "moves", "--out", tmp_path / "moves.txt")
    assert finished.returncode == FAILED and f"{damaged.name}' is too large" in finished.stderr


def test_a_deep_manifest_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text("[" * 1_000_000)
    finished = capped("inspect", tmp_path)
    assert finished.returncode == FAILED and "depth" in finished.stderr


@pytest.mark.parametrize(
    ("game", "name", "contents", "cause"),
    [
        ("chess", "a.pgn", "Nf3 Nf6 Ng1 Ng8 " * 1_000_000, "500000 moves"),
        ("go", "a.sgf", "(" + ";B[aa];W[]" * 1_000_000 + ")", "500000 moves"),
        ("hex", "a.txt", "a" * 10_000_000, "too long"),
    ],
    ids=["pgn", "sgf", "moves"],
)
def test_long_games_are_refused(game, name, contents, cause, tmp_path):
    (tmp_path / name).write_text(contents)
    finished = capped("import", game, tmp_path / name, "--out", tmp_path / "data")
    assert finished.returncode == FAILED and cause in finished.stderr


@pytest.mark.parametrize(
    "words", [["go:" + "size=9," * 10_000], ["hex", "--agents", "mcts:" + "c=1," * 10_000 + "c=1"]]
)
def test_long_options_are_refused(words):
    finished = capped("run", *words, "--games", 1)
    assert finished.returncode == MISTYPED and finished.stderr.startswith("simul: ")
