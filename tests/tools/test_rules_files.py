"""Games from a user's own rules file."""

import json
import os
import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from program import FAILED, MISTYPED, REPOSITORY, launch, refusal, report

# Most of these are about the file alone, so they use the interpreter, which compiles no kernels.
QUICKLY = ["--device", "interpreter", "--threads", 1]
RULES = """\
#include <simul/board.h>
#ifndef MOST
#define MOST 3
#endif
static const char *declare(sim_setup *setup, const int *option, int max_plies) {
  *setup = (sim_setup){2, MOST, .fields = {{"pile", TN_I32}}, .reasons = {[1] = {"empty"}}, .zero_sum = true};
  return option[0] == 13 ? "13 is unlucky" : NULL;
}
static void start(sim_state *s) { s->field[0] = tn_number(s->graph, TN_I32, s->option[0]); }
static tn_value legal(const sim_state *s) { return tn_lt(tn_iota(s->graph, TN_SHAPE(MOST)), s->field[0]); }
void step(sim_state *s, tn_value action) { /* the C library has a step() too */
  s->field[0] = tn_sub(s->field[0], tn_add(action, 1));
  s->to_play = tn_xor(s->to_play, 1);
}
static tn_value ending(const sim_state *s) { return tn_where(tn_any(s->legal), 0, 1); }
static tn_value payoff(const sim_state *s, tn_value reason) { return sim_last_mover_wins(s, tn_eq(reason, 1)); }
static tn_value observe(const sim_state *s, tn_value player) { return tn_stack(s->field[0]); }
static void name(const int *option, int action, char text[SIM_NAME_BYTES]) { sprintf(text, "take%d", action + 1); }
const sim_rules sim_user_rules = {"nim", "", {{"pile", SIM_INTEGER, 10, 1, 99}}, .declare = declare, .start = start,
  .legal = legal, .play = step, .ending = ending, .payoff = payoff, .observe = observe, .name_action = name};
"""
MOVES = ["take1", "take2", "take3"]


def write(path: Path, old: str = "", new: str = "") -> Path:
    assert old in RULES
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(RULES.replace(old, new, 1))
    return path


def line_of(words: str) -> int:
    return RULES[: RULES.index(words)].count("\n") + 1


def moves_of(spec: object) -> list[str]:
    return report("show", spec, *QUICKLY)["legal"]


@pytest.fixture
def nim(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.chdir(tmp_path)
    return write(Path("nim.c"))


def test_every_command_takes_a_file(nim: Path) -> None:
    compiled = report("run", "./nim.c", "--games", 500)
    assert compiled["checksum"] == report("run", nim, "--games", 500, *QUICKLY)["checksum"]
    assert compiled["reasons"] == {"empty": 500}
    assert report("show", "nim.c:pile=4", "--moves", "take1 take3")["rewards"] == [-1, 1]
    assert report("perft", "nim.c:pile=4", 2)["nodes"] == 6
    assert report("check", nim, "--seconds", 0.05)["ok"]
    assert not any(kernel["prebuilt"] for kernel in report("explain", nim)["kernels"])
    assert report("bench", nim, "--seconds", 0.01, "--batch", 64)["results"][0]["playout_steps_per_second"] > 0


@pytest.mark.parametrize(
    "name", ["a folder/my game.c", 'it\'s "$(x)" 100%s\\ *;.c', "jeu é 象棋.c", "a.c:b=1/c:d.c", "@x.c", "-o.c"]
)
def test_a_path_may_hold_anything(nim: Path, name: str, monkeypatch: pytest.MonkeyPatch) -> None:
    temporary = Path('temp "é" \\').resolve()
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    write(Path(name))
    finished = launch("show", *QUICKLY, "--", f"{name}:pile=2")
    assert re.search(r"legal +take1 take2\n", finished.stdout), finished.stderr
    assert not list(temporary.iterdir())


def test_twenty_processes_share_one_cold_cache(nim: Path, tmp_path: Path) -> None:
    def play(_: int) -> str:
        return launch("show", nim, *QUICKLY, XDG_CACHE_HOME=str(tmp_path / "a cold cache")).stdout

    with ThreadPoolExecutor(20) as pool:
        (shown,) = set(pool.map(play, range(20)))
    assert "legal" in shown


def test_a_file_saved_on_windows_works(nim: Path) -> None:
    nim.write_bytes(b"\xef\xbb\xbf" + RULES.replace("\n", "\r\n").encode())
    assert moves_of(nim) == MOVES


def test_it_compiles_once_and_no_edit_is_missed(nim: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    compiler, calls = Path("compiler").resolve(), Path("calls")
    compiler.write_text('#!/bin/sh\necho "$@" >> calls\nexec cc "$@"\n')
    compiler.chmod(0o700)
    monkeypatch.setenv("SIMUL_CC", str(compiler))
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path.cwd()))
    monkeypatch.setenv("CPATH", "far")
    header = Path("far/most.h")
    header.parent.mkdir()
    header.write_text("#define MOST 2\n")
    write(nim, "#ifndef", '#include "most.h"\n#ifndef')
    assert moves_of(nim) == moves_of(nim) == MOVES[:2]
    assert calls.read_text().count("-shared") == 1

    before = header.stat()
    header.write_text("#define MOST 1\n")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert moves_of(nim) == MOVES[:1]
    Path("most.h").write_text("/* Found first, though the last build never saw it. */\n")
    assert moves_of(nim) == MOVES
    write(nim, "take%d", "grab%d")
    assert moves_of(nim)[0] == "grab1"
    assert calls.read_text().count("-shared") == 4


@pytest.mark.skipif(not shutil.which("clang-22"), reason="needs clang")
def test_clang_serves_too(nim: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SIMUL_CC", "clang-22")
    assert moves_of(nim) == MOVES


def test_a_file_can_call_whatever_the_headers_declare(nim: Path) -> None:
    headers = [
        path
        for path in REPOSITORY.glob("*/include/simul/*.h")
        if path.stem not in ("games", "data", "formats", "agents")
    ]
    code = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in headers), flags=re.DOTALL)
    names = set(re.findall(r"\b((?:tn|sim)_\w+)\(", code)) - set(re.findall(r"#define (\w+)", code))
    assert {"tn_describe", "sim_chance_at", "sim_mine"} < names
    includes = "".join(f"#include <simul/{path.name}>\n" for path in headers)
    write(nim, "#ifndef", f"{includes}void *const all[] = {{{', '.join(sorted(names))}}};\n#ifndef")
    assert moves_of(nim) == MOVES


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("tn_add(action, 1)", "tn_add(actoin, 1)", "actoin"),
        ("tn_xor(s->to_play, 1)", "tn_flip_side(s->to_play)", "tn_flip_side"),
        ("tn_where(tn_any(s->legal), 0, 1)", "tn_any(true)", "tn_value"),
        ("#ifndef MOST", '#include "absent.h"\n#ifndef MOST', "absent.h"),
        (".legal = legal", ".legal = step", "incompatible"),
    ],
)
def test_a_c_error_gives_the_file_and_line(nim: Path, old: str, new: str, words: str) -> None:
    finished = launch("show", write(nim, old, new))
    assert (finished.returncode, finished.stdout) == (FAILED, "")
    assert f"nim.c:{line_of(old)}:" in finished.stderr
    assert words in finished.stderr
    assert "/simul-" not in finished.stderr


def test_a_function_that_is_never_defined_is_named(nim: Path) -> None:
    finished = launch("show", write(nim, "return tn_stack(s->field[0]);", "tn_value absent(void); return absent();"))
    assert finished.returncode == FAILED
    assert re.search("undefined.*absent", finished.stderr)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("tn_any(s->legal)", "tn_and(s->legal, tn_one_hot(s->ply, TN_SHAPE(2, 2)))", "bool[3] and bool[2,2]"),
        ("tn_add(action, 1)", "tn_cast(action, TN_U8)", "i32[] and u8[]"),
        ("tn_eq(reason, 1)", "reason", "needs bools, not i32[]"),
        ("tn_stack(s->field[0])", "sim_flood(s->ply, tn_eq(player, 0), &sim_orthogonal)", "i32[] and bool[]"),
        ("TN_SHAPE(MOST)", "TN_SHAPE(2, MOST)", "must be bool[3], not bool[6]"),
        ("tn_xor(s->to_play, 1)", "tn_eq(s->to_play, 0)", "to_play must be i32[], not bool[]"),
    ],
)
def test_a_tensor_mistake_gives_the_file_line_and_shapes(nim: Path, old: str, new: str, words: str) -> None:
    message = refusal(FAILED, "run", write(nim, old, new), "--games", 1)
    assert re.search(rf"nim\.c:{line_of(old)}\b", message), message
    assert words in message


def test_a_file_that_is_no_game_is_explained(nim: Path) -> None:
    assert "'absent.c': No such file" in refusal(FAILED, "show", "absent.c:pile=3")
    Path("folder.c").mkdir()
    assert "not a file" in refusal(FAILED, "show", "folder.c")
    Path("empty.c").touch()
    assert "empty.c: it defines no game" in refusal(FAILED, "show", "empty.c")
    assert "other.c: rules need" in refusal(FAILED, "show", write(Path("other.c"), ".legal = legal,", ""))
    assert "ends in .c" in refusal(MISTYPED, "show", "./nim.cpp")
    assert "needs nim.c to be compiled" in refusal(FAILED, "show", nim, SIMUL_CC="no-such-compiler")


def test_wrong_options_blame_the_command_line(nim: Path) -> None:
    assert "did you mean 'pile'" in refusal(MISTYPED, "show", "nim.c:pole=3")
    assert "13 is unlucky" in refusal(MISTYPED, "show", "nim.c:pile=13")


def test_check_gives_a_command_that_shows_the_problem(nim: Path) -> None:
    """A die may take one more from the pile, and only a pile of exactly zero ends the game."""
    path = write(Path("it's stuck.c"), "tn_where(tn_any(s->legal), 0, 1)", "tn_where(tn_eq(s->field[0], 0), 1, 0)")
    die = 'tn_add(tn_add(action, 1), sim_chance(s, "die", tn_full(s->graph, TN_BOOL, TN_SHAPE(2), true)))'
    path.write_text(path.read_text().replace("tn_add(action, 1)", die))
    words = ["check", path, "--seed", 5, "--seconds", 0.05, *QUICKLY]
    readable, finished = launch(*words), launch(*words, "--json")
    assert (finished.returncode, finished.stderr) == (FAILED, "simul: nim has 1 problem\n")
    assert readable.returncode == FAILED
    assert re.search(r"no_legal_action: no action is legal.*\n  simul show ", readable.stdout)
    findings = json.loads(finished.stdout)
    (problem,) = findings["problems"]
    assert (findings["ok"], problem["kind"]) == (False, "no_legal_action")
    assert problem["moves"].split() == [MOVES[action] for action in problem["actions"]]
    shown = report(*shlex.split(problem["command"])[1:], *QUICKLY)
    assert (shown["position"].split()[0], shown["legal"], shown["terminated"]) == ("pile=-1", [], False)


@pytest.mark.parametrize("path", sorted(REPOSITORY.glob("docs/examples/*.c")), ids=lambda path: path.name)
def test_the_examples_pass_the_check(path: Path) -> None:
    assert report("check", path, "--seconds", 0.3, "--threads", 1)["ok"]
