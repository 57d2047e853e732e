"""`simul run --out` is safe: whatever stops it, the same command ends with the same bytes."""

import json
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest
from program import FAILED, MISTYPED, PROGRAM, REPOSITORY, SANITIZED, launch, refusal, report, text

TOTALS = ["games", "steps", "wins", "draws", "truncated", "mean_rewards", "reasons", "checksum"]
SMALL = ["run", "connect_four", "--games", 3000, "--shard-games", 500]


def totals(summary):
    return {key: summary[key] for key in TOTALS}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def shards(folder):
    return sorted(folder.glob("*.safetensors"))


def start(*words):
    return subprocess.Popen([PROGRAM, *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@pytest.mark.parametrize("game", [game["name"] for game in report("games")["games"]])
def test_a_data_set_holds_the_games_of_the_run_and_survives_text(game, tmp_path):
    run = ["run", game, "--games", 70, "--seed", 3]
    expected = totals(report(*run))
    assert totals(report(*run, "--out", tmp_path / "a", "--shard-games", 32)) == expected
    inspected = report("inspect", tmp_path / "a", "--verify")
    assert totals(inspected) == expected and inspected["complete"] and inspected["shards"] == 3
    text("export", tmp_path / "a", "--format", "moves", "--out", tmp_path / "moves")
    assert totals(report("import", game, tmp_path / "moves", "--out", tmp_path / "b")) == expected


def test_a_shard_of_many_megabytes_is_whole_and_the_same_on_any_threads(tmp_path):
    run = ["run", "connect_four", "--games", 150_001, "--shard-games", 150_001]
    for threads in (1, 3):
        text(*run, "--out", tmp_path / str(threads), "--threads", threads)
    assert shards(tmp_path / "3")[0].stat().st_size > 5e6 and contents(tmp_path / "1") == contents(tmp_path / "3")
    assert totals(report("inspect", tmp_path / "3", "--verify")) == totals(report(*run[:4]))


def test_the_bytes_do_not_depend_on_the_machine(tmp_path):
    text(*SMALL, "--out", tmp_path / "a")
    text(*SMALL, "--out", tmp_path / "b", "--threads", 1, "--batch", 7)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_fifty_kills_lose_and_duplicate_nothing(tmp_path):
    run = ["run", "connect_four", "--games", 60_000, "--shard-games", 500, "--out"]
    began = time.monotonic()
    text(*run, tmp_path / "whole")
    span, chance, kills = time.monotonic() - began, random.Random(1), 0
    enough = 10 if SANITIZED else 50  # each run is then many times slower
    while kills < enough:
        child = start(*run, tmp_path / "broken")
        time.sleep(chance.uniform(0, span / 3))
        child.send_signal(chance.choice([signal.SIGKILL] * 4 + [signal.SIGINT]))
        kills += child.wait() != 0
        if not child.returncode or kills == enough:
            text(*run, tmp_path / "broken")
            assert contents(tmp_path / "broken") == contents(tmp_path / "whole")
            shutil.rmtree(tmp_path / "broken")


def test_a_full_disk_is_reported_and_the_run_resumes(tmp_path):
    def cramp():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    text(*SMALL, "--out", tmp_path / "whole")
    text(*SMALL, "--out", tmp_path / "cramped", "--shard", "0/2")
    words = [PROGRAM, *map(str, SMALL), "--out", tmp_path / "cramped"]
    finished = subprocess.run(words, preexec_fn=cramp, capture_output=True, text=True)
    assert finished.returncode == FAILED and "File too large" in finished.stderr
    assert not report("inspect", tmp_path / "cramped", "--verify")["complete"]
    text(*SMALL, "--out", tmp_path / "cramped")
    assert contents(tmp_path / "cramped") == contents(tmp_path / "whole")


def test_parts_that_run_side_by_side_make_the_whole(tmp_path):
    expected = totals(report(*SMALL, "--out", tmp_path / "whole"))
    for parts in (3, 7):
        children = [start(*SMALL, "--out", tmp_path / str(parts), "--shard", f"{k}/{parts}") for k in range(parts)]
        assert [child.wait() for child in children] == [0] * parts
        assert totals(report("inspect", tmp_path / str(parts), "--verify")) == expected
    assert contents(tmp_path / "3") == contents(tmp_path / "whole")


def test_a_second_writer_of_the_same_games_is_refused(tmp_path):
    run = ["run", "go", "--games", "1e9", "--shard-games", 2000, "--threads", 1, "--out", tmp_path]
    first = start(*run)
    try:
        while not shards(tmp_path):
            assert first.poll() is None
            time.sleep(0.01)
        assert "writing" in refusal(FAILED, *run)
    finally:
        first.kill()
        first.wait()


@pytest.mark.parametrize(
    "other", [["connect_four", "--games", 3000, "--seed", 1], ["connect_four", "--games", 10], ["hex", "--games", 3000]]
)
def test_a_folder_of_other_work_is_left_alone(other, tmp_path):
    text(*SMALL, "--out", tmp_path)
    before = contents(tmp_path)
    assert str(tmp_path) in refusal(FAILED, "run", *other, "--out", tmp_path)
    assert contents(tmp_path) == before


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    assert "holds files" in refusal(FAILED, *SMALL, "--out", tmp_path)
    assert contents(tmp_path) == {"thesis.txt": b"mine"}


def test_a_damaged_shard_is_named_and_can_be_made_again(tmp_path):
    text(*SMALL, "--out", tmp_path)
    before, victim = contents(tmp_path), shards(tmp_path)[2]
    victim.write_bytes(before[victim.name][:-1] + b"\x07")
    assert victim.name in refusal(FAILED, "inspect", tmp_path, "--verify")
    assert victim.name in refusal(FAILED, *SMALL, "--out", tmp_path)
    assert victim.name in refusal(FAILED, "export", tmp_path, "--format", "arrays", "--out", tmp_path / "arrays")
    victim.unlink()
    assert victim.name in refusal(FAILED, "inspect", tmp_path)
    text(*SMALL, "--out", tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("change", "words"), [({"rules_version": 99}, "version 99 of connect_four's rules"), ({"version": 2}, "upgrade")]
)
def test_other_versions_are_refused(change, words, tmp_path):
    text(*SMALL, "--out", tmp_path)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    assert words in refusal(FAILED, "inspect", tmp_path)


def test_a_rules_file_is_copied_in_and_never_run_unasked(tmp_path):
    rules = shutil.copy(REPOSITORY / "docs/examples/goofspiel.c", tmp_path)
    made = launch("run", rules, "--games", 100, "--out", tmp_path / "data", "--json")
    assert made.returncode == 0 and "copied" in made.stderr
    (tmp_path / "goofspiel.c").write_text("edited")
    assert "--game" in refusal(MISTYPED, "inspect", tmp_path / "data")
    kept = tmp_path / "data/rules/goofspiel.c"
    assert totals(report("inspect", tmp_path / "data", "--verify", "--game", kept)) == totals(json.loads(made.stdout))
    (tmp_path / "moves").write_text(text("export", tmp_path / "data", "--game", kept, "--format", "moves"))
    again = launch("import", kept, tmp_path / "moves", "--out", tmp_path / "again", "--json")
    assert totals(json.loads(again.stdout)) == totals(json.loads(made.stdout))


@pytest.mark.parametrize("folder", sorted((REPOSITORY / "tests/tools/fixtures").glob("*_v*")), ids=lambda f: f.name)
def test_a_stored_data_set_still_replays(folder):
    assert text("export", folder, "--format", "moves") == (folder / "expected.txt").read_text()
    assert report("inspect", folder, "--verify")["complete"]
