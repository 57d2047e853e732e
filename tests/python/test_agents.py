"""Search, networks and functions as agents."""

import os
import pickle
import signal

import numpy as np
import pytest
from support import BUILD, REPOSITORY, script

import simul
from simul import tensor as st

DATA = REPOSITORY.parent / "shared/data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the public game records")
SEARCHES = ["rollout:playouts=200", "mcts:simulations=2000", "puct:simulations=2000", "gumbel:simulations=400"]


def opened(game, size, plies, **settings):
    env = simul.make(game, size, auto_reset=False, **settings)
    for _ in range(plies):
        env.step(env.sample())
    return env


def layer(chance, name, inputs, outputs):
    weight = chance.normal(size=(outputs, inputs)) * 2 / inputs**0.5
    return {f"{name}.weight": weight.astype("f4"), f"{name}.bias": chance.normal(size=outputs).astype("f4") / 4}


def weights_for(game, values=1):
    chance, cells = np.random.default_rng(0), int(np.prod(game.observation_shape))
    heads = layer(chance, "policy", 24, game.actions) | layer(chance, "value", 24, values)
    return layer(chance, "trunk.0", cells, 40) | layer(chance, "trunk.1", 40, 24) | heads


def forward(weights, observation, xp=np):
    def apply(name, x):
        weight, columns = weights[f"{name}.weight"], weights.get(f"{name}.columns")
        return (x @ weight.T if columns is None else (x[:, columns] * weight).sum(-1)) + weights[f"{name}.bias"]

    x = observation.reshape(len(observation), -1).astype("f4")
    x = xp.maximum(apply("trunk.1", xp.maximum(apply("trunk.0", x), 0)), 0)
    return apply("policy", x), xp.tanh(apply("value", x))


def saved(weights, path):
    pytest.importorskip("safetensors.numpy").save_file(weights, path)
    return path


# ---- Small games with known answers ----


class Small(simul.Rules):
    """Two actions, and one number of state."""

    actions, hidden = 2, False

    def __init__(self):
        self.fields = {"n": simul.Field(np.int32)}

    def legal(self, s):
        return st.ones(2, bool)

    def observe(self, s, player):
        return st.arange(8) == s.n

    def payoff(self, s, reason):
        return st.where(s.n == 3, st.asarray([1.0, -1.0]), st.asarray([-1.0, 1.0]))


class TwiceInARow(Small):
    """Player 0 moves twice, and wins only by playing 1 both times."""

    def play(self, s, action):
        s.n = 2 * s.n + action

    def ending(self, s):
        return s.ply >= 2


class Coins(Small):
    """Player 1 chooses a coin, on which player 0 wins nine times in ten, or once."""

    def start(self, s):
        s.to_play = 1

    def play(self, s, action):
        s.n = 3 * s.chance("coin", st.where(action == 0, st.asarray([1, 9]), st.asarray([9, 1])))

    def ending(self, s):
        return s.ply >= 1


@pytest.mark.parametrize("spec", SEARCHES[1:])
def test_values_are_per_player_through_an_extra_turn(spec):
    found = simul.Agent(spec).search(simul.make(TwiceInARow))
    assert found.actions[0] == 1 and found.values[0] == pytest.approx([1, -1], abs=0.05)


@pytest.mark.parametrize("spec", SEARCHES)
def test_trees_average_over_chance(spec):
    found = simul.Agent(spec).search(simul.make(Coins, 64))
    assert (found.actions == 1).all() and not found.proven.any()
    assert found.values.mean(0) == pytest.approx([-0.8, 0.8], abs=0.03)


def test_a_search_cannot_foresee_the_real_dice():
    env = opened("pig", 4000, 1, extras=["chance"])
    found = simul.Agent("rollout:playouts=1").search(env)
    roll = [env.game.action_name(action) for action in range(2)].index("roll")
    rolled = env.step(np.full(4000, roll, np.int32)).chance[:, 0]
    assert abs(np.corrcoef(found.actions == roll, rolled == 0)[0, 1]) < 0.06 and len(set(found.actions)) == 2


@pytest.mark.parametrize(
    ("legal", "logits", "policy"),
    [("x.x/oxo/oxo x", [1e9, -1e9, 0], [0, 1, 0]), ("x../oox/xxo o", [0, -np.inf, -np.inf], [0, 0.5, 0.5])],
)
def test_a_mask_is_not_a_large_negative_number(legal, logits, policy):
    env = simul.make("tic_tac_toe")
    env.set_positions([legal])
    agent = simul.Agent("policy", net=lambda query: (np.array([logits + [0] * 6], "f4"), None))
    assert agent.search(env).policy[0, :3].tolist() == policy


# ---- Against others' results ----


def mctx_search(kind, env, weights, **settings):
    """The same network and the same rules, which our engine steps for mctx from each node's list of moves."""
    jax, mctx = pytest.importorskip("jax"), pytest.importorskip("mctx")
    size, scratch = len(env), simul.make(env.game, len(env), auto_reset=False)

    def after(moves):
        step, reward = scratch.fork(None, source=env), np.zeros(size)
        for column in np.asarray(moves).T:
            mover, step = step.to_play, scratch.step(column, mask=column >= 0)
            reward = np.where(column >= 0, step.rewards[np.arange(size), mover], reward)
        logits, values = forward(weights, step.observation)
        logits = np.where(step.legal | step.terminated[:, None], logits, np.finfo("f4").min)
        return (
            reward.astype("f4"),
            np.where(step.terminated, 0, -1).astype("f4"),
            logits,
            values[:, 0] * ~step.terminated,
        )

    def recurrent(_, key, action, moves):
        moves = moves.at[np.arange(size), (moves >= 0).sum(1)].set(action)
        shapes = [jax.ShapeDtypeStruct(shape, "f4") for shape in [(size,), (size,), (size, env.game.actions), (size,)]]
        reward, discount, logits, value = jax.pure_callback(after, tuple(shapes), moves)
        return mctx.RecurrentFnOutput(reward=reward, discount=discount, prior_logits=logits, value=value), moves

    step = env.observe()
    logits, values = forward(weights, step.observation)
    logits = settings.pop("adjust", lambda x: x)(np.where(step.legal, logits, -np.inf))
    root = mctx.RootFnOutput(
        prior_logits=np.maximum(logits, -1e30), value=values[:, 0], embedding=jax.numpy.full((size, 48), -1)
    )
    return getattr(mctx, kind)(None, jax.random.key(0), root, recurrent, invalid_actions=~step.legal, **settings)


def live_games(game, plies):
    played = opened(game, 200, plies)
    env = simul.make(played.game, 48, auto_reset=False)
    env.fork(np.flatnonzero(~played.observe().terminated)[:48], source=played)
    return env, weights_for(env.game)


@pytest.mark.parametrize(("game", "plies", "considered"), [("connect_four", 14, 16), ("hex:size=5", 10, 6)])
def test_gumbel_agrees_with_mctx(game, plies, considered):
    env, weights = live_games(game, plies)
    theirs = mctx_search(
        "gumbel_muzero_policy", env, weights, num_simulations=40, max_num_considered_actions=considered
    )
    agent = simul.Agent("gumbel", simulations=40, considered=considered, net=lambda q: forward(weights, q.observation))
    ours = agent.search(env, noise=np.asarray(theirs.search_tree.extra_data.root_gumbel))
    assert (ours.actions == theirs.action).all() and (ours.visits == theirs.search_tree.children_visits[:, 0]).all()
    assert np.abs(ours.policy - theirs.action_weights).max() < 1e-3


def test_puct_agrees_with_mctx():
    env, weights = live_games("connect_four", 14)
    noise = (np.random.default_rng(1).dirichlet([0.3] * 7, len(env)) * env.observe().legal).astype("f4") + 1e-9

    def mix(logits):
        prior = np.exp(logits - logits.max(1, keepdims=True))
        return np.log(0.75 * prior / prior.sum(1, keepdims=True) + 0.25 * noise / noise.sum(1, keepdims=True))

    theirs = mctx_search("muzero_policy", env, weights, num_simulations=40, dirichlet_fraction=0.0, adjust=mix)
    agent = simul.Agent("puct", simulations=40, noise=0.25, net=lambda query: forward(weights, query.observation))
    ours = agent.search(env, noise=noise)
    assert np.abs(ours.policy - theirs.action_weights).max() < 1e-6
    assert (ours.policy[np.arange(len(env)), ours.actions] == ours.policy.max(1)).all()


def solved_connect_four(name, count):
    lines = [line.split() for line in (DATA / "connect_four" / name).read_text().splitlines()[:count]]
    env = simul.make("connect_four", len(lines), auto_reset=False)
    for ply in range(42):
        actions = np.array([int(moves[ply]) - 1 if ply < len(moves) else -1 for moves, _ in lines])
        env.step(actions, mask=actions >= 0)
    return env, np.sign([int(score) for _, score in lines])


@needs_data
@pytest.mark.parametrize(("name", "least"), [("Test_L3_R1", 0.95), ("Test_L2_R1", 0.3)])
def test_proofs_agree_with_a_solver(name, least):
    env, results = solved_connect_four(name, 60)
    found = simul.Agent("mcts:simulations=100000,reuse=false").search(env)
    values = found.values[np.arange(len(env)), env.observe().to_play]
    assert found.proven.mean() >= least and (values == results)[found.proven].all()


@needs_data
def test_proofs_agree_with_the_othello_endgames():
    lines = [line.split(";") for line in (DATA / "othello/fforum-1-19.obf").read_text().splitlines() if line][:7]
    env = simul.make("othello", len(lines))
    boards = [line[0].lower().replace("-", ".") for line in lines]
    env.set_positions(["/".join(board[i : i + 8] for i in range(0, 64, 8)) + board[64:] for board in boards])
    found, movers = simul.Agent("mcts:simulations=100000,reuse=false").search(env), env.observe().to_play
    assert found.proven.any()
    for slot in np.flatnonzero(found.proven):
        scores = {
            move.strip().lower(): int(score)
            for move, score in (entry.split(":") for entry in lines[slot][1:] if entry.strip())
        }
        chosen = scores[env.game.action_name(int(found.actions[slot]))]
        assert found.values[slot, movers[slot]] == np.sign(max(scores.values())) == np.sign(chosen)


# ---- Trees ----


@pytest.mark.parametrize("spec", ["mcts:simulations=100", "puct:simulations=100", "gumbel:simulations=100"])
def test_a_subtree_is_kept_between_moves(spec):
    totals = []
    for agent in (simul.Agent(spec), simul.Agent(spec, reuse=False)):
        env = simul.make("connect_four", 16)
        env.step(agent.choose(env))
        totals.append(agent.search(env).visits.sum(1))
    assert (totals[0] > 100).all() and (totals[1] == 100).all()


def test_noise_and_temperature_are_for_exploring():
    env = simul.make("connect_four", 4000)
    logits = np.tile(np.log([1, 2, 3, 4, 5, 6, 7], dtype="f4"), (4000, 1))
    for spec in ("policy", "gumbel:simulations=1", "puct:simulations=28,noise=0"):
        agent = simul.Agent(spec, net=lambda query: (logits, None))
        assert set(agent.choose(env)) == {6}
        assert np.bincount(agent.choose(env, explore=True)) / 4000 == pytest.approx(np.arange(1, 8) / 28, abs=0.04)
    shares = simul.Agent("puct:simulations=200,noise=1,alpha=0.5").search(opened("hex:size=3", 1000, 0)).policy
    assert shares.var() == pytest.approx((1 / 9) * (8 / 9) / (9 * 0.5 + 1), rel=0.25)  # as Dirichlet's


def test_masked_and_finished_slots_are_left_alone():
    env = opened("tic_tac_toe", 64, 7)
    step, mask = env.observe(), np.arange(64) % 2 == 0
    found, whole = simul.Agent("mcts:simulations=30").search(env, mask), simul.Agent("mcts:simulations=30").search(env)
    assert (found.actions[mask] == whole.actions[mask]).all() and not found.policy[~mask].any()
    assert ((whole.actions == -1) == step.terminated).all() and (env.observe().observation == step.observation).all()


def test_hidden_information_is_found_or_declared():
    class Sealed(TwiceInARow):
        hidden = None

        def play(self, s, action):
            s.n, s.to_play = 2 * s.n + action, 1 - s.to_play

        def observe(self, s, player):
            return (st.arange(8) == s.n) & (player == 0)

    class Declared(TwiceInARow):
        hidden = True

    for game in (Sealed, Declared, "kuhn_poker"):
        with pytest.raises(ValueError, match="hidden information"):
            simul.run(game, 1, agents="puct")


# ---- Networks and functions ----


@pytest.mark.parametrize("game", ["connect_four", "connect_four:layout=hwc", "gardner_chess", "pig:players=3"])
def test_a_network_from_safetensors_computes_what_numpy_does(game, tmp_path):
    env = opened(game, 37, 3)
    weights, step = weights_for(env.game, env.game.players), env.observe()
    weights["trunk.1.columns"] = np.random.default_rng(2).integers(0, 40, (24, 4))
    weights["trunk.1.weight"] = weights["trunk.1.weight"][:, :4].copy()
    found = simul.Agent("policy", net=saved(weights, tmp_path / "net")).search(env)
    logits, values = forward(weights, step.observation)
    policy = np.exp(logits - logits.max(1, keepdims=True)) * step.legal
    assert np.allclose(found.policy, policy / policy.sum(1, keepdims=True), atol=1e-3)
    assert np.allclose(
        found.values, [np.roll(row, mover) for row, mover in zip(values, step.to_play, strict=True)], atol=1e-3
    )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"trunk.0.weight": np.zeros((40, 9), "f4")}, r"trunk.0.weight is f32\[40,9\].*84"),
        (layer(np.random.default_rng(), "policy", 24, 8), "8 outputs, but connect_four has 7"),
        ({"value.bias": np.full(1, np.nan, "f4")}, "NaN"),
        ({"trunk.1.columns": np.full((24, 40), 40)}, "from 0 to 39"),
        ({"norm.weight": np.zeros(3, "f4")}, "arrays besides"),
    ],
)
def test_a_wrong_file_is_refused(change, words, tmp_path):
    path = saved(weights_for(simul.Game("connect_four")) | change, tmp_path / "net")
    with pytest.raises(OSError, match=words):
        simul.run("connect_four", 1, agents=simul.Agent("gumbel", net=path))


@pytest.mark.skipif("SIMUL_ONNXRUNTIME" not in os.environ, reason="needs ONNX Runtime")
@pytest.mark.parametrize("rows", ["batch", 5])
def test_an_onnx_model_computes_what_numpy_does(rows, tmp_path):
    onnx = pytest.importorskip("onnx")
    env = opened("connect_four", 37, 5)
    weights = weights_for(env.game)
    model = onnx.parser.parse_model(f"""<ir_version: 8, opset_import: ["": 17]>
        net (float[{rows},2,6,7] board) => (float[{rows},1] value, float[{rows},7] logits) {{
          flat = Flatten(board)
          a = Gemm<transB=1>(flat, trunk_0_weight, trunk_0_bias) b = Relu(a)
          c = Gemm<transB=1>(b, trunk_1_weight, trunk_1_bias) d = Relu(c)
          logits = Gemm<transB=1>(d, policy_weight, policy_bias)
          e = Gemm<transB=1>(d, value_weight, value_bias) value = Tanh(e)
        }}""")
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(w, name.replace(".", "_")) for name, w in weights.items()
    )
    onnx.save(model, tmp_path / "net.onnx")
    ours, expected = (
        simul.Agent("puct:simulations=8", net=net).search(env)
        for net in (tmp_path / "net.onnx", lambda q: forward(weights, q.observation))
    )
    assert (ours.visits == expected.visits).all() and np.allclose(ours.values, expected.values, atol=1e-4)
    with pytest.raises(OSError, match="not a batch of hex's observations"):
        simul.run("hex", 1, agents=f"policy:net={tmp_path}/net.onnx")
    (tmp_path / "net.onnx").write_text("nonsense")
    with pytest.raises(OSError, match=r"net\.onnx.*ONNX Runtime"):
        simul.run("hex", 1, agents=f"policy:net={tmp_path}/net.onnx")


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (lambda n: (np.zeros((n, 8), "f4"), None), ValueError, "logits must have the shape"),
        (lambda n: (np.zeros((n, 7)), None), TypeError, "float32"),
        (lambda n: (np.zeros((n, 7), "f4"), np.zeros((n, 3), "f4")), ValueError, "values must have the shape"),
        (lambda n: (np.full((n, 7), np.nan, "f4"), None), RuntimeError, "NaN"),
        (lambda n: (np.zeros((n, 7), "f4"), np.full(n, np.nan, "f4")), RuntimeError, "NaN"),
        (lambda n: None, TypeError, "logits, values"),
        (lambda n: 1 / 0, ZeroDivisionError, "division"),
        (lambda n: signal.raise_signal(signal.SIGINT) or (np.zeros((n, 7), "f4"), None), KeyboardInterrupt, None),
    ],
)
def test_what_goes_wrong_in_a_network_is_raised(answer, kind, words):
    with pytest.raises(kind, match=words):
        simul.run("connect_four", 5, agents=simul.Agent("gumbel", net=lambda query: answer(len(query.legal))))


def test_a_jax_network_gets_batches_of_one_shape_that_it_may_keep():
    jax, kept = pytest.importorskip("jax"), []
    weights = weights_for(simul.Game("connect_four"))
    compiled = jax.jit(lambda observation: forward(weights, observation, jax.numpy))

    def net(query):
        kept.append((query.observation, np.array(query.observation)))
        return compiled(query.observation)

    records = simul.play("connect_four", 20, batch=8, agents=simul.Agent("gumbel:simulations=4", net=net, arrays="jax"))
    assert all(array.shape == (8, 2, 6, 7) and (array == copy).all() for array, copy in kept)
    (samples,) = simul.Dataset(records, batch=1000, fields=simul.Minibatch._fields)
    assert samples.searched.all() and np.allclose(samples.policy.sum(1), 1) and not samples.policy[~samples.legal].any()


def leftmost(query):
    return query.legal.argmax(1)


def test_two_deterministic_functions_play_each_opening_from_both_seats():
    seen = [[], []]

    def watching(side):
        def act(query):
            seen[side] += [board.tobytes() for board in query.observation[query.needed] if board.sum() == 2]
            return leftmost(query)

        return act

    first, second = simul.match("connect_four", watching(0), watching(1), games=40)
    assert len(set(seen[0])) == len(seen[0]) == 20 and sorted(seen[0]) == sorted(seen[1])
    assert first.score == second.score == 0.5 and first.elo_low < first.elo == 0 < first.elo_high
    with pytest.raises(simul.IllegalActionError):
        simul.run("connect_four", 3, agents=lambda query: np.zeros(3, int))


def test_only_a_named_function_resumes_a_data_set(tmp_path):
    for name in ("left", None):
        simul.run("connect_four", 4, agents=simul.Agent(leftmost, name=name), out=tmp_path / str(name))
    simul.run(
        "connect_four", 4, agents=pickle.loads(pickle.dumps(simul.Agent(leftmost, name="left"))), out=tmp_path / "left"
    )
    with pytest.raises(OSError, match="None"):
        simul.run("connect_four", 4, agents=leftmost, out=tmp_path / "None")


def test_a_gpu_searches_records_and_loads_as_the_cpu_does():
    stand_in = BUILD / "tests/devices/cuda/stand-in"
    if not (stand_in / "libcuda.so.1").exists():
        pytest.skip("needs the stand-in for CUDA's driver")
    code = """
        import simul
        agents = ["mcts:simulations=9", "gumbel:simulations=5"]
        cpu, gpu = (simul.play("tic_tac_toe", 40, agents=agents, device=device) for device in ("cpu", "cuda"))
        assert all((array == gpu.arrays[name]).all() for name, array in cpu.arrays.items())
        assert simul.play("tic_tac_toe", 99, device="cuda").text() == simul.play("tic_tac_toe", 99).text()
        for ours, theirs in zip(simul.Dataset(cpu, batch=99), simul.Dataset(cpu, batch=99, device="cuda"), strict=True):
            assert all((a == b.numpy()).all() for a, b in zip(ours[:8], theirs))
    """
    script(code, LD_LIBRARY_PATH=str(stand_in))
