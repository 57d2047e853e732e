"""Hundreds of thousands of board games at once. `simul.make("connect_four", batch=4096)` gives a batch to step."""

from . import board, tensor
from ._arrays import DeviceArray
from ._c import IllegalActionError
from ._outputs import Step
from ._picture import Board
from .agents import Agent, Decision, Query
from .dataset import Dataset, Minibatch
from .env import Env
from .game import Game, games
from .jobs import check, match, perft, play, run
from .records import Records
from .rules import Field, Rules, State

make = Env

__all__ = [
    "Agent",
    "Board",
    "Dataset",
    "Decision",
    "DeviceArray",
    "Env",
    "Field",
    "Game",
    "IllegalActionError",
    "Minibatch",
    "Query",
    "Records",
    "Rules",
    "State",
    "Step",
    "board",
    "check",
    "games",
    "make",
    "match",
    "perft",
    "play",
    "run",
    "tensor",
]
