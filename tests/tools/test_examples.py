"""The documents' commands work as written, and what they quote is true."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from program import FAILED, PATIENCE_SECONDS, PROGRAM, REPOSITORY, launch, report

EXAMPLE = re.compile(r"^(?:build/bin/|tools/)?simul (.*)", re.MULTILINE)


def blocks_in(document: Path) -> list[tuple[str, ...]]:
    blocks = re.findall(r"^```sh\n(.*?)^```", document.read_text(), re.MULTILINE | re.DOTALL)
    return [lines for block in blocks if (lines := tuple(EXAMPLE.findall(block.replace("\\\n", ""))))]


DOCS = REPOSITORY / "docs"
DOCUMENTS = [*DOCS.glob("**/*.md"), *REPOSITORY.glob("README.md")]
EVERY_GAMES = {"max_plies", "layout"}
TUTORIAL = (DOCS / "tutorial.md").read_text()
GOOFSPIEL = (DOCS / "examples/goofspiel.c").read_text()


@pytest.mark.parametrize("lines", sorted({block for page in DOCUMENTS for block in blocks_in(page)}), ids=min)
def test_the_example_works(lines: tuple[str, ...], tmp_path: Path) -> None:
    for folder in ("docs", "assets"):
        (tmp_path / folder).symlink_to(REPOSITORY / folder)
    for line in lines:
        if "--device cuda" in line and launch("run", "tic_tac_toe", "--games", 1, "--device", "cuda").returncode:
            pytest.skip("needs a GPU")
        if line.startswith("view") and not Path(PROGRAM).with_name("simul-view").exists():
            pytest.skip("needs the viewer")
        words = ["bash", "-o", "pipefail", "-c", f"{shlex.quote(PROGRAM)} {line}"]
        finished = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        assert (finished.returncode, finished.stderr) == (0, ""), line


def test_every_command_has_an_example() -> None:
    commands = set(re.findall(r"^  (\w+) ", launch("help").stdout, re.MULTILINE))
    assert {line.split()[0] for block in blocks_in(DOCS / "cli.md") for line in block} == commands | {"--version"}


def test_the_tutorial_quotes_the_example_files() -> None:
    """A block that names a file is an excerpt of it. One that names none is built and run by tests/docs."""
    excerpts = re.findall(r"^```\w+ (\S+)\n(.*?)^```", TUTORIAL, re.MULTILINE | re.DOTALL)
    for name, excerpt in excerpts:
        assert excerpt in (DOCS / "examples" / name).read_text()
    assert "\n".join(excerpt for name, excerpt in excerpts if name == "goofspiel.c") == GOOFSPIEL
    assert GOOFSPIEL.count("\n") < 80


def test_the_tutorials_mistakes_are_reported_as_shown(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    mistakes = re.findall(r"```diff\n-(.*)\n\+(.*)\n```\s+```console\n\$ simul (.*)\n([^`]+)```", TUTORIAL)
    assert len(mistakes) == TUTORIAL.count("```console") > 0
    for old, new, line, shown in mistakes:
        Path("goofspiel.c").write_text(GOOFSPIEL.replace(old, new))
        finished = launch(*shlex.split(line))
        assert finished.returncode == FAILED
        assert shown in finished.stdout + finished.stderr


def test_the_index_agrees_with_the_games() -> None:
    index = (DOCS / "games.md").read_text()
    for game in report("games")["games"]:
        name, shape = game["name"], " \N{MULTIPLICATION SIGN} ".join(map(str, game["observation_shape"]))
        (row,) = [line for line in index.splitlines() if line.startswith(f"| [`{name}`](games/{name}.md) |")]
        assert f"| {game['actions']:,} | {shape} |" in row
        assert set(re.findall(r"`(\w+)` \(", row)) == {option["name"] for option in game["options"]} - EVERY_GAMES
        assert (DOCS / f"games/{name}.md").is_file()
