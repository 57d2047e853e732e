"""Other libraries' arrays on a real GPU. tools/check-gpu runs these, and they skip where there is none."""

import importlib

import numpy as np
import pytest
from support import REPOSITORY

import simul
from simul import tensor as st

LIBRARIES = {
    "torch": ("torch", lambda array: array.data_ptr(), lambda array: array.cpu().numpy()),
    "jax": ("jax.numpy", lambda array: array.unsafe_buffer_pointer(), np.asarray),
    "cupy": ("cupy", lambda array: array.data.ptr, lambda array: array.get()),
}


@pytest.fixture(autouse=True)
def gpu():
    try:
        simul.make("tic_tac_toe", device="cuda")
    except RuntimeError as problem:
        pytest.skip(str(problem))


@pytest.fixture(params=LIBRARIES)
def library(request):
    pytest.importorskip(request.param)
    return request.param


def test_arrays_stay_on_the_card_and_give_the_cpus_games(library):
    _, address, on_host = LIBRARIES[library]
    cpu, gpu = simul.make("othello", 5000), simul.make("othello", 5000, device="cuda", arrays=library)
    first = found = gpu.reset()
    expected = start = cpu.reset()
    assert address(first.observation) == gpu._outputs.pool[0].arrays["observation"].ctypes.data
    for ply in range(70):
        actions = gpu.sample() if ply % 2 else (found.legal * 1.0).argmax(1)
        found, expected = gpu.step(actions), cpu.step(cpu.sample() if ply % 2 else expected.legal.argmax(1))
        assert all((on_host(a) == b).all() for a, b in zip(found[:6], expected[:6], strict=True))
    actions = gpu.sample()
    assert gpu._input("actions", actions, "int32").address == address(actions)
    del gpu
    assert (on_host(first.observation) == start.observation).all()


def test_a_network_reads_observations_and_its_logits_are_sampled(library):
    module, _, on_host = LIBRARIES[library]
    env = simul.make("connect_four", 999, device="cuda", arrays=library, dtype="float32")
    weights = np.random.default_rng(0).normal(size=(84, 7)).astype(np.float32)
    xp = importlib.import_module(module)
    placed = xp.asarray(weights, device="cuda") if library == "torch" else xp.asarray(weights)
    network = st.jit(lambda x, w: st.tanh(x.reshape(-1, 84) @ w), device="cuda", arrays=library)
    step = env.reset()
    for _ in range(30):
        step = env.step(env.sample(network(step.observation, placed)))
    expected = np.tanh(on_host(step.observation).reshape(-1, 84) @ weights)
    np.testing.assert_allclose(on_host(network(step.observation, placed)), expected, atol=1e-5)


@pytest.mark.parametrize(
    "game", ["connect_four", "backgammon:max_plies=60", "go:size=9,max_plies=40", "chess:max_plies=30"]
)
def test_search_recording_and_loading_give_the_cpus_bytes(game):
    for agents in (
        "random",
        ["mcts:simulations=20", "gumbel:simulations=12"],
        ["rollout:playouts=1", "puct:simulations=12"],
    ):
        cpu, gpu = (simul.play(game, 70, agents=agents, device=device) for device in ("cpu", "cuda"))
        assert all(np.array_equal(array, gpu.arrays[name]) for name, array in cpu.arrays.items())
        gpu.verify("cuda")
    for ours, theirs in zip(*(simul.Dataset(cpu, batch=333, device=device) for device in ("cpu", "cuda")), strict=True):
        assert all(np.array_equal(a, b.numpy()) for a, b in zip(ours[:8], theirs, strict=False))


def test_a_network_runs_alike_from_a_file_and_from_pytorch():
    torch, load_file = pytest.importorskip("torch"), pytest.importorskip("safetensors.torch").load_file
    path = REPOSITORY / "assets/connect_four.safetensors"
    weights = load_file(path, "cuda")

    def layer(name, x):
        return torch.nn.functional.linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def net(query):
        x = query.observation.flatten(1)
        for index in range(3):
            x = layer(f"trunk.{index}", x).relu()
        return layer("policy", x), layer("value", x).tanh()

    env = simul.make("connect_four", 500, device="cuda")
    for _ in range(6):
        env.step(env.sample())
    agents = simul.Agent("gumbel", net=path), simul.Agent("gumbel", net=net, arrays="torch", dtype="float32")
    first, second = (agent.choose(env).numpy() for agent in agents)
    assert (first == second).mean() > 0.98
    assert len({simul.run("connect_four", 99, agents=agents[0], device=d).checksum for d in ("cpu", "cuda")}) == 1
