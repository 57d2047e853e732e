"""Agents: search, networks and functions. See docs/agents.md."""

import ctypes
import os
import secrets
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ._arrays import Place, address_of
from ._c import Handle, c, call, encoded
from ._callbacks import Caller, Query, call_back
from ._outputs import Kind
from ._work import interruptibly
from .env import Env
from .game import Game

__all__ = ["Agent", "Decision", "Lineup", "Query"]


class Decision(NamedTuple):
    actions: Any  # -1 for a finished game
    policy: Any  # the target to train on
    visits: Any
    values: Any  # for each player, after the best action
    proven: Any


class Agent:
    """`Agent("mcts", simulations=800)`, `Agent("gumbel", net=path_or_function)`, or `Agent(function)`.

    A function gets a `Query`, in the library that `arrays` names and with observations of `dtype`. A network returns
    (logits, values), and any other function returns actions. A data set can be resumed under the same `name` only.
    """

    def __init__(
        self,
        spec: str | Callable[[Query], Any],
        /,
        *,
        net: Any = None,
        arrays: str | None = None,
        dtype: Any = None,
        name: str | None = None,
        **options: Any,
    ) -> None:
        self._acts = callable(spec)
        self._function = spec if callable(spec) else net if callable(net) else None
        if net is not None and not callable(net):
            options["net"] = os.fsdecode(net)
        text = "function" if callable(spec) else encoded(spec).decode()
        listed = ",".join(f"{option}={value}" for option, value in options.items())
        self.spec = f"{text}{',' if ':' in text else ':'}{listed}" if listed else text
        self._arrays, self._dtype, self._name = arrays, dtype, secrets.token_hex() if name is None else name
        self._seats: WeakKeyDictionary[Env, dict[int, tuple[Lineup, Handle]]] = WeakKeyDictionary()

    def __repr__(self) -> str:
        return f"Agent({self.spec!r})"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_seats": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _seats=WeakKeyDictionary())

    def _open(self, game: Game, place: Place) -> tuple[Handle, Caller | None]:
        caller = None
        if self._function:
            own = Place(place.name.decode(), place.threads, place.stream, self._arrays)
            caller = Caller(self._function, self._acts, game, own, self._dtype, self._name)
        address = call(c.sim_agent_create, game._handle, encoded(self.spec), caller and ctypes.byref(caller.callbacks))
        return Handle(address, c.sim_agent_free, game._handle), caller

    def _seat(self, env: Env, purpose: int) -> tuple["Lineup", Handle]:
        """Trees last as long as both the agent and the environment."""
        seats = self._seats.setdefault(env, {})
        if purpose not in seats:
            lineup = Lineup(env.game, self, env._place)
            address = call(c.sim_chooser_create, lineup.handles[0], env._handle, purpose)
            seats[purpose] = lineup, Handle(address, c.sim_chooser_free, lineup.handles[0], env._handle)
        return seats[purpose]

    def _decide(self, env: Env, mask: Any, purpose: int, names: Sequence[str], noise: Any = None) -> dict[str, Any]:
        size, game, place = len(env), env.game, env._place
        kinds: dict[str, Kind] = {
            "actions": ((size,), "int32"),
            "policy": ((size, game.actions), "float32"),
            "visits": ((size, game.actions), "int32"),
            "values": ((size, game.players), "float32"),
            "proven": ((size,), "bool"),
        }
        chosen = None if mask is None else env._input("mask", mask, "bool")
        drawn = None if noise is None else env._input("noise", noise, "float32", game.actions)
        arrays = {name: place.empty(*kinds[name]) for name in names}
        for array in arrays.values() if chosen and not place.on_gpu else ():
            array.fill(0)
        decision = c.sim_decision(
            **{name: address_of(array) for name, array in arrays.items()}, noise=drawn and drawn.address
        )
        with env.lock:
            lineup, chooser = self._seat(env, purpose)
            call_back(
                lineup.callers, decision, c.sim_choose, chooser, chosen and chosen.address, ctypes.byref(decision)
            )
        return {name: place.give(array, kinds[name][1]) for name, array in arrays.items()}

    def choose(self, env: Env, mask: Any = None, *, explore: bool = False) -> Any:
        """An action for each slot, or for those of `mask`. With `explore` there is noise and temperature."""
        return self._decide(env, mask, c.SIM_TO_EXPLORE if explore else c.SIM_TO_WIN, ["actions"])["actions"]

    def search(self, env: Env, mask: Any = None, *, explore: bool = False, noise: Any = None) -> Decision:
        """As `choose`, with all that the search found. `noise` takes the place of the root's own draws."""
        purpose = c.SIM_TO_EXPLORE if explore else c.SIM_TO_WIN
        return Decision(**self._decide(env, mask, purpose, Decision._fields, noise))


class Lineup:
    """Agents, opened for a game. Each may be given as an Agent, a name with options, or a function."""

    def __init__(self, game: Game, agents: Any, place: Place) -> None:
        listed = agents if isinstance(agents, list | tuple) else [agents]
        opened = [(agent if isinstance(agent, Agent) else Agent(agent))._open(game, place) for agent in listed]
        self.handles = [handle for handle, _ in opened]
        self.callers = [caller for _, caller in opened if caller]

    def work(self, options: Any, function: Any, *arguments: Any) -> None:
        addresses = (ctypes.c_void_p * len(self.handles))(*(handle.address for handle in self.handles))
        lineup = ctypes.byref(c.sim_lineup(ctypes.addressof(addresses), len(addresses)))
        if self.callers:
            call_back(self.callers, options, function, lineup, *arguments)
        else:
            interruptibly(options, function, lineup, *arguments)
