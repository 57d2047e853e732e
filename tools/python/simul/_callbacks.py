"""Python functions that the library calls with a batch of positions."""

import ctypes
import signal
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from ._arrays import Place
from ._c import c, call, encoded
from ._inputs import Inputs
from ._outputs import Pool
from ._work import Report
from .game import Game

Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)


class Query(NamedTuple):
    """Positions, with as many rows at every call. The answers count only where `needed` is true."""

    observation: Any
    legal: Any
    to_play: Any
    needed: Any


class Caller:
    """Gives a function arrays that it may keep, and keeps what it raises until the library has returned."""

    def __init__(
        self, function: Callable[[Query], Any], acts: bool, game: Game, place: Place, dtype: Any, name: str
    ) -> None:
        self._function, self._acts, self._game, self._inputs, self._dtype = function, acts, game, Inputs(place), dtype
        self._pool = self._pool_for(0)
        self.raised: BaseException | None = None
        self._alive = self._guarded(self._answer), self._guarded(self._provide)
        answer, provide = (ctypes.cast(callback, ctypes.c_void_p) for callback in self._alive)
        self.callbacks = c.sim_callbacks(answer, provide, None, self._pool.format, encoded(name))

    def _pool_for(self, size: int) -> Pool:
        pool = Pool(self._inputs.place, self._game._info, size, self._dtype, bool, Query, c.sim_query)
        pool.choose(list(Query._fields), {"to_play": ((size,), "int32"), "needed": ((size,), "bool")})
        return pool

    def _guarded(self, method: Callable[[Any], None]) -> Any:
        def guarded(_: int, query: int, error: int) -> int:
            try:
                method(c.sim_query.from_address(query))
            except BaseException as exception:
                self.raised = exception
                return int(c.TN_STOPPED)
            return 0

        return Callback(guarded)

    def _provide(self, query: Any) -> None:
        if self._pool.kinds["needed"][0] != (query.count,):
            self._pool = self._pool_for(query.count)
        self._buffers = self._pool.take()
        for name, array in self._buffers.arrays.items():
            setattr(query, name, array.ctypes.data)

    def _answer(self, query: Any) -> None:
        answer, count, plain = self._function(self._pool.given(self._buffers)), query.count, self._inputs.plain
        if self._acts:
            self._views = [plain("the agent's actions", answer, "int32", (count,))]
            query.actions = self._views[0].address
            return
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise TypeError(f"a network must return (logits, values), not {type(answer).__name__}")
        self._views = [plain("the network's logits", answer[0], "float32", (count, self._game.actions))]
        query.logits, query.values = self._views[0].address, None
        if answer[1] is not None:
            shapes = (count,), (count, 1), (count, self._game.players)
            self._views.append(values := plain("the network's values", answer[1], "float32", *shapes))
            query.values, query.value_width = values.address, (*values.shape, 1)[1]


def call_back(callers: list[Caller], options: Any, function: Any, *arguments: Any) -> None:
    """Works on this thread, whose settings, such as torch.no_grad(), the functions expect. An exception cannot pass
    through the library, so Ctrl-C waits for the next report of progress."""
    heard: list[Any] = []
    listening = threading.current_thread() is threading.main_thread() and callable(signal.getsignal(signal.SIGINT))
    report = Report(lambda *_: not heard)
    options.progress.report = ctypes.cast(report, ctypes.c_void_p)
    handler: Any = signal.signal(signal.SIGINT, lambda *news: heard.append(news)) if listening else None
    try:
        call(function, *arguments)
    except Exception:
        for caller in callers:
            raised, caller.raised = caller.raised, None
            if raised:
                raise raised from None
        raise
    finally:
        if listening:
            signal.signal(signal.SIGINT, handler)
        if heard:
            handler(*heard[0])
