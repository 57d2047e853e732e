"""Stepping a batch from Python."""

import copy
import gc
import pickle
import xml.dom.minidom

import numpy as np
import pytest

import simul


def played(game, actions, **settings):
    env = simul.make(game, **settings)
    step = env.reset()
    for action in actions:
        step = env.step([action] * len(env))
    return env, step


def test_the_record_has_the_documented_arrays():
    step = simul.make("go", batch=5, size=9, seed=0, device="cpu").reset()
    found = {name: (array.shape, array.dtype.name) for name, array in step._asdict().items() if array is not None}
    assert found == {
        "observation": ((5, 17, 9, 9), "bool"),
        "legal": ((5, 82), "bool"),
        "rewards": ((5, 2), "float32"),
        "to_play": ((5,), "int32"),
        "terminated": ((5,), "bool"),
        "truncated": ((5,), "bool"),
    }
    assert step.legal.all() and not step.rewards.any()


@pytest.mark.parametrize("name", simul.games())
def test_sampled_steps_play_the_games_that_run_does(name):
    env = simul.make(name, batch=8, seed=3, auto_reset=False, max_plies=60, extras=["ply"])
    step, total = env.reset(), 0
    while step.legal.any():
        step = env.step(env.sample())
        total = total + step.rewards.sum(0)
    summary = simul.run(name, 8, seed=3, max_plies=60)
    assert (summary.steps, summary.truncated) == (step.ply.sum(), step.truncated.sum())
    np.testing.assert_allclose(summary.mean_rewards, total / 8, atol=1e-5)


def test_an_automatic_reset_keeps_the_final_observation():
    env, step = played("tic_tac_toe", [0, 3, 1, 4, 2], extras=["final_observation", "reason", "game_number"])
    assert step.rewards.tolist() == [[1, -1]] and step.terminated[0] and env.game.reasons[step.reason[0]] == "line"
    assert (step.final_observation.sum(), step.observation.sum(), step.game_number[0]) == (5, 0, 1)
    assert env.step([4]).observation.sum() == 1


def test_the_ply_limit_truncates():
    _, step = played("tic_tac_toe", [0, 1, 2], max_plies=3)
    assert step.truncated[0] and not step.terminated[0]


def test_an_illegal_action_is_named_and_changes_nothing():
    env, before = played("tic_tac_toe", [4], batch=3)
    for actions, words in [
        (np.int32([0, 4, 1]), "slot 1: action 4"),
        ([0, 1, 2**32 + 2], "slot 2"),
        ([-1, 0, 0], "slot 0"),
    ]:
        with pytest.raises(simul.IllegalActionError, match=words):
            env.step(actions)
    assert (env.observe().observation == before.observation).all()


def test_a_mask_is_not_a_large_negative_number():
    env, _ = played("connect_four", [], batch=50)
    env.set_positions("xoxoxo./oxoxox./oxoxox./xoxoxo./xoxoxo./oxoxox. x")
    assert (env.sample(np.tile(np.float32([1e9, 0, 0, 0, 0, 0, -1e9]), (50, 1))) == 6).all()


def test_only_the_masked_slots_step_or_reset():
    env = simul.make("tic_tac_toe", batch=3, extras=["ply"])
    assert env.step([4, -5, 0], mask=[True, False, True]).ply.tolist() == [1, 0, 1]
    assert env.reset(mask=np.array([False, False, True])).ply.tolist() == [1, 0, 0]


def test_types_and_layouts_agree():
    plain = played("othello", [19])[1]
    for dtype in ["uint8", np.float16, np.float32]:
        step = played("othello", [19], dtype=dtype, legal_dtype=dtype, layout="hwc")[1]
        assert step.observation.dtype == step.legal.dtype == dtype
        assert (step.observation == plain.observation.transpose(0, 2, 3, 1)).all() and (step.legal == plain.legal).all()
    step = played("othello", [19], dtype="bits", extras=["legal_actions"])[1]
    assert (np.unpackbits(step.observation.view(np.uint8), bitorder="little") == plain.observation.ravel()).all()
    assert step.legal_actions[: step.legal_offsets[1]].tolist() == np.flatnonzero(plain.legal).tolist()


def test_what_was_returned_is_never_overwritten():
    env, kept = simul.make("connect_four", batch=64), []
    env.reset()
    for ply in range(60):
        step = env.step(env.sample())
        held = [step, step.observation, step.legal[3:5], memoryview(step.rewards), np.from_dlpack(step.to_play)][
            ply % 5
        ]
        kept.append((held, [np.array(part) for part in (held[:6] if held is step else [held])]))
    del env, step
    gc.collect()
    for held, copies in kept:
        for part, was in zip(held[:6] if isinstance(held, tuple) else [held], copies, strict=True):
            assert (np.asarray(part) == was).all()


def test_memory_that_was_let_go_is_used_again():
    env, addresses, rewards = simul.make("connect_four", batch=64), set(), []
    for _ in range(40):
        step = env.step(env.sample())
        addresses.add(step.observation.ctypes.data)
        rewards.append(step.rewards)
    assert len(addresses) <= 5 and all(address % 64 == 0 for address in addresses)


def test_out_is_written_in_place():
    env = simul.make("tic_tac_toe", batch=2)
    out = simul.Step(legal=np.zeros((2, 9), bool))
    assert env.step([0, 1], out=out) is out and out.legal.sum() == 16


def test_positions_forks_and_names():
    env = simul.make("chess", batch=3, extras=["hash"])
    step = env.step([env.action("e4", 0), env.action("d2d4", 1), env.action("e4", 2)])
    assert step.hash[0] == step.hash[2] != step.hash[1] and "e7e5" in env.legal_moves(0).values()
    assert env.board(1).position.startswith("rnbqkbnr/pppppppp/8/8/3P4/")
    assert len(set(env.fork(1).hash)) == 1
    other = simul.make(env.game, batch=2, extras=["hash"])
    assert (
        other.set_positions(env.positions([0, 1])).hash[0] == env.observe().hash[0] == other.fork([2], [0], env).hash[0]
    )
    assert env.positions()["to_play"].tolist() == [1, 1, 1]
    assert simul.perft("chess", 3) == 8902 and simul.perft("chess", 1, position=env.board().position) == 20


def test_symmetries_map_observations_and_actions_together():
    env, step = played("connect_four", [0, 1, 1])
    actions, cells = env.game.symmetry_maps(1)
    turned = env.set_positions(env.game.turned(env.positions()[0], 1))
    assert (turned.observation.ravel()[cells] == step.observation.ravel()).all() and actions.tolist() == [
        6,
        5,
        4,
        3,
        2,
        1,
        0,
    ]


def test_chance_can_be_recorded_and_forced():
    first, second = (simul.make("2048", batch=9, seed=seed, extras=["chance"]) for seed in (1, 2))
    step = first.reset()
    assert (second.reset(chance=step.chance).observation == step.observation).all()
    actions = first.sample()
    step = first.step(actions)
    assert (second.step(actions, chance=step.chance).observation == step.observation).all()


def test_a_copy_goes_on_alike():
    env = simul.make("backgammon", batch=6, seed=5, dtype=np.float16)
    for _ in range(9):
        env.step(env.sample())
    for twin in [pickle.loads(pickle.dumps(env)), copy.deepcopy(env)]:
        assert (twin.playout()[1] > 0).all()
        saved = env.save()
        assert (twin.step(twin.sample()).observation == env.step(env.sample()).observation).all()
        env.restore(saved)


@pytest.mark.parametrize("name", simul.games())
def test_a_board_shows_as_text_and_svg(name):
    board = simul.make(name).board()
    drawn = xml.dom.minidom.parseString(board._repr_svg_())
    assert str(board).strip() and drawn.getElementsByTagName("title")[0].firstChild.data == board.position


@pytest.mark.parametrize(
    ("mistake", "kind", "words"),
    [
        (lambda env: env.step(np.zeros(2, np.float32)), TypeError, "actions must be integers, not float32"),
        (lambda env: env.step(np.zeros((2, 1), np.int32)), ValueError, r"shape \(2,\), not \(2, 1\)"),
        (lambda env: env.step(None), ValueError, "actions must have the shape"),
        (lambda env: env.step([0, 0], mask=[1, 0]), TypeError, "mask must be bool"),
        (lambda env: env.step([0, 0], out=simul.Step(legal=np.zeros((2, 8), bool))), ValueError, "out.legal must be"),
        (lambda env: env.step([0, 0], out=simul.Step(rewards=np.zeros((2, 2)))), TypeError, "float32, not float64"),
        (lambda env: env.sample(np.zeros((2, 9))), TypeError, "logits must be float32, not float64"),
        (lambda env: env.observe([0, 2]), ValueError, "the observer 2"),
        (lambda env: env.positions([2]), ValueError, "slots must be from 0 to 1"),
        (lambda env: env.set_positions("xx"), ValueError, "position"),
        (lambda env: env.set_positions([3]), TypeError, "a position is text or a record"),
        (lambda env: env.fork([0], [0], simul.make("hex")), ValueError, "hex"),
        (lambda env: env.restore(b"junk"), ValueError, "batch"),
        (lambda env: env.action("z9"), ValueError, "z9"),
        (lambda env: env.reset(-1), ValueError, "seed must be from 0"),
        (lambda env: simul.make("conect_four"), ValueError, "did you mean 'connect_four'"),
        (lambda env: simul.make("go", sise=9), ValueError, "sise"),
        (lambda env: simul.make("go", batch=2**31 - 1), MemoryError, "would fit"),
        (lambda env: simul.make("go", device="tpu"), ValueError, "no device 'tpu'"),
        (lambda env: simul.make("go", dtype=np.float64), TypeError, "dtype cannot be float64"),
        (lambda env: simul.make("go", extras=["plies"]), ValueError, "no output 'plies'"),
    ],
)
def test_a_mistake_raises_an_ordinary_exception(mistake, kind, words):
    env = simul.make("tic_tac_toe", batch=2)
    with pytest.raises(kind, match=words):
        mistake(env)
    assert env.step([0, 1]).legal.sum() == 16
