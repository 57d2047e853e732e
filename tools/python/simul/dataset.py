"""Shuffled minibatches from data sets and records."""

import ctypes
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ._arrays import Guarded, Place
from ._c import WORD, Handle, c, call, fitting, path_bytes
from ._outputs import Kind, Pool
from .game import as_game, game_of_records
from .records import Records


class Minibatch(NamedTuple):
    """Arrays with one entry for each sample. Those after `truncated` are None unless `fields` names them."""

    observation: Any = None
    legal: Any = None
    action: Any = None
    to_play: Any = None
    policy: Any = None
    value: Any = None
    returns: Any = None
    truncated: Any = None
    searched: Any = None
    game_number: Any = None
    ply: Any = None
    symmetry: Any = None


class Dataset(Guarded):
    """`for minibatch in simul.Dataset("data", batch=1024)` goes through an epoch. See docs/data.md."""

    def __init__(
        self,
        *sources: Any,
        batch: int = 256,
        game: Any = None,
        seed: int = 0,
        window: int = 0,
        shuffle: bool = True,
        symmetries: bool = True,
        drop_last: bool = False,
        fields: Iterable[str] = Minibatch._fields[:8],
        rank: int = 0,
        world_size: int = 1,
        device: str = "cpu",
        arrays: str | None = None,
        dtype: Any = None,
        legal_dtype: Any = bool,
        threads: int = 0,
        memory: int = 0,
    ) -> None:
        if game is None and not sources:
            raise ValueError("a Dataset needs a folder, records or a game")
        if game is None:
            game = sources[0].game if isinstance(sources[0], Records) else game_of_records(sources[0], None)
        self.game, self.batch = as_game(game, {}), fitting("batch", batch, 1, c.INT32_MAX)
        self._world_size = fitting("world_size", world_size, 1, 2**20)
        self._rank = fitting("rank", rank, 0, world_size - 1)
        self._window = fitting("window", window, 0, WORD // 2)
        self._options = fitting("seed", seed, 0, WORD), self._window, not shuffle, not symmetries, bool(drop_last)
        self._settings = device, threads, arrays, memory, dtype, legal_dtype, list(fields)
        self._sources: list[Records | bytes] = []
        self._epoch, self._told_epoch = 0, False
        self._open()
        for source in sources:
            self.add(source)

    def _open(self) -> None:
        Guarded.__init__(self)
        device, threads, arrays, memory, dtype, legal_dtype, fields = self._settings
        if unknown := set(fields) - set(Minibatch._fields):
            raise ValueError(f"there is no field {unknown.pop()!r}; choose from {', '.join(Minibatch._fields)}")
        place, size = Place(device, threads, 0, arrays), self.batch
        self._pool = Pool(place, self.game._info, size, dtype, legal_dtype, Minibatch, c.sim_minibatch)
        kinds: dict[str, Kind] = {
            **dict.fromkeys(["action", "to_play", "ply", "symmetry"], ((size,), "int32")),
            **dict.fromkeys(["value", "returns"], ((size, self.game.players), "float32")),
            **dict.fromkeys(["truncated", "searched"], ((size,), "bool")),
            "policy": ((size, self.game.actions), "float32"),
            "game_number": ((size,), "uint64"),
        }
        self._pool.choose(fields, kinds)
        options = c.sim_loader_options(size, *self._options, place.machine(memory))
        address = call(c.sim_loader_create, self.game._handle, ctypes.byref(options))
        self._handle, self._reader = Handle(address, c.sim_loader_free, self.game._handle), object()
        for source in self._sources:
            self._load(source)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("lock", "_pool", "_handle")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._open()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """PyTorch's DataLoader asks this of a data set, which is the first moment that PyTorch is surely imported."""
        if torch_data := sys.modules.get("torch.utils.data"):
            torch_data.IterableDataset.register(Dataset)
        return type(self)

    def _load(self, source: Records | bytes) -> None:
        if isinstance(source, Records):
            call(c.sim_loader_add_records, self._handle, source._handle)
        else:
            call(c.sim_loader_add_folder, self._handle, source)

    def add(self, source: Any) -> None:
        """Adds records, or the shards of a folder that are not here yet, as the newest games."""
        own = source if isinstance(source, Records) else os.path.abspath(path_bytes(source))
        with self.lock:
            self._reader = object()
            self._load(own)
            self._sources.append(own)
            newer = sum(len(kept) for kept in self._sources[1:] if isinstance(kept, Records))
            while 0 < self._window <= newer:
                self._sources.pop(0)
                newer -= len(self._sources[0]) if isinstance(self._sources[0], Records) else 0

    @property
    def games(self) -> int:
        return int(c.sim_loader_games(self._handle))

    @property
    def positions(self) -> int:
        return int(c.sim_loader_positions(self._handle))

    def __len__(self) -> int:
        """The minibatches of this rank's epoch. Each worker of a DataLoader may add one."""
        return int(c.sim_loader_minibatches(self._handle, self._world_size))

    def set_epoch(self, epoch: int) -> None:
        """Chooses the next epoch's order. Ranks that use a DataLoader's workers call this before each."""
        self._epoch, self._told_epoch = fitting("epoch", epoch, 0, WORD), True

    def __iter__(self) -> Iterator[Minibatch]:
        torch_data = sys.modules.get("torch.utils.data")
        worker = torch_data.get_worker_info() if torch_data else None
        number, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        # A worker has a fresh copy for each epoch, so it cannot count them, but its seed is new each time.
        offset = worker.seed - worker.id if worker and self._world_size == 1 and not self._told_epoch else 0
        with self.lock:
            part = self._rank * workers + number, self._world_size * workers
            call(c.sim_loader_start, self._handle, (self._epoch + offset) & WORD, *part)
            self._epoch, self._reader = self._epoch + 1, object()
            return self._minibatches(self._reader)

    def _minibatches(self, reader: object) -> Iterator[Minibatch]:
        count = ctypes.c_int64()
        while True:
            with self.lock:
                if reader is not self._reader:
                    raise RuntimeError("this epoch was ended by add(), or by starting another")
                buffers = self._pool.take()
                call(c.sim_loader_next, self._handle, buffers.pointers, ctypes.byref(count))
                if not count.value:
                    return
                minibatch = self._pool.given(buffers, count.value if count.value < self.batch else None)
            yield minibatch
            del minibatch
