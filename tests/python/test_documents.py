"""The examples run, and so does a wheel outside the checkout."""

import importlib.util
import re
import site

import pytest
from support import BUILD, EXAMPLES, REPOSITORY, python, script

PAGES = [
    page for page in [REPOSITORY / "README.md", *(REPOSITORY / "docs").glob("*.md")] if "```python" in page.read_text()
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_python_runs_in_order(page, tmp_path):
    script("\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)), cwd=tmp_path)


@pytest.mark.parametrize(
    ("name", "words"), [("first_batch", "player won"), ("othello", "checksum"), ("maskable_ppo", "it wins")]
)
def test_an_example_runs(name, words):
    if name == "maskable_ppo" and not importlib.util.find_spec("sb3_contrib"):
        pytest.skip("needs sb3-contrib")
    assert words in python(EXAMPLES / f"{name}.py", 2).stdout


@pytest.mark.skipif(not all(map(importlib.util.find_spec, ["torch", "tqdm", "matplotlib"])), reason="needs PyTorch")
def test_alphazero_learns_a_game_that_is_written_in_python(tmp_path):
    game, out = f"{EXAMPLES}/othello.py:Othello:size=4", tmp_path / "net.safetensors"
    printed = python(
        EXAMPLES / "alphazero.py",
        game,
        "--minutes",
        0.3,
        "--games",
        512,
        "--rival",
        "mcts:simulations=50",
        "--out",
        out,
    ).stdout
    before, after = map(float, re.search(r"from (\S+) to (\S+)\.", printed).groups())
    assert after > before and out.with_suffix(".png").exists()


def test_the_wheel_plays_shipped_games_without_a_compiler(tmp_path):
    if not importlib.util.find_spec("scikit_build_core") or not any(BUILD.glob("generated/*_64_0.c")):
        pytest.skip("needs scikit-build-core, and a build with kernels")
    defines = [f"SIMUL_KERNELS_FROM={BUILD}", "CMAKE_C_FLAGS_RELEASE=-O0"]
    settings = [f"--config-settings=cmake.define.{define}" for define in defines]
    python(
        "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", *settings, "-w", tmp_path, REPOSITORY, PYTHONPATH=""
    )
    (wheel,) = tmp_path.glob("simul_games-*-py3-none-linux_*.whl")
    python("-m", "venv", "--without-pip", tmp_path / "fresh")
    fresh = tmp_path / "fresh/bin/python"
    python("-m", "pip", "--python", fresh, "install", "--no-deps", "--no-index", wheel, PYTHONPATH="")
    (numpy_folder,) = (tmp_path / "fresh").glob("lib/*/site-packages")
    for part in ("numpy", "numpy.libs"):
        (numpy_folder / part).symlink_to(f"{site.getsitepackages()[0]}/{part}")
    bare = {"PYTHONPATH": "", "SIMUL_CC": "/no/compiler", "XDG_CACHE_HOME": str(tmp_path / "cache"), "cwd": tmp_path}
    code = """
        import numpy, simul
        env = simul.make("chess", batch=64, extras=["legal_actions"])
        print(env.step(env.sample(numpy.zeros((64, 4672), "f4"))).legal_offsets[1], open("/proc/self/maps").read())
    """
    printed = script(code, program=fresh, **bare)
    assert printed.startswith("20 ") and f"{numpy_folder}/simul/libgomp" in printed
    if (BUILD / "bin/simul-view").exists():
        game = f"{EXAMPLES}/othello.py:Othello"
        python("view", game, "--screenshot", "a.png", program=tmp_path / "fresh/bin/simul", cwd=tmp_path, PYTHONPATH="")
        assert (tmp_path / "a.png").stat().st_size > 10_000
    assert "8902" in python("perft", "chess", 3, program=tmp_path / "fresh/bin/simul", **bare).stdout
