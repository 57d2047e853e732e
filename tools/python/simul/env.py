"""A batch of games that the caller steps."""

import ctypes
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from ._arrays import Guarded, Place, View, address_of
from ._c import WORD, Handle, c, call, encoded, exception, fitting, load, owned_bytes
from ._inputs import Inputs
from ._outputs import Outputs, Step
from ._picture import Board
from .game import Game, as_game
from .records import Records

STEP, OBSERVE, SAMPLE = map(
    ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_int)(("sim_stepper", load("stepper"))), range(3)
)
NOT_PLAIN = -1


class Env(Guarded):
    """`simul.make("go", batch=4096, size=9)`. Any other keyword is an option of the game. See docs/python.md.

    Calls from several threads take turns.
    """

    def __init__(
        self,
        game: Any,
        /,
        batch: int = 1,
        *,
        seed: int = 0,
        device: str = "cpu",
        arrays: str | None = None,
        dtype: Any = None,
        legal_dtype: Any = bool,
        extras: Iterable[str] = (),
        auto_reset: bool = True,
        forfeit: bool = False,
        defer_errors: bool = False,
        adjudicate: bool = True,
        record: bool = False,
        first_game: int = 0,
        threads: int = 0,
        memory: int = 0,
        stream: int = 0,
        **options: Any,
    ) -> None:
        super().__init__()
        self._game = as_game(game, options)
        self._size, self._actions = fitting("batch", batch, 1, c.SIM_MAX_BATCH), self._game.actions
        extras = [extras] if isinstance(extras, str) else list(extras)
        self._settings = {
            "device": device,
            "arrays": arrays,
            "dtype": dtype,
            "legal_dtype": legal_dtype,
            "extras": extras,
        }
        self._settings |= {"auto_reset": auto_reset, "forfeit": forfeit, "defer_errors": defer_errors}
        self._settings |= {"adjudicate": adjudicate, "threads": threads, "memory": memory}
        self._place = Place(device, threads, stream, arrays)
        self._inputs = Inputs(self._place)
        self._outputs = Outputs(self._place, self._game._info, self._size, dtype, legal_dtype, extras)
        start = fitting("seed", seed, 0, WORD), fitting("first_game", first_game, 0, WORD)
        flags = map(bool, [not auto_reset, forfeit, defer_errors, not adjudicate])
        settings = c.sim_batch_options(self._size, *start, self._place.machine(memory), *flags)
        address = call(c.sim_batch_create, self._game._handle, ctypes.byref(settings))
        self._handle = Handle(address, c.sim_batch_free, self._game._handle)
        self._unplayed, self._first_seed = True, start[0]
        if record:
            call(c.sim_batch_record, self._handle)
            call(c.sim_batch_restart, self._handle, start[0], None)
        self._error = c.tn_error()
        self._narrowed = np.empty(0 if self._place.on_gpu else self._size, np.int32)
        self._addresses = address, self._narrowed.ctypes.data, ctypes.addressof(self._error)

    @property
    def game(self) -> Game:
        return self._game

    @property
    def batch(self) -> int:
        return self._size

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"Env({self._game.spec!r}, batch={self._size}, device={self._settings['device']!r})"

    # ---- Arguments ----

    def _input(self, name: str, array: Any, dtype: str, *more: int) -> View:
        return self._inputs.plain(name, array, dtype, (self._size, *more))

    def _slots(self, name: str, slots: Any) -> tuple[Any, int]:
        """A pointer to the slots, which keeps them alive and is None for them all, and their number."""
        if slots is None:
            return None, self._size
        listed = np.asarray(slots).reshape(-1)
        if listed.size and listed.dtype.kind not in "iu":
            raise TypeError(f"{name} must be slot numbers, not {listed.dtype}")
        if listed.size and not 0 <= listed.min() <= listed.max() < self._size:
            raise ValueError(f"{name} must be from 0 to {self._size - 1}, but go from {listed.min()} to {listed.max()}")
        return listed.astype(np.int32).ctypes, listed.size

    def _advance(self, function: Any, arguments: list[Any], chance: Any, out: Step | None, /, **absent: None) -> Step:
        """Calls a function that ends with the outputs. A View among the arguments stands for its address."""
        forced = None if chance is None else self._input("chance", chance, "int32", len(self._game.chance_sites))
        with self.lock:
            buffers = self._outputs.take() if out is None else None
            pointers, _views = (buffers.pointers, []) if buffers else self._outputs.into(out)  # type: ignore[arg-type]
            try:
                if forced:
                    c.sim_batch_force_chance(self._handle, forced.address)
                call(function, self._handle, *[a.address if isinstance(a, View) else a for a in arguments], pointers)
            finally:
                if forced:
                    c.sim_batch_force_chance(self._handle, None)
            step = out or self._outputs.given(buffers)  # type: ignore[arg-type]
            return (
                step._replace(**absent) if out is None and not self._outputs.kinds.keys().isdisjoint(absent) else step
            )

    # ---- Playing ----

    def reset(self, seed: int | None = None, *, mask: Any = None, chance: Any = None, out: Step | None = None) -> Step:
        """Starts the next game in every slot, or in those of `mask`. The first call starts the first games, and so
        does a call with a seed."""
        if seed is not None and mask is not None:
            raise ValueError("a seed restarts every slot, so it cannot go with a mask")
        with self.lock:
            if seed is None and mask is None and self._unplayed:
                seed = self._first_seed
            if seed is None:
                chosen = None if mask is None else self._input("mask", mask, "bool")
                step = self._advance(c.sim_batch_reset, [chosen], chance, out, final_observation=None)
            else:
                step = self._advance(
                    c.sim_batch_restart, [fitting("seed", seed, 0, WORD)], chance, out, final_observation=None
                )
            self._unplayed = False
            return step

    def step(self, actions: Any, *, mask: Any = None, chance: Any = None, out: Step | None = None) -> Step:
        """Plays an action in every slot, or in those of `mask`. `chance` forces outcomes, with -1 to draw as usual.
        With `out`, the results are written over that record's arrays."""
        with self.lock:
            status, outputs = NOT_PLAIN, self._outputs
            if type(actions) is np.ndarray and mask is chance is out is None and not self._place.on_gpu:
                buffers, (batch, narrowed, error) = outputs.take(), self._addresses
                status = STEP(actions, batch, narrowed, buffers.address, error)
            if not status:
                step: Step = outputs.given(buffers)
            elif status != NOT_PLAIN:
                raise exception(self._error)
            else:
                chosen = None if mask is None else self._input("mask", mask, "bool")
                step = self._advance(
                    c.sim_batch_step_some, [chosen, self._input("actions", actions, "int32")], chance, out
                )
            self._unplayed = False
            return step

    def observe(self, players: Any = None, *, out: Step | None = None) -> Step:
        """The slots as they are, each seen by the given player or by the one to move."""
        if players is out is None and not self._settings["extras"]:
            with self.lock:
                buffers, (batch, _, error) = self._outputs.take(), self._addresses
                if OBSERVE(batch, buffers.address, error):
                    raise exception(self._error)
                step: Step = self._outputs.given(buffers)
                return step
        observers = None if players is None else self._input("players", players, "int32")
        return self._advance(c.sim_batch_observe, [observers], None, out, final_observation=None, chance=None)

    def sample(self, logits: Any = None) -> Any:
        """A legal action for each slot: uniformly, or by the softmax of float32 logits. Without one, it is -1."""
        weights = None if logits is None else self._input("logits", logits, "float32", self._actions)
        if not self._place.converts:
            actions, (batch, _, error) = np.empty(self._size, np.int32), self._addresses
            with self.lock:
                if SAMPLE(actions, batch, weights.address if weights else 0, error):
                    raise exception(self._error)
            return actions
        actions = self._place.empty((self._size,), "int32")
        with self.lock:
            if weights:
                call(c.sim_batch_sample_logits, self._handle, weights.address, address_of(actions))
            else:
                call(c.sim_batch_sample, self._handle, address_of(actions))
        return self._place.give(actions, "int32")

    def playout(self) -> tuple[Any, Any]:
        """Plays a copy of each slot to its end at random. Gives the rewards from here on, and the plies taken."""
        rewards = self._place.empty((self._size, self._game.players), "float32")
        plies = self._place.empty((self._size,), "int32")
        with self.lock:
            call(c.sim_batch_playout, self._handle, address_of(rewards), address_of(plies))
        return self._place.give(rewards, "float32"), self._place.give(plies, "int32")

    def check(self) -> None:
        """With `defer_errors`: raises for the action that froze the batch, if any, and thaws it."""
        with self.lock:
            call(c.sim_batch_check, self._handle)

    # ---- Recording, with `record=True` ----

    def note_targets(self, policy: Any, values: Any) -> None:
        """Keeps a search's policy and its values for each player with the next step. They are arrays on the host."""
        arrays = [np.ascontiguousarray(array, np.float32) for array in (policy, values)]
        shapes = [(self._size, self._game.actions), (self._size, self._game.players)]
        if [array.shape for array in arrays] != shapes:
            raise ValueError(f"the targets must have the shapes {shapes}, not {[array.shape for array in arrays]}")
        with self.lock:
            call(c.sim_batch_note_targets, self._handle, *(array.ctypes.data for array in arrays))

    def records(self) -> Records:
        """The games that have ended since the last call."""
        with self.lock:
            return Records(self._game, call(c.sim_batch_take_records, self._handle))

    # ---- Slots ----

    def positions(self, slots: Any = None) -> Any:
        """Records of `game.position_dtype`, on the host."""
        listed, count = self._slots("slots", slots)
        records = np.zeros(count, self._game.position_dtype)
        with self.lock:
            call(c.sim_batch_get_positions, self._handle, listed, count, records.ctypes.data)
        return records

    def set_positions(self, positions: Any, slots: Any = None) -> Step:
        """Starts each slot's next game from a position. One position serves them all."""
        (listed, count), records = self._slots("slots", slots), self._game._records(positions)
        records = self._game._records(records.repeat(count)) if len(records) == 1 != count else records
        if len(records) != count:
            raise ValueError(f"there are {len(records)} positions for {count} slots")
        with self.lock:
            call(c.sim_batch_set_positions, self._handle, listed, count, records.ctypes.data)
            self._unplayed = False
            return self.observe()

    def fork(self, sources: Any, slots: Any = None, source: "Env | None" = None) -> Step:
        """Makes each slot a copy of one in `source`, or in this batch, with its history but with chance of its own."""
        source = self if source is None else source
        if not isinstance(source, Env):
            raise TypeError(f"source must be a simul.Env, not {type(source).__name__}")
        listed, count = self._slots("slots", slots)
        sources = np.arange(len(source)) if sources is None else np.asarray(sources)
        origins, given = source._slots("sources", sources.repeat(count) if sources.size == 1 else sources)
        if given != count:
            raise ValueError(f"there are {given} sources for {count} slots")
        first, second = sorted([self, source], key=id)
        with first.lock, second.lock:
            call(c.sim_batch_fork, self._handle, listed, source._handle, origins, count)
            self._unplayed = False
            return self.observe()

    def save(self) -> bytes:
        """All that is needed to repeat what would happen next. Every later release restores it, on any device."""
        with self.lock:
            return owned_bytes(c.sim_batch_save, self._handle)

    def restore(self, saved: bytes) -> Step:
        with self.lock:
            call(c.sim_batch_restore, self._handle, bytes(saved), len(bytes(saved)))
            self._unplayed = False
            return self.observe()

    def __getstate__(self) -> tuple[Any, ...]:
        with self.lock:
            return self._game, self._size, self._settings, self._first_seed if self._unplayed else None, self.save()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        game, size, settings, first_seed, saved = state
        Env.__init__(self, game, size, seed=first_seed or 0, **settings)
        self.restore(saved)
        self._unplayed = first_seed is not None

    # ---- Notation ----

    def _notation(self, slot: int) -> tuple[Any, Any]:
        """A slot's position, and its legal actions as bools on the host."""
        with self.lock:
            legal = self._single.fork(fitting("slot", slot, 0, self._size - 1), source=self).legal
            return self.positions(slot), (legal.numpy() if self._place.on_gpu else legal)[0]

    @cached_property
    def _single(self) -> "Env":
        settings = {name: self._settings[name] for name in ("device", "adjudicate")}
        return Env(self._game, stream=self._place.stream, auto_reset=False, threads=1, **settings)

    def board(self, slot: int = 0) -> Board:
        """Shows as text when printed, and as SVG in a notebook."""
        return self._game._board(self.positions(fitting("slot", slot, 0, self._size - 1)))

    def legal_moves(self, slot: int = 0) -> dict[int, str]:
        """The name of each legal action."""
        record, legal = self._notation(slot)
        name = c.sim_action_name
        return {
            int(a): name(self._game._handle, record.ctypes.data, int(a)).text.decode() for a in np.flatnonzero(legal)
        }

    def action(self, move: str, slot: int = 0) -> int:
        """The legal action that a move's name stands for."""
        (record, legal), found = self._notation(slot), ctypes.c_int32()
        call(
            c.sim_action_parse,
            self._game._handle,
            record.ctypes.data,
            legal.ctypes.data,
            encoded(move),
            ctypes.byref(found),
        )
        return found.value
