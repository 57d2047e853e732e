"""Records and the loader."""

import importlib.util
import pickle
from itertools import product

import numpy as np
import pytest
from support import EXAMPLES, script

import simul

ALL = simul.Minibatch._fields


def epoch(dataset):
    minibatches = [[None if array is None else array.copy() for array in minibatch] for minibatch in dataset]
    return simul.Minibatch(
        *(None if parts[0] is None else np.concatenate(parts) for parts in zip(*minibatches, strict=True))
    )


def positions(samples):
    return sorted(zip(samples.game_number.tolist(), samples.ply.tolist(), strict=True))


def every_position(records):
    arrays = records.arrays
    lengths = np.diff(arrays["offsets"])
    return [
        (int(number), ply) for number, length in zip(arrays["numbers"], lengths, strict=True) for ply in range(length)
    ]


def stepped(game, games):
    """What stepping shows of each (game, ply), with the rewards from there on."""
    env, seen = simul.make(game, games, auto_reset=False), {}
    step, live = env.reset(), np.ones(games, bool)
    for ply in range(10**6):
        actions = env.sample()
        for slot in np.flatnonzero(live):
            seen[slot, ply] = [
                step.observation[slot].copy(),
                step.legal[slot].copy(),
                actions[slot],
                step.to_play[slot],
            ]
        step = env.step(actions)
        for slot in np.flatnonzero(live):
            seen[slot, ply].append(step.rewards[slot].copy())
        live &= ~(step.terminated | step.truncated)
        if not live.any():
            break
    for slot, ply in sorted(seen, reverse=True):
        if (slot, ply + 1) in seen:
            seen[slot, ply][4] += seen[slot, ply + 1][4]
    return env, seen


class Deep(simul.Rules):
    """Has more planes than one loop turns."""

    actions, symmetries = 81, simul.board.EVERY_TURN
    fields = {"stones": simul.Field(bool, (9, 9))}  # noqa: RUF012

    def legal(self, s):
        return ~s.stones.reshape(81)

    def play(self, s, action):
        s.stones |= simul.tensor.one_hot(action, (9, 9))

    def ending(self, s):
        return s.stones.sum() == 20

    def payoff(self, s, reason):
        return [0.0, 0.0]

    def observe(self, s, player):
        return s.stones ^ (np.arange(197 * 81).reshape(197, 9, 9) % 7 == 0)


@pytest.mark.parametrize(
    ("game", "symmetries"),
    [
        *product(["connect_four", "go:size=9", "chess", "2048", "pig", "leduc_holdem", "hex"], [False, True]),
        (Deep, True),
    ],
)
def test_samples_are_what_stepping_shows(game, symmetries):
    env, seen = stepped(game, 9)
    samples = epoch(simul.Dataset(simul.play(game, 9), batch=50, symmetries=symmetries, fields=ALL))
    assert positions(samples) == sorted(seen)
    assert len(set(samples.symmetry)) == (env.game.symmetries if symmetries else 1)
    for sample in map(simul.Minibatch._make, zip(*samples, strict=True)):
        observation, legal, action, to_play, returns = seen[sample.game_number, sample.ply]
        actions, cells = env.game.symmetry_maps(sample.symmetry)
        assert (sample.observation.ravel()[cells] == observation.ravel()).all() and (
            sample.legal[actions] == legal
        ).all()
        assert (sample.action, sample.to_play) == (actions[action], to_play)
        assert (sample.returns == returns).all() and (sample.value == returns).all()
        assert sample.policy[sample.action] == sample.policy.sum() == 1


@pytest.mark.parametrize("game", ["connect_four", "othello"])
def test_minibatches_are_well_shuffled(game):
    records = simul.play(game, 25_600)
    plies = np.concatenate([np.arange(length) for length in np.diff(records.arrays["offsets"])])
    expected, shared = np.bincount(plies, minlength=128).cumsum() / len(plies), []
    dataset = simul.Dataset(records, batch=256, fields=["game_number", "ply"], drop_last=True)
    for minibatch in dataset:
        counts = np.unique(minibatch.game_number, return_counts=True)[1]
        shared.append(counts[counts > 1].sum() / 256)
        # Kolmogorov and Smirnov's distance, at one chance in a billion
        assert np.abs(np.bincount(minibatch.ply, minlength=128).cumsum() / 256 - expected).max() < 0.205
    assert np.mean(shared) < 0.02 and len(shared) == len(dataset)


def test_epochs_differ_and_repeat():
    records = simul.play("connect_four", 300)
    first, second = (simul.Dataset(records, fields=["game_number"], seed=4) for _ in range(2))
    orders = [epoch(first).game_number.tolist() for _ in range(2)]
    second.set_epoch(1)
    assert orders[0] != orders[1] == epoch(pickle.loads(pickle.dumps(second))).game_number.tolist()


@pytest.mark.parametrize("memory", [0, 400_000])
def test_ranks_share_out_every_position_in_equal_numbers_of_minibatches(memory, tmp_path):
    simul.run("connect_four", 5000, out=tmp_path, shard_games=300)
    ranks = [simul.Dataset(tmp_path, batch=100, fields=ALL, rank=k, world_size=3, memory=memory) for k in range(3)]
    assert sorted(p for rank in ranks for p in positions(epoch(rank))) == every_position(simul.Records.read(tmp_path))
    assert {sum(1 for _ in rank) for rank in ranks} == {len(ranks[0])}


def test_a_replay_buffer_keeps_the_newest_games(tmp_path):
    records = simul.play("tic_tac_toe", 300)
    buffer = simul.Dataset(game="tic_tac_toe", window=120, fields=ALL)
    assert list(buffer) == []
    for first in (0, 100):
        records[first : first + 100].append_to(tmp_path)
        buffer.add(tmp_path)
    assert positions(epoch(buffer)) == every_position(records[80:200])
    buffer.add(records[200:])
    assert positions(epoch(buffer)) == every_position(records[180:]) and buffer.games == 120
    with pytest.raises(Exception, match="connect_four"):
        buffer.add(simul.play("connect_four", 1))


def test_steps_that_a_caller_drives_are_recorded_with_their_targets():
    env = simul.make("pig", 40, record=True, seed=5)
    step = env.reset()
    for _ in range(600):
        env.note_targets(step.legal / step.legal.sum(1, keepdims=True), np.tile([0.25, -0.25], (40, 1)))
        step = env.step(env.sample())
    records = env.records()
    records.verify()
    first = int(np.flatnonzero(records.arrays["numbers"] == 7)[0])
    assert records[first].text() == simul.play("pig", 1, first_game=7, seed=5).text()
    samples = epoch(simul.Dataset(pickle.loads(pickle.dumps(records)), fields=ALL))
    assert samples.searched.all() and (samples.value == [0.25, -0.25]).all()
    assert np.allclose(samples.policy, samples.legal / samples.legal.sum(1, keepdims=True))


def test_truncation_is_marked():
    samples = epoch(simul.Dataset(simul.play("chess", 20, max_plies=3)))
    assert samples.truncated.all() and len(samples.action) == 60


def test_the_safetensors_package_opens_a_shard(tmp_path):
    load_file = pytest.importorskip("safetensors.numpy").load_file
    simul.run("backgammon", 20, out=tmp_path)
    (shard,) = tmp_path.glob("*.safetensors")
    arrays, ours = load_file(shard), simul.play("backgammon", 20).arrays
    assert {"actions", "offsets", "chance", "rewards"} <= set(arrays)
    assert all(np.array_equal(array, ours[name]) for name, array in arrays.items())


def test_a_python_game_round_trips(tmp_path):
    game = f"{EXAMPLES}/othello.py:Othello"
    made = simul.run(game, 50, out=tmp_path / "data")
    with pytest.raises(ValueError, match="user's game"):
        simul.Dataset(tmp_path / "data")
    records = simul.Records.read(tmp_path / "data", f"{tmp_path}/data/rules/othello.py:Othello")
    (tmp_path / "moves").write_text(records.text())
    assert simul.Records.parse(game, tmp_path / "moves").summary().checksum == made.checksum


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_data_loaders_workers_share_out_every_position(start, tmp_path):
    steps = simul.run("connect_four", 2000, out=tmp_path).steps
    code = f"""
        import simul, torch
        dataset = simul.Dataset({str(tmp_path)!r}, fields=["game_number", "ply"])
        next(iter(dataset))
        loader = torch.utils.data.DataLoader(dataset, batch_size=None, num_workers=2, multiprocessing_context={start!r})
        a, b = (torch.cat([m.game_number.long() * 64 + m.ply for m in loader]) for _ in range(2))
        print(len(a), len(a.unique()), bool((a != b).any()))
    """
    assert script(code).split() == [str(steps), str(steps), "True"]


@pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs Ray")
def test_a_ray_cluster_that_loses_a_worker_makes_the_same_games(tmp_path):
    code = f"""
        import pathlib, threading, time, ray, ray.cluster_utils, simul.ray
        cluster = ray.cluster_utils.Cluster()
        for _ in range(2):
            cluster.add_node(num_cpus=1, object_store_memory=10**8, include_dashboard=False)
        ray.init(address=cluster.address)

        def kill_a_worker():
            import psutil
            while len(list(pathlib.Path({str(tmp_path)!r}).glob("*.safetensors"))) < 3:
                time.sleep(0.01)
            ours = psutil.Process().children(recursive=True)
            next(p for p in ours if " ".join(p.cmdline()).startswith("ray::run")).kill()
            print("killed")

        threading.Thread(target=kill_a_worker, daemon=True).start()
        print(simul.ray.run("chess", 100_000, out={str(tmp_path)!r}, shards=4, shard_games=1000).checksum)
        ray.shutdown()
        cluster.shutdown()
    """
    expected, printed = simul.run("chess", 100_000).checksum, script(code, RAY_USAGE_STATS_ENABLED="0").split()
    assert "killed" in printed and expected in printed
    assert simul.Records.read(tmp_path).summary().checksum == expected


@pytest.mark.parametrize("root", ["SZ [9]", "C[SZ[13\\]]SiZe[9]", "sz[9]"])
def test_the_size_of_an_sgf_file_is_found_in_its_root(root, tmp_path):
    (tmp_path / "a.sgf").write_text(f"(;{root};B[aa])")
    assert simul.game.game_of_records(tmp_path / "a.sgf", None).actions == 9 * 9 + 1
