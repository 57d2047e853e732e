"""The ecosystems' own checkers, and what they leave unchecked."""

import numpy as np
import pytest

import simul

gymnasium = pytest.importorskip("gymnasium")
adapters = pytest.importorskip("simul.gymnasium")
Mode = gymnasium.vector.AutoresetMode
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("name", simul.games())
def test_pettingzoo_accepts_every_game(name):
    checks = pytest.importorskip("pettingzoo.test")
    from simul.pettingzoo import Env

    checks.api_test(Env(name), num_cycles=100)
    checks.seed_test(lambda: Env(name), num_cycles=50)


@pytest.mark.parametrize("name", simul.games())
def test_gymnasium_accepts_every_game(name):
    from gymnasium.utils.env_checker import check_env

    check_env(gymnasium.make(f"simul/{name}-v0", forfeit=True).unwrapped)


def last_legal(step):
    return step.legal.shape[1] - 1 - step.legal[:, ::-1].argmax(1)


def test_environments_without_a_seed_play_different_games():
    from simul.gymnasium import VectorEnv

    def first_boards(**settings):
        return VectorEnv("2048", 64, **settings).reset()[0].tobytes()

    assert first_boards() != first_boards() and first_boards(seed=3) == first_boards(seed=3)


def test_the_learner_is_paid_its_own_reward_in_either_seat():
    env = adapters.Env("connect_four", opponent=last_legal)
    for game in range(4):
        _, info = env.reset(seed=0 if game == 0 else None)
        rewards = [env.step(0)[1] for _ in range(4 - info["seat"])]
        assert (info["seat"], rewards) == [(0, [0, 0, 0, 1]), (1, [0, 0, -1])][game % 2]


@pytest.mark.parametrize("mode", list(Mode))
def test_each_reset_mode(mode):
    env = gymnasium.make_vec("simul/connect_four-v0", 2, opponent=last_legal, autoreset_mode=mode)
    env.reset(seed=0)
    for _ in range(3):
        observation, rewards, terminated, _, infos = env.step(np.zeros(2, np.int64))
    assert (rewards.tolist(), terminated.tolist()) == ([0, -1], [False, True])
    assert observation[1].sum() == (0 if mode is Mode.SAME_STEP else 7)
    if mode is Mode.SAME_STEP:
        assert infos["final_obs"][1].sum() == 7 and infos["_final_obs"].tolist() == [False, True]
        return
    if mode is Mode.DISABLED:
        observation, _ = env.reset(options={"reset_mask": terminated})
    else:
        observation, rewards, terminated, _, _ = env.step(np.array([0, 99]))
        assert (rewards.tolist(), terminated.tolist()) == ([1, 0], [True, False])
    assert observation[1].sum() == 0 and observation[0].sum() >= 6


@pytest.mark.parametrize("mode", [Mode.NEXT_STEP, Mode.SAME_STEP])
def test_vector_wrappers_count_whole_episodes(mode):
    wrappers = gymnasium.wrappers.vector
    env = wrappers.RecordEpisodeStatistics(adapters.VectorEnv("kalah", 16, autoreset_mode=mode), buffer_length=1000)
    returns = env.return_queue
    if mode is Mode.NEXT_STEP:  # Gymnasium's observation wrappers refuse the other mode
        env = wrappers.FlattenObservation(env)
    env = wrappers.DictInfoToList(wrappers.ClipReward(env, -1, 1))
    observation, infos = env.reset(seed=1)
    for _ in range(100):
        assert observation in env.observation_space
        observation, _, _, _, infos = env.step(np.array([info["action_mask"].argmax() for info in infos]))
    assert len(returns) > 16 and {1, -1} <= set(returns) <= {1, 0, -1}


def test_stable_baselines_gets_masks_and_terminal_observations():
    masks = pytest.importorskip("sb3_contrib.common.maskable.utils")
    from simul.sb3 import VecEnv

    env = VecEnv("connect_four", 2, opponent=last_legal)
    env.reset()
    for _ in range(3):
        observation, rewards, ended, infos = env.step(np.zeros(2, np.int64))
    rewards += 1
    assert (rewards.tolist(), ended.tolist(), infos[0]) == ([1, 0], [False, True], {"TimeLimit.truncated": False})
    assert infos[1]["terminal_observation"].sum() == 7 and not observation[1].any()
    assert masks.is_masking_supported(env) and masks.get_action_masks(env).shape == (2, 7)
