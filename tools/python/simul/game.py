"""A game: its facts, its notation and its symmetries."""

import ctypes
from functools import cached_property
from os import PathLike, fspath
from typing import Any

import numpy as np

from ._c import DTYPES, Handle, c, call, encoded, fitting, from_shape, owned_bytes, path_bytes, printed
from ._picture import Board
from .rules import Rules, trace_file, trace_rules


def _option_text(options: dict[str, Any]) -> str:
    return ",".join(
        f"{name}={str(value).lower() if isinstance(value, bool) else value}" for name, value in options.items()
    )


def open_game(source: "str | PathLike[str] | type[Rules]", options: dict[str, Any]) -> int:
    if isinstance(source, type) and issubclass(source, Rules):
        return trace_rules(source, options)
    if not isinstance(source, str | PathLike):
        raise TypeError(f"a game is a name, a path or a subclass of simul.Rules, not {source!r}")
    spec = fspath(source).strip()
    if ".py:" in spec or spec.endswith(".py"):
        return trace_file(spec, options)
    has_options = ":" in spec.rpartition(".c" if ".c:" in spec or spec.endswith(".c") else "\0")[2]
    joined = f"{spec}{',' if has_options else ':'}{_option_text(options)}" if options else spec
    return int(call(c.sim_game_open, encoded(joined)))


def games() -> list[str]:
    """The names of the shipped games."""
    names: list[str] = []
    while address := c.sim_shipped_rules(len(names)):
        names.append(c.sim_rules.from_address(address).name.decode())
    return names


class Game:
    """`Game("go", size=9)`, `Game("my_game.c")`, `Game("my_game.py:MyGame")` or `Game(MyGame)`.

    A position is a NumPy record of `position_dtype`, or its text.
    """

    def __init__(self, source: "str | PathLike[str] | type[Rules]", /, **options: Any) -> None:
        self._adopt(open_game(source, options))

    def _adopt(self, address: int) -> None:
        self._handle = Handle(address, c.sim_game_free)
        info = self._info = c.sim_game_info.from_buffer_copy(c.sim_game_info.from_address(c.sim_game_about(address)))
        self.name: str = info.name.decode()
        self.spec: str = info.spec.decode()
        self.players: int = info.players
        self.actions: int = info.actions
        self.max_plies: int = info.max_plies
        self.symmetries: int = info.symmetry_count
        self.observation_shape = from_shape(info.observation_shape)
        self.observation_dtype = DTYPES[info.observation_type]
        self.reasons: list[str] = [name.value.decode() for name in info.reasons[: info.reason_count]]
        self.chance_sites: list[str] = [name.value.decode() for name in info.chance_sites[: info.chance_site_count]]

    def __getstate__(self) -> bytes:
        return owned_bytes(c.sim_game_export, self._handle)

    def __setstate__(self, exported: bytes) -> None:
        self._adopt(call(c.sim_game_import, exported, len(exported)))

    def __repr__(self) -> str:
        return f"Game({self.spec!r})"

    def batch_bytes(self, batch: int) -> int:
        """The memory of an environment of this size, outputs aside."""
        return int(c.sim_batch_bytes(self._handle, fitting("batch", batch, 0, c.SIM_MAX_BATCH)))

    @cached_property
    def position_dtype(self) -> np.dtype[Any]:
        fields = self._info.fields[: self._info.field_count]
        formats = [(DTYPES[field.type], from_shape(field.shape)) for field in fields]
        names, offsets = [field.name.decode() for field in fields], [field.offset for field in fields]
        return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": self._info.position_bytes})

    def _records(self, positions: Any) -> Any:
        """A new row of records, from one position or several."""
        listed = [positions] if isinstance(positions, str | np.void) else positions
        if isinstance(listed, np.ndarray) and listed.dtype == self.position_dtype:
            listed = listed.reshape(-1)
        made = np.zeros(len(listed), self.position_dtype)
        if getattr(listed, "dtype", None) == self.position_dtype:
            made[:] = listed
            return made
        for index, position in enumerate(listed):
            if isinstance(position, str):
                call(c.sim_position_parse, self._handle, encoded(position), made[index:].ctypes.data)
            elif getattr(position, "dtype", None) == self.position_dtype:
                made[index] = position
            else:
                raise TypeError(f"a position is text or a record of {self.name}'s position_dtype, not {position!r}")
        return made

    def _sound_record(self, position: Any) -> Any:
        """Notation is only written for positions that the rules accept, so each is first set in a batch of one."""
        record = self._records(position)
        if len(record) != 1:
            raise ValueError(f"expected one position, not {len(record)}")
        options = c.sim_batch_options(size=1, machine=c.sim_machine(threads=1))
        batch = Handle(call(c.sim_batch_create, self._handle, ctypes.byref(options)), c.sim_batch_free)
        call(c.sim_batch_set_positions, batch, None, 1, record.ctypes.data)
        call(c.sim_batch_get_positions, batch, None, 1, record.ctypes.data)
        return record

    def _board(self, record: Any) -> Board:
        text = printed(lambda file: c.sim_position_print(self._handle, record.ctypes.data, file))
        picture = ctypes.byref(c.sim_picture(c.SIM_EVERYBODY))
        c.sim_position_picture(self._handle, record.ctypes.data, picture)
        diagram = printed(lambda file: c.sim_position_draw(self._handle, record.ctypes.data, file))
        return Board(text, diagram, printed(lambda file: c.sim_picture_svg(picture, encoded(text), file)))

    def position(self, text: str) -> Any:
        """The record that some text stands for."""
        return self._records(text)[0]

    def board(self, position: Any) -> Board:
        """A position's text and picture."""
        return self._board(self._sound_record(position))

    def action_name(self, action: int) -> str:
        """Where a name depends on the position, as in chess, this is the number; use `Env.legal_moves` there."""
        return str(c.sim_action_name(self._handle, None, fitting("action", action, 0, self.actions - 1)).text.decode())

    def symmetry_maps(self, symmetry: int) -> tuple[Any, Any]:
        """Action a becomes `actions[a]`, and cell c of the flattened observation moves to `cells[c]`."""
        actions, cells = np.empty(self.actions, np.int32), np.empty(np.prod(self.observation_shape), np.int32)
        symmetry = fitting("symmetry", symmetry, 0, self.symmetries - 1)
        c.sim_symmetry_maps(self._handle, symmetry, actions.ctypes.data, cells.ctypes.data)
        return actions, cells

    def turned(self, position: Any, symmetry: int) -> Any:
        """The position under a symmetry."""
        record, image = self._sound_record(position), np.zeros(1, self.position_dtype)
        symmetry = fitting("symmetry", symmetry, 0, self.symmetries - 1)
        c.sim_symmetry_apply(self._handle, symmetry, record.ctypes.data, image.ctypes.data)
        return image[0]


def as_game(source: Any, options: dict[str, Any]) -> Game:
    if not isinstance(source, Game):
        return Game(source, **options)
    if options:
        raise TypeError(f"{source!r} is open already, so it cannot take the option {next(iter(options))!r}")
    return source


def game_of_records(path: Any, given: Any) -> Game:
    """The game that is given, or else the shipped one whose records are there."""
    if given is not None:
        return as_game(given, {})
    game = Game.__new__(Game)
    game._adopt(call(c.sim_game_of_records, path_bytes(path)))
    return game
