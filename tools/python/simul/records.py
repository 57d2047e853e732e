"""Games that were played, in memory."""

import ctypes
import os
from typing import Any

import numpy as np

from ._arrays import Place
from ._c import DTYPES, Handle, c, call, encoded, from_shape, owned_bytes, path_bytes, printed
from ._work import Summary, interruptibly, summary_of
from .game import Game, as_game, game_of_records

Skipper = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int64, ctypes.c_char_p)


class Records:
    """These never change. They come from `Env.records()`, `simul.play()`, `Records.read()` and `Records.parse()`."""

    def __init__(self, game: Game, address: int | None = None) -> None:
        self.game = game
        self.skipped: list[tuple[str, int, str]] = []  # by parse(): each game's file, line and cause
        self._handle = Handle(address or call(c.sim_records_create, game._handle), c.sim_records_free, game._handle)

    @staticmethod
    def read(path: Any, game: Any = None) -> "Records":
        """All of a data set. A user's game must be given."""
        game = game_of_records(path, game)
        dataset = Handle(call(c.sim_dataset_open, path_bytes(path), game._handle), c.sim_dataset_close, game._handle)
        made = Records(game)
        for index in range(c.sim_dataset_info.from_address(c.sim_dataset_about(dataset)).shards):
            shard = Records(game, call(c.sim_dataset_read, dataset, index))
            call(c.sim_records_append, made._handle, shard._handle, 0, len(shard))
        return made

    @staticmethod
    def parse(game: Any, /, *files: Any, skip: bool = False, threads: int = 0, **options: Any) -> "Records":
        """The games in PGN, SGF or move lists. A bad one raises, or with `skip` is listed in `skipped`."""
        made, place = Records(as_game(game, options)), Place("cpu", threads)
        names = (ctypes.c_char_p * len(files))(*map(path_bytes, files))
        note = Skipper(lambda _, file, line, why: made.skipped.append((os.fsdecode(file), line, why.decode())))
        asked = c.sim_import_options(ctypes.addressof(names), len(files), machine=place.machine())
        asked.skipped = ctypes.cast(note, ctypes.c_void_p) if skip else None
        interruptibly(asked, c.sim_records_import, made._handle, ctypes.byref(asked))
        return made

    def __len__(self) -> int:
        return int(c.sim_records_games(self._handle))

    @property
    def steps(self) -> int:
        return int(c.sim_records_steps(self._handle))

    def __repr__(self) -> str:
        return f"Records({self.game.spec!r}, games={len(self)}, steps={self.steps})"

    def __getitem__(self, games: int | slice) -> "Records":
        chosen, made = range(len(self))[games], Records(self.game)
        if isinstance(chosen, range) and chosen.step == 1:
            call(c.sim_records_append, made._handle, self._handle, chosen.start, len(chosen))
        else:
            for game in chosen if isinstance(chosen, range) else [chosen]:
                call(c.sim_records_append, made._handle, self._handle, game, 1)
        return made

    def __add__(self, other: "Records") -> "Records":
        if not isinstance(other, Records):
            return NotImplemented
        made = self[:]
        call(c.sim_records_append, made._handle, other._handle, 0, len(other))
        return made

    def __getstate__(self) -> tuple[Game, bytes]:
        return self.game, owned_bytes(c.sim_records_save, self._handle)

    def __setstate__(self, state: tuple[Game, bytes]) -> None:
        game, saved = state
        Records.__init__(self, game, call(c.sim_records_load, game._handle, saved, len(saved)))

    @property
    def arrays(self) -> dict[str, Any]:
        """Read-only views of the columns that docs/data-format.md lists."""
        found = {}
        for index in range(c.SIM_COLUMNS_OF_RECORDS):
            column = c.sim_records_column(self._handle, index)
            if column.data:
                memory: Any = Handle(column.data, lambda _: None, self._handle)
                layout = {"shape": from_shape(column.shape), "typestr": DTYPES[column.type].str}
                memory.__array_interface__ = layout | {"data": (column.data, True)}
                found[c.sim_column_name(index).decode()] = np.asarray(memory)
        return found

    def summary(self) -> Summary:
        sums = c.sim_summary()
        c.sim_records_summarize(self._handle, ctypes.byref(sums))
        return summary_of(self.game, sums)

    def verify(self, device: str = "cpu") -> None:
        """Replays every game, and raises if one does not play out as recorded."""
        place = Place(device)
        call(c.sim_records_verify, self._handle, ctypes.byref(place.machine()))

    def text(self, format: str = "moves") -> str:
        """As "pgn", "sgf" or "moves"."""
        return printed(lambda file: call(c.sim_records_export, self._handle, encoded(format), None, file))

    def append_to(self, path: Any) -> None:
        """Adds them as a shard to a folder that is new, or was only ever appended to."""
        call(c.sim_dataset_append, path_bytes(path), self._handle)
