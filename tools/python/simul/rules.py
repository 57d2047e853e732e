"""Games written in Python. Each method is called once, with tensors for the state, and builds what a C game does."""

import ast
import ctypes
import inspect
import re
import runpy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ._c import c, encoded, exception, fitting, library, path_bytes, to_shape, to_type
from .tensor._functions import like
from .tensor._graph import Graph, build
from .tensor._tensor import Tensor

Tracer = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)
Declarer = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int)
Namer = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
Turner = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_int)
library.sim_bridge_create.restype = ctypes.c_void_p
ENGINE_OPTIONS = ("max_plies", "layout")
GRIDS = ("rows_down", "rows_up", "go_lines", "hexagons", "columns")
READ_ONLY = ("ply", "legal", "at_limit", "lenient")


@dataclass(frozen=True)
class Field:
    """Part of a game's state, which starts as zeros. A derived one is kept for speed, and is no part of a position."""

    dtype: Any
    shape: tuple[int, ...] = ()
    derived: bool = False


class State:
    """One board. Its attributes are the game's fields, `to_play`, `ply` and `reward`, and in ending() `legal` and
    `at_limit`. Assign to them in start(), play() and settle()."""

    def __init__(self, graph: Graph, address: int, fields: Sequence[str]) -> None:
        state = c.sim_state.from_address(address)
        cells = dict(zip(fields, state.field, strict=False))
        cells |= {name: getattr(state, name) for name in ("to_play", "reward", *READ_ONLY)}
        cells = {name: cell for name, cell in cells.items() if cell.node}
        tensors = {name: graph.wrap(cell) for name, cell in cells.items()}
        self.__dict__.update(tensors, _graph=graph, _address=address, _cells=cells)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the state has no {name!r} here; it has {', '.join(self.__dict__.get('_cells', ()))}")

    def __setattr__(self, name: str, value: Any) -> None:
        self.__dict__[name] = like(getattr(self, name), value, name)

    def _commit(self, method: str) -> None:
        for name, cell in self._cells.items():
            value = getattr(self, name)._node.value
            if value.node != cell.node and (name in READ_ONLY or method not in ("start", "play", "settle")):
                raise AttributeError(
                    f"{method}() cannot change {name}; only start(), play() and settle() change fields"
                )
            ctypes.pointer(cell)[0] = value

    def chance(self, name: str, weights: Any) -> Tensor:
        """An index drawn in proportion to bools or integers, or -1 if all are zero. Each call needs its own name."""
        return build("sim_chance", self._address, encoded(name), self._graph.adopt(weights))


class Rules:
    """Subclass this. The constructor's keywords are the game's options. See docs/python-games.md."""

    players = 2
    actions = 0
    fields: Mapping[str, Field] = {}
    reasons: Sequence[str] = ("over",)  # ending() gives 1 for the first
    adjudicated: Sequence[str] = ()  # the reasons that perft ignores
    flaws: Sequence[str] = ()  # settle() gives 1 for the first
    max_plies = 0
    zero_sum = False
    hidden: bool | None = None  # whether the state holds what the mover may not know; None to have that probed
    symmetries: Sequence[int] = ()
    grid: str | None = None
    last_action = ""
    version = 0  # raise it when old records no longer replay

    def start(self, s: State) -> None:
        pass

    def legal(self, s: State) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method legal(self, s)")

    def play(self, s: State, action: Tensor) -> None:
        raise NotImplementedError(f"{type(self).__name__} needs a method play(self, s, action)")

    def ending(self, s: State) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method ending(self, s)")

    def payoff(self, s: State, reason: Tensor) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method payoff(self, s, reason)")

    def observe(self, s: State, player: Tensor) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method observe(self, s, player)")

    def settle(self, s: State) -> Any:
        return 0


def _name(text: str, room: int) -> bytes:
    if not 0 < len(encoded(text)) < room:
        raise ValueError(f"the name {text!r} must take from 1 to {room - 1} bytes")
    return encoded(text)


def _setup_of(rules: Rules) -> Any:
    setup = c.sim_setup(
        *(fitting(name, getattr(rules, name), 0, c.INT32_MAX) for name in ("players", "actions", "max_plies"))
    )
    for name, room in [
        ("fields", len(setup.fields)),
        ("reasons", len(setup.reasons) - 1),
        ("flaws", len(setup.flaws) - 1),
        ("symmetries", len(setup.symmetries)),
    ]:
        fitting(f"the number of {name}", len(getattr(rules, name)), 0, room)
    for index, (name, field) in enumerate(rules.fields.items()):
        if name in ("to_play", "reward", "chance", *READ_ONLY) or name.startswith("_"):
            raise ValueError(f"a field cannot be called {name!r}")
        setup.fields[index] = c.sim_field(
            _name(name, c.SIM_NAME_BYTES), to_type(field.dtype), to_shape(field.shape), field.derived
        )
    for index, name in enumerate(rules.reasons, 1):
        setup.reasons[index] = c.sim_reason(_name(name, c.SIM_NAME_BYTES), name in rules.adjudicated)
    for index, flaw in enumerate(rules.flaws, 1):
        setup.flaws[index].value = _name(flaw, len(setup.flaws[index]))
    if rules.grid is not None:
        if rules.grid not in GRIDS:
            raise ValueError(f"grid cannot be {rules.grid!r}; choose from {', '.join(GRIDS)}")
        last = _name(rules.last_action, c.SIM_NAME_BYTES) if rules.last_action else b""
        setup.grid = c.sim_grid(getattr(c, f"SIM_{rules.grid.upper()}"), last)
    setup.zero_sum = rules.zero_sum
    setup.information = {None: c.SIM_UNDECLARED, False: c.SIM_PERFECT, True: c.SIM_HIDDEN}[rules.hidden]
    setup.symmetries[: len(rules.symmetries)] = [fitting("a symmetry", turn, 1, 7) for turn in rules.symmetries]
    return setup


def _trace(rules: Rules, method: str, address: int, value: Any) -> None:
    with Graph(c.sim_state.from_address(address).graph) as graph:
        state = State(graph, address, list(rules.fields))
        result = getattr(rules, method)(state, *([graph.wrap(value)] if value.node else []))
        state._commit(method)
        if method in ("start", "play"):
            return
        if result is None:
            raise TypeError(f"{type(rules).__name__}.{method}() must return a tensor")
        found = graph.adopt(result)
        if method in ("ending", "settle") and found.dtype.kind != "f":
            found = found.astype(np.int32)
        if method in ("payoff", "score", "levels"):
            found = found.astype(np.float32)
        ctypes.pointer(value)[0] = found._node.value


def _source_of(kind: type[Rules]) -> bytes | None:
    """The file where the class, or the nearest that it inherits from, defines a method."""
    methods = (member for base in kind.__mro__[:-2] for member in vars(base).values() if inspect.isfunction(member))
    return next((path_bytes(method.__code__.co_filename) for method in methods), None)


def _own_options(kind: type[Rules], options: dict[str, Any]) -> bytes:
    """With the defaults, so that a spec says which game it is, however that was asked for."""
    parameters = inspect.signature(kind).parameters.items()
    values = {name: given.default for name, given in parameters if given.default is not given.empty} | options
    plain = {name: value for name, value in values.items() if isinstance(value, int | float | str | np.generic)}
    return encoded(",".join(f"{name}={plain[name]}" for name in sorted(plain) if name not in ENGINE_OPTIONS))


def trace_rules(kind: type[Rules], options: dict[str, Any]) -> int:
    """The address of a new sim_game. An exception in a callback cannot pass through C, so it waits until C returns."""
    rules = kind(**{name: value for name, value in options.items() if name not in ENGINE_OPTIONS})
    setup = _setup_of(rules)
    raised: list[BaseException] = []

    def guarded(prototype: Any, function: Callable[..., Any]) -> Any:
        def attempt(*arguments: Any) -> Any:
            try:
                return 0 if raised else function(*arguments) or 0
            except BaseException as problem:
                raised.append(problem)
                return 0

        return prototype(attempt)

    def declare(address: int, *_: object) -> None:
        ctypes.memmove(address, ctypes.byref(setup), ctypes.sizeof(setup))

    def name_action(_: int, action: int, address: int) -> None:
        name = rules.name_action(action)  # type: ignore[attr-defined]
        (ctypes.c_char * c.SIM_NAME_BYTES).from_address(address).value = _name(name, c.SIM_NAME_BYTES)

    def turn_action(_: int, turn: int, action: int) -> int:
        return fitting("a turned action", rules.turn_action(turn, action), 0, rules.actions - 1)  # type: ignore[attr-defined]

    callbacks = {
        "declare": guarded(Declarer, declare),
        "name_action": guarded(Namer, name_action),
        "turn_action": guarded(Turner, turn_action),
    }
    given = {
        name: ctypes.cast(f, ctypes.c_void_p)
        for name, f in callbacks.items()
        if name == "declare" or hasattr(rules, name)
    }
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", kind.__name__).lower().encode("ascii", "replace")
    tracer = guarded(
        Tracer, lambda method, state, value: _trace(rules, method.decode(), state, c.tn_value.from_address(value))
    )
    text = encoded(",".join(f"{name}={options[name]}" for name in ENGINE_OPTIONS if name in options))
    error, optional = c.tn_error(), [ctypes.c_bool(hasattr(rules, name)) for name in ("score", "levels")]
    address = library.sim_bridge_create(
        ctypes.byref(c.sim_rules(name, version=fitting("version", rules.version, 0, c.INT32_MAX), **given)),
        tracer,
        *optional,
        text,
        ctypes.byref(error),
    )
    if address and not raised:
        library.sim_game_note_source(ctypes.c_void_p(address), _source_of(kind), _own_options(kind, options))
        return int(address)
    c.sim_game_free(address)
    raise raised[0] if raised else exception(error)


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false") else text)
    except (ValueError, SyntaxError):
        return text


def trace_file(spec: str, options: dict[str, Any]) -> int:
    """Opens FILE.py:Class, which may be followed by options such as :size=9. The file is run."""
    stem, _, rest = f"{spec}:".rpartition(".py:")
    name, _, listed = rest.rstrip(":").partition(":")
    path = Path(f"{stem}.py")
    if not path.is_file():
        raise FileNotFoundError(f"there is no file '{path}'")
    found = {
        key: kind
        for key, kind in runpy.run_path(str(path)).items()
        if isinstance(kind, type) and issubclass(kind, Rules) and kind is not Rules
    }
    name = name.strip() or (next(iter(found)) if len(found) == 1 else "")
    if name not in found:
        raise ValueError(
            f"name a game in {path}, as in {path}:{next(iter(found))}"
            if found
            else f"{path} has no subclass of simul.Rules"
        )
    pairs = [pair.partition("=") for pair in listed.split(",") if pair.strip()]
    return trace_rules(found[name], {key.strip(): _literal(value.strip()) for key, _, value in pairs} | options)
