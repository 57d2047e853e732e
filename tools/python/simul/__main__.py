"""The `simul` command: the library's own, with games written in Python as well."""

import ctypes
import os
import sys
import traceback
from pathlib import Path

from ._c import c, library
from .game import open_game

Opener = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)


def _describe(problem: BaseException) -> str:
    """The exception, after the line of the user's file that raised it."""
    own = str(Path(__file__).parent)
    frames = [f for f in traceback.extract_tb(problem.__traceback__) if not f.filename.startswith((own, "<"))]
    place = f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""
    return str(problem) if str(problem).startswith(place) else f"{place}{type(problem).__name__}: {problem}"


def _open(spec: bytes, error: int) -> int | None:
    if b".py" not in spec:
        return c.sim_game_open(spec, error)  # type: ignore[no-any-return]
    try:
        return open_game(os.fsdecode(spec), {})
    except BaseException as problem:
        c.tn_describe(error, c.TN_UNAVAILABLE, b"%s", _describe(problem).encode(errors="replace"))
        return None


def main() -> int:
    words = [os.fsencode(word) for word in sys.argv]
    return int(library.cli_main(len(words), (ctypes.c_char_p * (len(words) + 1))(*words), Opener(_open)))


if __name__ == "__main__":
    sys.exit(main())
