"""`simul run --agents`, `analyze` and `match`."""

import math

import pytest
from program import FAILED, MISTYPED, REPOSITORY, refusal, report, text

NETWORK = REPOSITORY / "assets/connect_four.safetensors"
AGENTS = ["rollout:playouts=2", "mcts:simulations=40", "puct:simulations=20", "gumbel:simulations=12"]


@pytest.mark.parametrize(
    "game",
    [
        game["name"]
        for game in report("games")["games"]
        if "_poker" not in game["name"] and "holdem" not in game["name"]
    ],
)
def test_searches_play_every_game_and_their_records_replay(game, tmp_path):
    for index, agent in enumerate(["mcts:simulations=6", "gumbel:simulations=6"]):
        made = report("run", f"{game}:max_plies=30", "--games", 5, "--agents", agent, "--out", tmp_path / str(index))
        assert report("inspect", tmp_path / str(index), "--verify")["checksum"] == made["checksum"]


@pytest.mark.parametrize("game", ["connect_four", "pig:target=20"])
@pytest.mark.parametrize("agent", AGENTS)
def test_the_games_do_not_depend_on_the_batch_the_threads_or_the_memory(game, agent):
    run = ["run", game, "--games", 150, "--agents", f"{agent},random"]
    usual = report(*run)
    for more in (["--batch", 7, "--threads", 1], ["--memory", "100k"], ["--threads", 16]):
        assert report(*run, *more)["checksum"] == usual["checksum"]
    assert report(*run, "--seed", 1)["checksum"] != usual["checksum"]


def test_a_data_set_is_resumed_only_by_the_same_agents(tmp_path):
    run = ["run", "connect_four", "--games", 30, "--shard-games", 10, "--out", tmp_path, "--agents"]
    text(*run, f"gumbel:simulations=4,net={NETWORK}", "--shard", "0/3")
    assert str(tmp_path) in refusal(FAILED, *run, "gumbel:simulations=4")
    assert report(*run, f"GUMBEL:net={NETWORK},simulations=4,c=0.1")["games"] == 30


def test_analysis_proves_a_win():
    (found,) = report("analyze", "connect_four", "--agent", "mcts:simulations=20000", "--moves", "4 4 5 5")["results"]
    assert found["best"] in "36" and (found["values"], found["proven"]) == ([1, -1], True)
    assert found["policy"][found["best"]] == 1 and len(found["policy"]) == 7
    (found,) = report("analyze", "tic_tac_toe", "--agent", "mcts:simulations=1000000")["results"]
    assert (found["values"], found["proven"]) == ([0, 0], True)


def test_a_file_of_positions_is_analysed_alike_at_any_batch(tmp_path):
    lines = ["x../.o./... x", "b2 a1", "xxx/oo./... o", "x../.o./... x"]
    (tmp_path / "clean").write_text("\n".join(lines))
    (tmp_path / "typed").write_bytes(("\ufeff" + "\r\n\r\n".join(lines).upper() + "\r\n").encode())
    words = ["analyze", "tic_tac_toe", "--agent", "mcts:simulations=50", "--positions"]
    results = report(*words, tmp_path / "clean")["results"]
    assert results == report(*words, tmp_path / "typed", "--batch", 3)["results"]
    assert results[0] == results[3] and results[2]["best"] is None and results[1]["position"] == ".../.x./o.. x"
    (tmp_path / "clean").write_text("b2\n\nb2 b2\n")
    assert "clean:3:" in refusal(FAILED, *words, tmp_path / "clean")


def test_a_match_rates_the_stronger_agent_higher():
    played = report("match", "connect_four", "random", "mcts:simulations=20", "mcts:simulations=400", "--games", 59)
    rows = played["results"]
    assert (played["games"], played["openings"]) == (60, 30) and rows[0]["elo_high"] < rows[2]["elo_low"]
    for row in rows:
        assert row["wins"] + row["draws"] + row["losses"] == 120
        assert row["elo_low"] < row["elo"] < row["elo_high"]
        assert row["elo"] == pytest.approx(400 * math.log10(row["score"] / (1 - row["score"])))


def test_the_shipped_network_beats_a_far_longer_search():
    agents = [f"gumbel:simulations=32,net={NETWORK}", "mcts:simulations=1000"]
    assert report("match", "connect_four", *agents, "--games", 60)["results"][0]["score"] > 0.65


@pytest.mark.parametrize(
    ("status", "words", "message"),
    [
        (MISTYPED, "run hex --games 1 --agents mtcs", "did you mean 'mcts'"),
        (MISTYPED, "run hex --games 1 --agents mcts:simulations=0", "simulations cannot be '0'"),
        (MISTYPED, "run hex --games 1 --agents mcts:simulatons=1", "did you mean 'simulations'"),
        (MISTYPED, "run hex --games 1 --agents policy", "net=FILE"),
        (MISTYPED, "run hex --games 1 --agents mcts:net=a", "takes no network"),
        (MISTYPED, "run leduc_holdem --games 1 --agents gumbel", "hidden information"),
        (MISTYPED, f"run {REPOSITORY}/docs/examples/goofspiel.c --games 1 --agents mcts", "hidden information"),
        (MISTYPED, "match 2048 random random --games 2", "one player"),
        (MISTYPED, "analyze hex", "--agent"),
        (FAILED, "run hex --games 1 --agents puct:net=missing", "'missing'"),
        (FAILED, f"run hex --games 1 --agents puct:net={NETWORK}", "observation"),
        (FAILED, "run go --games 1 --agents mcts --memory 1M", "would fit"),
    ],
)
def test_mistakes_are_named(status, words, message):
    assert message in refusal(status, *words.split())
