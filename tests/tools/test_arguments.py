"""What every command shares: help, messages, exit statuses and the spelling of numbers."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from program import FAILED, MISTYPED, PROGRAM, REPOSITORY, launch, refusal, report, text

COMMANDS = [
    "games",
    "run",
    "inspect",
    "import",
    "export",
    "show",
    "analyze",
    "match",
    "view",
    "perft",
    "check",
    "explain",
    "costs",
    "bench",
    "help",
]


def test_version_is_the_projects() -> None:
    declared = re.findall(r"project\(simul VERSION (\S+)", (REPOSITORY / "CMakeLists.txt").read_text())
    assert text("--version") == f"simul {declared[0]}\n"


def test_overview_lists_every_command() -> None:
    assert text("help") == text("--help") == text("-h")
    assert re.findall(r"^  (\w+) ", text("help"), re.MULTILINE) == COMMANDS


def test_no_command_gives_the_overview_as_an_error() -> None:
    finished = launch()
    assert (finished.returncode, finished.stdout, finished.stderr) == (MISTYPED, "", text("help"))


@pytest.mark.parametrize("command", COMMANDS)
def test_help_gives_only_documented_options(command: str) -> None:
    usage = text(command, "--help")
    assert usage.startswith(f"Usage: simul {command} ")
    assert usage == text("help", command)
    reference = (REPOSITORY / "docs/cli.md").read_text()
    assert [flag for flag in re.findall(r"--\w+", usage) if flag not in reference] == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("prft", "no command 'prft'; did you mean 'perft'?"),
        ("xyzzyxyzzy", "`simul help` lists them"),
        ("--verison", "did you mean '--version'?"),
        ("help rnu", "did you mean 'run'?"),
        ("run", "simul run GAME --games N"),
        ("run hex", "--games"),
        ("run hex go --games 1", "'go' is one argument too many"),
        ("run conect_four --games 1", "did you mean 'connect_four'?"),
        ("run go:sise=9 --games 1", "did you mean 'size'?"),
        ("run go:size=20 --games 1", "size cannot be '20'"),
        ("run hex --gmaes=1", "no option '--gmaes'; did you mean '--games'?"),
        ("run hex -games 1", "did you mean '--games'?"),
        ("run hex --games", "--games needs a value"),
        ("run hex --games 1 --json=yes", "--json takes no value"),
        ("run hex --games 1 --divide", "run does not take --divide"),
        ("run hex --games 1 --threads 0", "--threads cannot be '0'"),
        ("run hex --games 1 --batch 0", "--batch cannot be '0'"),
        ("run hex --games 1 --device abacus", "no device 'abacus'"),
        ("run hex --games 1 --agents random,random,random", "3 agents"),
        ("run hex --games 1 --agents ''", "must be an agent"),
        ("run hex --games 1 --shard 4/4", "K in --shard K/M cannot be '4'; it is a whole number from 0 to 3"),
        ("run hex --games 1 --shard 0/0", "M in --shard K/M cannot be '0'"),
        ("run hex --games 1 --shard 2", "--shard cannot be '2'"),
        ("perft hex", "simul perft GAME DEPTH"),
        ("perft hex deep", "DEPTH cannot be 'deep'"),
        ("perft hex 257", "from 0 to 256"),
        ("perft tic_tac_toe 1 --position 'x../... o'", "2 rows"),
        ("explain hex --batch 3G", "--batch cannot be '3G'"),
        ("bench hex otello", "did you mean 'othello'?"),
        ("bench hex --seconds 0", "--seconds cannot be '0'"),
        ("bench hex --seconds nan", "--seconds cannot be 'nan'"),
        ("bench hex --seconds 1s", "--seconds cannot be '1s'"),
    ],
)
def test_a_wrong_command_line_is_explained(line: str, message: str) -> None:
    assert message in refusal(MISTYPED, *shlex.split(line))


def test_flags_may_come_before_operands() -> None:
    assert report("perft", "--threads=1", "tic_tac_toe", "--batch", 64, 2)["nodes"] == 72


@pytest.mark.parametrize("spelling", ["100000", "100_000", "100k", "100K", "1e5", "1E+5", "0.1M", "1000000e-1", "1e2k"])
def test_counts_have_several_spellings(spelling: str) -> None:
    assert report("run", "tic_tac_toe", "--games", spelling)["games"] == 100_000


@pytest.mark.parametrize(
    "spelling",
    [
        "",
        "-1",
        "1.5",
        "1e-1",
        "1.0001k",
        "1__0",
        "_1",
        "1_",
        "k",
        "1e",
        "1kk",
        "1Ki",
        "1 2",
        "1,000",
        "inf",
        "1e999999",
    ],
)
def test_other_counts_are_refused(spelling: str) -> None:
    assert f"--games cannot be '{spelling}'" in refusal(MISTYPED, "run", "tic_tac_toe", "--games", spelling)


@pytest.mark.parametrize("seed", [2**64, "1e20", "18446745T", 2**128 + 1, "1e128"])
def test_a_count_never_wraps(seed: object) -> None:
    assert f"--seed cannot be '{seed}'" in refusal(MISTYPED, "run", "tic_tac_toe", "--games", 1, "--seed", seed)


def test_every_bit_of_a_seed_counts() -> None:
    def checksum(seed: object) -> str:
        return str(report("run", "tic_tac_toe", "--games", 100, "--seed", seed)["checksum"])

    seeds = [0, 1, 2**32, 2**53, 2**53 + 1, 2**63, 2**64 - 2, 2**64 - 1]
    assert len({checksum(seed) for seed in seeds}) == len(seeds)
    assert checksum("1.8446744073709551615e19") == checksum(2**64 - 1)


@pytest.mark.parametrize(
    ("spelling", "megabytes"),
    [("64M", "64"), ("64mb", "64"), ("0.5GB", "500"), ("1.5MiB", "1.57286"), ("2000", "0.002")],
)
def test_sizes_are_decimal_or_binary(spelling: str, megabytes: str) -> None:
    message = refusal(FAILED, "run", "tic_tac_toe", "--games", 1, "--batch", "1G", "--memory", spelling)
    assert f"only {megabytes} MB may be used" in message


@pytest.mark.parametrize("spelling", ["0", "-1G", "lots", "1GG", "1iB", "2e7T"])
def test_other_sizes_are_refused(spelling: str) -> None:
    assert f"--memory cannot be '{spelling}'" in refusal(MISTYPED, "explain", "hex", "--memory", spelling)


def test_a_missing_compiler_fails_the_work(tmp_path: Path) -> None:
    message = refusal(FAILED, "run", "hex:size=3", "--games", 1, SIMUL_CC=str(tmp_path / "cc"))
    assert "no C compiler" in message


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a file that is always full")
@pytest.mark.parametrize("line", ["--version", "games --json", "explain tic_tac_toe --source"])
def test_a_failed_write_fails_the_work(line: str) -> None:
    with open("/dev/full", "w") as full:
        finished = subprocess.run([PROGRAM, *line.split()], stdout=full, stderr=subprocess.PIPE, text=True)
    assert finished.returncode == FAILED
    assert finished.stderr == "simul: cannot write to standard output: No space left on device\n"
