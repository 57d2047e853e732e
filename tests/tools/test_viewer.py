"""The viewer: screenshots with no display, and real mouse and keyboard events under Xvfb."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from program import FAILED, MISTYPED, PATIENCE_SECONDS, PROGRAM, REPOSITORY, refusal, report, text

pytestmark = pytest.mark.skipif(not Path(PROGRAM).with_name("simul-view").exists(), reason="needs the viewer")
PLAY = ["--agents", "human"]


def screenshot(tmp_path, *words):
    text("view", *words, "--size", "640x400", "--screenshot", tmp_path / "shot.png")
    image = (tmp_path / "shot.png").read_bytes()
    assert image[:4] == b"\x89PNG" and image[16:24] == (640).to_bytes(4) + (400).to_bytes(4)
    return image


@pytest.mark.parametrize(
    "game", [game["name"] for game in report("games")["games"]] + [REPOSITORY / "docs/examples/goofspiel.c"]
)
def test_every_game_has_a_picture_that_follows_its_moves(game, tmp_path):
    first = report("show", game)["legal_actions"][0]
    assert screenshot(tmp_path, game, "--game-number", 0) != screenshot(tmp_path, game, "--actions", first)


def test_an_opponents_card_leaves_no_trace(tmp_path):
    def seen(position, agents):
        return screenshot(tmp_path, "leduc_holdem", "--position", position, "--agents", agents)

    assert seen("K,Q", "human,random") == seen("K,J", "human,random") != seen("Q,J", "human,random")
    assert seen("K,Q", "random") != seen("K,J", "random")


def test_records_are_browsed(tmp_path):
    text("run", "othello", "--games", 5, "--shard-games", 2, "--out", tmp_path / "data")
    text("export", tmp_path / "data", "--format", "pgn", "--out", tmp_path / "games.pgn")
    last = screenshot(tmp_path, tmp_path / "data", "--game-number", 4)
    assert (
        last
        == screenshot(tmp_path, tmp_path / "games.pgn", "--game-number", 4)
        != screenshot(tmp_path, tmp_path / "data")
    )


@pytest.mark.parametrize(("moves", "game"), [("1. f5 d6", "othello"), ("1. e4 e5 2. Nf3", "chess")])
def test_the_moves_tell_the_game_where_black_is_named_first(moves, game, tmp_path):
    path = tmp_path / "a.pgn"
    path.write_text(f'[Black "Ba1"]\n[White "b"]\n\n{moves} *\n')
    assert screenshot(tmp_path, path) == screenshot(tmp_path, path, "--game", game)


def test_what_is_missing_is_named(tmp_path):
    assert "no display" in refusal(FAILED, "view", "hex", DISPLAY="", WAYLAND_DISPLAY="", XDG_RUNTIME_DIR=str(tmp_path))
    assert "--size" in refusal(MISTYPED, "view", "hex", "--size", "12")
    assert "3 agents" in refusal(
        MISTYPED, "view", "hex", "--agents", "human,human,human", "--screenshot", tmp_path / "a"
    )
    alone = subprocess.run([shutil.copy(PROGRAM, tmp_path), "view", "hex"], capture_output=True, text=True)
    assert alone.returncode == FAILED and "libsdl2-dev" in alone.stderr


# ---- In a window ----


@pytest.fixture(scope="module")
def display():
    if not shutil.which("Xvfb") or not shutil.which("xdotool"):
        pytest.skip("needs Xvfb and xdotool")
    words = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        settings = {"SDL_RENDER_DRIVER": "software", "SDL_FRAMEBUFFER_ACCELERATION": "0", "SDL_VIDEODRIVER": "x11"}
        settings["LSAN_OPTIONS"] = f"suppressions={REPOSITORY}/tests/tools/fixtures/leaks.txt:print_suppressions=0"
        yield os.environ | settings | {"DISPLAY": f":{server.stdout.readline().strip()}"}
        server.terminate()


class Window:
    """Its title tells what it shows. It starts at 1280x800, of which the last 300 across are the panel."""

    def __init__(self, process, environment):
        self.process, self.environment, self.size = process, environment, (1280, 800)
        self.id = self.send("search", "--sync", "--name", ", ").split()[0]
        self.send("mousemove", "--window", self.id, 5, 5, "windowfocus", "--sync", self.id)

    def send(self, *words):
        return subprocess.check_output(
            ["xdotool", *map(str, words)], env=self.environment, text=True, timeout=PATIENCE_SECONDS
        )

    def shows(self, pattern):
        deadline = time.monotonic() + PATIENCE_SECONDS / 4
        while not (found := re.search(pattern, title := self.send("getwindowname", self.id))):
            assert time.monotonic() < deadline, title
            time.sleep(0.02)
        return found

    def click(self, x, y):
        self.send("mousemove", "--window", self.id, int(x), int(y), "click", 1)

    def click_board(self, width, height, x, y):
        """At a point of a picture of that size."""
        across, down = self.size[0] - 300, self.size[1]
        scale = min((across - 48) // width, (down - 48) // height)
        self.click(across / 2 + (x - width / 2) * scale, down / 2 + (y - height / 2) * scale)

    def click_cells(self, side, names):
        for name in names.split():
            self.click_board(side + 1, side + 1, ord(name[0]) - ord("a") + 1, side + 1 - int(name[1:]))

    def click_option(self, index, count):
        self.click(998 + 270 * (index + 0.5) / count, 323)


@contextlib.contextmanager
def opened(display, *words):
    with subprocess.Popen([PROGRAM, "view", *map(str, words)], env=display) as process:
        try:
            window = Window(process, display)
            yield window
            process.send_signal(signal.SIGTERM)
            assert process.wait(PATIENCE_SECONDS) == 0
        finally:
            process.kill()


def test_a_game_is_played_to_its_end_rewound_branched_and_resized(display):
    with opened(display, "tic_tac_toe", *PLAY) as window:
        window.click_cells(3, "a1 a2 a1 b1 b2 c1")
        window.shows("ply 5. Player 0 wins: line")
        window.send("key", "Left", "Left")
        window.shows("ply 3. Player 1 to move")
        window.send("windowsize", "--sync", window.id, 900, 620)
        window.size = 900, 620
        window.send("key", "Home")
        window.shows("ply 0")
        window.click_cells(3, "a1 a2 b1 b2 c3 c2")
        window.shows("ply 6. Player 1 wins: line")
        window.send("key", "u", "End")
        window.shows("ply 5. Player 1 to move")


def test_an_agent_answers_and_undo_takes_back_both_moves(display):
    with opened(display, "tic_tac_toe", "--agents", "human,mcts:simulations=5000") as window:
        window.click_cells(3, "a1")
        window.shows("ply 2. Player 0 to move")
        window.send("key", "a", "a", "o", "o", "question", "Escape", "t", "u")
        window.shows("ply 0")


def test_the_window_answers_while_an_agent_thinks(display):
    with opened(display, "chess", "--agents", "mcts:simulations=100000,human") as window:
        window.shows("Player 0 is thinking")
        window.send("key", "n")
        window.shows("game 1,")


def test_a_promotion_is_chosen_and_a_position_is_copied_and_pasted(display):
    with opened(display, "chess", *PLAY, "--position", "8/P7/8/8/8/8/8/k6K w - - 0 1") as window:
        window.send("key", "ctrl+c")
        window.click_cells(8, "a7 a8")
        window.click_option(1, 3)
        window.shows("ply 1. A draw")
        window.send("key", "n", "ctrl+v")
        window.shows("game 1, ply 0")
        window.click_cells(8, "h1 g1")
        window.shows("ply 1. Player 1 to move")


def test_drops_dice_and_passes_are_clicked(display):
    with opened(display, "shogi", *PLAY, "--position", "4k4/9/4P4/9/9/9/9/9/4K4 b G 1") as window:
        window.click_board(12.6, 10, 11.85, 3)
        window.click_board(12.6, 10, 6.3, 2)
        window.shows("ply 1. Player 0 wins")
    with opened(display, "backgammon", *PLAY, "--position", "6:1 24:15 x 61") as window:
        window.click_board(15.6, 12.6, 8, 11)
        window.click_board(15.6, 12.6, 13 - 4, 11)
        window.click_board(15.6, 12.6, 9, 11)
        window.click_board(15.6, 12.6, 14.6, 11)
        window.shows("ply 2. Player 0 wins")
    with opened(display, "go_9x9", *PLAY) as window:
        for _ in range(2):
            window.click_option(0, 1)
        window.shows("ply 2. Player 1 wins: two_passes")


def test_2048_is_played_by_the_arrow_keys(display):
    with opened(display, "2048", *PLAY, "--position", "0,0,0,0/0,2,0,0/0,0,0,0/0,0,0,0") as window:
        window.send("key", "Left", "Down", "Right")
        window.shows("ply 3")
        window.send("key", "comma")
        window.shows("ply 2")


def seconds_of_work(process):
    return sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize("agents", ["random", "mcts:simulations=8"])
def test_a_board_is_opened_from_the_wall(display, agents):
    with opened(display, "hex", "--agents", agents, "--batch", 1000) as window:
        window.send("key", "space", "period", "period", "period")
        window.shows(r"paused after ([3-9]|\d\d+) steps")
        time.sleep(0.5)
        steps, before = int(window.shows(r"after (\d+)")[1]), seconds_of_work(window.process)
        time.sleep(0.5)
        assert seconds_of_work(window.process) - before < 0.05
        window.send("key", "Down", "Down")
        time.sleep(0.3)
        window.click(200, 50)
        window.shows(f"game 17, ply {steps}. Player")
        window.send("key", "Home")
        window.shows("game 17, ply 0")
        window.send("key", "Escape")
        window.shows("1,000 games")


def test_a_dropped_file_of_another_game_is_browsed(display, tmp_path):
    (tmp_path / "games.pgn").write_text("1. f3 e5 2. g4 Qh4# 0-1\n\n1. e4 1-0\n")
    flags = subprocess.check_output(["pkg-config", "--cflags", "sdl2"], text=True).split()
    source = REPOSITORY / "tests/tools/fixtures/drop.c"
    subprocess.run(["cc", "-shared", "-fPIC", *flags, source, "-o", tmp_path / "drop.so"], check=True)
    dropping = {"LD_PRELOAD": tmp_path / "drop.so", "DROPPED": tmp_path / "games.pgn"}
    with opened(display | dropping | {"ASAN_OPTIONS": "verify_asan_link_order=0"}, "hex", "--batch", 9) as window:
        window.shows("chess, game 0, ply 4. Player 1 wins: checkmate")
        window.send("key", "Next")
        window.shows("game 1, ply 1. Player 0 wins: recorded")
