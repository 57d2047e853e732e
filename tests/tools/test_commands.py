"""The reports of games, run, perft, explain and bench."""

import re

import pytest
from program import FAILED, refusal, report, text


def test_games_gives_shapes_and_options() -> None:
    games = {game["name"]: game for game in report("games")["games"]}
    assert games.keys() >= {"tic_tac_toe", "connect_four", "gomoku", "othello", "hex", "go"}
    go = games["go"]
    assert (go["players"], go["actions"], go["observation_shape"]) == (2, 362, [17, 19, 19])
    assert go["state_bytes"] == report("explain", "go")["state_bytes"]
    assert {"name": "size", "default": 19, "least": 2, "most": 19} in go["options"]
    assert {"name": "superko", "default": "forbid", "choices": ["forbid", "lose"]} in go["options"]
    assert {"name": "swap", "default": True} in games["hex"]["options"]
    assert re.search(r"^go +2 +362 +17x19x19 ", text("games"), re.MULTILINE)


def test_run_matches_the_exact_odds_of_tic_tac_toe() -> None:
    games = 200_000
    run = report("run", "tic_tac_toe", "--games", games)
    assert (run["games"], run["truncated"]) == (games, 0)
    assert [count / games for count in [*run["wins"], run["draws"]]] == pytest.approx(
        [737 / 1260, 363 / 1260, 160 / 1260], abs=0.005
    )
    lead = (run["wins"][0] - run["wins"][1]) / games
    assert run["mean_rewards"] == pytest.approx([lead, -lead])
    assert sorted(run["reasons"].values()) == [run["draws"], sum(run["wins"])]
    assert run["mean_length"] == pytest.approx(run["steps"] / games)
    assert run["steps_per_second"] == pytest.approx(run["steps"] / run["seconds"])
    assert re.fullmatch("[0-9a-f]{16}", run["checksum"])


def test_run_prints_the_same_figures_as_text() -> None:
    words = ["run", "tic_tac_toe", "--games", 5000]
    run, table = report(*words), text(*words)
    assert all(figure in table for figure in [run["checksum"], f"{run['steps']:,}", f"{run['wins'][1]:,}"])


def test_run_counts_truncated_games() -> None:
    run = report("run", "tic_tac_toe:max_plies=4", "--games", 50)
    assert (run["truncated"], run["draws"], run["wins"], run["steps"]) == (50, 0, [0, 0], 200)


def test_no_games_give_zeros() -> None:
    run = report("run", "tic_tac_toe", "--games", 0)
    assert (run["steps"], run["mean_length"], run["mean_rewards"], run["steps_per_second"]) == (0, 0, [0, 0], 0)


@pytest.mark.parametrize(
    "flags",
    [
        "--batch 1",
        "--batch 63 --threads 3",
        "--agents random",
        "--agents Random,random",
        "--seed 0",
        "--device interpreter",
    ],
)
def test_the_checksum_depends_only_on_the_games(flags: str) -> None:
    words = ["run", "connect_four", "--games", 101]
    assert report(*words, *flags.split())["checksum"] == report(*words)["checksum"]


@pytest.mark.parametrize(("games", "parts"), [(1003, 4), (2, 3)])
def test_shards_add_up_to_the_whole(games: int, parts: int) -> None:
    words = ["run", "connect_four", "--games", games, "--seed", 5]
    whole, shards = report(*words), [report(*words, "--shard", f"{part}/{parts}") for part in range(parts)]
    assert sum(int(shard["checksum"], 16) for shard in shards) % 2**64 == int(whole["checksum"], 16)
    assert sum(shard["steps"] for shard in shards) == whole["steps"]
    assert {shard["games"] for shard in shards} == {games // parts, games // parts + 1}


def test_a_shard_of_a_huge_run_does_not_overflow() -> None:
    assert report("run", "tic_tac_toe", "--games", "9e18", "--shard", f"{10**18 - 1}/1e18")["games"] == 9


@pytest.mark.parametrize("line", ["run hex --games 1", "perft hex 2", "bench hex"])
def test_a_batch_too_large_for_memory_is_refused(line: str) -> None:
    assert re.search(r"a batch of \d+ would fit", refusal(FAILED, *line.split(), "--batch", "1e15"))


@pytest.mark.parametrize(
    ("game", "depth", "nodes"), [("tic_tac_toe", 0, 1), ("tic_tac_toe", 9, 127872), ("connect_four", 7, 823536)]
)
def test_perft_gives_the_published_counts(game: str, depth: int, nodes: int) -> None:
    counted = report("perft", game, depth)
    assert counted["nodes"] == report("perft", game, depth, "--turns")["nodes"] == nodes
    assert counted["seconds"] > 0
    assert "divide" not in counted


def test_perft_divides_from_a_position() -> None:
    words = ["perft", "tic_tac_toe", 2, "--position", "xx./oo./... x", "--divide"]
    counted = report(*words)
    assert (counted["nodes"], counted["divide"]) == (16, {"c2": 4, "a1": 4, "b1": 4, "c1": 4})
    assert text(*words).split()[:10] == ["c2", "4", "a1", "4", "b1", "4", "c1", "4", "nodes", "16"]


def test_explain_gives_the_memory_of_a_batch() -> None:
    words = ["explain", "connect_four", "--batch", "1M"]
    explained = report(*words)
    assert 10**6 * explained["state_bytes"] <= explained["peak_bytes"] <= 64 * 10**6
    assert report(*words, "--memory", explained["peak_bytes"])["fits"]
    assert not report(*words, "--memory", explained["peak_bytes"] - 1)["fits"]


def test_explain_gives_source_only_on_request() -> None:
    plain, full = report("explain", "tic_tac_toe")["kernels"], report("explain", "tic_tac_toe", "--source")["kernels"]
    assert {kernel["name"] for kernel in plain} >= {"step", "playout", "run"}
    assert all(kernel["operations"] > 0 and "source" not in kernel for kernel in plain)
    printed = text("explain", "tic_tac_toe", "--source")
    assert all(kernel["source"] and kernel["source"] in printed for kernel in full)


def test_bench_reports_each_game_at_the_given_batch() -> None:
    results = report("bench", "tic_tac_toe", "connect_four", "--seconds", 0.01, "--batch", 100)["results"]
    others = 2 * 4 + 4 + 1 + 1
    assert [(result["game"], result["batch"], result["bytes_per_step"]) for result in results] == [
        ("tic_tac_toe", 100, 18 + 9 + others),
        ("connect_four", 100, 84 + 7 + others),
    ]
    for kind in "playout_steps", "observed_steps", "sampled_steps", "memset_bytes":
        assert all(result[f"{kind}_per_second"] > 0 for result in results)


def test_bench_has_no_memset_beyond_the_cpu() -> None:
    words = ["bench", "tic_tac_toe", "--seconds", 0.01, "--batch", 2, "--device", "interpreter", "--threads", 1]
    assert report(*words)["results"][0]["memset_bytes_per_second"] is None


def test_bench_counts_its_outputs_against_memory() -> None:
    limited = ["connect_four", "--memory", "500k"]
    assert report("explain", *limited, "--batch", 5000)["fits"]
    message = refusal(FAILED, "bench", *limited, "--batch", 5000)
    assert "with its outputs" in message
    fits = int(re.findall(r"a batch of (\d+) would fit", message)[0])
    assert report("bench", *limited, "--seconds", 0.01, "--batch", fits)["results"][0]["batch"] == fits
    assert 0 < report("bench", *limited, "--seconds", 0.01)["results"][0]["batch"] <= fits
    assert "would fit" in refusal(FAILED, "bench", *limited, "--batch", fits + 1)


def test_every_games_rules_fuse_into_single_kernels() -> None:
    for game in report("games")["games"]:
        kernels = report("explain", game["name"])["kernels"]
        wide = {"list", "choose"} if game["actions"] > 96 else {"list"}
        assert {k["name"] for k in kernels if k["passes"] > 1} == wide, game["name"]
