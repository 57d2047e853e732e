"""Threads, forks, signals, other array libraries and the stand-in for a GPU. Each test has a process of its own."""

import ctypes
import importlib.util
import re
import subprocess

import pytest
from support import BUILD, REPOSITORY, script

from simul._c import c


def test_every_structure_is_read_as_the_compiler_lays_it_out(tmp_path):
    folders = [REPOSITORY / part / "include" for part in ("tensor", "engine", "games", "agents")]
    headers = [header for folder in folders for header in folder.glob("simul/*.h")]
    names = [name for header in headers for name in re.findall(r"typedef struct (\w+) \{", header.read_text())]
    lines = [f"#include <simul/{header.name}>" for header in headers]
    for name, kind in ((name, getattr(c, name)) for name in names):
        lines.append(f'_Static_assert(sizeof({name}) == {ctypes.sizeof(kind)}, "{name}");')
        lines += [
            f'_Static_assert(offsetof({name}, {f}) == {getattr(kind, f).offset}, "{f}");' for f, _ in kind._fields_
        ]
    lines += [f'_Static_assert({name} == {value}, "{name}");' for name, value in c.declarations.constants.items()]
    (tmp_path / "sizes.c").write_text("\n".join(lines))
    subprocess.run(["cc", "-fsyntax-only", *(f"-I{folder}" for folder in folders), tmp_path / "sizes.c"], check=True)
    assert len(names) > 30


def test_threads_may_share_an_environment_and_a_forked_child_can_use_it():
    assert (
        script("""
        import os, signal, threading, simul
        env = simul.make("connect_four", batch=50_000, threads=2, forfeit=True)
        def play():
            for _ in range(60):
                env.step(env.sample())
        play()
        threads = [threading.Thread(target=play) for _ in range(3)]
        for thread in threads:
            thread.start()
        for _ in range(4):
            if not (child := os.fork()):
                signal.alarm(30)
                env.reset()
                play()
                os._exit(7)
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        threading.Thread(target=lambda: [play() for _ in range(1000)], daemon=True).start()
    """).split()
        == ["7"] * 4
    )


def test_objects_in_a_cycle_are_freed_in_a_safe_order():
    assert "freed" in script(
        """
        import gc, numpy as np, simul
        for _ in range(20):
            env, double = simul.make("chess", 9), simul.tensor.jit(lambda x: x * 2)
            cycle = [env, env.reset(), double, double(np.ones(5, "f4"))]
            cycle.append(cycle)
            del env, double, cycle
            gc.collect()
        print("freed")
    """,
        MALLOC_PERTURB_="165",
    )


def test_ctrl_c_stops_a_long_job():
    assert "stopped" in script("""
        import os, signal, threading, simul
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            simul.run("go", 10**12)
        except KeyboardInterrupt:
            print("stopped")
    """)


@pytest.mark.parametrize(
    ("name", "module", "address"), [("jax", "jax.numpy", "unsafe_buffer_pointer"), ("torch", "torch", "data_ptr")]
)
def test_arrays_go_in_and_out_without_copies(name, module, address):
    if not importlib.util.find_spec(name):
        pytest.skip(f"needs {name}")
    script(f"""
        import numpy as np, simul, {module} as xp
        env = simul.make("connect_four", batch=300, arrays="{name}", dtype="bfloat16")
        first = env.reset()
        assert first.observation.dtype == xp.bfloat16
        assert first.observation.{address}() == env._outputs.pool[0].arrays["observation"].ctypes.data
        actions = env.sample(xp.zeros((300, 7)))
        assert env._input("actions", actions, "int32").address == actions.{address}()
        step = env.step(actions)
        for _ in range(3):
            step = env.step((step.legal * 1.0).argmax(1))
        assert float(step.observation[0].sum()) == 4 and float(first.observation.sum()) == 0
        assert simul.tensor.asarray(step.to_play).sum().numpy() == 0
    """)


def test_a_gpu_gives_what_the_cpu_does():
    stand_in = BUILD / "tests/devices/cuda/stand-in"
    if not (stand_in / "libcuda.so.1").exists():
        pytest.skip("needs the stand-in for CUDA's driver")
    script(
        """
        import numpy as np, pytest, simul
        from simul import tensor as st
        cpu, gpu = (simul.make("tic_tac_toe", batch=70, device=device) for device in ("cpu", "cuda"))
        for _ in range(8):
            actions = gpu.sample()
            expected, found = cpu.step(cpu.sample()), gpu.step(st.evaluate(st.asarray(actions).astype(np.int64)))
            assert all((a == b.numpy()).all() for a, b in zip(expected[:6], found))
        assert found.legal.__dlpack_device__() == (2, 0) and gpu.legal_moves(3) == cpu.legal_moves(3)
        with pytest.raises(ValueError, match="actions is on cpu, but the work is on cuda"):
            gpu.step(cpu.sample())
        with pytest.raises(ValueError, match="actions is on cuda:0, but the work is on cpu"):
            cpu.step(actions)
        del gpu
        assert (found.legal.numpy() == expected.legal).all()
        """,
        LD_LIBRARY_PATH=str(stand_in),
    )
