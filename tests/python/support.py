"""What the package's tests share."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
EXAMPLES = REPOSITORY / "docs/examples/python"
BUILD = Path(os.environ.get("SIMUL_BUILD", REPOSITORY / "build"))


def python(*words, check=True, program=sys.executable, cwd=None, **environment):
    command = [program, *map(str, words)]
    finished = subprocess.run(
        command, env=os.environ | environment, cwd=cwd, capture_output=True, text=True, timeout=300
    )
    assert not check or finished.returncode == 0, finished.stderr
    return finished


def script(text, **settings):
    return python("-c", textwrap.dedent(text), **settings).stdout
