"""Games written in Python, from Python and from the command line."""

import json
import pickle
import runpy

import numpy as np
import pytest
from support import EXAMPLES, python

import simul
from simul import tensor as st

Othello = runpy.run_path(str(EXAMPLES / "othello.py"))["Othello"]
SPEC = f"{EXAMPLES / 'othello.py'}:Othello"


class Race(simul.Rules):
    """Three players take turns to step by one, or by a die, towards 10."""

    players, actions = 3, 2
    fields = {"places": simul.Field(np.uint8, (3,))}  # noqa: RUF012

    def legal(self, s):
        return [True, True]

    def play(self, s, action):
        roll = s.chance("die", [1, 1, 1, 1]) + 1
        s.places[s.to_play] += st.where(action == 1, roll, 1)
        s.reward = st.where(st.arange(3) == s.to_play, -0.25, 0.0)
        s.to_play = (s.to_play + 1) % 3

    def ending(self, s):
        return (s.places >= 10).any()

    def payoff(self, s, reason):
        return s.places >= 10

    def observe(self, s, player):
        return s.places[(st.arange(3) + player) % 3]

    def name_action(self, action):
        return ["walk", "<roll>"][action]


def test_othello_plays_the_games_of_the_one_in_c():
    ours, theirs = simul.run(Othello, 2000, seed=4), simul.run("othello", 2000, seed=4)
    assert (ours.checksum, ours.wins, ours.reasons) == (theirs.checksum, theirs.wins, theirs.reasons)
    assert simul.perft(Othello, 6) == 8200 and simul.check(Othello, seconds=0.2) == []


def test_chance_rewards_names_and_pickling():
    env = simul.make(Race, batch=2)
    step = env.step([env.action("walk"), env.action("<roll>")], chance=np.int32([[-1], [2]]))
    assert step.observation.tolist() == [[0, 0, 1], [0, 0, 3]] and step.rewards[0].tolist() == [-0.25, 0, 0]
    twin = pickle.loads(pickle.dumps(env))
    assert (twin.step([1, 1]).observation == env.step([1, 1]).observation).all() and twin.legal_moves()[1] == "<roll>"


def test_the_command_takes_a_class_and_its_options():
    found = json.loads(python("-m", "simul", "show", f"{SPEC}:size=6,layout=hwc", "--moves", "c2", "--json").stdout)
    assert found["position"] == "....../..x.../..xx../..xo../....../...... o"
    assert "tic_tac_toe" in python("-m", "simul", "games").stdout
    assert simul.Game(SPEC.removesuffix(":Othello")).spec == simul.Game(SPEC).spec
    for spec, words in [
        (f"{SPEC}:size=5", "othello.py:18: ValueError: size must be even"),
        (f"{SPEC}s", "as in "),
        ("no.py:A", "no file"),
    ]:
        failed = python("-m", "simul", "run", spec, "--games", 1, check=False)
        assert failed.returncode == 1 and failed.stderr.count("\n") == 1 and words in failed.stderr


def branching(self, s):
    return 1 if s.places[0] > 3 else 0


def changing(self, s):
    s.places[0] = 1
    return 0


@pytest.mark.parametrize(
    ("members", "kind", "words"),
    [
        ({"ending": branching}, TypeError, r"cannot branch on it.*where\(condition, a, b\)"),
        ({"ending": changing}, AttributeError, r"ending\(\) cannot change places"),
        ({"ending": lambda self, s: s.place}, AttributeError, "no 'place' here; it has places, to_play"),
        ({"ending": lambda self, s: None}, TypeError, "must return a tensor"),
        (
            {"legal": lambda self, s: s.places > 0},
            ValueError,
            r"must be bool\[2\], not bool\[3\], as made at .*test_rules.py",
        ),
        (
            {"legal": lambda self, s: s.places[:2] == s.places},
            ValueError,
            r"test_rules.py:\d+: eq of u8\[2\] and u8\[3\]",
        ),
        ({"start": lambda self, s: setattr(s, "places", 0.5)}, ValueError, "the float 0.5 is used as u8"),
        ({"observe": simul.Rules.observe}, NotImplementedError, "needs a method observe"),
        ({"name_action": lambda self, action: 1 / 0}, ZeroDivisionError, "division"),
        ({"players": 9}, ValueError, "declares 9 players"),
        ({"fields": {"ply": simul.Field(int)}}, ValueError, "cannot be called 'ply'"),
    ],
)
def test_a_mistake_in_the_rules_is_named(members, kind, words):
    with pytest.raises(kind, match=words):
        simul.Game(type("Faulty", (Race,), members))
