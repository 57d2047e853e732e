"""Every `simul` command in the documents' sh blocks works as written."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from program import PATIENCE_SECONDS, PROGRAM, REPOSITORY, launch

EXAMPLE = re.compile(r"^(?:build/bin/)?simul (.*)", re.MULTILINE)


def examples_in(document: Path) -> list[str]:
    blocks = re.findall(r"^```sh\n(.*?)^```", document.read_text(), re.MULTILINE | re.DOTALL)
    return [line for block in blocks for line in EXAMPLE.findall(block.replace("\\\n", ""))]


DOCUMENTS = [REPOSITORY / "docs/cli.md", *REPOSITORY.glob("README.md")]


@pytest.mark.parametrize("line", sorted({line for document in DOCUMENTS for line in examples_in(document)}))
def test_the_example_works(line: str, tmp_path: Path) -> None:
    if "--device cuda" in line and launch("run", "tic_tac_toe", "--games", 1, "--device", "cuda").returncode:
        pytest.skip("needs a GPU")
    command = f"{shlex.quote(PROGRAM)} {line}"
    finished = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert (finished.returncode, finished.stderr) == (0, "")


def test_every_command_has_an_example() -> None:
    commands = set(re.findall(r"^  (\w+) ", launch("help").stdout, re.MULTILINE))
    assert {line.split()[0] for line in examples_in(DOCUMENTS[0])} == commands | {"--version"}
